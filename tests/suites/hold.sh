# SPDX-License-Identifier: GPL-2.0
#
# A task waits while perf lags, so no trace is lost; and nothing waits for ever.

# start CODE OPTION...: record a shell that runs the code once it is released. Sets $task and $reader.
# perf has to succeed, unless $is_killed is set.
start() {
	[[ -e $spool/arrived ]] || open_gate
	{ record perf "${@:2}" sh -c "echo \$\$ \$PPID >&7; read -r word <&8; $1" || [[ ${is_killed-} ]]; } &
	read -r -u 7 task reader
}

is_held() {
	[[ $(<"/proc/$task/wchan") == cs_hold* ]]
}

# start_held CODE OPTION...: the same, with an AUX area of 64 KiB. Stop perf, and let the task fill that,
# on the CPU $on if that is set.
start_held() {
	start "$1" -m,64K "${@:2}"
	[[ ! ${on-} ]] || taskset -pc "$on" "$task" >/dev/null
	kill -STOP "$reader"
	release 1
	until is_held; do
		sleep 0.002
		[[ $(<"/proc/$task/stat") != *') Z '* ]] || fail 'the task has ended, and was never seen to be held'
	done
}

finish() {
	kill -CONT "$reader"
	wait_all
}

now_ms() {
	echo $((${EPOCHREALTIME/./} / 1000))
}

# held_ms CAUSE: print the time that the journal has for the reader's holds of that cause.
held_ms() {
	# shellcheck disable=SC2016
	${as_user:+setpriv --reuid="$as_user"} awk -F '\t' -v pid="$reader" -v cause="$1" \
		'$5 == "hold" && $6 == cause && $9 == pid { ns += $14 } END { printf "%d\n", ns / 1e6 }' /proc/driver/cs_etm
}

# wait_out MILLISECONDS CODE OPTION...: perf is stopped for so long, and the task waits all the while.
wait_out() {
	start_held "${@:2}"
	sleep "$1e-3"
	is_held
	finish
	holds "$(held_ms slow_reader) >= $1" "$(held_ms stalled_reader) == 0"
}

variants_stopped_reader=("$main_sink",{--per-thread,-d} ${etf:+"$etf,--per-thread"})
tags_stopped_reader=({coverage,sample,checked,compat}:"$main_sink,-d" arm32:"$main_sink,--per-thread")
guest_stopped_reader() {
	as_user=1000 watched user wait_out 300 "$(busy 1000)" -e "$(to "${1%,*}")" "${1#*,}"
}

host_stopped_reader() {
	is_exact_if_timed perf
	holds '!icount || aux_bytes > 10 * (64 << 10)'
}

# The exec comes at once after a hold, and the next program is held too.
guest_exec() {
	watched user wait_out 50 "$(busy 100); exec loop 200000" -e cs_etm//u
}

host_exec() {
	is_exact perf
	same "$(calls perf step)" 200000
}

# Nothing but the records of its many time slices fills a ring.
fill_the_data_ring() {
	start 'exec naps 1000' -e cs_etm//u -m 8,4M
	kill -STOP "$reader"
	release 1
	sleep 0.3
	is_held
	finish
}

tags_full_data_ring=(coverage compat)
guest_full_data_ring() {
	cp "$bin/naps" "$spool/"
	PATH=$spool:$PATH watched user fill_the_data_ring
}

host_full_data_ring() {
	is_exact perf
	holds 'records > 1000'
}

outrun() {
	nice -n 19 perf record -B -N --no-bpf-event -o "$spool/perf.data" -e cs_etm//u -m,64K nice -n -19 threads 4 "$1" &
	reader=$!
	wait $reader
	holds "$(held_ms slow_reader) > 0"
}

# With one CPU, the threads also take over each other's perf contexts.
variants_busy_threads=(0-3 1)
tags_busy_threads=(quick:1 sample:0-3 checked:1 race)
guest_busy_threads() {
	taskset -pc "$1" $BASHPID
	watched user outrun 80000
}

