/* The Op type, and making one for each entry of a library's table. */
#include "extension.h"

#include "opsmith/cpu.h"

PyTypeObject *OpType;

static int32_t add_name(const char **names, int32_t *count, bool has, const char *name) {
    if (!has) return -1;
    names[*count] = name;
    return (*count)++;
}

static bool name_arguments(Op *op) {
    const opsmith_op *entry = op->entry;
    const char *names[MAX_ARGUMENTS + 1] = {0};
    int32_t count = 0;
    for (int32_t i = 0; i < entry->input_count; i++) names[count++] = entry->operands[i].name;
    for (int32_t i = 0; i < entry->parameter_count; i++) names[count++] = entry->parameters[i].name;
    op->axis_slot = add_name(names, &count, entry->flags & OPSMITH_HAS_AXIS, "axis");
    op->keepdims_slot = add_name(names, &count, entry->flags & OPSMITH_HAS_KEEPDIMS, "keepdims");
    op->dtype_slot = add_name(names, &count, entry->flags & OPSMITH_HAS_DTYPE, "dtype");
    op->out_slot = add_name(names, &count, true, "out");
    op->signature = (Signature){.function = entry->name,
                                .positional_only = entry->positional_only_count,
                                .positional = entry->input_count,
                                .names = intern_names(names)};
    return op->signature.names != NULL;
}

static PyObject *new_op(const opsmith_table *table, const opsmith_op *entry, PyObject *owner) {
    if (!opsmith_loops_of(entry)) {
        return PyErr_Format(PyExc_ImportError, "the library '%s' was not built for this CPU's "
                            "target, %s, or a lower one; build it again here", table->name,
                            opsmith_target_name(opsmith_detect_target()));
    }
    Op *op = (Op *)PyType_GenericAlloc(OpType, 0);
    if (!op) return NULL;
    op->vectorcall = call_op;
    op->table = table;
    op->entry = entry;
    op->owner = Py_NewRef(owner);
    op->dict = Py_BuildValue("{ssss}", "__name__", entry->name, "__qualname__", entry->name);
    if (!op->dict || !name_arguments(op)) Py_CLEAR(op);
    return (PyObject *)op;
}

static PyObject *load_ops(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *address, *owner = Py_None;
    if (!PyArg_ParseTuple(args, "O!|O:load_ops", &PyLong_Type, &address, &owner)) return NULL;
    const opsmith_table *table = PyLong_AsVoidPtr(address);
    if (!table) return PyErr_Occurred() ? NULL : PyErr_Format(PyExc_ValueError, "a null table");
    if (table->version != OPSMITH_TABLE_VERSION) {
        return PyErr_Format(PyExc_ImportError, "the library was built for table version %u, but "
                            "this opsmith reads version %d; build it again with this opsmith",
                            table->version, OPSMITH_TABLE_VERSION);
    }
    PyObject *ops = PyDict_New();
    for (int32_t i = 0; ops && i < table->op_count; i++) {
        PyObject *op = new_op(table, table->ops[i], owner);
        if (!op || PyDict_SetItemString(ops, table->ops[i]->name, op) < 0) Py_CLEAR(ops);
        Py_XDECREF(op);
    }
    return ops;
}

static PyObject *make_tuple_type(const opsmith_op *entry) {
    const char *names[OPSMITH_MAX_OPERANDS + 1] = {0};
    for (int32_t i = 0; i < entry->result_count; i++) {
        names[i] = entry->operands[entry->input_count + i].name;
    }
    PyObject *maker = imported("opsmith.runtime.results", "tuple_type");
    if (!maker) return NULL;
    Py_SETREF(maker, PyObject_CallFunction(maker, "sN", entry->name, intern_names(names)));
    return maker;
}

PyObject *pack_results(Op *op, PyObject *const *values) {
    const int32_t count = op->entry->result_count;
    if (count == 1) return Py_NewRef(values[0]);
    if (!op->tuple_type) {
        PyObject *type = make_tuple_type(op->entry);
        if (!type) return NULL;
        Py_XSETREF(op->tuple_type, type);
    }
    return PyObject_Vectorcall(op->tuple_type, values, (size_t)count, NULL);
}

