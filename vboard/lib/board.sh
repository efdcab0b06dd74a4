# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # need_* sets variables for its callers
#
# From what --board names to the DTB that boots.

NO_TREE='it is not a DTB, nor a source that starts with /dts-v1/;, nor an ACPI table'

# magic FILE OFFSET COUNT: print those bytes in hex.
magic() {
	od -An -v -tx1 -j "$2" -N "$3" -- "$1" 2>/dev/null | tr -d ' \n' || true
}

# Print the program that compressed the file $1, if one did.
compressor_of() {
	case $(magic "$1" 0 6) in
	1f8b*) echo gzip ;;
	fd377a585a00) echo xz ;;
	28b52ffd*) echo zstd ;;
	425a68*) echo bzip2 ;;
	04224d18* | 02214c18*) echo lz4 ;;
	esac
}

# check_file WHAT FILE: end the run unless FILE can be read, and read again.
check_file() {
	[[ -e $2 ]] || die "$1: cannot read '$2': there is no such file"
	[[ ! -d $2 ]] || die "$1: cannot read '$2': it is a directory"
	[[ -f $2 ]] || die "$1: cannot read '$2': it is not a regular file"
	[[ -r $2 ]] || die "$1: cannot read '$2': permission denied"
	[[ -s $2 ]] || die "$1: '$2' is empty"
}

# A kernel that is told of a faster counter than there is has a slower clock.
slow_clock() {
	(($1 == 1)) || echo "/ { timer { clock-frequency = <$(($1 * 50000000))>; }; };"
}

# make_dtb SOURCE SLOWDOWN [OPTION...]: for a source of our own.
make_dtb() {
	{
		echo "/include/ \"$1\""
		slow_clock "$2"
	} | dtc "${@:3}" -I dts -O dtb -i "$top/dts" -o board.dtb -
}

