# SPDX-License-Identifier: GPL-2.0
#
# The tests for real boards pass on the virtual one, fail on a broken one, and leave no trace.

suite_tags=(kallsyms)

# shellcheck source=/dev/null
. "${BASH_SOURCE[0]%/*}/../lib/is-ktap.sh"

# As shell code: what the tests must not change.
# shellcheck disable=SC2016
settings='cd /sys; grep -s . bus/coresight/devices/*/enable_s* devices/system/cpu/online module/cs_etm/parameters/*; ls -A /tmp ~'

# A guest's half would run before this, so the cases call the guest themselves.
prepare() {
	need_selftest
	need_tool
	cp -a "$selftest" usr
	cp "$tool" usr/sbin/
}

# selftest STATUS ARG...: in the guest, it ends with that status. $scale is its --scale, or else 1.
selftest() {
	local before status=0

	rm -f report
	before=$(sh -c "$settings")
	PATH=$PWD/usr/sbin:$PATH cs-etm-selftest --scale "${scale-1}" --output report "${@:2}" >printed || status=$?
	cat printed
	same $status "$1"
	is_ktap printed
	same "$(sh -c "$settings")" "$before"
}

# verdicts WORD: print the cases or the assumptions that the report has with it.
verdicts() {
	sed -nE "s/^$1 +([^ ]*[^ :]).*/\\1/p" report | xargs
}

only_on_all_pass=(juno-r1)
host_all_pass() {
	prepare
	guest sh -c 'echo 1 >/sys/bus/coresight/devices/tmc_etf0/enable_sink'
	guest selftest 0 --hotplug
	guest sh -c 'echo 0 >/sys/bus/coresight/devices/tmc_etf0/enable_sink'
	same "$(verdicts skip)" "$(echo {sink,shared,overload}:tmc_etf1 backlog:tmc_{etf0,etf1,etr0} kernel-addresses sysfs:tmc_etf1)"
	same "$(verdicts pass | wc -w)" 23
	same "$(verdicts held)" 'posted-writes timeouts interrupts dma rate losses cluster-power tpiu-power closed-branches'
	same "$(verdicts suspect)$(verdicts untested)" ''
	note "$(grep '^pass long-run' report)"
}

variants_32_bits_pass=()
[[ $board != tc2 ]] || variants_32_bits_pass=(tc2)
host_32_bits_pass() {
	select_kernel "$machine_kernel"
	prepare
	guest selftest 0 --hotplug
	contains "$(verdicts pass)" sink:etb0 migration two-at-once displaced long-run snapshot filter sysfs:etb0 hotplug
	same "$(verdicts skip)" 'all-cpus idle rate backlog:etb0 kernel kernel-addresses'
	contains "$(verdicts held)" interrupts losses etb10-full etm3
}

variants_trace_buffers_pass=()
[[ $main_sink != trbe ]] || variants_trace_buffers_pass=(trbe)
host_trace_buffers_pass() {
	prepare
	guest selftest 0 --hotplug
	same "$(verdicts skip)" "$(echo {shared,backlog}:trbe{0..3})"
	contains "$(verdicts held)" rate losses trbe-errata kernel-addresses
	contains "$(verdicts pass)" sink:trbe{0..3} sysfs:trbe{0..3} long-run kernel hotplug
	contains "$(<report)" 'compatible = arm,trace-buffer-extension' 'ete1/mgmt/trcdevarch:0x' 'Trace is exact'
}

with_an_odd_model() {
	local model=/sys/firmware/devicetree/base/model

	printf 'Virtual Jüno\e[2J\351\0' >"$spool/model"
	mount --bind "$spool/model" $model
	selftest "$@"
	umount $model
}

tags_report=(quick)
only_on_report=(juno-r1)
host_report() {
	prepare
	guest with_an_odd_model 0 per-thread hotplug
	same "$(verdicts pass)|$(verdicts skip)" 'ready per-thread|hotplug'
	contains "$(<report)" '2 passed, 0 failed, 1 skipped' 'kernel: Linux' 'perf: perf version' \
		'model: Virtual Jüno?[2J?' 'compatible = arm,coresight-tmc' 'etm1/trcidr/trcidr1:0x' \
		'"format_version"' 'Trace is exact' 'cs_etm/parameters/trace_rate'
	contains "$(<printed)" $'\nok 2 per-thread\nok 3 hotplug # SKIP it runs only with --hotplug\n' \
		'read it before you send it'
	same "$(tail -n 1 printed)" '# 2 passed, 0 failed, 1 skipped'
	! grep '^(status' report || fail 'a part of the report is missing'
	same "$(verdicts held)|$(verdicts absent)" \
		'|soc400-flush soc600-flush soc600-landing etb10-full ctcu trbe-errata kernel-addresses etm3'
	# shellcheck disable=SC2016 # the backquotes are Markdown's
	same "$(sed -nE 's/^(untested|absent) +([^:]*).*/\2/p' report)" \
		"$(sed -nE 's/^\| `([a-z0-9-]+)` \|.*\|.*\|.*\|$/\1/p' "$top/Documentation/silicon.md")"
}

# The ETR passes the driver's test, and then does what the driver assumes that it never does.
with_a_fickle_flush() {
	vboard-ctl set complete-flush 1
	reload
	record perf -e cs_etm//u taskset -c 1-3 naps 100 2
	selftest 0 shared
	contains "$(<report)" 'pass shared:tmc_etr0: flush test: passed' 'held     soc400-flush'
	vboard-ctl set complete-flush 0
	selftest 1 shared
	reload
}

