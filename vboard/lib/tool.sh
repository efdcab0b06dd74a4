# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # need_* sets variables for its callers
#
# cs-etm, built for the guest.

make_opencsd() {
	unpack . libopencsd-dev:arm64 libopencsd1:arm64
}

# OpenCSD's headers and libraries for arm64.
need_opencsd() {
	need_index
	opencsd=$(cached opencsd "OpenCSD for the guest" "$index_id" make_opencsd)
}

# Print the tool's source files, relative to the checkout.
tool_sources() {
	(cd "$top" && printf '%s\n' tools/{Makefile,*.[ch],cs-etm.1,cs-etm.bash})
}

# The C++ library that OpenCSD needs is in the guest, but not here.
make_tool() {
	local libs=$opencsd/usr/lib/aarch64-linux-gnu

	tool_sources | tar -c -C "$top" -T - | tar -x
	make -C tools -j "$(nproc)" CC=aarch64-linux-gnu-gcc CFLAGS='-O2 -g -Werror' \
		CPPFLAGS="-isystem $opencsd/usr/include" \
		LDFLAGS="-L$libs -Wl,-rpath-link,$libs,--allow-shlib-undefined" \
		DESTDIR="$PWD" PREFIX=/usr install
}

need_tool() {
	local sources

	need_tools
	need_opencsd
	mapfile -t sources < <(tool_sources)
	tool=$(cached tool cs-etm "$tools $opencsd $(digest "${sources[@]}")" make_tool)/usr/bin/cs-etm
}
