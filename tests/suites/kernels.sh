# SPDX-License-Identifier: GPL-2.0
#
# What may differ from one kernel, and its perf, to the next.

tags_own_perf_and_no_warning=(quick sample)
guest_own_perf_and_no_warning() {
	# shellcheck source=/dev/null
	. "$root/tests/target/trace.sh"
	echo "$(uname -r) $(perf version) $(page_size)" >versions
}

host_own_perf_and_no_warning() {
	local -A sizes=([6.12-16k]=16384 [64k]=65536)
	local release perf page

	read -r release _ _ perf page <versions
	note "Linux $release, perf $perf, pages of $page"
	same "${perf%.*}" "$(cut -d . -f 1,2 <<<"$release")"
	same "$(stock_perf version)" "perf version $perf"
	same "$page" "${sizes[$machine_kernel]-4096}"

	# It is always built with W=1.
	select_kernel "$machine_kernel"
	need_module
	contains "$(<"${module%/*}.log")" 'LD [M]'
	! grep -i warning "${module%/*}.log" || fail 'the build warned'
}

variants_newer_perfs_decode=(-d --per-thread)
guest_newer_perfs_decode() {
	trace -e cs_etm//u "$1" migrate 12
}

host_newer_perfs_decode() {
	local perf_of newer=(latest)

	[[ $machine_kernel != 6.1 ]] || newer+=(6.12)
	is_exact perf
	for perf_of in "$machine_kernel" "${newer[@]}"; do
		same "$perf_of $(calls perf step)" "$perf_of 2400"
	done
}

# Newer kernels stop a whole group when one of its events samples too often.
guest_throttled_group() {
	local limit=/proc/sys/kernel/perf_event_max_sample_rate old

	old=$(<$limit)
	echo 1000 >$limit
	trace -e '{cs_etm//u,cpu-clock/period=20000/u}' --per-thread loop 1000000
	echo "$old" >$limit
}

host_throttled_group() {
	is_exact perf
	contains "$(stock_perf report --stats --no-itrace)" ' THROTTLE events'
}
