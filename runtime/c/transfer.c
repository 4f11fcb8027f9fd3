/* Strided copies that cast. The casts take contiguous elements, so others pass through buffers. */
#include "transfer.h"

#define BUFFER_NBYTES 8192
#define LEAST_CAST_LINE 32 /* a shorter line isn't worth a call of its own */

void opsmith_box_merge(opsmith_box *box) {
    if (!box->ndim) box->dims[box->ndim++] = (opsmith_span){1, 0, 0};
    opsmith_span *last = box->dims;
    for (int32_t d = 1; d < box->ndim; d++) {
        const opsmith_span span = box->dims[d];
        if (span.to == last->to * last->length && span.from == last->from * last->length) {
            last->length *= span.length;
        } else {
            *++last = span;
        }
    }
    box->ndim = (int32_t)(last - box->dims) + 1;
}

int32_t opsmith_box_source_dim(const opsmith_box *box) {
    int32_t fastest = 0;
    for (int32_t d = 1; d < box->ndim; d++) {
        const int64_t stride = opsmith_magnitude(box->dims[d].from);
        if (stride && stride < opsmith_magnitude(box->dims[fastest].from)) fastest = d;
    }
    return fastest;
}

typedef struct conversion {
    opsmith_box *box; /* its lengths shrink while a part of it is converted */
    opsmith_cast cast;
    int64_t to_size, from_size, buffer_length;
    bool to_aligned, from_aligned;
    bool by_lines; /* the first dimension can be cast where it lies */
    bool transposes;
} conversion;

/* The box with one side replaced by a buffer. False if the other side is as good as that buffer. */
static bool through_buffer(const conversion *job, bool gather, opsmith_box *staged) {
    int64_t stride = gather ? job->from_size : job->to_size;
    bool needed = !(gather ? job->from_aligned : job->to_aligned);
    staged->ndim = 0;
    for (int32_t d = 0; d < job->box->ndim; d++) {
        opsmith_span span = job->box->dims[d];
        *(gather ? &span.to : &span.from) = stride;
        needed |= span.length > 1 && span.to != span.from;
        opsmith_box_add(staged, span);
        stride *= span.length;
    }
    opsmith_box_merge(staged);
    return needed;
}

static __attribute__((noinline)) void convert_block(const conversion *job, int64_t count, char *to,
                                                    const char *from) {
    _Alignas(OPSMITH_ALIGNMENT) char gathered[BUFFER_NBYTES], converted[BUFFER_NBYTES];
    opsmith_box staged;
    if (through_buffer(job, true, &staged)) {
        opsmith_move(&staged, job->from_size, gathered, from);
        from = gathered;
    }
    const bool scatter = through_buffer(job, false, &staged);
    job->cast(count, from, scatter ? converted : to);
    if (scatter) opsmith_move(&staged, job->to_size, to, converted);
}

/* Cutting the longest dimension of a transpose gives square blocks. */
static opsmith_span *dimension_to_cut(const conversion *job) {
    opsmith_span *dims = job->box->dims, *cut = dims;
    for (int32_t d = 1; d < job->box->ndim; d++) {
        if (dims[d].length > (job->transposes ? cut->length : 1)) cut = &dims[d];
    }
    return cut;
}

static int64_t power_of_two_below(int64_t length) {
    return INT64_C(1) << (63 - __builtin_clzll((unsigned long long)length - 1));
}

static void convert(const conversion *job, int64_t count, char *to, const char *from) {
    if (job->by_lines && count == job->box->dims[0].length) {
        job->cast(count, from, to);
    } else if (!job->by_lines && count <= job->buffer_length) {
        convert_block(job, count, to, from);
    } else {
        opsmith_span *cut = dimension_to_cut(job);
        const int64_t length = cut->length, slice = count / length;
        const int64_t piece = job->by_lines     ? 1
                              : job->transposes ? power_of_two_below(length)
                                                : opsmith_most(job->buffer_length / slice, 1);
        for (int64_t i = 0; i < length; i += piece) {
            cut->length = opsmith_least(piece, length - i);
            convert(job, slice * cut->length, to + i * cut->to, from + i * cut->from);
        }
        cut->length = length;
    }
}

void opsmith_transfer(opsmith_box *box, opsmith_dtype to_dtype, char *to, opsmith_dtype from_dtype,
                      const char *from) {
    const int64_t to_size = opsmith_itemsize(to_dtype), from_size = opsmith_itemsize(from_dtype);
    if (to_dtype == from_dtype) {
        opsmith_move(box, to_size, to, from);
        return;
    }
    uintptr_t to_bits = (uintptr_t)to, from_bits = (uintptr_t)from;
    int64_t count = 1;
    for (int32_t d = 0; d < box->ndim; d++) {
        to_bits |= (uintptr_t)box->dims[d].to;
        from_bits |= (uintptr_t)box->dims[d].from;
        count *= box->dims[d].length;
    }
    conversion job = {
        .box = box,
        .cast = opsmith_cast_between(from_dtype, to_dtype),
        .to_size = to_size,
        .from_size = from_size,
        .buffer_length = BUFFER_NBYTES / opsmith_most(to_size, from_size),
        .to_aligned = opsmith_is_aligned(to_bits, to_dtype),
        .from_aligned = opsmith_is_aligned(from_bits, from_dtype),
    };
    const opsmith_span line = box->dims[0];
    job.by_lines = job.to_aligned && job.from_aligned && line.to == to_size &&
                   line.from == from_size && (box->ndim == 1 || line.length >= LEAST_CAST_LINE);
    job.transposes = !job.by_lines && opsmith_box_source_dim(box);
    convert(&job, count, to, from);
}
