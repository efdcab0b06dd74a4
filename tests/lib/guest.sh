# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What the guest's half of a case can use.

pmu=/sys/bus/event_source/devices/cs_etm
devices=/sys/bus/coresight/devices
trace_rate=/sys/module/cs_etm/parameters/trace_rate
cgroup=/sys/fs/cgroup/case
# In memory, so that nothing waits for the host while it is being traced.
spool=/tmp/spool

case_began=/run/case.began

begin_case() {
	local seconds

	paranoid 2
	read -r seconds _ </proc/uptime
	echo "$seconds" >"$case_began"
}

set_up() {
	mkdir "$cgroup"
	mkdir -m 1777 "$spool"
	# Every case runs these. Each search of the PATH, and each page of a shared file, is a request to the host.
	cp "$(command -v vboard-ctl)" /run/
	hash -p /run/vboard-ctl vboard-ctl
	hash dmesg perf rm cp
	# Let ordinary users trace their own programs, with buffers as large as root's.
	begin_case
	ulimit -l unlimited
	dmesg --clear
	# They are kept for clean_up, which blames the case that caused them.
	vboard-ctl set expect-violations 1
	if [[ $driver == cs_etm ]]; then
		default_rate=$(<"$trace_rate")
	fi
}

# What the model's state shows of a path, and of a component that is held.
PATH_STATE='\.(enabled 1|power-request 1|ports 0x([^0].|.[^0]))|et[bfr]@[0-9a-f]+\.state [^d]'
HELD_STATE='\.(claim [^0]|locked 0)'

# state_lacks PATTERN
state_lacks() {
	local state

	state=$(vboard-ctl state)
	[[ ! $state =~ $1 ]] || fail "the model shows: $(grep -E "$1" <<<"$state" | xargs)"
}

# clean_up STATUS: after every case, end what it left running, and check that nothing else is left.
# Programs are slow to start on the debug kernel, so this makes do with few.
clean_up() {
	echo 1 >"$cgroup/cgroup.kill"
	while [[ $(<"$cgroup/cgroup.events") == *'populated 1'* ]]; do
		sleep 0.01
	done
	! compgen -G "$spool/*" >/dev/null || rm -rf "${spool:?}"/*
	if (($1)); then
		vboard-ctl record stop 2>/dev/null || true
		vboard-ctl repair
		vboard-ctl set bandwidth 0
		vboard-ctl set complete-flush 0
		vboard-ctl set access-time 200
		vboard-ctl set irq-latency 2000
	fi
	dmesg --read-clear --notime --level=err,warn,notice >&2
	same "$(vboard-ctl violations)" ''
	# The cases of the model go on from where the last one left the hardware.
	[[ $driver == none ]] || vboard-ctl set settle 3
	[[ $driver == cs_etm ]] || return 0

	begin_case
	echo "$default_rate" >"$trace_rate"
	same "$(</sys/module/cs_etm/refcnt)" 0
	state_lacks "$PATH_STATE|$HELD_STATE"
}

# record NAME ARG...: perf record into NAME.data. The options spare perf most of its own work.
record() {
	${as_user:+setpriv --reuid="$as_user" --regid="$as_user" --clear-groups} \
		perf record --no-buildid --no-buildid-cache --no-bpf-event -o "$spool/$1.data" "${@:2}"
}

# record_each 'COMMAND' TERMS...: record it once with each, as 1.data, 2.data and so on.
record_each() {
	local command terms n=0

	read -ra command <<<"$1"
	for terms in "${@:2}"; do
		record $((n += 1)) -e "cs_etm/$terms/u" --per-thread "${command[@]}"
	done
}

# watched LEVELS COMMAND...: run it under QEMU's record, and hand over its recordings.
watched() {
	vboard-ctl record start run.rec "$1"
	"${@:2}"
	vboard-ctl record stop
	hand_over
}

hand_over() {
	cp -r "$spool"/*.data .
	rm -r "$spool"/*.data
}

# trace ARG...: one recording of user code, perf.data, under QEMU's record.
trace() {
	watched user record perf "$@"
}

# A command that starts with this waits for release.
# shellcheck disable=SC2016,SC2034
gated=(sh -c 'echo >&7; read -r word <&8; exec "$@"' gate)

open_gate() {
	mkfifo "$spool"/{arrived,released}
	exec 7<>"$spool/arrived" 8<>"$spool/released"
}

# await COUNT: until so many commands are at the gate.
await() {
	local n

	for ((n = $1; n > 0; n--)); do
		read -r -u 7
	done
}

# release COUNT: let them go, all at once.
release() {
	printf '%*s' "$1" '' | tr ' ' '\n' >&8
}

# As shell code: wait for place_on. Through taskset, a recording would hold two programs,
# and a decoder mistakes 32-bit ones for each other.
# shellcheck disable=SC2016,SC2034
be_placed='echo $$ >&7; read -r word <&8'

# place_on CPU [PRIORITY]: where the next shell that runs $be_placed goes on, and its real-time priority.
place_on() {
	open_gate
	(
		read -r -u 7 task
		taskset -pc "$1" "$task" >/dev/null
		[[ -z ${2-} ]] || chrt -pf "$2" "$task"
		release 1
	) &
}

# Wait for every job, and fail if one did.
wait_all() {
	local job

	for job in $(jobs -p); do
		wait "$job"
	done
}

# Make the pipes for perf's --control fd:5,6.
open_control() {
	mkfifo "$spool"/{control,ack}
	exec 5<>"$spool/control" 6<>"$spool/ack"
}

tell_perf() {
	echo "$1" >&5
	read -r -u 6
}

# counting SINK COMMAND...: run it, and save how far the sink's counters moved in "counters".
counting() {
	local before

	[[ $driver == cs_etm ]] || { "${@:2}"; return; }
	before=$(counters_of "$1")
	"${@:2}"
	awk '{ moved[$1] += $2 } END { for (name in moved) printf "%s %.0f\n", name, moved[name] }' \
		>counters <<<"${before// / -}"$'\n'"$(counters_of "$1")"
}

counters_of() {
	local file

	for file in "$devices/$1"/stats/* "$devices/$1"[0-9]*/stats/*; do
		[[ ! -e $file ]] || echo "${file##*/} $(<"$file")"
	done
}

