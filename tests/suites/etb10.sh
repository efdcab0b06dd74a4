# SPDX-License-Identifier: GPL-2.0
#
# The ETB10 has to stop to be read, and that loses no trace without a flag. On tc2; the
# first case runs on any board that has one.

# shellcheck source=/dev/null
. "${BASH_SOURCE[0]%/*}/../lib/faults.sh"

declare -A node=([etb0]=etb@20010000)

# A CPU that answers late is flagged. Under --icount it was in the kernel, and has lost nothing.
is_whole_if_timed() {
	compare "$1" --allow-gaps
	((!icount)) || holds 'instructions_decoded == instructions_executed'
}

# Every one of the naps ends a record while three other CPUs are in the midst of theirs.
tags_slices_beside_busy_threads=(coverage sample race)
guest_slices_beside_busy_threads() {
	counting etb0 trace -e cs_etm/@etb0/u taskset -c 1-4 naps 40 3
}

host_slices_beside_busy_threads() {
	is_whole_if_timed perf
	load counters
	holds 'cpus >= 4' 'packets_sync > records + 40' 'bytes_delivered == aux_bytes'
}

# Each wakes the other, so they contend for the scheduler's locks with interrupts off.
wake_beside_threads() {
	open_gate
	record one -e cs_etm/cycacc/u taskset -c 0,1 "${gated[@]}" pingpong 300 &
	record two -e cs_etm/retstack/u taskset -c 1-4 "${gated[@]}" threads 4 20000 &
	await 2
	release 2
	wait_all
}

tags_two_recordings=(race)
guest_two_recordings() {
	watched user wake_beside_threads
}

host_two_recordings() {
	is_whole_if_timed one
	is_whole_if_timed two
}

# A CPU that has interrupts off cannot pause in time. Its loss is flagged, and the rest is real.
guest_kernel_on_all_cpus() {
	counting etb0 watched all record perf -e cs_etm/contextid_size=3/ -a -m,32M threads 4 2000
}

host_kernel_on_all_cpus() {
	compare perf --allow-gaps
	load counters
	note "kept ${kept_percent:?}%, in $records records with $gaps_busy late and $gaps_sink_full wrapped"
	holds 'gaps_busy + gaps_sink_full >= records_partial' "${kept_percent%.*} > 50"
}

guest_wraps() {
	counting etb0 trace -e cs_etm//u --per-thread taskset -c 2 sh -c "
		echo 1 >$trace_rate; $(busy 500)
		echo $default_rate >$trace_rate; sleep 0.1; exec loop 7777"
	same "$(messages)" 'etb0: wrapped before it was drained'
}

host_wraps() {
	compare perf --allow-gaps
	load counters
	holds 'gaps > 0' 'gaps_sink_full == records_partial'
	same "$(calls perf step)" 7777
}

declare -A outcome=([stuck-ready]='timeout does not become ready' [stuck-flush]='timeout does not finish a flush')

variants_fault=(stuck-ready stuck-flush)
guest_fault() {
	watched user break_and_mend etb0 "$1" etb0 -d
}

host_fault() {
	has_mended etb0 "${outcome[$1]}"
}

# Here it fails while its sources are quiesced, so that every capture has a hole.
variants_fault_while_shared=(stuck-ready stuck-flush)
guest_fault_while_shared() {
	taskset -pc 0 $BASHPID
	open_gate
	counting etb0 watched user fault_from_aside "${node[etb0]}" "$1"
}

host_fault_while_shared() {
	compare perf --allow-gaps
	load counters
	holds 'gaps > 0' 'gaps_timeout > 0'
	ends_in_loop perf
}

guest_fault_at_open() {
	vboard-ctl fault "${node[etb0]}" debugger
	is_refused EBUSY 'an external debugger has claimed etb0' cpu=1
	vboard-ctl repair
	vboard-ctl fault "${node[etb0]}" stuck-ready
	is_refused ETIMEDOUT 'etb0 does not become ready' cpu=1
	vboard-ctl repair
}
