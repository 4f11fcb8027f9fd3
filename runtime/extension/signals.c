/* Running Python's signal handlers in the middle of a long call. */
#include "signals.h"

#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* Taking the GIL from a busy thread takes 5 ms, so it must not be done much more often. */
#define CHECK_MILLISECONDS 50

bool signal_handler_raised(void) {
    static _Thread_local int64_t next_check;
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
    const int64_t now = (int64_t)time.tv_sec * 1000 + time.tv_nsec / 1000000;
    if (now < next_check) return false;
    next_check = now + CHECK_MILLISECONDS;
    /* Only the main thread runs handlers. Another must not even ask for the GIL: once Python is
     * exiting, that would end the thread while the pool still works on its stack. */
    if (syscall(SYS_gettid) != getpid()) return false;
    const PyGILState_STATE state = PyGILState_Ensure();
    const bool raised = PyErr_CheckSignals() < 0;
    PyGILState_Release(state);
    return raised;
}
