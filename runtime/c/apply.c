/* Calling an op: checks the arguments, chooses the kernel, and converts the scalars. */
#include <math.h>

#include "layout.h"
#include "opsmith/cpu.h"
#include "plan.h"
#include "scalar.h"

static opsmith_status check_options(opsmith_request *request) {
    const opsmith_op *op = request->op;
    const opsmith_options *options = request->options;
    const char *unwanted = options->axis_kind && !(op->flags & OPSMITH_HAS_AXIS)      ? "axis"
                           : options->keepdims && !(op->flags & OPSMITH_HAS_KEEPDIMS) ? "keepdims"
                           : options->has_dtype && !(op->flags & OPSMITH_HAS_DTYPE)   ? "dtype"
                                                                                      : NULL;
    if (unwanted) return opsmith_fail(OPSMITH_TYPE_ERROR, "it takes no '%s'", unwanted);
    if (options->axis_kind > OPSMITH_AXIS_SINGLE && !(op->flags & OPSMITH_AXIS_NONE)) {
        return opsmith_fail(OPSMITH_TYPE_ERROR, "'axis' must be one integer, not None or a tuple");
    }
    if (options->has_dtype) return opsmith_check_dtype(request->dtype = options->dtype);
    if (op->flags & OPSMITH_NEEDS_DTYPE) {
        return opsmith_fail(OPSMITH_TYPE_ERROR, "the parameter 'dtype' is missing");
    }
    request->dtype = op->flags & OPSMITH_HAS_DTYPE ? op->default_dtype : OPSMITH_DTYPE_COUNT;
    return OPSMITH_OK;
}

static opsmith_status check_parameters(opsmith_request *request, opsmith_value *defaults) {
    const opsmith_value *given = request->options->parameters;
    request->parameters = given ? given : defaults;
    for (int32_t i = 0; i < request->op->parameter_count; i++) {
        const opsmith_parameter *parameter = &request->op->parameters[i];
        if (!given && parameter->required) {
            return opsmith_fail(OPSMITH_TYPE_ERROR, "the parameter '%s' is missing",
                                parameter->name);
        }
        defaults[i] = parameter->fallback_value;
        if (!given || opsmith_itemsize(parameter->dtype) == sizeof *given ||
            opsmith_is_inexact(parameter->dtype)) {
            continue;
        }
        const opsmith_scalar value = opsmith_scalar_int(given[i].integer);
        if (!opsmith_scalar_fits(&value, parameter->dtype)) {
            return opsmith_fail(OPSMITH_OVERFLOW_ERROR, "%s=%lld is out of bounds for %s",
                                parameter->name, (long long)value.integer,
                                opsmith_facts(parameter->dtype)->name);
        }
    }
    return OPSMITH_OK;
}

/* Comparisons depend only on order. So where an integer is beyond the other side's dtype, and
 * every element has the same answer, 0 and 1 can stand in for the two sides. */
typedef struct stand_ins {
    opsmith_argument inputs[2];
    opsmith_array array;
    opsmith_element element;
} stand_ins;

static bool is_integer_scalar(const opsmith_argument *input) {
    return input->kind == OPSMITH_ARGUMENT_SCALAR && opsmith_scalar_is_integral(&input->scalar);
}

static bool is_beyond(const opsmith_argument *input, const opsmith_argument *other) {
    if (!is_integer_scalar(input)) return false;
    if (is_integer_scalar(other)) return input->scalar.kind > OPSMITH_SCALAR_INT;
    if (other->kind != OPSMITH_ARGUMENT_ARRAY) return false;
    const opsmith_dtype dtype = opsmith_promote_weak(other->array->dtype, input->scalar.kind);
    return !opsmith_is_inexact(dtype) && !opsmith_scalar_fits(&input->scalar, dtype);
}

static opsmith_status compare_by_value(opsmith_request *request, stand_ins *room) {
    const opsmith_argument *inputs = request->inputs;
    const int side = is_beyond(&inputs[1], &inputs[0]);
    if (!side && !is_beyond(&inputs[0], &inputs[1])) return OPSMITH_OK;
    const opsmith_argument *other = &inputs[!side];
    const bool is_array = other->kind == OPSMITH_ARGUMENT_ARRAY;
    const opsmith_scalar rival = is_array ? opsmith_scalar_int(0) : other->scalar;
    int order;
    const opsmith_status status = opsmith_scalar_compare(&inputs[side].scalar, &rival, &order);
    if (status) return status;
    request->inputs = room->inputs;
    room->inputs[side] = opsmith_pass_scalar(opsmith_scalar_int(order > 0));
    room->inputs[!side] = opsmith_pass_scalar(opsmith_scalar_int(order < 0));
    if (!is_array) return OPSMITH_OK;
    room->array = *other->array;
    room->array.data = &room->element;
    room->array.strides = opsmith_zero_strides;
    room->inputs[!side].kind = OPSMITH_ARGUMENT_ARRAY;
    room->inputs[!side].array = &room->array;
    return opsmith_scalar_store(&room->inputs[!side].scalar, room->array.dtype, &room->element);
}

