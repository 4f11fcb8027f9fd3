/* Adding a block of floats to totals in float64. */
#ifndef OPSMITH_TOTALS_H
#define OPSMITH_TOTALS_H

#include "transfer.h"

/* The box's `to` strides are those of the terms, which are float32 or float64 and have no gaps.
 * Its `from` strides are those of the totals, and are 0 along the dimensions that are summed. */
void opsmith_add_to_totals(opsmith_box *box, opsmith_dtype dtype, const char *terms, char *totals);

#endif
