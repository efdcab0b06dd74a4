# SPDX-License-Identifier: GPL-2.0
#
# With no options, stock perf gives a call of a microsecond or more its duration to within 15%,
# as far as the model lets it.

# Under --icount another CPU's turn makes the clock jump, which no timestamp can place exactly.
tags_durations=(quick)
guest_durations() {
	local others

	mapfile -t others < <(seq "$(last_cpu)")
	online 0 "${others[@]}"
	record perf -e cs_etm//u timed 125 250 1500 15000 >"$spool/measured"
	online 1 "${others[@]}"
	cp "$spool/measured" .
	hand_over
}

host_durations() {
	decode script --itrace=bT --ns -F time,ip,addr,sym,symoff | awk '
		{ split($1, time, /[.:]/); now = time[1] * 1e9 + time[2] }
		$NF == "timed+0x0" && !began { began = now }
		$3 ~ /^timed\+/ && $NF ~ /^main\+/ { printf "%.0f\n", now - began; began = 0 }' >shown
	same "$(wc -l <shown)" 160
	# The program's own figure is good only to one tick of its counter, which is 20 ns.
	paste measured shown | awk '
		{ error = ($2 > $1 ? $2 - $1 : $1 - $2) - 20; beyond += error > $1 * 0.15 }
		error > worst { worst = error }
		!shortest || $1 < shortest { shortest = $1 }
		END { printf "shortest %d\nworst %d\nbeyond %d\n", shortest, worst, beyond }' >figures
	load figures
	note "${beyond:?} of 160 calls from ${shortest:?} ns up are out by over 15%; the worst by ${worst:?} ns"
	# The model sends a timestamp no oftener than each 128 cycles, whatever the driver asks for.
	# perf is out by one such interval, and by two for the rare call that begins at an extra timestamp.
	holds 'shortest > 800' 'shortest <= 1100' 'beyond <= 3' 'worst <= 2 * (128 + 8)'
}

# Where the term is a flag, the same bits are given as a number.
guest_levels() {
	local terms=(timestamp={0,8,11,15})

	[[ $(uname -r) != 6.* ]] || terms=(config={0,0x800000000,0xa10000000,0xe10000000})
	watched user record_each 'loop 50000' "${terms[@]/%/,contextid}"
}

# Synchronisations and exceptions are stamped too, and the kernel's cycles count.
host_levels() {
	local n=1 interval

	is_exact 1
	holds 'elements_timestamp == 0'
	for interval in 128 1024; do
		is_exact $((n += 1))
		holds "elements_timestamp >= instructions_executed / $interval * 9 / 10"
		holds "elements_timestamp <= instructions_executed / $interval * 3 / 2 + packets_sync + 2 * elements_exception"
	done
	is_exact 4
	holds 'elements_timestamp > 0' 'elements_timestamp <= packets_sync + 2 * elements_exception'
	same "$(calls 2 step) $(calls 3 step) $(calls 4 step)" '50000 50000 50000'
}

guest_bytes() {
	local terms

	for terms in timestamp={0,1} timestamp=1,timestamp_interval=4096; do
		perf stat -x , -e "cs_etm/$terms,contextid/u" loop 300000 2>&1 | cut -d , -f 1
	done >bytes
}

host_bytes() {
	local none default sparse

	read -r none default sparse < <(xargs <bytes)
	note "$none bytes with no timestamps, $default by default, $sparse with an interval of 4096"
	holds 'none < sparse' 'sparse < default' 'default < none * 5 / 4'
}
