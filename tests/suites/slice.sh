# SPDX-License-Identifier: GPL-2.0
#
# The cost of a time slice with little trace, on any board.

not_on_accesses=(server server-4)
guest_accesses() {
	accesses_per_slice record_naps >result
}

host_accesses() {
	figure slice.accesses "$(<result)"
}

case $board in
juno-r1) variants_instructions=(default per-thread per-thread-64M) ;;
*.dts) variants_instructions=(default crowd) ;;
*) variants_instructions=(default per-thread crowd) ;;
esac
tags_instructions=(quick:per-thread)
not_on_instructions=({many,server,server-4}:crowd)
guest_instructions() {
	local -A options=([per-thread]=--per-thread [per-thread-64M]='--per-thread -m,64M')
	local words others=0 last=$(($(nproc) - 1))

	read -ra words <<<"${options[$1]-}"
	# In a crowd, every CPU but perf's is tracing.
	[[ $1 != crowd ]] || others=$((last - 1))
	vboard-ctl set settle 0
	taskset -pc 0 $BASHPID
	profiled record perf -e cs_etm//u "${words[@]}" taskset -c "1-$last" naps 3000 $others
}

# The mean, so that what is done only now and then counts too.
host_instructions() {
	count_instructions --hottest
	holds 'add_calls > 2500' 'del_calls == add_calls'
	# The timers of the other CPUs are no part of a slice.
	if [[ $1 == crowd ]]; then
		in_driver=$((add_total + del_total))
		compare perf --count
		figure slice.bytes.crowd $((aux_bytes / add_calls))
	fi
	note_hottest "$add_calls"
	figure "slice.instructions.$1" $((in_driver / add_calls))
	[[ $tier == bench ]] || holds 'in_driver / add_calls <= 2870'
}
