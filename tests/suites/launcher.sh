# SPDX-License-Identifier: GPL-2.0
#
# The interface of vboard/run and vboard/perf.

run() {
	"$top/vboard/run" --board mini "$@"
}

host_bad_options() {
	refuses 125 "unknown board 'x': there are ete-funnel ete-trbe juno-r0" run --board x -- true
	refuses 125 "unknown kernel 'x'" run --kernel x -- true
	refuses 125 'the board has 32-bit CPUs, and Linux 6.12 is for arm64' run --board tc2 --kernel 6.12 -- true
	refuses 125 'the board has 64-bit CPUs, and Linux armmp is for armhf' run --kernel armmp -- true
	refuses 125 "unknown driver 'x'" run --driver x -- true
	refuses 125 "unknown option '--x'" run --x
	refuses 125 'put -- before the command' run true
	refuses 125 '--timeout needs a value' run --timeout
	refuses 125 "unknown kernel 'x'" "$top/vboard/perf" --kernel x version
}

host_command() {
	local status=0

	mkdir 'a b,c'
	cd 'a b,c' || return
	head -c 300000 /dev/urandom >input
	# shellcheck disable=SC2016
	run -- sh -c 'cat; echo "$1" >&2; { pwd; id -u; stat -fc %T /tmp; perf version; } >facts; exit 7' \
		- "one 'argument'" <input >output 2>errors || status=$?
	same $status 7
	cmp input output
	same "$(grep -v '^vboard: ' errors)" "one 'argument'"
	same "$(<facts)" "$PWD"$'\n0\ntmpfs\n'"$("$top/vboard/perf" version)"
}

host_shell() {
	local status=0

	# shellcheck disable=SC2016
	{
		until [[ -s screen && $(<screen) == *'#'* ]]; do sleep 0.2; done
		echo 'echo $((6 * 7)) >answer; exit 3'
	} | run --driver none >screen || status=$?
	same "$status $(<answer)" '3 42'
}

host_kernel_warning() {
	refuses 125 'the kernel warned' run -- sh -c 'echo c >/proc/sysrq-trigger'
}

host_violation() {
	refuses 125 'while locked' run --driver none -- devmem 0x20010020 32 1
}

host_time_out() {
	refuses 125 'timed out after 2 seconds' run --timeout 2 -- sleep 1000
}

# An idle guest's clock would race ahead while the host writes a file, and while input is awaited.
host_clock_is_apart_from_the_host() {
	local began written woken slept

	# shellcheck disable=SC2016
	{
		until [[ -e waiting ]]; do sleep 0.1; done
		sleep 1
		echo
	} | run --icount --driver none -- sh -c 'now() { date +%s%3N; }
		now; for n in $(seq 100); do echo >file; done; now
		vboard-ctl await-input; : >waiting; read -r word; now; sleep 100; now' | xargs >milliseconds
	read -r began written woken slept <milliseconds
	note "$((written - began)) ms for the files, and $((woken - written)) ms for the input"
	holds 'written - began < 100' 'woken - written < 20000' 'slept - woken >= 100000'
}

# build RECIPE: use a cache of our own.
build() {
	cache=$PWD/cache cached thing thing key "$1"
}

slow_recipe() {
	echo ran >>../../runs
	[[ ! -e ../../interrupt ]] || kill -KILL $BASHPID
	sleep 1
	touch result
}

host_cache() {
	touch interrupt
	refuses 125 'could not build thing' build slow_recipe
	rm interrupt runs
	build slow_recipe >first &
	build slow_recipe >second
	wait $!
	same "$(<runs) $(<first)" "ran $(<second)"
	test -e "$(<first)/result"
}
