# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # need_* sets variables for its callers
#
# Boards that boot with ACPI: from a DSDT to the DTB that QEMU builds the machine from.

make_acpica() {
	unpack root acpica-tools
	relocate "${tools:?}/root" root/usr/bin
}

need_acpica() {
	need_tools
	acpica=$(cached acpica "the ACPI compiler and interpreter" "$tools" make_acpica)/root/usr/bin
}

make_acpi_graft() {
	local glib

	read -ra glib < <(pkg-config --cflags --libs glib-2.0)
	gcc -O2 -g "${strict[@]:?}" -o graft "$top"/vboard/acpi/*.c -lfdt "${glib[@]}"
}

need_acpi_graft() {
	need_tools
	acpi_graft=$(cached acpi-graft "the grafter of ACPI tables" "$tools $(digest vboard/acpi)" \
		make_acpi_graft)/graft
}

# is_table NAME FILE: whether FILE, which the user calls NAME, is meant for an ACPI table.
is_table() {
	[[ $1 == *.aml || $(magic "$2" 0 4) =~ ^(44|53)534454$ ]]
}

is_table_source() {
	[[ $1 == *.[ad]sl ]] || grep -qIE '^\W*DefinitionBlock *\(' "$2"
}

# compile_table NAME FILE DIRECTORY: leave FILE in $work as table.aml. It came from DIRECTORY.
compile_table() {
	need_acpica
	[[ ! $(magic "$2" 0 2) =~ fffe|feff ]] || die "$1: it is UTF-16 text: save it as UTF-8"
	preprocess -P -I "$3" -I "$top/dts" "$2" >"${work:?}/table.asl" 2>"$work/said" ||
		die "$1: $(grep -m 1 error "$work/said")"
	grep -qi DefinitionBlock "$work/table.asl" || die "$1: it is not ASL: it has no DefinitionBlock"
	(cd "$work" && "$acpica/iasl" -vs -vi -I "$3" table.asl) >"$work/said" 2>&1 ||
		die "$1: it does not compile:"$'\n'"$(grep -a -m 10 -i error "$work/said")"
}

# make_acpi_board BASE: of table.aml in $work. A refusal is a result too, and leaves no board.dtb.
# The table's methods run against registers that read as zero, so one that polls has to be cut short.
# Without -x, acpiexec does not always print the bytes of a buffer.
make_acpi_board() {
	local commands=namespace name

	for name in _HID _CID _UID _STA _CCA _CRS _DSD; do
		commands+=";all $name"
	done
	timeout 60 "$acpica/acpiexec" -dr -dt -r -te -to 1 -x 0x2000 -b "$commands" "$work/table.aml" >values 2>&1 || true
	if "$acpi_graft" "$1" "$work/table.aml" values 2>said; then
		dtc -q -I dts -O dtb -i "$top/dts" -i "$top/vboard/acpi" -o board.dtb board.dts
	else
		(($? == 1))
	fi
	rm values
}

# graft_table NAME: print the path of the DTB for table.aml in $work.
graft_table() {
	local base dir

	need_acpica
	need_acpi_graft
	base=$(cached dtb "the base of the ACPI boards" "$tools $(digest dts vboard/acpi/base.dts)" \
		make_dtb "$top/vboard/acpi/base.dts" 1)/board.dtb
	dir=$(cached acpi-board "the tables of ${1##*/}" "$acpica $acpi_graft $(sha256sum <"$work/table.aml")" \
		make_acpi_board "$base")
	[[ -e $dir/board.dtb ]] || die "$1: $(<"$dir/said")"
	echo "$dir/board.dtb"
}

# Whether the board of $dtb boots with ACPI.
has_acpi() {
	[[ $(fdtget -d '' "${dtb:?}" / compatible) == vboard,acpi ]]
}
