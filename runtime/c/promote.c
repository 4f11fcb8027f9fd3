/* Which of an op's kernels runs on given inputs: NumPy 2's promotion, with weak scalars. */
#include <stdio.h>

#include "layout.h"
#include "plan.h"
#include "scalar.h"

#define NO_KERNEL (-1)

static const opsmith_dtype dtype_of_scalar[] = {
    [OPSMITH_SCALAR_BOOL] = OPSMITH_BOOL,     [OPSMITH_SCALAR_INT] = OPSMITH_INT64,
    [OPSMITH_SCALAR_UINT] = OPSMITH_INT64,    [OPSMITH_SCALAR_BIG_INT] = OPSMITH_INT64,
    [OPSMITH_SCALAR_FLOAT] = OPSMITH_FLOAT64, [OPSMITH_SCALAR_COMPLEX] = OPSMITH_COMPLEX128,
};

/* Promotion isn't associative. Going from the widest down, as NumPy does, keeps int8 and uint8
 * from becoming int16 before they meet a float16. */
opsmith_dtype opsmith_promote_set(uint32_t dtypes) {
    opsmith_dtype promoted = OPSMITH_BOOL;
    while (dtypes) {
        const int widest = 31 - __builtin_clz(dtypes);
        promoted = opsmith_promote(promoted, (opsmith_dtype)widest);
        dtypes ^= UINT32_C(1) << widest;
    }
    return promoted;
}

opsmith_dtype opsmith_promote_weak(opsmith_dtype dtype, opsmith_scalar_kind kind) {
    const opsmith_dtype own = dtype_of_scalar[kind];
    if (opsmith_facts(dtype)->kind >= opsmith_facts(own)->kind) return dtype;
    return opsmith_is_inexact(dtype) ? opsmith_promote(dtype, OPSMITH_COMPLEX64) : own;
}

static int32_t find_kernel(const opsmith_op *op, opsmith_dtype dtype) {
    for (int32_t i = op->kernel_count - 1; i >= 0; i--) {
        if (op->kernels[i].dtype == dtype) return i;
    }
    return NO_KERNEL;
}

/* Orders dtypes from narrow to wide, with integers before floats before complex numbers. */
static int64_t rank(opsmith_dtype dtype) {
    const opsmith_kind kind = opsmith_facts(dtype)->kind;
    return (opsmith_is_inexact(dtype) ? 32 * (int64_t)kind : 0) + opsmith_itemsize(dtype);
}

static int32_t choose_listed(const opsmith_op *op, opsmith_dtype promoted) {
    int32_t best = find_kernel(op, promoted);
    if (best != NO_KERNEL) return best;
    bool lists_integers = false;
    for (int32_t i = 0; i < op->kernel_count; i++) {
        const opsmith_dtype dtype = op->kernels[i].dtype;
        if (dtype == OPSMITH_DTYPE_COUNT) continue;
        lists_integers |= dtype != OPSMITH_BOOL && !opsmith_is_inexact(dtype);
        if (!opsmith_can_cast(promoted, dtype)) continue;
        if (best == NO_KERNEL || rank(dtype) < rank(op->kernels[best].dtype)) best = i;
    }
    const int32_t float64 = find_kernel(op, OPSMITH_FLOAT64);
    return opsmith_is_inexact(promoted) || lists_integers || float64 == NO_KERNEL ? best : float64;
}

/* Whether the dtype has the range for every integer among the inputs that promote. */
static bool holds_integers(const opsmith_op *op, const opsmith_argument *inputs,
                           opsmith_dtype dtype) {
    for (int32_t k = 0; k < op->input_count && !opsmith_is_inexact(dtype); k++) {
        opsmith_scalar scalar;
        if (op->operands[k].typing != OPSMITH_TYPED_OTHER &&
            op->operands[k].typing != OPSMITH_TYPED_TRUTH &&
            opsmith_scalar_input(&op->operands[k], &inputs[k], &scalar) &&
            !opsmith_scalar_fits(&scalar, dtype)) {
            return false;
        }
    }
    return true;
}

/* The widest that scalars of this kind may become. One that holds their values comes before one
 * that doesn't, which will report the overflow, and a real one before a complex one. */
static int32_t choose_widest(const opsmith_op *op, const opsmith_argument *inputs,
                             opsmith_scalar_kind kind) {
    int32_t best = NO_KERNEL;
    int64_t best_score = 0;
    for (int32_t i = 0; i < op->kernel_count; i++) {
        const opsmith_dtype dtype = op->kernels[i].dtype;
        if (dtype == OPSMITH_DTYPE_COUNT || opsmith_promote_weak(dtype, kind) != dtype) continue;
        const int64_t score = 64 * holds_integers(op, inputs, dtype) +
                              32 * (opsmith_facts(dtype)->kind != OPSMITH_KIND_COMPLEX) +
                              opsmith_itemsize(dtype);
        if (score > best_score) {
            best = i;
            best_score = score;
        }
    }
    return best;
}

static int32_t choose_for_scalars(const opsmith_op *op, const opsmith_argument *inputs,
                                  opsmith_scalar_kind kind) {
    const int32_t usual = choose_listed(op, dtype_of_scalar[kind]);
    const bool usable =
        usual != NO_KERNEL &&
        (kind != OPSMITH_SCALAR_UINT || holds_integers(op, inputs, op->kernels[usual].dtype));
    return usable ? usual : choose_widest(op, inputs, kind);
}

