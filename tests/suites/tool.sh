# SPDX-License-Identifier: GPL-2.0
#
# cs-etm on a Juno whose tree is right. Each diagnosis is made to happen.

# shellcheck source=/dev/null
. "${BASH_SOURCE[0]%/*}/../lib/tool.sh"

heading='tmc_etr0 tmc_etf0 tmc_etf1'

# stat_of SINK COLUMN
stat_of() {
	cs-etm stats | awk -v sink="$1" -v column="$2" '$1 == sink { print $column }'
}

tags_healthy=(quick)
guest_healthy() {
	local before

	before=$(stat_of tmc_etr0 2)
	checked 0 --verbose
	has_table "$heading" 'CPU'{0..5}' ok ok -'
	has_problems 0
	says 'Trace is exact on 12 of 12 routes'
	same "$(grep -cE '^CPU. to tmc_.*: [0-9]+ bytes, ([0-9]{4}) of \1 instructions$' <<<"$report")" 18
	same $(($(stat_of tmc_etr0 2) - before)) "$(awk '/to tmc_etr0/ { n += $(NF - 5) } END { print n }' <<<"$report")"
	same "$(states scatter-gather)" 1
}

# This copy's cbz is a cbnz, so its trace decodes well, but is not of the code that it expects.
host_other_code_is_noticed() {
	need_tool
	perl -0777 -pe 's/\x82\0\0\x34(?=\xa0\0\x1f\xd6)/\x82\0\0\x35/ or die' "$tool" >cs-etm
	chmod +x cs-etm
	guest check_with_other_code
}

check_with_other_code() {
	PATH=$PWD:$PATH checked 2 --cpu 3 --sink tmc_etf0
	has_table tmc_etf0 'CPU3 wrong [1]'
	says 'tmc_etf0: its trace is not what the CPU executed'
}

tags_paranoid=(quick)
guest_paranoid() {
	paranoid 3
	as_user=65534 checked 2 -C 1
	has_table "$heading" 'CPU1 denied [1] denied [1] -'
	says '[1] perf_event_paranoid is 3'
	eval "$(cures)"
	as_user=65534 checked 0 -C 1
}

guest_other_limits_on_users() {
	local mlock=/proc/sys/kernel/perf_event_mlock_kb limit

	echo Y >/sys/module/cs_etm/parameters/need_perfmon
	as_user=65534 checked 2 -C 1
	says "[1] The module's need_perfmon"
	eval "$(cures)"

	limit=$(<$mlock)
	echo 8 >$mlock
	(ulimit -l 0 && as_user=65534 checked 2 -C 1 && says '[1] This user may not lock enough memory')
	echo "$limit" >$mlock

	echo +cpuset >/sys/fs/cgroup/cgroup.subtree_control
	echo 0 >"$cgroup/cpuset.cpus"
	checked 1 -C 0,1
	echo -cpuset >/sys/fs/cgroup/cgroup.subtree_control
	has_table "$heading" 'CPU0 ok ok -' 'CPU1 barred [1] barred [1] -'
}

tags_fused_claimed_dead_and_offline=(quick)
guest_fused_claimed_dead_and_offline() {
	local of_root

	vboard-ctl fault funnel@220c0000 debugger
	vboard-ctl fault etm@23140000 dead
	vboard-ctl fault etm@23240000 forbidden
	online 0 5
	checked 1
	has_table "$heading" 'CPU0 ok ok -' 'CPU'{1,2}' claimed [1] claimed [1] -' 'CPU3 dead [2] dead [2] -' \
		'CPU4 fused off [3] fused off [3] -' 'CPU5 offline [4] offline [4] -'
	says '[1] funnel1: claimed by an external debugger' '[2] etm3: does not answer' \
		'[3] etm4: firmware or a fuse forbids trace' '[4] CPU5: offline' 'exact on 2 of 12'
	of_root=$report
	as_user=65534 checked 1
	same "$report" "$of_root"

	eval "$(cures | sed s/cpuN/cpu5/)"
	checked 0 --cpu 5 --sink tmc_etr0
	vboard-ctl repair
}

