/* The static functions here decline all that is unusual or wrong, with false or NULL and no
 * exception. Python then takes the call from the start. */
#include "derivatives.h"

#include "../c/derive.h"
#include "call.h"
#include "errors.h"
#include "host.h"
#include "known.h"
#include "numbers.h"
#include "tensor.h"

/* What one of the methods does with a call that has been read, and its own first arguments. */
typedef PyObject *(*Action)(Call *call, PyObject *const *args);

static bool decline(void) {
    PyErr_Clear();
    return false;
}

/* ---- Arguments ---- */

/* Such an argument is no other library's, and gives a result of a known kind. */
static bool is_simple(PyObject *object) {
    return !object || PyArray_CheckExact(object) || is_tensor(object) || object == Py_None ||
           PyFloat_CheckExact(object) || PyLong_CheckExact(object) || PyBool_Check(object) ||
           PyArray_CheckAnyScalarExact(object);
}

static bool is_tuple_of(PyObject *object, int32_t count) {
    return PyTuple_Check(object) && PyTuple_GET_SIZE(object) == count;
}

/* The op's own names, with `wrt` in place of `out`. An argument of that name is found first. */
static PyObject *names_with_wrt(const Op *op) {
    PyObject *names = PySequence_List(op->signature.names);
    PyObject *wrt = names ? PyUnicode_InternFromString("wrt") : NULL;
    const bool is_set = wrt && !PyList_SetItem(names, op->out_slot, wrt);
    PyObject *made = is_set ? PyList_AsTuple(names) : NULL;
    Py_XDECREF(names);
    return made;
}

static PyObject *wrt_of(const Call *call) { return call->slots[call->op->out_slot]; }

static bool bind(Call *call, Op *op, PyObject *const *args, Py_ssize_t count, PyObject *keywords) {
    if (!op->derivatives || count < 0) return false;
    if (!op->names_with_wrt && !share(&op->names_with_wrt, names_with_wrt(op))) return decline();
    Signature signature = {.function = op->signature.function,
                           .positional_only = op->signature.positional_only,
                           .positional = op->signature.positional,
                           .names = op->names_with_wrt};
    call->op = op;
    call->entry = op->entry;
    call->outs = NULL;
    if (!bind_arguments(&signature, args, count, keywords, call->slots)) return decline();
    for (int32_t k = 0; k < call->entry->input_count + call->entry->parameter_count; k++) {
        if (!is_simple(call->slots[k])) return false;
    }
    return true;
}

static PyObject *read_and_act(Call *call, Action action, PyObject *const *args) {
    const bool is_read = (read_call(call) || decline()) && !(call->has_numpy && call->has_tensor);
    PyObject *found = is_read ? action(call, args) : NULL;
    end_call(call);
    return found;
}

static bool read_seed(Call *call, PyObject *object, opsmith_argument *seed) {
    seed->kind = OPSMITH_ARGUMENT_NONE;
    if (object == Py_None) return true;
    if (!is_simple(object) || call->operand_count == OPSMITH_MAX_OPERANDS) return false;
    if (is_number(object)) {
        *seed = opsmith_pass_scalar(opsmith_scalar_float(PyFloat_AsDouble(object)));
        return seed->scalar.real != -1 || !PyErr_Occurred() || decline();
    }
    Borrowed *borrowed = &call->operands[call->operand_count++];
    seed->kind = OPSMITH_ARGUMENT_ARRAY;
    seed->array = &borrowed->array;
    return borrow(object, NO_DTYPE, borrowed) || decline();
}

static uint64_t given_inputs(const Call *call) {
    uint64_t given = 0;
    for (int32_t k = 0; k < call->entry->input_count; k++) given |= (uint64_t)!!call->slots[k] << k;
    return given;
}

static uint64_t float_inputs(const Call *call) {
    uint64_t floats = 0;
    for (int32_t k = 0; k < call->entry->input_count; k++) {
        floats |= (uint64_t)opsmith_holds_floats(&call->inputs[k]) << k;
    }
    return floats;
}

