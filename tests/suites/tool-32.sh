# SPDX-License-Identifier: GPL-2.0
#
# cs-etm under a 32-bit kernel: on real boards' trees, and on tc2.

# shellcheck source=/dev/null
. "${BASH_SOURCE[0]%/*}/../lib/tool.sh"

only_on_real_board=(armhf/each armhf/imx7d-cl-som-imx7)
guest_real_board() {
	checked 0
	sed -n 's/^Trace is exact on \([0-9]*\) of \1 routes*\..*/\1/p' <<<"$report" >exact
	cs-etm topology --json >json
	nproc >cpus
}

host_real_board() {
	need_board_tools
	same "$(<exact)" "$("$board_tools/routes" <"$board_file" | awk -v cpus="$(<cpus)" '$1 < cpus' | wc -l)"
	same "$(query json '*sorted(t["cpu"] for t in c.values() if t.get("default_sink"))')" \
		"$(seq 0 $(($(<cpus) - 1)) | xargs)"
}

# The tree alone tells whose each tracer is.
only_on_real_board_without_the_module=(armhf/each)
guest_real_board_without_the_module() {
	rmmod cs_etm
	checked 2
	insmod /run/vboard/cs_etm.ko "trace_rate=$default_rate"
	says '[1] The cs_etm module is not loaded'
	has_problems 1
}

only_on_disabled_board=(armhf/stm32mp151a-dhcor-testbench)
guest_disabled_board() {
	checked 2
	says '[1] etm@500dc000, funnel@50091000, etf@50092000: disabled in the device tree'
}

tags_tc2_healthy=(quick)
only_on_tc2_healthy=(tc2)
guest_tc2_healthy() {
	local before

	before=$(<"$devices/etb0/stats/bytes_delivered")
	as_user=65534 checked 0 --verbose
	has_table etb0 'CPU'{0..4}' ok'
	has_problems 0
	same "$(grep -cE '^CPU. to etb0: [0-9]+ bytes, ([0-9]{4}) of \1 instructions$' <<<"$report")" 5
	contains "$(unwrapped "$(cs-etm stats)")" \
		"etb0 $(awk -v n="$before" '/to etb0/ { n += $(NF - 5) } END { print n }' <<<"$report") "
	contains "$(unwrapped "$(cs-etm topology)")" 'etb0 etb@20010000 32 KiB' 'etm1 ptm@2201d000 CPU 1' \
		'etm4 etm@2203e000 CPU 4'
}

# This copy's beq is a bne, so its trace decodes well, but is not of the code that it expects.
only_on_tc2_other_code_is_noticed=(tc2)
host_tc2_other_code_is_noticed() {
	select_kernel "$machine_kernel"
	need_tool
	perl -0777 -pe 's/\x02\0\0\x0a(?=\x1c\xff\x2f\xe1)/\x02\0\0\x1a/ or die' "$tool" >cs-etm
	chmod +x cs-etm
	guest check_with_other_code
}

check_with_other_code() {
	PATH=$PWD:$PATH checked 2 --cpu 1,2
	has_table etb0 'CPU'{1,2}' wrong [1]'
}

only_on_tc2_dead_fused_and_claimed=(tc2)
guest_tc2_dead_fused_and_claimed() {
	vboard-ctl fault ptm@2201d000 dead
	vboard-ctl fault etm@2203c000 forbidden
	vboard-ctl fault etm@2203d000 debugger
	checked 1
	has_table etb0 'CPU0 ok' 'CPU1 dead [1]' 'CPU2 fused off [2]' 'CPU3 claimed [3]' 'CPU4 ok'
	as_user=65534 checked 1
	has_table etb0 'CPU0 ok' 'CPU1 dead [1]' 'CPU2 fused off [2]' 'CPU3 claimed [3]' 'CPU4 ok'
	vboard-ctl repair
}

only_on_tc2_stuck_sink=(tc2)
guest_tc2_stuck_sink() {
	vboard-ctl fault etb@20010000 stuck-ready
	checked 2 --cpu 0
	vboard-ctl repair
	has_table etb0 'CPU0 stuck [1]'
	checked 0 --cpu 0
}

# The smallest ETB that we know of, Zynq's, with a wrong port on the way from each kind of tracer.
only_on_small_and_miswired=(small-etb.dts)
guest_small_and_miswired() {
	checked 1
	has_table etb0 'CPU0 ok' 'CPU1 miswired [1]' 'CPU2 ok' 'CPU3 ok' 'CPU4 miswired [2]'
	says 'funnel0: etm1 is wired to input 3, but the device tree says 1' \
		'funnel0: etm4 is wired to input 7, but the device tree says 5'
}

only_on_coprocessor_tracer=(cp14.dts)
guest_coprocessor_tracer() {
	reload
	contains "$(dmesg --notime)" '2203e000.etm: error -ENODEV: arm,cp14: a tracer has to be reachable through memory'
	same "$(listed_cpus)" '0 1 2 3'
	checked 1
	says 'arm,cp14'
}

# A 32-bit cs-etm has A32 code to trace, also with the ETMv4s of a 64-bit kernel.
only_on_as_a_32_bit_program=(juno-r1)
host_as_a_32_bit_program() {
	select_kernel armmp
	need_tool
	need_userland
	cp "$tool" .
	cp -L "$userland"/root/usr/lib/arm-linux-gnueabihf/{ld-linux-armhf.so.3,libc.so.6,libm.so.6,libgcc_s.so.1} \
		"$userland"/root/usr/lib/arm-linux-gnueabihf/{libstdc++.so.6,libopencsd{,_c_api}.so.1} \
		"$userland"/root/usr/lib/arm-linux-gnueabihf/lib{dw.so.1,elf.so.1,z.so.1,zstd.so.1,lzma.so.5,bz2.so.1.0} .
	guest ./ld-linux-armhf.so.3 --library-path . ./cs-etm check >report
	contains "$(<report)" 'Trace is exact on 12 of 12 routes'
}
