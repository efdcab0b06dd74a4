# SPDX-License-Identifier: GPL-2.0
#
# cs-etm timeline shows the calls that ran, in their order, with their durations and their callers.

# shellcheck source=/dev/null
. "${BASH_SOURCE[0]%/*}/../lib/answers.sh"
# shellcheck source=/dev/null
. "${BASH_SOURCE[0]%/*}/../lib/tool.sh"

# Under --icount another CPU's turn makes the clock jump, so durations are judged on one CPU.
alone() {
	local others

	mapfile -t others < <(seq "$(last_cpu)")
	online 0 "${others[@]}"
	"$@"
	online 1 "${others[@]}"
}

# is_true_to_the_record TIMELINE: of perf.data, which ran with ./vdso. Loads the figures of calls.py.
is_true_to_the_record() {
	select_kernel "$machine_kernel"
	need_transfers
	need_symfs
	"$transfers" run.rec >transfers
	stock_perf script --no-itrace --show-mmap-events --show-task-events >mappings 2>complaints
	python3 "$answers/calls.py" "$1" transfers mappings "$symfs" >figures
	load figures
}

# shellcheck disable=SC2016 # for the traced shell
run_debian() {
	local start end

	seq 3000 | tr 0-9 a-j | shuf --random-source=/usr/bin/bash >"$spool/words"
	case $1 in
	sort) set -- sort -o /dev/null "$spool/words" ;;
	gzip) set -- gzip -k "$spool/words" ;;
	bash) set -- bash -c 'f() { echo "$1"; }; for i in {1..20}; do f $i; done >/dev/null; x=$(/bin/true); (exit 3); f' ;;
	threads) set -- ./flow server ;;
	objects) set -- ./objects ;;
	esac
	# QEMU's record has no time but that of instructions.
	vboard-ctl set access-time 0
	alone watched all record perf -e cs_etm//u "$@"
	vboard-ctl set access-time 200
	cs-etm timeline
	IFS='- ' read -r start end _ < <(grep -F '[vdso]' /proc/$$/maps)
	dd if=/proc/$$/mem of=vdso bs=4096 skip=$((16#$start / 4096)) count=$(((16#$end - 16#$start) / 4096)) status=none
}

variants_same_calls=(sort gzip bash threads objects)
tags_same_calls=(quick:bash sample:bash sample:threads)
host_same_calls() {
	programs flow
	[[ $1 != objects ]] || cxx_program
	guest run_debian "$1"
	is_true_to_the_record timeline.json
	note "${calls:?} calls in ${threads:?} threads; of ${timed:?} from 1 us up, the worst is out by ${worst_permille:?} in 1000"
	holds 'calls > 1000' 'timed > 50' 'beyond == 0'
}

# The stacks that each scene of flow.c has at mark().
expect_stacks() {
	local signal='kill > [signal]'

	case $2 in
	tail) set -- "$1" 'main > tail'{' > tail_caller',' > callee',''} ;;
	signals)
		set -- "$1" "main > signals > raiser > $signal > handler" 'main > signals > raiser' \
			"main > signals > escaper > $signal > handler" 'main > signals' \
			'main > signals > trapper > trap > [signal] > skip_instruction' 'main > signals > trapper'
		;;
	jumps) set -- "$1" 'main > jumps'{' > descend',' > descend',''} ;;
	forks) set -- "$1" 'main > forks'{' > forker','',' > forker',''} ;;
	execs) set -- "$1" 'main > execs' 'main > tail'{' > tail_caller',' > callee',''} ;;
	generated)
		set -- "$1" 'main > generated'{' > [unreadable: anonymous memory: code made at run time] > callee',''}
		;;
	esac
	has_stacks "$1" mark "${@:2}"
}

# Without timestamps, as with --per-thread, the code alone has to show where an exec is.
record_scenes() {
	local scene

	for scene; do
		as_nobody cs-etm timeline -o "$scene.json" -- ./flow "$scene"
	done
	record static -e cs_etm//u ./flow-static execs
	record timeless -e cs_etm//u --per-thread ./flow-static execs
	hand_over
}

tags_stacks=(quick sample compat arm32)
host_stacks() {
	local scenes=(tail signals jumps forks execs generated) scene

	# Its code is A64, and without the numbers of system calls a child's callers are only inferred.
	[[ $board != tc2 ]] || scenes=(tail jumps execs)
	programs flow flow-static flow-other
	guest record_scenes "${scenes[@]}"
	for scene in "${scenes[@]}"; do
		expect_stacks "$scene.json" "$scene"
	done
	for scene in static timeless; do
		answer timeline -i "$scene.data" -o "$scene.json"
		expect_stacks "$scene.json" execs
	done
}

record_flow() {
	record perf -e "cs_etm/${2-}/u" "${@:3}" ./flow "$1"
	hand_over
}

