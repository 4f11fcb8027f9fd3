/* Nested lists of Python numbers to and from arrays. */
#include "lists.h"

#include "arguments.h"
#include "dtype.h"
#include "errors.h"
#include "numbers.h"
#include "numpy_api.h"
#include "tensor.h"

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

/* Under the GIL a list can't change while we read it, because no Python code runs. Without the GIL
 * it can, so an item is held while it is in use, and `item_at` fails if it is gone. */
#ifdef Py_GIL_DISABLED
#define LISTS_MAY_CHANGE true
static PyObject *hold(PyObject *item) { return Py_NewRef(item); }
static void drop(PyObject *item) { Py_XDECREF(item); }
static PyObject *item_at(PyObject *values, Py_ssize_t i) {
    return PyList_Check(values) ? PyList_GetItemRef(values, i) : hold(PyTuple_GET_ITEM(values, i));
}
#else
#define LISTS_MAY_CHANGE false
static PyObject *hold(PyObject *item) { return item; }
static void drop(PyObject *Py_UNUSED(item)) {}
static PyObject *item_at(PyObject *values, Py_ssize_t i) {
    return PySequence_Fast_GET_ITEM(values, i);
}
#endif

static bool has_length(PyObject *values, int64_t length) {
    return is_list(values) && PySequence_Fast_GET_SIZE(values) == length;
}

/* What a first pass finds in nested lists. */
typedef struct Survey {
    Integers shape;
    unsigned kinds; /* a bit for each opsmith_scalar_kind */
    bool has_negative_integer;
} Survey;

