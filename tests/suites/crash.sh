# SPDX-License-Identifier: GPL-2.0
#
# The flight recorder across a crash. Each case boots a board of its own, twice.
# CPU 1 crashes while CPU 0 is busy in the kernel. A variant is BOARD, or BOARD+SINK.
# shellcheck disable=SC2154 # load sets them

# The next functions run in the guest. begin [SINK]: start the recorder, and QEMU's record.
begin() {
	taskset -pc 1 $$ >/dev/null
	cs-etm recorder start ${1:+--sink "$1"}
	insmod crasher.ko
	grep -E ' (panic|vectors|cs_region_write_end|crasher_(call_null|heads|tails))\b' /proc/kallsyms >symbols
	dmesg --console-off
}

start_record() {
	sync
	vboard-ctl record start run.rec kernel
	od -An -tu8 -j8 -N8 /run/vboard-ctl.record | tr -d ' ' >/sys/module/crasher/parameters/token
	echo later >/sys/module/crasher/parameters/crash
	sleep 0.01
}

# crash sysrq|null|hang|FUNCTION
crash() {
	start_record
	if [[ $1 == sysrq ]]; then
		echo c >/proc/sysrq-trigger
	else
		echo 1 >/sys/module/crasher/parameters/cpu
		echo "$1" >/sys/module/crasher/parameters/crash
	fi
	dd if=/dev/zero of=/dev/null bs=1 count=100000
}

# perf_on CPU: that CPU's user code is recorded until the crash.
perf_on() {
	mkfifo /tmp/running
	taskset -c "$1" perf record -o /tmp/perf.data -B -N -e cs_etm//u -C "$1" \
		sh -c 'echo >/tmp/running; while :; do :; done' &
	read -r </tmp/running
}

show='cs-etm recorder show --addresses -n 2000 >shown'

# across_reset BOARD FIRST LATER [OPTION...]
across_reset() {
	local kernel_name=6.12 board=${1%+*} home=$PWD

	[[ " ${*:4} " != *' --kernel '* ]] || kernel_name=$5
	select_kernel "$kernel_name"
	need_crasher
	cp "$crasher" .
	"$top/vboard/run" --icount --board "$(make_board)" --console console --timeout 200 "${@:4}" --after-reset "$3" \
		-- bash -ec "$(declare -f begin start_record crash perf_on); $2"
}

sink_of() {
	[[ $1 != *+* ]] || echo "${1#*+}"
}

address_of() {
	awk -v name="$1" '$3 == name { print $1 }' symbols
}

judge() {
	need_taken
	holds "$(stat -c %s run.rec) < 100000000"
	# The sinks have stopped by then, and the millions of branches that follow work out checksums.
	"$taken" run.rec "$(address_of cs_region_write_end)" "$(address_of panic)" >taken
	python3 "$top/tests/crash/judge.py" shown taken symbols >figures
	load figures
}

last_of_cpu1() {
	sed -n '/^CPU1 /,/^$/p' shown | grep . | tail -n "$1" | sed -E 's/  \(0x.*//; s/\+0x\w+//g' | xargs
}

# CPU 1's list ends in the cause. CPU 0 may have been in the middle of a turn.
ends_in_the_cause() {
	judge
	holds 'cpu1_branches > 1500' 'cpu1_after_cause == 0' 'cpu0_branches > 1500' 'cpu0_turns_missing <= 1'
	same "$(grep -m 1 -o '^CPU[0-9]*' shown)" CPU1
}

variants_sysrq=(juno-r1 juno-r1+tmc_etf0 ete-trbe acpi server-4 soc600 juno-kaslr.dts)
host_sysrq() {
	across_reset "$1" "begin $(sink_of "$1"); crash sysrq" "$show"
	ends_in_the_cause
	contains "$(head -n 1 shown)" 'Panic on CPU1 at ' '(bash): sysrq triggered crash'
	same "$(last_of_cpu1 1)" 'call sysrq_handle_crash -> panic'
	same "$(sed -n 's/.*kernel offset //p' shown)" "$(sed -n 's/.*Kernel Offset: \(0x\w*\).*/\1/p' console | grep . || echo 0x0)"
}

variants_null_call=(juno-r1 ete-trbe acpi)
tags_null_call=(quick:juno-r1)
host_null_call() {
	across_reset "$1" 'begin; crash null' "$show"
	ends_in_the_cause
	contains "$(head -n 1 shown)" 'Oops on CPU1 at ' 'NULL pointer dereference'
	same "$(last_of_cpu1 3)" 'return crasher_wander [crasher] -> crasher_call_null [crasher] call crasher_call_null [crasher] -> 0x0 fault at 0x0'
}

