# SPDX-License-Identifier: GPL-2.0
#
# The driver of the ETMv3 and the PTM, on tc2. CPUs 0 and 1 have a PTM, and 2 to 4 an ETMv3.5.

# shellcheck source=/dev/null
. "${BASH_SOURCE[0]%/*}/../lib/faults.sh"

declare -A node=([etm1]=ptm@2201d000 [etm2]=etm@2203c000)

# The ID registers are those in OpenCSD's capture from the real board.
tags_directory=(quick checked)
guest_directory() {
	cd "$pmu" || return
	same "$(listed_cpus)" '0 1 2 3 4'
	same "$(cat cpu1/mgmt/etm{idr,ccer,traceidr} | xargs)" '0x411cf312 0x34c01ac2 0x12'
	same "$(cat cpu2/mgmt/etm{idr,ccer,traceidr} | xargs)" '0x410cf250 0x344008f2 0x14'
	same "$(cat cpu2/default_sink "$devices"/etb0/{buffer_size,mgmt/rdp} | xargs)" 'etb0 0x8000 0x2000'
	same "$(cd caps && grep -vx 0 ./* | tr -d ./ | xargs)" \
		'address_comparators:8 aux_pause:1 branch_broadcast:1 contextid1:1 cycacc:1 timestamp:1'
	same "$(cat format/{cycacc,timestamps,contextid_size} | xargs)" 'config:12 config:28 config:14-15'
	grep . cpu[12]/mgmt/* "$devices"/etb0/mgmt/* >/dev/null
}

reset_etm2() {
	vboard-ctl fault "${node[etm2]}" dead
	vboard-ctl repair
}

reset_while_asleep() {
	open_gate
	record perf -e cs_etm//u --per-thread taskset -c 2 "${gated[@]}" loop 500 &
	await 1
	sleep 0.01
	reset_etm2
	release 1
	wait_all
}

# A reset sets the OS lock, as a loss of power does. Debian's 32-bit kernel powers no CPU down in idle.
guest_reset() {
	taskset -pc 0 $BASHPID
	reset_etm2
	holds "$(<"$pmu/cpu2/mgmt/etmcr") & 1"
	watched user reset_while_asleep
}

host_reset() {
	is_exact perf
}

# The second is what perf asks for with Linux's own driver.
tags_usual_terms=(quick)
guest_usual_terms() {
	watched user record_usual_terms
}

record_usual_terms() {
	record plain -e cs_etm//u migrate 6
	record spelt -e cs_etm/contextid=0,timestamp=0/u migrate 6
	refuses 129 'maximum is 0' record refused -e cs_etm/timestamp/u true
}

host_usual_terms() {
	is_exact plain
	is_exact spelt
}

tags_refusals=(quick checked compat)
guest_refusals() {
	local points

	is_refused EOPNOTSUPP 'etm2, the tracer of CPU2, lacks the option stall' cpu=2 config=$((1 << 32))
	is_refused EOPNOTSUPP 'lacks the option sync_period' cpu=1 config=$((1024 << 40))
	is_refused EOPNOTSUPP 'lacks the option strobing' cpu=1 config=1
	points=$(printf 'start 0xc%d000000,' 1 2 3 4 5 6)
	same "$(events open exclude_kernel=0 "filter=${points%,}")" ok
	is_refused ENOSPC 'need 9 address comparators' exclude_kernel=0 "filter=${points}stop 0xc7000000"
	same "$(unshare --pid --fork events open config=$((3 << 14)))" EPERM
	same "$(messages)" \
		'a 32-bit kernel has no context IDs for a PID namespace: record --per-thread, or from outside it'
}

# With both, a PTM's trace would be unpredictable.
tags_stack_and_broadcast=(checked)
guest_stack_and_broadcast() {
	trace -e cs_etm/retstack,branch_broadcast/u --per-thread migrate 6
}

host_stack_and_broadcast() {
	is_exact perf
}

# For each fault: its counter, and its message.
declare -A outcome=(
	[stuck-idle]='timeout does not become idle'
	[overflow]='overflow its FIFO overflowed: the bus or the sink is too slow'
	[forbidden]='busy firmware or a fuse forbids it to trace (ETMAUTHSTATUS)'
	[dead]='timeout does not answer as an ETMv3 or a PTM'
)

variants_fault=({etm1,etm2},{overflow,stuck-idle,forbidden,dead})
guest_fault() {
	watched user break_and_mend "${1%,*}" "${1#*,}" etb0 -d "${1:3:1}"
}

host_fault() {
	has_mended "${1%,*}" "${outcome[${1#*,}]}"
}

# The tracer does not become idle when it pauses for the ETB's restart.
# Both are stuck, so that one is paused when the other ends its record.
guest_stuck_while_shared() {
	taskset -pc 0 $BASHPID
	open_gate
	watched user fault_from_aside "${node[@]}" stuck-idle
}

host_stuck_while_shared() {
	compare perf --allow-gaps
	holds 'gaps > 0'
}

# CPU 2 is idle, so its tracer stops only for CPU 1's reads. The model forbids a resume before it is idle.
guest_stuck_while_paused() {
	taskset -pc 0 $BASHPID
	counting etb0 record perf -e cs_etm//u -C 1,2 taskset -c 1 sh -c "
		vboard-ctl fault ${node[etm2]} stuck-idle; $(busy 20); vboard-ctl repair"
	same "$(messages)" 'etm2: does not become idle'
	holds "$(sed -n 's/^gaps_timeout //p' counters) > 0"
}

variants_fault_at_open=({etm1,etm2},{debugger,forbidden,dead})
guest_fault_at_open() {
	local tracer=${1%,*} fault=${1#*,}

	vboard-ctl fault "${node[$tracer]}" "$fault"
	if [[ $fault == debugger ]]; then
		is_refused EBUSY "an external debugger has claimed $tracer" "cpu=${tracer#etm}"
	else
		is_refused ENODEV "$tracer: ${outcome[$fault]#* }" "cpu=${tracer#etm}"
	fi
	vboard-ctl repair
	trace -e cs_etm//u --per-thread taskset -c "${tracer#etm}" loop 1000
}

host_fault_at_open() {
	is_exact perf
}

# Some overflows are in the trace, and the last may be only in ETMSR. None may spill into a later record.
variants_slow_bus=(1 2)
guest_slow_bus() {
	taskset -pc "$1" $BASHPID
	vboard-ctl set bandwidth 20
	counting etb0 watched user record slow -e cs_etm/cycacc,branch_broadcast/u --per-thread loop 20000
	vboard-ctl set bandwidth 0
	mv run.rec slow.rec
	trace -e cs_etm//u --per-thread loop 1000
}

host_slow_bus() {
	is_exact perf
	mv slow.rec run.rec
	compare slow --allow-gaps
	load counters
	holds 'gaps > 0' 'gaps_overflow == records_partial'
}

# Once perf has started, each further slice costs so many register accesses.
naps_on_an_etm3() {
	record perf -e cs_etm/config=0/u --per-thread taskset -c 2 naps "$1"
}

tags_accesses=(mainline)
guest_accesses() {
	accesses_per_slice naps_on_an_etm3 >result
}

host_accesses() {
	figure accesses.per-thread "$(<result)"
	[[ $driver == mainline ]] || holds "$(tr -d . <result) <= 357"
}
