# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # need_* sets variables for its callers
#
# What the tests and the linters need built or fetched, besides the board.

. "$top/tests/lib/fetched.sh"

pure_sources=(lib/{demux,formatter,options,ring,snapshot,trim}.c firmware/{graph,ids}.c sources/etm{3,4}-{config,scan}.c
	sources/etm4-{raw,walk}.c)

stub_headers() {
	mkdir linux
	touch linux/{bitfield,bitops,bits,compiler,minmax,mm,string}.h
}

# One program for each page size: unit-12 has 4 KiB pages.
make_unit() {
	local shift

	stub_headers
	for shift in 12 14; do
		gcc -O1 -g "${strict[@]}" -fsanitize=address,undefined -fno-sanitize-recover=all \
			-fno-strict-aliasing -no-pie -D_GNU_SOURCE -DPAGE_SHIFT="$shift" -I . -I "$top" \
			-include "$top/tests/unit/kernel.h" -include "$top/tests/unit/simd.h" -o "unit-$shift" \
			"$top"/tests/unit/*.c "${pure_sources[@]/#/$top/}" -lopencsd_c_api -lopencsd
	done
}

need_unit() {
	need_tools
	unit=$(cached unit "the unit tests" "$tools $(digest tests/unit lib firmware sources)" make_unit)
}

# The state machines, with empty files in place of the kernel's headers. ASan cannot follow coroutines.
make_states() {
	local sources=("$top"/{tests/states/*.c,trace/{client,cpu,drain,due,look,quiesce,rate,record,service,steps}.c,path/path.c,lib/{demux,formatter,ring}.c})

	mkdir asm linux linux/sched trace
	cat "${sources[@]}" "$top"/{trace,path,device,lib}/*.h |
		sed -nE 's/^#include <((asm|linux|trace)\/.*)>/\1/p' | grep -vx linux/errno.h | xargs touch
	gcc -O1 -g "${strict[@]}" -Wno-unused-parameter -Wno-sign-compare -fsanitize=undefined \
		-fno-sanitize-recover=all -fno-strict-aliasing -DPAGE_SHIFT=12 -I . -I "$top" \
		-include "$top/tests/states/kernel.h" -o states "${sources[@]}"
}

need_states() {
	need_tools
	states=$(cached states "the tests of the state machines" \
		"$tools $(digest tests/{states,unit/kernel.h} trace path device firmware lib)" make_states)/states
}

# With those of the kernel's compiler options that change the code.
make_sort() {
	stub_headers
	aarch64-linux-gnu-gcc -O2 -static "${strict[@]}" -mgeneral-regs-only -fno-strict-aliasing \
		-fno-strict-overflow -fconserve-stack -fno-omit-frame-pointer -ffixed-x18 -DPAGE_SHIFT=12 \
		-I . -I "$top" -include "$top/tests/unit/kernel.h" -o sort \
		"$top"/{tests/bench/sort.c,lib/{demux,formatter}.c}
}

need_sort() {
	need_tools
	sort=$(cached sort "the demux's benchmark" \
		"$tools $(digest tests/bench/sort.c tests/unit lib)" make_sort)/sort
}

# make_record_reader NAME SOURCE...: a program that reads QEMU's record.
make_record_reader() {
	gcc -O2 -g "${strict[@]}" -o "$@" "$top"/tests/exact/{execution,util}.c
}

need_profile() {
	need_tools
	profile=$(cached profile "the instruction counter" \
		"$tools $(digest tests/{profile,exact} vboard/plugin/record.h)" make_record_reader profile "$top"/tests/profile/*.c)/profile
}

make_guest_tools() {
	local source

	for source in "$top"/tests/tools/*.c; do
		[[ $1 != arm-* || $source != */@(kvm-guest|simd).c ]] || continue
		"$1" -O1 -static "${strict[@]}" -I "$top" -o "$(basename "$source" .c)" "$source"
	done
	"$1" -O1 -static "${strict[@]}" -o stress "$top"/tests/stress/*.c
}

need_guest_tools() {
	need_compiler
	guest_tools=$(cached guest-tools "the tests' tools" \
		"$tools $(digest tests/{tools,stress,workloads/workload.h,unit/simd.h} lib/simd.h)" make_guest_tools "${cross}gcc")
}

make_captures() {
	unpack_source source libopencsd
	mv source/decoder/tests/snapshots/{juno*,TC2,Snowball,bugfix-exact-match,tc2-ptm-rstk-t32,trace_cov_a15} \
		source/decoder/tests/snapshots-ete/{src_addr,pauth_lr,ete-bc-instr,ete-wfet,ete_spec_[123]} .
	rm -rf source
}

# Trace from real boards, and of ETE from Arm's models, which comes with OpenCSD's source.
need_captures() {
	need_index
	captures=$(cached captures "OpenCSD's captures" "$index_id" make_captures)
}

make_linux_scripts() {
	unpack package "$1"
	tar -xf "package/usr/src/$1.tar.xz" --strip-components=1 --wildcards \
		--no-wildcards-match-slash '*/scripts/'{checkpatch.pl,spelling.txt} \
		'*/scripts/const_structs.checkpatch' '*/tools/perf/tests/shell'
	rm -rf package

	# The programs that perf's tests trace.
	cd tools/perf/tests/shell/coresight || return
	aarch64-linux-gnu-gcc -nostdlib -static -o asm_pure_loop/asm_pure_loop{,.S}
	for name in memcpy_thread thread_loop unroll_loop_thread; do
		aarch64-linux-gnu-gcc -pthread -o "$name/$name"{,.c}
	done
}

# checkpatch, and perf's own tests.
need_linux_scripts() {
	need_tools
	linux_scripts=$(cached linux-scripts "scripts from Linux's source" "$tools" \
		make_linux_scripts "$linux_source")
}

need_other_pmu() {
	need_kernel
	other_pmu=$(cached other-pmu "the tests' second PMU" "$kernel $(digest tests/other-pmu)" \
		make_sample tests/other-pmu W=1 KCFLAGS=-Werror)/other_pmu.ko
}

make_crasher() {
	cp "$top/vboard/plugin/record.h" .
	: >stdint.h
	make_sample tests/crasher W=1 "KCFLAGS=-Werror -I$PWD"
}

need_crasher() {
	need_kernel
	crasher=$(cached crasher "the module that crashes" "$kernel $(digest tests/crasher vboard/plugin/record.h)" \
		make_crasher)/crasher.ko
}

need_taken() {
	need_tools
	taken=$(cached taken "the list of the kernel's branches" \
		"$tools $(digest tests/{crash/taken.c,exact} vboard/plugin/record.h)" \
		make_record_reader taken "$top/tests/crash/taken.c")/taken
}

make_scan_test() {
	gcc -O1 -g "${strict[@]}" -fsanitize=address,undefined -fno-sanitize-recover=all -no-pie -D_GNU_SOURCE \
		-iquote "$top/tools" -o scan "$top"/tests/scan/main.c "$top"/tools/{scan/{routes,connect},util,text}.c
}

need_scan_test() {
	need_tools
	scan_test=$(cached scan-test "the test of the scan's search" \
		"$tools $(digest tests/scan tools/{scan,discover,{array,graph,util,text}.h,{util,text}.c})" make_scan_test)/scan
}
