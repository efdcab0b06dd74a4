# SPDX-License-Identifier: GPL-2.0
#
# Broken hardware, on a Juno. The runner checks the unwinding, and the model that a debugger's
# component is left alone.

# shellcheck source=/dev/null
. "${BASH_SOURCE[0]%/*}/../lib/faults.sh"

declare -A node=([etm0]=etm@23040000 [etm1]=etm@22040000 [etm3]=etm@23140000 [tmc_etr0]=etr@20070000
	[tmc_etf0]=etf@20010000 [funnel0]=funnel@20040000 [replicator0]=replicator@20120000)

# For each fault: its counter, and its message.
declare -A outcome=(
	[stuck-idle]='timeout does not become idle'
	[stuck-ready]='timeout does not become ready'
	[stuck-flush]='timeout does not finish a flush'
	[bus-error]='bus_error bus error while writing trace to memory'
	[overflow]='overflow its FIFO overflowed: the bus or the sink is too slow'
	[forbidden]='busy firmware or a fuse forbids it to trace (TRCAUTHSTATUS)'
	[dead]='timeout does not answer as an ETMv4'
)

variants_in_a_recording=(
	etm1,{stuck-idle,overflow,forbidden,dead},tmc_etr0,-d
	tmc_etr0,{stuck-ready,stuck-flush,bus-error},tmc_etr0,{-d,--per-thread}
	tmc_etf0,{stuck-ready,stuck-flush},tmc_etf0,-d
	tmc_etf0,stuck-ready,tmc_etr0,-d
)
tags_in_a_recording=(coverage:etm1,{stuck-idle,overflow},tmc_etr0,-d
	coverage:tmc_etr0,stuck-flush,tmc_etr0,--per-thread)
guest_in_a_recording() {
	local words

	IFS=, read -ra words <<<"$1"
	watched user break_and_mend "${words[@]}"
}

host_in_a_recording() {
	local component fault

	IFS=, read -r component fault _ <<<"$1"
	has_mended "$component" "${outcome[$fault]}"
}

# The tasks never sleep, so only the timer can notice, and start again. They share the sink.
variants_in_one_slice=(tmc_etr0,bus-error etm1,{forbidden,stuck-idle})
tags_in_one_slice=(coverage:tmc_etr0,bus-error)
guest_in_one_slice() {
	taskset -pc 0 $BASHPID
	open_gate
	watched user fault_from_aside "${node[${1%,*}]}" "${1#*,}"
}

host_in_one_slice() {
	compare perf --allow-gaps
	holds 'gaps > 0' "$(calls perf step) == 7777"
}

variants_before_a_recording=(
	{etm1,tmc_etr0,tmc_etf0,funnel0,replicator0},debugger {etm1,tmc_etr0},forbidden etm1,dead
	{tmc_etr0,tmc_etf0},stuck-ready
)
tags_before_a_recording=(lifetime:etm1,dead lifetime:tmc_etr0,stuck-ready
	coverage:tmc_etr0,{debugger,forbidden})
guest_before_a_recording() {
	local component=${1%,*}

	vboard-ctl fault "${node[$component]}" "${1#*,}"
	case $1 in
	*,debugger) is_refused EBUSY "an external debugger has claimed $component" cpu=1 ;;
	*,stuck-ready) is_refused ETIMEDOUT "$component does not become ready" cpu=1 ;;
	tmc_etr0,forbidden) is_refused ENODEV 'tmc_etr0: firmware or a fuse forbids it to write to memory' cpu=1 ;;
	*) is_refused ENODEV "etm1: ${outcome[${1#*,}]#* }" cpu=1 ;;
	esac
	vboard-ctl repair
	holds "$(events dump cpu=1 "file=$spool/aux" -- taskset -c 1 loop 1000) > 3000"
}

# Our claim tag goes when the CPU powers down, and then a debugger is free to take the tracer.
taken_while_asleep() {
	taskset -pc 0 $BASHPID
	open_gate
	record broken -e cs_etm//u --per-thread taskset -c 1 "${gated[@]}" migrate 5 &
	await 1
	sleep 0.1
	vboard-ctl fault "${node[etm1]}" debugger
	release 1
	wait_all
	same "$(messages)" 'etm1: an external debugger has claimed it'
	works_again
}

tags_debugger_takes_a_sleeping_tracer=(coverage)
guest_debugger_takes_a_sleeping_tracer() {
	watched user taken_while_asleep
}

host_debugger_takes_a_sleeping_tracer() {
	compare broken --allow-gaps
	holds 'gaps > 0'
	is_exact next
}

