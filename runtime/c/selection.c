/* Gathers and scatters. As in move.c, the inline functions are expanded for common item sizes. */
#include "selection.h"

#include <string.h>

#include "transfer.h"

#define EXPANDED static inline __attribute__((always_inline))
#define NANOSECONDS_PER_ELEMENT 1.0
#define PREFETCH_INDICES 64
#define CACHED_NBYTES (8 << 20) /* a gather from less than this gains nothing by prefetching */
#define SHORT_LINE 16           /* a slice below this length isn't worth a call of opsmith_move */
#define WORD_BITS 64
#define PIECE_ELEMENTS (1 << 20)

/* ---- Loops over outer dimensions ---- */

/* Positions `begin` to `end` of some lines, of which the first starts at `to` and at `from`. */
typedef struct piece {
    opsmith_span lines;
    int64_t begin, end;
    char *to;
    const char *from;
} piece;

typedef opsmith_status (*piece_task)(void *job, const piece *part);

typedef struct line_walk {
    piece_task task;
    void *job;
    const opsmith_span *outer; /* from the fastest to the slowest */
    int64_t length;            /* of a line */
    int64_t most_positions;    /* in one piece */
} line_walk;

typedef struct progress {
    opsmith_watch watch;
    int64_t positions; /* done since the watch was last asked */
} progress;

static opsmith_status run_piece(const line_walk *walk, progress *done, const piece *part) {
    if (done->positions >= walk->most_positions) {
        if (opsmith_should_stop(&done->watch)) return OPSMITH_INTERRUPTED;
        done->positions = 0;
    }
    done->positions += part->lines.length * (part->end - part->begin);
    return walk->task(walk->job, part);
}

static opsmith_status walk_lines(const line_walk *walk, progress *done, int32_t ndim, char *to,
                                 const char *from) {
    const opsmith_span outer = ndim ? walk->outer[ndim - 1] : (opsmith_span){1, 0, 0};
    const int64_t step = ndim > 1 ? 1 : opsmith_divide_up(walk->most_positions, walk->length);
    opsmith_status status = OPSMITH_OK;
    for (int64_t j = 0; j < outer.length && !status; j += step) {
        piece part = {outer, 0, 0, to + j * outer.to, from + j * outer.from};
        if (ndim > 1) {
            status = walk_lines(walk, done, ndim - 1, part.to, part.from);
            continue;
        }
        part.lines.length = opsmith_least(step, outer.length - j);
        for (; part.begin < walk->length && !status; part.begin = part.end) {
            part.end += opsmith_least(walk->most_positions, walk->length - part.begin);
            status = run_piece(walk, done, &part);
        }
    }
    return status;
}

static opsmith_status run_walk(opsmith_host *host, const line_walk *walk, int32_t ndim,
                               int64_t elements, char *to, const char *from) {
    progress done = {.positions = 0};
    opsmith_watch_begin(&done.watch, host, NANOSECONDS_PER_ELEMENT * (double)elements);
    const opsmith_status status = walk_lines(walk, &done, ndim, to, from);
    return opsmith_watch_end(&done.watch) ? OPSMITH_INTERRUPTED : status;
}

/* Dimensions `first` to `end` of two arrays that aren't empty, in the memory order of `to`. */
static void box_between(const opsmith_array *to, const opsmith_array *from, int32_t first,
                        int32_t end, opsmith_box *box) {
    box->ndim = 0;
    for (int32_t d = end - 1; d >= first; d--) {
        opsmith_box_add(box, (opsmith_span){to->shape[d], to->strides[d], from->strides[d]});
    }
    opsmith_box_merge(box);
}

/* ---- Indices ---- */

typedef struct index_job {
    const char *indices;
    int64_t index_stride;
    opsmith_span axis; /* its length is that of x */
    int32_t axis_number;
    bool prefetches;
    opsmith_box slice; /* what one index selects */
    int64_t width;     /* the bytes of each of the slice's items */
} index_job;

EXPANDED int64_t index_at(const char *indices, int64_t stride, int64_t position) {
    int64_t index;
    memcpy(&index, indices + position * stride, sizeof index);
    return index;
}

static __attribute__((cold)) opsmith_status refuse_index(const index_job *job, int64_t index) {
    return opsmith_fail(OPSMITH_INDEX_ERROR,
                        "index %lld is out of range for axis %d of length %lld", (long long)index,
                        job->axis_number, (long long)job->axis.length);
}

typedef enum slice_kind { ONE_ITEM, ONE_SHORT_LINE, ANY_BOX } slice_kind;

