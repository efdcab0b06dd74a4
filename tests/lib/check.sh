# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Assertions, for both halves of a case.

SKIPPED=77

# run_strictly COMMAND...: in a subshell that ends at the first failure, saying where.
run_strictly() (
	set -eEuo pipefail
	shopt -s inherit_errexit
	trap '[[ $BASH_COMMAND == return* ]] || echo "${BASH_SOURCE[0]##*/}:$LINENO: failed: $BASH_COMMAND" >&2' ERR
	"$@"
)

fail() {
	local frame=1

	while [[ ${BASH_SOURCE[frame + 1]-} && ${BASH_SOURCE[frame]} != */suites/* ]]; do
		frame=$((frame + 1))
	done
	echo "${BASH_SOURCE[frame]##*/}:${BASH_LINENO[frame - 1]}: $*" >&2
	exit 1
}

skip() {
	note "$@"
	exit $SKIPPED
}

# note TEXT: show a measurement beside the case's result.
note() {
	echo "$*" >>notes
}

same() {
	[[ $1 == "$2" ]] || fail "got '$1', not '$2'"
}

# holds EXPRESSION...: each is true, as shell arithmetic.
holds() {
	local expression

	for expression; do
		((expression)) || fail "this is false: $expression"
	done
}

# contains TEXT PART...
contains() {
	local part

	for part in "${@:2}"; do
		[[ $1 == *"$part"* ]] || fail "'$part' is not in: ${1:0:500}"
	done
}

# refuses STATUS TEXT COMMAND...: the command ends with that status, and says that text.
refuses() {
	local output status=0

	output=$("${@:3}" 2>&1) || status=$?
	[[ $status == "$1" && $output == *"$2"* ]] ||
		fail "wanted status $1 and '$2' from ${*:3}, but got $status and: $output"
}