# For each fault: its cell, and its explanation.
declare -A verdicts=(
	[etm@22040000,debugger]='claimed|etm1: claimed by an external debugger'
	[etm@22040000,overflow]='gap|etm1: a tracer sent more than the bus or the sink took'
	[etm@22040000,stuck-idle]='silent|The driver says "etm1: does not become idle"'
	[etr@20070000,forbidden]='fused off|tmc_etr0: firmware or a fuse forbids trace'
	[etr@20070000,bus-error]='gap|tmc_etr0: the sink could not write to memory. The driver says "bus error while writing'
	[etr@20070000,stuck-ready]='stuck|tmc_etr0 does not become ready'
	[etr@20070000,stuck-flush]='silent|The driver says "tmc_etr0: does not finish a flush"'
)
variants_fault=(etm@22040000,{debugger,overflow,stuck-idle} etr@20070000,{forbidden,bus-error,stuck-ready,stuck-flush})
guest_fault() {
	for as_user in 0 65534; do
		vboard-ctl fault "${1%,*}" "${1#*,}"
		checked 2 -C 1 -s tmc_etr0
		vboard-ctl repair
		has_table tmc_etr0 "CPU1 ${verdicts[$1]%|*} [1]"
		says "${verdicts[$1]#*|}"
		checked 0 -C 1 -s tmc_etr0
	done
}

# The fault begins in the pause after the second recording is announced.
guest_scatter_gather_alone_fails() {
	report=$({ cs-etm check -v -C 1 -s tmc_etr0 || echo "status $?"; } | {
		while read -rd : title && [[ $title != *scatter-gather ]]; do :; done
		vboard-ctl fault etr@20070000 bus-error
		cat
	})
	vboard-ctl repair
	says 'CPU1 wrong [1]' 'tmc_etr0: works, but not by scatter-gather' 'status 2'
}

guest_stats_count_gaps() {
	reload
	vboard-ctl fault etr@20070000 bus-error
	checked 1 -C 0-2
	vboard-ctl repair
	report=$(cs-etm stats)
	says 'sink bytes bytes dropped gaps tmc_etr0 0 0 3' \
		"tmc_etf0 $(<"$devices/tmc_etf0/stats/bytes_delivered") 0 0 tmc_etf1 0 0 0" \
		'tmc_etr0, 3 gaps: the sink could not write to memory'
}

tags_in_use_through_sysfs=(quick)
guest_in_use_through_sysfs() {
	echo 1 >"$devices/tmc_etf0/enable_sink"
	echo 1 >"$devices/etm3/enable_source"
	cs-etm topology >tree
	cs-etm topology --json >json
	cs-etm topology --dot >picture
	as_user=65534 checked 1 -C 2,3
	eval "$(cures)"
	echo 0 >"$devices/tmc_etf0/enable_sink"
	has_table "$heading" 'CPU2 in use [1] ok -' 'CPU3 in use [1] in use [1] -'
	says '[1] etm3: tracing was switched on through sysfs'
	checked 0 -C 2,3
}

host_in_use_through_sysfs() {
	same "$(tail -n 2 tree)" $'Live paths:\n  etm3 > funnel2 > funnel0 > tmc_etf0'
	same "$(query json 'c["etm3"]["live_path"], c["etm2"]["live_path"]')" \
		"['etm3', 'funnel2', 'funnel0', 'tmc_etf0'] []"
	same "$(grep -c -- '->.*penwidth=2' picture)" 3
}

guest_in_use_by_a_recording_of_cpus() {
	open_gate
	record other -e cs_etm//u -C 4 "${gated[@]}" true &
	await 1
	for as_user in 0 65534; do
		checked 1 -C 1,4 -s tmc_etr0
		has_table tmc_etr0 'CPU1 ok' 'CPU4 in use [1]'
		says 'a recording of the whole CPU had the tracer'
	done
	release 1
	wait_all
}

