// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A TCG plugin that records which instructions each thread executes. It knows
 * nothing of the trace model.
 *
 * This file takes the guest's requests. While no record runs, only the first
 * opcode of each new block is looked at.
 */

#include <stdio.h>

#include "code.h"
#include "follow.h"
#include "registers.h"
#include "tasks.h"
#include "writer.h"

QEMU_PLUGIN_EXPORT int qemu_plugin_version = QEMU_PLUGIN_VERSION;

static qemu_plugin_id_t plugin;

static GMutex lock;
static enum { OFF, CHANGING, ON } state;
static uint64_t token;
static unsigned int requested_levels;

static void on_call(unsigned int index, void *unused);

static void on_translate(qemu_plugin_id_t id G_GNUC_UNUSED, struct qemu_plugin_tb *tb)
{
	uint32_t opcode = code_opcode(tb, 0);

	follow_block(tb);
	if (opcode == RECORD_CALL || opcode == RECORD_CALL_A32)
		qemu_plugin_register_vcpu_insn_exec_cb(qemu_plugin_tb_get_insn(tb, 0), on_call,
						       QEMU_PLUGIN_CB_R_REGS, NULL);
}

/* QEMU keeps the code of each callback apart, and each kind of record needs its own. */
static void on_translate_user(qemu_plugin_id_t id, struct qemu_plugin_tb *tb)
{
	on_translate(id, tb);
}

static void on_translate_all(qemu_plugin_id_t id, struct qemu_plugin_tb *tb)
{
	on_translate(id, tb);
}

/* All vCPUs are stopped, and our callbacks are gone. */
static void on_reset(qemu_plugin_id_t id)
{
	state = requested_levels ? ON : OFF;
	if (state == ON) {
		follow_start(requested_levels);
		writer_begin();
	} else {
		follow_stop();
		writer_close();
	}
	qemu_plugin_register_vcpu_tb_trans_cb(id, requested_levels & RECORD_KERNEL ? on_translate_all :
						  requested_levels ? on_translate_user : on_translate);
}

static bool accept_request(unsigned int index, const struct record_request *request)
{
	if (request->magic != RECORD_MAGIC || !memchr(request->path, 0, sizeof(request->path)))
		return false;
	if (state == OFF && request->path[0]) {
		requested_levels = writer_open(request);
		token = request->token;
		registers_survey();
		tasks_expect(index, request->pid);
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
	bool accepted;

	if (!qemu_plugin_read_memory_vaddr(registers_argument(), request,
					   sizeof(struct record_request)))
		return;
	g_mutex_lock(&lock);
	accepted = accept_request(index, (const void *)request->data);
	if (accepted)
		state = CHANGING;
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
	follow_install(info->system.max_vcpus);
	qemu_plugin_register_vcpu_tb_trans_cb(id, on_translate);
	return 0;
}
