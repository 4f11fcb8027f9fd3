/* The commonest call: elementwise, on numbers and on contiguous arrays of one shape that
 * already have the kernel's dtypes. On one thread it needs no plan, only one call of the loop. */
#include "plan.h"
#include "pool.h"
#include "transfer.h"

#define NUMBERS_NBYTES 8192
#define LEAST_NANOSECONDS_EACH 0.1

static inline bool is_ready(const opsmith_array *array, const opsmith_array *model,
                            opsmith_dtype dtype) {
    if (array->dtype != dtype || array->ndim != model->ndim) return false;
    int64_t stride = opsmith_itemsize(dtype);
    for (int32_t d = array->ndim - 1; d >= 0; d--) {
        const int64_t length = array->shape[d];
        if (length != model->shape[d] || (array->strides[d] != stride && length != 1)) return false;
        stride *= length;
    }
    return opsmith_is_aligned((uintptr_t)array->data, dtype);
}

/* Whether operand k is clear of those before it, or is exactly an input. */
static bool is_safe_to_write(const opsmith_request *request, void *const *data, int32_t k,
                             int64_t count) {
    const uint8_t *dtypes = request->kernel->operands;
    const uintptr_t start = (uintptr_t)data[k], size = (uintptr_t)opsmith_itemsize(dtypes[k]);
    for (int32_t j = 0; j < k; j++) {
        const uintptr_t other = (uintptr_t)data[j];
        const uintptr_t other_size = (uintptr_t)opsmith_itemsize(dtypes[j]);
        if (other == start && other_size == size && j < request->op->input_count) continue;
        if (other && other < start + size * (uintptr_t)count &&
            start < other + other_size * (uintptr_t)count) {
            return false;
        }
    }
    return true;
}

static bool take_inputs(const opsmith_request *request, const opsmith_array *model, int64_t count,
                        void **data, char *room) {
    const char *end = room + NUMBERS_NBYTES;
    for (int32_t k = 0; k < request->op->input_count; k++) {
        const opsmith_dtype dtype = request->kernel->operands[k];
        const char *number = request->numbers[k].bytes;
        if (request->inputs[k].kind == OPSMITH_ARGUMENT_ARRAY) {
            const opsmith_array *array = request->inputs[k].array;
            data[k] = array->data;
            if (is_ready(array, model, dtype)) continue;
            if (array->ndim || array->dtype != dtype) return false;
            number = array->data;
        }
        const int64_t itemsize = opsmith_itemsize(dtype);
        if (count > NUMBERS_NBYTES || count * itemsize > end - room) return false;
        if (!(request->unread >> k & 1)) opsmith_fill(room, number, itemsize, count);
        data[k] = room;
        room += (count * itemsize + OPSMITH_ALIGNMENT - 1) & -OPSMITH_ALIGNMENT;
    }
    return true;
}

static bool take_outs(const opsmith_request *request, const opsmith_array *model, int64_t count,
                      void **data) {
    for (int32_t i = 0; i < request->op->result_count; i++) {
        const int32_t k = request->op->input_count + i;
        const opsmith_array *out = opsmith_out_of(request, i);
        data[k] = out ? out->data : NULL;
        if (out && (opsmith_shields_outs(request) || out->readonly ||
                    !is_ready(out, model, request->kernel->operands[k]) ||
                    !is_safe_to_write(request, data, k, count))) {
            return false;
        }
    }
    return true;
}

static opsmith_status allocate_and_run(const opsmith_request *request, const opsmith_array *model,
                                       int64_t count, double nanoseconds, void **data) {
    const opsmith_op *op = request->op;
    for (int32_t i = 0; i < op->result_count; i++) {
        const int32_t k = op->input_count + i;
        if (opsmith_out_of(request, i)) continue;
        const opsmith_dtype dtype = request->kernel->operands[k];
        int64_t strides[OPSMITH_MAX_DIMS];
        opsmith_contiguous_strides(dtype, model->ndim, model->shape, strides);
        const opsmith_array layout = {NULL, model->shape, strides, model->ndim, dtype, false};
        const opsmith_status status = request->host->allocate(
            request->host, i, &layout, count * opsmith_itemsize(dtype), &data[k]);
        if (status) return status;
    }
    opsmith_watch watch;
    opsmith_call call;
    opsmith_call_init(&call, &watch, data);
    call.count = count;
    call.parameters = request->parameters;
    call.absent = request->absent;
    opsmith_watch_begin(&watch, request->host, nanoseconds);
    const opsmith_status status = request->loops.loop(&call);
    return opsmith_watch_end_kernel(&watch, status, op, &call.failure);
}

/* Whether the work repays threads, or is too long to do without a chance to stop. */
static bool needs_blocks(const opsmith_request *request, int64_t count, double computing) {
    if (computing < OPSMITH_BRIEF_NANOSECONDS) return false;
    if ((double)count * opsmith_element_work(request->kernel) > OPSMITH_BUDGET) return true;
    double moving = 0;
    for (int32_t k = 0; k < request->op->input_count + request->op->result_count; k++) {
        moving += (double)opsmith_itemsize(request->kernel->operands[k]);
    }
    moving *= (double)count * OPSMITH_NANOSECONDS_PER_BYTE;
    return opsmith_threads_for(computing > moving ? computing : moving) > 1;
}

bool opsmith_run_direct(const opsmith_request *request, opsmith_status *status) {
    static const opsmith_array no_dimensions;
    if (!opsmith_is_elementwise(request->op) || request->op->flags & OPSMITH_HAS_DTYPE ||
        request->host->dry_run) {
        return false;
    }
    const opsmith_array *model = &no_dimensions;
    for (int32_t k = 0; k < request->op->input_count && !model->ndim; k++) {
        if (request->inputs[k].kind == OPSMITH_ARGUMENT_ARRAY) model = request->inputs[k].array;
    }
    const int64_t count = opsmith_array_size(model);
    const double nanoseconds = (double)count * (request->kernel->cost + LEAST_NANOSECONDS_EACH);
    if (!count || needs_blocks(request, count, nanoseconds)) return false;
    void *data[OPSMITH_MAX_OPERANDS];
    _Alignas(OPSMITH_ALIGNMENT) char room[NUMBERS_NBYTES];
    if (!take_inputs(request, model, count, data, room)) return false;
    if (request->outs && !take_outs(request, model, count, data)) return false;
    *status = allocate_and_run(request, model, count, nanoseconds, data);
    return true;
}
