# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154 # guest.sh sets them
#
# Tracing through sysfs on Juno r1. All but the last function are for the guest.
# The shell keeps to CPU 0, which is not traced.

# put VALUE FILE...: write it to each file of the devices.
put() {
	local file

	for file in "${@:2}"; do
		echo "$1" >"$devices/$file"
	done
}

# turn_on SINK CPU...: also describes the tracers for exact, as a user would for a decoder.
turn_on() {
	local cpu file

	taskset -pc 0 $BASHPID >/dev/null
	trap turn_off EXIT
	put 1 "$1/enable_sink"
	for cpu in "${@:2}"; do
		put 1 "etm$cpu/enable_source"
		for file in cpu mgmt/trc{traceid,config} trcidr/trcidr{0,1,2,8}; do
			echo "$(<"$devices/etm$cpu/$file")"
		done
	done >"$spool/tracers.data"
}

turn_off() {
	put 0 etm{0..5}/enable_source tmc_et{r0,f0}/enable_sink
}

# take SINK: add what it has to raw.data.
take() {
	dd "if=/dev/$1" bs=65000 status=none >>"$spool/raw.data"
}

# put_is_refused VALUE FILE ERROR MESSAGE
put_is_refused() {
	refuses 1 "$3" put "$1" "$2"
	contains "$(messages)" "$4"
}

# on_driver mainline|cs_etm COMMAND...: run it on that driver, on a machine that has ours.
on_driver() {
	local modules=(coresight-{tpiu,funnel,replicator,tmc,cti,etm4x})

	if [[ $1 == cs_etm ]]; then
		("${@:2}")
		return
	fi
	rmmod cs_etm
	modprobe -a "${modules[@]}"
	("${@:2}")
	rmmod "${modules[@]}" coresight
	load_module
	# Documentation/model.md lists the rules that it is known to break.
	same "$(vboard-ctl violations | sed -E '/0x300 while locked|under the OS lock|with a port open|dropped while enabled|flush while stopped/d')" ''
}

# range_of PROGRAM FUNCTION: print its first and its last address.
range_of() {
	local range

	range=$(symbol "$@")
	printf '%#x %#x\n' "${range%+*}" $((range - 1))
}
