// SPDX-License-Identifier: GPL-2.0
/*
 * Keeping the kernel's code and symbols in the region. A decoder needs the code as it ran, and the
 * kernel patches itself. So each page's checksum is kept, and a page that has changed is saved
 * again: in a crash, and now and then for the sake of a reset that comes with no warning.
 */
#include <linux/crc32.h>
#include <linux/module.h>
#include <linux/rculist.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "device/log.h"
#include "recorder/recorder.h"

#define REFRESH_PERIOD	(30 * HZ)
#define MAX_TEXT	SZ_512M
#define NO_SLOT		U32_MAX

/* Pages that belong together: of the kernel's code or a module's, or of symbols. */
struct cs_range {
	struct list_head node;
	struct rcu_head rcu;
	const struct module *owner;
	bool is_init;			/* the module frees it once it has started */
	unsigned long start;		/* 0 for symbols */
	unsigned int nr_pages;
	struct cs_saved {
		u32 crc;		/* of the latest version that was seen */
		u32 slot;
	} pages[] __counted_by(nr_pages);
};

/* Guards all that follows. A crash reads the list, and takes slots, without it. */
static DEFINE_MUTEX(code_mutex);
static LIST_HEAD(ranges);
static unsigned long *taken_slots;
static struct cs_crash_spill task_page, crash_page;

/* While the run is being started: where pages go that are not to have a slot. */
static struct cs_crash_spill __user *spills;
static u64 nr_spills, max_spills;

static u32 cs_code_take_slot(void)
{
	u32 count = cs_region.header.nr_slots, slot;

	do {
		slot = find_first_zero_bit(taken_slots, count);
	} while (slot < count && test_and_set_bit(slot, taken_slots));
	return slot < count ? slot : NO_SLOT;
}

static struct cs_crash_slot *cs_code_slot(u32 slot)
{
	return cs_region_at(struct cs_crash_slot, cs_region.header.slots, slot);
}

/* An eighth of the slots is kept for modules that come later, and for pages that change. */
static bool cs_code_spill(const struct cs_crash_spill *page)
{
	u32 count = cs_region.header.nr_slots;

	if (!spills || nr_spills == max_spills || bitmap_weight(taken_slots,
								count) < count / 8 * 7 ||
	    copy_to_user(spills + nr_spills, page, sizeof(*page)))
		return false;
	nr_spills++;
	return true;
}

/* Save @page, which has all but its checksum, unless it is as @saved says. */
static void cs_code_save_page(struct cs_crash_spill *page, struct cs_saved *saved)
{
	u32 *unsaved = cs_region_at(u32, cs_region.header.states, 0);

	page->slot.crc = cs_region_crc(&page->slot.content, sizeof(*page) - sizeof(u32));
	if (page->slot.crc == saved->crc)
		return;
	saved->crc = page->slot.crc;
	if (saved->slot == NO_SLOT && page != &crash_page && cs_code_spill(page))
		return;
	if (saved->slot == NO_SLOT)
		saved->slot = cs_code_take_slot();
	if (saved->slot == NO_SLOT) {
		WRITE_ONCE(*unsaved, READ_ONCE(*unsaved) + 1);
		return;
	}
	memcpy(cs_region.memory + cs_region.header.pages + saved->slot * CS_CRASH_PAGE, page->page,
	       CS_CRASH_PAGE);
	*cs_code_slot(saved->slot) = page->slot;
}

static void cs_code_refresh(struct cs_range *range, struct cs_crash_spill *page)
{
	for (unsigned int n = 0; range->start && n < range->nr_pages; n++) {
		if (page == &task_page) {
			cond_resched();
			if (cs_recorder_has_ended())
				return;
		}
		page->slot.content = CS_CRASH_CODE;
		page->slot.address = range->start + n * CS_CRASH_PAGE;
		if (!copy_from_kernel_nofault(page->page, (void *)page->slot.address,
					      CS_CRASH_PAGE))
			cs_code_save_page(page, &range->pages[n]);
	}
}

/* Save each page that has changed. In a crash, with interrupts off; takes no lock. */
void cs_code_refresh_in_crash(void)
{
	struct cs_range *range;

	list_for_each_entry_lockless(range, &ranges, node)
		cs_code_refresh(range, &crash_page);
	/* A reset may come at any time, and a write buffer would not outlast it. */
	wmb();
}

