# SPDX-License-Identifier: GPL-2.0
#
# Idle states, clocks, power domains and suspend, on the thrifty board.

# losing COMMAND...: run it, and save how often each tracer lost its state meanwhile.
losing() {
	states power-losses >before
	"$@"
	states power-losses | paste - before | awk '{ print $1 - $2 }' >losses
}

# Its timer has to be slow enough for a CPU that is being traced to power down.
variants_idle=(--per-thread -d -a etf)
guest_idle() {
	case $1 in
	etf)
		echo 1 >"$trace_rate"
		taskset -pc 0 $BASHPID
		losing trace -e cs_etm/@tmc_etf0/u -C 1-5 taskset -c 1-5 migrate 15 20000
		;;
	*)
		echo 50 >"$trace_rate"
		losing trace -e cs_etm//u "$1" migrate 18 20000
		;;
	esac
}

host_idle() {
	is_exact perf
	holds 'cpus >= 5' "$(sort -n losses | head -n 1) > 0"
}

guest_idle_with_kernel_trace() {
	echo 50 >"$trace_rate"
	taskset -pc 0 $BASHPID
	losing watched all record perf -e cs_etm// -C 1 taskset -c 1 migrate 3 20000
}

host_idle_with_kernel_trace() {
	is_exact perf
	holds 'instructions_kernel > 100000' "$(head -n 1 losses) >= 3"
}

guest_snapshot_across_idle() {
	echo 1 >"$trace_rate"
	taskset -pc 0 $BASHPID
	losing trace -e cs_etm//u -Se -m,1M -C 1 taskset -c 1 migrate 5 20000
}

host_snapshot_across_idle() {
	compare perf --allow-gaps
	holds 'records_flagged == 0' "$(calls perf step) == 1000" "$(head -n 1 losses) >= 5"
}

# The thread is on CPU 1, whose tracer comes first in the model's list.
guest_others_sleep_during_a_recording() {
	local losses task

	open_gate
	record perf -e cs_etm//u --per-thread taskset -c 1 sh -c 'echo $$ >&7; exec naps 1000000' &
	read -r -u 7 task
	losing taskset -c 0,2-5 migrate 25 3000
	kill "$task"
	wait $! || true
	mapfile -t losses <losses
	holds 'losses['{1..5}'] > 0'
}

supplied() {
	sleep 0.1
	vboard-ctl state | sed -nE 's/\.(domain|clocks) [^0]$/.\1/p' | xargs
}

guest_supplies_are_held_only_for_an_event() {
	same "$(supplied)" ''
	contains "$(vboard-ctl state)" 'filter0 0x00' 'tpiu@20030000.state running'
	cat "$pmu"/cpu?/{trcidr,mgmt}/* "$devices"/*/stats/* >/dev/null
	same "$(supplied)" ''

	export -f supplied
	record perf -e cs_etm/@tmc_etf0/u -C 1 bash -c supplied >held
	same "$(tr ' ' '\n' <held | sed -n 's/.clocks$//p' | xargs)" \
		'etf@20010000 tpiu@20030000 funnel@20040000 etm@22040000 funnel@220c0000'
	same "$(supplied)" ''
}

# As shell code: suspend to idle for two seconds.
suspend='echo +2 >/sys/class/rtc/rtc0/wakealarm; echo freeze >/sys/power/state'

# suspending COMMAND...: run it, and demand that the domain was off meanwhile, as well as afterwards.
suspending() {
	local before

	sleep 0.1
	before=$(states domain-losses | head -n 1)
	"$@"
	sleep 0.1
	holds "$(states domain-losses | head -n 1) >= $before + 2"
}

variants_suspend=(tmc_etr0,--per-thread tmc_etr0,-d tmc_etf0,-d tmc_etr0,-a)
guest_suspend() {
	suspending trace -e "cs_etm/@${1%,*}/u" "${1#*,}" sh -c "$(busy 30); $suspend; exec migrate 12"
}

host_suspend() {
	is_exact perf
	holds 'cpus == 6'
}

guest_suspend_is_a_gap_in_kernel_trace() {
	suspending counting tmc_etr0 record perf -e cs_etm// -C 1 sh -c "$suspend; taskset -c 1 loop 500"
	hand_over
}

host_suspend_is_a_gap_in_kernel_trace() {
	load counters
	holds 'gaps_busy == 1' 'bytes_delivered > 10000'
}

# The recording that was open has a gap, until another can take the sink back.
lose_the_sink() {
	open_gate
	record lost -e cs_etm//u --per-thread "${gated[@]}" sh -c 'migrate 2; echo >&7; read word <&8; exec loop 7777' &
	await 1
	vboard-ctl fault etr@20070000 stuck-ready
	sh -c "$suspend"
	same "$(messages | tail -n 1)" 'tmc_etr0 does not become ready'
	is_refused ETIMEDOUT 'tmc_etr0 does not become ready'
	vboard-ctl repair
	counting tmc_etr0 eval 'release 1; await 1'
	same "$(events open)" ok
	release 1
	wait_all
}

guest_sink_does_not_come_back() {
	watched user lose_the_sink
}

host_sink_does_not_come_back() {
	load counters
	holds 'gaps_busy > 0' 'bytes_delivered == 0'
	compare lost --allow-gaps
	holds 'gaps > 0' "$(calls lost step) == 7777"
}
