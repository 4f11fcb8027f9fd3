/* The opsmith runtime, for C and C++: storages, tensors, views, DLPack, and calling ops.
 *
 * This adds a number to the transpose of a matrix, given the `add` of a generated library:
 *
 *     float values[2][3] = {{1, 2, 3}, {4, 5, 6}};
 *     const int64_t shape[] = {2, 3}, order[] = {1, 0};
 *     const opsmith_array memory = {values, shape, NULL, 2, OPSMITH_FLOAT32, false};
 *     opsmith_tensor *matrix = NULL, *transposed = NULL, *sum = NULL;
 *
 *     opsmith_status status = opsmith_tensor_wrap(&memory, NULL, NULL, &matrix);
 *     if (!status) status = opsmith_tensor_permute(matrix, order, &transposed);
 *     if (!status) {
 *         const opsmith_argument inputs[] = {opsmith_pass_tensor(transposed),
 *                                            opsmith_pass_scalar(opsmith_scalar_float(0.5))};
 *         status = opsmith_apply(add, inputs, NULL, &sum);
 *     }
 *     if (!status) printf("%g\n", *(float *)opsmith_tensor_array(sum)->data);
 *     else fprintf(stderr, "%s\n", opsmith_last_error());
 *
 *     opsmith_tensor_release(sum);
 *     opsmith_tensor_release(transposed);
 *     opsmith_tensor_release(matrix);
 *
 * Ownership. A function that makes a storage or a tensor gives the caller one reference, to be
 * released exactly once. An argument is borrowed; a callee that keeps it retains it. Any thread may
 * retain or release, and the last release runs the finalizer on that thread.
 *
 * Errors. A function that can fail returns a status, which is 0 on success. On failure it leaves
 * its results unset and a message in opsmith_last_error(). Nothing aborts.
 *
 * Units. Strides and offsets are in bytes. A negative axis or index counts from the end. */
#ifndef OPSMITH_OPSMITH_H
#define OPSMITH_OPSMITH_H

#include "opsmith/abi.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Why this thread's latest failing call failed. The next failure overwrites it. */
const char *opsmith_last_error(void);

/* ---- Storages: counted memory that never moves or changes size ---- */

#define OPSMITH_ALIGNMENT 64

typedef struct opsmith_storage opsmith_storage;
typedef struct opsmith_weak_storage opsmith_weak_storage;
typedef void (*opsmith_finalizer)(void *context);

/* Numbered as in DLPack. */
typedef enum opsmith_device { OPSMITH_DEVICE_CPU = 1 } opsmith_device;

/* It must outlive its storages. `allocate` gives memory aligned to OPSMITH_ALIGNMENT, or NULL. */
typedef struct opsmith_allocator {
    void *(*allocate)(void *context, size_t nbytes);
    void (*deallocate)(void *context, void *data, size_t nbytes);
    void *context;
} opsmith_allocator;

/* Uninitialised memory. A NULL allocator is the runtime's own. */
opsmith_status opsmith_storage_new(size_t nbytes, const opsmith_allocator *allocator,
                                   opsmith_storage **result);
/* Foreign memory. `finalizer`, unless NULL, runs after the last release; on failure it doesn't. */
opsmith_status opsmith_storage_wrap(void *data, size_t nbytes, bool readonly,
                                    opsmith_finalizer finalizer, void *context,
                                    opsmith_storage **result);
opsmith_storage *opsmith_storage_retain(opsmith_storage *storage);
void opsmith_storage_release(opsmith_storage *storage); /* accepts NULL */

void *opsmith_storage_data(const opsmith_storage *storage);
size_t opsmith_storage_nbytes(const opsmith_storage *storage);
bool opsmith_storage_readonly(const opsmith_storage *storage);
opsmith_device opsmith_storage_device(const opsmith_storage *storage);
int64_t opsmith_storage_use_count(const opsmith_storage *storage);

/* A weak reference doesn't keep the memory alive. Locking it gives a new reference to the storage,
 * or NULL once the last one has been released. */
opsmith_weak_storage *opsmith_storage_weak(opsmith_storage *storage);
opsmith_storage *opsmith_weak_storage_lock(opsmith_weak_storage *weak);
void opsmith_weak_storage_release(opsmith_weak_storage *weak); /* accepts NULL */

/* ---- Scalars: numbers that keep all their bits and are weak in promotion, as Python's are ---- */

typedef enum opsmith_scalar_kind {
    OPSMITH_SCALAR_BOOL,    /* `integer` is 0 or 1 */
    OPSMITH_SCALAR_INT,     /* `integer` */
    OPSMITH_SCALAR_UINT,    /* `integer` has the bits of a uint64 that is above INT64_MAX */
    OPSMITH_SCALAR_BIG_INT, /* an integer beyond 64 bits: `real` is the nearest double or an
                               infinity, and `integer` is the sign of the value minus `real` */
    OPSMITH_SCALAR_FLOAT,   /* `real` */
    OPSMITH_SCALAR_COMPLEX, /* `real` and `imag` */
} opsmith_scalar_kind;

