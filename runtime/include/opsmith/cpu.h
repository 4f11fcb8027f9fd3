/* Which CPU target to run. All inline, for generated libraries don't link to the runtime.
 * Asking the CPU is slow in a virtual machine, so callers keep the answer. */
#ifndef OPSMITH_CPU_H
#define OPSMITH_CPU_H

#include <stdlib.h>

#include "opsmith/abi.h"

#if defined(__x86_64__)
#include <cpuid.h>
#endif

static inline const char *opsmith_target_name(opsmith_target target) {
    static const char *const names[OPSMITH_TARGET_COUNT] = {"baseline", "avx2", "avx512", "neon"};
    return names[target];
}

/* In any letter case. OPSMITH_TARGET_COUNT if there is none of that name. */
static inline opsmith_target opsmith_target_named(const char *text) {
    for (int target = 0; target < OPSMITH_TARGET_COUNT; target++) {
        const char *name = opsmith_target_name((opsmith_target)target);
        size_t i = 0;
        while (name[i] && (text[i] == name[i] || (name[i] >= 'a' && text[i] == name[i] - 32))) i++;
        if (!name[i] && !text[i]) return (opsmith_target)target;
    }
    return OPSMITH_TARGET_COUNT;
}

/* The next target down, which every CPU that runs this one also runs. */
static inline opsmith_target opsmith_target_below(opsmith_target target) {
    return target == OPSMITH_TARGET_AVX512 ? OPSMITH_TARGET_AVX2 : OPSMITH_TARGET_BASELINE;
}

/* The best target that the CPU and the operating system support. */
static inline opsmith_target opsmith_hardware_target(void) {
#if defined(__x86_64__)
    const unsigned avx = bit_OSXSAVE | bit_AVX | bit_FMA | bit_F16C;
    const unsigned avx512 = bit_AVX512F | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL;
    const unsigned ymm_state = 0x06, zmm_state = 0xe6;
    unsigned a, b, c, d, saved_state;
    if (!__get_cpuid(1, &a, &b, &c, &d) || (c & avx) != avx) return OPSMITH_TARGET_BASELINE;
    __asm__ volatile("xgetbv" : "=a"(saved_state), "=d"(d) : "c"(0));
    if ((saved_state & ymm_state) != ymm_state) return OPSMITH_TARGET_BASELINE;
    if (!__get_cpuid_count(7, 0, &a, &b, &c, &d) || !(b & bit_AVX2)) return OPSMITH_TARGET_BASELINE;
    const bool wide = (b & avx512) == avx512 && (saved_state & zmm_state) == zmm_state;
    return wide ? OPSMITH_TARGET_AVX512 : OPSMITH_TARGET_AVX2;
#elif defined(__aarch64__)
    return OPSMITH_TARGET_NEON;
#else
    return OPSMITH_TARGET_BASELINE;
#endif
}

/* The hardware's target, or the one that OPSMITH_CPU names if that is lower. */
static inline opsmith_target opsmith_detect_target(void) {
    const opsmith_target best = opsmith_hardware_target();
    const char *setting = getenv("OPSMITH_CPU");
    const opsmith_target wanted = setting ? opsmith_target_named(setting) : best;
    const bool lower = wanted == opsmith_target_below(best) || wanted == OPSMITH_TARGET_BASELINE;
    return lower ? wanted : best;
}

/* The best target not above `limit` among those built, where bit t of `built` stands for target t.
 * OPSMITH_TARGET_COUNT if there is none. */
static inline opsmith_target opsmith_choose_target(unsigned built, opsmith_target limit) {
    while (!(built >> limit & 1)) {
        if (limit == OPSMITH_TARGET_BASELINE) return OPSMITH_TARGET_COUNT;
        limit = opsmith_target_below(limit);
    }
    return limit;
}

#endif
