/* What every file of opsmith.runtime._core starts from.
 *
 * A file uses only those on the floors below its own, which tests/packaging/test_layers.py lists.
 *
 * Unless a comment says otherwise, a function needs the GIL, borrows its arguments, returns a new
 * reference, and on failure returns NULL or false with an exception set.
 *
 * A free-threaded Python has no GIL, so whatever changes after import is atomic, as a `Shared` is,
 * or has a `Lock`. */
#ifndef OPSMITH_EXTENSION_BASE_H
#define OPSMITH_EXTENSION_BASE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <stdatomic.h>
#include <structmember.h>

#include "../c/host.h"

#define NO_DTYPE OPSMITH_DTYPE_COUNT
#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))
#define AS_METHOD(function) ((PyCFunction)(void (*)(void))(function))
#define FAST_KEYWORDS (METH_FASTCALL | METH_KEYWORDS)

/* An object that is made on first use, and then never replaced. */
typedef PyObject *_Atomic Shared;

/* Its holder must not run Python code, nor allocate an object that the garbage collector tracks.
 * Under the GIL it then can't be interrupted, and so needs no lock. */
#ifdef Py_GIL_DISABLED
typedef PyMutex Lock;
static inline void take_lock(Lock *lock) { PyMutex_Lock(lock); }
static inline void release_lock(Lock *lock) { PyMutex_Unlock(lock); }
#else
typedef char Lock;
static inline void take_lock(Lock *Py_UNUSED(lock)) {}
static inline void release_lock(Lock *Py_UNUSED(lock)) {}
#endif

PyTypeObject *add_type(PyObject *module, PyType_Spec *spec);
void free_instance(PyObject *self);
/* An attribute of a Python module, which is imported if need be. */
PyObject *imported(const char *module, const char *name);
/* Stores `made`, which it takes over, unless another thread was first. Returns the one that is
 * stored, borrowed. If `made` is NULL, so is the result. */
PyObject *share(Shared *slot, PyObject *made);
/* As `imported`, but borrowed from `slot`, which keeps it for later calls. */
PyObject *imported_once(Shared *slot, const char *module, const char *name);

#endif
