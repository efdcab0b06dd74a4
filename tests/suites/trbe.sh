# SPDX-License-Identifier: GPL-2.0
#
# The trace buffer's formats, faults and errata, on ete-trbe, or on errata.dts with maxcpus=2.

tags_directory=(coverage)
guest_directory() {
	same "$(readlink -f "$pmu/cpu1")" "$(readlink -f "$devices/ete1")"
	same "$(readlink -f "$devices/ete1/connections/out:0")" "$(readlink -f "$devices/trbe1")"
	same "$(cd "$devices" && cat ete1/{default_sink,ts_source,mgmt/trc{devarch,traceid}} trbe1/{align,flag} | xargs)" \
		'trbe1 1 0x47705a13 0x12 40 1'
	same "$(cd "$devices/ete1/mgmt" && grep -l 0x -- * | xargs)" \
		'trcauthstatus trcconfig trcdevarch trcdevid trcoslsr trctraceid'
	same "$(cat "$pmu"/{format/contextid,caps/contextid2} | xargs)" 'config:15 1'
	is_refused ENODEV 'no path from CPU0 to trbe1' cpu=0 "config2=$(<"$pmu/sinks/trbe1")"
}

# Raw trace goes straight into a CPU's ring, unless that is small. A thread's ring gets frames.
variants_format=(raw:-m,1M framed:-m,32K framed:--per-thread)
tags_format=(coverage:raw:-m,1M compat errata)
guest_format() {
	# The other CPUs' rings stay empty.
	taskset -pc 1 $BASHPID
	counting trbe1 trace -e cs_etm/timestamp=1,contextid/u "${1#*:}" sh -c 'naps 3; exec loop 5000'
}

host_format() {
	is_exact perf
	load counters
	same "$(calls perf step)" 5000
	if [[ $1 == raw:* ]]; then
		holds 'records_raw == records' 'bytes_in_place == bytes_delivered - 3 * records' 'bytes_in_place > 15000'
	else
		holds 'records_raw == 0' 'bytes_in_place == 0'
	fi
}

# perf gives an ordinary user 128 KiB, which with large pages is only two. Root's 4 MiB are always enough for raw trace.
variants_default_sizes=(0 65534)
tags_default_sizes=(compat)
guest_default_sizes() {
	ulimit -l 8192
	as_user=$1 trace -e cs_etm//u loop 300000
	chown 0 perf.data
}

host_default_sizes() {
	is_exact perf
	note "${records_raw:?} of ${records:?} records are raw"
	holds 'aux_bytes > 512 << 10' "$1 || records_raw == records"
}

# perf 6.12 would take CPU 2's raw ring for that of another.
variants_hole_among_the_cpus=(offline listed)
guest_hole_among_the_cpus() {
	if [[ $1 == listed ]]; then
		taskset -pc 0 $BASHPID
		trace -e cs_etm//u -C 2,3 taskset -c 2 loop 5000
	else
		online 0 1
		trace -e cs_etm//u taskset -c 2 loop 5000
		online 1 1
	fi
}

host_hole_among_the_cpus() {
	is_exact perf
	same "$records_raw $(calls perf step)" '0 5000'
}

# The reader is stopped, so bytes that went astray when the buffer filled would spoil unread trace.
# It catches up first, or the ring might fill sooner than the buffer.
variants_fills=(-m,128K --per-thread)
tags_fills=(coverage:-m,128K errata)
not_on_fills=(debug:--per-thread)
guest_fills() {
	local -A kib=([-m,128K]=300 [--per-thread]=2600)

	taskset -pc 0 $BASHPID
	counting trbe1 trace -e cs_etm/nohold/u "$1" taskset -c 1 sh -c "
		sleep 0.1; kill -STOP \$PPID; echo 1 >$trace_rate; sleep 0.001; $(busy "${kib[$1]}")
		echo 1000 >$trace_rate; kill -CONT \$PPID; sleep 0.1; exec loop 777"
	same "$(messages)" 'trbe1: wrapped before it was drained'
}

host_fills() {
	compare perf --allow-gaps
	load counters
	holds 'gaps > 0' 'gaps_sink_full > 0' 'aux_bytes > 100 << 10'
}

declare -A complaint=(
	[address-error]='the MMU or a hypervisor stopped it from writing trace'
	[bus-error]='bus error while writing trace to memory'
)

# With kernel trace, the interrupt's own instructions would fault again.
variants_fault=(address-error,u,-d bus-error,u,--per-thread address-error,uk,-d)
tags_fault=(coverage:bus-error,u,--per-thread)
guest_fault() {
	local fault levels mode

	IFS=, read -r fault levels mode <<<"$1"
	taskset -pc 0 $BASHPID
	watched user counting trbe1 record perf -e "cs_etm//$levels" "$mode" taskset -c 1 sh -c "
		vboard-ctl fault trbe1 $fault; loop 1000; vboard-ctl repair; sleep 0.05; exec loop 777"
	same "$(messages)" "trbe1: ${complaint[$fault]}"
}

host_fault() {
	load counters
	holds 'gaps_bus_error > 0'
	[[ $1 == *,u,* ]] || return 0
	compare perf --allow-gaps
	holds 'gaps > 0' "$(calls perf step) >= 777"
}

# For errata.dts with kpti=1.
tags_refusals=(kpti)
only_on_refusals=(kpti=1)
guest_refusals() {
	is_refused ENODEV 'trbe0: KPTI is on' cpu=0
	is_refused ENODEV 'trbe2: a Cortex-A510 before r0p2 corrupts its trace (erratum 1902691)' cpu=2
	is_refused ENODEV 'trbe3: firmware or a hypervisor owns it' cpu=3
	is_refused ENODEV 'trbe0: KPTI is on'
}

# Print how often the timer and the TRBE have interrupted CPU 1.
interrupts_on_1() {
	awk '/arch_timer|cs_etm|trbe/ { count += $3 } END { print count }' /proc/interrupts
}

# While dd is in the kernel, the watermark stands in for the timer. It also catches the burst that follows.
tags_watermark=(coverage compat errata)
guest_watermark() {
	local before start

	taskset -pc 0 $BASHPID
	before=$(interrupts_on_1) start=${EPOCHREALTIME/./}
	trace -e cs_etm//u -m,1M taskset -c 1 sh -c "
		$(busy 100); dd if=/dev/zero of=/dev/null bs=8M count=150; exec loop 500000"
	echo "interrupts $(($(interrupts_on_1) - before))" >counted
	echo "ms $(((${EPOCHREALTIME/./} - start) / 1000))" >>counted
}

# The scheduler's tick and the slow timer come every 4 ms, and the fast timer would come four times in each.
host_watermark() {
	is_exact perf
	load counted
	note "${interrupts:?} interrupts in ${ms:?} ms"
	holds 'ms > 200' 'interrupts < ms'
}
