/* Runs several rows in step, one in each lane, on transposed copies of them. */
#ifndef OPSMITH_TILES_H
#define OPSMITH_TILES_H

#include "opsmith/abi.h"
#include "opsmith/base.h"

/* Does the rows of `call` in groups of `width`, which is 1, 2, 4 or 8 times OPSMITH_LANES64.
 *
 * `in_step` is called as an `across` loop of `width` rows. Its operands are tiles, aligned to 64
 * bytes, with element i of row j at [i * width + j]. A short group repeats its last row. Operand k
 * has lengths[k] elements, or 0 if it isn't used, of 1, 2, 4 or 8 bytes each.
 *
 * `along` is the row loop that does the same. It redoes a group that failed, so that the failure
 * is that of the first row to have one, and does everything if there is no memory for tiles. If it
 * `rounds_otherwise`, it gets only the rows that fail alone, so that the others keep their bits. */
#define opsmith_run_in_tiles OPSMITH_FOR_TARGET(opsmith_run_in_tiles)
__attribute__((visibility("hidden"))) opsmith_status opsmith_run_in_tiles(
    opsmith_call *call, opsmith_loop in_step, opsmith_loop along, int64_t width, int input_count,
    int operand_count, const int64_t *lengths, const uint8_t *itemsizes, bool rounds_otherwise);

#endif
