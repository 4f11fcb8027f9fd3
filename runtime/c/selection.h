/* Reading and writing the elements that indices or a mask select. No other element is written, so
 * threads may assign to disjoint selections of one array.
 *
 * `values` has the dtype of `x`. What a scatter reads may overlap `x`; what a gather writes may
 * not. A host that isn't NULL is paused around long work, and may interrupt it. */
#ifndef OPSMITH_SELECTION_H
#define OPSMITH_SELECTION_H

#include "host.h"

/* values[..., i, ...] = x[..., indices[i], ...], where i runs along `axis`. The indices are a row
 * of int64, and negative ones count from the end. It stops at one that is out of range. */
opsmith_status opsmith_gather(opsmith_host *host, const opsmith_array *x, int32_t axis,
                              const opsmith_array *indices, const opsmith_array *values);
/* The same assignment the other way. Of equal indices, the last wins. */
opsmith_status opsmith_scatter(opsmith_host *host, const opsmith_array *x, int32_t axis,
                               const opsmith_array *indices, const opsmith_array *values);
/* x[mask] = values, for bools of x's shape. `values` is one element of no dimensions, or a row
 * whose elements go to the true places in C order, until either ends. */
opsmith_status opsmith_scatter_masked(opsmith_host *host, const opsmith_array *x,
                                      const opsmith_array *mask, const opsmith_array *values);

#endif
