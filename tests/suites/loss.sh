# SPDX-License-Identifier: GPL-2.0
#
# Trace that is lost is reported. What remains is real, and tracing carries on.

# The ring is 1 MiB: a single one is written in place until it is nearly full.
variants_stopped_reader=("$main_sink",{--per-thread,-d} ${etf:+"$etf,--per-thread"})
tags_stopped_reader=(arm32:etb0,--per-thread)
guest_stopped_reader() {
	taskset -pc 1,2 $BASHPID
	place_on 1
	counting "${1%,*}" trace -e "$(to "${1%,*}" nohold)" "${1#*,}" -m,1M sh -c "${be_placed:?}
		kill -STOP \$PPID; $(busy 3000); for n in 1 2 3; do sleep 0.001; done
		kill -CONT \$PPID; sleep 1; $(busy 500)"
}

host_stopped_reader() {
	refuses 1 mismatch "$exact" perf.data run.rec
	compare perf --allow-gaps
	load counters
	holds 'gaps == 1' 'records_partial > 3' 'aux_bytes > 1300 << 10' 'bytes_delivered == aux_bytes' \
		'gaps_ring_full == records_partial' 'bytes_lost_ring_full > 1 << 20'
	decode report --stdio >/dev/null
	contains "$(<complaints)" 'AUX data had gaps'
}

# The ring for AUX records fills long before the AUX area. The program goes on afterwards, or ends first.
fill_the_data_ring() {
	local end="kill -CONT \$PPID; sleep 0.1; exec loop 7777" reader

	[[ $1 == goes-on ]] || end="echo >&7"
	open_gate
	perf record -B -N -o "$spool/perf.data" -e cs_etm/nohold/u -m 8,4M \
		taskset -c 1 sh -c "kill -STOP \$PPID; naps 1000; $end" &
	reader=$!
	if [[ $1 == ends ]]; then
		await 1
		sleep 0.1
		kill -CONT $reader
	fi
	wait $reader
	reasons >said
}

variants_full_data_ring=(goes-on ends)
tags_full_data_ring=({coverage,compat}:ends checked latest)
guest_full_data_ring() {
	taskset -pc 0 $BASHPID
	counting "$main_sink" watched user fill_the_data_ring "$1"
}

host_full_data_ring() {
	local named

	named=$(stock_perf report -D --no-itrace 2>complaints | awk '
		/PERF_RECORD_AUX / && !seen[$0]++ { for (i = 1; i < NF; i++) if ($i == "size:") print $(i + 1) }' |
		xargs printf '%d\n' | paste -sd+)
	load counters
	holds "bytes_delivered == $named" 'gaps_ring_full > 500' 'bytes_lost_ring_full > 30000'
	same "$(<said)" "gap data_ring_full 1 $bytes_lost_ring_full -"
	contains "$(<complaints)" 'AUX data had gaps'
	[[ $1 == ends ]] || same "$(stock_perf script --itrace=c -F addr,sym,symoff 2>complaints | grep -c ' step+0x0$')" 7777
}

# too_fast SINK MODE KIB: for so much trace, tell the driver that it comes far more slowly than it does.
too_fast() {
	counting "$1" trace -e "$(to "$1")" "$2" taskset -c 1 sh -c "
		echo 10 >$trace_rate; $(busy "$3")
		echo 1000 >$trace_rate; sleep 0.1; $(busy 500)"
}

# The bus is too slow for a part of each slice, so that there are overflows of every shape and in every place.
tags_tracer_overflow=(quick)
guest_tracer_overflow() {
	taskset -pc 1 $BASHPID
	vboard-ctl set bandwidth 100
	counting "$main_sink" trace -e cs_etm/cycacc,cc_threshold=4/u --per-thread slices 300 200
	vboard-ctl set bandwidth 0
}

host_tracer_overflow() {
	compare perf --allow-gaps
	load counters
	holds 'packets_overflow > 100' 'gaps > 100' 'gaps_overflow == records_partial'
}

tags_etf_fills=(quick)
guest_etf_fills() {
	[[ $etf ]] || skip 'it needs an ETF'
	too_fast "$etf" --per-thread 500
	same "$(messages)" "$etf: filled faster than it can be read: choose an ETR, or trace less"
}

host_etf_fills() {
	compare perf --allow-gaps
	load counters
	holds 'gaps > 0' 'gaps_sink_full == records_partial' 'records > records_partial'
}

