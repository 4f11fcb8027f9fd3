/* An op's entry in its table as Python data. _core.pyi gives the layout. */
#include "entry.h"

#include "arguments.h"
#include "dtype.h"
#include "numbers.h"
#include "op.h"

typedef PyObject *(*Describer)(const void *whole, int32_t index);

static PyObject *tuple_of(Describer describe, const void *whole, int32_t start, int32_t count) {
    PyObject *tuple = PyTuple_New(count);
    for (int32_t i = 0; tuple && i < count; i++) {
        PyObject *item = describe(whole, start + i);
        if (item) PyTuple_SET_ITEM(tuple, i, item);
        else Py_CLEAR(tuple);
    }
    return tuple;
}

static PyObject *describe_default(opsmith_default kind, opsmith_value value) {
    switch (kind) {
    case OPSMITH_DEFAULT_BOOL: return PyBool_FromLong(value.integer);
    case OPSMITH_DEFAULT_INT: return PyLong_FromLongLong(value.integer);
    case OPSMITH_DEFAULT_FLOAT: return PyFloat_FromDouble(value.real);
    default: Py_RETURN_NONE;
    }
}

static PyObject *describe_dim(const void *op, int32_t index) {
    const int32_t k = index / OPSMITH_MAX_CORE_DIMS, d = index % OPSMITH_MAX_CORE_DIMS;
    return PyLong_FromLong(opsmith_size_position(op, k, d));
}

static PyObject *describe_update(const void *op, int32_t index) {
    return PyLong_FromLong(((const opsmith_op *)op)->updated[index]);
}

static PyObject *describe_operand(const void *op, int32_t index) {
    static const char *const typings[] = {"T", "other", "dtype", "truth", "lower", "upper"};
    const opsmith_operand *operand = &((const opsmith_op *)op)->operands[index];
    return Py_BuildValue("{sssssNsOsN}", "name", operand->name, "typing", typings[operand->typing],
                         "dims",
                         tuple_of(describe_dim, op, index * OPSMITH_MAX_CORE_DIMS, operand->ndim),
                         "required",
                         operand->fallback == OPSMITH_REQUIRED ? Py_True : Py_False, "default",
                         describe_default(operand->fallback, operand->fallback_value));
}

static PyObject *parameter_default(const opsmith_parameter *parameter) {
    if (parameter->required) Py_RETURN_NONE;
    if (parameter->dtype == OPSMITH_BOOL) return PyBool_FromLong(parameter->fallback_value.integer);
    const bool is_wide = opsmith_facts(parameter->dtype)->itemsize == sizeof(opsmith_value);
    return load_number(is_wide ? parameter->dtype : OPSMITH_INT64, &parameter->fallback_value);
}

static PyObject *describe_parameter(const void *op, int32_t index) {
    const opsmith_parameter *parameter = &((const opsmith_op *)op)->parameters[index];
    return Py_BuildValue("{sssNsN}", "name", parameter->name, "dtype",
                         dtype_object(parameter->dtype), "default", parameter_default(parameter));
}

static PyObject *describe_kernel_operand(const void *kernel, int32_t index) {
    return dtype_object(((const opsmith_kernel *)kernel)->operands[index]);
}

static PyObject *describe_kernel(const void *whole, int32_t index) {
    const opsmith_op *op = whole;
    const opsmith_kernel *kernel = &op->kernels[index];
    return Py_BuildValue(
        "NN", dtype_object(kernel->dtype),
        tuple_of(describe_kernel_operand, kernel, 0, op->input_count + op->result_count));
}

static PyObject *describe_matrices(const void *whole, int32_t index) {
    const opsmith_op *op = whole;
    return PyLong_FromUnsignedLongLong(op->flags & OPSMITH_SHARES_MATRICES ? op->matrices[index] : 0);
}

static PyObject *describe_size(const void *op, int32_t index) {
    const opsmith_size *size = &((const opsmith_op *)op)->sizes[index];
    return Py_BuildValue("sL", size->name, (long long)size->length);
}

static PyObject *describe_flags(uint32_t flags) {
    static const char *const names[] = {"has_axis",    "has_keepdims", "axis_none",  "has_dtype",
                                        "needs_dtype", "may_fail",     "comparison", "order_free",
                                        "streams",     "rows_in_step"};
    const char *set[COUNT_OF(names) + 1] = {0};
    for (int bit = 0, count = 0; bit < COUNT_OF(names); bit++) {
        if (flags >> bit & 1) set[count++] = names[bit];
    }
    return PyObject_CallFunction((PyObject *)&PyFrozenSet_Type, "(N)", intern_names(set));
}

PyObject *describe_op(PyObject *self, PyObject *Py_UNUSED(unused)) {
    if (!prepare_op((Op *)self, NULL, 0, NULL)) return NULL;
    const opsmith_op *op = ((Op *)self)->entry;
    const bool has_default_axis = op->flags & OPSMITH_HAS_AXIS && !(op->flags & OPSMITH_AXIS_NONE);
    return Py_BuildValue(
        "{ss ss sN sN sN sN sN sN sN sN si sN sN}",
        "library", ((Op *)self)->table->name,
        "name", op->name,
        "inputs", tuple_of(describe_operand, op, 0, op->input_count),
        "results", tuple_of(describe_operand, op, op->input_count, opsmith_returned_count(op)),
        "updates", tuple_of(describe_update, op, 0, opsmith_update_count(op)),
        "parameters", tuple_of(describe_parameter, op, 0, op->parameter_count),
        "sizes", tuple_of(describe_size, op, 0, op->size_count),
        "kernels", tuple_of(describe_kernel, op, 0, op->kernel_count),
        "matrices", tuple_of(describe_matrices, op, 0, op->kernel_count),
        "flags", describe_flags(op->flags),
        "positional_only_count", op->positional_only_count,
        "default_axis",
        has_default_axis ? PyLong_FromLongLong(op->default_axis) : Py_NewRef(Py_None),
        "default_dtype",
        dtype_object(op->flags & OPSMITH_HAS_DTYPE ? op->default_dtype : NO_DTYPE));
}
