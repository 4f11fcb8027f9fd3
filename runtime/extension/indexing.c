/* Basic indexing, which gives views. Keys with masks or integer arrays go to Python, which reduces
 * them to the gathers and scatters at the end of this file. */
#include "indexing.h"

#include "../c/selection.h"
#include "arguments.h"
#include "assign.h"
#include "convert.h"
#include "errors.h"
#include "host.h"
#include "numbers.h"
#include "numpy_api.h"
#include "tensor.h"

static PyObject *get_advanced, *put_advanced;

typedef enum Part { INTEGER, SLICE, NEW_AXIS, ELLIPSIS, ADVANCED, INVALID } Part;

typedef struct Key {
    PyObject *const *parts;
    Py_ssize_t count;
    int32_t ellipsis_ndim; /* the dimensions that no integer or slice takes */
    int32_t result_ndim;
    bool is_advanced;
} Key;

static Part classify_array(bool is_zero_dim, bool is_integer) {
    return is_zero_dim && is_integer ? INTEGER : ADVANCED;
}

static Part classify(PyObject *part) {
    if (PyLong_CheckExact(part)) return INTEGER;
    if (PySlice_Check(part)) return SLICE;
    if (part == Py_None) return NEW_AXIS;
    if (part == Py_Ellipsis) return ELLIPSIS;
    if (is_tensor(part)) {
        const opsmith_kind kind = opsmith_facts(array_of(part)->dtype)->kind;
        return classify_array(array_of(part)->ndim == 0,
                              kind == OPSMITH_KIND_SIGNED || kind == OPSMITH_KIND_UNSIGNED);
    }
    if (PyArray_Check(part)) {
        PyArrayObject *array = (PyArrayObject *)part;
        return classify_array(PyArray_NDIM(array) == 0, PyArray_ISINTEGER(array));
    }
    if (PyBool_Check(part) || PyObject_TypeCheck(part, &PyBoolArrType_Type)) return ADVANCED;
    if (PyUnicode_Check(part) || PyBytes_Check(part)) return INVALID;
    if (PySequence_Check(part)) return ADVANCED;
    if (!is_numpy_operand(part) && PyObject_HasAttrString(part, "__dlpack__")) return ADVANCED;
    return PyIndex_Check(part) ? INTEGER : INVALID;
}

static bool read_key(PyObject *const *object, const opsmith_array *array, Key *key) {
    const bool is_tuple = PyTuple_Check(*object);
    key->parts = is_tuple ? PySequence_Fast_ITEMS(*object) : object;
    key->count = is_tuple ? PyTuple_GET_SIZE(*object) : 1;
    Py_ssize_t counts[INVALID] = {0};
    for (Py_ssize_t i = 0; i < key->count; i++) {
        const Part part = classify(key->parts[i]);
        if (part == INVALID) {
            return refuse(PyExc_IndexError, "an index is an integer, a slice, ..., None, a mask or "
                          "an integer array, not %s", Py_TYPE(key->parts[i])->tp_name);
        }
        counts[part]++;
    }
    key->is_advanced = counts[ADVANCED] > 0;
    const Py_ssize_t taken = counts[INTEGER] + counts[SLICE];
    const Py_ssize_t ndim = array->ndim - counts[INTEGER] + counts[NEW_AXIS];
    if (counts[ELLIPSIS] > 1) return refuse(PyExc_IndexError, "an index may have only one ...");
    if (taken > array->ndim) {
        return refuse(PyExc_IndexError, "too many indices: %zd for a tensor of shape %s", taken,
                      opsmith_shape_text(array->ndim, array->shape).text);
    }
    if (ndim > OPSMITH_MAX_DIMS && !key->is_advanced) {
        return refuse(PyExc_IndexError, "the result would have %zd dimensions; the limit is %d",
                      ndim, OPSMITH_MAX_DIMS);
    }
    key->ellipsis_ndim = array->ndim - (int32_t)taken;
    key->result_ndim = (int32_t)ndim;
    return true;
}

