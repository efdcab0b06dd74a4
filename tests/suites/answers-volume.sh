# SPDX-License-Identifier: GPL-2.0
#
# The memory and the time that cs-etm timeline takes for much trace, with no guest to take a core.

# shellcheck source=/dev/null
. "${BASH_SOURCE[0]%/*}/../lib/answers.sh"

# The trace is so many copies of a capture of 1 MiB from a real Juno.
variants_volume=(100 1000)
host_volume() {
	local timeline

	need_host_tool
	need_captures
	python3 "$answers/snapshot.py" "$captures/bugfix-exact-match" copies.data "$1"
	timeline=("${host_tool:?}" timeline -i copies.data -o /dev/null)
	cost 1 taskset -c 0 "${timeline[@]}"
	figure "answers.ms.one-thread.$1" "$ms"
	cost 1 "${timeline[@]}"
	figure "answers.ms.threads.$1" "$ms"
	figure "answers.memory.kib.$1" "$kib"
	rm -r copies.data
}
