#include "watch.h"

#include "pool.h"

bool opsmith_should_stop(opsmith_watch *watch) {
    if (opsmith_has_stopped(watch)) return true;
    opsmith_host *host = watch->host;
    if (!host || !host->is_interrupted || opsmith_is_pool_thread()) return false;
    opsmith_pause_host(watch);
    if (!host->is_interrupted(host)) return false;
    atomic_store_explicit(&watch->stopped, true, memory_order_relaxed);
    return true;
}
