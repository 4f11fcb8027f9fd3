/* Runs a brief elementwise call at once, and binds any other for blocking.c. */
#include "sums.h"

#include <string.h>

#include "allocator.h"
#include "blocks.h"
#include "totals.h"

#define DIRECT_NBYTES 8192

static opsmith_status bind_and_run(opsmith_host *host, const opsmith_request *request, int64_t rows,
                                   const opsmith_array *const *targets) {
    opsmith_plan plan;
    plan.request = request;
    plan.operand_count = request->op->input_count + request->op->result_count;
    const opsmith_status status = opsmith_bind_inputs(&plan);
    return status ? status : opsmith_sum_in_blocks(host, &plan, rows, targets);
}

/* Where an input that has rows keeps them among its dimensions. Negative if it has too few. */
static int32_t rows_axis(const opsmith_request *request, int32_t k) {
    const opsmith_argument *input = &request->inputs[k];
    if (input->kind != OPSMITH_ARGUMENT_ARRAY || !opsmith_has_rows(request->op, k)) return -1;
    return input->array->ndim - request->op->operands[k].ndim;
}

/* A kernel's own dimensions don't broadcast, so this stretches the rows of each input first. */
static opsmith_status run_on_rows(opsmith_host *host, opsmith_request *request,
                                  const opsmith_array *const *targets) {
    const int32_t count = request->op->input_count;
    int64_t rows = 1;
    int32_t most = 1;
    for (int32_t k = 0; k < count; k++) {
        const int32_t axis = rows_axis(request, k);
        if (axis < 0) continue;
        rows = opsmith_most(rows, request->inputs[k].array->shape[axis]);
        most = (int32_t)opsmith_most(most, request->inputs[k].array->ndim);
    }
    opsmith_argument inputs[count];
    opsmith_array views[count];
    int64_t dims[count][2][most];
    for (int32_t k = 0; k < count; k++) {
        const int32_t axis = rows_axis(request, k);
        inputs[k] = request->inputs[k];
        if (inputs[k].kind == OPSMITH_ARGUMENT_SCALAR && opsmith_has_rows(request->op, k)) {
            views[k] = (opsmith_array){(void *)&request->numbers[k], &rows, opsmith_zero_strides, 1,
                                       request->kernel->operands[k], true};
        } else if (axis >= 0 && inputs[k].array->shape[axis] == 1) {
            views[k] = *inputs[k].array;
            const size_t nbytes = (size_t)views[k].ndim * sizeof(int64_t);
            views[k].shape = memcpy(dims[k][0], views[k].shape, nbytes);
            views[k].strides = memcpy(dims[k][1], views[k].strides, nbytes);
            dims[k][0][axis] = rows;
            dims[k][1][axis] = 0;
        } else {
            continue;
        }
        inputs[k].kind = OPSMITH_ARGUMENT_ARRAY;
        inputs[k].array = &views[k];
    }
    request->inputs = inputs;
    return bind_and_run(host, request, rows, targets);
}

/* ---- A brief elementwise call ---- */

/* The shape that the direct path would run on. NULL if every input is a number. */
static const opsmith_array *first_array(const opsmith_request *request) {
    for (int32_t k = 0; k < request->op->input_count; k++) {
        const opsmith_argument *input = &request->inputs[k];
        if (input->kind == OPSMITH_ARGUMENT_ARRAY && input->array->ndim) return input->array;
    }
    return NULL;
}

static void sum_to_number(const opsmith_array *terms, const opsmith_array *target) {
    opsmith_scalar total = opsmith_scalar_float(0);
    opsmith_box box;
    box.ndim = 0;
    opsmith_box_add(&box,
                    (opsmith_span){opsmith_array_size(terms), opsmith_itemsize(terms->dtype), 0});
    opsmith_add_to_totals(&box, terms->dtype, terms->data, (char *)&total.real);
    opsmith_scalar_store(&total, target->dtype, target->data);
}

/* False, having done nothing, unless each result is whole, dropped, or summed to one number. */
static __attribute__((noinline)) bool run_directly(opsmith_host *host,
                                                   const opsmith_request *request,
                                                   const opsmith_array *const *targets,
                                                   opsmith_status *status) {
    const int32_t count = request->op->result_count;
    const opsmith_array *model = first_array(request), *outs[count];
    const int64_t size = model ? opsmith_array_size(model) : 1;
    _Alignas(OPSMITH_ALIGNMENT) char room[DIRECT_NBYTES];
    opsmith_array scratch[count];
    int64_t strides[2][model ? model->ndim : 1];
    size_t used = 0;
    for (int32_t i = 0; i < count; i++) {
        outs[i] = targets[i];
        if (targets[i] && (targets[i]->ndim || !model)) continue;
        const opsmith_dtype dtype = request->kernel->operands[request->op->input_count + i];
        const bool is_wide = dtype == OPSMITH_FLOAT64;
        if (!model || !(is_wide || dtype == OPSMITH_FLOAT32) || size > DIRECT_NBYTES) return false;
        opsmith_contiguous_strides(dtype, model->ndim, model->shape, strides[is_wide]);
        scratch[i] =
            (opsmith_array){room + used, model->shape, strides[is_wide], model->ndim, dtype, false};
        outs[i] = &scratch[i];
        used += opsmith_align_up((size_t)(size * opsmith_itemsize(dtype)), OPSMITH_ALIGNMENT);
        if (used > sizeof room) return false;
    }
    opsmith_request whole = *request;
    if (host) whole.host = host;
    whole.outs = outs;
    whole.may_fail = false; /* nothing has to be kept from a failure */
    if (!opsmith_run_direct(&whole, status)) return false;
    for (int32_t i = 0; i < count && !*status; i++) {
        if (targets[i] && outs[i] != targets[i]) sum_to_number(outs[i], targets[i]);
    }
    return true;
}

opsmith_status opsmith_apply_summed(opsmith_host *host, const opsmith_summed_op *summed,
                                    const opsmith_argument *inputs, const opsmith_value *parameters,
                                    const opsmith_array *const *targets) {
    static const opsmith_options no_options;
    opsmith_host of_blocks = {0};
    opsmith_element numbers[summed->op->input_count];
    opsmith_request request = {.host = &of_blocks,
                               .op = summed->op,
                               .inputs = inputs,
                               .options = &no_options,
                               .parameters = parameters,
                               .dtype = OPSMITH_DTYPE_COUNT};
    opsmith_status status = opsmith_take_kernel(&request, summed->kernel, numbers);
    if (status) return status;
    if (!request.loops.loop) {
        return opsmith_fail(OPSMITH_VALUE_ERROR, "%s: its kernel is not compiled",
                            summed->op->name);
    }
    if (summed->takes_rows) return run_on_rows(host, &request, targets);
    if (opsmith_is_elementwise(summed->op) && run_directly(host, &request, targets, &status)) {
        return status;
    }
    return bind_and_run(host, &request, 0, targets);
}
