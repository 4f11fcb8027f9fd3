/* Checks opsmith_run_in_tiles on an op that reverses each row, beside unreadable pages. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "opsmith/tiles_definition.h"

enum { GUARD_NBYTES = 1 << 16, AREA_NBYTES = 1 << 21, UNTOUCHED = 0xee };
enum { ROW, UNUSED, RESULT, OPERAND_COUNT };

static int64_t width, length, count, steps[OPERAND_COUNT];
static int size;
static char *rows, *results;

#define CHECK(test)                                                                                \
    if (!(test)) {                                                                                 \
        fprintf(stderr, "%s: %d rows of %d by %d bytes, step %d, width %d\n", #test, (int)count,   \
                (int)length, size, (int)steps[ROW], (int)width);                                   \
        exit(1);                                                                                   \
    }

static int64_t groups_done, failing_group;
static opsmith_status failure_in_step, failure_along;

static opsmith_status in_step(opsmith_call *call) {
    const char *from = call->data[ROW];
    char *to = call->data[RESULT];
    CHECK((uintptr_t)from % 64 == 0 && (uintptr_t)to % 64 == 0);
    CHECK(call->count == width && call->steps[ROW] == width * size);
    for (int64_t j = 0; j < width; j++) {
        const int64_t row = groups_done * width + j < count ? groups_done * width + j : count - 1;
        for (int64_t i = 0; i < length; i++) {
            const char *element = from + (i * width + j) * size;
            CHECK(!memcmp(element, rows + row * steps[ROW] + i * size, size));
            memcpy(to + ((length - 1 - i) * width + j) * size, element, size);
        }
    }
    call->budget--;
    return groups_done++ == failing_group ? failure_in_step : OPSMITH_OK;
}

static opsmith_status along(opsmith_call *call) {
    CHECK(call->data[ROW] == rows + failing_group * width * steps[ROW]);
    for (int64_t j = 0; j < call->count; j++) {
        const char *from = (char *)call->data[ROW] + j * call->steps[ROW];
        char *to = (char *)call->data[RESULT] + j * call->steps[RESULT];
        for (int64_t i = 0; i < length; i++) {
            memcpy(to + (length - 1 - i) * size, from + i * size, size);
        }
    }
    call->failure.message = "from along";
    return failure_along;
}

static char *guarded_area(void) {
    char *pages = mmap(NULL, AREA_NBYTES + 2 * GUARD_NBYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS,
                       -1, 0);
    CHECK(pages != MAP_FAILED);
    CHECK(!mprotect(pages + GUARD_NBYTES, AREA_NBYTES, PROT_READ | PROT_WRITE));
    return pages + GUARD_NBYTES;
}

static char *input_area, *result_area;

static opsmith_status run(int64_t step, opsmith_call *call) {
    const int64_t row_nbytes = length * size, result_step = step ? llabs(step) : row_nbytes;
    const int64_t extent = (count - 1) * result_step + row_nbytes;
    steps[ROW] = step, steps[RESULT] = result_step;
    rows = step > 0 ? input_area + AREA_NBYTES - extent : input_area - (count - 1) * step;
    results = result_area + AREA_NBYTES - extent;
    memset(results, UNTOUCHED, extent);
    void *data[] = {rows, NULL, results};
    *call = (opsmith_call){.count = count, .data = data, .steps = steps};
    groups_done = 0;
    return opsmith_run_in_tiles(call, in_step, along, width, RESULT, OPERAND_COUNT,
                                (int64_t[]){length, 0, length}, (uint8_t[]){size, 8, size}, false);
}

static void check_results(int64_t step) {
    opsmith_call call;
    CHECK(run(step, &call) == OPSMITH_OK);
    CHECK(call.budget == -((count + width - 1) / width));
    for (int64_t j = 0; j < count; j++) {
        const char *row = rows + j * step, *result = results + j * steps[RESULT];
        for (int64_t i = 0; i < length; i++) {
            CHECK(!memcmp(result + (length - 1 - i) * size, row + i * size, size));
        }
        for (int64_t gap = length * size; j + 1 < count && gap < steps[RESULT]; gap++) {
            CHECK((uint8_t)result[gap] == UNTOUCHED);
        }
    }
}

static void check_layouts(void) {
    const int64_t lengths[] = {1, 2, 3, 4, 5, 8, 16, 17, 39};
    const int64_t counts[] = {1, width - 1, width, 2 * width + 3};
    for (int k = 0; k < 9 * 4; k++) {
        length = lengths[k / 4], count = counts[k % 4];
        const int64_t row_steps[] = {length * size, (length + 3) * size, -length * size, 0, 1024};
        for (int s = 0; s < 5; s++) check_results(row_steps[s]);
    }
}

static void check_failures(void) {
    opsmith_call call;
    size = 4, length = 5, width = OPSMITH_LANES32, count = 3 * width, failing_group = 1;
    failure_in_step = OPSMITH_VALUE_ERROR, failure_along = OPSMITH_INDEX_ERROR;
    CHECK(run(20, &call) == OPSMITH_INDEX_ERROR && groups_done == 2);
    CHECK(!strcmp(call.failure.message, "from along"));
    failure_along = OPSMITH_OK;
    check_results(20);
    failure_in_step = OPSMITH_INTERRUPTED;
    CHECK(run(20, &call) == OPSMITH_INTERRUPTED && groups_done == 2 && !call.failure.message);
}

int main(void) {
    input_area = guarded_area(), result_area = guarded_area();
    for (int k = 0; k < AREA_NBYTES; k++) input_area[k] = (char)rand();
    failing_group = -1;
    for (size = 1; size <= 8; size *= 2) {
        for (width = OPSMITH_LANES64; width <= 8 * OPSMITH_LANES64; width *= 2) check_layouts();
    }
    check_failures();
    puts("passed");
    return 0;
}
