/* Runs a kernel over the blocks of a route, on as many threads as they repay. */
#include <stdlib.h>

#include "allocator.h"
#include "pool.h"
#include "route.h"
#include "rows.h"
#include "transfer.h"

#define STACK_BUFFER_NBYTES 16384
#define LONG_FETCH_ELEMENTS 2048
#define MOST_FETCH_ELEMENTS (1 << 17) /* a reduction's shortest task */

typedef struct walk {
    opsmith_route route;
    int64_t blocks_along[OPSMITH_MAX_DIMS + 2];
    int64_t block_count, task_count;
    atomic_int status; /* whoever sets it also writes `failure` */
    opsmith_failure failure;
    opsmith_watch watch;
} walk;

typedef void (*transfer_function)(opsmith_watch *, opsmith_box *, opsmith_dtype, char *,
                                  opsmith_dtype, const char *);

/* Where a block lies in one operand, and how much of it there is. */
typedef struct window {
    char *data;
    int64_t piece, runs;
} window;

/* One thread's part in a walk. */
typedef struct walker {
    opsmith_call call; /* first, so that `fetch` can find the rest */
    const opsmith_route *route;
    char *buffers;
    void *data[OPSMITH_MAX_OPERANDS];
    window held[OPSMITH_MAX_OPERANDS]; /* what each buffer has in it */
} walker;

static void add_span(opsmith_box *box, int64_t length, int64_t packed, int64_t stride,
                     bool gather) {
    opsmith_box_add(box,
                    (opsmith_span){length, gather ? packed : stride, gather ? stride : packed});
}

static void stage(const walker *self, int32_t k, window block, bool gather) {
    const opsmith_route *route = self->route;
    const opsmith_access *access = &route->access[k];
    const opsmith_bound *bound = &route->plan->operands[k];
    const opsmith_dtype stored = bound->array.dtype;
    const opsmith_dtype wanted = route->plan->request->kernel->operands[k];
    opsmith_box box;
    box.ndim = 0;
    int64_t packed = opsmith_itemsize(wanted);
    for (int32_t d = bound->array.ndim - 1; d >= 0 && bound->core; d--) {
        if (!(bound->core >> d & 1)) continue;
        add_span(&box, bound->array.shape[d], packed, bound->array.strides[d], gather);
        packed *= bound->array.shape[d];
    }
    for (int32_t d = 0; d <= route->cut && access->step; d++) {
        const int64_t length = d < route->cut ? route->shape[d] : block.piece;
        add_span(&box, length, packed, opsmith_route_stride(route, d, k), gather);
        packed *= length;
    }
    if (access->pitch) {
        const int64_t stride = opsmith_route_stride(route, route->cut + 1, k);
        add_span(&box, block.runs, access->pitch, stride, gather);
    }
    opsmith_box_merge(&box);
    char *buffer = self->buffers + access->offset;
    const transfer_function transfer =
        route->kernel_threads ? opsmith_transfer_parallel : opsmith_transfer_watched;
    if (gather) transfer(self->call.watch, &box, wanted, buffer, stored, block.data);
    else transfer(self->call.watch, &box, stored, block.data, wanted, buffer);
}

/* A broadcast input comes round to the same place, and is then in its buffer already. */
static void gather_input(walker *self, int32_t k, window block) {
    const opsmith_route *route = self->route;
    window *held = &self->held[k];
    if (!route->access[k].step) block.piece = 1;
    if (held->data == block.data && held->piece >= block.piece && held->runs >= block.runs) return;
    *held = block;
    if (route->streamed >> k & 1) {
        opsmith_gather_part(route->plan, k, block.data, 0, OPSMITH_STREAM_HEAD, self->data[k]);
    } else {
        stage(self, k, block, true);
    }
}

/* A row that transposes is fetched far ahead, so that its cache lines are used in full. */
static int64_t fetch_length(const opsmith_route *route, int32_t k, int64_t wanted) {
    if (wanted < LONG_FETCH_ELEMENTS || !opsmith_row_transposes(route->plan, k)) return wanted;
    const int64_t nbytes = OPSMITH_STREAM_NBYTES / __builtin_popcountll(route->streamed);
    const int64_t fitting = nbytes / opsmith_itemsize(route->plan->request->kernel->operands[k]);
    return opsmith_most(opsmith_least(fitting, MOST_FETCH_ELEMENTS) / wanted, 1) * wanted;
}

/* A window is aligned by hand. glibc's aligned_alloc often can't reuse the block that the last task
 * freed, and a thread then comes to hold several. */
static char *start_of(const opsmith_window *window) {
    return (char *)window->block + (-(uintptr_t)window->block & (OPSMITH_ALIGNMENT - 1));
}

