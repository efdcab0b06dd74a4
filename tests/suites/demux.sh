# SPDX-License-Identifier: GPL-2.0
#
# Instructions for each byte through the demux, by how finely the sources interleave.

demux_under_record() {
	vboard-ctl record start run.rec
	./sort "$@" >size
	vboard-ctl record stop
}

# SOURCESxBURST, or a capture from a real Juno
variants_sort=(1x1000000 4x{256,64,32,16,8,4} juno_r1_1 juno-ret-stck)
host_sort() {
	need_sort
	need_captures
	cp "$sort" .
	if [[ $1 == juno* ]]; then
		cp "$captures/$1/cstrace.bin" .
		guest demux_under_record cstrace.bin
	else
		guest demux_under_record "${1%x*}" "${1#*x}"
	fi
	aarch64-linux-gnu-nm -n --defined-only sort >symbols
	"$profile" --hottest run.rec symbols cs_demux_sort >counts
	load counts
	figure "sort.$1" "$(ratio "$cs_demux_sort_total" "$(<size)")"
}
