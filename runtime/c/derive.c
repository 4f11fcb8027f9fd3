/* A derivative op takes rows and matrices as the last dimensions. So the op's own call is bound
 * first, and each array is then seen through a view in that order. */
#include "derive.h"

#include "plan.h"
#include "sums.h"
#include "transfer.h"

/* What runtime/gradient/sharing.py asks of a shared input is stricter than this. */
#define SMALL_SHARED_SIZE OPSMITH_TINY_MATRIX

static const double zero;

typedef struct job {
    const opsmith_derivative *derivative;
    opsmith_plan plan; /* of the op's own call */
    opsmith_summed_op summed;
    int32_t rows_dim; /* the outer dimension that is the rows, or -1 */
    opsmith_argument arguments[OPSMITH_MAX_OPERANDS];
    const opsmith_array *targets[OPSMITH_MAX_OPERANDS];
    int32_t argument_count, target_count;
    /* Room for a view of each operand of the derivative op, with `width` dimensions at most. */
    opsmith_array *views;
    int64_t *dims;
    int32_t width;
    opsmith_tensor *copies[OPSMITH_MAX_OPERANDS];
    int32_t copy_count;
} job;

static bool is_float(opsmith_dtype dtype) {
    return opsmith_facts(dtype)->kind == OPSMITH_KIND_FLOATING;
}

static const opsmith_op *op_of(const job *self) { return self->plan.request->op; }

static int64_t core_size(const job *self, int32_t k) {
    int64_t size = 1;
    for (int32_t d = 0; d < op_of(self)->operands[k].ndim; d++) {
        size *= self->plan.sizes[opsmith_size_position(op_of(self), k, d)];
    }
    return size;
}

/* ---- Choosing the kernel ---- */

static int32_t kernel_for(const opsmith_op *op, opsmith_dtype t) {
    const opsmith_dtype computed = is_float(t) && opsmith_itemsize(t) < 4 ? OPSMITH_FLOAT32 : t;
    int32_t kernel = op->kernel_count - 1;
    while (kernel >= 0 && op->kernels[kernel].dtype != computed) kernel--;
    return kernel;
}

/* The outer dimensions, longer than 1, along which an input repeats. */
static uint64_t repeated_dims(const opsmith_plan *plan, int32_t k) {
    const opsmith_bound *bound = &plan->operands[k];
    uint64_t dims = 0;
    for (int32_t d = plan->ndim - 1, own = bound->array.ndim - 1; d >= 0; d--, own--) {
        while (own >= 0 && bound->core >> own & 1) own--;
        if (plan->shape[d] > 1 && (own < 0 || bound->array.shape[own] == 1))
            dims |= UINT64_C(1) << d;
    }
    return dims;
}

/* Whether rows share a matrix, or a table whose gradient would dwarf what each has of its own. */
static bool has_large_shared_input(const job *self) {
    const opsmith_request *request = self->plan.request;
    int64_t own = 0, shared = 0;
    for (int32_t k = 0; k < self->plan.operand_count; k++) {
        const int64_t size = core_size(self, k);
        if (size <= SMALL_SHARED_SIZE) continue;
        if (k >= request->op->input_count || !repeated_dims(&self->plan, k)) {
            own = opsmith_most(own, size);
        } else if (request->matrices >> k & 1 || !request->loops.loop) { /* which would tell */
            return true;
        } else if (self->derivative->inputs >> k & 1) {
            shared = opsmith_most(shared, size);
        }
    }
    return shared > own;
}

/* The longest dimension along which all that the op on rows shares does repeat, or -1. */
static int32_t find_rows_dim(const job *self) {
    const opsmith_derivative *derivative = self->derivative;
    const int32_t first = __builtin_popcountll(derivative->results);
    uint64_t dims = opsmith_trailing(self->plan.ndim, self->plan.ndim);
    for (int32_t k = 0; k < op_of(self)->input_count; k++) {
        if (!opsmith_has_rows(derivative->on_rows, first + k))
            dims &= repeated_dims(&self->plan, k);
    }
    int32_t longest = -1;
    for (; dims; dims &= dims - 1) {
        const int32_t d = __builtin_ctzll(dims);
        if (longest < 0 || self->plan.shape[d] >= self->plan.shape[longest]) longest = d;
    }
    return longest >= 0 && self->plan.shape[longest] > 1 ? longest : -1;
}

