/* The hooks through which the runtime makes Python results and releases the GIL, and copying. */
#include "extension.h"

/* From this size a NumPy result lies in a storage of ours, which is aligned for vector stores and
 * comes from the block cache. Below it, NumPy's own allocation saves making two more objects. */
#define LARGE_RESULT_NBYTES 16384

static PyObject *new_numpy_array(const opsmith_array *layout, void **data) {
    PyArray_Descr *descr = dtype_to_numpy(layout->dtype);
    if (!descr) return NULL;
    PyObject *array =
        PyArray_NewFromDescr(&PyArray_Type, descr, layout->ndim, (const npy_intp *)layout->shape,
                             (const npy_intp *)layout->strides, NULL, 0, NULL);
    if (array) *data = PyArray_DATA((PyArrayObject *)array);
    return array;
}

static PyObject *new_result(const opsmith_array *layout, int64_t nbytes, bool makes_numpy,
                            void **data) {
    if (makes_numpy && nbytes < LARGE_RESULT_NBYTES) return new_numpy_array(layout, data);
    opsmith_tensor *tensor = opsmith_tensor_allocate(layout->dtype, layout->ndim, layout->shape,
                                                     layout->strides, nbytes);
    if (!tensor) return raise_status(OPSMITH_MEMORY_ERROR);
    *data = tensor->array.data;
    PyObject *result = tensor_object(tensor);
    if (result && makes_numpy) Py_SETREF(result, tensor_to_numpy(result));
    return result;
}

static opsmith_status allocate(opsmith_host *hooks, int32_t index, const opsmith_array *layout,
                               int64_t nbytes, void **data) {
    Host *host = (Host *)hooks;
    host->results[index] = new_result(layout, nbytes, host->makes_numpy, data);
    return host->results[index] ? OPSMITH_OK : OPSMITH_MEMORY_ERROR;
}

static void release_gil(opsmith_host *hooks) { ((Host *)hooks)->paused = PyEval_SaveThread(); }
static void take_gil(opsmith_host *hooks) { PyEval_RestoreThread(((Host *)hooks)->paused); }

Host new_host(bool makes_numpy, PyObject **results) {
    return (Host){.hooks = {.allocate = allocate, .pause = release_gil, .resume = take_gil},
                  .makes_numpy = makes_numpy,
                  .results = results};
}

bool copy_elements(const opsmith_array *to, const opsmith_array *from) {
    Host host = new_host(false, NULL);
    return succeeded(opsmith_host_copy(&host.hooks, to, from));
}

PyObject *copy_of(const opsmith_array *array, opsmith_dtype dtype, bool makes_numpy) {
    int64_t nbytes, strides[OPSMITH_MAX_DIMS];
    if (!succeeded(opsmith_check_shape(dtype, array->ndim, array->shape, &nbytes))) return NULL;
    opsmith_strides_like(array, dtype, strides);
    opsmith_array layout = {NULL, array->shape, strides, array->ndim, dtype, false};
    PyObject *copy = new_result(&layout, nbytes, makes_numpy, &layout.data);
    if (copy && !copy_elements(&layout, array)) Py_CLEAR(copy);
    return copy;
}

PyObject *contiguous_copy_of(const opsmith_array *array, opsmith_dtype dtype) {
    opsmith_tensor *tensor;
    if (!succeeded(opsmith_tensor_empty(dtype, array->ndim, array->shape, &tensor))) return NULL;
    PyObject *copy = tensor_object(tensor);
    if (copy && !copy_elements(array_of(copy), array)) Py_CLEAR(copy);
    return copy;
}

static bool fill(const opsmith_array *target, PyObject *number) {
    if (target->ndim == 0) return store_number(number, target->dtype, target->data);
    double _Complex element;
    const opsmith_array value = {&element, target->shape, target->strides, 0, target->dtype, true};
    return store_number(number, target->dtype, &element) && copy_elements(target, &value);
}

bool assign(const opsmith_array *target, PyObject *value) {
    if (target->readonly) return refuse(PyExc_ValueError, "the tensor assigned to is read-only");
    if (!is_tensor(value) && is_number(value)) return fill(target, value);
    Borrowed source;
    if (!borrow(value, target->dtype, &source)) return false;
    const bool copied = copy_elements(target, &source.array);
    Py_XDECREF(source.temporary);
    return copied;
}

bool store_result(const opsmith_array *out, PyObject *result) {
    Borrowed source;
    if (!borrow(result, NO_DTYPE, &source)) return false;
    const bool stored =
        succeeded(opsmith_check_out(out, &source.array)) && copy_elements(out, &source.array);
    Py_XDECREF(source.temporary);
    return stored;
}
