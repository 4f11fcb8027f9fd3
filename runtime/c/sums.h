/* Running a derivative op, whose results are summed along the dimensions that an input lacks. */
#ifndef OPSMITH_SUMS_H
#define OPSMITH_SUMS_H

#include "host.h"

typedef struct opsmith_summed_op {
    const opsmith_op *op;
    int32_t kernel; /* a position in op->kernels; the inputs are cast to its dtypes */
    /* Whether the first size of operand 0 counts rows, over which the kernel sums the results that
     * lack that size. It may then be run on groups of rows, and an input's rows may broadcast. */
    bool takes_rows;
} opsmith_summed_op;

/* Whether operand k of an op that takes rows has that dimension. */
static inline bool opsmith_has_rows(const opsmith_op *op, int32_t k) {
    return op->operands[k].ndim &&
           opsmith_size_position(op, k, 0) == opsmith_size_position(op, 0, 0);
}

/* Sums each result to the shape of its target, which must broadcast to the result's, and rounds it
 * to the target's dtype. A NULL target drops its result. No such result ever exists at full size.
 * The sums are in float64, in an order that doesn't depend on the number of threads.
 *
 * Rows and matrices are the last dimensions. An omitted input that has no default is zeros. Targets
 * overlap nothing, and hold anything after a failure. `host` may be NULL, and allocates nothing. */
opsmith_status opsmith_apply_summed(opsmith_host *host, const opsmith_summed_op *summed,
                                    const opsmith_argument *inputs, const opsmith_value *parameters,
                                    const opsmith_array *const *targets);

#endif
