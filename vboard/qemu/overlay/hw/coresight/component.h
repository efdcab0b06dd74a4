/*
 * Arm CoreSight: what all components share
 *
 * One lock, the system's, covers every component. Register accesses take it
 * inside the BQL, and a tracer takes it without the BQL to hand on its bytes.
 * Unless it says otherwise, each function and method here runs on a CPU's
 * thread and needs the system lock.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_CORESIGHT_COMPONENT_H
#define HW_CORESIGHT_COMPONENT_H

#include "hw/coresight/coresight.h"
#include "hw/registerfields.h"
#include "hw/sysbus.h"
#include "qemu/lockable.h"

#define TYPE_CS_COMPONENT "coresight-component"
#define TYPE_CS_CATU "coresight-catu"
#define TYPE_CS_CTCU "coresight-ctcu"
#define TYPE_CS_TNOC "coresight-tnoc"
#define TYPE_CS_CTI "coresight-cti"
#define TYPE_CS_ETB10 "coresight-etb10"
#define TYPE_CS_ETM "coresight-etm"
#define TYPE_CS_ETM3 "coresight-etm3"
#define TYPE_CS_FUNNEL "coresight-funnel"
#define TYPE_CS_PASSIVE "coresight-passive"
#define TYPE_CS_REPLICATOR "coresight-replicator"
#define TYPE_CS_TMC "coresight-tmc"
#define TYPE_CS_TPIU "coresight-tpiu"
#define TYPE_CS_TRACER "coresight-tracer"
#define TYPE_CS_TRBE "coresight-trbe"

OBJECT_DECLARE_TYPE(CSComponent, CSComponentClass, CS_COMPONENT)

#define CS_ROM "vboard,rom-table"

#define CS_BLOCK_SIZE 0x1000
#define CS_COMPONENT_ID 0xb105900d
#define CS_UNLOCK_KEY 0xc5acce55
#define CS_DESIGNER_ARM 0xbb

#define CS_DESIGNER_QUALCOMM 0xf0
#define CS_INPUTS 32
#define CS_OUTPUTS 2

/* Trace IDs from here on, and 0, belong to no source. */
#define CS_ID_RESERVED 0x70

/* Beside the outputs in a mask: the component stores the trace. */
#define CS_CAPTURES BIT(CS_OUTPUTS)

#define CS_CLAIM_DEBUGGER 1
#define CS_CLAIM_OS 2

typedef enum CSFault {
    CS_FAULT_DEBUGGER,
    CS_FAULT_FORBIDDEN,
    CS_FAULT_DEAD,
    CS_FAULT_OVERFLOW,
    CS_FAULT_STUCK_IDLE,
    CS_FAULT_STUCK_READY,
    CS_FAULT_STUCK_FLUSH,
    CS_FAULT_BUS_ERROR,
    CS_FAULT_ADDRESS_ERROR,
    CS_FAULT_ABORT,
    CS_FAULT_HANG,
    CS_FAULTS
} CSFault;

typedef struct CSCache CSCache;
typedef struct CSCluster CSCluster;
typedef struct CSRequester CSRequester;
typedef struct CSRomDomain CSRomDomain;
typedef struct CSSmmu CSSmmu;

struct CSSystem {
    QemuMutex lock;
    GPtrArray *components;
    GPtrArray *roms;            /* the first is at the top */
    GRand *junk;
    CSSmmu *smmu;
    CSCache *cache;
    CSRequester *requesters;    /* one for each CPU */

    unsigned access_time;       /* in nanoseconds, under -icount */
    bool complete_flush;        /* SoC-400 sinks flush as SoC-600's do */
    unsigned settle;            /* accesses for which a status bit lags */
    unsigned bandwidth;         /* of a tracer: bytes in 1000 cycles, or 0 */
    bool funnel_stall;          /* a closed port stalls; else it discards */
    unsigned irq_latency;       /* of a TRBE or an ETR, in nanoseconds */
    bool stalled;               /* some component waits for room */
    uint64_t transfers;
    uint32_t domains_off;       /* masks of SCMI IDs */
    uint32_t clocks_off;

    bool has_run;               /* so the next reset is a warm one */
    FILE *log;
    bool tolerate_mainline;
    bool expecting;             /* violations go to @expected instead */
    GString *expected;
    uint64_t violations;
    uint64_t tolerated;
};

