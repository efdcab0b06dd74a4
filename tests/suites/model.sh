# SPDX-License-Identifier: GPL-2.0
#
# The model's strictness, shown by driving Juno r1's registers directly. The
# cases run in order, and each leaves the hardware as the next expects it.

# shellcheck disable=SC2086 # the words are numbers

suite_tags=(ordered)

etf=0x20010000 tpiu=0x20030000 main_funnel=0x20040000 etr=0x20070000
replicator=0x20120000 last_funnel=0x20150000 cluster_funnel=0x230c0000
etm=0x23040000      # of CPU 0
last_etm=0x23340000 # of CPU 5

ITCTRL=0xf00 CLAIMSET=0xfa0 CLAIMCLR=0xfa4 LAR=0xfb0 LSR=0xfb4 DEVID=0xfc8 KEY=0xc5acce55
PRGCTLR=0x004 STATR=0x00c CONFIGR=0x010 EVENTCTL0R=0x020 EVENTCTL1R=0x024 STALLCTLR=0x02c
TSCTLR=0x030 SYNCPR=0x034 CCCTLR=0x038 TRACEIDR=0x040 VICTLR=0x080 VIIECTLR=0x084
VISSCTLR=0x088 SEQEVR0=0x100 SEQRSTEVR=0x118 SEQSTR=0x11c CNTRLDVR0=0x140 CNTCTLR0=0x150
CNTVR0=0x160 RSCTLR2=0x208 RSCTLR3=0x20c OSLAR=0x300 PDCR=0x310 PDSR=0x314
NEVER=0 ALWAYS=1 SELF=0x10000 CHAIN=0x20000
ACVR0=0x400 ACVR1=0x408 ACATR0=0x480 ACATR1=0x488
RSZ=0x004 STS=0x00c RRD=0x010 RRP=0x014 RWP=0x018 CTL=0x020 MODE=0x028 CBUFLEVEL=0x030
BUFWM=0x034 RWPHI=0x03c AXICTL=0x110 DBALO=0x118 DBAHI=0x11c FFCR=0x304
FORMAT=0x1 FLUSH=0x40 STOP=0x1000

# get BLOCK OFFSET; put BLOCK OFFSET VALUE [BITS]
get() { echo $(($(devmem $(($1 + $2)) 32))); }
put() { devmem $(($1 + $2)) "${4-32}" $(($3)); }

# state BLOCK NAME; statistic BLOCK NAME
state() { vboard-ctl state | sed -n "s/.*@${1#0x}\.$2 //p"; }
statistic() { of_component stats "$@"; }

# breaks TEXT COMMAND...: the command causes one violation, which has that text.
breaks() {
	local found

	found=$(vboard-ctl violations)
	[[ -z $found ]] || fail "earlier: $found"
	"${@:2}" >/dev/null
	found=$(vboard-ctl violations)
	[[ $found == *"$1"* && $found != *$'\n'* ]] ||
		fail "wanted the violation '$1', got '$found'"
}

# polls COUNT BLOCK OFFSET MASK: print the masked values of so many reads.
polls() {
	for _ in $(seq "$1"); do
		echo $(($(get "$2" "$3") & $4))
	done | xargs
}

# User code only, with no options.
program_etm() {
	local reg

	for reg in $CONFIGR $EVENTCTL0R $EVENTCTL1R $STALLCTLR $TSCTLR $VIIECTLR $VISSCTLR; do
		put $etm "$reg" 0
	done
	put $etm $SYNCPR 12
	put $etm $TRACEIDR 0x10
	put $etm $VICTLR 0x600201
}

# bad_etm OFFSET VALUE TEXT: enabling with that setting breaks a rule.
bad_etm() {
	local old

	old=$(get $etm "$1")
	put $etm "$1" "$2"
	breaks "$3" put $etm $PRGCTLR 1
	same "$(state $etm enabled)" 0
	put $etm $PRGCTLR 0
	put $etm "$1" "$old"
}