static const void *fetch(const opsmith_call *call, int32_t k, int64_t begin, int64_t end,
                         opsmith_window *into) {
    const walker *self = (const walker *)call;
    const opsmith_route *route = self->route;
    const int64_t size = route->access[k].core_size, margin = OPSMITH_STREAM_MARGIN;
    /* A loop may run on past its row, with loads that test their index. */
    begin = opsmith_most(opsmith_least(begin, size), 0);
    end = opsmith_most(opsmith_least(end, size), begin);
    const int64_t first = opsmith_most(begin - margin, 0), last = opsmith_least(end + margin, size);
    if (last <= OPSMITH_STREAM_HEAD) return self->data[k];
    const int64_t itemsize = opsmith_itemsize(route->plan->request->kernel->operands[k]);
    if (first < into->begin || last > into->end) {
        const int64_t length = fetch_length(route, k, end - begin) + 2 * margin;
        if (length > into->capacity) {
            free(into->block);
            const size_t nbytes = (size_t)(length * itemsize) + OPSMITH_ALIGNMENT;
            *into = (opsmith_window){malloc(nbytes), length, 0, 0};
            if (!into->block) return NULL;
        }
        into->begin = first;
        into->end = opsmith_least(begin + length - margin, size);
        opsmith_gather_part(route->plan, k, self->held[k].data, first, into->end, start_of(into));
    }
    return (const void *)((uintptr_t)start_of(into) - (uintptr_t)(into->begin * itemsize));
}

static opsmith_status run_block(walker *self, char *const *origins, int64_t piece, int64_t runs) {
    const opsmith_route *route = self->route;
    const int32_t input_count = route->plan->request->op->input_count;
    for (int32_t k = 0; k < route->count; k++) {
        const opsmith_access *access = &route->access[k];
        self->data[k] = access->staged ? self->buffers + access->offset : origins[k];
        if (access->staged && k < input_count)
            gather_input(self, k, (window){origins[k], piece, runs});
    }
    const int32_t first_updated = route->count - opsmith_update_count(route->plan->request->op);
    for (int32_t k = first_updated; k < route->count; k++) {
        if (route->access[k].staged) stage(self, k, (window){origins[k], piece, runs}, true);
    }
    if (opsmith_has_stopped(self->call.watch)) return OPSMITH_INTERRUPTED;
    self->call.count = route->inner * piece;
    for (int64_t run = 1;; run++) {
        const opsmith_status status = route->loop(&self->call);
        if (status) return status;
        if (run == runs) break;
        for (int32_t k = 0; k < route->count; k++) {
            self->data[k] = (char *)self->data[k] + route->access[k].pitch;
        }
    }
    for (int32_t k = input_count; k < route->count; k++) {
        if (route->access[k].staged) stage(self, k, (window){origins[k], piece, runs}, false);
    }
    const double work = (double)(self->call.count * runs) * route->item_work;
    const int64_t spent = work < OPSMITH_BUDGET ? (int64_t)work : OPSMITH_BUDGET;
    return opsmith_spend(&self->call, spent) ? OPSMITH_INTERRUPTED : OPSMITH_OK;
}

static int64_t block_length(const opsmith_route *route, int32_t d) {
    return d == route->cut ? route->piece : d == route->cut + 1 ? route->runs : 1;
}

static opsmith_status run_blocks(walker *self, const walk *job, int64_t first, int64_t end) {
    const opsmith_route *route = self->route;
    const int32_t cut = route->cut;
    int64_t start[OPSMITH_MAX_DIMS + 2]; /* the block's first index in each dimension */
    int64_t rest = first;
    for (int32_t d = cut; d < route->ndim; d++) {
        start[d] = rest ? rest % job->blocks_along[d] * block_length(route, d) : 0;
        if (rest) rest /= job->blocks_along[d];
    }
    for (int64_t block = first; block < end; block++) {
        char *origins[OPSMITH_MAX_OPERANDS];
        for (int32_t k = 0; k < route->count; k++) {
            origins[k] = route->plan->operands[k].array.data;
            for (int32_t d = cut; d < route->ndim && route->access[k].core_size; d++) {
                origins[k] += start[d] * opsmith_route_stride(route, d, k);
            }
        }
        const int64_t piece = opsmith_least(route->piece, route->shape[cut] - start[cut]);
        const int64_t runs = opsmith_least(route->runs, route->shape[cut + 1] - start[cut + 1]);
        const opsmith_status status = run_block(self, origins, piece, runs);
        if (status) return status;
        for (int32_t d = cut; d < route->ndim; d++) {
            if ((start[d] += block_length(route, d)) < route->shape[d]) break;
            start[d] = 0;
        }
    }
    return OPSMITH_OK;
}

static void record_failure(walk *job, opsmith_status status, opsmith_failure failure) {
    int none = OPSMITH_OK;
    if (atomic_compare_exchange_strong(&job->status, &none, (int)status)) job->failure = failure;
}

static int64_t first_block(const walk *job, int64_t task) {
    const int64_t each = job->block_count / job->task_count;
    return task * each + opsmith_least(task, job->block_count % job->task_count);
}

static opsmith_status run_queue(walker *self, walk *job, opsmith_work_queue *queue) {
    if (!queue) return run_blocks(self, job, 0, job->block_count);
    opsmith_status status = OPSMITH_OK;
    for (int64_t task; !status && !atomic_load(&job->status) && opsmith_next_task(queue, &task);) {
        status = run_blocks(self, job, first_block(job, task), first_block(job, task + 1));
    }
    return status;
}

