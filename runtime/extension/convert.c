/* Converts arguments to arrays. All memory from outside comes this way, which checks its dtype,
 * byte order and size, and who may write it. Unaligned elements pass as they are, since the
 * iterator copies those through a block. */
#include "convert.h"

#include "arguments.h"
#include "dlpack.h"
#include "dtype.h"
#include "errors.h"
#include "host.h"
#include "lists.h"
#include "numbers.h"
#include "numpy_api.h"
#include "storage.h"
#include "tensor.h"

static bool is_memmap(PyObject *object) {
    static Shared memmap;
    if (!imported_once(&memmap, "numpy", "memmap")) PyErr_Clear();
    return (PyObject *)Py_TYPE(object) == memmap;
}

bool is_plain_operand(PyObject *object) {
    return is_tensor(object) || PyArray_CheckExact(object) || is_number(object) ||
           is_list(object) || PyObject_TypeCheck(object, &PyGenericArrType_Type) ||
           is_memmap(object);
}

static bool refuse_copy(const char *reason) {
    return refuse(PyExc_ValueError, "copy=False, but %s needs a copy", reason);
}

static PyObject *numpy_array_from(PyObject *object, CopyRule copy) {
    const bool is_buffer = PyObject_CheckBuffer(object) && !is_numpy_operand(object);
    /* Through a memoryview, or NumPy would take bytes for a string. */
    PyObject *source = is_buffer ? PyMemoryView_FromObject(object) : Py_NewRef(object);
    if (!source) return NULL;
    const int flags = copy == COPY_NEVER ? NPY_ARRAY_ENSURENOCOPY : 0;
    PyObject *array = PyArray_FromAny(source, NULL, 0, 0, flags, NULL);
    Py_DECREF(source);
    if (array && PyArray_NDIM((PyArrayObject *)array) == 0 &&
        (PyArray_ISOBJECT((PyArrayObject *)array) || PyUnicode_Check(object))) {
        refuse(PyExc_TypeError, "expected an array, a list or a number, not %s",
               Py_TYPE(object)->tp_name);
        Py_CLEAR(array);
    }
    return array;
}

static PyObject *in_native_order(PyArrayObject *array, CopyRule copy) {
    if (copy == COPY_NEVER && !refuse_copy("another byte order")) return NULL;
    PyArray_Descr *native = PyArray_DescrNewByteorder(PyArray_DESCR(array), NPY_NATIVE);
    return native ? PyArray_FromArray(array, native, NPY_ARRAY_ENSUREARRAY) : NULL;
}

/* Left to NumPy, a frame of several dtypes may become objects, and a missing integer a NaN that a
 * cast turns into 0. */
static PyObject *read_columns(PyObject *object, opsmith_dtype dtype, CopyRule copy) {
    static Shared hook;
    if (is_numpy_operand(object) ||
        !(PyObject_HasAttrString(object, "isna") || PyObject_HasAttrString(object, "has_nulls"))) {
        return Py_NewRef(object);
    }
    if (!imported_once(&hook, "opsmith.runtime.interop.dispatch", "read_columns")) return NULL;
    return PyObject_CallFunction(hook, "ONO", object, dtype_object(dtype),
                                 copy == COPY_NEVER ? Py_False : Py_True);
}

static PyObject *tensor_from_values(PyObject *values, opsmith_dtype dtype) {
    PyObject *array = array_from_values(values, &dtype);
    if (array && !is_tensor(array)) Py_SETREF(array, as_tensor(array, dtype, COPY_ALWAYS));
    return array;
}

/* A tensor, or a NumPy array in native byte order, that has the object's elements. */
static PyObject *open_object(PyObject *object, opsmith_dtype dtype, CopyRule copy) {
    if (is_tensor(object)) return Py_NewRef(object);
    if (PyArray_Check(object)) {
        PyArrayObject *array = (PyArrayObject *)object;
        return PyArray_ISNOTSWAPPED(array) ? Py_NewRef(object) : in_native_order(array, copy);
    }
    if (is_list(object) || is_number(object)) {
        if (copy == COPY_NEVER && !refuse_copy("a number or a list")) return NULL;
        return tensor_from_values(object, dtype);
    }
    if (!is_numpy_operand(object) && PyObject_HasAttrString(object, "__dlpack__")) {
        return import_dlpack(object, false, copy == COPY_NEVER ? COPY_NEVER : COPY_IF_NEEDED);
    }
    PyObject *array = read_columns(object, dtype, copy);
    if (array) Py_SETREF(array, numpy_array_from(array, copy));
    if (array) Py_SETREF(array, open_object(array, dtype, copy));
    return array;
}

