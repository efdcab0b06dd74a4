# SPDX-License-Identifier: GPL-2.0
#
# What perf and scripts read in sysfs, on Juno r1.

guest_pmu_directory() {
	local cpu

	for cpu in {0..5}; do
		same "$(readlink -f "$pmu/cpu$cpu")" "$(readlink -f "$devices/etm$cpu")"
		same "$(<"$pmu/cpu$cpu/cpu")" "$cpu"
	done
	same "$(cd "$pmu/cpu1" && cat trcidr/trcidr{0,2,8} mgmt/trc{authstatus,devarch} ts_source | xargs)" \
		'0x28000ea1 0x488 0x0 0xcc 0x47704a13 -1'
	same "$(cd "$pmu/format" && grep . -- * | xargs)" "$(echo branch_broadcast:config:8 \
		cc_threshold:config3:0-11 contextid:config:14 contextid1:config:14 contextid2:config:15 \
		cycacc:config:12 retstack:config:29 sinkid:config2:0-31 timestamp:config:28)"
	same "$(<"$pmu/nr_addr_filters")" 8
	contains "$(perf list pmu)" cs_etm//
}

# Print each CPU's tracer, the sinks with their numbers, and every connection.
describe() {
	local link

	(cd "$pmu" && readlink -f cpu[0-9]* && grep . sinks/tmc*)
	for link in "$devices"/*/connections/*:*; do
		readlink -f "${link%/connections/*}" "$link" | xargs echo "${link##*/}"
	done | sed -E 's,/(funnel|replicator)[0-9]+,,g' | grep -v stm | sort
}

guest_same_as_mainline() {
	describe >ours
	rmmod cs_etm
	modprobe -a coresight-{tpiu,funnel,replicator,tmc,etm4x}
	describe >theirs
	refuses 1 'busy' insmod /run/vboard/cs_etm.ko
	messages >said
	rmmod coresight-{etm4x,tmc,replicator,funnel,tpiu} coresight
	insmod /run/vboard/cs_etm.ko
	# Its probe clears each tracer's OS lock while the block is locked.
	same "$(vboard-ctl violations | grep -vc '^etm.*0x300 while locked' || true)" 0

	diff ours theirs
	holds "$(wc -l <ours) > 30"
	same "$(<said)" "the kernel's own coresight module is loaded: rmmod it and the modules that use it, then try again"
}