/* The inputs whose gradients are wanted. A name that isn't interned is left to Python. */
static bool read_wrt(const Call *call, uint64_t *wanted) {
    PyObject *wrt = wrt_of(call), *names = call->op->signature.names;
    const uint64_t floats = float_inputs(call);
    *wanted = is_given(wrt) ? 0 : floats;
    const bool is_tuple = wrt && PyTuple_CheckExact(wrt);
    for (Py_ssize_t i = 0; i < (is_tuple ? PyTuple_GET_SIZE(wrt) : is_given(wrt)); i++) {
        PyObject *name = is_tuple ? PyTuple_GET_ITEM(wrt, i) : wrt;
        int32_t k = call->entry->input_count - 1;
        while (k >= 0 && PyTuple_GET_ITEM(names, k) != name) k--;
        if (k < 0 || !(floats >> k & 1)) return false;
        *wanted |= UINT64_C(1) << k;
    }
    return true;
}

/* ---- The call ---- */

/* Sets `count` results, each to a new array or to None, unless it fails or declines. */
static bool derive(Call *call, Method method, uint64_t places, const opsmith_argument *seeds,
                   PyObject **results, int32_t count) {
    const opsmith_op *entry = call->entry;
    const opsmith_dtype dtype =
        call->options.has_dtype ? call->options.dtype : entry->default_dtype;
    KnownKey key = {method, 0, places};
    if (opsmith_choose_kernel(entry, call->inputs, dtype, &key.kernel)) return false;
    const bool moves_rows = call->options.axis_kind != OPSMITH_AXIS_DEFAULT;
    const KnownDerivative *known = find_derivative(call->op, key, moves_rows ? NULL : call->inputs);
    if (!known) return false;
    const opsmith_op *found = known->op->entry;
    const opsmith_derivative derivative = {
        entry,         found,          known->takes_rows ? found : NULL,
        known->inputs, known->results, method != JVP};
    const opsmith_derivation derivation = {
        .derivative = &derivative,
        .seeds = seeds,
        .inputs = call->inputs,
        .options = &call->options,
        .wanted = method == JVP ? UINT64_MAX : places,
        .rule = known->takes_rows      ? OPSMITH_ROWS_ALWAYS
                : known->shapes_length ? OPSMITH_ROWS_IF_LARGE
                                       : OPSMITH_DECLINE_IF_LARGE,
        .with_value = method == VALUE_AND_GRAD,
    };
    for (int32_t i = 0; i < count; i++) results[i] = NULL;
    Host host = new_host(call->has_numpy, results);
    const opsmith_status status = opsmith_derive(&host.hooks, &derivation);
    for (int32_t i = 0; i < count; i++) {
        if (status) Py_XDECREF(results[i]);
        else if (!results[i]) results[i] = Py_NewRef(Py_None);
    }
    return status != OPSMITH_NOT_COMPILED && succeeded(status);
}

/* A tuple of the values that have a bit in `listed`. It takes over the references to all. */
static PyObject *pack(PyObject *const *values, int32_t count, uint64_t listed) {
    listed &= UINT64_MAX >> (64 - count);
    PyObject *packed = PyTuple_New(__builtin_popcountll(listed));
    for (int32_t k = 0, next = 0; k < count; k++) {
        if (packed && listed >> k & 1) PyTuple_SET_ITEM(packed, next++, values[k]);
        else Py_DECREF(values[k]);
    }
    return packed;
}

static PyObject *gradients(Call *call, PyObject *const *cotangents, uint64_t wanted,
                           uint64_t listed) {
    const int32_t count = call->entry->input_count;
    opsmith_argument seeds[call->entry->result_count];
    for (int32_t i = 0; i < call->entry->result_count; i++) {
        if (!read_seed(call, cotangents[i], &seeds[i])) return NULL;
    }
    PyObject *found[count];
    return derive(call, VJP, wanted, seeds, found, count) ? pack(found, count, listed) : NULL;
}

/* ---- The methods ---- */

static PyObject *vjp(Call *call, PyObject *const *args) {
    const int32_t count = call->entry->result_count;
    uint64_t wanted;
    if ((count == 1 ? args[0] == Py_None : !is_tuple_of(args[0], count)) ||
        !read_wrt(call, &wanted)) {
        return NULL;
    }
    return gradients(call, count == 1 ? args : PySequence_Fast_ITEMS(args[0]), wanted,
                     given_inputs(call));
}

static PyObject *backward(Call *call, PyObject *const *args) {
    const opsmith_op *entry = call->entry;
    if (!is_tuple_of(args[0], entry->result_count) || !is_tuple_of(args[1], entry->input_count)) {
        return NULL;
    }
    uint64_t needed = 0;
    for (int32_t k = 0; k < entry->input_count; k++) {
        needed |= (uint64_t)(PyTuple_GET_ITEM(args[1], k) == Py_True) << k;
    }
    return gradients(call, PySequence_Fast_ITEMS(args[0]), needed & float_inputs(call), UINT64_MAX);
}

