# SPDX-License-Identifier: GPL-2.0
#
# Building and installing as a user does, on the host. debian.sh does it in a guest.

staged_make() {
	make_module "$@" INSTALL_MOD_PATH="$PWD/root" DEPMOD=true CONFIG_MODULE_SIG_ALL=
}

# Print the files that have been installed, but for the workloads and what they share.
installed() {
	find root ! -type d ! -path '*/libexec/*' ! -name 'modules.*' -printf '%f\n' | sed 's/\.ko.*/.ko/' |
		LC_ALL=C sort | xargs
}

host_make_install() {
	local always='cs-etm-selftest cs-etm-selftest.8 cs-etm-switch cs-etm-switch.8'

	need_kernel
	{ tool_sources; selftest_sources; echo packaging; } | tar -c -C "$top" -T - | tar -x
	# On an arm64 host the compiler has OpenCSD, so it is hidden.
	mkdir -p hidden/opencsd/c_api
	echo '#error' >hidden/opencsd/c_api/opencsd_c_api.h
	CPPFLAGS="-I$PWD/hidden" staged_make install 2>said
	contains "$(tail -n 1 said)" 'The cs-etm tool is left out: it needs libopencsd-dev'
	same "$(installed)" "$always cs-etm.conf cs_etm.ko"
	contains "$(modinfo root/lib/modules/*/updates/cs_etm.ko*)" 'license:        GPL' \
		$'depends:        configfs\n' 'alias:          amba:'

	use_cross_libraries
	staged_make install
	same "$(installed)" "cs-etm cs-etm cs-etm-recorder.service $always cs-etm.1 cs-etm.conf cs_etm.ko"
	contains "$(readelf -h root/usr/local/bin/cs-etm)" AArch64

	make uninstall DESTDIR=root DEPMOD=true
	same "$(find root ! -type d ! -name 'modules.*')" ''
}

tags_make_without_headers=(quick)
host_make_without_headers() {
	refuses 2 'install linux-headers or set KDIR' make -C "$top" KDIR="$PWD"
}

# headers_of MAJOR MINOR: as much of a kernel's headers as tells its version. They build nothing.
headers_of() {
	mkdir -p include/generated/uapi/linux
	echo "#define LINUX_VERSION_CODE $(($1 << 16 | $2 << 8 | 255))" >include/generated/uapi/linux/version.h
	echo 'modules: ; @echo kbuild ran' >Makefile
}

# dkms_takes RELEASE: read the package's configuration as DKMS does before a build.
dkms_takes() (
	# shellcheck disable=SC2034 # the configuration reads them
	kernelver=$1 action=build
	# shellcheck source=/dev/null
	. "$top/debian/cs-etm-dkms.dkms"
	[[ $1 =~ $BUILD_EXCLUSIVE_KERNEL ]]
)

tags_older_kernel=(quick)
host_older_kernel() {
	local version make=(env -u MAKEFLAGS -u MAKELEVEL make -s -j 2 -C "$top" KDIR="$PWD")

	for version in 4.19 5.15 6.0; do
		headers_of "${version%.*}" "${version#*.}"
		refuses 2 "cs_etm needs Linux 6.1 or later, and $PWD is of Linux $version." "${make[@]}"
		same "$({ "${make[@]}" 2>&1 || true; } | wc -l)" 1
		refuses 1 "cs_etm needs Linux 6.1 or later, and this is $version.0-1-arm64" dkms_takes "$version.0-1-arm64"
	done
	for version in 6.1 6.10 7.0 10.0; do
		headers_of "${version%.*}" "${version#*.}"
		same "$("${make[@]}" modules 2>&1)" 'kbuild ran'
		dkms_takes "$version.0-1-arm64" 2>said
		same "$(<said)" ''
	done
}

tags_test_target_without_a_compiler=(quick)
host_test_target_without_a_compiler() {
	refuses 2 'run on the board itself' make -C "$top" test-target CC=false
}

tags_dkms_gets_every_source=(quick)
host_dkms_gets_every_source() {
	make -C "$top" install-source DESTDIR="$PWD/source"
	diff <(find source -type f -printf '%P\n' | sort) <(module_sources | sed 's|^\./||; /^Makefile$/d' | sort)
}

# would_load ARG...: print what modprobe would do under our configuration.
would_load() {
	modprobe -C "$top/packaging/cs-etm.conf" -d "$kernel" -S "$(<"$kernel/release")" --show-depends "$@"
}

