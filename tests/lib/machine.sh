# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Running cases on a machine of tests/machines, which is booted once for them all.

. "$top/tests/lib/board.sh"

declare -A case_timeout=([quick]=600 [long]=3600 [soak]=$((${SOAK_SECONDS-1800} + 600)) [bench]=1800)

# select_machine NAME OPTIONS: set what suites may ask about the machine.
select_machine() {
	local n appended=

	machine_name=$1 board=juno-r1 driver=cs_etm icount=0 machine_kernel=6.12 machine_options=()
	eval "machine_options=($2)"
	for n in "${!machine_options[@]}"; do
		case ${machine_options[n]} in
		--board) board=${machine_options[n + 1]} ;;
		--driver) driver=${machine_options[n + 1]} ;;
		--kernel) machine_kernel=${machine_options[n + 1]} ;;
		--append) appended+="${machine_options[n + 1]} " ;;
		--icount) icount=1 ;;
		esac
	done
	# shellcheck disable=SC2034 # only_on_* and not_on_* name these
	machine_properties=" $board $machine_kernel $driver $appended"
	bin=${scratch-}/bin
	[[ $machine_kernel != armmp* ]] || bin=${bin}32
	describe_board
}

# Print what vboard/run is to be given for $board, making that first if need be:
#   32x3.dts        so many CPUs and hops
#   NAME.dts        that file in tests/boards, or else what the script NAME there prints
#   NAME.asl        the same for a board with ACPI
#   debian/PATH     a DTB of Debian's, and shuffled/PATH the same with its nodes in another order
#   latest/PATH     a DTB of Debian's latest kernel
#   armhf/NAME      a 32-bit board's DTB
make_board() {
	local file=$home/${board##*/} size source

	case $board in
	[0-9]*x*.dts)
		IFS=x. read -ra size <<<"$board"
		"$top/tests/bench/board" "${size[@]:0:2}" >"$file"
		;;
	*.dts | *.asl)
		source=$top/tests/boards/${board##*/}
		if [[ -e $source ]]; then file=$source; else "${source%.*}" >"$file"; fi
		;;
	debian/* | armhf/* | latest/*)
		need_shipped "${board%%/*}"
		cp "${shipped:?}/${board#*/}.dtb" "$file"
		;;
	shuffled/*)
		need_shipped
		need_board_tools
		"${board_tools:?}/shuffle" "${SEED-1}" <"$shipped/${board#*/}.dtb" >"$file"
		;;
	*) file=$board ;;
	esac
	echo "$file"
}

