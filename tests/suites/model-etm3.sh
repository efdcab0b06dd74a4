# SPDX-License-Identifier: GPL-2.0
#
# The strictness of the ETMv3 and PTM models, on the board tests/boards/older. The cases
# run in order, and each leaves the hardware as the next expects it.

# shellcheck disable=SC2086,SC2153,SC2154 # the words are numbers, and many come from model.sh
# shellcheck source=/dev/null
. "${BASH_SOURCE[0]%/*}/model.sh"

suite_tags=(ordered)

a15=0x2201c000 a9=0x2201d000 a7=0x2203c000 a8=0x2203d000 a5=0x2203e000 # CPUs 0 to 4

CR=0x000 TRIGGER=0x008 SR=0x010 TSSCR=0x018 TECR2=0x01c TEEVR=0x020 TECR1=0x024
ACVR=0x040 ACTR=0x080 RELOAD=0x140 COUNT_EVENT=0x150 RELOAD_EVENT=0x160 COUNT=0x170
SYNCFR=0x1e0 IDR=0x1e4 TSEVR=0x1f8 TRACEID=0x200 OSLSR=0x304 PIDR0=0xfe0
DOWN=1 BROADCAST=0x100 PROG=0x400 PORT=0x800 TIME=0x10000000 STACK=0x20000000
EXCLUDE=0x1000000 START_STOP=0x2000000 STARTED=4
TRUE=0x6f FALSE=0x406f RANGE0=0x10 COUNTER0=0x40 ANY_MODE=1 USER_MODE=0x2801

wake() {
	put $1 $LAR $KEY
	put $1 $OSLAR 0
	put $1 $CR $PROG
	put $1 $CR "$PROG | $PORT"
}

# program TRACER TYPE: one range of all addresses, with that access type.
program() {
	put $1 $TRIGGER $FALSE
	put $1 $TEEVR $TRUE
	put $1 $TECR1 1
	put $1 $TECR2 0
	put $1 $TRACEID 0x10
	put $1 $ACVR 0
	put $1 "$ACVR + 4" 0xffffffff
	put $1 $ACTR $2
	put $1 "$ACTR + 4" $2
}

start() { put $1 $CR "$(get $1 $CR) & ~$PROG"; }
stop() { put $1 $CR "$(get $1 $CR) | $PROG"; }

# refused TRACER OFFSET VALUE TEXT: starting with that setting breaks a rule.
refused() {
	local old

	old=$(get $1 "$2")
	put $1 "$2" "$3"
	breaks "$4" start $1
	same "$(state $1 enabled)" 0
	stop $1
	put $1 "$2" $old
}

# Print how many bytes the Cortex-A7's tracer sends for a program that has its CPU to itself.
sent() {
	local before

	taskset -pc 0 $BASHPID >/dev/null
	before=$(statistic $a7 bytes)
	start $a7
	taskset -c 2 loop 20000 >/dev/null
	stop $a7
	echo $(($(statistic $a7 bytes) - before))
}

guest_identities() {
	local block

	vboard-ctl set settle 0
	vboard-ctl set funnel-stall 0
	same "$(get $a15 $OSLSR) $(get $a9 $OSLSR)" '10 0'
	breaks 'under the OS lock' get $a15 $IDR
	breaks 'while locked' put $a15 $OSLAR 0
	for block in $a15 $a7 $a5; do
		put $block $LAR $KEY
		put $block $OSLAR 0
	done
	same "$(for block in $a15 $a9 $a7 $a8 $a5; do
		printf '%x:%x '  "$(get $block $PIDR0)" $(($(get $block $IDR) >> 4 & 0xff))
	done)" '5f:31 50:30 56:25 21:23 55:25 '
	same "$(get $a15 $CR) $(get $a15 $SR) $(get $a15 $SYNCFR)" "$((PROG | DOWN)) 2 1024"
}

guest_powered_down() {
	breaks 'ETMTRACEIDR written while ETMCR has it powered down' put $a15 $TRACEID 1
	put $a15 $CR $TIME
	same "$(get $a15 $CR)" $((PROG))
}

tags_missing_options_read_as_zero=(quick)
guest_missing_options_read_as_zero() {
	local block

	same "$(for block in $a15 $a9 $a7; do
		wake $block
		put $block $CR "$PROG | $PORT | $TIME | $STACK"
		printf '%x ' "$(get $block $CR)"
		put $block $CR "$PROG | $PORT"
	done)" '30000400 400 10000c00 '
	breaks 'no writable register' put $a7 "$ACVR + 4 * 8" 0
}