# Each gap doubles the rate that the driver allows for, so the gaps end with no help.
tags_rate_adapts=(coverage)
guest_rate_adapts() {
	[[ $etf ]] || skip 'it needs an ETF'
	counting "$etf" trace -e "$(to "$etf")" --per-thread taskset -c 1 sh -c "echo 30 >$trace_rate; $(busy 1000)"
}

host_rate_adapts() {
	compare perf --allow-gaps
	load counters
	holds 'gaps_sink_full > 0' 'gaps_sink_full <= 4' 'records > 50'
}

variants_sink_wraps=(--per-thread -d)
not_on_sink_wraps=(soc600:-d)
guest_sink_wraps() {
	too_fast "$main_sink" "$1" 10000
	same "$(messages)" "$(<"$pmu/cpu1/default_sink"): wrapped before it was drained"
}

# One record can tell of both causes.
host_sink_wraps() {
	compare perf --allow-gaps
	load counters
	holds 'gaps > 0' 'gaps_sink_full > 0' 'gaps_sink_full <= records_partial' \
		'gaps_sink_full + gaps_ring_full >= records_partial' 'aux_bytes > 300 << 10'
}

# The ETF cannot be one recording's sink while it is a link for the other.
contend() {
	mkfifo "$spool"/{started,ended}
	open_gate
	record holder -e "cs_etm/@$1/u" taskset -c 1 "${gated[@]}" sh -c "
		$(busy 1000); echo >$spool/started
		while [ ! -e $spool/stop ]; do :; done; echo >$spool/ended" &
	await 1
	record waiter -e "cs_etm/@$2/u" taskset -c 2 sh -c "
		echo >&8; read word <$spool/started; loop 10000
		: >$spool/stop; read word <$spool/ended; $(busy 1000); loop 7777" &
	wait_all
}

variants_waits_for_the_etf=(${etf:+"$etf,$main_sink" "$main_sink,$etf"})
guest_waits_for_the_etf() {
	counting "${1#*,}" watched user contend "${1%,*}" "${1#*,}"
}

host_waits_for_the_etf() {
	compare holder --allow-gaps
	# The other can take the ETF only while the holder sleeps, just before its end.
	holds 'gaps <= 1' 'instructions_lost < instructions_executed / 500'
	compare waiter --allow-gaps
	load counters
	holds 'instructions_lost > 100000' 'gaps_busy == records_partial'
	same "$(calls waiter step)" 7777
}

# On a slow CPU, or the debug kernel, the return from an interrupt can outlast the timer's period.
variants_task_outruns_the_timer=(400 700 1000 1400 2000 100000)
tags_task_outruns_the_timer=(checked)
guest_task_outruns_the_timer() {
	[[ $etf ]] || skip 'it needs an ETF'
	echo "$1" >"$trace_rate"
	# Or the task would mostly wait for the ETF to be read, whatever the timer does.
	vboard-ctl set access-time 0
	timed 20000 >"$spool/untraced"
	counting "$etf" record perf -e "$(to "$etf")" --per-thread -m,4M taskset -c 1 timed 20000 >"$spool/traced"
	vboard-ctl set access-time 200
	cp "$spool"/{un,}traced .
}

host_task_outruns_the_timer() {
	local slowdown

	load counters
	slowdown=$(paste traced untraced | awk '{ a += $1; b += $2 } END { printf "%d", a * 10 / b }')
	note "the task takes $slowdown tenths of its time"
	holds "$slowdown <= 100" 'gaps_sink_full == 0'
}

# Print how often the kernel has stopped a CPU's timers, since their interrupt did not come to an end.
timer_hangs() {
	awk '$1 == ".nr_hangs" { hangs += $3 } END { print hangs + 0 }' /proc/timer_list
}

# An interrupt in which timers keep expiring makes the kernel stop all of that CPU's for a while. A small sink would fill.
tags_timers_never_hang=(checked)
guest_timers_never_hang() {
	local before

	[[ $etf ]] || skip 'it needs an ETF'
	before=$(timer_hangs)
	# The second event's timer keeps the interrupt going for longer than the period of the driver's.
	record perf -e "$(to "$etf")" -e cpu-clock/period=400000/u -C 1 -m 64,4M taskset -c 1 loop 100000
	same "$(timer_hangs)" "$before"
}
