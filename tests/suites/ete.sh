# SPDX-License-Identifier: GPL-2.0
#
# What only the boards with ETE have. The cases run on Linux's driver too.

# Print the sum of that figure over the trace buffers, from "state" or "stats".
of_buffers() {
	vboard-ctl "$1" | awk -v name="^trbe[0-9]+.$2\$" '$1 ~ name { sum += $2 } END { print sum + 0 }'
}

tags_every_cpu_after_idle=(coverage compat mainline)
guest_every_cpu_after_idle() {
	trace -e cs_etm//u sh -c 'migrate 8 20000; exec loop 3000'
	holds "$(states power-losses | sort -n | head -n 1) > 0"
}

host_every_cpu_after_idle() {
	is_exact perf
	holds 'cpus == 4' 'elements_context_id > 0'
	[[ $board == ete-trbe ]] || holds 'records_raw == 0'
	[[ $board != ete-trbe ]] || holds 'records_raw == records'
	same "$(calls perf step)" $((8 * 200 + 3000))
}

# The tracer is on while its CPU powers down. Linux 6.12 does not bring the trace buffer back.
guest_cpu_wide_across_idle() {
	[[ $driver/$board != mainline/ete-trbe ]] || skip "Linux's driver loses this trace"
	taskset -pc 0 $BASHPID
	trace -e cs_etm//u -C 2,3 taskset -c 2,3 migrate 4 20000
}

host_cpu_wide_across_idle() {
	is_exact perf
	same "$(calls perf step)" 800
}

# through_small_buffer RATE: make six times the AUX area of trace, with our driver told of that rate.
through_small_buffer() {
	local interrupts dropped

	interrupts=$(of_buffers state interrupts) dropped=$(of_buffers stats discarded)
	[[ $driver != cs_etm ]] || echo "$1" >"$trace_rate"
	taskset -pc 0 $BASHPID
	trace -e cs_etm//u -m,1M taskset -c 1 loop 1800000
	echo "interrupts $(($(of_buffers state interrupts) - interrupts))" >buffers
	echo "dropped $(($(of_buffers stats discarded) - dropped))" >>buffers
}

# What is lost must be flagged.
note_loss() {
	compare perf --allow-gaps
	load buffers
	note "${instructions_lost:?} of ${instructions_executed:?} instructions lost in ${gaps:?} gaps;" \
		"${interrupts:?} interrupts, ${dropped:?} bytes dropped"
}

# The variants are the interrupt's latency in nanoseconds.
variants_buffer_full=()
[[ $board != ete-trbe ]] || variants_buffer_full=(2000 50000)
tags_buffer_full=(mainline)
guest_buffer_full() {
	vboard-ctl set irq-latency "$1"
	through_small_buffer "${default_rate-}"
	vboard-ctl set irq-latency 2000
}

host_buffer_full() {
	note_loss
	holds 'aux_bytes > 5 << 20'
	if [[ $driver == mainline ]]; then
		holds 'interrupts >= 5' "instructions_lost > interrupts * $1 / 2"
	else
		holds 'dropped == 0' 'instructions_lost == 0' 'records_flagged == 0'
	fi
}

# With too low a rate our driver's timer is late, and the interrupt comes first. Each wrap doubles the rate,
# so that soon ends.
variants_backstop=("${variants_buffer_full[@]}")
guest_backstop() {
	[[ $driver == cs_etm ]] || skip "Linux's driver has only the interrupt"
	vboard-ctl set irq-latency "$1"
	through_small_buffer 10
	vboard-ctl set irq-latency 2000
}

host_backstop() {
	note_loss
	holds 'interrupts >= 1' 'interrupts <= 4' 'gaps > 0' 'records_flagged >= gaps' 'instructions_lost < instructions_executed / 10'
}
