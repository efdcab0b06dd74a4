# SPDX-License-Identifier: GPL-2.0
#
# Device trees, on the host: the driver's checking of graphs, and the graft.

tags_fuzz=(quick scales)
host_fuzz() {
	local rounds=3000

	[[ $tier == quick ]] || rounds=100000
	need_fuzzer
	"$fuzzer" "${SEED-1}" $rounds >flaws
	note "$rounds graphs; flaws of each kind: $(<flaws)"
}

tmc='compatible = "arm,coresight-tmc"; in-ports { };'

# dtb_of FILE: print the path of its graft.
dtb_of() {
	cache=$PWD/cache graft_dtb "$1"
	echo "$dtb"
}

# with_source TEXT: graft a tree of one CPU and that.
with_source() {
	dtc -q -o made.dtb - <<<"/dts-v1/; / { #address-cells = <1>; #size-cells = <1>;
		cpus { cpu@0 { device_type = \"cpu\"; compatible = \"arm,cortex-a53\"; }; }; $1 };"
	dtb_of made.dtb
}

prepare() {
	need_shipped
	need_board_tools
	need_graft
	make_dtb "$top/vboard/graft/base.dts" 1 --symbols --quiet
	dtb=$PWD/board.dtb
}

tags_graft_refuses=(quick)
host_graft_refuses() {
	prepare
	head -c 5000 "$shipped/arm/juno.dtb" >short.dtb
	refuses 125 'README.md: it is not a DTB' "$top/vboard/run" --board "$top/README.md" -- true
	refuses 125 "cannot read 'none.dtb'" dtb_of none.dtb
	refuses 125 'short.dtb: it is a damaged DTB' dtb_of short.dtb
	refuses 125 'it has no trace graph' dtb_of "$shipped/rockchip/rk3399-rockpro64.dtb"
	refuses 125 '/cpus/cpu@1: arm,cortex-a7 and the first CPU are not both' with_source "a { $tmc }; };
		/ { cpus { cpu@1 { device_type = \"cpu\"; compatible = \"arm,cortex-a7\"; }; };"
	refuses 125 '/a: its reg is not' with_source "a { reg = <1>; $tmc };"
	refuses 125 '/a: its clocks is not' with_source "a { clocks = <77>; $tmc };"
	refuses 125 '/bus: its ranges do not cover 0x2000' with_source "bus { #address-cells = <1>;
		#size-cells = <1>; ranges = <0 0x10000 0x1000>; a { reg = <0x2000 0x1000>; $tmc }; };"
}

tags_graft_moves_only_what_it_must=(quick)
host_graft_moves_only_what_it_must() {
	local result attempt

	prepare
	for attempt in fresh cached; do
		result=$(with_source "bus { #address-cells = <1>; #size-cells = <1>;
			ranges = <0 0x40000000 0x1000>, <0x1000 0x80000000 0x1000>, <0x2000 0x1c000000 0x1000>;
			a { reg = <0 0x1000>; resets = <1>; $tmc };
			b { reg = <0x1000 0x1000>; $tmc }; c { reg = <0x2000 0x1000>; $tmc }; };" 2>"$attempt")
		contains "$(<"$attempt")" 'off another device: 2' 'left out: resets' 'a etb of 4 KiB'
	done
	same "$(fdtget -tx "$result" /bus/a reg /bus/b reg /bus/c reg | xargs)" \
		'40000000 1000 40010000 1000 40020000 1000'
}

tags_graft_widens_a_reg_at_the_root=(quick)
host_graft_widens_a_reg_at_the_root() {
	prepare
	same "$(fdtget -tx "$(with_source "a { reg = <0x740000 0x1000>; $tmc };")" /a reg)" '0 740000 0 1000'
}

# graft_all [armhf]: each keeps its graph and its routes. Counts the $boards, their $shapes, and those $routed.
graft_all() {
	local shape routes name

	prepare
	need_topologies "${1-}"
	while read -r shape routes name; do
		"$graft" "$dtb" "$shipped/$name.dtb" grafted.dtb 2>said || fail "$name: $(<said)"
		same "$("$board_tools/routes" --shape <grafted.dtb)" "$shape"
		diff <("$board_tools/routes" <"$shipped/$name.dtb") <("$board_tools/routes" <grafted.dtb)
		((routes == 0)) || echo "$shape" >>routed
	done <"$topologies"

	boards=$(wc -l <"$topologies") shapes=$(cut -d' ' -f1 "$topologies" | sort -u | wc -l)
	routed=$(sort -u routed | wc -l)
	note "$boards boards in $shapes topologies; $(wc -l <routed) in $routed have a route"
}

# Debian's 6.12 had 231 such boards, in 14 topologies, and 182 in 12 with a route.
host_every_shipped_board_grafts() {
	graft_all
	holds 'boards >= 220' 'shapes >= 14 && shapes <= 18' 'routed >= 12 && routed <= 16'
}

# Linux 7.3 had 137 in 16 topologies, of which 15 had a board with a route.
host_every_32_bit_board_grafts() {
	graft_all armhf
	holds 'boards >= 130' 'shapes >= 16' 'routed >= 15'
}

# Arm's FVP has ETEs and TRBEs, which need no ports.
host_without_ports() {
	need_shipped latest
	dtc -q "$shipped/arm/fvp-base-revc.dtb" | sed -E '/^\t(ete-[0-9]|trbe) \{/,/};/ { /status/d }' >fvp.dts
	"$top/vboard/run" --icount --board fvp.dts -- cs-etm check >report
	contains "$(<report)" 'Trace is exact on 8 of 8 routes'
}
