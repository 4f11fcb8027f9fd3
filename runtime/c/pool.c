/* The thread pool. It serves one call at a time, and the caller works too.
 *
 * Each thread has its own range of the tasks, so repeated calls find their data in the same cache,
 * and goes on to the others' ranges when that is done. The caller never waits for a worker that
 * has yet to start. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "pool.h"

#include <fenv.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>

#include "cpus.h"
#include "layout.h"

#define SPLIT_NANOSECONDS 8000  /* the least work worth giving to a thread that is awake */
#define WAKE_NANOSECONDS 60000  /* and to one that is asleep */
#define SPIN_NANOSECONDS 100000 /* how long a waiting thread stays awake */
#define NAP_NANOSECONDS 20000000 /* how long a caller sleeps before it looks at its watch */
#define TASK_NANOSECONDS 4000
#define TASKS_PER_THREAD 16

/* The caller moves a slot from IDLE to INVITED and perhaps back; its worker moves it on to RUNNING
 * and then IDLE. Whichever of them sleeps until the state changes adds SLEEPER to it. */
enum { IDLE, INVITED, RUNNING, SLEEPER = 4 };

typedef struct worker_slot {
    _Alignas(OPSMITH_CACHE_LINE) atomic_int state;
    _Atomic int64_t next_task;
    int64_t end_task;
    pthread_mutex_t mutex;
    pthread_cond_t changed;
} worker_slot;

struct opsmith_work_queue {
    worker_slot *slots;
    int32_t slot_count, current, remaining;
};

static worker_slot slots[OPSMITH_MAX_THREADS]; /* the first is the caller's */
static atomic_bool busy;                /* its holder owns `pool` */
static struct {
    int32_t worker_count, slot_count;
    opsmith_body body;
    void *context;
    fenv_t environment;
    int64_t last_finish;
} pool;
static atomic_int thread_count; /* 0 until it is first needed */
static _Thread_local bool is_pool_thread;

bool opsmith_is_pool_thread(void) { return is_pool_thread; }

static int64_t count_in_environment(const char *name) {
    const char *text = getenv(name);
    return text ? strtoll(text, NULL, 10) : 0; /* OpenMP's may be a list, outermost level first */
}

int32_t opsmith_get_num_threads(void) {
    int known = atomic_load_explicit(&thread_count, memory_order_relaxed);
    if (known) return known;
    int64_t count = count_in_environment("OPSMITH_NUM_THREADS");
    if (count < 1) count = count_in_environment("OMP_NUM_THREADS");
    if (count < 1) count = opsmith_usable_cpus("");
    count = opsmith_least(count, OPSMITH_MAX_THREADS);
    return atomic_compare_exchange_strong(&thread_count, &known, (int)count) ? (int)count : known;
}

opsmith_status opsmith_set_num_threads(int64_t count) {
    if (count < 1 || count > OPSMITH_MAX_THREADS) {
        return opsmith_fail(OPSMITH_VALUE_ERROR,
                            "the number of threads must be from 1 to %d, not %lld",
                            OPSMITH_MAX_THREADS, (long long)count);
    }
    atomic_store(&thread_count, (int)count);
    return OPSMITH_OK;
}

static int64_t pieces(double nanoseconds, double piece, int64_t limit) {
    const double count = nanoseconds / piece;
    return count < 1 ? 1 : count < (double)limit ? (int64_t)count : limit;
}

int32_t opsmith_threads_for(double nanoseconds) {
    return (int32_t)pieces(nanoseconds, SPLIT_NANOSECONDS, opsmith_get_num_threads());
}

int64_t opsmith_tasks_for(double nanoseconds) {
    const int64_t threads = opsmith_threads_for(nanoseconds);
    if (threads == 1) return 1;
    return threads * pieces(nanoseconds / (double)threads, TASK_NANOSECONDS, TASKS_PER_THREAD);
}

bool opsmith_next_task(opsmith_work_queue *queue, int64_t *index) {
    for (; queue->remaining; queue->remaining--) {
        worker_slot *owner = &queue->slots[queue->current];
        *index = atomic_fetch_add_explicit(&owner->next_task, 1, memory_order_relaxed);
        if (*index < owner->end_task) return true;
        queue->current = (queue->current + 1) % queue->slot_count;
    }
    return false;
}

static int64_t now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

