// SPDX-License-Identifier: GPL-2.0
/* Describing a tracer to OpenCSD. Any thread may call these functions, each with its own tree. */
#include <pthread.h>

#include "tracer.h"

#define TRCDEVARCH_ARCHID	0xffff
#define ARCHID_ETE		0x5a13

#define TRCDEVARCH_REVISION(devarch)	((devarch) >> 16 & 0xf)
#define TRCIDR1_VERSION(major, minor)	((major) << 8 | (minor) << 4)

#define ETMIDR_MAJOR(idr)	((idr) >> 8 & 0xf)
#define MAJOR_PTM		3

/* OpenCSD keeps one list of trees and one of protocols. */
static pthread_mutex_t lists = PTHREAD_MUTEX_INITIALIZER;

/* Return the tracer in that @directory of sysfs, with no option but @context. */
struct tracer tracer_read(const char *directory, uint32_t cpu, enum context context)
{
	static const char *const files[MAX_REGISTERS] = {
		[ETM4_IDR0] = "trcidr/trcidr0",
		[ETM4_IDR1] = "trcidr/trcidr1",
		[ETM4_IDR2] = "trcidr/trcidr2",
		[ETM4_IDR8] = "trcidr/trcidr8",
		[ETM4_AUTHSTATUS] = "mgmt/trcauthstatus",
		[ETE_DEVARCH] = "mgmt/trcdevarch",
	};
	static const uint32_t configr[] = {
		[CONTEXT_EL1] = TRCCONFIGR_CID,
		[CONTEXT_EL2] = TRCCONFIGR_VMID | TRCCONFIGR_VMIDOPT,
	};
	struct tracer tracer = { .cpu = cpu, .id = LEGACY_TRACE_ID(cpu) };
	uint32_t *registers = tracer.registers;

	registers[ETM4_TRACEIDR] = tracer.id;
	if (exists("%s/mgmt/etmidr", directory)) {
		tracer.protocol = PROTOCOL_ETM3;
		registers[ETM3_CCER] = read_number("%s/mgmt/etmccer", directory);
		registers[ETM3_IDR] = read_number("%s/mgmt/etmidr", directory);
		return tracer;
	}
	registers[ETM4_CONFIGR] = configr[context];
	for (size_t i = ETM4_IDR0; i < MAX_REGISTERS; i++)
		registers[i] = read_number("%s/%s", directory, files[i]);
	tracer.protocol = (registers[ETE_DEVARCH] & TRCDEVARCH_ARCHID) == ARCHID_ETE ?
			  PROTOCOL_ETE : PROTOCOL_ETM4;
	return tracer;
}

/* Return where the trace has the thread's ID. A 32-bit kernel's context ID is not one. */
enum context tracer_context(const struct tracer *tracer)
{
	uint32_t configr = tracer->protocol == PROTOCOL_ETM3 ? 0 : tracer->registers[ETM4_CONFIGR];

	if (configr & TRCCONFIGR_VMID && configr & TRCCONFIGR_VMIDOPT)
		return CONTEXT_EL2;
	return configr & TRCCONFIGR_CID ? CONTEXT_EL1 : CONTEXT_NONE;
}

/* Return whether @tracer is an ETMv3, and not a PTM. */
bool tracer_is_etm3(const struct tracer *tracer)
{
	return tracer->protocol == PROTOCOL_ETM3 &&
	       ETMIDR_MAJOR(tracer->registers[ETM3_IDR]) != MAJOR_PTM;
}

static ocsd_err_t add_etm3(dcd_tree_handle_t tree, const struct tracer *tracer, int flags,
			   uint8_t *id)
{
	ocsd_etmv3_cfg etm = {
		.reg_ctrl = tracer->registers[ETM3_ETMCR],
		.reg_idr = tracer->registers[ETM3_IDR],
		.reg_ccer = tracer->registers[ETM3_CCER],
		.reg_trc_id = *id,
		.arch_ver = ARCH_V7,
		.core_prof = profile_CortexA,
	};
	ocsd_ptm_cfg ptm = {
		.reg_ctrl = etm.reg_ctrl,
		.reg_idr = etm.reg_idr,
		.reg_ccer = etm.reg_ccer,
		.reg_trc_id = *id,
		.arch_ver = ARCH_V7,
		.core_prof = profile_CortexA,
	};

	if (!tracer_is_etm3(tracer))
		return ocsd_dt_create_decoder(tree, OCSD_BUILTIN_DCD_PTM, flags, &ptm, id);
	return ocsd_dt_create_decoder(tree, OCSD_BUILTIN_DCD_ETMV3, flags, &etm, id);
}

