#include "rows.h"

#include "transfer.h"

typedef struct row_copy {
    opsmith_box box; /* of a whole row */
    opsmith_dtype to_dtype, from_dtype;
} row_copy;

static void describe_row(const opsmith_plan *plan, int32_t k, row_copy *copy) {
    const opsmith_bound *bound = &plan->operands[k];
    copy->to_dtype = plan->request->kernel->operands[k];
    copy->from_dtype = bound->array.dtype;
    copy->box.ndim = 0;
    int64_t packed = opsmith_itemsize(copy->to_dtype);
    for (int32_t d = bound->array.ndim - 1; d >= 0; d--) {
        if (!(bound->core >> d & 1)) continue;
        const opsmith_span span = {bound->array.shape[d], packed, bound->array.strides[d]};
        opsmith_box_add(&copy->box, span);
        packed *= span.length;
    }
    opsmith_box_merge(&copy->box);
}

/* A range of the elements in dimensions 0 to d is some whole slices along d, with a part of a
 * slice before them and after them. */
static void copy_range(row_copy *copy, int32_t d, int64_t begin, int64_t end, char *to,
                       const char *from) {
    opsmith_span *span = &copy->box.dims[d];
    const int64_t itemsize = opsmith_itemsize(copy->to_dtype), slice = span->to / itemsize;
    while (begin < end) {
        const int64_t index = begin / slice, offset = begin % slice;
        const int64_t whole = offset ? 0 : (end - begin) / slice;
        const int64_t count = whole ? whole * slice : opsmith_least(slice - offset, end - begin);
        if (whole) {
            copy->box.ndim = d + 1;
            const int64_t length = span->length;
            span->length = whole;
            opsmith_transfer(&copy->box, copy->to_dtype, to, copy->from_dtype,
                             from + index * span->from);
            span->length = length;
        } else {
            copy_range(copy, d - 1, offset, offset + count, to, from + index * span->from);
        }
        begin += count;
        to += count * itemsize;
    }
}

void opsmith_gather_part(const opsmith_plan *plan, int32_t k, const char *row, int64_t begin,
                         int64_t end, char *to) {
    row_copy copy;
    describe_row(plan, k, &copy);
    copy_range(&copy, copy.box.ndim - 1, begin, end, to, row);
}

bool opsmith_row_transposes(const opsmith_plan *plan, int32_t k) {
    row_copy copy;
    describe_row(plan, k, &copy);
    return opsmith_box_source_dim(&copy.box);
}

opsmith_status opsmith_copy_rows(const opsmith_plan *plan, int32_t k, opsmith_tensor **result) {
    const opsmith_bound *bound = &plan->operands[k];
    const opsmith_dtype dtype = plan->request->kernel->operands[k];
    const int32_t ndim = bound->array.ndim;
    int64_t shape[OPSMITH_MAX_DIMS], strides[OPSMITH_MAX_DIMS], nbytes;
    int32_t order[OPSMITH_MAX_DIMS], next = 0;
    for (int32_t d = ndim - 1; d >= 0; d--) {
        const bool is_core = bound->core >> d & 1;
        shape[d] = is_core || bound->array.strides[d] ? bound->array.shape[d] : 1;
        if (is_core) order[next++] = d;
    }
    for (int32_t d = ndim - 1; d >= 0; d--) {
        if (!(bound->core >> d & 1)) order[next++] = d;
    }
    const opsmith_status status = opsmith_check_shape(dtype, ndim, shape, &nbytes);
    if (status) return status;
    opsmith_ordered_strides(dtype, ndim, shape, order, strides);
    opsmith_tensor *copy = *result = opsmith_tensor_allocate(dtype, ndim, shape, strides, nbytes);
    if (!copy) return OPSMITH_MEMORY_ERROR;
    opsmith_array distinct = bound->array, target = copy->array;
    distinct.shape = target.shape = shape;
    target.strides = strides;
    for (int32_t d = 0; d < ndim; d++) {
        copy->dims[d] = bound->array.shape[d];
        if (shape[d] == 1) copy->dims[ndim + d] = 0;
    }
    return opsmith_host_copy(plan->request->host, &target, &distinct);
}