static PyObject *value_and_grad(Call *call, PyObject *const *Py_UNUSED(args)) {
    const int32_t count = call->entry->input_count;
    opsmith_argument ones[call->entry->result_count];
    for (int32_t i = 0; i < call->entry->result_count; i++) {
        ones[i] = opsmith_pass_scalar(opsmith_scalar_float(1));
    }
    PyObject *found[count + 1];
    uint64_t wanted;
    /* `dtype=` may change which results are floats. */
    if (call->options.has_dtype || !read_wrt(call, &wanted) ||
        !derive(call, VALUE_AND_GRAD, wanted, ones, found, count + 1)) {
        return NULL;
    }
    const bool is_lone = wrt_of(call) && PyUnicode_Check(wrt_of(call));
    PyObject *packed = pack(found, count, is_lone ? wanted : given_inputs(call));
    if (packed && is_lone) Py_SETREF(packed, Py_NewRef(PyTuple_GET_ITEM(packed, 0)));
    return Py_BuildValue("NN", found[count], packed);
}

static PyObject *jvp(Call *call, PyObject *const *args) {
    const int32_t count = call->entry->result_count;
    const uint64_t given = given_inputs(call);
    if (wrt_of(call) || !is_tuple_of(args[0], __builtin_popcountll(given))) return NULL;
    opsmith_argument seeds[call->entry->input_count];
    uint64_t places = 0;
    for (int32_t k = 0, next = 0; k < call->entry->input_count; k++) {
        PyObject *tangent = given >> k & 1 ? PyTuple_GET_ITEM(args[0], next++) : Py_None;
        if (!read_seed(call, tangent, &seeds[k])) return NULL;
        places |= (uint64_t)(tangent != Py_None) << k;
    }
    PyObject *found[count];
    if (places & ~float_inputs(call) || !derive(call, JVP, places, seeds, found, count))
        return NULL;
    PyObject *packed = pack_results(call->op, found);
    for (int32_t i = 0; i < count; i++) Py_DECREF(found[i]);
    return packed;
}

/* `own` is the number of arguments that come before the op's. */
static PyObject *attempt(Action action, Py_ssize_t own, PyObject *self, PyObject *const *args,
                         Py_ssize_t count, PyObject *keywords) {
    Call call;
    if (!bind(&call, (Op *)self, args + own, count - own, keywords)) return NULL;
    /* To `backward`, None and a number for a row that has a default are inputs left out. */
    for (int32_t k = 0; k < call.entry->input_count && action == backward; k++) {
        const opsmith_operand *operand = &call.entry->operands[k];
        const bool has_default = operand->ndim && operand->fallback != OPSMITH_REQUIRED;
        PyObject *input = call.slots[k];
        if (input == Py_None || (has_default && input && is_number(input))) call.slots[k] = NULL;
    }
    return read_and_act(&call, action, args);
}

static PyObject *or_none(PyObject *found) {
    return found || PyErr_Occurred() ? found : Py_NewRef(Py_None);
}

PyObject *call_vjp(PyObject *self, PyObject *const *args, Py_ssize_t count, PyObject *keywords) {
    PyObject *found = attempt(vjp, 1, self, args, count, keywords);
    if (found || PyErr_Occurred()) return found;
    PyObject *in_python = PyObject_GetAttrString(self, "_vjp");
    if (!in_python) return NULL;
    Py_SETREF(in_python, PyObject_Vectorcall(in_python, args, (size_t)count, keywords));
    return in_python;
}

PyObject *try_backward(PyObject *self, PyObject *const *args, Py_ssize_t count,
                       PyObject *keywords) {
    return or_none(attempt(backward, 2, self, args, count, keywords));
}

PyObject *try_jvp(PyObject *self, PyObject *const *args, Py_ssize_t count, PyObject *keywords) {
    return or_none(attempt(jvp, 1, self, args, count, keywords));
}

PyObject *try_value_and_grad(PyObject *self, PyObject *const *args, Py_ssize_t count,
                             PyObject *keywords) {
    return or_none(attempt(value_and_grad, 0, self, args, count, keywords));
}
