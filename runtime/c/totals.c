#include "totals.h"

#define LANES 8
#define INLINED static inline __attribute__((always_inline))

INLINED double term(const char *terms, int64_t i, bool is_narrow) {
    return is_narrow ? (double)((const float *)terms)[i] : ((const double *)terms)[i];
}

INLINED double sum_line(const char *terms, int64_t length, bool is_narrow) {
    double sum = 0;
    int64_t i = 0;
    if (length >= 2 * LANES) {
        double lanes[LANES] = {0};
        for (; i + LANES <= length; i += LANES) {
            for (int lane = 0; lane < LANES; lane++)
                lanes[lane] += term(terms, i + lane, is_narrow);
        }
        for (int lane = 0; lane < LANES; lane++) sum += lanes[lane];
    }
    for (; i < length; i++) sum += term(terms, i, is_narrow);
    return sum;
}

INLINED void add_plane(opsmith_span line, opsmith_span lines, const char *restrict terms,
                       char *restrict totals, bool is_narrow) {
    const int64_t length = line.length, step = line.from / (int64_t)sizeof(double);
    int64_t done = 0;
    /* Four lines at a time spare most loads and stores of the totals. */
    for (; step == 1 && !lines.from && done + 4 <= lines.length; done += 4) {
        const char *four = terms + done * lines.to;
        for (int64_t i = 0; i < length; i++) {
            ((double *)totals)[i] +=
                (term(four, i, is_narrow) + term(four, length + i, is_narrow)) +
                (term(four, 2 * length + i, is_narrow) + term(four, 3 * length + i, is_narrow));
        }
    }
    for (; done < lines.length; done++) {
        const char *own = terms + done * lines.to;
        double *sums = (double *)(totals + done * lines.from);
        if (!step) {
            *sums += sum_line(own, length, is_narrow);
        } else if (step == 1) {
            for (int64_t i = 0; i < length; i++) sums[i] += term(own, i, is_narrow);
        } else {
            for (int64_t i = 0; i < length; i++) sums[i * step] += term(own, i, is_narrow);
        }
    }
}

typedef void (*plane_adder)(const opsmith_span *dims, bool is_narrow, const char *terms,
                            char *totals);

static void add_any_plane(const opsmith_span *dims, bool is_narrow, const char *terms,
                          char *totals) {
    if (is_narrow) add_plane(dims[0], dims[1], terms, totals, true);
    else add_plane(dims[0], dims[1], terms, totals, false);
}

#ifdef __x86_64__
/* The same sums in the same order, in registers of twice the width. */
__attribute__((target("avx2"))) static void add_plane_avx2(const opsmith_span *dims, bool is_narrow,
                                                           const char *terms, char *totals) {
    if (is_narrow) add_plane(dims[0], dims[1], terms, totals, true);
    else add_plane(dims[0], dims[1], terms, totals, false);
}
#endif

static plane_adder choose_adder(void) {
#ifdef __x86_64__
    if (opsmith_cpu_target() != OPSMITH_TARGET_BASELINE) return add_plane_avx2;
#endif
    return add_any_plane;
}

static void add_dims(plane_adder add, const opsmith_span *dims, int32_t ndim, bool is_narrow,
                     const char *terms, char *totals) {
    if (ndim == 2) add(dims, is_narrow, terms, totals);
    const opsmith_span last = dims[ndim - 1];
    for (int64_t i = 0; ndim > 2 && i < last.length; i++) {
        add_dims(add, dims, ndim - 1, is_narrow, terms + i * last.to, totals + i * last.from);
    }
}

void opsmith_add_to_totals(opsmith_box *box, opsmith_dtype dtype, const char *terms, char *totals) {
    opsmith_box_merge(box);
    if (box->ndim == 1) box->dims[box->ndim++] = (opsmith_span){1, 0, 0};
    add_dims(choose_adder(), box->dims, box->ndim, dtype == OPSMITH_FLOAT32, terms, totals);
}
