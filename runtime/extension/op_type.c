/* The Op type, and making one for each entry of a library's table. */
#include "op_type.h"

#include "arguments.h"
#include "call.h"
#include "derivatives.h"
#include "entry.h"
#include "known.h"
#include "op.h"
#include "opsmith/cpu.h"
#include "summed.h"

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
    if (table->version < 1 || table->version > OPSMITH_TABLE_VERSION) {
        return PyErr_Format(PyExc_ImportError, "the library was built for table version %u, but "
                            "this opsmith reads 1 to %d; build it again with this opsmith",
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

static PyObject *pending_op(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused)) {
    Op *op = (Op *)PyType_GenericAlloc(OpType, 0);
    if (op) op->vectorcall = call_op;
    return (PyObject *)op;
}

/* A pending op runs as this variant of it from now on. Its dict must keep the variant alive. */
static PyObject *adopt(PyObject *self, PyObject *other) {
    Op *op = (Op *)self;
    if (op->owner || !Py_IS_TYPE(other, OpType) || !((Op *)other)->entry) {
        return PyErr_Format(PyExc_TypeError, "only a pending op adopts, and only a compiled one");
    }
    static Lock lock;
    const Op *variant = (Op *)other;
    take_lock(&lock);
    if (!op->entry) {
        op->signature = variant->signature;
        Py_INCREF((PyObject *)op->signature.names);
        op->axis_slot = variant->axis_slot;
        op->keepdims_slot = variant->keepdims_slot;
        op->dtype_slot = variant->dtype_slot;
        op->out_slot = variant->out_slot;
    }
    op->table = variant->table;
    op->entry = variant->entry;
    release_lock(&lock);
    Py_RETURN_NONE;
}

static PyObject *op_results(PyObject *self, PyObject *values) {
    Op *op = (Op *)self;
    PyObject *tuple = prepare_op(op, NULL, 0, NULL) ? PySequence_Tuple(values) : NULL;
    if (!tuple) return NULL;
    const int32_t count = opsmith_returned_count(op->entry);
    PyObject *packed = PyTuple_GET_SIZE(tuple) == count
                           ? pack_results(op, PySequence_Fast_ITEMS(tuple))
                           : PyErr_Format(PyExc_ValueError, "%s has %d results", op->entry->name,
                                          count);
    Py_DECREF(tuple);
    return packed;
}

static PyObject *op_repr(PyObject *self) {
    if (!((Op *)self)->owner) {
        PyObject *name = PyObject_GetAttrString(self, "__qualname__");
        if (name) Py_SETREF(name, PyUnicode_FromFormat("<op %S>", name));
        return name;
    }
    return PyUnicode_FromFormat("<op %s.%s>", ((Op *)self)->table->name, ((Op *)self)->entry->name);
}

static int op_traverse(PyObject *self, visitproc visit, void *arg) {
    Py_VISIT(Py_TYPE(self));
    Py_VISIT(((Op *)self)->owner);
    Py_VISIT((PyObject *)((Op *)self)->tuple_type);
    Py_VISIT(((Op *)self)->dict);
    return 0;
}

static int op_clear(PyObject *self) {
    Py_CLEAR(((Op *)self)->dict);
    return 0;
}

static void op_dealloc(PyObject *self) {
    Op *op = (Op *)self;
    PyObject_GC_UnTrack(self);
    if (op->weak_references) PyObject_ClearWeakRefs(self);
    Py_XDECREF(op->dict);
    Py_XDECREF((PyObject *)op->tuple_type);
    Py_XDECREF((PyObject *)op->signature.names);
    Py_XDECREF((PyObject *)op->names_with_wrt);
    forget_derivatives(op);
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
    {"_outline", AS_METHOD(outline_op), FAST_KEYWORDS, NULL},
    {"_entry", describe_op, METH_NOARGS, NULL},
    {"_adopt", adopt, METH_O, NULL},
    {"_results", op_results, METH_O, NULL},
    {"_summed", AS_METHOD(call_summed), FAST_KEYWORDS, NULL},
    {"_remember", remember_derivative, METH_VARARGS, NULL},
    {"_backward", AS_METHOD(try_backward), FAST_KEYWORDS, NULL},
    {"_jvp", AS_METHOD(try_jvp), FAST_KEYWORDS, NULL},
    {"_value_and_grad", AS_METHOD(try_value_and_grad), FAST_KEYWORDS, NULL},
    {"vjp", AS_METHOD(call_vjp), FAST_KEYWORDS,
     "vjp($self, cotangent, /, *inputs, wrt=None, **parameters)\n--\n\n"
     "The gradient of `sum(cotangent * op(*inputs, **parameters))` for each input given.\n\n"
     "Each has its input's shape and dtype. It is None for an input that is not a float, or that\n"
     "`wrt`, a name or several, leaves out. With several results the cotangent is a tuple, with\n"
     "None for those that are not floats."},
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
    {Py_tp_clear, op_clear},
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
    {"pending_op", pending_op, METH_NOARGS, NULL},
    {"bind_call", bind_call, METH_O, NULL},
    {0},
};

bool add_op(PyObject *module) {
    return (OpType = add_type(module, &spec)) && PyModule_AddFunctions(module, functions) == 0;
}
