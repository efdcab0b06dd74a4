# SPDX-License-Identifier: GPL-2.0
#
# The SoC-600 ETR and the CATU, on the board soc600: tmc_etr0 is behind one, and tmc_etr1 is not.

catu=catu@20080000

# The ring is lapped, so that windows wrap and begin in each of its tables.
variants_in_place=(1M,700000 4M,3000000)
guest_in_place() {
	counting tmc_etr0 trace -e cs_etm//u --per-thread "-m,${1%,*}" loop "${1#*,}"
}

host_in_place() {
	is_exact perf
	load counters
	note "$(percent "$bytes_in_place" "$aux_bytes")% of $aux_bytes bytes in place"
	holds "aux_bytes > ${1%M*} << 21" 'bytes_in_place * 100 > aux_bytes * 99'
}

# The ETR runs throughout, and with the larger count laps its own memory.
variants_shared=(tmc_etr{0,1},{20000,600000})
tags_shared=(coverage:tmc_etr0,20000 {checked,dma}:tmc_etr{0,1},20000)
guest_shared() {
	counting "${1%,*}" trace -e "cs_etm/@${1%,*}/u" taskset -c 1-3 threads 3 "${1#*,}"
}

host_shared() {
	is_exact perf
	load counters
	holds 'cpus >= 3' "aux_bytes > 9 * ${1#*,}" 'bytes_in_place == 0'
}

# The driver is told that trace comes far more slowly than it does. What the ETR holds is kept.
variants_full_etr_pushes_back=(tmc_etr0 tmc_etr1)
guest_full_etr_pushes_back() {
	echo 1 >"$trace_rate"
	counting "$1" trace -e "cs_etm/@$1/u" -m,16M chrt -f 1 taskset -c 1 loop 1500000
	same "$(messages)" 'etm1: its FIFO overflowed: the bus or the sink is too slow'
}

host_full_etr_pushes_back() {
	compare perf --allow-gaps
	load counters
	holds 'gaps_overflow > 0' 'gaps_overflow == records_partial' 'gaps_sink_full == 0' 'aux_bytes > 4 << 20'
}

declare -A complaint=(
	[bus-error]='bus error while reading its table from memory'
	[address-error]='found no translation for an address'
)

variants_catu_fails=({bus-error,address-error},{-d,--per-thread})
tags_catu_fails=({coverage,checked}:address-error,--per-thread checked:bus-error,-d)
guest_catu_fails() {
	taskset -pc 0 $BASHPID
	counting tmc_etr0 trace -e cs_etm//u "${1#*,}" taskset -c 1 sh -c "
		vboard-ctl fault $catu ${1%,*}; $(busy 30)
		vboard-ctl repair; sleep 0.05; exec loop 7777"
	same "$(messages | sort)" "catu0: ${complaint[${1%,*}]}"$'\n''tmc_etr0: bus error while writing trace to memory'
}

host_catu_fails() {
	compare perf --allow-gaps
	load counters
	holds 'gaps > 0' 'gaps_bus_error > 0' "$(calls perf step) == 7777"
}

# It has to be ready only to move on to another table.
tags_catu_sticks=(checked)
guest_catu_sticks() {
	taskset -pc 0 $BASHPID
	counting tmc_etr0 trace -e cs_etm//u --per-thread taskset -c 1 sh -c "
		vboard-ctl fault $catu stuck-ready; $(busy 1500); sleep 0.001; $(busy 10)
		vboard-ctl repair; sleep 0.05; exec loop 7777"
	same "$(messages)" 'catu0: does not become ready'
}

host_catu_sticks() {
	compare perf --allow-gaps
	load counters
	holds 'gaps > 0' 'gaps_timeout > 0' "$(calls perf step) == 7777"
}

# traces_to SINK
traces_to() {
	holds "$(events dump "config2=$(<"$pmu/sinks/$1")" "file=$spool/aux" -- loop 1000) > 3000"
}

tags_refused_for_its_catu=(coverage checked)
guest_refused_for_its_catu() {
	vboard-ctl fault $catu debugger
	is_refused EBUSY 'an external debugger has claimed catu0' cpu=1
	traces_to tmc_etf0
	vboard-ctl repair
	vboard-ctl fault $catu stuck-ready
	is_refused ETIMEDOUT 'catu0 does not become ready' cpu=1
	traces_to tmc_etr1
	vboard-ctl repair
	traces_to tmc_etr0
}

tags_catu_probes_late=(coverage checked)
guest_catu_probes_late() {
	local override=/sys/bus/amba/devices/20080000.catu/driver_override

	echo nobody >$override
	reload
	same "$(messages)" ''
	same "$(<"$pmu/cpu1/default_sink")" tmc_etr1
	is_refused ENODEV "tmc_etr0 writes through /$catu, which has not probed" cpu=1 "config2=$(<"$pmu/sinks/tmc_etr0")"
	traces_to tmc_etr1
	echo >$override
	echo 20080000.catu >/sys/bus/amba/drivers_probe
	traces_to tmc_etr0
	same "$(readlink -f "$devices/tmc_etr0/connections/out:0")" "$(readlink -f "$devices/catu0")"
}

