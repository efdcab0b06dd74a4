# SPDX-License-Identifier: GPL-2.0
#
# How fast cs-etm timeline reads a recording on the host, beside perf script, and in how much memory.

# shellcheck source=/dev/null
. "${BASH_SOURCE[0]%/*}/../lib/answers.sh"

record_for_speed() {
	head -c 512K /usr/bin/perf >"$spool/input"
	seq 25000 | tr 0-9 a-j | shuf --random-source=/usr/bin/perf >"$spool/words"
	case $1 in
	sort) set -- sort --parallel=1 -o /dev/null "$spool/words" ;;
	gzip) set -- gzip "$spool/input" ;;
	bash) set -- bash -c "$(busy 600)" ;;
	esac
	record perf -e cs_etm//u "$@"
	hand_over
}

# cost RUNS COMMAND...: set $ms and $kib.
cost() {
	read -r ms kib < <(python3 "$answers/cost.py" "$@")
	holds 'ms > 0' 'kib > 0'
}

# Both write all that they find to /dev/null. perf's time is that of its plain fields.
variants_speed=(sort gzip bash)
host_speed() {
	local ms kib timeline

	guest record_for_speed "$1"
	select_kernel "$machine_kernel"
	need_host_tool
	need_symfs
	timeline=("${host_tool:?}" timeline --symfs "${symfs:?}" -o /dev/null)
	figure "answers.kib.$1" $(($(stat -c %s perf.data) / 1024))
	cost 1 taskset -c 0 perf script --symfs "$symfs" --itrace=b
	figure "answers.ms.perf.$1" "$ms"
	cost 5 taskset -c 0 "${timeline[@]}"
	figure "answers.ms.one-thread.$1" "$ms"
	cost 5 "${timeline[@]}"
	figure "answers.ms.threads.$1" "$ms"
}

# The trace is so many copies of a capture of 1 MiB from a real Juno.
variants_memory=(100 1000)
host_memory() {
	local ms kib

	need_host_tool
	need_captures
	python3 "$answers/snapshot.py" "$captures/bugfix-exact-match" copies.data "$1"
	cost 1 "${host_tool:?}" timeline -i copies.data -o /dev/null
	rm -r copies.data
	figure "answers.memory.kib.$1" "$kib"
	figure "answers.memory.ms.$1" "$ms"
}
