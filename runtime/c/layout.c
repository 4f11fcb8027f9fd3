#include "layout.h"

const int64_t opsmith_zero_strides[OPSMITH_MAX_DIMS] = {0};

opsmith_status opsmith_check_dtype(opsmith_dtype dtype) {
    if ((unsigned)dtype < OPSMITH_DTYPE_COUNT) return OPSMITH_OK;
    return opsmith_fail(OPSMITH_TYPE_ERROR, "%d is not a dtype", (int)dtype);
}

opsmith_status opsmith_check_ndim(int32_t ndim) {
    if (ndim >= 0 && ndim <= OPSMITH_MAX_DIMS) return OPSMITH_OK;
    return opsmith_fail(OPSMITH_VALUE_ERROR, "a tensor has at most %d dimensions, not %d",
                        OPSMITH_MAX_DIMS, ndim);
}

opsmith_status opsmith_check_shape(opsmith_dtype dtype, int32_t ndim, const int64_t *shape,
                                   int64_t *nbytes) {
    opsmith_status status = opsmith_check_dtype(dtype);
    if (status || (status = opsmith_check_ndim(ndim))) return status;
    int64_t product = opsmith_itemsize(dtype);
    bool empty = false;
    for (int32_t d = 0; d < ndim; d++) {
        if (shape[d] < 0) {
            return opsmith_fail(OPSMITH_VALUE_ERROR, "shape %s has a negative length",
                                opsmith_shape_text(ndim, shape).text);
        }
        /* An empty tensor has strides too, so its other lengths must not overflow either. */
        empty |= shape[d] == 0;
        if (shape[d] && __builtin_mul_overflow(product, shape[d], &product)) {
            return opsmith_fail(OPSMITH_VALUE_ERROR,
                                "shape %s of %s is too big: its size in bytes overflows",
                                opsmith_shape_text(ndim, shape).text, opsmith_facts(dtype)->name);
        }
    }
    *nbytes = empty ? 0 : product;
    return OPSMITH_OK;
}

opsmith_status opsmith_check_axis(int64_t axis, int32_t ndim, int32_t *position) {
    if (axis < -ndim || axis >= ndim) {
        opsmith_fail(OPSMITH_AXIS_ERROR, "axis %lld is out of bounds for an array of dimension %d",
                     (long long)axis, ndim);
        return OPSMITH_AXIS_ERROR;
    }
    *position = (int32_t)(axis < 0 ? axis + ndim : axis);
    return OPSMITH_OK;
}

opsmith_status opsmith_check_axes(int32_t count, const int64_t *axes, int32_t ndim,
                                  uint64_t *mask) {
    *mask = 0;
    for (int32_t i = 0; i < count; i++) {
        int32_t position;
        const opsmith_status status = opsmith_check_axis(axes[i], ndim, &position);
        if (status) return status;
        if (*mask >> position & 1) {
            return opsmith_fail(OPSMITH_VALUE_ERROR, "axis %d is repeated in %s", position,
                                opsmith_shape_text(count, axes).text);
        }
        *mask |= UINT64_C(1) << position;
    }
    return OPSMITH_OK;
}

int64_t opsmith_array_size(const opsmith_array *array) {
    int64_t size = 1;
    for (int32_t d = 0; d < array->ndim; d++) size *= array->shape[d];
    return size;
}

bool opsmith_array_is_contiguous(const opsmith_array *array) {
    int64_t expected = opsmith_itemsize(array->dtype);
    bool contiguous = true;
    for (int32_t d = array->ndim - 1; d >= 0; d--) {
        contiguous &= array->shape[d] == 1 || array->strides[d] == expected;
        expected *= array->shape[d];
    }
    return contiguous || expected == 0;
}

void opsmith_contiguous_strides(opsmith_dtype dtype, int32_t ndim, const int64_t *shape,
                                int64_t *strides) {
    int64_t stride = opsmith_itemsize(dtype);
    for (int32_t d = ndim - 1; d >= 0; d--) {
        strides[d] = stride;
        stride *= opsmith_most(shape[d], 1);
    }
}

/* Negative if the dimension with strides `a` should be the faster, 0 if no array can tell. */
static int compare_dims(int32_t count, const int64_t *a, const int64_t *b) {
    int verdict = 0;
    for (int32_t k = 0; k < count; k++) {
        if (!a[k] || !b[k]) continue;
        if (opsmith_magnitude(a[k]) >= opsmith_magnitude(b[k])) return 1;
        verdict = -1;
    }
    return verdict;
}

void opsmith_order_dims(int32_t ndim, int32_t count, const int64_t *strides, int32_t *order) {
    for (int32_t placed = 0; placed < ndim; placed++) {
        const int32_t d = ndim - 1 - placed;
        int32_t position = placed;
        for (int32_t i = placed - 1; i >= 0; i--) {
            const int verdict =
                compare_dims(count, &strides[d * count], &strides[order[i] * count]);
            if (verdict > 0) break;
            if (verdict < 0) position = i;
        }
        for (int32_t i = placed; i > position; i--) order[i] = order[i - 1];
        order[position] = d;
    }
}

