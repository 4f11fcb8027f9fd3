/* An op as a Python object, and its results. op_type.c gives it its methods. */
#include "op.h"

#include "arguments.h"
#include "errors.h"

PyTypeObject *OpType;

bool prepare_op(Op *op, PyObject *const *args, Py_ssize_t count, PyObject *keywords) {
    if (op->entry) return true;
    PyObject *prepare = PyObject_GetAttrString((PyObject *)op, "_prepare");
    if (prepare) Py_SETREF(prepare, PyObject_Vectorcall(prepare, args, (size_t)count, keywords));
    Py_XDECREF(prepare);
    return prepare && (op->entry || refuse(PyExc_RuntimeError, "the op was not compiled"));
}

const opsmith_op *entry_with_kernel(Op *op, int32_t kernel) {
    PyObject *variant = PyObject_CallMethod((PyObject *)op, "_with_kernel", "i", kernel);
    const opsmith_op *entry = variant && Py_IS_TYPE(variant, OpType) ? ((Op *)variant)->entry : NULL;
    Py_XDECREF(variant); /* the op keeps each of its variants */
    return entry;
}

static PyObject *make_tuple_type(const opsmith_op *entry) {
    const char *names[OPSMITH_MAX_OPERANDS + 1] = {0};
    for (int32_t i = 0; i < opsmith_returned_count(entry); i++) {
        names[i] = entry->operands[entry->input_count + i].name;
    }
    PyObject *maker = imported("opsmith.runtime.results", "tuple_type");
    if (!maker) return NULL;
    Py_SETREF(maker, PyObject_CallFunction(maker, "sN", entry->name, intern_names(names)));
    return maker;
}

PyObject *pack_results(Op *op, PyObject *const *values) {
    const int32_t count = opsmith_returned_count(op->entry);
    if (count <= 1) return Py_NewRef(count ? values[0] : Py_None);
    if (!op->tuple_type && !share(&op->tuple_type, make_tuple_type(op->entry))) return NULL;
    return PyObject_Vectorcall(op->tuple_type, values, (size_t)count, NULL);
}