only_on_fickle_flush=(juno-r1)
host_fickle_flush() {
	prepare
	guest with_a_fickle_flush
	same "$(verdicts fail)" shared:tmc_etr0
	contains "$(verdicts suspect)" soc400-flush
}

with_a_low_rate() {
	# On other CPUs, perf would end records by preempting the threads.
	taskset -pc 1 $BASHPID
	echo 1 >"$trace_rate"
	scale=100 selftest 1 rate
	contains "$(<printed)" 'the sink filled'
}

only_on_low_rate=(juno-r1)
host_low_rate() {
	prepare
	guest with_a_low_rate
	same "$(verdicts suspect)" rate
}

# CPU 1 is made to claim FEAT_TRF.
with_a_false_filter() {
	echo 1 >"$spool/ts_source"
	mount --bind "$spool/ts_source" "$pmu/cpu1/ts_source"
	selftest 1 kernel-addresses
	umount "$pmu/cpu1/ts_source"
}

only_on_kernel_addresses=(juno-r1)
host_kernel_addresses() {
	prepare
	guest with_a_false_filter
	contains "$(<report)" 'has an address of the kernel' 'suspect  kernel-addresses'
}

tags_vendor_parts=(sample)
only_on_vendor_parts=(clusters.dts)
host_vendor_parts() {
	prepare
	guest selftest 0 sink shared idle overload backlog
	contains "$(verdicts held)" soc600-flush soc600-landing losses cluster-power tpiu-power ctcu
}

selftest_on_cpu1() {
	taskset -pc 1 $BASHPID
	selftest "$@"
}

variants_fails=(tmc_etr0,bus-error etm1,overflow etm1,forbidden)
only_on_fails=(juno-r1)
host_fails() {
	local -A node=([etm1]=etm@22040000 [tmc_etr0]=etr@20070000)

	prepare
	guest vboard-ctl fault "${node[${1%,*}]}" "${1#*,}"
	guest selftest_on_cpu1 1 per-thread
	guest vboard-ctl repair
	same "$(verdicts fail)" per-thread
	contains "$(<printed)" $'\nnot ok 2 per-thread # '
	contains "$(<report)" '== What per-thread printed' "perf: cs_etm: ${1%,*}: " '== cs-etm why'
	note "$(grep ^fail report)"
}

only_on_dead_tracer=(juno-r1)
host_dead_tracer() {
	prepare
	guest vboard-ctl fault etm@23140000 dead
	guest reload
	guest selftest 1 tracers migration
	guest vboard-ctl repair
	guest reload
	contains "$(<report)" 'pass ready: CPUs 0,1,2,4,5;' 'fail tracers: ' 'cannot be traced: 3;'
}

without_the_driver() {
	rmmod cs_etm
	selftest 4 per-thread
	insmod /run/vboard/cs_etm.ko
}

only_on_no_driver=(juno-r1)
host_no_driver() {
	prepare
	guest without_the_driver
	contains "$(<printed)" 'ok 1 ready # SKIP cs_etm is not loaded'
	contains "$(<report)" 'cs_etm is not loaded' 'skip per-thread' 'compatible = arm,coresight-tmc'
}

# interrupt_when FILE VALUE ARG...
interrupt_when() {
	local before status=0

	before=$(sh -c "$settings")
	usr/sbin/cs-etm-selftest --output "report.$3" "${@:3}" &
	until [[ $(<"$1") == "$2" ]]; do
		kill -0 $!
		sleep 0.001
	done
	kill $!
	wait $! || status=$?
	same $status 130
	same "$(sh -c "$settings")" "$before"
}

only_on_interrupted=(juno-r1)
host_interrupted() {
	prepare
	guest interrupt_when /sys/bus/coresight/devices/etm5/enable_source 1 sysfs
	guest interrupt_when /sys/devices/system/cpu/cpu5/online 0 hotplug --hotplug
}

refusals() {
	local command=$PWD/usr/sbin/cs-etm-selftest

	refuses 1 "unknown case 'nothing'" "$command" nothing
	refuses 1 '--scale takes 1 to 1000' "$command" --scale=0
	refuses 1 '--output needs a value' "$command" --output
	refuses 1 'give --scale only once' "$command" --scale=1 --scale 2
	refuses 1 'give --output only once' "$command" --output a --output b
	refuses 1 'give --timeout only once' "$command" --timeout 1 --hotplug --timeout=1
	refuses 1 "unknown case 'ü?[2J???€???🐞??'" "$command" $'ü\e[2J\xe9\xc2\x9b€\xe2\x80\xae🐞\xc0\xae'
	refuses 4 '1..0 # SKIP only root' setpriv --reuid=1000 "$command"
	refuses 1 'needs a new file' "$command" --output /etc/passwd
	refuses 4 '1..0 # SKIP something is being traced' record perf -e cs_etm//u --per-thread "$command"
}

only_on_refusals=(juno-r1)
host_refusals() {
	prepare
	guest refusals
}

# Interrupts are so many that some come just after a return.
only_on_counts_through_interrupts=(juno-r1)
guest_counts_through_interrupts() {
	echo 100000 >"$trace_rate"
	trace -e cs_etm//u -m,128K loop 300000
}

host_counts_through_interrupts() {
	is_exact perf
	# shellcheck source=/dev/null
	. "$top/tests/target/trace.sh"
	# shellcheck disable=SC2317 # branches calls it
	limited() { stock_perf "${@:2}"; }
	note "$(branches perf --symbols step | grep -c return) lines say return"
	holds "$(branches perf --symbols step | grep -c return) < 300000"
	same "$(returns perf step)" 300000
}