typedef struct CSLink {
    CSComponent *peer;
    unsigned port;              /* the peer's */
    bool filtered;              /* an output that passes only @source */
    CSComponent *source;
} CSLink;

typedef struct CSIntegration {
    bool is_possible;
    bool is_on;
    bool was_on;                /* since the last reset */
    bool is_ready;
    uint8_t offered;            /* the ID of what waits at the input, or 0 */
} CSIntegration;

struct CSComponent {
    SysBusDevice parent_obj;

    CSComponentClass *class;
    CSSystem *system;
    MemoryRegion iomem;
    char *name;
    bool is_static;             /* it has no registers */
    bool anonymous;             /* its PIDRs and CIDRs read as zero */
    bool in_cpu;                /* it has system registers, and no lock */
    bool unclaimable;           /* it has no claim tags */
    bool soc600;                /* a SoC-600 part, so with no lock */
    bool coherent;              /* its DMA goes through the CPUs' caches */
    bool survives_reset;        /* of the CPUs: it is in the debug domain */
    bool fits_in_cluster;       /* parts of its kind are built into clusters */
    int node;                   /* while the machine is being built */
    unsigned inputs;
    unsigned outputs;
    bool asking;                /* for room downstream */
    bool flushing;              /* its inputs */
    bool awaits_core;           /* what cs_core_lags() last returned */
    CSLink in[CS_INPUTS];
    CSLink out[CS_OUTPUTS];

    uint32_t designer;
    uint32_t part;
    uint32_t revision;
    uint32_t devarch;
    uint32_t devid;
    uint32_t devtype;
    uint32_t authstatus;
    uint64_t devaff;

    uint32_t domain;            /* masks of SCMI IDs; 0 is always on */
    uint32_t bus_clock;
    uint32_t clocks;
    bool forgets_with_clock;
    uint64_t domain_losses;
    CSRomDomain *rom_domain;    /* or NULL */
    CSCluster *cluster;         /* with which it loses power, if any */
    uint64_t cluster_losses;
    unsigned possible_faults;   /* masks of CSFault */
    unsigned faults;

    bool locked;
    uint32_t claim;
    CSIntegration integration;
    GArray *posted;             /* writes that are on their way, or NULL */

    uint64_t reads;
    uint64_t writes;
    uint64_t bytes;
    uint64_t discarded;
    uint64_t overflows;
    GHashTable *tolerated;      /* the kinds already logged */
};

struct CSComponentClass {
    SysBusDeviceClass parent_class;

    /* Set the IDs, ports and sizes from @node. Runs once, with the BQL. */
    void (*configure)(CSComponent *c, const void *fdt, int node);
    /* Optional: find its peers, once all components exist. Likewise. */
    void (*connect)(CSComponent *c, const void *fdt);
    void (*reset)(CSComponent *c);

    /* Registers below the management ones. False: there is no such access. */
    bool (*read)(CSComponent *c, hwaddr offset, uint32_t *value);
    bool (*write)(CSComponent *c, hwaddr offset, uint32_t value);
    /* Optional: whether @offset has power, and whether it is 64 bits wide. */
    bool (*powered)(CSComponent *c, hwaddr offset);
    bool (*wide)(CSComponent *c, hwaddr offset);
    /* Optional: whether it lacks a register that others of its type have. */
    bool (*lacks)(CSComponent *c, hwaddr offset);
    /* Optional: whether an OS lock forbids an access to @offset now. */
    bool (*os_locked)(CSComponent *c, hwaddr offset);
    /* Optional: whether mainline writes @offset without unlocking. */
    bool (*mainline_skips_unlock)(hwaddr offset);
    /* Optional: whether that write starts it. Otherwise any write may. */
    bool (*starts)(hwaddr offset, uint32_t value);
    /* Optional: whether it is making or capturing trace. */
    bool (*running)(CSComponent *c);
    /* For a source: the ID under which it sends. */
    uint8_t (*trace_id)(CSComponent *c);
    /* Optional: a register access has ended, so time has passed. */
    void (*tick)(CSComponent *c);

