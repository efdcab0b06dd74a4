# SPDX-License-Identifier: GPL-2.0
#
# cs-etm coverage counts what gcov counts, in a file that lcov takes.

# shellcheck source=/dev/null
. "${BASH_SOURCE[0]%/*}/../lib/answers.sh"

# counts_of FILE KEY: print the tracefile's lines of that kind for covered.c.
counts_of() {
	sed -n "/^SF:.*covered.c/,/^end_of_record/ s/^$2://p" "$1"
}

# branches_at FILE COMMENT: print the counts of the ways from the line that has it.
branches_at() {
	counts_of "$1" BRDA | sed -n "s/^$(line_of covered "$2"),.*,//p" | sort -n | xargs
}

# Print the lines of covered.c whose numbers begin those of the input.
source_of() {
	sed 's/,.*/p/' | sed -nf - "$answers/programs/covered.c"
}

run_both() {
	as_nobody cs-etm coverage -- ./covered 30
	./instrumented 30
}

tags_agrees_with_gcov=(quick sample)
host_agrees_with_gcov() {
	programs covered
	"${cross}gcc" -O0 --coverage -o instrumented "$answers/programs/covered.c"
	guest run_both
	"$tools/root/usr/bin/${cross}gcov" --stdout instrumented-covered.gcda |
		sed -nE 's/^ *([0-9]+|#####)\*?: *([0-9]+):.*/\2,\1/p' | sed 's/#####/0/' | sort >gcov
	counts_of coverage.info DA | sort >ours
	note "gcov has $(wc -l <gcov) lines, and cs-etm $(wc -l <ours)"
	holds "$(wc -l <gcov) > 30" "$(grep -c ',0$' gcov) > 4"
	# Only gcov counts labels, which have no code, and only cs-etm counts braces.
	same "$(comm -23 gcov ours | source_of | grep -vE '^\s*(case .|default):$' || true)" ''
	same "$(comm -13 gcov ours | source_of | grep -vE '^[{}]$' || true)" ''
	same "$(counts_of coverage.info FNDA | xargs)" '26,collatz 28,doubled 14,fibonacci 26,kind 1,main 0,never'
}

cover_twice() {
	cs-etm coverage -o sum.info --keep 1.data -- ./covered 1
	cs-etm coverage -o sum.info --append --keep 2.data -- ./covered 3
}

# collatz() goes round 0, 1 and 7 times for 1, 2 and 3, and meets two odd numbers.
tags_runs_add_up=(quick arm32)
host_runs_add_up() {
	programs covered
	guest cover_twice
	answer coverage -i 1.data -i 2.data -o both.info
	same "$(counts_of sum.info FNDA | grep collatz | xargs)" '1,collatz 3,collatz'
	same "$(counts_of both.info FNDA | grep -E 'collatz|main' | xargs)" '4,collatz 2,main'
	same "$(branches_at both.info 'odd or even')" '2 6'
	same "$(branches_at both.info 'never reached')" '- -'
	same "$(head -n 1 both.info)" TN:
}

cover_each() {
	cs-etm coverage -o covered.info -- ./covered 7
	cs-etm coverage -o covered.info --append -- ./covered 30
	cs-etm coverage -o covered-fast.info -- ./covered-fast 30
	cs-etm coverage -o objects.info -- ./objects
	cs-etm coverage -o flow.info -- ./flow names
	./flow daemon >/dev/null &
	sleep 0.1
	timeout --preserve-status 0.5 cs-etm coverage -o attached.info -p $!
}

# This genhtml refuses a file whose functions, lines and branches contradict each other.
host_genhtml() {
	local name

	need_lcov
	programs covered covered-fast flow
	cxx_program
	guest cover_each
	for name in covered covered-fast objects flow attached; do
		"${lcov:?}/genhtml" --branch-coverage -o "$name.html" "$name.info" >said 2>&1 || { cat said; false; }
		# It asks for the last line of each function, which lcov 1 would take for a part of the name.
		same "$(grep -E 'WARNING|ERROR' said | grep -v 'attempting to derive function end lines' || true)" ''
		note "$name: $(grep -E '^  (lines|functions|branches)\.' said | xargs)"
	done
	contains "$(<attached.info)" FNDA:1,serve_on
	contains "$(<objects.info)" FNDA:5,descend 'FNDA:1,shapes::Guard::~Guard()'
	contains "$(counts_of covered-fast.info FNDA)" 26,collatz 0,never
	[[ $("${cross}nm" covered-fast) != *collatz* ]] || fail 'collatz() is not inlined'
}

host_debug_files() {
	programs covered
	"${cross}objcopy" --only-keep-debug covered covered.debug
	"${cross}objcopy" --strip-all --add-gnu-debuglink=covered.debug covered
	guest cs-etm coverage --keep perf.data -- ./covered 3
	contains "$(counts_of coverage.info FNDA)" 3,collatz
	rm covered.debug
	refuses 1 'no lines are known for covered: build with -g' answer coverage -o none.info
	test ! -e none.info
}

cover_long_run() {
	mount -t tmpfs -o size=160m none "$spool"
	ROUNDS=$1 TMPDIR=$spool cs-etm coverage -- ./deaths late
	umount "$spool"
}

# The program makes trace faster than the tool takes it, and more than there is space for.
host_long_run_loses_nothing() {
	programs deaths
	guest cover_long_run 80000000
	contains "$(<coverage.info)" FNDA:80000000,next
	same "$(head -n 1 coverage.info)" TN:
}