static opsmith_status check_inputs(const opsmith_request *request) {
    for (int32_t k = 0; k < request->op->input_count; k++) {
        const opsmith_operand *operand = &request->op->operands[k];
        const opsmith_argument_kind kind = request->inputs[k].kind;
        if (kind == OPSMITH_ARGUMENT_ARRAY) continue;
        if (kind == OPSMITH_ARGUMENT_OMITTED && operand->fallback == OPSMITH_REQUIRED) {
            return opsmith_fail(OPSMITH_TYPE_ERROR, "the input '%s' is missing", operand->name);
        }
        if (kind == OPSMITH_ARGUMENT_NONE && operand->fallback != OPSMITH_DEFAULT_NONE) {
            return opsmith_fail(OPSMITH_TYPE_ERROR, "the input '%s' can't be None", operand->name);
        }
        /* To a reduction over all axes, a number is an array of no dimensions. */
        const bool reduces = request->op->flags & OPSMITH_AXIS_NONE;
        if (kind == OPSMITH_ARGUMENT_SCALAR && operand->ndim && !reduces) {
            return opsmith_fail(OPSMITH_VALUE_ERROR, "'%s' must be a %s, not a single number",
                                operand->name, operand->ndim == 1   ? "row"
                                : operand->ndim == 2 ? "matrix"
                                                     : "block of matrices");
        }
    }
    return OPSMITH_OK;
}

opsmith_status opsmith_check_request(opsmith_request *request, opsmith_value *defaults) {
    opsmith_status status = check_options(request);
    if (!status) status = check_parameters(request, defaults);
    if (!status) status = check_inputs(request);
    return status ? opsmith_fail_in(status, request->op->name) : OPSMITH_OK;
}

/* Whether the scalar is a bound that every integer of the dtype is within. */
static bool bounds_nothing(const opsmith_operand *operand, const opsmith_scalar *scalar,
                           opsmith_dtype dtype) {
    if (operand->typing != OPSMITH_TYPED_LOWER && operand->typing != OPSMITH_TYPED_UPPER) {
        return false;
    }
    if (opsmith_is_inexact(dtype) || opsmith_scalar_fits(scalar, dtype)) return false;
    const bool is_negative = scalar->kind == OPSMITH_SCALAR_BIG_INT
                                 ? scalar->real < 0
                                 : scalar->kind == OPSMITH_SCALAR_INT && scalar->integer < 0;
    return is_negative == (operand->typing == OPSMITH_TYPED_LOWER);
}

static opsmith_status convert_numbers(opsmith_request *request, opsmith_element *numbers) {
    request->numbers = numbers;
    for (int32_t k = 0; k < request->op->input_count; k++) {
        if (request->inputs[k].kind == OPSMITH_ARGUMENT_ARRAY) continue;
        const opsmith_operand *operand = &request->op->operands[k];
        opsmith_scalar scalar;
        const opsmith_dtype dtype = request->kernel->operands[k];
        if (!opsmith_scalar_input(operand, &request->inputs[k], &scalar) ||
            bounds_nothing(operand, &scalar, dtype)) {
            request->absent |= UINT64_C(1) << k;
            numbers[k] = (opsmith_element){{0}};
            continue;
        }
        const opsmith_status status = opsmith_scalar_store(&scalar, dtype, &numbers[k]);
        if (status) return status;
    }
    return OPSMITH_OK;
}

static bool is_number(const opsmith_argument *input, double value) {
    if (input->kind != OPSMITH_ARGUMENT_SCALAR) return false;
    const opsmith_scalar *scalar = &input->scalar;
    if (scalar->kind > OPSMITH_SCALAR_INT && scalar->kind != OPSMITH_SCALAR_FLOAT) return false;
    const double given =
        scalar->kind == OPSMITH_SCALAR_FLOAT ? scalar->real : (double)scalar->integer;
    return given == value && !signbit(given) == !signbit(value);
}

static opsmith_status find_loops(opsmith_request *request, int32_t kernel) {
    const opsmith_op *op = request->op;
    for (int32_t i = 0; i < request->op->shortcut_count && !request->unread; i++) {
        const opsmith_shortcut *shortcut = &request->op->shortcuts[i];
        if (!is_number(&request->inputs[shortcut->input], shortcut->value)) continue;
        /* A dtype that has no cheaper loop names the op's own, which does read the input. */
        const opsmith_loops *own = opsmith_loops_of(op), *cheaper = opsmith_loops_of(shortcut->op);
        if (own && own[kernel].loop == cheaper[kernel].loop) continue;
        op = shortcut->op;
        request->unread = UINT64_C(1) << shortcut->input;
    }
    const opsmith_loops *loops = opsmith_loops_of(op);
    request->kernel = &op->kernels[kernel];
    request->may_fail = op->flags & OPSMITH_MAY_FAIL;
    request->streamable = op->flags & OPSMITH_STREAMS ? op->streamable[kernel] : 0;
    request->matrices = op->flags & OPSMITH_SHARES_MATRICES ? op->matrices[kernel] : 0;
    if (!loops) {
        return opsmith_fail(OPSMITH_VALUE_ERROR, "it was not built for the CPU target %s",
                            opsmith_target_name(opsmith_cpu_target()));
    }
    request->loops = loops[kernel];
    return OPSMITH_OK;
}

