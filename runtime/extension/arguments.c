/* Matching a call's arguments to names, and reading the kinds that many functions take. */
#include "arguments.h"

#include "errors.h"
#include "numpy_api.h"
#include "tensor.h"

PyObject *intern_names(const char *const *texts) {
    Py_ssize_t count = 0;
    while (texts[count]) count++;
    PyObject *names = PyTuple_New(count);
    for (Py_ssize_t i = 0; names && i < count; i++) {
        PyObject *name = PyUnicode_InternFromString(texts[i]);
        if (name) PyTuple_SET_ITEM(names, i, name);
        else Py_CLEAR(names);
    }
    return names;
}

static Py_ssize_t find_name(PyObject *names, PyObject *name) {
    const Py_ssize_t count = PyTuple_GET_SIZE(names);
    for (Py_ssize_t i = 0; i < count; i++) {
        if (PyTuple_GET_ITEM(names, i) == name) return i;
    }
    for (Py_ssize_t i = 0; i < count; i++) {
        if (PyUnicode_Compare(PyTuple_GET_ITEM(names, i), name) == 0) return i;
    }
    return -1;
}

static bool bind_keyword(const Signature *signature, PyObject *name, PyObject *value,
                         PyObject **slots) {
    const Py_ssize_t slot = find_name(signature->names, name);
    const char *fault = slot < 0                            ? "an unexpected keyword argument"
                        : slot < signature->positional_only ? "a name for positional-only argument"
                        : slots[slot]                       ? "multiple values for argument"
                                                            : NULL;
    if (fault) return refuse(PyExc_TypeError, "%s() got %s %R", signature->function, fault, name);
    slots[slot] = value;
    return true;
}

bool bind_arguments(Signature *signature, PyObject *const *args, Py_ssize_t count,
                    PyObject *keywords, PyObject **slots) {
    PyObject *names = signature->names;
    if (!names && !(names = share(&signature->names, intern_names(signature->texts)))) return false;
    if (count > signature->positional) {
        return refuse(PyExc_TypeError, "%s() takes at most %zd positional argument%s (%zd given)",
                      signature->function, signature->positional,
                      signature->positional == 1 ? "" : "s", count);
    }
    const Py_ssize_t slot_count = PyTuple_GET_SIZE(names);
    for (Py_ssize_t i = 0; i < slot_count; i++) slots[i] = i < count ? args[i] : NULL;
    for (Py_ssize_t i = 0; keywords && i < PyTuple_GET_SIZE(keywords); i++) {
        if (!bind_keyword(signature, PyTuple_GET_ITEM(keywords, i), args[count + i], slots)) {
            return false;
        }
    }
    for (Py_ssize_t i = count; i < signature->required; i++) {
        if (slots[i]) continue;
        return refuse(PyExc_TypeError, "%s() missing required argument %R", signature->function,
                      PyTuple_GET_ITEM(names, i));
    }
    return true;
}

bool read_integer(PyObject *object, int64_t *value) {
    int overflow;
    *value = PyLong_AsLongLongAndOverflow(object, &overflow);
    if (overflow) return refuse(PyExc_ValueError, "%R does not fit 64 bits", object);
    return *value != -1 || !PyErr_Occurred();
}

static bool read_tuple_of_integers(PyObject *tuple, const char *what, Integers *integers) {
    if (PyTuple_GET_SIZE(tuple) > OPSMITH_MAX_DIMS) {
        return refuse(PyExc_ValueError, "%s has %zd entries; the limit is %d dimensions", what,
                      PyTuple_GET_SIZE(tuple), OPSMITH_MAX_DIMS);
    }
    integers->count = (int32_t)PyTuple_GET_SIZE(tuple);
    for (int32_t i = 0; i < integers->count; i++) {
        if (!read_integer(PyTuple_GET_ITEM(tuple, i), &integers->values[i])) return false;
    }
    return true;
}

static bool is_one_integer(PyObject *object) {
    if (PyLong_Check(object)) return true;
    if (is_tensor(object)) return array_of(object)->ndim == 0;
    if (PyArray_Check(object)) return PyArray_NDIM((PyArrayObject *)object) == 0;
    return PyIndex_Check(object);
}

bool read_integers(PyObject *object, const char *what, Integers *integers) {
    if (PyTuple_Check(object)) return read_tuple_of_integers(object, what, integers);
    if (is_one_integer(object)) {
        integers->count = 1;
        return read_integer(object, integers->values);
    }
    if (!PySequence_Check(object)) {
        return refuse(PyExc_TypeError, "%s must be an integer or a sequence of integers, not %s",
                      what, Py_TYPE(object)->tp_name);
    }
    if (PySequence_Size(object) > OPSMITH_MAX_DIMS) {
        return refuse(PyExc_ValueError, "%s is too long; the limit is %d dimensions", what,
                      OPSMITH_MAX_DIMS);
    }
    PyObject *tuple = PyErr_Occurred() ? NULL : PySequence_Tuple(object);
    const bool read = tuple && read_tuple_of_integers(tuple, what, integers);
    Py_XDECREF(tuple);
    return read;
}

PyObject *integers_to_tuple(int32_t count, const int64_t *values) {
    PyObject *tuple = PyTuple_New(count);
    for (int32_t i = 0; tuple && i < count; i++) {
        PyObject *value = PyLong_FromLongLong(values[i]);
        if (value) PyTuple_SET_ITEM(tuple, i, value);
        else Py_CLEAR(tuple);
    }
    return tuple;
}

bool read_copy_rule(PyObject *object, CopyRule *rule) {
    *rule = COPY_IF_NEEDED;
    if (!is_given(object)) return true;
    if (PyUnicode_Check(object)) {
        return refuse(PyExc_TypeError, "copy must be True, False or None, not %R", object);
    }
    const int truth = PyObject_IsTrue(object);
    *rule = truth ? COPY_ALWAYS : COPY_NEVER;
    return truth >= 0;
}

bool check_device(PyObject *device) {
    if (!is_given(device)) return true;
    if (PyUnicode_Check(device) && !PyUnicode_CompareWithASCIIString(device, "cpu")) return true;
    return refuse(PyExc_ValueError, "the only device is 'cpu', not %R", device);
}
