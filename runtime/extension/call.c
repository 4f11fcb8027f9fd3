/* Calling an op: from Python's arguments to opsmith_host_apply, and back. */
#include "call.h"

#include "dtype.h"
#include "errors.h"
#include "host.h"
#include "numbers.h"
#include "numpy_api.h"
#include "tensor.h"

static PyObject *slot_at(const Call *call, int32_t slot) {
    return slot < 0 ? NULL : call->slots[slot];
}

static bool blame(const char *argument) { return raise_in(argument) != NULL; }

/* ---- Parameters, axis, keepdims and dtype ---- */

static bool read_real(PyObject *object, double *value) {
    if (PyObject_TypeCheck(object, &PyComplexFloatingArrType_Type)) {
        return refuse(PyExc_TypeError, "must be real number, not %s", Py_TYPE(object)->tp_name);
    }
    *value = PyFloat_AsDouble(object);
    return *value != -1 || !PyErr_Occurred();
}

/* The runtime checks the range of the narrower types. */
static bool read_whole(PyObject *object, opsmith_dtype dtype, int64_t *value) {
    if (PyObject_TypeCheck(object, &PyBoolArrType_Type)) {
        *value = PyObject_IsTrue(object);
        return true;
    }
    PyObject *number = PyNumber_Index(object);
    const opsmith_dtype wide = dtype == OPSMITH_UINT64 ? OPSMITH_UINT64 : OPSMITH_INT64;
    const bool read = number && store_number(number, wide, value);
    Py_XDECREF(number);
    return read;
}

static bool read_parameter(const opsmith_parameter *parameter, PyObject *object,
                           opsmith_value *value) {
    if (!object) {
        *value = parameter->fallback_value;
        return !parameter->required ||
               refuse(PyExc_TypeError, "the parameter '%s' is missing", parameter->name);
    }
    const bool read = parameter->dtype == OPSMITH_FLOAT64
                          ? read_real(object, &value->real)
                          : read_whole(object, parameter->dtype, &value->integer);
    if (read) return true;
    const bool is_float =
        PyFloat_Check(object) || PyObject_TypeCheck(object, &PyFloatingArrType_Type);
    if (is_float && parameter->dtype == OPSMITH_INT64 && !parameter->required) {
        PyErr_Clear();
        refuse(PyExc_TypeError,
               "%S is not an integer; for a parameter that takes floats, write its default as "
               "%lld.0 in the signature",
               object, (long long)parameter->fallback_value.integer);
    }
    return blame(parameter->name);
}

static bool read_axis(Call *call, PyObject *axis) {
    opsmith_options *options = &call->options;
    if (axis == Py_None) {
        options->axis_kind = OPSMITH_AXIS_ALL;
        return true;
    }
    if (PyBool_Check(axis)) return refuse(PyExc_TypeError, "expected an integer, not a bool");
    if (!is_list(axis)) {
        options->axis_kind = OPSMITH_AXIS_SINGLE;
        return read_integer(axis, &options->axis);
    }
    if (!read_integers(axis, "the tuple", &call->axes)) return false;
    options->axis_kind = OPSMITH_AXIS_TUPLE;
    options->axis_count = call->axes.count;
    options->axes = call->axes.values;
    return true;
}

static bool read_options(Call *call) {
    const opsmith_op *entry = call->entry;
    opsmith_options *options = &call->options;
    *options = (opsmith_options){.parameters = call->parameters, .dtype = NO_DTYPE};
    for (int32_t i = 0; i < entry->parameter_count; i++) {
        PyObject *object = call->slots[entry->input_count + i];
        if (!read_parameter(&entry->parameters[i], object, &call->parameters[i])) return false;
    }
    PyObject *axis = slot_at(call, call->op->axis_slot);
    if (axis && !read_axis(call, axis)) return blame("axis");
    PyObject *keepdims = slot_at(call, call->op->keepdims_slot);
    const int keeps = keepdims ? PyObject_IsTrue(keepdims) : 0;
    if (keeps < 0) return blame("keepdims");
    options->keepdims = keeps;
    PyObject *dtype = slot_at(call, call->op->dtype_slot);
    options->has_dtype = is_given(dtype);
    return !options->has_dtype || read_dtype(dtype, &options->dtype) || blame("dtype");
}

