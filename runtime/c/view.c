/* Views: tensors that rearrange another's elements without copying them. */
#include "layout.h"

/* A layout on its way to becoming a view. */
typedef struct draft {
    int32_t ndim;
    int64_t offset; /* from the base's data */
    int64_t shape[OPSMITH_MAX_DIMS], strides[OPSMITH_MAX_DIMS];
} draft;

static void append(draft *view, int64_t length, int64_t stride) {
    view->shape[view->ndim] = length;
    view->strides[view->ndim++] = stride;
}

static void begin(draft *view) {
    view->ndim = 0;
    view->offset = 0;
}

static void append_dims(draft *view, const opsmith_array *array, int32_t first, int32_t end) {
    for (int32_t d = first; d < end; d++) append(view, array->shape[d], array->strides[d]);
}

static opsmith_status finish(const draft *view, const opsmith_tensor *base,
                             opsmith_tensor **result) {
    opsmith_tensor *tensor = opsmith_tensor_derive(base, view->ndim);
    if (!tensor) return OPSMITH_MEMORY_ERROR;
    for (int32_t d = 0; d < view->ndim; d++) {
        tensor->dims[d] = view->shape[d];
        tensor->dims[view->ndim + d] = view->strides[d];
    }
    /* An empty view stays where its base is, since its offset may lie outside the storage. */
    if (opsmith_array_size(&tensor->array)) {
        tensor->array.data = (char *)tensor->array.data + view->offset;
    }
    *result = tensor;
    return OPSMITH_OK;
}

opsmith_status opsmith_tensor_permute(const opsmith_tensor *base, const int64_t *axes,
                                      opsmith_tensor **result) {
    const opsmith_array *array = &base->array;
    uint64_t seen;
    const opsmith_status status = opsmith_check_axes(array->ndim, axes, array->ndim, &seen);
    if (status) return status;
    draft view;
    begin(&view);
    for (int32_t i = 0; i < array->ndim; i++) {
        const int64_t d = axes[i] < 0 ? axes[i] + array->ndim : axes[i];
        append(&view, array->shape[d], array->strides[d]);
    }
    return finish(&view, base, result);
}

static int64_t clip_bound(int64_t bound, int64_t length, int64_t step) {
    const int64_t first = step < 0 ? -1 : 0;
    return bound < 0 ? opsmith_most(bound + length, first) : opsmith_least(bound, length + first);
}

opsmith_status opsmith_tensor_slice(const opsmith_tensor *base, int64_t axis, int64_t start,
                                    int64_t stop, int64_t step, opsmith_tensor **result) {
    const opsmith_array *array = &base->array;
    int32_t d;
    const opsmith_status status = opsmith_check_axis(axis, array->ndim, &d);
    if (status) return status;
    if (!step) return opsmith_fail(OPSMITH_VALUE_ERROR, "the step of a slice can't be zero");
    step = opsmith_most(step, -INT64_MAX);
    start = clip_bound(start, array->shape[d], step);
    stop = clip_bound(stop, array->shape[d], step);
    const int64_t distance = opsmith_most(step < 0 ? start - stop : stop - start, 0);
    const int64_t length = opsmith_divide_up(distance, opsmith_magnitude(step));
    draft view;
    begin(&view);
    append_dims(&view, array, 0, array->ndim);
    view.shape[d] = length;
    if (length > 1) view.strides[d] *= step;
    if (length > 0) view.offset = start * array->strides[d];
    return finish(&view, base, result);
}

opsmith_status opsmith_tensor_select(const opsmith_tensor *base, int64_t axis, int64_t index,
                                     opsmith_tensor **result) {
    const opsmith_array *array = &base->array;
    int32_t d;
    const opsmith_status status = opsmith_check_axis(axis, array->ndim, &d);
    if (status) return status;
    const int64_t length = array->shape[d];
    if (index < -length || index >= length) {
        return opsmith_fail(OPSMITH_INDEX_ERROR,
                            "index %lld is out of bounds for axis %d with size %lld",
                            (long long)index, d, (long long)length);
    }
    draft view;
    begin(&view);
    append_dims(&view, array, 0, d);
    append_dims(&view, array, d + 1, array->ndim);
    view.offset = (index < 0 ? index + length : index) * array->strides[d];
    return finish(&view, base, result);
}

