/* Arithmetic on shapes and strides. */
#ifndef OPSMITH_LAYOUT_H
#define OPSMITH_LAYOUT_H

#include "host.h"

#define OPSMITH_CACHE_LINE 64

static inline int64_t opsmith_least(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t opsmith_most(int64_t a, int64_t b) { return a > b ? a : b; }
static inline int64_t opsmith_magnitude(int64_t a) { return a < 0 ? -a : a; }
static inline int64_t opsmith_divide_up(int64_t a, int64_t b) { return a / b + (a % b != 0); }

/* A mask of the last `count` of `ndim` dimensions. */
static inline uint64_t opsmith_trailing(int32_t count, int32_t ndim) {
    return count ? UINT64_MAX >> (64 - count) << (ndim - count) : 0;
}

static inline int64_t opsmith_itemsize(opsmith_dtype dtype) {
    return opsmith_facts(dtype)->itemsize;
}

/* `bits` is an address or a stride, or several of them or-ed together. */
static inline bool opsmith_is_aligned(uintptr_t bits, opsmith_dtype dtype) {
    return !(bits & (uintptr_t)(opsmith_facts(dtype)->alignment - 1));
}

static inline bool opsmith_same_shape(const opsmith_array *a, const opsmith_array *b) {
    if (a->ndim != b->ndim) return false;
    for (int32_t d = 0; d < a->ndim; d++) {
        if (a->shape[d] != b->shape[d]) return false;
    }
    return true;
}

/* The strides of any array that repeats one element. */
extern const int64_t opsmith_zero_strides[OPSMITH_MAX_DIMS];

opsmith_status opsmith_check_dtype(opsmith_dtype dtype);
opsmith_status opsmith_check_ndim(int32_t ndim);
/* Counts a negative axis from the end. */
opsmith_status opsmith_check_axis(int64_t axis, int32_t ndim, int32_t *position);
/* Sets bit d for each axis d, and refuses a repeated one. */
opsmith_status opsmith_check_axes(int32_t count, const int64_t *axes, int32_t ndim, uint64_t *mask);
/* Refuses an array that is read-only, or whose elements may overlap one another. */
opsmith_status opsmith_check_writable(const opsmith_array *array, const char *name);

/* The array's bytes lie in [data + low, data + high). False if those overflow. */
bool opsmith_extent(const opsmith_array *array, int64_t *low, int64_t *high);
/* Whether each index has the same bytes in both. */
bool opsmith_same_elements(const opsmith_array *a, const opsmith_array *b);
/* The strides with which `array` has this shape. False if it doesn't broadcast to it. */
bool opsmith_broadcast_strides(const opsmith_array *array, int32_t ndim, const int64_t *shape,
                               int64_t *strides);

/* Lists dimensions from the fastest in memory to the slowest. `strides[d * count + k]` is that of
 * array k, and 0 gives no opinion. Where the arrays disagree, C order wins. */
void opsmith_order_dims(int32_t ndim, int32_t count, const int64_t *strides, int32_t *order);
/* Strides without gaps, for dimensions in such an order. */
void opsmith_ordered_strides(opsmith_dtype dtype, int32_t ndim, const int64_t *shape,
                             const int32_t *order, int64_t *strides);
/* The array's own order. */
void opsmith_memory_order(const opsmith_array *array, int32_t *order);

#endif
