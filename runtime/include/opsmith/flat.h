/* Runs one kernel on a C caller's memory, for the flat functions `<library>_<op>_<dtype>`.
 * One file of each generated library includes this, since a library doesn't link to the runtime. */
#ifndef OPSMITH_FLAT_H
#define OPSMITH_FLAT_H

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "opsmith/abi.h"
#include "opsmith/cpu.h"
#include "opsmith/derivative.h"

static _Thread_local char opsmith_flat_message[512];

typedef struct opsmith_flat_operand {
    size_t itemsize, nbytes;
    void *copy; /* owned; NULL if the kernel reads the caller's memory */
} opsmith_flat_operand;

static opsmith_status opsmith_flat_fail(opsmith_call *call, opsmith_status status,
                                        const char *message) {
    call->failure = (opsmith_failure){.message = message};
    return status;
}

static const opsmith_loops *opsmith_flat_loops(const opsmith_op *op) {
    static atomic_int detected = OPSMITH_TARGET_COUNT;
    if (detected == OPSMITH_TARGET_COUNT) detected = opsmith_detect_target();
    unsigned built = 0;
    for (int target = 0; target < OPSMITH_TARGET_COUNT; target++) {
        built |= (unsigned)(op->loops[target] != NULL) << target;
    }
    const opsmith_target target = opsmith_choose_target(built, (opsmith_target)detected);
    return target == OPSMITH_TARGET_COUNT ? NULL : op->loops[target];
}

static opsmith_status opsmith_flat_check_length(opsmith_call *call, int64_t length) {
    if (length >= 0 && length <= OPSMITH_MAX_ROW_LENGTH) return OPSMITH_OK;
    call->failure = (opsmith_failure){"a size is negative or too large", "%lld", {length, 0}};
    return OPSMITH_VALUE_ERROR;
}

static opsmith_status opsmith_flat_resolve(const opsmith_op *op, opsmith_call *call,
                                           int64_t *sizes) {
    opsmith_status status = opsmith_flat_check_length(call, call->count);
    for (int k = 0; k < op->size_count && !status; k++) {
        if (op->sizes[k].length >= 0) sizes[k] = op->sizes[k].length;
        status = opsmith_flat_check_length(call, sizes[k]);
    }
    if (!status && op->resolve_sizes) {
        status = op->resolve_sizes(sizes, call->parameters, &call->failure);
    }
    for (int k = 0; k < op->size_count && !status; k++) {
        status = opsmith_flat_check_length(call, sizes[k]);
    }
    return status;
}

static opsmith_status opsmith_flat_measure(const opsmith_op *op, int kernel, opsmith_call *call,
                                           uint64_t optional, opsmith_flat_operand *operands) {
    for (int k = 0; k < op->input_count + op->result_count; k++) {
        const opsmith_operand *declared = &op->operands[k];
        const opsmith_dtype dtype = (opsmith_dtype)op->kernels[kernel].operands[k];
        const size_t itemsize = (size_t)opsmith_facts(dtype)->itemsize;
        size_t nbytes = itemsize * (size_t)call->count;
        for (int d = 0; d < declared->ndim; d++) {
            const int64_t length = call->sizes[opsmith_size_position(op, k, d)];
            if (__builtin_mul_overflow(nbytes, length, &nbytes)) {
                return opsmith_flat_fail(call, OPSMITH_VALUE_ERROR, "a matrix is too large");
            }
        }
        const bool may_be_null = optional >> k & 1 || declared->fallback == OPSMITH_DEFAULT_NONE;
        if (!call->data[k] && nbytes && !may_be_null) {
            return opsmith_flat_fail(call, OPSMITH_VALUE_ERROR, "an array is NULL");
        }
        operands[k] = (opsmith_flat_operand){itemsize, nbytes, NULL};
    }
    return OPSMITH_OK;
}

/* Whether a result overlaps the input in a way that the kernel doesn't allow. */
static bool opsmith_flat_is_overwritten(const opsmith_op *op, const opsmith_call *call,
                                        const opsmith_flat_operand *operands, int input) {
    if (opsmith_is_updated(op, input)) return false;
    const uintptr_t start = (uintptr_t)call->data[input], end = start + operands[input].nbytes;
    for (int k = op->input_count; k < op->input_count + op->result_count; k++) {
        const uintptr_t result = (uintptr_t)call->data[k];
        const bool is_same = result == start && operands[k].itemsize == operands[input].itemsize;
        const bool overlaps = result && result < end && start < result + operands[k].nbytes;
        if (overlaps && !(is_same && op->size_count == 0)) return true;
    }
    return false;
}

