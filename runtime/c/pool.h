/* Sharing tasks among threads. */
#ifndef OPSMITH_POOL_H
#define OPSMITH_POOL_H

#include "host.h"

/* One thread's hold on a job. */
typedef struct opsmith_share opsmith_share;
/* Runs once on each thread that takes part, and asks for tasks until there are none. */
typedef void (*opsmith_body)(void *context, opsmith_share *share);

bool opsmith_next_task(opsmith_share *share, int64_t *index);

/* What a kernel spends on each byte that it reads or writes, if its arithmetic costs less. */
#define OPSMITH_NANOSECONDS_PER_BYTE 0.008

/* How many threads repay their cost on work that would take one thread this long. */
int32_t opsmith_threads_for(double nanoseconds);
/* Into how many tasks to cut such work, so that a thread which starts late holds nobody up. */
int64_t opsmith_tasks_for(double nanoseconds);

/* Returns when all tasks are done. While the pool serves another call, this thread does them. */
void opsmith_run_shared(opsmith_body body, void *context, int64_t task_count, double nanoseconds);
void opsmith_run_timed_tasks(opsmith_task task, void *context, int64_t count, double nanoseconds);

/* Work shorter than this keeps the host's lock, which may take far longer to get back. */
#define OPSMITH_BRIEF_NANOSECONDS 3000

/* Says whether it paused the host, which must then be resumed. */
static inline bool opsmith_pause_for(opsmith_host *host, double nanoseconds) {
    if (nanoseconds < OPSMITH_BRIEF_NANOSECONDS || !host || !host->pause) return false;
    host->pause(host);
    return true;
}

#endif
