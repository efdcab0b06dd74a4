# SPDX-License-Identifier: GPL-2.0
#
# Stock perf decodes recordings that were made with no special option.

suite_tags=(kallsyms)

variants_decodes=(default per-thread)
tags_decodes=(quick:default)
guest_decodes() {
	local mode=()

	[[ $1 == default ]] || mode=("--$1")
	seq 300 >"$spool/numbers"
	perf record -e cs_etm//u "${mode[@]}" sort -n -o /dev/null "$spool/numbers"
}

host_decodes() {
	decode report --stdio --sort dso >report
	contains "$(<report)" ' sort' libc.so ld-linux
	decode script >script
	contains "$(grep -m 1 __libc_start_main script)" branches:u sort
	decode report -D >dump
	contains "$(grep -oE 'I_[A-Z_]+' dump | sort -u)" I_ASYNC I_TRACE_INFO I_ATOM_F
	! grep -E 'I_BAD|I_RESERVED|I_INCOMPLETE|I_NOT_SYNC|I_OVERFLOW' dump || fail 'bad packets'
}

guest_decodes_in_the_guest() {
	perf record -o "$spool/perf.data" -e cs_etm//u loop 300
	same "$(perf script -i "$spool/perf.data" --itrace=c -F ip,addr,sym | grep -c '=>.* step$')" 300
}

guest_record_saved_twice() {
	trace -e cs_etm//u --per-thread sh -c 'sleep 0.01; exec loop 5000'
}

# Put a copy of the largest AUX record in place of the first.
host_record_saved_twice() {
	local from to size

	stock_perf report -D --no-itrace >dump
	sed -nE 's/.*(0x\w+) \[(0x\w+)\]: PERF_RECORD_AUX .* size: (\w+) .*/\3 \1 \2/p' dump >records
	read -r _ from size < <(sort -g records | tail -n 1)
	read -r _ to _ <records
	dd if=perf.data of=perf.data bs=1 skip=$((from)) seek=$((to)) count=$((size)) conv=notrunc status=none

	holds "$("$top/vboard/perf" script --itrace=c -F ip,addr,sym | grep -c '=>.* step$') > 5000"
	same "$(calls perf step)" 5000
}

# An allocation from the CMA would drain every CPU's free pages, and evict part of the page cache.
tags_etr_takes_free_memory_first=(quick)
guest_etr_takes_free_memory_first() {
	local before

	awk '$5 == "type" && $6 != "CMA" && $NF != 0 { found = 1 } END { exit !found }' /proc/pagetypeinfo ||
		skip 'no large block is free'
	before=$(grep cma_alloc /proc/vmstat)
	record perf -e cs_etm/@tmc_etr0/u true
	same "$(grep cma_alloc /proc/vmstat)" "$before"
}

guest_kcore() {
	watched all perf record -o "$spool/perf.data" -e cs_etm//k --kcore recurse 70
}

host_kcore() {
	is_exact perf
	same "$(calls perf __arm64_sys_getppid)" 10
}

host_demo() {
	contains "$("$top/vboard/demo")" 'etm' 'funnel' 'tmc_etr0' '=>' 'libc.so.6' 'shell_glob_filename took'
	contains "$(<demo-results/timeline.svg)" '<title>glob_vector: ' '<title>getdents64: '
	python3 -B "$top/tests/answers/events.py" demo-results/sort.json exit >stacks
	contains "$(<stacks)" __libc_start_main
}
