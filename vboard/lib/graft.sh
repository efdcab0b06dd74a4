# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # need_* sets variables for its callers
#
# Real boards: grafting their trees, and the programs that test the driver on them.

make_graft() {
	gcc -O2 -g "${strict[@]}" -o graft "$top"/vboard/graft/*.c -lfdt
}

need_graft() {
	need_tools
	graft=$(cached graft "the grafter" "$tools $(digest vboard/graft)" make_graft)/graft
}

# A refusal is a result like any other, and leaves no board.dtb.
make_grafted() {
	"$graft" "$1" "$2" board.dtb 2>said || (($? == 1))
}

# graft_dtb FILE [NAME]: replace $dtb, which is vboard/graft/base.dts, with that and FILE in one.
graft_dtb() {
	local name=${2-$1} dir

	[[ -r $1 ]] || die "cannot read '$name'"
	need_graft
	dir=$(cached grafted "the graft of ${name##*/}" "$graft $(sha256sum <"$1")" \
		make_grafted "$dtb" "$(realpath "$1")")
	dtb=$dir/board.dtb
	[[ -e $dtb ]] || die "$name: $(<"$dir/said")"
	tell_changes "$1" "$name" "$dir/said"
}

# tell_changes FILE NAME NOTES: say what a graft had to change, once however often a run needs the board.
tell_changes() {
	local line

	[[ ${last_graft-} != "$1" ]] || return 0
	last_graft=$1
	while read -r line; do
		say "${2##*/}: $line"
	done <"$3"
}

make_board_tools() {
	local name

	for name in routes shuffle unpack; do
		gcc -O2 -g "${strict[@]}" -o "$name" "$top/tests/boards/$name.c" -lfdt
	done
}

need_board_tools() {
	need_tools
	board_tools=$(cached board-tools "the tests' readers of DTBs" \
		"$tools $(digest tests/boards/{routes.c,shuffle.c,unpack.c,dtb.h})" make_board_tools)
}

# Print the sources under here that have a CPU's tracer, or include one that does.
sources_with_tracers() {
	local found before=''

	found=$(grep -rlE 'arm,coresight-etm[34]x' . | sort)
	while [[ $found != "$before" ]]; do
		before=$found
		found=$({ echo "$before"; grep -rlFf <(sed -E 's|.*/(.*)|\1"|' <<<"$before") .; } | sort -u)
	done
	grep '\.dts$' <<<"$found"
}

make_armhf_boards() {
	local package source out=$PWD

	package=$(arch=all dependencies linux-source '^linux-source-')
	unpack package "$package"
	mkdir source
	tar -xf "package/usr/src/$package.tar.xz" -C source --strip-components=1 \
		"$package"/{arch/arm/boot/dts,include/{dt-bindings,uapi/linux/input-event-codes.h}}
	cd source/arch/arm/boot/dts || return
	sources_with_tracers | while read -r source; do
		gcc -E -nostdinc -undef -D__DTS__ -x assembler-with-cpp -I "$out/source/include" "$source" |
			dtc -q -i "${source%/*}" -o "$out/$(basename "$source" .dts).dtb"
	done
	rm -rf "$out"/{package,source}
}

find_armhf_boards() {
	shipped=$(cached armhf-boards "the 32-bit boards' device trees" "$tools $index_id" make_armhf_boards)
}