/* Leaves the kernel negative if the derivative is zero. */
static opsmith_status choose_kernel(job *self, opsmith_rows_rule rule) {
    const opsmith_derivative *derivative = self->derivative;
    const opsmith_kernel *own = self->plan.request->kernel;
    bool has_floats[2] = {false, false};
    for (int32_t k = 0; k < self->plan.operand_count; k++) {
        has_floats[k >= op_of(self)->input_count] |= is_float(own->operands[k]);
        if (opsmith_facts(own->operands[k])->kind != OPSMITH_KIND_COMPLEX) continue;
        return opsmith_fail(OPSMITH_TYPE_ERROR, "%s has no gradient for complex numbers",
                            op_of(self)->name);
    }
    self->summed = (opsmith_summed_op){derivative->per_row, -1, false};
    self->rows_dim = -1;
    if (!has_floats[0] || !has_floats[1]) return OPSMITH_OK;
    const bool may_share = derivative->is_reverse && op_of(self)->size_count;
    if (rule == OPSMITH_ROWS_ALWAYS || (may_share && has_large_shared_input(self))) {
        if (derivative->on_rows) self->rows_dim = find_rows_dim(self);
        if (self->rows_dim < 0 && rule != OPSMITH_ROWS_IF_LARGE) return OPSMITH_NOT_COMPILED;
        if (self->rows_dim >= 0) self->summed = (opsmith_summed_op){derivative->on_rows, -1, true};
    }
    self->summed.kernel = kernel_for(self->summed.op, own->dtype);
    if (self->summed.kernel >= 0) return OPSMITH_OK;
    return opsmith_fail(OPSMITH_TYPE_ERROR, "%s has no gradient for %s", op_of(self)->name,
                        opsmith_facts(own->dtype)->name);
}

/* ---- Views ---- */

typedef struct view {
    opsmith_array *array;
    int64_t *shape, *strides;
} view;

/* For operand `place` of the derivative op. It has no dimensions yet. */
static view new_view(const job *self, int32_t place, const opsmith_array *base) {
    int64_t *dims = self->dims + 2 * self->width * place;
    self->views[place] =
        (opsmith_array){base->data, dims, dims + self->width, 0, base->dtype, false};
    return (view){&self->views[place], dims, dims + self->width};
}

static void append(view x, int64_t length, int64_t stride) {
    x.shape[x.array->ndim] = length;
    x.strides[x.array->ndim++] = stride;
}

static bool has_rows(const job *self, int32_t place) {
    return self->rows_dim >= 0 && opsmith_has_rows(self->summed.op, place);
}

static void append_outer(const job *self, view x, int32_t place, const opsmith_array *base,
                         uint64_t core) {
    opsmith_span rows = {1, 0, 0};
    int32_t missing = self->plan.ndim - (base->ndim - __builtin_popcountll(core));
    for (int32_t d = 0, own = 0; d < self->plan.ndim; d++) {
        opsmith_span span = {1, 0, 0};
        if (missing-- <= 0) {
            while (core >> own & 1) own++;
            span = (opsmith_span){base->shape[own], base->strides[own], 0};
            own++;
        }
        if (d == self->rows_dim) rows = span;
        else append(x, span.length, span.to);
    }
    if (has_rows(self, place)) append(x, rows.length, rows.to);
}

/* A row may span several dimensions. False if they don't continue one another. */
static bool append_row(view x, const opsmith_array *base, uint64_t core) {
    int64_t length = 1, stride = 0;
    bool is_even = true;
    for (int32_t d = base->ndim - 1; d >= 0; d--) {
        if (!(core >> d & 1) || base->shape[d] == 1) continue;
        if (length == 1) stride = base->strides[d];
        is_even &= base->strides[d] == stride * length;
        length *= base->shape[d];
    }
    append(x, length, stride);
    return is_even || !length;
}

/* An array that is shaped as the op's operand k, as operand `place` of the derivative op takes it.
 * NULL if no view can do that. */
static const opsmith_array *rows_last(const job *self, int32_t place, int32_t k,
                                      const opsmith_array *base) {
    const int32_t rank = op_of(self)->operands[k].ndim;
    const uint64_t core = base->ndim ? self->plan.operands[k].core : 0;
    if (self->rows_dim < 0 && base->ndim >= rank && core == opsmith_trailing(rank, base->ndim)) {
        return base;
    }
    const view x = new_view(self, place, base);
    append_outer(self, x, place, base, core);
    if (rank == 1) return append_row(x, base, core) ? x.array : NULL;
    for (int32_t d = base->ndim - rank; d < base->ndim; d++)
        append(x, base->shape[d], base->strides[d]);
    return x.array;
}

