# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Checking what --disk, --image and --tree name. A wrong one would end in a panic, or in silence.

# ask_disk FILE REQUEST: print what debugfs answers.
ask_disk() {
	"${tools:?}/root/usr/sbin/debugfs" -R "$2" "$1" 2>/dev/null
}

# Print what the file $1 is, which holds no ext2 or ext4 file system.
describe_disk() {
	local packer

	packer=$(compressor_of "$1")
	if [[ $packer ]]; then
		echo "it is compressed: unpack it with $packer -d"
	elif [[ $(magic "$1" 0 4) == 514649fb ]]; then
		echo 'it is a qcow2 image: make a raw one with qemu-img convert'
	elif [[ $(magic "$1" 510 2) == 55aa ]]; then
		echo 'it has a partition table or a boot sector: give the root partition alone'
	else
		echo 'make one with mke2fs -d'
	fi
}

# check_disk FILE: it is a root for the selected kernel, with what vboard/guest needs.
check_disk() {
	local size path machine wanted=b700

	[[ $(magic "$1" 1080 2) == 53ef ]] || die "--disk: '$1' is no ext2 or ext4 image; $(describe_disk "$1")"
	need_tools
	size=$(ask_disk "$1" 'stats -h' | awk '/^Block (count|size):/ { n = n ? n * $3 : $3 } END { printf "%.0f", n }')
	((size && size <= $(stat -Lc %s "$1"))) || die "--disk: '$1' is cut short or damaged: see e2fsck -n"
	for path in /bin/bash /dev /proc /run /sys /tmp; do
		[[ $(ask_disk "$1" "stat $path") ]] || die "--disk: '$1' has no $path, which the guest needs"
	done
	[[ $(ask_disk "$1" 'stat /usr/bin/busybox')$(ask_disk "$1" 'stat /usr/sbin/busybox') ]] ||
		die "--disk: '$1' has no /usr/bin/busybox, which the guest needs"

	# A link has no contents, and passes.
	machine=$({ ask_disk "$1" 'cat /bin/bash' || true; } | magic - 18 2)
	[[ ${arch:?} == arm64 ]] || wanted=2800
	[[ ! $machine || $machine == "$wanted" || $machine == 2800 ]] ||
		die "--disk: the programs in '$1' are not for $arch"
}

# check_image FILE: it is of a kind that QEMU can boot on the selected kernel's CPUs.
check_image() {
	local built_for=

	[[ $(magic "$1" 56 4) != 41524d64 ]] || built_for=arm64
	[[ $(magic "$1" 36 4) != 18286f01 ]] || built_for=armhf
	[[ ${built_for:-$arch} == "$arch" ]] || die "--image: '$1' is for $built_for, and the board is for $arch"
	# The others are gzip, an EFI zboot image, a uImage and ELF.
	[[ $built_for || $(magic "$1" 0 8) =~ ^(1f8b|4d5a....7a696d67|27051956|7f454c46) ]] ||
		die "--image: '$1' is no kernel image: give an Image, an Image.gz or a zImage"
}

# check_tree FILE: it describes the virtual board, whatever it says of trace.
check_tree() {
	check_file --tree "$1"
	[[ $(magic "$1" 0 4) == d00dfeed ]] || die "--tree: '$1' is not a DTB"
	is_virtual "$1" || die "--tree: '$1' is not for the virtual board: begin with the guest's /sys/firmware/fdt"
}
