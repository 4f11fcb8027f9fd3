/* The Tensor type: its attributes and its conversions to Python values. Methods that need no
 * speed are in runtime/tensor.py, and those that compute come from ops.yaml. */
#include "tensor_type.h"

#include "arguments.h"
#include "dlpack.h"
#include "dtype.h"
#include "errors.h"
#include "export.h"
#include "indexing.h"
#include "lists.h"
#include "numbers.h"
#include "operators.h"
#include "storage.h"
#include "tensor.h"

static void tensor_dealloc(PyObject *self) {
    if (((Tensor *)self)->weak_references) PyObject_ClearWeakRefs(self);
    opsmith_tensor_release(tensor_of(self));
    free_instance(self);
}

static PyObject *tensor_new(PyTypeObject *Py_UNUSED(type), PyObject *Py_UNUSED(args),
                            PyObject *Py_UNUSED(keywords)) {
    return PyErr_Format(PyExc_TypeError,
                        "make a Tensor with opsmith.asarray, a factory or Tensor.from_storage");
}

static bool read_strides(PyObject *object, const Integers *shape, Integers *strides) {
    if (!read_integers(object, "strides", strides)) return false;
    return strides->count == shape->count ||
           refuse(PyExc_ValueError, "%d strides for a shape of %d dimensions", strides->count,
                  shape->count);
}

static PyObject *from_storage(PyObject *Py_UNUSED(unused), PyObject *const *args, Py_ssize_t count,
                              PyObject *keywords) {
    SIGNATURE("from_storage", 3, 0, 5, "storage", "dtype", "shape", "strides", "offset");
    PyObject *slots[5];
    if (!bind_arguments(&signature, args, count, keywords, slots)) return NULL;
    opsmith_storage *storage = read_storage(slots[0]);
    opsmith_dtype dtype;
    Integers shape, strides;
    int64_t offset = 0;
    opsmith_tensor *tensor;
    const bool has_strides = is_given(slots[3]);
    const bool made =
        storage && read_dtype(slots[1], &dtype) && read_integers(slots[2], "shape", &shape) &&
        (!has_strides || read_strides(slots[3], &shape, &strides)) &&
        (!slots[4] || read_integer(slots[4], &offset)) &&
        succeeded(opsmith_tensor_from_storage(storage, dtype, shape.count, shape.values,
                                              has_strides ? strides.values : NULL, offset,
                                              &tensor));
    return made ? tensor_object(tensor) : raise_in(signature.function);
}

/* ---- Attributes ---- */

static PyObject *get_dtype(PyObject *self, void *Py_UNUSED(closure)) {
    return dtype_object(array_of(self)->dtype);
}

static PyObject *get_device(PyObject *Py_UNUSED(self), void *Py_UNUSED(closure)) {
    return PyUnicode_InternFromString("cpu");
}

static PyObject *get_ndim(PyObject *self, void *Py_UNUSED(closure)) {
    return PyLong_FromLong(array_of(self)->ndim);
}

static PyObject *get_shape(PyObject *self, void *Py_UNUSED(closure)) {
    return integers_to_tuple(array_of(self)->ndim, array_of(self)->shape);
}

static PyObject *get_size(PyObject *self, void *Py_UNUSED(closure)) {
    return PyLong_FromLongLong(opsmith_array_size(array_of(self)));
}

static PyObject *get_storage(PyObject *self, void *Py_UNUSED(closure)) {
    return storage_object(tensor_of(self)->storage);
}

static PyObject *get_strides(PyObject *self, void *Py_UNUSED(closure)) {
    return integers_to_tuple(array_of(self)->ndim, array_of(self)->strides);
}

static PyObject *get_offset(PyObject *self, void *Py_UNUSED(closure)) {
    return PyLong_FromLongLong(opsmith_tensor_offset(tensor_of(self)));
}

static PyObject *get_readonly(PyObject *self, void *Py_UNUSED(closure)) {
    return PyBool_FromLong(array_of(self)->readonly);
}

static PyObject *permuted(PyObject *self, const int64_t *axes) {
    opsmith_tensor *view;
    if (!succeeded(opsmith_tensor_permute(tensor_of(self), axes, &view))) return NULL;
    return tensor_object(view);
}