host_busy_threads() {
	is_exact_if_timed perf
	holds 'threads >= 5' 'aux_bytes > 16 * (64 << 10) || (!icount && records_flagged > 0)'
}

# The tracer stays on, since the task runs kernel code until it sleeps.
tags_kernel_trace=(checked)
guest_kernel_trace() {
	local size=1M

	# No task is held within a system call, so a quarter of the ring has to take the trace of an exec.
	! is_debug_kernel || size=8M
	counting "$main_sink" wait_out 100 "$(busy 3000)" -e cs_etm// -m,$size
	! grep '^gaps_.* [^0]' counters || fail 'the trace has gaps'
}

# A reader that stands still costs one second, however many rings it has. Once it has read, tasks wait again.
stall() {
	start "for cpu in 1 2 3; do taskset -pc \$cpu \$\$ >/dev/null; $(busy 200); done
		echo >&7; read -r word <&8; $(busy 200)" -e cs_etm//u -m,64K
	kill -STOP "$reader"
	release 1
	await 1
	holds "$(held_ms stalled_reader) >= 1000" "$(held_ms stalled_reader) < 1100"
	same "$(held_ms slow_reader)" 0
	same "$(reasons | awk '$1 == "gap" { print $2, $3 }' | xargs)" 'ring_full 1 ring_full 2 ring_full 3'

	kill -CONT "$reader"
	sleep 0.1
	kill -STOP "$reader"
	release 1
	sleep 0.2
	is_held
	finish
}

tags_stalled_reader=(coverage)
guest_stalled_reader() {
	taskset -pc 1 $BASHPID
	watched user stall
}

host_stalled_reader() {
	compare perf --allow-gaps
	holds 'gaps > 0'
}

# outruns_perf OPTION... [COMMAND...]: the program is not held, and its loss is flagged.
outruns_perf() {
	record perf -m,64K "$@" sh -c "kill -STOP \$PPID; $(busy 200); kill -CONT \$PPID"
	same "$(reasons | cut -d ' ' -f 1,2 | sort -u)" 'gap ring_full'
}

variants_not_held=(nohold real-time whole-cpu)
tags_not_held=(coverage:{nohold,real-time})
guest_not_held() {
	taskset -pc 1 $BASHPID
	case $1 in
	nohold) outruns_perf -e cs_etm/nohold/u ;;
	real-time) outruns_perf -e cs_etm//u chrt -f 1 ;;
	whole-cpu) outruns_perf -e cs_etm//u -C 1 ;;
	esac
}

guest_snapshot_is_not_held() {
	record perf -e cs_etm//u -Se -m,64K sh -c "kill -STOP \$PPID; $(busy 200); kill -CONT \$PPID"
	same "$(reasons)" ''
}

# perf traces itself, and is the only one that could make room.
guest_reader_is_not_held() {
	# shellcheck disable=SC2016
	sh -c 'exec perf record -B -N -o "$1" -e cs_etm// -m,4K --per-thread -p $$ sleep 0.01' - "$spool/perf.data"
	same "$(reasons | cut -d ' ' -f 1,2 | sort -u)" 'gap ring_full'
}

# as_observer CAPABILITIES: user 1000, with those, records a task of user 1001 that outruns perf.
as_observer() {
	local caps=("--inh-caps=$1" "--ambient-caps=$1")

	open_gate
	setpriv --reuid=1001 sh -c "echo >&7; read -r word <&8; $(busy 200); echo >&7" &
	task=$!
	await 1
	open_control
	setpriv --reuid=1000 "${caps[@]}" perf record -B -N -o "$spool/perf.data" -e cs_etm//u -m,64K --per-thread \
		-D -1 --control fd:5,6 -p $task &
	reader=$!
	tell_perf enable
	kill -STOP $reader
	release 1
	await 1
	finish
}

# CAP_PERFMON is enough to trace another user's task, but not to stop it.
variants_other_user=(+perfmon,+sys_ptrace:gap +perfmon,+sys_ptrace,+kill:hold)
tags_other_user=(coverage:+perfmon,+sys_ptrace:gap)
guest_other_user() {
	as_observer "${1%:*}"
	same "$(as_user=1000 reasons | head -n 1 | cut -d ' ' -f 1)" "${1#*:}"
}