# Before the boot, so that a build counts against no case's time.
build_machine() (
	local part

	select_kernel "$machine_kernel"
	for part in disk initrd plugin ctl tool workloads guest_tools; do
		"need_$part"
	done
	[[ $driver != cs_etm ]] || need_module
	flock 9
	[[ -d $bin ]] || install -D -t "$bin" "$ctl" "$workloads"/* "$guest_tools"/*
) 9>"$scratch/lock"

boot() {
	board_file=$(make_board) passed_in_boot=()
	rm -f "$home"/{commands,replies}
	mkfifo "$home"/{commands,replies}
	(cd "$scratch" && exec "$top/vboard/run" "${machine_options[@]}" --board "$board_file" --timeout 0 \
		--console "$home/console" -- bash tests/lib/serve "$board" "$driver" "$icount" "$tier" "$bin") \
		<"$home/commands" >"$home/replies" 2>"$home/errors" &
	board_pid=$!
	exec {commands}>"$home/commands" {replies}<"$home/replies"
}

# Returns the status of vboard/run, and prints what that had to say.
power_off() {
	local status=0

	exec {commands}>&-
	wait "$board_pid" || status=$?
	exec {replies}<&-
	board_pid=
	((status == 0)) || cat "$home/errors"
	return $status
}

# guest COMMAND...: run a command, or a function of the suite, in the guest.
guest() {
	local status

	printf '%s\n' "$(printf '%q ' "$PWD" "$suite" "$symbols" "$@")" >&"$commands"
	if ! read -r -t "${case_timeout[$tier]}" -u "$replies" status; then
		touch "$home/lost"
		fail "the guest did not come back from: $*"
	fi
	cat stdout
	grep . stderr >&2 || true
	return "$status"
}

both_halves() {
	# shellcheck source=/dev/null
	. "$scratch/tests/suites/$suite.sh"
	! declare -F "guest_$1" >/dev/null || guest "guest_$1" "${@:2}"
	! declare -F "host_$1" >/dev/null || "host_$1" "${@:2}"
}

# The mistakes of a script that no trap sees, or that a test of the status takes for a plain "no".
SHELL_ERROR='\.sh: line [0-9]+: .*(command not found|unbound variable|No such file or directory|syntax error|bad substitution)'
SHELL_ERROR+='|^(grep|cmp): .*No such file or directory'

# Sets $status. Whatever the case did, it has to leave the machine clean.
attempt() {
	set +e
	run_strictly both_halves "$@"
	status=$?
	if [[ -n $board_pid && ! -e $home/lost ]]; then
		suite='' run_strictly guest clean_up "$status"
		status=$(($? ? 1 : status))
	fi
	if ((status == 0 || status == SKIPPED)) && grep -qaE "$SHELL_ERROR" log; then
		echo "the shell complained: $(grep -aE -m 1 "$SHELL_ERROR" log)"
		status=1
	fi
	if [[ -e $home/lost ]]; then
		rm "$home/lost"
		[[ -s $home/errors ]] || kill "$board_pid"
		power_off
	fi
	set -e
}

# Keep the module's counts of lines and branches, for tests/coverage. They are not atomic.
keep_coverage() {
	local suite='' counts=${COVERAGE-}/$machine_name.counts

	[[ ${COVERAGE-} && $machine_kernel =~ ^(debug|gcov)$ ]] && ((icount)) || return 0
	select_kernel "$machine_kernel"
	need_module
	guest save_coverage "${module%/*}"
	ln -s "${module%/*}" counts/build
	echo "$machine_kernel" >counts/kernel
	rm -rf "$counts"
	mv counts "$counts"
}

# The last checks of a boot, such as the search for leaks, come as it powers off. They belong to
# the last case, but any case of that boot may be to blame, so a failure voids every pass. Sets $status.
shut_down() {
	local result

	set +e
	(cd "$home" && run_strictly keep_coverage)
	status=$(($? ? 1 : status))
	set -e
	power_off && return
	status=1
	echo "$machine_name ended unclean, so no case of this boot counts as passed"
	for result in "${passed_in_boot[@]}"; do
		save_result "${result% *}" void "${result#* }"
	done
}

# report NAME STATUS SECONDS: of the case in this directory.
report() {
	if (($2 == 0)); then
		passed_in_boot+=("$1 $3")
		save_result "$1" passed "$3"
		ktap_result "$1" passed "$3 s" "$([[ ! -e notes ]] || sed 's/^/  /' notes)"
	elif (($2 == SKIPPED)); then
		save_result "$1" skipped "$3"
		ktap_result "$1" skipped "$(tail -n 1 notes)"
	else
		save_result "$1" failed "$3" log
		ktap_result "$1" failed "$3 s" "$(tail -n 12 log | cut -c-300 | sed 's/^/  | /')"
	fi
}

# run_case 'SUITE/NAME[:VARIANT] TAG...' IS-LAST
run_case() {
	local name=${1%% *} suite=${1%%/*} symbols=few function variant dir status began=$SECONDS

	IFS=: read -r function variant <<<"${name#*/}"
	[[ "$1 " != *' kallsyms '* ]] || symbols=all
	[[ -n $board_pid || ${machine_options[*]} == host ]] || boot
	dir=$(mktemp -d "$home/$suite.$function.XXX")
	chmod 777 "$dir"
	cd "$dir" || return
	attempt "$function" ${variant:+"$variant"} >log 2>&1
	# A skip gives its reason. Without one, that status was some program's.
	((status != SKIPPED)) || [[ -s notes ]] || status=1
	[[ -z $board_pid || $2 == 0 ]] || shut_down >>log 2>&1
	report "$machine_name/$name" "$status" $((SECONDS - began))
	cd "$home" || return
	((status && status != SKIPPED)) || [[ ${KEEP-} ]] || rm -rf "$dir"
}

# run_machine CASE...: in a subshell, whose trap outlives any local variable.
run_machine() {
	home=$scratch/$machine_name board_pid='' passed_in_boot=()
	trap '[[ -z $board_pid ]] || kill "$board_pid"' EXIT
	trap : PIPE
	mkdir -m 755 "$home"
	[[ ${machine_options[*]} == host ]] || build_machine
	while (($#)); do
		run_case "$1" $(($# == 1))
		shift
	done
}
