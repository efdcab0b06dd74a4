# SPDX-License-Identifier: GPL-2.0
#
# The boards that boot with ACPI: which tables vboard/run takes, and what it makes of them.

run() {
	"$top/vboard/run" "$@" -- true
}

# table FILE: write a source there, whose \_SB has the devices on standard input.
table() {
	printf '#include "parts.asi"\nBOARD("TEST") { Scope (\\_SB) {\n%s\n} }\n' "$(cat)" >"$1"
}

# graft_of FILE: set $dtb to the model's tree, and leave in the file "said" what was changed.
graft_of() {
	dtb=$("$top/vboard/build" dtb "$1" 2>said)
}

# Leave the board acpi as AML, in table.aml.
compile_acpi() {
	work=. compile_table acpi "$top/dts/acpi.asl" "$top/dts"
}

# poke FILE OFFSET BYTES
poke() {
	printf %b "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

mend_checksum() {
	poke "$1" 9 '\0'
	poke "$1" 9 "\\x$(od -An -v -tu1 "$1" | awk '{ for (; NF; NF--) n += $NF } END { printf "%02x", (256 - n % 256) % 256 }')"
}

host_bad_tables() {
	compile_acpi
	cp "$top/README.md" text.aml
	refuses 125 'text.aml: it is not AML' run --board text.aml
	head -c 20 table.aml >stub.aml
	refuses 125 'it is cut short, within its header' run --board stub.aml
	head -c 200 table.aml >short.aml
	refuses 125 'it has 200 bytes, and its header says' run --board short.aml
	cp table.aml bad.aml
	poke bad.aml 100 x
	refuses 125 'its checksum is wrong' run --board bad.aml
	cp table.aml second
	poke second 0 S
	mend_checksum second
	refuses 125 'it is an SSDT' run --board second

	cp "$top/COPYING" text.asl
	refuses 125 'it has no DefinitionBlock' run --board text.asl
	table wrong.asl <<<'Device (CPU0) { CPU(0) ETM(0, 0x1000, NONE, 0) }'
	refuses 125 'Object does not exist (NONE)' run --board wrong.asl
	table bare.asl <<<'Device (CPU0) { CPU(0) }'
	refuses 125 'it has no CoreSight device' run --board bare.asl
	refuses 125 'our own board is called server' run --board server.asl
	refuses 125 'boots with ACPI, which Linux gcov lacks' run --board acpi --kernel gcov
}

host_table_in_each_form() {
	local file wanted

	graft_of acpi
	wanted=$dtb
	compile_acpi
	gzip -k table.aml
	cp table.aml DSDT
	"$acpica/iasl" -d table.aml >/dev/null 2>&1
	{ printf '\xef\xbb\xbf'; sed 's/$/\r/' "$top/dts/acpi.asl"; } >'from Windows.txt.asl'
	for file in table.aml table.aml.gz DSDT table.dsl 'from Windows.txt.asl'; do
		graft_of "$file"
		cmp "$wanted" "$dtb"
	done
}

host_quirks_of_real_tables() {
	table quirks.asl <<-'EOF'
		Device (CPU0) {
			CPU(7)
			Device (XT00) { IS("ARMHC500", 1) AT(0x1000) }
			ETM(0, 0x2000, ^^FUN0, 5)
		}
		Processor (CPU1, 7, 0, 0) { ETM(2, 0x80000000, ^^FUN0, 1) }
		Device (FUN0) {
			IS("ARMHC9FF", 0)
			Name (_CID, "ARMHC500")
			Method (_CRS, 0, Serialized) {
				Name (RBUF, ResourceTemplate () { Memory32Fixed (ReadWrite, 0, 0x1000, REGS) })
				CreateDWordField (RBUF, REGS._BAS, BASE)
				BASE = 0x3000
				Return (RBUF)
			}
			DSD(GRAPH(2, FROM(3, ^CPU0.ETM0, 0), TO(0, TMC0, 0)))
		}
		Device (TMC0) { IS("ARMHC97C", 0) AT(0x4000) Name (_CCA, 0) DSD(GRAPH(1, TO(0, TMC1, 0))) }
		Device (TMC1) { IS("ARMHC97C", 1) AT_WITH_INTERRUPT(0x5000, 500) Name (_CCA, 1) }
		Device (UART) { IS("ARMH0011", 0) AT(0x6000) }
	EOF
	graft_of quirks.asl
	same "$(fdtget -l "$dtb" / | tail -n 6 | xargs)" 'cti@1000 etm@2000 etm@40000000 funnel@3000 etf@4000 etr@5000'
	same "$(fdtget -l "$dtb" /funnel@3000/in-ports | sort | xargs)" 'port@1 port@3'
	same "$(fdtget "$dtb" /etr@5000 interrupts /etr@5000 dma-coherent)" '0 0 4'
	contains "$(<said)" 'quirks.asl: Processor objects made devices: \_SB.CPU1'
	contains "$(<said)" 'off another device: \_SB.CPU1.ETM0'
	contains "$(<said)" 'other devices left out: \_SB.UART'
}

host_table_without_cpus() {
	table lone.asl <<<'Device (STM0) { IS("ARMHC502", 0) AT(0x1000) }'
	graft_of lone.asl
	same "$(fdtget -l "$dtb" / | tail -n 6 | xargs)" 'trbe stm@1000 ete0 ete1 ete2 ete3'
	contains "$(<said)" 'CPUs added, each with an ETE and a TRBE'
}

# With iomem=relaxed, devmem reaches registers that a driver holds. The first ETR is behind the SMMU.
# The second one's STS.Full is its interrupt, which is bit 7 of the GIC's third word of pending ones.
host_linux_takes_the_tables() {
	cat >look <<-'EOF'
		cat /sys/kernel/iommu_groups/*/devices/*/firmware_node/path
		ls /sys/bus/coresight/devices | wc -l
		vboard-ctl state | grep -c 'power-downs [1-9]'
		devmem 0x20090028 32 0
		for full in 0 1; do
			devmem 0x2009000c 32 $full
			echo $(($(devmem 0x2009000c) & 1)) $(($(devmem 0x2f000208) >> 7 & 1))
		done
	EOF
	"$top/vboard/run" --icount --board "$top/tests/boards/iort.asl" --driver mainline --append iomem=relaxed \
		-- sh -e look >seen
	same "$(<seen)" '\_SB_.ETR0'$'\n12\n4\n0 0\n1 1'
}
