# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Choosing what runs where, from tests/machines and the tags of the cases.
#
# A case is the line "SUITE/NAME[:VARIANT] TAG...", and a machine is "TIER NAME".

. "$top/tests/lib/cases.sh"

# The machines in the file's order, and each one's options and cases.
machines=()
declare -A options_of cases_on
# What cases_of printed for each suite and set of properties, and the facts that check_suites needs.
declare -A suite_on times_read times_found is_entry is_run is_property

# Print each machine on one line.
machine_lines() {
	cat "$top"/tests/machines* | sed '/^#/d' | sed -z 's/\n\t/ /g' | sed -E '/^\s*$/d'
}

# keep_cases COMMAND...: keep those of the array cases for which it succeeds, given the line as $item.
# In an ordered suite, keep the cases before such a one too.
keep_cases() {
	local n item needed=

	for ((n = ${#cases[@]} - 1; n >= 0; n--)); do
		item=${cases[n]}
		if [[ ${item%%/*} == "$needed" ]] || "$@"; then
			[[ "$item " != *' ordered '* ]] || needed=${item%%/*}
		else
			unset "cases[n]"
		fi
	done
	cases=("${cases[@]}")
}

# get_cases MACHINE: set the array cases.
get_cases() {
	cases=()
	[[ ! ${cases_on[$1]} ]] || mapfile -t cases <<<"${cases_on[$1]}"
}

# put_cases MACHINE: the reverse.
put_cases() {
	local IFS=$'\n'

	cases_on[$1]=${cases[*]}
}

# filter_cases MACHINE COMMAND...: keep_cases for that machine.
filter_cases() {
	local cases

	get_cases "$1"
	keep_cases "${@:2}"
	put_cases "$1"
}

# load_suite SUITE: set the array cases to all that it has for the present machine.
load_suite() {
	local key=$1${machine_properties:?} output kind name rest

	if [[ ! -v suite_on[$key] ]]; then
		output=$(cases_of "$1")
		suite_on[$key]='' times_read[$1]=$((${times_read[$1]-0} + 1))
		while read -r kind name rest; do
			case $kind in
			case) suite_on[$key]+="$name${rest:+ $rest}"$'\n' ;;&
			case | absent) times_found[$name]=$((${times_found[$name]-0} + 1)) ;;
			?*) is_entry["$kind $name $rest"]=1 ;;
			esac
		done <<<"$output"
	fi
	cases=()
	[[ ! ${suite_on[$key]} ]] || mapfile -t cases <<<"${suite_on[$key]%$'\n'}"
}

has_tags() {
	local tag

	for tag; do
		[[ " ${item%%/*} $item " == *" $tag "* ]] || return 1
	done
}

# choose SELECTOR: add the cases that it chooses for the present machine to the array chosen.
choose() {
	local tags tag suites suite cases item found=0

	IFS=+ read -ra tags <<<"$1"
	for tag in "${tags[@]}"; do
		[[ ${known_tags[$tag]-}${names_in[$tag]-} ]] ||
			die "tests/machines: $machine_name: '$tag' is no suite, and is not in tests/tags"
		[[ ! ${names_in[$tag]-} ]] || suites=$tag
	done
	[[ ${suites-} ]] || suites=$(printf '%s\n' "${!names_in[@]}" | LC_ALL=C sort)
	for suite in $suites; do
		load_suite "$suite"
		keep_cases has_tags "${tags[@]}"
		for item in "${cases[@]}"; do
			[[ ${is_chosen[$item]-} ]] || chosen+=("$item")
			found=1 is_chosen[$item]=1 is_run[${item%% *}]=1 is_run[${item%%[: ]*}]=1
		done
	done
	((found)) || die "tests/machines: $machine_name: $1 selects no case"
}

read_machine() {
	local machine selectors selector word chosen=() cases
	local -A is_chosen

	[[ $1 =~ ^((quick|long|soak|bench)\ [^\ /|]+)\ *\|\ *([^|]*[^\ |])?\ *\|\ *([^\ |][^|]*)$ ]] ||
		die "tests/machines: this is not 'TIER NAME | OPTIONS | SELECTORS': $1"
	machine=${BASH_REMATCH[1]}
	[[ ! -v options_of[$machine] ]] || die "tests/machines: there are two machines '$machine'"
	machines+=("$machine")
	options_of[$machine]=${BASH_REMATCH[3]}
	read -ra selectors <<<"${BASH_REMATCH[4]}"
	select_machine "${machine#* }" "${options_of[$machine]}"
	for word in $machine_properties; do
		is_property[$word]=1
	done
	for selector in "${selectors[@]}"; do
		choose "$selector"
	done
	cases=("${chosen[@]}")
	put_cases "$machine"
}

# A name that means nothing is a mistake, and so is a case that never runs.
# A variant that only some boards have is exempt, since a board need not run all of a suite.
check_suites() {
	local entry kind name word suite

	for entry in "${!is_entry[@]}"; do
		read -r kind name word <<<"$entry"
		if [[ $kind == tags ]]; then
			[[ ${known_tags[${word%%:*}]-} ]] || die "$name has the tag '${word%%:*}', which is not in tests/tags"
		else
			[[ ${is_property[${word%%:*}]-} ]] || die "$name has '${word%%:*}' in $kind, which no machine has"
		fi
		[[ $word != *:* || ${times_found[$name:${word#*:}]-} ]] || die "$name has no variant '${word#*:}'"
	done
	for suite in "${!names_in[@]}"; do
		for name in ${names_in[$suite]}; do
			[[ ${is_run[$suite/$name]-} ]] || die "no machine runs $suite/$name"
		done
	done
	for name in "${!times_found[@]}"; do
		[[ ${is_run[$name]-} || ${times_found[$name]} != "${times_read[${name%%/*}]}" ]] ||
			die "no machine runs $name"
	done
}

# is_new_after CASES: the case is not among those lines, or does more in the long tier.
is_new_after() {
	[[ $'\n'$1$'\n' != *$'\n'"$item"$'\n'* ]] || has_tags scales
}

leave_out_repeats() {
	local quick long

	for quick in "${machines[@]}"; do
		[[ $quick == quick\ * ]] || continue
		for long in "${machines[@]}"; do
			[[ $long != long\ * || ${options_of[$long]} != "${options_of[$quick]}" ]] ||
				filter_cases "$long" is_new_after "${cases_on[$quick]}"
		done
	done
}

# Keep the machines of $tier. One with the board debian/each or armhf/each becomes one for each topology that has a path.
# With latest/each, so does a topology that has none.
keep_tier() {
	local all=("${machines[@]}") machine kind names name each

	machines=()
	for machine in "${all[@]}"; do
		[[ $machine == "${tier:?} "* && ${cases_on[$machine]} ]] || continue
		if [[ ! "${options_of[$machine]} " =~ \ (debian|armhf|latest)/each\  ]]; then
			machines+=("$machine")
			continue
		fi
		kind=${BASH_REMATCH[1]}
		names=$(need_topologies "$kind" && awk -v kind="$kind" '($2 || kind == "latest") && !seen[$1]++ { print $3 }' "${topologies:?}")
		[[ $names ]] || die "no board of $kind/each has a path"
		for name in $names; do
			each=$machine-${name##*/}
			machines+=("$each")
			options_of[$each]=${options_of[$machine]/$kind\/each/$kind/$name} cases_on[$each]=${cases_on[$machine]}
		done
	done
}

# Read and check everything, and keep what $tier runs.
select_tier() {
	local lines line

	read_suites
	mapfile -t lines < <(machine_lines)
	for line in "${lines[@]}"; do
		read_machine "$line"
	done
	check_suites
	[[ $tier != long ]] || leave_out_repeats
	keep_tier
}

# is_named MACHINE PART...: the case's full name has one of those parts.
is_named() {
	local part

	for part in "${@:2}"; do
		# shellcheck disable=SC2053 # it may have wildcards
		[[ ${1#* }/${item%% *} != *$part* ]] || return 0
	done
	return 1
}

# keep_named PART...: keep the cases whose names have one of those. The machines take the order of the parts.
keep_named() {
	local part machine cases found named=()

	for part; do
		found=0
		for machine in "${machines[@]}"; do
			get_cases "$machine"
			keep_cases is_named "$machine" "$part"
			((${#cases[@]})) || continue
			found=1
			[[ " ${named[*]} " == *" $machine "* ]] || named+=("$machine")
		done
		((found)) || die "no case of the $tier tier has '$part' in its name: see tests/run --list"
	done
	machines=("${named[@]}")
	for machine in "${machines[@]}"; do
		filter_cases "$machine" is_named "$machine" "$@"
	done
}

list_cases() {
	local machine cases

	for machine in "${machines[@]}"; do
		get_cases "$machine"
		echo "# ${machine#* }: ${options_of[$machine]}"
		printf '%s\n' "${cases[@]/#/${machine#* }/}"
	done
}
