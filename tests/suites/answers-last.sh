# SPDX-License-Identifier: GPL-2.0
#
# cs-etm last names the thread that died, its callers, and the branch that killed it.

# shellcheck source=/dev/null
. "${BASH_SOURCE[0]%/*}/../lib/answers.sh"

# at COMMENT: print the place in deaths.c that has it.
at() {
	echo "deaths.c:$(line_of deaths "$1")"
}

# Print the stack in the file "said" on one line, up to main(), and without directories.
stack() {
	sed -nE '/^Call stack/,/^$/ { s/^  (#[0-9]+)? +//; T; s| at .*/| at |; p; /^main /q }' said | paste -sd '|'
}

last_line() {
	tail -n 1 said | xargs
}

# die_of SCENE: as an ordinary user.
die_of() {
	as_nobody cs-etm last --keep perf.data -- ./deaths "$1" >said
}

# is_told SCENE: in the file "said".
is_told() {
	local main nowhere='[unreadable: memory: nothing is known to be mapped there]'

	main="play at program.h:$(grep -n 'scenes->play' "$answers/programs/program.h" | cut -d : -f 1), inlined in|main at $(at main)"
	case $1 in
	call)
		contains "$(head -n 1 said)" 'on a branch to 0x0.'
		same "$(stack)" "0x0 $nowhere|bad_call at $(at 'bad call')|$main"
		same "$(last_line)" "call bad_call at $(at 'bad call') -> 0x0 $nowhere"
		;;
	wild) same "$(last_line)" "call bad_call at $(at 'bad call') -> 0xdead0 $nowhere" ;;
	return)
		same "$(stack)" "0x4140 $nowhere|bad_return at $(at 'bad return')|$main"
		same "$(last_line)" "return bad_return at $(at 'bad return') -> 0x4140 $nowhere"
		;;
	threads)
		contains "$(stack)" "store at $(at 'bad store'), inlined in|bad_store at $(at inlined)|dying_thread at $(at 'in a thread')|"
		same "$(last_line)" "fault store at $(at 'bad store') (inlined in bad_store)"
		contains "$(<said)" ', 999 times'
		;;
	abort) [[ $(stack) == *'|abort+0x'*" in libc.so.6|aborts at $(at abort)|$main" ]] ;;
	overflow) [[ $(stack) == *"|recurse at $(at recursion)|and "[0-9][0-9][0-9]*" more of the same|overflow at "*"|$main" ]] ;;
	handled)
		contains "$(stack)" "|handler at $(at 'raised again')|[signal]|store at $(at 'bad store'), inlined in|bad_store at"
		;;
	child) contains "$(stack)" "|bad_call at $(at 'bad call')|child at $(at 'in a child')|$main" ;;
	killed) [[ $(stack) == *'pause+0x'*" in libc.so.6|killed at $(at killed)|$main" ]] ;;
	esac
}

variants_deaths=(call wild return threads abort overflow handled child killed)
tags_deaths=({quick,sample,compat,arm32}:{call,threads} {quick,sample}:return quick:child sample:handled)
host_deaths() {
	local -A signals=([abort]=SIGABRT [child]='a signal' [killed]=SIGALRM)

	programs deaths
	guest die_of "$1"
	cat said
	contains "$(head -n 1 said)" "(deaths) of process " " died of ${signals[$1]-SIGSEGV}, "
	is_told "$1"
	answer last | cmp - said
}

on_each_cpu() {
	local cpu

	for cpu in $(seq 0 "$(last_cpu)"); do
		cs-etm last -- taskset -c "$cpu" ./deaths call >"said.$cpu"
	done
}

# TC2 has both ETMv3s and PTMs.
tags_bad_target_on_each_cpu=(arm32)
host_bad_target_on_each_cpu() {
	local file

	programs deaths
	guest on_each_cpu
	for file in said.*; do
		cp "$file" said
		is_told call
	done
}

die_under_perf() {
	record perf -e cs_etm//u "${@:2}" ./deaths "$1" || true
	hand_over
}

variants_from_stock_perf=(threads abort call,--per-thread call,-Se)
tags_from_stock_perf=(quick:threads {compat,sample}:call,-Se)
host_from_stock_perf() {
	local words

	IFS=, read -ra words <<<"$1"
	programs deaths
	guest die_under_perf "${words[@]}"
	answer last >said
	cat said
	contains "$(head -n 1 said)" ' died of a signal, '
	is_told "${1%,*}"
}

live_on() {
	refuses 1 'nothing died of a signal: the command exited with status 7' cs-etm last -- ./deaths lives
	die_under_perf lives
}

tags_no_death=(quick)
host_no_death() {
	programs deaths
	guest live_on
	refuses 1 'the trace shows no thread that died of a signal' answer last
}

die_late() {
	mount -t tmpfs -o size=160m none "$spool"
	ROUNDS=$1 TMPDIR=$spool cs-etm last -- ./deaths late >said
	umount "$spool"
}

# The trace is larger than the space for it, and the callers are from before the part that is kept.
host_after_a_long_run() {
	programs deaths
	guest die_late 80000000
	cat said
	contains "$(stack)" "|bad_call at $(at 'bad call')|long_run at " \
		"|[the rest is from a sample of the stack]|late at $(at 'before the long run')|"
}
