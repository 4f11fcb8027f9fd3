/* Work that a host can interrupt. The calling thread asks the host, and the pool's threads see
 * what it has been told. */
#ifndef OPSMITH_WATCH_H
#define OPSMITH_WATCH_H

#include "allocator.h"
#include "opsmith/poll.h"

/* Work shorter than this keeps the host's lock, which may take far longer to get back. */
#define OPSMITH_BRIEF_NANOSECONDS 3000

struct opsmith_watch {
    opsmith_host *host; /* may be NULL */
    bool paused;
    atomic_bool stopped;
};

/* Work that outlasts its estimate pauses the host when it first asks whether to stop. */
bool opsmith_should_stop(opsmith_watch *watch);

static inline bool opsmith_has_stopped(opsmith_watch *watch) {
    return atomic_load_explicit(&watch->stopped, memory_order_relaxed);
}

static inline void opsmith_pause_host(opsmith_watch *watch) {
    if (watch->paused || !watch->host || !watch->host->pause) return;
    watch->host->pause(watch->host);
    watch->paused = true;
}

static inline void opsmith_watch_begin(opsmith_watch *watch, opsmith_host *host,
                                       double nanoseconds) {
    watch->host = host;
    watch->paused = false;
    atomic_init(&watch->stopped, false);
    if (nanoseconds >= OPSMITH_BRIEF_NANOSECONDS) opsmith_pause_host(watch);
}

/* Once the host has said to stop, the call fails with that, even if the work was then finished. */
static inline opsmith_status opsmith_watch_end(opsmith_watch *watch) {
    if (watch->paused) watch->host->resume(watch->host);
    return opsmith_has_stopped(watch) ? opsmith_fail(OPSMITH_INTERRUPTED, "interrupted")
                                      : OPSMITH_OK;
}

/* Ends the watch over a kernel that returned `status`, and reports how the call went. */
static inline opsmith_status opsmith_watch_end_kernel(opsmith_watch *watch, opsmith_status status,
                                                      const opsmith_op *op,
                                                      const opsmith_failure *failure) {
    if (opsmith_watch_end(watch)) return OPSMITH_INTERRUPTED;
    return status ? opsmith_fail_kernel(status, op->name, failure) : OPSMITH_OK;
}

/* Sets up a call that has no sizes, parameters or threads. Clearing the whole struct instead
 * would take a string instruction, whose start shows in a small call. */
static inline void opsmith_call_init(opsmith_call *call, opsmith_watch *watch, void *const *data) {
    call->data = data;
    call->steps = call->sizes = NULL;
    call->parameters = NULL;
    call->absent = call->streamed = 0;
    call->run_tasks_v1 = NULL;
    call->failure.message = call->failure.detail = NULL;
    call->budget = OPSMITH_BUDGET;
    call->should_stop = opsmith_should_stop;
    call->watch = watch;
    call->run_tasks = NULL;
    call->fetch = NULL;
    call->allocate = opsmith_allocate;
    call->deallocate = opsmith_deallocate;
}

#endif
