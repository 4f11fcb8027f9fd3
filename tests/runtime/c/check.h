/* What the C tests share. A failed check prints its place and ends the program. */
#ifndef CHECK_H
#define CHECK_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "opsmith/opsmith.h"

#define CHECK(test) check(test, #test, __FILE__, __LINE__)
#define OK(call) CHECK((call) == OPSMITH_OK)
#define FAILS(call, status, text) CHECK((call) == (status) && strstr(opsmith_last_error(), text))
#define DIMS(...) ((const int64_t[]){__VA_ARGS__})

static inline void check(bool passed, const char *test, const char *file, int line) {
    if (passed) return;
    fprintf(stderr, "%s:%d: failed: %s\nlast error: %s\n", file, line, test, opsmith_last_error());
    exit(1);
}

static inline void *data_of(const opsmith_tensor *tensor) {
    return opsmith_tensor_array(tensor)->data;
}

/* The address of the element at this position in C order. */
static inline char *element_at(const opsmith_array *array, int64_t position) {
    char *element = array->data;
    for (int32_t d = array->ndim - 1; d >= 0; d--) {
        element += position % array->shape[d] * array->strides[d];
        position /= array->shape[d];
    }
    return element;
}

static inline double value_at(const opsmith_tensor *tensor, int64_t position) {
    const opsmith_array *array = opsmith_tensor_array(tensor);
    const opsmith_scalar scalar = opsmith_scalar_load(array->dtype, element_at(array, position));
    return scalar.kind < OPSMITH_SCALAR_FLOAT ? (double)scalar.integer : scalar.real;
}

/* A tensor of 0, 1, 2 and so on. */
static inline opsmith_tensor *counting(opsmith_dtype dtype, int32_t ndim, const int64_t *shape) {
    opsmith_tensor *tensor;
    OK(opsmith_tensor_empty(dtype, ndim, shape, &tensor));
    const opsmith_array *array = opsmith_tensor_array(tensor);
    for (int64_t i = 0; i < opsmith_array_size(array); i++) {
        const opsmith_scalar value = opsmith_scalar_int(i);
        OK(opsmith_scalar_store(&value, dtype, element_at(array, i)));
    }
    return tensor;
}

#endif