variants_no_way_past_the_switch=(6.12,etm4x armmp,etm3x)
tags_no_way_past_the_switch=(quick)
host_no_way_past_the_switch() {
	local names name

	select_kernel "${1%,*}"
	need_kernel
	names=$(sed -n 's|^[^:]*/\([^/:]*\)\.ko[^:]*:.*/coresight\.ko.*|\1|p' "$kernel"/lib/modules/*/modules.dep)
	contains "$names" "coresight-${1#*,}" coresight-{tmc,stm}
	for name in cs_etm coresight $names; do
		would_load "$name" >steps
		same "$(sed -n '/^insmod .*\/coresight/p' steps)" ''
		contains "$(tail -n 1 steps)" 'install exec /usr/sbin/cs-etm-switch --modprobe'
	done
}

# verdict DTB: print what cs-etm-switch makes of it.
verdict() {
	rm -rf tree
	"$board_tools/unpack" tree <"$1"
	"$top/packaging/cs-etm-switch" --check tree
}

# verdict_on BOARD [CHANGE]: the same for a source, with more after it.
verdict_on() {
	dtc -q -i "$top/dts" -i "$top/tests/boards" -o changed.dtb - <<<"/include/ \"$1.dts\" ${2-}"
	verdict changed.dtb
}

tags_trees_that_suit=(quick)
host_trees_that_suit() {
	local board

	need_board_tools
	for board in juno-r1 ete-trbe ete-funnel soc600 tc2 cp14 older; do
		verdict_on $board
	done
	verdict_on juno-r1 '&etf0 { compatible = "arm,coresight-etf", "arm,primecell"; };'
	verdict_on juno-r1 '&{/funnel@20040000} { compatible = "qcom,coresight-tnoc", "arm,primecell"; };'
}

tags_trees_that_do_not_suit=(quick)
host_trees_that_do_not_suit() {
	local all_cp14 no_route='no tracer in the device tree leads to a sink'

	need_board_tools
	refuses 1 'has no enabled tracer' verdict_on traceless
	all_cp14=$(sed -nE 's/^\t(\w+: )?((etm|ptm)@\w+) \{/\&{\/\2} { arm,cp14; };/p' "$top/dts/tc2.dts")
	refuses 1 'through the coprocessor (arm,cp14)' verdict_on tc2 "$all_cp14"
	refuses 1 'has no enabled tracer' verdict_on tc2 "${all_cp14//arm,cp14/status = \"disabled\"}"
	refuses 1 "$no_route" verdict_on tc2 '&{/etb@20010000} { status = "disabled"; };'
	refuses 1 "$no_route" verdict_on tc2 '&{/funnel@20040000} { compatible = "qcom,coresight-tpda", "arm,primecell"; };'
	refuses 1 "$no_route" verdict_on ete-trbe '/ { /delete-node/ trbe; };'
	refuses 2 'no directory with a device tree' "$top/packaging/cs-etm-switch" --check changed.dtb
}

# The judge is routes, which shares nothing with cs-etm-switch.
variants_real_trees=(debian armhf)
host_real_trees() {
	local routes name status suited=0 others=0

	need_topologies "$1"
	while read -r _ routes name; do
		status=0
		verdict "$shipped/$name.dtb" >said || status=$?
		((status == !routes)) || fail "$name has $routes routes, but: $(<said)"
		suited=$((suited + !status)) others=$((others + status))
	done < <(awk '!seen[$1 " " $2]++' "$topologies")
	note "$suited kinds of board get cs_etm, and $others keep the kernel's own driver"
	holds 'suited > 10' 'others > 0'
}

# make_debian_exports SUITE: only the stable suite's package list has sources, so this makes its own.
make_debian_exports() {
	mkdir -p lists/partial archives/partial none
	touch status
	sed -n "/^deb-src/s/ $stable / $1 /p" "$index/sources.list" >sources.list
	sed "s|$index|$PWD|" "$index/apt.conf" >apt.conf
	APT_CONFIG=$PWD/apt.conf apt-get --error-on=any update
	APT_CONFIG=$PWD/apt.conf apt-get source --download-only --diff-only linux
	rm -r lists
	tar -xOf linux_*.debian.tar.xz --wildcards 'debian/patches/*' |
		awk -F '[()]' '/^[-+]EXPORT_SYMBOL/ { n[$2] += /^\+/ ? 1 : -1 } END { for (s in n) if (n[s] > 0) print s }' >symbols
}

# Debian's patches export symbols that other kernels do not, and every kernel of the board is Debian's.
variants_links_against_an_upstream_kernel=(6.12 6.1 latest armmp)
tags_links_against_an_upstream_kernel=(quick:6.12)
host_links_against_an_upstream_kernel() {
	local exports

	select_kernel "$1"
	need_module
	exports=$(cached debian-exports "the list of Debian's own exports" "$index_id" \
		make_debian_exports "$kernel_suite")/symbols
	grep -qx task_work_add "$exports"
	"${cross}nm" -u --just-symbols "$module" >imports
	grep -qx perf_aux_output_begin imports
	! grep -xFf "$exports" imports || fail 'the module imports symbols that only Debian exports'
}

# make_release_headers RELEASE
make_release_headers() {
	local shared

	mapfile -t shared < <(dependencies "linux-headers-$1" '^linux-(kbuild-|headers-.*-common)')
	unpack . "linux-headers-$1:$arch" "${shared[@]}"
	ln -s "usr/src/linux-headers-$1" build
	sed -i "s|/usr/src/|$PWD/usr/src/|" build/Makefile
	relocate "$tools/root" usr/lib/linux-kbuild-*
}

build_against_each_series() {
	local release kernel count=0

	for release in $(debian apt-cache search --names-only '^linux-headers-[0-9.]+\+deb[0-9]+-arm64$' |
		sed 's/^linux-headers-//; s/ .*//' | sort -rV | awk -F . '!seen[$1, $2]++'); do
		kernel=$(cached headers "the headers of Linux $release" "$tools" make_release_headers "$release")
		mkdir "$release"
		(cd "$release" && make_module W=1 KCFLAGS=-Werror >log 2>&1) || fail "$(tail "$release/log")"
		same "$(modinfo -F vermagic "$release/cs_etm.ko" | cut -d ' ' -f 1)" "$release"
		note "it builds against $release"
		count=$((count + 1))
	done
	holds 'count > 1'
}

# The backports keep the series between the stable one and the latest, which no machine boots.
host_builds_against_each_series() {
	select_kernel latest
	need_compiler
	from_suite "$kernel_suite" build_against_each_series
}
