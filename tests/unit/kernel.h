/* SPDX-License-Identifier: GPL-2.0 */
/* The little of the kernel that the module's pure files use, for building them on the host. */

#ifndef UNIT_KERNEL_H
#define UNIT_KERNEL_H

#include <endian.h>
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64, phys_addr_t;

#define PAGE_SIZE		(1UL << PAGE_SHIFT)
#define U32_MAX			UINT32_MAX
#define U8_MAX			UINT8_MAX
#define ARRAY_SIZE(array)	(sizeof(array) / sizeof(*(array)))
#define __always_unused	__attribute__((unused))
#define likely(condition)	__builtin_expect(!!(condition), 1)
#define unlikely(condition)	__builtin_expect(!!(condition), 0)
#define WRITE_ONCE(x, value)	((x) = (value))
#define OPTIMIZER_HIDE_VAR(x)	__asm__("" : "=r"(x) : "0"(x))
#define U64_MAX			UINT64_MAX
#define __ffs64			__builtin_ctzll
#define fallthrough		__attribute__((fallthrough))
#define noinline		__attribute__((noinline))

#define BIT(n)			(1UL << (n))
#define GENMASK(high, low)	((2UL << (high)) - BIT(low))
#define FIELD_GET(mask, reg)	(((reg) & (mask)) >> __builtin_ctzl(mask))
#define FIELD_PREP(mask, value)	((u64)(value) << __builtin_ctzl(mask) & (mask))

#define round_up(x, unit)	round_down((x) + (unit) - 1, unit)
#define round_down(x, unit)	((x) / (unit) * (unit))
#define PTR_ALIGN(p, unit)	((p) + -(unsigned long)(p) % (unit))
#define min(a, b)		((a) < (b) ? (a) : (b))
#define max(a, b)		((a) > (b) ? (a) : (b))
#define min_t(type, a, b)	min((type)(a), (type)(b))
#define max_t(type, a, b)	((type)(a) > (type)(b) ? (type)(a) : (type)(b))
#define swap(a, b)		({ __auto_type held = (a); (a) = (b); (b) = held; })

struct __attribute__((packed, may_alias)) unaligned {
	u64 value;
};

#define get_unaligned_le64(at)		le64toh(((const struct unaligned *)(at))->value)
#define put_unaligned_le64(word, at)	(((struct unaligned *)(at))->value = htole64(word))

#endif
