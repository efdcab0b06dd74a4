# SPDX-License-Identifier: GPL-2.0
#
# 120 ETMs, on the board etms.asl. Each 40 have an ETR, and all reach a fourth through replicators.
# CPU 111 + n has the trace ID of CPU n.

# shellcheck source=/dev/null
. "${BASH_SOURCE[0]%/*}/../lib/marks.sh"

# Print the name of the ETR that all CPUs reach.
common_etr() {
	dirname "$(grep -lx '\\_SB_.ETR3' "$devices"/tmc_etr*/../firmware_node/path)" | cut -d / -f 6
}

guest_ids() {
	local first cpu

	for first in 0 40 80; do
		for ((cpu = first; cpu < first + 40; cpu++)); do
			echo "$(<"$pmu/cpu$cpu/default_sink") $(<"$pmu/cpu$cpu/mgmt/trctraceid")"
		done
	done >ids
	same "$(sort -u ids | wc -l) $(cut -d ' ' -f 1 ids | sort -u | wc -l)" '120 3'
	same "$(sed -n '2p; 49p; 111p; 113p' ids | cut -d ' ' -f 2 | xargs)" '0x12 0x11 0xf 0x12'
}

guest_one_thread_visits_all() {
	trace -e cs_etm//u -m 4,128K migrate 120
}

host_one_thread_visits_all() {
	is_exact perf
	holds 'cpus == 120' "$(calls perf step) == 120 * 200"
}

guest_common_etr_runs_out() {
	local sink cpu

	sink=$(common_etr)
	for cpu in 8 111; do
		is_refused ENOSPC "CPU$cpu has no trace ID of its own at $sink, which 120 tracers reach" "cpu=$cpu" \
			"config2=$(<"$pmu/sinks/$sink")"
	done
	taskset -pc 0 $BASHPID
	trace -e "cs_etm/@$sink/u" -m 4,128K -C 9,110 taskset -c 9,110 migrate 4
}

host_common_etr_runs_out() {
	is_exact perf
	same "$(calls perf step)" 800
}

# Two users trace at once under one ID. A third has both replicators copy their bytes to the common ETR.
guest_two_users_with_one_id() {
	local sink

	sink=$(common_etr)
	open_gate
	dump 1000 "$ONE" 1 &
	dump 1001 "$TWO" 112 &
	dump 1002 "$EARLIER" 9 "$sink" &
	dump 1002 "$FREE" 110 "$sink" &
	await 4
	release 4
	wait_all
	hand_over
}

host_two_users_with_one_id() {
	local byte

	for byte in $ONE $TWO $EARLIER $FREE; do
		is_private "$byte"
	done
}
