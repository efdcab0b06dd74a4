# SPDX-License-Identifier: GPL-2.0
%YAML 1.2
---
$id: http://devicetree.org/schemas/vboard,rom-table.yaml#
$schema: http://devicetree.org/meta-schemas/core.yaml#

title: CoreSight ROM table of the virtual board

description:
  Only the model reads these nodes. The CPUs name the first one's table.

properties:
  compatible:
    const: vboard,rom-table

  reg:
    maxItems: 1

  vboard,class:
    $ref: /schemas/types.yaml#/definitions/uint32
    enum: [1, 9]
    default: 1
    description: The table's component class.

  vboard,domains-on:
    $ref: /schemas/types.yaml#/definitions/uint32
    description: A mask of the power domains that are on without a request.

  vboard,domains-stuck:
    $ref: /schemas/types.yaml#/definitions/uint32
    description: A mask of the power domains that never come on.

  vboard,entries:
    $ref: /schemas/types.yaml#/definitions/uint32-array
    description: The entries, each with its component's address in place of the offset.

  vboard,requester:
    $ref: /schemas/types.yaml#/definitions/uint32
    description: The address of a granular power requester for the table's domains.

  vboard,wide-entries:
    type: boolean
    description: The entries of this table of class 9 have 64 bits.

required:
  - compatible
  - reg
  - vboard,entries

additionalProperties: false
