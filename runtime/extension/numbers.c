/* Python numbers, and nested lists of them, to and from elements. */
#include "extension.h"

#include <math.h>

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

static PyObject *list_from(const opsmith_array *array, int32_t axis, uintptr_t address) {
    if (axis == array->ndim) return load_number(array->dtype, (const void *)address);
    PyObject *list = PyList_New(array->shape[axis]);
    for (int64_t i = 0; list && i < array->shape[axis]; i++) {
        PyObject *item = list_from(array, axis + 1, address);
        if (item) PyList_SET_ITEM(list, i, item);
        else Py_CLEAR(list);
        address += (uintptr_t)array->strides[axis];
    }
    return list;
}

PyObject *array_to_list(const opsmith_array *array) {
    return list_from(array, 0, (uintptr_t)array->data);
}

/* What a first pass finds in nested lists. Neither pass runs Python code, so they can't change. */
typedef struct Survey {
    Integers shape;
    unsigned kinds; /* a bit for each opsmith_scalar_kind */
    bool has_negative_integer;
} Survey;

/* Returns the innermost first item, borrowed. */
static PyObject *measure_first_items(PyObject *values, Integers *shape) {
    for (shape->count = 0; is_list(values) && shape->count < OPSMITH_MAX_DIMS;) {
        const Py_ssize_t length = PySequence_Fast_GET_SIZE(values);
        shape->values[shape->count++] = length;
        if (!length) break;
        values = PySequence_Fast_GET_ITEM(values, 0);
    }
    return values;
}

/* False, perhaps with no exception, unless the values are numbers that fill the shape. */
static bool survey_values(PyObject *values, int32_t axis, Survey *survey) {
    if (axis == survey->shape.count) {
        opsmith_scalar scalar;
        if (!is_number(values) || !read_number(values, &scalar)) return false;
        survey->kinds |= 1u << scalar.kind;
        survey->has_negative_integer |= scalar.kind == OPSMITH_SCALAR_INT && scalar.integer < 0;
        return true;
    }
    const int64_t length = survey->shape.values[axis];
    if (!is_list(values) || PySequence_Fast_GET_SIZE(values) != length) return false;
    for (int64_t i = 0; i < length; i++) {
        if (!survey_values(PySequence_Fast_GET_ITEM(values, i), axis + 1, survey)) return false;
    }
    return true;
}

static opsmith_dtype dtype_holding(const Survey *survey) {
    if (survey->kinds & 1u << OPSMITH_SCALAR_COMPLEX) return OPSMITH_COMPLEX128;
    if (survey->kinds & 1u << OPSMITH_SCALAR_FLOAT || !survey->kinds) return OPSMITH_FLOAT64;
    if (survey->kinds & 1u << OPSMITH_SCALAR_UINT) {
        return survey->has_negative_integer ? OPSMITH_FLOAT64 : OPSMITH_UINT64;
    }
    return survey->kinds == 1u << OPSMITH_SCALAR_BOOL ? OPSMITH_BOOL : OPSMITH_INT64;
}

static bool store_values(PyObject *values, const opsmith_array *array, int32_t axis, char *data) {
    if (axis == array->ndim) return store_number(values, array->dtype, data);
    for (int64_t i = 0; i < array->shape[axis]; i++) {
        PyObject *item = PySequence_Fast_GET_ITEM(values, i);
        if (!store_values(item, array, axis + 1, data + i * array->strides[axis])) return false;
    }
    return true;
}

/* Lists that hold arrays or NumPy scalars are NumPy's to read, and ragged ones to refuse. */
static PyObject *tensor_through_numpy(PyObject *values, opsmith_dtype dtype) {
    /* Told an integer dtype, NumPy checks the range of Python ints and keeps all their bits. */
    const opsmith_kind kind = opsmith_facts(dtype == NO_DTYPE ? OPSMITH_BOOL : dtype)->kind;
    const bool is_integer = kind == OPSMITH_KIND_SIGNED || kind == OPSMITH_KIND_UNSIGNED;
    PyArray_Descr *descr = is_integer ? dtype_to_numpy(dtype) : NULL;
    PyObject *array = PyArray_FromAny(values, descr, 0, 0, 0, NULL);
    if (array) Py_SETREF(array, admit(array, dtype, COPY_ALWAYS));
    return array;
}

static opsmith_dtype guess_dtype(PyObject *first) {
    if (PyBool_Check(first)) return OPSMITH_BOOL;
    return PyLong_Check(first) ? OPSMITH_INT64 : OPSMITH_FLOAT64;
}

static bool make_room(const Integers *shape, opsmith_dtype dtype, opsmith_tensor **tensor) {
    return succeeded(opsmith_tensor_empty(dtype, shape->count, shape->values, tensor));
}

PyObject *tensor_from_values(PyObject *values, opsmith_dtype dtype) {
    Survey survey;
    survey.kinds = 0;
    survey.has_negative_integer = false;
    PyObject *first = measure_first_items(values, &survey.shape);
    /* Memory comes first, for the dtype of the first item: lists that repeat one another can be
     * too vast to survey. */
    opsmith_tensor *tensor = NULL;
    if (!make_room(&survey.shape, dtype == NO_DTYPE ? guess_dtype(first) : dtype, &tensor)) {
        return NULL;
    }
    if (!survey_values(values, 0, &survey)) {
        opsmith_tensor_release(tensor);
        return PyErr_Occurred() ? NULL : tensor_through_numpy(values, dtype);
    }
    if (dtype == NO_DTYPE && dtype_holding(&survey) != tensor->array.dtype) {
        opsmith_tensor_release(tensor);
        if (!make_room(&survey.shape, dtype_holding(&survey), &tensor)) return NULL;
    }
    if (store_values(values, &tensor->array, 0, tensor->array.data)) return tensor_object(tensor);
    opsmith_tensor_release(tensor);
    return NULL;
}
