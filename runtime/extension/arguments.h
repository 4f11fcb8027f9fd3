/* Matching a call's arguments to names, and reading the kinds that many functions take. */
#ifndef OPSMITH_EXTENSION_ARGUMENTS_H
#define OPSMITH_EXTENSION_ARGUMENTS_H

#include "base.h"

typedef struct Signature {
    const char *function;
    Py_ssize_t required, positional_only, positional;
    const char *const *texts; /* ends with NULL; read only while `names` is NULL */
    Shared names;             /* a tuple of interned strings */
} Signature;

#define SIGNATURE(function, required, positional_only, positional, ...)                            \
    static const char *const texts[] = {__VA_ARGS__, NULL};                                        \
    static Signature signature = {function, required, positional_only, positional, texts, NULL}

typedef struct Integers {
    int32_t count;
    int64_t values[OPSMITH_MAX_DIMS];
} Integers;

typedef enum CopyRule { COPY_IF_NEEDED, COPY_ALWAYS, COPY_NEVER } CopyRule;

/* A tuple of the texts before the first NULL. */
PyObject *intern_names(const char *const *texts);
/* Sets one slot for each name: a borrowed reference, or NULL if the argument was left out. */
bool bind_arguments(Signature *signature, PyObject *const *args, Py_ssize_t count,
                    PyObject *keywords, PyObject **slots);
bool read_integer(PyObject *object, int64_t *value);
/* One integer or a sequence of them. `what` names them in messages. */
bool read_integers(PyObject *object, const char *what, Integers *integers);
PyObject *integers_to_tuple(int32_t count, const int64_t *values);
/* These two take NULL and None as the default. */
bool read_copy_rule(PyObject *object, CopyRule *rule);
bool check_device(PyObject *device);

static inline bool is_given(PyObject *slot) { return slot && slot != Py_None; }

#endif
