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
#define ROW_WORK 256 /* for the short loops of a row, which a kernel doesn't count */
/* The fewest items between two chances to stop. Rows reuse a kernel's scratch memory only within a
 * run. An op may read little of a row that its items share, as in a lookup. And narrow strips of
 * columns would waste the prefetcher. */
#define LEAST_UNWATCHED_ROWS OPSMITH_TILE_ROWS
#define LEAST_UNWATCHED_LOOKUPS 256
#define LEAST_UNWATCHED_COLUMNS 4096
#define STAGED_PRODUCT_ROWS 480
#define STAGED_PRODUCT_NBYTES (1 << 24)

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
    opsmith_access *access = &route->access[k];
    uintptr_t address_bits = (uintptr_t)array->data;
    access->core_size = 1;
    access->core_stride = opsmith_itemsize(array->dtype);
    access->even = true;
    for (int32_t d = array->ndim - 1; d >= 0; d--) {
        if (array->shape[d] == 1) continue;
        address_bits |= (uintptr_t)array->strides[d];
        if (!(bound->core >> d & 1)) continue;
        if (access->core_size == 1) access->core_stride = array->strides[d];
        access->even &= array->strides[d] == access->core_stride * access->core_size;
        access->core_size *= array->shape[d];
    }
    access->usable = array->dtype == route->plan->request->kernel->operands[k] &&
                     !bound->in_place && opsmith_is_aligned(address_bits, array->dtype);
}

static bool has_contiguous_core(const opsmith_route *route, int32_t k) {
    const opsmith_access *access = &route->access[k];
    return access->even &&
           access->core_stride == opsmith_itemsize(route->plan->operands[k].array.dtype);
}

/* Whether the rows are strided but lie side by side, like the columns of a matrix. */
static bool goes_across(const opsmith_route *route) {
    if (!route->plan->request->loops.across) return false;
    if (!route->ndim || route->shape[0] < LEAST_ACROSS_ITEMS) return false;
    bool strided = false;
    for (int32_t k = 0; k < route->count; k++) {
        const opsmith_access *access = &route->access[k];
        if (!is_row(route, k)) continue;
        if (!access->usable || !access->even ||
            stride_of(route, 0, k) != kernel_itemsize(route, k)) {
            return false;
        }
        /* The kernel counts in elements. A complex number is aligned to only half of its size, so
         * a field of records can be aligned and still have a stride that ends mid-element. */
        if (access->core_stride % kernel_itemsize(route, k)) return false;
        strided |= !has_contiguous_core(route, k);
    }
    return strided;
}

static int64_t largest_core(const opsmith_route *route) {
    int64_t largest = 1;
    for (int32_t k = 0; k < route->count; k++) {
        largest = opsmith_most(largest, route->access[k].core_size);
    }
    return largest;
}

static bool needs_row_copy(const opsmith_route *route, int32_t k) {
    return is_row(route, k) && !(route->access[k].usable && has_contiguous_core(route, k));
}

static uint64_t choose_streamed(const opsmith_route *route) {
    uint64_t long_rows = 0;
    double nbytes = 0;
    for (uint64_t rest = route->plan->request->streamable; rest; rest &= rest - 1) {
        const int32_t k = __builtin_ctzll(rest);
        const int64_t size = route->access[k].core_size;
        if (size <= OPSMITH_STREAM_HEAD || !needs_row_copy(route, k)) continue;
        long_rows |= UINT64_C(1) << k;
        nbytes += (double)size * (double)kernel_itemsize(route, k);
    }
    return nbytes > OPSMITH_STREAM_NBYTES ? long_rows : 0;
}

static void choose_cut(opsmith_route *route) {
    const int64_t short_run =
        route->across || route->is_product ? 0 : SHORT_RUN_ELEMENTS / largest_core(route);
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
static void choose_access(opsmith_route *route, int32_t k) {
    const opsmith_request *request = route->plan->request;
    opsmith_access *access = &route->access[k];
    const bool any_step = !opsmith_is_elementwise(request->op) && !route->across;
    access->step = any_step ? stride_of(route, 0, k) : kernel_itemsize(route, k);
    const bool direct = access->usable && steps_evenly(route, k, access->step) &&
                        (route->across || has_contiguous_core(route, k));
    access->staged = !direct && access->core_size && !(request->unread >> k & 1);
    if (access->staged) {
        const bool shared = route->streamed >> k & 1 || (any_step && steps_evenly(route, k, 0));
        access->step = shared ? 0 : access->core_size * kernel_itemsize(route, k);
    }
    route->steps[k] = route->across && is_row(route, k) ? access->core_stride : access->step;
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
        const double size = (double)route->access[k].core_size;
        moving += size * (double)kernel_itemsize(route, k) * OPSMITH_NANOSECONDS_PER_BYTE;
        if (route->access[k].staged) staging += size * NANOSECONDS_PER_STAGED_ELEMENT;
    }
    const double largest = (double)largest_core(route);
    const double computing = route->plan->request->kernel->cost * largest;
    route->item_work = opsmith_element_work(route->plan->request->kernel) * largest;
    if (!opsmith_is_elementwise(route->plan->request->op)) route->item_work += ROW_WORK;
    route->nanoseconds = count_items(route) * ((computing > moving ? computing : moving) + staging);
}

