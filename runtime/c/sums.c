/* Each block of the grid is one walk. A result that is neither summed nor dropped goes straight to
 * its target. Any other goes to scratch memory, and is added to its totals while it is in the cache.
 *
 * The batch is the outer shape, with the rows as one more dimension if the op takes them. */
#include "sums.h"

#include <string.h>

#include "allocator.h"
#include "grid.h"
#include "plan.h"
#include "pool.h"
#include "totals.h"

#define BLOCK_NBYTES (1 << 17)
#define MOST_BLOCK_NBYTES (1 << 24) /* for a kernel that needs many items at once */
#define PRODUCT_ITEMS 480
#define LEAST_GROUP_ROWS 4096
#define WORK_PER_TABLE_ELEMENT 4 /* so that clearing and adding a group's table takes little time */
#define DIRECT_NBYTES 8192
#define MOST_NBYTES 0x1p56

typedef enum destination { IN_PLACE, SUMMED, DROPPED } destination;

typedef struct operand {
    /* Along the batch and then the core. For a summed result, these describe its first totals. */
    char *data;
    int64_t *strides;
    opsmith_dtype dtype;
    bool has_rows;
    int32_t rank; /* without the rows */
    int64_t core[OPSMITH_MAX_CORE_DIMS];
    double core_size;
    destination destination; /* IN_PLACE for an input */
    uint64_t summed;         /* bit d: along dimension d of the batch */
    size_t scratch_offset, totals_nbytes;
} operand;

typedef struct job {
    opsmith_plan *plan; /* of the whole call, until a task runs on it */
    operand *operands;
    int32_t ndim; /* of the batch */
    int64_t rows; /* 0 if the op takes none */
    opsmith_grid grid;
    size_t scratch_nbytes;
    double nanoseconds;
    opsmith_watch watch;
    _Atomic int64_t first_failed; /* the least task that has failed, or the number of tasks */
} job;

static int32_t first_result(const job *self) { return self->plan->request->op->input_count; }

static opsmith_dtype kernel_dtype(const job *self, int32_t k) {
    return self->plan->request->kernel->operands[k];
}

/* ---- One block ---- */

/* Operand k's part of a block, with `dims` as the room for its shape and strides. */
static opsmith_bound part_of(const job *self, int32_t k, const int64_t *start,
                             const int64_t *lengths, char *scratch, int64_t *dims) {
    const operand *x = &self->operands[k];
    const int32_t leading = self->plan->ndim + x->has_rows, ndim = leading + x->rank;
    int64_t *shape = dims, *strides = dims + ndim;
    for (int32_t d = 0; d < leading; d++) shape[d] = lengths[d];
    for (int32_t d = 0; d < x->rank; d++) shape[leading + d] = x->core[d];
    char *data = x->data;
    if (x->destination == IN_PLACE) {
        for (int32_t d = 0; d < leading; d++) {
            strides[d] = x->strides[d];
            if (x->core_size) data += start[d] * strides[d];
        }
        for (int32_t d = 0; d < x->rank; d++) strides[leading + d] = x->strides[self->ndim + d];
    } else {
        data = scratch + x->scratch_offset;
        int64_t stride = opsmith_itemsize(kernel_dtype(self, k));
        for (int32_t i = 0; i < ndim; i++) {
            const int32_t outer = i - (ndim - self->plan->ndim);
            const int32_t d = outer < 0 ? ndim - 1 - i : self->grid.order[outer + !!self->rows];
            strides[d] = stride;
            stride *= shape[d];
        }
    }
    const opsmith_dtype dtype = x->destination == IN_PLACE ? x->dtype : kernel_dtype(self, k);
    return (opsmith_bound){{data, shape, strides, ndim, dtype, false},
                           opsmith_trailing(x->rank + x->has_rows, ndim),
                           false};
}