EXPANDED opsmith_status move_indexed(bool scatters, bool prefetches, slice_kind kind, size_t width,
                                     const index_job *job, const piece *part) {
    /* Copies, because for all the compiler knows, storing an element could change the originals. */
    const opsmith_span axis = job->axis, line = job->slice.dims[0], lines = part->lines;
    const char *const indices = job->indices;
    const int64_t index_stride = job->index_stride, begin = part->begin, end = part->end;
    for (int64_t j = 0; j < lines.length; j++) {
        char *const to = part->to + j * lines.to;
        const char *const from = part->from + j * lines.from;
#pragma GCC unroll 4
        for (int64_t i = begin; i < end; i++) {
            if (prefetches && i + PREFETCH_INDICES < end) {
                /* Unsigned arithmetic, since this index has not been checked yet. */
                const uintptr_t later = index_at(indices, index_stride, i + PREFETCH_INDICES);
                __builtin_prefetch((const void *)((uintptr_t)from + later * (uintptr_t)axis.from));
            }
            int64_t index = index_at(indices, index_stride, i);
            if (__builtin_expect((uint64_t)index >= (uint64_t)axis.length, 0)) {
                if (index < -axis.length || index >= axis.length) return refuse_index(job, index);
                index += axis.length;
            }
            char *const target = to + (scatters ? index : i) * axis.to;
            const char *const source = from + (scatters ? i : index) * axis.from;
            if (kind == ONE_ITEM) memcpy(target, source, width);
            if (kind == ANY_BOX) opsmith_move(&job->slice, (int64_t)width, target, source);
            for (int64_t k = 0; kind == ONE_SHORT_LINE && k < line.length; k++) {
                memcpy(target + k * line.to, source + k * line.from, width);
            }
        }
    }
    return OPSMITH_OK;
}

#define INDEX_TASKS(name, kind, nbytes)                                                            \
    static opsmith_status gather_##name(void *context, const piece *part) {                        \
        const index_job *job = context;                                                            \
        return job->prefetches ? move_indexed(false, true, kind, nbytes, job, part)                \
                               : move_indexed(false, false, kind, nbytes, job, part);              \
    }                                                                                              \
    static opsmith_status scatter_##name(void *context, const piece *part) {                       \
        const index_job *job = context;                                                            \
        return move_indexed(true, false, kind, nbytes, job, part);                                 \
    }

INDEX_TASKS(1, ONE_ITEM, 1)
INDEX_TASKS(2, ONE_ITEM, 2)
INDEX_TASKS(4, ONE_ITEM, 4)
INDEX_TASKS(8, ONE_ITEM, 8)
INDEX_TASKS(16, ONE_ITEM, 16)
INDEX_TASKS(32, ONE_ITEM, 32)
INDEX_TASKS(run, ONE_ITEM, (size_t)job->width)
INDEX_TASKS(line_4, ONE_SHORT_LINE, 4)
INDEX_TASKS(line_8, ONE_SHORT_LINE, 8)
INDEX_TASKS(box, ANY_BOX, (size_t)job->width)

/* A slice that is contiguous on both sides becomes one wide item. */
static piece_task choose_index_task(bool scatters, index_job *job) {
#define TASK(name) (scatters ? scatter_##name : gather_##name)
    const opsmith_span line = job->slice.dims[0];
    if (job->slice.ndim > 1) return TASK(box);
    if (line.length > 1 && (line.to != job->width || line.from != job->width)) {
        if (line.length >= SHORT_LINE) return TASK(box);
        return job->width == 4 ? TASK(line_4) : job->width == 8 ? TASK(line_8) : TASK(box);
    }
    switch (job->width *= line.length) {
    case 1: return TASK(1);
    case 2: return TASK(2);
    case 4: return TASK(4);
    case 8: return TASK(8);
    case 16: return TASK(16);
    case 32: return TASK(32);
    default: return TASK(run);
    }
#undef TASK
}

static opsmith_status check_indexed(const opsmith_array *x, int32_t axis,
                                    const opsmith_array *indices, const opsmith_array *values) {
    bool fits = axis >= 0 && axis < x->ndim && indices->dtype == OPSMITH_INT64 &&
                indices->ndim == 1 && values->dtype == x->dtype && values->ndim == x->ndim;
    for (int32_t d = 0; fits && d < x->ndim; d++) {
        fits = values->shape[d] == (d == axis ? indices->shape[0] : x->shape[d]);
    }
    if (fits) return OPSMITH_OK;
    return opsmith_fail(OPSMITH_VALUE_ERROR, "the indices and values don't fit axis %d of shape %s",
                        axis, opsmith_shape_text(x->ndim, x->shape).text);
}

