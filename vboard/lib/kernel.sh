# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # need_* sets variables for its callers
#
# The kernels. Each has Image, release, build/ and lib/modules/ in its directory.

kernel_name=6.12
kernel_suite=$stable
linux_source=linux-source-6.12

# select_kernel NAME: choose the kernel for need_kernel, and for all that depends on it.
select_kernel() {
	case $1 in
	6.1) kernel_suite=bookworm ;;
	latest) kernel_suite=$stable-backports ;;
	6.12 | 6.12-rt | 6.12-16k | debug) kernel_suite=$stable ;;
	*) die "unknown kernel '$1': there are 6.1, 6.12, 6.12-rt, 6.12-16k, latest and debug" ;;
	esac
	kernel_name=$1
}

# dependencies PACKAGE PATTERN: print the names of those that match.
dependencies() {
	debian apt-cache depends "$1:arm64" | sed -n 's/^[ |]*Depends: <\?\([^:>]*\).*/\1/p' |
		grep -E "$2" || true
}

# make_debian_kernel META-PACKAGE
make_debian_kernel() {
	local release own shared

	release=$(dependencies "$1" '^linux-image-')
	release=${release#linux-image-}
	echo "$release" >release
	mapfile -t own < <(dependencies "linux-image-$release" "^linux-(base|binary|modules)-${release/+/.}")
	mapfile -t shared < <(dependencies "linux-headers-$release" '^linux-(kbuild-|headers-.*-common)')
	own+=("linux-image-$release" "linux-headers-$release")
	mkdir -p usr/lib
	ln -s usr/lib lib
	unpack . "${own[@]/%/:arm64}" "${shared[@]}"
	ln -s "$(find boot usr/lib/modules -maxdepth 2 -type f -name 'vmlinuz*')" Image
	ln -s "usr/src/linux-headers-$release" build

	sed -i "s|/usr/src/|$PWD/usr/src/|" build/Makefile
	relocate "$tools/root" usr/lib/linux-kbuild-*
	# The board has none of these devices.
	rm -rf "lib/modules/$release/kernel"/{sound,drivers/{gpu,iio,infiniband,media,net,scsi,usb}}
	depmod -b "$PWD" "$release"
}

make_debug_kernel() {
	local config=$top/vboard/debug.config modules
	local kbuild=(make -C source "O=$PWD/objects" ARCH=arm64 CROSS_COMPILE=aarch64-linux-gnu-)

	progress "this takes about ten minutes on two cores"
	unpack package "$linux_source"
	mkdir source
	tar -xf "package/usr/src/$linux_source.tar.xz" -C source --strip-components=1 \
		--exclude={'*/drivers/gpu/drm/amd/include','*/boot/dts/*/*'}
	# DMA_API_DEBUG's own lock would count as a sleeping one in every atomic dma_sync.
	sed -Ei 's/^\t+(spinlock_t lock;|spin_\w+\(&(dma_entry_hash|bucket->))/raw_\1/' source/kernel/dma/debug.c
	"${kbuild[@]}" "KCONFIG_ALLCONFIG=$config" allnoconfig
	! grep ^CONFIG_ "$config" | grep -vxFf objects/.config || die "those options did not take"
	"${kbuild[@]}" -j "$(nproc)" Image modules

	cp objects/arch/arm64/boot/Image objects/vmlinux .
	cp objects/include/config/kernel.release release
	modules=usr/lib/modules/$(<release)
	mkdir -p "$modules"
	cp objects/modules.{order,builtin,builtin.modinfo} "$modules"
	ln -s usr/lib lib
	depmod -b "$PWD" "$(<release)"

	# Keep only what building a module needs.
	(cd objects && srctree=../source SRCARCH=arm64 KCONFIG_CONFIG=.config CC=cc HOSTCC=cc \
		../source/scripts/package/install-extmod-build "$OLDPWD/build")
	rm -rf package source objects
}

# make_kernel_tools [COMPILER]: a suite's own perf for the host, and its kernel's compiler.
make_kernel_tools() {
	local root=$PWD/root

	unpack_with_depends root "$(dpkg --print-architecture)" linux-perf ${1:+"$1-aarch64-linux-gnu"}
	relocate "$root" root/usr/bin ${1:+root/usr/lib/gcc*}
	mkdir bin
	wrapper perf "env PYTHONHOME=$root/usr PERF_EXEC_PATH=$root/usr/lib/perf-core $root/usr/bin/perf"
	[[ -z ${1-} ]] || wrapper "aarch64-linux-gnu-$1" "$root/usr/bin/aarch64-linux-gnu-$1 --sysroot=$root"
}

# Puts them first on PATH.
use_kernel_tools() {
	PATH=$(cached kernel-tools "perf for Linux $kernel_name" "$index_id" make_kernel_tools "$@")/bin:$PATH
}

# find_kernel KEY RECIPE [ARG...]
find_kernel() {
	[[ $kernel_suite == "$stable" ]] || set -- "$1 $index_id" "${@:2}"
	kernel=$(cached kernel "Linux $kernel_name" "$@")
}

need_kernel() {
	need_tools
	case $kernel_name in
	6.1) from_suite "$kernel_suite" use_kernel_tools gcc-12 ;;&
	latest) from_suite "$kernel_suite" use_kernel_tools ;;&
	6.1 | 6.12 | latest) set -- "$tools" make_debian_kernel linux-image-arm64 ;;
	6.12-rt) set -- "$tools" make_debian_kernel linux-image-rt-arm64 ;;
	6.12-16k) set -- "$tools" make_debian_kernel linux-image-arm64-16k ;;
	debug)
		host_packages bc bison flex
		set -- "$tools $(grep ^CONFIG_ "$top/vboard/debug.config")" make_debug_kernel
		;;
	esac
	from_suite "$kernel_suite" find_kernel "$@"
}
