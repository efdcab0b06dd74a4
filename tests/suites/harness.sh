# SPDX-License-Identifier: GPL-2.0
#
# The runner itself: what must fail does. Each case runs a copy of it, on a suite of its own.

# shellcheck source=/dev/null
. "${BASH_SOURCE[0]%/*}/../lib/is-ktap.sh"

# copy_checkout 'SELECTORS' [NAME CODE]...: a checkout with one machine, and only the suite inner, with those cases.
copy_checkout() {
	mkdir -p copy/tests/suites
	tar -C "$top" -cf - tests/{run,tags,lib,exact,profile} vboard | tar -C copy -xf -
	echo "quick host | host | $1" >copy/tests/machines
	shift
	printf 'host_%s() {\n\t%s\n}\n' "$@" >copy/tests/suites/inner.sh
}

# inner STATUS ARG...: run the copy, which ends with that status. Leaves what it prints in "printed".
inner() {
	local status=0

	TMPDIR=$PWD copy/tests/run "${@:2}" >printed || status=$?
	[[ $status == "$1" ]] || fail "wanted status $1, but got $status and: $(<printed)"
}

# has_verdicts NAME CODE...: run them. Those whose names start with "good" pass, and the others fail.
has_verdicts() {
	local verdict

	inner 1
	for ((; $#; )); do
		verdict='not ok'
		[[ $1 != good* ]] || verdict=ok
		grep -qE "^$verdict [0-9]+ host/inner/$1 " printed ||
			fail "'$2' is not '$verdict': $(grep -A 5 "/$1 " printed)"
		shift 2
	done
}

# shellcheck disable=SC2016
host_swallowed_failures() {
	local cases=(
		plain 'false; true'
		argument 'same "$(false)" ""'
		first_of_two 'same "$(false)$(true)" ""'
		missing_command 'same "$(no-such-command)" ""'
		missing_file 'same "$(<no-such-file)" ""'
		unset_variable 'same "$(echo "$no_such_variable")" ""'
		missing_directory 'same "$(cd no-such-directory && ls)" ""'
		missing_in_a_test '! no-such-command'
		missing_in_a_search '! grep word no-such-file'
		pipeline 'same "$(false | wc -l)" 0'
		nested 'same "$(echo "$(false)")" ""'
		declaration 'local word=$(false)'
		here_string 'cat <<<"$(false)"'
		list 'for word in $(false); do :; done'
		process 'cat < <(false)'
		job '{ false; true; } & wait'
		assertion 'note "$(same 1 2)"'
		dying 'note "$(die "of something")"'
		crash 'note "$(sh -c "kill -SEGV \$\$")"'
		elsewhere 'cd /; same "$(false 2>&-)" "" 2>&-'
		before_a_skip 'same "$(false)" ""; skip "for a reason"'
		skip_without_a_reason 'exit $SKIPPED'
		good_or 'same "$(false || true)" ""; word=$(false) || true'
		good_if 'if word=$(false); then false; fi; same "$(if false; then echo no; fi)" ""'
		good_not '! (same 1 2)'
		good_refusal 'refuses 1 "not" same 1 2; refuses 125 "why" die why'
		good_head 'same "$(env --default-signal=PIPE yes | head -n 1)" y'
		good_killed_job '{ sh -c "kill \$\$"; true; } & wait $! || true'
	)

	copy_checkout inner "${cases[@]}"
	has_verdicts "${cases[@]}"
}

# Its status is 0, as that of the real one often is when it cannot decode.
# shellcheck disable=SC2016
host_perf_that_only_complains() {
	local cases=(
		decode 'decode script'
		calls 'same "$(calls perf step)" 0'
		calls_in_a_sum 'holds "$(calls perf step) < 100"'
		output 'same "$(decode script)" ""'
		good_anyway 'same "$(stock_perf script)" ""'
	)

	copy_checkout inner "${cases[@]}"
	printf '#!/bin/sh\necho "error: cannot decode" >&2\n' >copy/vboard/perf
	has_verdicts "${cases[@]}"
}

host_ktap() {
	local flaw

	copy_checkout inner one 'note "ok 9 a note"' two 'skip "it is Sunday"' three 'echo "not ok 9"; false' four :
	echo 'quick other | host | inner' >>copy/tests/machines
	inner 1
	sed '$d' printed >ktap
	is_ktap ktap
	contains "$(<printed)" $'\n1..8\n' $' other/inner/two # SKIP it is Sunday\n' '#   ok 9 a note' '#   | not ok 9'
	same "$(tail -n 1 printed)" '4 passed, 2 failed, 2 skipped'

	# The judge notices each kind of flaw.
	for flaw in 1d 2d 3d 's/^ok 8 /ok 7 /' 's/SKIP .*/SKIP/' 's/^# //'; do
		sed "$flaw" ktap >flawed
		refuses 1 'not KTAP' is_ktap flawed
	done
}

# declaring LINE...: the suite inner has the cases one, two and three, the last with variants, and those lines.
declaring() {
	printf 'host_%s() {\n\t:\n}\n' one two three >copy/tests/suites/inner.sh
	printf '%s\n' 'variants_three=(a b:c)' "$@" >>copy/tests/suites/inner.sh
}

# listing 'MACHINES' [ARG...]: print the machine and name of each case, with those lines as tests/machines.
listing() {
	echo "$1" >copy/tests/machines
	copy/tests/run --list "${@:2}" | sed '/^#/d; s/ .*//; s|/inner/|.|' | xargs
}

# A machine of another tier, which leaves no case without one.
REST=$'\nsoak rest | --board mini | inner'

host_selection() {
	local m='quick m | host |' both=$'quick m | host | dma\nlong n | host | inner\nlong o | | inner'

	copy_checkout inner
	declaring 'tags_one=(dma)' 'tags_two=(dma race)' 'tags_three=(race:b:c)'
	same "$(listing "$m race inner+dma$REST")" 'm.two m.three:b:c m.one'
	same "$(listing "$m dma+race$REST")" m.two
	same "$(copy/tests/run --list)" $'# m: host\nm/inner/two dma race'
	same "$(listing "$both" --long)" 'n.three:a n.three:b:c o.one o.two o.three:a o.three:b:c'
	same "$(listing "$both" --long o/inner/one :a)" 'o.one o.three:a n.three:a'

	declaring 'tags_two=(dma scales)' 'only_on_one=(mini)' 'not_on_three=(juno-r1:a)'
	same "$(listing "$both$REST" --long n/)" 'n.two n.three:b:c'
	declaring 'suite_tags=(ordered)' 'tags_two=(dma)'
	same "$(listing "$m dma$REST")" 'm.one m.two'
	same "$(listing "$m inner" three:a)" 'm.one m.two m.three:a'
}

host_mistakes_in_selection() {
	local m='quick m | host |'

	copy_checkout inner
	declaring 'tags_one=(dma)' 'tags_three=(race:a)'
	refuses 125 "'outer' is no suite, and is not in tests/tags" listing "$m inner outer"
	refuses 125 "'inner/o*' is no suite" listing "$m inner/o*"
	refuses 125 'dma+race selects no case' listing "$m inner dma+race"
	refuses 125 'no machine runs inner/two' listing "$m dma race"
	refuses 125 "this is not 'TIER NAME" listing 'quik m | host | inner'
	refuses 125 "this is not 'TIER NAME" listing "$m"
	refuses 125 "there are two machines 'quick m'" listing "$m inner"$'\n'"$m dma"
	refuses 125 "has 'four' in its name" listing "$m inner" one four
	declaring 'tags_one=(dma)' 'tags_two=(dma)' 'tags_three=(dma:a)'
	refuses 125 'no machine runs inner/three:b:c' listing "$m dma"
	declaring 'tags_one=(dna)'
	refuses 125 "inner/one has the tag 'dna'" listing "$m inner"
	declaring 'tags_three=(dma:b)'
	refuses 125 "inner/three has no variant 'b'" listing "$m inner"
	declaring 'tags_four=(dma)'
	refuses 125 'inner.sh has tags_four, but no such case' listing "$m inner"
	declaring 'not_on_one=(juno-r9)'
	refuses 125 "inner/one has 'juno-r9' in not_on, which no machine has" listing "$m inner"
	echo 'dma Once more.' >>copy/tests/tags
	refuses 125 "'dma' has no description, stands twice" listing "$m inner"
}

# has_row MACHINE 'PASSED FAILED SKIPPED NOT-RUN'
has_row() {
	same "$(sed -nE "s/ +/ /g; s/^(# )?$1 (.*) [0-9]+\$/\\2/p" printed)" "$2"
}

# The cases leave their names in "ran". The third kills the runner if there is a file "kill".
host_resuming() {
	local run=(--results kept) ran="echo \${FUNCNAME#*_} >>$PWD/ran"

	copy_checkout inner one "$ran" two "$ran; test -e $PWD/mended" \
		three "$ran; if [[ -e $PWD/kill ]]; then kill \$\$; sleep 1; fi" four "$ran; skip never"
	touch kill
	inner 130 "${run[@]}"
	rm kill
	inner 1 "${run[@]}" --table
	has_row host '1 1 0 2'
	contains "$(<printed)" 'failed: host/inner/two' '| inner.sh:5: failed: test -e'
	same "$(tail -n 1 printed)" '1 passed, 1 failed, 2 not run'

	touch mended
	inner 0 "${run[@]}"
	has_row host '3 0 1 0'
	inner 0 "${run[@]}"
	same "$(xargs <ran) $(tail -n 1 printed)" 'one two three two three four 3 passed, 0 failed, 1 skipped'

	echo >>copy/tests/tags
	inner 1 "${run[@]}" --table
	has_row host '0 0 0 4'
	contains "$(<printed)" 'Results for other trees'
	inner 0 "${run[@]}" one
	inner 0 "${run[@]}" --any-tree
	contains "$(<printed)" 'These results come from several trees'
	same "$(tail -n +7 ran)" one
}

# The stand-in for vboard/run answers every command with success, and then ends with the status in "end".
host_unclean_machine() {
	copy_checkout inner one : two :
	echo 'quick board | --driver none | inner' >copy/tests/machines
	echo 'build_machine() { :; }' >>copy/tests/lib/machine.sh
	cat >copy/vboard/run <<-EOF
		#!/bin/bash
		while read -r dir _; do touch "\$dir"/std{out,err}; echo 0; done
		echo 'a leak' >&2
		exit \$(<$PWD/end)
	EOF
	echo 125 >end
	inner 1 --results kept
	contains "$(<printed)" $'\nok 1 board/inner/one ' $'\nnot ok 2 board/inner/two ' '| a leak' 'ended unclean'
	has_row board '0 2 0 0'
	echo 0 >end
	inner 0 --results kept
	contains "$(<printed)" $'\n1..2\n'
	has_row board '2 0 0 0'

	echo 'build_machine() { false; }' >>copy/tests/lib/machine.sh
	inner 1
	contains "$(<printed)" 'not ok 2 board/inner/two # its machine could not be built' '0 passed, 2 failed'
}

# The first five only measure, for the benchmark. debian downloads a whole system, recipes needs the newest kernel,
# and the last two need over a hundred CPUs.
NOT_IN_CI=(answers-speed answers-volume demux opening programs slice volume debian recipes server trace-ids)

# lacking LISTING: print the suites, the boards of dts/ and the cases with a tag of the quick tier that it lacks.
lacking() {
	local file name

	for file in "$top"/tests/suites/*.sh; do
		name=${file##*/} name=${name%.sh}
		[[ " ${NOT_IN_CI[*]} " == *" $name "* ]] || grep -q "^[^/ ]*/$name/" "$1" || echo "$name"
	done
	# A board counts only with this driver.
	sed -nE '/ host$|--driver/d; /^#/ { /--board/!s/$/ --board juno-r1/; s/.*--board (\S+).*/\1/p }' "$1" >boards
	for file in "$top"/dts/*.dts; do
		name=${file##*/}
		grep -qx "${name%.dts}" boards || echo "$name"
	done
	(cd "$top/tests/suites" && grep -E '^tags_\w+=.*[({, ](quick|coverage|lifetime)\b' -- *.sh) |
		sed -E 's|\.sh:tags_(\w+)=.*|/\1|' | while read -r name; do
		grep -qE "/$name([: ]|\$)" "$1" || echo "$name"
	done
}

host_quick_tier_has_every_suite_and_board() {
	"$top/tests/run" --list >listing
	same "$(lacking listing)" ''
	grep -vE '/quiesce/|--board soc600|/life/redirected_output' listing >less
	same "$(lacking less | xargs)" 'quiesce soc600.dts life/redirected_output'
}

# gcov_listing KERNEL COUNT...: as tests/coverage makes it, for a source with a line for each COUNT.
gcov_listing() {
	local count line=0

	printf 'kernel %s\n%9s:%5d:Source:a/b.c\n' "$1" - 0
	for count in "${@:2}"; do
		printf '%9s:%5d:code\n' "$count" $((line += 1))
	done
}

host_coverage_is_merged_by_line() {
	local merge=(awk -f "$top/tests/lib/coverage.awk") no='#####'

	mkdir sources
	gcov_listing gcov 1 1 1 1 1 1 1 '2*' $no $no - >gcov
	gcov_listing debug $no $no $no $no $no $no $no $no 3 - $no >debug
	refuses 1 '80.0% of   10' "${merge[@]}" gcov
	refuses 0 '90.0% of   10' "${merge[@]}" gcov debug
	same "$(cut -d : -f 1 'sources/a#b.c.gcov' | xargs)" "1 1 1 1 1 1 1 2 3 $no -"
	refuses 1 total "${merge[@]}" debug
}

# make test-mutants takes too long to run here, but it must not be left behind by new code.
host_each_mutant_has_cases() {
	holds "$("$top/tests/mutants/run" --list | wc -l) > 100"
}