static opsmith_status run_indexed(opsmith_host *host, bool scatters, const opsmith_array *x,
                                  int32_t axis, const opsmith_array *indices,
                                  const opsmith_array *values) {
    const opsmith_array *to = scatters ? x : values, *from = scatters ? values : x;
    const int64_t count = indices->shape[0], elements = opsmith_array_size(values);
    if (!elements) return OPSMITH_OK;
    const double reach = (double)x->shape[axis] * (double)opsmith_magnitude(x->strides[axis]);
    index_job job; /* no initializer, which would clear the whole box */
    job.indices = indices->data;
    job.index_stride = indices->strides[0];
    job.axis = (opsmith_span){x->shape[axis], to->strides[axis], from->strides[axis]};
    job.axis_number = axis;
    job.prefetches = reach >= CACHED_NBYTES;
    job.width = opsmith_itemsize(x->dtype);
    if (!x->shape[axis]) return refuse_index(&job, index_at(job.indices, 0, 0));
    opsmith_box outer;
    box_between(to, from, 0, axis, &outer);
    box_between(to, from, axis + 1, x->ndim, &job.slice);
    int64_t most = PIECE_ELEMENTS;
    for (int32_t d = axis + 1; d < x->ndim; d++) most = opsmith_divide_up(most, x->shape[d]);
    const line_walk walk = {choose_index_task(scatters, &job), &job, outer.dims, count, most};
    return run_walk(host, &walk, outer.ndim, elements, to->data, from->data);
}

opsmith_status opsmith_gather(opsmith_host *host, const opsmith_array *x, int32_t axis,
                              const opsmith_array *indices, const opsmith_array *values) {
    opsmith_status status = check_indexed(x, axis, indices, values);
    if (status || (status = opsmith_check_writable(values, "the result"))) return status;
    return run_indexed(host, false, x, axis, indices, values);
}

/* ---- What a scatter reads ---- */

typedef struct scatter_inputs {
    const opsmith_array *arrays[2];
    opsmith_tensor *copies[2];
} scatter_inputs;

/* Replaces each array that writing to `x` could change by a copy. Release those even on failure. */
static opsmith_status detach_inputs(opsmith_host *host, const opsmith_array *x,
                                    scatter_inputs *inputs) {
    if (x->readonly) return opsmith_fail(OPSMITH_VALUE_ERROR, "the destination is read-only");
    for (int k = 0; k < 2; k++) {
        const opsmith_array *array = inputs->arrays[k];
        if (!opsmith_may_overlap(x, array)) continue;
        opsmith_status status = opsmith_tensor_like(array, array->dtype, &inputs->copies[k]);
        if (status) return status;
        inputs->arrays[k] = &inputs->copies[k]->array;
        if ((status = opsmith_host_copy(host, inputs->arrays[k], array))) return status;
    }
    return OPSMITH_OK;
}

static opsmith_status release_inputs(scatter_inputs *inputs, opsmith_status status) {
    for (int k = 0; k < 2; k++) opsmith_tensor_release(inputs->copies[k]);
    return status;
}

opsmith_status opsmith_scatter(opsmith_host *host, const opsmith_array *x, int32_t axis,
                               const opsmith_array *indices, const opsmith_array *values) {
    scatter_inputs inputs = {{indices, values}, {NULL, NULL}};
    opsmith_status status = check_indexed(x, axis, indices, values);
    if (!status) status = detach_inputs(host, x, &inputs);
    if (!status) status = run_indexed(host, true, x, axis, inputs.arrays[0], inputs.arrays[1]);
    return release_inputs(&inputs, status);
}

/* ---- Masks ---- */

typedef struct mask_job {
    opsmith_span line; /* `from` is the mask's stride */
    const char *values;
    bool is_one_value;
    int64_t value_stride;
    int64_t used, count; /* of the values; another thread may change the mask after it is counted */
} mask_job;

/* Bit k says whether flag k is nonzero. Looping over set bits spares a hard branch per element. */
EXPANDED uint64_t pack_flags(const char *flags, int64_t stride, int64_t count) {
    uint64_t bits = 0;
    int64_t k = 0;
    for (uint64_t eight; stride == 1 && k + 8 <= count; k += 8) {
        const uint64_t low_bits = UINT64_C(0x7f7f7f7f7f7f7f7f);
        memcpy(&eight, flags + k, sizeof eight);
        const uint64_t top_bits = (((eight & low_bits) + low_bits) | eight) & ~low_bits;
        /* The product has the top bit of byte b at bit 56 + b. */
        bits |= top_bits * UINT64_C(0x0002040810204081) >> 56 << k;
    }
    for (; k < count; k++) bits |= (uint64_t)(flags[k * stride] != 0) << k;
    return bits;
}

