# SPDX-License-Identifier: GPL-2.0
#
# cs-etm discover on real boards' trees that say nothing of trace. The model is then built from the result,
# so this shows that the overlay is sound, and not that it is true of the board.
# shellcheck disable=SC2154 # need_* sets them

# discover_on DTB COMMAND: run the shell code with that tree in the place of the machine's.
discover_on() {
	need_board_tools
	"$board_tools/unpack" tree <"$1"
	"$top/vboard/run" --board "$top/tests/boards/traceless.dts" --driver none -- \
		sh -c "mount --bind tree /sys/firmware/devicetree/base; $2"
}

# BOARD:ROUTES
variants_overlay=(xilinx/zynqmp-zcu102-rev1.0:12 nvidia/tegra210-p3450-0000:4 nvidia/tegra186-p2771-0000:4)
tags_overlay=(scales quick:xilinx/zynqmp-zcu102-rev1.0:12)
host_overlay() {
	need_shipped latest
	need_schema
	cp "$shipped/${1%:*}.dtb" BOARD.dtb
	# In many trees nothing names a CPU, which then has no phandle.
	[[ $1 != *tegra210* ]] || "$tools/root/usr/bin/fdtput" -d BOARD.dtb /cpus/cpu@3 phandle
	discover_on BOARD.dtb "cs-etm discover -o \"it's.dtso\" && ! cs-etm discover -o \"it's.dtso\" 2>&1" >said
	contains "$(<said)" 'the tracers of 4 CPUs' 'has not been tried on such a board' 'File exists: remove it'
	PATH+=:$tools/root/usr/bin bash -eo pipefail -c "$(sed -n 's/^    //p' said)"

	"$dt_schema/dt-validate" -l arm,coresight -s "$schema" BOARD-trace.dtb >complaints 2>&1
	same "$(<complaints)" ''
	"$top/vboard/run" --icount --board BOARD-trace.dtb -- cs-etm check >report || contains "$(<said)" 'The ETR is disabled'
	contains "$(<report)" "Trace is exact on ${1#*:} of"
	[[ $tier != quick ]] || return 0

	need_workloads
	cp "$workloads/loop" .
	"$top/vboard/run" --icount --board BOARD-trace.dtb --driver mainline --append cpuidle.off=1 -- \
		perf record -B -N -e cs_etm/@tmc_etf0/u -C 3 taskset -c 3 ./loop 100
	same "$(calls perf step)" 100
}

host_no_description() {
	need_shipped latest
	refuses 2 'no sink in memory' discover_on "$shipped/rockchip/rk3399-rockpro64.dtb" 'cs-etm discover'
	rm -r tree
	refuses 2 'no description of "raspberrypi,4-model-b"' discover_on "$shipped/broadcom/bcm2711-rpi-4-b.dtb" 'cs-etm discover'
	refuses 0 'has tracers already' "$top/vboard/run" -- cs-etm discover
	same "$(compgen -G '*.dtso' || true)" ''
}
