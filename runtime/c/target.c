/* The CPU target in use, and the loops and casts that were built for it. */
#include "host.h"
#include "opsmith/cpu.h"

typedef const opsmith_cast cast_table[OPSMITH_DTYPE_COUNT][OPSMITH_DTYPE_COUNT];
extern cast_table opsmith_casts_baseline, opsmith_casts_avx2, opsmith_casts_avx512;
extern const opsmith_masked_fill opsmith_masked_fills_baseline[], opsmith_masked_fills_avx2[],
    opsmith_masked_fills_avx512[];

static const struct {
    cast_table *casts;
    const opsmith_masked_fill *masked_fills;
} tables[OPSMITH_TARGET_COUNT] = {
#ifdef OPSMITH_WITH_BASELINE
    [OPSMITH_TARGET_BASELINE] = {&opsmith_casts_baseline, opsmith_masked_fills_baseline},
#endif
#ifdef OPSMITH_WITH_AVX2
    [OPSMITH_TARGET_AVX2] = {&opsmith_casts_avx2, opsmith_masked_fills_avx2},
#endif
#ifdef OPSMITH_WITH_AVX512
    [OPSMITH_TARGET_AVX512] = {&opsmith_casts_avx512, opsmith_masked_fills_avx512},
#endif
#if defined(__aarch64__) /* where the baseline is the NEON code, and is built once */
    [OPSMITH_TARGET_NEON] = {&opsmith_casts_baseline, opsmith_masked_fills_baseline},
#endif
};

static opsmith_target find_target(void) {
    unsigned built = 0;
    for (int target = 0; target < OPSMITH_TARGET_COUNT; target++) {
        if (tables[target].casts) built |= 1u << target;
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
    return (*tables[opsmith_cpu_target()].casts)[from][to];
}

opsmith_masked_fill opsmith_masked_fill_for(size_t itemsize) {
    if (itemsize > 8) return NULL;
    return tables[opsmith_cpu_target()].masked_fills[__builtin_ctzll(itemsize)];
}