static PyObject *get_transpose(PyObject *self, void *Py_UNUSED(closure)) {
    if (array_of(self)->ndim != 2) {
        return PyErr_Format(PyExc_ValueError, "T needs 2 dimensions, not %d; see mT and "
                                              "permute_dims", array_of(self)->ndim);
    }
    return permuted(self, (const int64_t[]){1, 0});
}

static PyObject *get_matrix_transpose(PyObject *self, void *Py_UNUSED(closure)) {
    const int32_t ndim = array_of(self)->ndim;
    if (ndim < 2) {
        return PyErr_Format(PyExc_ValueError, "mT needs at least 2 dimensions, not %d", ndim);
    }
    int64_t axes[OPSMITH_MAX_DIMS];
    for (int32_t axis = 0; axis < ndim - 2; axis++) axes[axis] = axis;
    axes[ndim - 2] = ndim - 1;
    axes[ndim - 1] = ndim - 2;
    return permuted(self, axes);
}

/* ---- Conversions ---- */

static PyObject *tensor_item(PyObject *self, PyObject *Py_UNUSED(unused)) {
    const opsmith_array *array = array_of(self);
    if (opsmith_array_size(array) == 1) return load_number(array->dtype, array->data);
    return PyErr_Format(PyExc_ValueError, "item needs one element, but the shape is %s",
                        opsmith_shape_text(array->ndim, array->shape).text);
}

static PyObject *tensor_tolist(PyObject *self, PyObject *Py_UNUSED(unused)) {
    return array_to_list(array_of(self));
}

static int tensor_bool(PyObject *self) {
    const opsmith_array *array = array_of(self);
    if (opsmith_array_size(array) != 1) {
        refuse(PyExc_ValueError, "the truth of a tensor of shape %s is ambiguous; use any or all",
               opsmith_shape_text(array->ndim, array->shape).text);
        return -1;
    }
    const opsmith_scalar value = opsmith_scalar_load(array->dtype, array->data);
    return value.kind < OPSMITH_SCALAR_FLOAT ? value.integer != 0
                                             : value.real != 0 || value.imag != 0;
}

/* Python's own conversion of the element, which refuses what the type can't hold. */
static PyObject *convert(PyObject *self, PyTypeObject *type) {
    const opsmith_array *array = array_of(self);
    if (array->ndim) {
        return PyErr_Format(PyExc_TypeError, "only a 0-dim tensor converts to %s, not shape %s",
                            type->tp_name, opsmith_shape_text(array->ndim, array->shape).text);
    }
    PyObject *value = load_number(array->dtype, array->data);
    if (!value || Py_IS_TYPE(value, type)) return value;
    Py_SETREF(value, PyObject_CallOneArg((PyObject *)type, value));
    return value;
}

static PyObject *tensor_int(PyObject *self) { return convert(self, &PyLong_Type); }
static PyObject *tensor_float(PyObject *self) { return convert(self, &PyFloat_Type); }

static PyObject *tensor_complex(PyObject *self, PyObject *Py_UNUSED(unused)) {
    return convert(self, &PyComplex_Type);
}

static PyObject *tensor_index(PyObject *self) {
    const opsmith_dtype_facts *facts = opsmith_facts(array_of(self)->dtype);
    if (facts->kind == OPSMITH_KIND_SIGNED || facts->kind == OPSMITH_KIND_UNSIGNED) {
        return tensor_int(self);
    }
    return PyErr_Format(PyExc_TypeError, "a tensor of %s is not an integer", facts->name);
}

/* ---- As a sequence ---- */

static Py_ssize_t tensor_length(PyObject *self) {
    if (array_of(self)->ndim) return array_of(self)->shape[0];
    refuse(PyExc_TypeError, "a 0-dim tensor has no length");
    return -1;
}

static PyObject *tensor_row(PyObject *self, Py_ssize_t index) {
    opsmith_tensor *row;
    if (tensor_length(self) < 0) return NULL;
    if (!succeeded(opsmith_tensor_select(tensor_of(self), 0, index, &row))) return NULL;
    return tensor_object(row);
}

