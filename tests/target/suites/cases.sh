# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The cases for a real board. With no record of what ran, the judge is the
# number of calls that each workload is known to make.

all_cases=(tracers sink per-thread all-cpus migration slices shared idle two-at-once displaced long-run
	rate overload backlog snapshot filter kernel kernel-addresses sysfs hotplug)
# These run once for each sink.
# shellcheck disable=SC2034
sink_cases=(sink shared overload backlog sysfs)

# How often migrate calls step() on each CPU that it visits.
CALLS_A_MOVE=200

case_ready() {
	[[ -d /sys/module/cs_etm ]] || skip 'cs_etm is not loaded: run cs-etm-switch cs_etm'
	[[ $(traced_cpus) ]] || fail 'no CPU has a working tracer'
	[[ $(sinks) ]] || fail 'there is no sink'
	perf version >/dev/null || skip 'perf is not installed, or not for this kernel'
	note "CPUs $(traced_cpus | paste -sd ,); sinks $(sinks | xargs)"
}

# perf records all the same, so the other cases would notice such a CPU only by chance.
case_tracers() {
	local dir untraced=()

	for dir in "$cpus"/cpu[0-9]*; do
		[[ -L $pmu/${dir##*/} ]] || grep -qsx 0 "$dir/online" || untraced+=("${dir##*cpu}")
	done
	((${#untraced[@]} == 0)) || fail "these CPUs cannot be traced: ${untraced[*]}; cs-etm check says why"
}

# visit CPUS MOVES NAP OPTION...: record migrate on those CPUs, and find all its calls.
visit() {
	gapless record perf "${@:4}" taskset -c "$1" migrate "$2" "$3"
	has_calls perf step $(($2 * CALLS_A_MOVE))
}

case_sink() {
	local from

	mapfile -t from < <(cpus_reaching "$1")
	((${#from[@]})) || skip 'no tracer has a path to it'
	taskset -pc "${from[0]}" $BASHPID
	if has_repeated_ids; then
		# The CPUs that the task starts with are those that get the IDs.
		from=("${from[@]:0:TRACE_IDS}")
		taskset -pc "$(IFS=,; echo "${from[*]}")" $BASHPID
	fi
	visit "$(IFS=,; echo "${from[*]}")" $((2 * ${#from[@]})) 200 -e "cs_etm/@$1/u" --per-thread
	note "from CPUs ${from[*]}"
}

case_per_thread() {
	avoid_repeated_ids
	gapless record perf -e cs_etm//u --per-thread loop $((500 * scale))
	has_calls perf step $((500 * scale))
}

case_all_cpus() {
	! is_32_bit || skip 'perf cannot tell programs apart on a 32-bit kernel'
	gapless record perf -e cs_etm//u -a loop $((500 * scale))
	has_calls perf step $((500 * scale)) --comms loop
}

case_migration() {
	local count

	count=$(traced_cpus | wc -l)
	((count > 1)) || skip 'there is only one CPU to trace'
	visit "$(traced_cpus | paste -sd ,)" $((2 * count + 5 * scale)) 200 -e cs_etm//u
}

case_slices() {
	gapless record perf -e cs_etm//u naps $((200 * scale))
	has_calls perf usleep $((200 * scale))
}

# Many records end while another CPU keeps the sink running. That CPU sends almost nothing, since
# its bytes would push out what a flush had left behind.
case_shared() {
	local from

	mapfile -t from < <(cpus_reaching "$1")
	((${#from[@]} > 1)) || skip 'no two tracers have a path to it'
	taskset -pc "${from[0]}" $BASHPID
	gapless record_beside_another "$1" "${from[-1]}" $((20 * scale))
	has_calls perf step $((20 * scale * CALLS_A_MOVE))
	[[ ! -e $devices/$1/flush_test ]] || note "flush test: $(<"$devices/$1/flush_test")"
}

# A program in the background says on descriptor 7 that it has arrived, and waits on 8 to be released.
open_gate() {
	mkfifo arrived released
	exec 7<>arrived 8<>released
}

# record_beside_another SINK CPU NAPS
record_beside_another() {
	open_gate
	# shellcheck disable=SC2016
	record other -e "cs_etm/@$1/u" -C "$2" taskset -c "$2" \
		sh -c 'dd if=/dev/zero of=/dev/null bs=4M & echo; read -r line; kill $!' <&8 >&7 &
	read -r -t "$time_limit" -u 7 || fail 'the other recording did not start'
	record perf -e "cs_etm/@$1/u" --per-thread migrate "$3" 50
	echo >&8
	wait $!
}

# Print how often CPUs have entered their deepest idle state, if that is deeper than WFI.
deep_idle_entries() {
	local dir states

	for dir in "$cpus"/cpu[0-9]*; do
		states=("$dir"/cpuidle/state[1-9])
		cat "${states[-1]}/usage" 2>/dev/null || true
	done | awk '{ sum += $1 } END { printf "%.0f\n", sum }'
}

case_idle() {
	local before

	before=$(deep_idle_entries)
	visit "$(traced_cpus | paste -sd ,)" $((2 * $(traced_cpus | wc -l) + scale)) 30000 -e cs_etm//u
	(($(deep_idle_entries) > before)) || skip 'the trace is right, but no CPU powered down as far as it can'
}

# Neither program starts its work until both are being recorded.
record_two() {
	local first

	open_gate
	record one -e cs_etm//u threads -w -p 4 1 "$1" <&8 >&7 &
	first=$!
	record two -e cs_etm//u threads -w -p 4 1 "$2" <&8 >&7 &
	for _ in one two; do
		read -r -t "$time_limit" -u 7 || fail "a program did not start"
	done
	printf '\n\n' >&8
	wait $first
	wait $!
}

case_two_at_once() {
	gapless record_two $((500 * scale)) $((700 * scale))
	has_calls one step $((500 * scale))
	has_calls two step $((700 * scale))
}

# A recording of a whole CPU takes its tracer from that of a task, which is told.
case_displaced() {
	local cpu before

	cpu=$(per_thread_cpus | tail -n 1)
	taskset -pc "$(traced_cpus | sed -n 1p)" $BASHPID
	before=$(awk 'END { print $1 + 0 }' $reasons)
	open_gate
	record whole -e cs_etm//u -C "$cpu" sh -c 'echo; read -r line' <&8 >&7 &
	read -r -t "$time_limit" -u 7 || fail 'the recording of the CPU did not start'
	record task -e cs_etm//u --per-thread taskset -c "$cpu" loop $((500 * scale))
	echo >&8
	wait $!
	has_calls task step 0
	is_32_bit || has_calls whole step $((500 * scale)) --comms loop
	awk -F '\t' -v before="$before" -v cpu="$cpu" '$1 > before && $6 == "displaced" && $7 == cpu' $reasons |
		grep . || fail "$reasons has no gap for the task on CPU $cpu"
}

# Print the largest size of AUX area that is at most $1 bytes, or else one page.
aux_size() {
	local size

	size=$(page_size)
	while ((size * 2 <= $1)); do
		size=$((size * 2))
	done
	echo "$size"
}

# One busy thread fills the AUX area several times over, slowly enough for any board's trace bus.
case_long_run() {
	local aux calls bytes

	aux=$(aux_size $((16384 * scale)))
	calls=$aux
	bytes=$(counted bytes_delivered)
	gapless record perf -e cs_etm//u -m ",${aux}B" threads -p 16 1 "$calls"
	bytes=$(($(counted bytes_delivered) - bytes))
	has_calls perf step "$calls"
	holds "$bytes > 3 * $aux"
	note "$((bytes >> 10)) KiB through an AUX area of $((aux >> 10)) KiB"
}

# Every CPU sends dense trace. perf and the trace bus may fall behind, but the driver's timer may not.
case_rate() {
	local grown

	grep -qE '^(tmc_etr|trbe)' "$pmu/cpu$(traced_cpus | sed -n 1p)/default_sink" ||
		skip 'the default sink is an ETF or ETB, which a core can always outrun'
	counting_gaps record perf -e cs_etm//u threads "$(traced_cpus | wc -l)" $((20000 * scale))
	[[ $grown != *gaps_sink_full* ]] || fail "the sink filled between two looks: $grown"
	note "${grown:-no gap}"
}

# with_a_late_timer COMMAND...
with_a_late_timer() {
	local rate

	rate=$(<"$trace_rate")
	change "$trace_rate" 1
	"$@"
	echo "$rate" >"$trace_rate"
}

# The driver's timer comes far too late. What is lost has to be flagged, and the next recording whole.
# A call is at least two bytes of trace, and no sink has more than 4 MiB.
case_overload() {
	local calls=2500000 options=(-e "cs_etm/@$1/u" --per-thread -m ',32M') cpu grown lost

	cpu=$(cpus_reaching "$1" | tail -n 1)
	[[ $cpu ]] || skip 'no tracer has a path to it'
	taskset -pc "$cpu" $BASHPID
	# A TRBE's errata strike as it fills, so have it fill in the AUX area, where they would do harm.
	[[ $1 != trbe* ]] || calls=200000 options=(-e cs_etm//u -m ',256K')
	with_a_late_timer counting_gaps record perf "${options[@]}" loop $calls
	lost=$grown
	[[ $lost ]] || has_calls perf step $calls
	[[ $lost =~ gaps_(sink_full|overflow) ]] || skip 'the sink did not fill'
	[[ $1 != trbe* ]] || holds "$(returns perf step) > 0"

	gapless record next -e "cs_etm/@$1/u" --per-thread migrate 2
	has_calls next step $((2 * CALLS_A_MOVE))
	note "$lost"
}

# record_backlog SINK CPUS CALLS: on the last of those CPUs, in one time slice. Sets $bytes.
record_backlog() {
	bytes=$(counted bytes_delivered)
	with_a_late_timer gapless record perf -e "cs_etm/@$1/u" -C "$2" -m ,8M \
		taskset -c "${2##*,}" chrt -f 1 loop "$3"
	bytes=$(($(counted bytes_delivered) - bytes))
}

# A SoC-600 ETR is three quarters full before the driver looks, so the driver reads it amid the flush.
# With two AUX areas, the ETR writes into neither.
case_backlog() {
	local from bytes few calls

	is_soc600_etr "$devices/$1" || skip 'it is no SoC-600 ETR'
	mapfile -t from < <(cpus_reaching "$1")
	((${#from[@]} > 1)) || skip 'no two tracers have a path to it'
	! is_32_bit || skip 'perf cannot tell programs apart on a 32-bit kernel'
	taskset -pc "${from[0]}" $BASHPID
	record_backlog "$1" "${from[0]},${from[-1]}" 1
	few=$bytes
	record_backlog "$1" "${from[0]},${from[-1]}" 50000
	calls=$(((3 << 20) * 50000 / (bytes - few)))
	record_backlog "$1" "${from[0]},${from[-1]}" $calls
	has_calls perf step $calls --comms loop
	note "$((bytes >> 10)) KiB"
}

# The ring wraps, and what is saved at the exit is the program's end.
case_snapshot() {
	local aux found

	aux=$(aux_size $((1024 * scale + 16384)))
	taskset -pc "$(traced_cpus | sed -n 1p)" $BASHPID
	record perf -e cs_etm//u --per-thread -Se -m ",${aux}B" \
		taskset -c "$(per_thread_cpus | tail -n 1)" loop $((8 * aux))
	found=$(returns perf step)
	holds "$found > 0" "$found < 8 * $aux"
	has_calls perf spin 1
}

case_filter() {
	local calls=$((500 * scale)) found others

	(($(<"$pmu/caps/address_comparators"))) || skip 'a tracer has no address comparators'
	avoid_repeated_ids
	gapless record perf -e cs_etm//u --filter "filter step @ $here/workloads/loop" --per-thread \
		taskset -c "$(per_thread_cpus | tail -n 1)" loop $calls
	# perf does not show the branch that ends a trace, which can be the last return.
	found=$(returns perf step)
	((found == calls || found == calls - 1)) || fail "perf finds $found calls of step, not $calls"
	# Trace that leaves a filter runs on to the next branch.
	others=$(branches perf | awk '$NF !~ /^(step|spin|\[unknown\])$/ { n++ } END { print n + 0 }')
	((others == 0)) || fail "$others branches lie outside the filter"
}

# Every seventh round of recurse asks for its parent's ID.
case_kernel() {
	head -c 1 /proc/kcore >/dev/null || skip 'decoding the kernel needs /proc/kcore'
	! grep -m 1 -q '^0* T' /proc/kallsyms || skip 'kptr_restrict hides the addresses of the kernel'
	gapless record perf -e cs_etm//k --kcore recurse $((7 * scale))
	has_calls perf __arm64_sys_getppid "$scale"
}

# Ordinary users may trace such CPUs under KASLR.
case_kernel_addresses() {
	local cpu with_filter=()

	for cpu in $(per_thread_cpus); do
		! grep -qsx 1 "$pmu/cpu$cpu/ts_source" || with_filter+=("$cpu")
	done
	((${#with_filter[@]})) || skip 'no CPU has FEAT_TRF'
	taskset -pc "$(IFS=,; echo "${with_filter[*]}")" $BASHPID
	record perf -e cs_etm//u --per-thread migrate $((${#with_filter[@]} + scale))
	limited perf report -i perf.data -D >packets
	grep -q 'Addr=0x0' packets || fail 'perf shows no address'
	! grep -q 'Addr=0xFFF' packets || fail 'the trace of user code has an address of the kernel'
}

# capture SINK CPU: trace the CPU for a moment through sysfs, and print what the sink has.
capture() {
	local file source=$pmu/cpu$2/enable_source

	for file in "$devices"/*/enable_sink; do
		change "$file" 0
	done
	change "$devices/$1/enable_sink" 1
	change "$source" 1
	sleep "${scale}e-3"
	echo 0 >"$source"
	limited cat "/dev/$1"
}

# perf cannot decode raw frames, but mark's addresses are plain to see in them, as the letter j.
# An ETMv3 or PTM gives seven bits to a byte, and a frame may take away the lowest.
case_sysfs() {
	local cpu marks address=6a6a6a6a0000 bytes=jjj

	! is_32_bit || address=6a6a0000 bytes=jj
	! has_etm3 || bytes=$'\x80\xd4[\xa8\xa9]'
	cpu=$(cpus_reaching "$1" | tail -n 1)
	[[ $cpu ]] || skip 'no tracer has a path to it'
	mark 106 1 || skip 'the workload needs 48-bit addresses'
	taskset -pc "$(traced_cpus | sed -n 1p)" $BASHPID
	taskset -c "$cpu" mark 106 $(((1 << 32) - 1)) &
	until grep -q "^$address" "/proc/$!/maps"; do
		kill -0 $!
	done
	capture "$1" "$cpu" >raw
	kill $!
	marks=$({ LC_ALL=C grep -ao "$bytes" raw || true; } | wc -l)
	holds "$(wc -c <raw) % 16 == 0"
	((marks >= 100)) || fail "the $(wc -c <raw) bytes of /dev/$1 have only $marks of the program's calls"
	note "$(wc -c <raw) bytes from CPU $cpu"
}

case_hotplug() {
	local cpu

	((hotplug)) || skip 'it runs only with --hotplug'
	cpu=$(traced_cpus | tail -n 1)
	[[ -e $cpus/cpu$cpu/online && $(traced_cpus | wc -l) -gt 1 ]] || skip 'no CPU can go offline'
	change "$cpus/cpu$cpu/online" 0
	visit "$(traced_cpus | paste -sd ,)" 10 200 -e cs_etm//u
	change "$cpus/cpu$cpu/online" 1
	visit "$cpu" 10 200 -e cs_etm//u
	note "CPU $cpu"
}
