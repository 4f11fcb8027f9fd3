/* Runs a kernel over the blocks of a route, on as many threads as they repay. */
#include "allocator.h"
#include "pool.h"
#include "route.h"
#include "transfer.h"

#define STACK_BUFFER_NBYTES 16384

typedef struct walk {
    opsmith_route route;
    int64_t blocks_along[OPSMITH_MAX_DIMS + 2];
    int64_t block_count, task_count;
    atomic_int status; /* whoever sets it also writes `failure` */
    opsmith_failure failure;
} walk;

typedef void (*transfer_function)(opsmith_box *, opsmith_dtype, char *, opsmith_dtype,
                                  const char *);

/* Where a block lies in one operand, and how much of it there is. */
typedef struct window {
    char *data;
    int64_t piece, runs;
} window;

/* One thread's part in a walk. */
typedef struct walker {
    const opsmith_route *route;
    char *buffers;
    opsmith_call call;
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
    const opsmith_lane *lane = &route->lanes[k];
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
    for (int32_t d = 0; d <= route->cut && lane->step; d++) {
        const int64_t length = d < route->cut ? route->shape[d] : block.piece;
        add_span(&box, length, packed, opsmith_route_stride(route, d, k), gather);
        packed *= length;
    }
    if (lane->pitch) {
        const int64_t stride = opsmith_route_stride(route, route->cut + 1, k);
        add_span(&box, block.runs, lane->pitch, stride, gather);
    }
    opsmith_box_merge(&box);
    char *buffer = self->buffers + lane->offset;
    const transfer_function transfer =
        route->kernel_threads ? opsmith_transfer_shared : opsmith_transfer;
    if (gather) transfer(&box, wanted, buffer, stored, block.data);
    else transfer(&box, stored, block.data, wanted, buffer);
}

/* A broadcast input comes round to the same place, and is then in its buffer already. */
static void gather_input(walker *self, int32_t k, window block) {
    window *held = &self->held[k];
    if (held->data == block.data && held->piece >= block.piece && held->runs >= block.runs) return;
    stage(self, k, block, true);
    *held = block;
}

static opsmith_status run_block(walker *self, char *const *origins, int64_t piece, int64_t runs) {
    const opsmith_route *route = self->route;
    const int32_t input_count = route->plan->request->op->input_count;
    for (int32_t k = 0; k < route->count; k++) {
        const opsmith_lane *lane = &route->lanes[k];
        self->data[k] = lane->staged ? self->buffers + lane->offset : origins[k];
        if (lane->staged && k < input_count)
            gather_input(self, k, (window){origins[k], piece, runs});
    }
    self->call.count = route->inner * piece;
    for (int64_t run = 1;; run++) {
        const opsmith_status status = route->loop(&self->call);
        if (status) return status;
        if (run == runs) break;
        for (int32_t k = 0; k < route->count; k++) {
            self->data[k] = (char *)self->data[k] + route->lanes[k].pitch;
        }
    }
    for (int32_t k = input_count; k < route->count; k++) {
        if (route->lanes[k].staged) stage(self, k, (window){origins[k], piece, runs}, false);
    }
    return OPSMITH_OK;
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
            for (int32_t d = cut; d < route->ndim && route->lanes[k].core_size; d++) {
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

static opsmith_status run_share(walker *self, walk *job, opsmith_share *share) {
    if (!share) return run_blocks(self, job, 0, job->block_count);
    opsmith_status status = OPSMITH_OK;
    for (int64_t task; !status && !atomic_load(&job->status) && opsmith_next_task(share, &task);) {
        status = run_blocks(self, job, first_block(job, task), first_block(job, task + 1));
    }
    return status;
}

/* With no share, this thread does everything. */
static void take_part(void *context, opsmith_share *share) {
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
    self.call = (opsmith_call){.data = self.data,
                               .steps = route->steps,
                               .sizes = route->plan->sizes,
                               .parameters = request->parameters,
                               .absent = request->absent,
                               .run_tasks = route->kernel_threads ? opsmith_run_tasks : NULL};
    for (int32_t k = 0; k < route->count; k++) self.held[k].data = NULL;
    const opsmith_status status = run_share(&self, job, share);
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
    else opsmith_run_shared(take_part, job, job->task_count, route->nanoseconds);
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

opsmith_status opsmith_walk(const opsmith_plan *plan) {
    const opsmith_request *request = plan->request;
    if (!has_work(plan)) return OPSMITH_OK;
    int64_t strides[(plan->ndim + 2) * plan->operand_count];
    walk job;
    opsmith_route_find(&job.route, plan, strides);
    const bool paused = opsmith_pause_for(request->host, job.route.nanoseconds);
    opsmith_status status = run_in_tasks(&job, count_tasks(&job.route));
    /* Threads meet failures in any order, so one thread finds the first again. The inputs are
     * intact, because an op that may fail never writes over them. */
    if (status && job.task_count > 1 && request->may_fail) status = run_in_tasks(&job, 1);
    if (paused) request->host->resume(request->host);
    return status ? opsmith_fail_kernel(status, request->op->name, &job.failure) : OPSMITH_OK;
}
