/* Sums over broadcast dimensions, on the pool's threads. */
#include "sums.h"

#include "check.h"
#include "mock_ops.h"

#define ROWS 700
#define COLUMNS 300

int main(void) {
    (void)running;
    opsmith_tensor *a = counting(OPSMITH_FLOAT32, 2, DIMS(ROWS, 1));
    opsmith_tensor *b = counting(OPSMITH_INT16, 1, DIMS(COLUMNS));
    opsmith_tensor *totals = counting(OPSMITH_FLOAT64, 1, DIMS(COLUMNS));
    const opsmith_argument inputs[] = {opsmith_pass_tensor(a), opsmith_pass_tensor(b)};
    const opsmith_summed_op summed = {&difference, 0, false};
    const opsmith_array *target = opsmith_tensor_array(totals), *wrong = opsmith_tensor_array(a);
    for (int threads = 1; threads <= 4; threads++) {
        OK(opsmith_set_num_threads(threads));
        OK(opsmith_apply_summed(NULL, &summed, inputs, NULL, &target));
        for (int j = 0; j < COLUMNS; j++) {
            CHECK(value_at(totals, j) == ROWS * (ROWS - 1) / 2 - ROWS * j);
        }
    }

    /* Several tasks fail, and the first is reported. */
    ((float *)data_of(a))[400] = -4;
    ((float *)data_of(a))[600] = -6;
    FAILS(opsmith_apply_summed(NULL, &summed, inputs, NULL, &target), OPSMITH_VALUE_ERROR, "-4");

    const opsmith_argument short_inputs[] = {opsmith_pass_tensor(b), opsmith_pass_tensor(b)};
    FAILS(opsmith_apply_summed(NULL, &summed, short_inputs, NULL, &wrong), OPSMITH_VALUE_ERROR,
          "can't be summed to the shape (700, 1)");
    opsmith_tensor_release(a);
    opsmith_tensor_release(b);
    opsmith_tensor_release(totals);
    return 0;
}
