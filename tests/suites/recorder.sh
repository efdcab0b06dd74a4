# SPDX-License-Identifier: GPL-2.0
#
# The flight recorder on a machine that stays up. crash.sh has the real crashes.
# shellcheck disable=SC2154 # load sets them

# shellcheck source=/dev/null
. "${BASH_SOURCE[0]%/*}/../lib/sysfs.sh"

region=/dev/cs_etm_recorder

start() {
	trap 'cs-etm recorder stop >/dev/null; rmmod crasher 2>/dev/null || true; rm -rf /var/lib/cs-etm' EXIT
	cs-etm recorder start --discard "$@" >started
}

state_of() {
	cs-etm recorder status | sed -n "s/^  CPU$1 .* of [^:]*: //p"
}

# with_crasher FUNCTION [ARG...]: run it in the guest.
with_crasher() {
	select_kernel "$machine_kernel"
	need_crasher
	cp "$crasher" .
	guest "$@"
}

ask_crasher() {
	[[ -e /sys/module/crasher ]] || insmod crasher.ko
	taskset -c 1 sh -c "echo $1 >/sys/module/crasher/parameters/crash"
}

pretend() {
	ask_crasher pretend
	until [[ $(messages) == *'the flight recorder has stopped at the oops'* ]]; do
		sleep 0.01
	done
}

# shows_the_oops [BRANCHES]
shows_the_oops() {
	cs-etm recorder show -n "${1:-30000}" >shown
	contains "$(head -n 1 shown)" 'Oops on CPU1' 'a pretended oops'
	holds "$(sed -n '/^CPU1 /,/^$/p' shown | grep -c 'call .* -> crasher_\(heads\|tails\) \[crasher\]') > 1000"
}

keep_evidence() {
	local sum

	start ${1:+--sink "$1"}
	pretend
	# In a crash there is no other way to empty an ETF.
	same "$(vboard-ctl violations | sed '/^etf.*read in a loop for over 1 ms/d')" ''
	sum=$(cksum <$region)
	reload
	contains "$(messages)" 'the flight recorder has trace from before a crash'
	record perf -e cs_etm//u --per-thread loop 100
	same "$(cksum <$region)" "$sum"
	shows_the_oops
	if [[ $main_sink != trbe ]]; then
		same "$(stat -c %a "/dev/crash_${1:-$main_sink}")" 600
		holds "$(wc -c <"/dev/crash_${1:-$main_sink}") > 30000"
	fi
	refuses 3 'root' setpriv --reuid=65534 cs-etm recorder show

	# A new run puts it aside first.
	cs-etm recorder start 2>said >/dev/null
	contains "$(<said)" 'is now in /var/lib/cs-etm/crash-1'
	same "$(stat -c %a /var/lib/cs-etm{,/crash-1} | xargs) $(compgen -G '/dev/crash_*' || true)" '700 600 '
	[[ $tier == quick ]] || shows_the_oops
}

variants_evidence_is_kept=(default ${etf:+"$etf"})
suite_tags=(kallsyms)
tags_evidence_is_kept=(scales sample:default coverage checked compat)
host_evidence_is_kept() {
	with_crasher keep_evidence "${1#default}"
}

refuse_random_bytes() {
	start
	refuses 1 'in use' rmmod cs_etm
	cs-etm recorder stop
	ask_crasher "scramble $(sed -n 's/.* at \(0x\w*\)\./\1/p' started) 0x2000000"
	reload
	refuses 2 'the region has no recording of the flight recorder' cs-etm recorder show
	same "$(messages)$(compgen -G '/dev/crash_*' || true)" ''
	cs-etm recorder start
}

tags_random_bytes_are_refused=(coverage)
host_random_bytes_are_refused() {
	with_crasher refuse_random_bytes
}

lend_and_take_back() {
	start
	watched user record perf -e "$(to "$1")" --per-thread taskset -c 1,2 migrate 6
	record other -e cs_etm//u -C 2 -- cs-etm recorder status >during
	same "$(cs-etm recorder status | grep -c ': traced$')" "$(nproc)"
	pretend
	shows_the_oops
}