static struct cs_range *cs_code_add_range(const struct module *owner, bool is_init,
					  unsigned long start, unsigned int nr_pages)
{
	struct cs_range *range = kvzalloc(struct_size(range, pages, nr_pages), GFP_KERNEL);

	lockdep_assert_held(&code_mutex);
	if (!range)
		return NULL;
	range->owner = owner;
	range->is_init = is_init;
	range->start = start;
	range->nr_pages = nr_pages;
	for (unsigned int n = 0; n < nr_pages; n++)
		range->pages[n].slot = NO_SLOT;
	list_add_tail_rcu(&range->node, &ranges);
	cs_code_refresh(range, &task_page);
	return range;
}

/* Once the run has ended, the region keeps the pages. */
static void cs_code_drop_range(struct cs_range *range)
{
	list_del_rcu(&range->node);
	for (unsigned int n = 0; n < range->nr_pages && !cs_recorder_has_ended(); n++) {
		if (range->pages[n].slot == NO_SLOT)
			continue;
		memset(cs_code_slot(range->pages[n].slot), 0, sizeof(struct cs_crash_slot));
		clear_bit(range->pages[n].slot, taken_slots);
	}
	kvfree_rcu(range, rcu);
}

/* Save the @length bytes of symbols in the task's page. */
static int cs_code_add_symbols(const struct module *owner, bool is_init, size_t length)
{
	struct cs_range *range = cs_code_add_range(owner, is_init, 0, 1);

	if (!range)
		return -ENOMEM;
	memset(task_page.page + length, '\n', CS_CRASH_PAGE - length);
	task_page.slot = (struct cs_crash_slot){ .content = CS_CRASH_SYMBOLS };
	if (!cs_recorder_has_ended())
		cs_code_save_page(&task_page, range->pages);
	return 0;
}

static int cs_code_add_module_symbols(const struct module *mod, bool is_init)
{
	size_t length = 0;
	int err = 0;

#ifdef CONFIG_KALLSYMS
	const struct mod_kallsyms *symbols = rcu_dereference_raw(mod->kallsyms);
	unsigned long start = (unsigned long)cs_module_text(mod, is_init);
	const size_t longest = 256;

	for (unsigned int i = 0; !err && i < symbols->num_symtab; i++) {
		const char *name = symbols->strtab + symbols->symtab[i].st_name;
		unsigned long address = symbols->symtab[i].st_value;

		if (address - start >= cs_module_text_size(mod, is_init) || strchr("$.", *name))
			continue;
		length += scnprintf(task_page.page + length, longest, "%lx %c %.160s\t[%s]\n",
				    address,
				    symbols->typetab[i], name, mod->name);
		if (length > CS_CRASH_PAGE - longest) {
			err = cs_code_add_symbols(mod, is_init, length);
			length = 0;
		}
	}
#endif
	return err || !length ? err : cs_code_add_symbols(mod, is_init, length);
}

static int cs_code_add_module(const struct module *mod, bool is_init)
{
	if (!cs_code_add_range(mod, is_init, (unsigned long)cs_module_text(mod, is_init),
			       DIV_ROUND_UP(cs_module_text_size(mod, is_init), CS_CRASH_PAGE)))
		return -ENOMEM;
	return cs_code_add_module_symbols(mod, is_init);
}

static bool cs_code_has_module(const struct module *mod)
{
	struct cs_range *range;

	list_for_each_entry(range, &ranges, node)
		if (range->owner == mod)
			return true;
	return false;
}

/* A module whose code cannot be saved is loaded all the same. */
static int cs_code_see_module(struct notifier_block *block, unsigned long state, void *mod)
{
	struct cs_range *range, *next;

	guard(mutex)(&code_mutex);
	list_for_each_entry_safe(range, next, &ranges, node)
		if (range->owner == mod && (range->is_init || state == MODULE_STATE_GOING))
			cs_code_drop_range(range);
	if (state != MODULE_STATE_GOING && !cs_code_has_module(mod))
		cs_code_add_module(mod, false);
	if (state == MODULE_STATE_COMING)
		cs_code_add_module(mod, true);
	return NOTIFY_OK;
}

