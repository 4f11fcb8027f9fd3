/* DLPack capsules, old and versioned, in both directions. */
#include "dlpack.h"

#include "../c/dlpack_structs.h"
#include "arguments.h"
#include "errors.h"
#include "host.h"
#include "tensor.h"

/* A consumer renames the capsule when it takes over the duty of calling the deleter. */
#define VERSIONED "dltensor_versioned"
#define LEGACY "dltensor"

static void delete_if_unused(PyObject *capsule) {
    if (PyCapsule_IsValid(capsule, VERSIONED)) {
        struct DLManagedTensorVersioned *managed = PyCapsule_GetPointer(capsule, VERSIONED);
        managed->deleter(managed);
    } else if (PyCapsule_IsValid(capsule, LEGACY)) {
        struct DLManagedTensor *managed = PyCapsule_GetPointer(capsule, LEGACY);
        managed->deleter(managed);
    }
}

static PyObject *versioned_capsule(const opsmith_tensor *tensor, bool is_copy) {
    struct DLManagedTensorVersioned *managed;
    if (!succeeded(opsmith_tensor_to_dlpack(tensor, &managed))) return NULL;
    if (is_copy) managed->flags |= OPSMITH_DLPACK_IS_COPIED;
    PyObject *capsule = PyCapsule_New(managed, VERSIONED, delete_if_unused);
    if (!capsule) managed->deleter(managed);
    return capsule;
}

static PyObject *legacy_capsule(const opsmith_tensor *tensor) {
    struct DLManagedTensor *managed;
    if (!succeeded(opsmith_tensor_to_legacy_dlpack(tensor, &managed))) return NULL;
    PyObject *capsule = PyCapsule_New(managed, LEGACY, delete_if_unused);
    if (!capsule) managed->deleter(managed);
    return capsule;
}

/* None leaves the pair as it is. */
static bool read_pair(PyObject *object, const char *what, int64_t pair[2]) {
    if (!is_given(object)) return true;
    if (!PyTuple_Check(object) || PyTuple_GET_SIZE(object) != 2) {
        return refuse(PyExc_TypeError, "%s must be a tuple of two integers, not %R", what, object);
    }
    return read_integer(PyTuple_GET_ITEM(object, 0), &pair[0]) &&
           read_integer(PyTuple_GET_ITEM(object, 1), &pair[1]);
}

/* DLPack counts strides in elements, which a field of packed records can't. */
static bool has_whole_strides(const opsmith_array *array) {
    for (int32_t axis = 0; axis < array->ndim; axis++) {
        const bool is_odd = array->strides[axis] % opsmith_facts(array->dtype)->itemsize != 0;
        if (is_odd && array->shape[axis] > 1) return false;
    }
    return true;
}

PyObject *tensor_dlpack(PyObject *self, PyObject *const *args, Py_ssize_t count,
                        PyObject *keywords) {
    SIGNATURE("__dlpack__", 0, 0, 0, "stream", "max_version", "dl_device", "copy");
    PyObject *slots[4];
    int64_t version[2] = {0, 0}, device[2] = {OPSMITH_DEVICE_CPU, 0};
    CopyRule copy;
    if (!bind_arguments(&signature, args, count, keywords, slots) ||
        !read_pair(slots[1], "max_version", version) || !read_pair(slots[2], "dl_device", device) ||
        !read_copy_rule(slots[3], &copy)) {
        return NULL;
    }
    if (is_given(slots[0])) {
        return PyErr_Format(PyExc_ValueError, "the CPU has no streams, but got %R", slots[0]);
    }
    if (device[0] != OPSMITH_DEVICE_CPU || device[1] != 0) {
        return PyErr_Format(PyExc_BufferError, "cannot export to the device %R", slots[2]);
    }
    const opsmith_array *array = array_of(self);
    const bool is_copy =
        copy == COPY_ALWAYS || (copy == COPY_IF_NEEDED && !has_whole_strides(array));
    PyObject *source = is_copy ? copy_of(array, array->dtype, false) : Py_NewRef(self);
    if (!source) return NULL;
    PyObject *capsule = version[0] >= OPSMITH_DLPACK_MAJOR
                            ? versioned_capsule(tensor_of(source), is_copy)
                            : legacy_capsule(tensor_of(source));
    Py_DECREF(source);
    return capsule;
}

