# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154 # the runner has the rest
#
# Recording programs whose trace is full of one byte, and searching the raw AUX pages for those bytes.

ONE=0x6a TWO=0x4c EARLIER=0x3e FREE=0x5e

# dump USER BYTE CPU [SINK]: without a sink, the event is for that CPU alone.
dump() {
	local where=("cpu=$3")

	[[ ! ${4-} ]] || where=("config2=$(<"$pmu/sinks/$4")")
	setpriv --reuid="$1" --regid="$1" --clear-groups events dump aux_size=$((1 << 20)) \
		"${where[@]}" "file=$spool/$2.data" \
		-- taskset -c "$3" "${gated[@]}" mark $(($2)) 50000 >"$2.head"
}

# marks FILE BYTE: print how often the byte comes three times running.
marks() {
	perl -0777 -ne "print scalar(() = /\\x{${2#0x}}{3}/g)" "$1"
}

# is_private BYTE [LEAST]: its file has so many of its own marks, and none of the others.
is_private() {
	local byte

	for byte in $ONE $TWO $EARLIER $FREE; do
		if [[ $byte == "$1" ]]; then
			holds "$(marks "$1.data" "$byte") > ${2-35000}"
		else
			same "$(marks "$1.data" "$byte")" 0
		fi
	done
}
