#include "derivatives.h"

#include "../c/derive.h"
#include "../c/layout.h"
#include "../c/sums.h"
#include "call.h"
#include "dtype.h"
#include "errors.h"
#include "host.h"
#include "numbers.h"
#include "tensor.h"

/* ---- A planned call ---- */

/* The outer dimensions lie as they do in an input of the same shape, if there is one. */
static void lay_out_target(const Call *call, int32_t rank, const opsmith_array *target,
                           int64_t *strides) {
    int64_t votes[OPSMITH_MAX_DIMS];
    const int64_t *model = opsmith_zero_strides;
    for (int32_t k = call->entry->input_count - 1; k >= 0 && model == opsmith_zero_strides; k--) {
        const opsmith_argument *input = &call->inputs[k];
        if (input->kind != OPSMITH_ARGUMENT_ARRAY || !opsmith_same_shape(input->array, target)) continue;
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
    lay_out_target(call, call->entry->operands[call->entry->input_count + index].ndim, &target, strides);
    opsmith_tensor *tensor = opsmith_tensor_allocate(dtype, shape.count, shape.values, strides, nbytes);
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
        if (call->inputs[k].kind == OPSMITH_ARGUMENT_NONE) call->inputs[k].kind = OPSMITH_ARGUMENT_OMITTED;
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
        return PyErr_Format(PyExc_TypeError, "expected a kernel, a bool and a target for each result");
    }
    const opsmith_summed_op summed = {entry, (int32_t)kernel, args[1] == Py_True};
    Call call;
    if (!begin_call(&call, self, args + 3, count - 3, keywords)) return NULL;
    PyObject *results = read_call(&call) ? run_summed(&call, &summed, args[2]) : NULL;
    end_call(&call);
    return results;
}

/* ---- The gradient ops that Python has found ---- */

/* An op's list of these only grows, and only at its head, so reading it needs no lock. */
struct KnownGradient {
    KnownGradient *next;
    int32_t kernel;
    uint64_t wanted;
    PyObject *gradient;
    uint64_t inputs, results; /* as in opsmith_derivative */
};

static const KnownGradient *find_gradient(const Op *op, int32_t kernel, uint64_t wanted) {
    const KnownGradient *known = op->gradients;
    while (known && (known->kernel != kernel || known->wanted != wanted)) known = known->next;
    return known;
}

PyObject *remember_gradient(PyObject *self, PyObject *args) {
    Op *op = (Op *)self;
    int kernel;
    unsigned long long wanted, inputs, results;
    PyObject *gradient;
    if (!PyArg_ParseTuple(args, "iKO!KK", &kernel, &wanted, OpType, &gradient, &inputs, &results)) {
        return NULL;
    }
    if (find_gradient(op, kernel, wanted)) Py_RETURN_NONE;
    KnownGradient *known = PyMem_Malloc(sizeof *known);
    if (!known) return PyErr_NoMemory();
    *known = (KnownGradient){op->gradients, kernel, wanted, Py_NewRef(gradient), inputs, results};
    while (!atomic_compare_exchange_weak(&op->gradients, &known->next, known)) {}
    Py_RETURN_NONE;
}

void forget_gradients(Op *op) {
    for (KnownGradient *known = op->gradients, *next; known; known = next) {
        next = known->next;
        Py_DECREF(known->gradient);
        PyMem_Free(known);
    }
}

/* ---- A gradient with no plan ----
 *
 * These functions decline all that is unusual or wrong, with false or NULL and no exception.
 * Python then takes the call from the start. */

static bool decline(void) {
    PyErr_Clear();
    return false;
}

/* Such an argument is read without running any Python code. */
static bool is_simple(PyObject *object) {
    return !object || PyArray_CheckExact(object) || is_tensor(object) || object == Py_None ||
           PyFloat_CheckExact(object) || PyLong_CheckExact(object) || PyBool_Check(object) ||
           PyArray_CheckAnyScalarExact(object);
}

