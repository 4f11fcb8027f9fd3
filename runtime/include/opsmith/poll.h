/* How running code learns that it should stop, as it must soon after Ctrl-C.
 *
 * Asking takes tens of nanoseconds, so loops count their work against a budget, a chunk of
 * iterations at a time, and ask only when that runs out. A unit of work is about one arithmetic
 * operation on one element. The count may be out by a factor of a hundred and do no harm. */
#ifndef OPSMITH_POLL_H
#define OPSMITH_POLL_H

#include "opsmith/abi.h"
#include "opsmith/base.h"

#define OPSMITH_BUDGET (INT64_C(1) << 22)
/* Counting would show in the time of a loop this short. So whatever holds a loop may count this
 * many iterations for it in advance, and then the loop counts only if it is longer. */
#define OPSMITH_SHORT_LOOP 256

OPSMITH_OUTLINE bool opsmith_poll(const opsmith_call *call, int64_t *budget) {
    *budget = OPSMITH_BUDGET;
    return call->should_stop != NULL && call->should_stop(call->watch);
}

/* Counts work against one thread's budget, and says whether to stop. */
OPSMITH_INLINE bool opsmith_spend_from(int64_t *budget, const opsmith_call *call, int64_t work) {
    return OPSMITH_HARDLY_EVER((*budget -= work) < 0) && opsmith_poll(call, budget);
}

/* The same, on the thread that runs the call's loop. */
OPSMITH_INLINE bool opsmith_spend(opsmith_call *call, int64_t work) {
    return opsmith_spend_from(&call->budget, call, work);
}

#endif
