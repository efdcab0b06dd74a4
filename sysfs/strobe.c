// SPDX-License-Identifier: GPL-2.0
/* The directory cs-syscfg in configfs, with the files that Arm's AutoFDO tutorial uses. */
#include <linux/configfs.h>
#include <linux/module.h>

#include "device/log.h"
#include "sysfs/strobe.h"

#define PRESET_WINDOW	5000

static const u16 preset_periods[CS_NR_PRESETS] = { 2, 4, 8, 16, 64, 128, 512, 1024, 4096 };

/* Each is read and written whole. */
static u16 window = PRESET_WINDOW, period = 10000;
static u16 sysfs_preset, sysfs_strobes;

/* Give @options the strobe of @preset, or with 0 the one that users can set. Any context. */
void cs_strobe_get(unsigned int preset, struct cs_options *options)
{
	options->strobe_window = preset ? PRESET_WINDOW : READ_ONCE(window);
	options->strobe_period = preset ? preset_periods[preset - 1] : READ_ONCE(period);
}

/* Give @options the strobe that sysfs sessions are to have, if there is one. Any context. */
void cs_strobe_for_sysfs(struct cs_options *options)
{
	if (READ_ONCE(sysfs_strobes))
		cs_strobe_get(READ_ONCE(sysfs_preset), options);
}

/*
 * Distributions make configfs a module. modprobe loads that first, and insmod, which does not,
 * leaves these NULL. The driver then works without the directory.
 */
#pragma weak config_group_init_type_name
#pragma weak configfs_register_subsystem
#pragma weak configfs_unregister_subsystem

static int (*register_subsystem)(struct configfs_subsystem *) = configfs_register_subsystem;

enum { ROOT, CONFIGURATIONS, AUTOFDO, FEATURES, STROBING, PARAMS, WINDOW, PERIOD, FIRST_PRESET };

static struct configfs_subsystem subsystem;
static struct config_group groups[FIRST_PRESET + CS_NR_PRESETS];

static int cs_strobe_set(u16 *setting, const char *name, const char *text, u16 least, u16 most)
{
	u16 value;

	if (kstrtou16(text, 0, &value) || value < least || value > most)
		return cs_refuse(-EINVAL, CS_INVALID, "%s takes a number from %u to %u", name,
				 least,
				 most);
	WRITE_ONCE(*setting, value);
	return 0;
}

static ssize_t cs_value_show(struct config_item *item, char *page)
{
	return sprintf(page, "0x%x\n",
		       READ_ONCE(*(item == &groups[WINDOW].cg_item ? &window : &period)));
}

static ssize_t cs_value_store(struct config_item *item, const char *page, size_t count)
{
	int err = item == &groups[WINDOW].cg_item ?
		  cs_strobe_set(&window, "window", page, 1, U16_MAX) :
		  cs_strobe_set(&period, "period", page, 2, U16_MAX);

	return err ? err : count;
}
CONFIGFS_ATTR(cs_, value);

static ssize_t cs_enable_show(struct config_item *item, char *page)
{
	return sprintf(page, "%u\n", READ_ONCE(sysfs_strobes));
}

static ssize_t cs_enable_store(struct config_item *item, const char *page, size_t count)
{
	int err = cs_strobe_set(&sysfs_strobes, "enable", page, 0, 1);

	return err ? err : count;
}
CONFIGFS_ATTR(cs_, enable);

static ssize_t cs_preset_show(struct config_item *item, char *page)
{
	return sprintf(page, "%u\n", READ_ONCE(sysfs_preset));
}

static ssize_t cs_preset_store(struct config_item *item, const char *page, size_t count)
{
	int err = cs_strobe_set(&sysfs_preset, "preset", page, 0, CS_NR_PRESETS);

	return err ? err : count;
}
CONFIGFS_ATTR(cs_, preset);

static ssize_t cs_values_show(struct config_item *item, char *page)
{
	return sprintf(page, "strobing.window = 0x%x strobing.period = 0x%x\n", PRESET_WINDOW,
		       preset_periods[to_config_group(item) - &groups[FIRST_PRESET]]);
}
CONFIGFS_ATTR_RO(cs_, values);

static ssize_t cs_description_show(struct config_item *item, char *page)
{
	return sprintf(page, "Trace for one window of cycles in each period of windows.\n");
}
CONFIGFS_ATTR_RO(cs_, description);

static ssize_t cs_feature_refs_show(struct config_item *item, char *page)
{
	return sprintf(page, "strobing\n");
}
CONFIGFS_ATTR_RO(cs_, feature_refs);

static ssize_t cs_matches_show(struct config_item *item, char *page)
{
	return sprintf(page, "SRC_ETMV4\n");
}
CONFIGFS_ATTR_RO(cs_, matches);

static ssize_t cs_nr_params_show(struct config_item *item, char *page)
{
	return sprintf(page, "2\n");
}
CONFIGFS_ATTR_RO(cs_, nr_params);

#define CS_FILES(...) \
	{ .ct_owner = THIS_MODULE, .ct_attrs = (struct configfs_attribute *[]){ __VA_ARGS__ } }

static const struct cs_directory {
	const char *name;
	unsigned int parent;
	struct config_item_type type;
} directories[] = {
	[ROOT] = { "cs-syscfg", ROOT, CS_FILES(NULL) },
	[CONFIGURATIONS] = { "configurations", ROOT, CS_FILES(NULL) },
	[AUTOFDO] = { "autofdo", CONFIGURATIONS, CS_FILES(&cs_attr_description, &cs_attr_enable,
							  &cs_attr_feature_refs,
							  &cs_attr_preset, NULL) },
	[FEATURES] = { "features", ROOT, CS_FILES(NULL) },
	[STROBING] = { "strobing", FEATURES,
		       CS_FILES(&cs_attr_description, &cs_attr_matches, &cs_attr_nr_params, NULL) },
	[PARAMS] = { "params", STROBING, CS_FILES(NULL) },
	[WINDOW] = { "window", PARAMS, CS_FILES(&cs_attr_value, NULL) },
	[PERIOD] = { "period", PARAMS, CS_FILES(&cs_attr_value, NULL) },
	[FIRST_PRESET] = { NULL, AUTOFDO, CS_FILES(&cs_attr_values, NULL) },
};

static bool cs_has_configfs(void)
{
	return IS_ENABLED(CONFIG_CONFIGFS_FS) && READ_ONCE(register_subsystem);
}

static struct config_group *cs_strobe_group(unsigned int n)
{
	return n == ROOT ? &subsystem.su_group : &groups[n];
}

/* Make the directory, if the kernel has configfs. Called at load. */
int cs_strobe_init(void)
{
	char name[CONFIGFS_ITEM_NAME_LEN];

	if (!cs_has_configfs())
		return 0;
	for (unsigned int n = 0; n < ARRAY_SIZE(groups); n++) {
		const struct cs_directory *directory = &directories[min_t(int, n, FIRST_PRESET)];

		snprintf(name, sizeof(name), "preset%d", (int)n - FIRST_PRESET + 1);
		config_group_init_type_name(cs_strobe_group(n), directory->name ?: name,
					    &directory->type);
		if (n != ROOT)
			configfs_add_default_group(&groups[n], cs_strobe_group(directory->parent));
	}
	mutex_init(&subsystem.su_mutex);
	return register_subsystem(&subsystem);
}

/* Undo cs_strobe_init(). */
void cs_strobe_exit(void)
{
	if (cs_has_configfs())
		configfs_unregister_subsystem(&subsystem);
}
