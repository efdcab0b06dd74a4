# SPDX-License-Identifier: GPL-2.0
#
# Register accesses for one schedule-in and one schedule-out on Juno r1, with polls
# that succeed at once. Two runs of different lengths cancel the cost of starting.

# Ours, in tenths. Timers, and slices besides the naps, move them by less than one access.
# With others tracing, the ETR resumes behind the bytes of the longer slices, which moves its window.
# The single slice after a power-down takes one more if a register of the ETR's window has to change.
declare -A pinned=([per-thread]=270 [default]=260 [taking-turns]=280 [others-tracing]=286 [powered-down]=1285)

pin() {
	local tenths

	figure "accesses.$1" "$(<result)"
	tenths=$(printf %.1f "$(<result)" | tr -d .)
	[[ $driver == mainline ]] || holds "$tenths <= ${pinned[$1]} + 7" "$tenths >= ${pinned[$1]} - 7"
}

per-thread() {
	record perf -e cs_etm//u --per-thread taskset -c 1 naps "$1"
}

default() {
	record_naps "$1"
}

taking-turns() {
	[[ -p $spool/arrived ]] || open_gate
	record one -e cs_etm//u --per-thread taskset -c 1 "${gated[@]}" naps $(($1 / 2)) &
	await 1
	record two -e cs_etm/cycacc,retstack,timestamp/u --per-thread taskset -c 1 "${gated[@]}" naps $(($1 / 2)) &
	await 1
	release 2
	wait_all
}

others-tracing() {
	record perf -e cs_etm//u taskset -c 1-4 naps "$1" 3
}

variants_slice=(per-thread default taking-turns others-tracing)
guest_slice() {
	accesses_per_slice "$1" >result
}

host_slice() {
	pin "$1"
}

# The task sleeps while its CPU goes off and on again, and then has one slice.
guest_after_power_down() {
	local before task

	vboard-ctl set settle 0
	taskset -pc 0 $BASHPID
	open_gate
	# shellcheck disable=SC2016
	record perf -e cs_etm//u --per-thread sh -c 'echo $$ >&7; while read -r word <&8; [ "$word" ]; do :; done' &
	read -r -u 7 task
	online 0 1
	online 1 1
	taskset -pc 1 "$task"
	sleep 0.1
	before=$(accesses)
	echo -n x >&8
	sleep 0.1
	echo $(($(accesses) - before)) >result
	printf '\n\n' >&8
	wait_all
}

host_after_power_down() {
	pin powered-down
}

# Loaded but not tracing, it has no timer and touches nothing.
guest_at_rest() {
	local before

	record perf -e cs_etm//u naps 10
	sleep 0.1
	before=$(accesses)
	naps 100
	sleep 10
	echo $(($(accesses) - before)) >result
	grep -c '\[cs_etm\]\|, cs_cpu_trace_timer, ' /proc/timer_list >timers || true
	cat "$devices"/*/../power/runtime_status | grep -c '^active' >powered || true
}

host_at_rest() {
	figure rest.accesses "$(<result)"
	figure rest.timers "$(<timers)"
	figure rest.powered "$(<powered)"
	[[ $driver == mainline ]] || same "$(cat result timers powered | xargs)" '0 0 0'
}
