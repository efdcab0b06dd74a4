# SPDX-License-Identifier: GPL-2.0
#
# The rules of the model's ETE and trace buffer. Each variant is a function in tests/bare.

# shellcheck source=/dev/null
. "${BASH_SOURCE[0]%/*}/../lib/bare.sh"

board_for() {
	case $1 in
	bus_or_buffer | posted_*)
		echo '/include/ "ete-funnel.dts"
			&cpu0 { vboard,el2; };
			/ { trbe { compatible = "arm,trace-buffer-extension"; }; };'
		;;
	owned_by_firmware | overwrites_base | passes_limit)
		echo "/include/ \"ete-trbe.dts\" &cpu0 { vboard,trbe-${1//_/-}; };"
		;;
	early_a510) echo '/include/ "ete-trbe.dts" &cpu0 { vboard,midr = <0x410fd462>; };' ;;
	early_n2) echo '/include/ "ete-trbe.dts" &cpu0 { vboard,midr = <0x410fd490>; };' ;;
	*) echo '/include/ "ete-trbe.dts"' ;;
	esac
}

mapfile -t variants_bare < <(bare_cases)
host_bare() {
	board_for "$1" >board.dts
	need_bare
	need_machine board.dts none 1 violations
	same "$(timeout 60 "${machine[@]:?}" -nodefaults -display none -serial stdio -kernel "${bare:?}/$1" </dev/null)" passed
}
