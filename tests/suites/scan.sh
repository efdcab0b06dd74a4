# SPDX-License-Identifier: GPL-2.0
#
# cs-etm discover --scan, on boards whose kernel is not told of their trace hardware.
# shellcheck disable=SC2154,SC2016 # need_* sets variables, and the guests expand theirs

unused='clk_ignore_unused pd_ignore_unused'

# hidden BOARD [OPTION...] -- CODE: run the shell code, which finds the tree that it has booted in BOARD.dtb.
hidden() {
	"$top/vboard/run" --icount --board "$1" --tree hidden "${@:2:$#-2}" \
		bash -c "cp /sys/firmware/fdt BOARD.dtb; ${*: -1}"
}

# Run the command that the scan has printed in the file $1.
apply() {
	PATH+=:$tools/root/usr/bin bash -eo pipefail -c "$(sed -n 's/^    //p' "$1")"
}

# Print a line for each route of the DTB $1, which tells its programmable ports too.
routes_of() {
	need_board_tools
	"$board_tools/routes" --ports <"$1" | sort
}

# has_true_routes BOARD: the overlay has them all, even if it leaves some disabled.
has_true_routes() {
	sed /status/d cs-etm.dtso | dtc -q -I dts - | "$tools/root/usr/bin/fdtoverlay" -i BOARD.dtb -o enabled.dtb -
	need_dtb "$1" 2>/dev/null
	routes_of "$dtb" >truth
	[[ -s truth ]]
	same "$(routes_of enabled.dtb)" "$(<truth)"
}

# The scan has to give back what it took. It leaves a TPIU stopped, and a tracer's OS lock open.
is_untouched() {
	same "$(grep -E '\.(claim [^0]|integration 1|request[0-9]+ 1|locked 0|enabled 1|ports 0x(.[^0]|[^0].)|filter. 0x[^0])|^et[bfr].*\.state [^d]' "$1" |
		xargs || true)" ''
}

board_file_of() {
	local board=$1 home=$PWD

	make_board
}

# Scan, apply, reboot and check. A board whose tree has an IOMMU gets its ETRs disabled.
variants_board=(juno-r1 soc600 mini tc2 debian/{freescale/imx8mp-evk,hisilicon/hi{3660-hikey960,6220-hikey}}
	debian/qcom/{apq8016-sbc,sdm845-db845c,sa8155p-adp} armhf/{zynq-cc108,imx7s-colibri-aster})
