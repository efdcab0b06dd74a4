# SPDX-License-Identifier: GPL-2.0

KDIR ?= /lib/modules/$(shell uname -r)/build
RESULTS ?= bench-results
COUNTS ?= coverage-results
KBUILD = $(MAKE) -C $(KDIR) M=$(CURDIR)

.PHONY: modules install clean headers demo test test-long soak coverage bench lint

modules: headers
	+$(KBUILD) modules

install: modules
	+$(KBUILD) INSTALL_MOD_DIR=updates modules_install

clean: headers
	+$(KBUILD) clean

headers:
	@test -f $(KDIR)/Makefile || { \
		echo "There are no kernel headers in $(KDIR): install linux-headers or set KDIR." >&2; \
		echo "To try the module without an Arm machine, run: make demo" >&2; \
		exit 1; }

demo:
	@vboard/demo

test:
	@tests/run $(TESTS)

test-long:
	@tests/run --long $(TESTS)

soak:
	@tests/run --soak

coverage:
	@COVERAGE=$(COUNTS) tests/run debug/
	@tests/coverage $(COUNTS)

bench:
	@tests/bench/run $(RESULTS)

lint:
	@tests/lint