/* Runs the loop, with zeros for each absent operand and a copy of each overwritten input. */
static opsmith_status opsmith_flat_run(const opsmith_op *op, opsmith_loop loop, opsmith_call *call,
                                       const void **data, opsmith_flat_operand *operands) {
    opsmith_status status = OPSMITH_OK;
    const int count = op->input_count + op->result_count;
    for (int k = 0; k < count && !status; k++) {
        const bool is_input = k < op->input_count;
        if (data[k] && !(is_input && opsmith_flat_is_overwritten(op, call, operands, k))) continue;
        if (!data[k] && op->operands[k].fallback == OPSMITH_DEFAULT_NONE) {
            call->absent |= UINT64_C(1) << k;
        }
        void *copy = operands[k].copy = calloc(operands[k].nbytes + 1, 1);
        if (!copy) status = opsmith_flat_fail(call, OPSMITH_MEMORY_ERROR, "out of memory");
        if (copy && data[k]) memcpy(copy, data[k], operands[k].nbytes);
        data[k] = copy;
    }
    if (!status && call->count) status = loop(call);
    for (int k = 0; k < count; k++) free(operands[k].copy);
    return status;
}

static void opsmith_flat_report(const opsmith_op *op, const opsmith_failure *failure) {
    char detail[160] = "";
    if (failure->detail) {
        snprintf(detail, sizeof detail, failure->detail, failure->values[0], failure->values[1]);
    }
    snprintf(opsmith_flat_message, sizeof opsmith_flat_message, "%s: %s%s%s", op->name,
             failure->message ? failure->message : "failed", *detail ? ": " : "", detail);
}

/* `data` and `sizes` are the flat function's own arrays, and are changed. An operand that has a bit
 * in `optional` may be NULL. */
static int opsmith_flat_call(const opsmith_op *op, int kernel, int64_t count, const void **data,
                             int64_t *sizes, const opsmith_value *parameters, uint64_t optional) {
    static const int64_t no_steps[OPSMITH_MAX_OPERANDS];
    opsmith_flat_operand operands[OPSMITH_MAX_OPERANDS];
    opsmith_call call = {.count = count, .data = (void *const *)data, .steps = no_steps,
                         .sizes = sizes, .parameters = parameters};
    const opsmith_loops *loops = opsmith_flat_loops(op);
    opsmith_status status = opsmith_flat_resolve(op, &call, sizes);
    if (!loops) status = opsmith_flat_fail(&call, OPSMITH_VALUE_ERROR, "not built for this CPU");
    if (!status) status = opsmith_flat_measure(op, kernel, &call, optional, operands);
    if (!status) status = opsmith_flat_run(op, loops[kernel].loop, &call, data, operands);
    if (status) opsmith_flat_report(op, &call.failure);
    return (int)status;
}

/* Gives operand `place` of the derivative op the sizes of the op's own operand k. */
static inline void opsmith_flat_copy_sizes(const opsmith_derivative *derivative, int place, int k,
                                           const int64_t *own_sizes, int64_t *sizes) {
    for (int d = 0; d < derivative->op->operands[k].ndim; d++) {
        sizes[opsmith_size_position(derivative->per_row, place, d)] =
            own_sizes[opsmith_size_position(derivative->op, k, d)];
    }
}

/* `data` is in the derivative op's order, and `own_sizes` are those of the op itself. Any operand
 * but the op's inputs may be NULL. */
static inline int opsmith_flat_derive(const opsmith_derivative *derivative, int kernel,
                                      int64_t count, const void **data, int64_t *own_sizes,
                                      const opsmith_value *parameters) {
    const opsmith_op *op = derivative->op;
    opsmith_call call = {.count = count, .parameters = parameters};
    const opsmith_status status = opsmith_flat_resolve(op, &call, own_sizes);
    if (status) {
        opsmith_flat_report(op, &call.failure);
        return (int)status;
    }
    int64_t sizes[OPSMITH_MAX_SIZES] = {0};
    uint64_t optional = UINT64_MAX;
    int place = 0;
    for (int i = 0; i < op->result_count && derivative->is_reverse; i++) {
        if (!(derivative->results >> i & 1)) continue;
        opsmith_flat_copy_sizes(derivative, place++, op->input_count + i, own_sizes, sizes);
    }
    for (int k = 0; k < op->input_count; k++) {
        optional ^= UINT64_C(1) << place;
        opsmith_flat_copy_sizes(derivative, place++, k, own_sizes, sizes);
    }
    return opsmith_flat_call(derivative->per_row, kernel, count, data, sizes, parameters, optional);
}

#endif
