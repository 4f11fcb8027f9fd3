/* Subscripts of a tensor. */
#ifndef OPSMITH_EXTENSION_INDEXING_H
#define OPSMITH_EXTENSION_INDEXING_H

#include "base.h"

extern PyMethodDef indexing_functions[];
PyObject *tensor_get_item(PyObject *self, PyObject *key);
int tensor_set_item(PyObject *self, PyObject *key, PyObject *value);

#endif
