# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154 # need_new_perf sets it
#
# Recording with the newest perf, whatever the machine's kernel.

# with_new_perf COMMAND...: run it in the guest, with the perf that knows aux-action.
with_new_perf() {
	if [[ ! -e ../new-perf ]]; then
		(select_kernel "$machine_kernel"; need_new_perf; cp -r "$new_perf" ..)
	fi
	guest on_path "$PWD/../new-perf" "$@"
}

on_path() {
	PATH=$1:$PATH "${@:2}"
}
