/* Calling an op, and planning a call without running it. */
#ifndef OPSMITH_EXTENSION_CALL_H
#define OPSMITH_EXTENSION_CALL_H

#include "base.h"

PyObject *call_op(PyObject *self, PyObject *const *args, size_t count, PyObject *keywords);
PyObject *plan_op(PyObject *self, PyObject *const *args, Py_ssize_t count, PyObject *keywords);
PyObject *outline_op(PyObject *self, PyObject *const *args, Py_ssize_t count, PyObject *keywords);
PyObject *call_op_directly(PyObject *self, PyObject *const *args, Py_ssize_t count,
                           PyObject *keywords);

#endif
