/* Small steps of the CPython API that many files take. */
#include "base.h"

PyTypeObject *add_type(PyObject *module, PyType_Spec *spec) {
    PyTypeObject *type = (PyTypeObject *)PyType_FromSpec(spec);
    if (type && PyModule_AddType(module, type) < 0) Py_CLEAR(type);
    return type;
}

void free_instance(PyObject *self) {
    PyTypeObject *type = Py_TYPE(self);
    type->tp_free(self);
    Py_DECREF(type);
}

PyObject *imported(const char *module, const char *name) {
    PyObject *found = PyImport_ImportModule(module);
    if (found) Py_SETREF(found, PyObject_GetAttrString(found, name));
    return found;
}

PyObject *share(Shared *slot, PyObject *made) {
    PyObject *earlier = NULL;
    if (!made || atomic_compare_exchange_strong(slot, &earlier, made)) return made;
    Py_DECREF(made);
    return earlier;
}

PyObject *imported_once(Shared *slot, const char *module, const char *name) {
    PyObject *known = *slot;
    return known ? known : share(slot, imported(module, name));
}