/* Strides with which operand k's core is contiguous. The rest are in the order of `model`. */
static void lay_out(const job *self, int32_t k, int32_t ndim, const int64_t *shape,
                    const int64_t *model, opsmith_dtype dtype, int64_t *strides) {
    const uint64_t core = ndim ? self->plan.operands[k].core : 0;
    int32_t order[OPSMITH_MAX_DIMS], outer[OPSMITH_MAX_DIMS], count = 0;
    for (int32_t d = ndim - 1; d >= 0; d--) {
        if (core >> d & 1) order[count++] = d;
    }
    opsmith_order_dims(ndim, 1, model, outer);
    for (int32_t i = 0; i < ndim; i++) {
        if (!(core >> outer[i] & 1)) order[count++] = outer[i];
    }
    opsmith_ordered_strides(dtype, ndim, shape, order, strides);
}

static opsmith_status pass_array(job *self, int32_t k, const opsmith_array *array) {
    const int32_t place = self->argument_count++;
    const opsmith_array *moved = rows_last(self, place, k, array);
    if (!moved) {
        int64_t strides[OPSMITH_MAX_DIMS], nbytes;
        opsmith_status status =
            opsmith_check_shape(array->dtype, array->ndim, array->shape, &nbytes);
        if (status) return status;
        lay_out(self, k, array->ndim, array->shape, array->strides, array->dtype, strides);
        opsmith_tensor *copy =
            opsmith_tensor_allocate(array->dtype, array->ndim, array->shape, strides, nbytes);
        if (!copy) return OPSMITH_MEMORY_ERROR;
        self->copies[self->copy_count++] = copy;
        if ((status = opsmith_host_copy(self->plan.request->host, &copy->array, array)))
            return status;
        moved = rows_last(self, place, k, &copy->array);
    }
    self->arguments[place].kind = OPSMITH_ARGUMENT_ARRAY;
    self->arguments[place].array = moved;
    return OPSMITH_OK;
}

/* One element that stands for all of operand k. */
static void pass_element(job *self, int32_t k, const opsmith_array *element) {
    const int32_t place = self->argument_count++;
    const view x = new_view(self, place, element);
    if (has_rows(self, place)) append(x, 1, 0);
    for (int32_t d = 0; d < op_of(self)->operands[k].ndim; d++) {
        append(x, self->plan.sizes[opsmith_size_position(op_of(self), k, d)], 0);
    }
    self->arguments[place].kind = OPSMITH_ARGUMENT_ARRAY;
    self->arguments[place].array = x.array;
}

static void pass_number(job *self, int32_t k, const double *number) {
    if (op_of(self)->operands[k].ndim) {
        pass_element(self, k, &(opsmith_array){.data = (void *)number, .dtype = OPSMITH_FLOAT64});
    } else {
        self->arguments[self->argument_count++] =
            opsmith_pass_scalar(opsmith_scalar_float(*number));
    }
}

/* ---- The derivative op's operands ---- */

static opsmith_status pass_inputs(job *self) {
    const opsmith_request *request = self->plan.request;
    opsmith_status status = OPSMITH_OK;
    for (int32_t k = 0; k < request->op->input_count && !status; k++) {
        const opsmith_argument *input = &request->inputs[k];
        if (input->kind == OPSMITH_ARGUMENT_ARRAY) {
            status = pass_array(self, k, input->array);
        } else if (input->kind == OPSMITH_ARGUMENT_SCALAR && request->op->operands[k].ndim) {
            pass_element(self, k, &self->plan.operands[k].array);
        } else {
            self->arguments[self->argument_count++] = *input;
        }
    }
    return status;
}

/* The shape and dtype that the caller knows operand k by. `shape` is room for a result's. */
static opsmith_status describe(job *self, int32_t k, int64_t *shape, opsmith_array *known) {
    const opsmith_request *request = self->plan.request;
    if (k < request->op->input_count) {
        const opsmith_argument *input = &request->inputs[k];
        *known = input->kind == OPSMITH_ARGUMENT_ARRAY
                     ? *input->array
                     : (opsmith_array){NULL, opsmith_zero_strides,         opsmith_zero_strides,
                                       0,    request->kernel->operands[k], false};
        return OPSMITH_OK;
    }
    const opsmith_status status = opsmith_shape_result(&self->plan, k, shape);
    if (status) return opsmith_fail_in(status, request->op->name);
    *known = self->plan.operands[k].array;
    known->strides = opsmith_zero_strides;
    known->dtype = opsmith_result_dtype(request->op, request->kernel, request->dtype, k);
    return OPSMITH_OK;
}

