/*
 * Arm CoreSight: the firmware that switches its clocks and power domains
 *
 * It speaks the first version of SCMI's base, power and clock protocols (Arm
 * DEN 0056), through shared memory and an SMC. Everything is on at boot.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include <libfdt.h>
#include "exec/address-spaces.h"
#include "qapi/error.h"
#include "target/arm/firmware.h"
#include "component.h"

/* The shared memory. A reply's first word is its status. */
REG32(CHANNEL, 0x04)
    FIELD(CHANNEL, FREE, 0, 1)
REG32(LENGTH, 0x14)
REG32(HEADER, 0x18)
    FIELD(HEADER, MESSAGE, 0, 8)
    FIELD(HEADER, PROTOCOL, 10, 8)
REG32(PAYLOAD, 0x1c)

#define SHMEM_SIZE 0x1000
#define NAME_SIZE 16
#define FIRST_VERSION 0x10000
#define DOMAINS 4
#define CLOCKS 32
#define CLOCK_HZ 50000000
#define DOMAIN_SYNCHRONOUS BIT(29)
#define DOMAIN_OFF BIT(30)

enum { BASE = 0x10, POWER = 0x11, CLOCK = 0x14 };
enum { VERSION, ATTRIBUTES };
enum { BASE_VENDOR = 3, BASE_IMPLEMENTATION = 5, BASE_PROTOCOLS };
enum { POWER_DESCRIBE = 3, POWER_SET, POWER_GET };
enum { CLOCK_DESCRIBE = 3, CLOCK_RATES, CLOCK_GET_RATE = 6, CLOCK_CONFIGURE };
enum { SUCCESS = 0, NOT_SUPPORTED = -1, NOT_FOUND = -4 };

typedef struct CSScmi {
    MemoryRegion shmem;
    CSSystem *system;
    uint32_t args[3];
    uint8_t *reply;
} CSScmi;

static int put(CSScmi *s, uint32_t word)
{
    stl_le_p(s->reply, word);
    s->reply += sizeof(word);
    return SUCCESS;
}

static int put_name(CSScmi *s, const char *prefix, unsigned n)
{
    snprintf((char *)s->reply, NAME_SIZE, "%s%u", prefix, n);
    s->reply += NAME_SIZE;
    return SUCCESS;
}

static int serve_base(CSScmi *s, unsigned message)
{
    switch (message) {
    case ATTRIBUTES:
        return put(s, 2);
    case BASE_VENDOR:
        return put_name(s, "vboard", 1);
    case BASE_IMPLEMENTATION:
        return put(s, 1);
    case BASE_PROTOCOLS:
        return s->args[0] ? put(s, 0) : put(s, 2) ?: put(s, POWER | CLOCK << 8);
    default:
        return NOT_SUPPORTED;
    }
}

static int serve_power(CSScmi *s, unsigned message)
{
    uint32_t domain = s->args[message == POWER_SET];

    if (message >= POWER_DESCRIBE && domain >= DOMAINS) {
        return NOT_FOUND;
    }
    switch (message) {
    case ATTRIBUTES:
        return put(s, DOMAINS) ?: put(s, 0) ?: put(s, 0) ?: put(s, 0);
    case POWER_DESCRIBE:
        return put(s, DOMAIN_SYNCHRONOUS) ?:
               put_name(s, "trace-domain", domain);
    case POWER_SET:
        cs_switch_domain(s->system, domain, !(s->args[2] & DOMAIN_OFF));
        return SUCCESS;
    case POWER_GET:
        return put(s, s->system->domains_off & BIT(domain) ? DOMAIN_OFF : 0);
    default:
        return NOT_SUPPORTED;
    }
}

static int serve_clock(CSScmi *s, unsigned message)
{
    uint32_t clock = s->args[0];

    if (message >= CLOCK_DESCRIBE && clock >= CLOCKS) {
        return NOT_FOUND;
    }
    switch (message) {
    case ATTRIBUTES:
        return put(s, CLOCKS);
    case CLOCK_DESCRIBE:
        return put(s, !(s->system->clocks_off & BIT(clock))) ?:
               put_name(s, "trace-clock", clock);
    case CLOCK_RATES:
        return put(s, 1) ?: put(s, CLOCK_HZ) ?: put(s, 0);
    case CLOCK_GET_RATE:
        return put(s, CLOCK_HZ) ?: put(s, 0);
    case CLOCK_CONFIGURE:
        cs_switch_clock(s->system, clock, s->args[1] & 1);
        return SUCCESS;
    default:
        return NOT_SUPPORTED;
    }
}

static int serve(CSScmi *s, unsigned protocol, unsigned message)
{
    int (*handler)(CSScmi *s, unsigned message) =
        protocol == BASE ? serve_base : protocol == POWER ? serve_power :
        protocol == CLOCK ? serve_clock : NULL;

    if (!handler) {
        return NOT_SUPPORTED;
    }
    return message == VERSION ? put(s, FIRST_VERSION) : handler(s, message);
}

static void doorbell(void *opaque)
{
    CSScmi *s = opaque;
    uint8_t *memory = memory_region_get_ram_ptr(&s->shmem);
    uint32_t header = ldl_le_p(memory + A_HEADER);

    QEMU_LOCK_GUARD(&s->system->lock);
    for (int i = 0; i < ARRAY_SIZE(s->args); i++) {
        s->args[i] = ldl_le_p(memory + A_PAYLOAD + 4 * i);
    }
    s->reply = memory + A_PAYLOAD + 4;
    stl_le_p(memory + A_PAYLOAD, serve(s, FIELD_EX32(header, HEADER, PROTOCOL),
                                       FIELD_EX32(header, HEADER, MESSAGE)));
    stl_le_p(memory + A_LENGTH, s->reply - (memory + A_HEADER));
    stl_le_p(memory + A_CHANNEL, R_CHANNEL_FREE_MASK);
}

void coresight_create_scmi(CSSystem *system, const void *fdt, int node)
{
    int shmem = fdt_node_offset_by_phandle(fdt,
                                           cs_fdt_cell(fdt, node, "shmem", 0));
    CSScmi *s = g_new0(CSScmi, 1);

    if (shmem < 0) {
        cs_fdt_error(fdt, node, "shmem is missing");
    }
    s->system = system;
    memory_region_init_ram(&s->shmem, NULL, "scmi", SHMEM_SIZE, &error_fatal);
    memory_region_add_subregion(get_system_memory(),
                                coresight_fdt_address(fdt, shmem, 0),
                                &s->shmem);
    stl_le_p((uint8_t *)memory_region_get_ram_ptr(&s->shmem) + A_CHANNEL,
             R_CHANNEL_FREE_MASK);
    arm_firmware_set_service(cs_fdt_cell(fdt, node, "arm,smc-id", 0), doorbell,
                             s);
}
