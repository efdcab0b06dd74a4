# SPDX-License-Identifier: GPL-2.0
#
# Other events pause and resume the trace, and strobing keeps its phase. What is
# expected follows from the addresses that ran, and not from when the tracer was on.

# shellcheck source=/dev/null
. "${BASH_SOURCE[0]%/*}/../lib/new-perf.sh"

CALLS=12 ROUNDS=300
PAUSED=cs_etm/aux-action=start-paused/u

# addresses FUNCTION PATTERN: print where that function of probed has such an instruction.
addresses() {
	aarch64-linux-gnu-objdump --disassemble="$1" --no-show-raw-insn "$bin/probed" |
		awk -v pattern="$2" '$0 ~ pattern { print "0x" substr($1, 1, length($1) - 1) }' | grep .
}

# has_bodies NAME THREADS: it has each call of inside(), whole, and nothing else.
has_bodies() {
	is_exact "$1" --resume "$(addresses call_inside 'bl.*<inside>')" --pause "$(addresses inside '\tret')"
	has_steps "$@"
}

# A round of spin() is 9 to 12 instructions.
has_steps() {
	local steps=$(($2 * CALLS * 2 * ROUNDS))

	holds "instructions_decoded > 9 * $steps" "instructions_decoded < 14 * $steps"
	[[ $tier == quick ]] || same "$(perf_of=latest calls "$1" step)" "$steps"
}

# record_probed NAME OPTION... COMMAND...: with a uprobe on the entry of inside(), and one on its return.
record_probed() {
	[[ -e /sys/kernel/tracing/events/probe_probed ]] ||
		perf probe -x "$bin/probed" -a enter=inside -a leave=inside%return
	record "$1" -e "$PAUSED,probe_probed:enter/aux-action=resume/,probe_probed:leave__return/aux-action=pause/" \
		"${@:2}"
}

variants_function=({plain,roam},{--per-thread,-d})
tags_function=(quick:roam,-d scales)
host_function() {
	with_new_perf watched user record_probed perf "${1#*,}" probed "${1%,*}" $CALLS $ROUNDS
	has_bodies perf 1
	[[ $1 == plain,* ]] || holds "cpus >= $(all_cpus $CALLS) / 2"
}

# At most switches, one of them is inside and the other is not.
tags_two_threads_on_one_cpu=(quick scales)
host_two_threads_on_one_cpu() {
	with_new_perf watched user record_probed perf taskset -c 1 probed pair $CALLS $ROUNDS
	has_bodies perf 2
	holds 'cpus == 1'
}

variants_tracepoints=(roam,--per-thread roam,-d pair,-d)
host_tracepoints() {
	with_new_perf trace "${1#*,}" \
		-e "$PAUSED,syscalls:sys_enter_getppid/aux-action=resume/,syscalls:sys_enter_getuid/aux-action=pause/" \
		taskset -c "$([[ $1 == pair,* ]] && echo 1 || echo 0-2)" probed "${1%,*}" $CALLS $ROUNDS
	is_exact perf --resume "$(addresses __getppid svc)" --pause "$(addresses __getuid svc)"
	has_steps perf "$([[ $1 == pair,* ]] && echo 2 || echo 1)"
}

# The 32-bit perf does not know aux-action, and uprobes do not work in Thumb code.
variants_tracepoints_on_tc2=()
[[ $board != tc2 ]] || variants_tracepoints_on_tc2=(roam:0-4,{--per-thread,-d} pair:{1,2},-d)
tags_tracepoints_on_tc2=(arm32)
guest_tracepoints_on_tc2() {
	local program cpus mode

	IFS=:, read -r program cpus mode <<<"$1"
	LD_PRELOAD=$bin/aux-action.so trace "$mode" -e '{cs_etm//u,syscalls:sys_enter_getppid,syscalls:sys_enter_getuid}' \
		taskset -c "$cpus" probed "$program" $CALLS $ROUNDS
}

host_tracepoints_on_tc2() {
	is_exact perf --resume "$(addresses __getppid svc)" --pause "$(addresses __getuid svc)"
	holds "instructions_decoded > 9 * $CALLS * 2 * $ROUNDS"
	[[ $1 == pair* ]] || holds 'instructions_ptm > 0' 'instructions_etm3 > 0'
}

