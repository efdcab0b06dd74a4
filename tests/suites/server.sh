# SPDX-License-Identifier: GPL-2.0
#
# More CPUs than there are trace IDs, on the board server. CPU 111 + n has the ID of CPU n.

variants_one_thread_visits_all=(-d -a)
tags_one_thread_visits_all=(latest:-d)
guest_one_thread_visits_all() {
	trace -e cs_etm//u -m 4,128K "$1" migrate 144
	same "$(reasons)" ''
}

host_one_thread_visits_all() {
	is_exact perf
	holds 'cpus == 144' "$(calls perf step) == 144 * 200"
	same "$(decode script --itrace=c -F cpu | sort -u | wc -l)" 144
}

guest_snapshot() {
	record perf -e cs_etm//u -Se -m 4,64K taskset -c 1,112 migrate 2
	hand_over
}

host_snapshot() {
	same "$(calls perf step)" 400
}

guest_per_thread_is_refused() {
	refuses 255 'No space left' record perf -e cs_etm//u --per-thread true
	contains "$(messages)" 'CPU0 and CPU111 have one trace ID'
	same "$(reasons | cut -d ' ' -f 1,2 | sort -u)" 'refusal no_trace_id'
	# A count has no ring.
	perf stat -x , -o counted -e cs_etm//u migrate 144
	holds "$(awk -F , '/cs_etm/ { print $1 }' counted) > 144 * 500"
	same "$(messages)" ''
}

tags_per_thread_on_111_cpus=(latest)
guest_per_thread_on_111_cpus() {
	taskset -pc 33-143 $BASHPID
	trace -e cs_etm//u --per-thread migrate 111
}

host_per_thread_on_111_cpus() {
	is_exact perf
	holds 'cpus == 111' "$(calls perf step) == 111 * 200"
}

guest_per_thread_meets_a_taken_id() {
	taskset -pc 112 $BASHPID
	trace -e cs_etm//u --per-thread taskset -c 1,2,112 migrate 3
	same "$(reasons)" 'gap no_trace_id 1 - -'
}

host_per_thread_meets_a_taken_id() {
	compare perf --allow-gaps
	holds 'gaps > 0' "$(calls perf step) == 2 * 200"
}

variants_some_cpus=(2,112,143 1,112)
tags_some_cpus=(latest:1,112)
guest_some_cpus() {
	taskset -pc 0 $BASHPID
	if [[ $1 == 1,112 && $(uname -r) == 6.* ]]; then
		refuses 255 'No space left' record perf -e cs_etm//u -C "$1" true
		contains "$(messages)" 'with CPU112, trace IDs repeat'
	else
		trace -e cs_etm//u -m 4,128K -C "$1" taskset -c "$1" migrate 6
	fi
}

host_some_cpus() {
	[[ $1 != 1,112 || $machine_kernel == latest ]] || return 0
	is_exact perf
	same "$(calls perf step)" 1200
}

replug_the_last() {
	open_gate
	record perf -e cs_etm//u -m 4,128K "${gated[@]}" taskset -c 32,143 migrate 4 &
	await 1
	online 0 143
	test ! -e "$pmu/cpu143"
	online 1 143
	release 1
	wait_all
}

guest_hotplug() {
	watched user replug_the_last
}

host_hotplug() {
	is_exact perf
	same "$(calls perf step)" 800
}

# Print the KiB that vmalloc has given out.
memory_in_use() {
	echo 1 >/proc/sys/vm/stat_refresh
	awk '/^VmallocUsed/ { print $2 }' /proc/meminfo
}

# One block of 2 MiB for frames, or none for raw trace. Each TRBE also has a page that this does not count.
variants_memory=(--per-thread:2056 -d:0)
tags_memory=(sample:--per-thread:2056)
guest_memory() {
	local before

	taskset -pc 0-3 $BASHPID
	open_gate
	before=$(memory_in_use)
	record perf -e cs_etm//u -m 4,64K "${1%:*}" "${gated[@]}" true &
	await 1
	echo $(($(memory_in_use) - before)) >taken
	release 1
	wait_all
}

host_memory() {
	figure "memory.kib.${1%:*}" "$(<taken)"
	holds "$(<taken) < ${1#*:} + 512"
}
