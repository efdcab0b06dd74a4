# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # need_* sets variables for its callers
#
# Real boards: grafting their trees, and the programs that test the driver on them.

make_graft() {
	gcc -O2 -g "${strict[@]}" -o graft "$top"/vboard/graft/*.c -lfdt
}

need_graft() {
	need_tools
	graft=$(cached graft "the grafter" "$tools $(digest vboard/graft)" make_graft)/graft
}

# A refusal is a result like any other, and leaves no board.dtb.
make_grafted() {
	"$graft" "$1" "$2" board.dtb 2>said || (($? == 1))
}

# graft_dtb FILE: replace $dtb, which is vboard/graft/base.dts, with that and FILE in one.
graft_dtb() {
	local dir line

	[[ -r $1 ]] || die "cannot read '$1'"
	need_graft
	dir=$(cached grafted "the graft of ${1##*/}" "$graft $(sha256sum <"$1")" \
		make_grafted "$dtb" "$(realpath "$1")")
	dtb=$dir/board.dtb
	[[ -e $dtb ]] || die "$1: $(<"$dir/said")"
	while read -r line; do
		say "${1##*/}: $line"
	done <"$dir/said"
}
