/* The functions that aren't kernels and that are called too often to be Python. */
#include "natives.h"

#include "arguments.h"
#include "assign.h"
#include "convert.h"
#include "dlpack.h"
#include "dtype.h"
#include "errors.h"
#include "host.h"
#include "numbers.h"
#include "numpy_api.h"
#include "tensor.h"

#define NATIVE(name)                                                                               \
    static PyObject *name(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count,    \
                          PyObject *keywords)

static PyObject *finish(const Signature *signature, PyObject *result) {
    return result ? result : raise_in(signature->function);
}

NATIVE(asarray) {
    SIGNATURE("asarray", 1, 1, 1, "obj", "dtype", "device", "copy");
    PyObject *slots[4];
    if (!bind_arguments(&signature, args, count, keywords, slots)) return NULL;
    opsmith_dtype dtype = NO_DTYPE;
    CopyRule copy;
    const bool read = read_optional_dtype(slots[1], &dtype) && check_device(slots[2]) &&
                      read_copy_rule(slots[3], &copy);
    return finish(&signature, read ? as_tensor(slots[0], dtype, copy) : NULL);
}

NATIVE(from_dlpack) {
    SIGNATURE("from_dlpack", 1, 1, 1, "x", "device", "copy");
    PyObject *slots[3];
    if (!bind_arguments(&signature, args, count, keywords, slots)) return NULL;
    CopyRule copy;
    if (!check_device(slots[1]) || !read_copy_rule(slots[2], &copy)) {
        return finish(&signature, NULL);
    }
    /* `as_tensor` takes all that these two could export, and keeps a tensor's storage. */
    const bool is_known = is_tensor(slots[0]) || PyArray_CheckExact(slots[0]);
    return finish(&signature, is_known ? as_tensor(slots[0], NO_DTYPE, copy)
                                       : import_dlpack(slots[0], is_given(slots[1]), copy));
}

typedef opsmith_status (*Factory)(opsmith_dtype, int32_t, const int64_t *, opsmith_tensor **);

static PyObject *create(Signature *signature, Factory factory, PyObject *const *args,
                        Py_ssize_t count, PyObject *keywords) {
    PyObject *slots[3];
    if (!bind_arguments(signature, args, count, keywords, slots)) return NULL;
    Integers shape;
    opsmith_dtype dtype = OPSMITH_FLOAT64;
    opsmith_tensor *tensor;
    const bool made = read_integers(slots[0], "shape", &shape) &&
                      read_optional_dtype(slots[1], &dtype) && check_device(slots[2]) &&
                      succeeded(factory(dtype, shape.count, shape.values, &tensor));
    return finish(signature, made ? tensor_object(tensor) : NULL);
}

NATIVE(empty) {
    SIGNATURE("empty", 1, 0, 1, "shape", "dtype", "device");
    return create(&signature, opsmith_tensor_empty, args, count, keywords);
}

NATIVE(zeros) {
    SIGNATURE("zeros", 1, 0, 1, "shape", "dtype", "device");
    return create(&signature, opsmith_tensor_zeros, args, count, keywords);
}

/* For a short range, calling the kernel would cost more than the counting. */
static PyObject *short_range(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count) {
    if (count != 3) return PyErr_Format(PyExc_TypeError, "short_range() takes 3 arguments");
    int64_t bounds[3];
    for (int i = 0; i < 3; i++) {
        if (!PyLong_CheckExact(args[i])) Py_RETURN_NONE;
        int overflow;
        bounds[i] = PyLong_AsLongLongAndOverflow(args[i], &overflow);
        if (overflow || bounds[i] < INT32_MIN || bounds[i] > INT32_MAX) Py_RETURN_NONE;
    }
    const int64_t start = bounds[0], span = bounds[1] - start, step = bounds[2];
    if (!step) Py_RETURN_NONE;
    const int64_t length = (span + step + (step > 0 ? -1 : 1)) / step;
    if (length < 0 || length > 2048) Py_RETURN_NONE;
    opsmith_tensor *tensor;
    if (!succeeded(opsmith_tensor_empty(OPSMITH_INT64, 1, &length, &tensor))) return NULL;
    int64_t *values = tensor->array.data;
    for (int64_t i = 0; i < length; i++) values[i] = start + i * step;
    return tensor_object(tensor);
}