/* A view being made, one part of the key at a time. */
typedef struct Cursor {
    const opsmith_array *base;
    int64_t *shape, *strides;
    int32_t axis, ndim; /* of the base, and of the view so far */
    uint64_t offset;    /* unsigned, since nothing bounds the strides of an empty tensor */
    bool is_empty;
} Cursor;

static void append(Cursor *cursor, int64_t length, int64_t stride) {
    cursor->shape[cursor->ndim] = length;
    cursor->strides[cursor->ndim++] = stride;
    cursor->is_empty |= length == 0;
}

static void keep_axes(Cursor *cursor, int32_t count) {
    for (const int32_t end = cursor->axis + count; cursor->axis < end; cursor->axis++) {
        append(cursor, cursor->base->shape[cursor->axis], cursor->base->strides[cursor->axis]);
    }
}

static bool take_integer(Cursor *cursor, PyObject *part) {
    const int64_t length = cursor->base->shape[cursor->axis];
    const Py_ssize_t index = PyNumber_AsSsize_t(part, PyExc_IndexError);
    if (index == -1 && PyErr_Occurred()) return false;
    if (index < -length || index >= length) {
        return refuse(PyExc_IndexError, "index %zd is out of range for axis %d of length %lld",
                      index, cursor->axis, (long long)length);
    }
    const uint64_t stride = (uint64_t)cursor->base->strides[cursor->axis++];
    cursor->offset += (uint64_t)(index < 0 ? index + length : index) * stride;
    return true;
}

static bool take_slice(Cursor *cursor, PyObject *part) {
    Py_ssize_t start, stop, step;
    if (PySlice_Unpack(part, &start, &stop, &step) < 0) return false;
    const Py_ssize_t length =
        PySlice_AdjustIndices(cursor->base->shape[cursor->axis], &start, &stop, step);
    const uint64_t stride = (uint64_t)cursor->base->strides[cursor->axis++];
    cursor->offset += (uint64_t)start * stride;
    append(cursor, length, (int64_t)(length > 1 ? stride * (uint64_t)step : stride));
    return true;
}

static bool take_part(Cursor *cursor, const Key *key, PyObject *part) {
    if (PySlice_Check(part)) return take_slice(cursor, part);
    if (part == Py_None) append(cursor, 1, 0);
    else if (part == Py_Ellipsis) keep_axes(cursor, key->ellipsis_ndim);
    else return take_integer(cursor, part);
    return true;
}

static PyObject *view_of(PyObject *self, const Key *key) {
    opsmith_tensor *view = opsmith_tensor_derive(tensor_of(self), key->result_ndim);
    if (!view) return PyErr_NoMemory();
    Cursor cursor = {array_of(self), view->dims, view->dims + key->result_ndim, 0, 0, 0, false};
    for (Py_ssize_t i = 0; i < key->count; i++) {
        if (take_part(&cursor, key, key->parts[i])) continue;
        opsmith_tensor_release(view);
        return NULL;
    }
    keep_axes(&cursor, cursor.base->ndim - cursor.axis);
    /* An empty view stays where its base is, so that it never points outside the storage. */
    if (!cursor.is_empty) view->array.data = (char *)view->array.data + (int64_t)cursor.offset;
    return tensor_object(view);
}

/* `value` is NULL when reading. */
static PyObject *index_in_python(PyObject *self, PyObject *key, PyObject *value) {
    PyObject *function = value ? put_advanced : get_advanced;
    if (!function) return PyErr_Format(PyExc_IndexError, "no function is bound for array indices");
    PyObject *parts = PyTuple_Check(key) ? Py_NewRef(key) : PyTuple_Pack(1, key);
    if (!parts) return NULL;
    PyObject *result = PyObject_CallFunctionObjArgs(function, self, parts, value, NULL);
    Py_DECREF(parts);
    return result;
}

