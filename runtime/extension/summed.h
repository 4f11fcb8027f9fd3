/* Running a derivative op as Python has planned it: Op._summed, which _core.pyi describes. */
#ifndef OPSMITH_EXTENSION_SUMMED_H
#define OPSMITH_EXTENSION_SUMMED_H

#include "base.h"

PyObject *call_summed(PyObject *self, PyObject *const *args, Py_ssize_t count, PyObject *keywords);

#endif
