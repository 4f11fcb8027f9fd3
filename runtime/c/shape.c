/* Shapes of a call: which dimensions are rows, what the sizes are, and how the rest broadcast. */
#include <stdio.h>

#include "layout.h"
#include "plan.h"

#define UNBOUND OPSMITH_SIZE_FROM_INPUT

static int32_t count_bits(uint64_t mask) {
    int32_t count = 0;
    for (; mask; mask &= mask - 1) count++;
    return count;
}

static bool is_array(const opsmith_plan *plan, int32_t k) {
    return plan->request->inputs[k].kind == OPSMITH_ARGUMENT_ARRAY;
}

/* The call's `axis`, as a list or as all of them. */
typedef struct axis_list {
    bool all;
    int32_t count;
    const int64_t *axes;
} axis_list;

static axis_list axes_of(const opsmith_request *request) {
    const opsmith_options *options = request->options;
    switch (options->axis_kind) {
    case OPSMITH_AXIS_SINGLE: return (axis_list){false, 1, &options->axis};
    case OPSMITH_AXIS_TUPLE: return (axis_list){false, options->axis_count, options->axes};
    case OPSMITH_AXIS_ALL: return (axis_list){true, 0, NULL};
    default:
        return (axis_list){request->op->flags & OPSMITH_AXIS_NONE, 1, &request->op->default_axis};
    }
}

/* The most dimensions of any row input. */
static int32_t row_input_ndim(const opsmith_plan *plan) {
    const opsmith_op *op = plan->request->op;
    int32_t most = 0;
    for (int32_t k = 0; k < op->input_count; k++) {
        if (!op->operands[k].ndim || !is_array(plan, k)) continue;
        most = (int32_t)opsmith_most(most, plan->request->inputs[k].array->ndim);
    }
    return most;
}

static bool has_row_result(const opsmith_op *op) {
    for (int32_t i = 0; i < op->result_count; i++) {
        if (op->operands[op->input_count + i].ndim) return true;
    }
    return false;
}

static opsmith_status find_core(const opsmith_plan *plan, int32_t k, uint64_t *core) {
    const opsmith_op *op = plan->request->op;
    const opsmith_operand *operand = &op->operands[k];
    const opsmith_array *array = &plan->operands[k].array;
    if (!(op->flags & OPSMITH_AXIS_NONE) && array->ndim < operand->ndim) {
        /* An axis error is also a value error. */
        return opsmith_fail(op->flags & OPSMITH_HAS_AXIS ? OPSMITH_AXIS_ERROR : OPSMITH_VALUE_ERROR,
                            "'%s' must have at least %d dimension%s, but its shape is %s",
                            operand->name, operand->ndim, operand->ndim == 1 ? "" : "s",
                            opsmith_shape_text(array->ndim, array->shape).text);
    }
    if (!(op->flags & OPSMITH_HAS_AXIS)) {
        *core = opsmith_trailing(operand->ndim, array->ndim);
        return OPSMITH_OK;
    }
    const axis_list list = axes_of(plan->request);
    if (has_row_result(op) && (list.all ? array->ndim : list.count) != 1) {
        return opsmith_fail(OPSMITH_VALUE_ERROR, "'axis' must name one axis of '%s', of shape %s",
                            operand->name, opsmith_shape_text(array->ndim, array->shape).text);
    }
    /* One dimension is the row itself, so long as the axis is checked against something else. */
    const bool is_row = array->ndim == 1 && (has_row_result(op) || row_input_ndim(plan) > 1);
    *core = opsmith_trailing(array->ndim, array->ndim);
    if (list.all || is_row) return OPSMITH_OK;
    return opsmith_check_axes(list.count, list.axes, array->ndim, core);
}

static opsmith_status refuse_length(const opsmith_plan *plan, int32_t k, int32_t size,
                                    int64_t length) {
    const opsmith_op *op = plan->request->op;
    const opsmith_array *array = &plan->operands[k].array;
    const opsmith_text shape = opsmith_shape_text(array->ndim, array->shape);
    for (int32_t j = 0; j <= k && op->sizes[size].length == UNBOUND; j++) {
        const opsmith_operand *other = &op->operands[j];
        if (!is_array(plan, j) || !other->ndim) continue;
        int32_t d = 0;
        while (d < other->ndim && opsmith_size_position(op, j, d) != size) d++;
        if (d == other->ndim) continue;
        return opsmith_fail(OPSMITH_VALUE_ERROR,
                            "size %s is %lld in '%s', but %lld in '%s', of shape %s",
                            op->sizes[size].name, (long long)plan->sizes[size], other->name,
                            (long long)length, op->operands[k].name, shape.text);
    }
    return opsmith_fail(OPSMITH_VALUE_ERROR, "'%s', of shape %s, has length %lld in place of %lld",
                        op->operands[k].name, shape.text, (long long)length,
                        (long long)plan->sizes[size]);
}