# set_counter N CONTROL VALUE: it also reloads with that value.
set_counter() {
	put $etm "$CNTCTLR0 + 4 * $1" "$2"
	put $etm "$CNTRLDVR0 + 4 * $1" "$3"
	put $etm "$CNTVR0 + 4 * $1" "$3"
}

run_traced_code() {
	taskset 1 bash -c 'for ((i = 0; i < 300; i++)); do :; done'
}

# start_tmc BLOCK MODE; stop_tmc BLOCK
start_tmc() {
	put "$1" $MODE "$2"
	put "$1" $FFCR $FORMAT
	put "$1" $CTL 1
}

stop_tmc() {
	put "$1" $FFCR "$FORMAT | $STOP"
	put "$1" $FFCR "$FORMAT | $STOP | $FLUSH"
}

# set_path 1|0: open or close the way from CPU 0 to the ETF.
set_path() {
	put $main_funnel 0 "0x300 | $1 << 1"
	put $cluster_funnel 0 "0x300 | $1"
}

# Print the address of the kernel's page of zeros.
zero_page() {
	local first last index

	IFS=' -' read -r first last _ < <(grep 'Kernel data' /proc/iomem)
	first=$((0x$first >> 12)) last=$((0x$last >> 12))
	index=$(dd if=/proc/kpageflags bs=8 skip=$first count=$((last - first + 1)) status=none |
		od -An -v -w8 -tx8 | grep -n '[13579bdf]......$')
	echo $(((first + ${index%%:*} - 1) << 12))
}

guest_blocks_reset_locked() {
	local block

	vboard-ctl set settle 0
	same "$(get $etf $LSR)" 3
	breaks 'while locked' put $etf $CLAIMSET 2
	same "$(get $etf $CLAIMCLR)" 0
	for block in $etf $tpiu $main_funnel $etr $replicator $last_funnel $cluster_funnel $etm; do
		put "$block" $LAR $KEY
	done
	same "$(get $etf $LSR)" 1
	put $etf $CLAIMSET 2
	same "$(state $etf claim)" 2
	put $etf $CLAIMCLR 2
	same "$(get $etf $CLAIMCLR)" 0
}

guest_os_lock_guards_the_registers() {
	breaks 'under the OS lock' get $etm $CONFIGR
	breaks 'under the OS lock' get $etm $CLAIMCLR
	put $etm $OSLAR 0
	put $last_etm $LAR $KEY
	put $last_etm $OSLAR 0
}

guest_unknown_reset_values_are_junk() {
	holds "$(get $etm $VISSCTLR) != 0"
	holds "$(get $etm $ACVR0) != $(get $last_etm $ACVR0)"
	holds "$(get $etr $DBALO) != 0"
}

guest_bad_accesses() {
	breaks 'no readable register' get $main_funnel 0x100
	breaks 'no writable register' put $etf $DEVID 0
	breaks 'no writable register' put $etm 0x440 0
	breaks '1-byte access' put $main_funnel 0 0 8
	breaks '8-byte access' put $etr $DBALO 0 64
	breaks 'not modelled' put $main_funnel $ITCTRL 1
}

guest_funnel_rules() {
	breaks 'reserved hold time' put $main_funnel 0 0xf00
	put $main_funnel 0 0x301
	breaks 'priority' put $main_funnel 4 0
	put $main_funnel 0 0x300
}

guest_etm_must_be_programmed() {
	put $etm $PRGCTLR 1
	same "$(vboard-ctl violations | grep -c 'never programmed')" 10
	put $etm $PRGCTLR 0
	program_etm
	bad_etm $CONFIGR 0x10 'TRCCCCTLR never programmed'
	bad_etm $VIIECTLR 1 'TRCACVR0 never programmed'
	bad_etm $TSCTLR 2 'TRCRSCTLR2 never programmed'
}