guest_bad_settings() {
	breaks 'ETMTRACEIDR never programmed' start $a7
	stop $a7
	program $a7 $USER_MODE
	program $a15 $USER_MODE
	program $a9 $ANY_MODE
	refused $a7 $TRACEID 0 'reserved trace ID'
	refused $a7 $CR $PROG 'without selecting its port'
	refused $a7 $CR "$PROG | $PORT | 4" 'data trace is not modelled'
	refused $a7 $CR "$PROG | $PORT | $TIME" 'ETMTSEVR never programmed'
	refused $a7 $TECR1 "1 | $START_STOP" 'ETMTSSCR never programmed'
	refused $a7 $TECR1 2 'ETMACVR2 never programmed'
	refused $a7 $TECR1 0x10 'ETMACVR8 in use, which it lacks'
	refused $a7 $TEEVR $COUNTER0 'ETMCNTRLDVR0 never programmed'
	refused $a7 $TEEVR 0x50 'resource 0x50 is not modelled'
	refused $a7 $TRIGGER $TRUE 'triggers are not modelled'
	refused $a7 $ACTR $ANY_MODE 'different ETMACTRs'
	refused $a15 $CR "$PROG | $BROADCAST | $STACK" 'both branch broadcast and the return stack'
	program $a9 0xc01
	breaks 'reserved security level' start $a9
	stop $a9
}

guest_programming_bit_lags() {
	vboard-ctl set settle 3
	start $a15
	same "$(polls 4 $a15 $SR 2)" '2 2 2 0'
	breaks 'ETMTEEVR written while enabled' put $a15 $TEEVR $FALSE
	breaks 'ETMCR written while enabled' put $a15 $CR "$PROG | $STACK"
	breaks 'ETMCR written while not yet idle' put $a15 $CR "$PROG | $DOWN"
	same "$(polls 6 $a15 $SR 2) $(get $a15 $CR) $(get $a15 $TEEVR)" "0 0 0 0 0 2 $((PROG)) $((TRUE))"
	vboard-ctl set settle 0
}

guest_os_lock_stops_it() {
	start $a15
	put $a15 $OSLAR $KEY
	same "$(state $a15 enabled)" 0
	breaks 'under the OS lock' get $a15 $SR
	put $a15 $OSLAR 1
	same "$(state $a15 enabled)" 1
	stop $a15
}

# With nothing to trace, it sends the 6 bytes of an A-sync.
guest_trace_enable() {
	local all

	all=$(sent)
	holds "$all > 20000"
	put $a7 $TEEVR "4 << 14 | $RANGE0 << 7 | $RANGE0"
	same "$(sent)" 6
	put $a7 $TEEVR $TRUE

	put $a7 $TECR1 "1 | $START_STOP"
	put $a7 $SR $STARTED
	put $a7 $TSSCR 0
	same "$(sent)" 6
	put $a7 $SR $STARTED
	holds "$(sent) > $all * 9 / 10"

	program $a7 $ANY_MODE
	put $a7 $TECR1 "1 | $EXCLUDE"
	same "$(sent)" 6
	program $a7 $USER_MODE
}

# The program runs over 100000 instructions, and a timestamp has at least two bytes.
guest_a_counter_paces_timestamps() {
	local few many

	put $a7 $CR "$PROG | $PORT | $TIME"
	put $a7 $TSEVR $FALSE
	few=$(sent)
	put $a7 $RELOAD 199
	put $a7 $COUNT 199
	put $a7 $COUNT_EVENT $TRUE
	put $a7 $RELOAD_EVENT $COUNTER0
	put $a7 $TSEVR $COUNTER0
	many=$(sent)
	note "$few bytes, and $many with the counter"
	holds "$many > $few + 2 * 100000 / 200"
}

guest_overflow_shows_in_the_status() {
	vboard-ctl set funnel-stall 1
	sent >/dev/null
	same "$(polls 1 $a7 $SR 3) $(statistic $a7 overflows) $(state $a7 state)" '1 1 draining'
	vboard-ctl set funnel-stall 0
	same "$(polls 2 $a7 $SR 2)" '0 2'
}

guest_stuck_idle() {
	vboard-ctl fault etm@2203c000 stuck-idle
	same "$(polls 1 $a7 $SR 2)" 0
	vboard-ctl repair
	same "$(polls 1 $a7 $SR 2)" 2
}

# cycle_cpu N
cycle_cpu() {
	echo 0 >/sys/devices/system/cpu/cpu$1/online
	echo 1 >/sys/devices/system/cpu/cpu$1/online
}

guest_power_goes_with_the_cpu() {
	same "$(polls 2 $a7 $PDSR 3)" '3 1'
	put $a7 $PDCR 8
	cycle_cpu 2
	same "$(get $a7 $PDSR) $(get $a7 $TRACEID)" '1 16'
	put $a7 $PDCR 0
	cycle_cpu 2
	same "$(get $a7 $PDSR) $(get $a7 $LSR)" '35 3'
	put $a7 $LAR $KEY
	put $a7 $OSLAR 0
	same "$(polls 1 $a7 $CR $DOWN)" 1
	cycle_cpu 1
	same "$(get $a9 $PDSR) $(get $a9 $TRACEID)" '1 16'
}
