# SPDX-License-Identifier: GPL-2.0
#
# What cs-etm makes of trace from real boards, of damaged files, and of wrong command lines.

# shellcheck source=/dev/null
. "${BASH_SOURCE[0]%/*}/../lib/answers.sh"

# Juno's ETMv4s, the ETMv3s and PTMs of TC2 and Snowball, and ETE from Arm's models.
variants_captures=(juno_r1_1 juno-ret-stck juno-uname-002 bugfix-exact-match TC2 Snowball tc2-ptm-rstk-t32
	trace_cov_a15 src_addr pauth_lr ete-bc-instr ete-wfet ete_spec_{1,2,3})
tags_captures=(quick:{juno_r1_1,juno-ret-stck,TC2,src_addr})
host_captures() {
	local count

	need_checked_tool
	need_captures
	need_lister
	count=$(python3 "$answers/captures.py" "${lister:?}" "${checked:?}/ranges" "$captures/$1")
	note "$count ranges"
	holds 'count > 0'
}

tags_command_lines=(quick)
host_command_lines() {
	local duration

	refuses 3 'timeline needs -- COMMAND, -p PID or -i FILE' answer timeline
	refuses 3 'give only one of -- COMMAND, -p PID and -i FILE' answer last -p 1 -- true
	refuses 3 'last reads only one recording' answer last -i a -i b
	refuses 3 "'1,2' is not the ID of one process" answer last -p 1,2
	refuses 3 "unknown option '--trigger' for coverage" answer coverage --trigger main -i a
	refuses 3 '-o needs a value' answer timeline -o '' -i a
	refuses 3 'a.png tells no format' answer timeline -o a.png -i a
	refuses 3 'takes a function and a duration' answer timeline --slower-than 2ms -i a
	refuses 3 '--before goes with' answer timeline --before 2ms -i a
	refuses 3 '--keep is for a new recording' answer timeline --keep b -i a
	for duration in 2 ms 2min -1ms 0ms 1,5ms nanms 1e30s; do
		refuses 3 "'$duration' is not a duration" answer timeline --slower-than "main=$duration" -i a
	done
	for duration in 2ms '2 ms' 2MS 1.5s 20µs 20μs; do
		refuses 3 'cannot open a: No such file' answer timeline --slower-than "operator==$duration" -i a
	done
	echo precious >a.json
	refuses 3 'so it cannot be the output too' answer timeline -i a.json -o ./a.json
	same "$(echo ./*.json*) $(<a.json)" './a.json precious'
}

# The first line of progress is the cue for Ctrl-C, after which the file is whole.
tags_at_a_terminal=(quick)
host_at_a_terminal() {
	need_host_tool
	need_captures
	python3 "$answers/snapshot.py" "$captures/bugfix-exact-match" copies.data 200
	python3 - "${host_tool:?}" timeline -i copies.data <<-'EOF' >said
		import os, pty, signal, sys
		pid, terminal = pty.fork()
		if not pid:
		    signal.signal(signal.SIGINT, signal.SIG_DFL)
		    os.execv(sys.argv[1], sys.argv[1:])
		said = os.read(terminal, 1000)
		os.write(terminal, b"\3")
		while b"kernel's time" not in said:
		    said += os.read(terminal, 1000)
		print(os.waitstatus_to_exitcode(os.wait()[1]), ascii(said))
	EOF
	rm -r copies.data
	same "$(cut -c 1 said)" 1
	contains "$(<said)" decoded ' of 209 MB of trace' '\r\x1b[Kcs-etm: interrupted, so the answer is from part'
	holds "$(slices timeline.json 'len(s)') > 10000"
}
