# SPDX-License-Identifier: GPL-2.0
#
# Programming a tracer through sysfs and configfs, on Juno r1.
# shellcheck disable=SC2154 # load sets them

# shellcheck source=/dev/null
. "${BASH_SOURCE[0]%/*}/../lib/sysfs.sh"

STARTED=0x8000000 NO_KERNEL=0x40000000 NO_USER=0x80000000 BROADCAST=0x10 CONTEXT=0x40 TIMESTAMPS=0x800

# set_files FILE=VALUE...: of etm1.
set_files() {
	local setting

	for setting; do
		put "${setting#*=}" "etm1/${setting%%=*}"
	done
}

mode() {
	printf 'mode=%#x\n' $((STARTED | $1))
}

# program SCRIPT RANGE PID: as the scripts in the field do.
program() {
	local range=(addr_idx=0 "addr_range=$2")

	set_files reset=1
	case $1 in
	user) set_files "$(mode NO_KERNEL)" ;;
	kernel) set_files "$(mode NO_USER)" ;;
	range) set_files "${range[@]}" ;;
	process) set_files "$(mode CONTEXT)" ctxid_idx=0 "ctxid_pid=$(printf %x "$3")" "${range[@]}" \
		addr_ctxtype=ctxid addr_idx=1 addr_ctxtype=ctxid ;;
	broadcast) set_files "$(mode BROADCAST)" "${range[@]}" bb_ctrl=0x101 ;;
	timestamps) set_files "$(mode TIMESTAMPS)" "${range[@]}" cntr_idx=0 cntrldvr=0x100 cntr_ctrl=0x10001 \
		res_idx=2 res_ctrl=0x20001 event_ts=2 ;;
	esac
}

# run_script SCRIPT RANGE NAME
run_script() {
	local levels=user

	[[ $1 != kernel ]] || levels=kernel
	# Linux's driver does not keep a sysfs session whole through idle.
	stay_awake
	taskset -pc 0 $BASHPID >/dev/null
	open_gate
	"${gated[@]}" taskset -c 1 loop 3000 &
	await 1
	put 0x1000000 tmc_etr0/buffer_size
	program "$1" "$2" $!
	vboard-ctl record start "$3.rec" $levels
	turn_on tmc_etr0 1
	release 1
	wait $!
	[[ $1 == process ]] || turn_off
	vboard-ctl record stop
	# Another process runs the same code, which QEMU does not record.
	taskset -c 1 loop 500
	turn_off
	take tmc_etr0
	put 0x100000 tmc_etr0/buffer_size
	set_files reset=1
	mv "$spool/raw.data" "$3.data"
	mv "$spool/tracers.data" "$3.tracers"
	rm "$spool"/{arrived,released}
}

run_on_both() {
	on_driver cs_etm run_script "$@" ours
	on_driver mainline run_script "$@" theirs
}

variants_same_as_mainline=(user kernel range process broadcast timestamps)
tags_same_as_mainline=(quick:process quick:timestamps)
host_same_as_mainline() {
	local name filter=() counts=()

	guest run_on_both "$1" "$(range_of loop spin)"
	[[ $1 == user || $1 == kernel ]] || filter=(--range "$(symbol loop spin)")
	for name in ours theirs; do
		cp "$name.rec" run.rec
		is_exact "$name" --raw "$name.tracers" "${filter[@]}"
		holds 'instructions_decoded > 15000'
		counts+=("$instructions_decoded")
		same "$((elements_timestamp > 50))" "$([[ $1 == timestamps ]] && echo 1 || echo 0)"
		# Each turn leaves the range and comes back, which takes one address.
		[[ ! ${filter-} ]] || same "$((packets_address_match + packets_address_short + packets_address > 5000))" \
			"$([[ $1 == broadcast ]] && echo 1 || echo 0)"
	done
	note "ours has ${counts[0]} instructions, and mainline's ${counts[1]}"
	# What else runs on the CPU differs from one time to the next.
	[[ ! ${filter-} ]] || same "${counts[@]}"
}

