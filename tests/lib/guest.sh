# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What the guest's half of a case can use.

pmu=/sys/bus/event_source/devices/cs_etm
devices=/sys/bus/coresight/devices
trace_rate=/sys/module/cs_etm/parameters/trace_rate
cgroup=/sys/fs/cgroup/case
# In memory, so that nothing waits for the host while it is being traced.
spool=/tmp/spool

set_up() {
	mkdir "$cgroup"
	mkdir -m 1777 "$spool"
	# Let ordinary users trace their own programs, with buffers as large as root's.
	echo 2 >/proc/sys/kernel/perf_event_paranoid
	ulimit -l unlimited
	dmesg --clear
	# They are kept for clean_up, which blames the case that caused them.
	vboard-ctl set expect-violations 1
	if [[ $driver == cs_etm ]]; then
		default_rate=$(<"$trace_rate")
	fi
}

# Print the lines of the model's state that show a path.
open_paths() {
	vboard-ctl state | grep -E '\.(enabled 1|power-request 1|ports 0x([^0].|.[^0]))$|^et[bfr].*\.state [^d]' || true
}

# After every case: end what it left running, and check that nothing else is left.
clean_up() {
	echo 1 >"$cgroup/cgroup.kill"
	while [[ $(<"$cgroup/cgroup.events") == *'populated 1'* ]]; do
		sleep 0.01
	done
	rm -rf "${spool:?}"/*
	vboard-ctl record stop 2>/dev/null || true
	dmesg --read-clear --notime --level=err,warn,notice >&2
	same "$(vboard-ctl violations)" ''
	# The cases of the model go on from where the last one left the hardware.
	[[ $driver == none ]] || vboard-ctl set settle 3
	[[ $driver == cs_etm ]] || return 0

	echo "$default_rate" >"$trace_rate"
	same "$(</sys/module/cs_etm/refcnt) $(open_paths)" '0 '
	same "$(vboard-ctl state | grep -E '\.(claim [^0]|locked 0)' || true)" ''
}

# record NAME ARG...: perf record into NAME.data. The options spare perf most of its own work.
record() {
	${as_user:+setpriv --reuid="$as_user" --regid="$as_user" --clear-groups} \
		perf record --no-buildid --no-buildid-cache --no-bpf-event -o "$spool/$1.data" "${@:2}"
}

# watched LEVELS COMMAND...: run it under QEMU's record, and hand over its recordings.
watched() {
	vboard-ctl record start run.rec "$1"
	"${@:2}"
	vboard-ctl record stop
	hand_over
}

hand_over() {
	cp -r "$spool"/*.data .
	rm -r "$spool"/*.data
}

# trace ARG...: one recording of user code, perf.data, under QEMU's record.
trace() {
	watched user record perf "$@"
}

# A command that starts with this waits for release.
# shellcheck disable=SC2016,SC2034
gated=(sh -c 'echo >&7; read -r word <&8; exec "$@"' gate)

open_gate() {
	mkfifo "$spool"/{arrived,released}
	exec 7<>"$spool/arrived" 8<>"$spool/released"
}

# await COUNT: until so many commands are at the gate.
await() {
	local n

	for ((n = $1; n > 0; n--)); do
		read -r -u 7
	done
}

# release COUNT: let them go, all at once.
release() {
	printf '%*s' "$1" '' | tr ' ' '\n' >&8
}

# Wait for every job, and fail if one did.
wait_all() {
	local job

	for job in $(jobs -p); do
		wait "$job"
	done
}

# Make the pipes for perf's --control fd:5,6.
open_control() {
	mkfifo "$spool"/{control,ack}
	exec 5<>"$spool/control" 6<>"$spool/ack"
}

tell_perf() {
	echo "$1" >&5
	read -r -u 6
}

# counting SINK COMMAND...: run it, and save how far the sink's counters moved in "counters".
counting() {
	local file before=()

	[[ $driver == cs_etm ]] || { "${@:2}"; return; }
	for file in "$devices/$1"/stats/*; do
		before+=("$(<"$file")")
	done
	"${@:2}"
	for file in "$devices/$1"/stats/*; do
		echo "${file##*/} $(($(<"$file") - before[0]))"
		before=("${before[@]:1}")
	done >counters
}

# profiled COMMAND...: run it under a record for count_instructions.
profiled() {
	[[ -e ../symbols ]] || grep ' [tT] ' /proc/kallsyms | sort >../symbols
	watched masks "$@"
}

# Print how many register accesses there have been.
accesses() {
	vboard-ctl stats | sed -n 's/^mmio.total //p'
}

# Print our kernel messages since the last call.
messages() {
	dmesg --read-clear --notime | sed -n 's/^cs_etm: //p'
}

# accesses_per_slice FUNCTION: it takes a number of slices. Print what each further one costs.
accesses_per_slice() {
	local start short long

	vboard-ctl set settle 0
	taskset -pc 0 $BASHPID >/dev/null
	start=$(accesses)
	"$1" 200
	short=$(($(accesses) - start))
	"$1" 1200
	long=$(($(accesses) - start - short))
	printf '%d.%d\n' $(((long - short + 50) / 1000)) $(((long - short + 50) / 100 % 10))
}
