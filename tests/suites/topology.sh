# SPDX-License-Identifier: GPL-2.0
#
# On any board: exactly the paths of its device tree exist, and each gives exact trace.

# Debian's 32-bit kernels take no more.
ARMMP_CPUS=8

# node_of COMPONENT: print its path in the tree.
node_of() {
	local node

	node=$(readlink -f "$devices/$1/../of_node")
	echo "${node#/sys/firmware/devicetree/base}"
}

# One recording for each sink, of a program that visits every CPU that is let through to it.
record_each() {
	local sink node cpu cpus

	for sink in "$pmu"/sinks/*; do
		node=$(node_of "${sink##*/}") cpus=()
		for ((cpu = 0; cpu < $1; cpu++)); do
			if [[ $(events open pinned=1 "cpu=$cpu" "config2=$(<"$sink")") == ok ]]; then
				echo "$cpu $node" >>reached
				cpus+=("$cpu")
			fi
		done
		((${#cpus[@]})) || continue
		taskset -pc "$(IFS=, && echo "${cpus[*]}")" $BASHPID >/dev/null
		record "${node##*/}" -e "cs_etm/@${sink##*/}/u" --per-thread migrate $((2 * ${#cpus[@]})) 3000
	done
}

guest_every_path() {
	local deferred=/sys/kernel/debug/devices_deferred

	# There, Linux holds a funnel back for ten seconds.
	[[ $board != broken.dts ]] || timeout 30 sh -c "while grep -q . $deferred; do sleep 1; done"
	# Two of HiP04's ETBs serve only the CPUs that Debian's kernel has no room for.
	same "$(sed '/^400[23]0000.etb.*every CPU that feeds it is offline/d' $deferred)" ''
	watched user record_each "$(nproc)"
}

expected_paths() {
	case $board in
	odd.dts) printf '%s\n' {0..3}' /'{etb@20010000,tmc@20020000,tmc@20030000} '1 /etr@20000000' ;;
	vendor.dts) printf '%s\n' {0..6}' /'{fifo@260a0000,tmc@260d0000} ;;
	broken.dts) printf '%s\n' {0..3}' /'{etf@20010000,etr@20070000} ;;
	armhf/*) need_board_tools && "$board_tools/routes" <"$board_file" | awk "\$1 < $ARMMP_CPUS" ;;
	*) need_board_tools && "$board_tools/routes" <"$board_file" ;;
	esac
}

host_every_path() {
	local count node

	expected_paths | sort >expected
	sort reached | diff expected -
	cut -d' ' -f2 expected | sort | uniq -c >sinks
	while read -r count node; do
		is_exact "${node##*/}"
		holds "cpus == $count"
	done <sinks
	note "$(wc -l <expected) paths to $(wc -l <sinks) sinks"
}

expected_messages() {
	case $board in
	odd.dts)
		cat <<-EOF
			/ete0: two tracers on one CPU: /etm@22000000 has the same cpu
			/ete1: two tracers on one CPU: /etm@22010000 has the same cpu
			/sysreg: two tracers on one CPU: /etm@22020000 has the same cpu
			/ptm@23000000: an ETMv3 or PTM needs a 32-bit kernel: ignoring all such nodes
			/unlisted: ignored, because arm,primecell is not among its compatibles
		EOF
		;;
	vendor.dts)
		echo '/funnel@26090000/ports/port@5/endpoint@0: its remote-endpoint is not an endpoint of a trace component'
		;;
	broken.dts)
		sed -E 's,\.(in|out)([0-9]),/\1-ports/port@\2/endpoint,g' <<-EOF
			/etm@22090000: path too long: it has 1000 hops from tracer to sink, and the limit is 32
			/fork@21020000.out0: cycle: its connection to /loop@21010000.in1 leads back to it, and is not used
			/etm@22020000: two tracers on one CPU: /etm@22040000 has the same cpu
			/etm@22040000: wrong cpu: TRCDEVAFF says that it is not in /cpus/cpu@2
			/etm@22030000.out0: one-way endpoint: /side@21030000.in0 has no remote-endpoint; using it anyway
			/side@21030000.in1: one-way endpoint: /stm@21040000.out0 does not point back
			/etm@22050000: missing cpu: a tracer needs that property
			/etm@22100000: wrong cpu: /clock-50000000 is no CPU of this kernel
			/trunk@21000000.in8: port out of range: this funnel has no input 8
			/etm@22070000: no sink: its trace ends at /stub@21050000
			/etm@22080000: no sink: /off@21060000 is disabled
			/stub@21050000.in1: its remote-endpoint is not an endpoint of a trace component
			/stub@21050000.in2: wrong direction: it and /trunk@21000000.in0 are both inputs or both outputs
			/stub@21050000.in4: its port number is taken by /stub@21050000.in0
		EOF
		;;
	esac
}

# Each flaw is named once, and nothing is said of a sound tree.
tags_messages=(sample)
guest_messages() {
	local began took

	rmmod cs_etm
	messages >/dev/null
	# The clock would race ahead while the guest waits for the host's file.
	cp /run/vboard/cs_etm.ko "$spool"
	began=${EPOCHREALTIME/./}
	insmod "$spool/cs_etm.ko" "trace_rate=$default_rate"
	took=$(((10#${EPOCHREALTIME/./} - 10#$began) / 1000))
	note "loaded in $took ms"
	# On the debug kernel, nearly all of that time is lockdep's and KASAN's.
	is_debug_kernel || holds 'took < 1500'
	messages | sort >said
}

host_messages() {
	need_board_tools
	if [[ $board != *.dts ]] && (($("$board_tools/routes" --cycles <"$board_file"))); then
		grep ': cycle: ' said
		sed -i '/: cycle: /d' said
	fi
	if [[ $board == armhf/hip04* ]]; then
		same "$(grep -cE '^/ptm@.*: wrong cpu: /cpus/cpu@[23]0. is no CPU of this kernel$' said)" 8
		sed -i '/: wrong cpu: /d' said
	fi
	expected_messages | sort | diff - said
}
