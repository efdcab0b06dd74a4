# SPDX-License-Identifier: GPL-2.0
#
# The cost of beginning and ending a recording, by the guest's clock.

# timed COMMAND...: leave its milliseconds in "result".
timed() {
	local start=${EPOCHREALTIME/./}

	"$@"
	echo $(((${EPOCHREALTIME/./} - start) / 1000)) >result
}

guest_all_cpus() {
	record perf -a -e cs_etm// true
	timed record perf -a -e cs_etm// true
}

host_all_cpus() {
	figure opening.ms.all-cpus "$(<result)"
}

only_on_loading=(server server-4)
guest_loading() {
	rmmod cs_etm
	cp /run/vboard/cs_etm.ko "$spool"
	timed insmod "$spool/cs_etm.ko"
}

host_loading() {
	figure opening.ms.loading "$(<result)"
}

# From the word to start until perf has ended.
let_them_exit() {
	release 1
	wait_all
}

variants_threads=(200 1000 2000)
not_on_threads=(server server-4)
guest_threads() {
	ulimit -n 100000
	open_gate
	open_control
	threads -w "$1" 100 >&7 <&8 &
	await 1
	record perf -e cs_etm//u -D -1 --control fd:5,6 -p $! &
	tell_perf enable
	timed let_them_exit
}

host_threads() {
	figure "opening.ms.threads-$1" "$(<result)"
}
