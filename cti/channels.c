// SPDX-License-Identifier: GPL-2.0
/* A CTI's files in sysfs, which have the names and the meanings of the in-tree driver's. */
#include <linux/pm_runtime.h>

#include "cti/cti.h"
#include "device/log.h"
#include "device/regs.h"

#define CTIDEVAFF(n)	(0xfa8 + 4 * (n))
#define CTIPIDR4	0xfd0

enum cti_file_id {
	ENABLE, POWERED, CTMID, NR_TRIGGER_CONS,
	INOUT_SEL, INEN, OUTEN, GATE, MUX, INTACK, APPSET, APPCLEAR, APPPULSE,
	TRIGIN_ATTACH, TRIGIN_DETACH, TRIGOUT_ATTACH, TRIGOUT_DETACH, TRIG_FILTER_ENABLE,
	TRIGOUT_FILTERED, CHAN_INUSE, CHAN_FREE, CHAN_XTRIGS_IN, CHAN_XTRIGS_OUT, CHAN_XTRIGS_RESET,
	/* These take the number of a channel. */
	CHAN_XTRIGS_SEL, CHAN_GATE_ENABLE, CHAN_GATE_DISABLE, CHAN_SET, CHAN_CLEAR, CHAN_PULSE,
};

struct cti_file {
	struct device_attribute attr;
	enum cti_file_id id;
};

static ssize_t cti_show_list(char *buf, unsigned long mask)
{
	return sysfs_emit(buf, "%*pbl\n", CTI_MAX_TRIGGERS, &mask);
}

static ssize_t cti_show_triggers(const struct cti *cti, enum cti_direction way, char *buf)
{
	int length = 0;

	for (unsigned int n = 0; n < cti->nr_triggers; n++)
		if (cti->settings.map[way][n] & BIT(cti->channel))
			length += sysfs_emit_at(buf, length, "%u ", n);
	return length + sysfs_emit_at(buf, length, "\n");
}

static ssize_t cti_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	enum cti_file_id id = container_of(attr, struct cti_file, attr)->id;
	struct cti *cti = to_cti(to_cs_device(dev));
	const struct cti_settings *now = &cti->settings;

	guard(mutex)(&cs_mutex);
	switch (id) {
	case ENABLE:
		return sysfs_emit(buf, "%d\n", cti->held);
	case POWERED:
		return sysfs_emit(buf, "%d\n", pm_runtime_active(dev->parent));
	case CTMID:
		return sysfs_emit(buf, "%u\n", cti->matrix);
	case NR_TRIGGER_CONS:
		return sysfs_emit(buf, "%u\n", cti->nr_connections);
	case INOUT_SEL:
		return sysfs_emit(buf, "%u\n", cti->trigger);
	case CHAN_XTRIGS_SEL:
		return sysfs_emit(buf, "%u\n", cti->channel);
	case TRIG_FILTER_ENABLE:
		return sysfs_emit(buf, "%u\n", cti->filters);
	case INEN:
	case OUTEN:
		return sysfs_emit(buf, "%#x\n", now->map[id == OUTEN][cti->trigger]);
	case GATE:
		return sysfs_emit(buf, "%#x\n", now->gate);
	case MUX:
		return sysfs_emit(buf, "%#x\n", now->asicctl);
	case APPSET:
		return sysfs_emit(buf, "%#x\n", now->appset);
	case CHAN_GATE_ENABLE:
		return cti_show_list(buf, now->gate);
	case TRIGOUT_FILTERED:
		return cti_show_list(buf, cti->filtered | cti->halting);
	case CHAN_INUSE:
		return cti_show_list(buf, cti_channels_used(cti, now));
	case CHAN_FREE:
		return cti_show_list(buf, ~cti_channels_used(cti, now) & cti_all_channels(cti));
	default:
		return cti_show_triggers(cti, id == CHAN_XTRIGS_OUT ? CTI_OUT : CTI_IN, buf);
	}
}

static int cti_refuse_range(const struct cti *cti, const char *what, u32 number, unsigned int count)
{
	return cs_refuse_for(&cti->csdev, -EINVAL, CS_INVALID, "%s has no %s %u: it has %u",
			     cti->csdev.name, what, number, count);
}