PyObject *tensor_get_item(PyObject *self, PyObject *object) {
    Key key;
    if (!read_key(&object, array_of(self), &key)) return NULL;
    return key.is_advanced ? index_in_python(self, object, NULL) : view_of(self, &key);
}

int tensor_set_item(PyObject *self, PyObject *object, PyObject *value) {
    Key key;
    if (!value) refuse(PyExc_TypeError, "a tensor's elements cannot be deleted");
    if (!value || !read_key(&object, array_of(self), &key)) return -1;
    PyObject *made = key.is_advanced ? index_in_python(self, object, value) : view_of(self, &key);
    const bool assigned = made && (key.is_advanced || assign(array_of(made), value));
    Py_XDECREF(made);
    return assigned ? 0 : -1;
}

static PyObject *getitem(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *x, *key;
    if (!PyArg_ParseTuple(args, "OO:getitem", &x, &key)) return NULL;
    PyObject *tensor = as_tensor(x, NO_DTYPE, COPY_IF_NEEDED);
    if (tensor) Py_SETREF(tensor, tensor_get_item(tensor, key));
    return tensor;
}

static PyObject *setitem(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *x, *key, *value;
    if (!PyArg_ParseTuple(args, "OOO:setitem", &x, &key, &value)) return NULL;
    PyObject *tensor = as_tensor(x, NO_DTYPE, COPY_NEVER);
    const bool assigned = tensor && tensor_set_item(tensor, key, value) == 0;
    Py_XDECREF(tensor);
    return assigned ? Py_NewRef(Py_None) : NULL;
}

static PyObject *bind_indexing(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *get, *put;
    if (!PyArg_ParseTuple(args, "OO:bind_indexing", &get, &put)) return NULL;
    Py_XSETREF(get_advanced, Py_NewRef(get));
    Py_XSETREF(put_advanced, Py_NewRef(put));
    Py_RETURN_NONE;
}

typedef opsmith_status (*IndexedMove)(opsmith_host *, const opsmith_array *, int32_t,
                                      const opsmith_array *, const opsmith_array *);

static PyObject *move_indexed(IndexedMove move, PyObject *args) {
    PyObject *x, *indices, *values;
    int axis;
    if (!PyArg_ParseTuple(args, "O!iO!O!", TensorType, &x, &axis, TensorType, &indices, TensorType,
                          &values)) {
        return NULL;
    }
    Host host = new_host(false, NULL);
    const opsmith_status status =
        move(&host.hooks, array_of(x), axis, array_of(indices), array_of(values));
    return status ? raise_status(status) : Py_NewRef(Py_None);
}

static PyObject *gather(PyObject *Py_UNUSED(module), PyObject *args) {
    return move_indexed(opsmith_gather, args);
}

static PyObject *scatter(PyObject *Py_UNUSED(module), PyObject *args) {
    return move_indexed(opsmith_scatter, args);
}

static PyObject *scatter_masked(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *x, *mask, *values;
    if (!PyArg_ParseTuple(args, "O!O!O!", TensorType, &x, TensorType, &mask, TensorType, &values)) {
        return NULL;
    }
    Host host = new_host(false, NULL);
    const opsmith_status status =
        opsmith_scatter_masked(&host.hooks, array_of(x), array_of(mask), array_of(values));
    return status ? raise_status(status) : Py_NewRef(Py_None);
}

PyMethodDef indexing_functions[] = {
    {"getitem", getitem, METH_VARARGS, "getitem($module, x, key, /)\n--\n\nSame as x[key]."},
    {"setitem", setitem, METH_VARARGS,
     "setitem($module, x, key, value, /)\n--\n\nSame as x[key] = value."},
    {"bind_indexing", bind_indexing, METH_VARARGS, NULL},
    {"gather", gather, METH_VARARGS, NULL},
    {"scatter", scatter, METH_VARARGS, NULL},
    {"scatter_masked", scatter_masked, METH_VARARGS, NULL},
    {0},
};