static bool bind(Call *call, Op *op, Signature *signature, PyObject *const *args, Py_ssize_t count,
                 PyObject *keywords) {
    call->op = op;
    call->entry = op->entry;
    call->outs = NULL;
    if (!bind_arguments(signature, args, count, keywords, call->slots)) return decline();
    for (int32_t k = 0; k < call->entry->input_count; k++) {
        if (!is_simple(call->slots[k])) return false;
    }
    return true;
}

static bool read_cotangent(Call *call, PyObject *object, opsmith_argument *seed) {
    seed->kind = OPSMITH_ARGUMENT_NONE;
    if (object == Py_None) return true;
    if (!is_simple(object)) return false;
    if (is_number(object)) {
        *seed = opsmith_pass_scalar(opsmith_scalar_float(PyFloat_AsDouble(object)));
        return seed->scalar.real != -1 || !PyErr_Occurred() || decline();
    }
    Borrowed *borrowed = &call->operands[call->operand_count++];
    seed->kind = OPSMITH_ARGUMENT_ARRAY;
    seed->array = &borrowed->array;
    return borrow(object, NO_DTYPE, borrowed) || decline();
}

/* A tuple with an entry for each input that has a bit in `listed`. */
static PyObject *derive(Call *call, PyObject *const *cotangents, uint64_t needed, uint64_t listed,
                        bool makes_numpy) {
    const opsmith_op *entry = call->entry;
    uint64_t wanted = 0;
    for (int32_t k = 0; k < entry->input_count; k++) {
        wanted |= (uint64_t)opsmith_holds_floats(&call->inputs[k]) << k;
    }
    wanted &= needed;
    const opsmith_dtype dtype = call->options.has_dtype ? call->options.dtype : entry->default_dtype;
    int32_t kernel;
    if (opsmith_choose_kernel(entry, call->inputs, dtype, &kernel)) return NULL;
    const KnownGradient *known = find_gradient(call->op, kernel, wanted);
    if (!known) return NULL;
    opsmith_argument seeds[entry->result_count];
    for (int32_t i = 0; i < entry->result_count; i++) {
        if (!read_cotangent(call, cotangents[i], &seeds[i])) return NULL;
    }
    PyObject *gradients[entry->input_count];
    for (int32_t k = 0; k < entry->input_count; k++) gradients[k] = NULL;
    Host host = new_host(makes_numpy, gradients);
    const opsmith_derivative derivative = {
        entry, ((Op *)known->gradient)->entry, NULL, known->inputs, known->results, true};
    const opsmith_status status =
        opsmith_derive(&host.hooks, &derivative, seeds, call->inputs, &call->options, wanted, true);
    const bool is_done = status != OPSMITH_NOT_COMPILED && succeeded(status);
    PyObject *packed = is_done ? PyTuple_New(__builtin_popcountll(listed)) : NULL;
    for (int32_t k = 0, next = 0; k < entry->input_count; k++) {
        if (packed && listed >> k & 1) {
            PyTuple_SET_ITEM(packed, next++, gradients[k] ? gradients[k] : Py_NewRef(Py_None));
        } else {
            Py_XDECREF(gradients[k]);
        }
    }
    return packed;
}

PyObject *backward_at_once(PyObject *self, PyObject *const *args, Py_ssize_t count,
                           PyObject *keywords) {
    Op *op = (Op *)self;
    Call call;
    if (!op->gradients || count < 2 || !PyTuple_Check(args[0]) || !PyTuple_Check(args[1]) ||
        PyTuple_GET_SIZE(args[0]) != op->entry->result_count ||
        PyTuple_GET_SIZE(args[1]) != op->entry->input_count ||
        !bind(&call, op, &op->signature, args + 2, count - 2, keywords)) {
        Py_RETURN_NONE;
    }
    uint64_t needed = 0, listed = 0;
    for (int32_t k = 0; k < call.entry->input_count; k++) {
        const opsmith_operand *operand = &call.entry->operands[k];
        const bool has_default = operand->ndim && operand->fallback != OPSMITH_REQUIRED;
        PyObject *input = call.slots[k];
        if (input == Py_None || (has_default && input && is_number(input))) call.slots[k] = NULL;
        needed |= (uint64_t)(PyTuple_GET_ITEM(args[1], k) == Py_True) << k;
        listed |= UINT64_C(1) << k;
    }
    PyObject *const *cotangents = PySequence_Fast_ITEMS(args[0]);
    const bool is_read = read_call(&call) || decline();
    PyObject *found = is_read ? derive(&call, cotangents, needed, listed, false) : NULL;
    end_call(&call);
    return found || PyErr_Occurred() ? found : Py_NewRef(Py_None);
}

