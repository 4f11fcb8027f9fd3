/* An op as a numpy.ufunc. Its operands are the op's inputs, its parameters, then its results.
 * runtime/ufunc.py decides whether an op can be one, and writes its name and signature. */
#include "ufunc.h"

#include <fenv.h>

#include "../c/watch.h"
#include "dtype.h"
#include "errors.h"
#include "host.h"
#include "numbers.h"
#include "numpy_api.h"
#include "op.h"
#include "signals.h"

#define WARNING_FLAGS (FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW | FE_UNDERFLOW)
#define STEP_WORK 64 /* of one call of a kernel on one element, in the units of opsmith/poll.h */

/* At the ufunc's `ptr`, which NumPy frees. Its `obj` is make_ufunc's arguments. */
typedef struct Backing {
    /* The op, less OPSMITH_MAY_FAIL: NumPy's `out` is mostly an array that it has just made, and
     * isn't worth shielding from a failure with a copy. */
    opsmith_op entry;
    char types[]; /* for `ufunc.types` */
} Backing;

static const opsmith_op *entry_of(const void *ufunc) {
    return &((const Backing *)((const PyUFuncObject *)ufunc)->ptr)->entry;
}

static int32_t operand_count(const opsmith_op *op) { return op->input_count + op->result_count; }

/* Where operand k of the op is among the ufunc's. */
static int32_t arg_of(const opsmith_op *op, int32_t k) {
    return k < op->input_count ? k : k + op->parameter_count;
}

static opsmith_dtype dtype_at(const opsmith_op *op, int32_t kernel, int32_t arg) {
    const int32_t parameter = arg - op->input_count;
    if (parameter < 0) return op->kernels[kernel].operands[arg];
    if (parameter >= op->parameter_count) {
        return op->kernels[kernel].operands[arg - op->parameter_count];
    }
    const opsmith_dtype dtype = op->parameters[parameter].dtype;
    return opsmith_facts(dtype)->itemsize == sizeof(opsmith_value) ? dtype : OPSMITH_INT64;
}

/* A `truth` input may have any dtype, but NumPy won't cast a number to bool. So there are more
 * loops, which take those from the input `first` on in a type that keeps every number nonzero. */
typedef struct Truths {
    int32_t first;
    opsmith_dtype dtype;
} Truths;

static const Truths as_bools = {0, OPSMITH_BOOL};

static bool is_truth(const opsmith_op *op, int32_t arg) {
    return arg < op->input_count && op->operands[arg].typing == OPSMITH_TYPED_TRUTH;
}

/* ---- The inner loop, which may run without the GIL ---- */

typedef struct Batch {
    const opsmith_op *op;
    char *const *data;
    const npy_intp *strides;
    opsmith_array arrays[OPSMITH_MAX_OPERANDS];
    int64_t shapes[OPSMITH_MAX_OPERANDS][3], steps[OPSMITH_MAX_OPERANDS][3];
    opsmith_argument inputs[OPSMITH_MAX_OPERANDS];
} Batch;

static void describe_batch(Batch *batch, const PyArrayMethod_Context *context,
                           const npy_intp *dimensions) {
    const PyUFuncObject *ufunc = (PyUFuncObject *)context->caller;
    const opsmith_op *op = batch->op;
    for (int32_t k = 0; k < operand_count(op); k++) {
        const int32_t arg = arg_of(op, k), ndim = op->operands[k].ndim;
        batch->steps[k][0] = batch->strides[arg];
        for (int32_t d = 0; d < ndim; d++) {
            const int core = ufunc->core_offsets[arg] + d;
            batch->shapes[k][1 + d] = dimensions[1 + ufunc->core_dim_ixs[core]];
            batch->steps[k][1 + d] = batch->strides[ufunc->nargs + core];
        }
        batch->arrays[k] = (opsmith_array){NULL, batch->shapes[k], batch->steps[k], 1 + ndim,
                                           match_numpy_dtype(context->descriptors[arg]), false};
        batch->inputs[k].kind = OPSMITH_ARGUMENT_ARRAY;
        batch->inputs[k].array = &batch->arrays[k];
    }
}

