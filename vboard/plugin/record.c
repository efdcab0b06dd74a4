// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A TCG plugin that records which instructions each thread executes.
 *
 * It knows nothing of the trace model. Each instruction notes that it has
 * begun, and the next block decides whether the last one to begin also ended.
 * For a record of user code, the kernel is watched only where it is entered,
 * changes the context ID or switches a tracer.
 * While no record runs, only the first opcode of each new block is looked at.
 */

#include <qemu-plugin.h>
#include <stdio.h>
#include <stdlib.h>

#include "writer.h"

QEMU_PLUGIN_EXPORT int qemu_plugin_version = QEMU_PLUGIN_VERSION;

#define OPCODE_ERET		0xd69f03e0
#define SYSCALL_EXECVE		221
#define SYSCALL_EXECVEAT	281
#define CPSR_EL_MASK		0xc
#define CPSR_I			0x80
#define VECTOR_SIZE		0x80
#define VECTOR_KIND_MASK	0x180	/* 0 for a synchronous exception */
#define VECTOR_TABLE_SIZE	0x800
#define PAGE_SIZE		0x1000
#define TRCPRGCTLR		0x004

#define SLICE_BYTES		0x10000
#define MAX_STEP_BYTES		5
#define CACHED_BLOCKS		0x4000
#define CACHE_LINE		128

enum { X0, X8, PC, CPSR, ELR, VBAR, CONTEXTIDR, REGISTERS };

static const char *const register_names[REGISTERS] = {
	"x0", "x8", "pc", "cpsr", "ELR_EL1", "VBAR", "CONTEXTIDR_EL1",
};

struct cached_block {
	const struct code *code;
	uint64_t address;
	uint32_t count;
	uint32_t number;
};

/* How far a slice has come. */
struct extent {
	uint32_t size;
	uint32_t last;
	uint64_t user;
	uint64_t kernel;
};

/* Used by one vCPU only, or while all are stopped. */
struct cpu {
	struct qemu_plugin_register *registers[REGISTERS];
	GByteArray *value;

	const struct code *code;	/* the block now running, if it is recorded */
	uint64_t address;
	const uint64_t *begun;		/* how many of its instructions have */

	bool context_written;
	bool tracer_starting;
	struct record_slice slice;
	struct extent now;
	struct extent at_branch;
	uint8_t steps[SLICE_BYTES];
	struct cached_block cache[CACHED_BLOCKS];
};

static qemu_plugin_id_t plugin;
static struct qemu_plugin_scoreboard *progress;
static struct cpu **cpus;
static int cpu_count;

/* What is being recorded. It changes only while all vCPUs are stopped. */
static unsigned int levels;

static GMutex lock;
static enum { OFF, CHANGING, ON } state;
static uint64_t token;
static struct qemu_plugin_register *cpsr;	/* the same on every CPU */
static unsigned int requested_levels;
static GHashTable *execs;		/* the threads that are inside execve */
static int exec_count;

static uint64_t read_register(struct cpu *cpu, int which)
{
	uint64_t value = 0;

	cpu->value->len = 0;
	if (qemu_plugin_read_register(cpu->registers[which], cpu->value) == sizeof(value))
		memcpy(&value, cpu->value->data, sizeof(value));
	else
		memcpy(&value, cpu->value->data, sizeof(uint32_t));
	return value;
}

static void find_registers(struct cpu *cpu)
{
	g_autoptr(GArray) all = qemu_plugin_get_registers();

	for (int which = 0; which < REGISTERS; which++) {
		for (guint i = 0; i < all->len; i++) {
			qemu_plugin_reg_descriptor *one =
				&g_array_index(all, qemu_plugin_reg_descriptor, i);

			if (!strcmp(one->name, register_names[which]))
				cpu->registers[which] = one->handle;
		}
		if (!cpu->registers[which])
			g_error("QEMU offers no register %s", register_names[which]);
	}
}

static G_GNUC_NO_INLINE struct cpu *create_cpu(unsigned int index)
{
	struct cpu *cpu = g_new0(struct cpu, 1);

	cpu->value = g_byte_array_sized_new(sizeof(uint64_t));
	cpu->begun = qemu_plugin_scoreboard_find(progress, index);
	find_registers(cpu);
	cpu->slice.type = RECORD_SLICE;
	cpu->slice.cpu = index;
	cpu->context_written = true;
	cpus[index] = cpu;
	return cpu;
}

