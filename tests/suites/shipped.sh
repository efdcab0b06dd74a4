# SPDX-License-Identifier: GPL-2.0
#
# On a real board's tree, cs-etm check finds each route of the tree exact, and blames only what the tree lacks.

guest_check() {
	cs-etm check >report || echo $? >status
}

host_check() {
	local routes exact_routes

	need_board_tools
	routes=$("${board_tools:?}/routes" <"${board_file:?}" | wc -l)
	exact_routes=$(sed -n 's/^Trace is exact on \([0-9]*\) of.*/\1/p' report)
	note "$routes routes; $(sed -n '/^\[[0-9]*\] /p' report | wc -l) problems"
	same "${exact_routes:-0}" "$routes"
	same "$(sed -nE '/^CPU[0-9]+ / { s/^CPU[0-9]+|tmc_\w+|ok|disabled|no tracer|\[[0-9]+\]|[- :,]//g; p }' report | xargs)" ''
	((routes)) || grep -qE "disabled in|has no CPU's tracer" report
}
