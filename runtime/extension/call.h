/* Calling an op, and planning a call without running it. */
#ifndef OPSMITH_EXTENSION_CALL_H
#define OPSMITH_EXTENSION_CALL_H

#include "convert.h"
#include "op.h"

/* Large, so only the parts that a call uses are ever written. */
typedef struct Call {
    Op *op;
    const opsmith_op *entry;
    PyObject *slots[MAX_ARGUMENTS];
    PyObject *const *outs; /* one for each result, each an array or None; NULL without `out` */
    opsmith_options options;
    opsmith_value parameters[OPSMITH_MAX_PARAMETERS];
    Integers axes;
    opsmith_argument inputs[OPSMITH_MAX_OPERANDS];
    const opsmith_array *targets[OPSMITH_MAX_OPERANDS];
    Borrowed operands[OPSMITH_MAX_OPERANDS];
    int32_t operand_count; /* how many of `operands` hold something to release */
    bool has_tensor, has_numpy, has_list;
    bool interrupted; /* the exception is a signal handler's or a build's, so it gets no prefix */
} Call;

/* Gives each argument its slot. */
bool begin_call(Call *call, PyObject *self, PyObject *const *args, Py_ssize_t count,
                PyObject *keywords);
/* Converts the arguments. Whether that fails or not, `end_call` must follow. */
bool read_call(Call *call);
void end_call(Call *call);

PyObject *call_op(PyObject *self, PyObject *const *args, size_t count, PyObject *keywords);
PyObject *plan_op(PyObject *self, PyObject *const *args, Py_ssize_t count, PyObject *keywords);
PyObject *outline_op(PyObject *self, PyObject *const *args, Py_ssize_t count, PyObject *keywords);
PyObject *call_op_directly(PyObject *self, PyObject *const *args, Py_ssize_t count,
                           PyObject *keywords);

#endif