static void relax(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

static bool changes_soon(worker_slot *self, int state) {
    const int64_t deadline = now() + SPIN_NANOSECONDS;
    do {
        for (int i = 0; i < 128; i++) {
            if (atomic_load_explicit(&self->state, memory_order_acquire) != state) return true;
            relax();
        }
        sched_yield(); /* the thread that we wait for may need this CPU */
    } while (now() < deadline);
    return false;
}

static bool change_state(worker_slot *self, int from, int to) {
    return atomic_compare_exchange_strong(&self->state, &from, to);
}

/* Needs the slot's mutex, and lets go of it while the host runs a signal handler. */
static void nap(worker_slot *self, opsmith_watch *watch) {
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += NAP_NANOSECONDS;
    until.tv_sec += until.tv_nsec / 1000000000;
    until.tv_nsec %= 1000000000;
    pthread_cond_timedwait(&self->changed, &self->mutex, &until);
    pthread_mutex_unlock(&self->mutex);
    opsmith_should_stop(watch);
    pthread_mutex_lock(&self->mutex);
}

static void wait_while(worker_slot *self, int state, opsmith_watch *watch) {
    if (changes_soon(self, state)) return;
    pthread_mutex_lock(&self->mutex);
    if (change_state(self, state, state | SLEEPER)) {
        while (atomic_load(&self->state) == (state | SLEEPER)) {
            if (watch) nap(self, watch);
            else pthread_cond_wait(&self->changed, &self->mutex);
        }
    }
    pthread_mutex_unlock(&self->mutex);
}

static void announce(worker_slot *self, int state) {
    if (!(atomic_exchange(&self->state, state) & SLEEPER)) return;
    pthread_mutex_lock(&self->mutex); /* once we have it, the sleeper is inside its wait */
    pthread_mutex_unlock(&self->mutex);
    pthread_cond_broadcast(&self->changed);
}

static void take_part(int32_t position) {
    opsmith_work_queue queue = {slots, pool.slot_count, position, pool.slot_count};
    pool.body(pool.context, &queue);
}

static void *serve(void *argument) {
    worker_slot *self = argument;
    is_pool_thread = true;
    for (;;) {
        wait_while(self, IDLE, NULL);
        if (!change_state(self, INVITED, RUNNING)) continue;
        fesetenv(&pool.environment); /* or the bits would depend on which thread ran a task */
        take_part((int32_t)(self - slots));
        announce(self, IDLE);
    }
    return NULL;
}

/* Only the thread that called fork lives on in the child, which starts its own workers. */
static void forget_workers(void) {
    pool.worker_count = 0;
    atomic_store(&busy, false);
}

static void watch_for_fork(void) { pthread_atfork(NULL, NULL, forget_workers); }

static bool start_worker(worker_slot *self) {
    atomic_store(&self->state, IDLE);
    pthread_mutex_init(&self->mutex, NULL);
    pthread_cond_init(&self->changed, NULL);
    sigset_t all, previous; /* signals are for the program's own threads */
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    pthread_t thread;
    const bool started = !pthread_create(&thread, NULL, serve, self);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (started) pthread_detach(thread);
    return started;
}

/* Waking a worker costs the caller time, which a long job repays, or a quick run of short ones. */
static int32_t gather_slots(int32_t wanted, double nanoseconds) {
    const bool in_a_run = now() - pool.last_finish < SPIN_NANOSECONDS;
    const int32_t count =
        in_a_run ? wanted : (int32_t)pieces(nanoseconds, WAKE_NANOSECONDS, wanted);
    while (pool.worker_count + 1 < count && start_worker(&slots[pool.worker_count + 1])) {
        pool.worker_count++;
    }
    return (int32_t)opsmith_least(count, pool.worker_count + 1);
}

static void deal_tasks(worker_slot *first, int32_t slot_count, int64_t task_count) {
    int64_t next = 0;
    for (int32_t i = 0; i < slot_count; i++) {
        atomic_store_explicit(&first[i].next_task, next, memory_order_relaxed);
        next += (task_count - next) / (slot_count - i);
        first[i].end_task = next;
    }
}

static bool claim_pool(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_for_fork);
    return !atomic_exchange_explicit(&busy, true, memory_order_acquire);
}

void opsmith_run_parallel(opsmith_watch *watch, opsmith_body body, void *context,
                          int64_t task_count, double nanoseconds) {
    const int32_t wanted = (int32_t)opsmith_least(opsmith_threads_for(nanoseconds), task_count);
    if (wanted < 2 || !claim_pool()) {
        worker_slot only;
        deal_tasks(&only, 1, task_count);
        body(context, &(opsmith_work_queue){&only, 1, 0, 1});
        return;
    }
    pool.body = body;
    pool.context = context;
    pool.slot_count = gather_slots(wanted, nanoseconds);
    fegetenv(&pool.environment);
    deal_tasks(slots, pool.slot_count, task_count);
    for (int32_t i = 1; i < pool.slot_count; i++) announce(&slots[i], INVITED);
    take_part(0);
    for (int32_t i = 1; i < pool.slot_count; i++) {
        if (!change_state(&slots[i], INVITED, IDLE)) wait_while(&slots[i], RUNNING, watch);
    }
    pool.last_finish = now();
    atomic_store_explicit(&busy, false, memory_order_release);
}

typedef struct bound_task {
    opsmith_task task;
    void *context;
} bound_task;

static void run_each(void *context, opsmith_work_queue *queue) {
    const bound_task *bound = context;
    for (int64_t index; opsmith_next_task(queue, &index);) bound->task(bound->context, index);
}

void opsmith_run_timed_tasks(opsmith_watch *watch, opsmith_task task, void *context, int64_t count,
                             double nanoseconds) {
    opsmith_run_parallel(watch, run_each, &(bound_task){task, context}, count, nanoseconds);
}

void opsmith_run_tasks(opsmith_watch *watch, opsmith_task task, void *context, int64_t count) {
    opsmith_run_timed_tasks(watch, task, context, count, (double)count * WAKE_NANOSECONDS);
}

void opsmith_run_tasks_v1(opsmith_task task, void *context, int64_t count) {
    opsmith_run_tasks(NULL, task, context, count);
}
