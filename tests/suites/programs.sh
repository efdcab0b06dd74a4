# SPDX-License-Identifier: GPL-2.0
#
# The slowdown of real programs, in instructions, and the share of their trace that is kept.

suite_tags=(kallsyms)

declare -A programs=([gzip]='gzip -c /tmp/input' [pingpong]='pingpong 20000')

# run NAME [WORD...]: the program, on CPU 1, after those words.
run() {
	"${@:2}" taskset -c 1 sh -c "echo \$\$ >$spool/tid; exec ${programs[$1]} >/dev/null"
}

untraced() {
	run "$1"
	touch "$spool/none.data"
}

variants_slowdown=("${!programs[@]}")
guest_slowdown() {
	head -c 3M /usr/bin/perf >/tmp/input
	vboard-ctl set settle 0
	taskset -pc 0 $BASHPID
	run "$1"
	profiled untraced "$1"
	mv run.rec untraced.rec
	cp "$spool/tid" untraced.tid
	profiled run "$1" perf record --no-bpf-event -o "$spool/perf.data" -e cs_etm//u --per-thread
	cp "$spool/tid" .
}

host_slowdown() {
	local all

	"$profile" --thread "$(<untraced.tid)" untraced.rec ../symbols >counts
	load counts
	all=$thread_all
	count_instructions --hottest --thread "$(<tid)"
	compare perf --count
	note_hottest "$aux_bytes"
	figure "slowdown-percent.$1" "$(percent $((thread_all - all)) "$all")"
	figure "kept-percent.$1" "$(percent "$(decoded_by_perf perf)" "$instructions_executed")"
}
