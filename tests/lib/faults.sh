# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154 # the suite has $node, and the runner the rest
#
# Breaking a component in the midst of a recording. $node has each one's name in the model.

# works_again [SINK [CPU]]
works_again() {
	vboard-ctl repair
	record next -e "cs_etm/@${1-tmc_etr0}/u" taskset -c "${2-1}" loop 5000
}

# 32-bit programs overlap, so after a gap only a context ID tells exact which one it is decoding.
names_programs=
[[ $board != tc2 ]] || names_programs=contextid_size=3

# ends_in_loop NAME: after compare, the recording has all of its last program, which is "loop 7777".
# Stock perf decodes no 32-bit trace that has context IDs.
ends_in_loop() {
	holds 'instructions_since_gap > 7777 * 11'
	[[ $names_programs ]] || same "$(calls "$1" step)" 7777
}

# break_and_mend COMPONENT FAULT SINK MODE [CPU]
break_and_mend() {
	taskset -pc 0 $BASHPID
	# While the guest waits for a file of the host's, its clock races ahead.
	cp "$bin/naps" "$spool/"
	counting "$3" record broken -e "$(to "$3" "$names_programs")" "$4" taskset -c "${5-1}" bash -c "
		vboard-ctl fault ${node[$1]} $2
		echo \${EPOCHREALTIME/.}; $spool/naps 4; echo \${EPOCHREALTIME/.}; $(busy 10)
		vboard-ctl repair; sleep 0.05; exec loop 7777" >"$spool/times"
	xargs <"$spool/times" >clock
	messages >said
	works_again "$3" "${5-1}"
}

# has_mended COMPONENT 'COUNTER MESSAGE': the host's half of that.
has_mended() {
	local counter message began ended

	read -r counter message <<<"$2"
	same "$(<said)" "$1: $message"
	compare broken --allow-gaps
	load counters
	holds 'gaps > 0' "gaps_$counter > 0"
	ends_in_loop broken
	is_exact next

	read -r began ended <clock
	note "four naps and an exec took $(((10#$ended - 10#$began) / 1000)) ms"
	holds "10#$ended - 10#$began < 500000"
}

# fault_from_aside NODE... FAULT: while two CPUs trace and never sleep.
fault_from_aside() {
	local spin="echo >&7; while [ ! -e $spool/stop ]; do :; done" broken levels

	# Printing the fault on the console could keep a CPU from its task until the repair.
	levels=$(</proc/sys/kernel/printk)
	echo 3 >/proc/sys/kernel/printk
	record perf -e "cs_etm/$names_programs/u" taskset -c 1 sh -c "taskset -c 2 sh -c '$spin' & $spin; wait; exec loop 7777" &
	await 2
	for broken in "${@:1:$#-1}"; do
		vboard-ctl fault "$broken" "${*: -1}"
	done
	sleep 0.005
	vboard-ctl repair
	sleep 0.025
	: >"$spool/stop"
	wait_all
	echo "$levels" >/proc/sys/kernel/printk
}
