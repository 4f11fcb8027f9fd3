#include "route.h"

#include "allocator.h"
#include "layout.h"
#include "pool.h"

#define BUFFER_NBYTES 8192 /* two of these share L1 with what streams by; more get smaller */
#define LEAST_BLOCK_ELEMENTS 256
#define SHORT_RUN_ELEMENTS 64 /* fewer don't repay a call, so further dimensions join the run */
#define TRANSPOSED_RUN_ITEMS 256
#define ADJACENT_ROWS_NBYTES (1 << 20)
#define LEAST_ACROSS_ITEMS 8
#define PIECE_MULTIPLE 64
#define NANOSECONDS_PER_STAGED_ELEMENT 0.15
#define LEAST_SHARED_ROW_NANOSECONDS 60000

static int64_t stride_of(const opsmith_route *route, int32_t d, int32_t k) {
    return opsmith_route_stride(route, d, k);
}

static int64_t kernel_itemsize(const opsmith_route *route, int32_t k) {
    return opsmith_itemsize(route->plan->request->kernel->operands[k]);
}

static bool is_row(const opsmith_route *route, int32_t k) {
    return route->plan->request->op->operands[k].ndim;
}

static void append_dim(opsmith_route *route, int64_t length, const int64_t *strides) {
    for (int32_t k = 0; k < route->count; k++) {
        route->strides[route->ndim * route->count + k] = strides[k];
    }
    route->shape[route->ndim++] = length;
}

static bool continues_last_dim(const opsmith_route *route, const int64_t *strides) {
    const int32_t last = route->ndim - 1;
    for (int32_t k = 0; k < route->count; k++) {
        if (strides[k] != stride_of(route, last, k) * route->shape[last]) return false;
    }
    return true;
}

/* Orders the outer dimensions as they lie in memory, and joins those that continue one another. */
static void find_dims(opsmith_route *route) {
    const opsmith_plan *plan = route->plan;
    const int32_t count = route->count;
    int64_t strides[plan->ndim * count + 1];
    int32_t order[OPSMITH_MAX_DIMS];
    for (int32_t k = 0; k < count; k++) opsmith_outer_strides(plan, k, strides + k, count);
    opsmith_order_dims(plan->ndim, count, strides, order);
    route->ndim = 0;
    for (int32_t i = 0; i < plan->ndim; i++) {
        const int64_t length = plan->shape[order[i]], *along = &strides[order[i] * count];
        if (length == 1) continue;
        if (route->ndim && continues_last_dim(route, along))
            route->shape[route->ndim - 1] *= length;
        else append_dim(route, length, along);
    }
}

static void describe_operand(opsmith_route *route, int32_t k) {
    const opsmith_bound *bound = &route->plan->operands[k];
    const opsmith_array *array = &bound->array;
    opsmith_lane *lane = &route->lanes[k];
    uintptr_t address_bits = (uintptr_t)array->data;
    lane->core_size = 1;
    lane->core_stride = opsmith_itemsize(array->dtype);
    lane->even = true;
    for (int32_t d = array->ndim - 1; d >= 0; d--) {
        if (array->shape[d] == 1) continue;
        address_bits |= (uintptr_t)array->strides[d];
        if (!(bound->core >> d & 1)) continue;
        if (lane->core_size == 1) lane->core_stride = array->strides[d];
        lane->even &= array->strides[d] == lane->core_stride * lane->core_size;
        lane->core_size *= array->shape[d];
    }
    lane->usable = array->dtype == route->plan->request->kernel->operands[k] && !bound->in_place &&
                   opsmith_is_aligned(address_bits, array->dtype);
}

static bool has_contiguous_core(const opsmith_route *route, int32_t k) {
    const opsmith_lane *lane = &route->lanes[k];
    return lane->even &&
           lane->core_stride == opsmith_itemsize(route->plan->operands[k].array.dtype);
}

/* Whether the rows are strided but lie side by side, like the columns of a matrix. */
static bool goes_across(const opsmith_route *route) {
    if (!route->plan->request->loops.across) return false;
    if (!route->ndim || route->shape[0] < LEAST_ACROSS_ITEMS) return false;
    bool strided = false;
    for (int32_t k = 0; k < route->count; k++) {
        const opsmith_lane *lane = &route->lanes[k];
        if (!is_row(route, k)) continue;
        if (!lane->usable || !lane->even || stride_of(route, 0, k) != kernel_itemsize(route, k)) {
            return false;
        }
        strided |= !has_contiguous_core(route, k);
    }
    return strided;
}

