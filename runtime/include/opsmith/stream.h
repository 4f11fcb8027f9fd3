/* The kernel's side of a streamed row, which opsmith/abi.h describes. */
#ifndef OPSMITH_STREAM_H
#define OPSMITH_STREAM_H

#include "opsmith/kernel.h"

static inline void opsmith_release_window(opsmith_window (*window)[1]) {
    if (OPSMITH_RARELY((*window)->block != NULL)) __builtin_free((*window)->block);
}

#define OPSMITH_WINDOW(name)                                                                       \
    __attribute__((cleanup(opsmith_release_window))) opsmith_window name[1] = {{NULL, 0, 0, 0}}

OPSMITH_INLINE bool opsmith_is_streamed(const opsmith_call *call, int32_t input) {
    return OPSMITH_RARELY(call->streamed >> input & 1);
}

/* An address at which the row's elements from `begin` to `end` can be read, or NULL. */
OPSMITH_INLINE const void *opsmith_fetch(const opsmith_call *call, int32_t input, const void *row,
                                         int64_t begin, int64_t end, opsmith_window *window) {
    return opsmith_is_streamed(call, input) ? call->fetch(call, input, begin, end, window) : row;
}

#endif
