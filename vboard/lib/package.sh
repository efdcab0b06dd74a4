# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # need_* sets variables for its callers
#
# Cross-building the packages, and a Debian system to install them on.

# A machine that is ready for DKMS, for "make install" and for "make deb".
system_packages=(
	'?essential' "${guest_packages[@]}" apt udev initramfs-tools linux-headers-arm64
	dkms git build-essential debhelper dh-dkms "${tool_headers[@]}"
)

# register ROOT DEB: enter the package in ROOT's dpkg database, as if it had been configured.
register() {
	local admin=$1/var/lib/dpkg name file

	name=$(dpkg-deb -f "$2" Package)
	[[ $(dpkg-deb -f "$2" Multi-Arch) != same ]] || name+=:arm64
	dpkg-deb -e "$2" control
	printf '%s\nStatus: install ok installed\n\n' "$(<control/control)" >>"$admin/status"
	rm -f control/{control,conffiles}
	for file in control/*; do
		[[ ! -e $file ]] || mv "$file" "$admin/info/$name.${file##*/}"
	done
	dpkg-deb --fsys-tarfile "$2" | tar -t | sed 's|^\./$|/.|; s|^\.||; s|/$||' >"$admin/info/$name.list"
	rm -r control
}

# What maintainer scripts would have done, as far as it is needed.
configure_system() {
	local etc=root/etc/initramfs-tools

	cp root/usr/share/base-passwd/passwd.master root/etc/passwd
	cp root/usr/share/base-passwd/group.master root/etc/group
	ln -s mawk root/usr/bin/awk
	ln -s gcc root/usr/bin/cc
	ln -s which.debianutils root/usr/bin/which
	echo 1 >root/var/lib/dpkg/info/format
	echo initramfs-tools/noawait >root/var/lib/dpkg/triggers/update-initramfs
	touch root/var/lib/dpkg/triggers/Unincorp
	printf 'MODULES=list\nCOMPRESS=gzip\nCOMPRESSLEVEL=1\nBUSYBOX=n\nRESUME=none\nFSTYPE=ext2\n' >"$etc/conf.d/small"
}

# depmod reads every module, which is slow in the guest.
keep_coresight_modules() {
	local release

	release=$(<"$kernel/release")
	find "root/usr/lib/modules/$release/kernel" -type f ! -path '*/hwtracing/*' ! -name 'configfs.*' -delete
	depmod -b "$PWD/root" "$release"
}

make_system() {
	local deb

	mkdir -p debs/partial root/var/lib/dpkg/{info,triggers,updates}
	fetch -y -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o "Dir::Cache=$PWD/debs" \
		-o "Dir::Cache::archives=$PWD/debs" -o Debug::NoLocking=true --download-only \
		install "$@" "linux-image-$(<"$kernel/release")"
	for deb in debs/*.deb; do
		register root "$deb"
	done
	unpack_debs root debs
	configure_system
	keep_coresight_modules
	MKE2FS_CONFIG=$tools/root/etc/mke2fs.conf mke2fs -q -t ext2 -d root disk.img 3G
	rm -rf root
}

# A disk for vboard/run --disk.
need_system() {
	need_kernel
	system=$(cached system "a Debian system with a compiler" \
		"$kernel $(declare -f register configure_system keep_coresight_modules)" \
		make_system "${system_packages[@]}")/disk.img
}

# Each with its DEBIAN directory, where dpkg-shlibdeps finds the versions of its symbols.
make_libraries() {
	local deb

	fetch download "${@/%/:arm64}"
	for deb in *.deb; do
		dpkg-deb --raw-extract "$deb" "${deb%%_*}"
		rm "$deb"
	done
}

# Export the flags that build the tool for arm64.
use_cross_libraries() {
	local libs

	need_tools
	need_tool_root
	libs=$tool_root/usr/lib/aarch64-linux-gnu
	export CPPFLAGS="-isystem $tool_root/usr/include"
	export LDFLAGS="-L$libs -Wl,-rpath-link,$libs,--allow-shlib-undefined"
}

# The same for dpkg-buildpackage, which runs the host's debhelper.
prepare_cross_build() {
	local libraries

	host_packages debhelper dh-dkms
	use_cross_libraries
	libraries=$(cached libraries "the packages' libraries" "$index_id" make_libraries libc6 "${tool_libraries[@]}")
	export DEB_CPPFLAGS_APPEND=$CPPFLAGS DEB_LDFLAGS_APPEND=$LDFLAGS
	export SHLIBDEPS_OPTIONS="-S$libraries/libc6 ${tool_libraries[*]/#/-S$libraries/}"
	unset CPPFLAGS LDFLAGS
}

# check_packages DIR: lintian has no error or warning for the packages there.
check_packages() {
	host_packages lintian
	lintian --allow-root --profile debian --fail-on error,warning "$1"/*.deb
}

# Print the files that the on-target tests are built from, relative to the checkout.
selftest_sources() {
	(cd "$top" && find debian/changelog tests/{lib/check.sh,target,workloads} \
		-path tests/target/workloads -prune -o ! -type d -print)
}

make_selftest() {
	selftest_sources | tar -c -C "$top" -T - | tar -x
	make -C tests/target "CC=$1" CFLAGS=-Werror DESTDIR="$PWD" PREFIX=/usr install
}

# cs-etm-selftest for the guest, as the prefix that it is installed under.
need_selftest() {
	local sources

	need_compiler
	mapfile -t sources < <(selftest_sources)
	selftest=$(cached selftest "the on-target tests" "$tools $(digest "${sources[@]}")" \
		make_selftest "${cross}gcc")/usr
}
