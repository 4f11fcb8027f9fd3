/* Converts arguments to arrays. */
#ifndef OPSMITH_EXTENSION_CONVERT_H
#define OPSMITH_EXTENSION_CONVERT_H

#include "arguments.h"

typedef struct Borrowed {
    opsmith_array array;
    PyObject *temporary; /* holds the memory, where the object itself doesn't; the caller's */
} Borrowed;

/* Whether ops take it themselves. The rest is for interop/dispatch.py to look at. */
bool is_plain_operand(PyObject *object);
/* The elements of anything array-like. `dtype`, unless NO_DTYPE, is for numbers and lists. */
bool borrow(PyObject *object, opsmith_dtype dtype, Borrowed *borrowed);
/* Memory to write into. After a write, `write_back` delivers it. */
bool borrow_target(PyObject *object, Borrowed *borrowed);
bool write_back(PyObject *object, const Borrowed *borrowed);
/* asarray. NO_DTYPE keeps the object's dtype. */
PyObject *as_tensor(PyObject *object, opsmith_dtype dtype, CopyRule copy);

#endif
