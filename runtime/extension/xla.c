/* What Python does while JAX compiles a program, so that the program's calls need no Python. */
#include "xla.h"

#include "dtype.h"
#include "errors.h"
#include "numbers.h"
#include "op.h"
#include "xla_handler.h"

static PyObject *xla_handler(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused)) {
    return PyCapsule_New((void *)(uintptr_t)handle_xla_call, NULL, NULL);
}

static PyObject *xla_target(PyObject *Py_UNUSED(module), PyObject *args) {
    const char *key;
    Py_ssize_t length;
    Op *op;
    int kernel, is_derivative, takes_rows;
    if (!PyArg_ParseTuple(args, "s#O!ipp:add_xla_target", &key, &length, OpType, &op, &kernel,
                          &is_derivative, &takes_rows) ||
        !prepare_op(op, NULL, 0, NULL)) {
        return NULL;
    }
    const opsmith_op *entry = op->entry;
    if (kernel < 0 || kernel >= entry->kernel_count || opsmith_update_count(entry)) {
        return PyErr_Format(PyExc_ValueError, "%s: XLA can't run kernel %d", entry->name, kernel);
    }
    if (!opsmith_loops_of(entry)[kernel].loop) entry = entry_with_kernel(op, kernel);
    if (!entry) return NULL;
    XlaTarget *target = malloc(sizeof *target + (size_t)length);
    if (!target) return PyErr_NoMemory();
    target->summed = (opsmith_summed_op){entry, kernel, takes_rows};
    target->is_derivative = is_derivative;
    target->key_length = (size_t)length;
    memcpy(target->key, key, (size_t)length);
    /* Never released: a program may still be running on XLA's threads while Python shuts down. */
    Py_INCREF(op);
    add_xla_target(target);
    Py_RETURN_NONE;
}

static PyObject *pack_numbers(PyObject *Py_UNUSED(module), PyObject *const *args,
                              Py_ssize_t count) {
    PyObject *packed = PyBytes_FromStringAndSize(NULL, count * (Py_ssize_t)sizeof(opsmith_scalar));
    for (Py_ssize_t i = 0; packed && i < count; i++) {
        opsmith_scalar read, clean;
        if (!(is_number(args[i]) || refuse(PyExc_TypeError, "expected a number")) ||
            !read_number(args[i], &read)) {
            Py_CLEAR(packed);
            break;
        }
        /* The bytes go into JAX's cache keys, so the padding must not vary. */
        memset(&clean, 0, sizeof clean);
        clean.kind = read.kind;
        clean.integer = read.integer;
        clean.real = read.real;
        clean.imag = read.imag;
        memcpy(PyBytes_AS_STRING(packed) + (size_t)i * sizeof clean, &clean, sizeof clean);
    }
    return packed;
}

static bool read_stand_in(PyObject *object, opsmith_argument *input, opsmith_array *array) {
    *input = (opsmith_argument){.kind = OPSMITH_ARGUMENT_OMITTED, .array = array};
    if (object == Py_None) return true;
    input->kind = is_number(object) ? OPSMITH_ARGUMENT_SCALAR : OPSMITH_ARGUMENT_ARRAY;
    if (is_number(object)) return read_number(object, &input->scalar);
    return read_dtype(object, &array->dtype);
}

static PyObject *choose_kernel(PyObject *Py_UNUSED(module), PyObject *args) {
    Op *op;
    PyObject *given, *wanted;
    if (!PyArg_ParseTuple(args, "O!O!O", OpType, &op, &PyTuple_Type, &given, &wanted) ||
        !prepare_op(op, NULL, 0, NULL)) {
        return NULL;
    }
    const opsmith_op *entry = op->entry;
    if (PyTuple_GET_SIZE(given) != entry->input_count) {
        return PyErr_Format(PyExc_ValueError, "%s has %d inputs", entry->name, entry->input_count);
    }
    opsmith_argument inputs[OPSMITH_MAX_OPERANDS];
    opsmith_array arrays[OPSMITH_MAX_OPERANDS];
    for (int32_t k = 0; k < entry->input_count; k++) {
        if (!read_stand_in(PyTuple_GET_ITEM(given, k), &inputs[k], &arrays[k])) {
            return raise_in(entry->name);
        }
    }
    opsmith_dtype dtype = entry->flags & OPSMITH_HAS_DTYPE ? entry->default_dtype : NO_DTYPE;
    if (wanted != Py_None && !read_dtype(wanted, &dtype)) return raise_in(entry->name);
    int32_t kernel;
    return succeeded(opsmith_choose_kernel(entry, inputs, dtype, &kernel)) ? PyLong_FromLong(kernel)
                                                                           : NULL;
}

PyMethodDef xla_functions[] = {
    {"xla_handler", xla_handler, METH_NOARGS, NULL},
    {"add_xla_target", xla_target, METH_VARARGS, NULL},
    {"pack_numbers", AS_METHOD(pack_numbers), METH_FASTCALL, NULL},
    {"choose_kernel", choose_kernel, METH_VARARGS, NULL},
    {0},
};
