/* Running derivative ops: as Python has planned it, or at once where no plan is needed. */
#ifndef OPSMITH_EXTENSION_DERIVATIVES_H
#define OPSMITH_EXTENSION_DERIVATIVES_H

#include "op.h"

/* Methods of Op, which _core.pyi describes. */
PyObject *call_summed(PyObject *self, PyObject *const *args, Py_ssize_t count, PyObject *keywords);
PyObject *remember_gradient(PyObject *self, PyObject *args);
PyObject *backward_at_once(PyObject *self, PyObject *const *args, Py_ssize_t count,
                           PyObject *keywords);
PyObject *call_vjp(PyObject *self, PyObject *const *args, Py_ssize_t count, PyObject *keywords);

void forget_gradients(Op *op);

#endif