static struct cpu *get_cpu(unsigned int index)
{
	return G_LIKELY(cpus[index]) ? cpus[index] : create_cpu(index);
}

static bool is_indirect_branch(uint32_t opcode)
{
	return (opcode & 0xfe000000) == 0xd6000000;
}

static bool is_branch(uint32_t opcode)
{
	return (opcode & 0x5c000000) == 0x14000000 ||	/* B, BL, CBZ, TBZ */
	       (opcode & 0xff000000) == 0x54000000 ||	/* B.cond */
	       is_indirect_branch(opcode);
}

static bool is_isb(uint32_t opcode)
{
	return (opcode & 0xfffff0ff) == 0xd50330df;
}

static bool is_svc(uint32_t opcode)
{
	return (opcode & 0xffe0001f) == 0xd4000001;
}

static bool writes_contextidr(uint32_t opcode)
{
	return (opcode & 0xffffffe0) == 0xd518d020;
}

/* MSR DAIFSet, DAIFClr and DAIF. QEMU ends a block at each. */
static bool writes_daif(uint32_t opcode)
{
	return (opcode & 0xfffff0df) == 0xd50340df || (opcode & 0xffffffe0) == 0xd51b4220;
}

/* STR and STUR of a W register, which is what writel() comes to. */
static bool stores_word(uint32_t opcode)
{
	return (opcode & 0xfec00000) == 0xb8000000;
}

/* End the slice at @end. What has run since then begins the next. */
static G_GNUC_NO_INLINE void cut(struct cpu *cpu, struct extent end)
{
	struct record_slice *slice = &cpu->slice;

	if (!end.user && !end.kernel)
		return;
	slice->size = end.size;
	slice->user = end.user;
	slice->kernel = end.kernel;
	writer_slice(slice, cpu->steps);

	slice->flags &= ~(SLICE_EXEC | SLICE_INTERRUPT);
	slice->base = end.last;
	cpu->now.size -= end.size;
	cpu->now.user -= end.user;
	cpu->now.kernel -= end.kernel;
	memmove(cpu->steps, cpu->steps + end.size, cpu->now.size);
	cpu->at_branch = (struct extent){ .last = end.last };
}

static uint32_t block_number(struct cpu *cpu, uint32_t count)
{
	struct cached_block *cached = &cpu->cache[cpu->address / 4 % CACHED_BLOCKS];

	if (cached->code != cpu->code || cached->address != cpu->address ||
	    cached->count != count)
		*cached = (struct cached_block){
			cpu->code, cpu->address, count,
			writer_block(cpu->code, cpu->address, count),
		};
	return cached->number;
}

/* The first @count instructions of the running block have been executed. */
static void append(struct cpu *cpu, uint32_t count)
{
	if (count && (cpu->code->level & levels)) {
		uint32_t number = block_number(cpu, count);
		int32_t delta = number - cpu->now.last;
		uint32_t step = (uint32_t)delta << 1 ^ (delta >> 31);

		if (cpu->now.size > SLICE_BYTES - MAX_STEP_BYTES)
			cut(cpu, cpu->at_branch.size ? cpu->at_branch : cpu->now);
		for (; step >= 0x80; step >>= 7)
			cpu->steps[cpu->now.size++] = step | 0x80;
		cpu->steps[cpu->now.size++] = step;
		cpu->now.last = number;
	}
	if (cpu->code->level == RECORD_USER)
		cpu->now.user += count;
	else
		cpu->now.kernel += count;
}

static G_GNUC_NO_INLINE void note_system_call(struct cpu *cpu)
{
	uint64_t number = read_register(cpu, X8);

	if (number != SYSCALL_EXECVE && number != SYSCALL_EXECVEAT)
		return;
	g_mutex_lock(&lock);
	g_hash_table_add(execs, GUINT_TO_POINTER(cpu->slice.tid));
	g_atomic_int_set(&exec_count, g_hash_table_size(execs));
	g_mutex_unlock(&lock);
}

