# SPDX-License-Identifier: GPL-2.0
#
# cs-etm, cs-etm-switch and the selftest on the boards that boot with ACPI.

# shellcheck source=/dev/null
. "${BASH_SOURCE[0]%/*}/../lib/tool.sh"

acpi_devices=/sys/bus/acpi/devices
madt=/sys/firmware/acpi/tables/APIC

shows() {
	contains "$(unwrapped "$(cs-etm topology)")" "$@"
}

tags_healthy=(quick compat)
only_on_healthy=(acpi)
guest_healthy() {
	checked 0 --verbose
	has_table 'tmc_etr0 tmc_etr1 tmc_etf0' 'CPU'{0,1}' ok - ok' 'CPU'{2,3}' - ok -'
	says 'CPU0 to tmc_etr0, with a large ring:' 'CPU2 to tmc_etr1, through catu0:' 'exact on 6 of 6 routes'
	same "$(grep -c '^Note' <<<"$report" || true)" 0
}

tags_topology=(quick)
only_on_topology=(acpi)
guest_topology() {
	cs-etm topology >tree
	setpriv --reuid=65534 cs-etm topology --json >json
	cs-etm topology --dot >picture
}

host_topology() {
	diff -u - <(tail -n +3 tree) <<-'EOF'
		tmc_etr0           \_SB.ETR0       1 MiB for sysfs
		`- replicator0:1   \_SB.REP0
		   `- tmc_etf0     \_SB.ETF0       64 KiB
		      `- funnel0   \_SB.FUN0
		         |-0 etm0  \_SB.CPU0.ETM0  CPU 0
		         `-1 etm1  \_SB.CPU1.ETM0  CPU 1
		catu0              \_SB.CATU       translates addresses
		`- tmc_etr1        \_SB.ETR1       1 MiB for sysfs
		   `- funnel1      \_SB.FUN1
		      |-0 etm2     \_SB.CPU2.ETM0  CPU 2
		      `-1 etm3     \_SB.CPU3.ETM0  CPU 3
		tpiu0              \_SB.TPIU
		`- replicator0:0   \_SB.REP0       as above

		tmc_etr0 is the default sink of CPUs 0-1.
		tmc_etr1 is the default sink of CPUs 2-3.
		No path is live.
	EOF
	same "$(query json 'd["format_version"], d["firmware"], len(c), len(d["connections"])')" '1 acpi 12 10'
	same "$(query json '*c["etm3"].values()')" 'etm3 tracer ready \_SB.CPU3.ETM0 3 tmc_etr1 []'
	same "$(grep -c -- '->' picture)" 10
}

only_on_without_the_module=(acpi)
guest_without_the_module() {
	rmmod cs_etm
	cs-etm topology >tree
	cs-etm topology --dot >picture
	checked 2
	load_module
	says '[1] The cs_etm module is not loaded'
	has_problems 1
	contains "$(unwrapped "$(<tree)")" '\_SB.CATU translates' '\_SB.CPU2.ETM0 CPU 2' 'Only a driver can read'
}

# Graphviz gives a meaning to a backslash.
host_without_the_module() {
	host_packages graphviz
	contains "$(dot -Tsvg picture)" '>\_SB.CPU2.ETM0<'
}

only_on_cures=(acpi)
guest_cures() {
	vboard-ctl fault etr@20090000 bus-error
	checked 2 -C 2
	vboard-ctl repair
	says "Check an ETR's entry in the IORT"
	contains "$(cs-etm stats)" "Check an ETR's entry in the IORT"
}

tags_server=(quick compat)
only_on_server=(server-4 server)
guest_server() {
	local last

	last=$(last_cpu)
	checked 0
	says "Trace is exact on $((last + 1)) of $((last + 1)) routes."
	same "$(grep -cE '^CPU[0-9]+ +ok$' <<<"$report")" $((last + 1))
	shows 'trbe0 1 MiB `- ete0 \_SB.SKT0.CL00.C000.ETE0 CPU 0' "Each CPU's own TRBE is the default sink of CPUs 0-$last."
}

