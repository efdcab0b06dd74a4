# SPDX-License-Identifier: GPL-2.0
#
# On a Juno that boots with maxcpus=2.

few_then_all() {
	same "$(listed_cpus)" '0 1'
	is_refused ENODEV 'CPU4 is offline, and its tracer has never been seen' cpu=4
	same "$(events open exclude_kernel=0 'filter=start 0x10')" ok
	record few -e cs_etm//u migrate 12
	online 1 2 3 4 5
	same "$(listed_cpus)" '0 1 2 3 4 5'
	record all -e cs_etm//u migrate 12
}

guest_brought_up_later() {
	watched user few_then_all
}

host_brought_up_later() {
	is_exact few
	holds 'cpus == 2'
	is_exact all
	holds 'cpus == 6'
}
