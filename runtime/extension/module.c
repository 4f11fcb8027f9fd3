/* The module itself, the settings of the process, and addresses for cffi. */
#define OPSMITH_IMPORTS_NUMPY
#include "base.h"

#include "arguments.h"
#include "dtype.h"
#include "errors.h"
#include "indexing.h"
#include "natives.h"
#include "numpy_api.h"
#include "op_type.h"
#include "operators.h"
#include "opsmith/bridge.h"
#include "opsmith/cpu.h"
#include "storage.h"
#include "tensor.h"
#include "tensor_type.h"
#include "ufunc.h"
#include "xla.h"

static PyObject *set_num_threads(PyObject *Py_UNUSED(module), PyObject *number) {
    int64_t count;
    if (!read_integer(number, &count) || !succeeded(opsmith_set_num_threads(count))) {
        return raise_in("set_num_threads");
    }
    Py_RETURN_NONE;
}

static PyObject *get_num_threads(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused)) {
    return PyLong_FromLong(opsmith_get_num_threads());
}

static PyObject *cpu_target(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused)) {
    return PyUnicode_FromString(opsmith_target_name(opsmith_cpu_target()));
}

static PyObject *runtime_address(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused)) {
    return PyLong_FromSize_t((uintptr_t)&opsmith_runtime_bridge);
}

static PyObject *derivatives_address(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused)) {
    return PyLong_FromSize_t((uintptr_t)&opsmith_runtime_derivative_bridge);
}

static PyObject *tensor_address(PyObject *Py_UNUSED(module), PyObject *tensor) {
    if (is_tensor(tensor)) return PyLong_FromVoidPtr(tensor_of(tensor));
    return PyErr_Format(PyExc_TypeError, "expected a Tensor, not %s", Py_TYPE(tensor)->tp_name);
}

static PyObject *adopt_tensor(PyObject *Py_UNUSED(module), PyObject *address) {
    opsmith_tensor *tensor = PyLong_AsVoidPtr(address);
    return PyErr_Occurred() ? NULL : tensor_object(tensor);
}

static bool check_cpu_setting(void) {
    const char *setting = getenv("OPSMITH_CPU");
    if (!setting || !*setting || opsmith_target_named(setting) != OPSMITH_TARGET_COUNT) return true;
    return refuse(PyExc_ValueError,
                  "OPSMITH_CPU is '%s'; it must be baseline, avx2, avx512 or neon", setting);
}

static PyMethodDef functions[] = {
    {"set_num_threads", set_num_threads, METH_O,
     "set_num_threads($module, n, /)\n--\n\n"
     "Set how many threads an op may use. No result depends on it."},
    {"get_num_threads", get_num_threads, METH_NOARGS,
     "get_num_threads($module, /)\n--\n\nHow many threads an op may use."},
    {"cpu_target", cpu_target, METH_NOARGS,
     "cpu_target($module, /)\n--\n\n"
     "The instruction set whose kernels run: 'baseline', 'avx2', 'avx512' or 'neon'."},
    {"runtime_address", runtime_address, METH_NOARGS, NULL},
    {"derivatives_address", derivatives_address, METH_NOARGS, NULL},
    {"tensor_address", tensor_address, METH_O, NULL},
    {"adopt_tensor", adopt_tensor, METH_O, NULL},
    {0},
};

static PyModuleDef definition = {
    PyModuleDef_HEAD_INIT,
    .m_name = "opsmith.runtime._core",
    .m_doc = "Dtypes, storages, tensors, and the object that calls an op's kernels.",
    .m_size = -1,
    .m_methods = functions,
};

PyMODINIT_FUNC PyInit__core(void) {
    if (PyArray_ImportNumPyAPI() < 0 || PyUFunc_ImportUFuncAPI() < 0) return NULL;
    if (!check_cpu_setting()) return NULL;
    PyObject *module = PyModule_Create(&definition);
    if (!module) return NULL;
#ifdef Py_GIL_DISABLED
    PyUnstable_Module_SetGIL(module, Py_MOD_GIL_NOT_USED);
#endif
    const bool ready = add_dtypes(module) && add_storages(module) && add_tensor(module) &&
                       add_op(module) && PyModule_AddFunctions(module, native_functions) == 0 &&
                       PyModule_AddFunctions(module, indexing_functions) == 0 &&
                       PyModule_AddFunctions(module, ufunc_functions) == 0 &&
                       PyModule_AddFunctions(module, xla_functions) == 0 &&
                       PyModule_AddFunctions(module, operator_functions) == 0;
    if (!ready) Py_CLEAR(module);
    return module;
}