/* With too few rows to go round, only a reduction can use the other threads. */
static bool leaves_threads_to_kernel(const opsmith_route *route) {
    const opsmith_op *op = route->plan->request->op;
    const double items = count_items(route);
    if (route->is_product) return items < (double)route->shape[0] * opsmith_get_num_threads();
    if (op->flags & OPSMITH_SHARES_LOOPS && items == 1 && !route->across) return true;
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
        if (!route->access[k].staged) continue;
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

/* Whether the walk leaves a row of the operand, and comes back to it later. */
static bool revisits_rows(const opsmith_route *route, int32_t k) {
    int32_t d = 0;
    while (d < route->ndim && !stride_of(route, d, k)) d++;
    while (d < route->ndim && stride_of(route, d, k)) d++;
    return d < route->ndim;
}

/* The most elements that an item has to itself in any operand. Copying about as many for each item
 * keeps a call linear in the size of its arrays. */
static int64_t largest_own_core(const opsmith_route *route) {
    int64_t largest = 0;
    for (int32_t k = 0; k < route->count; k++) {
        if (!stride_of(route, 0, k) || revisits_rows(route, k)) continue;
        largest = opsmith_most(largest, route->access[k].core_size);
    }
    return largest;
}

static uint64_t find_recopied(const opsmith_route *route) {
    uint64_t found = 0;
    for (int32_t k = 0; k < route->plan->request->op->input_count; k++) {
        const int64_t size = route->access[k].core_size;
        const bool is_costly = size > SHORT_RUN_ELEMENTS && needs_row_copy(route, k) &&
                               revisits_rows(route, k) && size / 4 > largest_own_core(route);
        found |= (uint64_t)is_costly << k;
    }
    return found & ~route->streamed;
}

/* Does all the items of one staged row before the next row, as for several tables that each meet
 * many indices. Only one input can have its way, and that is the one with the largest rows. */
static void avoid_recopying(opsmith_route *route) {
    const uint64_t recopied = find_recopied(route);
    if (!recopied) return;
    int32_t largest = __builtin_ctzll(recopied);
    for (int32_t k = largest; k < route->count; k++) {
        if (recopied >> k & 1 && route->access[k].core_size > route->access[largest].core_size) {
            largest = k;
        }
    }
    for (int32_t d = 0, placed = 0; d < route->ndim; d++) {
        if (stride_of(route, d, largest)) continue;
        for (int32_t place = d; place > placed; place--) swap_dims(route, place, place - 1);
        placed++;
    }
    /* A streamable row is read in order, so a copy of it costs about as much as its use. */
    route->recopied = find_recopied(route) & ~route->plan->request->streamable;
}

static bool shares_matrices(const opsmith_route *route, int32_t d) {
    int64_t largest = 0;
    for (uint64_t rest = route->plan->request->matrices; rest; rest &= rest - 1) {
        const int32_t k = __builtin_ctzll(rest);
        if (stride_of(route, d, k)) return false;
        largest = opsmith_most(largest, route->access[k].core_size);
    }
    return largest > OPSMITH_TINY_MATRIX;
}

/* Puts first the longest dimension along which rows meet the same matrices, if there is one. */
static bool lead_with_product(opsmith_route *route) {
    int32_t longest = -1;
    for (int32_t d = 0; d < route->ndim && route->plan->request->matrices; d++) {
        const bool is_longer = longest < 0 || route->shape[d] > route->shape[longest];
        if (is_longer && shares_matrices(route, d)) longest = d;
    }
    for (int32_t d = longest; d > 0; d--) swap_dims(route, d, d - 1);
    return longest >= 0;
}

void opsmith_route_find(opsmith_route *route, const opsmith_plan *plan, int64_t *strides) {
    route->plan = plan;
    route->count = plan->operand_count;
    route->strides = strides;
    find_dims(route);
    for (int32_t k = 0; k < route->count; k++) describe_operand(route, k);
    route->across = goes_across(route);
    route->loop = route->across ? plan->request->loops.across : plan->request->loops.loop;
    route->streamed = route->across ? 0 : choose_streamed(route);
    route->recopied = 0;
    if (route->ndim > 1 && !route->across) avoid_recopying(route);
    route->is_product = lead_with_product(route);
    choose_cut(route);
    for (int32_t k = 0; k < route->count; k++) choose_access(route, k);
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
        const opsmith_access *access = &route->access[k];
        if (!access->staged || !access->step) continue;
        buffers++;
        nbytes += (double)access->core_size * (double)kernel_itemsize(route, k);
        const int64_t stride = opsmith_magnitude(stride_of(route, 0, k));
        if (stride && !has_contiguous_core(route, k)) {
            sharing_a_line = opsmith_most(sharing_a_line, OPSMITH_CACHE_LINE / stride);
        }
    }
    if (!nbytes) return INT64_MAX;
    if (route->is_product) {
        const int64_t fitting = (int64_t)(STAGED_PRODUCT_NBYTES / nbytes);
        return opsmith_most(opsmith_least(fitting, STAGED_PRODUCT_ROWS), 1);
    }
    if (route->plan->request->op->flags & OPSMITH_ROWS_IN_STEP && !route->across) {
        sharing_a_line = opsmith_most(sharing_a_line, OPSMITH_TILE_ROWS); /* to fill the lanes */
    }
    const int64_t adjacent =
        opsmith_least(sharing_a_line, (int64_t)(ADJACENT_ROWS_NBYTES / nbytes));
    const int64_t least = LEAST_BLOCK_ELEMENTS / (route->across ? 1 : largest_core(route));
    const int64_t fitting = (int64_t)((route->transposes ? 4
                                       : buffers > 1     ? 2
                                                         : 1) *
                                      BUFFER_NBYTES / nbytes);
    return opsmith_most(opsmith_most(fitting, adjacent), opsmith_most(least, 1));
}

