/*
 * Arm CoreSight: the device behind vboard-ctl
 *
 * No real board has this. The guest writes a command to COMMAND a character
 * at a time; a newline runs it and a NUL abandons it. FAILED and LENGTH then
 * describe the reply, which REPLY gives four characters at a time.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "exec/address-spaces.h"
#include "qemu/cutils.h"
#include "system/icount-idle.h"
#include "component.h"

REG32(COMMAND, 0x0)
REG32(FAILED, 0x4)
REG32(LENGTH, 0x8)
REG32(REPLY, 0xc)

#define CONTROL_SIZE 0x1000
#define MAX_COMMAND 256
#define MAX_ACCESS_TIME 5000
#define MAX_SETTLE 1000000
#define MAX_BANDWIDTH 100000
#define MAX_IRQ_LATENCY 1000000000

typedef struct CSControl {
    MemoryRegion iomem;
    CSSystem *system;
    GString *command;
    GString *reply;
    size_t position;
    bool failed;
} CSControl;

void cs_report(CSComponent *c, GString *out, const char *name,
               const char *format, ...)
{
    va_list args;

    g_string_append_printf(out, "%s.%s ", c->name, name);
    va_start(args, format);
    g_string_append_vprintf(out, format, args);
    va_end(args);
    g_string_append_c(out, '\n');
}

static void report_stats(CSSystem *system, GString *out)
{
    uint64_t reads = 0, writes = 0, overflows = 0;

    for (unsigned i = 0; i < system->components->len; i++) {
        CSComponent *c = g_ptr_array_index(system->components, i);

        cs_report(c, out, "reads", "%" PRIu64, c->reads);
        cs_report(c, out, "writes", "%" PRIu64, c->writes);
        cs_report(c, out, "bytes", "%" PRIu64, c->bytes);
        cs_report(c, out, "discarded", "%" PRIu64, c->discarded);
        cs_report(c, out, "overflows", "%" PRIu64, c->overflows);
        reads += c->reads;
        writes += c->writes;
        overflows += c->overflows;
    }
    g_string_append_printf(out, "mmio.reads %" PRIu64 "\n", reads);
    g_string_append_printf(out, "mmio.writes %" PRIu64 "\n", writes);
    g_string_append_printf(out, "mmio.total %" PRIu64 "\n", reads + writes);
    g_string_append_printf(out, "overflows %" PRIu64 "\n", overflows);
    g_string_append_printf(out, "tolerated %" PRIu64 "\n", system->tolerated);
    g_string_append_printf(out, "violations %" PRIu64 "\n", system->violations);
}

static void report_state(CSSystem *system, GString *out)
{
    for (unsigned i = 0; i < system->components->len; i++) {
        CSComponent *c = g_ptr_array_index(system->components, i);

        if (c->is_static) {
            continue;
        }
        if (c->class->describe) {
            c->class->describe(c, out);
        }
        if (!c->unclaimable) {
            cs_report(c, out, "claim", "%u", cs_claim_tags(c));
        }
        if (!c->in_cpu && !c->soc600) {
            cs_report(c, out, "locked", "%d", c->locked);
        }
        if (c->integration.was_on) {
            cs_report(c, out, "integration", "%d", c->integration.is_on);
        }
        if (c->domain) {
            cs_report(c, out, "domain", "%d",
                      !(c->domain & system->domains_off));
            cs_report(c, out, "domain-losses", "%" PRIu64, c->domain_losses);
        }
        if (c->cluster) {
            cs_report(c, out, "cluster-losses", "%" PRIu64, c->cluster_losses);
        }
        if (c->clocks) {
            cs_report(c, out, "clocks", "%d",
                      ctpop32(c->clocks & ~system->clocks_off));
        }
    }
}

static bool parse_value(const char *name, const char *text, unsigned max,
                        unsigned *value, GString *out)
{
    if (g_ascii_isdigit(text[0]) && !qemu_strtoui(text, NULL, 10, value) &&
        *value <= max) {
        return true;
    }
    g_string_printf(out, "%s takes a number from 0 to %u, not '%s'\n",
                    name, max, text);
    return false;
}

static bool set(CSSystem *system, const char *name, const char *text,
                GString *out)
{
    unsigned value;

    if (!strcmp(name, "settle")) {
        if (!parse_value(name, text, MAX_SETTLE, &value, out)) {
            return false;
        }
        system->settle = value;
    } else if (!strcmp(name, "access-time")) {
        if (!parse_value(name, text, MAX_ACCESS_TIME, &value, out)) {
            return false;
        }
        system->access_time = value;
    } else if (!strcmp(name, "complete-flush")) {
        if (!parse_value(name, text, 1, &value, out)) {
            return false;
        }
        system->complete_flush = value;
    } else if (!strcmp(name, "bandwidth")) {
        if (!parse_value(name, text, MAX_BANDWIDTH, &value, out)) {
            return false;
        }
        system->bandwidth = value;
    } else if (!strcmp(name, "irq-latency")) {
        if (!parse_value(name, text, MAX_IRQ_LATENCY, &value, out)) {
            return false;
        }
        system->irq_latency = value;
    } else if (!strcmp(name, "funnel-stall")) {
        if (!parse_value(name, text, 1, &value, out)) {
            return false;
        }
        system->funnel_stall = value;
        cs_retry_stalled(system);
    } else if (!strcmp(name, "expect-violations")) {
        if (!parse_value(name, text, 1, &value, out)) {
            return false;
        }
        system->expecting = value;
    } else {
        g_string_printf(out, "unknown setting '%s': there are settle, "
                        "access-time, complete-flush, bandwidth, irq-latency, "
                        "funnel-stall and expect-violations\n", name);
        return false;
    }
    return true;
}

static bool run(CSSystem *system, const char *command, GString *out)
{
    g_auto(GStrv) words = g_strsplit(command, " ", 0);

    QEMU_LOCK_GUARD(&system->lock);
    if (!strcmp(command, "stats")) {
        report_stats(system, out);
    } else if (!strcmp(command, "state")) {
        report_state(system, out);
        cs_describe_roms(system, out);
    } else if (!strcmp(command, "violations")) {
        g_string_assign(out, system->expected->str);
        g_string_truncate(system->expected, 0);
    } else if (!strcmp(command, "repair")) {
        cs_repair(system);
    } else if (!strcmp(command, "await-input")) {
        icount_set_awaiting_input(true);
    } else if (g_strv_length(words) == 3 && !strcmp(words[0], "fault")) {
        return cs_inject_fault(system, words[1], words[2], out);
    } else if (g_strv_length(words) == 3 && !strcmp(words[0], "set")) {
        return set(system, words[1], words[2], out);
    } else {
        g_string_printf(out, "unknown command '%s'\n", command);
        return false;
    }
    return true;
}

static uint64_t control_read(void *opaque, hwaddr offset, unsigned size)
{
    CSControl *s = opaque;
    uint32_t word = 0;

    switch (offset) {
    case A_FAILED:
        return s->failed;
    case A_LENGTH:
        return s->reply->len;
    case A_REPLY:
        for (int i = 0; i < 4 && s->position < s->reply->len; i++) {
            word = deposit32(word, i * 8, 8, s->reply->str[s->position++]);
        }
        return word;
    default:
        return 0;
    }
}

static void control_write(void *opaque, hwaddr offset, uint64_t value,
                          unsigned size)
{
    CSControl *s = opaque;

    if (offset != A_COMMAND) {
        return;
    }
    if (value == '\n') {
        g_string_truncate(s->reply, 0);
        s->position = 0;
        s->failed = !run(s->system, s->command->str, s->reply);
    }
    if (value == '\n' || value == '\0') {
        g_string_truncate(s->command, 0);
    } else if (s->command->len < MAX_COMMAND) {
        g_string_append_c(s->command, value);
    }
}

static const MemoryRegionOps control_ops = {
    .read = control_read,
    .write = control_write,
    .endianness = DEVICE_LITTLE_ENDIAN,
    .valid = { .min_access_size = 4, .max_access_size = 4 },
};

void coresight_create_control(CSSystem *system, hwaddr base)
{
    CSControl *s = g_new0(CSControl, 1);

    s->system = system;
    s->command = g_string_new("");
    s->reply = g_string_new("");
    memory_region_init_io(&s->iomem, NULL, &control_ops, s, "vboard-control",
                          CONTROL_SIZE);
    memory_region_add_subregion(get_system_memory(), base, &s->iomem);
}
