# SPDX-License-Identifier: GPL-2.0
#
# Recordings that share a sink each get all of their own trace.

# several SINK CPUS...: one recording on each of those CPUs, with options of its own.
several() {
	local terms=(cycacc=0 cycacc branch_broadcast "retstack,$timestamp") n=0 cpu

	open_gate
	for cpu in "${@:2}"; do
		as_user=$((1000 + n % 2)) record $n -e "$(to "$1" "${terms[n]}")" \
			taskset -c "$cpu" "${gated[@]}" threads 1 $((200000 + n)) &
		n=$((n + 1))
	done
	await $n
	release $n
	wait_all
}

read -ra variants_four_recordings <<<"$(for_sinks :0,1,2,3 :1,1,1,1)"
tags_four_recordings=(sample:tmc_etr0:0,1,2,3)
guest_four_recordings() {
	local cpus

	IFS=, read -ra cpus <<<"${1#*:}"
	watched user several "${1%:*}" "${cpus[@]}"
}

host_four_recordings() {
	local n icount=$icount

	# Where the sink overflows, the rule is: exact, or flagged. Other kernels run this case exactly.
	keeps_up "$1" || icount=0
	for n in 0 1 2 3; do
		is_exact_if_timed $n
		holds 'threads == 2' 'instructions_executed > 2000000'
	done
}

on_disjoint_cpus() {
	open_gate
	record one -e cs_etm//u -C 1,3 taskset -c 1,3 "${gated[@]}" threads 2 100000 &
	record two -e cs_etm/cycacc/u -C 2 taskset -c 2 "${gated[@]}" loop 100000 &
	await 2
	release 2
	wait_all
}

tags_disjoint_cpus=(coverage)
guest_disjoint_cpus() {
	taskset -pc 0 $BASHPID
	watched user on_disjoint_cpus
}

host_disjoint_cpus() {
	is_exact_if_timed one
	holds 'cpus == 2'
	is_exact_if_timed two
	holds 'cpus == 1'
}

# The first has the ETR write into its pages, until the second comes.
join_and_leave() {
	open_gate
	record first -e cs_etm//u --per-thread -m,1M sh -c "
		echo >&7; while [ ! -e $spool/stop ]; do :; done" &
	await 1
	events dump "file=$spool/aux" -- loop 100000 >second
	touch "$spool/stop"
	wait_all
}

tags_second_recording_joins=(lifetime checked)
guest_second_recording_joins() {
	counting "$main_sink" watched user join_and_leave
}

# A round makes a little over three bytes, or two on tc2.
host_second_recording_joins() {
	local round=3

	[[ $board != tc2 ]] || round=2
	is_exact_if_timed first
	load counters
	holds 'bytes_in_place < aux_bytes - 100000' "$(<second) > 100000 * round" 'gaps_timeout == 0'
	[[ $main_sink != tmc_etr0 ]] || holds 'bytes_in_place > 0'
}
