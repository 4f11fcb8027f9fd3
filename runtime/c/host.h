/* What a language binding needs beyond opsmith.h: the structs' fields, unchecked views, and calls
 * on borrowed arrays. None of it is promised to users. */
#ifndef OPSMITH_HOST_H
#define OPSMITH_HOST_H

#include <stdatomic.h>

#include "opsmith/opsmith.h"

/* The strong count is the low half and the weak count the high half, so that one load shows a sole
 * owner. The strong references together hold one weak reference. */
typedef struct opsmith_counted {
    _Atomic uint64_t counts;
} opsmith_counted;

struct opsmith_storage {
    opsmith_counted base;
    char *data;
    size_t nbytes;
    const opsmith_allocator *allocator; /* NULL if the data is foreign, or follows this struct */
    opsmith_finalizer finalizer;
    void *context;
    opsmith_device device;
    bool readonly;
};

struct opsmith_tensor {
    opsmith_counted base;
    opsmith_storage *storage;
    opsmith_array array; /* its shape and strides point into `dims` */
    bool embedded;       /* lies in its storage's allocation, and is freed with that */
    int64_t dims[];      /* the shape, then the strides */
};

/* Sets this thread's message and returns `status`. */
__attribute__((cold, format(printf, 2, 3))) opsmith_status opsmith_fail(opsmith_status status,
                                                                        const char *format, ...);
/* Puts "name: " before this thread's message and returns `status`. */
__attribute__((cold)) opsmith_status opsmith_fail_in(opsmith_status status, const char *name);
/* Reports a kernel's failure as "name: message: detail". */
__attribute__((cold)) opsmith_status opsmith_fail_kernel(opsmith_status status, const char *name,
                                                         const opsmith_failure *failure);

/* For messages: opsmith_shape_text(ndim, shape).text is "(2, 3)". */
typedef struct opsmith_text {
    char text[256];
} opsmith_text;
opsmith_text opsmith_shape_text(int32_t ndim, const int64_t *shape);

/* Checks the dtype, the number of dimensions, the lengths, and that the size doesn't overflow. */
opsmith_status opsmith_check_shape(opsmith_dtype dtype, int32_t ndim, const int64_t *shape,
                                   int64_t *nbytes);
void opsmith_contiguous_strides(opsmith_dtype dtype, int32_t ndim, const int64_t *shape,
                                int64_t *strides);
/* Strides without gaps, for a copy as `dtype` that keeps the array's memory order. */
void opsmith_strides_like(const opsmith_array *array, opsmith_dtype dtype, int64_t *strides);
/* Whether two arrays may have a byte in common. */
bool opsmith_may_overlap(const opsmith_array *a, const opsmith_array *b);

/* A new tensor of a checked shape, whose strides leave no gaps. NULL when out of memory. */
opsmith_tensor *opsmith_tensor_allocate(opsmith_dtype dtype, int32_t ndim, const int64_t *shape,
                                        const int64_t *strides, int64_t nbytes);
/* A view with the base's storage, data, dtype and read-only flag. The caller fills in `dims`, and
 * may move `array.data`. NULL when out of memory. */
opsmith_tensor *opsmith_tensor_derive(const opsmith_tensor *base, int32_t ndim);

/* How a binding takes part in a call. Every hook runs on the calling thread. */
typedef struct opsmith_host opsmith_host;
struct opsmith_host {
    /* Makes result `index`, of `nbytes` with no gaps, and sets `*data`. The host owns it, even if
     * the call then fails. Its status is passed on as it is. Never called while paused. */
    opsmith_status (*allocate)(opsmith_host *host, int32_t index, const opsmith_array *layout,
                               int64_t nbytes, void **data);
    /* Called around work of more than some microseconds. Both may be NULL. */
    void (*pause)(opsmith_host *host);
    void (*resume)(opsmith_host *host);
    /* Whether to abandon the call. Asked while paused, about every millisecond of work and often
     * far sooner, and not again after a yes. May be NULL. */
    bool (*is_interrupted)(opsmith_host *host);
    /* For a call that is one block of a larger one: its watch, which is asked in place of those
     * three hooks, and on any thread. May be NULL. */
    opsmith_watch *outer;
    /* The outs hold nothing yet, so a call that may fail need not shield them with a copy. */
    bool outs_are_new;
    /* Stop after `allocate`, and touch no element: for finding the results' shapes and dtypes. */
    bool dry_run;
    /* A dry run fills in a mask for each operand: bit d says that dimension d lies in its row or
     * matrix. May be NULL. */
    uint64_t *cores;
};

/* The host of a C program, whose results are tensors, and its `allocate`. */
typedef struct opsmith_tensor_host {
    opsmith_host hooks;
    const opsmith_op *op;
    opsmith_tensor *made[OPSMITH_MAX_OPERANDS];
} opsmith_tensor_host;
opsmith_status opsmith_allocate_result(opsmith_host *hooks, int32_t index,
                                       const opsmith_array *layout, int64_t nbytes, void **data);

/* opsmith_apply on borrowed arrays. `outs`, or any entry of it, is NULL for results to allocate. */
opsmith_status opsmith_host_apply(opsmith_host *host, const opsmith_op *op,
                                  const opsmith_argument *inputs, const opsmith_options *options,
                                  const opsmith_array *const *outs);
/* opsmith_array_copy, which a host that isn't NULL may interrupt. */
opsmith_status opsmith_host_copy(opsmith_host *host, const opsmith_array *to,
                                 const opsmith_array *from);

/* The position in op->kernels of the kernel for these inputs, of which only the kinds, the dtypes
 * and the scalars are read. `dtype` is OPSMITH_DTYPE_COUNT for none. */
opsmith_status opsmith_choose_kernel(const opsmith_op *op, const opsmith_argument *inputs,
                                     opsmith_dtype dtype, int32_t *kernel);
/* The dtype of operand k, a result, in a call that runs this kernel with this `dtype=`. */
opsmith_dtype opsmith_result_dtype(const opsmith_op *op, const opsmith_kernel *kernel,
                                   opsmith_dtype dtype, int32_t k);
/* Whether `out` may take a result: it is writable, of that shape, and of no lower kind. */
opsmith_status opsmith_check_out(const opsmith_array *out, const opsmith_array *result);
/* The op's loops, one per kernel, for the best target that may run; NULL if none was built. */
const opsmith_loops *opsmith_loops_of(const opsmith_op *op);
/* The narrowest dtype that holds all of a set, which has bit d for dtype d; bool for an empty set.
 * Folding opsmith_promote over three or more dtypes would depend on their order. */
opsmith_dtype opsmith_promote_set(uint32_t dtypes);
/* NEP 50: the dtype of an array of `dtype` combined with a scalar. */
opsmith_dtype opsmith_promote_weak(opsmith_dtype dtype, opsmith_scalar_kind kind);
opsmith_cast opsmith_cast_between(opsmith_dtype from, opsmith_dtype to);
opsmith_masked_fill opsmith_masked_fill_for(size_t itemsize); /* may be NULL */

#endif
