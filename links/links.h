/* SPDX-License-Identifier: GPL-2.0 */
/* The drivers of the links. */
#ifndef CS_LINKS_LINKS_H
#define CS_LINKS_LINKS_H

extern struct cs_driver cs_tnoc_driver;
extern struct cs_driver cs_funnel_driver, cs_replicator_driver;
extern struct platform_driver cs_static_link_driver;

#endif