/* ---- Views: each takes `x`, some integers, and perhaps `copy` ---- */

typedef PyObject *(*Viewer)(PyObject *x, const Integers *integers, CopyRule copy);

/* Gives a view the array type that a kernel op's result would have. Takes over `result`. */
static PyObject *like_argument(const char *name, PyObject *argument, PyObject *result) {
    static Shared known;
    PyObject *hook = imported_once(&known, "opsmith.runtime.interop.natives", "like_argument");
    Py_SETREF(result, hook ? PyObject_CallFunction(hook, "sOO", name, argument, result) : NULL);
    return result;
}

/* The view as the array's own library makes it, or NotImplemented. */
static PyObject *foreign_view(const char *name, PyObject *const slots[3]) {
    static Shared known;
    PyObject *hook = imported_once(&known, "opsmith.runtime.interop.natives", "by_own_library");
    if (!hook) return NULL;
    PyObject *keywords = slots[2] ? Py_BuildValue("{sO}", "copy", slots[2]) : PyDict_New();
    return PyObject_CallFunction(hook, "s(OO)N", name, slots[0], slots[1], keywords);
}

static PyObject *view(Signature *signature, Viewer viewer, PyObject *const *args, Py_ssize_t count,
                      PyObject *keywords) {
    PyObject *slots[3] = {0};
    if (!bind_arguments(signature, args, count, keywords, slots)) return NULL;
    if (!is_plain_operand(slots[0])) {
        PyObject *own = foreign_view(signature->function, slots);
        if (own != Py_NotImplemented) return own;
        Py_DECREF(own);
    }
    Integers integers;
    CopyRule copy;
    const bool read =
        read_integers(slots[1], signature->texts[1], &integers) && read_copy_rule(slots[2], &copy);
    if (!read) return finish(signature, NULL);
    PyObject *x = as_tensor(slots[0], NO_DTYPE, copy == COPY_NEVER ? copy : COPY_IF_NEEDED);
    if (x) Py_SETREF(x, viewer(x, &integers, copy));
    if (x && !is_tensor(slots[0])) return like_argument(signature->function, slots[0], x);
    return finish(signature, x);
}

static PyObject *reshaped(PyObject *x, const Integers *shape, CopyRule copy) {
    opsmith_tensor *result = NULL;
    const opsmith_status status =
        opsmith_tensor_reshape(tensor_of(x), shape->count, shape->values, &result);
    if (!status && copy != COPY_ALWAYS) return tensor_object(result);
    opsmith_tensor_release(result);
    if (status && status != OPSMITH_BUFFER_ERROR) return raise_status(status);
    if (copy == COPY_NEVER) return raise_status(OPSMITH_VALUE_ERROR);
    PyObject *contiguous = contiguous_copy_of(array_of(x), array_of(x)->dtype);
    if (contiguous) Py_SETREF(contiguous, reshaped(contiguous, shape, COPY_NEVER));
    return contiguous;
}

static PyObject *permuted(PyObject *x, const Integers *axes, CopyRule Py_UNUSED(copy)) {
    const opsmith_array *array = array_of(x);
    if (axes->count != array->ndim) {
        return PyErr_Format(PyExc_ValueError, "axes %s don't match a tensor of shape %s",
                            opsmith_shape_text(axes->count, axes->values).text,
                            opsmith_shape_text(array->ndim, array->shape).text);
    }
    opsmith_tensor *result;
    if (!succeeded(opsmith_tensor_permute(tensor_of(x), axes->values, &result))) return NULL;
    return tensor_object(result);
}

