/* A tensor's memory as a NumPy array and as a Python buffer. */
#ifndef OPSMITH_EXTENSION_EXPORT_H
#define OPSMITH_EXTENSION_EXPORT_H

#include "base.h"

PyObject *tensor_to_numpy(PyObject *self);
int tensor_get_buffer(PyObject *self, Py_buffer *view, int flags);
PyObject *tensor_array_method(PyObject *self, PyObject *const *args, Py_ssize_t count,
                              PyObject *keywords);

#endif
