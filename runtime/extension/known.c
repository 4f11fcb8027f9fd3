#include "known.h"

#define MOST_SHAPED 32 /* the list is searched at every call */

static bool has_key(const KnownDerivative *known, KnownKey key) {
    return known->key.method == key.method && known->key.kernel == key.kernel &&
           known->key.places == key.places;
}

static bool has_shapes(const KnownDerivative *known, const opsmith_argument *inputs,
                       int32_t count) {
    const int64_t *next = known->shapes, *end = next + known->shapes_length;
    for (int32_t k = 0; k < count; k++) {
        const int32_t ndim = inputs[k].kind == OPSMITH_ARGUMENT_ARRAY ? inputs[k].array->ndim : 0;
        if (end - next <= ndim || *next++ != ndim) return false;
        for (int32_t d = 0; d < ndim; d++) {
            if (*next++ != inputs[k].array->shape[d]) return false;
        }
    }
    return true;
}

const KnownDerivative *find_derivative(const Op *op, KnownKey key, const opsmith_argument *inputs) {
    const KnownDerivative *for_any = NULL;
    for (const KnownDerivative *known = op->derivatives; known; known = known->next) {
        if (!has_key(known, key)) continue;
        if (!known->shapes_length) for_any = known;
        else if (inputs && has_shapes(known, inputs, op->entry->input_count)) return known;
    }
    return for_any;
}

static bool is_needless(const Op *op, KnownKey key, const Integers *shapes) {
    int32_t shaped = 0;
    const size_t nbytes = (size_t)shapes->count * sizeof *shapes->values;
    for (const KnownDerivative *known = op->derivatives; known; known = known->next) {
        shaped += known->shapes_length > 0;
        if (has_key(known, key) && known->shapes_length == shapes->count &&
            !memcmp(known->shapes, shapes->values, nbytes)) {
            return true;
        }
    }
    return shapes->count && shaped >= MOST_SHAPED;
}

PyObject *remember_derivative(PyObject *self, PyObject *args) {
    Op *op = (Op *)self, *found;
    int method, kernel, takes_rows;
    unsigned long long places, inputs, results;
    PyObject *listed;
    Integers shapes;
    if (!PyArg_ParseTuple(args, "(iiK)OO!pKK", &method, &kernel, &places, &listed, OpType, &found,
                          &takes_rows, &inputs, &results) ||
        !read_integers(listed, "the shapes", &shapes)) {
        return NULL;
    }
    const KnownKey key = {(Method)method, kernel, places};
    if (is_needless(op, key, &shapes)) Py_RETURN_NONE;
    const size_t nbytes = (size_t)shapes.count * sizeof *shapes.values;
    KnownDerivative *known = PyMem_Malloc(sizeof *known + nbytes);
    if (!known) return PyErr_NoMemory();
    Py_INCREF(found);
    *known =
        (KnownDerivative){op->derivatives, key, found, takes_rows, inputs, results, shapes.count};
    memcpy(known->shapes, shapes.values, nbytes);
    while (!atomic_compare_exchange_weak(&op->derivatives, &known->next, known)) {}
    Py_RETURN_NONE;
}

void forget_derivatives(Op *op) {
    for (KnownDerivative *known = op->derivatives, *next; known; known = next) {
        next = known->next;
        Py_DECREF(known->op);
        PyMem_Free(known);
    }
}
