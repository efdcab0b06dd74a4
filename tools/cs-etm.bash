# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# bash completion for cs-etm

_cs_etm() {
	local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} words=()
	local trace=(--input --pid --keep --symfs --help)

	# bash splits --sink=NAME into three words.
	[[ $current != = ]] || current=
	[[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}

	# What follows -- is another command, and the value of most options is a file.
	if [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *' -- '* ]]; then
		compopt -o default 2>/dev/null || true
		[[ $previous != -- ]] || mapfile -t COMPREPLY < <(compgen -c -- "$current")
		return
	fi

	case $COMP_CWORD,${COMP_WORDS[1]},$previous in
	1,*) words=(check why topology stats discover timeline last coverage fuzz recorder --help) ;;
	2,recorder,*) words=(start stop status show --help) ;;
	*,check,--sink | *,check,-s | *,recorder,--sink | *,recorder,-s)
		mapfile -t words < <(compgen -G '/sys/bus/event_source/devices/cs_etm/sinks/*')
		words=("${words[@]##*/}")
		;;
	*,check,--cpu | *,check,-C)
		mapfile -t words < <(compgen -G '/sys/devices/system/cpu/cpu[0-9]*')
		words=("${words[@]##*/cpu}")
		;;
	*,check,*) words=(--cpu --sink --verbose --help) ;;
	*,why,*) words=(--json --help) ;;
	*,topology,*) words=(--dot --json --help) ;;
	*,stats,* | *,fuzz,*) words=(--help) ;;
	*,-[io] | *,--input | *,--output | *,--journal | *,--keep | *,--symfs | *,--save | *,--timeline | *,--snapshot)
		compopt -o default 2>/dev/null || true
		;;
	*,--rom | *,-p | *,--pid | *,--trigger | *,--slower-than | *,--before | *,-n | *,--branches) ;;
	*,recorder,*)
		[[ ${COMP_WORDS[2]} != start ]] || words=(--sink --discard)
		[[ ${COMP_WORDS[2]} != show ]] || words=(--input --branches --addresses --save --timeline --snapshot)
		;;
	*,discover,*) words=(--output --scan --rom --journal --help) ;;
	*,timeline,*) words=(--output --trigger --slower-than --before "${trace[@]}") ;;
	*,last,*) words=("${trace[@]}") ;;
	*,coverage,*) words=(--output --append --all "${trace[@]}") ;;
	esac
	mapfile -t COMPREPLY < <(compgen -W "${words[*]}" -- "$current")
}

complete -F _cs_etm cs-etm
