/* A tensor as a Python object. */
#ifndef OPSMITH_EXTENSION_TENSOR_H
#define OPSMITH_EXTENSION_TENSOR_H

#include "base.h"

typedef struct Tensor {
    PyObject_HEAD
    opsmith_tensor *tensor;
    PyObject *weak_references;
} Tensor;

extern PyTypeObject *TensorType;

/* Takes over the caller's reference. NULL stands for a failed allocation. */
static inline PyObject *tensor_object(opsmith_tensor *tensor) {
    if (!tensor) return PyErr_NoMemory();
    Tensor *self = PyObject_New(Tensor, TensorType);
    if (!self) {
        opsmith_tensor_release(tensor);
        return NULL;
    }
    self->tensor = tensor;
    self->weak_references = NULL;
    return (PyObject *)self;
}

static inline bool is_tensor(PyObject *object) { return Py_IS_TYPE(object, TensorType); }
static inline opsmith_tensor *tensor_of(PyObject *object) { return ((Tensor *)object)->tensor; }
static inline const opsmith_array *array_of(PyObject *object) { return &tensor_of(object)->array; }

#endif
