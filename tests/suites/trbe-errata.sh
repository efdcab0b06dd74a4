# SPDX-License-Identifier: GPL-2.0
#
# The workarounds for the errata of trace buffers, on errata.dts with its first two CPUs.

suite_tags=(errata)
tags_early_a510=(coverage)

# CPU 1 ignores a TSB that stands alone.
guest_two_tsbs() {
	taskset -pc 1 $BASHPID
	trace -e cs_etm//u naps 10
}

host_two_tsbs() {
	is_exact perf
}

guest_early_a510() {
	taskset -pc 0 $BASHPID
	trace -e cs_etm//u naps 10
}

host_early_a510() {
	is_exact perf
}

# CPU 1's buffer fills, and writes on at its base and past its limit. What perf has yet to read lies beyond both,
# and begins inside a page.
variants_spare_pages=(raw framed)
guest_spare_pages() {
	local -A options=([raw]=-m,128K [framed]=--per-thread) kib=([raw]=300 [framed]=2600)

	taskset -pc 0 $BASHPID
	place_on 1
	trace -e cs_etm/nohold/u "${options[$1]}" sh -c "${be_placed:?}
		$(busy 40); sleep 0.1; kill -STOP \$PPID; echo 1 >$trace_rate; sleep 0.001; $(busy "${kib[$1]}")
		echo 1000 >$trace_rate; kill -CONT \$PPID; sleep 0.1"
}

host_spare_pages() {
	compare perf --allow-gaps
	holds 'records_flagged > 0'
	# The driver's buffer fills once, and then the ring. An overwritten start would be a third gap.
	[[ $1 == raw ]] || same "$gaps" 2
}