/* The length of core dimension `which`. A row may span any number of the array's dimensions. */
static int64_t core_length(const opsmith_plan *plan, int32_t k, int32_t which) {
    const opsmith_bound *bound = &plan->operands[k];
    const int32_t rank = plan->request->op->operands[k].ndim;
    if (rank > 1) return bound->array.shape[bound->array.ndim - rank + which];
    int64_t length = 1;
    for (int32_t d = 0; d < bound->array.ndim; d++) {
        if (bound->core >> d & 1) length *= bound->array.shape[d];
    }
    return length;
}

/* Takes the sizes that are still unknown from the input, and checks those that are known. */
static opsmith_status match_sizes(opsmith_plan *plan, int32_t k) {
    const opsmith_operand *operand = &plan->request->op->operands[k];
    for (int32_t which = 0; which < operand->ndim; which++) {
        const int32_t position = opsmith_size_position(plan->request->op, k, which);
        int64_t *size = &plan->sizes[position];
        const int64_t length = core_length(plan, k, which);
        if (*size == UNBOUND) *size = length;
        if (*size >= 0 && *size != length) return refuse_length(plan, k, position, length);
    }
    return OPSMITH_OK;
}

/* Rows that span several dimensions pair up by position, so equal lengths are not enough. */
static bool have_same_core(const opsmith_bound *a, const opsmith_bound *b) {
    if (count_bits(a->core) < 2 || count_bits(b->core) < 2) return true;
    for (int32_t i = 0, j = 0;; i++, j++) {
        while (i < a->array.ndim && (!(a->core >> i & 1) || a->array.shape[i] == 1)) i++;
        while (j < b->array.ndim && (!(b->core >> j & 1) || b->array.shape[j] == 1)) j++;
        if (i == a->array.ndim || j == b->array.ndim) return true;
        if (a->array.shape[i] != b->array.shape[j]) return false;
    }
}

static opsmith_status match_cores(const opsmith_plan *plan, int32_t k) {
    const opsmith_operand *operands = plan->request->op->operands;
    const opsmith_bound *own = &plan->operands[k];
    for (int32_t j = 0; j < k && operands[k].ndim == 1; j++) {
        const opsmith_bound *other = &plan->operands[j];
        if (!is_array(plan, j) || operands[j].ndim != 1 ||
            operands[j].dims[0] != operands[k].dims[0] || have_same_core(other, own)) {
            continue;
        }
        return opsmith_fail(OPSMITH_VALUE_ERROR,
                            "'%s', of shape %s, and '%s', of shape %s, differ on the reduced axes",
                            operands[j].name,
                            opsmith_shape_text(other->array.ndim, other->array.shape).text,
                            operands[k].name,
                            opsmith_shape_text(own->array.ndim, own->array.shape).text);
    }
    return OPSMITH_OK;
}

static opsmith_status check_sizes(const opsmith_plan *plan, bool resolved) {
    const opsmith_op *op = plan->request->op;
    for (int32_t i = 0; i < op->size_count; i++) {
        const long long size = plan->sizes[i];
        if (size > OPSMITH_MAX_ROW_LENGTH) {
            return opsmith_fail(OPSMITH_VALUE_ERROR, "size %s is %lld, over the limit of 2**48",
                                op->sizes[i].name, size);
        }
        if (resolved && size < 0) {
            return opsmith_fail(OPSMITH_VALUE_ERROR, "size %s is negative: %lld", op->sizes[i].name,
                                size);
        }
    }
    return OPSMITH_OK;
}

static opsmith_status find_sizes(opsmith_plan *plan) {
    const opsmith_op *op = plan->request->op;
    for (int32_t i = 0; i < op->size_count; i++) plan->sizes[i] = op->sizes[i].length;
    for (int32_t k = 0; k < op->input_count; k++) {
        const bool is_number = plan->request->inputs[k].kind == OPSMITH_ARGUMENT_SCALAR;
        if (!op->operands[k].ndim || !(is_array(plan, k) || is_number)) continue;
        opsmith_status status = find_core(plan, k, &plan->operands[k].core);
        if (!status) status = match_sizes(plan, k);
        if (status || (status = match_cores(plan, k))) return status;
    }
    for (int32_t i = 0; i < op->size_count; i++) {
        if (plan->sizes[i] == UNBOUND) plan->sizes[i] = 0;
    }
    return check_sizes(plan, false);
}

