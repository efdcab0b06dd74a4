# SPDX-License-Identifier: GPL-2.0
#
# A second kernel takes over in the middle of a recording.

# As shell code, for both kernels: the first runs $1 to load the second, and $2 to start it.
# shellcheck disable=SC2016
twice='
if ! grep -q second /proc/cmdline; then
	insmod cs_etm.ko
	kexec -c "$1" Image --initrd=initrd.cpio --command-line="console=ttyAMA0 panic_on_warn=1 panic=-1 second"
	exec perf record -o /tmp/perf.data -B -N -e cs_etm//u -C 1 taskset -c 1 sh -c "sync; $2"
fi
vboard-ctl state >found
insmod cs_etm.ko
vboard-ctl state >probed
perf record -B -N -e cs_etm//u --per-thread taskset -c 1 ./loop 5000
vboard-ctl state >used
dmesg --notime | sed -n "s/^perf: cs_etm: //p" | grep -v taint >said
echo done >second'

boot_twice() {
	need_initrd
	need_module
	need_workloads
	cp "$kernel/Image" "$initrd" "$module" "$workloads/loop" .
	"$top/vboard/run" --icount --driver none --append crashkernel=512M \
		--console console --timeout 300 -- sh -c "$twice" - "$@"
}

left_on() {
	grep -E '\.(enabled 1|power-request 1|claim [^0])$|^et[fr].*\.state [^d]' "$1" | xargs || true
}

tags_kexec=(quick)
host_kexec() {
	boot_twice --load 'kexec --exec'
	same "$(left_on found)|$(<said)" '|'
	same "$(calls perf step)" 5000
}

# The second kernel boots on the CPU that crashed, so that one is now CPU 0.
host_crash() {
	refuses 125 'the kernel warned' boot_twice --load-panic 'echo c >/proc/sysrq-trigger'
	same "$(<second) $(grep -acE 'WARNING: |Kernel panic' console)" 'done 1'
	contains "$(left_on found)" 'etr@20070000.state running' 'etr@20070000.claim 2' 'etm@22040000.enabled 1'
	same "$(left_on probed | tr ' ' '\n' | grep '^et' || true)" ''
	same "$(left_on used)" ''
	same "$(sed 's/: was left claimed, as by a kernel that crashed: stopping it//' said | xargs)" \
		'tmc_etf0 tmc_etr0 etm0'
	same "$(calls perf step)" 5000
}
