/* Storage and WeakStorage. */
#include "storage.h"

#include "arguments.h"
#include "errors.h"

#if PY_VERSION_HEX < 0x030D0000
#define Py_IsFinalizing _Py_IsFinalizing
#endif

typedef struct Storage {
    PyObject_HEAD
    opsmith_storage *storage;
    PyObject *key, *reference; /* its item in `living` */
    PyObject *weak_references;
} Storage;

typedef struct WeakStorage {
    PyObject_HEAD
    opsmith_weak_storage *weak;
} WeakStorage;

static PyTypeObject *StorageType, *WeakStorageType;

/* From a storage's address to a weak reference to its object. With one object at most for a storage,
 * `is` tells whether tensors share one, and looking at `use_count` twice doesn't change it. */
static PyObject *living;
static Lock living_lock;

void release_owner(void *object) {
    /* Asking for the GIL of an interpreter that is shutting down would end or hang this thread. */
    if (!Py_IsInitialized() || Py_IsFinalizing()) return;
    const PyGILState_STATE state = PyGILState_Ensure();
    Py_DECREF((PyObject *)object);
    PyGILState_Release(state);
}

static opsmith_storage *storage_of(PyObject *self) { return ((Storage *)self)->storage; }

/* The object that the storage has already, or else `fresh`, which becomes its object. */
static PyObject *find_or_register(opsmith_storage *storage, Storage *fresh) {
    PyObject *known = PyDict_GetItem(living, fresh->key);
    if (known) {
        /* A weak reference gives None for an object that another thread has begun to free. */
        PyObject *self = PyObject_CallNoArgs(known);
        if (self != Py_None) return self;
        Py_DECREF(self);
    }
    if (PyDict_SetItem(living, fresh->key, fresh->reference) < 0) return NULL;
    fresh->storage = opsmith_storage_retain(storage);
    return Py_NewRef((PyObject *)fresh);
}

PyObject *storage_object(opsmith_storage *storage) {
    Storage *fresh = (Storage *)PyType_GenericAlloc(StorageType, 0);
    if (!fresh) return NULL;
    PyObject *self = NULL;
    if ((fresh->key = PyLong_FromVoidPtr(storage)) &&
        (fresh->reference = PyWeakref_NewRef((PyObject *)fresh, NULL))) {
        take_lock(&living_lock);
        self = find_or_register(storage, fresh);
        release_lock(&living_lock);
    }
    Py_DECREF(fresh);
    return self;
}

static PyObject *adopt_storage(opsmith_storage *storage) {
    PyObject *self = storage_object(storage);
    opsmith_storage_release(storage);
    return self;
}

opsmith_storage *read_storage(PyObject *object) {
    if (Py_IS_TYPE(object, StorageType)) return storage_of(object);
    refuse(PyExc_TypeError, "expected a Storage, not %s", Py_TYPE(object)->tp_name);
    return NULL;
}

static void storage_dealloc(PyObject *object) {
    Storage *self = (Storage *)object;
    if (self->storage) {
        take_lock(&living_lock);
        if (PyDict_GetItem(living, self->key) == self->reference) PyDict_DelItem(living, self->key);
        release_lock(&living_lock);
    }
    if (self->weak_references) PyObject_ClearWeakRefs(object);
    Py_XDECREF(self->key);
    Py_XDECREF(self->reference);
    opsmith_storage_release(self->storage);
    free_instance(object);
}

static PyObject *storage_new(PyTypeObject *Py_UNUSED(type), PyObject *args, PyObject *keywords) {
    static char *names[] = {"nbytes", NULL};
    PyObject *size;
    int64_t nbytes;
    opsmith_storage *storage;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "O:Storage", names, &size)) return NULL;
    const bool made =
        read_integer(size, &nbytes) &&
        (nbytes >= 0 || refuse(PyExc_ValueError, "the size %R is negative", size)) &&
        succeeded(opsmith_storage_new((size_t)nbytes, NULL, &storage));
    return made ? adopt_storage(storage) : raise_in("Storage");
}

static PyObject *storage_from_buffer(PyObject *Py_UNUSED(unused), PyObject *object) {
    /* While the view lives, its exporter can't resize or close the memory. */
    PyObject *view = PyMemoryView_FromObject(object);
    if (!view) return raise_in("Storage.from_buffer");
    const Py_buffer *buffer = PyMemoryView_GET_BUFFER(view);
    opsmith_storage *storage;
    if (!PyBuffer_IsContiguous(buffer, 'A')) {
        refuse(PyExc_ValueError, "the buffer is not contiguous");
    } else if (!strcmp(buffer->format, "O")) {
        refuse(PyExc_TypeError, "the buffer holds Python objects");
    } else if (succeeded(opsmith_storage_wrap(buffer->buf, (size_t)buffer->len, buffer->readonly,
                                              release_owner, view, &storage))) {
        return adopt_storage(storage);
    }
    Py_DECREF(view);
    return raise_in("Storage.from_buffer");
}

