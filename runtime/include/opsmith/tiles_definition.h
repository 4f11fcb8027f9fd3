/* Defines what tiles.h declares. One file of a library includes this, to be compiled only once. */
#include "opsmith/kernel.h"
#include "opsmith/tiles.h"
#include "opsmith/transpose.h"

enum { STACK_NBYTES = 8192, LINE_NBYTES = 64 };

static size_t tile_nbytes(int64_t width, int64_t length, size_t itemsize) {
    if (length == 0) return 0;
    const size_t needed = (size_t)width * (size_t)length * itemsize + OPSMITH_TILE_SLACK;
    return (needed + LINE_NBYTES - 1) / LINE_NBYTES * LINE_NBYTES;
}

/* Weak, so that two libraries can be linked statically into one program. */
__attribute__((weak)) opsmith_status opsmith_run_in_tiles(
    opsmith_call *call, opsmith_loop in_step, opsmith_loop along, int64_t width, int input_count,
    int operand_count, const int64_t *lengths, const uint8_t *itemsizes, bool rounds_otherwise) {
    if (call->streamed || call->count == 0) return along(call);
    size_t nbytes = 0;
    for (int k = 0; k < operand_count; k++) nbytes += tile_nbytes(width, lengths[k], itemsizes[k]);
    _Alignas(LINE_NBYTES) char stack[STACK_NBYTES];
    OPSMITH_SCRATCH(heap);
    char *unused = nbytes > STACK_NBYTES ? opsmith_reserve(heap, (int64_t)nbytes, 1) : stack;
    if (unused == NULL) return along(call);

    opsmith_tile tiles[operand_count];
    void *data[operand_count];
    int64_t steps[operand_count];
    for (int k = 0; k < operand_count; k++) {
        opsmith_tile *tile = &tiles[k];
        *tile = (opsmith_tile){unused, width, lengths[k], call->steps[k], NULL};
        data[k] = unused, steps[k] = width * itemsizes[k];
        unused += tile_nbytes(width, lengths[k], itemsizes[k]);
        if (lengths[k] > 0) tile->move = opsmith_choose_move(tile, itemsizes[k], k < input_count);
        if (tile->move && k < input_count && tile->step == 0) {
            tile->move(tile, call->data[k], width);
            tile->move = NULL;
        }
    }

    opsmith_call tiled = *call;
    tiled.count = width, tiled.data = data, tiled.steps = steps;
    opsmith_status status = OPSMITH_OK;
    int64_t alone_until = 0; /* the rows before this have a tile each */
    for (int64_t first = 0; first < call->count && status == OPSMITH_OK;) {
        const int64_t most = first < alone_until ? 1 : width;
        const int64_t count = call->count - first < most ? call->count - first : most;
        for (int k = 0; k < input_count; k++) {
            const opsmith_tile *tile = &tiles[k];
            if (tile->move) tile->move(tile, (char *)call->data[k] + first * tile->step, count);
        }
        tiled.budget = call->budget;
        status = in_step(&tiled);
        call->budget = tiled.budget;
        if (status == OPSMITH_OK) {
            for (int k = input_count; k < operand_count; k++) {
                const opsmith_tile *tile = &tiles[k];
                if (tile->move) tile->move(tile, (char *)call->data[k] + first * tile->step, count);
            }
            first += count;
        } else if (status != OPSMITH_INTERRUPTED && (count == 1 || !rounds_otherwise)) {
            status = opsmith_run_rows(call, along, operand_count, first, count);
            first += count;
        } else if (status != OPSMITH_INTERRUPTED) {
            alone_until = first + count, status = OPSMITH_OK;
        }
    }
    return status;
}