/* A new program starts with x8 clear, where a failed call leaves its number. */
static G_GNUC_NO_INLINE void note_return_to_user(struct cpu *cpu)
{
	bool from_exec;

	if (!g_atomic_int_get(&exec_count))
		return;
	g_mutex_lock(&lock);
	from_exec = g_hash_table_remove(execs, GUINT_TO_POINTER(cpu->slice.tid));
	g_atomic_int_set(&exec_count, g_hash_table_size(execs));
	g_mutex_unlock(&lock);
	if (from_exec && !read_register(cpu, X8)) {
		cut(cpu, cpu->now);
		cpu->slice.flags |= SLICE_EXEC;
	}
}

static void update_thread(struct cpu *cpu)
{
	if (G_UNLIKELY(cpu->context_written)) {
		cut(cpu, cpu->now);
		cpu->slice.tid = read_register(cpu, CONTEXTIDR);
		cpu->context_written = false;
	}
}

/* A new CONTEXTIDR_EL1 counts from the next context synchronization. */
static void note_branch(struct cpu *cpu, bool synchronizes)
{
	cpu->at_branch = cpu->now;
	if (G_UNLIKELY(cpu->tracer_starting)) {
		cut(cpu, cpu->now);
		cpu->slice.flags |= SLICE_TRACER_ON;
		cpu->tracer_starting = false;
	}
	if (synchronizes)
		update_thread(cpu);
}

static G_GNUC_NO_INLINE void note_mask(struct cpu *cpu, bool interrupt)
{
	unsigned int masked = read_register(cpu, CPSR) & CPSR_I ? SLICE_MASKED : 0;

	if (interrupt || masked != (cpu->slice.flags & SLICE_MASKED)) {
		cut(cpu, cpu->now);
		cpu->slice.flags &= ~SLICE_MASKED;
		cpu->slice.flags |= masked | (interrupt ? SLICE_INTERRUPT : 0);
	}
}

/* The running block is over, since @next has started at @address. */
static void retire(struct cpu *cpu, const struct code *next, uint64_t address)
{
	uint32_t count = *cpu->begun;
	uint32_t opcode = cpu->code->opcodes[count - 1];
	uint64_t last = cpu->address + (count - 1) * 4;
	bool exception = next->level == RECORD_KERNEL && !(address % VECTOR_SIZE) &&
			 address - read_register(cpu, VBAR) < VECTOR_TABLE_SIZE;
	bool faulted = exception && !(address & VECTOR_KIND_MASK) &&
		       read_register(cpu, ELR) == last;
	bool restarted = address == last && !is_branch(opcode);

	if (faulted || restarted) {
		append(cpu, count - 1);
		if (faulted)
			note_branch(cpu, true);
		if (levels & RECORD_MASKS)
			note_mask(cpu, false);
		return;
	}

	append(cpu, count);
	cpu->context_written |= writes_contextidr(opcode);
	if (exception || is_isb(opcode) || opcode == OPCODE_ERET)
		note_branch(cpu, true);
	else if (is_branch(opcode))
		note_branch(cpu, false);

	if (G_UNLIKELY(levels & RECORD_MASKS) &&
	    (exception || opcode == OPCODE_ERET || writes_daif(opcode)))
		note_mask(cpu, exception && (address & VECTOR_KIND_MASK));

	if (cpu->code->level == RECORD_USER && is_svc(opcode))
		note_system_call(cpu);
	else if (cpu->code->level == RECORD_KERNEL && next->level == RECORD_USER)
		note_return_to_user(cpu);
}

static bool may_be_vector(const struct code *code)
{
	return code->level == RECORD_KERNEL && !(code->host % VECTOR_SIZE);
}

/*
 * QEMU shares a block among all its mappings, so its address is not known when
 * it is made. Reading the PC is slow, and can be spared within a page.
 */
static uint64_t address_of(struct cpu *cpu, const struct code *next)
{
	const struct code *last = cpu->code;

	if (last && next->host && last->host / PAGE_SIZE == next->host / PAGE_SIZE &&
	    !is_indirect_branch(last->opcodes[last->count - 1]) && !may_be_vector(next))
		return cpu->address / PAGE_SIZE * PAGE_SIZE + next->host % PAGE_SIZE;
	return read_register(cpu, PC);
}