static PyObject *stretched(PyObject *x, const Integers *shape, CopyRule Py_UNUSED(copy)) {
    opsmith_tensor *result;
    const opsmith_status status =
        opsmith_tensor_broadcast(tensor_of(x), shape->count, shape->values, &result);
    return status ? raise_status(status) : tensor_object(result);
}

NATIVE(reshape) {
    SIGNATURE("reshape", 2, 1, 2, "x", "shape", "copy");
    return view(&signature, reshaped, args, count, keywords);
}

NATIVE(permute_dims) {
    SIGNATURE("permute_dims", 2, 1, 2, "x", "axes");
    return view(&signature, permuted, args, count, keywords);
}

NATIVE(broadcast_to) {
    SIGNATURE("broadcast_to", 2, 1, 2, "x", "shape");
    return view(&signature, stretched, args, count, keywords);
}

/* ---- Casts and copies ---- */

static PyObject *cast(PyObject *x, const opsmith_array *array, opsmith_dtype dtype, CopyRule copy) {
    const bool is_array = is_tensor(x) || PyArray_CheckExact(x);
    if (is_array && copy != COPY_ALWAYS && array->dtype == dtype) return Py_NewRef(x);
    return copy_of(array, dtype, is_numpy_operand(x));
}

static bool cast_to_target(const opsmith_array *array, opsmith_dtype dtype,
                           const opsmith_array *target) {
    if (target->dtype == dtype) return copy_elements(target, array);
    PyObject *result = copy_of(array, dtype, false);
    const bool stored = result && store_result(target, result);
    Py_XDECREF(result);
    return stored;
}

static PyObject *cast_into(const opsmith_array *array, opsmith_dtype dtype, PyObject *out) {
    Borrowed target;
    const bool stored = borrow_target(out, &target) &&
                        cast_to_target(array, dtype, &target.array) && write_back(out, &target);
    Py_XDECREF(target.temporary);
    return stored ? Py_NewRef(out) : NULL;
}

static PyObject *cast_foreign(PyObject *x, opsmith_dtype dtype, CopyRule copy, PyObject *out) {
    static Shared hook;
    if (!imported_once(&hook, "opsmith.runtime.interop.dispatch", "astype")) return NULL;
    return PyObject_CallFunction(hook, "ONOO", x, dtype_object(dtype),
                                 copy == COPY_ALWAYS ? Py_True : Py_False, out ? out : Py_None);
}

NATIVE(astype) {
    SIGNATURE("astype", 2, 2, 2, "x", "dtype", "copy", "device", "out");
    PyObject *slots[5];
    if (!bind_arguments(&signature, args, count, keywords, slots)) return NULL;
    opsmith_dtype dtype;
    CopyRule copy = COPY_ALWAYS;
    Borrowed x;
    if (!read_dtype(slots[1], &dtype) || (slots[2] && !read_copy_rule(slots[2], &copy)) ||
        !check_device(slots[3])) {
        return finish(&signature, NULL);
    }
    if (!is_plain_operand(slots[0]) || (is_given(slots[4]) && !is_plain_operand(slots[4]))) {
        return cast_foreign(slots[0], dtype, copy, slots[4]);
    }
    if (!borrow(slots[0], NO_DTYPE, &x)) return finish(&signature, NULL);
    /* A temporary means that `x` itself is not yet in the dtype's form. */
    PyObject *result = is_given(slots[4])
                           ? cast_into(&x.array, dtype, slots[4])
                           : cast(slots[0], &x.array, dtype, x.temporary ? COPY_ALWAYS : copy);
    Py_XDECREF(x.temporary);
    return finish(&signature, result);
}

NATIVE(copy_into) {
    SIGNATURE("copy_into", 2, 2, 2, "target", "source");
    PyObject *slots[2];
    if (!bind_arguments(&signature, args, count, keywords, slots)) return NULL;
    Borrowed target;
    const bool copied = borrow_target(slots[0], &target) && assign(&target.array, slots[1]) &&
                        write_back(slots[0], &target);
    Py_XDECREF(target.temporary);
    return copied ? Py_NewRef(Py_None) : NULL;
}