/* It comes after the notifiers that patch a new module. */
static struct notifier_block module_notifier = {
	.notifier_call = cs_code_see_module,
	.priority = INT_MIN,
};

/* The kernel exports no list of modules, but their directories in sysfs are one. */
static const struct module *cs_code_find_new_module(void)
{
	struct kset *modules = THIS_MODULE->mkobj.kobj.kset;
	const struct module *mod, *found = NULL;
	struct kobject *kobj;

	/* A module that is live cannot go before the notifier has had the mutex. */
	lockdep_assert_held(&code_mutex);
	spin_lock(&modules->list_lock);
	list_for_each_entry(kobj, &modules->list, entry) {
		mod = container_of(kobj, struct module_kobject, kobj)->mod;
		if (mod && READ_ONCE(mod->state) == MODULE_STATE_LIVE && !cs_code_has_module(mod)) {
			found = mod;
			break;
		}
	}
	spin_unlock(&modules->list_lock);
	return found;
}

static void cs_code_refresh_all(struct work_struct *work)
{
	struct cs_range *range;

	scoped_guard(mutex, &code_mutex)
		list_for_each_entry(range, &ranges, node)
			cs_code_refresh(range, &task_page);
	queue_delayed_work(system_long_wq, to_delayed_work(work), REFRESH_PERIOD);
}

static DECLARE_DEFERRABLE_WORK(refresh_work, cs_code_refresh_all);

static int cs_code_add_all(const struct cs_recorder_start *request)
{
	const u8 __user *symbols = u64_to_user_ptr(request->symbols);
	u64 text = round_down(request->text, CS_CRASH_PAGE);
	const struct module *mod;
	int err = 0;

	while (!err && (mod = cs_code_find_new_module()))
		err = cs_code_add_module(mod, false);
	if (!err && !cs_code_add_range(NULL, false, text,
				       DIV_ROUND_UP(request->text_end - text, CS_CRASH_PAGE)))
		err = -ENOMEM;
	for (u64 n = 0; !err && n < request->nr_symbol_pages; n++) {
		if (copy_from_user(task_page.page, symbols + n * CS_CRASH_PAGE, CS_CRASH_PAGE))
			return -EFAULT;
		err = cs_code_add_symbols(NULL, false, CS_CRASH_PAGE);
	}
	return err ? cs_no_memory("the recorder") : 0;
}

/* Say why if @request does not describe this kernel. May sleep. */
int cs_code_check(const struct cs_recorder_start *request)
{
	u64 inside = (unsigned long)panic;

	if (request->text > inside || request->text_end <= inside ||
	    request->text_end - request->text > MAX_TEXT ||
	    request->nr_symbol_pages > MAX_TEXT / CS_CRASH_PAGE)
		return cs_refuse(-EINVAL, CS_INVALID,
				 "the recorder was not given the kernel's _stext and _etext");
	return 0;
}

/*
 * Save all code into the region, which has been laid out, and keep it up to date; or say why not.
 * cs_code_forget() has to follow even an error. May sleep; the caller keeps runs apart.
 */
int cs_code_save(struct cs_recorder_start *request)
{
	int err;

	taken_slots = bitmap_zalloc(cs_region.header.nr_slots, GFP_KERNEL);
	if (!taken_slots)
		return cs_no_memory("the recorder");
	register_module_notifier(&module_notifier);
	queue_delayed_work(system_long_wq, &refresh_work, REFRESH_PERIOD);

	guard(mutex)(&code_mutex);
	spills = u64_to_user_ptr(request->spill);
	max_spills = request->nr_spills;
	nr_spills = 0;
	err = cs_code_add_all(request);
	request->nr_spills = nr_spills;
	spills = NULL;
	return err;
}

/* Undo cs_code_save(), once the run has ended and no crash can come here. Likewise. */
void cs_code_forget(void)
{
	struct cs_range *range, *next;

	unregister_module_notifier(&module_notifier);
	cancel_delayed_work_sync(&refresh_work);
	guard(mutex)(&code_mutex);
	list_for_each_entry_safe(range, next, &ranges, node)
		cs_code_drop_range(range);
	bitmap_free(taken_slots);
	taken_slots = NULL;
}