# Print a table with an ETR for each of nine CPUs, and another mistake for each further CPU.
sprawling_table() {
	local n

	cat <<-'EOF'
		#include "parts.asi"
		#define ETR(n, name, ...) Device (name) { IS("ARMHC501", n) AT(0x21##n##0000) __VA_ARGS__ }
		#define TRACER(n, to) ETM(n, 0x22##n##0000, \_SB.to, 0)
		#define FED_BY(cpu, port) DSD(GRAPH(1, FROM(0, \_SB.cpu.ETM0, port)))
		BOARD("SPRAWL") { Scope (\_SB) {
	EOF
	for n in {0..8}; do
		echo "Device (CP0$n) { CPU($n) TRACER(1$n, ETR$n)"
		echo "	Device (XTRG) { IS(\"ARMHC500\", 10$n) AT(0x230${n}0000) } }"
		echo "ETR(1$n, ETR$n, Name (_CCA, 1) FED_BY(CP0$n, $((n == 1))))"
	done
	cat <<-'EOF'
		Device (CP09) { CPU(9) }
		Device (ETM9) { IS("ARMHC500", 9) AT(0x22090000) }
		Device (CP10) { CPU(10) Device (ETM0) { IS("ARMHC500", 20) Name (_STA, 0) AT(0x220a0000) } }
		Device (CP11) { CPU(11) TRACER(21, OFF) }
		ETR(21, OFF, Name (_CCA, 1) Name (_STA, 0) FED_BY(CP11, 0))
		Device (CP12) { CPU(12) TRACER(22, NDMA) }
		ETR(22, NDMA, FED_BY(CP12, 0))
		Device (LONE) { IS("ARMHC9FF", 0) Name (_CID, "ARMHC500") AT(0x20040000) }
		} }
	EOF
}

# The second load repeats the driver's messages.
SPRAWL_CHECKS='rmmod cs_etm; insmod /run/vboard/cs_etm.ko; sysctl kernel.perf_event_paranoid=2
cs-etm check >root; echo "status $?" >>root
setpriv --reuid=65534 cs-etm check >user; echo "status $?" >>user
cs-etm check -C 1 >chosen; echo "status $?" >>chosen
cs-etm topology --json >json
for _ in {1..1500}; do printf "<7>%0900d\n" 0 >/dev/kmsg; done
cs-etm check >late; true'

only_on_sprawl=(acpi)
host_sprawl() {
	local n rows=()

	sprawling_table >sprawl.asl
	"$top/vboard/run" --icount --board sprawl.asl --timeout 300 -- bash -c "$SPRAWL_CHECKS"
	for n in {0..8}; do
		rows+=("CPU$n tmc_etr$n ok")
	done

	report=$(<root)
	has_table "${rows[@]}" 'CPU9 no tracer [1]' 'CPU10 disabled [2]' 'CPU11 no sink [3]' 'CPU12 no sink [4]'
	says '[1] CPU9: its processor device has no tracer' '\_SB.ETM9 is in no CPU' \
		'[2] \_SB.CP10.ETM0: disabled by its _STA' \
		'[3] \_SB.CP11.ETM0: the driver says "no sink: \_SB.OFF is disabled"' \
		'[4] etm12: the driver connects its output to no input' \
		'[5] \_SB.CP01.ETM0:out0: the driver says "ports disagree: \_SB.ETR1:in0' \
		'[6] \_SB.NDMA: the driver says "missing _CCA' \
		'Note: funnel0 (\_SB.LONE): no input' 'Note: \_SB.OFF: disabled by _STA' 'on 9 of 13 routes. status 1'
	has_problems 6
	same "$(grep -c ^Note root)" 2

	report=$(<user)
	says '[3] etm11, etm12: the driver connects' '[4] \_SB.NDMA: the driver did not take it' \
		'Run this as root to see them' 'on 9 of 13 routes. status 1'
	report=$(<chosen)
	says 'CPU1 tmc_etr1 ok Trace is exact on 1 of 1 route. status 0'
	report=$(<late)
	says "Note: The kernel's log has lost its first lines"
	same "$(query json '*(f"{n}:{each["kind"]}:{each["state"]}" for n, each in c.items() if n[0] == "\\")')" \
		'\_SB.NDMA:etr:unbound \_SB.OFF:etr:disabled \_SB.CP10.ETM0:tracer:disabled'
}

