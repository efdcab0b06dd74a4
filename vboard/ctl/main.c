// SPDX-License-Identifier: GPL-2.0
/* vboard-ctl: look at and steer the virtual board from inside it. */

#include <err.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "ctl.h"

static const char usage[] =
	"usage: vboard-ctl COMMAND\n"
	"\n"
	"  stats                       print the model's counters\n"
	"  state                       print each component's state, all at one instant\n"
	"  set settle N                let status bits lag by N register accesses\n"
	"  set access-time N           let a register access take N nanoseconds, under --icount\n"
	"  set complete-flush 0|1      let a SoC-400 flush leave bytes in the sink, or none\n"
	"  set bandwidth N             let a tracer send N bytes in 1000 cycles; 0: any number\n"
	"  set irq-latency N           let a trace buffer's interrupt take N nanoseconds\n"
	"  set funnel-stall 0|1        let a closed funnel port discard, or stall\n"
	"  set expect-violations 0|1   keep violations for the next command, not the log\n"
	"  violations                  print and forget the violations so kept\n"
	"  fault COMPONENT NAME        break a component: debugger, forbidden, dead, overflow,\n"
	"                              stuck-idle, stuck-ready, stuck-flush, bus-error or address-error\n"
	"  repair                      end every fault\n"
	"  await-input                 under --icount, slow the idle clock until input comes\n"
	"  record start FILE [user|kernel|all|masks]\n"
	"                              record what is executed (default: user) into\n"
	"                              FILE, which must be in the shared directory\n"
	"  record stop                 finish the record\n";

static bool is(const char *word, const char *wanted)
{
	return word && !strcmp(word, wanted);
}

int main(int argc, char **argv)
{
	const char *command = argv[1];

	if (argc == 2 && (is(command, "--help") || is(command, "-h"))) {
		fputs(usage, stdout);
	} else if (argc == 2 && (is(command, "stats") || is(command, "state") ||
				 is(command, "violations") || is(command, "repair") ||
				 is(command, "await-input"))) {
		device_command(argv + 1);
	} else if (argc == 4 && (is(command, "set") || is(command, "fault"))) {
		device_command(argv + 1);
	} else if ((argc == 4 || argc == 5) && is(command, "record") && is(argv[2], "start")) {
		record_start(argv[3], argc == 5 ? argv[4] : "user");
	} else if (argc == 3 && is(command, "record") && is(argv[2], "stop")) {
		record_stop();
	} else {
		fputs(usage, stderr);
		return 2;
	}
	if (fflush(stdout))
		err(1, "cannot write the output");
	return 0;
}
