# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # need_* sets variables for its callers
#
# What the board boots: Debian's programs, a kernel's modules, and ours.

guest_packages=(
	linux-perf bash coreutils util-linux busybox-static
	bzip2 dash diffutils findutils grep gzip kexec-tools kmod mawk mount procps sed tar
)

# make_userland ARCH PACKAGE...
make_userland() {
	local applet

	unpack_with_depends root "$@"
	ln -s mawk root/usr/bin/awk
	mkdir -p root/var/cache/perf
	cat >root/etc/passwd <<-EOF
		root:x:0:0::/root:/bin/bash
		nobody:x:65534:65534::/tmp:/bin/bash
	EOF
	printf 'root:x:0:\nnogroup:x:65534:\n' >root/etc/group
	printf '[buildid]\n\tdir = /var/cache/perf\n' >root/etc/perfconfig
	for applet in devmem hexdump less vi which xxd; do
		ln -s busybox "root/usr/bin/$applet"
	done
}

find_userland() {
	userland=$(cached userland "the guest's programs" "$index_id" \
		make_userland "$arch" "${guest_packages[@]}")
}

# It is from the kernel's suite, and so has that kernel's own perf.
need_userland() {
	from_suite "$kernel_suite" find_userland
}

make_disk() {
	cp -al "$userland/root" root
	cp -al "$kernel/usr/lib/modules" root/usr/lib/
	MKE2FS_CONFIG=$tools/root/etc/mke2fs.conf \
		mke2fs -q -t ext2 -d root disk.img 2G
	rm -rf root
}

need_disk() {
	need_kernel
	need_userland
	disk=$(cached disk "the guest's disk" "$kernel $userland" make_disk)/disk.img
}

# The checksums under arch/ need instructions that a CPU may lack, and each has a generic twin.
make_initrd() {
	local module n=10

	mkdir -p root/{bin,dev,modules,root}
	cp "$userland/root/usr/bin/busybox" root/bin/
	install "$top/vboard/guest/init" root/
	modprobe -C /dev/null -d "$kernel" -S "$(<"$kernel/release")" --show-depends -a \
		virtio_mmio virtio_blk virtio_console fs-ext2 9pnet_virtio 9p |
		awk '$1 == "insmod" && $2 !~ "/kernel/arch/" && !seen[$2]++ { print $2 }' | while read -r module; do
		xz -dcf "$module" >"root/modules/$n.ko"
		# This drops the signature too. Checking both is slow.
		"${cross}objcopy" --remove-section=.BTF "root/modules/$n.ko"
		n=$((n + 1))
	done
	(cd root && find . | cpio --quiet -o -H newc -R 0:0) >initrd.cpio
	rm -rf root
}

need_initrd() {
	need_kernel
	need_userland
	initrd=$(cached initrd "the guest's initrd" \
		"$kernel $userland $(digest vboard/guest/init)" make_initrd)/initrd.cpio
}

# Print the module's folders, from the top layer down.
module_folders() {
	sed -n 's|.*addprefix \(.*\)/,.*|\1|p' "$top/Kbuild"
}

# Print the module's source files, relative to the checkout.
module_sources() {
	local folders

	mapfile -t folders < <(module_folders)
	(cd "$top" && find Kbuild Makefile ./*.[ch] "${folders[@]}" \
		-type f \( -name '*.[ch]' -o -name Kbuild -o -name Makefile \) ! -name '*.mod.c')
}

# make_module [ARG...]: build a copy of the module, passing each ARG to make.
make_module() {
	module_sources | tar -c -C "$top" -T - | tar -x
	make -j "$(nproc)" KDIR="$kernel/build" "ARCH=$linux_arch" "CROSS_COMPILE=$cross" "$@"
}

# Only a kernel that has gcov takes notice of GCOV_PROFILE.
need_module() {
	local sources

	need_kernel
	mapfile -t sources < <(module_sources)
	module=$(cached module "cs_etm.ko" "$kernel $(digest "${sources[@]}")" \
		make_module GCOV_PROFILE=y W=1)/cs_etm.ko
}

# The store starts empty.
make_buildids() {
	:
}

# The guest's perf files each binary that it traces here, under its build ID.
need_buildids() {
	need_kernel
	buildids=$(cached buildids "the store of traced binaries" "$kernel" make_buildids)
}

# make_sample DIRECTORY [ARG...]: build the small module there.
make_sample() {
	cp "$top/$1"/{Kbuild,*.c} .
	make -C "$kernel/build" "M=$PWD" "ARCH=$linux_arch" "CROSS_COMPILE=$cross" "${@:2}"
}

need_sample() {
	need_kernel
	sample=$(cached sample "the sample module" "$kernel $(digest samples)" \
		make_sample samples W=1 KCFLAGS=-Werror)/cs_etm_count.ko
}

# The file system as the guest saw it: its own /usr, and the host's directories
# for the rest, since the shared one has the same path on both.
make_symfs() {
	local dir=$1 guest=$userland/root entry

	mkdir -p ".$dir"
	for entry in "$guest$dir"/*; do
		if [[ $entry == "$guest/usr" ]]; then
			make_symfs /usr
		elif [[ ${entry##*/} =~ ^(s?bin|lib|libexec)$ ]]; then
			ln -s "$entry" ".$dir/"
		fi
	done
	for entry in "$dir"/*; do
		[[ -e .$entry ]] || ln -s "$entry" ".$dir/"
	done
	[[ -n $dir ]] || ln -s "$buildids" .debug
}

need_symfs() {
	need_userland
	need_buildids
	symfs=$(cached symfs "the guest's view of files" "$userland $buildids $(echo /* /usr/*)" \
		make_symfs '')
}