# CPU 0 is the first that perf opens. Its stand-in lets perf start, and time there is a gap.
variants_one_bad_tracer=(dead,3 forbidden,0)
tags_one_bad_tracer=(coverage:dead,3)
not_on_one_bad_tracer=(soc600)
guest_one_bad_tracer() {
	local fault=${1%,*} cpu=${1#*,} all='0 1 2 3 4 5' others
	local reason="etm$cpu: ${outcome[$fault]#* }"

	others=$(xargs <<<"${all/$cpu/}")
	vboard-ctl fault "${node[etm$cpu]}" "$fault"
	reload
	same "$(listed_cpus) $(messages)" "$others $reason, so CPU$cpu cannot be traced"
	is_refused ENODEV "$reason" "cpu=$cpu"
	taskset -pc "${others// /,}" $BASHPID
	watched user with_a_bad_tracer "$cpu"
	same "$(messages | sort -u)" "$reason; time on CPU$cpu will be a gap"
	contains "$(reasons)" "notice $fault $cpu - etm$cpu" "gap $fault $cpu"

	vboard-ctl repair
	online 0 "$cpu"
	online 1 "$cpu"
	same "$(listed_cpus) $(messages)" "$all "
}

with_a_bad_tracer() {
	record elsewhere -e cs_etm//u migrate 10
	record everywhere -e cs_etm//u taskset -c 0-5 migrate 12
	record thread -e cs_etm//u --per-thread migrate 10
}

host_one_bad_tracer() {
	is_exact elsewhere
	holds 'cpus == 5'
	same "$(calls elsewhere step)" 2000
	is_exact thread
	compare everywhere --allow-gaps
	holds 'records_partial > 0'
	same "$(calls everywhere step)" 2000
}

guest_all_tracers_bad() {
	local etm

	for etm in "$devices"/etm[0-9]*; do
		vboard-ctl fault "etm@$(basename "$(readlink -f "$etm/..")" .etm)" forbidden
	done
	same "$(events open cpu=1) $(events open)" 'ENODEV ENODEV'
	vboard-ctl repair
}

# The module cannot free the memory of an ETR that has not stopped when it is unloaded.
abandoned_mark=/run/etr-memory-abandoned

# The fault outlasts the recording that it broke, and is there when the driver next looks.
variants_mended_late=(
	etm1,{forbidden,dead,stuck-idle},{reload,hotplug}
	tmc_etr0,{bus-error,stuck-flush,stuck-ready},reload
	tmc_etf0,{stuck-flush,stuck-ready},reload
)
tags_mended_late=(coverage:etm1,forbidden,hotplug)
guest_mended_late() {
	local component fault step all

	all=$(listed_cpus)
	IFS=, read -r component fault step <<<"$1"
	taskset -pc 0 $BASHPID
	events dump cpu=1 "file=$spool/aux" -- taskset -c 1 vboard-ctl fault "${node[$component]}" "$fault"
	case $step in
	reload)
		reload
		[[ $component,$fault != tmc_etr0,stuck-* ]] || touch "$abandoned_mark"
		;;
	hotplug)
		online 0 1
		online 1 1
		;;
	esac
	vboard-ctl repair
	[[ $fault != @(forbidden|dead) ]] || same "$(listed_cpus)" "${all/ 1 / }"
	trace -e cs_etm//u --per-thread taskset -c 1 loop 5000
	same "$(listed_cpus)" "$all"
}

host_mended_late() {
	is_exact perf
}

# Print the bytes that are mapped for the ETR to write.
mapped_for_the_etr() {
	local size total=0

	while read -r size; do
		total=$((total + 0x$size))
	done < <(sed -n 's/.*20070000.etr .* L=\([0-9a-f]*\) .*DMA_FROM_DEVICE.*/\1/p' /sys/kernel/debug/dma-api/dump)
	echo $total
}

# Its own 4 MiB and the ring's 1 MiB, however often the user maps another.
variants_memory_is_kept_until_the_etr_stops=(recording unloading)
tags_memory_is_kept_until_the_etr_stops=(lifetime:unloading)
not_on_memory_is_kept_until_the_etr_stops=(soc600)
guest_memory_is_kept_until_the_etr_stops() {
	local abandoned

	needs_debug_kernel
	abandoned=$(mapped_for_the_etr)
	[[ -e $abandoned_mark ]] || same "$abandoned" 0
	holds 'abandoned <= 5 << 20'
	events remap -- vboard-ctl fault "${node[tmc_etr0]}" stuck-ready
	same "$(mapped_for_the_etr)" $((abandoned + (5 << 20)))
	vboard-ctl repair
	case $1 in
	recording) holds "$(events dump "file=$spool/aux" -- loop 1000) > 3000" ;;
	unloading) reload ;;
	esac
	same "$(mapped_for_the_etr)" "$abandoned"
}

tags_no_unbinding_or_unloading_in_use=(coverage)
guest_no_unbinding_or_unloading_in_use() {
	same "$(find /sys/bus/{amba,platform}/drivers/cs_etm-*/ -name '*bind')" ''
	trace -e cs_etm//u sh -c '! rmmod cs_etm && loop 5000'
}

host_no_unbinding_or_unloading_in_use() {
	is_exact perf
}
