# SPDX-License-Identifier: GPL-2.0
%YAML 1.2
---
$id: http://devicetree.org/schemas/vboard,control.yaml#
$schema: http://devicetree.org/meta-schemas/core.yaml#

title: Control device of the virtual board

description:
  The registers through which vboard-ctl talks to the model. No kernel driver binds to it.

properties:
  compatible:
    const: vboard,control

  reg:
    maxItems: 1

required:
  - compatible
  - reg

additionalProperties: false
