/* Sharing tasks among threads. */
#ifndef OPSMITH_POOL_H
#define OPSMITH_POOL_H

#include "watch.h"

/* A job's tasks, as one thread takes them: first its own, then the other threads'. */
typedef struct opsmith_work_queue opsmith_work_queue;
/* Runs once on each thread that takes part, and asks for tasks until there are none. */
typedef void (*opsmith_body)(void *context, opsmith_work_queue *queue);

bool opsmith_next_task(opsmith_work_queue *queue, int64_t *index);

/* What a kernel spends on each byte that it reads or writes, if its arithmetic costs less. */
#define OPSMITH_NANOSECONDS_PER_BYTE 0.008

/* How many threads repay their cost on work that would take one thread this long. */
int32_t opsmith_threads_for(double nanoseconds);
/* Into how many tasks to cut such work, so that a thread which starts late holds nobody up. */
int64_t opsmith_tasks_for(double nanoseconds);

/* Returns when all tasks are done. While the pool serves another call, this thread does them.
 * While it waits for other threads, it keeps the watch, if there is one, up to date for them. */
void opsmith_run_parallel(opsmith_watch *watch, opsmith_body body, void *context,
                          int64_t task_count, double nanoseconds);
void opsmith_run_timed_tasks(opsmith_watch *watch, opsmith_task task, void *context, int64_t count,
                             double nanoseconds);
/* For the fields of opsmith_call. Each task is worth a thread. */
void opsmith_run_tasks(opsmith_watch *watch, opsmith_task task, void *context, int64_t count);
void opsmith_run_tasks_v1(opsmith_task task, void *context, int64_t count);

bool opsmith_is_pool_thread(void);

#endif