/* Returns the innermost first item, held. */
static PyObject *measure_first_items(PyObject *values, Integers *shape) {
    hold(values);
    for (shape->count = 0; values && is_list(values) && shape->count < OPSMITH_MAX_DIMS;) {
        const Py_ssize_t length = PySequence_Fast_GET_SIZE(values);
        shape->values[shape->count++] = length;
        if (!length) break;
        PyObject *first = item_at(values, 0);
        drop(values);
        values = first;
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
    if (!has_length(values, length)) return false;
    for (int64_t i = 0; i < length; i++) {
        PyObject *item = item_at(values, i);
        const bool fits = item && survey_values(item, axis + 1, survey);
        drop(item);
        if (!fits) return false;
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
    if (LISTS_MAY_CHANGE &&
        !(axis == array->ndim ? is_number(values) : has_length(values, array->shape[axis]))) {
        return refuse(PyExc_RuntimeError, "a list changed while it was being read");
    }
    if (axis == array->ndim) return store_number(values, array->dtype, data);
    for (int64_t i = 0; i < array->shape[axis]; i++) {
        PyObject *item = item_at(values, i);
        const bool stored =
            item && store_values(item, array, axis + 1, data + i * array->strides[axis]);
        drop(item);
        if (!stored) return false;
    }
    return true;
}

/* NO_DTYPE for all but a number, a tensor, and a NumPy array or scalar of one of our dtypes. */
static opsmith_dtype dtype_of_item(PyObject *item) {
    if (is_tensor(item)) return array_of(item)->dtype;
    if (PyArray_Check(item)) return match_numpy_dtype(PyArray_DESCR((PyArrayObject *)item));
    opsmith_scalar scalar;
    if (is_number(item) && read_number(item, &scalar) && scalar.kind != OPSMITH_SCALAR_BIG_INT) {
        return scalar.kind == OPSMITH_SCALAR_UINT ? OPSMITH_UINT64
                                                  : opsmith_promote_weak(OPSMITH_BOOL, scalar.kind);
    }
    PyArray_Descr *descr = is_numpy_operand(item) ? PyArray_DescrFromScalar(item) : NULL;
    const opsmith_dtype dtype = descr ? match_numpy_dtype(descr) : NO_DTYPE;
    Py_XDECREF(descr);
    return dtype;
}

/* Adds each item's dtype to the set. False if one has none, or lies over `depth` lists deep. */
static bool collect_dtypes(PyObject *values, int32_t depth, uint32_t *dtypes) {
    if (!is_list(values)) {
        const opsmith_dtype dtype = dtype_of_item(values);
        *dtypes |= UINT32_C(1) << dtype;
        return dtype != NO_DTYPE;
    }
    for (Py_ssize_t i = 0; depth && i < PySequence_Fast_GET_SIZE(values); i++) {
        PyObject *item = item_at(values, i);
        const bool is_known = item && collect_dtypes(item, depth - 1, dtypes);
        drop(item);
        if (!is_known) return false;
    }
    return depth > 0;
}

/* NO_DTYPE if an item has none. NumPy's own choice would depend on the order of the items. */
static opsmith_dtype promote_items(PyObject *values) {
    Integers shape;
    PyObject *first = measure_first_items(values, &shape);
    if (!first) return NO_DTYPE;
    int32_t depth = shape.count;
    if (is_tensor(first)) depth += array_of(first)->ndim;
    if (PyArray_Check(first)) depth += PyArray_NDIM((PyArrayObject *)first);
    drop(first);
    uint32_t dtypes = 0;
    const bool is_known = collect_dtypes(values, depth, &dtypes) && dtypes;
    return is_known ? opsmith_promote_set(dtypes) : NO_DTYPE;
}

/* Lists that hold arrays or NumPy scalars are NumPy's to read, and ragged ones to refuse. */
static PyObject *read_with_numpy(PyObject *values, opsmith_dtype *dtype) {
    /* Told an integer dtype, NumPy checks the range of Python ints and keeps all their bits. */
    const opsmith_kind kind = opsmith_facts(*dtype == NO_DTYPE ? OPSMITH_BOOL : *dtype)->kind;
    const bool is_integer = kind == OPSMITH_KIND_SIGNED || kind == OPSMITH_KIND_UNSIGNED;
    opsmith_dtype read = is_integer ? *dtype : promote_items(values);
    if (*dtype == NO_DTYPE) *dtype = read;
    if (read == OPSMITH_BFLOAT16) read = OPSMITH_FLOAT32; /* ml_dtypes refuses a 0-dim tensor */
    PyArray_Descr *descr = read == NO_DTYPE ? NULL : dtype_to_numpy(read);
    if (PyErr_Occurred()) {
        Py_XDECREF(descr);
        return NULL;
    }
    return PyArray_FromAny(values, descr, 0, 0, 0, NULL);
}

static opsmith_dtype guess_dtype(PyObject *first) {
    if (PyBool_Check(first)) return OPSMITH_BOOL;
    return PyLong_Check(first) ? OPSMITH_INT64 : OPSMITH_FLOAT64;
}

static bool make_room(const Integers *shape, opsmith_dtype dtype, opsmith_tensor **tensor) {
    return succeeded(opsmith_tensor_empty(dtype, shape->count, shape->values, tensor));
}

PyObject *array_from_values(PyObject *values, opsmith_dtype *dtype) {
    Survey survey;
    survey.kinds = 0;
    survey.has_negative_integer = false;
    PyObject *first = measure_first_items(values, &survey.shape);
    if (!first) return NULL;
    const opsmith_dtype guess = *dtype == NO_DTYPE ? guess_dtype(first) : *dtype;
    drop(first);
    /* Memory comes first, for the dtype of the first item: lists that repeat one another can be
     * too vast to survey. */
    opsmith_tensor *tensor = NULL;
    if (!make_room(&survey.shape, guess, &tensor)) return NULL;
    if (!survey_values(values, 0, &survey)) {
        opsmith_tensor_release(tensor);
        return PyErr_Occurred() ? NULL : read_with_numpy(values, dtype);
    }
    if (*dtype == NO_DTYPE && dtype_holding(&survey) != tensor->array.dtype) {
        opsmith_tensor_release(tensor);
        if (!make_room(&survey.shape, dtype_holding(&survey), &tensor)) return NULL;
    }
    if (store_values(values, &tensor->array, 0, tensor->array.data)) return tensor_object(tensor);
    opsmith_tensor_release(tensor);
    return NULL;
}