static opsmith_status check_seed(const job *self, int32_t k, const opsmith_argument *seed,
                                 const opsmith_array *known) {
    const char *name = self->derivative->per_row->name, *own = op_of(self)->operands[k].name;
    const char *role = self->derivative->is_reverse ? "cotangent" : "tangent";
    if (seed->kind != OPSMITH_ARGUMENT_ARRAY) return OPSMITH_OK;
    const opsmith_array *array = seed->array;
    if (opsmith_facts(array->dtype)->kind == OPSMITH_KIND_COMPLEX) {
        return opsmith_fail(OPSMITH_TYPE_ERROR, "%s: the %s is %s, not real", name, role,
                            opsmith_facts(array->dtype)->name);
    }
    if (!array->ndim || opsmith_same_shape(array, known)) return OPSMITH_OK;
    return opsmith_fail(OPSMITH_VALUE_ERROR, "%s: the %s has shape %s, but '%s' has shape %s", name,
                        role, opsmith_shape_text(array->ndim, array->shape).text, own,
                        opsmith_shape_text(known->ndim, known->shape).text);
}

/* The seeds of those operands, from `first` on, that have a bit in `mask`. */
static opsmith_status pass_seeds(job *self, const opsmith_argument *seeds, int32_t first,
                                 uint64_t mask) {
    for (; mask; mask &= mask - 1) {
        const int32_t index = __builtin_ctzll(mask), k = first + index;
        const opsmith_argument *seed = &seeds[index];
        int64_t shape[OPSMITH_MAX_DIMS];
        opsmith_array known = {0};
        opsmith_status status = describe(self, k, shape, &known);
        if (status) return status;
        const opsmith_argument_kind kind =
            is_float(known.dtype) ? seed->kind : OPSMITH_ARGUMENT_NONE;
        if (is_float(known.dtype) && (status = check_seed(self, k, seed, &known))) return status;
        if (kind == OPSMITH_ARGUMENT_ARRAY && seed->array->ndim) {
            if ((status = pass_array(self, k, seed->array))) return status;
        } else if (kind == OPSMITH_ARGUMENT_ARRAY) {
            pass_element(self, k, seed->array);
        } else {
            const double *number = kind == OPSMITH_ARGUMENT_SCALAR ? &seed->scalar.real : &zero;
            pass_number(self, k, number);
        }
    }
    return OPSMITH_OK;
}

/* Allocates what is wanted of operand k. `made` has no data if that is nothing. */
static opsmith_status allocate(job *self, int32_t first, int32_t k, int64_t *dims,
                               opsmith_array *made) {
    const opsmith_request *request = self->plan.request;
    int64_t nbytes;
    opsmith_status status = describe(self, k, dims, made);
    made->data = NULL;
    const bool is_input = k < request->op->input_count;
    if (status || !(is_input ? opsmith_holds_floats(&request->inputs[k]) : is_float(made->dtype))) {
        return status;
    }
    if ((status = opsmith_check_shape(made->dtype, made->ndim, made->shape, &nbytes))) {
        return opsmith_fail_in(status, request->op->name);
    }
    lay_out(self, k, made->ndim, made->shape, made->strides, made->dtype, dims + self->width);
    made->strides = dims + self->width;
    made->readonly = false;
    return request->host->allocate(request->host, k - first, made, nbytes, &made->data);
}

/* Adds the targets of the op's own results. `total` is room for that of the float. */
static opsmith_status allocate_value(job *self, opsmith_array *total) {
    const opsmith_request *request = self->plan.request;
    opsmith_status status = OPSMITH_OK;
    for (uint64_t rest = self->derivative->results; rest && !status; rest &= rest - 1) {
        const int32_t k = request->op->input_count + __builtin_ctzll(rest);
        const opsmith_dtype dtype =
            opsmith_result_dtype(request->op, request->kernel, request->dtype, k);
        self->targets[self->target_count++] = is_float(dtype) ? total : NULL;
        if (!is_float(dtype)) continue;
        *total = (opsmith_array){NULL, opsmith_zero_strides, opsmith_zero_strides, 0, dtype, false};
        status = request->host->allocate(request->host, request->op->input_count, total,
                                         opsmith_itemsize(dtype), &total->data);
    }
    return status;
}

