/* The module's functions with which interop/jax_ffi.py hands ops to XLA. */
#ifndef OPSMITH_EXTENSION_XLA_H
#define OPSMITH_EXTENSION_XLA_H

#include "base.h"

extern PyMethodDef xla_functions[];

#endif