static int cti_attach(struct cti *cti, enum cti_file_id id, const char *text)
{
	enum cti_direction way = id >= TRIGOUT_ATTACH ? CTI_OUT : CTI_IN;
	bool attaches = id == TRIGIN_ATTACH || id == TRIGOUT_ATTACH;
	struct cti_settings next = cti->settings;
	u32 channel, trigger;

	if (sscanf(text, "%u %u", &channel, &trigger) != 2)
		return cs_refuse(-EINVAL, CS_INVALID, "give a channel and a trigger, as in 0 4");
	if (channel >= cti->nr_channels)
		return cti_refuse_range(cti, "channel", channel, cti->nr_channels);
	if (trigger >= cti->nr_triggers || !(cti->wired[way] & BIT(trigger)))
		return cs_refuse_for(&cti->csdev, -EINVAL, CS_INVALID,
				     "nothing is wired to %s %u of %s: see its triggers directories",
				     way == CTI_OUT ? "output" : "input", trigger, cti->csdev.name);
	if (id == TRIGOUT_ATTACH && cti->filters && cti->filtered & ~cti->halting & BIT(trigger))
		return cs_refuse_for(&cti->csdev, -EINVAL, CS_INVALID,
				     "the firmware filters output %u of %s: see trig_filter_enable",
				     trigger, cti->csdev.name);
	next.map[way][trigger] &= ~BIT(channel);
	next.map[way][trigger] |= attaches ? BIT(channel) : 0;
	return cti_change(cti, &next);
}

/* Each enable needs a disable, and pins the module meanwhile. */
static int cti_enable(struct cti *cti, bool on)
{
	int err;

	if (!on && !cti->enables)
		return 0;
	if (on && !try_module_get(THIS_MODULE))
		return -ENODEV;
	cti->enables += on ? 1 : -1;
	err = cti_change(cti, &cti->settings);
	if (on && err)
		cti->enables--;
	if (!on || err)
		module_put(THIS_MODULE);
	return err;
}

static int cti_pulse(struct cti *cti, u32 channels)
{
	struct cti_settings next = cti->settings;
	int err = cti_check_channels(cti, channels);

	next.appset &= ~channels;
	if (!err)
		err = cti_change(cti, &next);
	return err ? err : cti_write(cti, CTIAPPPULSE, channels);
}

static int cti_set(struct cti *cti, enum cti_file_id id, u32 value)
{
	u32 channels = (id >= CHAN_XTRIGS_SEL ? BIT(value) : value) & cti_all_channels(cti);
	struct cti_settings next = cti->settings;

	switch (id) {
	case ENABLE:
		return cti_enable(cti, value);
	case INOUT_SEL:
		if (value >= cti->nr_triggers)
			return cti_refuse_range(cti, "trigger", value, cti->nr_triggers);
		cti->trigger = value;
		return 0;
	case CHAN_XTRIGS_SEL:
		cti->channel = value;
		return 0;
	case TRIG_FILTER_ENABLE:
		cti->filters = !!value;
		return 0;
	case INTACK:
		return cti_write(cti, CTIINTACK, value);
	case APPPULSE:
	case CHAN_PULSE:
		return cti_pulse(cti, channels);
	case INEN:
	case OUTEN:
		next.map[id == OUTEN][cti->trigger] = channels;
		break;
	case GATE:
		next.gate = channels;
		break;
	case CHAN_GATE_ENABLE:
		next.gate |= channels;
		break;
	case CHAN_GATE_DISABLE:
		next.gate &= ~channels;
		break;
	case MUX:
		next.asicctl = value;
		break;
	case APPSET:
	case CHAN_SET:
		next.appset |= channels;
		break;
	case APPCLEAR:
	case CHAN_CLEAR:
		next.appset &= ~channels;
		break;
	default:
		next = (struct cti_settings){ .gate = cti_all_channels(cti) };
		cti->trigger = 0;
		cti->channel = 0;
	}
	return cti_change(cti, &next);
}

static ssize_t cti_store(struct device *dev, struct device_attribute *attr, const char *buf,
			 size_t count)
{
	enum cti_file_id id = container_of(attr, struct cti_file, attr)->id;
	struct cti *cti = to_cti(to_cs_device(dev));
	u32 value = 0;
	int err;

	guard(mutex)(&cs_mutex);
	if (id >= TRIGIN_ATTACH && id <= TRIGOUT_DETACH)
		err = cti_attach(cti, id, buf);
	else if (id != CHAN_XTRIGS_RESET && kstrtou32(buf, 0, &value))
		err = cs_refuse(-EINVAL, CS_INVALID, "%s takes a number", attr->attr.name);
	else if (id >= CHAN_XTRIGS_SEL && value >= cti->nr_channels)
		err = cti_refuse_range(cti, "channel", value, cti->nr_channels);
	else
		err = cti_set(cti, id, value);
	return err ? err : count;
}