guest_etm_refuses_bad_settings() {
	bad_etm $CONFIGR 0x8000 'which it lacks'
	bad_etm $VIIECTLR 0x10 'which it lacks'
	bad_etm $TRACEIDR 0x70 'reserved trace ID'
	bad_etm $SYNCPR 7 'reserved sync period'
	bad_etm $EVENTCTL1R 1 'not modelled'
	put $etm $CCCTLR 3
	bad_etm $CONFIGR 0x10 'cycle threshold'
	put $etm $RSCTLR2 0x30001
	bad_etm $TSCTLR 2 'not modelled'
	put $etm $RSCTLR2 0x20010
	bad_etm $TSCTLR 2 'TRCSEQEVR0 never programmed'
	put $etm $RSCTLR2 0x20004
	bad_etm $TSCTLR 2 'TRCCNTCTLR2 in use, which it lacks'
	put $etm $RSCTLR2 0x20001
	set_counter 0 "$CHAIN" 0
	bad_etm $TSCTLR 2 'even counter 0 chained'
	bad_etm $TSCTLR 0x80 'pair 0'
	put $etm $ACVR0 0 64
	put $etm $ACVR1 0x1000 64
	put $etm $ACATR0 0 64
	put $etm $ACATR1 0x1000 64
	bad_etm $VIIECTLR 1 'different TRCACATRs'
}

guest_os_lock_stops_the_etm() {
	put $etm $OSLAR 1
	breaks 'under the OS lock' put $etm $PRGCTLR 1
	same "$(state $etm enabled)" 0
	breaks 'under the OS lock' put $etm $PRGCTLR 0
	put $etm $OSLAR 0
}

guest_etm_status_settles() {
	set_path 1
	vboard-ctl set settle 3
	put $etm $PRGCTLR 1
	same "$(polls 4 $etm $STATR 3)" '3 3 3 0'
	put $etm $PRGCTLR 0
	same "$(polls 7 $etm $STATR 3)" '0 0 0 2 2 2 3'
	vboard-ctl set settle 0
	put $etm $PRGCTLR 1
	same "$(get $etm $STATR)" 0
	put $etm $PRGCTLR 0
	same "$(get $etm $STATR)" 3
}

guest_etm_is_programmed_only_when_idle() {
	put $etm $PDCR 8
	put $etm $PRGCTLR 1
	breaks 'TRCTRACEIDR written while enabled' put $etm $TRACEIDR 0x20
	same "$(get $etm $TRACEIDR)" 16
	breaks 'before it was stable' get $etm $CNTVR0
	breaks 'power request dropped' put $etm $PDCR 0
	vboard-ctl set settle 3
	put $etm $PRGCTLR 0
	breaks 'not yet idle' put $etm $TRACEIDR 0x20
	breaks 'before it was idle' put $etm $PRGCTLR 1
	vboard-ctl set settle 0
	put $etm $PRGCTLR 0
	same "$(polls 2 $etm $STATR 1)" '1 1'
}

guest_etm_loses_power_with_its_cpu() {
	local online=/sys/devices/system/cpu/cpu5/online

	put $last_etm $CLAIMSET 2
	same "$(polls 2 $last_etm $PDSR 3)" '3 1'
	put $last_etm $PDCR 8
	echo 0 >$online
	same "$(get $last_etm $CLAIMCLR)" 2
	echo 1 >$online
	put $last_etm $PDCR 0
	echo 0 >$online
	breaks 'without power' get $last_etm $CONFIGR
	echo 1 >$online
	same "$(get $last_etm $PDSR) $(get $last_etm $LSR)" '35 3'
	put $last_etm $LAR $KEY
	put $last_etm $OSLAR 0
	same "$(get $last_etm $CLAIMCLR)" 0
}

guest_funnel_loses_power_with_its_cluster() {
	local funnel=0x220c0000

	put $funnel $LAR $KEY
	put $funnel 0 0x301
	online 0 1
	same "$(get $funnel 0)" $((0x301))
	online 0 2
	breaks 'while its cluster is off' get $funnel 0
	online 1 1 2
	same "$(get $funnel 0) $(get $funnel $LSR) $(get $main_funnel $LSR)" "$((0x300)) 3 1"
}

