/* One call of an op, as it passes through its stages:
 *
 *   apply.c    checks the arguments, and has promote.c choose the kernel
 *   direct.c   finishes a brief call on contiguous arrays at once
 *   shape.c    finds the rows, the sizes, the broadcast shape and the results' layouts
 *   general.c  allocates results, and copies what would overlap
 *   route.c    orders the dimensions, and cuts the work into blocks that the kernel can take
 *   walk.c     shares the blocks out, and runs the kernel on each
 *   rows.c     copies a long row a part at a time, or many rows once and for all */
#ifndef OPSMITH_PLAN_H
#define OPSMITH_PLAN_H

#include "host.h"

/* Room for one element of any dtype. */
typedef struct opsmith_element {
    _Alignas(16) char bytes[16];
} opsmith_element;

/* A call whose kernel is known. */
typedef struct opsmith_request {
    opsmith_host *host;
    const opsmith_op *op;
    const opsmith_argument *inputs;
    const opsmith_options *options;
    const opsmith_array *const *outs; /* may be NULL */
    const opsmith_value *parameters;
    opsmith_dtype dtype; /* `dtype=`, or OPSMITH_DTYPE_COUNT */
    const opsmith_kernel *kernel;
    opsmith_loops loops;
    bool may_fail;
    uint64_t absent;                /* bit k: input k is None */
    uint64_t unread;                /* bit k: the kernel ignores input k */
    uint64_t streamable;            /* bit k: the kernel can take input k as a streamed row */
    uint64_t matrices;              /* as opsmith_op.matrices */
    const opsmith_element *numbers; /* each input that isn't an array, in the kernel's dtype */
} opsmith_request;

/* An input or a result. Its dimensions are either core ones, which make up a row or a matrix in C
 * order, or outer ones, which broadcast. */
typedef struct opsmith_bound {
    opsmith_array array;
    uint64_t core; /* bit d: dimension d is a core one */
    bool in_place; /* a row result that is also an input, so the kernel must write elsewhere */
} opsmith_bound;

typedef struct opsmith_plan {
    const opsmith_request *request;
    int32_t operand_count;
    int32_t ndim; /* of the broadcast outer shape */
    int64_t shape[OPSMITH_MAX_DIMS];
    int64_t sizes[OPSMITH_MAX_SIZES];
    opsmith_bound operands[OPSMITH_MAX_OPERANDS];
    int64_t filled_shapes[OPSMITH_MAX_OPERANDS][OPSMITH_MAX_CORE_DIMS]; /* of defaults */
    int64_t sorted_dims[2][OPSMITH_MAX_DIMS];       /* of a row read in memory order */
} opsmith_plan;

/* The number that an input stands for, given or by default. False for an array and for None. */
static inline bool opsmith_scalar_input(const opsmith_operand *operand,
                                        const opsmith_argument *input, opsmith_scalar *scalar) {
    if (input->kind != OPSMITH_ARGUMENT_OMITTED) {
        if (input->kind == OPSMITH_ARGUMENT_SCALAR) *scalar = input->scalar;
        return input->kind == OPSMITH_ARGUMENT_SCALAR;
    }
    const opsmith_value value = operand->fallback_value;
    switch (operand->fallback) {
    case OPSMITH_DEFAULT_BOOL: *scalar = opsmith_scalar_bool(value.integer); return true;
    case OPSMITH_DEFAULT_INT: *scalar = opsmith_scalar_int(value.integer); return true;
    case OPSMITH_DEFAULT_FLOAT: *scalar = opsmith_scalar_float(value.real); return true;
    default: return false;
    }
}

static inline const opsmith_array *opsmith_out_of(const opsmith_request *request, int32_t result) {
    return request->outs ? request->outs[result] : NULL;
}

/* Whether an `out` may be written only once the call has succeeded. */
static inline bool opsmith_shields_outs(const opsmith_request *request) {
    return request->may_fail && !request->host->outs_are_new;
}

/* Only rows and matrices have sizes. */
static inline bool opsmith_is_elementwise(const opsmith_op *op) { return !op->size_count; }

/* What one element counts against the budget of opsmith/poll.h. The least allows for the brief
 * loops that a kernel's cost leaves out; a kernel counts its longer loops itself. */
static inline double opsmith_element_work(const opsmith_kernel *kernel) {
    return kernel->cost > 4 ? 4 * kernel->cost : 16;
}

/* Checks the options, the parameters and the kinds of the inputs, and sets `dtype` and `parameters`.
 * `defaults` is room for the latter. */
opsmith_status opsmith_check_request(opsmith_request *request, opsmith_value *defaults);
/* Gives the request this kernel's loops, and converts its numbers, for which `numbers` is room. */
opsmith_status opsmith_take_kernel(opsmith_request *request, int32_t kernel,
                                   opsmith_element *numbers);

/* False, having done nothing, if the call needs the general path. */
bool opsmith_run_direct(const opsmith_request *request, opsmith_status *status);
opsmith_status opsmith_run_general(const opsmith_request *request);

/* Sets the plan's inputs, sizes and outer shape. */
opsmith_status opsmith_bind_inputs(opsmith_plan *plan);
/* Sets operand k's core and number of dimensions, and fills in the shape that it must have. */
opsmith_status opsmith_shape_result(opsmith_plan *plan, int32_t k, int64_t *shape);
/* Strides for that shape, in the memory order of the inputs. */
void opsmith_lay_out_result(const opsmith_plan *plan, int32_t k, int64_t *strides);
/* An operand's strides along the plan's outer dimensions, at every `pitch`-th place. */
void opsmith_outer_strides(const opsmith_plan *plan, int32_t k, int64_t *strides, int32_t pitch);

/* Runs the kernel over a finished plan, in which it may put copies in place of inputs. */
opsmith_status opsmith_walk(opsmith_plan *plan);

#endif
