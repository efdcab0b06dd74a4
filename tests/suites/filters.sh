# SPDX-License-Identifier: GPL-2.0
#
# Address filters. All inside them is traced, and nothing else but the run to the next branch.

modes=(--per-thread -d)
moves=__arm64_sys_sched_setaffinity sleeps=__arm64_sys_clock_nanosleep
[[ $board != tc2 ]] || moves=sched_setaffinity sleeps=hrtimer_nanosleep

variants_range_in_a_program=("${modes[@]}")
tags_range_in_a_program=(coverage:-d)
guest_range_in_a_program() {
	trace -e cs_etm//u --filter "filter step @ $bin/migrate" "$1" sh -c 'exec migrate 20'
}

host_range_in_a_program() {
	is_exact perf --range "$(symbol migrate step)"
	holds "cpus == $(all_cpus 20)" 'instructions_decoded == 20 * 200 * 4'
}

# in_library NAME: print where that function of late.so was, which differs in each run.
in_library() {
	local base range

	base=$(stock_perf script --no-itrace --show-mmap-events |
		sed -n 's/.*\[\(0x[0-9a-f]*\)(.* @ 0 .* r-xp .*late\.so$/\1/p')
	range=$(symbol late.so "$1")
	echo "$((base + ${range%+*}))+${range#*+}"
}

# trace_late MODE FILTERS: a program that is exec'd, and then loads the library.
trace_late() {
	holds "$(</proc/sys/kernel/randomize_va_space) == 2"
	trace -e cs_etm//u --filter "${2//LIB/$bin/late.so}" "$1" \
		sh -c "exec late $bin/late.so 12"
}

variants_ranges_in_a_library=("${modes[@]}")
tags_ranges_in_a_library=(coverage:-d)
guest_ranges_in_a_library() {
	trace_late "$1" 'filter step @ LIB, filter work #1 @ LIB'
}

host_ranges_in_a_library() {
	is_exact perf --range "$(in_library step)" --range "$(in_library work)"
	holds "cpus == $(all_cpus 12)" 'instructions_decoded > 12 * 600 * 4'
}

variants_start_and_stop=("${modes[@]}")
tags_start_and_stop=(coverage:--per-thread checked)
guest_start_and_stop() {
	trace_late "$1" 'start begin #1 @ LIB, stop end #1 @ LIB'
}

host_start_and_stop() {
	local start stop

	same "$(calls perf step)" $((12 * 200))
	[[ $1 == --per-thread ]] || return 0
	start=$(in_library begin) stop=$(in_library end)
	is_exact perf --start "${start%+*}" --stop "${stop%+*}"
}

# kernel_range NAME: print its address and its distance from the next symbol.
kernel_range() {
	local start end

	read -r start end < <(grep -A 1 " T $1\$" "$kallsyms" | cut -d ' ' -f 1 | xargs)
	printf '0x%s+%#x\n' "$start" $((0x$end - 0x$start))
}

guest_range_in_the_kernel() {
	kernel_range $moves >range
	watched all record perf -e cs_etm//k --filter "filter $(tr + / <range)" migrate 20
}

host_range_in_the_kernel() {
	is_exact perf --range "$(<range)"
	holds "cpus == $(all_cpus 20)" 'instructions_decoded > 20 * 20'
}

# The task sleeps between the two.
guest_start_and_stop_in_the_kernel() {
	kernel_range $sleeps | cut -d + -f 1 >start
	kernel_range $moves | cut -d + -f 1 >stop
	watched all record perf -e cs_etm//k --filter "start $(<start), stop $(<stop)" --per-thread \
		migrate 20
}

host_start_and_stop_in_the_kernel() {
	is_exact perf --start "$(<start)" --stop "$(<stop)"
	holds "cpus == $(all_cpus 20)" 'instructions_decoded > 20 * 1000'
}

tags_too_many=(coverage)
guest_too_many() {
	local filter="filter step @ $bin/loop"

	refuses 255 'No space left' record perf -e cs_etm//u \
		--filter "$filter,$filter,$filter,$filter,$filter" loop 1
	contains "$(messages)" 'the filters need 10 address comparators'
}

# The perf core would swap the two threads' contexts, while only one is between start and stop.
tags_start_and_stop_in_two_threads=(coverage compat)
guest_start_and_stop_in_two_threads() {
	local program

	program=$(command -v probed)
	trace -e cs_etm//u --filter "start inside @ $program, stop getuid @ $program" taskset -c 1 probed pair 6 100
}

host_start_and_stop_in_two_threads() {
	decode script --itrace=b -F ip,sym >branches
	same "$(calls perf step) $(grep -cw outside branches || true)" "$((2 * 6 * 2 * 100)) 0"
}