static int64_t largest_core(const opsmith_route *route) {
    int64_t largest = 1;
    for (int32_t k = 0; k < route->count; k++) {
        largest = opsmith_most(largest, route->lanes[k].core_size);
    }
    return largest;
}

static void choose_cut(opsmith_route *route) {
    const int64_t short_run = route->across ? 0 : SHORT_RUN_ELEMENTS / largest_core(route);
    route->cut = 0;
    route->inner = 1;
    while (route->cut + 1 < route->ndim && route->inner * route->shape[route->cut] < short_run) {
        route->inner *= route->shape[route->cut++];
    }
    while (route->ndim < route->cut + 2) append_dim(route, 1, opsmith_zero_strides);
}

/* Whether the items of a run are `step` bytes apart. */
static bool steps_evenly(const opsmith_route *route, int32_t k, int64_t step) {
    for (int32_t d = 0; d <= route->cut; d++) {
        if (route->shape[d] > 1 && stride_of(route, d, k) != step) return false;
        step *= route->shape[d];
    }
    return true;
}

/* A row loop takes any step. The others need their items to be adjacent. */
static void choose_lane(opsmith_route *route, int32_t k) {
    const opsmith_request *request = route->plan->request;
    opsmith_lane *lane = &route->lanes[k];
    const bool any_step = !opsmith_is_elementwise(request->op) && !route->across;
    lane->step = any_step ? stride_of(route, 0, k) : kernel_itemsize(route, k);
    const bool direct = lane->usable && steps_evenly(route, k, lane->step) &&
                        (route->across || has_contiguous_core(route, k));
    lane->staged = !direct && lane->core_size && !(request->unread >> k & 1);
    if (lane->staged) {
        const bool shared = any_step && steps_evenly(route, k, 0);
        lane->step = shared ? 0 : lane->core_size * kernel_itemsize(route, k);
    }
    route->steps[k] = route->across && is_row(route, k) ? lane->core_stride : lane->step;
}

/* Whether the operand is the same for every item, and so is staged only once. */
static bool is_constant(const opsmith_route *route, int32_t k) {
    for (int32_t d = 0; d < route->ndim; d++) {
        if (stride_of(route, d, k)) return false;
    }
    return true;
}

static double count_items(const opsmith_route *route) {
    double items = 1;
    for (int32_t d = 0; d < route->ndim; d++) items *= (double)route->shape[d];
    return items;
}

static void estimate(opsmith_route *route) {
    double moving = 0, staging = 0;
    for (int32_t k = 0; k < route->count; k++) {
        if (is_constant(route, k) && !is_row(route, k)) continue;
        const double size = (double)route->lanes[k].core_size;
        moving += size * (double)kernel_itemsize(route, k) * OPSMITH_NANOSECONDS_PER_BYTE;
        if (route->lanes[k].staged) staging += size * NANOSECONDS_PER_STAGED_ELEMENT;
    }
    const double computing = route->plan->request->kernel->cost * (double)largest_core(route);
    route->nanoseconds = count_items(route) * ((computing > moving ? computing : moving) + staging);
}

/* With too few rows to go round, only a reduction can use the other threads. */
static bool leaves_threads_to_kernel(const opsmith_route *route) {
    const opsmith_op *op = route->plan->request->op;
    const double items = count_items(route);
    if (opsmith_is_elementwise(op) || route->across || items >= opsmith_get_num_threads() ||
        route->nanoseconds < items * LEAST_SHARED_ROW_NANOSECONDS) {
        return false;
    }
    for (int32_t k = op->input_count; k < route->count; k++) {
        if (is_row(route, k)) return items == 1;
    }
    return true;
}

/* A later dimension along which a staged operand is all but contiguous, though each item of a run
 * is on another cache line. 0 if there is none. */
static int32_t find_transposed_dim(const opsmith_route *route) {
    for (int32_t k = 0; k < route->count; k++) {
        if (!route->lanes[k].staged) continue;
        if (opsmith_magnitude(stride_of(route, route->cut, k)) < OPSMITH_CACHE_LINE) continue;
        for (int32_t d = route->cut + 1; d < route->ndim; d++) {
            const int64_t stride = opsmith_magnitude(stride_of(route, d, k));
            if (stride && stride < OPSMITH_CACHE_LINE / 2) return d;
        }
    }
    return 0;
}

static void swap(int64_t *a, int64_t *b) {
    const int64_t saved = *a;
    *a = *b;
    *b = saved;
}

static void swap_dims(opsmith_route *route, int32_t a, int32_t b) {
    swap(&route->shape[a], &route->shape[b]);
    for (int32_t k = 0; k < route->count; k++) {
        swap(&route->strides[a * route->count + k], &route->strides[b * route->count + k]);
    }
}

