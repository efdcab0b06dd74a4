# SPDX-License-Identifier: GPL-2.0
#
# What an ordinary user can and cannot have, under perf_event_paranoid 2.

parameters=/sys/module/cs_etm/parameters
user=(setpriv --reuid=1000 --regid=1000 --clear-groups)

tags_exclude_bits=(coverage)
guest_exclude_bits() {
	local bits wanted

	for bits in {0,1}{0,1}{0,1}{0,1}{0,1}; do
		case $bits in
		0*) wanted=EACCES ;;
		11*) wanted=EINVAL ;;
		101*) wanted=EOPNOTSUPP ;;
		*) wanted=ok ;;
		esac
		same "$bits $("${user[@]}" events open "exclude_kernel=${bits:0:1}" "exclude_user=${bits:1:1}" \
			"exclude_host=${bits:2:1}" "exclude_hv=${bits:3:1}" "exclude_guest=${bits:4:1}")" "$bits $wanted"
	done
}

# The four mixes that are accepted: with and without exclude_hv and exclude_guest.
declare -A exclusions=([u]='hv guest' [uh]=guest [uGH]=hv [uhGH]='')
variants_no_kernel_ranges=(u uh uGH uhGH)
tags_no_kernel_ranges=(coverage:{u,uh})
guest_no_kernel_ranges() {
	as_user=1000 trace -e "cs_etm//$1" --per-thread recurse 20
}

host_no_kernel_ranges() {
	same "$(decode evlist -v | head -n 1 | tr ' ' '\n' | sed -nE 's/^exclude_(hv|guest):$/\1/p' | xargs)" \
		"${exclusions[$1]}"
	is_exact perf
	holds 'instructions_kernel == 0' 'elements_exception > 20'
}

tags_no_other_task=(coverage)
guest_no_other_task() {
	same "$("${user[@]}" events open pid=1) $("${user[@]}" events open pid=-1 cpu=0)" 'EACCES EACCES'
}

# So its owner cannot forge what the driver finds there.
tags_no_writing_to_the_aux_area=(coverage)
guest_no_writing_to_the_aux_area() {
	refuses 135 '' "${user[@]}" events scribble
}

tags_need_perfmon=(coverage)
guest_need_perfmon() {
	echo 1 >$parameters/need_perfmon
	same "$("${user[@]}" events open) $(messages)" 'EACCES tracing needs CAP_PERFMON: need_perfmon is set'
	same "$("${user[@]}" --inh-caps=+perfmon --ambient-caps=+perfmon events open)" ok
	echo 0 >$parameters/need_perfmon
	same "$("${user[@]}" events open)" ok
}

# An event with no CPU counts six times.
tags_limit_of_events=(coverage)
guest_limit_of_events() {
	local hold=(events hold count=2 aux_size=4096 --)

	same "$(<$parameters/max_user_events)" 65536
	echo 13 >$parameters/max_user_events
	same "$("${user[@]}" "${hold[@]}" sh -c 'events open cpu=0; events open' | xargs)" 'ok EMFILE'
	same "$(messages)" 'user 1000 would exceed max_user_events, which is 13'
	same "$("${hold[@]}" sh -c "events open; ${user[*]} ${hold[*]} echo other" | xargs)" 'ok other'
	echo 65536 >$parameters/max_user_events
}

# One-page rings that nobody reads bring the most timer interrupts that a user can cause.
beside_hogs() {
	local cpu

	open_gate
	for cpu in 2 3; do
		"${user[@]}" events dump aux_size=4096 file=/dev/null -- taskset -c $cpu sh -c "
			echo >&7; while [ ! -e $spool/stop ]; do :; done" >/dev/null &
	done
	await 2
	record perf -e cs_etm//u --per-thread taskset -c 1 migrate 100
	: >"$spool/stop"
	wait_all
}

guest_hogs_cost_others_no_trace() {
	watched user beside_hogs
}

host_hogs_cost_others_no_trace() {
	is_exact perf
}
