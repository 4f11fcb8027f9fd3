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

#if OPSMITH_HAS_AVX512 || defined(OPSMITH_ON_NEON)
#define OPSMITH_HAS_32_REGISTERS 1
#else
#define OPSMITH_HAS_32_REGISTERS 0
#endif

/* Transposes an array of as many vectors as each has lanes. */
#define OPSMITH_TRANSPOSE(square, V, LANES)                                                        \
    OPSMITH_UNROLLED for (int stage = 1; stage <= __builtin_ctz(LANES); stage++) {                 \
        const int distance = LANES >> stage;                                                       \
        OPSMITH_UNROLLED for (int j = 0; j < LANES; j++) {                                         \
            if (j & distance) opsmith_exchange_##V(&square[j - distance], &square[j], distance);   \
        }                                                                                          \
    }

#define OPSMITH_DEFINE_TRANSPOSE(F, item, V, LANES)                                                \
    OPSMITH_INLINE void opsmith_transpose_##F(item *p, int64_t pitch) {                            \
        V square[LANES];                                                                           \
        OPSMITH_UNROLLED for (int j = 0; j < LANES; j++) square[j] = (V)load_##F(p + j * pitch);   \
        OPSMITH_TRANSPOSE(square, V, LANES)                                                        \
        OPSMITH_UNROLLED for (int j = 0; j < LANES; j++) store_##F(p + j * pitch, (F)square[j]);   \
    }

OPSMITH_DEFINE_TRANSPOSE(f32xN, float, u32xN, OPSMITH_LANES32)
OPSMITH_DEFINE_TRANSPOSE(f64xN, double, u64xN, OPSMITH_LANES64)

/* Asks for memory 1 KiB ahead. That may lie past the row, which a prefetch is free to. */
OPSMITH_INLINE void opsmith_prefetch(const void *p, int64_t nbytes) {
    OPSMITH_UNROLLED for (int64_t offset = 0; offset < nbytes; offset += 64) {
        __builtin_prefetch((const void *)((uintptr_t)p + (uintptr_t)offset + 1024));
    }
}

#endif
