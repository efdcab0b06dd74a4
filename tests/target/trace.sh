# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What the cases can use, besides check.sh.

pmu=/sys/bus/event_source/devices/cs_etm
devices=/sys/bus/coresight/devices
cpus=/sys/devices/system/cpu
# shellcheck disable=SC2034 # for the cases
reasons=/proc/driver/cs_etm trace_rate=/sys/module/cs_etm/parameters/trace_rate

# limited COMMAND...: run it within the time limit.
limited() {
	timeout --foreground --verbose --kill-after 10 "$time_limit" "$@"
}

# change FILE VALUE: write to sysfs. The runner puts the old value back, however the case ends.
change() {
	echo "$(<"$1") $1" >>"$scratch/undo"
	echo "$2" >"$1"
}

# It is entry 6 of the auxiliary vector. Not every kernel has smaps.
page_size() {
	od -A n -t uL -v /proc/self/auxv | xargs -n 2 | awk '$1 == 6 { print $2 }'
}

sinks() {
	ls $pmu/sinks
}

# Print the CPUs that have a working tracer, and that we may run on. The others have no link,
# but may have a directory.
traced_cpus() {
	local allowed range cpu

	allowed=$(taskset -c "$(<$cpus/online)" sed -n 's/^Cpus_allowed_list:\s*//p' /proc/self/status)
	for range in ${allowed//,/ }; do
		for ((cpu = ${range%-*}; cpu <= ${range#*-}; cpu++)); do
			[[ ! -L $pmu/cpu$cpu ]] || echo "$cpu"
		done
	done
}

# Trace IDs repeat from this CPU on, and a recording with --per-thread can have each only once.
TRACE_IDS=111

has_repeated_ids() {
	[[ -e $cpus/cpu$TRACE_IDS ]]
}

# Print those of the traced CPUs that one recording with --per-thread can visit.
per_thread_cpus() {
	traced_cpus | awk -v ids=$TRACE_IDS '$1 < ids || NR == 1'
}

# Keep the case to those CPUs, if there are others.
avoid_repeated_ids() {
	! has_repeated_ids || taskset -pc "$(per_thread_cpus | paste -sd ,)" $BASHPID
}

# Print the name of the sink $1 and of each component whose trace can get there.
upstream_of() (
	local level=("$1") name links

	shopt -s nullglob
	while ((${#level[@]})); do
		printf '%s\n' "${level[@]}"
		links=()
		for name in "${level[@]}"; do
			links+=("$devices/$name"/connections/in:*)
		done
		((${#links[@]})) || break
		mapfile -t level < <(readlink "${links[@]}" | sed 's|.*/||' | sort -u)
	done
)

# cpus_reaching SINK. A tracer has the number of its CPU.
cpus_reaching() {
	traced_cpus | { grep -xFf <(upstream_of "$1" | sed -nE 's/^et[em]//p') || true; }
}

# Print the first and the last sink of each kind.
some_sinks() {
	sinks | sort -V | awk '
		{ kind = $0; sub(/[0-9]+$/, "", kind) }
		kind != last_kind { if (last) print last; print }
		{ last = $0; last_kind = kind }
		END { if (last) print last }' | uniq
}

# counted PATTERN: print the sum of those counters over all sinks.
counted() {
	# shellcheck disable=SC2086 # it is a pattern
	awk '{ sum += $1 } END { printf "%.0f\n", sum }' $devices/*/stats/$1
}

has_etm3() {
	compgen -G "$pmu/cpu*/mgmt/etmidr" >/dev/null
}

# is_soc600_etr DIRECTORY
is_soc600_etr() {
	[[ $1 == */tmc_etr* && -e $1 && ! -e $1/flush_test ]]
}

is_32_bit() {
	[[ $(uname -m) == arm* ]]
}

# record NAME ARG...: perf record into NAME.data.
record() {
	limited perf record --no-buildid --no-buildid-cache --no-bpf-event --max-size 1G \
		-o "$1.data" "${@:2}" || fail "perf record ended with status $?"
}

# counting_gaps COMMAND...: run it, and set $grown to a SINK/COUNTER:VALUE for each kind of gap that it had.
counting_gaps() {
	local before

	before=$(grep . $devices/*/stats/gaps_*)
	"$@"
	grown=$(grep . $devices/*/stats/gaps_* | { grep -vxFf <(echo "$before") || true; } | cut -d / -f 6,8 | xargs)
}

# gapless COMMAND...: the driver reports no gap while it runs. But a core can fill the RAM of an
# ETF or ETB between two interrupts, and such gaps only set $outrun.
gapless() {
	counting_gaps "$@"
	[[ $grown =~ ^((tmc_)?et[bf][0-9]+/gaps_(sink_full|overflow):[0-9]+ ?)*$ ]] ||
		fail "the trace has gaps; these counters grew: $grown"
	outrun=$grown
}

# branches NAME [OPTION...]: print the kind of each branch in NAME.data, and the function that it left.
# perf reads a field that OpenCSD never sets for an ETMv3, so new memory has to be zeros.
branches() {
	GLIBC_TUNABLES=glibc.malloc.perturb=255:glibc.malloc.tcache_count=0 \
		limited perf script -i "$1.data" --itrace=b -F flags,ip,sym "${@:2}"
}

# returns NAME FUNCTION [OPTION...]: print how often it ran to its end. perf shows a return
# that an interrupt follows at once as that interrupt, so this goes by the address.
returns() {
	branches "$1" --symbols "$2" "${@:3}" | awk '
		{ at = $(NF - 1); count[at]++ }
		/return/ { exits[at] }
		END { for (at in exits) n += count[at]; print n + 0 }'
}

# has_calls NAME FUNCTION COUNT [OPTION...]
has_calls() {
	local found

	found=$(returns "$1" "$2" "${@:4}")
	[[ ! ${outrun-} ]] || ((found >= $3)) || skip "the core outran the sink, and the driver said so: $outrun"
	((found == $3)) || fail "perf finds $found calls of $2, not $3"
}
