/* How a library's functions `<library>_<op>_tensor` reach a runtime that it doesn't link to.
 * Python points the library at the runtime's table when it loads it; an export has its own. */
#ifndef OPSMITH_BRIDGE_H
#define OPSMITH_BRIDGE_H

#include "opsmith/opsmith.h"

/* An op, and the ops of its first derivative in one mode. Each of those takes the op's inputs,
 * after the cotangents or before the tangents. Halves are computed by the kernel for float32. */
typedef struct opsmith_derivative {
    const opsmith_op *op, *per_row;
    const opsmith_op *on_rows; /* the gradient of many rows that share inputs; may be NULL */
    uint64_t inputs, results;  /* bit k: those ops take or give an operand for the op's k-th */
    bool is_reverse;
} opsmith_derivative;

/* Covered by OPSMITH_TABLE_VERSION, as are the structs that its functions take. */
typedef struct opsmith_bridge {
    /* As opsmith_apply, with a NULL input for one omitted, and a separate place for each result. */
    opsmith_status (*apply)(const opsmith_op *op, const opsmith_tensor *const *inputs,
                            const opsmith_options *options, opsmith_tensor **const *results);
    const char *(*last_error)(void);
} opsmith_bridge;

extern const opsmith_bridge opsmith_runtime_bridge;

/* NULL is Python's None, and one axis is a plain number, which ops with a row result need. */
static inline opsmith_axis_kind opsmith_kind_of_axes(const int64_t *axes, int32_t count) {
    return !axes ? OPSMITH_AXIS_ALL : count == 1 ? OPSMITH_AXIS_SINGLE : OPSMITH_AXIS_TUPLE;
}

#endif