# A recording that is open has nothing until another event claims it again. Later ones work.
variants_catu_does_not_come_back=(claimed left)
tags_catu_does_not_come_back=(checked:left)
guest_catu_does_not_come_back() {
	open_gate
	events dump "file=$spool/aux" -- "${gated[@]}" loop 1000 >bytes &
	await 1
	vboard-ctl fault $catu stuck-ready
	echo +2 >/sys/class/rtc/rtc0/wakealarm
	echo freeze >/sys/power/state
	contains "$(messages)" 'catu0 does not become ready'
	vboard-ctl repair
	[[ $1 == left ]] || same "$(events open)" ok
	counting tmc_etr0 eval 'release 1; wait_all'
	traces_to tmc_etr0
}

host_catu_does_not_come_back() {
	load counters
	if [[ $1 == left ]]; then
		holds 'bytes_delivered == 0' 'gaps_busy > 0'
	else
		holds 'bytes_delivered > 3000' 'gaps_busy == 0'
	fi
}

# catu_during SINK: print the CATU's lines of the model's state, during a recording.
catu_during() {
	sleep 0.1
	record perf -e "cs_etm/@$1/u" vboard-ctl state | sed -nE "s/^$catu\.(state|claim|domain|clocks) //p" | xargs
}

guest_catu_is_held_only_with_its_etr() {
	same "$(catu_during tmc_etr0)" 'translating 2 1 1'
	same "$(catu_during tmc_etr1)" 'disabled 0 0 0'
}

tags_catu_in_sysfs=(coverage)
guest_catu_in_sysfs() {
	cd "$devices/catu0" || return
	same "$(echo mgmt/* connections/*)" \
		"$(echo mgmt/{axictrl,control,devid,inaddr,irqen,mode,sladdr,status} connections/{in:0,nr_links})"
	same "$(readlink -f connections/in:0)" "$(readlink -f "$devices/tmc_etr0")"
	same "$(record perf -e cs_etm//u cat mgmt/{control,mode,inaddr,devid} | xargs)" '0x1 0x1 0x100000 0x28'
}

# Print the bytes that are mapped for the CATU to write.
mapped_for_the_catu() {
	echo $(($(grep -c '20080000.catu .* L=1000 .*DMA_FROM_DEVICE' /sys/kernel/debug/dma-api/dump || (($? == 1))) << 12))
}

# Its own 4 MiB and the ring's 1 MiB, however often the user maps another.
tags_memory_is_kept_until_the_etr_stops=(checked)
only_on_memory_is_kept_until_the_etr_stops=(debug)
guest_memory_is_kept_until_the_etr_stops() {
	needs_debug_kernel
	events remap -- vboard-ctl fault etr@20070000 stuck-ready
	same "$(mapped_for_the_catu)" $((5 << 20))
	vboard-ctl repair
	reload
	same "$(mapped_for_the_catu)" 0
}

# without_large_blocks COMMAND...: nothing of 16 pages or more can be allocated for it.
without_large_blocks() (
	local dir=/sys/kernel/debug/fail_page_alloc setting

	trap 'echo 0 >$dir/probability' EXIT
	for setting in task-filter=1 ignore-gfp-wait=0 min-order=4 verbose=0 space=0 times=-1 probability=100; do
		echo "${setting#*=}" >"$dir/${setting%=*}"
	done
	echo 1 >/proc/self/make-it-fail
	"$@"
)

tags_only_without_a_catu_is_memory_contiguous=(checked)
only_on_only_without_a_catu_is_memory_contiguous=(debug)
guest_only_without_a_catu_is_memory_contiguous() {
	needs_debug_kernel
	without_large_blocks traces_to tmc_etr0
	same "$(messages)" ''
	without_large_blocks traces_to tmc_etr1
	contains "$(messages)" 'tmc_etr1 got only 32 KiB'
}

bytes_through_the_catu() {
	vboard-ctl stats | sed -n "s/^$catu.bytes //p"
}

# For either driver: all that the ETR writes is translated.
tags_through_the_catu=(mainline)
guest_through_the_catu() {
	local options=(-e cs_etm/@tmc_etr0/u --per-thread) before

	contains "$(record look "${options[@]}" vboard-ctl state)" "$catu.state translating"
	before=$(bytes_through_the_catu)
	trace "${options[@]}" loop 5000
	echo $(($(bytes_through_the_catu) - before)) >translated
}

host_through_the_catu() {
	is_exact perf
	# The driver itself may write a frame of padding into each record.
	holds "$(<translated) + 16 * records >= aux_bytes" "$(calls perf step) == 5000"
}