EXPANDED void move_masked(bool is_one_value, size_t size, mask_job *job, const piece *part, char *x,
                          const char *mask) {
    const opsmith_span line = job->line;
    const char *const values = job->values;
    const int64_t value_stride = job->value_stride, count = job->count, end = part->end;
    const int64_t item = (int64_t)size;
    int64_t used = job->used;
    char value[16];
    if (is_one_value) memcpy(value, values, size);
    const opsmith_masked_fill fill = is_one_value ? opsmith_masked_fill_for(size) : NULL;
    const bool is_dense = line.from == 1 && line.to == item && (uintptr_t)x % size == 0;
    if (fill && is_dense && end - part->begin >= WORD_BITS) {
        fill(end - part->begin, (const uint8_t *)mask + part->begin, value, x + part->begin * item);
        return;
    }
    for (int64_t i = part->begin; i < end; i += WORD_BITS) {
        const char *const flags = mask + i * line.from;
        char *const first = x + i * line.to;
        uint64_t bits = end - i >= WORD_BITS ? pack_flags(flags, line.from, WORD_BITS)
                                             : pack_flags(flags, line.from, end - i);
        const bool is_run = bits == UINT64_MAX && line.to == item;
        if (is_run && is_one_value) {
            for (int k = 0; k < WORD_BITS; k++) memcpy(first + k * item, value, size);
        } else if (is_run && value_stride == item && count - used >= WORD_BITS) {
            memcpy(first, values + used * item, WORD_BITS * size);
            used += WORD_BITS;
        } else {
            for (; bits && (is_one_value || used < count); bits &= bits - 1) {
                memcpy(first + __builtin_ctzll(bits) * line.to,
                       is_one_value ? value : values + used++ * value_stride, size);
            }
        }
    }
    job->used = used;
}

#define MASK_TASK(size)                                                                            \
    static opsmith_status masked_##size(void *context, const piece *part) {                        \
        mask_job *job = context;                                                                   \
        for (int64_t j = 0; j < part->lines.length; j++) {                                         \
            char *const x = part->to + j * part->lines.to;                                         \
            const char *const mask = part->from + j * part->lines.from;                            \
            if (job->is_one_value) move_masked(true, size, job, part, x, mask);                    \
            else move_masked(false, size, job, part, x, mask);                                     \
        }                                                                                          \
        return OPSMITH_OK;                                                                         \
    }

MASK_TASK(1)
MASK_TASK(2)
MASK_TASK(4)
MASK_TASK(8)
MASK_TASK(16)

/* One value may go to the places in any order, so it takes that of memory, along a long line. */
static void order_for_masking(const opsmith_array *x, const opsmith_array *mask, bool is_one_value,
                              opsmith_box *box) {
    if (!is_one_value) {
        box->ndim = 0;
        for (int32_t d = x->ndim - 1; d >= 0; d--) {
            const opsmith_span span = {x->shape[d], x->strides[d], mask->strides[d]};
            if (span.length > 1) box->dims[box->ndim++] = span;
        }
        opsmith_box_merge(box);
        return;
    }
    box_between(x, mask, 0, x->ndim, box);
    const opsmith_span line = box->dims[0];
    if (box->ndim > 1 && line.length < SHORT_LINE / 2 && line.length < box->dims[1].length) {
        box->dims[0] = box->dims[1];
        box->dims[1] = line;
    }
}

static opsmith_status run_masked(opsmith_host *host, const opsmith_array *x,
                                 const opsmith_array *mask, const opsmith_array *values) {
    static const piece_task by_size[] = {masked_1, masked_2, masked_4, masked_8, masked_16};
    const int64_t elements = opsmith_array_size(x);
    if (!elements) return OPSMITH_OK;
    const bool is_one_value = values->ndim == 0;
    opsmith_box box;
    order_for_masking(x, mask, is_one_value, &box);
    mask_job job = {.line = box.dims[0], .values = values->data, .is_one_value = is_one_value};
    if (!is_one_value) {
        job.value_stride = values->strides[0];
        job.count = values->shape[0];
    }
    const piece_task task = by_size[__builtin_ctzll((uint64_t)opsmith_itemsize(x->dtype))];
    const line_walk walk = {task, &job, box.dims + 1, job.line.length, PIECE_ELEMENTS};
    return run_walk(host, &walk, box.ndim - 1, elements, x->data, mask->data);
}

opsmith_status opsmith_scatter_masked(opsmith_host *host, const opsmith_array *x,
                                      const opsmith_array *mask, const opsmith_array *values) {
    if (mask->dtype != OPSMITH_BOOL || !opsmith_same_shape(x, mask) || values->dtype != x->dtype ||
        values->ndim > 1) {
        return opsmith_fail(OPSMITH_VALUE_ERROR, "the mask and values don't fit shape %s",
                            opsmith_shape_text(x->ndim, x->shape).text);
    }
    scatter_inputs inputs = {{mask, values}, {NULL, NULL}};
    opsmith_status status = detach_inputs(host, x, &inputs);
    if (!status) status = run_masked(host, x, inputs.arrays[0], inputs.arrays[1]);
    return release_inputs(&inputs, status);
}