PyObject *tensor_dlpack_device(PyObject *Py_UNUSED(self), PyObject *Py_UNUSED(unused)) {
    return Py_BuildValue("ii", OPSMITH_DEVICE_CPU, 0);
}

static PyObject *consume(PyObject *capsule) {
    opsmith_tensor *tensor;
    if (PyCapsule_IsValid(capsule, VERSIONED)) {
        void *managed = PyCapsule_GetPointer(capsule, VERSIONED);
        if (!succeeded(opsmith_tensor_from_dlpack(managed, &tensor))) return NULL;
        PyCapsule_SetName(capsule, "used_" VERSIONED);
    } else if (PyCapsule_IsValid(capsule, LEGACY)) {
        void *managed = PyCapsule_GetPointer(capsule, LEGACY);
        if (!succeeded(opsmith_tensor_from_legacy_dlpack(managed, &tensor))) return NULL;
        PyCapsule_SetName(capsule, "used_" LEGACY);
    } else {
        return PyErr_Format(PyExc_BufferError, "%R is not an unused DLPack capsule", capsule);
    }
    return tensor_object(tensor);
}

/* Only what differs from the defaults, since not every producer knows every keyword. */
static PyObject *request_keywords(bool to_cpu, CopyRule copy) {
    PyObject *keywords =
        to_cpu ? Py_BuildValue("{s(ii)s(ii)}", "max_version", OPSMITH_DLPACK_MAJOR,
                               OPSMITH_DLPACK_MINOR, "dl_device", OPSMITH_DEVICE_CPU, 0)
               : Py_BuildValue("{s(ii)}", "max_version", OPSMITH_DLPACK_MAJOR,
                               OPSMITH_DLPACK_MINOR);
    if (keywords && copy == COPY_NEVER && PyDict_SetItemString(keywords, "copy", Py_False) < 0) {
        Py_CLEAR(keywords);
    }
    return keywords;
}

/* A torch tensor is first checked for a tracer, which would not see what we do with it. torch may
 * also put off a negation, and would then export the elements with the wrong sign. */
static PyObject *resolve_torch(PyObject *source, CopyRule copy) {
    static Shared hook;
    if (!PyObject_HasAttrString(source, "resolve_neg")) return Py_NewRef(source);
    if (!imported_once(&hook, "opsmith.runtime.interop.dispatch", "resolve_torch")) return NULL;
    return PyObject_CallFunctionObjArgs(hook, source, copy == COPY_NEVER ? Py_False : Py_True, NULL);
}

static PyObject *export_method(PyObject *source, CopyRule copy) {
    PyObject *resolved = resolve_torch(source, copy);
    if (resolved) Py_SETREF(resolved, PyObject_GetAttrString(resolved, "__dlpack__"));
    return resolved;
}

static PyObject *request_capsule(PyObject *source, bool to_cpu, CopyRule copy) {
    PyObject *method = export_method(source, copy);
    PyObject *keywords = method ? request_keywords(to_cpu, copy) : NULL;
    PyObject *capsule = keywords ? PyObject_VectorcallDict(method, NULL, 0, keywords) : NULL;
    if (keywords && !capsule && PyErr_ExceptionMatches(PyExc_TypeError)) {
        PyErr_Clear(); /* a producer from before versioned capsules */
        capsule = PyObject_CallNoArgs(method);
    }
    Py_XDECREF(keywords);
    Py_XDECREF(method);
    return capsule;
}

PyObject *import_dlpack(PyObject *source, bool to_cpu, CopyRule copy) {
    PyObject *capsule =
        PyCapsule_CheckExact(source) ? Py_NewRef(source) : request_capsule(source, to_cpu, copy);
    if (!capsule) return NULL;
    PyObject *tensor = consume(capsule);
    /* A producer's destructor may run Python code, which must not see our exception. */
    PyObject *type, *exception, *traceback;
    PyErr_Fetch(&type, &exception, &traceback);
    Py_DECREF(capsule);
    PyErr_Restore(type, exception, traceback);
    if (tensor && copy == COPY_ALWAYS) {
        Py_SETREF(tensor, copy_of(array_of(tensor), array_of(tensor)->dtype, false));
    }
    return tensor;
}
