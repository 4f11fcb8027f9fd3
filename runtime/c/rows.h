/* Copies of row inputs that don't fit the walk's way of copying a block of whole rows. */
#ifndef OPSMITH_ROWS_H
#define OPSMITH_ROWS_H

#include "plan.h"

/* Writes the elements from `begin` to `end` of the row of input k that starts at `row`,
 * contiguously and in the kernel's dtype. */
void opsmith_gather_part(const opsmith_plan *plan, int32_t k, const char *row, int64_t begin,
                         int64_t end, char *to);

/* Whether the elements that share a cache line are far apart in a row of input k. */
bool opsmith_row_transposes(const opsmith_plan *plan, int32_t k);

/* A view of input k's shape that the kernel can read as it lies. Rows that the input repeats by
 * broadcasting are copied once. A result that isn't NULL is the caller's, even on failure. */
opsmith_status opsmith_copy_rows(const opsmith_plan *plan, int32_t k, opsmith_tensor **result);

#endif
