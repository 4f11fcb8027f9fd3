/* The first derivatives that Python has found for an op, so that later calls need no plan. */
#ifndef OPSMITH_EXTENSION_KNOWN_H
#define OPSMITH_EXTENSION_KNOWN_H

#include "op.h"

/* Numbered as `Method` in runtime/gradient/shortcuts.py. */
typedef enum Method { VJP, VALUE_AND_GRAD, JVP } Method;

typedef struct KnownKey {
    Method method;
    int32_t kernel;
    uint64_t places; /* bit k: input k's gradient is wanted, or it has a tangent */
} KnownKey;

/* An op's list of these only grows, and only at its head, so reading it needs no lock. */
struct KnownDerivative {
    KnownDerivative *next;
    KnownKey key;
    Op *op;
    bool takes_rows;
    uint64_t inputs, results; /* as in opsmith_derivative */
    /* Where rows share a large input, the choice of op holds for one set of shapes. These are each
     * input's number of dimensions and then its lengths. With none, it holds for all other calls.
     */
    int32_t shapes_length;
    int64_t shapes[];
};

/* One for the shapes of these inputs, or else one for any. With NULL inputs, only the latter. */
const KnownDerivative *find_derivative(const Op *op, KnownKey key, const opsmith_argument *inputs);
/* Op._remember, which _core.pyi describes. */
PyObject *remember_derivative(PyObject *self, PyObject *args);
void forget_derivatives(Op *op);

#endif
