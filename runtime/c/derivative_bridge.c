/* The runtime's side of `opsmith_derivative_bridge`. */
#include "derive.h"
#include "opsmith/bridge.h"

static opsmith_status derive(const opsmith_derivative *derivative,
                             const opsmith_tensor *const *tensors, const opsmith_options *options,
                             opsmith_tensor **const *results) {
    const opsmith_op *op = derivative->op;
    const bool is_reverse = derivative->is_reverse;
    const uint64_t taken = is_reverse ? derivative->results : derivative->inputs;
    const uint64_t given = is_reverse ? derivative->inputs : derivative->results;
    opsmith_argument seeds[OPSMITH_MAX_OPERANDS], inputs[OPSMITH_MAX_OPERANDS];
    for (uint64_t rest = taken; rest; rest &= rest - 1) {
        seeds[__builtin_ctzll(rest)] = opsmith_pass_tensor(*tensors++);
    }
    for (int32_t k = 0; k < op->input_count; k++) inputs[k] = opsmith_pass_tensor(tensors[k]);
    opsmith_tensor **places[OPSMITH_MAX_OPERANDS];
    uint64_t wanted = 0;
    for (uint64_t rest = given; rest; rest &= rest - 1) {
        const int32_t k = __builtin_ctzll(rest);
        if ((places[k] = *results++)) wanted |= UINT64_C(1) << k;
    }
    opsmith_tensor_host host = {{.allocate = opsmith_allocate_result}, op, {NULL}};
    /* All is made anew, so that a tensor to write into may overlap the arguments. */
    const opsmith_derivation derivation = {
        derivative, seeds, inputs, options, wanted, OPSMITH_ROWS_IF_LARGE, false};
    opsmith_status status = opsmith_derive(&host.hooks, &derivation);
    for (int32_t k = 0; k < OPSMITH_MAX_OPERANDS && !status; k++) {
        if (!host.made[k] || !*places[k]) continue;
        status = opsmith_check_out(&(*places[k])->array, &host.made[k]->array);
        if (!status) status = opsmith_array_copy(&(*places[k])->array, &host.made[k]->array);
        if (status) opsmith_fail_in(status, derivative->per_row->name);
    }
    for (int32_t k = 0; k < OPSMITH_MAX_OPERANDS; k++) {
        if (host.made[k] && !status && !*places[k]) *places[k] = host.made[k];
        else opsmith_tensor_release(host.made[k]);
    }
    return status;
}

const opsmith_derivative_bridge opsmith_runtime_derivative_bridge = {derive, opsmith_last_error};
