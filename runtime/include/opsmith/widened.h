/* Runs an elementwise float32 loop on float16 or bfloat16 operands, a block at a time. */
#ifndef OPSMITH_WIDENED_H
#define OPSMITH_WIDENED_H

#include "opsmith/half.h"
#include "opsmith/kernel.h"

#define OPSMITH_HALF_CHUNK 32       /* few enough elements to stay in registers */
#define OPSMITH_WIDENED_FLOATS 2048 /* of all operands together, to stay in the first cache */

/* Does the elements from `done` on. `dtypes` are the operands' own. */
OPSMITH_OUTLINE opsmith_status opsmith_run_widened(opsmith_call *call, int64_t done,
                                                   opsmith_loop wide_loop, const uint8_t *dtypes,
                                                   int input_count, int operand_count) {
    _Alignas(64) float floats[OPSMITH_WIDENED_FLOATS];
    const int64_t block = OPSMITH_WIDENED_FLOATS / operand_count & -OPSMITH_HALF_CHUNK;
    void *own[OPSMITH_MAX_OPERANDS], *data[OPSMITH_MAX_OPERANDS];
    opsmith_call wide = *call;
    wide.data = data;
    for (; done < call->count; done += block) {
        wide.count = opsmith_minimum_int64(block, call->count - done);
        for (int k = 0; k < operand_count; k++) {
            const bool is_half = dtypes[k] == OPSMITH_FLOAT16 || dtypes[k] == OPSMITH_BFLOAT16;
            own[k] = (char *)call->data[k] + done * opsmith_facts(dtypes[k])->itemsize;
            data[k] = is_half ? floats + k * block : own[k];
            if (k < input_count && dtypes[k] == OPSMITH_FLOAT16) {
                opsmith_widen_block_float16(own[k], data[k], wide.count);
            } else if (k < input_count && is_half) {
                opsmith_widen_block_bfloat16(own[k], data[k], wide.count);
            }
        }
        const opsmith_status status = wide_loop(&wide);
        if (status != OPSMITH_OK) {
            call->failure = wide.failure;
            return status;
        }
        for (int k = input_count; k < operand_count; k++) {
            if (dtypes[k] == OPSMITH_FLOAT16) {
                opsmith_narrow_block_float16(data[k], own[k], wide.count);
            } else if (dtypes[k] == OPSMITH_BFLOAT16) {
                opsmith_narrow_block_bfloat16(data[k], own[k], wide.count);
            }
        }
    }
    return OPSMITH_OK;
}

#endif
