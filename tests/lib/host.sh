# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What the host's half of a case can use.

# load FILE: turn its "some.name value" lines into variables such as $some_name.
load() {
	local name value

	while read -r name value; do
		printf -v "${name//[.-]/_}" %s "$value"
	done <"$1"
	xargs <"$1"
}

# compare NAME [OPTION...]: NAME.data agrees with QEMU's record. Loads exact's figures.
compare() {
	"$exact" "${@:2}" "$1.data" run.rec >figures
	load figures
}

# is_exact NAME [OPTION...]: it has every instruction, and claims no gap.
is_exact() {
	compare "$@"
	holds 'instructions_decoded == instructions_executed' 'records_flagged == 0'
}

# The rule for a machine whose timing the host decides is: exact, or flagged.
is_exact_if_timed() {
	if ((icount)); then
		is_exact "$@"
	else
		compare "$@" --allow-gaps
	fi
}

# noticed_damage NAME OFFSET...: print at how many of those exact finds a damaged byte.
# Some damage changes no instruction, since a decoder ignores extra atoms after a return.
# So where exact finds none, stock perf must decode the same branches from the damaged file.
noticed_damage() {
	local offset status noticed=0 damaged_at damaged_into

	stock_perf script -i "$1.data" --itrace=b -F ip,addr >sound.branches
	test -s sound.branches
	for offset in "${@:2}"; do
		status=0
		"$exact" --damage "$offset" "$1.data" run.rec >damage 2>verdict || status=$?
		if ((status)); then
			contains "$status $(<verdict)" '1 exact: mismatch'
			noticed=$((noticed + 1))
			continue
		fi
		load damage >/dev/null
		cp "$1.data" damaged.data
		printf %b "\\${damaged_into#0}" | dd of=damaged.data bs=1 seek="$damaged_at" conv=notrunc status=none
		stock_perf script -i damaged.data --itrace=b -F ip,addr >damaged.branches
		cmp -s {sound,damaged}.branches || fail "exact overlooks the damage to byte $offset"
	done
	note "$noticed of $(($# - 1)) damaged bytes change the branches, and exact finds those"
	echo $noticed
}

# keeps_up SINK: the debug kernel empties an ETF more slowly than several busy tracers fill it.
keeps_up() {
	[[ $machine_kernel != debug || $1 != tmc_etf* ]]
}

# Print the recording that perf's arguments name.
input_of() {
	if [[ " $* " =~ \ -i\ ([^ ]+) ]]; then echo "${BASH_REMATCH[1]}"; else echo perf.data; fi
}

