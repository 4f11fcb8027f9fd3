/* Raising exceptions. `raise_status` and `raise_in` return NULL, and `refuse` returns false. */
#ifndef OPSMITH_EXTENSION_ERRORS_H
#define OPSMITH_EXTENSION_ERRORS_H

#include "base.h"

__attribute__((cold)) PyObject *raise_status(opsmith_status status);
/* Puts "name: " before the message of the exception being raised. */
__attribute__((cold)) PyObject *raise_in(const char *name);
__attribute__((cold)) bool refuse(PyObject *type, const char *format, ...);

static inline bool succeeded(opsmith_status status) {
    if (status) raise_status(status);
    return !status;
}

#endif
