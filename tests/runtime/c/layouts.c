/* Copies and ops on seeded random layouts, against loops that visit one element at a time. */
#include "check.h"
#include "mock_ops.h"

#define MOST_DIMS 4
#define MOST_ELEMENTS 20000

static int64_t draw(int64_t bound) {
    static uint64_t state = 2718;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (int64_t)(state >> 33) % bound;
}

static int32_t draw_shape(int64_t *shape) {
    static const int64_t lengths[] = {1, 2, 3, 5, 16, 33, 70, 300, 2500};
    for (;;) {
        const int32_t ndim = 1 + (int32_t)draw(MOST_DIMS);
        int64_t size = 1;
        for (int32_t d = 0; d < ndim; d++) size *= shape[d] = lengths[draw(9)];
        if (size <= MOST_ELEMENTS) return ndim;
    }
}

static opsmith_dtype draw_dtype(void) {
    static const opsmith_dtype dtypes[] = {OPSMITH_INT8, OPSMITH_INT16, OPSMITH_FLOAT32};
    return draw(2) ? OPSMITH_FLOAT64 : dtypes[draw(3)];
}

/* Small whole numbers, perhaps transposed, reversed, spaced out, unaligned or broadcast. */
static opsmith_tensor *draw_tensor(opsmith_dtype dtype, int32_t ndim, const int64_t *shape,
                                   bool may_repeat) {
    const bool plain = draw(3) == 0;
    int64_t strides[MOST_DIMS], nbytes = opsmith_facts(dtype)->itemsize;
    int64_t offset = !plain && draw(8) == 0;
    const int32_t turn = plain ? 0 : (int32_t)draw(ndim + 1);
    for (int32_t i = ndim - 1; i >= 0; i--) {
        const int32_t d = (i + turn) % ndim;
        const int64_t step = plain || draw(2) ? 1 : may_repeat && draw(2) ? 0 : draw(3) * 2 - 1;
        strides[d] = nbytes * (step == 1 && !plain && draw(6) == 0 ? 2 : step);
        if (step < 0) offset -= strides[d] * (shape[d] - 1);
        if (step) nbytes = llabs(strides[d]) * shape[d];
    }
    opsmith_storage *storage;
    opsmith_tensor *tensor;
    OK(opsmith_storage_new((size_t)nbytes + 1, NULL, &storage));
    OK(opsmith_tensor_from_storage(storage, dtype, ndim, shape, strides, offset, &tensor));
    opsmith_storage_release(storage);
    const opsmith_array *array = opsmith_tensor_array(tensor);
    for (int64_t i = opsmith_array_size(array) - 1; i >= 0; i--) {
        const opsmith_scalar value = opsmith_scalar_int(draw(100));
        OK(opsmith_scalar_store(&value, dtype, element_at(array, i)));
    }
    return tensor;
}

/* None, fresh memory, the input itself, or the input reversed. */
static opsmith_tensor *draw_out(opsmith_tensor *input, bool may_overlap) {
    const opsmith_array *array = opsmith_tensor_array(input);
    opsmith_tensor *out = NULL;
    if (may_overlap) {
        OK(opsmith_tensor_slice(input, 0, INT64_MAX, INT64_MIN, -1, &out));
        if (draw(2)) return out;
        opsmith_tensor_release(out);
        return opsmith_tensor_retain(input);
    }
    const opsmith_dtype dtype = draw(2) ? OPSMITH_FLOAT64 : OPSMITH_COMPLEX128;
    return draw(2) ? draw_tensor(dtype, array->ndim, array->shape, false) : NULL;
}

static double expected[MOST_ELEMENTS];

static void check_and_release(opsmith_tensor *result, opsmith_tensor *a, opsmith_tensor *b) {
    const int64_t size = opsmith_array_size(opsmith_tensor_array(a));
    for (int64_t i = 0; i < size; i++) CHECK(value_at(result, i) == expected[i]);
    opsmith_tensor_release(result);
    opsmith_tensor_release(a);
    opsmith_tensor_release(b);
}