void opsmith_route_find(opsmith_route *route, const opsmith_plan *plan, int64_t *strides) {
    route->plan = plan;
    route->count = plan->operand_count;
    route->strides = strides;
    find_dims(route);
    for (int32_t k = 0; k < route->count; k++) describe_operand(route, k);
    route->across = goes_across(route);
    route->loop = route->across ? plan->request->loops.across : plan->request->loops.loop;
    choose_cut(route);
    for (int32_t k = 0; k < route->count; k++) choose_lane(route, k);
    const int32_t transposed =
        opsmith_is_elementwise(plan->request->op) ? find_transposed_dim(route) : 0;
    route->transposes = transposed;
    if (transposed) swap_dims(route, route->cut + 1, transposed);
    estimate(route);
    route->kernel_threads = leaves_threads_to_kernel(route);
}

/* The most items that a block should have, for the sake of its buffers. */
static int64_t buffered_items(const opsmith_route *route) {
    double nbytes = 0; /* for each item; a sum of huge broadcast rows could overflow an integer */
    int64_t sharing_a_line = 1, buffers = 0;
    for (int32_t k = 0; k < route->count; k++) {
        const opsmith_lane *lane = &route->lanes[k];
        if (!lane->staged || (!lane->step && is_constant(route, k))) continue;
        buffers++;
        nbytes += (double)lane->core_size * (double)kernel_itemsize(route, k);
        const int64_t stride = opsmith_magnitude(stride_of(route, 0, k));
        if (stride && !has_contiguous_core(route, k)) {
            sharing_a_line = opsmith_most(sharing_a_line, OPSMITH_CACHE_LINE / stride);
        }
    }
    if (!nbytes) return INT64_MAX;
    const int64_t adjacent =
        opsmith_least(sharing_a_line, (int64_t)(ADJACENT_ROWS_NBYTES / nbytes));
    const int64_t least = LEAST_BLOCK_ELEMENTS / (route->across ? 1 : largest_core(route));
    const int64_t fitting = (int64_t)((route->transposes ? 4
                                       : buffers > 1     ? 2
                                                         : 1) *
                                      BUFFER_NBYTES / nbytes);
    return opsmith_most(opsmith_most(fitting, adjacent), opsmith_most(least, 1));
}

/* Saturates, so that an impossible size is refused when it is allocated. */
static size_t times(size_t a, int64_t b) {
    size_t product;
    const size_t limit = (size_t)1 << 56;
    return __builtin_mul_overflow(a, (size_t)b, &product) || product > limit ? limit : product;
}

static void place_buffers(opsmith_route *route) {
    route->buffer_nbytes = 0;
    for (int32_t k = 0; k < route->count; k++) {
        opsmith_lane *lane = &route->lanes[k];
        lane->pitch = stride_of(route, route->cut + 1, k);
        if (!lane->staged) continue;
        const size_t item = times((size_t)kernel_itemsize(route, k), lane->core_size);
        const size_t run = times(item, lane->step ? route->inner * route->piece : 1);
        if (lane->pitch) lane->pitch = (int64_t)run;
        lane->offset = (int64_t)route->buffer_nbytes;
        route->buffer_nbytes +=
            opsmith_align_up(times(run, lane->pitch ? route->runs : 1), OPSMITH_ALIGNMENT);
    }
}

void opsmith_route_divide(opsmith_route *route, int64_t task_count) {
    int64_t items = 1;
    for (int32_t d = 0; d < route->ndim; d++) items *= route->shape[d];
    const int64_t share = task_count > 1 ? opsmith_divide_up(items, task_count) : items;
    const int64_t block = opsmith_least(buffered_items(route), share);
    const int64_t length = route->shape[route->cut];
    int64_t piece = route->transposes ? opsmith_least(block, TRANSPOSED_RUN_ITEMS) : block;
    if (route->cut) piece = opsmith_most(piece / route->inner, 1);
    /* Whole vectors leave the kernel no tail, and whole cache lines keep threads apart. */
    if (route->across || (piece > LEAST_BLOCK_ELEMENTS / 2 && piece < length)) {
        piece = opsmith_divide_up(piece, PIECE_MULTIPLE) * PIECE_MULTIPLE;
    }
    route->piece = opsmith_least(piece, length);
    route->runs = route->shape[route->cut + 1];
    if (route->runs > 1) {
        const bool whole_runs = route->piece == length || route->transposes;
        const int64_t fitting = whole_runs ? block / (route->inner * route->piece) : 1;
        route->runs = opsmith_least(route->runs, opsmith_most(fitting, 1));
    }
    place_buffers(route);
}
