# SPDX-License-Identifier: GPL-2.0
#
# Long runs lose nothing, with perf's default AUX size of 4 MiB. The long tier
# makes 20 times that, and has stock perf count the instructions too. With
# mainline's driver, that count is all that is taken.

suite_tags=(scales)

AUX=$((4 << 20))
laps=4
[[ $tier == quick ]] || laps=21
# A round of the workloads makes a little over 3 bytes.
rounds=$((laps * AUX / 3))

# note_share NAME: note the share of what ran that stock perf decodes, and leave the count in $decoded.
note_share() {
	decoded=$(decoded_by_perf "$1")
	note "$1: perf decodes $decoded of $instructions_executed instructions," \
		"$(percent "$decoded" "$instructions_executed")%"
}

# is_whole NAME
is_whole() {
	local decoded

	if [[ $driver == mainline ]]; then
		compare "$1" --count
		note_share "$1"
		holds 'instructions_executed > rounds' "$decoded <= instructions_executed"
		return
	fi
	is_exact_if_timed "$1"
	note "$1: $kept_percent% of $instructions_executed instructions, $aux_bytes bytes" \
		"($((aux_bytes * 1000 / instructions_decoded)) a thousand instructions)," \
		"$records records, $records_flagged flagged"
	[[ $tier == long ]] || return 0
	note_share "$1"
	holds "$decoded <= instructions_decoded" "$decoded > instructions_decoded - 6 * SAMPLE"
}

variants_one_thread=("$main_sink",{per-thread,default} ${etf:+"$etf,per-thread"})
tags_one_thread=(quick:tmc_etr0,per-thread arm32:etb0,per-thread)
guest_one_thread() {
	local mode=()

	[[ $1 == *,default ]] || mode=(--per-thread)
	[[ ! $usual_cpu ]] || taskset -pc "$usual_cpu" $BASHPID
	counting "${1%,*}" trace -e "$(to "${1%,*}")" "${mode[@]}" loop $rounds
}

host_one_thread() {
	is_whole perf
	[[ $driver == cs_etm ]] || return 0
	load counters
	holds 'bytes_delivered == aux_bytes' "!icount || aux_bytes > (laps - 1) * AUX"
	[[ $1 != tmc_etr0,per-thread && $1 != trbe,default ]] || holds 'bytes_in_place > aux_bytes / 2'
}

# Fewer CPUs get one thread each. An ordinary user's AUX areas have 128 KiB.
# No task waits for a recording of whole CPUs, whose perf gets half of one CPU and so saves some 0.06 bytes
# for each instruction that the threads run. Over laps of the rings, they have to stay below that.
variants_six_threads=(default user all-cpus)
guest_six_threads() {
	local mode=() count work

	count=$(($(nproc) < 6 ? $(nproc) : 6))
	work=("$count" $((rounds / 12)))

	[[ $1 != user ]] || local as_user=1000
	[[ $1 != all-cpus ]] || mode=(-a) work=(-p 6 "$count" $((rounds / 13)))
	trace -e cs_etm//u "${mode[@]}" threads "${work[@]}"
}

host_six_threads() {
	is_whole perf
	[[ $driver == mainline ]] || holds "cpus >= $(all_cpus 6)" "threads > $(all_cpus 6)"
}

eight_recordings() {
	local terms=('' cycacc retstack "$timestamp") modes=(--per-thread -d) n

	open_gate
	for n in {0..7}; do
		as_user=$((1000 + n / 4)) record "$n" -e "cs_etm/${terms[n % 4]}/u" -m,4M \
			"${modes[(n + n / 4) % 2]}" "${gated[@]}" loop $((rounds / 8 + n)) &
	done
	await 8
	release 8
	wait_all
}

guest_eight_recordings() {
	watched user eight_recordings
}

host_eight_recordings() {
	local n

	for n in {0..7}; do
		is_whole "$n"
		holds "instructions_executed > $rounds"
	done
}
