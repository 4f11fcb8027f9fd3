/* Storages, tensors, views, scalars and DLPack. */
#include <math.h>

#include "check.h"
#include "dlpack_structs.h"

static void count_call(void *calls) { ++*(int *)calls; }

static void test_the_last_strong_reference_finalizes(void) {
    char memory[16];
    int calls = 0;
    opsmith_storage *storage;
    OK(opsmith_storage_wrap(memory, sizeof memory, true, count_call, &calls, &storage));
    opsmith_weak_storage *weak = opsmith_storage_weak(storage);
    CHECK(opsmith_weak_storage_lock(weak) == storage && opsmith_storage_use_count(storage) == 2);
    opsmith_storage_release(storage);
    CHECK(calls == 0);
    opsmith_storage_release(storage);
    CHECK(calls == 1 && !opsmith_weak_storage_lock(weak));
    opsmith_weak_storage_release(weak);
}

static void *allocate_counted(void *live_nbytes, size_t nbytes) {
    *(size_t *)live_nbytes += nbytes;
    return aligned_alloc(OPSMITH_ALIGNMENT, nbytes);
}

static void deallocate_counted(void *live_nbytes, void *data, size_t nbytes) {
    *(size_t *)live_nbytes -= nbytes;
    free(data);
}

static void test_an_allocator_gets_its_memory_back(void) {
    size_t live_nbytes = 0;
    const opsmith_allocator allocator = {allocate_counted, deallocate_counted, &live_nbytes};
    opsmith_storage *storage;
    OK(opsmith_storage_new(128, &allocator, &storage));
    CHECK(live_nbytes == 128);
    opsmith_storage_release(storage);
    CHECK(live_nbytes == 0);
}

static void test_zeros_are_aligned_and_zero_in_reused_memory(void) {
    for (int64_t nbytes = 1; nbytes < 20000000; nbytes *= 5) {
        for (int round = 0; round < 2; round++) {
            opsmith_tensor *tensor;
            OK(opsmith_tensor_zeros(OPSMITH_UINT8, 1, &nbytes, &tensor));
            char *data = data_of(tensor);
            CHECK((uintptr_t)data % OPSMITH_ALIGNMENT == 0 && !data[0] && !data[nbytes - 1]);
            data[0] = data[nbytes - 1] = 1;
            opsmith_tensor_release(tensor);
        }
    }
}

static void test_impossible_tensors_are_refused(void) {
    opsmith_tensor *tensor;
    const opsmith_dtype dtype = OPSMITH_INT32;
    FAILS(opsmith_tensor_empty(dtype, 2, DIMS(2, -1), &tensor), OPSMITH_VALUE_ERROR, "(2, -1)");
    FAILS(opsmith_tensor_empty(dtype, 2, DIMS(0, INT64_MAX), &tensor), OPSMITH_VALUE_ERROR, "big");
    FAILS(opsmith_tensor_empty(dtype, 65, NULL, &tensor), OPSMITH_VALUE_ERROR, "64");
    FAILS(opsmith_tensor_empty(OPSMITH_DTYPE_COUNT, 0, NULL, &tensor), OPSMITH_TYPE_ERROR, "dtype");
    FAILS(opsmith_tensor_empty(dtype, 1, DIMS(INT64_C(1) << 58), &tensor), OPSMITH_MEMORY_ERROR,
          "out of memory");
}

static void test_a_view_stays_in_its_storage(void) {
    static const struct {
        int64_t length, stride, offset;
        bool fits;
    } cases[] = {{4, 4, 0, true},          {4, 4, 1, false},         {4, -4, 12, true},
                 {4, -4, 11, false},       {0, 4, 16, true},         {0, 4, 17, false},
                 {1, 4, -1, false},        {3, INT64_MAX, 0, false}, {2, INT64_MIN, 0, false},
                 {1, 4, INT64_MAX, false}, {1000, 0, 12, true}};
    opsmith_storage *storage;
    OK(opsmith_storage_new(16, NULL, &storage));
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        opsmith_tensor *view = NULL;
        const opsmith_status status = opsmith_tensor_from_storage(
            storage, OPSMITH_INT32, 1, &cases[i].length, &cases[i].stride, cases[i].offset, &view);
        CHECK(status == (cases[i].fits ? OPSMITH_OK : OPSMITH_VALUE_ERROR));
        opsmith_tensor_release(view);
    }
    CHECK(opsmith_storage_use_count(storage) == 1);
    opsmith_storage_release(storage);
}

/* Releases the view. */
static bool holds(opsmith_tensor *view, int64_t count, const int64_t *values) {
    bool same = opsmith_array_size(opsmith_tensor_array(view)) == count;
    for (int64_t i = 0; same && i < count; i++) same = value_at(view, i) == (double)values[i];
    opsmith_tensor_release(view);
    return same;
}

