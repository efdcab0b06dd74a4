# SPDX-License-Identifier: GPL-2.0
#
# Which driver an installed system gets, now and at its next boot. On a machine that
# starts with the kernel's own; debian.sh does the same with udev and the real packages.

suite_tags=(kallsyms)

# installed FUNCTION: run it in the guest, with cs_etm installed there.
installed() {
	local modules

	if [[ ! -d ../installed ]]; then
		select_kernel "$machine_kernel"
		need_module
		modules=lib/modules/$(<"$kernel/release")
		mkdir -p "../installed/$modules/updates"
		make -sC "$top" install-config DESTDIR="$PWD/../installed" PREFIX=/opt
		(cd "$kernel" && find "$modules/" \( -path '*/coresight/*.ko*' -o -name 'configfs.ko*' \
			-o -name modules.order -o -name 'modules.builtin' \) -exec cp --parents -t "$OLDPWD/../installed" {} +)
		find ../installed -name '*.xz' -exec xz -d {} +
		cp -r "../installed/$modules" ../installed/unbuilt
		cp "$module" "../installed/$modules/updates/"
		depmod -b "$PWD/../installed" "${modules##*/}"
		mkdir -p ../installed/other/lib/modules
		mv ../installed/unbuilt "../installed/other/$modules"
		depmod -b "$PWD/../installed/other" "${modules##*/}"
	fi
	guest with_files "$1"
}

TREE=/sys/firmware/devicetree/base

with_files() {
	cp -r ../installed "$spool/"
	mkdir -p /etc/modprobe.d /opt
	mount --bind "$spool/installed/lib/modules" /lib/modules
	mount --bind "$spool/installed/etc/modprobe.d" /etc/modprobe.d
	mount --bind "$spool/installed/opt" /opt
	PATH+=:/opt/sbin
	trap restore EXIT
	"$1"
}

restore() {
	cs-etm-switch in-tree
	! mountpoint -q $TREE || umount $TREE
	while mountpoint -q /lib/modules/; do umount /lib/modules/; done
	umount /etc/modprobe.d /opt
}

# Print the driver that has the tracers.
present_driver() {
	local link=$devices/etm0/../driver/module

	[[ -e $link ]] || { echo none; return; }
	basename "$(readlink "$link")"
}

# boot_again: with no driver loaded, ask for a module for each device at once, as udev does.
boot_again() {
	local alias

	awk '$1 ~ /^(cs_etm|coresight)/ { print $1 }' /proc/modules | xargs -r rmmod
	cp "$(command -v kmod)" "$spool/modprobe-udev"
	while read -r alias; do
		(exec -a modprobe "$spool/modprobe-udev" --quiet --use-blacklist "$alias" 2>>complaints || true) &
	done < <(find /sys/bus/{amba,platform}/devices -mindepth 1 -printf '%p/uevent\n' |
		xargs sed -nE 's/^MODALIAS=(amba:|acpi:ARMHC)/\1/p' | sort -u)
	wait
}

takes_over() {
	cs-etm-switch cs_etm
	same "$(present_driver)" cs_etm
	boot_again
	same "$(present_driver) $(<complaints)" 'cs_etm '
	refuses 1 'cs_etm has replaced' modprobe coresight-stm

	rmmod cs_etm
	modprobe coresight-tmc
	same "$(present_driver)" cs_etm
	rmmod cs_etm
	modprobe cs_etm trace_rate=77
	same "$(<"$trace_rate")" 77
}

tags_takes_over_where_it_can_trace=(quick)
host_takes_over_where_it_can_trace() {
	installed takes_over
}

# The tree is hidden from user space.
stands_back() {
	mount -t tmpfs tree $TREE
	refuses 1 'neither a device tree nor ACPI tables' cs-etm-switch cs_etm
	same "$(present_driver)" coresight_etm4x
	boot_again
	same "$(present_driver) $(<complaints)" 'coresight_etm4x '
	refuses 1 "left to the kernel's own driver" modprobe cs_etm
	perf record -o "$spool/perf.data" -e cs_etm//u --per-thread true

	# An upgrade gives back what an older version took.
	cs-etm-switch --force cs_etm
	same "$(present_driver)" cs_etm
	refuses 1 "the kernel's own driver stays" cs-etm-switch cs_etm
	same "$(present_driver)" coresight_etm4x
}

not_on_stands_back_without_a_tree=(acpi)
host_stands_back_without_a_tree() {
	installed stands_back
}

falls_back() {
	local file

	echo 'blacklist cs_etm' >/etc/modprobe.d/mine.conf
	boot_again
	same "$(present_driver)" coresight_etm4x
	rm /etc/modprobe.d/mine.conf

	file=$(modinfo -n cs_etm)
	truncate -s 100000 "$file"
	boot_again
	same "$(present_driver)" coresight_etm4x

	mount --bind "$spool/installed/other/lib/modules" /lib/modules
	refuses 1 'has not been built' cs-etm-switch cs_etm
	boot_again
	same "$(present_driver)" coresight_etm4x
}

host_falls_back_without_a_module_that_loads() {
	installed falls_back
}
