/*
 * A board with CoreSight trace, built from the device tree that it boots
 *
 * The tree gives the CPUs, a GICv3, PL011s, a PL031, virtio-mmio transports
 * and the trace system. RAM is at 0x80000000, as on Juno. QEMU stands in for
 * the firmware, and the kernel starts at EL1 unless the tree asks for EL2.
 * A tree with Armv7's timer has 32-bit CPUs, and the same devices. If the tree
 * holds ACPI tables, the kernel gets those in its place. The kernel can also be
 * given another tree, or this one without its trace system.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include <libfdt.h>
#include "cpu.h"
#include "exec/address-spaces.h"
#include "hw/arm/boot.h"
#include "hw/arm/bsa.h"
#include "hw/boards.h"
#include "hw/char/pl011.h"
#include "hw/coresight/coresight.h"
#include "hw/intc/arm_gicv3_common.h"
#include "hw/qdev-properties.h"
#include "qapi/error.h"
#include "qemu/error-report.h"
#include "qemu/timer.h"
#include "qemu/units.h"
#include "qobject/qlist.h"
#include "system/cpu-timers.h"
#include "system/device_tree.h"
#include "system/runstate-action.h"
#include "system/system.h"
#include "target/arm/gtimer.h"
#include "target/arm/trace-unit.h"
#include "vboard-efi.h"

#define RAM_BASE 0x80000000
#define MAX_CPUS 512
#define SPIS 224
#define PPIS 16
#define COUNTER_HZ 50000000
#define SHARED_TURN_NS (50 * SCALE_US)
#define LONE_TURN_NS SCALE_MS

#define TYPE_VBOARD_MACHINE MACHINE_TYPE_NAME("vboard")
OBJECT_DECLARE_SIMPLE_TYPE(VBoardState, VBOARD_MACHINE)

struct VBoardState {
    MachineState parent_obj;

    char *violations;
    char *hardware;
    bool hide_trace;
    bool tolerate_mainline;
    GArray *cpu_nodes;
    CSSystem *trace;
    DeviceState *gic;
    QEMUTimer *turn_timer;
    struct arm_boot_info boot;
};

#define FOR_EACH_COMPATIBLE(node, fdt, compatible)                      \
    for (int node = next_compatible(fdt, -1, compatible); node >= 0;    \
         node = next_compatible(fdt, node, compatible))

static int next_compatible(const void *fdt, int node, const char *compatible)
{
    do {
        node = fdt_node_offset_by_compatible(fdt, node, compatible);
    } while (node >= 0 && !coresight_fdt_enabled(fdt, node));
    return node;
}

static bool has_ete(const void *fdt)
{
    return next_compatible(fdt, -1, CORESIGHT_ETE) >= 0;
}

static bool is_armv7(const void *fdt)
{
    return next_compatible(fdt, -1, "arm,armv7-timer") >= 0;
}

/* A core of the same age stands in for one that QEMU lacks. */
static ObjectClass *tree_cpu_class(const void *fdt, int node)
{
    const char *compatible = fdt_getprop(fdt, node, "compatible", NULL);
    ObjectClass *class = NULL;

    /* QEMU's other Armv7 cores have no generic timer. */
    if (is_armv7(fdt)) {
        return cpu_class_by_name(TYPE_ARM_CPU,
                                 g_strcmp0(compatible, "arm,cortex-a15") ?
                                 "cortex-a7" : "cortex-a15");
    }
    if (compatible && g_str_has_prefix(compatible, "arm,")) {
        class = cpu_class_by_name(TYPE_ARM_CPU, compatible + strlen("arm,"));
    }
    return class ?: cpu_class_by_name(TYPE_ARM_CPU, has_ete(fdt) ?
                                      "cortex-a710" : "cortex-a53");
}

/* -cpu beats the tree. */
static ObjectClass *cpu_class(VBoardState *s, const void *fdt, int node)
{
    const char *type = MACHINE(s)->cpu_type;
    ObjectClass *class = type ? object_class_by_name(type)
                              : tree_cpu_class(fdt, node);

    if (is_armv7(fdt) == !!object_class_dynamic_cast(class, TYPE_AARCH64_CPU)) {
        error_report("%s is no %d-bit CPU, which the device tree's timer needs",
                     object_class_get_name(class), is_armv7(fdt) ? 32 : 64);
        exit(1);
    }
    return class;
}

/* These are slow to emulate, and have nothing to do with trace. */
static void drop_costly_features(Object *cpu)
{
    static const char *const features[] = { "pauth", "sve" };

    for (int i = 0; i < ARRAY_SIZE(features); i++) {
        if (object_property_find(cpu, features[i])) {
            object_property_set_bool(cpu, features[i], false, &error_fatal);
        }
    }
}

