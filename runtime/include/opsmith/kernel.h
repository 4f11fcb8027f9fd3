/* What every generated kernel needs: failing, scratch rows, and blocks that may be redone. */
#ifndef OPSMITH_KERNEL_H
#define OPSMITH_KERNEL_H

#include "opsmith/abi.h"
#include "opsmith/base.h"
#include "opsmith/scalar.h"

/* Generated code tests `x != x` for NaN, joins tests with `&` so as not to branch, and compares
 * with limits that some dtypes always meet. */
#if defined(__clang__)
#pragma clang diagnostic ignored "-Wunknown-warning-option"
#pragma clang diagnostic ignored "-Wbitwise-instead-of-logical"
#pragma clang diagnostic ignored "-Wtautological-compare"
#else
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized" /* a scratch row is set before it is read */
#pragma GCC diagnostic ignored "-Wtype-limits"
#endif

#define OPSMITH_RARELY(test) __builtin_expect(test, 0)

static inline __attribute__((cold)) opsmith_status opsmith_refuse(
    opsmith_failure *failure, opsmith_status status, const char *message, const char *detail,
    int64_t first, int64_t second) {
    *failure = (opsmith_failure){message, detail, {first, second}};
    return status;
}

static inline opsmith_status opsmith_out_of_memory(opsmith_failure *failure) {
    return opsmith_refuse(failure, OPSMITH_MEMORY_ERROR, "no memory for a scratch row", NULL, 0, 0);
}

OPSMITH_INLINE void *opsmith_row(const opsmith_call *call, int operand, int64_t row) {
    return (char *)call->data[operand] + row * call->steps[operand];
}

/* Memory for one scratch row. It lasts for a call, so that all its rows reuse it. */
typedef struct opsmith_scratch {
    void *block;
    size_t nbytes;
} opsmith_scratch;

static inline void opsmith_release_scratch(opsmith_scratch (*scratch)[1]) {
    __builtin_free((*scratch)->block);
}

#define OPSMITH_SCRATCH(name)                                                                      \
    __attribute__((cleanup(opsmith_release_scratch))) opsmith_scratch name[1] = {{NULL, 0}}

/* Returns memory aligned to a cache line, or NULL. What it held survives unless it must grow. */
static inline void *opsmith_reserve(opsmith_scratch *scratch, int64_t length, size_t itemsize) {
    const size_t nbytes = (size_t)length * itemsize + 64;
    if (OPSMITH_RARELY(nbytes > scratch->nbytes)) {
        __builtin_free(scratch->block);
        scratch->block = __builtin_malloc(nbytes);
        scratch->nbytes = scratch->block ? nbytes : 0;
    }
    return scratch->block ? (char *)scratch->block + (-(uintptr_t)scratch->block & 63) : NULL;
}

/* The elements that are redone together when one is hard, or fails a check. */
#define OPSMITH_BLOCK 256

OPSMITH_INLINE void opsmith_copy(void *to, const void *from, int64_t count, size_t itemsize) {
    __builtin_memcpy(to, from, (size_t)count * itemsize);
}

/* A vector comparison gives -1 for free, but clang then no longer sees a reduction. */
#if defined(__clang__)
#define OPSMITH_RAISED 1
#else
#define OPSMITH_RAISED (-1)
#endif

/* A flag as wide as the loop's values, which spares packing the masks. */
typedef int32_t opsmith_flag32;

OPSMITH_INLINE opsmith_flag32 opsmith_raise32(opsmith_flag32 flag, bool test) {
    return flag | OPSMITH_RAISED * (int32_t)test;
}

#if defined(__x86_64__) && !defined(__SSE4_2__) && !defined(__clang__)
typedef double opsmith_flag64; /* without 64-bit compares, gcc vectorises only this form */

OPSMITH_INLINE opsmith_flag64 opsmith_raise64(opsmith_flag64 flag, bool test) {
    return test ? 1 : flag;
}
#else
typedef int64_t opsmith_flag64;

OPSMITH_INLINE opsmith_flag64 opsmith_raise64(opsmith_flag64 flag, bool test) {
    return flag | OPSMITH_RAISED * (int64_t)test;
}
#endif

#endif
