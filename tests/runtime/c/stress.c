/* Many threads on the counts, weak references, block cache and pool, for ThreadSanitizer. */
#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

#include "check.h"
#include "mock_ops.h"

enum { THREADS = 6, STORAGES = 3000, CALLS = 150, LENGTH = 20000 };

static struct {
    opsmith_storage *strong[THREADS];
    opsmith_weak_storage *weak[THREADS];
    char marks[THREADS]; /* plain memory, which only the counts order */
} shared[STORAGES];
static atomic_int finalized;
static opsmith_tensor *input;

static void finalize(void *marks) {
    for (int thread = 0; thread < THREADS; thread++) CHECK(((char *)marks)[thread]);
    memset(marks, 0, THREADS);
    finalized++;
}

static void *race_to_release(void *argument) {
    const intptr_t thread = (intptr_t)argument;
    for (int i = 0; i < STORAGES; i++) {
        shared[i].marks[thread] = 1;
        opsmith_storage_release(shared[i].strong[thread]);
        opsmith_storage *revived = opsmith_weak_storage_lock(shared[i].weak[thread]);
        if (revived) CHECK(((char *)opsmith_storage_data(revived))[thread] == 1);
        opsmith_weak_storage_release(shared[i].weak[thread]);
        opsmith_storage_release(revived);
    }
    return NULL;
}

static void *call_ops(void *argument) {
    const intptr_t thread = (intptr_t)argument;
    for (int i = 0; i < CALLS; i++) {
        opsmith_tensor *view, *result = NULL;
        OK(opsmith_tensor_slice(input, 0, thread, INT64_MAX, 1, &view));
        const opsmith_argument inputs[] = {opsmith_pass_tensor(view),
                                           opsmith_pass_scalar(opsmith_scalar_int(i))};
        OK(opsmith_apply(&difference, inputs, NULL, &result));
        for (int j = 0; j < LENGTH - THREADS; j += 97) {
            CHECK(((double *)data_of(result))[j] == (double)(j + thread - i));
        }
        opsmith_tensor_release(result);
        opsmith_tensor_release(view);

        char own_message[32];
        snprintf(own_message, sizeof own_message, "not %d", -(int)thread);
        FAILS(opsmith_set_num_threads(-thread), OPSMITH_VALUE_ERROR, own_message);
        if (thread == 0) OK(opsmith_set_num_threads(1 + i % 5));
        if (i % 8 == 0) nanosleep(&(struct timespec){0, 500000}, NULL); /* workers fall asleep */
    }
    return NULL;
}

static void run_on_threads(void *(*function)(void *)) {
    pthread_t threads[THREADS];
    for (intptr_t i = 0; i < THREADS; i++) {
        CHECK(!pthread_create(&threads[i], NULL, function, (void *)i));
    }
    for (int i = 0; i < THREADS; i++) CHECK(!pthread_join(threads[i], NULL));
}

int main(void) {
    (void)running;
    for (int i = 0; i < STORAGES; i++) {
        opsmith_storage *storage;
        char *marks = shared[i].marks;
        OK(opsmith_storage_wrap(marks, THREADS, false, finalize, marks, &storage));
        for (int thread = 0; thread < THREADS; thread++) {
            shared[i].strong[thread] = opsmith_storage_retain(storage);
            shared[i].weak[thread] = opsmith_storage_weak(storage);
        }
        opsmith_storage_release(storage);
    }
    run_on_threads(race_to_release);
    CHECK(finalized == STORAGES);

    input = counting(OPSMITH_FLOAT32, 1, DIMS(LENGTH));
    run_on_threads(call_ops);
    CHECK(opsmith_storage_use_count(opsmith_tensor_storage(input)) == 1);
    opsmith_tensor_release(input);
    return 0;
}
