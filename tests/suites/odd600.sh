# SPDX-License-Identifier: GPL-2.0
#
# What only the board tests/boards/odd600 has.

# The variant is the sink's address, and how much it writes in place, in percent.
variants_sink=(20000000,0 20100000,99 20120000,0)
guest_sink() {
	local sink

	sink=$(basename /sys/bus/amba/devices/"${1%,*}".*/tmc_*)
	counting "$sink" watched user alone_and_shared "$sink"
}

alone_and_shared() {
	record alone -e "cs_etm/@$1/u" --per-thread -m,1M loop 400000
	record shared -e "cs_etm/@$1/u" -m,1M threads 2 20000
}

host_sink() {
	is_exact shared
	is_exact alone
	load counters
	holds 'aux_bytes > 1 << 20' "bytes_in_place * 100 >= aux_bytes * ${1#*,}" "${1#*,} || !bytes_in_place"
}

tags_catu_uses_the_stream_of_its_etr=(quick)
guest_catu_uses_the_stream_of_its_etr() {
	record perf -e "cs_etm/@$(basename /sys/bus/amba/devices/20100000.*/tmc_*)/u" true
	# No RAM is up there.
	holds "$(cat /sys/bus/amba/devices/20200000.catu/catu*/mgmt/sladdr) >> 32"
}
