/* The CPU target in use, and the loops and casts that were built for it. */
#include "host.h"
#include "opsmith/cpu.h"

typedef const opsmith_cast cast_table[OPSMITH_DTYPE_COUNT][OPSMITH_DTYPE_COUNT];
extern cast_table opsmith_casts_baseline, opsmith_casts_avx2, opsmith_casts_avx512;

static cast_table *const casts[OPSMITH_TARGET_COUNT] = {
#ifdef OPSMITH_WITH_BASELINE
    [OPSMITH_TARGET_BASELINE] = &opsmith_casts_baseline,
#endif
#ifdef OPSMITH_WITH_AVX2
    [OPSMITH_TARGET_AVX2] = &opsmith_casts_avx2,
#endif
#ifdef OPSMITH_WITH_AVX512
    [OPSMITH_TARGET_AVX512] = &opsmith_casts_avx512,
#endif
#if defined(__aarch64__) /* where the baseline is the NEON code, and is built once */
    [OPSMITH_TARGET_NEON] = &opsmith_casts_baseline,
#endif
};

static opsmith_target find_target(void) {
    unsigned built = 0;
    for (int target = 0; target < OPSMITH_TARGET_COUNT; target++) {
        if (casts[target]) built |= 1u << target;
    }
    const opsmith_target target = opsmith_choose_target(built, opsmith_detect_target());
    /* Only a developer's build lacks the baseline, and it runs on the machine that made it. */
    return target == OPSMITH_TARGET_COUNT ? (opsmith_target)__builtin_ctz(built) : target;
}

opsmith_target opsmith_cpu_target(void) {
    static atomic_int known = OPSMITH_TARGET_COUNT;
    int target = atomic_load_explicit(&known, memory_order_relaxed);
    if (target == OPSMITH_TARGET_COUNT) {
        target = (int)find_target();
        atomic_store_explicit(&known, target, memory_order_relaxed);
    }
    return (opsmith_target)target;
}

const opsmith_loops *opsmith_loops_of(const opsmith_op *op) {
    opsmith_target target = opsmith_cpu_target();
    while (!op->loops[target] && target != OPSMITH_TARGET_BASELINE) {
        target = opsmith_target_below(target);
    }
    return op->loops[target];
}

opsmith_cast opsmith_cast_between(opsmith_dtype from, opsmith_dtype to) {
    return (*casts[opsmith_cpu_target()])[from][to];
}
