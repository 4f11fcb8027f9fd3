/* What every kernel needs: failing, stopping, and scratch rows. */
#ifndef OPSMITH_KERNEL_H
#define OPSMITH_KERNEL_H

#include "opsmith/abi.h"
#include "opsmith/base.h"
#include "opsmith/convert.h"
#include "opsmith/poll.h"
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

#define OPSMITH_MAYBE_UNUSED __attribute__((unused))
#define OPSMITH_RARELY(test) __builtin_expect(test, 0)
#define OPSMITH_THREADS (call->run_tasks ? call->thread_count : 1)

static inline __attribute__((cold)) opsmith_status opsmith_refuse(
    opsmith_failure *failure, opsmith_status status, const char *message, const char *detail,
    int64_t first, int64_t second) {
    *failure = (opsmith_failure){message, detail, {first, second}};
    return status;
}

static inline opsmith_status opsmith_out_of_memory(opsmith_failure *failure) {
    return opsmith_refuse(failure, OPSMITH_MEMORY_ERROR, "no memory for a scratch row", NULL, 0, 0);
}

/* Read once: a loop that may call the runtime would otherwise load these again for each row. */
typedef struct opsmith_rows {
    uintptr_t next; /* no pointer, since it ends up outside the array */
    int64_t step;
} opsmith_rows;

OPSMITH_INLINE opsmith_rows opsmith_rows_of(const opsmith_call *call, int operand) {
    return (opsmith_rows){(uintptr_t)call->data[operand], call->steps[operand]};
}

OPSMITH_INLINE void *opsmith_next(opsmith_rows *rows) {
    const uintptr_t row = rows->next;
    rows->next += (uintptr_t)rows->step;
    return (void *)row;
}

/* Memory for one scratch row. It lasts for a call, so that all its rows reuse it. */
typedef struct opsmith_scratch {
    void *block;
    size_t nbytes;
    const opsmith_call *call;
    bool is_lent; /* by the runtime; otherwise it is from malloc */
} opsmith_scratch;

#define OPSMITH_LEAST_LENT_NBYTES ((size_t)64 << 10)

static inline void opsmith_release_scratch(opsmith_scratch (*scratch)[1]) {
    if ((*scratch)->is_lent) (*scratch)->call->deallocate((*scratch)->block, (*scratch)->nbytes);
    else __builtin_free((*scratch)->block);
}

#define OPSMITH_SCRATCH(name)                                                                      \
    __attribute__((cleanup(opsmith_release_scratch))) opsmith_scratch name[1] = {{.call = call}}

/* The attribute tells the compiler that no other array lies in the block. */
static __attribute__((noinline, malloc, unused)) void *
opsmith_replace_block(opsmith_scratch old, size_t nbytes, bool is_lent) {
    opsmith_release_scratch(&(opsmith_scratch[1]){old});
    return is_lent ? old.call->allocate(nbytes) : __builtin_malloc(nbytes);
}

/* Returns memory aligned to a cache line, or NULL. What it held survives unless it must grow. */
static inline void *opsmith_reserve(opsmith_scratch *scratch, int64_t length, size_t itemsize) {
    const size_t nbytes = (size_t)length * itemsize + 64;
    if (OPSMITH_RARELY(nbytes > scratch->nbytes)) {
        const bool is_lent = nbytes >= OPSMITH_LEAST_LENT_NBYTES && scratch->call->allocate;
        scratch->block = opsmith_replace_block(*scratch, nbytes, is_lent);
        scratch->nbytes = scratch->block ? nbytes : 0;
        scratch->is_lent = is_lent && scratch->block;
    }
    return scratch->block ? (char *)scratch->block + (-(uintptr_t)scratch->block & 63) : NULL;
}

#define OPSMITH_TRY(step)                                                                          \
    do {                                                                                           \
        const opsmith_status opsmith_outcome = step;                                               \
        if (OPSMITH_HARDLY_EVER(opsmith_outcome != OPSMITH_OK)) return opsmith_outcome;            \
    } while (0)

OPSMITH_INLINE bool opsmith_failed_a_check(opsmith_status status) {
    return status != OPSMITH_OK && status != OPSMITH_INTERRUPTED && status != OPSMITH_MEMORY_ERROR;
}

/* A vector loop finds only that some lane failed a check. The diagnosis finds the first. */
static inline opsmith_status opsmith_run_with_diagnosis(opsmith_call *call, opsmith_loop loop,
                                                        opsmith_loop diagnosis) {
    const opsmith_status status = loop(call);
    if (!opsmith_failed_a_check(status)) return status;
    const opsmith_status first = diagnosis(call);
    return first == OPSMITH_OK ? status : first;
}

/* A derivative's loop fails if it gives a NaN. Its fallback makes zero win over every slope. */
static inline opsmith_status opsmith_run_with_fallback(opsmith_call *call, opsmith_loop loop,
                                                       opsmith_loop fallback) {
    const opsmith_status status = loop(call);
    return opsmith_failed_a_check(status) ? fallback(call) : status;
}

static inline opsmith_status opsmith_run_rows(opsmith_call *call, opsmith_loop loop,
                                              int operand_count, int64_t first, int64_t count) {
    void *data[OPSMITH_MAX_OPERANDS];
    for (int k = 0; k < operand_count; k++) {
        data[k] = (void *)((uintptr_t)call->data[k] + (uintptr_t)(first * call->steps[k]));
    }
    opsmith_call group = *call;
    group.data = data, group.count = count;
    const opsmith_status status = loop(&group);
    call->budget = group.budget, call->failure = group.failure;
    return status;
}

/* The fallback may add in another order, and threads decide which rows share a call. So it gets
 * only the rows that fail by themselves. */
static inline opsmith_status opsmith_run_with_row_fallback(opsmith_call *call, opsmith_loop loop,
                                                           opsmith_loop fallback,
                                                           int operand_count) {
    opsmith_status status = loop(call);
    if (!opsmith_failed_a_check(status)) return status;
    if (call->count <= 1) return fallback(call);
    status = OPSMITH_OK;
    for (int64_t row = 0; row < call->count && status == OPSMITH_OK; row++) {
        status = opsmith_run_rows(call, loop, operand_count, row, 1);
        if (opsmith_failed_a_check(status)) {
            status = opsmith_run_rows(call, fallback, operand_count, row, 1);
        }
    }
    return status;
}

#endif
