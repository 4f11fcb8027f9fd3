/* The hooks through which the runtime makes Python results and releases the GIL, and copying. */
#include "host.h"

#include "dtype.h"
#include "errors.h"
#include "export.h"
#include "numpy_api.h"
#include "signals.h"
#include "tensor.h"

#if PY_VERSION_HEX < 0x030D0000
#define PyThreadState_GetUnchecked _PyThreadState_UncheckedGet
#endif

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

/* NumPy may have released the GIL already, before it called a ufunc's loop. */
static void release_gil(opsmith_host *hooks) {
    const bool is_held = PyThreadState_GetUnchecked() == PyGILState_GetThisThreadState();
    ((Host *)hooks)->paused = is_held ? PyEval_SaveThread() : NULL;
}

static void take_gil(opsmith_host *hooks) {
    if (((Host *)hooks)->paused) PyEval_RestoreThread(((Host *)hooks)->paused);
}

static bool is_interrupted(opsmith_host *Py_UNUSED(hooks)) { return signal_handler_raised(); }

Host new_host(bool makes_numpy, PyObject **results) {
    return (Host){.hooks = {.allocate = allocate,
                            .pause = release_gil,
                            .resume = take_gil,
                            .is_interrupted = is_interrupted},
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
