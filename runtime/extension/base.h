/* What every file of opsmith.runtime._core starts from.
 *
 * A file uses only those on the floors below its own, which tests/packaging/test_layers.py lists.
 *
 * Unless a comment says otherwise, a function needs the GIL, borrows its arguments, returns a new
 * reference, and on failure returns NULL or false with an exception set. */
#ifndef OPSMITH_EXTENSION_BASE_H
#define OPSMITH_EXTENSION_BASE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <structmember.h>

#include "../c/host.h"

#define NO_DTYPE OPSMITH_DTYPE_COUNT
#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))
#define AS_METHOD(function) ((PyCFunction)(void (*)(void))(function))
#define FAST_KEYWORDS (METH_FASTCALL | METH_KEYWORDS)

PyTypeObject *add_type(PyObject *module, PyType_Spec *spec);
void free_instance(PyObject *self);
/* An attribute of a Python module, which is imported if need be. */
PyObject *imported(const char *module, const char *name);

#endif