# profiled COMMAND...: run it under a record for count_instructions.
profiled() {
	[[ -e ../symbols ]] || grep ' [tT] ' "${kallsyms:?}" | sort >../symbols
	watched masks "$@"
}

# Print how many register accesses there have been.
accesses() {
	vboard-ctl stats | sed -n 's/^mmio.total //p'
}

# Print our kernel messages since the last call.
messages() {
	dmesg --read-clear --notime | sed -n 's/^perf: cs_etm: //p'
}

# Print "KIND CAUSE CPU BYTES COMPONENT" for the refusals and gaps that this case has met, as $as_user.
reasons() {
	# shellcheck disable=SC2016
	${as_user:+setpriv --reuid="$as_user"} awk -F '\t' -v began="$(<"$case_began")" \
		'$3 >= began * 1e9 { print $5, $6, $7, $8, $12 }' /proc/driver/cs_etm
}

# paranoid LEVEL: until the end of the case.
paranoid() {
	echo "$1" >/proc/sys/kernel/perf_event_paranoid
}

# record_naps COUNT: so many slices, with perf's defaults.
record_naps() {
	record perf -e cs_etm//u taskset -c 1 naps "$1"
}

# accesses_per_slice FUNCTION: it takes a number of slices. Print what each further one costs.
accesses_per_slice() {
	local start short long

	stay_awake
	vboard-ctl set settle 0
	taskset -pc 0 $BASHPID >/dev/null
	start=$(accesses)
	"$1" 200
	short=$(($(accesses) - start))
	"$1" 1200
	long=$(($(accesses) - start - short))
	printf '%d.%d\n' $(((long - short + 50) / 1000)) $(((long - short + 50) / 100 % 10))
}

# As shell code: keep busy, making about $1 KiB of trace.
busy() {
	echo "i=0; while [ \$((i += 1)) -lt $(($1 * 2)) ]; do :; done"
}

# is_refused ERRNO MESSAGE SETTING...
is_refused() {
	local said

	same "$(events open pinned=1 "${@:3}")" "$1"
	said=$(messages)
	[[ $said == *"$2"* && $said != *$'\n'* ]] || fail "wanted the one line '$2', got: $said"
}

# states NAME: print that line of the model's state, for each component that has one.
states() {
	vboard-ctl state | sed -n "s/.*\.$1 //p"
}

# of_component state|stats ADDRESS NAME: print that line of the model's, which has to be there.
of_component() {
	vboard-ctl "$1" | sed -n "s/^[^ ]*@${2#0x}\.$3 //p" | grep .
}

# Keep all CPUs out of their idle states, until the case ends.
stay_awake() {
	exec 9>/dev/cpu_dma_latency
	printf 0x00000000 >&9
}

# online 0|1 CPU...
online() {
	local cpu

	for cpu in "${@:2}"; do
		echo "$1" >"/sys/devices/system/cpu/cpu$cpu/online"
	done
}

# Print the CPUs that have a link in the PMU's directory.
listed_cpus() {
	(cd "$pmu" && find cpu[0-9]* -maxdepth 0 -type l | tr -d cpu | xargs)
}

load_module() {
	# shellcheck disable=SC2046 # each is a parameter
	insmod /run/vboard/cs_etm.ko $(sed 's/ /\n/g' /proc/cmdline | sed -n 's/^cs_etm\.//p')
}

reload() {
	rmmod cs_etm
	load_module
}

is_debug_kernel() {
	[[ $(uname -r) == *-debug ]]
}

needs_debug_kernel() {
	is_debug_kernel || skip 'it needs the debug kernel'
}

# save_coverage BUILD: copy the counts of the module that was built there to ./counts.
save_coverage() {
	mkdir counts
	cd "/sys/kernel/debug/gcov/$1" || return
	find . -name '*.gcda' -exec cp --parents -t "$OLDPWD/counts" {} +
}

# Print the highest CPU's number.
last_cpu() {
	echo $(($(nproc --all) - 1))
}
