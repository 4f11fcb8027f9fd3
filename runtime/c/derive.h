/* A first derivative of a call, from the op's own arguments. It serves the C API, and spares Python
 * a plan. runtime/gradient/plans.py plans a derivative of any order. */
#ifndef OPSMITH_DERIVE_H
#define OPSMITH_DERIVE_H

#include "host.h"
#include "opsmith/derivative.h"

/* When to run the derivative's op on rows. An input is large if rows share it, and it is a matrix
 * of a product, or larger than what a row has of its own. */
typedef enum opsmith_rows_rule {
    OPSMITH_ROWS_IF_LARGE,    /* and if there is such an op */
    OPSMITH_ROWS_ALWAYS,      /* the caller knows that the shapes suit it */
    OPSMITH_DECLINE_IF_LARGE, /* the call then does nothing, and gives OPSMITH_NOT_COMPILED */
} opsmith_rows_rule;

typedef struct opsmith_derivation {
    const opsmith_derivative *derivative;
    /* The cotangents of the op's results, or in forward mode the tangents of its inputs. One that
     * is neither an array nor a float scalar is zero. */
    const opsmith_argument *seeds;
    const opsmith_argument *inputs;
    const opsmith_options *options;
    /* Bit k: the host is to allocate the gradient of input k, or the tangent of result k, as its
     * result k, if that operand is a float. */
    uint64_t wanted;
    opsmith_rows_rule rule;
    /* Whether the gradient op first gives the op's own results. The sum of the one that is a float
     * is then the host's last result, after one for each input. */
    bool with_value;
} opsmith_derivation;

opsmith_status opsmith_derive(opsmith_host *host, const opsmith_derivation *derivation);

/* Whether an input is a real float, as an array or as a scalar. */
static inline bool opsmith_holds_floats(const opsmith_argument *input) {
    if (input->kind == OPSMITH_ARGUMENT_SCALAR) return input->scalar.kind == OPSMITH_SCALAR_FLOAT;
    return input->kind == OPSMITH_ARGUMENT_ARRAY &&
           opsmith_facts(input->array->dtype)->kind == OPSMITH_KIND_FLOATING;
}

#endif
