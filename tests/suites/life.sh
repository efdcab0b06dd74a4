# SPDX-License-Identifier: GPL-2.0
#
# The life of an event, of its buffer and of the module, on Juno r1.

tags_path_is_open_while_the_task_runs=(coverage)
guest_path_is_open_while_the_task_runs() {
	record perf -e cs_etm//u --per-thread taskset -c 2 vboard-ctl state >state
	same "$(grep -E '\.(enabled 1|ports 0x0[^0]|state running|filter)' state | xargs)" "$(echo \
		etf@20010000.state running funnel@20040000.ports 0x01 etr@20070000.state running \
		replicator@20120000.filter0 0xff replicator@20120000.filter1 0x00 \
		etm@22140000.enabled 1 etm@22140000.state running funnel@220c0000.ports 0x02 \
		funnel@20150000.ports 0x01)"
	contains "$(<state)" 'tpiu@20030000.state stopped'
}

tags_path_is_closed_while_it_sleeps=(coverage)
guest_path_is_closed_while_it_sleeps() {
	local before

	open_gate
	record perf -e cs_etm//u "${gated[@]}" true &
	await 1
	sleep 0.1
	before=$(vboard-ctl stats)
	state_lacks "$PATH_STATE"
	contains "$(vboard-ctl state)" 'filter0 0xff' 'filter1 0xff' 'etr@20070000.claim 2'
	sleep 1
	same "$(vboard-ctl stats)" "$before"
	release 1
	wait_all
}

take_turns() {
	open_gate
	record one -e cs_etm/@tmc_etr0/u taskset -c 1 "${gated[@]}" migrate 40 &
	record two -e "cs_etm/@$1,cycacc,retstack/u" --per-thread taskset -c 1 "${gated[@]}" migrate 50 &
	await 2
	release 2
	wait_all
}

# With the ETF, it is a link in one slice and the sink in the next.
variants_two_recordings_take_turns=(tmc_etr0 tmc_etf0)
tags_two_recordings_take_turns=(coverage:tmc_etr0)
guest_two_recordings_take_turns() {
	taskset -pc 1 $BASHPID
	watched user take_turns "$1"
}

host_two_recordings_take_turns() {
	is_exact one
	holds 'records > 40' 'elements_cycle_count == 0'
	is_exact two
	holds 'records > 50' 'elements_cycle_count > 0'
}

variants_map_unmap_map=(tmc_etr0 tmc_etf0)
tags_map_unmap_map=(lifetime:tmc_etr0 coverage:tmc_etf0)
guest_map_unmap_map() {
	local sizes size

	mapfile -t sizes < <(events remap "config2=$(<"$pmu/sinks/$1")")
	same ${#sizes[@]} 3
	for size in "${sizes[@]}"; do
		holds "$size > 3000 && $size < 5000"
	done
}

tags_head_never_goes_back=(coverage)
guest_head_never_goes_back() {
	events replace >heads
	same "$(wc -l <heads)" 5
	sort --check --numeric-sort --unique heads
}

tags_redirected_output=(lifetime)
guest_redirected_output() {
	holds "$(events redirect) > 3000"
	same "$(events redirect "other=$(<"$pmu/sinks/tmc_etf0")")" 0
	contains "$(messages)" 'a buffer that was set up for another sink'
}

redirect_to_another_pmu() {
	insmod other_pmu.ko
	same "$(events foreign "other=$(</sys/bus/event_source/devices/other/type)")" 0
	rmmod other_pmu
	contains "$(reasons)" 'gap wrong_buffer'
}

tags_redirected_to_another_pmu=(lifetime)
host_redirected_to_another_pmu() {
	select_kernel "$machine_kernel"
	need_other_pmu
	cp "${other_pmu:?}" .
	guest redirect_to_another_pmu
}

# They would write one ring from several CPUs at once. Their own trace is 300,000 bytes.
tags_heirs_without_a_cpu_get_no_trace=(coverage)
guest_heirs_without_a_cpu_get_no_trace() {
	local size

	size=$(events heirs -- threads 4 25000)
	holds "$size > 0 && $size < 50000"
}

tags_mapping_holds_the_module=(lifetime)
guest_mapping_holds_the_module() {
	refuses 1 'in use' events outlive -- rmmod cs_etm
}

footprint() {
	find /sys/bus /sys/devices/platform /sys/devices/cs_et[m] /sys/module/cs_et[m] 2>&1 | sort || true
	cat /proc/iomem /sys/devices/system/cpu/hotplug/states /sys/kernel/debug/clk/clk_summary \
		/sys/bus/amba/devices/*/power/runtime_status
	grep -c ioremap /proc/vmallocinfo
	grep CmaFree /proc/meminfo
}

not_on_reload=(debug)
guest_reload() {
	local round

	rmmod cs_etm
	sleep 1
	footprint >before
	for round in {1..20}; do
		insmod /run/vboard/cs_etm.ko
		holds "$(events dump "file=$spool/aux" -- loop "$round") > 1000"
		rmmod cs_etm
	done
	sleep 1
	footprint >after
	insmod /run/vboard/cs_etm.ko
	diff before after
	test -z "$(grep -E 'coresight/|cs_etm' after || true)"
}