guest_closed_funnel_port_stalls_or_discards() {
	set_path 0
	put $etm $PRGCTLR 1
	run_traced_code
	put $etm $PRGCTLR 0
	same "$(statistic $etm overflows) $(state $etm state)" '1 draining'
	vboard-ctl set funnel-stall 0
	same "$(polls 2 $etm $STATR 1)" '0 1'
	holds "$(statistic $cluster_funnel discarded) > 0"
	vboard-ctl set funnel-stall 1
	set_path 1
}

guest_tmc_refuses_bad_settings() {
	breaks 'MODE never programmed' put $etf $CTL 1
	breaks 'BUFWM never programmed' start_tmc $etf 2
	put $etf $BUFWM 0
	put $etf $FFCR 0
	breaks 'without formatting' put $etf $CTL 1
	breaks 'RWP misaligned' put $etf $RWP 4
	breaks 'only an ETR has' get $etf $RWPHI
	breaks 'which it lacks' start_tmc $etr 2
	breaks 'RSZ never programmed' start_tmc $etr 0
	put $etr $RSZ 0
	put $etr $AXICTL 0
	put $etr $DBALO 0x1000
	put $etr $DBAHI 0
	breaks 'whole number of frames' put $etr $CTL 1
	put $etr $RSZ 0x400
	put $etr $DBALO 0x1008
	breaks 'misaligned' put $etr $CTL 1
}

guest_tmc_states() {
	breaks 'RRD read while disabled' get $etf $RRD
	start_tmc $etf 0
	breaks 'MODE written while running' put $etf $MODE 1
	breaks 'formatting changed' put $etf $FFCR 0
	breaks 'RWP read while running' get $etf $RWP
	breaks 'RRD read while running' get $etf $RRD
	breaks 'StopOnFl' put $etf $FFCR "$FORMAT | $STOP | $FLUSH"
	same "$(state $etf state)" running

	vboard-ctl set settle 3
	stop_tmc $etf
	same "$(polls 3 $etf $FFCR $FLUSH) $(state $etf state)" '64 64 64 stopping'
	breaks 'enabled while stopping' put $etf $CTL 1
	same "$(polls 3 $etf $STS 4)" '0 0 4'
	vboard-ctl set settle 0
	breaks 'flush while stopped' put $etf $FFCR "$FORMAT | $STOP | $FLUSH"
	breaks 'RRP written while stopped' put $etf $RRP 0
	breaks 'stays stopped' put $etf $CTL 1
	same "$(state $etf state)" stopped
	put $etf $CTL 0
}

# With every level excluded, the tracer sends 15 bytes of sync, the 9 of its core's address, and no more.
guest_trace_waits_for_a_flush() {
	local before tries=0

	taskset -pc 0 $BASHPID
	put $etm $VICTLR 0x700201
	start_tmc $etf 0
	put $etm $PRGCTLR 1
	same "$(get $etf $CBUFLEVEL)" 0
	stop_tmc $etf
	# The stop waits for a core that is traced and has an interrupt to take.
	until (($(get $etf $STS) & 4)); do holds "++tries < 100"; done
	same "$(get $etf $CBUFLEVEL) $(get $etf $RRD)" '8 33'
	put $etm $PRGCTLR 0

	before=$(statistic $etf discarded)
	put $etm $PRGCTLR 1
	put $etm $PRGCTLR 0
	same $(($(statistic $etf discarded) - before)) 24
	breaks 'read only in part' put $etf $CTL 0
}

# level_after_flush COMPLETE: of a running ETF, in words.
level_after_flush() {
	vboard-ctl set complete-flush "$1"
	start_tmc $etf 1
	put $etm $PRGCTLR 1
	put $etm $PRGCTLR 0
	put $etf $FFCR "$FORMAT | $FLUSH"
	same "$(polls 1 $etf $FFCR $FLUSH)" 0
	get $etf $CBUFLEVEL
	put $etf $CTL 0
}

guest_flush_leaves_a_frame_inside() {
	same "$(level_after_flush 1) $(level_after_flush 0)" '8 4'
	put $etm $VICTLR 0x600201
}