static char *element_at(const Batch *batch, int32_t arg, int64_t index) {
    return batch->data[arg] + index * batch->strides[arg];
}

/* A kernel takes one value of each parameter, where a ufunc may be given arrays of them. */
static int64_t end_of_equal_parameters(const Batch *batch, int64_t start, int64_t count) {
    const int32_t first = batch->op->input_count, last = first + batch->op->parameter_count;
    bool vary = false;
    for (int32_t arg = first; arg < last; arg++) vary |= batch->strides[arg] != 0;
    for (int64_t i = start + 1; vary && i < count; i++) {
        for (int32_t arg = first; arg < last; arg++) {
            const char *value = element_at(batch, arg, i);
            if (memcmp(value, element_at(batch, arg, start), sizeof(opsmith_value))) return i;
        }
    }
    return count;
}

static opsmith_status apply_to_range(Batch *batch, int64_t start, int64_t end) {
    const opsmith_op *op = batch->op;
    const opsmith_array *outs[OPSMITH_MAX_OPERANDS];
    opsmith_value parameters[OPSMITH_MAX_PARAMETERS];
    for (int32_t k = 0; k < operand_count(op); k++) {
        batch->arrays[k].data = element_at(batch, arg_of(op, k), start);
        batch->shapes[k][0] = end - start;
        if (k >= op->input_count) outs[k - op->input_count] = &batch->arrays[k];
    }
    for (int32_t i = 0; i < op->parameter_count; i++) {
        memcpy(&parameters[i], element_at(batch, op->input_count + i, start), sizeof *parameters);
    }
    const opsmith_options options = {
        .parameters = parameters,
        .axis_kind = op->flags & OPSMITH_HAS_AXIS ? OPSMITH_AXIS_SINGLE : OPSMITH_AXIS_DEFAULT,
        .axis = -1};
    Host host = new_host(false, NULL);
    return opsmith_host_apply(&host.hooks, op, batch->inputs, &options, outs);
}

/* In `reduce` and `accumulate`, each result is the first input of the next step. */
static bool is_recurrence(const Batch *batch) {
    const opsmith_op *op = batch->op;
    return op->input_count == 2 && op->result_count == 1 && !op->parameter_count &&
           !op->size_count && batch->strides[2] == batch->strides[0] &&
           batch->data[2] == element_at(batch, 0, 1);
}

static opsmith_status apply_one_by_one(Batch *batch, int64_t count) {
    opsmith_status status = OPSMITH_OK;
    for (int64_t i = 0; i < count && !status; i++) {
        status = signal_handler_raised() ? OPSMITH_INTERRUPTED : apply_to_range(batch, i, i + 1);
    }
    return status;
}

static opsmith_status apply_in_turn(Batch *batch, int64_t count) {
    int32_t kernel;
    opsmith_status status = opsmith_choose_kernel(batch->op, batch->inputs, NO_DTYPE, &kernel);
    if (status) return status;
    for (int32_t k = 0; k < 2; k++) {
        const bool needs_cast = batch->arrays[k].dtype != dtype_at(batch->op, kernel, k);
        if (needs_cast) return apply_one_by_one(batch, count);
    }
    const opsmith_loop loop = opsmith_loops_of(batch->op)[kernel].loop;
    void *data[3];
    Host host = new_host(false, NULL);
    opsmith_watch watch;
    opsmith_call call;
    opsmith_call_init(&call, &watch, data);
    call.count = 1;
    opsmith_watch_begin(&watch, &host.hooks, 0);
    for (int64_t i = 0; i < count && !status; i++) {
        for (int32_t arg = 0; arg < 3; arg++) data[arg] = element_at(batch, arg, i);
        status = opsmith_spend(&call, STEP_WORK) ? OPSMITH_INTERRUPTED : loop(&call);
    }
    return opsmith_watch_end_kernel(&watch, status, batch->op, &call.failure);
}

