/* A tensor's memory as a NumPy array and as a Python buffer. */
#include "export.h"

#include "arguments.h"
#include "dtype.h"
#include "errors.h"
#include "numpy_api.h"
#include "tensor.h"

/* What a NumPy view holds on to. NumPy makes a view writable again only if that exports a plain
 * writable buffer, which a tensor in another order than C's doesn't. */
static PyObject *base_for(PyObject *self, PyArrayObject *view) {
    if (array_of(self)->readonly || PyArray_IS_C_CONTIGUOUS(view)) return Py_NewRef(self);
    opsmith_storage *storage = tensor_of(self)->storage;
    const int64_t length = storage->nbytes, stride = 1;
    opsmith_tensor *bytes;
    const opsmith_status status =
        opsmith_tensor_from_storage(storage, OPSMITH_UINT8, 1, &length, &stride, 0, &bytes);
    return status ? raise_status(status) : tensor_object(bytes);
}

PyObject *tensor_to_numpy(PyObject *self) {
    const opsmith_array *array = array_of(self);
    PyArray_Descr *descr = dtype_to_numpy(array->dtype);
    if (!descr) return NULL;
    PyObject *view = PyArray_NewFromDescr(
        &PyArray_Type, descr, array->ndim, (const npy_intp *)array->shape,
        (const npy_intp *)array->strides, array->data, array->readonly ? 0 : NPY_ARRAY_WRITEABLE,
        NULL);
    PyObject *base = view ? base_for(self, (PyArrayObject *)view) : NULL;
    if (!base || PyArray_SetBaseObject((PyArrayObject *)view, base) < 0) Py_CLEAR(view);
    return view;
}

PyObject *tensor_array_method(PyObject *self, PyObject *const *args, Py_ssize_t count,
                              PyObject *keywords) {
    SIGNATURE("__array__", 0, 0, 1, "dtype", "copy");
    PyObject *slots[2];
    CopyRule copy;
    if (!bind_arguments(&signature, args, count, keywords, slots)) return NULL;
    if (!read_copy_rule(slots[1], &copy)) return NULL;
    PyObject *view = tensor_to_numpy(self);
    if (!view || (!is_given(slots[0]) && copy != COPY_ALWAYS)) return view;
    PyArray_Descr *descr = NULL;
    const int flags = NPY_ARRAY_FORCECAST | (copy == COPY_ALWAYS ? NPY_ARRAY_ENSURECOPY : 0) |
                      (copy == COPY_NEVER ? NPY_ARRAY_ENSURENOCOPY : 0);
    const bool understood = !is_given(slots[0]) || PyArray_DescrConverter(slots[0], &descr);
    Py_SETREF(view, understood ? PyArray_FromAny(view, descr, 0, 0, flags, NULL) : NULL);
    return view;
}

/* As the struct module writes it. NULL for bfloat16, which it can't. */
static const char *buffer_format(opsmith_dtype dtype) {
    static const char *const formats[OPSMITH_DTYPE_COUNT] = {
        [OPSMITH_BOOL] = "?",       [OPSMITH_INT8] = "b",       [OPSMITH_INT16] = "h",
        [OPSMITH_INT32] = "i",      [OPSMITH_INT64] = "l",      [OPSMITH_UINT8] = "B",
        [OPSMITH_UINT16] = "H",     [OPSMITH_UINT32] = "I",     [OPSMITH_UINT64] = "L",
        [OPSMITH_FLOAT16] = "e",    [OPSMITH_FLOAT32] = "f",    [OPSMITH_FLOAT64] = "d",
        [OPSMITH_COMPLEX64] = "Zf", [OPSMITH_COMPLEX128] = "Zd"};
    _Static_assert(sizeof(long) == 8, "NumPy reads 'l', not 'q', as its own int64");
    return formats[dtype];
}

static bool wants(int flags, int request) { return (flags & request) == request; }

/* 'C', 'F', 'A' for either, or 0 if the consumer takes any strides. */
static char required_order(int flags) {
    if (!wants(flags, PyBUF_STRIDES) || wants(flags, PyBUF_C_CONTIGUOUS)) return 'C';
    if (wants(flags, PyBUF_F_CONTIGUOUS)) return 'F';
    return wants(flags, PyBUF_ANY_CONTIGUOUS) ? 'A' : 0;
}

static bool can_serve(const Py_buffer *view, int flags) {
    const char order = required_order(flags);
    if (wants(flags, PyBUF_FORMAT) && !view->format) {
        return refuse(PyExc_BufferError, "the buffer protocol has no format for bfloat16");
    }
    if (wants(flags, PyBUF_WRITABLE) && view->readonly) {
        return refuse(PyExc_BufferError, "the tensor is read-only");
    }
    if (order && !PyBuffer_IsContiguous(view, order)) {
        return refuse(PyExc_BufferError, "the tensor is not contiguous");
    }
    return true;
}

int tensor_get_buffer(PyObject *self, Py_buffer *view, int flags) {
    const opsmith_array *array = array_of(self);
    const Py_ssize_t itemsize = opsmith_facts(array->dtype)->itemsize;
    *view = (Py_buffer){.buf = array->data,
                        .len = opsmith_array_size(array) * itemsize,
                        .itemsize = itemsize,
                        .readonly = array->readonly,
                        .ndim = array->ndim,
                        .format = (char *)buffer_format(array->dtype),
                        .shape = array->ndim ? (Py_ssize_t *)array->shape : NULL,
                        .strides = array->ndim ? (Py_ssize_t *)array->strides : NULL};
    if (!can_serve(view, flags)) return -1;
    if (!wants(flags, PyBUF_FORMAT)) view->format = NULL;
    if (!wants(flags, PyBUF_STRIDES)) view->strides = NULL;
    if (!wants(flags, PyBUF_ND)) {
        view->shape = NULL;
        view->ndim = 1;
    }
    view->obj = Py_NewRef(self);
    return 0;
}
