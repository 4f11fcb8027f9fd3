/* The module's functions that make and view tensors. */
#ifndef OPSMITH_EXTENSION_NATIVES_H
#define OPSMITH_EXTENSION_NATIVES_H

#include "base.h"

extern PyMethodDef native_functions[];

#endif
