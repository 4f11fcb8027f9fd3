/* Each block of the grid is one walk. A result that is neither summed nor dropped goes straight to
 * its target. Any other goes to scratch memory, and from there to its totals while it is cached. */
#include "blocks.h"

#include "allocator.h"
#include "pool.h"
#include "totals.h"

/* ---- One block ---- */

/* Operand k's part of a block, with `dims` as the room for its shape and strides. */
static opsmith_bound part_of(const opsmith_sum *self, int32_t k, const int64_t *start,
                             const int64_t *lengths, char *scratch, int64_t *dims) {
    const opsmith_sum_operand *x = &self->operands[k];
    const int32_t leading = self->plan->ndim + x->has_rows, ndim = leading + x->rank;
    int64_t *shape = dims, *strides = dims + ndim;
    for (int32_t d = 0; d < leading; d++) shape[d] = lengths[d];
    for (int32_t d = 0; d < x->rank; d++) shape[leading + d] = x->core[d];
    char *data = x->data;
    if (x->destination == OPSMITH_IN_PLACE) {
        for (int32_t d = 0; d < leading; d++) {
            strides[d] = x->strides[d];
            if (x->core_size) data += start[d] * strides[d];
        }
        for (int32_t d = 0; d < x->rank; d++) strides[leading + d] = x->strides[self->ndim + d];
    } else {
        data = scratch + x->scratch_offset;
        int64_t stride = opsmith_itemsize(opsmith_kernel_dtype(self, k));
        for (int32_t i = 0; i < ndim; i++) {
            const int32_t outer = i - (ndim - self->plan->ndim);
            const int32_t d = outer < 0 ? ndim - 1 - i : self->grid.order[outer + !!self->rows];
            strides[d] = stride;
            stride *= shape[d];
        }
    }
    const opsmith_dtype dtype =
        x->destination == OPSMITH_IN_PLACE ? x->dtype : opsmith_kernel_dtype(self, k);
    return (opsmith_bound){{data, shape, strides, ndim, dtype, false},
                           opsmith_trailing(x->rank + x->has_rows, ndim),
                           false};
}

static void add_part(const opsmith_sum *self, int32_t k, const opsmith_array *part,
                     const int64_t *start, int64_t task) {
    const opsmith_sum_operand *x = &self->operands[k];
    if (!x->core_size) return;
    const int32_t leading = part->ndim - x->rank;
    char *totals =
        x->data + (size_t)opsmith_grid_copy_of(&self->grid, x->summed, task) * x->totals_nbytes;
    opsmith_box box;
    box.ndim = 0;
    for (int32_t d = 0; d < part->ndim; d++) {
        const int64_t stride = x->strides[d < leading ? d : self->ndim + d - leading];
        if (d < leading) totals += start[d] * stride;
        opsmith_box_add(&box, (opsmith_span){part->shape[d], part->strides[d], stride});
    }
    opsmith_add_to_totals(&box, part->dtype, part->data, totals);
}

static opsmith_status run_block(const opsmith_sum *self, opsmith_plan *plan, int64_t task,
                                const int64_t *first_item, const int64_t *end, char *scratch) {
    int64_t start[self->ndim + 1], lengths[self->ndim + 1];
    for (int32_t d = 0; d < plan->ndim; d++) {
        start[d] = first_item[d];
        plan->shape[d] = lengths[d] = opsmith_least(self->grid.block[d], end[d] - start[d]);
    }
    if (self->rows) {
        const int32_t d = plan->ndim;
        start[d] = opsmith_part_start(self->rows, self->grid.shape[d], first_item[d]);
        lengths[d] =
            opsmith_part_start(self->rows, self->grid.shape[d], first_item[d] + 1) - start[d];
        plan->sizes[opsmith_size_position(plan->request->op, 0, 0)] = lengths[d];
    }
    int64_t dims[plan->operand_count][2 * (self->ndim + OPSMITH_MAX_CORE_DIMS)];
    for (int32_t k = 0; k < plan->operand_count; k++) {
        plan->operands[k] = part_of(self, k, start, lengths, scratch, dims[k]);
    }
    const opsmith_status status = opsmith_walk(plan);
    for (int32_t k = opsmith_first_result(self); k < plan->operand_count && !status; k++) {
        if (self->operands[k].destination != OPSMITH_SUMMED) continue;
        add_part(self, k, &plan->operands[k].array, start, task);
    }
    return status;
}

/* ---- Tasks ---- */

static bool move_to_next_block(const opsmith_grid *grid, const int64_t *begin, const int64_t *end,
                               int64_t *item) {
    for (int32_t i = 0; i < grid->ndim; i++) {
        const int32_t d = grid->order[i];
        if ((item[d] += grid->block[d]) < end[d]) return true;
        item[d] = begin[d];
    }
    return false;
}

/* It overwrites the plan's shape and operands. */
static opsmith_status run_task(opsmith_sum *self, opsmith_plan *plan, int64_t task) {
    char *scratch = opsmith_allocate(self->scratch_nbytes);
    if (!scratch) {
        return opsmith_fail_in(opsmith_fail_to_allocate(self->scratch_nbytes),
                               plan->request->op->name);
    }
    int64_t begin[self->ndim + 1], end[self->ndim + 1], item[self->ndim + 1];
    opsmith_grid_bounds(&self->grid, task, begin, end);
    for (int32_t d = 0; d < self->ndim; d++) item[d] = begin[d];
    opsmith_status status;
    while (!(status = run_block(self, plan, task, item, end, scratch)) &&
           move_to_next_block(&self->grid, begin, end, item)) {
        if (!opsmith_should_stop(&self->watch)) continue;
        status = OPSMITH_INTERRUPTED;
        break;
    }
    opsmith_deallocate(scratch, self->scratch_nbytes);
    return status;
}