# The cross trigger of CPU 0 is no flaw.
only_on_flawed=(flawed.asl)
guest_flawed() {
	checked 1
	has_table 'tmc_etr0 tmc_etf0' 'CPU0 ok ok' 'CPU1 miswired [1] miswired [1]' 'CPU2 ok ok' \
		'CPU3 no sink [2] no sink [2]' 'CPU4 no sink [3] no sink [3]'
	says '[1] funnel0: etm1 is wired to input 1, but the ACPI namespace says 5' \
		'port 1, in the _DSD of \_SB.FUN0 and in that of \_SB.CP01.ETM0' \
		'[2] \_SB.CP03.ETM0:out0, \_SB.FUN0:in4: the driver says "the other end' \
		'[3] \_SB.CP04.ETM0: the driver says "malformed graph' \
		'\_SB.CP01.ETM0:out0: the driver says "ports disagree' '\_SB.CP02.ETM0:out0: the driver says "one-way' \
		'\_SB.ETR1: the driver says "missing _CCA' '\_SB.ETM0: the driver says "missing cpu'
	[[ $report != *CTI0* ]] || fail 'the cross trigger is named'
}

# All 120 CPUs reach the last ETR, and nine pairs of them share an ID.
only_on_out_of_ids=(etms.asl)
guest_out_of_ids() {
	checked 1
	same "$(grep -cE '^CPU[0-9]+ +(ok +- +-|- +ok +-|- +- +ok) +(ok|no ID \[[0-9]+\])$' <<<"$report")" 120
	same "$(grep -c 'no ID \[' <<<"$report")" 18
	says 'there are only 111 trace IDs' 'exact on 222 of 240 routes'
}

# make_sysfs CPUS: a copy of what sysfs would show if each had a tracer, a funnel, an ETR and a CATU.
make_sysfs() {
	python3 - "$1" <<-'EOF'
		import os, sys
		def put(path, text): os.makedirs(os.path.dirname(path), exist_ok=True); open(path, "w").write(f"{text}\n")
		def link(path, to): os.makedirs(os.path.dirname(path), exist_ok=True); os.symlink(f"/tmp/spool/{to}", path)
		cpus = int(sys.argv[1])
		parts = {"etm": "ARMHC500", "funnel": "ARMHC9FF", "tmc_etr": "ARMHC501", "catu": "ARMHC9CA"}
		put("sys/cpu/present", f"0-{cpus - 1}")
		for n in range(cpus):
		    cpu = f"sys/namespace/ACPI0007:{n}"
		    put(f"{cpu}/path", f"\\_SB_.C{n:03}")
		    link(f"sys/cpu/cpu{n}/firmware_node", cpu)
		    last = None
		    for kind, hid in parts.items():
		        node, name = f"{cpu}/{hid}:{n}", f"{kind}{n}"
		        device = f"sys/platform/{hid}:{n}/{name}"
		        put(f"{node}/path", f"\\_SB_.C{n:03}.P{hid[-3:]}")
		        put(f"{node}/modalias", f"acpi:{hid}:")
		        put(f"{device}/cpu", n)
		        put(f"{device}/default_sink", f"tmc_etr{n}")
		        link(f"sys/acpi/{hid}:{n}", node)
		        link(f"sys/platform/{hid}:{n}/firmware_node", node)
		        link(f"sys/coresight/{name}", device)
		        if last:
		            link(f"{last}/connections/out:0", device)
		            link(f"{device}/connections/in:0", last)
		        last = device
	EOF
	tar -cf "$1.tar" sys
	rm -r sys
}

# on_sysfs CPUS: run the commands on that copy, and print the milliseconds that each takes.
on_sysfs() {
	local mounts=(/sys/devices/system/cpu "$devices" "$acpi_devices") command began

	tar -xf "$1.tar" -C "$spool"
	cp "$(command -v cs-etm)" "$spool/"
	mount --bind "$spool/sys/cpu" "${mounts[0]}"
	mount --bind "$spool/sys/coresight" "${mounts[1]}"
	mount --bind "$spool/sys/acpi" "${mounts[2]}"
	for command in topology 'topology --dot' check; do
		began=${EPOCHREALTIME/./}
		# shellcheck disable=SC2086 # it has an option
		PATH=/nowhere "$spool/cs-etm" $command >"$spool/${command##*-}" || true
		echo $(((${EPOCHREALTIME/./} - began) / 1000))
	done
	umount "${mounts[@]}"
	cp "$spool"/{topology,dot,check} .
	rm -r "$spool/sys"
}

