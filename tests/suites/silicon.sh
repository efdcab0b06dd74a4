# SPDX-License-Identifier: GPL-2.0
#
# What chips ask of a driver beyond the CoreSight architecture. On clusters.dts.

suite_tags=(coverage)

# As shell code: work, and sleep for long enough to power down, eight times.
# shellcheck disable=SC2016
dozing='for n in 1 2 3 4 5 6 7 8; do i=0; while [ $((i += 1)) -lt 5 ]; do :; done; sleep 0.03; done'

# Print how often the block at that address has lost power with its cluster.
losses() {
	of_component state "$1" cluster-losses
}

# The traced cluster powers down in each sleep. perf stays on the other, if that has a path to the sink.
variants_cluster_sleeps=(tmc_etr0,1 tmc_etr1,2 tmc_etf0,1 tmc_etf1,3 tmc_etb0,1)
# Linux's driver stalls on the way to the other sinks: model.md has its faults.
tags_cluster_sleeps=(mainline:tmc_etf0,1 mainline:tmc_etf1,3)
guest_cluster_sleeps() {
	local cpu=${1#*,} before funnel=21000000

	((cpu < 2)) || funnel=21010000
	if [[ $1 == tmc_etr* ]]; then taskset -pc $((3 - cpu)) $BASHPID; else taskset -pc "$cpu" $BASHPID; fi
	before=$(losses $funnel)
	place_on "$cpu"
	trace -e "cs_etm/@${1%,*}/u" --per-thread sh -c "${be_placed:?}; $dozing"
	holds "$(losses $funnel) >= before + 8"
}

# With Linux's driver, the shell's first slice wraps the sink.
host_cluster_sleeps() {
	if [[ $driver == mainline ]]; then compare perf --allow-gaps; else is_exact perf; fi
}

# A replicator that has lost power passes everything, also to the branch that the path does not take.
guest_other_branch_stays_shut() {
	local before

	taskset -pc 2 $BASHPID
	before=$(of_component stats 20020000 discarded)
	place_on 1
	trace -e cs_etm/@tmc_etr0/u --per-thread sh -c "${be_placed:?}; $dozing"
	same "$(of_component stats 20020000 discarded)" "$before"
}

# A CPU-wide recording keeps its paths while the CPUs idle.
guest_cluster_sleeps_while_traced() {
	local before

	taskset -pc 0 $BASHPID
	before=$(losses 21010000)
	trace -e cs_etm//u -C 2,3 taskset -c 2 sh -c "$dozing"
	holds "$(losses 21010000) >= before + 8"
}

host_cluster_sleeps_while_traced() {
	is_exact perf
}

# The module loads while nothing can reach the second cluster's blocks, and a recording outlasts them.
guest_cluster_is_offline() {
	taskset -pc 0 $BASHPID
	online 0 2 3
	refuses 1 'No such device' cat "$devices/tmc_etf1/mgmt/rsz"
	contains "$(messages)" 'every CPU that feeds tmc_etf1 is offline'
	reload
	same "$(echo "$devices"/tmc_etf*)" "$devices/tmc_etf0"
	online 1 2
	until [[ -e $devices/tmc_etf1 ]]; do
		sleep 0.01
	done
	same "$(<"$devices/tmc_etf1/mgmt/rsz")" 0x1000

	online 1 3
	watched user outlast_the_cluster
	online 1 2 3
}

outlast_the_cluster() {
	open_gate
	record perf -e cs_etm//u --per-thread taskset -c 1 "${gated[@]}" taskset -c 2 sh -c "
		$(busy 5); echo >&7; read word <&8" &
	await 1
	online 0 2 3
	online 1 2 3
	release 1
	await 1
	online 0 2 3
	release 1
	wait_all
}

host_cluster_is_offline() {
	is_exact perf
	holds 'cpus >= 2'
}

guest_ctcu() {
	local override=/sys/bus/platform/devices/20060000.ctcu/driver_override

	same "$(<"$pmu/cpu1/default_sink")" tmc_etr0
	contains "$(cs-etm topology)" ctcu0 'filters trace IDs'
	echo nobody >$override
	reload
	same "$(<"$pmu/cpu1/default_sink")" tmc_etf0
	refuses 1 'ctcu@20060000' cs-etm check
	is_refused ENODEV 'ctcu@20060000, which has not probed' cpu=1 "config2=$(<"$pmu/sinks/tmc_etr0")"
	trace -e cs_etm//u taskset -c 1 loop 500
	echo >$override
	echo 20060000.ctcu >/sys/bus/platform/drivers_probe
	cs-etm check
}

host_ctcu() {
	is_exact perf
}

# CPU 2 claims a least threshold of 256, but takes what CPU 1 does.
guest_cycle_threshold() {
	holds "($(<"$pmu/cpu2/trcidr/trcidr3") & 0xfff) == 256"
	watched user record_on_each cycacc,cc_threshold=8 1 2
}

record_on_each() {
	local cpu

	for cpu in "${@:2}"; do
		taskset -pc "$cpu" $BASHPID
		record "$cpu" -e "cs_etm/$1/u" --per-thread loop 20000
	done
}

host_cycle_threshold() {
	local usual

	is_exact 1
	usual=$elements_cycle_count
	is_exact 2
	holds 'elements_cycle_count > usual * 9 / 10' 'usual > instructions_executed / 30'
}

guest_hip08_is_throttled() {
	vboard-ctl set bandwidth 20
	watched user record_on_each stall 3
	vboard-ctl set bandwidth 0
}

host_hip08_is_throttled() {
	is_exact 3
}

guest_tpiu() {
	local override=/sys/bus/amba/devices/20050000.tpiu/driver_override

	same "$(vboard-ctl state | sed -n 's/^tpiu.*\.state //p')" stopped
	echo nobody >$override
	reload
	record perf -e cs_etm//u true
	contains "$(messages)" 'tpiu@20050000: has not probed'
	echo >$override
	echo 20050000.tpiu >/sys/bus/amba/drivers_probe
}

# Many records of three CPUs end while the ETR runs.
variants_flush_test=(failed,0 passed,1)
guest_flush_test() {
	vboard-ctl set complete-flush "${1#*,}"
	reload
	same "$(<"$devices/tmc_etr0/flush_test")" pending
	trace -e cs_etm//u taskset -c 1-3 naps 100 2
	same "$(<"$devices/tmc_etr0/flush_test")" "${1%,*}"
	vboard-ctl set complete-flush 0
	reload
}

host_flush_test() {
	is_exact perf
}

# Each stop comes at a new place in the ETR's memory, so old bytes in a cache cannot pass for the new.
guest_flush_test_in_one_run() {
	vboard-ctl set complete-flush 1
	reload
	record perf -e cs_etm//u taskset -c 1 loop 1000000
	same "$(<"$devices/tmc_etr0/flush_test")" passed
	vboard-ctl set complete-flush 0
	reload
}