static ocsd_err_t add_etm4(dcd_tree_handle_t tree, const struct tracer *tracer, int flags,
			   uint8_t *id)
{
	ocsd_etmv4_cfg etm = {
		.reg_configr = tracer->registers[ETM4_CONFIGR],
		.reg_traceidr = *id,
		.reg_idr0 = tracer->registers[ETM4_IDR0],
		.reg_idr1 = tracer->registers[ETM4_IDR1],
		.reg_idr2 = tracer->registers[ETM4_IDR2],
		.reg_idr8 = tracer->registers[ETM4_IDR8],
		.arch_ver = ARCH_V8,
		.core_prof = profile_CortexA,
	};
	ocsd_ete_cfg ete = {
		.reg_configr = etm.reg_configr,
		.reg_traceidr = *id,
		.reg_idr0 = etm.reg_idr0,
		.reg_idr1 = etm.reg_idr1,
		.reg_idr2 = etm.reg_idr2,
		.reg_idr8 = etm.reg_idr8,
		.reg_devarch = tracer->registers[ETE_DEVARCH],
		.arch_ver = ARCH_AA64,
		.core_prof = profile_CortexA,
	};

	if (tracer->protocol == PROTOCOL_ETE && flags == OCSD_CREATE_FLG_FULL_DECODER)
		return ocsd_dt_create_decoder(tree, OCSD_BUILTIN_DCD_ETE, flags, &ete, id);
	/* The C API gives no packets of an ETE, but ETMv4's parser takes version 5 for one. */
	if (tracer->protocol == PROTOCOL_ETE)
		etm.reg_idr1 = TRCIDR1_VERSION(5, TRCDEVARCH_REVISION(ete.reg_devarch));
	return ocsd_dt_create_decoder(tree, OCSD_BUILTIN_DCD_ETMV4I, flags, &etm, id);
}

static void require(ocsd_err_t error, const struct tracer *tracer)
{
	char text[256];

	if (error == OCSD_OK)
		return;
	ocsd_err_str(error, text, sizeof(text));
	die("OpenCSD does not take the tracer of CPU%u: %s", tracer->cpu, text);
}

/* Raw trace has no ID, but a decoder needs one. */
static dcd_tree_handle_t create(const struct tracer *tracer, bool is_raw, int flags, uint8_t *id)
{
	dcd_tree_handle_t tree;

	*id = is_raw ? 1 : tracer->id;
	pthread_mutex_lock(&lists);
	/* The logger is shared too, and keeps nothing at this level. */
	ocsd_def_errlog_init(OCSD_ERR_SEV_NONE, 0);
	tree = ocsd_create_dcd_tree(is_raw ? OCSD_TRC_SRC_SINGLE : OCSD_TRC_SRC_FRAME_FORMATTED,
				    OCSD_DFRMTR_FRAME_MEM_ALIGN | OCSD_DFRMTR_RESET_ON_4X_FSYNC);
	if (!tree)
		require(OCSD_ERR_MEM, tracer);
	require((tracer->protocol == PROTOCOL_ETM3 ? add_etm3 : add_etm4)(tree, tracer, flags, id),
		tracer);
	pthread_mutex_unlock(&lists);
	return tree;
}

/* Return a tree that calls @take for each packet. It ends the program if it cannot. */
dcd_tree_handle_t tree_of_packets(const struct tracer *tracer, bool is_raw, FnDefPktDataIn take,
				  void *data)
{
	uint8_t id;
	dcd_tree_handle_t tree = create(tracer, is_raw, OCSD_CREATE_FLG_PACKET_PROC, &id);

	require(ocsd_dt_attach_packet_callback(tree, id, OCSD_C_API_CB_PKT_SINK, take, data),
		tracer);
	return tree;
}

/* The same with the full decoder, which gets its code from @read. */
dcd_tree_handle_t tree_of_elements(const struct tracer *tracer, bool is_raw, FnTraceElemIn take,
				   Fn_MemAcc_CB read, void *data)
{
	uint8_t id;
	dcd_tree_handle_t tree = create(tracer, is_raw, OCSD_CREATE_FLG_FULL_DECODER, &id);

	require(ocsd_dt_set_gen_elem_outfn(tree, take, data), tracer);
	require(ocsd_dt_add_callback_mem_acc(tree, 0, UINT64_MAX, OCSD_MEM_SPACE_ANY, read, data),
		tracer);
	return tree;
}

/* Let @watch see each packet too, of a @tree of elements for trace in frames. */
void tree_watch(dcd_tree_handle_t tree, const struct tracer *tracer, FnDefPktDataMon watch,
		void *data)
{
	require(ocsd_dt_attach_packet_callback(tree, tracer->id, OCSD_C_API_CB_PKT_MON, watch,
					       data),
		tracer);
}

/* Begin an AUX record. Each has its own synchronisation. */
void tree_reset(dcd_tree_handle_t tree)
{
	ocsd_dt_process_data(tree, OCSD_OP_RESET, 0, 0, NULL, NULL);
}

/* Decode the bytes from @offset of the record. Returns false if the rest cannot be decoded. */
bool tree_feed(dcd_tree_handle_t tree, size_t offset, const uint8_t *bytes, size_t size)
{
	uint32_t used;

	for (size_t at = 0; at < size; at += used) {
		ocsd_datapath_resp_t response;

		used = 0;
		response = ocsd_dt_process_data(tree, OCSD_OP_DATA, offset + at, size - at,
						bytes + at, &used);
		if (!OCSD_DATA_RESP_IS_CONT(response) || !used)
			return false;
	}
	return true;
}

/* End the record, so that the decoder gives up what it holds. */
void tree_end(dcd_tree_handle_t tree)
{
	ocsd_dt_process_data(tree, OCSD_OP_EOT, 0, 0, NULL, NULL);
}

/* Free @tree, which may be NULL. */
void tree_destroy(dcd_tree_handle_t tree)
{
	pthread_mutex_lock(&lists);
	if (tree)
		ocsd_destroy_dcd_tree(tree);
	pthread_mutex_unlock(&lists);
}