# Print how many bytes the tracer sends for some user code.
bytes_traced() {
	local before

	before=$(statistic $etm bytes)
	put $etm $PRGCTLR 1
	run_traced_code
	put $etm $PRGCTLR 0
	echo $(($(statistic $etm bytes) - before))
}

# perf has no way to ask for this.
guest_exclude_range() {
	put $etm $ACATR1 0 64
	put $etm $VIIECTLR 0x10000
	holds "$(bytes_traced) > 10000"
	put $etm $ACVR1 0xffffffffffff 64
	same "$(bytes_traced)" 24
	put $etm $VIIECTLR 0
}

# The two make one counter of 32 bits, and nothing is traced until that runs out.
guest_chained_counters_keep_their_values() {
	local first

	put $etm $RSCTLR2 0x20002
	put $etm $VICTLR 0x600202
	set_counter 0 "$SELF | $ALWAYS" 0xffff
	set_counter 1 "$CHAIN | $NEVER" 0xffff
	same "$(bytes_traced)" 24
	first=$(get $etm $CNTVR0+4)
	holds "$first < 0xffff - 10"
	same "$(bytes_traced)" 24
	holds "$(get $etm $CNTVR0+4) < $first - 10"
	put $etm $CNTVR0+4 1
	holds "$(bytes_traced) > 10000"
	same "$(get $etm $CNTVR0+4)" 0

	# A reload beats a decrement.
	set_counter 1 "$ALWAYS << 8 | $ALWAYS" 7
	same "$(bytes_traced) $(get $etm $CNTVR0+4)" '24 7'
}

# ends_in FROM RESET EVENTS...: print the sequencer's state after a run with those three TRCSEQEVRs.
ends_in() {
	put $etm $SEQSTR "$1"
	put $etm $SEQRSTEVR "$2"
	put $etm $SEQEVR0 "$3"
	put $etm $SEQEVR0+4 "$4"
	put $etm $SEQEVR0+8 "$5"
	put $etm $PRGCTLR 1
	taskset 1 true
	put $etm $PRGCTLR 0
	get $etm $SEQSTR
}

guest_sequencer() {
	local forward=$ALWAYS back=$((ALWAYS << 8)) pair=0x81

	put $etm $RSCTLR2 0x20080
	same "$(ends_in 0 $NEVER $forward $forward 0) $(bytes_traced)" '2 24'
	same "$(ends_in 1 $NEVER 0 "$forward | $back" $forward)" 3
	holds "$(bytes_traced) > 10000"
	same "$(ends_in 3 $NEVER 0 $back $back)" 1
	same "$(ends_in 3 $ALWAYS $forward $forward $forward)" 0

	# The pair is "not in state 3, and counter 0 at zero", and then its inverse.
	put $etm $RSCTLR2 0x120080
	put $etm $RSCTLR3 0x20001
	set_counter 0 $NEVER 0
	same "$(ends_in 0 $NEVER $pair 0 0)" 1
	put $etm $RSCTLR2 0x320080
	same "$(ends_in 0 $NEVER $pair 0 0)" 0
	put $etm $VICTLR 0x600201
}

# overflows_with STALLCTLR: print how often some user code overflows the FIFO.
overflows_with() {
	local before

	before=$(statistic $etm overflows)
	put $etm $STALLCTLR "$1"
	bytes_traced >/dev/null
	echo $(($(statistic $etm overflows) - before))
}

guest_slow_bus_overflows_or_stalls() {
	vboard-ctl set bandwidth 50
	holds "$(overflows_with 0x00c) > 100" "$(overflows_with 0x100) > 100"
	same "$(state $etm stalled-cycles)" 0
	same "$(overflows_with 0x104) $(overflows_with 0x10c)" '0 0'
	holds "$(state $etm stalled-cycles) > 100000"
	vboard-ctl set bandwidth 0
	same "$(overflows_with 0)" 0
}

