/* Aligned memory. A fresh large block costs a page fault for each page, which is more than most
 * kernels spend on it, so the latest few that were freed are kept for reuse. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "allocator.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define HUGE_PAGE ((size_t)2 << 20)
#define CACHE_SLOTS 32
#define CACHE_NBYTES ((size_t)256 << 20)

#ifdef __SANITIZE_ADDRESS__ /* which watches only malloc's blocks, at their exact size */
#define LEAST_CACHED SIZE_MAX
#define LEAST_MAPPED SIZE_MAX
#else
#define LEAST_CACHED ((size_t)64 << 10)
#define LEAST_MAPPED (2 * HUGE_PAGE)
#endif

typedef struct block {
    void *data;
    size_t nbytes;
} block;

/* Nobody waits for `busy`: they go without the cache, so a fork can't leave anyone stuck. */
static struct {
    atomic_flag busy;
    int count;
    size_t nbytes;
    block blocks[CACHE_SLOTS]; /* oldest first */
} cache = {.busy = ATOMIC_FLAG_INIT};

/* Eight sizes to each doubling, so that similar requests share blocks. */
static size_t size_class(size_t nbytes) {
    if (nbytes < LEAST_CACHED) return nbytes ? nbytes : 1;
    return opsmith_align_up(nbytes, (size_t)1 << (60 - __builtin_clzll(nbytes)));
}

void opsmith_advise_huge_pages(void *data, size_t nbytes) {
    if (nbytes < LEAST_MAPPED) return;
    const size_t lead = opsmith_align_up((uintptr_t)data, HUGE_PAGE) - (uintptr_t)data;
#ifdef MADV_HUGEPAGE
    madvise((char *)data + lead, (nbytes - lead) & ~(HUGE_PAGE - 1), MADV_HUGEPAGE);
#endif
    (void)lead;
}

static void *map_huge_pages(size_t nbytes) {
    char *start =
        mmap(NULL, nbytes + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) return NULL;
    const size_t lead = opsmith_align_up((uintptr_t)start, HUGE_PAGE) - (uintptr_t)start;
    if (lead) munmap(start, lead);
    munmap(start + lead + nbytes, HUGE_PAGE - lead);
    opsmith_advise_huge_pages(start + lead, nbytes);
    return start + lead;
}

static void *ask_system(size_t nbytes) {
    if (nbytes >= LEAST_MAPPED) return map_huge_pages(nbytes);
    /* malloc would put a result just past its inputs, modulo 4096. The CPU then takes each load
     * for one of the stores before it, which costs a cheap kernel a tenth of its speed. */
    const size_t alignment = nbytes >= LEAST_CACHED ? 4096 : OPSMITH_ALIGNMENT;
    void *data;
    return posix_memalign(&data, alignment, nbytes) ? NULL : data;
}

static void give_back(block freed) {
    if (freed.nbytes >= LEAST_MAPPED) munmap(freed.data, freed.nbytes);
    else free(freed.data);
}

static bool enter_cache(void) {
    return !atomic_flag_test_and_set_explicit(&cache.busy, memory_order_acquire);
}

static void leave_cache(void) { atomic_flag_clear_explicit(&cache.busy, memory_order_release); }

static block remove_cached(int slot) {
    const block removed = cache.blocks[slot];
    cache.count--;
    cache.nbytes -= removed.nbytes;
    for (int i = slot; i < cache.count; i++) cache.blocks[i] = cache.blocks[i + 1];
    return removed;
}

static void *take_cached(size_t nbytes) {
    if (nbytes < LEAST_CACHED || !enter_cache()) return NULL;
    int slot = cache.count - 1;
    while (slot >= 0 && cache.blocks[slot].nbytes != nbytes) slot--;
    void *data = slot >= 0 ? remove_cached(slot).data : NULL;
    leave_cache();
    return data;
}

static void *allocate_fresh(size_t nbytes) {
    void *data = ask_system(nbytes);
    if (data || !enter_cache()) return data;
    while (cache.count) give_back(remove_cached(0));
    leave_cache();
    return ask_system(nbytes);
}

void *opsmith_allocate(size_t nbytes) {
    if (nbytes > PTRDIFF_MAX) return NULL;
    void *data = take_cached(size_class(nbytes));
    return data ? data : allocate_fresh(size_class(nbytes));
}

void *opsmith_allocate_zeros(size_t nbytes) {
    if (nbytes > PTRDIFF_MAX) return NULL;
    if (nbytes >= LEAST_MAPPED) return allocate_fresh(size_class(nbytes)); /* new pages are zero */
    void *data = opsmith_allocate(nbytes);
    return data ? memset(data, 0, nbytes) : NULL;
}

void opsmith_deallocate(void *data, size_t nbytes) {
    const block freed = {data, size_class(nbytes)};
    if (freed.nbytes < LEAST_CACHED || freed.nbytes > CACHE_NBYTES || !enter_cache()) {
        give_back(freed);
        return;
    }
    while (cache.count == CACHE_SLOTS || cache.nbytes + freed.nbytes > CACHE_NBYTES) {
        give_back(remove_cached(0));
    }
    cache.blocks[cache.count++] = freed;
    cache.nbytes += freed.nbytes;
    leave_cache();
}

opsmith_status opsmith_fail_to_allocate(size_t nbytes) {
    return opsmith_fail(OPSMITH_MEMORY_ERROR, "out of memory: can't allocate %zu bytes", nbytes);
}