typedef struct opsmith_scalar {
    opsmith_scalar_kind kind;
    int64_t integer;
    double real, imag;
} opsmith_scalar;

static inline opsmith_scalar opsmith_scalar_bool(bool value) {
    const opsmith_scalar scalar = {OPSMITH_SCALAR_BOOL, value, 0, 0};
    return scalar;
}

static inline opsmith_scalar opsmith_scalar_int(int64_t value) {
    const opsmith_scalar scalar = {OPSMITH_SCALAR_INT, value, 0, 0};
    return scalar;
}

static inline opsmith_scalar opsmith_scalar_uint(uint64_t value) {
    const opsmith_scalar scalar = {value > INT64_MAX ? OPSMITH_SCALAR_UINT : OPSMITH_SCALAR_INT,
                                   (int64_t)value, 0, 0};
    return scalar;
}

static inline opsmith_scalar opsmith_scalar_float(double value) {
    const opsmith_scalar scalar = {OPSMITH_SCALAR_FLOAT, 0, value, 0};
    return scalar;
}

static inline opsmith_scalar opsmith_scalar_complex(double real, double imag) {
    const opsmith_scalar scalar = {OPSMITH_SCALAR_COMPLEX, 0, real, imag};
    return scalar;
}

/* Read and write one element, which need not be aligned. Writing casts as opsmith_array_copy
 * does, except that an integer which the dtype can't hold is an OPSMITH_OVERFLOW_ERROR. */
opsmith_scalar opsmith_scalar_load(opsmith_dtype dtype, const void *element);
opsmith_status opsmith_scalar_store(const opsmith_scalar *scalar, opsmith_dtype dtype,
                                    void *element);

/* ---- Tensors: a storage, and where in it the elements lie ---- */

/* Describes elements in memory, and owns nothing. They need not be aligned. */
typedef struct opsmith_array {
    void *data; /* the element whose indices are all 0 */
    const int64_t *shape;
    const int64_t *strides;
    int32_t ndim;
    opsmith_dtype dtype;
    bool readonly;
} opsmith_array;

/* Its shape, strides and dtype never change. */
typedef struct opsmith_tensor opsmith_tensor;

/* New tensors in C order. */
opsmith_status opsmith_tensor_empty(opsmith_dtype dtype, int32_t ndim, const int64_t *shape,
                                    opsmith_tensor **result);
opsmith_status opsmith_tensor_zeros(opsmith_dtype dtype, int32_t ndim, const int64_t *shape,
                                    opsmith_tensor **result);
/* A view, refused if it would leave the storage. NULL strides mean C order. */
opsmith_status opsmith_tensor_from_storage(opsmith_storage *storage, opsmith_dtype dtype,
                                           int32_t ndim, const int64_t *shape,
                                           const int64_t *strides, int64_t offset,
                                           opsmith_tensor **result);
/* A tensor on foreign memory, with a finalizer as for opsmith_storage_wrap. Here alone, the
 * array's strides may be NULL for C order. */
opsmith_status opsmith_tensor_wrap(const opsmith_array *array, opsmith_finalizer finalizer,
                                   void *context, opsmith_tensor **result);
opsmith_tensor *opsmith_tensor_retain(opsmith_tensor *tensor);
void opsmith_tensor_release(opsmith_tensor *tensor); /* accepts NULL */

/* Both are borrowed from the tensor. */
const opsmith_array *opsmith_tensor_array(const opsmith_tensor *tensor);
opsmith_storage *opsmith_tensor_storage(const opsmith_tensor *tensor);
int64_t opsmith_tensor_offset(const opsmith_tensor *tensor);

int64_t opsmith_array_size(const opsmith_array *array); /* the number of elements */
bool opsmith_array_is_contiguous(const opsmith_array *array); /* in C order */

/* ---- Views, which share their base's storage ---- */

/* `axes` has one entry for each dimension. */
opsmith_status opsmith_tensor_permute(const opsmith_tensor *base, const int64_t *axes,
                                      opsmith_tensor **result);
/* Python's base[start:stop:step] along an axis. INT64_MIN and INT64_MAX are the two ends. */
opsmith_status opsmith_tensor_slice(const opsmith_tensor *base, int64_t axis, int64_t start,
                                    int64_t stop, int64_t step, opsmith_tensor **result);
/* Python's base[index] along an axis, which the view lacks. */
opsmith_status opsmith_tensor_select(const opsmith_tensor *base, int64_t axis, int64_t index,
                                     opsmith_tensor **result);
