// SPDX-License-Identifier: GPL-2.0
/* Decoding a trial's trace with OpenCSD, and comparing it with what the workload executed. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "trial.h"

struct decoder {
	dcd_tree_handle_t tree;
	struct trial *trial;
	const struct workload *workload;
	ocsd_pe_context context;
	bool raw;
};

static void take_range(const struct decoder *decoder, uint64_t start, uint64_t end)
{
	const ocsd_pe_context *context = &decoder->context;
	struct trial *trial = decoder->trial;

	for (uint64_t at = start; at < end; at += INSTRUCTION_SIZE) {
		if (trial->matched == trial->decoded && trial->matched < trial->expected &&
		    decoder->workload->addresses[trial->matched] == at)
			trial->matched++;
		trial->decoded++;
	}
	trial->has_thread = trial->context == CONTEXT_EL2 ? context->vmid_valid :
							     context->ctxt_id_valid;
	trial->thread = trial->context == CONTEXT_EL2 ? context->vmid : context->context_id;
}

static ocsd_datapath_resp_t take_element(const void *data, const ocsd_trc_index_t index,
					 const uint8_t id, const ocsd_generic_trace_elem *element)
{
	struct decoder *decoder = (struct decoder *)data;

	(void)index;
	(void)id;
	if (element->elem_type == OCSD_GEN_TRC_ELEM_INSTR_RANGE)
		take_range(decoder, element->st_addr, element->en_addr);
	/* A context packet leaves out the IDs if they have not changed. */
	else if (element->elem_type == OCSD_GEN_TRC_ELEM_PE_CONTEXT &&
		 (element->context.ctxt_id_valid || element->context.vmid_valid))
		decoder->context = element->context;
	return OCSD_RESP_CONT;
}

static uint32_t read_code(const void *data, const ocsd_vaddr_t address,
			  const ocsd_mem_space_acc_t space, const uint32_t size, uint8_t *bytes)
{
	size_t count;

	(void)data;
	(void)space;
	if (address < (uintptr_t)workload_start || address >= (uintptr_t)workload_end)
		return 0;
	count = MIN(size, (uintptr_t)workload_end - address);
	memcpy(bytes, (const void *)(uintptr_t)address, count);
	return count;
}

/* Return a decoder that sees only the code of @workload, and counts in @trial. */
struct decoder *decoder_create(struct trial *trial, const struct workload *workload, bool raw)
{
	const struct component *source = route_component(&trial->route, 0);
	struct tracer tracer = tracer_read(format(DEVICES "/%s", source->name), source->cpu,
					   trial->context);
	struct decoder *decoder = allocate(1, sizeof(*decoder));

	tracer.id = trial->trace_id;
	decoder->trial = trial;
	decoder->workload = workload;
	decoder->raw = raw;
	decoder->tree = tree_of_elements(&tracer, raw, take_element, read_code, decoder);
	return decoder;
}

/* Decode one AUX record, as far as it makes sense. */
void decoder_feed(struct decoder *decoder, const uint8_t *data, size_t size)
{
	tree_reset(decoder->tree);
	if (tree_feed(decoder->tree, 0, data, decoder->raw ? size : size - size % FRAME_SIZE))
		tree_end(decoder->tree);
}

/* Undo decoder_create(). */
void decoder_destroy(struct decoder *decoder)
{
	tree_destroy(decoder->tree);
	free(decoder);
}
