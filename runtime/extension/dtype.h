/* The dtype objects, and their counterparts in NumPy. */
#ifndef OPSMITH_EXTENSION_DTYPE_H
#define OPSMITH_EXTENSION_DTYPE_H

#include "numpy_api.h"

extern PyTypeObject *DTypeType;
bool add_dtypes(PyObject *module);
PyObject *dtype_object(opsmith_dtype dtype); /* None for NO_DTYPE */
bool read_dtype(PyObject *object, opsmith_dtype *dtype);
/* NULL and None leave `*dtype` as it is. */
bool read_optional_dtype(PyObject *object, opsmith_dtype *dtype);
/* These two ignore the byte order. The first needs no GIL, and gives NO_DTYPE for no match. */
opsmith_dtype match_numpy_dtype(const PyArray_Descr *descr);
bool dtype_from_numpy(PyArray_Descr *descr, opsmith_dtype *dtype);
PyArray_Descr *dtype_to_numpy(opsmith_dtype dtype);

#endif
