# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # the suites use them
#
# What both halves of a case may ask about $board, so that a suite runs on any.

# Sets $main_sink, which is the default; $etf, if all CPUs reach one; and $board_sinks to those.
# A name without a number stands for each CPU's own sink of that kind.
# $timestamp is that term, which has another name on tc2.
# $usual_cpu, if set, is a CPU to stay on where the amount of trace matters: tc2's PTMs send less than its ETMv3s.
# $has_trf is 1 if the cores have FEAT_TRF, with which a driver can prohibit trace at a level.
describe_board() {
	case $board in
	ete-trbe | ete-kaslr.dts | server | server-4 | mixed.asl) main_sink=trbe etf='' ;;
	tc2) main_sink=etb0 etf='' ;;
	clusters.dts) main_sink=tmc_etr0 etf='' ;;
	many | acpi | retention.asl | iort.asl | etms.asl) main_sink=tmc_etr etf='' ;;
	*) main_sink=tmc_etr0 etf=tmc_etf0 ;;
	esac
	usual_cpu=''
	[[ $board != tc2 ]] || usual_cpu=2
	board_sinks=("$main_sink" ${etf:+"$etf"})
	case $board in
	ete-* | errata.dts | server | server-4 | mixed.asl) has_trf=1 ;;
	*) has_trf=0 ;;
	esac
	timestamp=timestamp
	[[ $board != tc2 ]] || timestamp=timestamps
}

# to SINK [TERMS]: print the event that traces user code to it.
to() {
	local terms=${2-}

	[[ $1 != *[0-9] ]] || terms=@$1${terms:+,$terms}
	echo "cs_etm/$terms/u"
}

# for_sinks SUFFIX...: print each of the board's sinks with each suffix, as variants.
for_sinks() {
	local sink all=()

	for sink in "${board_sinks[@]}"; do
		all+=("${@/#/$sink}")
	done
	echo "${all[*]}"
}
