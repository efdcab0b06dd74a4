# SPDX-License-Identifier: GPL-2.0
#
# The strictness of the SoC-600 models, on the board tests/boards/odd600. The cases run
# in order, and each leaves the hardware as the next expects it.

# shellcheck disable=SC2086,SC2153,SC2154 # the words are numbers, and many come from model.sh
# shellcheck source=/dev/null
. "${BASH_SOURCE[0]%/*}/model.sh"

suite_tags=(ordered)

etb=0x20000000 etr=0x20110000 catu=0x20210000 flat=0x20120000 funnel=0x21000000 etm=0x22000000
ram=0xc0000000 input=0x100000

RRPHI=0x038 RURP=0x120 PSCR=0x308 PIDR0=0xfe0
FULL=1 READY=4 MEMERR=0x20 FIFO_2=3 STALL_ON_STOP=0x10
CONTROL=0x000 TRANSLATE=0x004 AXICTRL=0x008 IRQEN=0x00c SLADDR=0x020 INADDR=0x028 STATUS=0x100

# program_etr BLOCK BASE SIZE
program_etr() {
	local reg

	for reg in $AXICTL $DBAHI $RRPHI $RWPHI $BUFWM $STS; do
		put $1 $reg 0
	done
	for reg in $DBALO $RRP $RWP; do
		put $1 $reg $2
	done
	put $1 $RSZ "$3 / 4"
}

# Clear CTL, and wait.
disable_tmc() {
	put $1 $CTL 0
	polls 4 $1 $STS $READY >/dev/null
}

# Some tens of KiB.
send_trace() {
	polls 6 $etm $STATR 1 >/dev/null
	put $etm $PRGCTLR 1
	run_traced_code
	put $etm $PRGCTLR 0
	polls 12 $etm $STATR 1 >/dev/null
}

guest_identity_and_no_lock() {
	same "$(for block in $etb $etr $catu $funnel; do printf '%x ' "$(get $block $PIDR0)"; done)" 'e9 e8 ee eb '
	put $etr $LAR 0
	put $etr $AXICTL 0xffffffff
	holds "$(get $etr $LSR) == 0" "$(get $etr $AXICTL) == 0xf0f3f" "$(get $etr $DEVID) >> 24 & 1" \
		"$(get $etr $PSCR) == 10"

	put $etm $LAR $KEY
	put $etm $OSLAR 0
	program_etm
	put $funnel 0 0x301
}

tags_software_sets_the_pointers=(quick)
guest_software_sets_the_pointers() {
	put $etb $BUFWM 0
	breaks 'without setting RRP and RWP' start_tmc $etb 1
	disable_tmc $etb

	program_etr $flat $ram 0x1000
	put $flat $RWP "$ram + 0x1000"
	breaks 'a pointer outside its buffer' start_tmc $flat $FIFO_2
	put $flat $RWP "$ram + 0x100"
	start_tmc $flat $FIFO_2
	same "$(get $flat $CBUFLEVEL)" $((0x100 / 4))
	disable_tmc $flat
	same "$(get $flat $RWP)" $((ram + 0x100))
	breaks 'without setting RRP and RWP' put $flat $CTL 1

	program_etr $flat $ram 0x1000
	put $flat $STS $FULL
	start_tmc $flat $FIFO_2
	same "$(get $flat $CBUFLEVEL)" $((0x1000 / 4))
	disable_tmc $flat
	holds "$(get $flat $STS) & FULL"
}

guest_fifo_pushes_back_until_it_is_freed() {
	program_etr $flat $ram 0x1000
	start_tmc $flat $FIFO_2
	breaks 'more than has reached memory' put $flat $RURP 16
	send_trace
	same "$(state $flat level) $(statistic $flat overflows) $(state $etm state)" '4096 0 draining'
	breaks 'RWP read while running' get $flat $RWP
	breaks 'RRD read in software-fifo-2' get $flat $RRD
	breaks 'whole number of memory words up to 1 MiB' put $flat $RURP 0x100010

	stop_tmc $flat
	same "$(polls 12 $flat $STS $READY | tr -d '0 ')" ''
	put $flat $RURP 0x800
	contains "$(polls 12 $flat $STS $READY)" $READY
	same "$(get $flat $RRP)" $((ram + 0x800))
	disable_tmc $flat
}

tags_interrupt_follows_full=(quick)
guest_interrupt_follows_full() {
	program_etr $flat $ram 0x1000
	put $flat $BUFWM '0x800 / 4'
	start_tmc $flat $FIFO_2
	same "$(state $flat interrupt)" 0
	send_trace
	same "$(state $flat interrupt)" 1
	stop_tmc $flat
	put $flat $RURP 0xc00
	contains "$(polls 12 $flat $STS $READY)" $READY
	put $flat $RURP 0x400
	same "$(polls 1 $flat $STS $FULL) $(state $flat interrupt)" '0 0'
	disable_tmc $flat
}

guest_stall_on_stop() {
	local before

	program_etr $flat $ram 0x1000
	start_tmc $flat $STALL_ON_STOP
	stop_tmc $flat
	contains "$(polls 12 $flat $STS $READY)" $READY
	before=$(statistic $flat bytes)
	send_trace
	same "$(statistic $flat bytes) $(state $etm state)" "$before draining"
	disable_tmc $flat
	holds "$(statistic $flat bytes) > before"
}

# Run the ETR over the second MiB of input, for SIZE bytes. Print STS.MemErr and the CATU's STATUS.
write_through() {
	program_etr $etr $((2 * input)) "$1"
	start_tmc $etr 0
	send_trace
	disable_tmc $etr
	printf '%#x %#x\n' $(($(get $etr $STS) & MEMERR)) "$(get $catu $STATUS)"
}

guest_catu_is_programmed_only_when_ready() {
	local reg

	put $catu $TRANSLATE 1
	breaks 'never programmed' put $catu $CONTROL 1
	breaks 'INADDRLO misaligned' put $catu $INADDR 0x1000
	for reg in $AXICTRL $IRQEN "$SLADDR + 4" "$INADDR + 4"; do
		put $catu "$reg" 0
	done
	put $catu $SLADDR $ram
	put $catu $INADDR $input
	put $catu $CONTROL 1
	breaks 'written while enabled' put $catu $TRANSLATE 0
	put $catu $CONTROL 0
	breaks 'written while not ready' put $catu $TRANSLATE 0
	same "$(polls 3 $catu $STATUS 0x100)" '0 256 256'
	breaks 'DMA while it is disabled' write_through 0x1000
}

# The first table has only a link, and the second maps two pages, in reverse.
guest_catu_follows_its_tables() {
	put $ram '511 * 8' "$ram + 0x1001" 64
	put $ram 0x1000 "$ram + 0x5001" 64
	put $ram 0x1008 "$ram + 0x3001" 64
	put $ram 0x1010 0 64
	put $ram 0x3000 0
	put $ram 0x5000 0
	put $catu $CONTROL 1
	same "$(write_through 0x2000)" '0 0'
	holds "$(get $ram 0x3000) && $(get $ram 0x5000)"

	same "$(write_through 0x3000)" '0x20 0x1'
	contains "$(vboard-ctl violations)" 'no translation for 0x202000'
	same "$(write_through 0x2000)" '0x20 0x1'
	put $catu $CONTROL 0
	polls 4 $catu $STATUS 0 >/dev/null
	put $catu $CONTROL 1
	same "$(write_through 0x2000)" '0 0'
}
