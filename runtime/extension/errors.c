/* Statuses as Python exceptions. */
#include "errors.h"

static PyObject *exception_type(opsmith_status status) {
    switch (status) {
    case OPSMITH_AXIS_ERROR: return imported("numpy.exceptions", "AxisError");
    case OPSMITH_TYPE_ERROR: return Py_NewRef(PyExc_TypeError);
    case OPSMITH_INDEX_ERROR: return Py_NewRef(PyExc_IndexError);
    case OPSMITH_OVERFLOW_ERROR: return Py_NewRef(PyExc_OverflowError);
    case OPSMITH_MEMORY_ERROR: return Py_NewRef(PyExc_MemoryError);
    case OPSMITH_BUFFER_ERROR: return Py_NewRef(PyExc_BufferError);
    default: return Py_NewRef(PyExc_ValueError);
    }
}

PyObject *raise_status(opsmith_status status) {
    if (PyErr_Occurred()) return NULL; /* one of our hooks failed, and has said why */
    PyObject *message = PyUnicode_FromFormat("%s", opsmith_last_error());
    PyObject *type = message ? exception_type(status) : NULL;
    if (type) PyErr_SetObject(type, message);
    Py_XDECREF(type);
    Py_XDECREF(message);
    return NULL;
}

/* Only these are known to show their one argument as the message. */
static bool is_plain_exception(PyObject *type) {
    return type == PyExc_TypeError || type == PyExc_ValueError || type == PyExc_OverflowError ||
           type == PyExc_BufferError || type == PyExc_MemoryError || type == PyExc_IndexError;
}

static void put_name_first(PyObject *exception, const char *name) {
    PyObject *message = PyObject_Str(exception);
    PyObject *prefix = message ? PyUnicode_FromFormat("%s: ", name) : NULL;
    if (prefix && PyUnicode_Tailmatch(message, prefix, 0, PY_SSIZE_T_MAX, -1) == 0) {
        PyObject *args = Py_BuildValue("(N)", PyUnicode_Concat(prefix, message));
        if (args) Py_XSETREF(((PyBaseExceptionObject *)exception)->args, args);
    }
    Py_XDECREF(prefix);
    Py_XDECREF(message);
}

PyObject *raise_in(const char *name) {
    PyObject *type, *exception, *traceback;
    PyErr_Fetch(&type, &exception, &traceback);
    PyErr_NormalizeException(&type, &exception, &traceback);
    if (is_plain_exception(type)) put_name_first(exception, name);
    PyErr_Restore(type, exception, traceback);
    return NULL;
}

bool refuse(PyObject *type, const char *format, ...) {
    va_list values;
    va_start(values, format);
    PyErr_FormatV(type, format, values);
    va_end(values);
    return false;
}