# The stub has no slice, and the dynamic linker's comes before that of the function that it finds.
host_through_the_c_library() {
	programs flow
	guest record_flow library
	answer timeline
	[[ $(stacks_of timeline.json compare) == 'main > library > qsort_r > libc.so.6+0x'* ]]
	[[ $(slices timeline.json '*[e["name"] for e in s if e["parent"] in named("library") and e["cat"] == "user"]') == \
		ld-linux-aarch64.so.1+0x*([0-9a-f])' qsort qsort_r mark' ]]
}

# Each switch of stacks begins anew, so that no coroutine is shown under another's callers.
host_coroutines() {
	programs flow
	guest record_flow coroutines
	answer timeline
	has_stacks timeline.json mark 'main > coroutines'
}

host_exceptions() {
	cxx_program
	guest record perf -e cs_etm//u ./objects
	guest hand_over
	answer timeline
	has_stacks timeline.json 'mark()' 'main > descend(int) > descend(int) > shapes::Guard::~Guard()' 'main > descend(int)' main
	holds "$(slices timeline.json 'len(named("shapes::Square<3>::area() const"))') > 100"
}

reload_libraries() {
	local run=(./reload ./first.so first 100 ./other.so other 100 ./first.so first 7)

	record stamped -e cs_etm//u "${run[@]}"
	record timeless -e cs_etm//u --per-thread "${run[@]}"
	hand_over
}

tags_library_in_the_place_of_another=(quick sample)
host_library_in_the_place_of_another() {
	local name

	programs reload first.so other.so
	guest reload_libraries
	for name in stamped timeless; do
		same "$(stock_perf script -i $name.data --no-itrace --show-mmap-events |
			grep -E 'first.so|other.so' | grep -o '\[0x[0-9a-f]*' | uniq | wc -l)" 1
		answer timeline -i $name.data
		same "$(slices timeline.json 'len(named("first")), len(named("other"))')" '107 100'
	done
}

watch_server() {
	chrt -pf 1 $BASHPID
	as_nobody cs-etm timeline --slower-than request=100us -o slow.json --keep perf.data -- ./flow server 2>said
	chown 0 perf.data
}

# A request takes 3 ns a round. So that no other is long, nothing can preempt one.
tags_windows=(quick)
host_windows() {
	local start ends

	programs flow
	guest alone watch_server
	contains "$(<said)" 'request took '
	answer timeline --slower-than request=100us -o again.json
	same "$(slices slow.json 'len(named("request")), named("request")[0]["end"] - named("request")[0]["start"] > 200000')" '1 True'
	same "$(slices slow.json '"args" in named("request")[0], len(named("work")), len(named("mark"))')" 'False 2 1'
	cmp slow.json again.json
	holds "$(calls perf request) > 700"

	answer timeline --trigger rare --before 30us
	has_stacks timeline.json rare "$(stacks_of timeline.json rare | grep ' > serve$')"
	holds "$(slices timeline.json 'max(e["end"] for e in s) - min(e["start"] for e in s)') / 100 == 300"
	holds "$(slices timeline.json 'max(e["end"] for e in s) - named("rare")[0]["start"]') < 20"
	# An interrupt may take most of the window, so the whole timeline says what belongs in it.
	start=$(slices timeline.json 'min(e["start"] for e in s)')
	ends="sorted((e['end'], e['name']) for e in s if $start + 100 < e['end'] < $start + 29990)"
	answer timeline -o whole.json
	same "$(slices timeline.json "$ends")" "$(slices whole.json "$ends")"
	contains "$(slices timeline.json "$ends")" "'work'"

	refuses 1 'calls of request took longer than 1.00 s: the longest took' answer timeline --slower-than request=1s -o none.json
	refuses 1 'coroutine was never called' answer timeline --trigger coroutine -o none.json
	refuses 1 'no file that ran has a function called nonesuch' answer timeline --trigger nonesuch -o none.json
	same "$(echo none.json*)" 'none.json*'
}

# shellcheck disable=SC2016 # for the inner shells
attach_to_daemon() {
	local word daemon reader

	mkfifo "$spool/ready"
	as_nobody sh -c 'echo $$; exec ./flow daemon' >"$spool/ready" &
	{ read -r daemon; read -r word; } <"$spool/ready"
	as_nobody cs-etm timeline -p "$daemon" --trigger request --before 1ms -o hit.json
	as_nobody sh -c 'echo $$; exec cs-etm timeline -p "$0" --keep "$1"' "$daemon" "$spool/perf.data" >"$spool/ready" &
	read -r reader <"$spool/ready"
	# In the shared directory, a look at the size of a file that is being written can lose some of it.
	until [[ -s $spool/perf.data ]]; do
		sleep 0.05
	done
	sleep 0.1
	kill "$reader"
	wait $!
	kill "$daemon"
	hand_over
}

