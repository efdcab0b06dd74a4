/* SPDX-License-Identifier: GPL-2.0 */
/* vboard-ctl. Its functions exit with a message when they fail. */

#ifndef VBOARD_CTL_H
#define VBOARD_CTL_H

/* Run the command made of @words in the model, and print the reply. */
void device_command(char **words);

/* Start recording the instructions at @levels into @path, or stop. */
void record_start(const char *path, const char *levels);
void record_stop(void);

#endif
