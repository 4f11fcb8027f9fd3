#include "watch.h"

#include "pool.h"

static bool ask_host(opsmith_watch *watch) {
    if (!watch->host->is_interrupted || opsmith_is_pool_thread()) return false;
    opsmith_pause_host(watch);
    return watch->host->is_interrupted(watch->host);
}

bool opsmith_should_stop(opsmith_watch *watch) {
    if (opsmith_has_stopped(watch)) return true;
    opsmith_host *host = watch->host;
    if (!host || !(host->outer ? opsmith_should_stop(host->outer) : ask_host(watch))) return false;
    atomic_store_explicit(&watch->stopped, true, memory_order_relaxed);
    return true;
}
