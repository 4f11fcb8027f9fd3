/* An op's entry in its table as Python data. _core.pyi gives the layout. */
#include "extension.h"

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

static PyObject *describe_dims(const opsmith_op *op, const opsmith_operand *operand) {
    const char *names[3] = {0};
    for (int32_t i = 0; i < operand->ndim; i++) names[i] = op->sizes[operand->dims[i]].name;
    return intern_names(names);
}

static PyObject *describe_operand(const void *op, int32_t index) {
    static const char *const typings[] = {"T", "other", "dtype", "truth", "lower", "upper"};
    const opsmith_operand *operand = &((const opsmith_op *)op)->operands[index];
    return Py_BuildValue("{sssssNsOsN}", "name", operand->name, "typing", typings[operand->typing],
                         "dims", describe_dims(op, operand), "required",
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

static PyObject *describe_size(const void *op, int32_t index) {
    const opsmith_size *size = &((const opsmith_op *)op)->sizes[index];
    return Py_BuildValue("sL", size->name, (long long)size->length);
}

static PyObject *describe_flags(uint32_t flags) {
    static const char *const names[] = {"has_axis",    "has_keepdims", "axis_none",  "has_dtype",
                                        "needs_dtype", "may_fail",     "comparison", "order_free"};
    const char *set[COUNT_OF(names) + 1] = {0};
    for (int bit = 0, count = 0; bit < COUNT_OF(names); bit++) {
        if (flags >> bit & 1) set[count++] = names[bit];
    }
    return PyObject_CallFunction((PyObject *)&PyFrozenSet_Type, "(N)", intern_names(set));
}

PyObject *describe_op(PyObject *self, PyObject *Py_UNUSED(unused)) {
    const opsmith_op *op = ((Op *)self)->entry;
    const bool has_default_axis = op->flags & OPSMITH_HAS_AXIS && !(op->flags & OPSMITH_AXIS_NONE);
    return Py_BuildValue(
        "{ss ss sN sN sN sN sN sN si sN sN}",
        "library", ((Op *)self)->table->name,
        "name", op->name,
        "inputs", tuple_of(describe_operand, op, 0, op->input_count),
        "results", tuple_of(describe_operand, op, op->input_count, op->result_count),
        "parameters", tuple_of(describe_parameter, op, 0, op->parameter_count),
        "sizes", PyObject_CallFunction((PyObject *)&PyDict_Type, "(N)",
                                       tuple_of(describe_size, op, 0, op->size_count)),
        "kernels", tuple_of(describe_kernel, op, 0, op->kernel_count),
        "flags", describe_flags(op->flags),
        "positional_only_count", op->positional_only_count,
        "default_axis",
        has_default_axis ? PyLong_FromLongLong(op->default_axis) : Py_NewRef(Py_None),
        "default_dtype",
        dtype_object(op->flags & OPSMITH_HAS_DTYPE ? op->default_dtype : NO_DTYPE));
}

/* A number, None for an input left out, or the dtype of an array. */
static bool read_stand_in(PyObject *object, opsmith_array *array, opsmith_argument *input) {
    *input = (opsmith_argument){OPSMITH_ARGUMENT_OMITTED, array, {0}};
    if (object == Py_None) return true;
    input->kind = is_number(object) ? OPSMITH_ARGUMENT_SCALAR : OPSMITH_ARGUMENT_ARRAY;
    if (is_number(object)) return read_number(object, &input->scalar);
    return PyArray_DescrCheck(object) ? dtype_from_numpy((PyArray_Descr *)object, &array->dtype)
                                      : read_dtype(object, &array->dtype);
}

typedef struct Choice {
    const opsmith_op *op;
    int32_t kernel;
    opsmith_dtype dtype;
} Choice;

static PyObject *describe_result_dtype(const void *whole, int32_t k) {
    const Choice *choice = whole;
    const opsmith_kernel *kernel = &choice->op->kernels[choice->kernel];
    return dtype_object(opsmith_result_dtype(choice->op, kernel, choice->dtype, k));
}

PyObject *describe_result_dtypes(PyObject *self, PyObject *args) {
    const opsmith_op *op = ((Op *)self)->entry;
    PyObject *given, *dtype;
    if (!PyArg_ParseTuple(args, "O!O", &PyTuple_Type, &given, &dtype)) return NULL;
    Choice choice = {op, 0, op->flags & OPSMITH_HAS_DTYPE ? op->default_dtype : NO_DTYPE};
    opsmith_array arrays[OPSMITH_MAX_OPERANDS];
    opsmith_argument inputs[OPSMITH_MAX_OPERANDS];
    bool read = read_optional_dtype(dtype, &choice.dtype);
    for (int32_t k = 0; read && k < op->input_count; k++) {
        PyObject *object = PyTuple_GetItem(given, k);
        read = object && read_stand_in(object, &arrays[k], &inputs[k]);
    }
    if (!read || !succeeded(opsmith_choose_kernel(op, inputs, choice.dtype, &choice.kernel))) {
        return raise_in(op->name);
    }
    return tuple_of(describe_result_dtype, &choice, op->input_count, op->result_count);
}
