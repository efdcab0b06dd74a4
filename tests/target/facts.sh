# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What the report says of the machine. $CONTENTS has to stay true to it.

CONTENTS="The report holds the results, and which of the driver's assumptions held; the versions
of the kernel, the distribution and perf; the board's model, CPUs and idle states; the kernel's
settings that bear on trace; the CoreSight nodes of the device tree or the ACPI namespace, and their
ID registers; what cs-etm prints; and the driver's lines in the kernel's log. It holds no trace, and
nothing gathers a host name, a network address or a serial number.
It is plain text: read it before you send it."

tree=/sys/firmware/devicetree/base
acpi=/sys/bus/acpi/devices

# section TITLE COMMAND...
section() {
	printf '\n== %s\n' "$1"
	"${@:2}" 2>&1 </dev/null || echo "(status $?)"
}

# values DIR PATTERN...: print "file:value" for each such file under DIR.
values() (
	cd "$1" || return
	shopt -s nullglob
	# shellcheck disable=SC2068 # the patterns expand here
	grep -s . /dev/null ${@:2} || true
)

print_model() {
	if [[ -d $acpi ]]; then
		echo 'firmware: ACPI'
		[[ ! -d /sys/class/dmi/id ]] || values /sys/class/dmi/id sys_vendor product_name bios_{vendor,version,date}
	else
		echo "model: $(tr -d '\0' <$tree/model)"
		echo "compatible: $(tr '\0' ' ' <$tree/compatible)"
	fi
}

print_system() {
	echo "cs_etm: $(cat "$here/version" 2>/dev/null || git -C "$here" describe --always 2>/dev/null)"
	echo "module: $(modinfo -n cs_etm 2>&1)"
	echo "loaded: $(grep -oE '^(cs_etm|coresight\w*)' /proc/modules | xargs)"
	echo "kernel: $(uname -srvm)"
	echo "distribution: $(sed -n 's/^PRETTY_NAME=//p' /etc/os-release)"
	echo "perf: $(perf version 2>&1)"
	print_model
	echo "page size: $(page_size)"
}

print_settings() {
	local config

	config=/boot/config-$(uname -r)
	[[ -e $config ]] || config=/proc/config.gz
	gzip -cdfq "$config" 2>/dev/null | grep -E '^CONFIG_(CORESIGHT|PID_IN_CONTEXTIDR|PREEMPT|CPU_IDLE|HZ|RANDOMIZE_BASE)(_RT)?='
	tr ' ' '\n' </proc/cmdline | grep -E '^(cs_etm|coresight|acpi|cpuidle|nohlt|nohz|nokaslr|maxcpus|isolcpus|iommu|swiotlb|cma)'
	values /proc/sys/kernel perf_event_paranoid kptr_restrict tainted
	values /sys/module 'cs_etm/parameters/*'
}

print_property() {
	case ${1##*/} in
	name) ;;
	compatible | status | label | *-names) echo "  ${1#./} = $(tr '\0' ' ' <"$1")" ;;
	*) echo "  ${1#./} = <$(od -An -v -w4096 -tx4 --endian=big "$1") >" ;;
	esac
}

print_node() (
	echo "${1#"$tree"}"
	cd "$1" || return
	find . -type f | sort | while read -r file; do
		print_property "$file"
	done
)

print_tree() {
	local file

	grep -rlE --include=compatible 'coresight|embedded-trace-extension|trace-buffer-extension' $tree |
		sort | while read -r file; do
		print_node "${file%/*}"
	done
}

# Only a driver can read _DSD, so the connections are those that cs-etm prints.
print_namespace() {
	local dir ids status

	for dir in "$acpi"/*; do
		ids='' status=
		[[ ! -e $dir/modalias ]] || read -r ids <"$dir/modalias"
		[[ ${ids:=acpi:${dir##*/}} =~ :(ARMHC(50.|9..)|HISI03A1): ]] || continue
		[[ ! -e $dir/status ]] || status=" _STA $(<"$dir/status")"
		echo "$(<"$dir/path") ${dir##*/} $ids$status"
	done
}

print_log() {
	dmesg | sed -nE '/^(\[[^]]*\] ?)*(perf: )?(cs_etm|coresight)/p' | tail -n 300
}

# Print the report's sections on the machine.
print_facts() {
	section System print_system
	section Settings print_settings
	section CPUs values /sys/devices/system/cpu online 'cpu*/regs/identification/midr_el1' \
		'cpu*/cpuidle/state*/name'
	# Before the check, whose trials could push out the cases' entries.
	section 'cs-etm why' limited cs-etm why
	section 'cs-etm check -v' limited cs-etm check -v
	section 'cs-etm stats' limited cs-etm stats
	section 'cs-etm topology --json' limited cs-etm topology --json
	section 'ID registers' values $devices '*/cpu' '*/trcidr/*' '*/mgmt/devid' '*/mgmt/trcdev*' \
		'*/mgmt/trcpidr*' '*/mgmt/trcauthstatus' '*/mgmt/etmidr' '*/mgmt/etmcc*r' '*/mgmt/rdp' \
		'*/mgmt/rsz' '*/flush_test'
	section 'Peripheral IDs' values /sys/bus/amba/drivers 'cs*/*/id'
	if [[ -d $acpi ]]; then
		section 'ACPI devices' print_namespace
	else
		section 'Device tree' print_tree
	fi
	section "The kernel's log" print_log
}