variants_perf_works_beside_it=("${board_sinks[@]}")
tags_perf_works_beside_it=(coverage:tmc_etf0 checked compat)
host_perf_works_beside_it() {
	with_crasher lend_and_take_back "$1"
	is_exact perf
	contains "$(grep CPU2 during)" 'its tracer is lent to another recording'
}

# Print the microseconds that a short recording takes.
time_a_recording() {
	local began=${EPOCHREALTIME/./}

	record perf -e cs_etm//u -C 2 true
	echo $((${EPOCHREALTIME/./} - began))
}

# A flush of the shared sink interrupts every CPU. The recorder traces that, which must not cause the next flush.
# The debug kernel takes several times as long, to sort its own trace, and over 30 times with such a chain of flushes.
tags_perf_keeps_its_pace=(checked)
guest_perf_keeps_its_pace() {
	local alone beside

	alone=$(time_a_recording)
	start
	beside=$(time_a_recording)
	note "a recording takes $((beside / 1000)) ms beside the recorder, and $((alone / 1000)) ms alone"
	holds "$beside < 5 * $alone"
}

oops_during_a_recording() {
	[[ $1 == powering_down ]] || stay_awake
	start
	taskset -pc 0 $BASHPID >/dev/null
	open_gate
	record perf -e cs_etm//u -C 2 taskset -c 2 threads -w 1 5000 >&7 <&8 &
	await 1
	pretend
	release 1
	wait $!
	hand_over
	# A CPU that powers down restarts the ETR, which can be just before the oops.
	# The list ends in the wait for a CPU that is draining: 20,000 branches on the debug kernel.
	[[ $1 == powering_down ]] || shows_the_oops 50000
}

# An oops stops even a sink that is shared. The recording goes on once the kernel has survived.
variants_perf_outlasts_an_oops=(awake powering_down)
tags_perf_outlasts_an_oops=(coverage checked)
host_perf_outlasts_an_oops() {
	with_crasher oops_during_a_recording "$1"
	same "$(calls perf step)" 5000
}

follow_the_cpus() {
	start
	online 0 1
	online 1 1
	same "$(state_of 1)" traced
	pretend
	shows_the_oops
}

tags_across_hotplug=(checked)
host_across_hotplug() {
	with_crasher follow_the_cpus
}

tags_beside_sysfs=(coverage)
only_on_beside_sysfs=(juno-r1)
guest_beside_sysfs() {
	start
	put 1 tmc_etf0/enable_sink etm1/enable_source
	contains "$(state_of 1)|$(state_of 2)" 'is lent to another recording|not traced: its ETF'
	put 0 etm1/enable_source tmc_etf0/enable_sink
	put 1 tmc_etr0/enable_sink etm1/enable_source
	contains "$(state_of 2)" 'traced, through a sink that another recording uses too'
	put 0 etm1/enable_source tmc_etr0/enable_sink
	online 0 2
	same "$(state_of 1) $(state_of 2)" 'traced offline'
	online 1 2
	cs-etm recorder stop
	contains "$(cs-etm recorder show)" 'The recorder was stopped at' 'CPU1 '
}

# A CPU that leaves may take links with it, so their bytes have to be flushed out first.
tags_flushes_before_a_cpu_leaves=(coverage)
only_on_flushes_before_a_cpu_leaves=(juno-r1)
guest_flushes_before_a_cpu_leaves() {
	stay_awake
	start
	vboard-ctl fault etr@20070000 stuck-flush
	online 0 2
	vboard-ctl repair
	online 1 2
	contains "$(messages)" 'tmc_etr0: does not finish a flush'
}

# Alone, the recorder has no timer and no drain: the sink goes round by itself.
guest_costs_no_work() {
	local before

	start
	stay_awake
	sleep 0.1
	before=$(accesses)
	dd if=/dev/zero of=/dev/null bs=1 count=20000 status=none
	same "$(accesses)" "$before"
}
