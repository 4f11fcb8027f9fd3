/* The module's functions that make an op a numpy.ufunc. */
#ifndef OPSMITH_EXTENSION_UFUNC_H
#define OPSMITH_EXTENSION_UFUNC_H

#include "base.h"

extern PyMethodDef ufunc_functions[];

#endif
