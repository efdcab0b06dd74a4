# SPDX-License-Identifier: GPL-2.0
#
# The ways in which perf records.

tags_forks_and_threads=(quick)
guest_forks_and_threads() {
	trace -e cs_etm//u sh -c 'threads 3 10000 & loop 5000 | cat; migrate 10; wait'
}

host_forks_and_threads() {
	is_exact perf
	holds 'threads == 8'
	same "$(calls perf step)" $((3 * 10000 + 5000 + 10 * 200))
}

# attach ARG...: to a program that already has four threads.
attach() {
	open_gate
	open_control
	threads -w 3 20000 >&7 <&8 &
	await 1
	record perf -e cs_etm//u --control fd:5,6 -p $! "$@" &
	tell_perf ping
	release 1
	wait_all
}

variants_attach=(-d --per-thread)
tags_attach=(quick:-d)
guest_attach() {
	watched user attach "$1"
}

host_attach() {
	is_exact perf
	holds 'threads == 4'
	same "$(calls perf step)" 60000
}

tags_all_cpus=(quick)
guest_all_cpus() {
	trace -e cs_etm//u -a threads 6 10000
}

host_all_cpus() {
	is_exact perf
	same "$(calls perf step)" 60000
}

tags_sparse_cpus=(quick)
guest_sparse_cpus() {
	trace -e cs_etm//u -C 1,3,4 migrate 12
}

host_sparse_cpus() {
	is_exact perf
	holds 'cpus == 3'
	same "$(calls perf step)" $((6 * 200))
}

tags_cgroup=(quick)
guest_cgroup() {
	mkdir -p /sys/fs/cgroup/traced
	trace -e cs_etm//u -a -G traced sh -c "
		migrate 50 &
		echo \$\$ >/sys/fs/cgroup/traced/cgroup.procs; migrate 30; wait"
	rmdir /sys/fs/cgroup/traced
}

host_cgroup() {
	is_exact perf --while-on
	same "$(calls perf step)" $((30 * 200))
}

tags_control=(quick)
guest_control() {
	open_control
	# shellcheck disable=SC2016
	trace -e cs_etm/timestamp=0/u -D -1 --control fd:5,6 sh -c '
		tell() { echo $1 >&5; read -r ack <&6; }
		loop 1; tell enable; loop 20; tell disable; loop 300; tell enable; loop 4000'
}

host_control() {
	is_exact perf --while-on
	same "$(calls perf step)" 4020
}

# No task waits for a recording of a whole CPU. So the smaller the ring, the lower the rate that perf can keep up with.
variants_aux_size=(4K,400 64K,30 1M,0 256M,0)
tags_aux_size=(quick:4K,400)
guest_aux_size() {
	local pad=${1#*,}

	taskset -pc 0 $BASHPID
	trace -e cs_etm//u -C 1 "-m,${1%,*}" taskset -c 1 threads -p "$pad" 1 $((1000000 / (pad + 1)))
}

host_aux_size() {
	# One page cannot hold the burst of a program's start.
	[[ $1 != 4K,* ]] || { compare perf --allow-gaps; holds 'instructions_lost < instructions_executed / 5'; }
	[[ $1 == 4K,* ]] || is_exact perf
	[[ $1 == 256M,* ]] || holds "aux_bytes > 3 * $(numfmt --from=iec "${1%,*}")"
}

tags_one_page_at_full_rate=(quick)
guest_one_page_at_full_rate() {
	trace -e cs_etm//u --per-thread -m,4K loop 300000
}

host_one_page_at_full_rate() {
	compare perf --allow-gaps
	holds 'aux_bytes > 3 << 12'
}

# The tracer is off, in the kernel, only while the driver switches or drains it.
variants_kernel_remainder=(--per-thread -d -C1)
guest_kernel_remainder() {
	taskset -pc 0 $BASHPID
	watched all record perf -e cs_etm// "$1" taskset -c 1 \
		dd if=/dev/zero of=/dev/null bs=64 count=10000
}

host_kernel_remainder() {
	is_exact perf
	holds 'holes_instructions * 100 <= 3 * (holes_instructions + instructions_decoded)'
	note "$holes holes of $holes_instructions instructions, the largest $holes_largest," \
		"beside $instructions_decoded traced in $aux_bytes bytes"
}
