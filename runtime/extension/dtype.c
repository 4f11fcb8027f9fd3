/* The dtype objects, and their counterparts in NumPy. */
#include "dtype.h"

#include "arguments.h"
#include "errors.h"
#include "numpy_api.h"

typedef struct DType {
    PyObject_HEAD
    opsmith_dtype dtype;
    _Atomic Py_hash_t hash; /* 0 until it is asked for */
} DType;

PyTypeObject *DTypeType;
static PyObject *by_name;
static PyObject *objects[OPSMITH_DTYPE_COUNT];
static Shared descrs[OPSMITH_DTYPE_COUNT]; /* bfloat16's is filled in on first use */
static opsmith_dtype by_type_number[NPY_NTYPES_LEGACY];

static opsmith_dtype dtype_of(PyObject *self) { return ((DType *)self)->dtype; }

PyObject *dtype_object(opsmith_dtype dtype) {
    return Py_NewRef(dtype == NO_DTYPE ? Py_None : objects[dtype]);
}

/* Borrowed. */
static PyArray_Descr *load_descr(opsmith_dtype dtype) {
    PyArray_Descr *descr = NULL;
    PyObject *name = PyUnicode_FromString(opsmith_facts(dtype)->numpy_name);
    if (name) PyArray_DescrConverter(name, &descr);
    Py_XDECREF(name);
    return (PyArray_Descr *)share(&descrs[dtype], (PyObject *)descr);
}

static bool load_bfloat16(void) {
    PyObject *provider = PyImport_ImportModule("ml_dtypes");
    if (!provider) {
        if (!PyErr_ExceptionMatches(PyExc_ImportError)) return false;
        PyErr_Clear();
        return refuse(PyExc_TypeError, "NumPy has no bfloat16 without the ml_dtypes package; "
                                       "install it, or convert with astype");
    }
    Py_DECREF(provider);
    return load_descr(OPSMITH_BFLOAT16) != NULL;
}

PyArray_Descr *dtype_to_numpy(opsmith_dtype dtype) {
    if (!descrs[dtype] && !load_bfloat16()) return NULL;
    return (PyArray_Descr *)Py_NewRef(descrs[dtype]);
}

opsmith_dtype match_numpy_dtype(const PyArray_Descr *descr) {
    if ((unsigned)descr->type_num < NPY_NTYPES_LEGACY) return by_type_number[descr->type_num];
    const bool is_bfloat16 =
        descr->typeobj && strstr(descr->typeobj->tp_name, "bfloat16") && descr->elsize == 2;
    return is_bfloat16 ? OPSMITH_BFLOAT16 : NO_DTYPE;
}

bool dtype_from_numpy(PyArray_Descr *descr, opsmith_dtype *dtype) {
    *dtype = match_numpy_dtype(descr);
    return *dtype != NO_DTYPE || refuse(PyExc_TypeError, "dtype %S is not supported", descr);
}

bool read_dtype(PyObject *object, opsmith_dtype *dtype) {
    PyObject *ours = PyUnicode_CheckExact(object) ? PyDict_GetItem(by_name, object) : object;
    if (ours && Py_IS_TYPE(ours, DTypeType)) {
        *dtype = dtype_of(ours);
        return true;
    }
    if (object == Py_None) return refuse(PyExc_TypeError, "None is not a dtype");
    PyArray_Descr *descr;
    if (!PyArray_DescrConverter(object, &descr)) return false;
    const bool read = PyArray_ISNBO(descr->byteorder)
                          ? dtype_from_numpy(descr, dtype)
                          : refuse(PyExc_TypeError, "dtype %S is not in native byte order", descr);
    Py_DECREF(descr);
    return read;
}

bool read_optional_dtype(PyObject *object, opsmith_dtype *dtype) {
    return !is_given(object) || read_dtype(object, dtype);
}

static PyObject *dtype_new(PyTypeObject *Py_UNUSED(type), PyObject *args, PyObject *keywords) {
    static char *names[] = {"", NULL};
    PyObject *object;
    opsmith_dtype dtype = NO_DTYPE;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "O:DType", names, &object)) return NULL;
    return read_dtype(object, &dtype) ? dtype_object(dtype) : NULL;
}

static PyObject *get_name(PyObject *self, void *Py_UNUSED(closure)) {
    return PyUnicode_FromString(opsmith_facts(dtype_of(self))->name);
}

static PyObject *get_kind(PyObject *self, void *Py_UNUSED(closure)) {
    static const char *const kinds[] = {"bool", "signed", "unsigned", "floating", "complex"};
    return PyUnicode_FromString(kinds[opsmith_facts(dtype_of(self))->kind]);
}

static PyObject *get_itemsize(PyObject *self, void *Py_UNUSED(closure)) {
    return PyLong_FromLong(opsmith_facts(dtype_of(self))->itemsize);
}

static PyObject *get_numpy_dtype(PyObject *self, void *Py_UNUSED(closure)) {
    return (PyObject *)dtype_to_numpy(dtype_of(self));
}

