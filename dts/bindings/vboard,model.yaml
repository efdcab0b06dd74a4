# SPDX-License-Identifier: GPL-2.0
%YAML 1.2
---
$id: http://devicetree.org/schemas/vboard,model.yaml#
$schema: http://devicetree.org/meta-schemas/core.yaml#

title: What the model of the hardware needs to know

description:
  Facts that the standard bindings cannot state. Only the model reads them.

select: true

properties:
  vboard,boot-cpu:
    type: boolean
    description: This CPU boots, in place of the first.

  vboard,closed-ports-discard:
    type: boolean
    description: A closed port of this funnel discards, and does not stall.

  vboard,clusters-stay-on:
    type: boolean
    description: In /cpus. No link or sink loses power with a cluster.

  vboard,configuration:
    $ref: /schemas/types.yaml#/definitions/string
    enum: [etb, etf, etr]
    description: How this TMC is built.

  vboard,cpu:
    $ref: /schemas/types.yaml#/definitions/phandle
    description: The CPU that this tracer is built into, when cpu is wrong or missing.

  vboard,el2:
    type: boolean
    description: The CPUs have EL2, and the kernel starts there. Only the boot CPU's counts.

  vboard,ignores-power-up:
    type: boolean
    description: This tracer loses power with its CPU even with TRCPDCR.PU set.

  vboard,memory-width:
    $ref: /schemas/types.yaml#/definitions/uint32
    enum: [32, 64, 128, 256]
    description: The bits in a word of this TMC's memory.

  vboard,midr:
    $ref: /schemas/types.yaml#/definitions/uint32
    description: The MIDR_EL1 of this CPU.

  vboard,no-scatter-gather:
    type: boolean
    description: This ETR is built without scatter-gather.

  vboard,peripheral-id:
    $ref: /schemas/types.yaml#/definitions/uint32
    description: What this component's PIDR0 to PIDR3 hold.

  vboard,ram-size:
    $ref: /schemas/types.yaml#/definitions/uint32
    minimum: 512
    maximum: 0x1000000
    description: The bytes that this ETB or ETF holds, a power of two.

  vboard,soc-600:
    type: boolean
    description: This TMC, funnel or replicator is from SoC-600, and not from SoC-400.

  vboard,survives-reset:
    type: boolean
    description: This component keeps its state when the CPUs are reset.

  vboard,trbe-interrupt:
    $ref: /schemas/types.yaml#/definitions/uint32
    maximum: 31
    description: The INTID of this CPU's trace buffer, in place of the common one, or 0.

  vboard,trbe-overwrites-base:
    type: boolean
    description: Once it has filled, this CPU's trace buffer writes on at its base.

  vboard,trbe-owned-by-firmware:
    type: boolean
    description: This CPU's trace buffer is not the OS's to program.

  vboard,trbe-passes-limit:
    type: boolean
    description: Once it has filled, this CPU's trace buffer writes on at its limit.

  vboard,wired-as:
    $ref: /schemas/types.yaml#/definitions/uint32
    maximum: 31
    description: The number that this port has in the silicon, when reg is wrong.

patternProperties:
  '^vboard,trcidr[0-5]$':
    $ref: /schemas/types.yaml#/definitions/uint32
    description: An ID register of this tracer.

propertyNames:
  pattern: '^(?!vboard,)|^vboard,(boot-cpu|class|closed-ports-discard|clusters-stay-on|configuration|cpu|domains-(on|stuck)|el2|entries|ignores-power-up|memory-width|midr|no-scatter-gather|peripheral-id|ram-size|requester|soc-600|trbe-(interrupt|overwrites-base|owned-by-firmware|passes-limit)|trcidr[0-5]|wide-entries|wired-as)$'

dependencies:
  vboard,boot-cpu: [device_type]
  vboard,closed-ports-discard: [in-ports]
  vboard,el2: [device_type]
  vboard,memory-width: ['vboard,configuration']
  vboard,midr: [device_type]
  vboard,no-scatter-gather: ['vboard,configuration']
  vboard,ram-size: [compatible]
  vboard,trbe-interrupt: [device_type]
  vboard,trbe-overwrites-base: [device_type]
  vboard,trbe-owned-by-firmware: [device_type]
  vboard,trbe-passes-limit: [device_type]

allOf:
  - if:
      properties:
        compatible:
          contains:
            const: arm,coresight-tmc
      required: [compatible]
    then:
      required: ['vboard,configuration']

  - if:
      properties:
        compatible:
          contains:
            const: arm,coresight-etb10
      required: [compatible]
    then:
      required: ['vboard,ram-size']

  - if:
      properties:
        vboard,configuration:
          enum: [etb, etf]
      required: ['vboard,configuration']
    then:
      required: ['vboard,ram-size']

additionalProperties: true
