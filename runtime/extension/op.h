/* An op as a Python object. */
#ifndef OPSMITH_EXTENSION_OP_H
#define OPSMITH_EXTENSION_OP_H

#include "arguments.h"

#define MAX_ARGUMENTS (OPSMITH_MAX_OPERANDS + OPSMITH_MAX_PARAMETERS + 4)

typedef struct KnownDerivative KnownDerivative; /* see known.h */

typedef struct Op {
    PyObject_HEAD
    vectorcallfunc vectorcall;
    /* NULL while a decorated function has not been compiled. It is set after the fields below. */
    const opsmith_op *_Atomic entry;
    const opsmith_table *_Atomic table;
    Signature signature; /* inputs, parameters, then those that it has of the four below */
    int32_t axis_slot, keepdims_slot, dtype_slot, out_slot; /* -1 if it has none */
    PyObject *owner;                                        /* keeps the library loaded */
    Shared tuple_type;                                      /* of several results; made on use */
    Shared names_with_wrt;                                  /* likewise */
    KnownDerivative *_Atomic derivatives;
    PyObject *dict;
    PyObject *weak_references;
} Op;

extern PyTypeObject *OpType;
/* Has a decorated function compiled if it is not yet, for the dtype that these arguments suggest. */
bool prepare_op(Op *op, PyObject *const *args, Py_ssize_t count, PyObject *keywords);
/* The entry of a decorated function that has a loop for this kernel, or NULL with an exception. */
const opsmith_op *entry_with_kernel(Op *op, int32_t kernel);
/* None, the one value, or the op's named tuple of several. */
PyObject *pack_results(Op *op, PyObject *const *values);

#endif
