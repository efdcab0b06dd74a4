/* SPDX-License-Identifier: GPL-2.0 */
/* A path leads from one tracer to a sink. It is found at open, and enabled for each slice. */
#ifndef CS_PATH_PATH_H
#define CS_PATH_PATH_H

#include "device/sink.h"
#include "device/source.h"

/* An ETF can be a link or a sink, but not both at once. The first path to come gets it. */
enum cs_priority {
	CS_PRIORITY_NORMAL,
	CS_PRIORITY_LOW,	/* but it yields while a path of high priority exists */
	CS_PRIORITY_HIGH,
};

/* A link on a path, with all that crossing it takes. */
struct cs_path_node {
	struct cs_device *link;
	int (*set_ports)(struct cs_device *csdev, unsigned int ports);
	unsigned int *paths;		/* the link's count for the port that the path uses */
	unsigned int port_bit;		/* that port, as a mask */
};

struct cs_path {
	struct cs_source *source;
	struct cs_config config;	/* of the tracer */
	bool traces_kernel;
	bool is_dense;			/* it has cycle counts, or every branch's address */
	bool has_steps;			/* see trace/steps.c */
	enum cs_priority priority;
	struct cs_sink *sink;
	unsigned int nr_nodes;
	struct cs_path_node nodes[] __counted_by(nr_nodes);	/* in the order of the flow */
};

/* find.c */
void cs_path_measure(const struct cs_source *source);
struct cs_sink *cs_path_default_sink(const struct cs_source *source);
struct cs_path *cs_path_create(struct cs_source *source, struct cs_sink *sink);
int cs_path_try_port(struct cs_path *path, unsigned int hop, unsigned int port);

/* path.c */
extern atomic_t cs_failed_flushes;
bool cs_path_keep(const struct cs_path *path, int delta);
bool cs_path_must_yield(const struct cs_path *path);
void cs_path_note_power_down(void);
int cs_path_enable(const struct cs_path *path);
void cs_path_disable(const struct cs_path *path);
unsigned int cs_path_failed_flushes(const struct cs_path *path);
void cs_path_note_failed_flush(const struct cs_path *path);

#endif