static opsmith_status run(job *self, const opsmith_derivation *derivation) {
    static const opsmith_array zeros = {.data = (void *)&zero, .dtype = OPSMITH_FLOAT64};
    const opsmith_derivative *derivative = self->derivative;
    const opsmith_request *request = self->plan.request;
    const int32_t input_count = request->op->input_count;
    const opsmith_argument *seeds = derivation->seeds;
    const bool is_reverse = derivative->is_reverse;
    opsmith_status status =
        is_reverse ? pass_seeds(self, seeds, input_count, derivative->results) : OPSMITH_OK;
    if (!status) status = pass_inputs(self);
    if (!status && !is_reverse) status = pass_seeds(self, seeds, 0, derivative->inputs);

    const int32_t first = is_reverse ? 0 : input_count;
    const int32_t count = is_reverse ? input_count : request->op->result_count;
    const uint64_t given = is_reverse ? derivative->inputs : derivative->results;
    opsmith_array made[count], total;
    int64_t dims[count][2 * self->width];
    if (!status && derivation->with_value) status = allocate_value(self, &total);
    for (int32_t i = 0; i < count && !status; i++) {
        const int32_t k = first + i, place = self->argument_count + self->target_count;
        made[i].data = NULL;
        if (derivation->wanted >> i & 1) status = allocate(self, first, k, dims[i], &made[i]);
        const bool is_made = !status && made[i].data;
        const bool flows =
            given >> i & 1 && self->summed.kernel >= 0 && is_float(request->kernel->operands[k]);
        if (is_made && !flows) status = opsmith_host_copy(request->host, &made[i], &zeros);
        if (!(given >> i & 1)) continue;
        self->targets[self->target_count++] =
            is_made && flows ? rows_last(self, place, k, &made[i]) : NULL;
    }
    if (status || self->summed.kernel < 0) return status;
    return opsmith_apply_summed(request->host, &self->summed, self->arguments, request->parameters,
                                self->targets);
}

opsmith_status opsmith_derive(opsmith_host *host, const opsmith_derivation *derivation) {
    const opsmith_derivative *derivative = derivation->derivative;
    const opsmith_argument *inputs = derivation->inputs;
    const opsmith_options *options = derivation->options;
    const opsmith_op *op = derivative->op;
    opsmith_request request = {.host = host, .op = op, .inputs = inputs, .options = options};
    opsmith_value defaults[op->parameter_count + 1];
    opsmith_element numbers[op->input_count];
    job self;
    self.derivative = derivative;
    self.plan.request = &request;
    self.plan.operand_count = op->input_count + op->result_count;
    int32_t kernel;
    opsmith_status status = opsmith_check_request(&request, defaults);
    if (!status) status = opsmith_choose_kernel(op, inputs, request.dtype, &kernel);
    if (!status) status = opsmith_take_kernel(&request, kernel, numbers);
    if (!status) status = opsmith_bind_inputs(&self.plan);
    if (!status) status = choose_kernel(&self, derivation->rule);
    for (int32_t k = 0; k < self.plan.operand_count && !status; k++) {
        status = opsmith_check_ndim(self.plan.ndim + op->operands[k].ndim);
        if (status) opsmith_fail_in(status, op->name);
    }
    if (status) return status;

    /* With `keepdims`, a result has a dimension for each of those that a row spans. */
    self.width = options->axis_kind == OPSMITH_AXIS_TUPLE ? options->axis_count : 0;
    for (int32_t k = 0; k < op->input_count; k++) {
        self.width = (int32_t)opsmith_most(self.width, self.plan.operands[k].array.ndim);
    }
    self.width += self.plan.ndim + OPSMITH_MAX_CORE_DIMS;
    const int32_t count = derivative->per_row->input_count + derivative->per_row->result_count;
    opsmith_array views[count];
    int64_t dims[count * 2 * self.width];
    self.views = views;
    self.dims = dims;
    self.argument_count = self.target_count = self.copy_count = 0;
    status = run(&self, derivation);
    while (self.copy_count) opsmith_tensor_release(self.copies[--self.copy_count]);
    return status;
}
