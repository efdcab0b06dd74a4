# SPDX-License-Identifier: GPL-2.0

PREFIX ?= /usr/local
CFLAGS ?= -O2 -g

BINDIR = $(PREFIX)/bin
MANDIR = $(PREFIX)/share/man/man1
COMPLETIONDIR = $(PREFIX)/share/bash-completion/completions
UNITDIR = $(PREFIX)/lib/systemd/system

objects = $(patsubst %.c,%.o,$(sort $(wildcard *.c */*.c)))

.PHONY: all install uninstall clean

all: cs-etm

cs-etm: $(objects)
	$(CC) -pthread $(CFLAGS) $(LDFLAGS) -o $@ $^ -lopencsd_c_api -ldw -lelf -liberty $(LDLIBS)

%.o: %.c $(wildcard *.h */*.h) ../recorder/uapi.h
	$(CC) -std=gnu11 -Wall -Wextra -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -pthread -iquote . \
		$(CPPFLAGS) $(CFLAGS) -c -o $@ $<

install: cs-etm
	install -D -m 755 cs-etm "$(DESTDIR)$(BINDIR)/cs-etm"
	install -D -m 644 cs-etm.1 "$(DESTDIR)$(MANDIR)/cs-etm.1"
	install -D -m 644 cs-etm.bash "$(DESTDIR)$(COMPLETIONDIR)/cs-etm"
	sed 's|@BINDIR@|$(BINDIR)|' cs-etm-recorder.service | \
		install -D -m 644 /dev/stdin "$(DESTDIR)$(UNITDIR)/cs-etm-recorder.service"

uninstall:
	rm -f "$(DESTDIR)$(BINDIR)/cs-etm" "$(DESTDIR)$(MANDIR)/cs-etm.1" \
		"$(DESTDIR)$(COMPLETIONDIR)/cs-etm" "$(DESTDIR)$(UNITDIR)/cs-etm-recorder.service"

clean:
	rm -f cs-etm *.o */*.o