# While perf records, an ETR is drained for the recorder too. The sink's lock is held at the panic.
variants_in_a_drain=(juno-r1 acpi soc600)
host_in_a_drain() {
	across_reset "$1" 'begin; perf_on 0; crash cs_demux_sort' "$show"
	judge
	note "$cpu1_branches branches are shown, and the list ends $((-cpu1_after_cause)) before the call of panic"
	holds 'cpu1_branches >= 32'
	contains "$(<shown)" ': in cs_demux_sort' 'CPU0 was not traced: its tracer is lent'
	# A SoC-400 ETR gets its memory back only by a restart, for which its tracers pause.
	if [[ $1 != soc600 ]] && grep -q 'The trace lacks the cause' shown; then
		contains "$(last_of_cpu1 1)" etm4_pause
	else
		holds 'cpu1_after_cause == 0'
	fi
}

# The recorder drains a TRBE when its CPU powers down. The tracer has to be off by then, so the list ends at its stop.
host_in_its_own_drain_of_a_trbe() {
	across_reset ete-trbe 'begin; start_record; echo 1 >/sys/module/crasher/parameters/cpu
		echo trbe_disable >/sys/module/crasher/parameters/crash; sleep 1' "$show"
	judge
	note "the list ends $((-cpu1_after_cause)) branches before the call of panic"
	contains "$(<shown)" ': in trbe_disable' 'The trace lacks the cause'
	contains "$(last_of_cpu1 1)" etm4_stop
	# The way on through the kprobe takes some 200 branches, and the CPU's last time awake took thousands.
	holds 'cpu1_branches > 1500' 'cpu1_after_cause > -500' 'cpu0_turns_missing <= 1'
}

# Otherwise a TRBE is drained only for perf, which then has that CPU's tracer.
host_in_a_drain_of_a_trbe() {
	across_reset ete-trbe 'begin; perf_on 1; crash trbe_flush' "$show"
	judge
	holds 'cpu0_branches > 1500' 'cpu0_turns_missing <= 1'
	contains "$(<shown)" ': in trbe_flush' 'CPU1 was not traced: its tracer is lent'
}

variants_watchdog=(juno-r1 ete-trbe acpi)
host_watchdog() {
	across_reset "$1" 'begin; crash hang' "$show"
	judge
	note "the last $cpu1_turns_missing turns are missing"
	holds 'cpu1_branches > 1500' 'cpu1_turns_missing < 1024' 'cpu0_branches > 1500' 'cpu0_turns_missing < 1024'
	contains "$(<shown)" 'The machine was reset with no panic' 'Its sink never stopped'
}

# has_salvaged SINK TURNS: each CPU lacks fewer than so many.
has_salvaged() {
	judge
	note "CPU0 lacks $cpu0_turns_missing turns, and CPU1 $cpu1_turns_missing"
	holds 'cpu1_branches > 1500' "cpu1_turns_missing < $2" "cpu0_turns_missing < $2"
	same "$(grep -c 'never stopped' shown || true) $(<devices)" "0 /dev/crash_$1"
}

# The sinks and the links between them keep their state through this board's reset, so only what a tracer still had is missing.
# That is less than 64 bytes, and a turn takes at least two.
variants_sink_outlasts_the_reset=(tmc_etr0 tmc_etf0)
host_sink_outlasts_the_reset() {
	across_reset juno-lasting.dts "begin $1; crash hang" "$show; ls /dev/crash_* >devices"
	has_salvaged "$1" 32
}

# The funnel behind the ETF is closed after this board's reset. So the 256 bytes and one frame that
# the ETF can hold for the ETR are missing too, and its flush does not end.
host_link_does_not_outlast_the_reset() {
	across_reset juno-lasting-tmcs.dts 'begin tmc_etr0; crash hang' "$show; ls /dev/crash_* >devices"
	has_salvaged tmc_etr0 $(((64 + 256 + 16) / 2))
}

host_reset_clears_an_etf() {
	refuses 2 'its sink has RAM of its own, which the reset has cleared' \
		across_reset juno-r1 'begin tmc_etf0; crash hang' 'cs-etm recorder show'
}

# Most of the kernel's code then waits on the disk.
host_small_region() {
	across_reset acpi 'begin; crash null' "$show; du -m /var/lib/cs-etm/code >size" --append reserve_mem=4M:2M:cs_etm
	ends_in_the_cause
	holds "$(cut -f 1 size) > 10"
}

