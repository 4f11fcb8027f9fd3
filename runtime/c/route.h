/* How a plan's outer dimensions are cut into blocks, and how each operand reaches the kernel.
 *
 * An item is what the kernel counts: an element, or a row of each operand. Dimensions run from the
 * fastest to the slowest. A run, which is one call of the loop, has all of the dimensions before
 * `cut` and a piece of that one. A block is several runs along dimension `cut + 1`. */
#ifndef OPSMITH_ROUTE_H
#define OPSMITH_ROUTE_H

#include "plan.h"

/* How one operand reaches the kernel. */
typedef struct opsmith_access {
    int64_t core_size;   /* in elements */
    int64_t core_stride; /* if `even` */
    bool even;           /* the core's elements are evenly spaced */
    bool usable;         /* aligned, and of the kernel's dtype */
    bool staged;         /* passes through a buffer, a block at a time */
    int64_t step;        /* bytes from one item to the next, as the kernel sees them */
    int64_t pitch;       /* and from one run to the next */
    int64_t offset;      /* of its buffer, in a thread's memory */
} opsmith_access;

typedef struct opsmith_route {
    const opsmith_plan *plan;
    opsmith_loop loop;
    bool across;
    bool transposes;     /* a block is a tile, so that it uses whole cache lines of every operand */
    bool is_product;     /* the rows of a run share their matrices, so a run should be long */
    bool kernel_threads; /* the kernel, not the walk, shares the work among threads */
    int32_t count;       /* of operands */
    int32_t ndim, cut;
    int64_t shape[OPSMITH_MAX_DIMS + 2];
    int64_t *strides;    /* of operand k along dimension d at [d * count + k] */
    uint64_t streamed;   /* bit k: the kernel fetches input k's row a part at a time */
    uint64_t recopied;   /* bit k: each large row of input k would be staged many times over */
    int64_t inner;       /* items in the dimensions before `cut` */
    int64_t piece, runs; /* a full block's lengths along `cut` and `cut + 1` */
    double nanoseconds;
    double item_work; /* what an item counts against the budget of opsmith/poll.h */
    size_t buffer_nbytes;
    opsmith_access access[OPSMITH_MAX_OPERANDS];
    int64_t steps[OPSMITH_MAX_OPERANDS]; /* for opsmith_call */
} opsmith_route;

/* The most that a thread copies of the rows that could be streamed. Up to this size a whole copy
 * stays in the cache, and so is faster for an op of several passes. */
#define OPSMITH_STREAM_NBYTES (1 << 19)

/* For a plan with at least one item. `strides` needs room for two more dimensions than it has. */
void opsmith_route_find(opsmith_route *route, const opsmith_plan *plan, int64_t *strides);
/* Sets the block's lengths and the buffers, for this many tasks at most. */
void opsmith_route_divide(opsmith_route *route, int64_t task_count);

static inline int64_t opsmith_route_stride(const opsmith_route *route, int32_t d, int32_t k) {
    return route->strides[d * route->count + k];
}

#endif
