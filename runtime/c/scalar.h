/* Questions about weak scalars. */
#ifndef OPSMITH_SCALAR_H
#define OPSMITH_SCALAR_H

#include "host.h"

static inline bool opsmith_scalar_is_integral(const opsmith_scalar *scalar) {
    return scalar->kind < OPSMITH_SCALAR_FLOAT;
}

static inline bool opsmith_is_inexact(opsmith_dtype dtype) {
    return opsmith_facts(dtype)->kind >= OPSMITH_KIND_FLOATING;
}

/* Whether an integral scalar is in the range of an integer dtype or bool. */
bool opsmith_scalar_fits(const opsmith_scalar *scalar, opsmith_dtype dtype);
/* Sets `order` to the sign of a - b, for integral scalars. */
opsmith_status opsmith_scalar_compare(const opsmith_scalar *a, const opsmith_scalar *b, int *order);

#endif
