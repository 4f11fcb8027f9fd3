/* The runtime's own allocator, and the reference counts of storages and tensors. */
#ifndef OPSMITH_ALLOCATOR_H
#define OPSMITH_ALLOCATOR_H

#include "host.h"

/* Aligned to OPSMITH_ALIGNMENT; NULL when out of memory. Freeing needs the same `nbytes`. */
void *opsmith_allocate(size_t nbytes);
void *opsmith_allocate_zeros(size_t nbytes);
void opsmith_deallocate(void *data, size_t nbytes);
/* For memory that is about to be written, and may be fresh. It does nothing to a small block. */
void opsmith_advise_huge_pages(void *data, size_t nbytes);

/* A storage from that allocator, with `spare_nbytes` for the caller just after the struct. */
opsmith_storage *opsmith_storage_allocate(size_t nbytes, size_t spare_nbytes, bool zeroed);

__attribute__((cold)) opsmith_status opsmith_fail_to_allocate(size_t nbytes);

static inline size_t opsmith_align_up(size_t nbytes, size_t alignment) {
    return (nbytes + alignment - 1) & ~(alignment - 1);
}

#define OPSMITH_ONE_STRONG UINT64_C(1)
#define OPSMITH_ONE_WEAK (UINT64_C(1) << 32)
#define OPSMITH_SOLE_OWNER (OPSMITH_ONE_STRONG + OPSMITH_ONE_WEAK)

static inline void opsmith_count_start(opsmith_counted *object) {
    atomic_init(&object->counts, OPSMITH_SOLE_OWNER);
}

static inline void opsmith_count_up(opsmith_counted *object, uint64_t one) {
    atomic_fetch_add_explicit(&object->counts, one, memory_order_relaxed);
}

/* Both say whether that was the last reference of its kind. No other thread can reach an object
 * that has a single reference, so a load then spares the far slower atomic update. */
static inline bool opsmith_drop_strong(opsmith_counted *object) {
    if (atomic_load_explicit(&object->counts, memory_order_acquire) == OPSMITH_SOLE_OWNER) {
        atomic_store_explicit(&object->counts, OPSMITH_ONE_WEAK, memory_order_relaxed);
        return true;
    }
    return (uint32_t)atomic_fetch_sub(&object->counts, OPSMITH_ONE_STRONG) == 1;
}

static inline bool opsmith_drop_weak(opsmith_counted *object) {
    return atomic_load_explicit(&object->counts, memory_order_acquire) == OPSMITH_ONE_WEAK ||
           atomic_fetch_sub(&object->counts, OPSMITH_ONE_WEAK) == OPSMITH_ONE_WEAK;
}

#endif
