# SPDX-License-Identifier: GPL-2.0
#
# How fast cs-etm timeline reads a recording on the host, beside perf script.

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

# Both write all that they find to /dev/null.
variants_speed=(sort gzip bash)
host_speed() {
	local timeline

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
}
