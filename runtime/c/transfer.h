/* Copying a box of elements between two layouts that don't overlap. */
#ifndef OPSMITH_TRANSFER_H
#define OPSMITH_TRANSFER_H

#include "layout.h"
#include "watch.h"

/* One dimension of the box, with its stride on each side. */
typedef struct opsmith_span {
    int64_t length, to, from;
} opsmith_span;

typedef struct opsmith_box {
    int32_t ndim;
    opsmith_span dims[2 * OPSMITH_MAX_DIMS]; /* a block of rows may have both kinds of dimension */
} opsmith_box;

/* Adds a dimension of any length but 0. They are kept from the fastest to the slowest in `to`. */
static inline void opsmith_box_add(opsmith_box *box, opsmith_span span) {
    if (span.length == 1) return;
    int32_t d = box->ndim++;
    for (; d && opsmith_magnitude(box->dims[d - 1].to) > opsmith_magnitude(span.to); d--) {
        box->dims[d] = box->dims[d - 1];
    }
    box->dims[d] = span;
}

/* Joins dimensions that continue one another on both sides, leaving at least one. */
void opsmith_box_merge(opsmith_box *box);
/* The dimension that is fastest in `from`. If it isn't the first, the copy transposes. */
int32_t opsmith_box_source_dim(const opsmith_box *box);

/* These take a merged box, and leave it as it was. */
void opsmith_move(const opsmith_box *box, int64_t itemsize, char *to, const char *from);
void opsmith_transfer(opsmith_box *box, opsmith_dtype to_dtype, char *to, opsmith_dtype from_dtype,
                      const char *from);
/* For a box of any size. These end early if the watch stops. The second uses the pool. */
void opsmith_transfer_watched(opsmith_watch *watch, opsmith_box *box, opsmith_dtype to_dtype,
                              char *to, opsmith_dtype from_dtype, const char *from);
void opsmith_transfer_parallel(opsmith_watch *watch, opsmith_box *box, opsmith_dtype to_dtype,
                               char *to, opsmith_dtype from_dtype, const char *from);

/* Writes `count` contiguous copies of one item. */
void opsmith_fill(char *to, const char *item, int64_t itemsize, int64_t count);

/* Uninitialised, with the array's shape and memory order. */
opsmith_status opsmith_tensor_like(const opsmith_array *array, opsmith_dtype dtype,
                                   opsmith_tensor **result);

#endif