/* The op's own names, with `wrt` in place of `out`. An argument of that name is found first. */
static PyObject *names_of_vjp(const Op *op) {
    PyObject *names = PySequence_List(op->signature.names);
    PyObject *wrt = names ? PyUnicode_InternFromString("wrt") : NULL;
    PyObject *made = wrt && !PyList_SetItem(names, op->out_slot, wrt) ? PyList_AsTuple(names) : NULL;
    Py_XDECREF(names);
    return made;
}

static bool read_wrt(const Call *call, uint64_t *needed) {
    PyObject *const *wrt = &call->slots[call->op->out_slot];
    *needed = is_given(*wrt) ? 0 : UINT64_MAX;
    if (!is_given(*wrt)) return true;
    const bool is_tuple = PyTuple_CheckExact(*wrt);
    for (Py_ssize_t i = 0; i < (is_tuple ? PyTuple_GET_SIZE(*wrt) : 1); i++) {
        PyObject *name = is_tuple ? PyTuple_GET_ITEM(*wrt, i) : *wrt;
        int32_t k = call->entry->input_count - 1;
        while (k >= 0 && PyTuple_GET_ITEM((PyObject *)call->op->signature.names, k) != name) k--;
        if (k < 0 || !opsmith_holds_floats(&call->inputs[k])) return false;
        *needed |= UINT64_C(1) << k;
    }
    return true;
}

static PyObject *vjp_at_once(Op *op, PyObject *const *args, Py_ssize_t count, PyObject *keywords) {
    if (!op->gradients || !count) return NULL;
    const int32_t results = op->entry->result_count;
    const bool is_listed = PyTuple_CheckExact(args[0]) && PyTuple_GET_SIZE(args[0]) == results;
    if (results == 1 ? args[0] == Py_None : !is_listed) return NULL;
    if (!op->vjp_names && !share(&op->vjp_names, names_of_vjp(op))) return NULL;
    Signature signature = {.function = op->signature.function,
                           .positional_only = op->signature.positional_only,
                           .positional = op->signature.positional,
                           .names = op->vjp_names};
    Call call;
    if (!bind(&call, op, &signature, args + 1, count - 1, keywords)) return NULL;
    uint64_t needed, listed = 0;
    for (int32_t k = 0; k < call.entry->input_count; k++) listed |= (uint64_t)!!call.slots[k] << k;
    const bool is_read = (read_call(&call) || decline()) && !(call.has_numpy && call.has_tensor) &&
                         read_wrt(&call, &needed);
    PyObject *const *cotangents = results == 1 ? args : PySequence_Fast_ITEMS(args[0]);
    PyObject *found = is_read ? derive(&call, cotangents, needed, listed, call.has_numpy) : NULL;
    end_call(&call);
    return found;
}

PyObject *call_vjp(PyObject *self, PyObject *const *args, Py_ssize_t count, PyObject *keywords) {
    PyObject *found = vjp_at_once((Op *)self, args, count, keywords);
    if (found || PyErr_Occurred()) return found;
    PyObject *in_python = PyObject_GetAttrString(self, "_vjp");
    if (in_python) Py_SETREF(in_python, PyObject_Vectorcall(in_python, args, (size_t)count, keywords));
    return in_python;
}
