/* Copying one array into another, with broadcasting, casts, overlap and threads. */
#include <string.h>

#include "pool.h"
#include "transfer.h"

#define NANOSECONDS_PER_BYTE 0.01
#define NANOSECONDS_PER_STRIDED_ELEMENT 0.3
/* The most that is copied with no chance to stop. It is this large because memcpy bypasses the
 * cache only for large blocks. */
#define UNWATCHED_ELEMENTS (1 << 24)

void opsmith_transfer_watched(opsmith_watch *watch, opsmith_box *box, opsmith_dtype to_dtype,
                              char *to, opsmith_dtype from_dtype, const char *from) {
    opsmith_span *longest = box->dims;
    int64_t count = 1;
    for (int32_t d = 0; d < box->ndim; d++) {
        count *= box->dims[d].length;
        if (box->dims[d].length >= longest->length) longest = &box->dims[d];
    }
    if (count <= UNWATCHED_ELEMENTS) {
        opsmith_transfer(box, to_dtype, to, from_dtype, from);
        return;
    }
    const int64_t length = longest->length, half = opsmith_divide_up(length, 2);
    for (int64_t first = 0; first < length && !opsmith_should_stop(watch); first += half) {
        longest->length = opsmith_least(half, length - first);
        opsmith_transfer_watched(watch, box, to_dtype, to + first * longest->to, from_dtype,
                                 from + first * longest->from);
    }
    longest->length = length;
}

typedef struct copy_job {
    opsmith_watch *watch;
    const opsmith_box *box;
    opsmith_dtype to_dtype, from_dtype;
    char *to;
    const char *from;
    int32_t cut;   /* the dimension that the tasks divide */
    int64_t piece; /* how much of it each has */
} copy_job;

static void copy_piece(void *context, int64_t index) {
    const copy_job *job = context;
    if (opsmith_should_stop(job->watch)) return;
    opsmith_box box;
    box.ndim = job->box->ndim;
    memcpy(box.dims, job->box->dims, (size_t)box.ndim * sizeof *box.dims);
    opsmith_span *cut = &box.dims[job->cut];
    const int64_t first = index * job->piece;
    cut->length = opsmith_least(job->piece, cut->length - first);
    opsmith_transfer_watched(job->watch, &box, job->to_dtype, job->to + first * cut->to,
                             job->from_dtype, job->from + first * cut->from);
}

static double estimate(const opsmith_box *box, opsmith_dtype to_dtype, opsmith_dtype from_dtype) {
    const int64_t to_size = opsmith_itemsize(to_dtype), from_size = opsmith_itemsize(from_dtype);
    const opsmith_span line = box->dims[0];
    const bool strided = line.to != to_size || (line.from && line.from != from_size);
    double nanoseconds = (double)(to_size + from_size) * NANOSECONDS_PER_BYTE +
                         (strided ? NANOSECONDS_PER_STRIDED_ELEMENT : 0);
    for (int32_t d = 0; d < box->ndim; d++) nanoseconds *= (double)box->dims[d].length;
    return nanoseconds;
}

/* Cuts the slowest dimension that has enough indices, or failing that the longest. */
void opsmith_transfer_parallel(opsmith_watch *watch, opsmith_box *box, opsmith_dtype to_dtype,
                               char *to, opsmith_dtype from_dtype, const char *from) {
    const double nanoseconds = estimate(box, to_dtype, from_dtype);
    const int64_t tasks = opsmith_tasks_for(nanoseconds);
    if (tasks == 1) {
        opsmith_transfer_watched(watch, box, to_dtype, to, from_dtype, from);
        return;
    }
    copy_job job = {watch, box, to_dtype, from_dtype, to, from, 0, 0};
    for (int32_t d = 1; d < box->ndim; d++) {
        if (box->dims[d].length >= opsmith_least(tasks, box->dims[job.cut].length)) job.cut = d;
    }
    const int64_t length = box->dims[job.cut].length;
    job.piece = opsmith_divide_up(length, tasks);
    if (job.piece > OPSMITH_CACHE_LINE) job.piece += -job.piece & (OPSMITH_CACHE_LINE - 1);
    const int64_t count = opsmith_divide_up(length, job.piece);
    opsmith_run_timed_tasks(watch, copy_piece, &job, count, nanoseconds);
}