/* ---- Promotion ---- */

static bool read_array_or_dtype(PyObject *object, opsmith_dtype *dtype) {
    if (is_numpy_operand(object) || is_tensor(object)) {
        Borrowed array;
        if (!borrow(object, NO_DTYPE, &array)) return false;
        *dtype = array.array.dtype;
        Py_XDECREF(array.temporary);
        return true;
    }
    return read_dtype(object, dtype);
}

static PyObject *result_type(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count) {
    if (!count) return PyErr_Format(PyExc_ValueError, "result_type needs at least one argument");
    uint32_t strong = 0;
    opsmith_dtype dtype;
    opsmith_scalar scalar;
    opsmith_scalar_kind weak = OPSMITH_SCALAR_BOOL;
    for (Py_ssize_t i = 0; i < count; i++) {
        if (is_number(args[i])) {
            if (!read_number(args[i], &scalar)) return NULL;
            if (scalar.kind > weak) weak = scalar.kind;
        } else {
            if (!read_array_or_dtype(args[i], &dtype)) return raise_in("result_type");
            strong |= UINT32_C(1) << dtype;
        }
    }
    return dtype_object(opsmith_promote_weak(opsmith_promote_set(strong), weak));
}

NATIVE(can_cast) {
    SIGNATURE("can_cast", 2, 2, 2, "from_", "to");
    PyObject *slots[2];
    if (!bind_arguments(&signature, args, count, keywords, slots)) return NULL;
    opsmith_dtype from, to;
    const bool read = read_array_or_dtype(slots[0], &from) && read_dtype(slots[1], &to);
    return finish(&signature, read ? PyBool_FromLong(opsmith_can_cast(from, to)) : NULL);
}

#define DESCRIBE(name, parameters, doc)                                                            \
    {#name, AS_METHOD(name), FAST_KEYWORDS, #name "($module, " parameters ")\n--\n\n" doc}

PyMethodDef native_functions[] = {
    DESCRIBE(asarray, "obj, /, *, dtype=None, device=None, copy=None",
             "A tensor of an array, a buffer, a list or a number. Memory is shared if it can be."),
    DESCRIBE(from_dlpack, "x, /, *, device=None, copy=None",
             "A tensor on the memory of an object that has __dlpack__."),
    DESCRIBE(empty, "/, shape, *, dtype=None, device=None",
             "A new tensor whose elements are not set. The default dtype is float64."),
    DESCRIBE(zeros, "/, shape, *, dtype=None, device=None",
             "A new tensor of zeros. The default dtype is float64."),
    DESCRIBE(reshape, "x, /, shape, *, copy=None",
             "The same elements in another shape, as a view if one exists. One length may be -1."),
    DESCRIBE(permute_dims, "x, /, axes", "A view whose dimension i is dimension axes[i] of x."),
    DESCRIBE(broadcast_to, "x, /, shape", "A read-only view that repeats x to fill a shape."),
    DESCRIBE(astype, "x, dtype, /, *, copy=True, device=None, out=None",
             "The elements cast to a dtype. Float to integer truncates and saturates; NaN is 0."),
    DESCRIBE(copy_into, "target, source, /", "Same as target[...] = source."),
    DESCRIBE(can_cast, "from_, to, /", "Whether NumPy counts the cast as safe."),
    {"short_range", AS_METHOD(short_range), METH_FASTCALL,
     "short_range($module, start, stop, step, /)\n--\n\n"
     "The int64 values of a short range of small ints, and None for anything else."},
    {"result_type", AS_METHOD(result_type), METH_FASTCALL,
     "result_type($module, /, *arrays_and_dtypes)\n--\n\n"
     "The dtype to which arrays, dtypes and weak Python numbers promote."},
    {0},
};