# need_shipped [armhf|latest]: the DTBs that come with Debian's default or latest kernel, whichever kernel is booted.
# Debian ships few 32-bit ones that have tracers, so those are compiled from its newest source.
need_shipped() {
	local kernel_name kernel_suite arch linux_arch cross kernel

	if [[ ${1-} == latest ]]; then
		select_kernel latest
		need_kernel
		shipped=$(echo "$kernel"/usr/lib/modules/*/dtb)
		return
	fi
	select_kernel 6.12
	need_kernel
	shipped=$(echo "$kernel"/usr/lib/linux-image-*)
	[[ ${1-} != armhf ]] || from_suite "$stable-backports" find_armhf_boards
}

# Other bindings have such words too, and their trees get the shape 0.
make_topologies() {
	local file routes

	grep -rlF out-ports "$shipped" | while read -r file; do
		routes=$("$board_tools/routes" <"$file" | wc -l)
		file=${file#"$shipped/"}
		echo "$("$board_tools/routes" --shape <"$shipped/$file") $routes ${file%.dtb}"
	done | grep -v '^0* ' | LC_ALL=C sort -k2,2nr -k3 >list
}

# need_topologies [armhf|latest]: a line "SHAPE ROUTES NAME" for each DTB that has a trace graph, the most routes first.
need_topologies() {
	need_shipped "${1-}"
	need_board_tools
	topologies=$(cached topologies "the list of real boards" "$shipped $board_tools" make_topologies)/list
}

make_fuzzer() {
	mkdir linux
	touch linux/string.h
	gcc -O1 -g "${strict[@]}" -fsanitize=address,undefined -fno-sanitize-recover=all -no-pie \
		-I . -I "$top" -include "$top/tests/unit/kernel.h" -o fuzz \
		"$top"/tests/fuzz/*.c "$top"/firmware/{graph,validate}.c
}

need_fuzzer() {
	need_tools
	fuzzer=$(cached fuzzer "the fuzzer of the graph" \
		"$tools $(digest tests/{fuzz,unit/kernel.h} firmware)" make_fuzzer)/fuzz
}

# The kernel's bindings for what dts/ has, and those that they refer to.
# shellcheck disable=SC2054 # the commas are part of the names
bindings=(
	arm/{cpus,pmu,primecell,psci}
	arm/arm,coresight-{catu,cti,etb10,etm,stm,tmc,tpiu,{dynamic,static}-{funnel,replicator}}
	arm/arm,{embedded-trace,trace-buffer}-extension
	clock/fixed-clock cpu/idle-states firmware/arm,scmi firmware/nxp,imx95-scmi{,-pinctrl}
	interrupt-controller/arm,gic-v3 iommu/arm,smmu rtc/arm,pl031 rtc/rtc
	power/power-domain serial/{pl011,serial,serial-peripheral-props}
	sram/sram timer/arm,arch_timer virtio/mmio
)

make_dt_schema() {
	local name

	unpack_with_depends root "$(dpkg --print-architecture)" dt-schema
	relocate "$PWD/root" root/usr/bin
	mkdir bin
	for name in dt-mk-schema dt-validate; do
		wrapper "$name" "$PWD/root/usr/bin/python3 $PWD/root/usr/bin/$name"
	done
}

# Stable has no dt-schema.
need_dt_schema() {
	need_index
	dt_schema=$(from_suite "$stable-backports" cached dt-schema "the checker of device trees" \
		"$index_id" make_dt_schema)/bin
}

# With --occurrence, tar stops early in the archive, once it has them all.
make_kernel_bindings() {
	local files=("${@/#/$linux_source/Documentation/devicetree/bindings/}")

	unpack package "$linux_source"
	tar -xf "package/usr/src/$linux_source.tar.xz" --occurrence --strip-components=3 "${files[@]/%/.yaml}"
	rm -rf package
}

need_kernel_bindings() {
	need_index
	kernel_bindings=$(cached bindings "Linux's device-tree bindings" "$index_id $linux_source" \
		make_kernel_bindings "${bindings[@]}")/bindings
}

# It reports a bad schema only by what it prints. Some of Linux's types are in bindings that we lack.
make_schema() {
	"$dt_schema/dt-mk-schema" -j -o schema.json "$kernel_bindings" "$top/dts/bindings" 2>said
	! grep -v "^$kernel_bindings/.*: missing type definition" said
}

need_schema() {
	need_dt_schema
	need_kernel_bindings
	schema=$(cached schema "the schema of dts/" "$dt_schema $kernel_bindings $(digest dts/bindings)" \
		make_schema)/schema.json
}