# Four times the components may take six times as long. Work that is quadratic would take 16.
only_on_2048_components=(acpi)
host_2048_components() {
	local few many n

	make_sysfs 128
	make_sysfs 512
	mapfile -t few < <(guest on_sysfs 128)
	mapfile -t many < <(guest on_sysfs 512)
	note "topology, --dot and check: ${few[*]} ms for 128 CPUs, and ${many[*]} ms for 512"
	contains "$(unwrapped "$(tail -n 520 topology)")" '-0 etm511 \_SB.C511.P500 CPU 511' \
		'tmc_etr511 is the default sink of CPU 511.'
	same "$(grep -c -- '->' dot) $(grep -cE '^CPU([0-9]+) +tmc_etr\1 ' check)" '1536 512'
	for n in 0 1 2; do
		holds "${many[n]} < 6 * ${few[n]}"
	done
}

# hiding ID COMMAND...: run it while the devices with that _HID seem to be absent.
hiding() {
	local files=("$acpi_devices/$1":*/modalias) file status=0

	for file in "${files[@]}"; do
		mount --bind /dev/null "$file"
	done
	"${@:2}" || status=$?
	umount "${files[@]}"
	return $status
}

switch_with_tmcs() {
	refuses 0 'the ACPI tables have a tracer and a sink' setpriv --reuid=65534 ./cs-etm-switch --check
	hiding ARMHC97C ./cs-etm-switch --check
	refuses 1 'no enabled sink that cs_etm drives' hiding ARMHC97C hiding ARMHC501 ./cs-etm-switch --check
	refuses 1 'no enabled tracer' hiding ARMHC500 ./cs-etm-switch --check
}

tags_switch=(quick compat)
only_on_switch=(acpi)
host_switch() {
	cp "$top/packaging/cs-etm-switch" .
	guest switch_with_tmcs
}

# The kernel makes no device for the TRBEs unless it has a driver for them, so that is hidden.
switch_with_trbes() {
	mount -t tmpfs none /sys/bus/platform/devices
	./cs-etm-switch --check >root || true
	setpriv --reuid=65534 ./cs-etm-switch --check >user || true
	head -c 44 $madt >"$spool/madt"
	mount --bind "$spool/madt" $madt
	./cs-etm-switch --check >none || true
	umount $madt /sys/bus/platform/devices
}

only_on_switch_reads_the_madt=(server-4)
host_switch_reads_the_madt() {
	cp "$top/packaging/cs-etm-switch" .
	guest switch_with_trbes
	contains "$(<root)" 'have a tracer and a sink'
	contains "$(<user)" 'only root can see'
	contains "$(<none)" 'no enabled sink'
}

selftest() {
	PATH=$PWD/usr/sbin:$PATH cs-etm-selftest --scale 1 --output report "$@"
}

# verdicts WORD: print the cases that the report has with it.
verdicts() {
	sed -nE "s/^$1 +([^ ]*[^ :]).*/\\1/p" report | xargs
}

tags_selftest=(kallsyms)
only_on_selftest=(acpi server-4)
host_selftest() {
	need_selftest
	cp -a "$selftest" usr
	guest selftest tracers sink per-thread
	contains "$(verdicts pass)" 'ready tracers sink:' per-thread
	same "$(verdicts skip)" ''
	contains "$(<report)" 'firmware: ACPI' '== ACPI devices' ' acpi:ARMHC500:' '"firmware": "acpi"' 'Trace is exact'
	! grep -E '^\(status|No such file' report || fail 'a part of the report is missing'
}

# These are the cases that record with --per-thread, and one of those that run on only some sinks.
tags_selftest_with_repeated_ids=(kallsyms)
only_on_selftest_with_repeated_ids=(server)
host_selftest_with_repeated_ids() {
	local cases=(per-thread displaced snapshot filter kernel-addresses)

	need_selftest
	cp -a "$selftest" usr
	guest selftest "${cases[@]}" sysfs
	same "$(verdicts pass)" "ready ${cases[*]} sysfs:trbe0 sysfs:trbe143"
}