static PyObject *storage_weak(PyObject *self, PyObject *Py_UNUSED(unused)) {
    WeakStorage *weak = PyObject_New(WeakStorage, WeakStorageType);
    if (weak) weak->weak = opsmith_storage_weak(storage_of(self));
    return (PyObject *)weak;
}

static int storage_get_buffer(PyObject *self, Py_buffer *view, int flags) {
    const opsmith_storage *storage = storage_of(self);
    return PyBuffer_FillInfo(view, self, storage->data, (Py_ssize_t)storage->nbytes,
                             storage->readonly, flags);
}

static PyObject *storage_repr(PyObject *self) {
    const opsmith_storage *storage = storage_of(self);
    return PyUnicode_FromFormat("<opsmith.Storage of %zu %sbytes at %p>", storage->nbytes,
                                storage->readonly ? "read-only " : "", storage->data);
}

static PyObject *get_nbytes(PyObject *self, void *Py_UNUSED(closure)) {
    return PyLong_FromSize_t(storage_of(self)->nbytes);
}

static PyObject *get_use_count(PyObject *self, void *Py_UNUSED(closure)) {
    return PyLong_FromLongLong(opsmith_storage_use_count(storage_of(self)));
}

static PyObject *get_address(PyObject *self, void *Py_UNUSED(closure)) {
    return PyLong_FromVoidPtr(storage_of(self)->data);
}

static PyObject *get_readonly(PyObject *self, void *Py_UNUSED(closure)) {
    return PyBool_FromLong(storage_of(self)->readonly);
}

static PyObject *get_device(PyObject *Py_UNUSED(self), void *Py_UNUSED(closure)) {
    return PyUnicode_InternFromString("cpu");
}

static PyGetSetDef attributes[] = {
    {"nbytes", get_nbytes, NULL, "The size, in bytes.", NULL},
    {"use_count", get_use_count, NULL, "Its holders: this object, tensors and exports.", NULL},
    {"address", get_address, NULL, "The address of the first byte.", NULL},
    {"readonly", get_readonly, NULL, "Whether writing is refused.", NULL},
    {"device", get_device, NULL, "Where the memory is: 'cpu'.", NULL},
    {0},
};

static PyMethodDef methods[] = {
    {"from_buffer", storage_from_buffer, METH_O | METH_STATIC,
     "from_buffer(obj, /)\n--\n\nA storage on a contiguous buffer, which it keeps alive."},
    {"weak", storage_weak, METH_NOARGS,
     "weak($self, /)\n--\n\nA reference that does not keep the memory alive."},
    {0},
};

static PyMemberDef members[] = {
    {"__weaklistoffset__", T_PYSSIZET, offsetof(Storage, weak_references), READONLY, NULL},
    {0},
};

static PyType_Slot slots[] = {
    {Py_tp_doc, "Storage(nbytes)\n--\n\n"
                "Counted memory that never moves or resizes. New memory is uninitialised."},
    {Py_tp_new, storage_new},
    {Py_tp_dealloc, storage_dealloc},
    {Py_tp_repr, storage_repr},
    {Py_tp_getset, attributes},
    {Py_tp_methods, methods},
    {Py_tp_members, members},
    {Py_bf_getbuffer, storage_get_buffer},
    {0},
};

static PyType_Spec spec = {"opsmith.Storage", sizeof(Storage), 0,
                           Py_TPFLAGS_DEFAULT | Py_TPFLAGS_IMMUTABLETYPE, slots};

static void weak_dealloc(PyObject *self) {
    opsmith_weak_storage_release(((WeakStorage *)self)->weak);
    free_instance(self);
}

static PyObject *weak_lock(PyObject *self, PyObject *Py_UNUSED(unused)) {
    opsmith_storage *storage = opsmith_weak_storage_lock(((WeakStorage *)self)->weak);
    return storage ? adopt_storage(storage) : Py_NewRef(Py_None);
}

static PyMethodDef weak_methods[] = {
    {"lock", weak_lock, METH_NOARGS,
     "lock($self, /)\n--\n\nThe storage, or None once nothing else holds it."},
    {0},
};

static PyType_Slot weak_slots[] = {
    {Py_tp_doc, "A reference to a storage that does not keep its memory alive."},
    {Py_tp_dealloc, weak_dealloc},
    {Py_tp_methods, weak_methods},
    {0},
};

static PyType_Spec weak_spec = {
    "opsmith.runtime._core.WeakStorage", sizeof(WeakStorage), 0,
    Py_TPFLAGS_DEFAULT | Py_TPFLAGS_IMMUTABLETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION, weak_slots};

bool add_storages(PyObject *module) {
    return (living = PyDict_New()) && (StorageType = add_type(module, &spec)) &&
           (WeakStorageType = add_type(module, &weak_spec));
}
