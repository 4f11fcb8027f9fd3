#include "summed.h"

#include "../c/layout.h"
#include "../c/sums.h"
#include "call.h"
#include "dtype.h"
#include "errors.h"
#include "host.h"
#include "tensor.h"

/* The outer dimensions lie as they do in an input of the same shape, if there is one. */
static void lay_out_target(const Call *call, int32_t rank, const opsmith_array *target,
                           int64_t *strides) {
    int64_t votes[OPSMITH_MAX_DIMS];
    const int64_t *model = opsmith_zero_strides;
    for (int32_t k = call->entry->input_count - 1; k >= 0 && model == opsmith_zero_strides; k--) {
        const opsmith_argument *input = &call->inputs[k];
        if (input->kind != OPSMITH_ARGUMENT_ARRAY || !opsmith_same_shape(input->array, target))
            continue;
        model = input->array->strides;
    }
    for (int32_t d = 0; d < target->ndim; d++) votes[d] = d < target->ndim - rank ? model[d] : 0;
    int32_t order[OPSMITH_MAX_DIMS];
    opsmith_order_dims(target->ndim, 1, votes, order);
    opsmith_ordered_strides(target->dtype, target->ndim, target->shape, order, strides);
}

static PyObject *new_target(const Call *call, int32_t index, PyObject *layout) {
    if (layout == Py_None) Py_RETURN_NONE;
    if (!PyTuple_Check(layout) || PyTuple_GET_SIZE(layout) != 2) {
        return PyErr_Format(PyExc_TypeError, "a target is a shape and a dtype, not %R", layout);
    }
    Integers shape;
    opsmith_dtype dtype;
    int64_t nbytes, strides[OPSMITH_MAX_DIMS];
    if (!read_integers(PyTuple_GET_ITEM(layout, 0), "the shape", &shape) ||
        !read_dtype(PyTuple_GET_ITEM(layout, 1), &dtype) ||
        !succeeded(opsmith_check_shape(dtype, shape.count, shape.values, &nbytes))) {
        return NULL;
    }
    const opsmith_array target = {NULL, shape.values, NULL, shape.count, dtype, false};
    lay_out_target(call, call->entry->operands[call->entry->input_count + index].ndim, &target,
                   strides);
    opsmith_tensor *tensor =
        opsmith_tensor_allocate(dtype, shape.count, shape.values, strides, nbytes);
    return tensor ? tensor_object(tensor) : raise_status(OPSMITH_MEMORY_ERROR);
}

static PyObject *run_summed(Call *call, const opsmith_summed_op *summed, PyObject *layouts) {
    const int32_t count = call->entry->result_count;
    PyObject *results = PyTuple_New(count);
    for (int32_t i = 0; results && i < count; i++) {
        PyObject *target = new_target(call, i, PyTuple_GET_ITEM(layouts, i));
        if (target) PyTuple_SET_ITEM(results, i, target);
        else Py_CLEAR(results);
        call->targets[i] = target && target != Py_None ? array_of(target) : NULL;
    }
    if (!results) return NULL;
    for (int32_t k = 0; k < call->entry->input_count; k++) {
        if (call->inputs[k].kind == OPSMITH_ARGUMENT_NONE)
            call->inputs[k].kind = OPSMITH_ARGUMENT_OMITTED;
    }
    Host host = new_host(false, NULL);
    const opsmith_status status =
        opsmith_apply_summed(&host.hooks, summed, call->inputs, call->parameters, call->targets);
    if (!succeeded(status)) Py_CLEAR(results);
    return results;
}

PyObject *call_summed(PyObject *self, PyObject *const *args, Py_ssize_t count, PyObject *keywords) {
    const opsmith_op *entry = ((Op *)self)->entry;
    int64_t kernel;
    if (!entry || count < 3 || !read_integer(args[0], &kernel) || kernel < 0 ||
        kernel >= entry->kernel_count || !PyTuple_Check(args[2]) ||
        PyTuple_GET_SIZE(args[2]) != entry->result_count) {
        return PyErr_Format(PyExc_TypeError,
                            "expected a kernel, a bool and a target for each result");
    }
    const opsmith_summed_op summed = {entry, (int32_t)kernel, args[1] == Py_True};
    Call call;
    if (!begin_call(&call, self, args + 3, count - 3, keywords)) return NULL;
    PyObject *results = read_call(&call) ? run_summed(&call, &summed, args[2]) : NULL;
    end_call(&call);
    return results;
}