static void create_cpu(VBoardState *s, const void *fdt, int node, int boot_node)
{
    Object *cpu = object_new_with_class(cpu_class(s, fdt, boot_node));
    bool el2 = fdt_getprop(fdt, boot_node, "vboard,el2", NULL);

    object_property_add_child(OBJECT(s), "cpu[*]", cpu);
    object_property_set_uint(cpu, "mp-affinity",
                             coresight_fdt_address(fdt, node, 0), &error_fatal);
    object_property_set_uint(cpu, "cntfrq", COUNTER_HZ, &error_fatal);
    object_property_set_bool(cpu, "has_el3", false, &error_fatal);
    object_property_set_bool(cpu, "has_el2", el2, &error_fatal);
    object_property_set_uint(cpu, "midr",
                             cs_fdt_cell(fdt, node, "vboard,midr",
                                         ARM_CPU(cpu)->midr), &error_fatal);
    drop_costly_features(cpu);
    qdev_realize(DEVICE(cpu), NULL, &error_fatal);
    if (has_ete(fdt) || next_compatible(fdt, -1, CORESIGHT_ETM_SYSREG) >= 0) {
        arm_trace_add_registers(ARM_CPU(cpu),
                                next_compatible(fdt, -1, CORESIGHT_TRBE) >= 0);
    }
    if (!is_armv7(fdt)) {
        arm_trace_add_core_commit(ARM_CPU(cpu));
    }
    object_unref(cpu);
}

/*
 * The boot CPU comes first and the others follow in the order of the tree, so
 * that QEMU numbers them as Linux does. They share translated code, in which
 * the ID registers are constants, so all are made of the boot CPU's type.
 */
static void create_cpus(VBoardState *s, const void *fdt)
{
    GArray *nodes = g_array_new(false, false, sizeof(int));
    int node;

    s->cpu_nodes = nodes;
    fdt_for_each_subnode(node, fdt, fdt_path_offset(fdt, "/cpus")) {
        if (g_strcmp0(fdt_getprop(fdt, node, "device_type", NULL), "cpu")) {
            continue;
        }
        if (fdt_getprop(fdt, node, "vboard,boot-cpu", NULL)) {
            g_array_prepend_val(nodes, node);
        } else {
            g_array_append_val(nodes, node);
        }
    }
    if (nodes->len != MACHINE(s)->smp.cpus) {
        error_report("the device tree has %u CPUs, but -smp asks for %u",
                     nodes->len, MACHINE(s)->smp.cpus);
        exit(1);
    }
    for (unsigned i = 0; i < nodes->len; i++) {
        create_cpu(s, fdt, g_array_index(nodes, int, i),
                   g_array_index(nodes, int, 0));
    }
}

static qemu_irq private_irq(VBoardState *s, int cpu, int id)
{
    return qdev_get_gpio_in(s->gic, SPIS + cpu * GIC_INTERNAL + id);
}

static void connect_cpu(VBoardState *s, int n, int cpus)
{
    static const int timer_irqs[] = {
        [GTIMER_PHYS] = ARCH_TIMER_NS_EL1_IRQ,
        [GTIMER_VIRT] = ARCH_TIMER_VIRT_IRQ,
        [GTIMER_HYP] = ARCH_TIMER_NS_EL2_IRQ,
        [GTIMER_SEC] = ARCH_TIMER_S_EL1_IRQ,
        [GTIMER_HYPVIRT] = ARCH_TIMER_NS_EL2_VIRT_IRQ,
    };
    static const int lines[] = {
        ARM_CPU_IRQ, ARM_CPU_FIQ, ARM_CPU_VIRQ, ARM_CPU_VFIQ,
    };
    DeviceState *cpu = DEVICE(qemu_get_cpu(n));

    for (int i = 0; i < ARRAY_SIZE(timer_irqs); i++) {
        qdev_connect_gpio_out(cpu, i, private_irq(s, n, timer_irqs[i]));
    }
    qdev_connect_gpio_out_named(cpu, "pmu-interrupt", 0,
                                private_irq(s, n, VIRTUAL_PMU_IRQ));
    qdev_connect_gpio_out_named(cpu, "gicv3-maintenance-interrupt", 0,
                                private_irq(s, n, ARCH_GIC_MAINT_IRQ));
    for (int i = 0; i < ARRAY_SIZE(lines); i++) {
        sysbus_connect_irq(SYS_BUS_DEVICE(s->gic), i * cpus + n,
                           qdev_get_gpio_in(cpu, lines[i]));
    }
}

