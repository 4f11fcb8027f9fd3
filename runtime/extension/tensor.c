/* tensor_type.c makes the type, with its attributes and methods. */
#include "tensor.h"

PyTypeObject *TensorType;
