/* Reductions of long rows. A kernel reduces one block; the blocks merge in pairs, in a tree that
 * the length alone fixes. So the error grows with the logarithm of the length, and the bits are
 * the same for any number of threads. */
#ifndef OPSMITH_FOLD_H
#define OPSMITH_FOLD_H

#include "opsmith/stream.h"

#define OPSMITH_FOLD_BLOCK 2048 /* a block of 16-bit integers sums within 32 bits */
#define OPSMITH_FOLD_TASKS 64
#define OPSMITH_FOLD_GRAIN (64 * OPSMITH_FOLD_BLOCK) /* the least work worth a thread */

typedef void (*opsmith_reduce)(const void *inputs, int64_t begin, int64_t end, void *totals);
typedef void (*opsmith_merge)(void *totals, const void *later);

/* Room for the four reductions that a map may have. */
typedef struct opsmith_totals {
    _Alignas(64) unsigned char bytes[64];
} opsmith_totals;

/* A row that may be streamed, and where the reduction's inputs hold the pointer to it. */
typedef struct opsmith_fold_row {
    int32_t input;
    size_t offset;
} opsmith_fold_row;

/* What is fixed about one reduction. */
typedef struct opsmith_reduction {
    opsmith_reduce reduce;
    opsmith_merge merge;
    int64_t work; /* for each element */
    size_t inputs_nbytes, totals_nbytes;
    int32_t row_count;
    const opsmith_fold_row *rows;
} opsmith_reduction;

typedef struct opsmith_fold_job {
    const opsmith_call *call;
    const opsmith_reduction *plan;
    const void *inputs;
    int64_t length, task_length;
    opsmith_status status; /* any task may set it */
    opsmith_totals tasks[OPSMITH_FOLD_TASKS];
} opsmith_fold_job;

/* What a task has to itself. */
typedef struct opsmith_fold_state {
    const opsmith_fold_job *job;
    int64_t budget;
    char *inputs;            /* a copy, in which streamed rows point into the windows */
    opsmith_window *windows; /* one for each of the reduction's rows */
} opsmith_fold_state;

OPSMITH_INLINE opsmith_status opsmith_fold_block(opsmith_fold_state *state, int64_t begin,
                                                 int64_t end, opsmith_totals *totals) {
    const opsmith_call *call = state->job->call;
    const opsmith_reduction *plan = state->job->plan;
    for (int32_t k = 0; call->streamed && k < plan->row_count; k++) {
        const opsmith_fold_row row = plan->rows[k];
        if (!opsmith_is_streamed(call, row.input)) continue;
        const void *fetched = call->fetch(call, row.input, begin, end, &state->windows[k]);
        if (fetched == NULL) return OPSMITH_MEMORY_ERROR;
        __builtin_memcpy(state->inputs + row.offset, &fetched, sizeof fetched);
    }
    plan->reduce(state->inputs, begin, end, totals);
    const bool stops = opsmith_spend_from(&state->budget, call, (end - begin) * plan->work);
    return stops ? OPSMITH_INTERRUPTED : OPSMITH_OK;
}

OPSMITH_OUTLINE opsmith_status opsmith_fold_range(opsmith_fold_state *state, int64_t begin,
                                                  int64_t end, opsmith_totals *totals) {
    if (end - begin <= OPSMITH_FOLD_BLOCK) return opsmith_fold_block(state, begin, end, totals);
    const int64_t middle = begin + (INT64_C(1) << (63 - __builtin_clzll(end - begin - 1)));
    opsmith_totals later;
    opsmith_status status = opsmith_fold_range(state, begin, middle, totals);
    if (status == OPSMITH_OK) status = opsmith_fold_range(state, middle, end, &later);
    if (status == OPSMITH_OK) state->job->plan->merge(totals, &later);
    return status;
}

OPSMITH_OUTLINE void opsmith_fold_task(void *context, int64_t index) {
    opsmith_fold_job *job = context;
    if (__atomic_load_n(&job->status, __ATOMIC_RELAXED) != OPSMITH_OK) return;
    const opsmith_reduction *plan = job->plan;
    _Alignas(16) char inputs[plan->inputs_nbytes];
    __builtin_memcpy(inputs, job->inputs, sizeof inputs);
    const int32_t window_count = job->call->streamed ? plan->row_count : 0;
    opsmith_window windows[window_count + 1];
    for (int32_t k = 0; k < window_count; k++) windows[k] = (opsmith_window){NULL, 0, 0, 0};
    opsmith_fold_state state = {job, OPSMITH_BUDGET, inputs, windows};
    const int64_t begin = index * job->task_length;
    const int64_t end = opsmith_minimum_int64(begin + job->task_length, job->length);
    const opsmith_status status = opsmith_fold_range(&state, begin, end, &job->tasks[index]);
    if (status != OPSMITH_OK) __atomic_store_n(&job->status, status, __ATOMIC_RELAXED);
    for (int32_t k = 0; k < window_count; k++) __builtin_free(windows[k].block);
}