/* The arrays are not empty, and don't overlap. */
static opsmith_status copy_apart(opsmith_host *host, const opsmith_array *to,
                                 const opsmith_array *from) {
    int64_t strides[OPSMITH_MAX_DIMS];
    opsmith_broadcast_strides(from, to->ndim, to->shape, strides);
    opsmith_box box;
    box.ndim = 0;
    for (int32_t d = to->ndim - 1; d >= 0; d--) {
        opsmith_box_add(&box, (opsmith_span){to->shape[d], to->strides[d], strides[d]});
    }
    opsmith_box_merge(&box);
    opsmith_watch watch;
    opsmith_watch_begin(&watch, host, estimate(&box, to->dtype, from->dtype));
    opsmith_transfer_parallel(&watch, &box, to->dtype, to->data, from->dtype, from->data);
    return opsmith_watch_end(&watch);
}

opsmith_status opsmith_tensor_like(const opsmith_array *array, opsmith_dtype dtype,
                                   opsmith_tensor **result) {
    int64_t nbytes, strides[OPSMITH_MAX_DIMS];
    const opsmith_status status = opsmith_check_shape(dtype, array->ndim, array->shape, &nbytes);
    if (status) return status;
    opsmith_strides_like(array, dtype, strides);
    *result = opsmith_tensor_allocate(dtype, array->ndim, array->shape, strides, nbytes);
    return *result ? OPSMITH_OK : OPSMITH_MEMORY_ERROR;
}

/* A memmove in pieces, in the order that overwrites only what has been read. */
static opsmith_status shift_bytes(opsmith_host *host, char *to, const char *from, int64_t nbytes) {
    opsmith_watch watch;
    opsmith_watch_begin(&watch, host, 2 * NANOSECONDS_PER_BYTE * (double)nbytes);
    for (int64_t done = 0; done < nbytes && !(done && opsmith_should_stop(&watch));) {
        const int64_t piece = opsmith_least(UNWATCHED_ELEMENTS, nbytes - done);
        const int64_t offset = to < from ? done : nbytes - done - piece;
        memmove(to + offset, from + offset, (size_t)piece);
        done += piece;
    }
    return opsmith_watch_end(&watch);
}

static opsmith_status copy_overlapping(opsmith_host *host, const opsmith_array *to,
                                       const opsmith_array *from) {
    if (to->dtype == from->dtype && opsmith_same_elements(to, from)) return OPSMITH_OK;
    if (to->dtype == from->dtype && opsmith_same_shape(to, from) &&
        opsmith_array_is_contiguous(to) && opsmith_array_is_contiguous(from)) {
        const int64_t nbytes = opsmith_array_size(to) * opsmith_itemsize(to->dtype);
        return shift_bytes(host, to->data, from->data, nbytes);
    }
    opsmith_tensor *saved = NULL;
    opsmith_status status = opsmith_tensor_like(from, from->dtype, &saved);
    if (status) return status;
    status = copy_apart(host, &saved->array, from);
    if (!status) status = copy_apart(host, to, &saved->array);
    opsmith_tensor_release(saved);
    return status;
}

opsmith_status opsmith_host_copy(opsmith_host *host, const opsmith_array *to,
                                 const opsmith_array *from) {
    const opsmith_status status = opsmith_check_writable(to, "the destination");
    if (status) return status;
    opsmith_array source = *from;
    while (source.ndim > to->ndim && source.shape[0] == 1) { /* as NumPy's assignment allows */
        source.ndim--;
        source.shape++;
        source.strides++;
    }
    int64_t strides[OPSMITH_MAX_DIMS];
    if (!opsmith_broadcast_strides(&source, to->ndim, to->shape, strides)) {
        return opsmith_fail(OPSMITH_VALUE_ERROR, "can't broadcast shape %s to %s",
                            opsmith_shape_text(from->ndim, from->shape).text,
                            opsmith_shape_text(to->ndim, to->shape).text);
    }
    if (opsmith_may_overlap(to, &source)) return copy_overlapping(host, to, &source);
    return opsmith_array_size(to) ? copy_apart(host, to, &source) : OPSMITH_OK;
}

opsmith_status opsmith_array_copy(const opsmith_array *to, const opsmith_array *from) {
    return opsmith_host_copy(NULL, to, from);
}

opsmith_status opsmith_tensor_copy_of(const opsmith_array *from, opsmith_dtype dtype,
                                      opsmith_tensor **result) {
    const opsmith_status status = opsmith_tensor_empty(dtype, from->ndim, from->shape, result);
    if (!status && opsmith_array_size(from)) copy_apart(NULL, &(*result)->array, from);
    return status;
}
