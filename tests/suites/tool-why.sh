# SPDX-License-Identifier: GPL-2.0
#
# cs-etm why on a Juno: perf fails or loses trace, and its user asks for the reason.

# shellcheck source=/dev/null
. "${BASH_SOURCE[0]%/*}/../lib/tool.sh"

list=/proc/driver/cs_etm
container=(unshare --pid --fork --mount-proc)

# as UID COMMAND...
as() {
	setpriv --reuid="$1" --regid="$1" --clear-groups "${@:2}"
}

# asked STATUS [COMMAND...]: cs-etm why, run by that command, ends with that status. Leaves $report.
asked() {
	local status=0

	report=$("${@:2}" cs-etm why 2>&1) || status=$?
	echo "$report"
	same "$status" "$1"
}

# has_rows PATTERN...: the table has just these rows, after the time and with one space between words.
has_rows() {
	local rows row

	rows=$(sed -nE 's/ +/ /g; s/^[0-9:]{8}, [0-9]+ [a-z]+ ago //p' <<<"$report")
	for row; do
		[[ ${rows%%$'\n'*} =~ ^$row$ ]] || fail "wanted the row '$row', got: $rows"
		rows=$(tail -n +2 <<<"$rows")
	done
	same "$rows" ''
}

# fails_for UID OPTION...: that user's perf record fails.
fails_for() {
	! as_user=$1 record "of$1" "${@:2}" true || fail "perf record ${*:2} worked"
}

# The way of a new user, who follows each cure. The kernel has to be at a random address.
variants_new_user=()
[[ $board != *kaslr* ]] || variants_new_user=(kaslr)
tags_new_user=(kallsyms)
guest_new_user() {
	reload
	paranoid 3
	fails_for 1000 -e cs_etm//u
	asked 0 as 1000
	says 'no refusal or gap of yours' '[1] perf_event_paranoid is 3'
	eval "$(cures)"

	fails_for 1000 -e cs_etm//u
	asked 0 as 1000
	has_rows 'refusal, EACCES perf\[[0-9]+\] .* kaslr \[1\]'
	says '[1] A tracer without FEAT_TRF' '[2] perf_event_paranoid is 2, which keeps you from tracing the kernel'
	as_user=1000 checked 2 -C 1 -s tmc_etr0
	says 'CPU1 denied [1]' '[1] A tracer without FEAT_TRF'
	eval "$(cures)"
	as_user=1000 checked 0 -C 1 -s tmc_etr0
	as_user=1000 record user -e cs_etm//u true
	as_user=1000 record kernel -e cs_etm//k true

	fails_for 1000 -e cs_etm//u -a
	asked 0 as 1000
	says '[2] perf_event_paranoid is 1, which keeps you from tracing whole CPUs'
	has_problems 2
	eval "$(cures | tail -n 1)"
	as_user=1000 record all -e cs_etm//u -a true
	asked 0 as 1000
	has_problems 1
}

guest_rights() {
	reload
	paranoid 2
	ulimit -l 1024
	as 1000 cs-etm why --json >user
	as 1000 --inh-caps=+perfmon --ambient-caps=+perfmon cs-etm why --json >perfmon
	cs-etm why --json >root
	unshare --map-root-user cs-etm why --json >nested
	paranoid -1
	as 1000 cs-etm why --json >trusted
}

host_rights() {
	local name found=

	for name in user perfmon root nested trusted; do
		found+="$(query $name '*(each["cause"] for each in d["obstacles"])')|"
	done
	same "$found" 'no_kernel no_whole_cpus locked_memory|locked_memory||no_kernel no_whole_cpus locked_memory||'
}

# As a container's runtime does: load the call's number; if it is perf_event_open's, fail; allow.
guest_seccomp() {
	local errno filtered=(setpriv --seccomp-filter "$spool/filter")

	for errno in '\x01' '\x26'; do
		printf %b '\x20\0\0\0\0\0\0\0' '\x15\0\0\x01\xf1\0\0\0' "\x06\0\0\0$errno\0\x05\0" \
			'\x06\0\0\0\0\0\xff\x7f' >"$spool/filter"
		asked 0 "${filtered[@]}"
		says 'A security policy forbids perf_event_open'
		refuses 2 '[1] A security policy forbids' "${filtered[@]}" cs-etm check -C 0
	done
}