/* With no queue, this thread does everything. */
static void take_part(void *context, opsmith_work_queue *queue) {
    walk *job = context;
    const opsmith_route *route = &job->route;
    const opsmith_request *request = route->plan->request;
    _Alignas(OPSMITH_ALIGNMENT) char on_stack[STACK_BUFFER_NBYTES];
    const size_t nbytes = route->buffer_nbytes;
    walker self;
    self.route = route;
    self.buffers = nbytes <= sizeof on_stack ? on_stack : opsmith_allocate(nbytes);
    if (!self.buffers) {
        const opsmith_failure failure = {
            "out of memory", "can't allocate %lld bytes for its rows", {(long long)nbytes}};
        record_failure(job, OPSMITH_MEMORY_ERROR, failure);
        return;
    }
    opsmith_call_init(&self.call, &job->watch, self.data);
    self.call.steps = route->steps;
    self.call.sizes = route->plan->sizes;
    self.call.parameters = request->parameters;
    self.call.absent = request->absent;
    self.call.streamed = route->streamed;
    self.call.fetch = fetch;
    if (route->kernel_threads) {
        self.call.run_tasks = opsmith_run_tasks;
        self.call.thread_count = opsmith_get_num_threads();
        self.call.run_tasks_v1 = opsmith_run_tasks_v1;
    }
    for (int32_t k = 0; k < route->count; k++) self.held[k].data = NULL;
    const opsmith_status status = run_queue(&self, job, queue);
    if (status) record_failure(job, status, self.call.failure);
    if (self.buffers != on_stack) opsmith_deallocate(self.buffers, nbytes);
}

static opsmith_status run_in_tasks(walk *job, int64_t task_count) {
    opsmith_route *route = &job->route;
    opsmith_route_divide(route, task_count);
    job->block_count = 1;
    for (int32_t d = route->cut; d < route->ndim; d++) {
        const int64_t length = block_length(route, d);
        job->blocks_along[d] =
            length == route->shape[d] ? 1 : opsmith_divide_up(route->shape[d], length);
        job->block_count *= job->blocks_along[d];
    }
    job->task_count = opsmith_least(task_count, job->block_count);
    atomic_init(&job->status, OPSMITH_OK);
    if (job->task_count == 1) take_part(job, NULL);
    else opsmith_run_parallel(&job->watch, take_part, job, job->task_count, route->nanoseconds);
    return (opsmith_status)atomic_load(&job->status);
}

static int64_t count_tasks(const opsmith_route *route) {
    if (route->kernel_threads) return 1;
    /* Narrow strips of columns would waste the prefetcher. */
    if (route->across) return opsmith_threads_for(route->nanoseconds);
    return opsmith_tasks_for(route->nanoseconds);
}

/* Empty rows take no memory, so there may be far too many of them to visit for nothing. */
static bool has_work(const opsmith_plan *plan) {
    for (int32_t d = 0; d < plan->ndim; d++) {
        if (!plan->shape[d]) return false;
    }
    for (int32_t k = plan->request->op->input_count; k < plan->operand_count; k++) {
        if (opsmith_array_size(&plan->operands[k].array)) return true;
    }
    return plan->request->may_fail;
}

static opsmith_status run_route(walk *job) {
    const opsmith_request *request = job->route.plan->request;
    opsmith_watch_begin(&job->watch, request->host, job->route.nanoseconds);
    opsmith_status status = run_in_tasks(job, count_tasks(&job->route));
    /* Threads meet failures in any order, so one thread finds the first again. The inputs are
     * intact, because an op that may fail never writes over them, unless it updates them. */
    const bool can_repeat = request->may_fail && !opsmith_update_count(request->op);
    if (status && job->task_count > 1 && can_repeat && !opsmith_has_stopped(&job->watch)) {
        status = run_in_tasks(job, 1);
    }
    return opsmith_watch_end_kernel(&job->watch, status, request->op, &job->failure);
}

opsmith_status opsmith_walk(opsmith_plan *plan) {
    if (!has_work(plan)) return OPSMITH_OK;
    int64_t strides[(plan->ndim + 2) * plan->operand_count];
    walk job;
    opsmith_route_find(&job.route, plan, strides);
    opsmith_tensor *copies[OPSMITH_MAX_OPERANDS];
    int32_t copy_count = 0;
    opsmith_status status = OPSMITH_OK;
    while (job.route.recopied) {
        const int32_t k = __builtin_ctzll(job.route.recopied);
        opsmith_tensor *copy = NULL;
        status = opsmith_copy_rows(plan, k, &copy);
        copies[copy_count++] = copy;
        if (status) break;
        plan->operands[k].array = copy->array;
        opsmith_route_find(&job.route, plan, strides);
    }
    status = status ? opsmith_fail_in(status, plan->request->op->name) : run_route(&job);
    while (copy_count) opsmith_tensor_release(copies[--copy_count]);
    return status;
}