static void run_task_in_pool(void *context, int64_t task) {
    opsmith_sum *self = context;
    int64_t failed = atomic_load(&self->first_failed);
    if (task > failed || opsmith_should_stop(&self->watch)) return;
    opsmith_plan plan;
    plan.request = self->plan->request;
    plan.operand_count = self->plan->operand_count;
    plan.ndim = self->plan->ndim;
    for (int32_t i = 0; i < plan.request->op->size_count; i++) plan.sizes[i] = self->plan->sizes[i];
    if (!run_task(self, &plan, task)) return;
    while (task < failed && !atomic_compare_exchange_weak(&self->first_failed, &failed, task)) {}
}

/* Whether more threads can work inside one block than there are tasks. The bits are the same. */
static bool leaves_threads_to_blocks(const opsmith_sum *self) {
    const opsmith_grid *grid = &self->grid;
    if (grid->task_count == 1) return true;
    if (grid->task_count >= opsmith_get_num_threads()) return false;
    double nanoseconds = self->nanoseconds, items = 1;
    for (int32_t d = 0; d < grid->ndim; d++) {
        nanoseconds *= (double)grid->block[d] / (double)grid->shape[d];
        items *= (double)grid->block[d];
    }
    const uint32_t flags = self->plan->request->op->flags;
    if (flags & OPSMITH_ROWS_IN_STEP) items /= OPSMITH_TILE_ROWS;
    const bool can_split = items > (double)grid->task_count || flags & OPSMITH_SHARES_LOOPS;
    return can_split && opsmith_threads_for(nanoseconds) > grid->task_count;
}

static opsmith_status run_tasks(opsmith_sum *self) {
    const int64_t count = self->grid.task_count;
    opsmith_status status = OPSMITH_OK;
    if (leaves_threads_to_blocks(self)) {
        for (int64_t task = 0; task < count && !status; task++) {
            status = run_task(self, self->plan, task);
        }
        return status;
    }
    atomic_init(&self->first_failed, count);
    opsmith_run_timed_tasks(&self->watch, run_task_in_pool, self, count, self->nanoseconds);
    if (opsmith_has_stopped(&self->watch)) return OPSMITH_INTERRUPTED;
    const int64_t failed = atomic_load(&self->first_failed);
    if (failed == count) return OPSMITH_OK;
    /* A message belongs to the thread that failed. Only a lack of memory may not happen again. */
    status = run_task(self, self->plan, failed);
    return status ? status
                  : opsmith_fail(OPSMITH_MEMORY_ERROR, "%s: out of memory",
                                 self->plan->request->op->name);
}

/* ---- Totals ---- */

static opsmith_status deliver_totals(const opsmith_sum *self, const opsmith_sum_operand *x,
                                     const opsmith_array *target) {
    const int64_t size = opsmith_array_size(target), step = sizeof(double);
    const int64_t copies = opsmith_grid_copies(&self->grid, x->summed);
    for (int64_t copy = 1; copy < copies && size; copy++) {
        opsmith_box box;
        box.ndim = 0;
        opsmith_box_add(&box, (opsmith_span){size, step, step});
        opsmith_add_to_totals(&box, OPSMITH_FLOAT64, x->data + (size_t)copy * x->totals_nbytes,
                              x->data);
    }
    int64_t strides[OPSMITH_MAX_DIMS];
    const opsmith_array totals = opsmith_totals_of(x, target, strides);
    return opsmith_host_copy(self->plan->request->host, target, &totals);
}

opsmith_status opsmith_run_blocks(opsmith_sum *self, const opsmith_array *const *targets,
                                  bool is_empty) {
    opsmith_sum_operand *results = &self->operands[opsmith_first_result(self)];
    const int32_t count = self->plan->request->op->result_count;
    size_t nbytes = 0, offsets[count];
    for (int32_t i = 0; i < count; i++) {
        offsets[i] = nbytes;
        if (results[i].destination != OPSMITH_SUMMED) continue;
        nbytes +=
            results[i].totals_nbytes * (size_t)opsmith_grid_copies(&self->grid, results[i].summed);
    }
    char *memory = nbytes ? opsmith_allocate_zeros(nbytes) : NULL;
    if (nbytes && !memory) {
        return opsmith_fail_in(opsmith_fail_to_allocate(nbytes), self->plan->request->op->name);
    }
    for (int32_t i = 0; i < count; i++) {
        if (results[i].destination == OPSMITH_SUMMED) results[i].data = memory + offsets[i];
    }
    opsmith_status status = is_empty ? OPSMITH_OK : run_tasks(self);
    for (int32_t i = 0; i < count && !status; i++) {
        if (results[i].destination == OPSMITH_SUMMED)
            status = deliver_totals(self, &results[i], targets[i]);
    }
    if (memory) opsmith_deallocate(memory, nbytes);
    return status;
}