# Only the kernel's half of each call is left, so the tracer is the witness of where that is.
host_tracepoints_in_the_kernel() {
	with_new_perf watched all record perf --per-thread \
		-e "${PAUSED%u}k,syscalls:sys_enter_getppid/aux-action=resume/,syscalls:sys_exit_getppid/aux-action=pause/" \
		probed plain $CALLS $ROUNDS
	is_exact perf --while-on
	# A record that ends in the midst of a call splits it in two.
	holds 'elements_trace_on >= CALLS' 'elements_trace_on < CALLS + records'
	holds 'instructions_kernel == instructions_decoded' \
		'instructions_decoded > 100 * CALLS' 'instructions_decoded < 5000 * CALLS'
}

# The other one is busy on the CPUs that the first visits, for as long as that runs.
beside_another() {
	open_gate
	record other -e cs_etm/cycacc/u -m,4M taskset -c 1,2 sh -c "
		echo >&7; while [ ! -e $spool/stop ]; do threads 2 20000; done" &
	await 1
	record_probed perf "$1" taskset -c 0-2 probed roam $CALLS $ROUNDS
	touch "$spool/stop"
	wait_all
}

variants_sharing_the_sink=(--per-thread -d)
host_sharing_the_sink() {
	with_new_perf watched user beside_another "$1"
	has_bodies perf 1
	is_exact other
	holds 'instructions_decoded > 1000000'
}

# list_windows NAME: write "START LENGTH" for each window of its one thread to the file windows.
# Interrupts and switches cut a window into pieces, and a very short piece fits in many places.
list_windows() {
	compare "$1" --windows pieces
	holds 'records_flagged == 0' 'threads == 1'
	sort -k 2,2n pieces | awk -v near="$2" '
		$3 < 300 { next }
		size && $2 - last > near { print start, size; size = 0 }
		{ if (!size) start = $2; size += $3; last = $2 }
		END { print start, size }' >windows
}

# Without --per-thread, each CPU has counters of its own. And the CPUs take turns on one
# clock, so whenever another ran, fewer instructions would make up the cycles.
on_cpu0_alone() {
	local others

	mapfile -t others < <(seq "$(last_cpu)")
	online 0 "${others[@]}"
	# shellcheck disable=SC2064 # the list is gone by then
	trap "online 1 ${others[*]}" EXIT
	"$@"
}

# Each window opens at a multiple of the first period, and closes at the next multiple of the second.
variants_windows_on_a_counter=(--per-thread -d)
host_windows_on_a_counter() {
	local open=1000000 close=30011 n=0 last=-1 start size length

	with_new_perf on_cpu0_alone trace "$1" \
		-e "$PAUSED,cycles/period=$open,aux-action=resume/u,cycles/period=$close,aux-action=pause/u" \
		loop 1000000
	list_windows perf $((open / 2))
	while read -r start size; do
		length=$((close - ++n * open % close))
		same "$((start - last)) $size" "$open $length"
		last=$start
	done <windows
	holds "$n >= instructions_executed / $open"
}

# Its slices are a tenth of the period. Cycles in the kernel count, and a window there shows nothing,
# unless TRFCR keeps the tracer out of the kernel and so halts its counters.
variants_strobing_keeps_its_phase=(--per-thread -d)
guest_strobing_keeps_its_phase() {
	local counted=all

	[[ $(<"$pmu/cpu0/ts_source") == -1 ]] || counted=user
	watched $counted record perf -e cs_etm/strobe_window=2000,strobe_period=400/u "$1" probed roam 80 3500
}

host_strobing_keeps_its_phase() {
	local period=$((2000 * 400)) start size first last=-1 periods count=0

	list_windows perf $((period / 2))
	read -r first _ <windows
	while read -r start size; do
		periods=$(((start - first + period / 2) / period))
		holds "$periods > $last" "$size < 2100" \
			"$start - $first > $periods * $period - $period / 10" \
			"$start - $first < $periods * $period + $period / 10"
		last=$periods count=$((count + 1))
	done <windows
	note "$count windows in $((last + 1)) periods, over $records slices"
	holds "$last >= instructions_executed / $period - 3" "$count > $last * 2 / 3" "records > 8 * $last" 'cpus > 2'
}
