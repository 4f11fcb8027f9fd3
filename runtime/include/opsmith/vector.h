/* The vector types, and the primitives of codegen/ir/primitives.py for the target being compiled.
 *
 * A vector is one whole register. A mask selects lanes, and only primitives may look inside it.
 * -DOPSMITH_PORTABLE gives the definitions that a CPU with none of its own would get. */
#ifndef OPSMITH_VECTOR_H
#define OPSMITH_VECTOR_H

#include "opsmith/base.h"

#if defined(OPSMITH_PORTABLE) || !(defined(__x86_64__) || defined(__aarch64__))
#include "opsmith/vector/portable.h"
#elif defined(__aarch64__)
#include "opsmith/vector/neon.h"
#elif !(defined(__AVX2__) && defined(__FMA__) && defined(__F16C__))
#include "opsmith/vector/sse2.h"
#elif !(defined(__AVX512BW__) && defined(__AVX512DQ__) && defined(__AVX512VL__))
#include "opsmith/vector/avx2.h"
#else
#include "opsmith/vector/avx512.h"
#endif

#include "opsmith/vector/primitives.h"

#define OPSMITH_LANES8 OPSMITH_VECTOR_BYTES
#define OPSMITH_LANES16 (OPSMITH_VECTOR_BYTES / 2)
#define OPSMITH_LANES32 (OPSMITH_VECTOR_BYTES / 4)
#define OPSMITH_LANES64 (OPSMITH_VECTOR_BYTES / 8)

/* Asks for memory 1 KiB ahead. That may lie past the row, which a prefetch is free to. */
OPSMITH_INLINE void opsmith_prefetch(const void *p, int64_t nbytes) {
    OPSMITH_UNROLLED for (int64_t offset = 0; offset < nbytes; offset += 64) {
        __builtin_prefetch((const void *)((uintptr_t)p + (uintptr_t)offset + 1024));
    }
}

#endif