/* The view is read-only. */
opsmith_status opsmith_tensor_broadcast(const opsmith_tensor *base, int32_t ndim,
                                        const int64_t *shape, opsmith_tensor **result);
/* One length may be -1. Where no view has that shape, the status is OPSMITH_BUFFER_ERROR. */
opsmith_status opsmith_tensor_reshape(const opsmith_tensor *base, int32_t ndim,
                                      const int64_t *shape, opsmith_tensor **result);

/* ---- Copies and casts ---- */

/* Broadcasts and casts `from` into `to`; they may overlap. Integers wrap, floats round to nearest
 * even, and a float becomes an integer by truncating and saturating, with 0 for NaN. */
opsmith_status opsmith_array_copy(const opsmith_array *to, const opsmith_array *from);
/* A copy in C order, cast to `dtype`. */
opsmith_status opsmith_tensor_copy_of(const opsmith_array *from, opsmith_dtype dtype,
                                      opsmith_tensor **result);

/* ---- DLPack. These are the structs of dlpack.h, which may be included before or after ---- */

struct DLManagedTensor;
struct DLManagedTensorVersioned;

/* The result holds a reference to the storage until its deleter is called, on any thread. The
 * legacy struct can't mark memory read-only, so it refuses a read-only tensor. */
opsmith_status opsmith_tensor_to_dlpack(const opsmith_tensor *tensor,
                                        struct DLManagedTensorVersioned **result);
opsmith_status opsmith_tensor_to_legacy_dlpack(const opsmith_tensor *tensor,
                                               struct DLManagedTensor **result);
/* On success the tensor owns `managed` and will call its deleter; on failure the caller does. */
opsmith_status opsmith_tensor_from_dlpack(struct DLManagedTensorVersioned *managed,
                                          opsmith_tensor **result);
opsmith_status opsmith_tensor_from_legacy_dlpack(struct DLManagedTensor *managed,
                                                 opsmith_tensor **result);

/* ---- Calling an op ---- */

typedef enum opsmith_argument_kind {
    OPSMITH_ARGUMENT_OMITTED, /* takes the input's default */
    OPSMITH_ARGUMENT_NONE,    /* for an input whose default is None */
    OPSMITH_ARGUMENT_ARRAY,
    OPSMITH_ARGUMENT_SCALAR,
} opsmith_argument_kind;

typedef struct opsmith_argument {
    opsmith_argument_kind kind;
    const opsmith_array *array; /* borrowed */
    opsmith_scalar scalar;
} opsmith_argument;

/* A NULL tensor is an omitted input. */
static inline opsmith_argument opsmith_pass_tensor(const opsmith_tensor *tensor) {
    const opsmith_argument argument = {tensor ? OPSMITH_ARGUMENT_ARRAY : OPSMITH_ARGUMENT_OMITTED,
                                       tensor ? opsmith_tensor_array(tensor) : NULL,
                                       opsmith_scalar_bool(false)};
    return argument;
}

static inline opsmith_argument opsmith_pass_scalar(opsmith_scalar scalar) {
    const opsmith_argument argument = {OPSMITH_ARGUMENT_SCALAR, NULL, scalar};
    return argument;
}

typedef enum opsmith_axis_kind {
    OPSMITH_AXIS_DEFAULT,
    OPSMITH_AXIS_SINGLE, /* `axis` */
    OPSMITH_AXIS_ALL,    /* Python's None */
    OPSMITH_AXIS_TUPLE,  /* the `axis_count` entries of `axes` */
} opsmith_axis_kind;

/* Zeros are the defaults. */
typedef struct opsmith_options {
    const opsmith_value *parameters; /* every one, in the order declared; NULL for the defaults */
    opsmith_axis_kind axis_kind;
    int32_t axis_count;
    int64_t axis;
    const int64_t *axes;
    bool keepdims;
    bool has_dtype;
    opsmith_dtype dtype;
} opsmith_options;

/* Promotes, broadcasts and threads as the Python function does. There is one argument for each of
 * the op's inputs, and `options` may be NULL. Each entry of `results` is either a tensor to write
 * into, which may overlap the inputs, or NULL, to be replaced by a new tensor. */
opsmith_status opsmith_apply(const opsmith_op *op, const opsmith_argument *inputs,
                             const opsmith_options *options, opsmith_tensor **results);

/* ---- Threads and the CPU ---- */

#define OPSMITH_MAX_THREADS 1024

/* The default is OPSMITH_NUM_THREADS, else OMP_NUM_THREADS, else the CPUs that this process may
 * use, within its cgroup's quota. No result depends on it. */
opsmith_status opsmith_set_num_threads(int64_t count);
int32_t opsmith_get_num_threads(void);

/* The best target that was built and that this CPU runs. OPSMITH_CPU selects a lower one. */
opsmith_target opsmith_cpu_target(void);

#ifdef __cplusplus
}
#endif

#endif
