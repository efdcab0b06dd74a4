// SPDX-License-Identifier: GPL-2.0
/* The tables of ACPI 6.5 that Linux needs to boot, laid out in memory. */

#include <string.h>

#include "graft.h"

/* The kernel is loaded 2 MiB into RAM. */
#define MAX_SIZE	(0x80200000 - TABLES_ADDRESS)
#define RSDP_SIZE	36
#define RSDP_V1_SIZE	20
#define OEM_ID		"VBOARD"
#define OEM_FIELDS	10

#define FADT_SIZE	276
#define FADT_FLAGS	112
#define FADT_ARM_BOOT	129
#define FADT_X_DSDT	140
#define HARDWARE_REDUCED (1 << 20)
#define PSCI_BY_SMC	1

#define MADT_GICC	0xb
#define MADT_GICD	0xc
#define MADT_GICR	0xe
#define REDISTRIBUTOR	0x20000
#define MAINTENANCE_PPI	25
#define EL2_VIRTUAL_PPI	28
#define ALWAYS_ON	4

#define PPTT_PACKAGE	0x1
#define PPTT_HAS_UID	0x2
#define PPTT_LEAF	0x8
#define PPTT_IDENTICAL	0x10

static GByteArray *memory;

static void pad_to(GByteArray *out, size_t size)
{
	put(out, 0, size - out->len);
}

static uint8_t checksum(const uint8_t *bytes, size_t size)
{
	uint8_t sum = 0;

	while (size--)
		sum -= *bytes++;
	return sum;
}

static GByteArray *start_table(const char *signature, uint8_t revision)
{
	GByteArray *out = g_byte_array_new();

	put_bytes(out, signature, 4);
	put(out, 0, 4);
	put(out, revision, 2);
	put_bytes(out, OEM_ID "VBOARD  ", 14);
	put(out, 1, 4);
	put_bytes(out, "VBRD", 4);
	put(out, 1, 4);
	return out;
}

/* Put @table in memory, and return its address. */
static uint64_t install(GByteArray *table)
{
	uint32_t size = GUINT32_TO_LE(table->len);

	memcpy(table->data + 4, &size, sizeof(size));
	table->data[9] = checksum(table->data, table->len);
	put(memory, 0, -memory->len % 8);
	put_bytes(memory, table->data, table->len);
	return TABLES_ADDRESS + memory->len - table->len;
}

/* It keeps the real table's maker, name and revision. */
static GByteArray *dsdt(const uint8_t *real_header)
{
	GByteArray *out = start_table("DSDT", 2);

	memcpy(out->data + OEM_FIELDS, real_header + OEM_FIELDS, 18);
	put_definitions(out);
	return out;
}

static GByteArray *fadt(uint64_t dsdt_address)
{
	GByteArray *out = start_table("FACP", 6);

	pad_to(out, FADT_FLAGS);
	put(out, HARDWARE_REDUCED, 4);
	pad_to(out, FADT_ARM_BOOT);
	put(out, PSCI_BY_SMC, 2);
	put(out, 5, 1);		/* minor version */
	pad_to(out, FADT_X_DSDT);
	put(out, dsdt_address, 8);
	pad_to(out, FADT_SIZE);
	return out;
}

static void put_gicc(GByteArray *out, const struct node *cpu)
{
	put(out, MADT_GICC, 1);
	put(out, 82, 3);
	put(out, 0, 4);		/* a GICv2's interface */
	put(out, cpu->objects[UID]->integer, 4);
	put(out, 1, 4);		/* enabled, with level-triggered interrupts */
	put(out, 0, 4);		/* no parking protocol */
	put(out, base_interrupt(base_find(-1, "arm,armv8-pmuv3"), 0), 4);
	put(out, 0, 32);	/* the addresses of that protocol and of a GICv2 */
	put(out, MAINTENANCE_PPI, 4);
	put(out, 0, 8);		/* the redistributors have an entry of their own */
	put(out, cpu_affinity(cpu), 8);
	put(out, 0, 4);		/* one class of efficiency, and no SPE */
	put(out, trbe_interrupt(cpu), 2);
}

