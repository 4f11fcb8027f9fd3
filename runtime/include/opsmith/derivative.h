/* What a library's functions `..._vjp` and `..._jvp` know of an op's derivatives. */
#ifndef OPSMITH_DERIVATIVE_H
#define OPSMITH_DERIVATIVE_H

#include "opsmith/abi.h"

/* An op, and the ops of its first derivative in one mode. Those take the op's inputs, after the
 * cotangents or before the tangents. Halves are computed by the kernel for float32. */
typedef struct opsmith_derivative {
    const opsmith_op *op, *per_row;
    const opsmith_op *on_rows; /* the gradient of many rows that share inputs; may be NULL */
    uint64_t inputs, results;  /* bit k: those ops take or give a derivative of the op's k-th */
    bool is_reverse;
} opsmith_derivative;

#endif