/* NumPy may cut a long call into many batches, each too brief to look for signals. So this does. */
static opsmith_status apply_to_batch(Batch *batch, int64_t count) {
    if (signal_handler_raised()) return OPSMITH_INTERRUPTED;
    if (is_recurrence(batch)) return apply_in_turn(batch, count);
    opsmith_status status = OPSMITH_OK;
    for (int64_t start = 0, end; start < count && !status; start = end) {
        if (start && signal_handler_raised()) return OPSMITH_INTERRUPTED;
        end = end_of_equal_parameters(batch, start, count);
        status = apply_to_range(batch, start, end);
    }
    return status;
}

static int inner_loop(PyArrayMethod_Context *context, char *const *data, const npy_intp *dimensions,
                      const npy_intp *strides, NpyAuxData *Py_UNUSED(auxiliary)) {
    Batch batch;
    batch.op = entry_of(context->caller);
    batch.data = data;
    batch.strides = strides;
    describe_batch(&batch, context, dimensions);
    /* Branch-free code raises flags in the arm not taken, and NumPy would warn of them. */
    const int raised_before = fetestexcept(WARNING_FLAGS);
    const opsmith_status status = apply_to_batch(&batch, dimensions[0]);
    const int raised_by_us = fetestexcept(WARNING_FLAGS) & ~raised_before;
    if (raised_by_us) feclearexcept(raised_by_us);
    if (!status) return 0;
    const PyGILState_STATE state = PyGILState_Ensure();
    raise_status(status);
    PyGILState_Release(state);
    return -1;
}

/* ---- Computed sizes ---- */

static npy_intp *core_length(const PyUFuncObject *ufunc, npy_intp *lengths, int32_t k, int32_t d) {
    return &lengths[ufunc->core_dim_ixs[ufunc->core_offsets[arg_of(entry_of(ufunc), k)] + d]];
}

/* A length that `out` has already given stays, and the runtime refuses it if it is wrong. */
static int compute_sizes(PyUFuncObject *ufunc, npy_intp *lengths) {
    const opsmith_op *op = entry_of(ufunc);
    int64_t sizes[OPSMITH_MAX_SIZES];
    opsmith_value parameters[OPSMITH_MAX_PARAMETERS];
    for (int32_t i = 0; i < op->size_count; i++) sizes[i] = op->sizes[i].length;
    for (int32_t i = 0; i < op->parameter_count; i++) {
        parameters[i] = op->parameters[i].fallback_value;
    }
    for (int32_t k = 0; k < op->input_count; k++) {
        for (int32_t d = 0; d < op->operands[k].ndim; d++) {
            sizes[opsmith_size_position(op, k, d)] = *core_length(ufunc, lengths, k, d);
        }
    }
    opsmith_failure failure = {0};
    const opsmith_status status = op->resolve_sizes(sizes, parameters, &failure);
    if (status) return succeeded(opsmith_fail_kernel(status, op->name, &failure)) - 1;
    for (int32_t k = op->input_count; k < operand_count(op); k++) {
        for (int32_t d = 0; d < op->operands[k].ndim; d++) {
            npy_intp *length = core_length(ufunc, lengths, k, d);
            if (*length < 0) *length = sizes[opsmith_size_position(op, k, d)];
        }
    }
    return 0;
}

static bool has_computed_sizes(const opsmith_op *op) {
    for (int32_t i = 0; i < op->size_count; i++) {
        if (op->sizes[i].length == OPSMITH_SIZE_COMPUTED) return true;
    }
    return false;
}

/* ---- Promotion ---- */

typedef struct Inputs {
    opsmith_array arrays[OPSMITH_MAX_OPERANDS]; /* only their dtypes are set */
    opsmith_argument arguments[OPSMITH_MAX_OPERANDS];
} Inputs;

