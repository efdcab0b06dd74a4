# SPDX-License-Identifier: GPL-2.0
#
# The driver on a machine that boots with ACPI. To try a vendor's table, select acpi+sample for it
# in tests/machines.local.

# path_of COMPONENT: print its path in the namespace.
path_of() {
	sed -E 's/_+(\.|$)/\1/g' "$devices/$1/../firmware_node/path"
}

# The plain command, on the first and the last CPU.
tags_first_and_last_cpu=(sample quick)
not_on_first_and_last_cpu=(flawed.asl)
guest_first_and_last_cpu() {
	taskset -pc "0,$(last_cpu)" $BASHPID
	trace -e cs_etm//u -m 4,128K migrate 4 20000
}

host_first_and_last_cpu() {
	is_exact perf
	holds 'cpus == 2' "$(calls perf step) == 4 * 200"
}

only_on_components=(acpi)
tags_components=(quick)
guest_components() {
	local name

	for name in "$devices"/*; do
		echo "${name##*/} $(path_of "${name##*/}")"
	done >found
	diff - found <<-'EOF'
		catu0 \_SB.CATU
		etm0 \_SB.CPU0.ETM0
		etm1 \_SB.CPU1.ETM0
		etm2 \_SB.CPU2.ETM0
		etm3 \_SB.CPU3.ETM0
		funnel0 \_SB.FUN0
		funnel1 \_SB.FUN1
		replicator0 \_SB.REP0
		tmc_etf0 \_SB.ETF0
		tmc_etr0 \_SB.ETR0
		tmc_etr1 \_SB.ETR1
		tpiu0 \_SB.TPIU
	EOF
	same "$(cat "$pmu"/cpu*/default_sink | xargs)" 'tmc_etr0 tmc_etr0 tmc_etr1 tmc_etr1'
}

# One ETR has scatter-gather by ACPI's own property, and the other a CATU.
variants_in_place=(tmc_etr0:1 tmc_etr1:2)
only_on_in_place=(acpi iort.asl)
tags_in_place=(quick:tmc_etr0:1)
guest_in_place() {
	counting "${1%:*}" trace -e cs_etm//u -C "${1#*:}" taskset -c "${1#*:}" loop 200000
}

host_in_place() {
	is_exact perf
	load counters
	holds 'bytes_in_place > 500000'
}

# The timer would come only after a second, so the ETR's interrupt alone keeps it from filling.
only_on_etr_interrupts=(acpi)
guest_etr_interrupts() {
	echo 1 >"$trace_rate"
	taskset -pc 0 $BASHPID
	trace -e cs_etm//u -C 2,3 -m 4,16M taskset -c 2 chrt -f 1 loop 2000000
	awk '/cs_etm-etr/ { print $2 + $3 + $4 + $5 }' /proc/interrupts >interrupts
}

host_etr_interrupts() {
	is_exact perf
	holds 'aux_bytes > 5 << 20' "$(<interrupts) >= 2" "$(<interrupts) < 10"
}

# Each flaw is named once, and nothing is said of a sound table. The driver's own devices go with it.
tags_messages=(quick)
guest_messages() {
	local before

	before=$(echo "$devices"/*)
	rmmod cs_etm
	same "$(find /sys/bus/platform/devices -name 'cs_etm-*')" ''
	messages >/dev/null
	load_module
	messages | sort >said
	same "$(echo "$devices"/*)" "$before"
}

expected_messages() {
	[[ $board == flawed.asl ]] || return 0
	cat <<-'EOF'
		\_SB.CP01.ETM0:out0: ports disagree: \_SB.FUN0:in1 has other numbers for the link; using those of the output
		\_SB.CP02.ETM0:out0: one-way endpoint: \_SB.FUN0:in2 is not in its device's graph; using it anyway
		\_SB.CP03.ETM0:out0: the other end of its link is not a port of a trace component
		\_SB.CP03.ETM0: no sink: its trace ends at \_SB.CP03.ETM0
		\_SB.CP04.ETM0: malformed graph: its _DSD has a bad link
		\_SB.CP04.ETM0: no sink: its trace ends at \_SB.CP04.ETM0
		\_SB.FUN0:in4: the other end of its link is not a port of a trace component
		\_SB.ETM0: missing cpu: a tracer has to lie in its processor's device
		\_SB.ETR1: missing _CCA: without it, the kernel allows no DMA
	EOF
}

host_messages() {
	expected_messages | sort | diff - said
}

# Every TRBE interrupts at its watermark, whichever interrupt it has. The trace is slow, or the timer might see to it all.
only_on_every_trbe_interrupts=(server-4 mixed.asl)
guest_every_trbe_interrupts() {
	local cpu

	for cpu in 0 1 2 3; do
		record perf -e cs_etm//u taskset -c $cpu dd if=/dev/zero of=/dev/null bs=128K count=2000
		holds "$(awk -v column=$((cpu + 2)) '/cs_etm-trbe/ { n += $column } END { print n + 0 }' /proc/interrupts) > 0"
	done
	same "$(grep -c cs_etm-trbe /proc/interrupts)" "$([[ $board == mixed.asl ]] && echo 2 || echo 1)"
	same "$(reasons)" ''
}
