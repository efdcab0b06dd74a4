# SPDX-License-Identifier: GPL-2.0

KDIR ?= /lib/modules/$(shell uname -r)/build
PREFIX ?= /usr/local
MODPROBE_DIR ?= /etc/modprobe.d
DEPMOD ?= depmod
DEBS ?= debs
COUNTS ?= coverage-results
KBUILD = $(MAKE) -C $(KDIR) M=$(CURDIR)
MODULE_DIRS = $(shell sed -n 's|.*addprefix \(.*\)/,.*|\1|p' Kbuild)

# The version of the kernel's headers, if that is before 6.1.
TOO_OLD = $(shell awk '$$2 == "LINUX_VERSION_CODE" && $$3 < 6 * 65536 + 256 \
	{ printf "%d.%d", $$3 / 65536, $$3 / 256 % 256 }' \
	$(KDIR)/include/generated/uapi/linux/version.h 2>/dev/null)

# Either variable stages the whole installation, and leaves the running system alone.
ROOT = $(abspath $(or $(DESTDIR),$(INSTALL_MOD_PATH)))
MODULE_ROOT = $(abspath $(or $(INSTALL_MOD_PATH),$(DESTDIR)))
INSTALLED_MODULES = $(MODULE_ROOT)/lib/modules/*/updates/cs_etm.ko*

# The programs are optional: those that this machine cannot build for Arm are left out.
PROGRAM_DIRS = $(patsubst %/Makefile,%,$(wildcard tools/Makefile tests/target/Makefile))
PROGRAM_CC = $(if $(filter default,$(origin CC)),$(CROSS_COMPILE)gcc,$(CC))
PROGRAM_MAKE = $(MAKE) CC='$(PROGRAM_CC)' PREFIX=$(PREFIX) DESTDIR=$(ROOT)
links = $(shell echo 'int main(void) { return !__ARM_ARCH; }' | \
	$(PROGRAM_CC) $(CPPFLAGS) $(LDFLAGS) -o /dev/null -x c - $(1) 2>/dev/null && echo yes)
HAS_LIBC = $(call links,-include stdlib.h)
HAS_TOOL_LIBRARIES = $(call links,-include opencsd/c_api/opencsd_c_api.h -include elfutils/libdwfl.h \
	-lopencsd_c_api -ldw -liberty)
BUILDABLE = $(filter $(PROGRAM_DIRS),$(if $(HAS_TOOL_LIBRARIES),tools) $(if $(HAS_LIBC),tests/target))
LEFT_OUT = $(filter-out $(BUILDABLE),$(PROGRAM_DIRS))
why_not_tools = The cs-etm tool is left out: it needs libopencsd-dev, libdw-dev and libiberty-dev for the board.
why_not_tests/target = cs-etm-selftest is left out: it needs gcc and libc6-dev for the board.
say_left_out = $(foreach dir,$(LEFT_OUT),echo '$(why_not_$(dir))' >&2;)

# make_each TARGET, DIRECTORIES
make_each = $(foreach dir,$(2),$(PROGRAM_MAKE) -C $(dir) $(1) &&) true

# depmod_after COMMAND: run it on each installed module. Without a System.map, kbuild runs no depmod.
depmod_after = set -e; PATH=$$PATH:/usr/sbin:/sbin; for module in $(INSTALLED_MODULES); do \
	test -e $$module || continue; $(1) $$module; dir=$${module%/updates/*}; \
	test ! -e $$dir/modules.dep || $(DEPMOD) -b $(MODULE_ROOT)/ $$(basename $$dir); done

# switch_to DRIVER: if the driver cannot change now, that says why, and the files stay as they are.
switch_to = test -n '$(ROOT)' || { packaging/cs-etm-switch $(1); \
	! { lsinitramfs /boot/initrd.img-$$(uname -r) || lsinitrd; } 2>/dev/null | grep -q '/coresight\.ko' || \
	echo 'The initramfs has CoreSight modules: rebuild it, with update-initramfs -u or dracut -f.' >&2; }

.PHONY: all modules programs install install-module install-config install-source uninstall deb
.PHONY: clean headers demo test test-long test-long-table test-mutants test-target soak coverage bench lint

all: modules $(if $(PROGRAM_DIRS),programs)
	@$(say_left_out)

modules: headers
	+$(KBUILD) modules

programs: | headers
	+@$(call make_each,all,$(BUILDABLE))

install: install-module programs
	+@$(MAKE) --no-print-directory install-config
	+@$(call make_each,install,$(BUILDABLE))
	@$(call switch_to,cs_etm)
	@$(say_left_out)

install-module: modules
	+$(KBUILD) INSTALL_MOD_PATH=$(MODULE_ROOT) INSTALL_MOD_DIR=updates modules_install
	@$(call depmod_after,true)

install-config:
	install -D -m 755 -t $(ROOT)$(PREFIX)/sbin packaging/cs-etm-switch
	sed 's|/usr/sbin/|$(PREFIX)/sbin/|' packaging/cs-etm.conf | \
		install -D -m 644 /dev/stdin $(ROOT)$(MODPROBE_DIR)/cs-etm.conf
	install -D -m 644 -t $(ROOT)$(PREFIX)/share/man/man8 packaging/cs-etm-switch.8

# What DKMS builds from.
install-source:
	$(if $(ROOT),,$(error install-source needs DESTDIR))
	mkdir -p $(ROOT)
	find Kbuild *.[ch] $(MODULE_DIRS) -type f \
		! -name '.*' ! -name '*.o' ! -name '*.mod.c' -exec cp --parents -t $(ROOT) {} +

uninstall:
	rm -f $(ROOT)$(MODPROBE_DIR)/cs-etm.conf
	rm -f $(ROOT)$(PREFIX)/sbin/cs-etm-switch $(ROOT)$(PREFIX)/share/man/man8/cs-etm-switch.8
	+@$(call make_each,uninstall,$(PROGRAM_DIRS))
	@$(call depmod_after,rm -v)
	@$(call switch_to,in-tree)

deb:
	@packaging/deb '$(DEBS)'

clean: headers
	+$(KBUILD) clean
	+@$(call make_each,clean,$(PROGRAM_DIRS))

headers:
	@test -f $(KDIR)/Makefile || { \
		echo "There are no kernel headers in $(KDIR): install linux-headers or set KDIR." >&2; \
		echo "To try the module without an Arm machine, run: make demo" >&2; \
		exit 1; }
	$(if $(TOO_OLD),$(error cs_etm needs Linux 6.1 or later, and $(KDIR) is of Linux $(TOO_OLD)))

demo:
	@vboard/demo

test:
	@tests/run $(TESTS)

LONG = tests/run --long --results '$(or $(RESULTS),long-results)' $(if $(filter-out 0,$(ANY_TREE)),--any-tree)

test-long:
	@$(LONG) $(TESTS)

test-long-table:
	@$(LONG) --table $(TESTS)

test-mutants:
	@tests/mutants/run $(MUTANTS)

test-target:
	@test -n '$(HAS_LIBC)' || { \
		echo 'These tests run on the board itself, and need gcc and libc6-dev there.' >&2; \
		exit 1; }
	+@$(call make_each,all,$(BUILDABLE))
	@PATH="$(CURDIR)/tools:$$PATH" tests/target/cs-etm-selftest $(OPTIONS)

soak:
	@tests/run --soak

coverage:
	@rm -rf $(COUNTS)/*.counts
	@COVERAGE=$(COUNTS) tests/run debug/ gcov
	@tests/coverage $(COUNTS)

bench:
	@tests/bench/run '$(or $(RESULTS),bench-results)'

lint:
	@tests/lint
