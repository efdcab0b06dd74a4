# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # need_* sets variables for its callers
#
# What only the tests of triggers, profiles and answers need fetched.

make_llvm() {
	local root=$PWD/root

	unpack_with_depends root "$(dpkg --print-architecture)" "clang-$1" "llvm-$1"
	relocate "$root" "root/usr/lib/llvm-$1/bin"
	mkdir bin
	ln -s "$root/usr/lib/llvm-$1"/bin/llvm-prof{gen,data} bin/
	wrapper clang "$root/usr/lib/llvm-$1/bin/clang --target=aarch64-linux-gnu --sysroot=$tools/root"
}

# Sets $llvm to a directory with llvm-profgen, llvm-profdata and a clang for the guest.
need_llvm() {
	need_tools
	llvm=$(cached llvm "clang and llvm-profgen" "$tools" make_llvm 19)/bin
}

# make_new_perf USERLAND: new-perf/ gets it, and the libraries that it needs and that userland lacks.
make_new_perf() {
	local libs=usr/lib/aarch64-linux-gnu files=(new-perf/perf) n name

	unpack_with_depends root arm64 linux-perf
	install -D root/usr/bin/perf new-perf/perf
	for ((n = 0; n < ${#files[@]}; n++)); do
		for name in $(patchelf --print-needed "${files[n]}"); do
			[[ ! -e $1/root/$libs/$name && ! -e new-perf/$name ]] || continue
			cp "root/$libs/$name" new-perf/
			files+=("new-perf/$name")
		done
	done
	patchelf --force-rpath --set-rpath "\$ORIGIN" new-perf/perf
	rm -rf root
}

find_new_perf() {
	new_perf=$(cached new-perf "the newest perf for the guest" "$index_id" make_new_perf "${userland:?}")/new-perf
}

# Sets $new_perf to a directory with the only perf that knows aux-action, for the selected kernel's guest.
need_new_perf() {
	need_userland
	from_suite "$stable-backports" find_new_perf
}

# make_host_programs PACKAGE PROGRAM...
make_host_programs() {
	unpack_with_depends root "$(dpkg --print-architecture)" "$1"
	relocate "$PWD/root" root/usr/bin
	ln -s "${@:2}" .
}

# Debian has Perfetto's schema only in the source of browsers, of which this is the smallest.
make_protoc() {
	make_host_programs protobuf-compiler root/usr/bin/protoc
	fetch source --download-only qtwebengine-opensource-src
	tar -xf qtwebengine*.orig.tar.xz --wildcards --transform 's|.*/||' '*/protos/perfetto/trace/perfetto_trace.proto'
	rm qtwebengine*
}

# Sets $protoc to a directory with protoc and perfetto_trace.proto.
need_protoc() {
	need_index
	protoc=$(cached protoc "protoc and Perfetto's schema" "$index_id" make_protoc)
}

make_trace_engine() {
	npm install --prefix . --ignore-scripts --no-audit --no-fund @paulirish/trace_engine@0.0.71
}

# The parser of trace events in Chrome's DevTools.
need_trace_engine() {
	trace_engine=$(cached trace-engine "the parser of Chrome's DevTools" '' make_trace_engine)
}

# OpenCSD's own program for its captures.
need_lister() {
	need_index
	lister=$(cached lister "OpenCSD's trc_pkt_lister" "$index_id" make_host_programs libopencsd-bin \
		root/usr/bin/trc_pkt_lister)/trc_pkt_lister
}

# It runs on the host's Perl.
make_lcov() {
	unpack root lcov
	sed -i "s|/usr/lib/lcov|$PWD/root&|" root/usr/bin/{lcov,genhtml}
}

# Sets $lcov to a directory with lcov and genhtml.
need_lcov() {
	need_index
	host_packages lib{capture-tiny,datetime,timedate,json,perlio-gzip}-perl
	lcov=$(cached lcov lcov "$index_id" make_lcov)/root/usr/bin
}

# Its other dependencies are for compiling targets.
make_afl() {
	unpack root afl++:arm64
}

# Sets $afl to a directory with afl-fuzz and afl-showmap for the guest.
need_afl() {
	need_index
	afl=$(cached afl AFL++ "$index_id" make_afl)/root/usr/bin
}
