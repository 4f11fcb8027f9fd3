/* Any call: makes the results, and sees to it that writing them can't disturb the inputs. */
#include <stdio.h>

#include "plan.h"
#include "transfer.h"

typedef struct call_state {
    opsmith_plan plan;
    opsmith_tensor *copies[OPSMITH_MAX_OPERANDS]; /* what stands in for each operand, or NULL */
} call_state;

opsmith_dtype opsmith_result_dtype(const opsmith_op *op, const opsmith_kernel *kernel,
                                   opsmith_dtype dtype, int32_t k) {
    if (dtype == OPSMITH_DTYPE_COUNT) {
        /* Where `dtype=` could have asked for more than T holds, the kernel has kept it. */
        const bool is_t =
            op->operands[k].typing == OPSMITH_TYPED_T && kernel->operands[k] != OPSMITH_BOOL;
        return is_t ? kernel->dtype : kernel->operands[k];
    }
    bool cast = op->operands[k].typing != OPSMITH_TYPED_OTHER;
    for (int32_t input = 0; input < op->input_count; input++) {
        cast |= op->operands[input].typing == OPSMITH_TYPED_DTYPE;
    }
    return cast ? dtype : kernel->operands[k];
}

static opsmith_dtype result_dtype(const opsmith_request *request, int32_t k) {
    return opsmith_result_dtype(request->op, request->kernel, request->dtype, k);
}

/* NumPy's same_kind rule, which puts unsigned integers below signed ones. */
static bool casts_within_kind(opsmith_dtype from, opsmith_dtype to) {
    static const int level[] = {[OPSMITH_KIND_BOOL] = 0,
                                [OPSMITH_KIND_UNSIGNED] = 1,
                                [OPSMITH_KIND_SIGNED] = 2,
                                [OPSMITH_KIND_FLOATING] = 3,
                                [OPSMITH_KIND_COMPLEX] = 4};
    return level[opsmith_facts(from)->kind] <= level[opsmith_facts(to)->kind];
}

opsmith_status opsmith_check_out(const opsmith_array *out, const opsmith_array *result) {
    if (!casts_within_kind(result->dtype, out->dtype)) {
        return opsmith_fail(OPSMITH_TYPE_ERROR, "can't cast the %s result to the %s of 'out'",
                            opsmith_facts(result->dtype)->name, opsmith_facts(out->dtype)->name);
    }
    if (!opsmith_same_shape(out, result)) {
        return opsmith_fail(OPSMITH_VALUE_ERROR, "'out' has shape %s, but the result has shape %s",
                            opsmith_shape_text(out->ndim, out->shape).text,
                            opsmith_shape_text(result->ndim, result->shape).text);
    }
    return opsmith_check_writable(out, "'out'");
}

static opsmith_status check_updated(const char *name, const opsmith_array *input,
                                    const opsmith_array *result) {
    if (!opsmith_same_shape(input, result)) {
        return opsmith_fail(OPSMITH_VALUE_ERROR,
                            "'%s' is changed in place, so it needs the shape %s, and not %s", name,
                            opsmith_shape_text(result->ndim, result->shape).text,
                            opsmith_shape_text(input->ndim, input->shape).text);
    }
    char quoted[128];
    snprintf(quoted, sizeof quoted, "'%s'", name);
    return opsmith_check_writable(input, quoted);
}

/* `dims` is the room for a new result's shape and strides. */
static opsmith_status bind_result(opsmith_plan *plan, int32_t index, int64_t *dims) {
    const opsmith_request *request = plan->request;
    const int32_t k = request->op->input_count + index;
    const opsmith_array *out = opsmith_out_of(request, index);
    opsmith_array *result = &plan->operands[k].array;
    int64_t nbytes = 0;
    opsmith_status status = opsmith_shape_result(plan, k, dims);
    result->dtype = result_dtype(request, k);
    if (!status && out && index >= opsmith_returned_count(request->op)) {
        status = check_updated(request->op->operands[k].name, out, result);
    } else if (!status) {
        status = out ? opsmith_check_out(out, result)
                     : opsmith_check_shape(result->dtype, result->ndim, dims, &nbytes);
    }
    if (status) return opsmith_fail_in(status, request->op->name);
    if (out) {
        *result = *out;
        return OPSMITH_OK;
    }
    opsmith_lay_out_result(plan, k, dims + result->ndim);
    result->strides = dims + result->ndim;
    return request->host->allocate(request->host, index, result, nbytes, &result->data);
}

/* Gives operand k memory of its own. An input is copied there now, and a result from there last. */
static opsmith_status detach(call_state *state, int32_t k, opsmith_dtype dtype) {
    const opsmith_request *request = state->plan.request;
    opsmith_array *array = &state->plan.operands[k].array;
    opsmith_status status = opsmith_tensor_like(array, dtype, &state->copies[k]);
    if (!status && k < request->op->input_count) {
        status = opsmith_host_copy(request->host, &state->copies[k]->array, array);
    }
    if (status) return opsmith_fail_in(status, request->op->name);
    *array = state->copies[k]->array;
    return OPSMITH_OK;
}