tags_all_at_once=(coverage)
host_all_at_once() {
	guest run_script timestamps "$(range_of loop spin)" raw
	mv raw.rec run.rec
	is_exact raw --raw raw.tracers --range "$(symbol loop spin)"
	holds 'elements_timestamp > 50'
}

# Print what each write does to its file, or the error.
try_writes() {
	local setting

	for setting in reset=1 mode=0x48000850 addr_idx=7 addr_idx=8 addr_range='1000 2000' \
		addr_idx=2 addr_range='2000 1000' addr_range='1000 2000' addr_single=3000 addr_start=3000 \
		addr_ctxtype=ctxid addr_ctxtype=none addr_instdatatype=instr addr_idx=4 addr_single=1234 \
		addr_idx=5 addr_start=5000 addr_idx=6 addr_stop=6000 ctxid_idx=0 ctxid_idx=1 ctxid_pid=1f cntr_idx=1 \
		cntr_idx=2 cntrldvr=ffff cntrldvr=10000 cntr_val=12 cntr_ctrl=10001 res_idx=1 res_idx=3 res_ctrl=220001 \
		res_idx=10 event_ts=2 event_vinst=3 event=0302 bb_ctrl=100 bb_ctrl=101 cyc_threshold=1 cyc_threshold=20 \
		syncfreq=9 seq_idx=2 seq_idx=3 seq_event=0102 seq_state=3 seq_state=4 seq_reset_event=2 mode=many; do
		if set_files "$setting" 2>"$spool/error"; then
			echo "$setting: $(cat "$devices/etm1/${setting%%=*}" 2>/dev/null || true)"
		else
			echo "$setting:$(sed 's/.*://' "$spool/error")"
		fi
	done
	set_files reset=1
	(cd "$devices/etm1" && grep . nr_* nrseqstate num*c)
}

tags_files_answer_as_on_mainline=(quick)
guest_files_answer_as_on_mainline() {
	on_driver cs_etm try_writes >ours
	on_driver mainline try_writes >theirs
	diff ours theirs
}

tags_each_refusal_has_a_reason=(coverage)
guest_each_refusal_has_a_reason() {
	try_writes >answers
	refuses 1 Invalid set_files mode=0xc0000000
	messages >said
	same "$(grep -cE ': (Invalid argument|Operation not permitted)$' answers)" 15
	same "$(reasons | grep -c '^refusal')" 16
	contains "$(<said)" 'etm1/mode with bits 30 and 31 leaves nothing to trace' 'etm1/addr_idx has to be below 0x8'
	set_files mode=0
	turn_on tmc_etr0 1
	contains "$(reasons)" 'notice'
	turn_off
	set_files reset=1
}

syscfg=/sys/kernel/config/cs-syscfg

# As in Arm's AutoFDO tutorial.
tags_strobing_through_configfs=(quick)
guest_strobing_through_configfs() {
	same "$(cat $syscfg/features/strobing/params/{window,period}/value | xargs)" '0x1388 0x2710'
	refuses 1 Invalid bash -c "echo 0 >$syscfg/features/strobing/params/window/value"
	contains "$(messages)" 'window takes a number from 1 to 65535'
	echo 700 >$syscfg/features/strobing/params/window/value
	echo 30 >$syscfg/features/strobing/params/period/value
	trace -e cs_etm/autofdo/u --per-thread loop 50000
	echo 1 >$syscfg/configurations/autofdo/enable
	run_script user '' raw
	reload
}

host_strobing_through_configfs() {
	compare perf --windows pieces
	holds 'instructions_decoded * 25 < instructions_executed' 'instructions_decoded * 40 > instructions_executed'
	same "$(awk 'NR > 1 { print $2 - last } { last = $2 }' pieces | sort | uniq -c | sort -n | awk 'END { print $2 }')" 21000
	mv raw.rec run.rec
	compare raw --raw raw.tracers --windows pieces
	holds 'instructions_decoded > 0' 'instructions_decoded * 15 < instructions_executed'
}
