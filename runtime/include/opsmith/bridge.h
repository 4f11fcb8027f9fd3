/* How a library's functions `<library>_<op>_tensor` reach a runtime that it doesn't link to.
 * Python points the library at the runtime's table when it loads it; an export has its own. */
#ifndef OPSMITH_BRIDGE_H
#define OPSMITH_BRIDGE_H

#include "opsmith/derivative.h"
#include "opsmith/opsmith.h"

/* Covered by OPSMITH_TABLE_VERSION, as are the structs that its functions take. */
typedef struct opsmith_bridge {
    /* As opsmith_apply, with a NULL input for one omitted, and a separate place for each result. */
    opsmith_status (*apply)(const opsmith_op *op, const opsmith_tensor *const *inputs,
                            const opsmith_options *options, opsmith_tensor **const *results);
    const char *(*last_error)(void);
} opsmith_bridge;

extern const opsmith_bridge opsmith_runtime_bridge;

/* A table of its own, so that a program which takes no derivative links none of their code. */
typedef struct opsmith_derivative_bridge {
    /* `arguments` are the cotangents or the tangents, and then the op's inputs. A NULL one is zero,
     * or omitted. A result whose place is NULL is not wanted. */
    opsmith_status (*derive)(const opsmith_derivative *derivative,
                             const opsmith_tensor *const *arguments, const opsmith_options *options,
                             opsmith_tensor **const *results);
    const char *(*last_error)(void);
} opsmith_derivative_bridge;

extern const opsmith_derivative_bridge opsmith_runtime_derivative_bridge;

/* NULL is Python's None, and one axis is a plain number, which ops with a row result need. */
static inline opsmith_axis_kind opsmith_kind_of_axes(const int64_t *axes, int32_t count) {
    return !axes ? OPSMITH_AXIS_ALL : count == 1 ? OPSMITH_AXIS_SINGLE : OPSMITH_AXIS_TUPLE;
}

#endif