/* ---- Inputs and outs ---- */

static bool read_input(Call *call, int32_t index) {
    opsmith_argument *input = &call->inputs[index];
    Borrowed *borrowed = &call->operands[call->operand_count++];
    PyObject *object = call->slots[index];
    borrowed->temporary = NULL;
    input->kind = OPSMITH_ARGUMENT_ARRAY;
    if (!object) {
        input->kind = OPSMITH_ARGUMENT_OMITTED;
        return true;
    }
    if (is_tensor(object)) {
        call->has_tensor = true;
        input->array = array_of(object);
        return true;
    }
    if (object == Py_None) {
        input->kind = OPSMITH_ARGUMENT_NONE;
        return true;
    }
    if (!PyArray_CheckExact(object) && is_number(object)) {
        input->kind = OPSMITH_ARGUMENT_SCALAR;
        return read_number(object, &input->scalar);
    }
    call->has_numpy |= is_numpy_operand(object);
    call->has_list |= is_list(object);
    input->array = &borrowed->array;
    const bool read = opsmith_is_updated(call->entry, index) ? borrow_target(object, borrowed)
                                                             : borrow(object, NO_DTYPE, borrowed);
    return read || blame(call->entry->operands[index].name);
}

static bool is_list_input(const Call *call, int32_t index) {
    return call->slots[index] && is_list(call->slots[index]);
}

/* Lists are float64 or int64, as in NumPy. Where no kernel takes that, they go by the rule for the
 * Python numbers in them, so that an op of float32 or uint64 alone can be called on literals. */
static bool fit_lists(Call *call) {
    const opsmith_op *entry = call->entry;
    int32_t kernel;
    if (!opsmith_choose_kernel(entry, call->inputs, call->options.dtype, &kernel)) return true;
    opsmith_argument weak[OPSMITH_MAX_OPERANDS];
    for (int32_t i = 0; i < entry->input_count; i++) {
        weak[i] = is_list_input(call, i)
                      ? opsmith_pass_scalar(weak_zero(call->inputs[i].array->dtype))
                      : call->inputs[i];
    }
    if (opsmith_choose_kernel(entry, weak, call->options.dtype, &kernel)) return true;
    for (int32_t i = 0; i < entry->input_count; i++) {
        if (!is_list_input(call, i)) continue;
        Py_CLEAR(call->operands[i].temporary);
        if (!borrow(call->slots[i], entry->kernels[kernel].operands[i], &call->operands[i])) {
            return blame(entry->operands[i].name);
        }
    }
    return true;
}

static bool find_outs(Call *call) {
    PyObject *const *out = &call->slots[call->op->out_slot];
    call->outs = NULL;
    if (!is_given(*out)) return true;
    const bool is_tuple = PyTuple_Check(*out);
    if ((is_tuple ? PyTuple_GET_SIZE(*out) : 1) != opsmith_returned_count(call->entry)) {
        return refuse(is_tuple ? PyExc_ValueError : PyExc_TypeError,
                      "out must be a tuple with one entry for each of the %d results",
                      opsmith_returned_count(call->entry));
    }
    call->outs = is_tuple ? PySequence_Fast_ITEMS(*out) : out;
    return true;
}

static bool read_operands(Call *call) {
    call->has_tensor = call->has_numpy = call->has_list = false;
    for (int32_t i = 0; i < call->entry->input_count; i++) {
        if (!read_input(call, i)) return false;
    }
    if (call->has_list && !fit_lists(call)) return false;
    for (int32_t i = 0; call->outs && i < opsmith_returned_count(call->entry); i++) {
        Borrowed *borrowed = &call->operands[call->operand_count++];
        borrowed->temporary = NULL;
        call->targets[i] = call->outs[i] == Py_None ? NULL : &borrowed->array;
        if (call->targets[i] && !borrow_target(call->outs[i], borrowed)) return blame("out");
    }
    return true;
}

/* ---- The call ---- */

