# SPDX-License-Identifier: GPL-2.0
#
# The decoded trace is what QEMU executed, one instruction for one. The
# workloads are short enough for mainline's driver too.

read -ra each_way <<<"$(for_sinks ,{default,per-thread})"

# trace_way SINK,MODE COMMAND...
trace_way() {
	local mode=()

	[[ $1 == *,default ]] || mode=(--per-thread)
	trace -e "$(to "${1%,*}")" "${mode[@]}" "${@:2}"
}

variants_loop=("${each_way[@]}")
tags_loop=(sample quick:tmc_etr0,default coverage:tmc_etr0,per-thread)
guest_loop() {
	[[ "$driver $board $1" != 'mainline acpi '*per-thread ]] ||
		skip "mainline gives one ETR the buffer that it has mapped for the other, and warns of a memory error"
	trace_way "$1" loop 5000
}

host_loop() {
	is_exact perf
	same "$(calls perf step)" 5000
}

variants_recursion=("${each_way[@]}")
tags_recursion=(quick:tmc_etf0,per-thread)
guest_recursion() {
	trace_way "$1" recurse 50
}

host_recursion() {
	is_exact perf
	holds 'elements_exception > 100'
}

variants_debian_program=("${each_way[@]}")
tags_debian_program=(quick:tmc_etr0,default)
guest_debian_program() {
	trace_way "$1" sort -r -o "$spool/sorted" /etc/passwd
}

host_debian_program() {
	is_exact perf
	holds 'instructions_executed > 100000'
}

variants_sleep_and_migrate=("${each_way[@]}")
tags_sleep_and_migrate=(quick:tmc_etf0,per-thread coverage:tmc_etf0,default "checked:$main_sink,per-thread"
	"checked:${etf:-$main_sink},default")
guest_sleep_and_migrate() {
	trace_way "$1" migrate 60
}

host_sleep_and_migrate() {
	is_exact perf
	holds "cpus == $(all_cpus 60)" 'records >= 120'
}

tags_one_cpu=(coverage)
guest_one_cpu() {
	taskset -pc 0 $BASHPID
	trace -e cs_etm//u -C 3 taskset -c 3 recurse 50
}

host_one_cpu() {
	is_exact perf
	holds 'cpus == 1' 'instructions_executed > 50000'
}

tags_kernel_only=(coverage)
guest_kernel_only() {
	watched all record perf -e cs_etm//k --per-thread recurse 20
}

host_kernel_only() {
	is_exact perf
	holds 'instructions_kernel == instructions_decoded'
}

tags_user_and_kernel=(quick both-levels)
guest_user_and_kernel() {
	watched all record perf -e cs_etm// recurse 20
}

host_user_and_kernel() {
	local user_code=100000

	[[ $board != tc2 ]] || user_code=20000
	is_exact perf
	holds 'instructions_kernel > 100000' 'instructions_decoded > instructions_kernel + user_code'
}

tags_damage_is_noticed=(quick)
guest_damage_is_noticed() {
	trace -e cs_etm//u --per-thread loop 6000
}

# noticed_damage fails if exact misses any that matters. The bound only shows that some did matter.
host_damage_is_noticed() {
	local offsets=({1000..23000..2000})

	# The 32-bit board's trace of this program is half as long.
	[[ $machine_kernel != armmp* ]] || offsets=({1000..12000..1000})
	is_exact perf
	holds "$(noticed_damage perf "${offsets[@]}") >= 4"
}
