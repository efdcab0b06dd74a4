/*
 * Arm CoreSight: links and sinks that lose power with a cluster of CPUs
 *
 * No device tree says which do. So on a board of several clusters, each funnel,
 * replicator, ETF and ETB that only one cluster feeds is taken to. A cluster is
 * off while all its CPUs are down, and none of its tracers holds power.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "tracer.h"

/* A cluster's CPUs differ only in the lowest level of their affinity. */
#define AFF0_BITS 8

struct CSCluster {
    uint64_t affinity;
    GPtrArray *tracers;
    GPtrArray *components;
};

static bool others_are_down(CSCluster *cluster, CSTracer *but)
{
    for (unsigned i = 0; i < cluster->tracers->len; i++) {
        CSTracer *t = g_ptr_array_index(cluster->tracers, i);

        if (t == but ? tracer_asks_for_power(t)
                     : tracer_asks_for_power(t) ||
                       arm_trace_cpu_is_on(t->cpu)) {
            return false;
        }
    }
    return true;
}

bool cs_cluster_is_off(CSComponent *c)
{
    return c->cluster && others_are_down(c->cluster, NULL);
}

void tracer_leave_cluster(CSTracer *s)
{
    GPtrArray *components = s->cluster->components;

    if (!components->len || !others_are_down(s->cluster, s)) {
        return;
    }
    for (unsigned i = 0; i < components->len; i++) {
        CSComponent *c = g_ptr_array_index(components, i);

        c->cluster_losses++;
        cs_reset(c);
    }
}

static CSCluster *join(GPtrArray *clusters, CSTracer *t)
{
    uint64_t affinity = arm_trace_affinity(t->cpu) >> AFF0_BITS;
    CSCluster *cluster = NULL;

    for (unsigned i = 0; i < clusters->len && !cluster; i++) {
        cluster = g_ptr_array_index(clusters, i);
        cluster = cluster->affinity == affinity ? cluster : NULL;
    }
    if (!cluster) {
        cluster = g_new(CSCluster, 1);
        *cluster = (CSCluster) {
            affinity, g_ptr_array_new(), g_ptr_array_new(),
        };
        g_ptr_array_add(clusters, cluster);
    }
    g_ptr_array_add(cluster->tracers, t);
    return cluster;
}

/* Add the cluster of each tracer upstream of @c to the set @feeders. */
static void find_feeders(CSComponent *c, GHashTable *seen, GHashTable *feeders)
{
    if (!c || !g_hash_table_add(seen, c)) {
        return;
    }
    if (object_dynamic_cast(OBJECT(c), TYPE_CS_TRACER)) {
        g_hash_table_add(feeders, tracer(c)->cluster);
    }
    for (unsigned port = 0; port < c->inputs; port++) {
        find_feeders(c->in[port].peer, seen, feeders);
    }
}

static void place(CSComponent *c)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) feeders = g_hash_table_new(NULL, NULL);
    g_autoptr(GList) found = NULL;

    find_feeders(c, seen, feeders);
    found = g_hash_table_get_keys(feeders);
    if (found && !found->next) {
        c->cluster = found->data;
        g_ptr_array_add(c->cluster->components, c);
    }
}

void cs_find_clusters(CSSystem *system, bool lose_power)
{
    g_autoptr(GPtrArray) clusters = g_ptr_array_new();

    for (unsigned i = 0; i < system->components->len; i++) {
        CSComponent *c = g_ptr_array_index(system->components, i);

        if (object_dynamic_cast(OBJECT(c), TYPE_CS_TRACER)) {
            tracer(c)->cluster = join(clusters, tracer(c));
        }
    }
    for (unsigned i = 0; lose_power && i < system->components->len; i++) {
        CSComponent *c = g_ptr_array_index(system->components, i);

        if (clusters->len > 1 && c->fits_in_cluster && !c->is_static) {
            place(c);
        }
    }
}
