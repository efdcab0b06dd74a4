# SPDX-License-Identifier: GPL-2.0
#
# A user's raw AUX pages hold nothing of another's trace, and no stale memory.
#
# Each program's trace is full of a byte of its own, and so is free memory.

# shellcheck source=/dev/null
. "${BASH_SOURCE[0]%/*}/../lib/marks.sh"

leave_stale_bytes() {
	open_gate
	release 2
	dump 1002 "$EARLIER" 1 "$1" &
	dump 1002 "$EARLIER" 2 "$1" &
	wait_all
	await 2
	head -c 300M /dev/zero | tr '\0' "\\$(printf %o "$FREE")" >"$spool/filler"
	rm "$spool"/{filler,*.data}
}

variants_two_users=({tmc_etr0,tmc_etf0}:{1,2})
tags_two_users=({quick,dma}:tmc_etr0:2)
guest_two_users() {
	leave_stale_bytes "${1%:*}"
	dump 1000 "$ONE" 1 "${1%:*}" &
	dump 1001 "$TWO" "${1#*:}" "${1%:*}" &
	await 2
	release 2
	wait_all
	hand_over
}

host_two_users() {
	local byte least=35000

	# Where the sink overflows, some of its own marks are lost. No mark of another is ever allowed.
	keeps_up "$1" || least=5000
	for byte in $ONE $TWO; do
		is_private "$byte" $least
		same "$(tail -c +$(($(<"$byte.head") + 1)) "$byte.data" | tr -d '\0' | wc -c)" 0
	done
}

# Alone, it has the ETR write into its pages.
tags_one_user=(dma)
guest_one_user() {
	leave_stale_bytes tmc_etr0
	release 1
	counting tmc_etr0 dump 1000 "$ONE" 1 tmc_etr0
	hand_over
}

host_one_user() {
	is_private "$ONE"
	load counters
	holds 'bytes_in_place > 500000'
}