static void test_copy(int32_t ndim, const int64_t *shape) {
    const opsmith_dtype dtype = draw(8) ? draw_dtype() : OPSMITH_COMPLEX128;
    const bool overlap = draw(5) == 0;
    opsmith_tensor *from = draw_tensor(dtype, ndim, shape, !overlap);
    opsmith_tensor *to = overlap ? draw_out(from, true)
                                 : draw_tensor(draw(2) ? dtype : draw_dtype(), ndim, shape, false);
    const int64_t size = opsmith_array_size(opsmith_tensor_array(from));
    for (int64_t i = 0; i < size; i++) expected[i] = value_at(from, i);
    OK(opsmith_array_copy(opsmith_tensor_array(to), opsmith_tensor_array(from)));
    check_and_release(to, from, NULL);
}

static void test_elementwise(int32_t ndim, const int64_t *shape) {
    const bool overlap = draw(4) == 0;
    opsmith_tensor *a =
        draw_tensor(overlap ? OPSMITH_FLOAT64 : draw_dtype(), ndim, shape, !overlap);
    opsmith_tensor *b = draw(5) ? draw_tensor(draw_dtype(), ndim, shape, true) : NULL;
    opsmith_tensor *result = draw_out(a, overlap);
    const int64_t size = opsmith_array_size(opsmith_tensor_array(a));
    for (int64_t i = 0; i < size; i++) expected[i] = value_at(a, i) - (b ? value_at(b, i) : 1);
    const opsmith_argument inputs[] = {opsmith_pass_tensor(a), opsmith_pass_tensor(b)};
    OK(opsmith_apply(&difference, inputs, NULL, &result));
    check_and_release(result, a, b);
}

static void test_rows(int32_t ndim, const int64_t *shape) {
    const bool overlap = draw(4) == 0;
    const opsmith_options options = {.axis_kind = OPSMITH_AXIS_SINGLE, .axis = draw(ndim)};
    int64_t outer[MOST_DIMS], later = 1;
    for (int32_t d = 0; d < ndim; d++) {
        if (d != options.axis) outer[d - (d > options.axis)] = shape[d];
        if (d > options.axis) later *= shape[d];
    }
    opsmith_tensor *x =
        draw_tensor(overlap ? OPSMITH_FLOAT64 : draw_dtype(), ndim, shape, !overlap);
    opsmith_tensor *scale = draw_tensor(draw_dtype(), ndim - 1, outer, true);
    opsmith_tensor *result = draw_out(x, overlap);
    const int64_t size = opsmith_array_size(opsmith_tensor_array(x)), n = shape[options.axis];
    for (int64_t i = 0; i < size; i++) {
        const double term = value_at(x, i) * value_at(scale, i / later / n * later + i % later);
        expected[i] = term + (i / later % n ? expected[i - later] : 0);
    }
    const opsmith_argument inputs[] = {opsmith_pass_tensor(x), opsmith_pass_tensor(scale)};
    OK(opsmith_apply(&running, inputs, &options, &result));
    check_and_release(result, x, scale);
}

static void test_the_first_failure_is_reported_and_out_is_spared(void) {
    opsmith_op checked = difference;
    checked.flags = OPSMITH_MAY_FAIL;
    opsmith_tensor *x = counting(OPSMITH_FLOAT64, 1, DIMS(MOST_ELEMENTS));
    double *values = data_of(x);
    for (int i = MOST_ELEMENTS / 2 - 1; i < MOST_ELEMENTS; i++) values[i] = -i;
    const opsmith_argument inputs[] = {opsmith_pass_tensor(x), opsmith_pass_tensor(NULL)};
    FAILS(opsmith_apply(&checked, inputs, NULL, &x), OPSMITH_VALUE_ERROR,
          "difference: 100% negative: -9999");
    CHECK(values[0] == 0 && values[5000] == 5000);
    opsmith_tensor_release(x);
}

int main(int argc, char **argv) {
    const int rounds = argc > 1 ? atoi(argv[1]) : 400;
    for (int round = 0; round < rounds; round++) {
        int64_t shape[MOST_DIMS];
        const int32_t ndim = draw_shape(shape);
        OK(opsmith_set_num_threads(1 + draw(4)));
        test_copy(ndim, shape);
        test_elementwise(ndim, shape);
        test_rows(ndim, shape);
        if (round % 20 == 0) test_the_first_failure_is_reported_and_out_is_spared();
    }
    return 0;
}