static __attribute__((flatten)) void on_block(unsigned int index, void *data)
{
	struct cpu *cpu = get_cpu(index);
	const struct code *code = data;
	uint64_t address = address_of(cpu, code);

	if (G_LIKELY(cpu->code)) {
		retire(cpu, code, address);
	} else {
		update_thread(cpu);
		if (code->level == RECORD_USER)
			note_return_to_user(cpu);
	}
	cpu->code = code;
	cpu->address = address;
}

static void on_unrecorded_vector(unsigned int index, void *unused G_GNUC_UNUSED)
{
	static const struct code kernel = { .level = RECORD_KERNEL };
	struct cpu *cpu = get_cpu(index);

	if (cpu->code)
		retire(cpu, &kernel, read_register(cpu, PC));
	cpu->code = NULL;
}

/* The old thread may soon run elsewhere, so its slice cannot wait. */
static void on_unrecorded_switch(unsigned int index, void *unused G_GNUC_UNUSED)
{
	struct cpu *cpu = get_cpu(index);

	cut(cpu, cpu->now);
	cpu->context_written = true;
}

static void on_store(unsigned int index, qemu_plugin_meminfo_t info, uint64_t address,
		     void *unused G_GNUC_UNUSED)
{
	struct qemu_plugin_hwaddr *target;
	struct cpu *cpu;

	if (address % PAGE_SIZE != TRCPRGCTLR)
		return;
	target = qemu_plugin_get_hwaddr(info, address);
	if (!qemu_plugin_hwaddr_is_io(target) ||
	    strcmp(qemu_plugin_hwaddr_device_name(target), "coresight-etm"))
		return;

	cpu = get_cpu(index);
	if (qemu_plugin_mem_get_value(info).data.u32 & 1) {
		cpu->tracer_starting = !(cpu->slice.flags & SLICE_TRACER_ON);
		if (!(levels & RECORD_KERNEL)) {
			/* Leave a slice to show for it, even if no user code runs. */
			note_branch(cpu, true);
			cpu->now.kernel++;
			cpu->at_branch = cpu->now;
		}
		return;
	}
	cpu->tracer_starting = false;
	if (cpu->slice.flags & SLICE_TRACER_ON) {
		cut(cpu, cpu->at_branch);
		cpu->slice.flags &= ~SLICE_TRACER_ON;
	}
}

static uint32_t opcode_of(const struct qemu_plugin_insn *insn)
{
	uint32_t opcode = 0;

	qemu_plugin_insn_data(insn, &opcode, sizeof(opcode));
	return opcode;
}

/* A translation block is only ever used at the level that it was made for. */
static bool running_at_el0(void)
{
	g_autoptr(GByteArray) value = g_byte_array_new();

	qemu_plugin_read_register(cpsr, value);
	return !(value->data[0] & CPSR_EL_MASK);
}

static void record_block(struct qemu_plugin_tb *tb, struct code *code)
{
	for (size_t i = 0; i < code->count; i++)
		qemu_plugin_register_vcpu_insn_exec_inline_per_vcpu(qemu_plugin_tb_get_insn(tb, i),
			QEMU_PLUGIN_INLINE_STORE_U64, qemu_plugin_scoreboard_u64(progress), i + 1);
	qemu_plugin_register_vcpu_tb_exec_cb(tb, on_block, QEMU_PLUGIN_CB_R_REGS,
					     (void *)writer_intern(code));
}

static void watch_block(struct qemu_plugin_tb *tb, struct code *code)
{
	if (may_be_vector(code))
		qemu_plugin_register_vcpu_tb_exec_cb(tb, on_unrecorded_vector,
						     QEMU_PLUGIN_CB_R_REGS, NULL);
	for (size_t i = 0; i < code->count; i++)
		if (writes_contextidr(code->opcodes[i]))
			qemu_plugin_register_vcpu_insn_exec_cb(qemu_plugin_tb_get_insn(tb, i),
				on_unrecorded_switch, QEMU_PLUGIN_CB_NO_REGS, NULL);
	g_free(code);
}