opsmith_status opsmith_take_kernel(opsmith_request *request, int32_t kernel,
                                   opsmith_element *numbers) {
    opsmith_status status = find_loops(request, kernel);
    if (!status) status = convert_numbers(request, numbers);
    return status ? opsmith_fail_in(status, request->op->name) : OPSMITH_OK;
}

/* Makes each updated input the `out` of its result. `outs` is the room for them all. */
static opsmith_status bind_updates(opsmith_request *request, const opsmith_array **outs) {
    const opsmith_op *op = request->op;
    const int32_t returned = opsmith_returned_count(op);
    for (int32_t i = 0; i < returned; i++) outs[i] = opsmith_out_of(request, i);
    for (int32_t i = 0; i < op->update_count; i++) {
        const int32_t k = op->updated[i];
        const opsmith_dtype dtype = request->kernel->operands[k];
        const opsmith_argument *input = &request->inputs[k];
        if (input->kind != OPSMITH_ARGUMENT_ARRAY || input->array->dtype != dtype) {
            return opsmith_fail(OPSMITH_TYPE_ERROR,
                                "'%s' is changed in place, so this call needs it as an array of %s",
                                op->operands[k].name, opsmith_facts(dtype)->name);
        }
        outs[returned + i] = input->array;
        request->unread |= UINT64_C(1) << k;
    }
    request->outs = outs;
    return OPSMITH_OK;
}

opsmith_status opsmith_host_apply(opsmith_host *host, const opsmith_op *op,
                                  const opsmith_argument *inputs, const opsmith_options *options,
                                  const opsmith_array *const *outs) {
    static const opsmith_options no_options;
    opsmith_request request; /* filled in as we go: clearing it first would show in a small call */
    request.host = host;
    request.op = op;
    request.inputs = inputs;
    request.options = options ? options : &no_options;
    request.outs = outs;
    request.absent = request.unread = 0;
    opsmith_value defaults[OPSMITH_MAX_PARAMETERS];
    opsmith_element numbers[OPSMITH_MAX_OPERANDS];
    const opsmith_array *all_outs[OPSMITH_MAX_OPERANDS];
    stand_ins room;
    int32_t kernel;

    opsmith_status status = opsmith_check_request(&request, defaults);
    if (status) return status;
    if (op->flags & OPSMITH_COMPARISON) status = compare_by_value(&request, &room);
    if (status) return opsmith_fail_in(status, op->name);
    if ((status = opsmith_choose_kernel(op, request.inputs, request.dtype, &kernel))) return status;
    if ((status = opsmith_take_kernel(&request, kernel, numbers))) return status;
    if (op->flags & OPSMITH_UPDATES && !host->dry_run) status = bind_updates(&request, all_outs);
    if (status) return opsmith_fail_in(status, op->name);
    if (!request.loops.loop && !host->dry_run) return OPSMITH_NOT_COMPILED;
    return opsmith_run_direct(&request, &status) ? status : opsmith_run_general(&request);
}

opsmith_status opsmith_allocate_result(opsmith_host *hooks, int32_t index,
                                       const opsmith_array *layout, int64_t nbytes, void **data) {
    opsmith_tensor_host *host = (opsmith_tensor_host *)hooks;
    host->made[index] = opsmith_tensor_allocate(layout->dtype, layout->ndim, layout->shape,
                                                layout->strides, nbytes);
    if (!host->made[index]) return opsmith_fail_in(OPSMITH_MEMORY_ERROR, host->op->name);
    *data = host->made[index]->array.data;
    return OPSMITH_OK;
}

opsmith_status opsmith_apply(const opsmith_op *op, const opsmith_argument *inputs,
                             const opsmith_options *options, opsmith_tensor **results) {
    opsmith_tensor_host host;
    host.hooks = (opsmith_host){.allocate = opsmith_allocate_result};
    host.op = op;
    const opsmith_array *outs[OPSMITH_MAX_OPERANDS];
    for (int32_t i = 0; i < opsmith_returned_count(op); i++) {
        outs[i] = results[i] ? &results[i]->array : NULL;
        host.made[i] = NULL;
    }
    const opsmith_status status = opsmith_host_apply(&host.hooks, op, inputs, options, outs);
    for (int32_t i = 0; i < opsmith_returned_count(op); i++) {
        if (status) opsmith_tensor_release(host.made[i]);
        else if (host.made[i]) results[i] = host.made[i];
    }
    return status;
}