tags_attaching=(quick sample compat arm32)
host_attaching() {
	programs flow
	guest attach_to_daemon
	same "$(slices hit.json 'len(named("request"))')" 1
	same "$(slices timeline.json 'len({e["tid"] for e in named("request")}), {e["parent"]["name"] for e in named("request")}')" \
		"2 {'serve_on'}"
	[[ $board == tc2 ]] || same "$(slices timeline.json 'len(named("request"))')" "$(calls perf request)"
}

# shellcheck disable=SC2016 # for the traced shell
lose_trace() {
	case $1 in
	ring)
		record perf -e cs_etm/nohold/u -m,128K sh -c 'kill -STOP $PPID; ./flow server; kill -CONT $PPID; sleep 0.2; ./flow tail'
		;;
	overflow)
		vboard-ctl set bandwidth 100
		record perf -e cs_etm//u ./flow server
		vboard-ctl set bandwidth 0
		;;
	esac
	hand_over
}

# No slice spans a gap, and none has a caller that it cannot have.
variants_gaps=(ring overflow)
tags_gaps=(quick:ring sample:ring)
host_gaps() {
	local -A causes=([ring]='a buffer was full' [overflow]='the tracer overflowed')

	programs flow
	guest lose_trace "$1"
	answer timeline 2>said
	contains "$(<said)" "${causes[$1]}"
	contains "$(slices timeline.json '{e["name"] for e in s if e["cat"] == "gap"}')" "[gap: ${causes[$1]}"
	same "$(slices timeline.json 'sum(bool(e["parent"]) for e in s if e["name"].startswith("[gap"))')" 0
	same "$(slices timeline.json '{e["parent"]["name"] for e in named("request") if e["parent"]} - {"serve"},
		{e["parent"]["name"] for e in named("mark") if e["parent"]} - {"request", "tail", "tail_caller", "callee"}')" 'set() set()'
	answer coverage 2>said
	contains "$(<said) $(head -n 1 coverage.info)" 'the coverage is partial' TN:partial
}

host_changed_and_missing_files() {
	programs flow flow-other
	guest cs-etm timeline --keep perf.data -- ./flow library
	cp flow-other flow
	answer timeline 2>said
	contains "$(<said)" "cannot follow the code in $PWD/flow: the file has changed since the recording"
	contains "$(stacks_of timeline.json qsort)" '[unreadable: flow: the file has changed since the recording]'
	rm flow
	answer timeline
	contains "$(stacks_of timeline.json qsort)" '[unreadable: flow: the file is missing]'
	same "$(slices timeline.json 'named("main")')" '[]'
}

record_kernel() {
	record with -e cs_etm// --kcore ./flow signals
	record without -e cs_etm// ./flow signals
	hand_over
}

tags_kernel=(kallsyms sample)
host_kernel() {
	programs flow
	guest record_kernel
	answer timeline -i with.data
	expect_stacks timeline.json signals
	[[ $(stacks_of timeline.json __arm64_sys_kill | head -n 1) == 'main > signals > raiser > kill > [system call] > '*'> el0_svc > '* ]]
	answer timeline -i without.data 2>said
	expect_stacks timeline.json signals
	contains "$(<said)" "cannot follow the code in kernel: record it with perf's --kcore"
}

# Each of these changes the packets, and none the calls.
variants_options=(retstack branch_broadcast cycacc timestamp_interval=4096)
tags_options=({sample,mainline}:cycacc sample:retstack)
host_options() {
	programs flow
	guest record_flow signals "$1,timestamp,contextid"
	answer timeline
	expect_stacks timeline.json signals
}

# The in-tree driver puts the trace of all CPUs into the buffer of one.
tags_threads_on_all_cpus=(sample mainline arm32)
host_threads_on_all_cpus() {
	programs flow
	guest record_flow server
	answer timeline 2>said
	same "$(grep -c gap said || true)" 0
	same "$(stacks_of timeline.json mark | grep -c ' > serve > request$')" 800
}

tags_names_stay_text=(quick)
host_names_stay_text() {
	local suffix

	programs flow
	guest record_flow names
	{
		for suffix in json svg pftrace; do
			answer timeline -o "names.$suffix"
		done
		answer timeline --trigger "$HOSTILE_NAME"
		answer timeline --slower-than "$HOSTILE_NAME=1us"
		answer coverage
	} 2>said
	is_text names.{json,svg} said coverage.info
	has_stacks names.json mark 'main > names'{' > crate::module::'{legacy,modern},' > space::Type<int>::method(int const&)'} \
		"main > names > ${HOSTILE_NAME/$'\xff'/ÿ}" 'main > names'
	python3 - <<-'EOF'
		from xml.dom.minidom import parse
		svg = parse("names.svg")
		assert {node.tagName for node in svg.getElementsByTagName("*")} == {"svg", "style", "rect", "title", "text", "path"}
		texts = [node.firstChild.data for node in svg.getElementsByTagName("text")]
		assert '</text>"\\\\x1b[31m\\x0a\\xff&,end_of_record' in texts, texts
		assert any(text.startswith('<a>"\\\\x1b[31m\\x0a\\xff&, thread') for text in texts), texts
	EOF
}

# Chrome's DevTools find each slice at the depth that it has, and protoc finds each by Perfetto's schema.
host_other_readers() {
	local count

	command -v npm >/dev/null || skip "the parser of Chrome's DevTools needs npm"
	programs flow
	need_trace_engine
	need_protoc
	guest record_flow server
	answer timeline
	answer timeline -o timeline.pftrace
	count=$(slices timeline.json 'len(s)')
	holds "count > 3000"
	cp "$answers/devtools.mjs" .
	ln -s "${trace_engine:?}/node_modules" .
	same "$(node devtools.mjs timeline.json)" "$(slices timeline.json 'len(s), sum(len(events.all_of(e)) - 1 for e in s)')"
	"${protoc:?}/protoc" --decode=perfetto.protos.Trace -I "$protoc" perfetto_trace.proto <timeline.pftrace >decoded
	python3 "$answers/perfetto.py" decoded timeline.json
}

check_refusals() {
	paranoid 3
	refuses 2 'perf_event_paranoid' as_nobody cs-etm timeline -o mine.json -- touch ran
	paranoid 2
	refuses 2 'cannot record process 1: Permission denied' as_nobody cs-etm last -p 1
	refuses 2 'nother recording has that task' record outer -e cs_etm//u cs-etm timeline -- touch ran
	refuses 3 'there is no process 4000000' cs-etm last -p 4000000
	refuses 3 'cannot run nonesuch: No such file' cs-etm coverage -- nonesuch
	refuses 3 'cannot write /nowhere/a.json' cs-etm timeline -o /nowhere/a.json -- touch ran
	rmmod cs_etm
	refuses 2 'there is no cs_etm PMU' cs-etm timeline -- touch ran
	load_module
}

tags_refusals=(quick)
host_refusals() {
	echo old >timeline.json
	guest check_refusals
	same "$(echo ran* timeline.json* coverage.info*) $(<timeline.json)" 'ran* timeline.json coverage.info* old'
}

record_odd_files() {
	record sound -e cs_etm//u ./flow forks
	record per-thread -e cs_etm/retstack/u --per-thread ./flow signals
	record clock -e cpu-clock ./flow tail
	perf record -e cs_etm//u -o - true >"$spool/piped.data"
	cs-etm last --keep "$spool/ours.data" -- ./deaths threads >/dev/null
	hand_over
}

# patch_file FILE OFFSET TEXT: as printf makes it.
patch_file() {
	printf %b "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# What comes before the damage is still read.
tags_damaged_files=(quick scales)
host_damaged_files() {
	local -A rounds=([quick]=100 [long]=3000)
	local calls

	programs flow deaths
	guest record_odd_files
	answer timeline -i sound.data
	calls=$(slices timeline.json 'len(s)')
	cp sound.data unfinished.data
	patch_file unfinished.data 48 '\0\0\0\0\0\0\0\0'
	refuses 1 'unfinished.data is unfinished: its recorder was killed' answer timeline -i unfinished.data
	same "$(slices timeline.json 'len(s)')" "$calls"
	head -c -12000 sound.data >cut.data
	refuses 1 'cut.data is cut off' answer timeline -i cut.data
	holds "$(slices timeline.json 'len(s)') > 100"
	head -c 50 sound.data >cut.data
	refuses 3 'is cut off within its header' answer timeline -i cut.data
	gzip -k sound.data
	refuses 3 'is compressed: unpack it with gunzip' answer last -i sound.data.gz
	: >empty
	refuses 3 'empty is empty' answer last -i empty
	refuses 3 'flow is a program, not a recording' answer last -i flow
	refuses 3 'timeline.json is not a perf.data file' answer last -i timeline.json
	refuses 3 '. is a directory, and not one that perf record made' answer last -i .
	refuses 3 'clock.data has no CoreSight trace' answer last -i clock.data
	refuses 3 'piped.data is what perf writes to a pipe' answer last -i piped.data

	python3 "$answers/repeat.py" sound.data twice.data
	answer timeline -i twice.data -o twice.json
	answer timeline -i sound.data
	cmp {twice,timeline}.json

	need_checked_tool
	need_symfs
	python3 "$answers/damage.py" "${checked:?}/tools/cs-etm" "$symfs" "${SEED-1}" "${rounds[$tier]}" \
		{sound,per-thread,ours}.data >figures
	note "$(load figures)"
	load figures
	holds 'status_0 > 0' 'status_1 > 0' 'status_3 > 0'
}
