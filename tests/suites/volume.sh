# SPDX-License-Identifier: GPL-2.0
#
# The cost of much trace, from one thread that never sleeps.

# MODE,AUX SIZE,MiB OF TRACE
variants_busy=({per-thread,default},{4M\,5,4M\,50,64M\,50})
[[ $board == juno-r1 ]] || variants_busy=({per-thread,default},4M,12)
guest_busy() {
	local -A modes=([per-thread]=--per-thread [default]=-d)
	local mode size volume

	IFS=, read -r mode size volume <<<"$1"
	vboard-ctl set settle 0
	taskset -pc 0 $BASHPID
	counting "$main_sink" profiled record perf -e cs_etm//u "${modes[$mode]}" "-m,$size" \
		taskset -c 1 chrt -f 1 loop $((volume * 320000))
}

# Stock perf cannot decode what mainline's TRBE driver records with --per-thread.
kept() {
	compare perf --allow-unflagged >&2
	echo "$kept_percent"
}

host_busy() {
	local name=${1//,/.}

	count_instructions --hottest
	compare perf --count
	note_hottest "$aux_bytes"
	figure "masked.$name" "$masked_longest"
	figure "per-byte.$name" "$(ratio "$in_driver" "$aux_bytes")"
	[[ $board == juno-r1 ]] || figure "kept-percent.$name" "$(kept)"
	# Mainline has no counter to ask. It copies all from an ETR, and nothing from a TRBE.
	[[ $driver != mainline || $main_sink != trbe ]] || return 0
	bytes_in_place=0
	[[ $driver == mainline ]] || load counters
	figure "copied-percent.$name" $(((aux_bytes - bytes_in_place) * 100 / aux_bytes))
}

# Five CPUs share the sink, so their bytes have to be split out of the frames.
only_on_shared=(juno-r1)
guest_shared() {
	vboard-ctl set settle 0
	taskset -pc 0 $BASHPID
	profiled record perf -e cs_etm//u taskset -c 1-5 threads 5 600000
}

host_shared() {
	count_instructions --hottest
	compare perf --count
	note_hottest "$aux_bytes"
	figure masked.shared "$masked_longest"
}

free_kib() {
	awk '$1 == "nr_free_pages" || $1 == "count:" { pages += $2 } END { print pages * 4 }' /proc/zoneinfo
}

# The tasks, and the 36 KiB of each one's data ring, are not the driver's.
only_on_memory=(juno-r1)
guest_memory() {
	local with without probe

	probe="$(declare -f free_kib); free_kib"
	without=$(events hold count=32 aux_size=0 -- bash -c "$probe")
	sleep 1
	with=$(events hold count=32 aux_size=$((4 << 20)) -- bash -c "$probe")
	echo $(((without - with - 32 * (4096 + 36) + 512) / 1024)) >result
}

host_memory() {
	figure memory.mib "$(<result)"
}
