# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # need_* sets variables for its callers
#
# The kernels. Each has Image, release, build/ and lib/modules/ in its directory.

linux_source=linux-source-6.12
kernel_names='6.1, 6.12, 6.12-rt, 6.12-16k, latest, debug, gcov, plain and 64k,
and for 32-bit boards armmp, armmp-lpae, armmp-6.1 and armmp-debug'

# select_kernel NAME: choose the kernel for need_kernel, and for all that depends on it. Sets Debian's
# name for its architecture in $arch, Linux's in $linux_arch, and its compiler's prefix in $cross.
select_kernel() {
	case $1 in
	6.1 | armmp-6.1) kernel_suite=bookworm ;;
	latest) kernel_suite=$stable-backports ;;
	6.12 | 6.12-rt | 6.12-16k | debug | gcov | plain | 64k | armmp | armmp-lpae | armmp-debug) kernel_suite=$stable ;;
	*) die "unknown kernel '$1': there are ${kernel_names/$'\n'/ }" ;;
	esac
	kernel_name=$1
	case $1 in
	armmp*) arch=armhf linux_arch=arm cross=arm-linux-gnueabihf- ;;
	*) arch=arm64 linux_arch=arm64 cross=aarch64-linux-gnu- ;;
	esac
}
select_kernel 6.12

# dependencies PACKAGE PATTERN: print the names of those that match.
dependencies() {
	debian apt-cache depends "$1:$arch" | sed -n 's/^[ |]*Depends: <\?\([^:>]*\).*/\1/p' |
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
	unpack . "${own[@]/%/:$arch}" "${shared[@]}"
	ln -s "$(find . -type f -regex '\./\(boot\|usr/lib/modules/[^/]*\)/vmlinuz[^/]*')" Image
	ln -s "usr/src/linux-headers-$release" build

	sed -i "s|/usr/src/|$PWD/usr/src/|" build/Makefile
	relocate "$tools/root" usr/lib/linux-kbuild-*
	# The board has none of these devices.
	rm -rf "lib/modules/$release/kernel"/{sound,drivers/{gpu,iio,infiniband,media,net,scsi,usb}}
	depmod -b "$PWD" "$release"
}

# Debian's modpost for a 64-bit host gets the sizes of a 32-bit kernel's device tables wrong.
make_armmp_kernel() {
	local source

	make_debian_kernel "$1"
	source=linux-source-$(grep -oE '^[0-9]+\.[0-9]+' release)
	unpack package "$source"
	tar -xf "package/usr/src/$source.tar.xz" -C package --strip-components=1 --wildcards \
		--no-wildcards-match-slash '*/scripts' '*/include/linux'
	make -C build "M=$PWD/package/scripts/mod" ARCH=arm "CROSS_COMPILE=$cross" \
		"HOSTCFLAGS=-I$PWD/package/scripts/include"
	cp package/scripts/mod/modpost build/scripts/mod/
	rm -rf package
}

# Print the options of the chosen kernel, which is one that is built from source.
debug_options() {
	awk -v name="[[ ]${kernel_name}[] ]" '/^\[/ { mine = $0 ~ name } /^CONFIG_/ && mine' "$top/vboard/debug.config"
}

make_debug_kernel() {
	local config=$PWD/config image=Image modules
	local kbuild=(make -C source "O=$PWD/objects" "ARCH=$linux_arch" "CROSS_COMPILE=$cross")

	progress "this takes about ten minutes on two cores"
	unpack package "$linux_source"
	mkdir source
	tar -xf "package/usr/src/$linux_source.tar.xz" -C source --strip-components=1 \
		--exclude={'*/drivers/gpu/drm/amd/include','*/boot/dts/*/*'}
	# DMA_API_DEBUG's own lock would count as a sleeping one in every atomic dma_sync.
	sed -Ei 's/^\t+(spinlock_t lock;|spin_\w+\(&(dma_entry_hash|bucket->))/raw_\1/' source/kernel/dma/debug.c
	debug_options >config
	"${kbuild[@]}" "KCONFIG_ALLCONFIG=$config" allnoconfig
	! grep -vxFf objects/.config config || die "those options did not take"
	[[ $arch == arm64 ]] || image=zImage
	"${kbuild[@]}" -j "$(nproc)" "$image" modules

	cp "objects/arch/$linux_arch/boot/$image" Image
	cp objects/vmlinux .
	cp objects/include/config/kernel.release release
	modules=usr/lib/modules/$(<release)
	mkdir -p "$modules"
	cp objects/modules.{order,builtin,builtin.modinfo} "$modules"
	ln -s usr/lib lib
	depmod -b "$PWD" "$(<release)"

	# Keep only what building a module needs.
	(cd objects && srctree=../source SRCARCH=$linux_arch KCONFIG_CONFIG=.config CC=cc HOSTCC=cc \
		../source/scripts/package/install-extmod-build "$OLDPWD/build")
	rm -rf package source objects
}

# make_kernel_tools [COMPILER PREFIX]: a suite's own perf for the host, and its kernel's compiler.
make_kernel_tools() {
	local root=$PWD/root

	unpack_with_depends root "$(dpkg --print-architecture)" linux-perf ${1:+"$1-${2%-}"}
	relocate "$root" root/usr/bin ${1:+root/usr/lib/gcc*}
	mkdir bin
	wrapper perf "env PYTHONHOME=$root/usr PERF_EXEC_PATH=$root/usr/lib/perf-core $root/usr/bin/perf"
	[[ -z ${1-} ]] || wrapper "$2$1" "$root/usr/bin/$2$1 --sysroot=$root"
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
	need_compiler
	case $kernel_name in
	*6.1) from_suite "$kernel_suite" use_kernel_tools gcc-12 "$cross" ;;&
	latest) from_suite "$kernel_suite" use_kernel_tools ;;&
	6.1 | 6.12 | latest) set -- "$tools" make_debian_kernel linux-image-arm64 ;;
	6.12-rt) set -- "$tools" make_debian_kernel linux-image-rt-arm64 ;;
	6.12-16k) set -- "$tools" make_debian_kernel linux-image-arm64-16k ;;
	armmp | armmp-6.1) set -- "$tools" make_armmp_kernel linux-image-armmp ;;
	armmp-lpae) set -- "$tools" make_armmp_kernel linux-image-armmp-lpae ;;
	*debug | gcov | plain | 64k)
		host_packages bc bison flex
		set -- "$tools $(debug_options)" make_debug_kernel
		;;
	esac
	from_suite "$kernel_suite" find_kernel "$@"
}
