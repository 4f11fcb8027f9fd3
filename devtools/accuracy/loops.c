/* One math function over arrays, in its vector and its scalar form. headers.py defines the macros. */
#include "opsmith/vector.h"
#ifdef AVX512_METHODS
#undef OPSMITH_HAS_AVX512
#define OPSMITH_HAS_AVX512 1
#endif
#include HEADER

#define LOAD(x) OPSMITH_JOIN(load, VECTOR)(x + i)
#define ELEMENT(x) x[i]
#if ARITY == 1
#define ARGUMENTS(read) read(x)
#elif ARITY == 2
#define ARGUMENTS(read) read(x), read(y)
#else
#define ARGUMENTS(read) read(x), read(y), read(z)
#endif

/* The count is a multiple of the lanes. */
void vectors(int64_t count, TYPE *results, const TYPE *x, const TYPE *y, const TYPE *z) {
    for (int64_t i = 0; i < count; i += sizeof(VECTOR) / sizeof(TYPE)) {
        OPSMITH_JOIN(store, VECTOR)(results + i, VECTOR_FORM(ARGUMENTS(LOAD)));
    }
}

void scalars(int64_t count, TYPE *results, const TYPE *x, const TYPE *y, const TYPE *z) {
    for (int64_t i = 0; i < count; i++) results[i] = SCALAR_FORM(ARGUMENTS(ELEMENT));
}
