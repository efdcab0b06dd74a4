# SPDX-License-Identifier: GPL-2.0
#
# With no CMA, and memory so fragmented that no 64 KiB of it are contiguous.

record_in_pieces() {
	record small -e cs_etm//u -m,64K threads -p 30 2 20000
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
