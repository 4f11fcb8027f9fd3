/* The Tensor type. */
#ifndef OPSMITH_EXTENSION_TENSOR_TYPE_H
#define OPSMITH_EXTENSION_TENSOR_TYPE_H

#include "base.h"

bool add_tensor(PyObject *module);

#endif
