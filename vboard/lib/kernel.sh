# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # need_* sets variables for its callers
#
# The kernels. Each has Image, release, build/ and lib/modules/ in its directory.

kernel_name=6.12
linux_source=linux-source-6.12

# select_kernel NAME: choose the kernel for need_kernel, and for all that depends on it.
select_kernel() {
	[[ $1 =~ ^(6\.12|6\.12-rt|debug)$ ]] ||
		die "unknown kernel '$1': there are 6.12, 6.12-rt and debug"
	kernel_name=$1
}

# make_debian_kernel META-PACKAGE
make_debian_kernel() {
	local release version

	release=$(debian apt-cache depends "$1:arm64" |
		sed -n 's/^ *Depends: linux-image-\([^:]*\).*/\1/p')
	version=${release%%-*}
	echo "$release" >release
	unpack . "linux-image-$release:arm64" "linux-headers-$release:arm64" "linux-kbuild-$version" \
		"linux-headers-$version-common$([[ $release != *-rt-* ]] || echo -rt)"
	ln -s "boot/vmlinuz-$release" Image
	ln -s "usr/src/linux-headers-$release" build
	ln -s usr/lib lib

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

need_kernel() {
	need_tools
	case $kernel_name in
	6.12) set -- "$tools" make_debian_kernel linux-image-arm64 ;;
	6.12-rt) set -- "$tools" make_debian_kernel linux-image-rt-arm64 ;;
	debug)
		host_packages bc bison flex
		set -- "$tools $(grep ^CONFIG_ "$top/vboard/debug.config")" make_debug_kernel
		;;
	esac
	kernel=$(cached kernel "Linux $kernel_name" "$@")
}