    /* Optional: the outputs to which such bytes would go, or CS_CAPTURES. */
    unsigned (*route)(CSComponent *c, unsigned port, uint8_t id);
    /* How many bytes from source @id input @port can take now. */
    size_t (*room)(CSComponent *c, unsigned port, uint8_t id);
    /* Take bytes for which there is room. */
    void (*accept)(CSComponent *c, unsigned port, uint8_t id,
                   const uint8_t *data, size_t len);
    /* Send on all that is held here and upstream. False: not yet. */
    bool (*flush)(CSComponent *c);
    /* Optional: there may be room downstream again. */
    void (*retry)(CSComponent *c);

    /* Optional: describe the live state with cs_report(). */
    void (*describe)(CSComponent *c, GString *out);
};

/* component.c */

/* Return the value of a register whose reset value is unknown. */
uint32_t cs_junk(CSComponent *c);

/* From a tick: count one access off @delay, or return true if none is left. */
bool cs_settled(unsigned *delay);

/* Lock @c and clear its claim tags, as a reset or a loss of power does. */
void cs_reset_management(CSComponent *c);

/* Bring all of @c to its state after reset. */
void cs_reset(CSComponent *c);

/* Return the claim tags of @c, a debugger's among them. */
uint32_t cs_claim_tags(CSComponent *c);

/* Return the PIDR or CIDR at @offset of a part with these IDs, or else 0. */
uint32_t cs_read_id(hwaddr offset, uint32_t pid, uint32_t cid);

/* Access the @size bytes at @offset. A read lets time pass only if @ticks. */
uint64_t cs_read(CSComponent *c, hwaddr offset, unsigned size, bool ticks);
void cs_write(CSComponent *c, hwaddr offset, uint64_t value, unsigned size);

/* apb.c */

extern const MemoryRegionOps cs_apb_ops;

/* Have the CPUs report to @system. Runs once, with only the BQL. */
void cs_connect_cpus(CSSystem *system);

/* Count an access of this CPU to @c, and let its time pass. */
void cs_count_access(CSComponent *c, bool write);

/* Return whether this CPU has run both since its last access or exception. */
bool cs_after_dsb_and_isb(CSSystem *system);

#define CS_LAR 0xfb0
#define CS_LSR 0xfb4

/* Whether a write of this CPU that may let trace in has yet to reach @c. */
bool cs_awaits_write(CSComponent *c);

/* cache.c */

/* Give @system its caches. Runs once, with only the BQL. */
void cs_create_cache(CSSystem *system);

/* The callbacks of ARMTraceBus. They take the system lock themselves. */
void cs_cache_maintain(void *opaque, uint8_t *at, bool invalidates);
void cs_cache_map(void *opaque, uint64_t address, bool cacheable);

/* Leave in RAM only what has reached memory. Needs the BQL too. */
void cs_cache_lose(CSSystem *system);

/* Let @c access the memory behind the caches, for the bytes at @at in RAM. */
void cs_cache_bypass(CSComponent *c, uint8_t *at, uint8_t *data, size_t len,
                     bool write);

/* cluster.c */

/* Put the connected components in clusters. Runs once, with only the BQL. */
void cs_find_clusters(CSSystem *system, bool lose_power);

/* Return whether @c is in a cluster that has no power. */
bool cs_cluster_is_off(CSComponent *c);

/* ctcu.c */

/* Return whether @etr may take source @id, as it may unless it has a CTCU. */
bool cs_ctcu_passes(CSComponent *etr, uint8_t id);

/* cti.c */

/* Pulse the external outputs of the tracer @source in the mask @outputs. */
void cs_cti_raise(CSComponent *source, unsigned outputs);

/* integration.c */

/* Act on a write to ITCTRL. */
void cs_set_integration(CSComponent *c, bool on);

/* Access a register in that mode. False: @offset is no such register. */
bool cs_integration_read(CSComponent *c, hwaddr offset, uint32_t *value);
bool cs_integration_write(CSComponent *c, hwaddr offset, uint32_t value);

/* rom.c */

/* Return whether there is such a domain, and it has no power. */
bool cs_rom_domain_is_off(const CSRomDomain *d);

/* Drop all power requests. */
void cs_reset_roms(CSSystem *system);

/* Append the state of each power request to @out. */
void cs_describe_roms(CSSystem *system, GString *out);

/* supply.c */

/* Note the clocks and the domain of @node. Runs once, with only the BQL. */
void cs_configure_supply(CSComponent *c, const void *fdt, int node);

