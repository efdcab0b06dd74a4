# SPDX-License-Identifier: GPL-2.0
#
# What perf and scripts read in sysfs, on Juno r1.

tags_pmu_directory=(quick coverage checked)
guest_pmu_directory() {
	local cpu

	for cpu in {0..5}; do
		same "$(readlink -f "$pmu/cpu$cpu")" "$(readlink -f "$devices/etm$cpu")"
		same "$(<"$pmu/cpu$cpu/cpu")" "$cpu"
	done
	same "$(cd "$pmu/cpu1" && cat trcidr/trcidr{0,2,8} mgmt/trc{authstatus,devarch} ts_source | xargs)" \
		'0x28000ea1 0x488 0x0 0xcc 0x47704a13 -1'
	same "$(cd "$pmu/format" && grep . -- * | xargs)" "$(echo branch_broadcast:config:8 \
		cc_threshold:config3:0-11 configid:config2:32-63 contextid:config:14 contextid1:config:14 \
		contextid2:config:15 cycacc:config:12 nohold:config:36 preset:config:0-3 retstack:config:29 \
		sinkid:config2:0-31 stall:config:32 strobe_period:config1:16-31 strobe_window:config1:0-15 sync_period:config:40-60 \
		timestamp:config:28 timestamp_interval:config1:32-47 try_hop:config1:48-55 try_port:config1:56-63)"
	same "$(cd "$pmu/caps" && grep . -- * | xargs)" "$(echo address_comparators:8 aux_pause:1 \
		branch_broadcast:1 contextid1:1 contextid2:0 counters:2 cycacc:1 min_cc_threshold:4 retstack:1 \
		stall:1 strobing:1 sync_period:1 timestamp:1 timestamp_interval:1)"
	same "$(<"$pmu/nr_addr_filters")" 8
	contains "$(perf list pmu)" cs_etm//
}

tags_registers=(quick coverage checked)
guest_registers() {
	cd "$devices" || return
	same "$(cat etm1/{default_sink,mgmt/trc{traceid,devtype,pidr0,pdcr}} | xargs)" 'tmc_etr0 0x12 0x13 0x5e 0x0'
	same "$(cat tmc_etf0/{connections/nr_links,mgmt/{rsz,ctl}} replicator0/connections/nr_links | xargs)" '2 0x4000 0x0 3'
	events hold count=1 -- cat ./*/mgmt/* funnel*/funnel_ctrl >"$spool/values"
	same "$(grep -cx '0x[0-9a-f]*' "$spool/values")" $((6 * 14 + 2 * 12 + 14 + 2 + 5 + 7 * 11))
}

# A sink's device node is made with its enable_sink, and the PMU's change comes with its cpuN.
tags_udev_is_told_last=(quick)
guest_udev_is_told_last() {
	rmmod cs_etm
	uevents 'insmod /run/vboard/cs_etm.ko' >"$spool/events"
	same "$(grep -E '/(tmc_etr0|etm5|cs_etm)$' "$spool/events" | sed -E 's,@.*/(misc|module)/,@\1:,; s,@.*/,@,' | xargs)" \
		'add@misc:tmc_etr0 add@tmc_etr0 add@etm5 add@cs_etm change@cs_etm add@module:cs_etm'
}

# Meanwhile the sink's lock is held for whole milliseconds, while the ETR does not finish its flushes.
read_registers() {
	local n

	for ((n = 0; n < 30; n++)); do
		read -r _ <"$devices/tmc_etr0/mgmt/sts"
		read -r _ 2>/dev/null <"$devices/tmc_etr0/mgmt/rwp" || true
	done
}

guest_reading_a_register_never_waits() {
	taskset -pc 0 $BASHPID
	open_gate
	events dump file=/dev/null -- taskset -c 1 sh -c 'echo >&7; exec naps 100000000' >/dev/null &
	await 1
	vboard-ctl fault etr@20070000 stuck-flush
	[[ -e ../symbols ]] || grep ' [tT] ' "$kallsyms" | sort >../symbols
	vboard-ctl record start run.rec masks
	read_registers
	vboard-ctl record stop
	vboard-ctl repair
}

host_reading_a_register_never_waits() {
	"$profile" run.rec ../symbols cs_sysfs_show_register tmc_pointer_show >counts
	load counts
	note "interrupts were off for ${masked_longest:?} instructions at most"
	holds 'cs_sysfs_show_register_calls >= 30' 'tmc_pointer_show_calls == 30' 'masked_longest < 5000'
}

# Print the kinds of file that the devices have, as "etm/mgmt/trclsr".
list_files() {
	(cd "$devices" && find {etm,funnel,replicator,tmc,tpiu}*/ -type f) |
		sed -E '/\/(power\/|uevent|waiting_for_supplier)/d; s,^(etm|funnel|replicator|tmc|tpiu)[^/]*,\1,' | sort -u
}

# Print each CPU's tracer, the sinks with their numbers, and every connection.
describe() {
	local link

	(cd "$pmu" && readlink -f cpu[0-9]* && grep . sinks/tmc* events/autofdo)
	(cd "$devices" && grep . tmc*/{buffer_size,enable_sink,mgmt/devid} etm*/{enable_source,mgmt/trcpidr?})
	for link in "$devices"/*/connections/*:*; do
		readlink -f "${link%/connections/*}" "$link" | xargs echo "${link##*/}"
	done | sed -E 's,/(funnel|replicator)[0-9]+,,g' | grep -v stm | sort
}

tags_same_as_mainline=(quick)
guest_same_as_mainline() {
	describe >ours
	list_files >our-files
	rmmod cs_etm
	modprobe -a coresight-{tpiu,funnel,replicator,tmc,etm4x}
	describe >theirs
	list_files >their-files
	refuses 1 'busy' insmod /run/vboard/cs_etm.ko
	messages >said
	rmmod coresight-{etm4x,tmc,replicator,funnel,tpiu} coresight
	insmod /run/vboard/cs_etm.ko
	# Its probe clears each tracer's OS lock while the block is locked, and so to no effect.
	same "$(vboard-ctl violations | sed -E '/^etm.*(0x300 while locked|under the OS lock)/d')" ''

	diff ours theirs
	holds "$(wc -l <ours) > 30"
	same "$(<said)" "the kernel's own coresight module is loaded: rmmod it and the modules that use it, then try again"
}

# The manual has every file of ours, and names each of mainline's that we lack.
host_same_as_mainline() {
	local file

	while read -r file; do
		grep -qE "^What:.*/${file#*/}\$" "$top"/Documentation/ABI/* || fail "$file is not documented"
	done <our-files
	for file in $(comm -13 our-files their-files); do
		grep -qF "\`${file##*/}\`" "$top/Documentation/sysfs.md" || fail "mainline has $file"
	done
	holds "$(comm -12 our-files their-files | wc -l) > 45"
}
