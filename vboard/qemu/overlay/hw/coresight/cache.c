/*
 * Arm CoreSight: the CPUs' caches, as a bus master that is not coherent meets
 * them
 *
 * The caches are taken to hold every line for as long as they may. So the
 * guest's RAM stands for what the CPUs see, and this file keeps what is in the
 * memory behind. A line is dirty if a CPU has changed it since it was last
 * cleaned, or if it never was. A dirty line always ends up in memory, unless
 * a reset comes first. No cache holds a page that an AArch64 CPU has last
 * reached through a non-cacheable mapping.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "exec/cpu-common.h"
#include "hw/boards.h"
#include "qemu/bitmap.h"
#include "target/arm/trace-bus.h"
#include "component.h"

#define LINE ARM_TRACE_CACHE_LINE
#define LINES_IN_PAGE 64
#define PAGE (LINE * LINES_IN_PAGE)

typedef struct CacheLine {
    bool known;
    uint8_t cached[LINE];       /* what the CPUs saw when it was last cleaned */
    uint8_t memory[LINE];
} CacheLine;

struct CSCache {
    uint8_t *ram;
    size_t lines;
    unsigned long *uncached;    /* a bit for each page */
    CacheLine *pages[];
};

void cs_create_cache(CSSystem *system)
{
    size_t lines = current_machine->ram_size / LINE;

    system->cache = g_malloc0(sizeof(CSCache) + sizeof(CacheLine *) *
                              DIV_ROUND_UP(lines, LINES_IN_PAGE));
    system->cache->ram = memory_region_get_ram_ptr(current_machine->ram);
    system->cache->lines = lines;
    system->cache->uncached = bitmap_new(DIV_ROUND_UP(lines, LINES_IN_PAGE));
}

/* Return the line that is at @at in RAM, or NULL if no cache can hold it. */
static CacheLine *find_line(CSCache *cache, const uint8_t *at)
{
    size_t number = (size_t)(at - cache->ram) / LINE;
    CacheLine **page;

    if (number >= cache->lines ||
        test_bit(number / LINES_IN_PAGE, cache->uncached)) {
        return NULL;
    }
    page = &cache->pages[number / LINES_IN_PAGE];
    *page = *page ?: g_new0(CacheLine, LINES_IN_PAGE);
    return &(*page)[number % LINES_IN_PAGE];
}

/* Write @line, which is at @at, back if it is dirty. Return whether it was. */
static bool write_back(CacheLine *line, const uint8_t *at)
{
    if (line->known && !memcmp(line->cached, at, LINE)) {
        return false;
    }
    line->known = true;
    memcpy(line->cached, at, LINE);
    memcpy(line->memory, line->cached, LINE);
    return true;
}

void cs_cache_maintain(void *opaque, uint8_t *at, bool invalidates)
{
    CSSystem *system = opaque;
    CacheLine *line;

    QEMU_LOCK_GUARD(&system->lock);
    line = find_line(system->cache, at);
    if (line && !write_back(line, at) && invalidates &&
        memcmp(line->cached, line->memory, LINE)) {
        memcpy(line->cached, line->memory, LINE);
        memcpy(at, line->memory, LINE);
    }
}

void cs_cache_map(void *opaque, uint64_t address, bool cacheable)
{
    CSSystem *system = opaque;
    CSCache *cache = system->cache;
    uint64_t page = (address - current_machine->ram->addr) / PAGE;
    CacheLine *lines;

    if (page >= cache->lines / LINES_IN_PAGE ||
        test_bit(page, cache->uncached) != cacheable) {
        return;
    }
    QEMU_LOCK_GUARD(&system->lock);
    if (cacheable) {
        clear_bit(page, cache->uncached);
        return;
    }
    set_bit(page, cache->uncached);
    lines = g_steal_pointer(&cache->pages[page]);
    for (unsigned n = 0; lines && n < LINES_IN_PAGE; n++) {
        uint8_t *at = cache->ram + page * PAGE + n * LINE;

        if (!write_back(&lines[n], at)) {
            memcpy(at, lines[n].memory, LINE);
        }
    }
    g_free(lines);
}

/* Memory that nothing has ever reached holds zeros. */
void cs_cache_lose(CSSystem *system)
{
    CSCache *cache = system->cache;
    size_t pages = cache->lines / LINES_IN_PAGE, from = 0, to;

    while ((from = find_next_zero_bit(cache->uncached, pages, from)) < pages) {
        to = find_next_bit(cache->uncached, pages, from);
        ram_block_discard_range(current_machine->ram->ram_block, from * PAGE,
                                (to - from) * PAGE);
        from = to;
    }
    for (size_t page = 0; page < pages; page++) {
        CacheLine *lines = g_steal_pointer(&cache->pages[page]);

        for (unsigned n = 0; lines && n < LINES_IN_PAGE; n++) {
            memcpy(cache->ram + page * PAGE + n * LINE, lines[n].memory, LINE);
        }
        g_free(lines);
    }
}

/* A read does not tell a dirty line from one that a CPU wrote uncached. */
void cs_cache_bypass(CSComponent *c, uint8_t *at, uint8_t *data, size_t len,
                     bool write)
{
    for (size_t n; len; at += n, data += n, len -= n) {
        CacheLine *line = find_line(c->system->cache, at);
        size_t offset = (uintptr_t)at % LINE;

        n = MIN(len, LINE - offset);
        if (!line) {
            memcpy(write ? at : data, write ? data : at, n);
            continue;
        }
        if (!write) {
            bool clean = line->known &&
                         !memcmp(line->cached, at - offset, LINE);

            memcpy(data, clean ? line->memory + offset : at, n);
            continue;
        }
        if (write_back(line, at - offset)) {
            cs_mainline_violation(c, "DMA write to a line that is dirty in a "
                                  "cache");
        }
        memcpy(line->memory + offset, data, n);
    }
}