static bool deliver_outs(const Call *call, PyObject **results) {
    for (int32_t i = 0; call->outs && i < opsmith_returned_count(call->entry); i++) {
        if (!call->targets[i]) continue;
        if (!write_back(call->outs[i], &call->operands[call->entry->input_count + i])) return false;
        results[i] = Py_NewRef(call->outs[i]);
    }
    for (int32_t i = 0; i < opsmith_update_count(call->entry); i++) {
        const int32_t k = call->entry->updated[i];
        if (!is_tensor(call->slots[k]) && !write_back(call->slots[k], &call->operands[k])) return false;
    }
    return true;
}

static PyObject *apply(Call *call);

static PyObject *compile_and_apply(Call *call) {
    const opsmith_op *entry = call->entry;
    const opsmith_dtype dtype = call->options.has_dtype ? call->options.dtype : entry->default_dtype;
    int32_t kernel;
    if (!succeeded(opsmith_choose_kernel(entry, call->inputs, dtype, &kernel))) return NULL;
    call->interrupted = !(entry = entry_with_kernel(call->op, kernel));
    if (!entry) return NULL;
    call->entry = entry;
    return apply(call);
}

static PyObject *apply(Call *call) {
    const int32_t count = opsmith_returned_count(call->entry);
    PyObject *results[OPSMITH_MAX_OPERANDS];
    results[0] = NULL;
    for (int32_t i = 1; i < count; i++) results[i] = NULL;
    Host host = new_host(call->has_numpy && !call->has_tensor, results);
    const opsmith_status status = opsmith_host_apply(
        &host.hooks, call->entry, call->inputs, &call->options, call->outs ? call->targets : NULL);
    if (status == OPSMITH_NOT_COMPILED) return compile_and_apply(call);
    call->interrupted = status == OPSMITH_INTERRUPTED;
    const bool done = succeeded(status) && deliver_outs(call, results);
    if (done && count == 1) return results[0];
    PyObject *packed = done ? pack_results(call->op, results) : NULL;
    for (int32_t i = 0; i < count; i++) Py_XDECREF(results[i]);
    return packed;
}

static opsmith_status note_layout(opsmith_host *hooks, int32_t index, const opsmith_array *layout,
                                  int64_t Py_UNUSED(nbytes), void **data) {
    PyObject **results = ((Host *)hooks)->results;
    results[index] = Py_BuildValue("NN", integers_to_tuple(layout->ndim, layout->shape),
                                   dtype_object(layout->dtype));
    *data = NULL;
    return results[index] ? OPSMITH_OK : OPSMITH_MEMORY_ERROR;
}

/* For each operand, the tuple of the dimensions that its mask has. */
static PyObject *describe_cores(const uint64_t *masks, int32_t count) {
    PyObject *cores = PyTuple_New(count);
    for (int32_t k = 0; cores && k < count; k++) {
        int64_t axes[OPSMITH_MAX_DIMS];
        int32_t found = 0;
        for (uint64_t mask = masks[k]; mask; mask &= mask - 1) axes[found++] = __builtin_ctzll(mask);
        PyObject *core = integers_to_tuple(found, axes);
        if (core) PyTuple_SET_ITEM(cores, k, core);
        else Py_CLEAR(cores);
    }
    return cores;
}

/* The position of the kernel that the call would run, each result's shape and dtype, and each
 * operand's core dimensions. */
static PyObject *plan_entry(Call *call, const opsmith_op *entry) {
    PyObject *layouts = PyTuple_New(entry->result_count);
    if (!layouts) return NULL;
    uint64_t cores[OPSMITH_MAX_OPERANDS];
    Host host = {.hooks = {.allocate = note_layout, .dry_run = true, .cores = cores},
                 .results = PySequence_Fast_ITEMS(layouts)};
    const opsmith_dtype dtype = call->options.has_dtype ? call->options.dtype : entry->default_dtype;
    int32_t kernel;
    if (succeeded(opsmith_host_apply(&host.hooks, entry, call->inputs, &call->options, NULL)) &&
        succeeded(opsmith_choose_kernel(entry, call->inputs, dtype, &kernel))) {
        Py_SETREF(layouts, PyTuple_GetSlice(layouts, 0, opsmith_returned_count(entry)));
        return Py_BuildValue("iNN", kernel, layouts,
                             describe_cores(cores, entry->input_count + entry->result_count));
    }
    Py_DECREF(layouts);
    return NULL;
}

