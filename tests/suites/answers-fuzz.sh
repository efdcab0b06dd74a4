# SPDX-License-Identifier: GPL-2.0
#
# Debian's AFL++ drives cs-etm fuzz, as an ordinary user, on a program that is not instrumented.

# shellcheck source=/dev/null
. "${BASH_SOURCE[0]%/*}/../lib/answers.sh"

bring_afl() {
	need_afl
	programs magic
	cp "${afl:?}"/afl-{fuzz,showmap} .
}

# The shared directory is slow.
move_to_spool() {
	cp afl-* magic "$spool"
	cd "$spool" || return
	export AFL_NO_UI=1 AFL_SKIP_CPUFREQ=1 AFL_QUIET=1
}

show_maps() {
	local home=$PWD input

	move_to_spool
	# As afl-fuzz has it. On one CPU, the kernel may swap the events of a parent and its child.
	taskset -pc "$(last_cpu)" $BASHPID >/dev/null
	mkdir in
	for input in aaaa bbbb daaa d@aa d@_a; do
		echo -n "${input/_/ }" >"in/$input"
	done
	as_nobody ./afl-showmap -q -t 9000 -i in -o maps -- cs-etm fuzz -- ./magic @@
	as_nobody ./afl-showmap -q -t 9000 -o maps/once -- cs-etm fuzz -- ./magic in/d@_a
	printf 'd@ \177' >crash
	refuses 2 '' as_nobody ./afl-showmap -q -t 9000 -o maps/crash -- cs-etm fuzz -- ./magic crash
	refuses 3 'fuzz is for AFL++ to run' cs-etm fuzz -- ./magic crash
	cp -r maps "$home"
}

# Each run is at other addresses, and has its interrupts in other places.
tags_maps=(quick sample)
host_maps() {
	bring_afl
	guest show_maps
	cmp maps/{aaaa,bbbb}
	cmp maps/{d@_a,once}
	same "$(md5sum maps/{aaaa,daaa,d@aa,d@_a,crash} | cut -c-32 | sort -u | wc -l)" 5
	holds "$(wc -l <maps/aaaa) > 10" "$(wc -l <maps/aaaa) < 100"
}

fuzz_until_crash() {
	local home=$PWD name

	move_to_spool
	mkdir in
	echo -n aaaa >in/seed
	for name in M:one S:two; do
		AFL_BENCH_UNTIL_CRASH=1 as_nobody ./afl-fuzz -s 1 -g 4 -G 4 -t 2000 -V 300 -"${name%:*}" "${name#*:}" -i in -o out -- \
			cs-etm fuzz -- ./magic @@ >"${name#*:}.log" &
	done
	wait -n || { tail ./*.log >&2; false; }
	sed -n 's/^fuzzer_pid *: //p' out/*/fuzzer_stats | xargs busybox kill 2>/dev/null || true
	wait
	cp -r out ./*.log "$home"
}

host_finds_the_crash() {
	bring_afl
	guest fuzz_until_crash
	note "$(grep -hE '^(execs_done|execs_per_sec|corpus_count)' out/*/fuzzer_stats | xargs)"
	same "$(cat out/*/crashes/id* | head -c 4)" $'d@ \177'
	same "$(sed -n 's/^stability *: //p' out/*/fuzzer_stats | xargs)" '100.00% 100.00%'
}

hang_then_go_on() {
	local home=$PWD

	move_to_spool
	mkdir in
	echo -n hangHANG >in/1
	echo -n aaaa >in/2
	as_nobody ./afl-showmap -q -t 300 -i in -o maps -- cs-etm fuzz -- ./magic || true
	as_nobody ./afl-showmap -q -t 9000 -o maps/once -- cs-etm fuzz -- ./magic <in/2
	cp -r maps "$home"
}

host_survives_a_hang() {
	bring_afl
	guest hang_then_go_on
	cmp maps/{2,once}
}