/* The walk casts each operand once, so passing through a third dtype takes a copy. */
static bool is_third(opsmith_dtype dtype, const opsmith_plan *plan, int32_t k) {
    return dtype != plan->operands[k].array.dtype && dtype != plan->request->kernel->operands[k];
}

static opsmith_status protect_inputs(call_state *state, int32_t k) {
    opsmith_plan *plan = &state->plan;
    const opsmith_op *op = plan->request->op;
    opsmith_bound *out = &plan->operands[k];
    const opsmith_dtype dtype = result_dtype(plan->request, k);
    if (opsmith_shields_outs(plan->request) || is_third(dtype, plan, k)) return detach(state, k, dtype);
    for (int32_t j = plan->operand_count - 1; j >= 0; j--) {
        const opsmith_bound *other = &plan->operands[j];
        if (j == k || !opsmith_may_overlap(&out->array, &other->array)) continue;
        if (j >= op->input_count) return detach(state, k, dtype);
        if (other->core == out->core && opsmith_same_elements(&out->array, &other->array)) {
            out->in_place = !opsmith_is_elementwise(op);
        } else if (opsmith_array_size(&other->array) >= opsmith_array_size(&out->array)) {
            return detach(state, k, dtype);
        } else {
            const opsmith_status status = detach(state, j, other->array.dtype);
            if (status) return status;
        }
    }
    return OPSMITH_OK;
}

/* An updated input stays where it is, so whatever shares its memory must move. */
static opsmith_status protect_from_update(call_state *state, int32_t k, int32_t input) {
    const opsmith_plan *plan = &state->plan;
    const opsmith_op *op = plan->request->op;
    for (int32_t j = 0; j < k; j++) {
        const opsmith_array *other = &plan->operands[j].array;
        const bool is_input = j < op->input_count;
        if (is_input && opsmith_is_updated(op, j)) continue;
        if (!opsmith_may_overlap(&plan->operands[k].array, other)) continue;
        const opsmith_status status =
            is_input ? detach(state, j, other->dtype)
                     : opsmith_fail_in(opsmith_fail(OPSMITH_VALUE_ERROR,
                                                    "'%s' and '%s' are both written, and may overlap",
                                                    op->operands[j].name, op->operands[input].name),
                                       op->name);
        if (status) return status;
    }
    return OPSMITH_OK;
}

static opsmith_status run_protected(call_state *state) {
    opsmith_plan *plan = &state->plan;
    const opsmith_request *request = plan->request;
    const opsmith_op *op = request->op;
    opsmith_status status = OPSMITH_OK;
    for (int32_t k = 0; k < op->input_count && !status; k++) {
        if (op->operands[k].typing == OPSMITH_TYPED_DTYPE &&
            request->dtype != OPSMITH_DTYPE_COUNT && is_third(request->dtype, plan, k)) {
            status = detach(state, k, request->dtype);
        }
    }
    for (int32_t i = op->result_count - 1; i >= 0 && !status; i--) {
        const int32_t k = op->input_count + i, update = i - opsmith_returned_count(op);
        if (update >= 0) status = protect_from_update(state, k, op->updated[update]);
        else if (opsmith_out_of(request, i)) status = protect_inputs(state, k);
    }
    if (!status) status = opsmith_walk(plan);
    for (int32_t i = 0; i < op->result_count && !status; i++) {
        const opsmith_tensor *copy = state->copies[op->input_count + i];
        if (copy) status = opsmith_host_copy(request->host, request->outs[i], &copy->array);
    }
    return status;
}

opsmith_status opsmith_run_general(const opsmith_request *request) {
    const opsmith_op *op = request->op;
    call_state state;
    state.plan.request = request;
    state.plan.operand_count = op->input_count + op->result_count;
    int64_t dims[op->result_count][2 * OPSMITH_MAX_DIMS];
    opsmith_status status = opsmith_bind_inputs(&state.plan);
    for (int32_t i = 0; i < op->result_count && !status; i++) {
        status = bind_result(&state.plan, i, dims[i]);
    }
    for (int32_t k = 0; k < state.plan.operand_count && request->host->cores && !status; k++) {
        request->host->cores[k] = state.plan.operands[k].core;
    }
    if (status || request->host->dry_run) return status;
    for (int32_t k = 0; k < state.plan.operand_count; k++) state.copies[k] = NULL;
    status = run_protected(&state);
    for (int32_t k = 0; k < state.plan.operand_count; k++) opsmith_tensor_release(state.copies[k]);
    return status;
}
