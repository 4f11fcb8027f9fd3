/* Python numbers to and from elements. */
#include "numbers.h"

#include <math.h>

#include "errors.h"

/* Keeps the side on which the integer lies, so that it compares exactly and rounds only once. */
static bool read_big_integer(PyObject *number, int sign, opsmith_scalar *scalar) {
    *scalar = (opsmith_scalar){.kind = OPSMITH_SCALAR_BIG_INT, .real = PyLong_AsDouble(number)};
    if (PyErr_Occurred()) {
        PyErr_Clear();
        scalar->real = sign * INFINITY;
        scalar->integer = -sign;
        return true;
    }
    PyObject *nearest = PyLong_FromDouble(scalar->real);
    if (!nearest) return false;
    /* Not the number's own comparison: a subclass could change the list that is being read. */
    PyObject *above = PyLong_Type.tp_richcompare(number, nearest, Py_GT);
    PyObject *below = PyLong_Type.tp_richcompare(number, nearest, Py_LT);
    scalar->integer = (above == Py_True) - (below == Py_True);
    Py_DECREF(above);
    Py_DECREF(below);
    Py_DECREF(nearest);
    return true;
}

static bool read_wide_integer(PyObject *number, int sign, opsmith_scalar *scalar) {
    *scalar = opsmith_scalar_uint(PyLong_AsUnsignedLongLong(number));
    if (!PyErr_Occurred()) return true;
    PyErr_Clear();
    return read_big_integer(number, sign, scalar);
}

bool read_number(PyObject *number, opsmith_scalar *scalar) {
    if (PyBool_Check(number)) {
        *scalar = opsmith_scalar_bool(number == Py_True);
    } else if (PyLong_Check(number)) {
        int overflow;
        *scalar = opsmith_scalar_int(PyLong_AsLongLongAndOverflow(number, &overflow));
        if (overflow) return read_wide_integer(number, overflow, scalar);
    } else if (PyFloat_Check(number)) {
        *scalar = opsmith_scalar_float(PyFloat_AS_DOUBLE(number));
    } else {
        const Py_complex value = ((PyComplexObject *)number)->cval;
        *scalar = opsmith_scalar_complex(value.real, value.imag);
    }
    return true;
}

opsmith_scalar weak_zero(opsmith_dtype dtype) {
    switch (opsmith_facts(dtype)->kind) {
    case OPSMITH_KIND_BOOL: return opsmith_scalar_bool(false);
    case OPSMITH_KIND_FLOATING: return opsmith_scalar_float(0);
    case OPSMITH_KIND_COMPLEX: return opsmith_scalar_complex(0, 0);
    default: return opsmith_scalar_int(0);
    }
}

bool store_number(PyObject *number, opsmith_dtype dtype, void *element) {
    opsmith_scalar scalar;
    if (!read_number(number, &scalar)) return false;
    /* The two default dtypes need no cast, and long lists are mostly of those. */
    if (scalar.kind == OPSMITH_SCALAR_FLOAT && dtype == OPSMITH_FLOAT64) {
        return memcpy(element, &scalar.real, sizeof scalar.real);
    }
    if (scalar.kind == OPSMITH_SCALAR_INT && dtype == OPSMITH_INT64) {
        return memcpy(element, &scalar.integer, sizeof scalar.integer);
    }
    const opsmith_dtype_facts *facts = opsmith_facts(dtype);
    if (scalar.kind == OPSMITH_SCALAR_COMPLEX && facts->kind != OPSMITH_KIND_COMPLEX &&
        facts->kind != OPSMITH_KIND_BOOL) {
        return refuse(PyExc_TypeError, "%R cannot be stored as %s", number, facts->name);
    }
    return succeeded(opsmith_scalar_store(&scalar, dtype, element));
}

PyObject *load_number(opsmith_dtype dtype, const void *element) {
    const opsmith_scalar scalar = opsmith_scalar_load(dtype, element);
    switch (scalar.kind) {
    case OPSMITH_SCALAR_BOOL: return PyBool_FromLong(scalar.integer);
    case OPSMITH_SCALAR_INT: return PyLong_FromLongLong(scalar.integer);
    case OPSMITH_SCALAR_UINT: return PyLong_FromUnsignedLongLong((uint64_t)scalar.integer);
    case OPSMITH_SCALAR_COMPLEX: return PyComplex_FromDoubles(scalar.real, scalar.imag);
    default: return PyFloat_FromDouble(scalar.real);
    }
}
