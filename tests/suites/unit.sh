# SPDX-License-Identifier: GPL-2.0
#
# The module's pure logic, built for the host with ASan and UBSan.

variants_property=(demux demux-{short-of-room,sealed,overwriting,seen} mark trim ring snapshot path trace-ids
	etm3-{view,scan} etm4-{config,errata,strobe,view,scan})
host_property() {
	need_unit
	"$unit/unit-12" "$1" "${SEED-1}" 2000
	"$unit/unit-14" "$1" "${SEED-1}" 500
}

# A CPU's states, the sharing of a sink and the quiesce protocol, with and without faults.
variants_states=({fifo,circular,stops-to-read,resumes},{0,1})
host_states() {
	need_states
	"$states" "${1%,*}" "${1#*,}" "${SEED-1}" 20 >figures
	load figures
	holds 'records > 1000' "(gaps > 0) == ${1#*,}"
	[[ $1 == stops-to-read,* ]] || holds 'steps > 100'
	[[ $1 == fifo,0 ]] || holds 'restarts > 10'
}

# The rate of a sink, steps before an overdue record's end, the looks after a rest, and the timer among short slices and on a slow CPU.
host_timing() {
	need_states
	"$states" timing "${SEED-1}" 200 >figures
	load figures
	holds 'records > 1000'
}

# Each with the number of tracers that took part.
variants_juno_capture=(juno_r1_1/cstrace.bin=5 juno-ret-stck/cstrace.bin=4 juno-uname-002/trace.bin=1)
host_juno_capture() {
	need_unit
	need_captures
	same "$("$unit/unit-12" capture "$captures/${1%=*}")" "${1#*=}"
}

# Each with a trace ID, its kind of tracer, and the ETMCR that the snapshot gives.
variants_etm3_capture=(TC2,0x10,0,0x10001860 TC2,0x13,1,0x10001000 Snowball,0x10,2,0x10001000)
host_etm3_capture() {
	local words

	IFS=, read -ra words <<<"$1"
	need_unit
	need_captures
	holds "$("$unit/unit-12" scan "$captures/${words[0]}/cstrace.bin" "${words[@]:1}") > 20"
}