# With 6 CPUs, these limits leave room for just 1 MiB of AUX area, 4 pages of data and one of control.
guest_locked_memory() {
	local mlock=/proc/sys/kernel/perf_event_mlock_kb limit options=(-e cs_etm//u --per-thread -m '4,1M')

	paranoid 1
	limit=$(<$mlock)
	echo 8 >$mlock
	ulimit -l 996
	as_user=1000 record fits "${options[@]}" true
	asked 0 as 1000
	ulimit -l 992
	as_user=1000 refuses 255 'Permission error mapping pages' record more "${options[@]}" true
	echo "$limit" >$mlock
	says 'Your buffers may take 1044 KiB' '"Permission error mapping pages"'
}

tags_each_sees_their_own=(quick)
guest_each_sees_their_own() {
	reload
	paranoid 1
	fails_for 1000 -e cs_etm/sync_period=3/u
	fails_for 1001 -e cs_etm/stall/u
	same "$(events open exclude_idle=1)" EOPNOTSUPP

	asked 0 as 1000
	has_rows 'refusal, EINVAL perf\[[0-9]+\] .* invalid \[1\]'
	says 'The driver says "sync_period is 3'
	asked 0 as 1001
	has_rows 'refusal, EACCES perf\[[0-9]+\] .* need_admin \[1\]'
	asked 0
	has_rows 'refusal, EOPNOTSUPP events\[[0-9]+\] - 1 - unsupported \[1\]'
	asked 0 as 1002
	has_rows
	says 'no refusal or gap of yours' 'run this with sudo too'
}

guest_in_a_container() {
	reload
	paranoid 1
	fails_for 1000 -e cs_etm/stall/u
	asked 0 "${container[@]}" setpriv --reuid=1000 bash -c 'events open exclude_idle=1; exec "$@"' -
	has_rows 'refusal, EOPNOTSUPP events\[2\] - 1 - unsupported \[1\]'
	says 'in this PID namespace'
	asked 0 as 1000
	has_rows '.* need_admin \[1\]' '.* unsupported \[2\]'

	report=$("${container[@]}" sh -c 'vboard-ctl fault etm@22040000 debugger; cs-etm check -C 1 -s tmc_etf0; vboard-ctl repair')
	has_table tmc_etf0 'CPU1 claimed [1]'
}

guest_next_container_sees_nothing() {
	reload
	same "$("${container[@]}" events open exclude_idle=1)" EOPNOTSUPP
	sleep 1
	asked 0 "${container[@]}"
	has_rows
}

# asked_after STATUS CODE: in a container, once that shell code has changed its mounts.
asked_after() {
	asked "$1" "${container[@]}" sh -c "$2; exec \"\$@\"" -
}

guest_with_less_mounted() {
	asked_after 2 'mount -t proc -o subset=pid proc /proc'
	says '[1] /proc is not mounted, or shows only processes'
	has_problems 1
	asked_after 2 'mount -t tmpfs none /proc/driver'
	says '[1] The cs_etm module that is loaded is older than this program'
	asked_after 2 "mount -t tmpfs none /proc/driver; mkdir $list"
	says "[1] $list cannot be read: Is a directory"
	asked_after 0 'mount -t tmpfs none /sys'
	says 'sysfs is not mounted'
}

guest_module_not_loaded() {
	paranoid 3
	rmmod cs_etm
	as 1000 cs-etm why --json >json || echo $? >status
	asked_after 2 'mount -t tmpfs none /lib/modules'
	says 'Run cs-etm check outside the container'
	asked 2 as 1000
	insmod /run/vboard/cs_etm.ko "trace_rate=$default_rate"
	says '[1] The cs_etm module is not loaded' '[2] perf_event_paranoid is 3'
}

host_module_not_loaded() {
	same "$(<status) $(query json 'd["entries"], *(each["cause"] for each in d["obstacles"])')" '2 [] no_module no_events'
}

# The program stops perf while it fills the AUX area many times over.
guest_gaps() {
	reload
	paranoid 1
	date -u +%FT%TZ >began
	as_user=1000 counting tmc_etr0 record perf -e cs_etm/nohold/u --per-thread -m ,16K taskset -c 3 sh -c \
		"echo \$PPID >$spool/pid; kill -STOP \$PPID; $(busy 200); kill -CONT \$PPID"
	date -u +%FT%TZ >ended
	cp "$spool/pid" .
	as 1000 cs-etm why --json >json
	unshare --time --boottime 864000 --fork setpriv --reuid=1000 cs-etm why --json >shifted
	asked 0 as 1000
	has_rows "gap perf\\[$(<pid)\\] 3 [0-9]+( in [0-9]+ m?s)? [0-9]+ ring_full \\[1\\]"
	says '[1] The AUX area was full' 'a larger AUX area'
	asked 0
	has_rows
}

host_gaps() {
	local file

	load counters
	holds 'bytes_lost_ring_full > 0'
	# shellcheck disable=SC2154 # from load
	same "$(query json 'd["format_version"], *(e[k] for e in d["entries"] for k in "kind cause cpu bytes pid command error".split())')" \
		"1 gap ring_full 3 $bytes_lost_ring_full $(<pid) perf None"
	for file in json shifted; do
		same "$(query $file "*('$(<began)' <= e['first_time'] <= e['last_time'] <= '$(<ended)' for e in d['entries'])")" True
	done
}

guest_held() {
	reload
	paranoid 1
	as_user=1000 record perf -e cs_etm//u --per-thread -m ,64K sh -c \
		"kill -STOP \$PPID; (sleep 0.3; kill -CONT \$PPID) & $(busy 200)"
	asked 0 as 1000
	has_rows 'hold, 3[0-9]{2} ms perf\[[0-9]+\] - [0-9]+ - slow_reader \[1\]'
	says '[1] Tasks waited until perf had saved their trace' 'cs_etm/nohold/'
	as 1000 cs-etm why --json >json
}

host_held() {
	same "$(query json '*((e["kind"], e["held_ns"] // 10**8, e["bytes"]) for e in d["entries"])')" "('hold', 3, None)"
}

guest_displaced() {
	reload
	paranoid 1
	open_gate
	record all -e cs_etm//u -C 4 "${gated[@]}" true &
	await 1
	as_user=1000 record task -e cs_etm//u taskset -c 4 loop 100
	fails_for 0 -e cs_etm//u -C 4
	release 1
	wait_all
	asked 0 as 1000
	has_rows 'gap perf\[[0-9]+\] 4 .* displaced \[1\]'
	says 'a recording of the whole CPU had the tracer'
	asked 0
	has_rows 'refusal, EBUSY perf.* recorded \[1\]'
}

guest_dead_tracer() {
	reload
	paranoid 1
	vboard-ctl fault etm@23140000 dead
	as_user=1000 record perf -e cs_etm//u taskset -c 3 loop 100
	vboard-ctl repair
	asked 0 as 1000
	has_rows 'notice perf\[[0-9]+\] 3 .* dead \[1\]' 'gap perf\[[0-9]+\] 3 .* dead \[1\]'
	says '[1] etm3' 'does not answer as a tracer'
	reload
}

guest_odd_name() {
	local name=$'J\xc3\xbc\t\n\e[2J\\\xe9'

	reload
	cp "$bin/events" "$spool/$name"
	same "$("$spool/$name" open exclude_idle=1)" EOPNOTSUPP
	cs-etm why --json >json
	asked 0
	says 'Jü\x09\x0a\x1b[2J\\xe9['
}

host_odd_name() {
	same "$(query json '*(ascii(e["command"]) for e in d["entries"])')" "'J\\xfc\\t\\n\\x1b[2J\\\\\\xe9'"
}

guest_newer_driver() {
	printf '%s\t' 1 5 5 2 omen gremlins 4 - 77 perf 4000 etm4 'etm4: has gremlins' - more >"$spool/list"
	printf '\n2\t5\tsoon\n' >>"$spool/list"
	asked_after 0 "mount --bind $spool/list $list"
	has_rows 'omen, 4000 perf\[77\] 4 2 - gremlins \[1\]'
	says '[1] etm4: a cause that is newer than this program. The driver says "has gremlins"' \
		"left out line 2 of $list: field 3 (last) is 'soon'"
}
