/* Scalars to and from elements. The conversions are those of the generated casts. */
#include "scalar.h"

#include <math.h>
#include <string.h>

#include "layout.h"

typedef union cell {
    int64_t integer;
    double parts[2];
} cell;

opsmith_scalar opsmith_scalar_load(opsmith_dtype dtype, const void *element) {
    static const opsmith_dtype widest[] = {
        [OPSMITH_KIND_BOOL] = OPSMITH_INT64,         [OPSMITH_KIND_SIGNED] = OPSMITH_INT64,
        [OPSMITH_KIND_UNSIGNED] = OPSMITH_UINT64,    [OPSMITH_KIND_FLOATING] = OPSMITH_FLOAT64,
        [OPSMITH_KIND_COMPLEX] = OPSMITH_COMPLEX128,
    };
    const opsmith_kind kind = opsmith_facts(dtype)->kind;
    cell stored, wide;
    memcpy(&stored, element, (size_t)opsmith_itemsize(dtype));
    if (dtype == widest[kind]) wide = stored;
    else opsmith_cast_between(dtype, widest[kind])(1, &stored, &wide);
    switch (kind) {
    case OPSMITH_KIND_BOOL: return opsmith_scalar_bool(wide.integer);
    case OPSMITH_KIND_SIGNED: return opsmith_scalar_int(wide.integer);
    case OPSMITH_KIND_UNSIGNED: return opsmith_scalar_uint((uint64_t)wide.integer);
    case OPSMITH_KIND_FLOATING: return opsmith_scalar_float(wide.parts[0]);
    default: return opsmith_scalar_complex(wide.parts[0], wide.parts[1]);
    }
}

bool opsmith_scalar_fits(const opsmith_scalar *scalar, opsmith_dtype dtype) {
    if (scalar->kind == OPSMITH_SCALAR_BIG_INT) return false;
    if (scalar->kind == OPSMITH_SCALAR_UINT) return dtype == OPSMITH_UINT64;
    const int64_t value = scalar->integer;
    const int64_t bits = dtype == OPSMITH_BOOL ? 1 : 8 * opsmith_itemsize(dtype);
    if (opsmith_facts(dtype)->kind == OPSMITH_KIND_SIGNED) {
        return (value < 0 ? ~value : value) >> (bits - 1) == 0;
    }
    return value >= 0 && value >> (bits - 1) <= 1;
}

/* Sorts integers into those below int64, in it, in the rest of uint64, and above. */
static int band(const opsmith_scalar *scalar) {
    if (scalar->kind == OPSMITH_SCALAR_BIG_INT) return scalar->real < 0 ? -1 : 2;
    return scalar->kind == OPSMITH_SCALAR_UINT;
}

opsmith_status opsmith_scalar_compare(const opsmith_scalar *a, const opsmith_scalar *b,
                                      int *order) {
    const bool big = a->kind == OPSMITH_SCALAR_BIG_INT;
    *order = band(a) != band(b)          ? (band(a) < band(b) ? -1 : 1)
             : big && a->real != b->real ? (a->real < b->real ? -1 : 1)
                                         : (a->integer > b->integer) - (a->integer < b->integer);
    if (*order || !big || (!a->integer && isfinite(a->real))) return OPSMITH_OK;
    return opsmith_fail(OPSMITH_OVERFLOW_ERROR,
                        "two integers beyond 64 bits, both near %.17g, are too close to compare",
                        a->real);
}

static opsmith_status refuse_integer(const opsmith_scalar *scalar, opsmith_dtype dtype) {
    const opsmith_status status = OPSMITH_OVERFLOW_ERROR;
    const char *name = opsmith_facts(dtype)->name;
    if (scalar->kind != OPSMITH_SCALAR_BIG_INT) {
        const bool negative = scalar->kind == OPSMITH_SCALAR_INT && scalar->integer < 0;
        const unsigned long long bits = (unsigned long long)scalar->integer;
        return opsmith_fail(status, "the integer %s%llu is out of bounds for %s",
                            negative ? "-" : "", negative ? -bits : bits, name);
    }
    if (isinf(scalar->real)) {
        return opsmith_fail(status, "an integer of over 308 digits is out of bounds for %s", name);
    }
    return opsmith_fail(status, "the integer %s%.0f is out of bounds for %s",
                        scalar->integer ? "near " : "", scalar->real, name);
}

/* Of the two doubles around an integer, the odd one rounds to a narrower float as it would. */
static double round_to_odd(const opsmith_scalar *big) {
    cell value = {.parts = {big->real}};
    if (big->integer && !(value.integer & 1)) {
        value.integer += (big->integer > 0) == (big->real > 0) ? 1 : -1;
    }
    return value.parts[0];
}

static opsmith_dtype unpack(const opsmith_scalar *scalar, opsmith_dtype target, cell *value) {
    if (scalar->kind < OPSMITH_SCALAR_BIG_INT) {
        value->integer = scalar->integer;
        return scalar->kind == OPSMITH_SCALAR_UINT ? OPSMITH_UINT64 : OPSMITH_INT64;
    }
    const bool rounds_again =
        scalar->kind == OPSMITH_SCALAR_BIG_INT && opsmith_facts(target)->real != OPSMITH_FLOAT64;
    value->parts[0] = rounds_again ? round_to_odd(scalar) : scalar->real;
    value->parts[1] = scalar->imag;
    return scalar->kind == OPSMITH_SCALAR_COMPLEX ? OPSMITH_COMPLEX128 : OPSMITH_FLOAT64;
}

opsmith_status opsmith_scalar_store(const opsmith_scalar *scalar, opsmith_dtype dtype,
                                    void *element) {
    if (opsmith_scalar_is_integral(scalar) && dtype != OPSMITH_BOOL) {
        const bool fits = opsmith_is_inexact(dtype)
                              ? scalar->kind != OPSMITH_SCALAR_BIG_INT || isfinite(scalar->real)
                              : opsmith_scalar_fits(scalar, dtype);
        if (!fits) return refuse_integer(scalar, dtype);
    }
    cell value, converted;
    const opsmith_dtype source = unpack(scalar, dtype, &value);
    if (source != dtype) opsmith_cast_between(source, dtype)(1, &value, &converted);
    memcpy(element, source == dtype ? &value : &converted, (size_t)opsmith_itemsize(dtype));
    return OPSMITH_OK;
}
