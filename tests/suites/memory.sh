# SPDX-License-Identifier: GPL-2.0
#
# With DMA bounced, and no CMA.

# The ETR writes a copy of the ring, so a byte that is not synchronised goes missing.
tags_bounced=(quick dma)
guest_bounced() {
	# shellcheck disable=SC2016
	counting tmc_etr0 trace -e cs_etm//u --per-thread -m,1M sh -c '
		for round in 1 2 3 4 5 6 7 8; do
			i=0; while [ $((i += 1)) -lt $((round * 150)) ]; do :; done
			sleep 0.001
		done
		exec migrate 100'
}

host_bounced() {
	is_exact perf
	load counters
	holds 'bytes_in_place > 2 << 20' 'bytes_in_place < aux_bytes'
}

# Memory is so fragmented that the ETR cannot have its usual buffer.
record_in_pieces() {
	record small -e cs_etm//u -m,64K threads 2 20000
	record large -e cs_etm//u -m,256M --per-thread loop 1000000
}

guest_fragmented() {
	local unevictable=/proc/sys/vm/compact_unevictable_allowed

	echo 0 >$unevictable
	echo 3 >/proc/sys/vm/drop_caches
	mkfifo "$spool/fragmented"
	fragment sh -c "echo >$spool/fragmented; exec sleep 1000000" &
	read -r <"$spool/fragmented"
	cat /proc/buddyinfo
	watched user record_in_pieces
	messages >said
	echo 1 >$unevictable
}

host_fragmented() {
	is_exact small
	is_exact large
	contains "$(<said)" 'tmc_etr0 got only'
	note "$(head -n 1 said)"
}
