/* Storages, and weak references to them. */
#include <stdlib.h>
#include <string.h>

#include "allocator.h"

/* Data this small shares the struct's allocation, and so lasts until the last weak reference. */
#define MOST_EMBEDDED 16384

static void *allocate_own(void *context, size_t nbytes) {
    (void)context;
    return opsmith_allocate(nbytes);
}

static void deallocate_own(void *context, void *data, size_t nbytes) {
    (void)context;
    opsmith_deallocate(data, nbytes);
}

static const opsmith_allocator own_allocator = {allocate_own, deallocate_own, NULL};

static opsmith_storage *new_header(size_t nbytes, size_t spare_nbytes) {
    opsmith_storage *storage = malloc(sizeof *storage + spare_nbytes);
    if (!storage) return NULL;
    opsmith_count_start(&storage->base);
    storage->nbytes = nbytes;
    storage->allocator = NULL;
    storage->finalizer = NULL;
    storage->context = NULL;
    storage->device = OPSMITH_DEVICE_CPU;
    storage->readonly = false;
    return storage;
}

static opsmith_storage *adopt(const opsmith_allocator *allocator, void *data, size_t nbytes,
                              size_t spare_nbytes) {
    if (!data) return NULL;
    opsmith_storage *storage = new_header(nbytes, spare_nbytes);
    if (!storage) {
        allocator->deallocate(allocator->context, data, nbytes);
        return NULL;
    }
    storage->data = data;
    storage->allocator = allocator;
    return storage;
}

opsmith_storage *opsmith_storage_allocate(size_t nbytes, size_t spare_nbytes, bool zeroed) {
    if (nbytes > MOST_EMBEDDED) {
        void *data = zeroed ? opsmith_allocate_zeros(nbytes) : opsmith_allocate(nbytes);
        return adopt(&own_allocator, data, nbytes, spare_nbytes);
    }
    opsmith_storage *storage = new_header(nbytes, spare_nbytes + OPSMITH_ALIGNMENT - 1 + nbytes);
    if (!storage) return NULL;
    char *end = (char *)(storage + 1) + spare_nbytes;
    storage->data = end + -(uintptr_t)end % OPSMITH_ALIGNMENT;
    if (zeroed) memset(storage->data, 0, nbytes);
    return storage;
}

opsmith_status opsmith_storage_new(size_t nbytes, const opsmith_allocator *allocator,
                                   opsmith_storage **result) {
    if (nbytes > PTRDIFF_MAX) return opsmith_fail_to_allocate(nbytes);
    opsmith_storage *storage =
        allocator ? adopt(allocator, allocator->allocate(allocator->context, nbytes), nbytes, 0)
                  : opsmith_storage_allocate(nbytes, 0, false);
    if (!storage) return opsmith_fail_to_allocate(nbytes);
    *result = storage;
    return OPSMITH_OK;
}

opsmith_status opsmith_storage_wrap(void *data, size_t nbytes, bool readonly,
                                    opsmith_finalizer finalizer, void *context,
                                    opsmith_storage **result) {
    if (nbytes > PTRDIFF_MAX || (nbytes && !data)) {
        return opsmith_fail(OPSMITH_VALUE_ERROR, "there can't be %zu bytes at %p", nbytes, data);
    }
    opsmith_storage *storage = new_header(nbytes, 0);
    if (!storage) return opsmith_fail_to_allocate(sizeof *storage);
    storage->data = data ? data : (char *)(storage + 1); /* C forbids even adding 0 to NULL */
    storage->finalizer = finalizer;
    storage->context = context;
    storage->readonly = readonly;
    *result = storage;
    return OPSMITH_OK;
}

opsmith_storage *opsmith_storage_retain(opsmith_storage *storage) {
    opsmith_count_up(&storage->base, OPSMITH_ONE_STRONG);
    return storage;
}

void opsmith_storage_release(opsmith_storage *storage) {
    if (!storage || !opsmith_drop_strong(&storage->base)) return;
    const opsmith_allocator *allocator = storage->allocator;
    if (storage->finalizer) storage->finalizer(storage->context);
    if (allocator) allocator->deallocate(allocator->context, storage->data, storage->nbytes);
    if (opsmith_drop_weak(&storage->base)) free(storage);
}

void *opsmith_storage_data(const opsmith_storage *storage) { return storage->data; }

size_t opsmith_storage_nbytes(const opsmith_storage *storage) { return storage->nbytes; }

bool opsmith_storage_readonly(const opsmith_storage *storage) { return storage->readonly; }

opsmith_device opsmith_storage_device(const opsmith_storage *storage) { return storage->device; }

int64_t opsmith_storage_use_count(const opsmith_storage *storage) {
    return (uint32_t)atomic_load_explicit(&storage->base.counts, memory_order_relaxed);
}

/* A weak reference is the storage's own address, under a type that gives no access to it. */
opsmith_weak_storage *opsmith_storage_weak(opsmith_storage *storage) {
    opsmith_count_up(&storage->base, OPSMITH_ONE_WEAK);
    return (opsmith_weak_storage *)storage;
}

opsmith_storage *opsmith_weak_storage_lock(opsmith_weak_storage *weak) {
    opsmith_storage *storage = (opsmith_storage *)weak;
    uint64_t counts = atomic_load_explicit(&storage->base.counts, memory_order_relaxed);
    while ((uint32_t)counts) {
        const uint64_t retained = counts + OPSMITH_ONE_STRONG;
        if (atomic_compare_exchange_weak(&storage->base.counts, &counts, retained)) return storage;
    }
    return NULL;
}

void opsmith_weak_storage_release(opsmith_weak_storage *weak) {
    opsmith_storage *storage = (opsmith_storage *)weak;
    if (storage && opsmith_drop_weak(&storage->base)) free(storage);
}