static void create_gic(VBoardState *s, const void *fdt)
{
    int node = next_compatible(fdt, -1, "arm,gic-v3");
    int cpus = MACHINE(s)->smp.cpus;
    QList *redistributors = qlist_new();

    if (node < 0) {
        error_report("the device tree has no arm,gic-v3");
        exit(1);
    }
    qlist_append_int(redistributors, cpus);
    s->gic = qdev_new(gicv3_class_name());
    qdev_prop_set_uint32(s->gic, "num-cpu", cpus);
    qdev_prop_set_uint32(s->gic, "num-irq", SPIS + GIC_INTERNAL);
    qdev_prop_set_array(s->gic, "redist-region-count", redistributors);
    sysbus_realize_and_unref(SYS_BUS_DEVICE(s->gic), &error_fatal);
    for (int i = 0; i < 2; i++) {
        sysbus_mmio_map(SYS_BUS_DEVICE(s->gic), i,
                        coresight_fdt_address(fdt, node, i));
    }
    for (int n = 0; n < cpus; n++) {
        connect_cpu(s, n, cpus);
    }
}

static qemu_irq interrupt_of(VBoardState *s, const void *fdt, int node)
{
    int len;
    const fdt32_t *cells = fdt_getprop(fdt, node, "interrupts", &len);

    if (!cells || len < 3 * sizeof(*cells) || cells[0] ||
        fdt32_to_cpu(cells[1]) >= SPIS) {
        error_report("device tree: %s needs an SPI below %d",
                     fdt_get_name(fdt, node, NULL), SPIS);
        exit(1);
    }
    return qdev_get_gpio_in(s->gic, fdt32_to_cpu(cells[1]));
}

/* Without a PPI the buffers are there all the same, and interrupt nobody. */
static void create_trace_buffers(VBoardState *s, CSSystem *trace,
                                 const void *fdt, int node)
{
    int len;
    const fdt32_t *cells = fdt_getprop(fdt, node, "interrupts", &len);
    bool wired = cells && len >= 3 * sizeof(*cells) &&
                 fdt32_to_cpu(cells[0]) == 1 && fdt32_to_cpu(cells[1]) < PPIS;
    uint32_t usual = wired ? GIC_NR_SGIS + fdt32_to_cpu(cells[1]) : 0;

    for (int n = 0; n < MACHINE(s)->smp.cpus; n++) {
        uint32_t id = cs_fdt_cell(fdt, g_array_index(s->cpu_nodes, int, n),
                                  "vboard,trbe-interrupt", usual);

        coresight_create_trbe(trace, OBJECT(s), fdt, n,
                              id >= GIC_NR_SGIS && id < GIC_INTERNAL ?
                              private_irq(s, n, id) : NULL);
    }
}

static void create_devices(VBoardState *s, const void *fdt)
{
    CSSystem *trace = coresight_create(OBJECT(s), fdt, s->violations,
                                       s->tolerate_mainline);
    int trbe = next_compatible(fdt, -1, CORESIGHT_TRBE);
    int uarts = 0;

    s->trace = trace;
    if (trbe >= 0) {
        create_trace_buffers(s, trace, fdt, trbe);
    }
    FOR_EACH_COMPATIBLE(node, fdt, "arm,coresight-tmc") {
        if (fdt_getprop(fdt, node, "interrupts", NULL)) {
            coresight_connect_interrupt(trace, node,
                                        interrupt_of(s, fdt, node));
        }
    }
    FOR_EACH_COMPATIBLE(node, fdt, "vboard,control") {
        coresight_create_control(trace, coresight_fdt_address(fdt, node, 0));
    }
    FOR_EACH_COMPATIBLE(node, fdt, "arm,scmi-smc") {
        coresight_create_scmi(trace, fdt, node);
    }
    FOR_EACH_COMPATIBLE(node, fdt, "arm,smmu-v2") {
        coresight_create_smmu(trace, coresight_fdt_address(fdt, node, 0));
    }
    FOR_EACH_COMPATIBLE(node, fdt, "arm,pl031") {
        sysbus_create_simple("pl031", coresight_fdt_address(fdt, node, 0),
                             interrupt_of(s, fdt, node));
    }
    FOR_EACH_COMPATIBLE(node, fdt, "arm,pl011") {
        pl011_create(coresight_fdt_address(fdt, node, 0),
                     interrupt_of(s, fdt, node), serial_hd(uarts++));
    }
    FOR_EACH_COMPATIBLE(node, fdt, "virtio,mmio") {
        sysbus_create_simple("virtio-mmio", coresight_fdt_address(fdt, node, 0),
                             interrupt_of(s, fdt, node));
    }
}

/*
 * With -icount the CPUs take turns, which last until some timer is due. A
 * 32-bit Linux does not yield while it spins, so with interrupts masked it
 * would wait a tenth of a second for each answer from another CPU.
 */
