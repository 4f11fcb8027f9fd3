/* One instruction on registers, as an expression of the given type.
 *
 * <immintrin.h> would add 0.3 s to every run of gcc, and <arm_neon.h> half of that. The builtins
 * behind them differ between compilers, and clang drops some in every release. So the primitives
 * name a builtin only where the optimiser must understand it, and otherwise the instruction. */
#ifndef OPSMITH_VECTOR_ASSEMBLY_H
#define OPSMITH_VECTOR_ASSEMBLY_H

#if defined(__aarch64__)
#define OPSMITH_IN "w"
#elif OPSMITH_HAS_AVX512
#define OPSMITH_IN "v"
#else
#define OPSMITH_IN "x"
#endif

/* Given the choice, clang always takes memory, and so copies a register to the stack. */
#if defined(__clang__)
#define OPSMITH_IN_OR_MEMORY OPSMITH_IN
#else
#define OPSMITH_IN_OR_MEMORY OPSMITH_IN "m"
#endif

#define OPSMITH_ASM(type, text, ...)                                                               \
    __extension__({                                                                                \
        type opsmith_out;                                                                          \
        __asm__(text : "=" OPSMITH_IN(opsmith_out) : __VA_ARGS__);                                 \
        opsmith_out;                                                                               \
    })

/* Names are given without their "v". Operands are in AT&T's order and then, for -masm=intel, in
 * Intel's. */
#if defined(__AVX__)
#define OPSMITH_UNARY(type, name, a) OPSMITH_ASM(type, "v" name " {%1, %0|%0, %1}", OPSMITH_IN(a))
#define OPSMITH_UNARY_WITH(type, name, a, mode)                                                    \
    OPSMITH_ASM(type, "v" name " {%2, %1, %0|%0, %1, %2}", OPSMITH_IN(a), "n"(mode))
#define OPSMITH_BINARY(type, name, a, b)                                                           \
    OPSMITH_ASM(type, "v" name " {%2, %1, %0|%0, %1, %2}", OPSMITH_IN(a), OPSMITH_IN(b))
#elif defined(__x86_64__)
#define OPSMITH_UNARY(type, name, a) OPSMITH_ASM(type, name " {%1, %0|%0, %1}", "x"(a))
#define OPSMITH_BINARY(type, name, a, b)                                                           \
    OPSMITH_ASM(type, name " {%2, %0|%0, %2}", "0"((type)(a)), "x"(b))
#endif

#endif
