/* Nested lists of Python numbers to and from arrays. */
#ifndef OPSMITH_EXTENSION_LISTS_H
#define OPSMITH_EXTENSION_LISTS_H

#include "base.h"

PyObject *array_to_list(const opsmith_array *array);
/* A new tensor of a number or of nested lists of numbers. With NO_DTYPE, the values decide.
 * Lists that hold anything else give a NumPy array, for the caller to copy as `*dtype`. */
PyObject *array_from_values(PyObject *values, opsmith_dtype *dtype);

#endif
