/* Writing any array-like value into an array. */
#include "assign.h"

#include "convert.h"
#include "errors.h"
#include "host.h"
#include "numbers.h"
#include "tensor.h"

static bool fill(const opsmith_array *target, PyObject *number) {
    if (target->ndim == 0) return store_number(number, target->dtype, target->data);
    double _Complex element;
    const opsmith_array value = {&element, target->shape, target->strides, 0, target->dtype, true};
    return store_number(number, target->dtype, &element) && copy_elements(target, &value);
}

static bool check_assigned(PyObject *value) {
    static Shared hook;
    if (!imported_once(&hook, "opsmith.runtime.interop.overrides", "check_assigned")) return false;
    PyObject *none = PyObject_CallOneArg(hook, value);
    Py_XDECREF(none);
    return none != NULL;
}

bool assign(const opsmith_array *target, PyObject *value) {
    if (target->readonly) return refuse(PyExc_ValueError, "the tensor assigned to is read-only");
    if (!is_tensor(value) && is_number(value)) return fill(target, value);
    if (!is_plain_operand(value) && !check_assigned(value)) return false;
    Borrowed source;
    if (!borrow(value, target->dtype, &source)) return false;
    const bool copied = copy_elements(target, &source.array);
    Py_XDECREF(source.temporary);
    return copied;
}

bool store_result(const opsmith_array *out, PyObject *result) {
    Borrowed source;
    if (!borrow(result, NO_DTYPE, &source)) return false;
    const bool stored =
        succeeded(opsmith_check_out(out, &source.array)) && copy_elements(out, &source.array);
    Py_XDECREF(source.temporary);
    return stored;
}