static PyObject *op_results(PyObject *self, PyObject *values) {
    Op *op = (Op *)self;
    PyObject *tuple = PySequence_Tuple(values);
    if (!tuple) return NULL;
    PyObject *packed = PyTuple_GET_SIZE(tuple) == op->entry->result_count
                           ? pack_results(op, PySequence_Fast_ITEMS(tuple))
                           : PyErr_Format(PyExc_ValueError, "%s has %d results", op->entry->name,
                                          op->entry->result_count);
    Py_DECREF(tuple);
    return packed;
}

static PyObject *op_repr(PyObject *self) {
    return PyUnicode_FromFormat("<op %s.%s>", ((Op *)self)->table->name, ((Op *)self)->entry->name);
}

static int op_traverse(PyObject *self, visitproc visit, void *arg) {
    Py_VISIT(Py_TYPE(self));
    Py_VISIT(((Op *)self)->owner);
    Py_VISIT(((Op *)self)->tuple_type);
    Py_VISIT(((Op *)self)->dict);
    return 0;
}

static void op_dealloc(PyObject *self) {
    Op *op = (Op *)self;
    PyObject_GC_UnTrack(self);
    if (op->weak_references) PyObject_ClearWeakRefs(self);
    Py_XDECREF(op->dict);
    Py_XDECREF(op->tuple_type);
    Py_XDECREF(op->signature.names);
    Py_XDECREF(op->owner);
    free_instance(self);
}

/* Setting the attribute would also point the slots at the function, and slow every call. */
static PyObject *bind_call(PyObject *Py_UNUSED(module), PyObject *function) {
    if (PyDict_SetItemString(OpType->tp_dict, "__call__", function) < 0) return NULL;
    PyType_Modified(OpType);
    Py_RETURN_NONE;
}

static PyMethodDef methods[] = {
    {"_call_direct", AS_METHOD(call_op_directly), FAST_KEYWORDS, NULL},
    {"_plan", AS_METHOD(plan_op), FAST_KEYWORDS, NULL},
    {"_entry", describe_op, METH_NOARGS, NULL},
    {"_result_dtypes", describe_result_dtypes, METH_VARARGS, NULL},
    {"_results", op_results, METH_O, NULL},
    {0},
};

static PyGetSetDef attributes[] = {
    {"__dict__", PyObject_GenericGetDict, NULL, NULL, NULL},
    {0},
};

static PyMemberDef members[] = {
    {"__vectorcalloffset__", T_PYSSIZET, offsetof(Op, vectorcall), READONLY, NULL},
    {"__dictoffset__", T_PYSSIZET, offsetof(Op, dict), READONLY, NULL},
    {"__weaklistoffset__", T_PYSSIZET, offsetof(Op, weak_references), READONLY, NULL},
    {0},
};

static PyType_Slot slots[] = {
    {Py_tp_doc, "A kernel op."},
    {Py_tp_call, PyVectorcall_Call},
    {Py_tp_repr, op_repr},
    {Py_tp_traverse, op_traverse},
    {Py_tp_dealloc, op_dealloc},
    {Py_tp_methods, methods},
    {Py_tp_getset, attributes},
    {Py_tp_members, members},
    {0},
};

static PyType_Spec spec = {"opsmith.runtime._core.Op", sizeof(Op), 0,
                           Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_HAVE_VECTORCALL |
                               Py_TPFLAGS_DISALLOW_INSTANTIATION,
                           slots};

static PyMethodDef functions[] = {
    {"load_ops", load_ops, METH_VARARGS, NULL},
    {"bind_call", bind_call, METH_O, NULL},
    {0},
};

bool add_op(PyObject *module) {
    return (OpType = add_type(module, &spec)) && PyModule_AddFunctions(module, functions) == 0;
}