/* Checks the inputs against the computed sizes, and spreads each default over its row. */
static opsmith_status finish_rows(opsmith_plan *plan) {
    const opsmith_op *op = plan->request->op;
    opsmith_status status = check_sizes(plan, true);
    for (int32_t k = 0; k < op->input_count && !status; k++) {
        const opsmith_operand *operand = &op->operands[k];
        opsmith_bound *bound = &plan->operands[k];
        if (is_array(plan, k)) {
            status = match_sizes(plan, k);
            continue;
        }
        int64_t *shape = plan->filled_shapes[k], nbytes;
        for (int32_t d = 0; d < operand->ndim; d++) {
            shape[d] = plan->sizes[opsmith_size_position(op, k, d)];
        }
        bound->array.ndim = operand->ndim;
        bound->array.shape = shape;
        bound->core = opsmith_trailing(operand->ndim, operand->ndim);
        status = opsmith_check_shape(bound->array.dtype, operand->ndim, shape, &nbytes);
    }
    return status;
}

/* Stretches the plan's shape, which so far runs from the last dimension to the first. */
static bool broadcast_with(opsmith_plan *plan, const opsmith_array *array, uint64_t core) {
    int32_t position = 0;
    for (int32_t d = array->ndim - 1; d >= 0; d--) {
        if (core >> d & 1) continue;
        if (position == plan->ndim) plan->shape[plan->ndim++] = 1;
        int64_t *length = &plan->shape[position++];
        if (*length == 1) *length = array->shape[d];
        if (array->shape[d] != 1 && array->shape[d] != *length) return false;
    }
    return true;
}

static opsmith_status refuse_broadcast(const opsmith_plan *plan) {
    const opsmith_op *op = plan->request->op;
    char shapes[1024];
    size_t used = 0;
    for (int32_t k = 0; k < op->input_count && used < sizeof shapes; k++) {
        if (!is_array(plan, k)) continue;
        const opsmith_array *array = &plan->operands[k].array;
        used += (size_t)snprintf(shapes + used, sizeof shapes - used, "%s%s %s", used ? ", " : "",
                                 op->operands[k].name,
                                 opsmith_shape_text(array->ndim, array->shape).text);
    }
    return opsmith_fail(OPSMITH_VALUE_ERROR, "the shapes don't broadcast together: %s", shapes);
}

static opsmith_status broadcast(opsmith_plan *plan) {
    const opsmith_op *op = plan->request->op;
    plan->ndim = 0;
    for (int32_t k = 0; k < op->input_count; k++) {
        const opsmith_bound *bound = &plan->operands[k];
        if (!broadcast_with(plan, &bound->array, bound->core)) return refuse_broadcast(plan);
    }
    /* As in a ufunc, inputs stretch to fit an `out`. One that doesn't fit is refused later. */
    for (int32_t i = 0; i < op->result_count && opsmith_is_elementwise(op); i++) {
        const opsmith_array *out = opsmith_out_of(plan->request, i);
        if (out) broadcast_with(plan, out, 0);
    }
    for (int32_t d = 0; d < plan->ndim / 2; d++) {
        const int64_t length = plan->shape[d];
        plan->shape[d] = plan->shape[plan->ndim - 1 - d];
        plan->shape[plan->ndim - 1 - d] = length;
    }
    return OPSMITH_OK;
}

/* Lets a lone row that spans several axes be read as it lies in memory, and so without a copy. */
static void sort_core(opsmith_plan *plan) {
    opsmith_bound *row = NULL;
    for (int32_t k = 0; k < plan->request->op->input_count; k++) {
        if (!plan->operands[k].core || !is_array(plan, k)) continue;
        /* Libraries of table version 1 may set OPSMITH_ORDER_FREE on an op with a matrix. */
        if (row || plan->request->op->operands[k].ndim > 1) return;
        row = &plan->operands[k];
    }
    if (!row || count_bits(row->core) < 2) return;
    int32_t order[OPSMITH_MAX_DIMS], next = 0;
    opsmith_memory_order(&row->array, order);
    for (int32_t d = row->array.ndim - 1; d >= 0; d--) {
        int32_t source = d;
        if (row->core >> d & 1) {
            while (!(row->core >> order[next] & 1)) next++;
            source = order[next++];
        }
        plan->sorted_dims[0][d] = row->array.shape[source];
        plan->sorted_dims[1][d] = row->array.strides[source];
    }
    row->array.shape = plan->sorted_dims[0];
    row->array.strides = plan->sorted_dims[1];
}

