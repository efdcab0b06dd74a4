# SPDX-License-Identifier: GPL-2.0
#
# Idle states, clocks, power domains and suspend, on a board whose tracers lose their state in idle.

# losing COMMAND...: run it, and save how often each CPU's tracer lost its state meanwhile.
losing() {
	count_losses >before
	"$@"
	count_losses | paste - before | awk '{ print $1 - $2 }' >losses
}

count_losses() {
	vboard-ctl state | awk -F '[. ]' '$2 == "cpu" { cpu[$1] = $3 } $2 == "power-losses" { lost[$1] = $3 }
		END { for (name in cpu) if (name in lost) print cpu[name], lost[name] }' | sort -n | cut -d ' ' -f 2
}

losses_of_cpu1() {
	sed -n 2p losses
}

has_domains() {
	[[ $(states domain) ]]
}

# ring USUAL DEBUG: print perf's option for an AUX area of one of those sizes. The debug kernel sends
# far more trace, which perf cannot save as it comes, and nothing holds a whole CPU.
ring() {
	! is_debug_kernel || shift
	echo "-m,$1"
}

# Its timer has to be slow enough for a CPU that is being traced to power down.
variants_idle=(--per-thread -d -a ${etf:+etf})
tags_idle=(idle coverage:{-a,etf} checked:-a)
guest_idle() {
	case $1 in
	etf)
		echo 1 >"$trace_rate"
		taskset -pc 0 $BASHPID
		# The program starts and ends on CPU 0: with so slow a timer, an ETF could not take either.
		losing trace -e "$(to "$etf")" -C "1-$(last_cpu)" \
			chrt -f 1 taskset -c "0-$(last_cpu)" migrate $((3 * $(last_cpu) + 4)) 20000
		;;
	*)
		echo 50 >"$trace_rate"
		losing trace -e cs_etm//u "$1" migrate 18 20000
		;;
	esac
}

host_idle() {
	is_exact perf
	holds "cpus >= $(all_cpus 15) - 1" "$(sort -n losses | head -n 1) > 0"
}

# Print how many timer interrupts all CPUs take in two seconds.
timer_interrupts() {
	local before after never

	# No program is started, since the guest would wait for the host's files.
	exec {never}<> <(:)
	read -r -t 0.2 -u "$never" || true
	before=$(</proc/interrupts)
	read -r -t 2 -u "$never" || true
	after=$(</proc/interrupts)
	awk '/^-$/ { sign = 1 } /timer|Timer broadcast/ { for (i = 2; $i ~ /^[0-9]+$/; i++) n += sign * $i }
		END { print n }' sign=-1 <<<"$before"$'\n-\n'"$after"
}

# Print the bytes of trace in two seconds of rest. Builtins add the least to them.
bytes_at_rest() {
	local never sign file bytes sum=0

	exec {never}<> <(:)
	for sign in -1 1; do
		read -r -t $((sign < 0 ? 1 : 2)) -u "$never" || true
		for file in "$devices/$main_sink"*/stats/bytes_delivered; do
			read -r bytes <"$file"
			sum=$((sum + sign * bytes))
		done
	done
	echo $sum
}

variants_idle_cpus_sleep=(u uk)
tags_idle_cpus_sleep=(idle coverage:uk)
guest_idle_cpus_sleep() {
	local untraced traced

	[[ $1 == u ]] || ! is_debug_kernel || skip "perf cannot save this kernel's trace as it comes, so the machine never rests"
	untraced=$(timer_interrupts)
	open_gate
	record perf -e "cs_etm//$1" -a "${gated[@]}" true &
	await 1
	traced=$(counting "$main_sink" timer_interrupts)
	echo "bytes_at_rest $(bytes_at_rest)" >>counters
	release 1
	wait_all
	note "$traced timer interrupts in two seconds, and $untraced untraced"
	holds "$untraced > 0" "$traced <= 2 * $untraced + 200"
}

# CPUs that power down together must neither cut each other's trace, nor keep waking each other.
host_idle_cpus_sleep() {
	load counters
	note "${bytes_at_rest:?} bytes in two seconds"
	holds 'gaps_busy + gaps_sink_full == 0' 'bytes_at_rest > 0' 'bytes_at_rest < 5 << 19'
}

# The CPU's timer has stopped by the time that a task comes, which then sends more than a sink holds.
variants_burst_after_idle=(u uk)
tags_burst_after_idle=(idle coverage:u {checked,arm32}:uk)
guest_burst_after_idle() {
	[[ $1,$main_sink != uk,etb* ]] || ! is_debug_kernel ||
		skip 'the debug kernel makes more trace than an ETB can be emptied of'
	taskset -pc 0 $BASHPID
	stay_awake
	counting "$main_sink" record perf -e "cs_etm//$1" -C 1,2 "$(ring 16M 256M)" sh -c \
		"sleep 0.1; taskset -c 1 sh -c 'sleep 0.1; $(busy 6000)'"
}

host_burst_after_idle() {
	load counters
	note "${bytes_delivered:?} bytes"
	holds 'bytes_delivered > 5 << 20' 'gaps_sink_full + gaps_overflow + gaps_ring_full == 0'
}