static void add_part(const job *self, int32_t k, const opsmith_array *part, const int64_t *start,
                     int64_t task) {
    const operand *x = &self->operands[k];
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

static opsmith_status run_block(const job *self, opsmith_plan *plan, int64_t task,
                                const int64_t *first_item, const int64_t *end, char *scratch) {
    int64_t start[self->ndim + 1], lengths[self->ndim + 1];
    for (int32_t d = 0; d < plan->ndim; d++) {
        start[d] = first_item[d];
        plan->shape[d] = lengths[d] = opsmith_least(self->grid.block[d], end[d] - start[d]);
    }
    if (self->rows) {
        const int32_t d = plan->ndim;
        start[d] = opsmith_part_start(self->rows, self->grid.shape[d], first_item[d]);
        lengths[d] = opsmith_part_start(self->rows, self->grid.shape[d], first_item[d] + 1) - start[d];
        plan->sizes[opsmith_size_position(plan->request->op, 0, 0)] = lengths[d];
    }
    int64_t dims[plan->operand_count][2 * (self->ndim + OPSMITH_MAX_CORE_DIMS)];
    for (int32_t k = 0; k < plan->operand_count; k++) {
        plan->operands[k] = part_of(self, k, start, lengths, scratch, dims[k]);
    }
    const opsmith_status status = opsmith_walk(plan);
    for (int32_t k = first_result(self); k < plan->operand_count && !status; k++) {
        if (self->operands[k].destination != SUMMED) continue;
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
static opsmith_status run_task(job *self, opsmith_plan *plan, int64_t task) {
    char *scratch = opsmith_allocate(self->scratch_nbytes);
    if (!scratch) {
        return opsmith_fail_in(opsmith_fail_to_allocate(self->scratch_nbytes), plan->request->op->name);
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
    job *self = context;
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
static bool leaves_threads_to_blocks(const job *self) {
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

static opsmith_status run_tasks(job *self) {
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

/* The first copy of a result's totals, which has the shape and the memory order of its target. */
static opsmith_array totals_of(const operand *x, const opsmith_array *target, int64_t *strides) {
    opsmith_strides_like(target, OPSMITH_FLOAT64, strides);
    return (opsmith_array){x->data, target->shape, strides, target->ndim, OPSMITH_FLOAT64, false};
}

static opsmith_status deliver_totals(const job *self, const operand *x, const opsmith_array *target) {
    const int64_t size = opsmith_array_size(target), step = sizeof(double);
    const int64_t copies = opsmith_grid_copies(&self->grid, x->summed);
    for (int64_t copy = 1; copy < copies && size; copy++) {
        opsmith_box box;
        box.ndim = 0;
        opsmith_box_add(&box, (opsmith_span){size, step, step});
        opsmith_add_to_totals(&box, OPSMITH_FLOAT64, x->data + (size_t)copy * x->totals_nbytes, x->data);
    }
    int64_t strides[OPSMITH_MAX_DIMS];
    const opsmith_array totals = totals_of(x, target, strides);
    return opsmith_host_copy(self->plan->request->host, target, &totals);
}

static opsmith_status run_with_totals(job *self, const opsmith_array *const *targets, bool is_empty) {
    operand *results = &self->operands[first_result(self)];
    const int32_t count = self->plan->request->op->result_count;
    size_t nbytes = 0, offsets[count];
    for (int32_t i = 0; i < count; i++) {
        offsets[i] = nbytes;
        if (results[i].destination != SUMMED) continue;
        nbytes += results[i].totals_nbytes * (size_t)opsmith_grid_copies(&self->grid, results[i].summed);
    }
    char *memory = nbytes ? opsmith_allocate_zeros(nbytes) : NULL;
    if (nbytes && !memory) {
        return opsmith_fail_in(opsmith_fail_to_allocate(nbytes), self->plan->request->op->name);
    }
    for (int32_t i = 0; i < count; i++) {
        if (results[i].destination == SUMMED) results[i].data = memory + offsets[i];
    }
    opsmith_status status = is_empty ? OPSMITH_OK : run_tasks(self);
    for (int32_t i = 0; i < count && !status; i++) {
        if (results[i].destination == SUMMED) status = deliver_totals(self, &results[i], targets[i]);
    }
    if (memory) opsmith_deallocate(memory, nbytes);
    return status;
}

/* ---- Describing the call ---- */

static void describe_core(const job *self, int32_t k) {
    const opsmith_op *op = self->plan->request->op;
    operand *x = &self->operands[k];
    x->has_rows = self->rows && opsmith_has_rows(op, k);
    x->rank = op->operands[k].ndim - x->has_rows;
    x->core_size = 1;
    for (int32_t d = 0; d < x->rank; d++) {
        x->core[d] = self->plan->sizes[opsmith_size_position(op, k, d + x->has_rows)];
        x->core_size *= (double)x->core[d];
    }
    x->destination = IN_PLACE;
}

/* Points the operand at an array that broadcasts to its whole shape. False if it doesn't. */
static bool spread(const job *self, operand *x, const opsmith_array *array) {
    x->data = array->data;
    x->dtype = array->dtype;
    int32_t own = array->ndim;
    for (int32_t d = self->ndim + x->rank - 1; d >= 0; d--) {
        const bool is_rows = self->rows && d == self->plan->ndim;
        const int64_t wanted = d >= self->ndim ? x->core[d - self->ndim]
                               : is_rows       ? self->rows
                                               : self->plan->shape[d];
        const bool has_dim = own && (!is_rows || x->has_rows);
        const int64_t length = has_dim ? array->shape[--own] : 1;
        if (length != 1 && length != wanted) return false;
        x->strides[d] = length == 1 ? 0 : array->strides[own];
    }
    return !own;
}

static opsmith_status describe_result(job *self, int32_t k, const opsmith_array *target) {
    const opsmith_op *op = self->plan->request->op;
    operand *x = &self->operands[k];
    x->destination = target ? IN_PLACE : DROPPED;
    if (!target) return OPSMITH_OK;
    if (!spread(self, x, target)) {
        return opsmith_fail(OPSMITH_VALUE_ERROR, "%s: '%s' can't be summed to the shape %s", op->name,
                            op->operands[k].name, opsmith_shape_text(target->ndim, target->shape).text);
    }
    if (!opsmith_array_size(target)) {
        x->destination = DROPPED;
        return OPSMITH_OK;
    }
    bool is_summed = false;
    x->summed = 0;
    for (int32_t d = 0; d < self->ndim + x->rank; d++) {
        const int64_t length = d >= self->ndim                        ? x->core[d - self->ndim]
                               : d == self->plan->ndim && x->has_rows ? self->rows
                                                                      : self->grid.shape[d];
        if (x->strides[d] || length == 1) continue;
        is_summed = true;
        if (d < self->ndim) x->summed |= UINT64_C(1) << d;
    }
    if (!is_summed) return OPSMITH_OK;
    if (kernel_dtype(self, k) != OPSMITH_FLOAT32 && kernel_dtype(self, k) != OPSMITH_FLOAT64) {
        return opsmith_fail(OPSMITH_TYPE_ERROR, "%s: '%s' is not a float, and can't be summed",
                            op->name, op->operands[k].name);
    }
    int64_t strides[OPSMITH_MAX_DIMS];
    const opsmith_array totals = totals_of(x, target, strides);
    spread(self, x, &totals);
    x->destination = SUMMED;
    x->totals_nbytes =
        opsmith_align_up((size_t)opsmith_array_size(target) * sizeof(double), OPSMITH_ALIGNMENT);
    return OPSMITH_OK;
}

/* Each group clears and fills a table of its own, so the larger that is, the more rows it takes. */
static int64_t count_groups(const job *self) {
    double own = 1, table = 0;
    for (int32_t k = 0; k < self->plan->operand_count; k++) {
        const operand *x = &self->operands[k];
        if (x->has_rows) own += x->core_size;
        else if (x->core_size > table) table = x->core_size;
    }
    /* A kernel that has threads of its own is a product, which gains from having many rows. */
    const bool is_product = self->plan->request->op->flags & OPSMITH_SHARES_LOOPS;
    const double rows = is_product ? table : WORK_PER_TABLE_ELEMENT * table / own;
    const double least = rows > LEAST_GROUP_ROWS ? rows : LEAST_GROUP_ROWS;
    return opsmith_most((int64_t)((double)self->rows / least), 1);
}

static void order_dims(job *self) {
    const int32_t count = first_result(self), ndim = self->plan->ndim;
    int64_t strides[ndim * count + 1];
    for (int32_t d = 0; d < ndim; d++) {
        for (int32_t k = 0; k < count; k++) strides[d * count + k] = self->operands[k].strides[d];
    }
    self->grid.order[0] = ndim;
    opsmith_order_dims(ndim, count, strides, self->grid.order + !!self->rows);
}

/* The elements of operand k in one item. */
static double item_size(const job *self, int32_t k) {
    const operand *x = &self->operands[k];
    if (!x->has_rows) return x->core_size;
    return x->core_size * (double)opsmith_divide_up(self->rows, self->grid.shape[self->ndim - 1]);
}

static double scratch_nbytes(const job *self, int32_t k) {
    if (self->operands[k].destination == IN_PLACE) return 0;
    return item_size(self, k) * (double)opsmith_itemsize(kernel_dtype(self, k));
}

static int64_t block_items(const job *self) {
    const opsmith_request *request = self->plan->request;
    double nbytes = 0;
    for (int32_t k = first_result(self); k < self->plan->operand_count; k++) {
        nbytes += scratch_nbytes(self, k);
    }
    if (!nbytes) return INT64_MAX;
    const int64_t fitting = (int64_t)(BLOCK_NBYTES / nbytes);
    const int64_t wanted = self->rows                                  ? 1
                           : request->matrices                         ? PRODUCT_ITEMS
                           : request->op->flags & OPSMITH_ROWS_IN_STEP ? OPSMITH_TILE_ROWS
                                                                       : 1;
    if (fitting >= wanted) return fitting - fitting % wanted;
    return opsmith_most(opsmith_least(wanted, (int64_t)(MOST_BLOCK_NBYTES / nbytes)), 1);
}

static opsmith_status cut(job *self) {
    opsmith_grid *grid = &self->grid;
    opsmith_grid_total totals[self->plan->operand_count];
    double largest = 1, items = 1, block = 1, nbytes = 0;
    grid->totals = totals;
    grid->total_count = 0;
    grid->item_size = 0;
    for (int32_t k = 0; k < self->plan->operand_count; k++) {
        const operand *x = &self->operands[k];
        const double size = item_size(self, k);
        grid->item_size += size;
        if (size > largest) largest = size;
        if (x->destination != SUMMED) continue;
        totals[grid->total_count++] = (opsmith_grid_total){x->summed, (double)(x->totals_nbytes / 8)};
    }
    grid->block_items = block_items(self);
    grid->has_groups = self->rows && grid->shape[self->ndim - 1] > 1;
    order_dims(self);
    opsmith_grid_cut(grid);
    grid->totals = NULL;
    for (int32_t d = 0; d < self->ndim; d++) {
        items *= (double)grid->shape[d];
        block *= (double)grid->block[d];
    }
    const double computing = self->plan->request->kernel->cost * largest;
    self->nanoseconds = items * (computing + grid->item_size * 8 * OPSMITH_NANOSECONDS_PER_BYTE);
    for (int32_t k = first_result(self); k < self->plan->operand_count; k++) {
        const double own = scratch_nbytes(self, k) ? block * scratch_nbytes(self, k) : 0;
        if ((nbytes += own) > MOST_NBYTES) {
            return opsmith_fail(OPSMITH_MEMORY_ERROR, "%s: out of memory",
                                self->plan->request->op->name);
        }
        self->operands[k].scratch_offset = self->scratch_nbytes;
        self->scratch_nbytes += opsmith_align_up((size_t)own, OPSMITH_ALIGNMENT);
    }
    return OPSMITH_OK;
}

static opsmith_status run_plan(opsmith_host *host, opsmith_plan *plan, int64_t rows,
                               const opsmith_array *const *targets) {
    const int32_t ndim = plan->ndim + !!rows, input_count = plan->request->op->input_count;
    operand operands[plan->operand_count];
    int64_t strides[plan->operand_count][ndim + OPSMITH_MAX_CORE_DIMS];
    job self;
    self.plan = plan;
    self.operands = operands;
    self.ndim = self.grid.ndim = ndim;
    self.rows = rows;
    self.scratch_nbytes = 0;
    self.nanoseconds = 0;
    opsmith_status status = OPSMITH_OK;
    for (int32_t k = 0; k < plan->operand_count && !status; k++) {
        describe_core(&self, k);
        operands[k].strides = strides[k];
        if ((status = opsmith_check_ndim(ndim + operands[k].rank))) {
            return opsmith_fail_in(status, plan->request->op->name);
        }
        if (k < input_count) spread(&self, &operands[k], &plan->operands[k].array);
    }
    bool is_empty = false;
    for (int32_t d = 0; d < ndim; d++) {
        self.grid.shape[d] = d < plan->ndim ? plan->shape[d] : count_groups(&self);
        self.grid.parts[d] = 1;
        is_empty |= !self.grid.shape[d];
    }
    for (int32_t k = input_count; k < plan->operand_count && !status; k++) {
        status = describe_result(&self, k, targets[k - input_count]);
    }
    if (status || (!is_empty && (status = cut(&self)))) return status;
    opsmith_watch_begin(&self.watch, host, self.nanoseconds);
    plan->request->host->outer = &self.watch;
    status = run_with_totals(&self, targets, is_empty);
    return opsmith_watch_end(&self.watch) ? OPSMITH_INTERRUPTED : status;
}

static opsmith_status bind_and_run(opsmith_host *host, const opsmith_request *request, int64_t rows,
                                   const opsmith_array *const *targets) {
    opsmith_plan plan;
    plan.request = request;
    plan.operand_count = request->op->input_count + request->op->result_count;
    const opsmith_status status = opsmith_bind_inputs(&plan);
    return status ? status : run_plan(host, &plan, rows, targets);
}

/* Where an input that has rows keeps them among its dimensions. Negative if it has too few. */
static int32_t rows_axis(const opsmith_request *request, int32_t k) {
    const opsmith_argument *input = &request->inputs[k];
    if (input->kind != OPSMITH_ARGUMENT_ARRAY || !opsmith_has_rows(request->op, k)) return -1;
    return input->array->ndim - request->op->operands[k].ndim;
}

/* A kernel's own dimensions don't broadcast, so this stretches the rows of each input first. */
static opsmith_status run_on_rows(opsmith_host *host, opsmith_request *request,
                                  const opsmith_array *const *targets) {
    const int32_t count = request->op->input_count;
    int64_t rows = 1;
    int32_t most = 1;
    for (int32_t k = 0; k < count; k++) {
        const int32_t axis = rows_axis(request, k);
        if (axis < 0) continue;
        rows = opsmith_most(rows, request->inputs[k].array->shape[axis]);
        most = (int32_t)opsmith_most(most, request->inputs[k].array->ndim);
    }
    opsmith_argument inputs[count];
    opsmith_array views[count];
    int64_t dims[count][2][most];
    for (int32_t k = 0; k < count; k++) {
        const int32_t axis = rows_axis(request, k);
        inputs[k] = request->inputs[k];
        if (inputs[k].kind == OPSMITH_ARGUMENT_SCALAR && opsmith_has_rows(request->op, k)) {
            views[k] = (opsmith_array){(void *)&request->numbers[k], &rows, opsmith_zero_strides, 1,
                                       request->kernel->operands[k], true};
        } else if (axis >= 0 && inputs[k].array->shape[axis] == 1) {
            views[k] = *inputs[k].array;
            const size_t nbytes = (size_t)views[k].ndim * sizeof(int64_t);
            views[k].shape = memcpy(dims[k][0], views[k].shape, nbytes);
            views[k].strides = memcpy(dims[k][1], views[k].strides, nbytes);
            dims[k][0][axis] = rows;
            dims[k][1][axis] = 0;
        } else {
            continue;
        }
        inputs[k].kind = OPSMITH_ARGUMENT_ARRAY;
        inputs[k].array = &views[k];
    }
    request->inputs = inputs;
    return bind_and_run(host, request, rows, targets);
}

/* ---- A brief elementwise call ---- */

/* The shape that the direct path would run on. NULL if every input is a number. */
static const opsmith_array *first_array(const opsmith_request *request) {
    for (int32_t k = 0; k < request->op->input_count; k++) {
        const opsmith_argument *input = &request->inputs[k];
        if (input->kind == OPSMITH_ARGUMENT_ARRAY && input->array->ndim) return input->array;
    }
    return NULL;
}

static void sum_to_number(const opsmith_array *terms, const opsmith_array *target) {
    opsmith_scalar total = opsmith_scalar_float(0);
    opsmith_box box;
    box.ndim = 0;
    opsmith_box_add(&box, (opsmith_span){opsmith_array_size(terms), opsmith_itemsize(terms->dtype), 0});
    opsmith_add_to_totals(&box, terms->dtype, terms->data, (char *)&total.real);
    opsmith_scalar_store(&total, target->dtype, target->data);
}

/* False, having done nothing, unless each result is whole, dropped, or summed to one number. */
static __attribute__((noinline)) bool run_directly(opsmith_host *host,
                                                   const opsmith_request *request,
                                                   const opsmith_array *const *targets,
                                                   opsmith_status *status) {
    const int32_t count = request->op->result_count;
    const opsmith_array *model = first_array(request), *outs[count];
    const int64_t size = model ? opsmith_array_size(model) : 1;
    _Alignas(OPSMITH_ALIGNMENT) char room[DIRECT_NBYTES];
    opsmith_array scratch[count];
    int64_t strides[2][model ? model->ndim : 1];
    size_t used = 0;
    for (int32_t i = 0; i < count; i++) {
        outs[i] = targets[i];
        if (targets[i] && (targets[i]->ndim || !model)) continue;
        const opsmith_dtype dtype = request->kernel->operands[request->op->input_count + i];
        const bool is_wide = dtype == OPSMITH_FLOAT64;
        if (!model || !(is_wide || dtype == OPSMITH_FLOAT32) || size > DIRECT_NBYTES) return false;
        opsmith_contiguous_strides(dtype, model->ndim, model->shape, strides[is_wide]);
        scratch[i] = (opsmith_array){room + used, model->shape, strides[is_wide], model->ndim, dtype, false};
        outs[i] = &scratch[i];
        used += opsmith_align_up((size_t)(size * opsmith_itemsize(dtype)), OPSMITH_ALIGNMENT);
        if (used > sizeof room) return false;
    }
    opsmith_request whole = *request;
    if (host) whole.host = host;
    whole.outs = outs;
    whole.may_fail = false; /* nothing has to be kept from a failure */
    if (!opsmith_run_direct(&whole, status)) return false;
    for (int32_t i = 0; i < count && !*status; i++) {
        if (targets[i] && outs[i] != targets[i]) sum_to_number(outs[i], targets[i]);
    }
    return true;
}

opsmith_status opsmith_apply_summed(opsmith_host *host, const opsmith_summed_op *summed,
                                    const opsmith_argument *inputs, const opsmith_value *parameters,
                                    const opsmith_array *const *targets) {
    static const opsmith_options no_options;
    opsmith_host of_blocks = {0};
    opsmith_element numbers[summed->op->input_count];
    opsmith_request request = {.host = &of_blocks,
                               .op = summed->op,
                               .inputs = inputs,
                               .options = &no_options,
                               .parameters = parameters,
                               .dtype = OPSMITH_DTYPE_COUNT};
    opsmith_status status = opsmith_take_kernel(&request, summed->kernel, numbers);
    if (status) return status;
    if (!request.loops.loop) {
        return opsmith_fail(OPSMITH_VALUE_ERROR, "%s: its kernel is not compiled", summed->op->name);
    }
    if (summed->takes_rows) return run_on_rows(host, &request, targets);
    if (opsmith_is_elementwise(summed->op) && run_directly(host, &request, targets, &status)) {
        return status;
    }
    return bind_and_run(host, &request, 0, targets);
}
