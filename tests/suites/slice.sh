# SPDX-License-Identifier: GPL-2.0
#
# The cost of a time slice with little trace, on any board.

take_naps() {
	record perf -e cs_etm//u taskset -c 1 naps "$1"
}

guest_accesses() {
	accesses_per_slice take_naps >result
}

host_accesses() {
	figure slice.accesses "$(<result)"
}

variants_instructions=(default)
[[ $board != juno-r1 ]] || variants_instructions+=(per-thread per-thread-64M)
guest_instructions() {
	local -A options=([default]=-d [per-thread]=--per-thread [per-thread-64M]='--per-thread -m,64M')
	local words

	read -ra words <<<"${options[$1]}"
	vboard-ctl set settle 0
	taskset -pc 0 $BASHPID
	profiled record perf -e cs_etm//u "${words[@]}" taskset -c 1 naps 3000
}

# The mean, so that what is done only now and then counts too.
host_instructions() {
	count_instructions --hottest
	holds 'add_calls >= 3000' 'del_calls == add_calls'
	figure "slice.instructions.$1" $((in_driver / add_calls))
}
