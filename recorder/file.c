// SPDX-License-Identifier: GPL-2.0
/* The flight recorder's device: reading gives the region, and ioctls start and stop a run. */
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/security.h>
#include <linux/uaccess.h>
#include <asm/virt.h>

#include "device/log.h"
#include "recorder/module.h"
#include "recorder/recorder.h"

/* After a sudden reset the trace is good only up to its last synchronisation. */
#define SYNC_PERIOD		1024
#define TIMESTAMP_INTERVAL	256

/* Keeps runs apart. Taken before the CPU hotplug lock and cs_mutex. */
static DEFINE_MUTEX(run_mutex);

static void cs_recorder_let_go(void)
{
	cs_recorder_forget();
	if (cs_recorder.buffer)
		cs_buffer_destroy(cs_recorder.buffer);
	cs_session_put_powered(cs_recorder.session);
	cs_recorder.buffer = NULL;
	cs_recorder.session = NULL;
}

static void cs_recorder_stop(void)
{
	lockdep_assert_held(&run_mutex);
	if (!cs_recorder.session)
		return;
	cs_recorder_halt();
	cs_crash_unwatch();
	cs_code_forget();
	cs_recorder_let_go();
}

static void cs_recorder_after_oops(struct work_struct *work)
{
	guard(mutex)(&run_mutex);
	if (cs_recorder.session && cs_recorder_has_ended()) {
		cs_recorder_stop();
		pr_notice("the flight recorder has stopped at the oops: see cs-etm recorder show\n");
	}
}

static DECLARE_WORK(oops_work, cs_recorder_after_oops);

static int cs_recorder_take_hardware(u32 sink_id)
{
	const struct cs_ring any_ring = { .mode = CS_MODE_OVERWRITE };
	bool at_el2 = is_kernel_in_hyp_mode(), has_pids = IS_ENABLED(CONFIG_PID_IN_CONTEXTIDR);
	const struct cs_session_params params = {
		.cpu = -1,
		.sink_id = sink_id,
		.in_background = true,
		.options = {
			.are_hints = true,
			.el1 = !at_el2,
			.el2 = at_el2,
			.contextid_el1 = has_pids && !at_el2,
			.contextid_el2 = has_pids && at_el2,
			.timestamps = true,
			.timestamp_interval = TIMESTAMP_INTERVAL,
			.sync_period = SYNC_PERIOD,
		},
	};
	struct cs_session *session = cs_session_create_powered(&params);
	int err;

	if (IS_ERR(session))
		return PTR_ERR(session);
	cs_recorder.session = session;
	cs_recorder.buffer = cs_buffer_create(session, &any_ring, NULL);
	err = cs_recorder.buffer ? cs_recorder_plan() : -ENOMEM;
	if (err)
		cs_recorder_let_go();
	return err;
}

static int cs_recorder_start(struct cs_recorder_start *request)
{
	int err;

	guard(mutex)(&run_mutex);
	if (!cs_region.memory)
		return cs_refuse(-ENODEV, CS_UNSUPPORTED, "the recorder has no reserved region");
	if (cs_recorder.session && !cs_recorder_has_ended())
		return -EALREADY;
	cs_recorder_stop();
	if (!request->discards && cs_evidence_exists())
		return cs_refuse(-EEXIST, CS_INVALID, "the region has the trace of a crash");
	err = cs_code_check(request);
	if (!err)
		err = cs_recorder_take_hardware(request->sink_id);
	if (err)
		return err;

	cs_evidence_withdraw();
	atomic_set(&cs_recorder.endings, 0);
	cs_recorder_lay_out(request->text);
	/* Watching patches the kernel, so it comes before the code is saved. */
	err = cs_crash_watch(&oops_work);
	if (!err)
		err = cs_code_save(request);
	if (err) {
		cs_region_write_end(CS_CRASH_STOP, "", 0);
		cs_recorder_stop();
		return err;
	}
	cs_recorder_run();
	return 0;
}

static long cs_recorder_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	struct cs_recorder_status status = { cs_region.address, cs_region.size };
	void __user *user = (void __user *)argument;
	struct cs_recorder_start request;
	int err;

	switch (command) {
	case CS_RECORDER_STATUS:
		scoped_guard(mutex, &run_mutex)
			status.is_running = cs_recorder.session && !cs_recorder_has_ended();
		status.knows_reserve_mem = CS_HAVE_RESERVE_MEM;
		return copy_to_user(user, &status, sizeof(status)) ? -EFAULT : 0;
	case CS_RECORDER_START:
		if (copy_from_user(&request, user, sizeof(request)))
			return -EFAULT;
		err = cs_recorder_start(&request);
		if (err)
			return err;
		return copy_to_user(user, &request, sizeof(request)) ? -EFAULT : 0;
	case CS_RECORDER_STOP:
		scoped_guard(mutex, &run_mutex)
			cs_recorder_stop();
		return 0;
	default:
		return -ENOTTY;
	}
}

static ssize_t cs_recorder_read(struct file *file, char __user *buf, size_t count, loff_t *ppos)
{
	return simple_read_from_buffer(buf, min_t(size_t, count, SZ_1M), ppos, cs_region.memory,
				       cs_region.size);
}

/* The region has the kernel's code and its addresses, so the rules are those of /proc/kcore. */
static int cs_recorder_open(struct inode *inode, struct file *file)
{
	return capable(CAP_SYS_RAWIO) ? security_locked_down(LOCKDOWN_KCORE) : -EPERM;
}

static const struct file_operations cs_recorder_fops = {
	.owner = THIS_MODULE,
	.open = cs_recorder_open,
	.read = cs_recorder_read,
	.llseek = default_llseek,
	.unlocked_ioctl = cs_recorder_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = CS_RECORDER_DEVICE,
	.fops = &cs_recorder_fops,
	.mode = 0600,
};

/* Called at load, before any driver is registered. */
int cs_recorder_init(void)
{
	int err = cs_recorder_init_cpus();

	if (err)
		return err;
	cs_region_map();
	err = cs_evidence_init();
	if (err)
		goto unmap;
	err = misc_register(&device);
	if (!err)
		return 0;
	cs_evidence_exit();
unmap:
	cs_region_unmap();
	return err;
}

/* Undo cs_recorder_init(). A run keeps the module loaded, so there is none. */
void cs_recorder_exit(void)
{
	misc_deregister(&device);
	flush_work(&oops_work);
	cs_evidence_exit();
	cs_region_unmap();
}