variants_other_kernels=(6.1 latest 6.12-rt 6.12-16k)
host_other_kernels() {
	across_reset juno-r1 'begin; crash null' "$show" --kernel "$1"
	ends_in_the_cause
}

host_no_region() {
	refuses 3 $'Add this to the kernel\'s command line, and reboot:\n    reserve_mem=32M:2M:cs_etm' \
		"$top/vboard/run" --board mini --append reserve_mem=4M:2M:other -- cs-etm recorder start
	refuses 3 'memory-region-names = "tracedata"' "$top/vboard/run" --board mini --kernel 6.1 -- cs-etm recorder start
}

# The later panic, and the boot after it, leave the trace of the oops as it is.
host_oops_that_the_kernel_survives() {
	across_reset juno-r1 'begin; sysctl kernel.panic_on_oops=0; (crash null) || true
		cs-etm recorder show --addresses -n 2000 >earlier; echo c >/proc/sysrq-trigger' "$show"
	cmp earlier shown
	same "$(last_of_cpu1 1)" 'fault at 0x0'
}

# kdump starts its kernel before any panic notifier has run. That kernel has only a shell.
host_kdump() {
	select_kernel 6.12
	need_initrd
	cp "$kernel/Image" "$initrd" .
	across_reset juno-r1 'kexec -c --load-panic Image --initrd=initrd.cpio --command-line="console=ttyAMA0 second"
		begin; crash sysrq' "grep -q second /proc/cmdline && $show" --append crashkernel=512M
	ends_in_the_cause
	same "$(last_of_cpu1 1)" 'call sysrq_handle_crash -> panic'
}

variants_other_outputs=(juno-r1 ete-trbe)
host_other_outputs() {
	local from

	across_reset "$1" 'begin; crash sysrq' "$show; cs-etm recorder show --save saved" --append reserve_mem=4M:2M:cs_etm
	"$top/vboard/cs-etm" recorder show -i saved --addresses -n 2000 | sed 1d | cmp - <(sed 1d shown)
	"$top/vboard/cs-etm" recorder show -i saved --timeline timeline.json --snapshot snapshot
	python3 "$top/tests/answers/events.py" timeline.json panic >stacks
	contains "$(<stacks)" sysrq_handle_crash
	need_lister
	"$lister" -ss_dir snapshot -src_name cpu1 -decode_only -logfilename listed -logfile >/dev/null
	from=$(sed -n 's/.* -> panic  (\(0x\w*\) .*/\1/p' shown)
	contains "$(grep -A 1 -F ":[$(printf %#x $((from + 4)))]" listed)" "range=0x$(awk '$3 == "panic" { print $1 }' symbols):"
}

# The steps of Linux's Documentation/trace/coresight/panic.rst, with Juno's triggers.
mainline_steps() {
	local file

	modprobe coresight-cti
	insmod crasher.ko
	grep -w panic /proc/kallsyms >symbols
	exec 9>/dev/cpu_dma_latency
	printf 0x00000000 >&9
	taskset -pc 1 $$
	echo 1 >/sys/kernel/config/cs-syscfg/configurations/panicstop/enable
	vboard-ctl record start run.rec all
	od -An -tu8 -j8 -N8 /run/vboard-ctl.record | tr -d ' ' >/sys/module/crasher/parameters/token
	pushd /sys/bus/coresight/devices || return
	echo 0 4 >cti_cpu1/channels/trigin_attach
	echo 0 0 >cti_sys0/channels/trigout_attach
	echo resrv >tmc_etr0/buf_mode_preferred
	echo 0x1000000 >tmc_etr0/buffer_size
	for file in tmc_etr0/{stop_on_flush,enable_sink} etm1/enable_source; do
		echo 1 >"$file"
	done
	popd || return
	cat /sys/bus/coresight/devices/etm1/{cpu,mgmt/trc{traceid,config},trcidr/trcidr{0,1,2,8}} >tracers
	sync
	echo c >/proc/sysrq-trigger
}

host_procedure_of_mainline() {
	across_reset juno-r1 "$(declare -f mainline_steps); mainline_steps" 'cat /dev/crash_tmc_etr0 >raw.data' \
		--kernel latest --driver mainline
	compare raw --raw tracers --windows pieces
	# The record goes on to the panic's first line. Without the trigger, the trace would go on beyond that.
	holds 'instructions_decoded > 1000000' 'instructions_executed - instructions_decoded > 1000' \
		'instructions_executed - instructions_decoded < 10000'
}
