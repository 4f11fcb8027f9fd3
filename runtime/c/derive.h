/* A first derivative of a call, from the op's own arguments. It serves the C API, and spares Python
 * a plan. runtime/gradient/plans.py plans a derivative of any order. */
#ifndef OPSMITH_DERIVE_H
#define OPSMITH_DERIVE_H

#include "host.h"
#include "opsmith/derivative.h"

/* `seeds` are the cotangents of the op's results, or in forward mode the tangents of its inputs.
 * One that is neither an array nor a scalar is zero. The host allocates the gradient of input k, or
 * the tangent of result k, if bit k of `wanted` is set and that operand is a float.
 *
 * With `leaves_shared_inputs`, a call for which an op that takes rows might be better does nothing,
 * and gives OPSMITH_NOT_COMPILED. */
opsmith_status opsmith_derive(opsmith_host *host, const opsmith_derivative *derivative,
                              const opsmith_argument *seeds, const opsmith_argument *inputs,
                              const opsmith_options *options, uint64_t wanted,
                              bool leaves_shared_inputs);

/* Whether an input is a real float, as an array or as a scalar. */
static inline bool opsmith_holds_floats(const opsmith_argument *input) {
    if (input->kind == OPSMITH_ARGUMENT_SCALAR) return input->scalar.kind == OPSMITH_SCALAR_FLOAT;
    return input->kind == OPSMITH_ARGUMENT_ARRAY &&
           opsmith_facts(input->array->dtype)->kind == OPSMITH_KIND_FLOATING;
}

#endif
