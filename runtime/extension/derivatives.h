/* First derivatives with no plan and no Python. _core.pyi describes these methods of Op. */
#ifndef OPSMITH_EXTENSION_DERIVATIVES_H
#define OPSMITH_EXTENSION_DERIVATIVES_H

#include "base.h"

PyObject *call_vjp(PyObject *self, PyObject *const *args, Py_ssize_t count, PyObject *keywords);
PyObject *try_backward(PyObject *self, PyObject *const *args, Py_ssize_t count, PyObject *keywords);
PyObject *try_jvp(PyObject *self, PyObject *const *args, Py_ssize_t count, PyObject *keywords);
PyObject *try_value_and_grad(PyObject *self, PyObject *const *args, Py_ssize_t count,
                             PyObject *keywords);

#endif