OPSMITH_OUTLINE opsmith_status opsmith_fold_blocks(opsmith_call *call,
                                                   const opsmith_reduction *plan,
                                                   const void *inputs, int64_t length,
                                                   void *totals) {
    opsmith_fold_job job;
    job.call = call, job.plan = plan, job.inputs = inputs, job.length = length;
    job.status = OPSMITH_OK;
    job.task_length = OPSMITH_FOLD_GRAIN;
    while (job.task_length * OPSMITH_FOLD_TASKS < length) {
        job.task_length *= 2;
    }
    const int64_t count = (length + job.task_length - 1) / job.task_length;
    if (call->run_tasks != NULL && count > 1) {
        call->run_tasks(call->watch, opsmith_fold_task, &job, count);
    } else {
        for (int64_t index = 0; index < count; index++) {
            opsmith_fold_task(&job, index);
        }
    }
    if (job.status == OPSMITH_MEMORY_ERROR) return opsmith_out_of_memory(&call->failure);
    if (job.status != OPSMITH_OK) return job.status;
    for (int64_t gap = 1; gap < count; gap *= 2) {
        for (int64_t index = 0; index + gap < count; index += 2 * gap) {
            plan->merge(&job.tasks[index], &job.tasks[index + gap]);
        }
    }
    __builtin_memcpy(totals, &job.tasks[0], plan->totals_nbytes);
    return OPSMITH_OK;
}

/* Given the types `name_inputs` and `name_totals`, and the functions `name` and `name_merge`, this
 * defines `name_run`. The last arguments are the rows that may be streamed, and then an end mark.
 *
 * A short row lies within the head of a streamed one. It is reduced by a direct call, and only a
 * longer one lets the addresses of its inputs and totals escape, so that they stay in registers. */
#define OPSMITH_DEFINE_FOLD(name, work, ...)                                                       \
    OPSMITH_OUTLINE void name##_block(const void *inputs, int64_t begin, int64_t end, void *to) {  \
        *(name##_totals *)to = name(inputs, begin, end);                                           \
    }                                                                                              \
    static void name##_join(void *totals, const void *later) { name##_merge(totals, later); }      \
    static const opsmith_fold_row name##_rows[] = {__VA_ARGS__};                                   \
    static const opsmith_reduction name##_reduction = {                                            \
        name##_block, name##_join, work, sizeof(name##_inputs), sizeof(name##_totals),             \
        sizeof name##_rows / sizeof *name##_rows - 1, name##_rows};                                \
    OPSMITH_INLINE opsmith_status name##_run(opsmith_call *call, name##_inputs inputs,             \
                                             int64_t length, name##_totals *totals) {              \
        if (length <= OPSMITH_SHORT_LOOP) {                                                        \
            *totals = name(&inputs, 0, length);                                                    \
            return OPSMITH_OK;                                                                     \
        }                                                                                          \
        const name##_inputs kept = inputs;                                                         \
        name##_totals found;                                                                       \
        OPSMITH_TRY(opsmith_fold(call, &name##_reduction, &kept, length, &found));                 \
        *totals = found;                                                                           \
        return OPSMITH_OK;                                                                         \
    }

OPSMITH_INLINE opsmith_status opsmith_fold(opsmith_call *call, const opsmith_reduction *plan,
                                           const void *inputs, int64_t length, void *totals) {
    const int64_t counted = opsmith_minimum_int64(length, OPSMITH_BUDGET); /* can't overflow */
    if (opsmith_spend(call, counted * plan->work)) return OPSMITH_INTERRUPTED;
    if (length > OPSMITH_FOLD_BLOCK) return opsmith_fold_blocks(call, plan, inputs, length, totals);
    plan->reduce(inputs, 0, length, totals); /* this too lies within the head */
    return OPSMITH_OK;
}

#endif
