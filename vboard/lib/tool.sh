# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # need_* sets variables for its callers
#
# cs-etm, built for the guest and for the host.

tool_headers=(libopencsd-dev libdw-dev libelf-dev libiberty-dev)
tool_libraries=(libopencsd1 libdw1t64 libelf1t64)

# make_tool_root ARCH PACKAGE...
make_tool_root() {
	local packages=("${@:2}")

	unpack . "${packages[@]/%/:$1}"
}

# need_tool_root [ARCH]: the headers and libraries that the tool needs, by default for the guest.
need_tool_root() {
	need_index
	tool_root=$(cached tool-root "the tool's libraries" "$index_id" make_tool_root "${1-$arch}" \
		"${tool_headers[@]}" "${tool_libraries[@]}")
}

# Print the tool's source files, relative to the checkout.
tool_sources() {
	(cd "$top" && printf '%s\n' tools/{Makefile,*.[ch],*/*.[ch],cs-etm.1,cs-etm.bash,*.service} recorder/uapi.h)
}

find_old_libraries() {
	cached old-libraries "the libraries of an older guest" "$index_id" make_tool_root "$arch" \
		"${tool_headers[@]}" "${tool_libraries[@]%t64}" libc6-dev libc6 linux-libc-dev
}

# make_tool CC ROOT [FLAGS]: against the headers and libraries under ROOT. The
# libraries that those need are where the tool runs, but not here.
make_tool() {
	local triplet libs

	triplet=$("$1" -dumpmachine)
	libs=$2/usr/lib/$triplet
	tool_sources | tar -c -C "$top" -T - | tar -x
	make -C tools -j "$(nproc)" "CC=$1" CFLAGS="-O2 -g -Werror ${3-}" \
		CPPFLAGS="-isystem $2/usr/include/$triplet -isystem $2/usr/include" \
		LDFLAGS="-B$libs -L$libs -Wl,-rpath-link,$libs,--allow-shlib-undefined" \
		DESTDIR="$PWD" PREFIX=/usr install
}

# The guest of an older kernel has an older C library than the compiler's.
need_tool() {
	local sources root

	need_compiler
	if [[ $kernel_suite == "$stable"* ]]; then
		need_tool_root
		set -- "$tool_root"
	else
		root=$(from_suite "$kernel_suite" find_old_libraries)
		set -- "$root" "--sysroot=$root"
	fi
	mapfile -t sources < <(tool_sources)
	tool=$(cached tool cs-etm "$tools $(digest "${sources[@]}")" make_tool "${cross}gcc" "$@")/usr/bin/cs-etm
}

# The same for the host, which reads recordings far faster.
need_host_tool() {
	local sources tool_root

	need_tools
	need_tool_root "$(dpkg --print-architecture)"
	mapfile -t sources < <(tool_sources)
	host_tool=$(cached host-tool "cs-etm for the host" "$tools $(digest "${sources[@]}")" \
		make_tool gcc "$tool_root")/usr/bin/cs-etm
}