# With nohlt, the idle loop itself makes trace.
only_on_idle_loop_that_polls=(nohlt)
tags_idle_loop_that_polls=(sample)
guest_idle_loop_that_polls() {
	taskset -pc 0 $BASHPID
	counting "$main_sink" record perf -e cs_etm/branch_broadcast/k -C 1 -m,16M sleep 0.1
}

host_idle_loop_that_polls() {
	load counters
	holds 'bytes_delivered > 5 << 20' 'gaps_sink_full + gaps_overflow == 0'
}

guest_idle_with_kernel_trace() {
	echo 50 >"$trace_rate"
	taskset -pc 0 $BASHPID
	losing watched all record perf -e cs_etm// -C 1 "$(ring 4M 16M)" taskset -c 1 migrate 3 20000
}

host_idle_with_kernel_trace() {
	is_exact perf
	holds 'instructions_kernel > 100000' "$(losses_of_cpu1) >= 3"
}

tags_snapshot_across_idle=(coverage)
guest_snapshot_across_idle() {
	echo 1 >"$trace_rate"
	taskset -pc 0 $BASHPID
	losing trace -e cs_etm//u -Se -m,1M -C 1 taskset -c 1 migrate 5 20000
}

host_snapshot_across_idle() {
	compare perf --allow-gaps
	holds 'records_flagged == 0' "$(calls perf step) == 1000" "$(losses_of_cpu1) >= 5"
}

# The thread is on CPU 1.
tags_others_sleep_during_a_recording=(coverage)
guest_others_sleep_during_a_recording() {
	local task

	open_gate
	record perf -e cs_etm//u --per-thread taskset -c 1 sh -c 'echo $$ >&7; exec naps 1000000' &
	read -r -u 7 task
	losing taskset -c "0,2-$(last_cpu)" migrate 25 3000
	kill "$task"
	wait $! || true
	holds "$(sed 2d losses | sort -n | head -n 1) > 0"
}

supplied() {
	sleep 0.1
	vboard-ctl state | sed -nE 's/\.(domain|clocks) [^0]$/.\1/p' | xargs
}

tags_supplies_are_held_only_for_an_event=(coverage)
guest_supplies_are_held_only_for_an_event() {
	[[ $board == thrifty ]] || skip "it names thrifty's components"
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

# suspending COMMAND...: run it, and demand that any domain was off meanwhile, as well as afterwards.
suspending() {
	local before

	has_domains || { "$@"; return; }
	sleep 0.1
	before=$(states domain-losses | head -n 1)
	"$@"
	sleep 0.1
	holds "$(states domain-losses | head -n 1) >= $before + 2"
}

variants_suspend=("$main_sink",{--per-thread,-d,-a} ${etf:+"$etf,-d"})
tags_suspend=(suspend {coverage,checked}:"$main_sink,-a")
guest_suspend() {
	suspending trace -e "$(to "${1%,*}")" "${1#*,}" sh -c "$(busy 30); $suspend; exec migrate 12"
}

host_suspend() {
	is_exact perf
	holds "cpus == $(all_cpus 12)"
}

tags_suspend_is_a_gap_in_kernel_trace=(coverage)
guest_suspend_is_a_gap_in_kernel_trace() {
	suspending counting "$main_sink" record perf -e cs_etm// -C 1 "$(ring 4M 32M)" sh -c "$suspend; taskset -c 1 loop 500"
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

# The ETR is lost while a recording through an ETF goes on.
lose_another_sink() {
	# The ETF is on the way to the ETR, so of two programs that ran at once, one would have a gap.
	taskset -pc 1 $BASHPID
	open_gate
	record lost -e cs_etm//u --per-thread "${gated[@]}" true &
	record kept -e "$(to "$etf")" --per-thread "${gated[@]}" loop 7777 &
	await 2
	vboard-ctl fault etr@20070000 stuck-ready
	sh -c "$suspend"
	same "$(messages | tail -n 1)" 'tmc_etr0 does not become ready'
	vboard-ctl repair
	release 2
	wait_all
}

tags_lost_sink_spares_the_others=(coverage)
guest_lost_sink_spares_the_others() {
	[[ $main_sink == tmc_etr0 ]] || skip 'it breaks the ETR'
	watched user lose_another_sink
}

host_lost_sink_spares_the_others() {
	is_exact kept
	same "$(calls kept step)" 7777
	compare lost --allow-gaps
	holds 'gaps > 0'
}

tags_sink_does_not_come_back=(coverage)
guest_sink_does_not_come_back() {
	[[ $main_sink == tmc_etr0 ]] || skip 'it breaks the ETR'
	watched user lose_the_sink
}

host_sink_does_not_come_back() {
	load counters
	holds 'gaps_busy > 0' 'bytes_delivered == 0'
	compare lost --allow-gaps
	holds 'gaps > 0' "$(calls lost step) == 7777"
}

# The TPIU runs again whenever its domain has been off.
only_on_tpiu_does_not_stop=(thrifty)
guest_tpiu_does_not_stop() {
	vboard-ctl fault tpiu@20030000 stuck-flush
	reload
	contains "$(dmesg --read-clear)" '20030000.tpiu: does not stop'
	vboard-ctl repair
	reload
}
