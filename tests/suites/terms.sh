# SPDX-License-Identifier: GPL-2.0
#
# The terms that set what mainline fixes. The trace stays exact with each.

# perf 6.1 needs contextid beside timestamps, to find the thread.
tags_periods=(compat)
guest_periods() {
	watched user record_each 'loop 50000' sync_period=256 '' sync_period=1048576 \
		timestamp=1,contextid,timestamp_interval=500 timestamp=1 timestamp=1,timestamp_interval=50000
}

host_periods() {
	local n=0 bytes interval

	# A tracer also synchronises when its ETR restarts for steps, which takes half a quantum or more.
	for bytes in 256 4096 1048576; do
		is_exact $((n += 1))
		holds "packets_sync >= aux_bytes * 8 / 10 / $bytes" "packets_sync <= aux_bytes / $bytes + records + aux_bytes / 32768"
	done
	# The model merges the default's requests in pairs. Synchronisations and exceptions are stamped too,
	# and the kernel's cycles count.
	for interval in 500 128 50000; do
		is_exact $((n += 1))
		holds "elements_timestamp >= instructions_executed / $interval * 9 / 10"
		holds "elements_timestamp <= 4 * instructions_executed / $interval + packets_sync + 2 * elements_exception"
	done
	same "$(calls 1 step) $(calls 4 step)" '50000 50000'
}

# The bus takes a fifth of what the loop makes.
tags_stall=(coverage)
guest_stall() {
	vboard-ctl set bandwidth 50
	watched user record_each 'loop 50000' '' stall
	vboard-ctl set bandwidth 0
	contains "$(messages)" 'its FIFO overflowed'
}

host_stall() {
	compare 1 --allow-gaps
	holds 'packets_overflow > 0' 'instructions_lost > instructions_executed / 4'
	is_exact 2
}