# stock_perf ARG...: the perf of the machine's kernel, or of the kernel $perf_of.
# Before 7.3, perf record now and then saves a record twice, which would count twice here.
# Then perf reads a mended copy. exact refuses a recording with more repeats than that explains.
stock_perf() {
	local input repeats=0 copy

	input=$(input_of "$@")
	[[ ! -e $input ]] || repeats=$("$exact" --repeats "$input") || return
	if ((repeats)); then
		copy=$(mktemp -d mended.XXX)/${input##*/}
		cp -r "$input" "$copy" && "$exact" --mend "$copy" || return
		note "perf saved $repeats records of $input twice"
		if [[ " $* " == *" -i $input "* ]]; then
			set -- "${@/#"$input"/$copy}"
		else
			set -- "$1" -i "$copy" "${@:2}"
		fi
	fi
	"$top/vboard/perf" --kernel "${perf_of-$machine_kernel}" "$@"
}

has_two_programs() {
	(($(stock_perf script -i "$(input_of "$@")" --no-itrace --show-task-events | grep -c 'COMM exec') > 1))
}

enters_an_unnamed_vdso() {
	local input

	input=$(input_of "$@")
	[[ $(stock_perf report --header-only -i "$input" 2>&1) == *'missing features:'*BUILD_ID* ]] &&
		(($(stock_perf script -i "$input" --itrace=c -F addr,dso 2>/dev/null | grep -cF '[vdso]')))
}

# Whether each address that perf has not found lies in a file's code, and so under a later mapping.
misses_only_covered_code() {
	local code address start size

	code=$(stock_perf script -i "$(input_of "$@")" --no-itrace --show-mmap-events 2>/dev/null |
		sed -nE 's|.*\[(0x[0-9a-f]+)\((0x[0-9a-f]+)\).*: r-xp /[^/].*|\1 \2|p')
	while read -r address; do
		while read -r start size; do
			((address < start || address >= start + size)) || continue 2
		done <<<"$code"
		return 1
	done < <(sed -n 's/.*Debug data not found for address \([^ ]*\) .*/\1/p' complaints)
	! grep 'Debug data not found' complaints | grep -v ' in //anon$' >/dev/null
}

# perf follows the wrong code for a while in these two cases. It decodes every program of a process by the last one's
# mappings, which overlap on 32-bit Arm, and elsewhere by chance. Without build IDs it takes the host's vDSO for the guest's.
has_to_stray() {
	if has_two_programs "$@" && { [[ $machine_kernel == armmp* ]] || misses_only_covered_code "$@"; }; then
		return
	fi
	enters_an_unnamed_vdso "$@"
}

# decode ARG...: stock perf, which must report no error.
decode() {
	stock_perf "$@" 2>complaints
	# No file has the code that the kernel steps through for a uprobe, or its helpers for 32-bit programs.
	sed -Ei '/Debug data not found .* in \[(uprobes|vectors)\]$/d' complaints
	if grep -q 'Debug data not found' complaints && has_to_stray "$@"; then
		sed -i '/Debug data not found/d' complaints
	fi
	! grep -iE 'error|fail|cannot|couldn|not found|invalid|bad' complaints >&2 ||
		fail "perf $1 complained"
}

# calls NAME SYMBOL: print how often stock perf finds it entered in NAME.data. A call
# that an interrupt follows at once shows as the end of the trace and a start at SYMBOL.
calls() {
	decode script -i "$1.data" --itrace=c -F ip,addr,sym,symoff | awk -v entry="$2+0x0" '
		$(NF) == entry && $(NF - 2) == "=>" { n++ } END { print n + 0 }'
}

# Print how many instructions stock perf decodes from $1.data, to within $SAMPLE a tracer.
SAMPLE=1000
decoded_by_perf() {
	echo $(($(stock_perf script -i "$1.data" --itrace=i${SAMPLE}i -F period 2>complaints |
		wc -l) * SAMPLE))
}

# figure NAME VALUE: a result of the benchmark, for this machine's driver and board.
figure() {
	note "$1 $2"
	echo "$driver ${board%.dts} $1 $2" >>"${FIGURES-/dev/null}"
}

# count_instructions ARG...: load the figures of profile for run.rec, with $add_* and $del_*
# for those callbacks. $in_driver is all that ran in them and in the driver's interrupts.
count_instructions() {
	local entries=(etm_event_add etm_event_del)

	[[ $driver == mainline ]] || entries=(cs_event_add cs_event_del cs_cpu_trace_timer cs_cpu_trace_service cs_work_run)
	[[ $main_sink != trbe ]] || entries+=("$(awk '$3 ~ /trbe_(irq_handler|interrupt)$/ { print $3 }' ../symbols)")
	"$profile" "$@" run.rec ../symbols "${entries[@]}" |
		sed -E 's/^(etm|cs)_event_//; s/^cs_cpu_trace_//; s/^cs_work_run/work/; s/^\w*trbe\w*/interrupt/' >counts
	load counts
	# shellcheck disable=SC2034,SC2154 # from load, and for the caller
	in_driver=$((add_total + del_total + ${timer_total-0} + ${service_total-0} + ${work_total-0} + ${interrupt_total-0}))
}

# note_hottest PARTS: after count_instructions --hottest, note where most went, for each of so many parts.
note_hottest() {
	note "$(awk -v parts="$1" 'sub(/^hottest\./, "") && n++ < 24 { printf "%s %.3g, ", $1, $2 / parts }' counts)"
}

# symbol FILE NAME: print its address and size as exact wants a range.
symbol() {
	aarch64-linux-gnu-nm -S "$bin/$1" | awk -v name="$2" '$4 == name { print "0x" $1 "+0x" $2 }'
}

# ratio PART WHOLE: print it to two decimals.
ratio() {
	awk -v part="$1" -v whole="$2" 'BEGIN { printf "%.2f\n", part / whole }'
}

# percent PART WHOLE: print it to one.
percent() {
	awk -v part="$1" -v whole="$2" 'BEGIN { printf "%.1f\n", 100 * part / whole }'
}

# all_cpus MOVES: print how many CPUs a program visits that moves on so many times.
all_cpus() {
	local count

	count=$(guest nproc --all)
	echo $((count < $1 ? count : $1))
}