static void set_input(Inputs *inputs, int32_t k, opsmith_dtype dtype) {
    inputs->arrays[k].dtype = dtype;
    inputs->arguments[k] = (opsmith_argument){OPSMITH_ARGUMENT_ARRAY, &inputs->arrays[k], {0}};
}

static bool read_input_type(const PyArray_DTypeMeta *type, Inputs *inputs, int32_t k) {
    const opsmith_dtype weak = type == &PyArray_PyLongDType      ? OPSMITH_INT64
                               : type == &PyArray_PyFloatDType   ? OPSMITH_FLOAT64
                               : type == &PyArray_PyComplexDType ? OPSMITH_COMPLEX128
                                                                 : NO_DTYPE;
    if (weak != NO_DTYPE) {
        inputs->arguments[k] = opsmith_pass_scalar(weak_zero(weak));
        return true;
    }
    set_input(inputs, k, type->singleton ? match_numpy_dtype(type->singleton) : NO_DTYPE);
    return inputs->arrays[k].dtype != NO_DTYPE ||
           refuse(PyExc_TypeError, "%S is not supported", type);
}

/* Whether a call on arrays of the kernel's own input dtypes runs that kernel. */
static bool is_reachable(const opsmith_op *op, int32_t kernel) {
    Inputs inputs;
    int32_t chosen;
    for (int32_t k = 0; k < op->input_count; k++) set_input(&inputs, k, dtype_at(op, kernel, k));
    return !opsmith_choose_kernel(op, inputs.arguments, NO_DTYPE, &chosen) && chosen == kernel;
}

/* NumPy gives the results' types only when `dtype=` or `signature=` has fixed them. */
static bool gives_results(const PyUFuncObject *ufunc, int32_t kernel,
                          PyArray_DTypeMeta *const *types) {
    for (int arg = ufunc->nin; arg < ufunc->nargs; arg++) {
        if (!types[arg]) continue;
        const PyArray_Descr *wanted = types[arg]->singleton;
        if (!wanted || match_numpy_dtype(wanted) != dtype_at(entry_of(ufunc), kernel, arg)) {
            return false;
        }
    }
    return true;
}

static bool choose_kernel(const PyUFuncObject *ufunc, PyArray_DTypeMeta *const *types,
                          int32_t *kernel) {
    const opsmith_op *op = entry_of(ufunc);
    Inputs inputs;
    for (int32_t k = 0; k < op->input_count; k++) {
        /* A reduction has no type for its first input. */
        if (!read_input_type(types[k] ? types[k] : types[1], &inputs, k)) return false;
    }
    const opsmith_status status = opsmith_choose_kernel(op, inputs.arguments, NO_DTYPE, kernel);
    if (!status && gives_results(ufunc, *kernel, types)) return true;
    bool is_fixed = false;
    for (int arg = ufunc->nin; arg < ufunc->nargs; arg++) is_fixed |= types[arg] != NULL;
    if (!is_fixed) return succeeded(status);
    /* The widest, since NumPy will check that the inputs may be cast to it. */
    for (*kernel = op->kernel_count - 1; *kernel >= 0; --*kernel) {
        if (gives_results(ufunc, *kernel, types) && is_reachable(op, *kernel)) return true;
    }
    return refuse(PyExc_TypeError, "no kernel gives a result of the dtype asked for");
}

/* To `accumulate` into bools, NumPy asks for the same loop as for a call on bools and an array,
 * and needs all its types to be the same. So that call has no loop for other dtypes. */
static bool accumulates_bools(const PyUFuncObject *ufunc, int32_t kernel) {
    const opsmith_op *op = entry_of(ufunc);
    return ufunc->nin == 2 && ufunc->nout == 1 && !ufunc->core_enabled &&
           dtype_at(op, kernel, 0) == OPSMITH_BOOL && dtype_at(op, kernel, 2) == OPSMITH_BOOL;
}