#define CTI_FILE(_name, _mode, _id) \
	(&((struct cti_file){ __ATTR(_name, _mode, cti_show, cti_store), _id }).attr.attr)

static struct attribute *cti_attrs[] = {
	CTI_FILE(enable, 0644, ENABLE),
	CTI_FILE(powered, 0444, POWERED),
	CTI_FILE(ctmid, 0444, CTMID),
	CTI_FILE(nr_trigger_cons, 0444, NR_TRIGGER_CONS),
	NULL
};

static struct attribute *mgmt_attrs[] = {
	CS_REGISTER(devaff0, CTIDEVAFF(0)),
	CS_REGISTER(devaff1, CTIDEVAFF(1)),
	CS_REGISTER(authstatus, CS_AUTHSTATUS),
	CS_REGISTER(devarch, CS_DEVARCH),
	CS_REGISTER(devid, CS_DEVID),
	CS_REGISTER(devtype, CS_DEVTYPE),
	CS_REGISTER(pidr0, CS_PIDR(0)),
	CS_REGISTER(pidr1, CS_PIDR(1)),
	CS_REGISTER(pidr2, CS_PIDR(2)),
	CS_REGISTER(pidr3, CS_PIDR(3)),
	CS_REGISTER(pidr4, CTIPIDR4),
	NULL
};

static struct attribute *regs_attrs[] = {
	CTI_FILE(inout_sel, 0644, INOUT_SEL),
	CTI_FILE(inen, 0644, INEN),
	CTI_FILE(outen, 0644, OUTEN),
	CTI_FILE(gate, 0644, GATE),
	CTI_FILE(asicctl, 0644, MUX),
	CTI_FILE(intack, 0200, INTACK),
	CTI_FILE(appset, 0644, APPSET),
	CTI_FILE(appclear, 0200, APPCLEAR),
	CTI_FILE(apppulse, 0200, APPPULSE),
	CS_REGISTER(triginstatus, CTITRIGINSTATUS),
	CS_REGISTER(trigoutstatus, CTITRIGOUTSTATUS),
	CS_REGISTER(chinstatus, CTICHINSTATUS),
	CS_REGISTER(choutstatus, CTICHOUTSTATUS),
	NULL
};

static struct attribute *channels_attrs[] = {
	CTI_FILE(trigin_attach, 0200, TRIGIN_ATTACH),
	CTI_FILE(trigin_detach, 0200, TRIGIN_DETACH),
	CTI_FILE(trigout_attach, 0200, TRIGOUT_ATTACH),
	CTI_FILE(trigout_detach, 0200, TRIGOUT_DETACH),
	CTI_FILE(trig_filter_enable, 0644, TRIG_FILTER_ENABLE),
	CTI_FILE(trigout_filtered, 0444, TRIGOUT_FILTERED),
	CTI_FILE(chan_gate_enable, 0644, CHAN_GATE_ENABLE),
	CTI_FILE(chan_gate_disable, 0200, CHAN_GATE_DISABLE),
	CTI_FILE(chan_set, 0200, CHAN_SET),
	CTI_FILE(chan_clear, 0200, CHAN_CLEAR),
	CTI_FILE(chan_pulse, 0200, CHAN_PULSE),
	CTI_FILE(chan_inuse, 0444, CHAN_INUSE),
	CTI_FILE(chan_free, 0444, CHAN_FREE),
	CTI_FILE(chan_xtrigs_sel, 0644, CHAN_XTRIGS_SEL),
	CTI_FILE(chan_xtrigs_in, 0444, CHAN_XTRIGS_IN),
	CTI_FILE(chan_xtrigs_out, 0444, CHAN_XTRIGS_OUT),
	CTI_FILE(chan_xtrigs_reset, 0200, CHAN_XTRIGS_RESET),
	NULL
};

const struct attribute_group *const cti_groups[CTI_NR_GROUPS] = {
	&(const struct attribute_group){ .attrs = cti_attrs },
	&(const struct attribute_group){ .name = "mgmt", .attrs = mgmt_attrs },
	&(const struct attribute_group){ .name = "regs", .attrs = regs_attrs },
	&(const struct attribute_group){ .name = "channels", .attrs = channels_attrs },
};
