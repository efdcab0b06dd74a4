/* SPDX-License-Identifier: GPL-2.0 */
/* Grafting the CPUs and trace devices of a DSDT onto the virtual board. */

#ifndef GRAFT_H
#define GRAFT_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define HEADER_SIZE	36
#define FIRST_SPI	32
#define TABLES_ADDRESS	0x80020000ULL

#define FOR_EACH(type, item, array)							\
	for (type **at_##item = (type **)(array)->pdata, *item;				\
	     at_##item != (type **)(array)->pdata + (array)->len && (item = *at_##item);	\
	     at_##item++)

/* What an object of the namespace evaluates to. */
struct value {
	enum { NOTHING, INTEGER, STRING, BUFFER, PACKAGE, REFERENCE } type;
	uint64_t integer;
	char *string;
	GByteArray *buffer;
	GPtrArray *elements;
	struct node *target;
};

enum object { HID, CID, UID, STA, CCA, CRS, DSD, NR_OBJECTS };

enum kind {
	KIND_NONE, KIND_CPU, KIND_ETM, KIND_ETE, KIND_CTI, KIND_DEBUG, KIND_STM, KIND_FUNNEL,
	KIND_STATIC_FUNNEL, KIND_REPLICATOR, KIND_STATIC_REPLICATOR, KIND_ETB, KIND_ETF, KIND_ETR,
	KIND_CATU, KIND_TPIU, KIND_UNKNOWN
};

/* A name in the namespace. */
struct node {
	char name[5];
	char *path;
	struct node *parent;
	GPtrArray *children;
	struct value *objects[NR_OBJECTS];
	bool is_processor;	/* declared with the Processor operator */
	bool is_added;		/* a CPU that the table lacks */
	bool had_idle_states;
	bool kept;		/* it is in the DSDT that boots */

	enum kind kind;
	unsigned int number;	/* its index in cpus or parts */
	GPtrArray *links;
	uint64_t address;	/* of its registers, if size is not 0 */
	uint64_t size;
	uint32_t interrupt;	/* or 0 */
	bool soc600;
};

/* A link of a device's graph, as that device states it. */
struct link {
	uint64_t port;
	uint64_t peer_port;
	struct node *peer;
	bool is_output;
	bool wired;
};

/* A connection in the hardware. */
struct wire {
	struct node *from, *to;
	unsigned int output, input;
};

extern const char *const object_names[NR_OBJECTS];

/* The root of the namespace, the CPUs, the trace devices, and the wires between those. */
extern struct node *root;
extern GPtrArray *cpus, *parts, *wires;

/* notes.c */

/* Say what is wrong with the table, and exit. */
_Noreturn void refuse(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Note for the user one more @item that was changed or guessed as @topic says. */
void note(const char *topic, const char *item);
void print_notes(void);

/* namespace.c */

/* Build the namespace from what acpiexec printed. */
void read_namespace(char *text);

struct node *add_node(struct node *parent, const char *name);
struct node *find_child(const struct node *parent, const char *name);

/* value.c */

struct value *new_integer(uint64_t integer);
struct value *new_string(const char *string);

/* Whether @value, which may be NULL, is of that type. */
bool is_a(const struct value *value, unsigned int type);

/* Return that element of @package, or NULL if there is none or it is no package. */
struct value *element(const struct value *package, unsigned int index);

/* Whether the object HID or CID of @node has the ID @id. */
bool has_id(const struct node *node, enum object object, const char *id);

/* Return the package of device properties in the _DSD of @node, or NULL. */
struct value *properties(const struct node *node);

/* Return the value of a device property, or NULL. */
struct value *property(const struct node *node, const char *name);
uint64_t integer_property(const struct node *node, const char *name, uint64_t fallback);

/* Return the package of graphs in the _DSD of @node, or NULL. */
struct value *graphs(const struct node *node);

/* base.c: the board's own devices, from its device tree */

struct block {
	uint64_t start;
	uint64_t size;
};

void read_base(const void *tree);

/* Return the next node after @node, or from -1 the first, that has @compatible; or -1. */
int base_find(int node, const char *compatible);

/* Return an entry of the node's reg, or of its interrupts as a GSIV. Past the last, return 0. */
struct block base_block(int node, int index);
uint32_t base_interrupt(int node, int index);
bool base_interrupt_is_edge(int node);

bool overlap(struct block a, struct block b);
bool base_has_address(struct block block);
bool base_has_interrupt(uint32_t interrupt);

/* cpus.c */

void find_cpus(void);
uint64_t cpu_affinity(const struct node *cpu);

/* Return the GSIV of the CPU's trace buffer, or 0. */
uint32_t trbe_interrupt(const struct node *cpu);

/* parts.c */

/* Find the trace devices, and work out what each one is. */
void find_parts(void);
bool has_ete(void);
bool is_present(const struct node *part);
bool is_coherent(const struct node *node);

/* resources.c */

/* Take the registers and the interrupt of @part from its _CRS. */
void read_resources(struct node *part);

/* Move the registers and interrupts that the board has no room for, also in each _CRS. */
void place_resources(void);

/* wires.c */

void read_links(struct node *part);
bool has_link(const struct node *part, bool is_output);
void lay_wires(void);

/* tree.c: return the source of the device tree that the hardware is built from. */
GString *write_tree(size_t tables_size);

/* aml.c: append to @out */

void put(GByteArray *out, uint64_t value, unsigned int bytes);
void put_bytes(GByteArray *out, const void *bytes, size_t size);
void put_value(GByteArray *out, const struct value *value);
void put_integer(GByteArray *out, uint64_t integer);
void put_string(GByteArray *out, const char *string);

/* Start the definition of @name, whose value has to follow. */
void put_name(GByteArray *out, const char *name);

/* These take the contents from @body, and free that. */
void put_buffer(GByteArray *out, GByteArray *body);
void put_package(GByteArray *out, unsigned int count, GByteArray *body);
void put_scope(GByteArray *out, const char *name, GByteArray *body);
void put_device(GByteArray *out, const char *name, GByteArray *body);

/* Define a method that only returns its last argument. */
void put_echo_method(GByteArray *out, const char *name, unsigned int arguments);

/* dsdt.c: append the definitions of the DSDT that boots. */
void put_definitions(GByteArray *out);

/* iort.c */

bool needs_iort(void);

/* Append the IORT, whose header is already in @out. */
void put_iort(GByteArray *out);

/* Return the stream that @part has at the SMMU, or -1. */
int smmu_stream(const struct node *part);

/* tables.c: return all tables as they lie at TABLES_ADDRESS, with the RSDP first. */
GByteArray *write_tables(const uint8_t *real_header);

#endif
