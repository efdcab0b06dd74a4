# SPDX-License-Identifier: GPL-2.0
#
# The cost of beginning and ending a recording, in the instructions of all CPUs and by the guest's clock.

# timed COMMAND...: leave its milliseconds in "result".
timed() {
	local start=${EPOCHREALTIME/./}

	"$@"
	echo $(((${EPOCHREALTIME/./} - start) / 1000)) >result
}

# report_cost NAME
report_cost() {
	"$profile" --hottest run.rec ../symbols >counts
	load counts >/dev/null
	note_hottest 1000000
	figure "opening.millions.$1" $(((all + 500000) / 1000000))
	figure "opening.ms.$1" "$(<result)"
}

guest_all_cpus() {
	record perf -a -e cs_etm// true
	profiled timed record perf -a -e cs_etm// true
}

host_all_cpus() {
	report_cost all-cpus
}

# From the word to start until perf has ended.
let_them_exit() {
	release 1
	wait_all
}

variants_threads=(200 1000)
guest_threads() {
	ulimit -n 100000
	open_gate
	open_control
	threads -w "$1" 100 >&7 <&8 &
	await 1
	record perf -e cs_etm//u -D -1 --control fd:5,6 -p $! &
	tell_perf enable
	profiled timed let_them_exit
}

host_threads() {
	report_cost "threads-$1"
}
