/* NumPy's C API. module.c loads its tables of functions, which all files then use. */
#ifndef OPSMITH_EXTENSION_NUMPY_API_H
#define OPSMITH_EXTENSION_NUMPY_API_H

#include "base.h"

#define NPY_NO_DEPRECATED_API NPY_2_1_API_VERSION
#define NPY_TARGET_VERSION NPY_2_1_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL opsmith_numpy_array_api
#define PY_UFUNC_UNIQUE_SYMBOL opsmith_numpy_ufunc_api
#ifndef OPSMITH_IMPORTS_NUMPY
#define NO_IMPORT_ARRAY
#define NO_IMPORT_UFUNC
#endif
#include <numpy/arrayobject.h>
#include <numpy/ufuncobject.h>

_Static_assert(sizeof(npy_intp) == sizeof(int64_t), "shapes are shared with NumPy as they are");

#endif
