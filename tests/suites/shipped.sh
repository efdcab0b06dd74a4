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
	note "$(grep -cE '^CPU[0-9]+ ' report) CPUs, and $routes routes. $(grep -A 1 '^\[[0-9]*\] ' report | xargs -d '\n' | cut -c-400)"
	same "${exact_routes:-0}" "$routes"
	same "$(grep -E '^CPU[0-9]+ ' report | sed -E 's/^CPU[0-9]+|tmc_\w+|ok|disabled|no tracer|no sink|\[[0-9]+\]|[- :,]//g' | xargs)" ''
}