static GByteArray *madt(void)
{
	GByteArray *out = start_table("APIC", 6);
	int gic = base_find(-1, "arm,gic-v3");

	put(out, 0, 8);
	FOR_EACH(struct node, cpu, cpus)
		put_gicc(out, cpu);

	put(out, MADT_GICD, 1);
	put(out, 24, 7);
	put(out, base_block(gic, 0).start, 12);
	put(out, 3, 4);		/* version */

	put(out, MADT_GICR, 1);
	put(out, 16, 3);
	put(out, base_block(gic, 1).start, 8);
	put(out, cpus->len * REDISTRIBUTOR, 4);
	return out;
}

/* The table has the first four timers in the order of the device tree. */
static GByteArray *gtdt(void)
{
	GByteArray *out = start_table("GTDT", 3);

	put(out, UINT64_MAX, 12);	/* the counter has no control registers */
	for (int i = 0; i < 4; i++) {
		put(out, base_interrupt(base_find(-1, "arm,armv8-timer"), i), 4);
		put(out, ALWAYS_ON, 4);
	}
	put(out, UINT64_MAX, 16);	/* nor one to read, and there are no other timers */
	put(out, EL2_VIRTUAL_PPI, 4);
	put(out, ALWAYS_ON, 4);
	return out;
}

/* Return the offset of the new node. */
static uint32_t put_processor(GByteArray *out, uint32_t flags, uint32_t parent, uint32_t uid)
{
	uint32_t offset = out->len;

	put(out, 0, 1);
	put(out, 20, 3);
	put(out, flags | PPTT_IDENTICAL, 4);
	put(out, parent, 4);
	put(out, uid, 8);	/* and no caches */
	return offset;
}

/* The outermost processor container of @cpu stands for its socket. */
static const struct node *socket_of(const struct node *cpu)
{
	const struct node *socket = root;

	for (const struct node *node = cpu; node; node = node->parent)
		if (has_id(node, HID, "ACPI0010"))
			socket = node;
	return socket;
}

/* Linux takes the cores for identical only if one node is above them all. */
static GByteArray *pptt(void)
{
	GByteArray *out = start_table("PPTT", 3);
	uint32_t top = put_processor(out, 0, 0, 0), package = 0, sockets = 0;
	const struct node *socket = NULL;

	FOR_EACH(struct node, cpu, cpus) {
		if (socket_of(cpu) != socket)
			package = put_processor(out, PPTT_PACKAGE | PPTT_HAS_UID, top, sockets++);
		socket = socket_of(cpu);
		put_processor(out, PPTT_LEAF | PPTT_HAS_UID, package, cpu->objects[UID]->integer);
	}
	return out;
}

static GByteArray *iort(void)
{
	GByteArray *out = start_table("IORT", 0);

	put_iort(out);
	return out;
}

static void write_rsdp(uint64_t xsdt_address)
{
	g_autoptr(GByteArray) out = g_byte_array_new();

	put_bytes(out, "RSD PTR \0" OEM_ID, 15);
	put(out, 2, 5);		/* revision, and no RSDT */
	put(out, RSDP_SIZE, 4);
	put(out, xsdt_address, 12);
	out->data[8] = checksum(out->data, RSDP_V1_SIZE);
	out->data[32] = checksum(out->data, RSDP_SIZE);
	memcpy(memory->data, out->data, RSDP_SIZE);
}

GByteArray *write_tables(const uint8_t *real_header)
{
	GByteArray *xsdt = start_table("XSDT", 1);

	memory = g_byte_array_new();
	pad_to(memory, RSDP_SIZE);
	put(xsdt, install(fadt(install(dsdt(real_header)))), 8);
	put(xsdt, install(madt()), 8);
	put(xsdt, install(gtdt()), 8);
	put(xsdt, install(pptt()), 8);
	if (needs_iort())
		put(xsdt, install(iort()), 8);
	write_rsdp(install(xsdt));
	if (memory->len > MAX_SIZE)
		refuse("the result is larger than the %llu KiB that the board has for tables",
		       MAX_SIZE >> 10);
	return memory;
}
