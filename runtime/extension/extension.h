/* What the files of opsmith.runtime._core share.
 *
 * Unless a comment says otherwise, a function needs the GIL, borrows its arguments, returns a new
 * reference, and on failure returns NULL or false with an exception set. */
#ifndef OPSMITH_EXTENSION_H
#define OPSMITH_EXTENSION_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <structmember.h>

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

#include "../c/host.h"

_Static_assert(sizeof(npy_intp) == sizeof(int64_t), "shapes are shared with NumPy as they are");

#define NO_DTYPE OPSMITH_DTYPE_COUNT
#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))
#define AS_METHOD(function) ((PyCFunction)(void (*)(void))(function))
#define FAST_KEYWORDS (METH_FASTCALL | METH_KEYWORDS)

/* ---- module.c ---- */

PyTypeObject *add_type(PyObject *module, PyType_Spec *spec);
void free_instance(PyObject *self);
/* An attribute of a Python module, which is imported if need be. */
PyObject *imported(const char *module, const char *name);

/* ---- errors.c: the first two return NULL ---- */

__attribute__((cold)) PyObject *raise_status(opsmith_status status);
/* Puts "name: " before the message of the exception being raised. */
__attribute__((cold)) PyObject *raise_in(const char *name);
__attribute__((cold)) bool refuse(PyObject *type, const char *format, ...);

static inline bool succeeded(opsmith_status status) {
    if (status) raise_status(status);
    return !status;
}

/* ---- arguments.c ---- */