guest_task_changes_its_user() {
	open_gate
	setpriv --reuid=1000 --inh-caps=+setuid --ambient-caps=+setuid perf record -B -N -o "$spool/perf.data" -e cs_etm//u \
		-m,64K setpriv --reuid=1001 sh -c "echo \$PPID >&7; read -r word <&8; $(busy 200); echo >&7" &
	read -r -u 7 reader
	kill -STOP "$reader"
	release 1
	await 1
	finish
	same "$(as_user=1000 held_ms stalled_reader)" 0
	contains "$(as_user=1000 reasons)" 'gap ring_full'
}

tags_killed=(lifetime)
guest_killed() {
	is_killed=1 start_held "$(busy 1000)" -e cs_etm//u
	kill -KILL "$task"
	sleep 0.1
	contains "$(<"/proc/$task/stat")" ') Z '
	finish
}

tags_perf_dies=(lifetime)
guest_perf_dies() {
	is_killed=1 start_held "$(busy 1000); echo >&7" -e cs_etm//u
	kill -KILL "$reader"
	await 1
	holds "$(held_ms slow_reader) < 900" "$(held_ms stalled_reader) == 0"
}

# A task that wakes while the ring is full, and sleeps again without leaving the kernel, has a hold queued.
tags_asleep_when_perf_ends=(lifetime compat)
guest_asleep_when_perf_ends() {
	local before

	taskset -pc 1 $BASHPID
	mkfifo "$spool/pipe"
	exec 4<>"$spool/pipe"
	is_killed=1 start "dd if=/dev/zero bs=1M count=1 >&4 && echo >&7 &
		sleep 0.5; echo >&7; read -r word <&8; $(busy 1000)" -e cs_etm//u -m,64K
	release 1
	await 1
	kill -STOP "$reader"
	release 1
	until is_held; do sleep 0.002; done
	before=$(</sys/module/cs_etm/refcnt)
	head -c 64K <&4 >/dev/null
	sleep 0.01
	same "$(</sys/module/cs_etm/refcnt)" $((before + 1))

	kill -KILL "$reader"
	wait
	sleep 0.1
	reload
	head -c 960K <&4 >/dev/null
	await 1
}

# The task's CPU goes offline while it waits.
hold_across_hotplug() {
	on=1 start_held "$(busy 500)" -e cs_etm//u
	online 0 1
	finish
	online 1 1
}

tags_hotplug=(checked)
guest_hotplug() {
	taskset -pc 0,2 $BASHPID
	watched user hold_across_hotplug
}

host_hotplug() {
	is_exact perf
}

# The freezer takes the task, and the time for which perf is frozen makes no stall.
hold_across_suspend() {
	start_held "$(busy 500)" -e cs_etm//u
	echo 2 >/sys/module/suspend/parameters/pm_test_delay
	echo freezer >/sys/power/pm_test
	echo freeze >/sys/power/state
	echo none >/sys/power/pm_test
	is_held
	finish
	holds "$(held_ms slow_reader) > 2000" "$(held_ms stalled_reader) == 0"
}

guest_suspend() {
	[[ -e /sys/power/pm_test ]] || skip 'it needs CONFIG_PM_DEBUG'
	watched user hold_across_suspend
}

host_suspend() {
	is_exact perf
}

# perf waits for the task to read its output, while the task waits for perf.
guest_task_reads_the_output() {
	local recording drain

	mkfifo "$spool/pipe"
	exec 4<>"$spool/pipe"
	cat <&4 >/dev/null &
	drain=$!
	start "$(busy 500); head -c 32K <&4 >/dev/null; echo >&7" -e cs_etm//u -m,64K -o - >&4
	recording=$!
	kill $drain
	release 1
	await 1
	holds "$(held_ms stalled_reader) >= 1000"
	cat <&4 >/dev/null &
	wait $recording
}
