// SPDX-License-Identifier: GPL-2.0
/* OpenCSD's deformatter, with a decoder on every ID that only keeps the bytes. */

#include <opencsd/c_api/opencsd_c_api.h>
#include <stdlib.h>

#include "unit.h"

#define NAME "BYTES"

static struct bytes *output;
static u8 ids[CS_NR_IDS];

static ocsd_datapath_resp_t keep(const void *id, const ocsd_datapath_op_t operation,
				 const ocsd_trc_index_t index, const u32 size, const u8 *data,
				 u32 *used)
{
	(void)index;
	if (operation == OCSD_OP_DATA) {
		append(&output[*(const u8 *)id], data, size);
		*used = size;
	}
	return OCSD_RESP_CONT;
}

static void ignore_flags(const void *id, const int flags)
{
	(void)id, (void)flags;
}

static ocsd_err_t id_of(const void *config, u8 *id)
{
	*id = *(const u8 *)config;
	return OCSD_OK;
}

static ocsd_err_t create(const int flags, const void *config, const ocsd_extern_dcd_cb_fns *library,
			 ocsd_extern_dcd_inst_t *decoder)
{
	(void)flags, (void)library;
	decoder->fn_data_in = keep;
	decoder->fn_update_pkt_mon = ignore_flags;
	decoder->decoder_handle = (void *)config;
	decoder->p_decoder_name = NAME;
	return id_of(config, &decoder->cs_id);
}

static ocsd_err_t destroy(const void *id)
{
	(void)id;
	return OCSD_OK;
}

/* It is set up as perf's is. */
static dcd_tree_handle_t make_tree(void)
{
	static ocsd_extern_dcd_fact_t factory = {
		.createDecoder = create,
		.destroyDecoder = destroy,
		.csidFromConfig = id_of,
	};
	dcd_tree_handle_t tree = ocsd_create_dcd_tree(OCSD_TRC_SRC_FRAME_FORMATTED,
						      OCSD_DFRMTR_FRAME_MEM_ALIGN |
						      OCSD_DFRMTR_RESET_ON_4X_FSYNC);

	CHECK(tree && ocsd_register_custom_decoder(NAME, &factory) == OCSD_OK);
	for (u8 id = 1; id < 0x70; id++) {
		ids[id] = id;
		CHECK(ocsd_dt_create_decoder(tree, NAME, OCSD_CREATE_FLG_PACKET_PROC, &ids[id],
					     &ids[0]) == OCSD_OK);
	}
	return tree;
}

void deformat(const u8 *frames, size_t size, struct bytes sources[CS_NR_IDS])
{
	static dcd_tree_handle_t tree;
	u32 used = 0;

	tree = tree ?: make_tree();
	output = sources;
	memset(sources, 0, CS_NR_IDS * sizeof(*sources));
	ocsd_dt_process_data(tree, OCSD_OP_RESET, 0, 0, NULL, NULL);
	if (size)
		CHECK(ocsd_dt_process_data(tree, OCSD_OP_DATA, 0, size, frames, &used) ==
		      OCSD_RESP_CONT);
	CHECK(used == size);
}

void free_sources(struct bytes sources[CS_NR_IDS])
{
	for (int id = 0; id < CS_NR_IDS; id++)
		free(sources[id].at);
}
