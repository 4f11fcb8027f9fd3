/* Handwritten float64 ops, so that the runtime is tested apart from the generator. */
#ifndef MOCK_OPS_H
#define MOCK_OPS_H

#include "opsmith/abi.h"

static const uint8_t all_float64[] = {OPSMITH_FLOAT64, OPSMITH_FLOAT64, OPSMITH_FLOAT64};
/* The cost is exaggerated, so that small tests run on threads. */
static const opsmith_kernel float64_kernel[] = {{OPSMITH_FLOAT64, all_float64, 20}};
static const opsmith_size size_n[] = {{"n", OPSMITH_SIZE_FROM_INPUT}};

/* difference(a, b=1) is a - b, and fails where a is negative. */
static opsmith_status difference_loop(opsmith_call *call) {
    const double *a = call->data[0], *b = call->data[1];
    double *result = call->data[2];
    for (int64_t i = 0; i < call->count; i++) {
        if (a[i] < 0) {
            call->failure = (opsmith_failure){"100% negative", "%lld", {(long long)a[i]}};
            return OPSMITH_VALUE_ERROR;
        }
        result[i] = a[i] - b[i];
    }
    return OPSMITH_OK;
}

static const opsmith_operand difference_operands[] = {
    {.name = "a"},
    {.name = "b", .fallback = OPSMITH_DEFAULT_INT, .fallback_value = {1}},
    {.name = "result"},
};
static const opsmith_loops difference_loops[] = {{difference_loop, NULL}};
static const opsmith_op difference = {
    .name = "difference",
    .input_count = 2,
    .result_count = 1,
    .kernel_count = 1,
    .operands = difference_operands,
    .kernels = float64_kernel,
    .loops = {difference_loops},
};

/* running(x[n], scale) -> y[n] is the running sum of x, times scale. */
static void run_rows(const opsmith_call *call, const int64_t *row_steps,
                     const int64_t *element_steps) {
    for (int64_t j = 0; j < call->count; j++) {
        const char *x = (char *)call->data[0] + j * row_steps[0];
        const double scale = *(double *)((char *)call->data[1] + j * row_steps[1]);
        char *y = (char *)call->data[2] + j * row_steps[2];
        /* Clearing first, as generated loops do, shows a result that overlaps an input. */
        for (int64_t i = 0; i < call->sizes[0]; i++) *(double *)(y + i * element_steps[2]) = 0;
        double total = 0;
        for (int64_t i = 0; i < call->sizes[0]; i++) {
            total += *(const double *)(x + i * element_steps[0]);
            *(double *)(y + i * element_steps[2]) = total * scale;
        }
    }
}

static const int64_t adjacent[] = {sizeof(double), sizeof(double), sizeof(double)};

static opsmith_status running_loop(opsmith_call *call) {
    run_rows(call, call->steps, adjacent);
    return OPSMITH_OK;
}

static opsmith_status running_across(opsmith_call *call) {
    run_rows(call, adjacent, call->steps);
    return OPSMITH_OK;
}

static const opsmith_operand running_operands[] = {
    {.name = "x", .ndim = 1}, {.name = "scale"}, {.name = "y", .ndim = 1}};
static const opsmith_loops running_loops[] = {{running_loop, running_across}};
static const opsmith_op running = {
    .name = "running",
    .flags = OPSMITH_HAS_AXIS,
    .input_count = 2,
    .result_count = 1,
    .size_count = 1,
    .kernel_count = 1,
    .default_axis = -1,
    .operands = running_operands,
    .sizes = size_n,
    .kernels = float64_kernel,
    .loops = {running_loops},
};

#endif
