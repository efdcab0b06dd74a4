# SPDX-License-Identifier: GPL-2.0
#
# Cross triggers, on Juno r1. Input 4 of cti_cpu1 is etm1's first external output, and cti_sys0 has the
# FLUSHIN of tmc_etr0 on its output 0, and that of tmc_etf0 on 7.
# shellcheck disable=SC2154 # load sets them

# shellcheck source=/dev/null
. "${BASH_SOURCE[0]%/*}/../lib/sysfs.sh"

declare -A flush_input=([tmc_etr0]=0 [tmc_etf0]=7)

forget() {
	turn_off
	put 1 cti_{cpu1,sys0}/channels/chan_xtrigs_reset etm1/reset
	put 0 tmc_et{r0,f0}/stop_on_flush
}

# Print all that a script can read of two CTIs, after each of a row of writes.
try_writes() {
	local setting

	cd "$devices" || return
	# Linux's driver does not keep these types in the order of their triggers.
	grep . cti*/{ctmid,nr_trigger_cons,triggers*/*} | grep -v sys0/triggers1/out_types
	readlink cti*/connections/*[0-9] {etm1,tmc_etr0}/connections/cti* | sed 's,.*/,,'
	find cti_{cpu1,sys0}/ -type f ! -path '*/power/*' ! -name 'waiting*' -printf '%p %m\n' | sort
	cd cti_cpu1 || return
	for setting in 'channels/trigin_attach 0 4' 'channels/trigout_attach 1 5' 'channels/trigout_attach 1 0' \
		'channels/trigin_attach 4 4' 'channels/trigin_attach 0 3' 'enable 1' 'channels/chan_gate_disable 2' \
		'channels/chan_set 1' 'channels/chan_xtrigs_sel 1' 'regs/inout_sel 5' 'channels/chan_clear 1' \
		'channels/chan_pulse 1' 'regs/outen 0x4' 'regs/appset 0x4' 'regs/appclear 0x4' 'regs/intack 0xff' \
		'regs/gate 0x3' 'channels/chan_gate_enable 3' 'channels/trigin_detach 0 4' 'channels/chan_set 5' \
		'channels/trigout_detach 2 5' 'enable 0' 'channels/chan_xtrigs_reset 1'; do
		echo "${setting#* }" 2>/dev/null >"${setting%% *}" || echo -n 'refused '
		echo "$setting: $(grep '' enable channels/{chan_{inuse,free,gate_enable,xtrigs_{sel,in,out}},trigout_filtered} \
			regs/{inen,outen,gate,appset} | sed 's,^.*/,,' | xargs)"
		[[ $(<enable) == 0 ]] || grep . regs/{trigout,chout}status
	done
}

tags_files_answer_as_on_mainline=(quick)
guest_files_answer_as_on_mainline() {
	stay_awake
	on_driver cs_etm try_writes >ours
	on_driver mainline try_writes >theirs
	diff ours theirs
	holds "$(wc -l <ours) > 150"
}

tags_each_refusal_has_a_reason=(coverage)
guest_each_refusal_has_a_reason() {
	(try_writes) >answers
	same "$(grep -c ^refused answers) $(reasons | grep -c ^refusal)" '4 4'
	contains "$(messages)" 'cti_cpu1 has no channel 4: it has 4' 'nothing is wired to input 3 of cti_cpu1'
}

# stop_at_syncfs SINK RANGE: trace that range, and have the system call stop the sink. CPU 1 idles before that.
stop_at_syncfs() {
	put 1 etm1/reset
	put 0 etm1/addr_idx
	put "$2" etm1/addr_range
	put 2 etm1/addr_idx etm1/res_idx etm1/event
	put "$(awk '$3 == "__arm64_sys_syncfs" { print $1 }' /proc/kallsyms)" etm1/addr_single
	put 0x40004 etm1/res_ctrl
	put '0 4' cti_cpu1/channels/trigin_attach
	put "0 ${flush_input[$1]}" cti_sys0/channels/trigout_attach
	put 1 "$1/stop_on_flush"
	vboard-ctl record start run.rec user
	turn_on "$1" 1
	trap forget EXIT
	taskset -c 1 loop 3000
	vboard-ctl record stop
	sleep 0.1
	taskset -c 1 sync -f /tmp
	taskset -c 1 loop 3000
	turn_off
	take "$1"
	hand_over
}

variants_stops_a_sink=(tmc_etr0:cs_etm tmc_etf0:cs_etm tmc_etr0:mainline)
tags_stops_a_sink=(kallsyms latest:tmc_etr0:mainline coverage:tmc_etr0:cs_etm idle:tmc_etr0:cs_etm coverage:tmc_etf0:cs_etm)
only_on_stops_a_sink=(latest:tmc_etr0:mainline)
host_stops_a_sink() {
	guest on_driver "${1#*:}" stop_at_syncfs "${1%:*}" "$(range_of loop spin)"
	is_exact raw --raw tracers.data --range "$(symbol loop spin)"
	holds 'instructions_decoded > 15000'
}

# Reading the capture stops the sink and starts it again, which must wait for a sink that is slow to stop.
variants_sink_fails_to_stop=(tmc_etr0,stuck-flush tmc_etf0,stuck-ready)
tags_sink_fails_to_stop=(coverage)
guest_sink_fails_to_stop() {
	local sink=${1%,*}
	local -A nodes=([tmc_etr0]=etr@20070000 [tmc_etf0]=etf@20010000)
	local -A reports=([stuck-flush]='does not finish a flush' [stuck-ready]='does not become ready')

	stay_awake
	put 1 "$sink/stop_on_flush"
	turn_on "$sink" 1
	trap forget EXIT
	vboard-ctl set settle 50
	vboard-ctl fault "${nodes[$sink]}" "${1#*,}"
	take "$sink"
	contains "$(messages)" "$sink: ${reports[${1#*,}]}"
	vboard-ctl repair
	sleep 0.1
	rm "$spool/raw.data"
	taskset -c 1 loop 3000
	turn_off
	take "$sink"
	holds "$(stat -c %s "$spool/raw.data") > 10000"
}

tags_never_halts_a_core=(coverage)
guest_never_halts_a_core() {
	put 0 cti_cpu1/channels/trig_filter_enable cti_cpu1/regs/inout_sel
	put_is_refused '0 0' cti_cpu1/channels/trigout_attach Invalid 'output 0 of cti_cpu1 would halt a core'
	put_is_refused 1 cti_cpu1/regs/outen Invalid 'output 0 of cti_cpu1 would halt a core'
	put 1 cti_cpu1/channels/trig_filter_enable
}

# The model's debugger halts its core on channel 3.
tags_leaves_a_debugger_alone=(coverage)
guest_leaves_a_debugger_alone() {
	stay_awake
	trap 'vboard-ctl repair; put 0 cti_cpu1/enable; forget' EXIT
	vboard-ctl fault cti@22120000 debugger
	put_is_refused 1 cti_cpu2/enable busy 'cti_cpu2'
	put 1 cti_cpu1/enable
	put_is_refused '3 4' cti_cpu1/channels/trigin_attach busy 'a debugger uses channel 3 at cti_cpu2'
	put_is_refused 3 cti_cpu1/channels/chan_set busy 'a debugger uses channel 3 at cti_cpu2'
	put_is_refused 8 cti_cpu1/regs/apppulse busy 'a debugger uses channel 3 at cti_cpu2'
	put 2 cti_cpu1/channels/chan_pulse
}

pulse_while_recording() {
	open_gate
	record perf -e cs_etm//u -C 2 "${gated[@]}" taskset -c 2 loop 20000 &
	await 1
	put_is_refused 1 etm1/enable_source busy 'tmc_etr0'
	release 1
	while [[ -e /proc/$! ]]; do
		put 0 cti_sys0/channels/chan_pulse
	done
	wait $!
}

tags_only_a_sole_owner_stops_a_sink=(coverage)
guest_only_a_sole_owner_stops_a_sink() {
	put '0 0' cti_sys0/channels/trigout_attach
	put 1 tmc_etr0/stop_on_flush cti_sys0/enable
	turn_on tmc_etr0 1
	trap 'put 0 cti_sys0/enable; forget' EXIT
	is_refused EBUSY 'tmc_etr0' pid=-1 cpu=2
	put 0 etm1/enable_source
	rm "$spool/tracers.data"
	watched user pulse_while_recording
}

host_only_a_sole_owner_stops_a_sink() {
	is_exact perf
	same "$(calls perf step)" 20000
}
