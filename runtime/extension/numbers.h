/* Python numbers to and from elements, and tests for the kinds of value. */
#ifndef OPSMITH_EXTENSION_NUMBERS_H
#define OPSMITH_EXTENSION_NUMBERS_H

#include "numpy_api.h"

/* A Python number. NumPy's float64 and complex128 derive from those, but are not weak. */
static inline bool is_number(PyObject *object) {
    if (PyFloat_CheckExact(object) || PyLong_Check(object)) return true;
    return (PyFloat_Check(object) || PyComplex_Check(object)) &&
           !PyObject_TypeCheck(object, &PyGenericArrType_Type);
}

static inline bool is_list(PyObject *object) {
    return PyList_Check(object) || PyTuple_Check(object);
}

static inline bool is_numpy_operand(PyObject *object) {
    return PyArray_Check(object) || PyObject_TypeCheck(object, &PyGenericArrType_Type);
}

bool read_number(PyObject *number, opsmith_scalar *scalar);
/* A Python number of the kind that the dtype holds, to stand in promotion. */
opsmith_scalar weak_zero(opsmith_dtype dtype);
bool store_number(PyObject *number, opsmith_dtype dtype, void *element);
PyObject *load_number(opsmith_dtype dtype, const void *element);

#endif
