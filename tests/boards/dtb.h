/* SPDX-License-Identifier: GPL-2.0 */
/* The DTB that a program is given on its standard input. */

#ifndef DTB_H
#define DTB_H

#include <err.h>
#include <libfdt.h>
#include <stdio.h>

static _Alignas(8) char dtb[2 << 20];

static void read_dtb(void)
{
	int result = fdt_check_full(dtb, fread(dtb, 1, sizeof(dtb), stdin));

	if (result)
		errx(2, "the input is not a DTB: %s", fdt_strerror(result));
}

#endif