/* Return what the registers of @c need and lack, or NULL. */
const char *cs_registers_lack(CSComponent *c);

/* Return whether @c has all that it needs to take trace. */
bool cs_passes_trace(CSComponent *c);

/* Switch what has that SCMI ID. These also need the BQL. */
void cs_switch_domain(CSSystem *system, unsigned domain, bool on);
void cs_switch_clock(CSSystem *system, unsigned clock, bool on);

/* smmu.c */

/* Return the stream of @node at the SMMU, or -1. Needs no lock. */
int cs_fdt_stream(const void *fdt, int node);

/* Access memory for @c, within one 4 KiB page. False after a violation. */
bool cs_dma(CSComponent *c, int stream, uint64_t address, void *data,
            size_t len, bool write);

/* catu.c */

/* The same through the CATU @c. False if that answers with an error. */
bool cs_catu_dma(CSComponent *c, uint64_t address, void *data, size_t len,
                 bool write);

/* fault.c */

/* Return whether @c has @fault. Needs no lock. */
static inline bool cs_has_fault(CSComponent *c, CSFault fault)
{
    return qatomic_read(&c->faults) & BIT(fault);
}

/* Give @component the fault @name, or say in @out why not. Needs the BQL. */
bool cs_inject_fault(CSSystem *system, const char *component, const char *name,
                     GString *out);

/* End every fault. */
void cs_repair(CSSystem *system);

/* atb.c */

/* Return how many bytes from source @id output @port of @c can send now. */
size_t cs_room(CSComponent *c, unsigned port, uint8_t id);

/* Send bytes for which cs_room() has just found room. */
void cs_send(CSComponent *c, unsigned port, uint8_t id, const uint8_t *data,
             size_t len);

/*
 * Send as much as fits through output 0, and return how much that was. If any
 * is left, the retry method is called once there may be more room.
 */
size_t cs_offer(CSComponent *c, uint8_t id, const uint8_t *data, size_t len);

/* Report if trace from @source is lost until a write of this CPU arrives. */
void cs_check_route(CSComponent *source);

/* Flush whatever feeds input @port. False if trace is still held up there. */
bool cs_flush_input(CSComponent *c, unsigned port);

/*
 * Whether the sink @c has to put off its stop, because the host has kept a
 * traced core from an interrupt in user code. A real core would have taken it
 * long before, where TCG runs on to the end of its block. Sets c->awaits_core.
 */
bool cs_core_lags(CSComponent *c);

/* Let everything that waits for room try again. */
void cs_retry_stalled(CSSystem *system);

/* violation.c */

/* Report that software broke a rule of @c. */
void cs_violation(CSComponent *c, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The same for a rule that Linux's own driver breaks: it can be tolerated. */
void cs_mainline_violation(CSComponent *c, const char *format, ...)
    G_GNUC_PRINTF(2, 3);

/* An access to @name never ends, so a watchdog resets the board. */
void cs_hang(CSSystem *system, const char *name);

/* control.c */

/* Append the line "COMPONENT.@name VALUE" to @out. */
void cs_report(CSComponent *c, GString *out, const char *name,
               const char *format, ...) G_GNUC_PRINTF(4, 5);

/* fdt-graph.c */

/* Return a new static funnel that no node describes, named after @beside. */
CSComponent *cs_fdt_hidden_funnel(CSComponent *beside, const void *fdt);

/* Connect all the components. Runs once, with only the BQL. */
void cs_fdt_connect(CSSystem *system, const void *fdt);

/* Return the component whose node has @phandle, or NULL. Likewise. */
CSComponent *cs_fdt_component(CSSystem *system, const void *fdt,
                              uint32_t phandle);

/* fdt-rom.c */

/* Make the ROM tables, once the clusters are known. Likewise. */
void cs_fdt_create_roms(CSSystem *system, const void *fdt);

/* fdt.c: for configure methods */

/* Return the node of the CPU that the tracer @node is built into, or -1. */
int cs_fdt_traced_cpu(const void *fdt, int node);

/* Return how many bytes the RAM of the sink @node holds. */
uint32_t cs_fdt_ram_size(const void *fdt, int node);

/* Say what is wrong with @node, and exit. */
G_NORETURN void cs_fdt_error(const void *fdt, int node, const char *what);

#endif