tags_board=(scales quick:soc600)
host_board() {
	local file problems=0 boot

	need_tools
	need_schema
	file=$(board_file_of "$1")
	[[ $1 != */qcom/* ]] || problems=1
	hidden "$file" --append "$unused" -- 'cs-etm discover --scan >said; echo $? >status; vboard-ctl state >state'
	same "$(<status)" $problems
	is_untouched state
	has_true_routes "$file"

	apply said
	"$dt_schema/dt-validate" -l arm,coresight -s "$schema" BOARD-trace.dtb >complaints 2>&1
	same "$(<complaints)" ''
	boot=("$top/vboard/run" --icount --board "$file" --tree BOARD-trace.dtb --append "$unused")
	"${boot[@]}" -- sh -c 'cs-etm check >report; echo $? >status'
	note "$(grep '^Trace is exact' report)"
	if ((problems)); then
		contains "$(<said)" 'is disabled in the overlay, since it may be behind /iommu'
		contains "$(<report)" "Trace is exact on $(routes_of BOARD-trace.dtb | wc -l) of"
	else
		same "$(<status)" 0
		contains "$(<report)" "Trace is exact on $(wc -l <truth) of $(wc -l <truth) routes"
	fi
	[[ $tier != quick && $1 != @(tc2|armhf/*) ]] || return 0

	need_workloads
	cp "$workloads/loop" .
	"${boot[@]}" --driver mainline --append cpuidle.off=1 -- \
		perf record -B -N -e cs_etm//u -C 1 taskset -c 1 ./loop 100
	same "$(calls perf step)" 100
}

tags_tables=(quick)
host_tables() {
	local file

	need_tools
	file=$(board_file_of roms.dts)
	hidden "$file" -- 'cs-etm discover --scan >said; echo $? >status; vboard-ctl state >state'
	same "$(<status)" 1
	contains "$(tr -s ' ' <said)" \
		'0x28000000 skipped: the table points at itself' \
		'0x28000000 skipped: the table points back at one above it' \
		'0x27000000 skipped: reading it gives a bus error' \
		'0x28000000 entries that are marked as absent: 1' '0x28010000 entries that are marked as absent: 1' \
		'0xa0000000 skipped: it is RAM' \
		'0x21020000 skipped: it has no component ID' \
		'0x20000000 listed before' \
		'0x21010000 skipped: its power domain, 1, does not come on' \
		'0x29007000 ROM table' '0x29008000 skipped: the tables are nested more than 8 deep' \
		'ETR at 0x20010000 is disabled in the overlay, since it may have power only on request' \
		'boot loader set bit 3 at 0x28100000, and then' \
		'boot loader set bit 1 at 0x28010a08, and set bit 1 at 0x28020a00, and then'
	is_untouched state
	has_true_routes "$file"

	# The kernel reads each enabled part at boot, when no request holds.
	apply said
	"$top/vboard/run" --icount --board "$file" --tree BOARD-trace.dtb -- sh -c 'cs-etm check >report || true'
	contains "$(<report)" 'Trace is exact on 2 of'
}

# The TPIU that is skipped goes on stalling its replicator, and the ETR beside it has to be found even so.
tags_hang=(quick)
host_hang() {
	need_tools
	hidden juno-r1 --after-reset 'cs-etm discover --scan >said; echo $? >status; cp /var/lib/cs-etm/scan journal' -- \
		'vboard-ctl fault tpiu@20030000 hang; cs-etm discover --scan' 2>first
	same "$(<status)" 1
	contains "$(tr -s ' ' <said)" '0x20030000 skipped: an earlier scan did not come back from it' /var/lib/cs-etm/scan
	same "$(grep -v '^#' journal | xargs)" 0x20030000
	has_true_routes juno-r1
}

host_hang_without_reset() {
	refuses 125 'the bus hung at etm@23040000' hidden juno-r1 -- 'vboard-ctl fault etm@23040000 hang; cs-etm discover --scan'
}

# Each line of the guest leaves NAME.said, which ends with the status.
obstacles='
try() { "${@:2}" >"$1.said" 2>&1; echo "status $?" >>"$1.said"; rm -f cs-etm.dtso; }
scan() { try "$1" cs-etm discover --scan "${@:2}"; }
with() { vboard-ctl fault "$2" "$3"; scan "$1"; vboard-ctl repair; }

cs-etm discover >plain.said; vboard-ctl stats >plain.stats
try user setpriv --reuid=65534 cs-etm discover --scan
try unasked cs-etm discover --rom 0x1e000000
scan typo --rom 0x1e00000g
scan nowhere --rom 0x27000000
touch taken; scan taken -o taken
echo 0 >/sys/devices/system/cpu/cpu2/online; scan offline; echo 1 >/sys/devices/system/cpu/cpu2/online
mount -t tmpfs tmp /var/lib/cs-etm; scan tmpfs; umount /var/lib/cs-etm
try locked flock /var/lib/cs-etm/scan cs-etm discover --scan
echo "etf" >bad; scan bad --journal bad
printf "\xef\xbb\xbf# mine\r\n\r\n  23140FF0 # CPU 3\r\n0x23240000" >/tmp/typed; scan typed --journal /tmp/typed; cp /tmp/typed .
with claimed etr@20070000 debugger
with tracer etm@22040000 debugger
with forbidden etm@22040000 forbidden
with abort funnel@220c0000 abort
vboard-ctl state >state

# The stuck tracer keeps the scan waiting until the signal has come.
vboard-ctl fault etm@22040000 stuck-idle
cs-etm discover --scan >/dev/null &
until vboard-ctl state | grep -q "etm@22040000.claim 2"; do :; done
kill $!
wait $!
vboard-ctl repair
flock /var/lib/cs-etm/scan cp /var/lib/cs-etm/scan journal
vboard-ctl state >interrupted
ls >files
rmmod cs_etm; scan unloaded; scan given --rom 1e000000'

tags_obstacles=(quick)
host_obstacles() {
	local both='ETF at 0x20010000, TPIU at 0x20030000, ETR at 0x20070000'

	said() { contains "$(tr -s ' ' <"$1.said")" "${@:3}" "status $2"; }
	chmod 777 .
	hidden juno-r1 -- "$obstacles"
	contains "$(<plain.said)" 'discover --scan'
	grep -qx 'mmio.total 0' plain.stats
	said user 3 'needs root'
	said unasked 3 'are for --scan'
	said typo 3 'is not the address of a ROM table'
	said nowhere 2 'gives a bus error' 'CPU5 no route' 'there is no overlay'
	said taken 3 'File exists'
	said offline 3 'echo 1 >/sys/devices/system/cpu/cpu2/online'
	said tmpfs 3 'would not outlast a hang'
	said locked 3 'another scan is running'
	said bad 3 "bad:1: 'etf' is not an address"
	said typed 1 '0x23140000 skipped' 'CPU3 no route' 'CPU4 no route' "CPU5 $both"
	same "$(tail -n 1 typed)" 0x23240000
	said claimed 1 'ETR at 0x20070000 is claimed' $'CPU0 ETF at 0x20010000, TPIU at 0x20030000\n'
	said tracer 1 'ETMv4 at 0x22040000 is claimed' 'CPU1 no route' "CPU2 $both"
	said forbidden 1 'firmware or a fuse forbids it' 'CPU1 no route'
	said abort 1 '0x220c0000 skipped: reading it gives a bus error' 'ETMv4 at 0x22040000 cannot get rid of its trace' \
		'CPU2 no route' "CPU3 $both"
	is_untouched state
	is_untouched interrupted
	same "$(grep -vc '^#' journal || true) $(grep -c dtso files || true)" '0 0'
	said unloaded 3 'modprobe cs_etm'
	said given 0 "CPU0 $both"
}

# Linux switches off the clocks and the domains that no node asks for.
host_unused_supplies() {
	refuses 3 "boot with $unused" hidden soc600 -- 'cs-etm discover --scan'
}

# With a CATU that it may not program, the scan cannot know where either ETR's accesses go.
host_unknown_dma() {
	hidden soc600 --append "$unused" -- 'vboard-ctl fault catu@20080000 debugger
		cs-etm discover --scan >said; vboard-ctl state >state'
	same "$(grep -c 'ETR at .* is disabled in the overlay, since it may be behind a CATU' said)" 2
	same "$(grep -c '^etr@.*\.mode unknown' state)" 2
}

tags_search=(quick)
host_search() {
	need_scan_test
	ASAN_OPTIONS=detect_leaks=0 "$scan_test" "${SEED-1}" 1000 >figures
	load figures
	holds 'routes > 5000' 'static_links > 500'
}