static PyObject *plan(Call *call) { return plan_entry(call, call->entry); }

/* Plans the op as if it had declared every size as 1, for a caller that knows no lengths. */
static PyObject *outline(Call *call) {
    opsmith_op entry;
    opsmith_copy_op(&entry, call->entry);
    opsmith_size sizes[OPSMITH_MAX_SIZES];
    for (int32_t i = 0; i < entry.size_count; i++) sizes[i] = (opsmith_size){entry.sizes[i].name, 1};
    entry.sizes = sizes;
    entry.resolve_sizes = NULL;
    return plan_entry(call, &entry);
}

bool read_call(Call *call) {
    call->operand_count = 0;
    call->interrupted = false;
    return read_options(call) && read_operands(call);
}

void end_call(Call *call) {
    for (int32_t i = 0; i < call->operand_count; i++) Py_XDECREF(call->operands[i].temporary);
}

static inline PyObject *run(Call *call, PyObject *(*action)(Call *)) {
    PyObject *result = read_call(call) ? action(call) : NULL;
    end_call(call);
    return result || call->interrupted ? result : raise_in(call->entry->name);
}

bool begin_call(Call *call, PyObject *self, PyObject *const *args, Py_ssize_t count,
                PyObject *keywords) {
    call->op = (Op *)self;
    if (!call->op->entry && !prepare_op(call->op, args, count, keywords)) return false;
    call->entry = call->op->entry;
    return bind_arguments(&call->op->signature, args, count, keywords, call->slots) &&
           (find_outs(call) || blame(call->entry->name));
}

static bool are_plain(PyObject *const *objects, int32_t count) {
    for (int32_t i = 0; i < count; i++) {
        PyObject *object = objects[i];
        if (is_given(object) && !is_tensor(object) && !is_plain_operand(object)) return false;
    }
    return true;
}

static PyObject *dispatch(PyObject *op, PyObject *const *args, Py_ssize_t count,
                          PyObject *keywords) {
    static Shared hook;
    if (!imported_once(&hook, "opsmith.runtime.interop.dispatch", "call")) return NULL;
    PyObject *positional = PyTuple_New(count), *named = PyDict_New();
    for (Py_ssize_t i = 0; positional && i < count; i++) {
        PyTuple_SET_ITEM(positional, i, Py_NewRef(args[i]));
    }
    for (Py_ssize_t i = 0; named && keywords && i < PyTuple_GET_SIZE(keywords); i++) {
        if (PyDict_SetItem(named, PyTuple_GET_ITEM(keywords, i), args[count + i])) Py_CLEAR(named);
    }
    return PyObject_CallFunction(hook, "ONN", op, positional, named);
}

PyObject *call_op(PyObject *self, PyObject *const *args, size_t count, PyObject *keywords) {
    Call call;
    if (!begin_call(&call, self, args, PyVectorcall_NARGS(count), keywords)) return NULL;
    /* The parameters follow the inputs. One of them may be all that JAX is tracing. */
    const int32_t named = call.entry->input_count + call.entry->parameter_count;
    const bool is_plain = are_plain(call.slots, named) &&
                          (!call.outs || are_plain(call.outs, opsmith_returned_count(call.entry)));
    return is_plain ? run(&call, apply) : dispatch(self, args, PyVectorcall_NARGS(count), keywords);
}

PyObject *call_op_directly(PyObject *self, PyObject *const *args, Py_ssize_t count,
                           PyObject *keywords) {
    Call call;
    return begin_call(&call, self, args, count, keywords) ? run(&call, apply) : NULL;
}

PyObject *plan_op(PyObject *self, PyObject *const *args, Py_ssize_t count, PyObject *keywords) {
    Call call;
    return begin_call(&call, self, args, count, keywords) ? run(&call, plan) : NULL;
}

PyObject *outline_op(PyObject *self, PyObject *const *args, Py_ssize_t count, PyObject *keywords) {
    Call call;
    return begin_call(&call, self, args, count, keywords) ? run(&call, outline) : NULL;
}