static opsmith_status refuse_shape(opsmith_status status, const char *verb,
                                   const opsmith_array *array, int32_t ndim, const int64_t *shape) {
    return opsmith_fail(status, "can't %s shape %s to %s%s", verb,
                        opsmith_shape_text(array->ndim, array->shape).text,
                        opsmith_shape_text(ndim, shape).text,
                        status == OPSMITH_BUFFER_ERROR ? " without a copy" : "");
}

opsmith_status opsmith_tensor_broadcast(const opsmith_tensor *base, int32_t ndim,
                                        const int64_t *shape, opsmith_tensor **result) {
    int64_t nbytes;
    opsmith_status status = opsmith_check_shape(base->array.dtype, ndim, shape, &nbytes);
    if (status) return status;
    draft view;
    begin(&view);
    for (int32_t d = 0; d < ndim; d++) append(&view, shape[d], 0);
    if (!opsmith_broadcast_strides(&base->array, ndim, shape, view.strides)) {
        return refuse_shape(OPSMITH_VALUE_ERROR, "broadcast", &base->array, ndim, shape);
    }
    status = finish(&view, base, result);
    if (!status) (*result)->array.readonly = true;
    return status;
}

/* Replaces a length of -1. False if the shape can't have `size` elements. */
static bool complete_shape(draft *view, int64_t size) {
    int64_t known = 1, *unknown = NULL;
    for (int32_t d = 0; d < view->ndim; d++) {
        int64_t *length = &view->shape[d];
        if (*length == -1 && !unknown) unknown = length;
        else if (*length < 0 || __builtin_mul_overflow(known, *length, &known)) return false;
    }
    if (!unknown) return known == size;
    if (!known || size % known) return false;
    *unknown = size / known;
    return true;
}

/* From the last dimension on, cuts the new lengths out of runs of evenly spaced elements. */
static bool find_strides(draft *view, const opsmith_array *array) {
    int32_t source = array->ndim;
    int64_t run = 1, stride = opsmith_itemsize(array->dtype);
    for (int32_t d = view->ndim - 1; d >= 0; d--) {
        while (run % view->shape[d]) {
            source--;
            if (array->shape[source] == 1) continue;
            if (run == 1) stride = array->strides[source];
            else if (array->strides[source] != stride * run) return false;
            run *= array->shape[source];
        }
        view->strides[d] = stride;
        stride *= view->shape[d];
        run /= view->shape[d];
    }
    return true;
}

opsmith_status opsmith_tensor_reshape(const opsmith_tensor *base, int32_t ndim,
                                      const int64_t *shape, opsmith_tensor **result) {
    const opsmith_array *array = &base->array;
    opsmith_status status = opsmith_check_ndim(ndim);
    if (status) return status;
    draft view;
    begin(&view);
    for (int32_t d = 0; d < ndim; d++) append(&view, shape[d], 0);
    if (!complete_shape(&view, opsmith_array_size(array))) {
        return refuse_shape(OPSMITH_VALUE_ERROR, "reshape", array, ndim, shape);
    }
    int64_t nbytes;
    if ((status = opsmith_check_shape(array->dtype, ndim, view.shape, &nbytes))) return status;
    if (opsmith_array_is_contiguous(array)) {
        opsmith_contiguous_strides(array->dtype, ndim, view.shape, view.strides);
    } else if (!find_strides(&view, array)) {
        return refuse_shape(OPSMITH_BUFFER_ERROR, "reshape", array, ndim, shape);
    }
    return finish(&view, base, result);
}