/* The most runs that a block should have, for the sake of rows that are staged once for each. */
static int64_t buffered_runs(const opsmith_route *route) {
    double nbytes = 0;
    for (int32_t k = 0; k < route->count; k++) {
        const opsmith_access *access = &route->access[k];
        if (!access->staged || access->step || !stride_of(route, route->cut + 1, k)) continue;
        nbytes += (double)access->core_size * (double)kernel_itemsize(route, k);
    }
    return nbytes ? (int64_t)(BUFFER_NBYTES / nbytes) : INT64_MAX;
}

/* The most items that a block should have, so that the walk can stop soon. */
static int64_t unwatched_items(const opsmith_route *route, int64_t items) {
    if ((double)items * route->item_work <= OPSMITH_BUDGET) return items;
    int64_t least = route->across ? LEAST_UNWATCHED_COLUMNS : LEAST_UNWATCHED_ROWS;
    for (int32_t k = 0; k < route->count; k++) {
        const bool is_shared = !stride_of(route, 0, k);
        if (is_shared && route->access[k].core_size > largest_own_core(route)) {
            least = LEAST_UNWATCHED_LOOKUPS;
        }
    }
    const int64_t most = opsmith_most((int64_t)(OPSMITH_BUDGET / route->item_work), least);
    /* Equal parts of a task's items keep the threads' loads even. */
    return opsmith_divide_up(items, opsmith_divide_up(items, most));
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
        opsmith_access *access = &route->access[k];
        access->pitch = stride_of(route, route->cut + 1, k);
        if (!access->staged) continue;
        const int64_t size = route->streamed >> k & 1 ? OPSMITH_STREAM_HEAD : access->core_size;
        const size_t item = times((size_t)kernel_itemsize(route, k), size);
        const size_t run = times(item, access->step ? route->inner * route->piece : 1);
        if (access->pitch) access->pitch = (int64_t)run;
        access->offset = (int64_t)route->buffer_nbytes;
        route->buffer_nbytes +=
            opsmith_align_up(times(run, access->pitch ? route->runs : 1), OPSMITH_ALIGNMENT);
    }
}

void opsmith_route_divide(opsmith_route *route, int64_t task_count) {
    int64_t items = 1;
    for (int32_t d = 0; d < route->ndim; d++) items *= route->shape[d];
    const int64_t share = task_count > 1 ? opsmith_divide_up(items, task_count) : items;
    const int64_t block =
        route->streamed ? 1 : opsmith_least(buffered_items(route), unwatched_items(route, share));
    const int64_t length = route->shape[route->cut];
    int64_t piece = route->transposes ? opsmith_least(block, TRANSPOSED_RUN_ITEMS) : block;
    if (route->cut) piece = opsmith_most(piece / route->inner, 1);
    /* Whole vectors leave the kernel no tail, and whole cache lines keep threads apart. */
    if (route->across || (piece > LEAST_BLOCK_ELEMENTS / 2 && piece < length)) {
        piece = opsmith_divide_up(piece, PIECE_MULTIPLE) * PIECE_MULTIPLE;
    }
    /* Full tiles come before small tasks, though not before a task for each thread. */
    if (route->plan->request->op->flags & OPSMITH_ROWS_IN_STEP && !route->across &&
        buffered_items(route) == INT64_MAX && !route->streamed) {
        const int64_t threads = opsmith_least(task_count, opsmith_get_num_threads());
        const int64_t tiles = opsmith_divide_up(piece, OPSMITH_TILE_ROWS) * OPSMITH_TILE_ROWS;
        piece = opsmith_most(piece, opsmith_least(tiles, opsmith_divide_up(length, threads)));
    }
    /* A product's bits may depend on how many rows it has, so threads have no say in that. */
    if (route->is_product) piece = buffered_items(route);
    route->piece = opsmith_least(piece, length);
    route->runs = route->shape[route->cut + 1];
    if (route->runs > 1) {
        const bool whole_runs = route->piece == length || route->transposes;
        const int64_t fitting = whole_runs ? block / (route->inner * route->piece) : 1;
        const int64_t most = opsmith_least(fitting, buffered_runs(route));
        route->runs = opsmith_least(route->runs, opsmith_most(most, 1));
    }
    place_buffers(route);
}
