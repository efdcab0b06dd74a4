# SPDX-License-Identifier: GPL-2.0
#
# Much trace is sorted and searched in steps, while its record stays open.

tags_vector_code=(quick)
host_vector_code() {
	guest simd "${SEED-1}" 1000
}

# alone MODE COMMAND...: nothing preempts the command, so only the driver ends its records.
# perf sleeps throughout, since under --icount its turns would halve the rate, and their end would be a burst.
alone() {
	taskset -pc 0 $BASHPID
	record perf -e cs_etm//u "$1" -m,16M taskset -c 1 chrt -f 1 "${@:2}"
}

# MODE,THE MOST INSTRUCTIONS WITH INTERRUPTS OFF,THE MOST FOR 100 BYTES
variants_interrupts_off=(--per-thread,60000,31 -d,120000,45)
[[ $main_sink != trbe ]] || variants_interrupts_off=(-d,15000,15)
tags_interrupts_off=(quick)
guest_interrupts_off() {
	vboard-ctl set settle 0
	profiled alone "${1%%,*}" loop 2200000
}

host_interrupts_off() {
	local masked cost

	IFS=, read -r _ masked cost <<<"$1"
	count_instructions
	compare perf --count
	note "$masked_longest instructions at once and $in_driver in all, for $aux_bytes bytes"
	holds 'aux_bytes > 4 << 20' "masked_longest <= $masked" 'work_calls > 40'
	holds "in_driver * 100 <= $cost * aux_bytes"
}

# after_quiet EVENT AUX-SIZE COMMAND...: after a sleep the driver has forgotten the pace.
after_quiet() {
	vboard-ctl set settle 0
	taskset -pc 0 $BASHPID
	sleep 0.2
	profiled record perf -e "$1" -m,"$2" taskset -c 1 chrt -f 1 "${@:3}"
}

# The start of chrt is a burst that ends its slice.
only_on_burst=(juno-r1)
tags_burst=(quick)
guest_burst() {
	after_quiet cs_etm/cycacc,cc_threshold=4,branch_broadcast/u 16M loop 300000
}

host_burst() {
	count_instructions
	compare perf --count
	note "$masked_longest instructions at once, for $aux_bytes bytes"
	holds 'aux_bytes > 2 << 20' 'records_flagged == 0' 'masked_longest <= 120000'
}

# Each slice is over before the timer's deadline, so only the end of one can teach the driver the pace.
# The variant is the microseconds between two slices. In the longer time, that pace lapses.
variants_short_bursts=(10000 150000)
only_on_short_bursts=(juno-r1)
tags_short_bursts=(quick:10000)
guest_short_bursts() {
	after_quiet cs_etm//u 16M slices 25 60000 "$1"
}

host_short_bursts() {
	count_instructions
	compare perf --count
	note "$((del_total / 25)) instructions in del for each burst of $((aux_bytes / 25)) bytes, and $masked_longest at most"
	holds 'aux_bytes / 25 > 160 << 10' 'records_flagged == 0' 'del_total / 25 <= 120000'
}

# Long records, which the CPU only reads, take turns with short ones, which it moves within the ring.
only_on_short_slices_go_round=(juno-r1 soc600)
tags_short_slices_go_round=(quick)
guest_short_slices_go_round() {
	taskset -pc 1 $BASHPID
	counting "$main_sink" trace -e cs_etm//u --per-thread -m,1M slices 2 200000 700 1000 2 200000 400 1000
}

host_short_slices_go_round() {
	is_exact perf
	load counters
	holds 'aux_bytes > 4 << 20' 'bytes_in_place > 2 << 20' 'aux_bytes - bytes_in_place > 2 << 20'
}

# The bus is too slow now and then, long before a record's end.
overflow_in_bursts() {
	open_gate
	alone "$1" "${gated[@]}" loop 2000000 &
	await 1
	release 1
	for _ in 1 2 3; do
		sleep 0.003
		vboard-ctl set bandwidth 100
		sleep 0.001
		vboard-ctl set bandwidth 0
	done
	wait_all
}

variants_overflow=(--per-thread -d)
tags_overflow=(coverage sample compat)
guest_overflow() {
	taskset -pc 0 $BASHPID
	counting "$main_sink" watched user overflow_in_bursts "$1"
}

host_overflow() {
	compare perf --allow-gaps
	load counters
	holds 'gaps >= 3' 'gaps_overflow >= 3' 'gaps_overflow == records_partial' 'records > records_partial'
}

# With these options, the trace comes at nearly the rate that the driver at first allows for.
variants_fast_trace=(--per-thread -d)
tags_fast_trace=(coverage:-d sample checked)
guest_fast_trace() {
	trace -e cs_etm/cycacc,cc_threshold=4,branch_broadcast/u "$1" loop 600000
}

host_fast_trace() {
	is_exact perf
	note "$aux_bytes bytes for $instructions_decoded instructions"
	holds 'aux_bytes > instructions_decoded * 4 / 5'
}

# The task is given steps in the kernel, and falls asleep there. It wakes once the module is gone.
tags_unload=(checked compat)
guest_unload() {
	local task

	open_gate
	open_control
	taskset -c 1 sh -c 'read -r word <&8; exec long-poll <&8' &
	task=$!
	perf record -B -N --no-bpf-event -o "$spool/perf.data" -e cs_etm// --per-thread -D -1 --control fd:5,6 -p $task &
	tell_perf enable
	release 1
	until [[ $(<"/proc/$task/wchan") == *poll* ]]; do sleep 0.01; done
	tell_perf stop
	wait $!
	rmmod cs_etm
	release 1
	wait $task
	load_module
}
