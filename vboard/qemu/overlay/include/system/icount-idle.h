/*
 * Under -icount: the clock of a guest that waits for its input
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef SYSTEM_ICOUNT_IDLE_H
#define SYSTEM_ICOUNT_IDLE_H

/*
 * An idle guest skips from one timer to the next, which keeps a host CPU busy.
 * Say whether it is to skip only now and then. On any thread.
 */
void icount_set_awaiting_input(bool on);

#endif
