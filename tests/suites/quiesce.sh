# SPDX-License-Identifier: GPL-2.0
#
# What draining a shared ETR costs the other CPUs. On SoC-400 they are interrupted, and
# wait for the last; on SoC-600 neither happens.

tracing=/sys/kernel/tracing
queued=$tracing/events/csd/csd_queue_cpu

guest_four_threads() {
	echo >$tracing/trace
	echo 'func.function == cs_cpu_trace_service' >$queued/filter
	echo 1 >$queued/enable
	profiled record perf -e cs_etm//u taskset -c 0-3 threads 4 500000
	echo 0 >$queued/enable
	grep -c csd_queue_cpu $tracing/trace >cross-calls || true
}

host_four_threads() {
	local cross_calls

	cross_calls=$(<cross-calls)
	is_exact perf
	"$profile" run.rec ../symbols cs_quiesce_wait | sed 's/^cs_quiesce_wait/wait/' >counts
	load counts
	note "$aux_bytes bytes, $cross_calls cross-CPU calls, $wait_total instructions in $wait_calls waits"
	holds 'aux_bytes > 5 << 20' 'wait_calls > 0'
	if [[ $board == soc600 ]]; then
		# Each call only finds that there is nothing to wait for.
		holds 'cross_calls == 0' 'wait_total == wait_calls * wait_median'
	else
		holds 'cross_calls > 0' 'wait_median > 100'
	fi
}
