// SPDX-License-Identifier: GPL-2.0
/*
 * Memory for per-CPU sinks. A ring has one writer at a time, and so does a CPU. So there is one
 * block for each ring that needs any, up to one for each CPU, and a record borrows a block while
 * it is open. One thread thus costs one block, however many CPUs it may run on.
 */
#include <linux/vmalloc.h>

#include "device/log.h"
#include "trace/pool.h"

/* The rings that need a block. Under cs_mutex. */
static unsigned int nr_rings;

/* A free block begins with a pointer to the next. The lock is taken last. */
static DEFINE_RAW_SPINLOCK(pool_lock);
static void *free_blocks;

static void cs_pool_push(void *block)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&pool_lock, flags);
	*(void **)block = free_blocks;
	free_blocks = block;
	raw_spin_unlock_irqrestore(&pool_lock, flags);
}

static void *cs_pool_pop(void)
{
	unsigned long flags;
	void *block;

	raw_spin_lock_irqsave(&pool_lock, flags);
	block = free_blocks;
	free_blocks = *(void **)block;
	raw_spin_unlock_irqrestore(&pool_lock, flags);
	return block;
}

/* Provide for one more ring, or say why not. May sleep; needs cs_mutex. */
int cs_pool_get(void)
{
	void *block;

	lockdep_assert_held(&cs_mutex);
	if (nr_rings < num_possible_cpus()) {
		block = vzalloc(CS_PERCPU_MEMORY);
		if (!block)
			return cs_no_memory("a trace buffer's pages");
		cs_pool_push(block);
	}
	nr_rings++;
	return 0;
}

/* Undo cs_pool_get(), for a ring that has no open record. May sleep; needs cs_mutex. */
void cs_pool_put(void)
{
	lockdep_assert_held(&cs_mutex);
	if (--nr_rings < num_possible_cpus())
		vfree(cs_pool_pop());
}

/* Give @sink, which is stopped, memory for a ring that has been provided for. Interrupts off. */
void cs_pool_lend(struct cs_sink *sink)
{
	sink->memory = cs_pool_pop();
}

/* Undo cs_pool_lend(), once @sink has stopped and been drained. Interrupts off. */
void cs_pool_take_back(struct cs_sink *sink)
{
	cs_pool_push(sink->memory);
	sink->memory = NULL;
}