static void instrument(struct qemu_plugin_tb *tb)
{
	size_t count = qemu_plugin_tb_n_insns(tb);
	struct code *code = g_malloc(sizeof(*code) + count * sizeof(*code->opcodes));

	code->host = (uintptr_t)qemu_plugin_insn_haddr(qemu_plugin_tb_get_insn(tb, 0));
	code->level = running_at_el0() ? RECORD_USER : RECORD_KERNEL;
	code->count = count;
	for (size_t i = 0; i < count; i++) {
		struct qemu_plugin_insn *insn = qemu_plugin_tb_get_insn(tb, i);

		code->opcodes[i] = opcode_of(insn);
		if (code->level == RECORD_KERNEL && stores_word(code->opcodes[i]))
			qemu_plugin_register_vcpu_mem_cb(insn, on_store, QEMU_PLUGIN_CB_NO_REGS,
							 QEMU_PLUGIN_MEM_W, NULL);
	}
	if (code->level == RECORD_USER || (levels & RECORD_KERNEL))
		record_block(tb, code);
	else
		watch_block(tb, code);
}

static void on_call(unsigned int index, void *unused);

static void on_translate(qemu_plugin_id_t id G_GNUC_UNUSED, struct qemu_plugin_tb *tb)
{
	struct qemu_plugin_insn *first = qemu_plugin_tb_get_insn(tb, 0);

	if (levels)
		instrument(tb);
	if (opcode_of(first) == RECORD_CALL)
		qemu_plugin_register_vcpu_insn_exec_cb(first, on_call, QEMU_PLUGIN_CB_R_REGS, NULL);
}

static void finish(void)
{
	for (int i = 0; i < cpu_count; i++) {
		struct cpu *cpu = cpus[i];

		if (!cpu)
			continue;
		if (cpu->code)
			append(cpu, *cpu->begun);
		cut(cpu, cpu->now);
		g_byte_array_unref(cpu->value);
		g_clear_pointer(&cpus[i], g_free);
	}
	g_hash_table_remove_all(execs);
	exec_count = 0;
	writer_close();
}

/* All vCPUs are stopped, all translations are gone, and so are our callbacks. */
static void on_reset(qemu_plugin_id_t id)
{
	levels = requested_levels;
	state = levels ? ON : OFF;
	if (levels)
		writer_begin();
	else
		finish();
	qemu_plugin_register_vcpu_tb_trans_cb(id, on_translate);
}

static bool accept_request(const struct record_request *request)
{
	if (request->magic != RECORD_MAGIC || !memchr(request->path, 0, sizeof(request->path)))
		return false;
	if (state == OFF && request->path[0]) {
		requested_levels = writer_open(request);
		token = request->token;
		return requested_levels;
	}
	if (state == ON && !request->path[0] && request->token == token) {
		requested_levels = 0;
		return true;
	}
	return false;
}

static void on_call(unsigned int index, void *unused G_GNUC_UNUSED)
{
	g_autoptr(GByteArray) request = g_byte_array_new();
	struct cpu *cpu = get_cpu(index);
	bool accepted;

	if (!qemu_plugin_read_memory_vaddr(read_register(cpu, X0), request,
					   sizeof(struct record_request)))
		return;
	g_mutex_lock(&lock);
	accepted = accept_request((const void *)request->data);
	if (accepted) {
		state = CHANGING;
		cpsr = cpu->registers[CPSR];
	}
	g_mutex_unlock(&lock);
	if (accepted)
		qemu_plugin_reset(plugin, on_reset);
}

QEMU_PLUGIN_EXPORT int qemu_plugin_install(qemu_plugin_id_t id, const qemu_info_t *info,
					   int argc, char **argv G_GNUC_UNUSED)
{
	if (argc || !info->system_emulation || strcmp(info->target_name, "aarch64")) {
		fprintf(stderr, "the recorder takes no arguments, and needs an AArch64 system\n");
		return -1;
	}
	plugin = id;
	cpu_count = info->system.max_vcpus;
	cpus = g_new0(struct cpu *, cpu_count);
	execs = g_hash_table_new(NULL, NULL);
	progress = qemu_plugin_scoreboard_new(CACHE_LINE);
	qemu_plugin_register_vcpu_tb_trans_cb(id, on_translate);
	return 0;
}