guest_recorded_itself() {
	refuses 2 'Another recording has that task' record perf -e cs_etm//u cs-etm check -C 1
}

# As with a module that is older than the tool.
guest_without_the_list() {
	vboard-ctl fault etm@22040000 debugger
	mount -t tmpfs none /proc/driver
	checked 2 -C 1 -s tmc_etr0
	umount /proc/driver
	vboard-ctl repair
	says '[1] CPU1: the kernel refused: Device or resource busy' 'Run cs-etm why'
}

guest_etf_in_use_by_a_recording() {
	open_gate
	# A recording has its path only while the CPU runs, and that of a whole CPU holds no task.
	record other -e cs_etm/@tmc_etf0/u -C 4 -S -- \
		taskset -c 4 sh -c "echo >&7; while [ ! -e $spool/stop ]; do :; done" &
	await 1
	taskset -pc 0 $BASHPID
	checked 1 -C 1
	: >"$spool/stop"
	wait_all
	has_table "$heading" 'CPU1 in use [1] ok -'
	says '[1] tmc_etf0: another recording has it in its other role'
}

tags_module_not_loaded=(quick)
guest_module_not_loaded() {
	rmmod cs_etm
	cs-etm topology >tree
	refuses 2 'no counters without the cs_etm module' cs-etm stats
	checked 2
	insmod /run/vboard/cs_etm.ko
	says '[1] The cs_etm module is not loaded'
	same "$(cures)" 'modprobe cs_etm'
	has_problems 1
	contains "$(unwrapped "$(<tree)")" 'with no driver etr@20070000 `- replicator@20120000:1' \
		'|-0 etm@23040000 CPU 0' '`-1 etm@22140000 CPU 2'
}

tags_no_perf=(quick)
guest_no_perf() {
	mkdir "$spool/bin"
	cp "$(command -v cs-etm)" "$spool/bin/"
	PATH=$spool/bin checked 1 -C 0
	has_table "$heading" 'CPU0 ok ok -'
	says '[1] There is no perf on the PATH'
}

# The perf never ends. Neither it nor anything else may be left holding our pipe.
guest_gives_up() {
	mkdir "$spool/bin"
	printf '#!/bin/sh\nexec sleep 1000\n' >"$spool/bin/perf"
	chmod +x "$spool/bin/perf"
	SECONDS=0
	PATH=$spool/bin:$PATH refuses 3 'gave up after 30 seconds while running perf version' cs-etm check -C 0
	holds 'SECONDS < 40'
}

tags_topology=(quick)
guest_topology() {
	cs-etm topology >tree
	setpriv --reuid=65534 cs-etm topology --json >json
	cs-etm topology --dot >picture
}

