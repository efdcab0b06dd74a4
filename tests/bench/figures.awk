# SPDX-License-Identifier: GPL-2.0
#
# Read the benchmark's lines, "DRIVER BOARD NAME VALUE", for one of the other scripts.

{ figures[$1, $2, $3] = $4 }

function figure(driver, board, name) {
	if (!((driver, board, name) in figures)) {
		print "there is no figure " name " for " driver " on " board >"/dev/stderr"
		exit 1
	}
	return figures[driver, board, name]
}
