# SPDX-License-Identifier: GPL-2.0
#
# Tracing without perf, on Juno r1.

# shellcheck source=/dev/null
. "${BASH_SOURCE[0]%/*}/../lib/sysfs.sh"

# sysfs_session SINK CPUS COMMAND...: the whole job, as the manuals give it.
sysfs_session() {
	local size=0x1000000

	! is_debug_kernel || size=0x4000000
	put $size tmc_etr0/buffer_size
	# shellcheck disable=SC2086
	turn_on "$1" $2
	"${@:3}"
	turn_off
	take "$1"
	put 0x100000 tmc_etr0/buffer_size
}

raw_is_exact() {
	is_exact raw --raw tracers.data
}

tags_one_source=(compat)
guest_one_source() {
	watched all sysfs_session tmc_etr0 1 taskset -c 1 loop 5000
}

host_one_source() {
	raw_is_exact
	holds 'cpus == 1' 'instructions_kernel > 100000' 'instructions_decoded - instructions_kernel > 50000'
}

read_between_runs() {
	taskset -c 1,3 migrate 4
	take tmc_etr0
	taskset -c 1,3 migrate 4
}

tags_reading_loses_nothing=(coverage)
guest_reading_loses_nothing() {
	watched all sysfs_session tmc_etr0 '1 3' read_between_runs
}

host_reading_loses_nothing() {
	raw_is_exact
	holds 'cpus == 2'
}

tags_keeps_the_newest=(coverage)
guest_keeps_the_newest() {
	! is_debug_kernel || skip 'the debug kernel makes more trace than an ETF can be emptied of'
	watched all sysfs_session tmc_etf0 1 taskset -c 1 loop 50000
}

host_keeps_the_newest() {
	same "$(stat -c %s raw.data)" 65536
	compare raw --raw tracers.data --allow-unflagged
	holds 'gaps == 1' 'instructions_decoded > 100000'
}

# The driver looks so late that it cannot read all that the ETF holds. Only user code is traced, so that the capture keeps several gaps.
tags_gap_cuts_no_packet=(coverage)
guest_gap_cuts_no_packet() {
	put 0x48000000 etm1/mode
	echo 1 >"$trace_rate"
	counting tmc_etf0 watched user sysfs_session tmc_etf0 1 taskset -c 1 loop 500000
	put 1 etm1/reset
}

host_gap_cuts_no_packet() {
	compare raw --raw tracers.data --allow-unflagged
	load counters
	holds 'gaps_sink_full > 1' 'packets_overflow > 1' 'instructions_decoded > 100000'
}

run_both() {
	release 1
	taskset -c 1 loop 5000
	await 1
}

# perf starts first, since opening an event patches the kernel's code under any decoder.
session_during_a_recording() {
	open_gate
	# shellcheck disable=SC2016
	record perf -e cs_etm//u -C 3 "${gated[@]}" sh -c 'taskset -c 3 loop 5000; exec "$@" true' sh "${gated[@]}" &
	await 1
	sysfs_session tmc_etr0 1 run_both
	release 1
	wait_all
}

tags_beside_perf=(coverage)
guest_beside_perf() {
	watched all session_during_a_recording
}

host_beside_perf() {
	raw_is_exact
	holds 'cpus == 1'
	is_exact perf
	same "$(calls perf step)" 5000
}

go_offline_and_back() {
	online 0 1
	take tmc_etr0
	same "$(<"$devices/etm1/enable_source") $(<"$devices/etm1/live_path")" '1 '
	online 1 1
	taskset -c 1 loop 5000
}

tags_across_hotplug=(coverage)
guest_across_hotplug() {
	watched all sysfs_session tmc_etr0 1 go_offline_and_back
	same "$(messages)" ''
}

host_across_hotplug() {
	raw_is_exact
	holds 'instructions_decoded - instructions_kernel > 50000'
}

