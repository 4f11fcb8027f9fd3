/* Shares the iterations of a kernel's outer loop among threads, if they are worth that. */
#ifndef OPSMITH_SHARED_H
#define OPSMITH_SHARED_H

#include "opsmith/kernel.h"

#define OPSMITH_SHARED_TASKS 32
#define OPSMITH_SHARED_GRAIN 400000.0 /* the least work of a task, in the units of opsmith/poll.h */

typedef opsmith_status (*opsmith_range)(opsmith_call *call, const void *inputs, int64_t begin,
                                        int64_t end);

typedef struct opsmith_shared_job {
    const opsmith_call *call;
    opsmith_range run;
    const void *inputs;
    int64_t begin, end, task_length;
    opsmith_status statuses[OPSMITH_SHARED_TASKS];
    opsmith_failure failures[OPSMITH_SHARED_TASKS];
} opsmith_shared_job;

OPSMITH_OUTLINE void opsmith_shared_task(void *context, int64_t index) {
    opsmith_shared_job *job = context;
    opsmith_call call = *job->call;
    call.run_tasks = NULL;
    call.budget = 0; /* so that a task which starts after Ctrl-C stops at once */
    const int64_t begin = job->begin + index * job->task_length;
    const int64_t length = opsmith_minimum_int64(job->task_length, job->end - begin);
    job->statuses[index] = job->run(&call, job->inputs, begin, begin + length);
    job->failures[index] = call.failure;
}

OPSMITH_OUTLINE opsmith_status opsmith_run_shared(opsmith_call *call, opsmith_range run,
                                                  const void *inputs, int64_t begin, int64_t end,
                                                  double tasks) {
    opsmith_shared_job job = {.call = call, .run = run, .inputs = inputs, .begin = begin, .end = end};
    const int64_t wanted = tasks < OPSMITH_SHARED_TASKS ? (int64_t)tasks : OPSMITH_SHARED_TASKS;
    job.task_length = (end - begin - 1) / wanted + 1;
    const int64_t count = (end - begin - 1) / job.task_length + 1;
    call->run_tasks(call->watch, opsmith_shared_task, &job, count);
    /* The earliest failure is the one that a single thread would have met. */
    for (int64_t index = 0; index < count; index++) {
        if (job.statuses[index] == OPSMITH_OK) continue;
        call->failure = job.failures[index];
        return job.statuses[index];
    }
    return opsmith_spend(call, OPSMITH_BUDGET) ? OPSMITH_INTERRUPTED : OPSMITH_OK;
}

/* `begin` is not negative, and `work` is that of one iteration. */
OPSMITH_INLINE opsmith_status opsmith_share(opsmith_call *call, opsmith_range run,
                                            const void *inputs, int64_t begin, int64_t end,
                                            double work) {
    const double tasks = ((double)end - (double)begin) * work / OPSMITH_SHARED_GRAIN;
    /* A lone iteration keeps the threads for the loops that it holds. */
    if (call->run_tasks == NULL || end <= begin + 1 || tasks < 2) {
        return run(call, inputs, begin, end);
    }
    return opsmith_run_shared(call, run, inputs, begin, end, tasks);
}

#endif
