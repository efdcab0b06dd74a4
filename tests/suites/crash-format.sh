# SPDX-License-Identifier: GPL-2.0
#
# What cs-etm recorder show makes of a stored crash, on the host and with sanitizers.
# shellcheck disable=SC2154 # need_checked_tool sets it

# shellcheck source=/dev/null
. "${BASH_SOURCE[0]%/*}/../lib/answers.sh"

suite_tags=(quick)

# stored [FLAW]
stored() {
	need_checked_tool
	python3 "$top/tests/crash/version1.py" crash "$@"
}

show() {
	TZ=UTC "$checked/tools/cs-etm" recorder show -i crash "$@"
}

host_version_1_opens() {
	stored
	show >shown
	diff -u - shown <<-'EOF'
		Panic on CPU0 at 2023-11-14 22:14:20 UTC, in task 7 (init): it \x1b[31mbroke
		Linux 6.12.0, kernel offset 0x2000

		CPU0 ran these last, oldest first:
		  call      first -> second [module]
		  call      second [module] -> panic

		CPU1 ran these last, oldest first:
		  jump      spin -> spin, 2 times
	EOF
	show --timeline timeline.json --snapshot snapshot --save copy
	cmp crash copy
	same "$(stat -c %a copy timeline.json snapshot | xargs)" '600 600 700'
}

# damaged FLAW STATUS TEXT
damaged() {
	stored "$1"
	refuses "$2" "$3" show
}

host_damage_is_named() {
	damaged header 2 'crash has a recording whose header is damaged'
	damaged version 2 'in version 200 of the format'
	damaged end 1 'The record of how the run ended is damaged'
	damaged seal 1 'CPU0 has no trace: the trace of its sink is damaged'
	damaged trace 1 'CPU0 has no trace: the trace of its sink is damaged'
	damaged raw 1 'CPU1 has no trace: the trace of its sink is damaged'
	damaged code 2 'damaged, or from another run, and are left out'
	damaged spill 1 'damaged, or from another run, and are left out'
	stored
	truncate -s 10000 crash
	refuses 2 'is cut off: it has 10000 of 20480 bytes' show
	head -c 100000 /dev/urandom >crash
	refuses 2 'has no recording of the flight recorder' show
}

# These files have the right checksums for nonsense.
tags_fuzz=(scales)
host_fuzz() {
	local seed status rounds=40 shown=0

	[[ $tier == quick ]] || rounds=1500
	need_checked_tool
	for ((seed = ${SEED-1}; seed < ${SEED-1} + rounds; seed++)); do
		python3 "$top/tests/crash/version1.py" crash "$seed"
		rm -rf snapshot
		status=0
		{ show && show --timeline timeline.json --snapshot snapshot; } >said 2>&1 || status=$?
		if ((status > 3)) || grep -aE 'Sanitizer|runtime error' said; then
			fail "seed $seed gives status $status"
		fi
		shown=$((shown + (status == 0)))
	done
	note "$shown of $rounds were shown"
	holds 'shown > 0' 'shown < rounds'
}
