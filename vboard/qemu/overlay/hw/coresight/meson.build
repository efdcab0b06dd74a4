# SPDX-License-Identifier: GPL-2.0-or-later

system_ss.add(when: 'CONFIG_CORESIGHT', if_true: [fdt, files(
  'atb.c',
  'component.c',
  'control.c',
  'etm.c',
  'etm-filter.c',
  'etm-packet.c',
  'etm-trace.c',
  'fault.c',
  'fdt.c',
  'formatter.c',
  'funnel.c',
  'replicator.c',
  'scmi.c',
  'stm.c',
  'supply.c',
  'tmc.c',
  'tmc-data.c',
  'tpiu.c',
  'violation.c',
)])
