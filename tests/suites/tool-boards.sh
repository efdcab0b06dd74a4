# SPDX-License-Identifier: GPL-2.0
#
# cs-etm where the board or the kernel is wrong. Each case is for the machine that it is named after.

# shellcheck source=/dev/null
. "${BASH_SOURCE[0]%/*}/../lib/tool.sh"

only_on_miswired_as_root=(miswired.dts)
guest_miswired_as_root() {
	checked 1
	has_table 'tmc_etr0 tmc_etf0 tmc_etf1' 'CPU0 miswired [1] ok -' 'CPU'{1,2}' miswired [2] miswired [2] -' \
		'CPU3 miswired [3] miswired [3] -' 'CPU4 disabled [4] disabled [4] -' 'CPU5 waiting [5] waiting [5] -'
	says '[1] replicator0: tmc_etr0 is wired to output 0, but the device tree says 1' \
		'[2] funnel0: funnel1 is wired to input 3, but the device tree says 0' \
		'[3] funnel2: etm3 is wired to input 7, but the device tree says 1' \
		'Rename /funnel@230c0000/in-ports/port@1 to port@7' \
		'[4] etm@23240000: disabled in the device tree' \
		'[5] etm@23340000: waiting for the clock /clock-controller, which has no driver' \
		'driver for "vboard,orphan-clock"'
	contains "$(</sys/kernel/debug/devices_deferred)" 23340000.etm
	contains "$(unwrapped "$(cs-etm topology)")" 'etm@23240000 CPU 4, disabled' 'etm@23340000 CPU 5, waiting'
}

only_on_miswired_as_a_user=(miswired.dts)
guest_miswired_as_a_user() {
	as_user=65534 checked 1 --sink tmc_etf0
	has_table tmc_etf0 'CPU0 ok' 'CPU'{1,2}' silent [1]' 'CPU3 silent [2]' 'CPU4 disabled [3]' 'CPU5 waiting [4]'
	says '[1] No trace gets from funnel1 to input 0 of funnel0. The driver says "etm1: does not become idle"' \
		'[2] No trace gets from etm3 to input 1 of funnel2. The driver' 'run this as root' \
		'waiting for the clock /clock-controller'
}

# With two wrong ports on it, no one change makes the path work.
only_on_miswired_twice=(miswired.dts)
guest_miswired_twice() {
	checked 2 --cpu 3 --sink tmc_etr0
	has_table tmc_etr0 'CPU3 silent [1]'
	says 'No trace gets from etm3 to input 1 of funnel2, or' 'or from output 1 of replicator0 to tmc_etr0' \
		'No other port helps'
}

only_on_miswired_without_the_module=(miswired.dts)
guest_miswired_without_the_module() {
	rmmod cs_etm
	checked 2
	insmod /run/vboard/cs_etm.ko
	says '[1] The cs_etm module is not loaded' '[2] etm@23240000: disabled' '[3] etm@23340000: waiting for the clock'
	has_problems 3
}

only_on_unfinished=(unfinished.dts)
guest_unfinished() {
	checked 1
	has_table 'tmc_etf0 tmc_etf1 etr@20070000' 'CPU0 ok - disabled [1]' \
		'CPU1 no tracer [2] no tracer [2] no tracer [2]' 'CPU2 no sink [3] no sink [3] no sink [3]' \
		'CPU3 waiting [4] - waiting [4]' 'CPU4 waiting [5] - waiting [5]' 'CPU5 no driver [6] - no driver [6]'
	says '[1] etr@20070000: disabled' '[2] CPU1: no tracer in the device tree names it' \
		'[3] etm2: its connections in the device tree end at funnel1' \
		'[4] etm@23140000: waiting for the clock /clock-dormant, which is disabled' \
		'[5] etm@23240000: has no apb_pclk clock' '[6] etm@23340000: the driver does not know this part' 'ID is 00041fff' 'probably a tracer' \
		'[7] etm0: cannot trace context IDs'
	cs-etm topology --json >json
}

