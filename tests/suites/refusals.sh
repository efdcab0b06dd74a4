# SPDX-License-Identifier: GPL-2.0
#
# Bad input fails in perf_event_open, with a fitting errno and one message.

guest_unknown_bits() {
	is_refused EINVAL 'unknown bits 0x1 in config:' config=0x1001
	is_refused EINVAL 'unknown bits 0x8000000000000000 in config:' config=0x8000000000000000
	is_refused EINVAL 'unknown bits 0x4 in config1' config1=4
	is_refused EINVAL 'unknown bits 0x100000000 in config2' config2=0x100000000
	is_refused EINVAL 'unknown bits 0x1000 in config3' config3=0x1000
	same "$(events open config=0x30005100 config3=0xfff) $(messages)" 'ok '
}

guest_sinks() {
	is_refused EINVAL 'no sink has the sinkid 0x1234' config2=0x1234
	is_refused ENODEV 'no route from any CPU to tmc_etf1' "config2=$(<"$pmu/sinks/tmc_etf1")"
	is_refused ENODEV 'no route from CPU2 to tmc_etf1' "config2=$(<"$pmu/sinks/tmc_etf1")" cpu=2
}

guest_other_ports() {
	is_refused EINVAL 'that an event for one CPU' config1=$((1 << 48))
	is_refused EINVAL 'try_port needs a try_hop' config1=$((1 << 56)) cpu=1
	is_refused EINVAL 'try_hop is 6, but the route has 5 links' config1=$((6 << 48)) cpu=1
	is_refused EINVAL 'tmc_etf0 has no port 0' config1=$((3 << 48)) cpu=1
	is_refused EINVAL 'replicator0 has no port 2' config1=$((5 << 48 | 2 << 56)) cpu=1
	same "$(setpriv --reuid=65534 events open config1=$((1 << 48)) cpu=1)" EACCES
	same "$(events open config1=$((1 << 48 | 7 << 56)) cpu=1)" ok
}

guest_attributes() {
	is_refused EOPNOTSUPP 'contextid2 needs a kernel that runs at EL2' config=0x8000
	is_refused EINVAL 'nothing to trace' exclude_user=1
	is_refused EOPNOTSUPP exclude_idle exclude_idle=1
	is_refused EOPNOTSUPP exclude_host exclude_host=1
	is_refused EOPNOTSUPP 'no branch stacks' sample_type=0x800 branch_sample_type=8
}

guest_filters() {
	local range='filter 0xffff800080010000/0x40'

	same "$(events open exclude_kernel=0 "filter=$range,$range,$range,$range")" ok
	is_refused ENOSPC 'need 10 address comparators and etm' exclude_kernel=0 \
		"filter=$range,$range,$range,$range,$range"
	is_refused ENOSPC 'the limit is 8' exclude_kernel=0 "filter=$(echo "start 0x"{1..9}, | tr -d '\n')"
	is_refused EOPNOTSUPP 'takes an address, not a range' exclude_kernel=0 'filter=start 0x10/0x40'
}

# perf tries again and again, with one feature after another left out.
guest_through_perf() {
	refuses 255 'Invalid event' record perf -e cs_etm/config1=1/u true
	same "$(messages)" "unknown bits 0x1 in config1: see the PMU's format directory"
}

guest_trace_rate() {
	refuses 1 'Invalid argument' tee "$trace_rate" <<<0
	refuses 1 'Invalid argument' tee "$trace_rate" <<<100001
}

guest_messages_are_rate_limited() {
	local bit

	sleep 6
	for bit in {1..60}; do
		events open "config1=$bit" &
	done
	wait_all
	same "$(messages | grep -c 'unknown bits')" 30
	sleep 6
}
