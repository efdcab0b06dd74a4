/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CS_TESTS_STATES_TIMING_H
#define CS_TESTS_STATES_TIMING_H

/* Run each check once, with rates and sizes from the seeded sequence. */
void check_timing(void);

#endif