static void end_turn(void *opaque)
{
    VBoardState *s = opaque;
    unsigned awake = 0;
    CPUState *cpu;

    CPU_FOREACH(cpu) {
        awake += !cpu->halted;
    }
    timer_mod(s->turn_timer, qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL) +
                             (awake > 1 ? SHARED_TURN_NS : LONE_TURN_NS));
}

static void hide_trace(const struct arm_boot_info *info, void *fdt)
{
    coresight_hide(fdt, 0);
}

static void vboard_init(MachineState *machine)
{
    VBoardState *s = VBOARD_MACHINE(machine);
    g_autofree void *fdt = NULL;
    int size;

    if (!machine->dtb) {
        error_report("this board is built from a device tree: give -dtb");
        exit(1);
    }
    fdt = load_device_tree(s->hardware ?: machine->dtb, &size);
    if (!fdt) {
        exit(1);
    }
    memory_region_add_subregion(get_system_memory(), RAM_BASE, machine->ram);
    create_cpus(s, fdt);
    create_gic(s, fdt);
    create_devices(s, fdt);
    if (is_armv7(fdt) && icount_enabled() && machine->smp.cpus > 1) {
        s->turn_timer = timer_new_ns(QEMU_CLOCK_VIRTUAL, end_turn, s);
        end_turn(s);
    }

    s->boot.ram_size = machine->ram_size;
    s->boot.loader_start = RAM_BASE;
    s->boot.board_id = -1;
    s->boot.psci_conduit = QEMU_PSCI_CONDUIT_SMC;
    if (next_compatible(fdt, -1, VBOARD_ACPI_TABLES) >= 0) {
        s->boot.modify_dtb = vboard_efi_hand_over;
    } else if (s->hide_trace) {
        s->boot.modify_dtb = hide_trace;
    }
    arm_load_kernel(ARM_CPU(first_cpu), machine, &s->boot);
}

/* The board boots again at most once, so that no guest can loop. */
static void vboard_reset(MachineState *machine, ResetType type)
{
    CPUState *cpu;

    CPU_FOREACH(cpu) {
        cpu_env(cpu)->powered_down = cpu_env(cpu)->wake_request = false;
    }
    if (coresight_reset(VBOARD_MACHINE(machine)->trace, type)) {
        reboot_action = REBOOT_ACTION_SHUTDOWN;
    }
}

static void set_violations(Object *obj, const char *value, Error **errp)
{
    VBoardState *s = VBOARD_MACHINE(obj);

    g_free(s->violations);
    s->violations = g_strdup(value);
}

static void set_hardware(Object *obj, const char *value, Error **errp)
{
    VBoardState *s = VBOARD_MACHINE(obj);

    g_free(s->hardware);
    s->hardware = g_strdup(value);
}

static void set_hide_trace(Object *obj, bool value, Error **errp)
{
    VBOARD_MACHINE(obj)->hide_trace = value;
}

static void set_tolerate_mainline(Object *obj, bool value, Error **errp)
{
    VBOARD_MACHINE(obj)->tolerate_mainline = value;
}

static void vboard_class_init(ObjectClass *klass, void *data)
{
    MachineClass *mc = MACHINE_CLASS(klass);

    mc->desc = "Board with CoreSight trace, built from a device tree";
    mc->init = vboard_init;
    mc->reset = vboard_reset;
    mc->max_cpus = MAX_CPUS;
    mc->default_ram_id = "vboard.ram";
    mc->default_ram_size = 2 * GiB;
    mc->minimum_page_bits = 12;
    mc->no_cdrom = mc->no_floppy = mc->no_parallel = true;

    object_class_property_add_str(klass, "violations", NULL, set_violations);
    object_class_property_set_description(klass, "violations",
        "File to which broken hardware rules are appended");
    object_class_property_add_str(klass, "hardware", NULL, set_hardware);
    object_class_property_set_description(klass, "hardware",
        "DTB from which the board is built, if the kernel gets another");
    object_class_property_add_bool(klass, "hide-trace", NULL, set_hide_trace);
    object_class_property_set_description(klass, "hide-trace",
        "Leave the trace system out of the kernel's device tree");
    object_class_property_add_bool(klass, "tolerate-mainline", NULL,
                                   set_tolerate_mainline);
    object_class_property_set_description(klass, "tolerate-mainline",
        "Only note the rules that Linux's own CoreSight driver breaks");
}

static const TypeInfo vboard_types[] = {
    {
        .name = TYPE_VBOARD_MACHINE,
        .parent = TYPE_MACHINE,
        .instance_size = sizeof(VBoardState),
        .class_init = vboard_class_init,
    },
};

DEFINE_TYPES(vboard_types)