host_unfinished() {
	same "$(query json 'ascii(d["board"])')" "'An \"unfinished\" <Juno> \\\\ \\xe9'"
	same "$(query json '*c["etr@20070000"].values(), c["etm@23240000"]["state"], c["etm@23240000"]["cpu"]')" \
		'etr@20070000 tmc disabled /etr@20070000 None waiting 4'
}

only_on_vendor=(vendor.dts)
tags_vendor=(coverage)
guest_vendor() {
	checked 1
	has_table 'tmc_etr0 tmc_etf0 tmc_etb0' 'CPU'{0..6}' ok ok no driver [1]'
	says '[1] bridge@260e0000: the driver does not know this part, whose ID is 00012345: part 0x345 of designer 0x12' \
		'It is probably a funnel or a bridge' 'arm,primecell-periphid = <0x000bb908>' \
		'/fifo@260a0000 calls it "arm,coresight-etf", where the binding has "arm,coresight-tmc"'
	has_problems 1
	same "$(cd "$devices/funnel0/connections" && echo in:*)" 'in:0 in:1 in:2 in:2.1 in:3 in:3.1 in:3.2'
	contains "$(cs-etm topology)" traceNoc0
}

host_vendor() {
	contains "$(<../errors)" 'to be trace components: monitor@26080000' \
		'fifo@260a0000 arm,coresight-tmc; etb@260f0000 arm,coresight-tmc'
}

# CPU 3 is left out, since Linux probes its tracer only after a time-out.
only_on_broken=(broken.dts)
guest_broken() {
	checked 1 --cpu 0-2,4-9 --sink tmc_etf0
	has_table tmc_etf0 'CPU'{0..2}' ok' 'CPU'{4,5}' no tracer [1]' 'CPU6 bad tree [2]' 'CPU7 no sink [3]' \
		'CPU8 disabled [4]' 'CPU9 bad tree [5]'
	says 'Correct the cpu property of etm@22050000, etm@22100000, etm@22040000' \
		'[2] etm6: the driver rejected the connection to input 8' 'port out of range' \
		'[5] etm9: a route has more than 32 hops'
	contains "$(cs-etm topology | sed -n 1,20p | tr -s ' ')" 'fork@21020000 as above'
}

only_on_traceless=(traceless.dts)
guest_traceless() {
	checked 2
	says '[1] The device tree has no CoreSight nodes'
	has_problems 1
	refuses 0 'There are no trace components' cs-etm topology
	refuses 2 'the driver has found no sink' cs-etm stats
	refuses 0 'The driver has found no tracer' setpriv --reuid=65534 cs-etm why
	cs-etm topology --json >json
}

host_traceless() {
	same "$(query json 'c, d["connections"]')" '{} []'
}

# The board cannot boot without a tree, so the kernel's is hidden in sysfs.
only_on_traceless_without_a_tree=(traceless.dts)
guest_traceless_without_a_tree() {
	local base=/sys/firmware/devicetree/base

	mount -t tmpfs tree $base
	checked 2
	umount $base
	says '[1] There is no device tree'
}

tags_mainline=(quick)
only_on_mainline=(mainline)
guest_mainline() {
	local modules

	contains "$(unwrapped "$(cs-etm topology)")" "with the kernel's own driver" 'tmc_etf0 etf@20010000 64 KiB'
	refuses 2 "The kernel's own CoreSight driver is loaded" cs-etm why
	checked 2
	says "[1] The kernel's own CoreSight driver is loaded" '[2] The cs_etm module is not installed'
	has_problems 2
	eval "$(cures | grep ^rmmod)"
	[[ ! -e $devices ]] || fail 'the cure left the bus there'
	modules=(coresight-{tpiu,funnel,replicator,tmc,etm4x})
	modprobe -a "${modules[@]}"
}

only_on_mainline_with_the_switch=(mainline)
host_mainline_with_the_switch() {
	install -D "$top/packaging/cs-etm-switch" sbin/cs-etm-switch
	guest check_with_the_switch
}

check_with_the_switch() {
	PATH=$PWD/sbin:$PATH checked 2
	same "$(cures | xargs)" 'cs-etm-switch cs_etm modprobe cs_etm'
}
