# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154 # trace.sh has the directories
#
# What the driver assumes of silicon, and the cases that rest on each assumption.
# Documentation/silicon.md has the same names, and the source for each.

has_device() {
	compgen -G "$devices/$1" >/dev/null
}

has_soc600_etr() {
	local dir

	for dir in "$devices"/tmc_etr*; do
		! is_soc600_etr "$dir" || return 0
	done
	return 1
}

# has_flush_test PATTERN: a SoC-400 ETR has such a result.
has_flush_test() {
	grep -qsxE "$1" "$devices"/*/flush_test
}

has_sink_that_stops() {
	has_device '*et[bf][0-9]*' || has_flush_test 'pending|failed'
}

# assume NAME CASES TEXT [COMMAND...]: CASES has patterns. The command tells whether the board is concerned.
assume() {
	local verdict=untested result name pattern patterns failed=()

	read -ra patterns <<<"$2"
	while read -r result name _; do
		for pattern in "${patterns[@]}"; do
			# shellcheck disable=SC2053 # it is a pattern
			[[ ${name%:} == $pattern ]] || continue
			[[ $result != pass ]] || verdict=held
			[[ $result != fail ]] || failed+=("${name%:}")
		done
	done <"$scratch/results"
	((${#failed[@]} == 0)) || verdict=suspect
	(($# < 4)) || "${@:4}" || verdict=absent failed=()
	printf '%-8s %s: %s%s\n' $verdict "$1" "$3" "${failed[*]:+; see ${failed[*]}}"
}

print_assumptions() {
	assume posted-writes 'slices sink:*' 'a DSB or a read brings the writes to links and sinks home'
	assume timeouts 'slices sink:* shared:*' 'a tracer answers in 100 us, and a sink in 500 us'
	assume interrupts 'shared:*' 'an interrupt reaches a CPU in user code within 100 us' has_sink_that_stops
	assume soc400-flush 'shared:tmc_etr*' 'an ETR that has passed the flush test always flushes whole' \
		has_flush_test passed
	assume soc600-flush 'shared:tmc_etr*' 'a flush pads the last frame, and ends when that is in memory' \
		has_soc600_etr
	assume soc600-landing 'backlog:*' 'less than half of the buffer is on its way to memory' has_soc600_etr
	assume dma 'long-run sink:tmc_etr*' "firmware describes the ETR's coherency and IOMMU rightly" \
		has_device 'tmc_etr*'
	assume rate rate "trace does not jump far above the sink's rate between two looks"
	assume losses 'overload:*' 'a sink that fills shows it, or its tracer reports an overflow'
	assume etb10-full 'overload:etb*' 'the start of a capture clears Full' has_device 'etb*'
	assume cluster-power 'idle hotplug' 'a link or a sink keeps its state while a CPU that feeds it is awake'
	assume tpiu-power idle 'a TPIU stays stopped while CPUs idle' has_device 'tpiu*'
	assume closed-branches 'sink:*' "a replicator's unused branch does not hold up the other" \
		has_device 'replicator*'
	assume ctcu 'sink:tmc_etr*' 'setting all its IDs lets the ETR take trace' has_device 'ctcu*'
	assume trbe-errata 'overload:trbe*' 'the workarounds for the published errata are enough' \
		has_device 'trbe*'
	assume kernel-addresses kernel-addresses 'with FEAT_TRF, user trace has no address of the kernel' \
		grep -qsx 1 "$devices"/*/ts_source
	assume etm3 'sink:* filter' "an ETMv3 or PTM works as Linux's driver takes it to" has_etm3
}
