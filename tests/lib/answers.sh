# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154 # need_* sets variables for its callers
#
# What the suites of cs-etm timeline, last, coverage and fuzz share. All but the first function are for the host.

answers=${top-}/tests/answers
# Python would leave its caches among the sources.
export PYTHONDONTWRITEBYTECODE=1

HOSTILE_NAME=$'</text>"\\\e[31m\n\xff&,end_of_record'

# As an ordinary user, with the usual limit on locked memory.
as_nobody() (
	ulimit -l 8192
	exec setpriv --reuid=65534 --regid=65534 --clear-groups "$@"
)

make_programs() {
	local cc=("$1" -g -pthread -D_GNU_SOURCE "${strict[@]}") from=$answers/programs name

	for name in flow deaths magic; do
		"${cc[@]}" -O2 -o "$name" "$from/$name.c"
	done
	"${1%gcc}objcopy" --redefine-sym "hostile=$HOSTILE_NAME" flow
	"${cc[@]}" -O2 -static -o flow-static "$from/flow.c"
	"${cc[@]}" -O1 -foptimize-sibling-calls -static -o flow-other "$from/flow.c"
	"${cc[@]}" -O0 -o covered "$from/covered.c"
	"${cc[@]}" -O2 -o covered-fast "$from/covered.c"
	"${cc[@]}" -O1 -o reload "$top/tests/workloads/reload.c"
	for name in first other; do
		"${cc[@]}" -O1 -shared -fPIC -DFUNCTION="$name" -o "$name.so" "$top/tests/workloads/reload.c"
	done
}

# programs NAME...: copy those of tests/answers/programs here, built for the machine.
programs() {
	local built

	select_kernel "$machine_kernel"
	need_compiler
	built=$(cached programs "the programs that cs-etm is tried on" \
		"$tools $(digest tests/answers/programs tests/workloads)" make_programs "${cross}gcc")
	cp "${@/#/$built/}" .
}

make_cxx_compiler() {
	unpack_with_depends root "$(dpkg --print-architecture)" g++-aarch64-linux-gnu
	relocate "$PWD/root" root/usr/{bin,libexec}
}

# cxx_program [FLAG...]: build objects.cc here.
cxx_program() {
	local root

	need_tools
	root=$(cached cxx "a C++ compiler for the guest" "$index_id" make_cxx_compiler)/root
	"$root/usr/bin/aarch64-linux-gnu-g++" --sysroot="$root" -O2 -g -pthread "${strict[@]}" "$@" \
		-o objects "$answers/programs/objects.cc"
}

# answer COMMAND ARG...: cs-etm on the host.
answer() {
	"$top/vboard/cs-etm" --kernel "$machine_kernel" "$@"
}

# stacks_of TIMELINE NAME: print the callers of each slice of that name, from main() on.
stacks_of() {
	python3 "$answers/events.py" "$@"
}

# has_stacks TIMELINE NAME STACK...
has_stacks() {
	stacks_of "$1" "$2" >stacks
	diff stacks <(printf '%s\n' "${@:3}")
}

# slices TIMELINE EXPRESSION: print a Python expression, in which s is the list of all slices.
slices() {
	PYTHONPATH=$answers python3 -c 'import sys, events
s = [each for thread in events.threads_of(sys.argv[1]).values() for each in thread]
def named(name): return [each for each in s if each["name"] == name]
print(*eval(f"[{sys.argv[2]}]"))' "$@"
}

# line_of PROGRAM COMMENT: print the number of the line that ends with that comment.
line_of() {
	grep -nF "/* $2 */" "$answers/programs/$1.c" | cut -d : -f 1 | grep .
}

need_transfers() {
	need_tools
	transfers=$(cached transfers "the list of QEMU's branches" \
		"$tools $(digest tests/{answers/transfers.c,exact} vboard/plugin/record.h)" \
		make_record_reader transfers "$answers/transfers.c")/transfers
}

make_checked_tool() {
	local flags=(-fsanitize={address,undefined} -fno-sanitize-recover=all -no-pie) libs

	libs=$1/usr/lib/$(gcc -dumpmachine)
	make_tool gcc "$1" "-O1 ${flags[*]}"
	gcc -O1 -g "${strict[@]}" "${flags[@]}" -D_GNU_SOURCE -iquote tools -isystem "$1/usr/include" -o ranges \
		"$answers/ranges.c" tools/{{code,decode,perf}/*,pmu,text,tracer,util}.o \
		-L "$libs" -Wl,--allow-shlib-undefined -lopencsd_c_api -ldw -lelf -liberty
}

# Sets $checked to a directory with tools/cs-etm and ranges, for the host, with ASan and UBSan.
need_checked_tool() {
	local sources

	# The tool is short-lived, and frees little.
	export ASAN_OPTIONS=detect_leaks=0
	need_tools
	need_tool_root "$(dpkg --print-architecture)"
	mapfile -t sources < <(tool_sources)
	checked=$(cached checked-tool "cs-etm with sanitizers" "$tools $(digest tests/answers/ranges.c "${sources[@]}")" \
		make_checked_tool "$tool_root")
}

# cost RUNS COMMAND...: set $ms and $kib.
cost() {
	read -r ms kib < <(python3 "$answers/cost.py" "$@")
	holds 'ms > 0' 'kib > 0'
}
