/* The Op type. */
#ifndef OPSMITH_EXTENSION_OP_TYPE_H
#define OPSMITH_EXTENSION_OP_TYPE_H

#include "base.h"

bool add_op(PyObject *module);

#endif
