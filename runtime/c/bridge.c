/* The runtime's side of opsmith/bridge.h. */
#include "opsmith/bridge.h"

#include "host.h"

static opsmith_status apply(const opsmith_op *op, const opsmith_tensor *const *inputs,
                            const opsmith_options *options, opsmith_tensor **const *results) {
    opsmith_argument arguments[OPSMITH_MAX_OPERANDS];
    opsmith_tensor *outputs[OPSMITH_MAX_OPERANDS];
    for (int k = 0; k < op->input_count; k++) arguments[k] = opsmith_pass_tensor(inputs[k]);
    for (int k = 0; k < op->result_count; k++) {
        if (!results[k]) {
            return opsmith_fail(OPSMITH_VALUE_ERROR, "%s: the place for '%s' is NULL", op->name,
                                op->operands[op->input_count + k].name);
        }
        outputs[k] = *results[k];
    }
    const opsmith_status status = opsmith_apply(op, arguments, options, outputs);
    for (int k = 0; k < op->result_count && !status; k++) *results[k] = outputs[k];
    return status;
}

const opsmith_bridge opsmith_runtime_bridge = {apply, opsmith_last_error};
