/* An op's loops on the targets that its library is built for, as OPSMITH_WITH_<TARGET> says. */
#ifndef OPSMITH_LOOPS_H
#define OPSMITH_LOOPS_H

#include "opsmith/abi.h"

#ifdef OPSMITH_WITH_BASELINE
#define OPSMITH_BASELINE_LOOPS(name) [OPSMITH_TARGET_BASELINE] = name##_baseline,
#else
#define OPSMITH_BASELINE_LOOPS(name)
#endif

#ifdef OPSMITH_WITH_AVX2
#define OPSMITH_AVX2_LOOPS(name) [OPSMITH_TARGET_AVX2] = name##_avx2,
#else
#define OPSMITH_AVX2_LOOPS(name)
#endif

#ifdef OPSMITH_WITH_AVX512
#define OPSMITH_AVX512_LOOPS(name) [OPSMITH_TARGET_AVX512] = name##_avx512,
#else
#define OPSMITH_AVX512_LOOPS(name)
#endif

#ifdef OPSMITH_WITH_NEON
#define OPSMITH_NEON_LOOPS(name) [OPSMITH_TARGET_NEON] = name##_neon,
#else
#define OPSMITH_NEON_LOOPS(name)
#endif

#define OPSMITH_DECLARE_LOOPS(name)                                                                \
    extern const opsmith_loops name##_baseline[], name##_avx2[], name##_avx512[], name##_neon[]

#define OPSMITH_LOOPS(name)                                                                        \
    {OPSMITH_BASELINE_LOOPS(name) OPSMITH_AVX2_LOOPS(name) OPSMITH_AVX512_LOOPS(name)              \
         OPSMITH_NEON_LOOPS(name)}

#endif