static PyObject *tensor_iterate(PyObject *self) {
    if (array_of(self)->ndim) return PySeqIter_New(self);
    return PyErr_Format(PyExc_TypeError, "a 0-dim tensor cannot be iterated over");
}

/* ---- The type ---- */

static PyGetSetDef attributes[] = {
    {"dtype", get_dtype, NULL, "The type of the elements.", NULL},
    {"device", get_device, NULL, "Where the elements are: 'cpu'.", NULL},
    {"ndim", get_ndim, NULL, "The number of dimensions.", NULL},
    {"shape", get_shape, NULL, "The length of each dimension.", NULL},
    {"size", get_size, NULL, "The number of elements.", NULL},
    {"storage", get_storage, NULL, "The memory, which views share.", NULL},
    {"strides", get_strides, NULL, "The bytes between neighbours along each dimension.", NULL},
    {"offset", get_offset, NULL, "The bytes from the storage's start to the first element.", NULL},
    {"readonly", get_readonly, NULL, "Whether writing through this view is refused.", NULL},
    {"T", get_transpose, NULL, "A view of the transposed matrix.", NULL},
    {"mT", get_matrix_transpose, NULL, "A view with the last two dimensions swapped.", NULL},
    {0},
};

static PyMethodDef methods[] = {
    {"from_storage", AS_METHOD(from_storage), FAST_KEYWORDS | METH_STATIC,
     "from_storage(storage, dtype, shape, strides=None, offset=0)\n--\n\n"
     "A view of a storage. Strides and offset are in bytes; the default is C order."},
    {"item", tensor_item, METH_NOARGS, "item($self, /)\n--\n\nThe one element, as a number."},
    {"tolist", tensor_tolist, METH_NOARGS,
     "tolist($self, /)\n--\n\nThe elements, as nested lists of numbers."},
    {"__complex__", tensor_complex, METH_NOARGS, NULL},
    {"__array__", AS_METHOD(tensor_array_method), FAST_KEYWORDS,
     "__array__($self, /, dtype=None, *, copy=None)\n--\n\nA NumPy array on the same memory."},
    {"__dlpack__", AS_METHOD(tensor_dlpack), FAST_KEYWORDS,
     "__dlpack__($self, /, *, stream=None, max_version=None, dl_device=None, copy=None)\n--\n\n"
     "A DLPack capsule, which is versioned if max_version is at least (1, 0)."},
    {"__dlpack_device__", tensor_dlpack_device, METH_NOARGS,
     "__dlpack_device__($self, /)\n--\n\nDLPack's type and number of the device."},
    {0},
};

static PyMemberDef members[] = {
    {"__weaklistoffset__", T_PYSSIZET, offsetof(Tensor, weak_references), READONLY, NULL},
    {0},
};

static const PyType_Slot own_slots[] = {
    {Py_tp_doc, "An array of numbers: a strided view of a Storage."},
    {Py_tp_new, tensor_new},
    {Py_tp_dealloc, tensor_dealloc},
    {Py_tp_hash, PyObject_HashNotImplemented},
    {Py_tp_iter, tensor_iterate},
    {Py_tp_getset, attributes},
    {Py_tp_methods, methods},
    {Py_tp_members, members},
    {Py_nb_bool, tensor_bool},
    {Py_nb_int, tensor_int},
    {Py_nb_float, tensor_float},
    {Py_nb_index, tensor_index},
    {Py_sq_length, tensor_length},
    {Py_sq_item, tensor_row},
    {Py_mp_subscript, tensor_get_item},
    {Py_mp_ass_subscript, tensor_set_item},
    {Py_bf_getbuffer, tensor_get_buffer},
};

bool add_tensor(PyObject *module) {
    PyType_Slot slots[COUNT_OF(own_slots) + MAX_OPERATOR_SLOTS];
    memcpy(slots, own_slots, sizeof own_slots);
    list_operator_slots(slots + COUNT_OF(own_slots));
    PyType_Spec spec = {"opsmith.Tensor", sizeof(Tensor), 0, Py_TPFLAGS_DEFAULT, slots};
    return (TensorType = add_type(module, &spec)) != NULL;
}
