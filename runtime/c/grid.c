#include "grid.h"

#define MOST_TASKS 64
#define LEAST_RUN_ELEMENTS 4096        /* shorter runs of memory waste the prefetcher */
#define MOST_COPIED_ELEMENTS (1 << 21) /* of totals, beyond the first copy of each */
#define WORK_PER_COPIED_ELEMENT 8      /* so that merging the copies takes little of the time */

int64_t opsmith_grid_copies(const opsmith_grid *grid, uint64_t summed) {
    int64_t copies = 1;
    for (; summed; summed &= summed - 1) copies *= grid->parts[__builtin_ctzll(summed)];
    return copies;
}

static double copied_elements(const opsmith_grid *grid) {
    double elements = 0;
    for (int32_t i = 0; i < grid->total_count; i++) {
        const opsmith_grid_total *total = &grid->totals[i];
        elements += total->size * (double)(opsmith_grid_copies(grid, total->summed) - 1);
    }
    return elements;
}

/* The dimension that is cheapest to cut into twice as many parts, or -1 if none may be. */
static int32_t choose_cut(opsmith_grid *grid, double most_copied) {
    int32_t best = -1;
    double run = grid->largest_size;
    for (int32_t i = 0; i < grid->ndim; i++) {
        const int32_t d = grid->order[i];
        const int64_t length = grid->shape[d] / grid->parts[d];
        run *= (double)length;
        if (length < 2 || run < 2 * LEAST_RUN_ELEMENTS) continue;
        grid->parts[d] *= 2;
        const double copied = copied_elements(grid);
        grid->parts[d] /= 2;
        if (copied > most_copied) continue;
        most_copied = copied;
        best = d;
    }
    return best;
}

static void cut_into_tasks(opsmith_grid *grid) {
    double items = 1;
    for (int32_t d = 0; d < grid->ndim; d++) {
        items *= (double)grid->shape[d];
        grid->parts[d] = 1;
    }
    const double least_items = grid->has_groups ? 1 : (double)grid->block_items;
    const double repaid = items * grid->item_size / WORK_PER_COPIED_ELEMENT;
    grid->task_count = 1;
    while (grid->task_count < MOST_TASKS && items >= 2 * (double)grid->task_count * least_items) {
        const int32_t d =
            choose_cut(grid, repaid < MOST_COPIED_ELEMENTS ? repaid : MOST_COPIED_ELEMENTS);
        if (d < 0) break;
        grid->parts[d] *= 2;
        grid->task_count *= 2;
    }
}

void opsmith_grid_cut(opsmith_grid *grid) {
    cut_into_tasks(grid);
    int64_t room = grid->block_items;
    for (int32_t i = 0; i < grid->ndim; i++) {
        const int32_t d = grid->order[i];
        const bool is_group = grid->has_groups && d == grid->ndim - 1;
        const int64_t length = opsmith_divide_up(grid->shape[d], grid->parts[d]);
        grid->block[d] = is_group ? 1 : opsmith_least(length, room);
        if (i + 1 < grid->ndim) room /= grid->block[d];
    }
}

int64_t opsmith_grid_copy_of(const opsmith_grid *grid, uint64_t summed, int64_t task) {
    int64_t copy = 0;
    for (int32_t i = 0, copies = 1; task; i++) {
        const int32_t d = grid->order[i];
        if (summed >> d & 1) {
            copy += task % grid->parts[d] * copies;
            copies *= (int32_t)grid->parts[d];
        }
        task /= grid->parts[d];
    }
    return copy;
}

void opsmith_grid_bounds(const opsmith_grid *grid, int64_t task, int64_t *begin, int64_t *end) {
    for (int32_t i = 0; i < grid->ndim; i++) {
        const int32_t d = grid->order[i];
        const int64_t part = task ? task % grid->parts[d] : 0;
        begin[d] = opsmith_part_start(grid->shape[d], grid->parts[d], part);
        end[d] = opsmith_part_start(grid->shape[d], grid->parts[d], part + 1);
        if (task) task /= grid->parts[d];
    }
}
