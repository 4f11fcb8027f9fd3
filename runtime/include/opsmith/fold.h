/* Reductions of long rows. A kernel reduces one block; the blocks merge in pairs, in a tree that
 * the length alone fixes. So the error grows with the logarithm of the length, and the bits are
 * the same for any number of threads. */
#ifndef OPSMITH_FOLD_H
#define OPSMITH_FOLD_H

#include "opsmith/kernel.h"

#define OPSMITH_FOLD_BLOCK 2048 /* a block of 16-bit integers sums within 32 bits */
#define OPSMITH_FOLD_TASKS 64
#define OPSMITH_FOLD_GRAIN (64 * OPSMITH_FOLD_BLOCK) /* the least work worth a thread */

#define OPSMITH_STAY_SCALAR __asm__("")
#define OPSMITH_KEEP_LOOP _Pragma("GCC unroll 1")

/* Asks for memory 1 KiB ahead. That may lie past the row, which a prefetch is free to. */
OPSMITH_INLINE void opsmith_prefetch(const void *element, uintptr_t offset) {
    __builtin_prefetch((const void *)((uintptr_t)element + offset + 1024));
}

typedef void (*opsmith_reduce)(const void *inputs, int64_t begin, int64_t end, void *totals);
typedef void (*opsmith_merge)(void *totals, const void *later);

/* Room for the four reductions that a pass may have. */
typedef struct opsmith_totals {
    _Alignas(64) unsigned char bytes[64];
} opsmith_totals;

typedef struct opsmith_fold_job {
    opsmith_reduce reduce;
    opsmith_merge merge;
    const void *inputs;
    int64_t length, task_length;
    opsmith_totals tasks[OPSMITH_FOLD_TASKS];
} opsmith_fold_job;

OPSMITH_OUTLINE void opsmith_fold_range(const opsmith_fold_job *job, int64_t begin, int64_t end,
                                        opsmith_totals *totals) {
    if (end - begin <= OPSMITH_FOLD_BLOCK) {
        job->reduce(job->inputs, begin, end, totals);
        return;
    }
    const int64_t middle = begin + (INT64_C(1) << (63 - __builtin_clzll(end - begin - 1)));
    opsmith_totals later;
    opsmith_fold_range(job, begin, middle, totals);
    opsmith_fold_range(job, middle, end, &later);
    job->merge(totals, &later);
}

OPSMITH_OUTLINE void opsmith_fold_task(void *context, int64_t index) {
    opsmith_fold_job *job = context;
    const int64_t begin = index * job->task_length;
    const int64_t end = opsmith_minimum_int64(begin + job->task_length, job->length);
    opsmith_fold_range(job, begin, end, &job->tasks[index]);
}

OPSMITH_OUTLINE void opsmith_fold_blocks(const opsmith_call *call, opsmith_reduce reduce,
                                         opsmith_merge merge, const void *inputs, int64_t length,
                                         void *totals, size_t nbytes) {
    opsmith_fold_job job;
    job.reduce = reduce, job.merge = merge, job.inputs = inputs, job.length = length;
    job.task_length = OPSMITH_FOLD_GRAIN;
    while (job.task_length * OPSMITH_FOLD_TASKS < length) {
        job.task_length *= 2;
    }
    const int64_t count = (length + job.task_length - 1) / job.task_length;
    if (call->run_tasks != NULL && count > 1) {
        call->run_tasks(opsmith_fold_task, &job, count);
    } else {
        for (int64_t index = 0; index < count; index++) {
            opsmith_fold_task(&job, index);
        }
    }
    for (int64_t gap = 1; gap < count; gap *= 2) {
        for (int64_t index = 0; index + gap < count; index += 2 * gap) {
            merge(&job.tasks[index], &job.tasks[index + gap]);
        }
    }
    __builtin_memcpy(totals, &job.tasks[0], nbytes);
}

OPSMITH_INLINE void opsmith_fold(const opsmith_call *call, opsmith_reduce reduce,
                                 opsmith_merge merge, const void *inputs, int64_t length,
                                 void *totals, size_t nbytes) {
    if (length <= OPSMITH_FOLD_BLOCK) {
        reduce(inputs, 0, length, totals);
    } else {
        opsmith_fold_blocks(call, reduce, merge, inputs, length, totals, nbytes);
    }
}

#endif
