/* Scratch memory that keeps its contents as it grows, for what a gradient looks back at. */
#ifndef OPSMITH_TAPE_H
#define OPSMITH_TAPE_H

#include "opsmith/kernel.h"

/* Returns the memory, or NULL. A scratch is used with this or with opsmith_reserve, never both. */
static inline void *opsmith_extend(opsmith_scratch *scratch, int64_t length, size_t itemsize) {
    const size_t nbytes = (size_t)length * itemsize;
    if (OPSMITH_RARELY(nbytes >= scratch->nbytes)) {
        const size_t grown = nbytes + scratch->nbytes + 256;
        void *block = __builtin_realloc(scratch->block, grown);
        if (block == NULL) return NULL;
        scratch->block = block;
        scratch->nbytes = grown;
    }
    return scratch->block;
}

#endif