tags_bad_writes=(coverage)
guest_bad_writes() {
	local size

	put_is_refused 1 etm1/enable_source Invalid 'etm1 reaches no sink that has 1'
	put_is_refused on etm1/enable_source Invalid 'enable_source takes a number'
	put_is_refused -1 tmc_etr0/enable_sink Invalid 'enable_sink takes a number'
	for size in 0 0x1001 0x40004000; do
		put_is_refused $size tmc_etr0/buffer_size Invalid 'up to 0x40000000'
	done
	put_is_refused 0x10000 tmc_etf0/buffer_size 'not permitted' 'that of its own memory'
	same "$(cat "$devices"/tmc_et{r0,f0}/buffer_size | xargs)" '0x100000 0x10000'

	turn_on tmc_etr0
	online 0 2
	put_is_refused 1 etm2/enable_source 'No such device' 'CPU2 is offline'
	refuses 1 'No such device' cat "$devices/etm2/mgmt/trcpdsr"
	online 1 2
	vboard-ctl fault etm@22140000 stuck-idle
	put_is_refused 1 etm2/enable_source 'Input/output' 'etm2 cannot trace to tmc_etr0'
	vboard-ctl repair
}

tags_read_once=(lifetime)
guest_read_once() {
	turn_on tmc_etr0 1
	turn_off
	refuses 1 Invalid dd of=/dev/tmc_etr0 count=0
	take tmc_etr0
	[[ -s $spool/raw.data ]]
	refuses 1 Invalid take tmc_etr0
	contains "$(messages)" 'can only be read' 'tmc_etr0 has no unread trace'

	# Unloading frees what was never read.
	turn_on tmc_etr0 1
	refuses 1 'in use' rmmod cs_etm
	turn_off
	reload
	refuses 1 Invalid take tmc_etr0
}

# Scripts poll these to see trace arrive. The model would object to a read of the registers.
variants_pointer_moves=(tmc_etr0 tmc_etf0)
tags_pointer_moves=(coverage)
guest_pointer_moves() {
	local before

	turn_on "$1" 1
	before=$(<"$devices/$1/mgmt/rwp")
	taskset -c 1 loop 5000
	holds "$(<"$devices/$1/mgmt/rwp") > before + 2000"
}

free_mib() {
	awk '$1 == "MemFree:" { print int($2 / 1024) }' /proc/meminfo
}

not_on_a_capture_takes_its_size_once=(debug)
guest_a_capture_takes_its_size_once() {
	local before=$(($(free_mib)))

	put 0x10000000 tmc_etr0/buffer_size
	turn_on tmc_etr0 {0..5}
	note "256 MiB for six sources take $((before - $(free_mib))) MiB"
	holds "before - $(free_mib) < 256 + 20"
	turn_off

	# The first capture lies unread.
	put 0x40000000 tmc_etr0/buffer_size
	turn_on tmc_etr0 1
	turn_off
	turn_on tmc_etr0 1 2
	holds "before - $(free_mib) < 1024 + 20"
	turn_off
	reload
}

tags_one_user_for_a_tracer=(coverage compat)
guest_one_user_for_a_tracer() {
	turn_on tmc_etr0 1
	contains "$(<"$devices/etm1/live_path")" 'etm1 funnel' ' tmc_etf0 funnel' ' replicator0 tmc_etr0'
	same "$(<"$devices/etm2/live_path")" ''
	cat "$devices"/tmc_et{r0,f0}/mgmt/* >/dev/null
	is_refused EBUSY 'etm1 was enabled through sysfs' pid=-1 cpu=1
	same "$(events open pid=-1 cpu=2)" ok
	put 1 tmc_etf0/enable_sink
	put_is_refused 1 etm2/enable_source busy 'from etm2 to tmc_etf0 is blocked'
	put 0 etm1/enable_source

	refuses 1 busy events hold count=1 -- bash -c "echo 1 >$devices/etm1/enable_source"
	contains "$(messages)" 'a perf event has etm1'
}
