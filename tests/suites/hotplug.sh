# SPDX-License-Identifier: GPL-2.0
#
# CPUs that come and go, on a Juno or tc2.

tags_links_follow_the_cpus=(lifetime)
guest_links_follow_the_cpus() {
	local one=0 others='1 2 4 5' all='0 1 2 3 4 5'

	# A 32-bit kernel keeps CPU 0.
	[[ $board != tc2 ]] || one=1 others='0 2 4' all='0 1 2 3 4'
	online 0 $one 3
	same "$(listed_cpus)" "$others"
	same "$(events open cpu=3)" ok
	online 1 $one 3
	same "$(listed_cpus)" "$all"
}

offline_and_back() {
	online 0 1
	record one -e cs_etm//u migrate 12
	online 1 1
	record two -e cs_etm//u migrate 12
}

tags_offline_cpu=(coverage)
guest_offline_cpu() {
	watched user offline_and_back
}

host_offline_cpu() {
	is_exact one
	holds "cpus == $(all_cpus 12) - 1"
	is_exact two
	holds "cpus == $(all_cpus 12)"
}

# perf has no decoder for a CPU that was offline when it began.
# late_for_a_recording MODE COMMAND...
late_for_a_recording() {
	taskset -pc 0 $BASHPID
	online 0 2
	open_gate
	record perf -e cs_etm//u "$1" "${gated[@]}" "${@:2}" &
	await 1
	online 1 2
	release 1
	wait_all
	reasons >said
}

# The task leaves that CPU again, or ends there.
variants_cpu_that_comes_late_is_a_gap=({--per-thread,-d},1-2 -d,2 -a,1-2)
tags_cpu_that_comes_late_is_a_gap=({coverage,compat}:-d,2 latest)
guest_cpu_that_comes_late_is_a_gap() {
	watched user late_for_a_recording "${1%,*}" taskset -c "${1#*,}" migrate 4
}

host_cpu_that_comes_late_is_a_gap() {
	# That CPU has no ring of its own, so the flag is in another's.
	if [[ $1 == --per-thread* ]]; then compare perf --allow-gaps; else compare perf --allow-unflagged; fi
	holds 'records_partial > 0'
	[[ $1 == -a* ]] || holds 'gaps > 0'
	same "$(<said)" 'gap late_cpu 2 - -'
}

tags_cpu_that_comes_late_and_is_not_used=(coverage latest)
guest_cpu_that_comes_late_and_is_not_used() {
	watched user late_for_a_recording -d taskset -c 1,3 migrate 4
}

host_cpu_that_comes_late_and_is_not_used() {
	is_exact perf
	same "$(<said)" ''
}

tags_recording_of_a_cpu_ends_with_a_gap=(lifetime)
guest_recording_of_a_cpu_ends_with_a_gap() {
	taskset -pc 0 $BASHPID
	counting "$main_sink" record perf -e cs_etm//u -C 2 sh -c 'echo 0 >/sys/devices/system/cpu/cpu2/online'
	online 1 2
	same "$(messages)" 'etm2: its CPU goes offline, which ends the recording of that CPU'
	contains "$(<counters)" 'gaps_busy 1'
}

# The threads fill the ETR several times over, so CPUs leave with records open and drains due.
churn() {
	local cpu under_load=0
	# On a slow kernel, the first threads end before two CPUs have left.
	local more="until [ -e $spool/enough ]; do threads 3 200000; done"

	echo 1 >/sys/kernel/rcu_expedited
	mkfifo "$spool/started"
	open_gate
	record perf -e cs_etm//u -m,16M "$@" \
		sh -c "threads -w 3 1200000; $more; : >$spool/ended; read -r word <&8" >"$spool/started" <<<'' &
	read -r <"$spool/started"
	for cpu in $plugs; do
		online "${cpu%:*}" "${cpu#*:}"
		[[ -e $spool/ended ]] || under_load=$((under_load + 1))
		((under_load < 2)) || : >"$spool/enough"
	done
	echo 0 >/sys/kernel/rcu_expedited
	note "$under_load changes under load"
	holds 'under_load >= 2'
	release 1
	wait_all
}

# The perf core ends a whole-CPU event for good when its CPU goes, which is flagged.
variants_under_load=(-d -a)
not_on_under_load=(tc2)
guest_under_load() {
	local plugs='0:1 0:2 1:1 0:3 1:2 0:0 1:3 1:0'

	[[ $1 == -d ]] || plugs='0:1 0:2 0:3 0:4'
	trap 'online 1 {0..4}' EXIT
	watched user churn "$1"
}

host_under_load() {
	compare perf --allow-gaps
	holds 'instructions_lost == 0' "records_partial == $([[ $1 == -a ]] && echo 4 || echo 0)"
	holds 'aux_bytes > 6 << 20' 'cpus >= 4'
}