static Truths truths_for(const PyUFuncObject *ufunc, int32_t kernel,
                         PyArray_DTypeMeta *const *types) {
    const opsmith_op *op = entry_of(ufunc);
    Truths truths = as_bools;
    if (!types[0]) return truths; /* a reduction, for which NumPy does cast */
    for (int32_t k = op->input_count - 1; k >= 0; k--) {
        if (!is_truth(op, k) || types[k] == &PyArray_BoolDType) continue;
        const bool is_complex = truths.dtype == OPSMITH_COMPLEX128 ||
                                types[k] == &PyArray_PyComplexDType ||
                                PyTypeNum_ISCOMPLEX(types[k]->type_num);
        truths = (Truths){k, is_complex ? OPSMITH_COMPLEX128 : OPSMITH_FLOAT64};
    }
    return truths.first == 1 && accumulates_bools(ufunc, kernel) ? as_bools : truths;
}

/* New references. On failure there are none. */
static bool list_types(const PyUFuncObject *ufunc, int32_t kernel, Truths truths,
                       PyArray_DTypeMeta **types) {
    const opsmith_op *op = entry_of(ufunc);
    for (int arg = 0; arg < ufunc->nargs; arg++) {
        const bool is_wide = is_truth(op, arg) && arg >= truths.first;
        PyArray_Descr *descr = dtype_to_numpy(is_wide ? truths.dtype : dtype_at(op, kernel, arg));
        if (!descr) {
            while (arg--) Py_CLEAR(types[arg]);
            return false;
        }
        types[arg] = (PyArray_DTypeMeta *)Py_NewRef(Py_TYPE(descr));
        Py_DECREF(descr);
    }
    return true;
}

/* NumPy caches the answer by `types` alone, so it must not depend on `signature`. */
static int promote(PyObject *object, PyArray_DTypeMeta *const *types,
                   PyArray_DTypeMeta *const *Py_UNUSED(signature), PyArray_DTypeMeta **promoted) {
    const PyUFuncObject *ufunc = (PyUFuncObject *)object;
    int32_t kernel;
    if (choose_kernel(ufunc, types, &kernel) &&
        list_types(ufunc, kernel, truths_for(ufunc, kernel, types), promoted)) {
        return 0;
    }
    raise_in(ufunc->name);
    return -1;
}

static bool add_promoter(PyUFuncObject *ufunc) {
    PyObject *any_types = PyTuple_New(ufunc->nargs);
    for (int i = 0; any_types && i < ufunc->nargs; i++) {
        PyTuple_SET_ITEM(any_types, i, Py_NewRef(Py_None));
    }
    PyObject *capsule = any_types ? PyCapsule_New(promote, "numpy._ufunc_promoter", NULL) : NULL;
    const bool added = capsule && PyUFunc_AddPromoter((PyObject *)ufunc, any_types, capsule) == 0;
    Py_XDECREF(capsule);
    Py_XDECREF(any_types);
    return added;
}

/* ---- Making one ---- */

/* `ufunc.types` has a byte for each type, which can't name bfloat16. */
static void advertise(PyUFuncObject *ufunc, PyArray_DTypeMeta *const *types) {
    char *row = ((Backing *)ufunc->ptr)->types + ufunc->ntypes * ufunc->nargs;
    for (int arg = 0; arg < ufunc->nargs; arg++) {
        if ((unsigned)types[arg]->type_num >= NPY_NTYPES_LEGACY) return;
        row[arg] = (char)types[arg]->type_num;
    }
    ufunc->ntypes++;
}