static PyObject *dtype_str(PyObject *self) { return get_name(self, NULL); }

static PyObject *dtype_repr(PyObject *self) {
    return PyUnicode_FromFormat("opsmith.%s", opsmith_facts(dtype_of(self))->name);
}

/* That of NumPy's dtype, to which it is equal. Without ml_dtypes, bfloat16 is equal to none. */
static Py_hash_t dtype_hash(PyObject *self) {
    DType *dtype = (DType *)self;
    if (dtype->hash) return dtype->hash;
    PyArray_Descr *descr = dtype_to_numpy(dtype->dtype);
    if (!descr) {
        if (!PyErr_ExceptionMatches(PyExc_TypeError)) return -1;
        PyErr_Clear();
        dtype->hash = dtype->dtype;
        return dtype->dtype;
    }
    const Py_hash_t hash = PyObject_Hash((PyObject *)descr);
    Py_DECREF(descr);
    if (hash != -1) dtype->hash = hash;
    return hash;
}

/* Equal to NumPy's dtype and scalar class, since `dtype=` takes all three for the same thing. */
static PyObject *dtype_compare(PyObject *self, PyObject *other, int comparison) {
    const bool comparable =
        Py_IS_TYPE(other, DTypeType) || PyArray_DescrCheck(other) ||
        (PyType_Check(other) && PyType_IsSubtype((PyTypeObject *)other, &PyGenericArrType_Type));
    if (!comparable || (comparison != Py_EQ && comparison != Py_NE)) Py_RETURN_NOTIMPLEMENTED;
    opsmith_dtype dtype;
    if (!read_dtype(other, &dtype)) {
        if (!PyErr_ExceptionMatches(PyExc_TypeError)) return NULL;
        PyErr_Clear();
        dtype = NO_DTYPE;
    }
    return PyBool_FromLong((dtype == dtype_of(self)) == (comparison == Py_EQ));
}

static PyObject *dtype_reduce(PyObject *self, PyObject *Py_UNUSED(unused)) {
    return Py_BuildValue("O(s)", DTypeType, opsmith_facts(dtype_of(self))->name);
}

static PyGetSetDef attributes[] = {
    {"name", get_name, NULL, "The name, such as 'float32'.", NULL},
    {"kind", get_kind, NULL, "'bool', 'signed', 'unsigned', 'floating' or 'complex'.", NULL},
    {"itemsize", get_itemsize, NULL, "The size of one element, in bytes.", NULL},
    {"dtype", get_numpy_dtype, NULL, "NumPy's dtype, so that NumPy takes ours for it.", NULL},
    {0},
};

static PyMethodDef methods[] = {{"__reduce__", dtype_reduce, METH_NOARGS, NULL}, {0}};

static PyType_Slot slots[] = {
    {Py_tp_doc, "DType(dtype, /)\n--\n\nAn element type. There is one instance of each."},
    {Py_tp_new, dtype_new},
    {Py_tp_dealloc, free_instance},
    {Py_tp_repr, dtype_repr},
    {Py_tp_str, dtype_str},
    {Py_tp_hash, dtype_hash},
    {Py_tp_richcompare, dtype_compare},
    {Py_tp_getset, attributes},
    {Py_tp_methods, methods},
    {0},
};

static PyType_Spec spec = {"opsmith.runtime._core.DType", sizeof(DType), 0,
                           Py_TPFLAGS_DEFAULT | Py_TPFLAGS_IMMUTABLETYPE, slots};

static bool pair_with_numpy(opsmith_dtype dtype) {
    const PyArray_Descr *descr = load_descr(dtype);
    if (!descr) return false;
    /* Several of NumPy's types can be one of ours, as `long` and `long long` are. */
    for (int number = 0; number < NPY_NTYPES_LEGACY; number++) {
        if (PyTypeNum_ISNUMBER(number) && PyArray_EquivTypenums(number, descr->type_num)) {
            by_type_number[number] = dtype;
        }
    }
    return true;
}

bool add_dtypes(PyObject *module) {
    if (!(DTypeType = add_type(module, &spec)) || !(by_name = PyDict_New())) return false;
    for (int number = 0; number < NPY_NTYPES_LEGACY; number++) by_type_number[number] = NO_DTYPE;
    for (opsmith_dtype dtype = 0; dtype < OPSMITH_DTYPE_COUNT; dtype++) {
        if (!(objects[dtype] = PyType_GenericAlloc(DTypeType, 0))) return false;
        ((DType *)objects[dtype])->dtype = dtype;
        if (PyDict_SetItemString(by_name, opsmith_facts(dtype)->name, objects[dtype]) < 0) {
            return false;
        }
        if (dtype != OPSMITH_BFLOAT16 && !pair_with_numpy(dtype)) return false;
    }
    PyObject *view = PyDictProxy_New(by_name);
    const bool added = PyModule_AddObjectRef(module, "dtypes", view) == 0;
    Py_XDECREF(view);
    return added;
}