host_topology() {
	diff -u - <(sed '/^Cross triggers:/,/^$/d' tree) <<-'EOF'
		Virtual Juno r1, with the cs_etm driver

		tmc_etr0                      etr@20070000         1 MiB for sysfs
		`- replicator0:1              replicator@20120000
		   `- funnel4                 funnel@20150000
		      |-0 tmc_etf0            etf@20010000         64 KiB
		      |  `- funnel0           funnel@20040000
		      |     |-0 funnel1       funnel@220c0000
		      |     |  |-0 etm1       etm@22040000         CPU 1
		      |     |  `-1 etm2       etm@22140000         CPU 2
		      |     `-1 funnel2       funnel@230c0000
		      |        |-0 etm0       etm@23040000         CPU 0
		      |        |-1 etm3       etm@23140000         CPU 3
		      |        |-2 etm4       etm@23240000         CPU 4
		      |        `-3 etm5       etm@23340000         CPU 5
		      `-1 tmc_etf1            etf@20140000         64 KiB
		         `- funnel3           funnel@20130000
		            `-0 stm@20100000                       no driver
		tpiu0                         tpiu@20030000
		`- replicator0:0              replicator@20120000  as above

		tmc_etr0 is the default sink of CPUs 0-5.
		No path is live.
	EOF
	same "$(grep -cE '^  cti_(cpu[0-5]|sys0)  ' tree)" 28
	contains "$(<tree)" 'cti_cpu1  inputs from etm1: 4 etm_extout, 5 etm_extout,' \
		'cti_sys0  outputs to tmc_etf0: 6 snk_trigin, 7 snk_flushin'
	same "$(query json '[list(t.values()) for t in d["triggers"] if t["type"] == "snk_flushin"]')" \
		"[['cti_sys0', 'out', 0, 'snk_flushin', 'tmc_etr0'], ['cti_sys0', 'out', 7, 'snk_flushin', 'tmc_etf0']]"
	same "$(query json 'd["format_version"], d["board"], d["driver"], len(c), len(d["connections"])')" \
		'1 Virtual Juno r1 cs_etm 17 16'
	same "$(query json '*c["etm3"].values(), *c["tmc_etf0"].values()')" \
		'etm3 tracer ready /etm@23140000 3 tmc_etr0 [] tmc_etf0 etf ready /etf@20010000 65536'
	same "$(query json '[list(e.values()) for e in d["connections"] if e["to"] in ("tmc_etr0", "funnel3")]')" \
		"[['replicator0', 1, 'tmc_etr0', 0, True], ['stm@20100000', 0, 'funnel3', 0, False]]"
	same "$(grep -c -- '->' picture)" 16
}

# The guest has no locale of its own.
host_topology_in_utf8() {
	cp -r /usr/lib/locale/C.utf8 .
	guest env "LOCPATH=$PWD" LC_ALL=C.utf8 cs-etm topology >tree
	contains "$(<tree)" $'\n      │     │  └─1 etm2       etm@22140000         CPU 2\n'
}

guest_command_line() {
	refuses 0 'usage: cs-etm check' cs-etm --help
	refuses 3 'usage: cs-etm check' cs-etm
	refuses 3 "unknown command 'x'" cs-etm x
	refuses 3 "unknown option '--dot'" cs-etm check --dot
	refuses 3 "unknown option '--dot'" cs-etm why --dot
	refuses 3 "unexpected argument 'x'" cs-etm stats x
	refuses 3 '--sink needs a value' cs-etm check --sink
	refuses 3 'only one of --dot and --json' cs-etm topology --dot --json
	for list in '' 1- 2-1 '1,' 1x 99999999999999999999; do
		refuses 3 "'$list' is not a list of CPUs" cs-etm check --cpu "$list"
	done
	refuses 3 'there is no CPU 6' cs-etm check --cpu 0-6
	refuses 3 "there is no sink 'x': there are tmc_etr0, tmc_etf0, tmc_etf1" cs-etm check --sink x
	refuses 2 'the device tree has no such route' cs-etm check --sink tmc_etf1
	refuses 3 'cannot write the output' sh -c 'cs-etm stats >/dev/full'
}

# completed WORD...: print what bash offers for the last.
completed() {
	# shellcheck disable=SC2034 # the completion reads them
	local COMP_WORDS=(cs-etm "$@") COMP_CWORD=$# COMPREPLY

	# shellcheck source=/dev/null
	. ./cs-etm.bash
	_cs_etm
	echo "${COMPREPLY[*]}"
}

host_completion() {
	cp "$top/tools/cs-etm.bash" .
	same "$(guest completed t)" 'topology timeline'
	same "$(guest completed timeline --s) $(guest completed coverage --a)" '--slower-than --symfs --append --all'
	same "$(guest completed last -- gunzi)" gunzip
	same "$(guest completed w) $(guest completed why --j)" 'why --json'
	same "$(guest completed topology --)" '--dot --json --help'
	same "$(guest completed check -v --sink tmc_etr)" tmc_etr0
	same "$(guest completed check --sink = tmc_etf | xargs -n 1 | sort | xargs)" 'tmc_etf0 tmc_etf1'
	same "$(guest completed check -C '' | xargs -n 1 | sort | xargs)" '0 1 2 3 4 5'
}
