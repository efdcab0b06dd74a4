# SPDX-License-Identifier: GPL-2.0
#
# The event counts bytes of trace, with an AUX area or without.

# In place, through the demux, and with too little room.
variants_equals_delivered=(4194304 262144 4096)
tags_equals_delivered=(coverage:4194304 arm32)
guest_equals_delivered() {
	counts record "aux_size=$1" -- ${usual_cpu:+taskset -c "$usual_cpu"} sh -c 'loop 300000; :; exec loop 300000' >result
}

host_equals_delivered() {
	load result
	holds 'count == delivered' "count > ($1 > 4096 ? 900000 : 4000)" "($1 == 4096) == (gaps > 0)"
}

# counted ARG...: print the figure that perf stat gives.
counted() {
	perf stat -x , -o "$spool/stat" "$@" >/dev/null
	awk -F , '/cs_etm/ { print $1 }' "$spool/stat"
}

# perf record adds the first two terms by itself, unless it records a single thread.
declare -A forecasts=(
	[busy]='timestamp=1,contextid loop 400000'
	[slices]='timestamp=1,contextid naps 200'
	[threads]='timestamp=1,contextid threads 4 2000'
	[strobed]='timestamp=1,contextid,autofdo,preset=5 loop 4000000'
	[per-thread]='cycacc,branch_broadcast recurse 300'
)
variants_forecast=(busy slices threads strobed per-thread)
tags_forecast=({coverage,sample}:strobed arm32:per-thread)
guest_forecast() {
	local terms command mode=()

	read -r terms command <<<"${forecasts[$1]}"
	read -ra command <<<"$command"
	[[ $1 != per-thread ]] || mode=(--per-thread)
	counted -e "cs_etm/$terms/u" "${command[@]}" >forecast
	record perf -e "cs_etm/$terms/u" "${mode[@]}" "${command[@]}"
	hand_over
}

host_forecast() {
	local recorded=0 size

	for size in $(stock_perf report -D -i perf.data 2>/dev/null |
		sed -n 's/.*PERF_RECORD_AUX offset: [^ ]* size: \([^ ]*\) .*/\1/p'); do
		recorded=$((recorded + size))
	done
	note "perf stat gives $(percent "$(<forecast)" "$recorded")% of $recorded bytes"
	holds "$recorded > 20000" "10 * $(<forecast) > 9 * $recorded" "10 * $(<forecast) < 11 * $recorded"
}

beside_a_count() {
	open_gate
	counted -e cs_etm//u "${gated[@]}" loop 1000000 >forecast &
	record perf -e cs_etm//u "${gated[@]}" loop 300000 &
	await 2
	release 2
	wait_all
}

guest_beside_a_recording() {
	watched user beside_a_count
}

host_beside_a_recording() {
	is_exact perf
	holds "$(<forecast) > 2 * aux_bytes" "$(<forecast) < 4 * aux_bytes"
}

# The count moves while the task runs, and not only when it stops.
guest_intervals() {
	counted -I 10 -e cs_etm/autofdo,preset=5/u loop 6000000
	holds "$(awk -F , '/cs_etm/ && $2 + 0 > 4096' "$spool/stat" | wc -l) >= 5"
}

# Each sample of the leader reads the count, in a timer's interrupt.
tags_in_a_sampled_group=(coverage checked arm32)
guest_in_a_sampled_group() {
	record perf -e '{cpu-clock/period=1000000/,cs_etm//u}:S' --per-thread loop 1000000
	hand_over
}

host_in_a_sampled_group() {
	stock_perf report -D -i perf.data 2>/dev/null |
		awk '/group nr/ { n = 0 } /\.\.\. id / && ++n == 2 { sub(/,$/, "", $5); print "0x" $5 }' >reads
	sort -c reads
	holds "$(uniq reads | wc -l) >= 4" "$(tail -n 1 reads) > 2000000"
}

# The counters overflow as NMIs where the machine has them. A small AUX area makes
# for many records, and the other recording for drains.
variants_triggers=(300 3000)
tags_triggers=(lifetime:300 checked:3000)
only_on_triggers=(debug)
guest_triggers() {
	local tracer

	# Debian's kernels keep user space from the tracer's registers.
	needs_debug_kernel
	tracer=$(awk '{ print "0x" $1; exit }' "$devices/etm1/../resource")
	open_gate
	record other -e cs_etm//u --per-thread -S taskset -c 2 sh -c 'echo >&7; exec loop 1000000000' &
	await 1
	taskset -c 1 counts triggers "count=$1" aux_size=32768 "address=$tracer" >result
	pkill -x loop
	wait $! || true
	grep -c pseudo_nmi=1 /proc/cmdline >nmis || true
}

host_triggers() {
	load result
	note "$((on + off)) checks; $in_module overflows interrupted the module"
	holds 'wrong == 0' "on > $1 / 2" "off > $1 / 2" "in_module >= $1 / 50 * $(<nmis)"
	# Each sample has counted every record that lies before it in the ring.
	holds 'count == delivered' 'backwards == 0' 'behind == 0' 'last_read > 0' 'last_read <= count'
}

# sample_field CPU NAME: print that figure of the sample module.
sample_field() {
	awk -v cpu="$1" -v name="$2" '$2 == cpu { for (i = 3; i < NF; i += 2) if ($i == name) print $(i + 1) }' \
		/sys/kernel/debug/cs_etm_count
}

# grows CPU: a loop there, which makes 300 KB of trace, shows in what its handler reads.
grows() {
	local before

	before=$(sample_field "$1" bytes)
	taskset -c "$1" loop 100000
	holds "$(sample_field "$1" bytes) - $before > 250000"
}

run_sample() {
	local cpu

	mountpoint -q /sys/kernel/debug || mount -t debugfs none /sys/kernel/debug
	refuses 1 'Invalid parameters' insmod cs_etm_count.ko
	online 0 3
	insmod cs_etm_count.ko "type=$(<"$pmu/type")" period=200000
	refuses 1 'in use' rmmod cs_etm
	online 1 3
	for ((cpu = 0; cpu < $(nproc); cpu++)); do
		grows $cpu
	done
	online 0 1
	online 1 1
	grows 1
	if grep -q pseudo_nmi=1 /proc/cmdline; then
		holds "$(sample_field 1 nmis) > 5"
	fi
	rmmod cs_etm_count
	same "$(messages)" ''
}

tags_sample_module=(checked)
host_sample_module() {
	select_kernel "$machine_kernel"
	need_sample
	cp "$sample" .
	guest run_sample
}
