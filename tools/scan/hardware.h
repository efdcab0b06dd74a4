/* SPDX-License-Identifier: GPL-2.0 */
/* What a scan does with each kind of block. */
#ifndef SCAN_HARDWARE_H
#define SCAN_HARDWARE_H

#include "scan/access.h"

enum table { NO_TABLE, CLASS_1, CLASS_9, REQUESTER };

/* identify.c */
bool identify(struct block *block, enum table *table);

/* rom.c */
void walk_table(uint64_t address);
void drop_power_requests(void);

/* tracers.c */
bool run_on(int cpu);
void take_tracer(struct block *tracer);
void find_cpu(struct block *tracer);
void start_tracer(struct block *tracer, unsigned int id);
void run_workload(void);
void stop_tracer(struct block *tracer);
void wait_for_tracer(struct block *tracer);
void release_tracer(struct block *tracer);

/* links.c */
void take_link(struct block *link);
void set_link(struct block *link, unsigned int ports);
void release_link(struct block *link);

/* sinks.c */
void take_sink(struct block *sink);
void start_integration(struct block *sink);
void set_sink(struct block *sink, enum role role);
void wait_for_sink(struct block *sink);
bool sink_has_seen(struct block *sink, unsigned int id);
void release_sink(struct block *sink);

/* dma.c */
void find_dma_paths(void);

/* trial.c */
void drain_all(void);

#endif
