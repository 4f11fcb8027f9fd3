/* Writing any array-like value into an array. */
#ifndef OPSMITH_EXTENSION_ASSIGN_H
#define OPSMITH_EXTENSION_ASSIGN_H

#include "base.h"

/* target[...] = value */
bool assign(const opsmith_array *target, PyObject *value);
/* Copies a result into `out` under an op's rules: the same shape, and no cast to a lower kind. */
bool store_result(const opsmith_array *out, PyObject *result);

#endif