static void test_views(void) {
    opsmith_tensor *base = counting(OPSMITH_INT16, 2, DIMS(2, 4)), *view, *other;
    OK(opsmith_tensor_slice(base, -1, INT64_MAX, INT64_MIN, -3, &view));
    CHECK(opsmith_tensor_offset(view) == 6 && holds(view, 4, DIMS(3, 0, 7, 4)));
    OK(opsmith_tensor_slice(base, 1, 9, 2, 1, &view));
    CHECK(holds(view, 0, NULL));
    OK(opsmith_tensor_select(base, 1, -2, &view));
    OK(opsmith_tensor_broadcast(view, 2, DIMS(2, 2), &other));
    CHECK(opsmith_tensor_array(other)->readonly && holds(other, 4, DIMS(2, 6, 2, 6)));
    CHECK(holds(view, 2, DIMS(2, 6)));
    OK(opsmith_tensor_permute(base, DIMS(-1, 0), &view));
    FAILS(opsmith_tensor_reshape(view, 1, DIMS(8), &other), OPSMITH_BUFFER_ERROR, "copy");
    OK(opsmith_tensor_reshape(view, 4, DIMS(2, 1, -1, 2), &other));
    opsmith_tensor_release(view);
    FAILS(opsmith_tensor_select(base, 0, 2, &view), OPSMITH_INDEX_ERROR, "index 2");
    FAILS(opsmith_tensor_select(base, 2, 0, &view), OPSMITH_AXIS_ERROR, "axis 2");
    FAILS(opsmith_tensor_permute(base, DIMS(1, -1), &view), OPSMITH_VALUE_ERROR, "repeated");
    FAILS(opsmith_tensor_reshape(base, 2, DIMS(-1, 3), &view), OPSMITH_VALUE_ERROR, "(-1, 3)");
    FAILS(opsmith_tensor_broadcast(base, 1, DIMS(4), &view), OPSMITH_VALUE_ERROR, "(2, 4)");
    opsmith_tensor_release(base);
    CHECK(holds(other, 8, DIMS(0, 4, 1, 5, 2, 6, 3, 7))); /* it outlives its base */
}

static void test_scalars_lose_no_bits(void) {
    const opsmith_scalar most = opsmith_scalar_uint(UINT64_MAX), low = opsmith_scalar_int(-129);
    char unaligned[17];
    OK(opsmith_scalar_store(&most, OPSMITH_UINT64, unaligned + 1));
    const opsmith_scalar loaded = opsmith_scalar_load(OPSMITH_UINT64, unaligned + 1);
    CHECK(loaded.kind == OPSMITH_SCALAR_UINT && (uint64_t)loaded.integer == UINT64_MAX);
    FAILS(opsmith_scalar_store(&most, OPSMITH_INT64, unaligned), OPSMITH_OVERFLOW_ERROR,
          "18446744073709551615 is out of bounds for int64");
    FAILS(opsmith_scalar_store(&low, OPSMITH_INT8, unaligned), OPSMITH_OVERFLOW_ERROR, "-129");

    /* Just above halfway between two floats, though the nearest double is exactly halfway. */
    opsmith_scalar big = {OPSMITH_SCALAR_BIG_INT, 1, 0x1.000001p80, 0};
    float single;
    OK(opsmith_scalar_store(&big, OPSMITH_FLOAT32, &single));
    CHECK(single == 0x1.000002p80f);
    big.real = INFINITY;
    FAILS(opsmith_scalar_store(&big, OPSMITH_FLOAT32, &single), OPSMITH_OVERFLOW_ERROR, "digits");
}

static void test_dlpack_round_trip(void) {
    int calls = 0;
    float values[6] = {0, 1, 2, 3, 4, 5};
    const opsmith_array reversed = {values + 5, DIMS(3), DIMS(-8), 1, OPSMITH_FLOAT32, true};
    opsmith_tensor *tensor;
    struct DLManagedTensor *legacy;
    struct DLManagedTensorVersioned *managed;
    OK(opsmith_tensor_wrap(&reversed, count_call, &calls, &tensor));
    FAILS(opsmith_tensor_to_legacy_dlpack(tensor, &legacy), OPSMITH_BUFFER_ERROR, "read-only");
    OK(opsmith_tensor_to_dlpack(tensor, &managed));
    opsmith_tensor_release(tensor);
    CHECK(managed->tensor.code == 2 && managed->tensor.bits == 32 && managed->flags == 1);
    CHECK(managed->tensor.strides[0] == -2);
    managed->tensor.device_type = 2;
    FAILS(opsmith_tensor_from_dlpack(managed, &tensor), OPSMITH_BUFFER_ERROR, "device");
    managed->tensor.device_type = 1;
    OK(opsmith_tensor_from_dlpack(managed, &tensor));
    CHECK(calls == 0 && opsmith_tensor_array(tensor)->readonly);
    CHECK(holds(tensor, 3, DIMS(5, 3, 1)) && calls == 1);
}

int main(void) {
    test_the_last_strong_reference_finalizes();
    test_an_allocator_gets_its_memory_back();
    test_zeros_are_aligned_and_zero_in_reused_memory();
    test_impossible_tensors_are_refused();
    test_a_view_stays_in_its_storage();
    test_views();
    test_scalars_lose_no_bits();
    test_dlpack_round_trip();
    return 0;
}