static bool describe(PyObject *opened, opsmith_array *array) {
    if (is_tensor(opened)) {
        *array = *array_of(opened);
        return true;
    }
    PyArrayObject *source = (PyArrayObject *)opened;
    static const int64_t no_dims[1]; /* NumPy's 0-dim arrays have NULL here */
    array->data = PyArray_DATA(source);
    array->ndim = PyArray_NDIM(source);
    array->shape = array->ndim ? (const int64_t *)PyArray_DIMS(source) : no_dims;
    array->strides = array->ndim ? (const int64_t *)PyArray_STRIDES(source) : no_dims;
    array->readonly = !PyArray_ISWRITEABLE(source);
    return dtype_from_numpy(PyArray_DESCR(source), &array->dtype);
}

static bool borrow_opened(PyObject *opened, Borrowed *borrowed) {
    if (opened && !describe(opened, &borrowed->array)) Py_CLEAR(opened);
    borrowed->temporary = opened;
    return opened != NULL;
}

bool borrow(PyObject *object, opsmith_dtype dtype, Borrowed *borrowed) {
    if (is_tensor(object) ||
        (PyArray_CheckExact(object) && PyArray_ISNOTSWAPPED((PyArrayObject *)object))) {
        borrowed->temporary = NULL;
        return describe(object, &borrowed->array);
    }
    return borrow_opened(open_object(object, dtype, COPY_IF_NEEDED), borrowed);
}

bool borrow_target(PyObject *object, Borrowed *borrowed) {
    if (is_tensor(object) || PyArray_Check(object)) {
        if (!borrow(object, NO_DTYPE, borrowed)) return false;
        if (is_tensor(object)) return true;
        borrowed->array.readonly = !PyArray_ISWRITEABLE((PyArrayObject *)object);
        return true;
    }
    borrowed->temporary = NULL;
    if (is_plain_operand(object)) {
        return refuse(PyExc_TypeError, "cannot write into a %s; it must be an array",
                      Py_TYPE(object)->tp_name);
    }
    return borrow_opened(open_object(object, NO_DTYPE, COPY_NEVER), borrowed);
}

bool write_back(PyObject *object, const Borrowed *borrowed) {
    if (!borrowed->temporary || borrowed->temporary == object || !PyArray_Check(object)) {
        return true;
    }
    return PyArray_CopyInto((PyArrayObject *)object, (PyArrayObject *)borrowed->temporary) == 0;
}

/* The storage that a NumPy array got its memory from, if it is one of ours. */
static opsmith_storage *storage_behind(PyObject *base) {
    while (base && PyArray_Check(base)) base = PyArray_BASE((PyArrayObject *)base);
    if (base && PyMemoryView_Check(base)) {
        /* Asking Python, since a view that was released still points at its object. */
        PyObject *exporter = PyObject_GetAttrString(base, "obj");
        if (!exporter) PyErr_Clear();
        Py_XDECREF(exporter);
        base = exporter;
    }
    return base && is_tensor(base) ? tensor_of(base)->storage : NULL;
}

static PyObject *tensor_on(PyObject *owner, const opsmith_array *array) {
    opsmith_tensor *tensor;
    /* Going back to the first storage, or each trip through NumPy would add a link to a chain. */
    opsmith_storage *storage = storage_behind(owner);
    if (storage && !opsmith_tensor_from_storage(storage, array->dtype, array->ndim, array->shape,
                                                array->strides,
                                                (char *)array->data - storage->data, &tensor)) {
        tensor->array.readonly |= array->readonly;
        return tensor_object(tensor);
    }
    if (!succeeded(opsmith_tensor_wrap(array, release_owner, owner, &tensor))) return NULL;
    Py_INCREF(owner);
    return tensor_object(tensor);
}

static PyObject *opened_as_tensor(PyObject *opened, opsmith_dtype dtype, CopyRule copy) {
    opsmith_array array;
    if (!describe(opened, &array)) return NULL;
    if (dtype == NO_DTYPE) dtype = array.dtype;
    if (dtype != array.dtype && copy == COPY_NEVER && !refuse_copy("another dtype")) return NULL;
    if (dtype != array.dtype || copy == COPY_ALWAYS) return copy_of(&array, dtype, false);
    return is_tensor(opened) ? Py_NewRef(opened) : tensor_on(opened, &array);
}

PyObject *as_tensor(PyObject *object, opsmith_dtype dtype, CopyRule copy) {
    if (is_tensor(object) && dtype == NO_DTYPE && copy != COPY_ALWAYS) return Py_NewRef(object);
    PyObject *opened = open_object(object, dtype, copy);
    if (!opened || is_list(object) || is_number(object)) return opened;
    Py_SETREF(opened, opened_as_tensor(opened, dtype, copy));
    return opened;
}
