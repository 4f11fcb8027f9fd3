/* An op's entry in its table as Python data. */
#ifndef OPSMITH_EXTENSION_ENTRY_H
#define OPSMITH_EXTENSION_ENTRY_H

#include "base.h"

PyObject *describe_op(PyObject *self, PyObject *unused);

#endif