# Print where "#include <dt-bindings/...>" is to look for a source in the directory $1: in the
# kernel tree that it belongs to, or else in the default kernel's headers.
binding_directories() {
	local dir=$1 kernel_name kernel_suite arch linux_arch cross kernel

	while [[ $dir && ! -d $dir/include/dt-bindings ]]; do
		dir=${dir%/*}
	done
	if [[ $dir ]]; then
		printf '%s\n' "$dir"/{include,scripts/dtc/include-prefixes}
	else
		select_kernel 6.12
		need_kernel
		printf '%s\n' "$kernel"/usr/src/linux-headers-*-common/include
	fi
}

# As Linux's build does it. The preprocessor also drops a byte-order mark.
preprocess() {
	gcc -E -nostdinc -undef -D__DTS__ -x assembler-with-cpp -fno-diagnostics-show-caret "$@"
}

# compile_source NAME FILE DIRECTORY: leave FILE in $work as source.dts, and a trial board.dtb. It came from DIRECTORY.
compile_source() {
	local search=("$3" "$top/dts") status=0 part

	[[ ! $(magic "$2" 0 2) =~ fffe|feff ]] || die "$1: it is UTF-16 text: save it as UTF-8"
	if ! preprocess "${search[@]/#/-I}" "$2" >"$work/source.dts" 2>"$work/said"; then
		binding_directories "$3" >"$work/more"
		mapfile -t -O 2 search <"$work/more"
		preprocess "${search[@]/#/-I}" "$2" >"$work/source.dts" 2>"$work/said" ||
			die "$1: $(grep -m 1 error "$work/said")"
	fi
	! grep -qE '^[^"]*/plugin/\s*;' "$work/source.dts" ||
		die "$1: it is an overlay: apply it to its board's DTB with fdtoverlay, and give the result"

	# dtc takes a stray byte above 127 for the end of its input, and may say nothing.
	run_dtc "$3" '/ { vboard,last-line; };' || status=$?
	if ((status == 0)) && grep -qaF vboard,last-line "$work/board.dtb"; then
		return 0
	fi
	while read -r part; do
		[[ ! $(magic "$part" 0 3) =~ ^(efbbbf|fffe|feff) ]] ||
			die "$1: $part starts with a byte-order mark, which /include/ does not take: save it as plain UTF-8"
	done < <(sed -E 's| /|\n/|g' "$work/parts" 2>/dev/null || true)
	((status)) || die "$1: it has a character that is not ASCII, outside its strings and comments"
	grep -qE '/dts-v1/|/include/' "$work/source.dts" || die "$1: $NO_TREE"
	die "$1: it does not compile:"$'\n'"$(head -n 10 "$work/said")"
}

# run_dtc DIRECTORY MORE: compile source.dts in $work, with that text after it.
run_dtc() {
	cat "$work/source.dts" - <<<"$2" >"$work/whole.dts"
	dtc -q -I dts -O dtb -i "$1" -i "$top/dts" -d "$work/parts" -o "$work/board.dtb" "$work/whole.dts" 2>"$work/said"
}

# The control device is in vboard.dtsi, and on no real board.
is_virtual() {
	grep -qaF vboard,control "$1"
}

keep_dtb() {
	cp "$work/board.dtb" .
}

# read_board FILE SLOWDOWN: print "virtual", "real" or "acpi", and the path of FILE as a DTB.
# A source is compiled each time, since that is the one way to learn all that it takes in.
read_board() (
	local file directory packer kind=real more='' work

	file=$(realpath -s -- "$1")
	directory=${file%/*}
	[[ ! -L $file ]] || directory=$(dirname "$(realpath "$file")")
	work=$(mktemp -d "${TMPDIR:-/tmp}/vboard.XXXXXX")
	trap 'rm -rf "$work"' EXIT

	packer=$(compressor_of "$file")
	if [[ $packer ]]; then
		command -v "$packer" >/dev/null || die "$1: it is compressed with $packer, which is not installed"
		"$packer" -dc <"$file" >"$work/unpacked" 2>/dev/null || die "$1: it is a damaged $packer file"
		file=$work/unpacked
	fi
	if [[ $(magic "$file" 0 4) == d00dfeed ]]; then
		cat "$file" >"$work/board.dtb"
	elif is_table "$1" "$file"; then
		cat "$file" >"$work/table.aml"
	elif is_table_source "$1" "$file"; then
		compile_table "$1" "$file" "${directory:-/}"
	elif [[ $1 == *.dts ]] || grep -qE '^\W*(/dts-v1/;|/include/ *"|#include *["<].*\.dtsi?[">])' "$file"; then
		compile_source "$1" "$file" "${directory:-/}"
		! is_virtual "$work/board.dtb" || kind=virtual more=$(slow_clock "$2")
		run_dtc "${directory:-/}" "$more" || die "$1: it does not compile: $(<"$work/said")"
	else
		die "$1: $NO_TREE"
	fi
	if [[ -e $work/table.aml ]]; then
		dtb=$(graft_table "$1")
		echo "acpi $dtb"
		return
	fi
	dtb=$(cached own-dtb "the device tree of ${1##*/}" "$(sha256sum <"$work/board.dtb")" keep_dtb)
	echo "$kind $dtb/board.dtb"
)

# need_dtb BOARD [SLOWDOWN]: a name from dts/, or the path of a source, a DTB or a DSDT, which may be compressed.
need_dtb() {
	local boards=("$top"/dts/*.{dts,asl}) source=$top/dts/$1.dts found flags=()

	boards=("${boards[@]##*/}")
	need_tools
	[[ $1 == */* || ! -f $top/dts/$1.asl ]] || set -- "$top/dts/$1.asl"
	if [[ $1 == */* || ! -f $source ]]; then
		[[ -e $1 || $1 == *[./]* ]] || die "unknown board '$1': there are ${boards[*]%.*}"
		[[ -e $1 || ! -f $top/dts/$1 ]] ||
			die "--board: cannot read '$1': there is no such file; our own board is called ${1%.*}"
		check_file --board "$1"
		found=$(read_board "$1" "${2-1}")
		dtb=${found#* }
		[[ $found != acpi* ]] || tell_changes "$1" "$1" "${dtb%/*}/said"
		[[ $found == real* ]] || return 0
		source=$top/vboard/graft/base.dts flags=(--symbols)
	fi
	dtb=$(cached dtb "the device tree of ${source##*/}" "$tools $(digest dts) $(sha256sum <"$source")" \
		make_dtb "$source" "${2-1}" "${flags[@]}")/board.dtb
	[[ -z ${found-} ]] || graft_dtb "${found#* }" "$1"
}