static bool add_loop(PyUFuncObject *ufunc, int32_t kernel, Truths truths) {
    PyArray_DTypeMeta *types[NPY_MAXARGS];
    if (!list_types(ufunc, kernel, truths, types)) {
        if (!PyErr_ExceptionMatches(PyExc_TypeError)) return false;
        PyErr_Clear(); /* without ml_dtypes, nobody has a bfloat16 array to pass */
        return true;
    }
    PyType_Slot slots[] = {{NPY_METH_strided_loop, inner_loop}, {0}};
    PyArrayMethod_Spec spec = {ufunc->name,    ufunc->nin,
                               ufunc->nout,    NPY_NO_CASTING,
                               NPY_METH_NO_FLOATINGPOINT_ERRORS, types, slots};
    const bool added = PyUFunc_AddLoopFromSpec((PyObject *)ufunc, &spec) == 0;
    if (added && truths.dtype == OPSMITH_BOOL) advertise(ufunc, types);
    for (int arg = 0; arg < ufunc->nargs; arg++) Py_DECREF(types[arg]);
    return added;
}

static bool add_loops(PyUFuncObject *ufunc, int32_t kernel) {
    bool added = add_loop(ufunc, kernel, as_bools);
    for (int32_t k = 0; added && k < ufunc->nin; k++) {
        if (!is_truth(entry_of(ufunc), k) || (k == 1 && accumulates_bools(ufunc, kernel))) continue;
        added = add_loop(ufunc, kernel, (Truths){k, OPSMITH_FLOAT64}) &&
                add_loop(ufunc, kernel, (Truths){k, OPSMITH_COMPLEX128});
    }
    return added;
}

static bool fill_in(PyUFuncObject *ufunc, const opsmith_op *op) {
    Backing *backing = PyArray_malloc(sizeof *backing + (size_t)(op->kernel_count * ufunc->nargs));
    if (!backing) return PyErr_NoMemory() != NULL;
    /* An op of table version 1 is shorter than the struct. */
    opsmith_copy_op(&backing->entry, op);
    backing->entry.flags &= ~(uint32_t)OPSMITH_MAY_FAIL;
    ufunc->ptr = backing;
    ufunc->types = backing->types;
    ufunc->type_resolver = NULL; /* our promoter has the last word */
    if (has_computed_sizes(op)) ufunc->process_core_dims_func = compute_sizes;
    for (int32_t kernel = 0; kernel < op->kernel_count; kernel++) {
        if (is_reachable(op, kernel) && !add_loops(ufunc, kernel)) return false;
    }
    return add_promoter(ufunc);
}

static PyObject *make_ufunc(PyObject *Py_UNUSED(module), PyObject *args) {
    Op *op;
    const char *name, *signature, *doc;
    if (!PyArg_ParseTuple(args, "O!szs:make_ufunc", OpType, &op, &name, &signature, &doc)) {
        return NULL;
    }
    const opsmith_op *entry = op->entry; /* `Op.ufunc` has seen to it that it has every loop */
    PyObject *ufunc = PyUFunc_FromFuncAndDataAndSignature(
        NULL, NULL, NULL, 0, entry->input_count + entry->parameter_count, entry->result_count,
        PyUFunc_None, name, doc, 0, signature);
    if (!ufunc) return NULL;
    /* NumPy keeps the texts by pointer, and the arguments own them. */
    ((PyUFuncObject *)ufunc)->obj = Py_NewRef(args);
    if (!PyObject_GC_IsTracked(ufunc)) PyObject_GC_Track(ufunc);
    if (!fill_in((PyUFuncObject *)ufunc, entry)) Py_CLEAR(ufunc);
    return ufunc;
}

static PyObject *op_of_ufunc(PyObject *Py_UNUSED(module), PyObject *ufunc) {
    PyObject *held = Py_IS_TYPE(ufunc, &PyUFunc_Type) ? ((PyUFuncObject *)ufunc)->obj : NULL;
    const bool is_ours = held && PyTuple_Check(held) && PyTuple_GET_SIZE(held) &&
                         Py_IS_TYPE(PyTuple_GET_ITEM(held, 0), OpType);
    return Py_NewRef(is_ours ? PyTuple_GET_ITEM(held, 0) : Py_None);
}

PyMethodDef ufunc_functions[] = {
    {"make_ufunc", make_ufunc, METH_VARARGS, NULL},
    {"op_of_ufunc", op_of_ufunc, METH_O, NULL},
    {0},
};
