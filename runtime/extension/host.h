/* Results of the runtime's calls, and copies that release the GIL. */
#ifndef OPSMITH_EXTENSION_HOST_H
#define OPSMITH_EXTENSION_HOST_H

#include "base.h"

typedef struct Host {
    opsmith_host hooks;
    PyThreadState *paused;
    bool makes_numpy;
    PyObject **results; /* where `allocate` puts new references */
} Host;

Host new_host(bool makes_numpy, PyObject **results);
/* A copy in the array's own memory order, as a tensor or a NumPy array. */
PyObject *copy_of(const opsmith_array *array, opsmith_dtype dtype, bool makes_numpy);
PyObject *contiguous_copy_of(const opsmith_array *array, opsmith_dtype dtype);
bool copy_elements(const opsmith_array *to, const opsmith_array *from);

#endif
