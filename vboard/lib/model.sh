# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # need_* sets variables for its callers
#
# The hardware: QEMU with our models, the boards, and the programs that watch it.

. "$top/vboard/lib/acpi.sh"
. "$top/vboard/lib/board.sh"

qemu_options=(
	--target-list=aarch64-softmmu
	--without-default-features --without-default-devices
	--enable-system --enable-tcg --enable-plugins --enable-fdt=system
	--enable-virtfs --enable-attr
	--disable-download --disable-install-blobs --disable-debug-info
	--disable-qom-cast-debug --disable-stack-protector
	'--extra-cflags=-fzero-call-used-regs=skip -ftrivial-auto-var-init=uninitialized'
)
strict=(-Wall -Wextra -Werror)

make_qemu_source() {
	unpack_source source qemu
}

need_qemu_source() {
	need_index
	qemu_source=$(cached qemu-source "QEMU's source" "$index_id" make_qemu_source)/source
}

make_qemu_tree() {
	cp -a "$qemu_source" source
	touch changed
}

# Bring the source in tree $1 to Debian's plus our overlay and patches. A file
# that is already right keeps its time, so only what changed is compiled.
overlay_qemu() {
	local tree=$1 patches=("$top"/vboard/qemu/*.patch) file

	cp -r "$top/vboard/qemu/overlay" stage
	sed -n 's|^+++ b/\([^[:space:]]*\).*|\1|p' "${patches[@]}" |
		tar -c -C "$qemu_source" -T - | tar -x -C stage
	cat "${patches[@]}" | patch -d stage -p1 --no-backup-if-mismatch

	(cd stage && find . -type f) | sort -u -o "$tree/changed" - "$tree/changed"
	while read -r file; do
		if [[ -e stage/$file ]]; then
			install -DC -m 644 "stage/$file" "$tree/source/$file"
		elif [[ -e $qemu_source/$file ]]; then
			install -DC -m 644 "$qemu_source/$file" "$tree/source/$file"
		else
			rm -f "$tree/source/$file"
		fi
	done <"$tree/changed"
	rm -rf stage
}

make_qemu() {
	local tree=$1 lock

	exec {lock}>"$tree/lock"
	flock "$lock"
	overlay_qemu "$tree"
	if [[ ! -e $tree/configured ]]; then
		progress "this takes a few minutes the first time"
		rm -rf "$tree/build"
		mkdir "$tree/build"
		(cd "$tree/build" && ../source/configure "${qemu_options[@]}" \
			--with-devices-aarch64=vboard)
		touch "$tree/configured"
	fi
	NINJA_STATUS='%f %t ' ninja -C "$tree/build" qemu-system-aarch64 |
		while read -r line; do
			echo "$line"
			if [[ $line =~ ^([0-9]+00)\ ([0-9]+)\  ]]; then
				progress "step ${BASH_REMATCH[1]} of ${BASH_REMATCH[2]}"
			fi
		done
	cp "$tree/build/qemu-system-aarch64" .
}

need_qemu() {
	local tree

	need_tools
	need_qemu_source
	tree=$(cached qemu-tree "a tree to build QEMU in" \
		"$tools $qemu_source ${qemu_options[*]}" make_qemu_tree)
	qemu=$(cached qemu QEMU "$(digest vboard/qemu)" make_qemu "$tree")/qemu-system-aarch64
}

make_plugin() {
	local glib

	read -ra glib < <(pkg-config --cflags glib-2.0)
	gcc -O2 -g -shared -fPIC -fvisibility=hidden -fno-tree-vectorize "${strict[@]}" "${glib[@]}" \
		-isystem "$qemu_source/include/qemu" -o record.so "$top"/vboard/plugin/*.c
}

need_plugin() {
	need_tools
	need_qemu_source
	plugin=$(cached plugin "the execution recorder" \
		"$tools $qemu_source $(digest vboard/plugin)" make_plugin)/record.so
}

make_ctl() {
	"$1" -static -O2 "${strict[@]}" -o vboard-ctl "$top"/vboard/ctl/*.c
}

need_ctl() {
	need_compiler
	ctl=$(cached ctl vboard-ctl "$tools $(digest vboard/ctl vboard/plugin/record.h)" \
		make_ctl "${cross}gcc")/vboard-ctl
}

make_exact() {
	gcc -O2 -g "${strict[@]}" -o exact "$top"/tests/exact/*.c -lopencsd_c_api -lopencsd
}

need_exact() {
	need_tools
	exact=$(cached exact "the trace comparer" \
		"$tools $(digest tests/exact vboard/plugin/record.h)" make_exact)/exact
}

make_workloads() {
	local cc=("$1" -O1 -g -pthread "${strict[@]}") name

	for name in busy-until crash loop mark migrate naps pingpong probed recurse slices threads timed; do
		"${cc[@]}" -static -o "$name" "$top/tests/workloads/$name.c"
	done
	"${cc[@]}" -pie -fPIE -o late "$top/tests/workloads/late.c"
	"${cc[@]}" -shared -fPIC -Wl,-Bsymbolic -o late.so "$top/tests/workloads/late.c"
	[[ $1 == arm-* ]] || return 0
	"${cc[@]}" -static -fno-pie -o aarch32 "$top"/tests/workloads/aarch32*.[cS]
	"${cc[@]}" -shared -fPIC -o aux-action.so "$top/tests/workloads/aux-action.c"
}

need_workloads() {
	need_compiler
	workloads=$(cached workloads "the test programs" \
		"$tools $(digest tests/workloads)" make_workloads "${cross}gcc")
}

# match_kernel BOARD [GIVEN]: choose a kernel that runs on the board's CPUs, or check the given one.
match_kernel() {
	local wanted=arm64 bits=64 usual=6.12

	need_dtb "$1"
	if [[ $(fdtget -d '' "$dtb" /timer compatible) == arm,armv7-timer ]]; then
		wanted=armhf bits=32 usual=armmp
	fi
	! has_acpi || [[ ! $kernel_name =~ ^(debug|gcov|plain)$ ]] ||
		die "the board boots with ACPI, which Linux $kernel_name lacks: try --kernel $usual"
	[[ $arch != "$wanted" ]] || return 0
	[[ -z ${2-} ]] || die "the board has $bits-bit CPUs, and Linux $kernel_name is for $arch: try --kernel $usual"
	select_kernel "$usual"
}

# need_machine BOARD DRIVER ICOUNT VIOLATIONS: set $machine to the command that
# starts the board, which appends its violations to the file VIOLATIONS.
need_machine() {
	local options=vboard,violations=${4//,/,,} cpus slowdown=1 memory=2G

	# At the host's pace, the debug kernel would do little but serve its ticks.
	[[ $kernel_name != *debug ]] || (($3)) || slowdown=5
	need_dtb "$1" "$slowdown"
	need_qemu
	need_plugin
	cpus=$(fdtget -l "$dtb" /cpus | grep -c '^cpu@')
	[[ $2 != mainline ]] || options+=,tolerate-mainline=on
	# RAM starts at 2 GiB. Without LPAE it has to end below 4 GiB, and with it, it goes beyond.
	case $kernel_name in
	armmp-lpae) memory=3G ;;
	armmp*) memory=2047M ;;
	esac
	machine=("$qemu" -M "$options" -dtb "$dtb" -smp "$cpus" -m "$memory" -rtc clock=vm -plugin "$plugin")
	if [[ $kernel_name == *-16k ]] && ! grep -q arm,embedded-trace-extension "$dtb"; then
		say "the CPUs are Cortex-A55s, which have 16 KiB pages"
		machine+=(-cpu cortex-a55)
	fi
	if (($3)); then
		machine+=(-accel "tcg,thread=single" -icount "shift=0,sleep=off" -seed 1 -global virtio-mmio.ioeventfd=off)
	else
		machine+=(-accel "tcg,thread=multi")
	fi
}

# replace_tree FILE|hidden: have the kernel of $machine told something else than the truth.
replace_tree() {
	! has_acpi || die '--tree: the board boots with ACPI'
	if [[ $1 == hidden ]]; then
		machine+=(-M hide-trace=on)
	else
		machine+=(-M "hardware=${dtb//,/,,}" -dtb "$1")
	fi
}
