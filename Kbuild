# SPDX-License-Identifier: GPL-2.0

obj-m := cs_etm.o

ifneq ($(shell [ $$(($(VERSION) * 256 + $(PATCHLEVEL))) -lt $$((6 * 256 + 1)) ] && echo old),)
$(error cs_etm needs Linux 6.1 or later, and this is $(KERNELRELEASE))
endif

# From the top layer down. The Makefile, the board and the linters read this list too.

cs_etm-y := module.o coresight-etm-perf.o
cs_etm-y += $(addprefix perf/, area.o attr.o caps.o context.o hold.o late.o opener.o output.o \
	peers.o rank.o reader.o users.o work.o)
cs_etm-$(CONFIG_ARM64) += $(addprefix recorder/, code.o crash.o evidence.o file.o layout.o \
	region.o run.o)
cs_etm-y += $(addprefix sysfs/, capture.o chardev.o enable.o etm4.o etm4-files.o session.o \
	status.o strobe.o)
cs_etm-y += $(addprefix cti/, channels.o cti.o probe.o)
cs_etm-y += $(addprefix sources/, etm4.o etm4-config.o etm4-probe.o etm4-raw.o etm4-scan.o \
	etm4-setup.o etm4-walk.o source.o)
cs_etm-y += $(addprefix links/, funnel.o replicator.o static.o tnoc.o)
cs_etm-y += $(addprefix sinks/, catu.o ctcu.o etb10.o etr-buf.o rrd.o tmc.o tmc-catu.o tmc-etf.o \
	tmc-etr.o tmc-etr-circular.o tmc-etr400.o tmc-etr600.o tmc-irq.o tmc-probe.o tmc-sg.o tpiu.o)
cs_etm-y += $(addprefix trace/, buffer.o circular.o client.o cpu.o cpu-pm.o drain.o due.o idle.o \
	look.o pool.o quiesce.o rate.o record.o service.o session.o steps.o)
cs_etm-y += $(addprefix path/, find.o path.o)
cs_etm-y += $(addprefix bus/, acpi.o block.o pm.o pmu-dir.o register.o rom.o sysfs.o)
cs_etm-y += $(addprefix device/, device.o journal.o log.o pm.o regs.o)
cs_etm-y += $(addprefix firmware/, graph.o ids.o nodes.o of.o report.o validate.o)
cs_etm-y += $(addprefix lib/, demux.o formatter.o options.o ring.o snapshot.o trim.o)
cs_etm-$(CONFIG_ARM) += sources/etm3.o sources/etm3-config.o sources/etm3-probe.o \
	sources/etm3-scan.o sources/etm3-setup.o
cs_etm-$(CONFIG_ARM64) += sinks/trbe.o sinks/trbe-probe.o device/sysreg.o
cs_etm-$(if $(CONFIG_ARM64),$(CONFIG_ACPI)) += firmware/acpi.o firmware/acpi-links.o \
	firmware/acpi-names.o
cs_etm-$(CONFIG_TRACEPOINTS) += trace/probe.o trace/tracepoints.o

# perf tells its users to search the kernel's log for "perf".
ccflags-y := -I$(src) -D'pr_fmt(fmt)="perf: " KBUILD_MODNAME ": " fmt'

# $(call cs-feature,NAME,HEADER,TEXT) defines CS_HAVE_NAME for compat.h if the header has that text.
cs-feature = $(shell grep -qs '$(3)' $(srctree)/include/linux/$(2) && echo -DCS_HAVE_$(1))

# $(call cs-export,SYMBOL) defines CS_EXPORTS_SYMBOL if the kernel exports it.
cs-export = $(shell grep -qsw '$(1)' $(objtree)/Module.symvers && echo -DCS_EXPORTS_$(1))

ccflags-y += -include $(src)/compat.h
ccflags-y += $(call cs-export,perf_allow_kernel)
ccflags-y += $(call cs-export,perf_report_aux_output_id)
ccflags-y += $(call cs-export,reserve_mem_find_by_name)
ccflags-y += $(call cs-feature,ALLOW_KERNEL_ATTR,perf_event.h,perf_allow_kernel.struct)
ccflags-y += $(call cs-feature,AUX_PAUSE,perf_event.h,PERF_PMU_CAP_AUX_PAUSE)
ccflags-y += $(call cs-feature,HRTIMER_SETUP,hrtimer.h,void hrtimer_setup)
ccflags-y += $(call cs-feature,HRTIMER_SETUP_ON_STACK,hrtimer.h,void hrtimer_setup_on_stack)
ccflags-y += $(call cs-feature,KVM_TRBE,../../arch/arm64/include/asm/kvm_host.h,kvm_enable_trbe)
ccflags-y += $(call cs-feature,LINUX_UNALIGNED,unaligned.h,get_unaligned_le64)
ccflags-y += $(call cs-feature,MODULE_MEMORY,module.h,struct module_memory)
ccflags-y += $(call cs-feature,NO_SWITCH_FAST,perf_event.h,nr_no_switch_fast)
ccflags-y += $(call cs-feature,PMU_CONTEXT,perf_event.h,perf_event_pmu_context)
ccflags-y += $(call cs-feature,REMOVE_NEW,platform_device.h,remove_new)
ccflags-y += $(call cs-feature,SCOPED_KSIMD,../../arch/arm64/include/asm/simd.h,scoped_ksimd)
ccflags-y += $(call cs-feature,TIMESTAMP_FLAG,coresight-pmu.h,ETM_OPT_TS)
