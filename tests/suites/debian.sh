# SPDX-License-Identifier: GPL-2.0
#
# Installing on a Debian arm64 system that runs the kernel's own driver. The guest does
# the compiling, which takes many minutes.

# on_debian FUNCTION: boot that system, and run a function of this file there.
on_debian() {
	need_system
	need_workloads
	cp -r "$scratch/tests" "$workloads/loop" .
	"$top/tests/bench/board" 2 2 >board.dts
	"$top/vboard/run" --disk "$system" --board board.dts --driver mainline --append cpuidle.off=1 \
		--console console --timeout 10800 -- \
		bash -c '. tests/lib/check.sh; . tests/suites/debian.sh; run_strictly "$@"' - "$1"
}

# A repository of the files that git knows, as they are now.
make_repository() {
	git -C "$top" rev-parse || skip 'this is not a git checkout'
	git init -q origin
	git -C "$top" ls-files -z | tar -c -C "$top" --null -T - | tar -x -C origin
	git -C origin add .
	git -C origin -c user.name=test -c user.email=test@example.org commit -qm Test
}

clone() {
	git config --global safe.directory '*'
	git clone -q "file://$PWD/origin" /root/cs_etm
}

loaded() {
	{ grep -oE '^(cs_etm|coresight\w*)' /proc/modules || true; } | sort | xargs
}

unload() {
	grep -oE '^(cs_etm|coresight\w*)' /proc/modules | xargs rmmod
}

# As at a boot: udev is told of every device, with no driver loaded.
coldplug() {
	unload
	/usr/lib/systemd/systemd-udevd --daemon
	udevadm trigger --action=add --subsystem-match={amba,platform} --settle
	udevadm control --exit
}

traces() {
	perf record -o /tmp/perf.data -e cs_etm//u ./loop 300
	same "$(perf script -i /tmp/perf.data --itrace=c -F ip,addr,sym,symoff | grep -c '=>.* step+0x0$')" 300
}

is_replaced() {
	same "$(loaded)" cs_etm
	traces
	cs-etm check
	coldplug
	same "$(loaded)" cs_etm

	# By name, and as a dependency.
	unload
	modprobe -a coresight coresight-{etm4x,tmc}
	refuses 1 'cs_etm has replaced' modprobe coresight-catu
	same "$(loaded)" cs_etm
	traces
	(cd /tmp && cs-etm-selftest --scale 1 per-thread)
}

is_given_back() {
	contains "$(loaded)" coresight_{etm4x,funnel,tmc}
	[[ ! -e /sys/module/cs_etm ]] || fail 'cs_etm is still loaded'
	traces
	coldplug
	contains "$(loaded)" coresight_{etm4x,funnel,tmc}
	refuses 1 'not found' modprobe cs_etm
	same "$(find /etc /usr /var/lib/dkms -name '*cs[-_]etm*')" ''
}

# A trace that is under way is not cut short.
switch_waits_for_a_trace() {
	local before

	cs-etm-switch in-tree
	before=$(loaded)
	contains "$before" coresight_etm4x
	refuses 1 'tracing is under way with coresight' \
		perf record -o /tmp/perf.data -e cs_etm//u --per-thread cs-etm-switch cs_etm
	same "$(loaded)" "$before"
	cs-etm-switch cs_etm
	refuses 1 'tracing is under way with cs_etm' \
		perf record -o /tmp/perf.data -e cs_etm//u --per-thread cs-etm-switch in-tree
	same "$(loaded)" cs_etm
}

switch_keeps_a_driver() {
	local before

	cs-etm-switch in-tree
	before=$(loaded)
	echo 'install cs_etm false' >/etc/modprobe.d/broken.conf
	refuses 1 'cs_etm did not load' cs-etm-switch cs_etm
	same "$(loaded)" "$before"
	rm /etc/modprobe.d/broken.conf
	cs-etm-switch cs_etm
}

# The tree is hidden from user space, so that the machine seems to have no tracer.
without_a_tree() {
	mount -t tmpfs tree /sys/firmware/devicetree/base
	"$@"
	umount /sys/firmware/devicetree/base
}

# stands_back COMMAND...: that installation leaves the kernel's own driver, now and after a boot.
stands_back() {
	"$@" &>said
	contains "$(<said)" "the kernel's own driver stays"
	contains "$(loaded)" coresight_etm4x
	coldplug
	contains "$(loaded)" coresight_{etm4x,funnel,tmc}
	traces
}

initramfs_has() {
	lsinitramfs "/boot/initrd.img-$(uname -r)" | { grep -oE '/(coresight\.ko|cs-etm\.conf)' || true; } |
		sort | xargs
}

install_packages() {
	export DEBIAN_FRONTEND=noninteractive
	echo coresight >/etc/initramfs-tools/modules
	touch "/boot/initrd.img-$(uname -r)"

	apt-get -y install ./debs/*.deb
	contains "$(dkms status)" "$(uname -r), aarch64: installed"
	contains "$(initramfs_has)" /cs-etm.conf
	is_replaced
	switch_waits_for_a_trace
	switch_keeps_a_driver
	without_a_tree stands_back /var/lib/dpkg/info/cs-etm-dkms.postinst configure
	coldplug
	same "$(loaded)" cs_etm

	apt-get -y remove cs-etm cs-etm-dkms
	same "$(initramfs_has)" /coresight.ko
	is_given_back
}

host_packages_and_dkms() {
	make -C "$top" deb DEBS="$PWD/debs"
	on_debian install_packages
}

boot_an_image() {
	cp -r staged/* /
	depmod
	coldplug 2>said
	same "$(loaded)" cs_etm
	traces
	without_a_tree coldplug 2>>said
	contains "$(loaded)" coresight_{etm4x,funnel,tmc}
	same "$(sed -n '/cs.etm\|coresight/p' said)" ''
}

# As in an image that was made elsewhere: each boot chooses, with no help from the installation.
host_staged_image() {
	need_module
	install -D -m 644 -t "staged/usr/lib/modules/$(<"$kernel/release")/updates" "$module"
	make -C "$top" install-config DESTDIR="$PWD/staged"
	on_debian boot_an_image
}

install_from_source() {
	PATH+=:/usr/local/sbin
	clone
	make -C /root/cs_etm -j 2
	without_a_tree stands_back make -C /root/cs_etm install
	make -C /root/cs_etm install
	is_replaced
	make -C /root/cs_etm test-target OPTIONS='--scale 1 per-thread'
	same "$(git -C /root/cs_etm status --porcelain)" ''

	make -C /root/cs_etm uninstall
	is_given_back
}

host_clone_and_make_install() {
	make_repository
	on_debian install_from_source
}

build_packages() {
	clone
	make -C /root/cs_etm deb
	same "$(git -C /root/cs_etm status --porcelain)" ''
	cp -r /root/cs_etm/debs .

	# Without headers, nothing can be built, and the driver that is running stays.
	rm "/lib/modules/$(uname -r)/build"
	dpkg --install debs/*.deb &>said
	contains "$(<said)" "has not been built for Linux $(uname -r): install linux-headers"
	contains "$(loaded)" coresight_etm4x
	coldplug
	contains "$(loaded)" coresight_etm4x
	contains "$(cs-etm topology)" etr
}

host_native_make_deb() {
	make_repository
	on_debian build_packages
	check_packages debs
}
