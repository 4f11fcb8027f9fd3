/* A call of opsmith_apply_summed in blocks, which blocking.c chooses and blocks.c runs.
 *
 * The batch is the outer shape, with the rows as one more dimension if the op takes them. */
#ifndef OPSMITH_BLOCKS_H
#define OPSMITH_BLOCKS_H

#include "grid.h"
#include "plan.h"
#include "watch.h"

typedef enum opsmith_destination {
    OPSMITH_IN_PLACE,
    OPSMITH_SUMMED,
    OPSMITH_DROPPED
} opsmith_destination;

typedef struct opsmith_sum_operand {
    /* Along the batch and then the core. For a summed result, these describe its first totals. */
    char *data;
    int64_t *strides;
    opsmith_dtype dtype;
    bool has_rows;
    int32_t rank; /* without the rows */
    int64_t core[OPSMITH_MAX_CORE_DIMS];
    double core_size;
    opsmith_destination destination; /* OPSMITH_IN_PLACE for an input */
    uint64_t summed;                 /* bit d: along dimension d of the batch */
    size_t scratch_offset, totals_nbytes;
} opsmith_sum_operand;

typedef struct opsmith_sum {
    opsmith_plan *plan; /* of the whole call, until a task runs on it */
    opsmith_sum_operand *operands;
    int32_t ndim; /* of the batch */
    int64_t rows; /* 0 if the op takes none */
    opsmith_grid grid;
    size_t scratch_nbytes;
    double nanoseconds;
    opsmith_watch watch;
    _Atomic int64_t first_failed; /* the least task that has failed, or the number of tasks */
} opsmith_sum;

static inline int32_t opsmith_first_result(const opsmith_sum *self) {
    return self->plan->request->op->input_count;
}

static inline opsmith_dtype opsmith_kernel_dtype(const opsmith_sum *self, int32_t k) {
    return self->plan->request->kernel->operands[k];
}

/* The first copy of a result's totals, which has the shape and the memory order of its target. */
static inline opsmith_array opsmith_totals_of(const opsmith_sum_operand *x,
                                              const opsmith_array *target, int64_t *strides) {
    opsmith_strides_like(target, OPSMITH_FLOAT64, strides);
    return (opsmith_array){x->data, target->shape, strides, target->ndim, OPSMITH_FLOAT64, false};
}

/* Finishes a plan whose inputs are bound. Its request's own host must have no hooks. */
opsmith_status opsmith_sum_in_blocks(opsmith_host *host, opsmith_plan *plan, int64_t rows,
                                     const opsmith_array *const *targets);
/* With `is_empty`, the batch has no items and the grid is not cut. */
opsmith_status opsmith_run_blocks(opsmith_sum *self, const opsmith_array *const *targets,
                                  bool is_empty);

#endif