typedef struct Signature {
    const char *function;
    Py_ssize_t required, positional_only, positional;
    const char *const *texts; /* ends with NULL; read only while `names` is NULL */
    PyObject *names;          /* a tuple of interned strings */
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

/* ---- dtype.c ---- */

extern PyTypeObject *DTypeType;
bool add_dtypes(PyObject *module);
PyObject *dtype_object(opsmith_dtype dtype); /* None for NO_DTYPE */
bool read_dtype(PyObject *object, opsmith_dtype *dtype);
/* NULL and None leave `*dtype` as it is. */
bool read_optional_dtype(PyObject *object, opsmith_dtype *dtype);
/* These two ignore the byte order. The first needs no GIL, and gives NO_DTYPE for no match. */
opsmith_dtype match_numpy_dtype(const PyArray_Descr *descr);
bool dtype_from_numpy(PyArray_Descr *descr, opsmith_dtype *dtype);
PyArray_Descr *dtype_to_numpy(opsmith_dtype dtype);

/* ---- numbers.c ---- */

/* A Python number. NumPy's float64 and complex128 derive from those, but are not weak. */
static inline bool is_number(PyObject *object) {
    if (PyFloat_CheckExact(object) || PyLong_Check(object)) return true;
    return (PyFloat_Check(object) || PyComplex_Check(object)) &&
           !PyObject_TypeCheck(object, &PyGenericArrType_Type);
}

static inline bool is_list(PyObject *object) {
    return PyList_Check(object) || PyTuple_Check(object);
}

bool read_number(PyObject *number, opsmith_scalar *scalar);
/* A Python number of the kind that the dtype holds, to stand in promotion. */
opsmith_scalar weak_zero(opsmith_dtype dtype);
bool store_number(PyObject *number, opsmith_dtype dtype, void *element);
PyObject *load_number(opsmith_dtype dtype, const void *element);
PyObject *array_to_list(const opsmith_array *array);
/* A new tensor of a number or of nested lists. With NO_DTYPE, the values decide. */
PyObject *tensor_from_values(PyObject *values, opsmith_dtype dtype);

/* ---- storage.c ---- */

bool add_storages(PyObject *module);
PyObject *storage_object(opsmith_storage *storage);
opsmith_storage *read_storage(PyObject *object); /* borrowed */
/* A finalizer that drops a reference to a Python object, on any thread, with or without the GIL. */
void release_owner(void *object);

/* ---- tensor.c ---- */

typedef struct Tensor {
    PyObject_HEAD
    opsmith_tensor *tensor;
    PyObject *weak_references;
} Tensor;

extern PyTypeObject *TensorType;
bool add_tensor(PyObject *module);
/* Takes over the caller's reference. NULL stands for a failed allocation. */
PyObject *tensor_object(opsmith_tensor *tensor);

static inline bool is_tensor(PyObject *object) { return Py_IS_TYPE(object, TensorType); }
static inline opsmith_tensor *tensor_of(PyObject *object) { return ((Tensor *)object)->tensor; }
static inline const opsmith_array *array_of(PyObject *object) { return &tensor_of(object)->array; }

/* ---- gate.c: the one way in for memory from outside ---- */

typedef struct Borrowed {
    opsmith_array array;
    PyObject *temporary; /* holds the memory, where the object itself doesn't; the caller's */
} Borrowed;

/* Whether ops take it themselves. The rest is for runtime/dispatch.py to look at. */
bool is_plain_operand(PyObject *object);
bool is_numpy_operand(PyObject *object);
/* The elements of anything array-like. `dtype`, unless NO_DTYPE, is for numbers and lists. */
bool borrow(PyObject *object, opsmith_dtype dtype, Borrowed *borrowed);
/* Memory to write into. After a write, `write_back` delivers it. */
bool borrow_target(PyObject *object, Borrowed *borrowed);
bool write_back(PyObject *object, const Borrowed *borrowed);
/* asarray. NO_DTYPE keeps the object's dtype. */
PyObject *admit(PyObject *object, opsmith_dtype dtype, CopyRule copy);

/* ---- host.c: results, and copies that release the GIL ---- */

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
/* target[...] = value */
bool assign(const opsmith_array *target, PyObject *value);
/* Copies a result into `out` under an op's rules: the same shape, and no cast to a lower kind. */
bool store_result(const opsmith_array *out, PyObject *result);

/* ---- export.c and dlpack.c ---- */

PyObject *tensor_to_numpy(PyObject *self);
int tensor_get_buffer(PyObject *self, Py_buffer *view, int flags);
PyObject *tensor_array_method(PyObject *self, PyObject *const *args, Py_ssize_t count,
                              PyObject *keywords);
PyObject *tensor_dlpack(PyObject *self, PyObject *const *args, Py_ssize_t count,
                        PyObject *keywords);
PyObject *tensor_dlpack_device(PyObject *self, PyObject *unused);
/* From a capsule or an object with __dlpack__. `to_cpu` lets another device's array be copied. */
PyObject *import_dlpack(PyObject *source, bool to_cpu, CopyRule copy);

/* ---- indexing.c ---- */

extern PyMethodDef indexing_functions[];
PyObject *tensor_get_item(PyObject *self, PyObject *key);
int tensor_set_item(PyObject *self, PyObject *key, PyObject *value);

/* ---- operators.c ---- */

#define MAX_OPERATOR_SLOTS 40
extern PyMethodDef operator_functions[];
/* Fills in Tensor's slots for operators, and ends them with a zero. */
void list_operator_slots(PyType_Slot slots[MAX_OPERATOR_SLOTS]);

/* ---- op.c, call.c and entry.c ---- */

#define MAX_ARGUMENTS (OPSMITH_MAX_OPERANDS + OPSMITH_MAX_PARAMETERS + 4)

typedef struct Op {
    PyObject_HEAD
    vectorcallfunc vectorcall;
    const opsmith_op *entry;
    const opsmith_table *table;
    Signature signature; /* inputs, parameters, then those that it has of the four below */
    int32_t axis_slot, keepdims_slot, dtype_slot, out_slot; /* -1 if it has none */
    PyObject *owner;                                        /* keeps the library loaded */
    PyObject *tuple_type;                                   /* of several results; made on use */
    PyObject *dict;
    PyObject *weak_references;
} Op;

extern PyTypeObject *OpType;
bool add_op(PyObject *module);
/* The one value, or the op's named tuple of several. */
PyObject *pack_results(Op *op, PyObject *const *values);
PyObject *call_op(PyObject *self, PyObject *const *args, size_t count, PyObject *keywords);
PyObject *plan_op(PyObject *self, PyObject *const *args, Py_ssize_t count, PyObject *keywords);
PyObject *call_op_directly(PyObject *self, PyObject *const *args, Py_ssize_t count,
                           PyObject *keywords);
PyObject *describe_op(PyObject *self, PyObject *unused);
PyObject *describe_result_dtypes(PyObject *self, PyObject *args);

/* ---- natives.c and ufunc.c ---- */

extern PyMethodDef native_functions[], ufunc_functions[];

#endif
