/* A storage as a Python object. */
#ifndef OPSMITH_EXTENSION_STORAGE_H
#define OPSMITH_EXTENSION_STORAGE_H

#include "base.h"

bool add_storages(PyObject *module);
PyObject *storage_object(opsmith_storage *storage);
opsmith_storage *read_storage(PyObject *object); /* borrowed */
/* A finalizer that drops a reference to a Python object, on any thread, with or without the GIL. */
void release_owner(void *object);

#endif