void opsmith_ordered_strides(opsmith_dtype dtype, int32_t ndim, const int64_t *shape,
                             const int32_t *order, int64_t *strides) {
    int64_t stride = opsmith_itemsize(dtype);
    for (int32_t i = 0; i < ndim; i++) {
        strides[order[i]] = stride;
        stride *= opsmith_most(shape[order[i]], 1);
    }
}

void opsmith_memory_order(const opsmith_array *array, int32_t *order) {
    int64_t strides[OPSMITH_MAX_DIMS];
    opsmith_broadcast_strides(array, array->ndim, array->shape, strides);
    opsmith_order_dims(array->ndim, 1, strides, order);
}

void opsmith_strides_like(const opsmith_array *array, opsmith_dtype dtype, int64_t *strides) {
    int32_t order[OPSMITH_MAX_DIMS];
    opsmith_memory_order(array, order);
    opsmith_ordered_strides(dtype, array->ndim, array->shape, order, strides);
}

bool opsmith_broadcast_strides(const opsmith_array *array, int32_t ndim, const int64_t *shape,
                               int64_t *strides) {
    const int32_t added = ndim - array->ndim;
    bool fits = added >= 0;
    for (int32_t d = 0; d < ndim; d++) {
        const int64_t length = d < added ? 1 : array->shape[d - added];
        fits &= length == 1 || length == shape[d];
        strides[d] = length == 1 ? 0 : array->strides[d - added];
    }
    return fits;
}

bool opsmith_extent(const opsmith_array *array, int64_t *low, int64_t *high) {
    *low = *high = 0;
    if (!opsmith_array_size(array)) return true;
    *high = opsmith_itemsize(array->dtype);
    int64_t reach;
    for (int32_t d = 0; d < array->ndim; d++) {
        if (__builtin_mul_overflow(array->shape[d] - 1, array->strides[d], &reach)) return false;
        int64_t *end = reach < 0 ? low : high;
        if (__builtin_add_overflow(*end, reach, end)) return false;
    }
    return !__builtin_sub_overflow(*high, *low, &reach);
}

/* The greatest common divisor of `period` and the array's strides. */
static int64_t common_period(int64_t period, const opsmith_array *array) {
    for (int32_t d = 0; d < array->ndim; d++) {
        int64_t other = array->shape[d] > 1 ? opsmith_magnitude(array->strides[d]) : 0;
        while (other) {
            const int64_t rest = period % other;
            period = other;
            other = rest;
        }
    }
    return period;
}

bool opsmith_may_overlap(const opsmith_array *a, const opsmith_array *b) {
    int64_t a_low, a_high, b_low, b_high;
    if (!opsmith_extent(a, &a_low, &a_high) || !opsmith_extent(b, &b_low, &b_high)) return true;
    if (!a_high || !b_high) return false;
    const int64_t distance = (int64_t)((uintptr_t)b->data - (uintptr_t)a->data);
    if (distance >= a_high - b_low || distance <= a_low - b_high) return false;
    /* Arrays that interleave, as two columns of a matrix do, keep to their own part of a period. */
    const int64_t period = common_period(common_period(0, a), b);
    if (!period) return true;
    const int64_t phase = (distance % period + period) % period;
    return phase < opsmith_itemsize(a->dtype) || phase + opsmith_itemsize(b->dtype) > period;
}

bool opsmith_same_elements(const opsmith_array *a, const opsmith_array *b) {
    if (a->data != b->data || opsmith_itemsize(a->dtype) != opsmith_itemsize(b->dtype) ||
        !opsmith_same_shape(a, b)) {
        return false;
    }
    for (int32_t d = 0; d < a->ndim; d++) {
        if (a->shape[d] > 1 && a->strides[d] != b->strides[d]) return false;
    }
    return true;
}

/* False where each dimension steps over all the faster ones, as in any view made by indexing. */
static bool may_overlap_itself(const opsmith_array *array) {
    if (opsmith_array_is_contiguous(array)) return false;
    int32_t order[OPSMITH_MAX_DIMS];
    opsmith_memory_order(array, order);
    int64_t covered = opsmith_itemsize(array->dtype);
    for (int32_t i = 0; i < array->ndim; i++) {
        const int64_t steps = array->shape[order[i]] - 1;
        if (!steps) continue;
        const int64_t stride = opsmith_magnitude(array->strides[order[i]]);
        if (stride < covered) return true;
        covered += stride * steps;
    }
    return false;
}

opsmith_status opsmith_check_writable(const opsmith_array *array, const char *name) {
    if (array->readonly) return opsmith_fail(OPSMITH_VALUE_ERROR, "%s is read-only", name);
    if (!may_overlap_itself(array)) return OPSMITH_OK;
    return opsmith_fail(OPSMITH_VALUE_ERROR,
                        "%s can't be written: with shape %s and strides %s, its elements may "
                        "overlap one another",
                        name, opsmith_shape_text(array->ndim, array->shape).text,
                        opsmith_shape_text(array->ndim, array->strides).text);
}