opsmith_status opsmith_bind_inputs(opsmith_plan *plan) {
    const opsmith_request *request = plan->request;
    const opsmith_op *op = request->op;
    for (int32_t k = 0; k < op->input_count; k++) {
        const opsmith_array number = {.data = (void *)&request->numbers[k],
                                      .strides = opsmith_zero_strides,
                                      .dtype = request->kernel->operands[k]};
        plan->operands[k] =
            (opsmith_bound){is_array(plan, k) ? *request->inputs[k].array : number, 0, false};
    }
    opsmith_status status = find_sizes(plan);
    if (!status && op->resolve_sizes) {
        opsmith_failure failure = {0};
        status = op->resolve_sizes(plan->sizes, request->parameters, &failure);
        if (status) return opsmith_fail_kernel(status, op->name, &failure);
    }
    if (!status && !opsmith_is_elementwise(op)) status = finish_rows(plan);
    if (!status) status = broadcast(plan);
    if (status) return opsmith_fail_in(status, op->name);
    if (op->flags & OPSMITH_ORDER_FREE) sort_core(plan);
    return OPSMITH_OK;
}

opsmith_status opsmith_shape_result(opsmith_plan *plan, int32_t k, int64_t *shape) {
    const opsmith_request *request = plan->request;
    const opsmith_operand *operand = &request->op->operands[k];
    const axis_list list = axes_of(request);
    const bool kept = request->options->keepdims && !operand->ndim;
    const int32_t core_ndim = !kept ? operand->ndim : list.all ? row_input_ndim(plan) : list.count;
    const int32_t ndim = plan->ndim + core_ndim;
    opsmith_status status = opsmith_check_ndim(ndim);
    if (status) return status;
    uint64_t core = opsmith_trailing(core_ndim, ndim);
    if (request->op->flags & OPSMITH_HAS_AXIS && !list.all && core_ndim == list.count) {
        if ((status = opsmith_check_axes(list.count, list.axes, ndim, &core))) return status;
    }
    for (int32_t d = 0, outer = 0, inner = 0; d < ndim; d++) {
        shape[d] = !(core >> d & 1) ? plan->shape[outer++]
                   : kept           ? 1
                                    : plan->sizes[opsmith_size_position(request->op, k, inner++)];
    }
    plan->operands[k] = (opsmith_bound){{.shape = shape, .ndim = ndim}, core, false};
    return OPSMITH_OK;
}

void opsmith_outer_strides(const opsmith_plan *plan, int32_t k, int64_t *strides, int32_t pitch) {
    const opsmith_bound *bound = &plan->operands[k];
    int32_t position = plan->ndim;
    for (int32_t d = bound->array.ndim - 1; d >= 0; d--) {
        if (bound->core >> d & 1) continue;
        strides[--position * pitch] = bound->array.shape[d] > 1 ? bound->array.strides[d] : 0;
    }
    while (position) strides[--position * pitch] = 0;
}

/* The stride along an input's row, where the call's `axis` picked one. */
static int64_t row_stride(const opsmith_plan *plan, int32_t k) {
    const opsmith_bound *bound = &plan->operands[k];
    if (!(plan->request->op->flags & OPSMITH_HAS_AXIS) || count_bits(bound->core) != 1) return 0;
    const int d = __builtin_ctzll(bound->core);
    return bound->array.shape[d] > 1 ? bound->array.strides[d] : 0;
}

void opsmith_lay_out_result(const opsmith_plan *plan, int32_t k, int64_t *strides) {
    const opsmith_bound *result = &plan->operands[k];
    const int32_t ndim = result->array.ndim, count = plan->request->op->input_count;
    const bool is_row = plan->request->op->operands[k].ndim == 1;
    int64_t votes[ndim * count + 1], outer[OPSMITH_MAX_DIMS];
    for (int32_t input = 0; input < count && ndim > 1; input++) {
        opsmith_outer_strides(plan, input, outer, 1);
        const int64_t along_row = is_row ? row_stride(plan, input) : 0;
        for (int32_t d = 0, next = 0; d < ndim; d++) {
            votes[d * count + input] = result->core >> d & 1 ? along_row : outer[next++];
        }
    }
    int32_t order[OPSMITH_MAX_DIMS];
    opsmith_order_dims(ndim, count, votes, order);
    opsmith_ordered_strides(result->array.dtype, ndim, result->array.shape, order, strides);
}
