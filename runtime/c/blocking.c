/* Says where each operand of a summed call lies, and chooses its groups of rows and its blocks. */
#include "allocator.h"
#include "blocks.h"
#include "pool.h"
#include "sums.h"

#define BLOCK_NBYTES (1 << 17)
#define MOST_BLOCK_NBYTES (1 << 24) /* for a kernel that needs many items at once */
#define PRODUCT_ITEMS 480
#define LEAST_GROUP_ROWS 4096
#define WORK_PER_TABLE_ELEMENT 4 /* so that clearing and adding a group's table takes little time  \
                                  */
#define MOST_NBYTES 0x1p56

static void describe_core(const opsmith_sum *self, int32_t k) {
    const opsmith_op *op = self->plan->request->op;
    opsmith_sum_operand *x = &self->operands[k];
    x->has_rows = self->rows && opsmith_has_rows(op, k);
    x->rank = op->operands[k].ndim - x->has_rows;
    x->core_size = 1;
    for (int32_t d = 0; d < x->rank; d++) {
        x->core[d] = self->plan->sizes[opsmith_size_position(op, k, d + x->has_rows)];
        x->core_size *= (double)x->core[d];
    }
    x->destination = OPSMITH_IN_PLACE;
}

/* Points the operand at an array that broadcasts to its whole shape. False if it doesn't. */
static bool spread(const opsmith_sum *self, opsmith_sum_operand *x, const opsmith_array *array) {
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

static opsmith_status describe_result(opsmith_sum *self, int32_t k, const opsmith_array *target) {
    const opsmith_op *op = self->plan->request->op;
    opsmith_sum_operand *x = &self->operands[k];
    x->destination = target ? OPSMITH_IN_PLACE : OPSMITH_DROPPED;
    if (!target) return OPSMITH_OK;
    if (!spread(self, x, target)) {
        return opsmith_fail(OPSMITH_VALUE_ERROR, "%s: '%s' can't be summed to the shape %s",
                            op->name, op->operands[k].name,
                            opsmith_shape_text(target->ndim, target->shape).text);
    }
    if (!opsmith_array_size(target)) {
        x->destination = OPSMITH_DROPPED;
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
    if (opsmith_kernel_dtype(self, k) != OPSMITH_FLOAT32 &&
        opsmith_kernel_dtype(self, k) != OPSMITH_FLOAT64) {
        return opsmith_fail(OPSMITH_TYPE_ERROR, "%s: '%s' is not a float, and can't be summed",
                            op->name, op->operands[k].name);
    }
    int64_t strides[OPSMITH_MAX_DIMS];
    const opsmith_array totals = opsmith_totals_of(x, target, strides);
    spread(self, x, &totals);
    x->destination = OPSMITH_SUMMED;
    x->totals_nbytes =
        opsmith_align_up((size_t)opsmith_array_size(target) * sizeof(double), OPSMITH_ALIGNMENT);
    return OPSMITH_OK;
}

/* Each group clears and fills a table of its own, so the larger that is, the more rows it takes. */
static int64_t count_groups(const opsmith_sum *self) {
    double own = 1, table = 0;
    for (int32_t k = 0; k < self->plan->operand_count; k++) {
        const opsmith_sum_operand *x = &self->operands[k];
        if (x->has_rows) own += x->core_size;
        else if (x->core_size > table) table = x->core_size;
    }
    /* A kernel that has threads of its own is a product, which gains from having many rows. */
    const bool is_product = self->plan->request->op->flags & OPSMITH_SHARES_LOOPS;
    const double rows = is_product ? table : WORK_PER_TABLE_ELEMENT * table / own;
    const double least = rows > LEAST_GROUP_ROWS ? rows : LEAST_GROUP_ROWS;
    return opsmith_most((int64_t)((double)self->rows / least), 1);
}

static void order_dims(opsmith_sum *self) {
    const int32_t count = opsmith_first_result(self), ndim = self->plan->ndim;
    int64_t strides[ndim * count + 1];
    for (int32_t d = 0; d < ndim; d++) {
        for (int32_t k = 0; k < count; k++) strides[d * count + k] = self->operands[k].strides[d];
    }
    self->grid.order[0] = ndim;
    opsmith_order_dims(ndim, count, strides, self->grid.order + !!self->rows);
}

/* The elements of operand k in one item. */
static double item_size(const opsmith_sum *self, int32_t k) {
    const opsmith_sum_operand *x = &self->operands[k];
    if (!x->has_rows) return x->core_size;
    return x->core_size * (double)opsmith_divide_up(self->rows, self->grid.shape[self->ndim - 1]);
}

static double scratch_nbytes(const opsmith_sum *self, int32_t k) {
    if (self->operands[k].destination == OPSMITH_IN_PLACE) return 0;
    return item_size(self, k) * (double)opsmith_itemsize(opsmith_kernel_dtype(self, k));
}

static int64_t block_items(const opsmith_sum *self) {
    const opsmith_request *request = self->plan->request;
    double nbytes = 0;
    for (int32_t k = opsmith_first_result(self); k < self->plan->operand_count; k++) {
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

static opsmith_status cut(opsmith_sum *self) {
    opsmith_grid *grid = &self->grid;
    opsmith_grid_total totals[self->plan->operand_count];
    double largest = 1, items = 1, block = 1, nbytes = 0;
    grid->totals = totals;
    grid->total_count = 0;
    grid->item_size = 0;
    for (int32_t k = 0; k < self->plan->operand_count; k++) {
        const opsmith_sum_operand *x = &self->operands[k];
        const double size = item_size(self, k);
        grid->item_size += size;
        if (size > largest) largest = size;
        if (x->destination != OPSMITH_SUMMED) continue;
        totals[grid->total_count++] =
            (opsmith_grid_total){x->summed, (double)(x->totals_nbytes / sizeof(double))};
    }
    grid->largest_size = largest;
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
    const double moving = grid->item_size * sizeof(double) * OPSMITH_NANOSECONDS_PER_BYTE;
    self->nanoseconds = items * (computing + moving);
    for (int32_t k = opsmith_first_result(self); k < self->plan->operand_count; k++) {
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

opsmith_status opsmith_sum_in_blocks(opsmith_host *host, opsmith_plan *plan, int64_t rows,
                                     const opsmith_array *const *targets) {
    const int32_t ndim = plan->ndim + !!rows, input_count = plan->request->op->input_count;
    opsmith_sum_operand operands[plan->operand_count];
    int64_t strides[plan->operand_count][ndim + OPSMITH_MAX_CORE_DIMS];
    opsmith_sum self;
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
    status = opsmith_run_blocks(&self, targets, is_empty);
    return opsmith_watch_end(&self.watch) ? OPSMITH_INTERRUPTED : status;
}