guest_full_software_fifo_pushes_back() {
	local before

	before=$(statistic $etm overflows)
	start_tmc $etf 1
	put $etm $PRGCTLR 1
	run_traced_code
	put $etm $PRGCTLR 0
	holds "$(statistic $etm overflows) > before"
	same "$(get $etf $RRD)" 33
	polls 3 $etf $RRD 0 >/dev/null
	holds "$(get $etf $CBUFLEVEL) >= 0x3ff0"
	stop_tmc $etf
	same "$(state $etf state) $(polls 1 $etf $FFCR $FLUSH)" 'running 64'
	put $etf $CTL 0
	same "$(polls 2 $etm $STATR 1)" '0 1'
}

guest_running_tpiu_stalls_the_bus() {
	put $last_funnel 0 0x301
	start_tmc $etf 2
	put $etm $PRGCTLR 1
	run_traced_code
	put $etm $PRGCTLR 0
	same "$(statistic $replicator bytes)" 0
	breaks 'StopFl' put $tpiu $FFCR "$STOP | $FLUSH"
	same "$(state $tpiu state)" running
	put $tpiu $FFCR "$STOP | $FLUSH"
	holds "$(statistic $tpiu discarded) > 60000"
	same "$(polls 2 $etm $STATR 1)" '0 1'
}

guest_dma_must_stay_in_ram() {
	put $etr $DBALO 0x1000
	put $etr $RWP 0x1800
	start_tmc $etr 0
	put $etm $PRGCTLR 1
	run_traced_code
	put $etm $PRGCTLR 0
	[[ $(vboard-ctl violations) == *'DMA write outside RAM, at 0x1000' ]] || fail "no violation"
	same "$(polls 2 $etr $STS 0x24)" '32 36'
	put $etr $CTL 0

	put $etr $AXICTL 0x80
	breaks 'DMA read outside RAM' put $etr $CTL 1
	put $etr $CTL 0
	put $etr $DBALO "$(zero_page)"
	breaks 'bad scatter-gather entry' put $etr $CTL 1
	put $etr $CTL 0
}

guest_integration_mode_needs_a_reset() {
	same "$(get $etf $CTL)" 1
	breaks 'in integration mode while running' put $etf $ITCTRL 1
	put $etf $CTL 0
	put $etf $ITCTRL 1
	put $etf $ITCTRL 0
	breaks 'no reset since integration mode' start_tmc $etf 0
	put $etf $CTL 0
}

guest_ctl_counts_only_the_components() {
	local before

	before=$(vboard-ctl stats | sed -n 's/^mmio.total //p')
	vboard-ctl state >/dev/null
	get $etf $LSR >/dev/null
	same "$(vboard-ctl stats | sed -n 's/^mmio.total //p')" $((before + 1))
}

guest_debugger_is_left_alone() {
	local funnel=0x220c0000

	put $funnel $LAR $KEY
	put $funnel $CLAIMSET 2
	refuses 2 'a debugger would not take it' vboard-ctl fault funnel@220c0000 debugger
	put $funnel $CLAIMCLR 2
	vboard-ctl fault funnel@220c0000 debugger
	breaks 'while a debugger has it' put $funnel 0 0x300
	same "$(get $funnel $CLAIMCLR)" 1
	vboard-ctl repair
}

guest_ctl_refuses_bad_input() {
	refuses 2 usage vboard-ctl
	refuses 2 usage vboard-ctl stats now
	refuses 2 'unknown setting' vboard-ctl set speed 1
	refuses 2 'takes a number' vboard-ctl set settle -1
	refuses 2 'takes a number' vboard-ctl set funnel-stall 2
	refuses 2 "no component with registers is called 'etm'" vboard-ctl fault etm dead
	refuses 2 'it can have debugger stuck-ready stuck-flush abort hang' vboard-ctl fault etf@20010000 bus-error
	refuses 2 'there are user, kernel, all and masks' vboard-ctl record start /tmp/record both
	refuses 1 'shared directory' vboard-ctl record start "$spool/record"
	refuses 1 'no record is running' vboard-ctl record stop
}