/* A signed integer and a uint64 promote to float64, in which they would compare wrongly. */
static int32_t find_mixed_comparison(const opsmith_op *op, const opsmith_argument *inputs) {
    if (inputs[0].kind != OPSMITH_ARGUMENT_ARRAY || inputs[1].kind != OPSMITH_ARGUMENT_ARRAY) {
        return NO_KERNEL;
    }
    for (int32_t i = 0; i < op->kernel_count; i++) {
        const opsmith_kernel *kernel = &op->kernels[i];
        if (kernel->dtype == OPSMITH_DTYPE_COUNT &&
            opsmith_can_cast(inputs[0].array->dtype, kernel->operands[0]) &&
            opsmith_can_cast(inputs[1].array->dtype, kernel->operands[1])) {
            return i;
        }
    }
    return NO_KERNEL;
}

static opsmith_status refuse_dtype(const opsmith_op *op, opsmith_dtype promoted) {
    char listed[OPSMITH_DTYPE_COUNT * sizeof ", complex128"] = "";
    int used = 0;
    for (int32_t i = 0; i < op->kernel_count; i++) {
        if (op->kernels[i].dtype == OPSMITH_DTYPE_COUNT) continue;
        used +=
            sprintf(listed + used, used ? ", %s" : "%s", opsmith_facts(op->kernels[i].dtype)->name);
    }
    return opsmith_fail(OPSMITH_TYPE_ERROR, "%s: %s is not supported; it takes %s", op->name,
                        opsmith_facts(promoted)->name, listed);
}

static opsmith_status check_named_types(const opsmith_op *op, const opsmith_argument *inputs,
                                        const opsmith_kernel *kernel) {
    for (int32_t k = 0; k < op->input_count; k++) {
        if (op->operands[k].typing != OPSMITH_TYPED_OTHER) continue;
        const opsmith_dtype wanted = kernel->operands[k];
        opsmith_dtype given = wanted;
        if (inputs[k].kind == OPSMITH_ARGUMENT_ARRAY) given = inputs[k].array->dtype;
        if (inputs[k].kind == OPSMITH_ARGUMENT_SCALAR) {
            given = opsmith_promote_weak(wanted, inputs[k].scalar.kind);
        }
        if (!opsmith_can_cast(given, wanted)) {
            return opsmith_fail(OPSMITH_TYPE_ERROR,
                                "%s: '%s' must be %s, and %s can't be cast to that safely",
                                op->name, op->operands[k].name, opsmith_facts(wanted)->name,
                                opsmith_facts(given)->name);
        }
    }
    return OPSMITH_OK;
}

/* A wider float result gets the digits that it has room for. */
static int32_t widen(const opsmith_op *op, int32_t kernel, opsmith_dtype dtype) {
    const opsmith_dtype chosen = op->kernels[kernel].dtype;
    const bool wider = chosen != OPSMITH_DTYPE_COUNT && opsmith_is_inexact(chosen) &&
                       opsmith_facts(chosen)->kind == opsmith_facts(dtype)->kind &&
                       opsmith_can_cast(chosen, dtype) && find_kernel(op, dtype) != NO_KERNEL;
    return wider ? find_kernel(op, dtype) : kernel;
}

opsmith_status opsmith_choose_kernel(const opsmith_op *op, const opsmith_argument *inputs,
                                     opsmith_dtype dtype, int32_t *kernel) {
    uint32_t strong = 0;
    int weak = -1; /* the highest kind of scalar */
    bool has_named_types = false;
    for (int32_t k = 0; k < op->input_count; k++) {
        const opsmith_operand *operand = &op->operands[k];
        opsmith_scalar scalar;
        if (operand->typing == OPSMITH_TYPED_TRUTH) continue;
        if (operand->typing == OPSMITH_TYPED_OTHER) {
            has_named_types = true;
        } else if (operand->typing == OPSMITH_TYPED_DTYPE && dtype != OPSMITH_DTYPE_COUNT) {
            strong |= UINT32_C(1) << dtype;
        } else if (inputs[k].kind == OPSMITH_ARGUMENT_ARRAY) {
            strong |= UINT32_C(1) << inputs[k].array->dtype;
        } else if (opsmith_scalar_input(operand, &inputs[k], &scalar) && (int)scalar.kind > weak) {
            weak = (int)scalar.kind;
        }
    }
    opsmith_dtype promoted = opsmith_promote_set(strong);
    if (weak >= 0) promoted = opsmith_promote_weak(promoted, (opsmith_scalar_kind)weak);
    int32_t chosen = NO_KERNEL;
    if (op->flags & OPSMITH_COMPARISON && promoted == OPSMITH_FLOAT64 &&
        strong >> OPSMITH_UINT64 & 1) {
        chosen = find_mixed_comparison(op, inputs);
    }
    if (chosen == NO_KERNEL) {
        chosen = strong      ? choose_listed(op, promoted)
                 : weak >= 0 ? choose_for_scalars(op, inputs, (opsmith_scalar_kind)weak)
                             : find_kernel(op, OPSMITH_FLOAT64);
    }
    if (chosen == NO_KERNEL && !strong && weak < 0) {
        chosen = choose_widest(op, inputs, OPSMITH_SCALAR_BOOL);
    }
    if (chosen == NO_KERNEL) return refuse_dtype(op, promoted);
    *kernel = dtype == OPSMITH_DTYPE_COUNT ? chosen : widen(op, chosen, dtype);
    return has_named_types ? check_named_types(op, inputs, &op->kernels[*kernel]) : OPSMITH_OK;
}
