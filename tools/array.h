/* SPDX-License-Identifier: GPL-2.0 */
/* Arrays that grow. One that is all zeros is empty, and free(array.at) is the end of one. */
#ifndef ARRAY_H
#define ARRAY_H

#include <stdlib.h>
#include <string.h>

#include "util.h"

#define DECLARE_ARRAY(type, name)	struct { __typeof__(type *) at; size_t count, room; } name

/* Return a new element at the end, which is zeroed. The others may move. */
#define PUSH(array) ({								\
	if ((array).count == (array).room) {					\
		(array).room = 2 * (array).room ?: 4;				\
		(array).at = grow((array).at, (array).room, sizeof(*(array).at));	\
	}									\
	memset(&(array).at[(array).count], 0, sizeof(*(array).at));		\
	&(array).at[(array).count++];						\
})

/* Remove the first @n elements. */
#define SHIFT(array, n) ({								\
	size_t gone_ = (n);								\
											\
	(array).count -= gone_;								\
	if (gone_)									\
		memmove((array).at, (array).at + gone_, (array).count * sizeof(*(array).at));	\
})

#define LAST(array)	(&(array).at[(array).count - 1])

#define SORT(array, compare) \
	((array).count ? qsort((array).at, (array).count, sizeof(*(array).at), compare) : (void)0)

/* Return how many elements have a @member below @key. They have to be sorted by it. */
#define COUNT_BELOW(array, member, key) ({		\
	size_t low_ = 0, high_ = (array).count;		\
							\
	while (low_ < high_) {				\
		size_t middle_ = (low_ + high_) / 2;	\
							\
		if ((array).at[middle_].member < (key))	\
			low_ = middle_ + 1;		\
		else					\
			high_ = middle_;		\
	}						\
	low_;						\
})

#define for_each(item, array) \
	for (__auto_type item = (array).at; item && item < (array).at + (array).count; item++)

/* For qsort() and tsearch(). */
#define COMPARE(a, b)	(((a) > (b)) - ((a) < (b)))

#endif
