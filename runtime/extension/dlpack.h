/* DLPack capsules, in both directions. */
#ifndef OPSMITH_EXTENSION_DLPACK_H
#define OPSMITH_EXTENSION_DLPACK_H

#include "arguments.h"

PyObject *tensor_dlpack(PyObject *self, PyObject *const *args, Py_ssize_t count,
                        PyObject *keywords);
PyObject *tensor_dlpack_device(PyObject *self, PyObject *unused);
/* From a capsule or an object with __dlpack__. `to_cpu` lets another device's array be copied. */
PyObject *import_dlpack(PyObject *source, bool to_cpu, CopyRule copy);

#endif
