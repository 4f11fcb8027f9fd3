/* How a summed call is cut into tasks and blocks. It depends on sizes and strides alone, so that
 * the order of the sums never depends on the threads.
 *
 * An item is one element of the outer shape, or one group of rows. The tasks form a grid over the
 * items. A task goes through its own in blocks, whose results fit the cache. Tasks that add to the
 * same totals each have a copy of them, so the grid is cut where that takes the fewest copies. */
#ifndef OPSMITH_GRID_H
#define OPSMITH_GRID_H

#include "layout.h"

/* What the grid must know of one result that is summed. */
typedef struct opsmith_grid_total {
    uint64_t summed; /* bit d: items that differ in dimension d add to the same totals */
    double size;     /* in elements */
} opsmith_grid_total;

typedef struct opsmith_grid {
    /* These are given. */
    int32_t ndim, total_count;
    int64_t shape[OPSMITH_MAX_DIMS]; /* in items; none is 0 */
    int32_t order[OPSMITH_MAX_DIMS]; /* from the fastest in memory to the slowest */
    const opsmith_grid_total *totals;
    double item_size;    /* the elements that an item reads and writes */
    double largest_size; /* and those of its largest operand */
    int64_t block_items; /* the most in a block */
    bool has_groups;     /* the last dimension counts groups of rows, and a block has only one */
    /* And these are found. */
    int64_t task_count;
    int64_t parts[OPSMITH_MAX_DIMS]; /* the number of tasks along each dimension */
    int64_t block[OPSMITH_MAX_DIMS]; /* the shape of the largest block */
} opsmith_grid;

void opsmith_grid_cut(opsmith_grid *grid);
/* How many copies there are of totals that are summed along these dimensions. */
int64_t opsmith_grid_copies(const opsmith_grid *grid, uint64_t summed);
/* Which of those copies a task adds to. */
int64_t opsmith_grid_copy_of(const opsmith_grid *grid, uint64_t summed, int64_t task);
/* The task's items are those from `begin` up to `end` in each dimension. */
void opsmith_grid_bounds(const opsmith_grid *grid, int64_t task, int64_t *begin, int64_t *end);

/* Where part `index` begins, when a length is cut into `count` parts that are as equal as can be.
 */
static inline int64_t opsmith_part_start(int64_t length, int64_t count, int64_t index) {
    if (count == 1) return index * length;
    return length / count * index + opsmith_least(index, length % count);
}

#endif
