/* Tensor's operators and methods. Each calls whatever the generated bindings have bound to it. */
#include "operators.h"

#include "assign.h"
#include "convert.h"
#include "dtype.h"
#include "numbers.h"
#include "op.h"
#include "tensor.h"

/* X(name of the slot, symbol) */
#define FOR_EACH_ARITHMETIC(X)                                                                     \
    X(add, "+") X(subtract, "-") X(multiply, "*") X(true_divide, "/") X(floor_divide, "//")        \
    X(remainder, "%") X(matrix_multiply, "@") X(and, "&") X(or, "|") X(xor, "^") X(lshift, "<<")   \
    X(rshift, ">>")
#define FOR_EACH_UNARY(X) X(negative, "-") X(positive, "+") X(invert, "~") X(absolute, "abs")

#define ENUMERATE(name, symbol) OPERATOR_##name,
#define SPELL(name, symbol) symbol,

/* The comparisons come first, at Python's own numbers for them. */
typedef enum Operator {
    OPERATOR_power = Py_GE + 1,
    FOR_EACH_ARITHMETIC(ENUMERATE) FOR_EACH_UNARY(ENUMERATE) OPERATOR_COUNT,
    FIRST_UNARY = OPERATOR_negative,
} Operator;

static const char *const symbols[OPERATOR_COUNT] = {
    "<", "<=", "==", "!=", ">", ">=", "**", FOR_EACH_ARITHMETIC(SPELL) FOR_EACH_UNARY(SPELL)};

static PyObject *bound[OPERATOR_COUNT];
static PyObject *out_keyword; /* ("out",) */

/* Who computes an operator, which the operand beside the tensor decides. */
typedef enum Route { ROUTE_ERROR, ROUTE_OP, ROUTE_NUMPY, ROUTE_OTHER_OPERAND } Route;

static bool is_numeric_operand(PyObject *object) {
    if (is_tensor(object) || is_number(object) || is_list(object)) return true;
    if (PyArray_CheckExact(object)) {
        return match_numpy_dtype(PyArray_DESCR((PyArrayObject *)object)) != NO_DTYPE;
    }
    if (!PyObject_TypeCheck(object, &PyGenericArrType_Type)) return false;
    PyArray_Descr *descr = PyArray_DescrFromScalar(object);
    const bool is_numeric = descr && match_numpy_dtype(descr) != NO_DTYPE;
    if (!descr) PyErr_Clear();
    Py_XDECREF(descr);
    return is_numeric;
}

static bool is_other_array(PyObject *object) {
    PyObject *type = (PyObject *)Py_TYPE(object);
    return PyObject_HasAttrString(type, "__array__") ||
           PyObject_HasAttrString(type, "__dlpack__") ||
           PyObject_HasAttrString(type, "__array_ufunc__");
}

static Route route_for(PyObject *left, PyObject *right) {
    static Shared hook;
    PyObject *other = is_tensor(left) ? right : left;
    if (is_numeric_operand(other)) return ROUTE_OP;
    if (!imported_once(&hook, "opsmith.runtime.interop.operators", "is_for_numpy")) {
        return ROUTE_ERROR;
    }
    PyObject *answer = PyObject_CallOneArg(hook, other);
    if (!answer) return ROUTE_ERROR;
    const bool is_for_numpy = answer == Py_True;
    Py_DECREF(answer);
    return is_for_numpy ? ROUTE_NUMPY : is_other_array(other) ? ROUTE_OP : ROUTE_OTHER_OPERAND;
}

/* Takes any route but ROUTE_OP. */
static PyObject *defer(Route route, const char *symbol, PyObject *left, PyObject *right,
                       bool is_in_place) {
    static Shared hook;
    if (route == ROUTE_ERROR) return NULL;
    if (route != ROUTE_NUMPY) Py_RETURN_NOTIMPLEMENTED;
    if (!imported_once(&hook, "opsmith.runtime.interop.operators", "apply_in_numpy")) return NULL;
    return PyObject_CallFunction(hook, "sOOO", symbol, left, right, is_in_place ? Py_True : Py_False);
}

static PyObject *binary(Operator operator, PyObject *left, PyObject *right) {
    if (!bound[operator]) Py_RETURN_NOTIMPLEMENTED;
    const Route route = route_for(left, right);
    if (route != ROUTE_OP) return defer(route, symbols[operator], left, right, false);
    return PyObject_Vectorcall(bound[operator], (PyObject *[]){left, right}, 2, NULL);
}

static PyObject *in_place(Operator operator, PyObject *self, PyObject *other) {
    if (!bound[operator]) Py_RETURN_NOTIMPLEMENTED;
    const Route route = route_for(self, other);
    if (route != ROUTE_OP) return defer(route, symbols[operator], self, other, true);
    PyObject *function = bound[operator], *args[] = {self, other, self};
    const bool takes_out = Py_IS_TYPE(function, OpType);
    PyObject *result = PyObject_Vectorcall(function, args, 2, takes_out ? out_keyword : NULL);
    const bool stored = result && (result == self || store_result(array_of(self), result));
    Py_XDECREF(result);
    return stored ? Py_NewRef(self) : NULL;
}

static PyObject *unary(Operator operator, PyObject *self) {
    if (bound[operator]) return PyObject_CallOneArg(bound[operator], self);
    return PyErr_Format(PyExc_TypeError, "no op is bound to unary %s", symbols[operator]);
}

#define DEFINE_ARITHMETIC(name, symbol)                                                            \
    static PyObject *slot_##name(PyObject *left, PyObject *right) {                                \
        return binary(OPERATOR_##name, left, right);                                               \
    }                                                                                              \
    static PyObject *slot_inplace_##name(PyObject *self, PyObject *other) {                        \
        return in_place(OPERATOR_##name, self, other);                                             \
    }
#define DEFINE_UNARY(name, symbol)                                                                 \
    static PyObject *slot_##name(PyObject *self) { return unary(OPERATOR_##name, self); }

FOR_EACH_ARITHMETIC(DEFINE_ARITHMETIC)
FOR_EACH_UNARY(DEFINE_UNARY)

static PyObject *slot_power(PyObject *left, PyObject *right, PyObject *modulus) {
    if (modulus != Py_None) Py_RETURN_NOTIMPLEMENTED;
    return binary(OPERATOR_power, left, right);
}

static PyObject *slot_inplace_power(PyObject *self, PyObject *other, PyObject *modulus) {
    if (modulus != Py_None) Py_RETURN_NOTIMPLEMENTED;
    return in_place(OPERATOR_power, self, other);
}

static PyObject *slot_divmod(PyObject *left, PyObject *right) {
    const Route route = route_for(left, right);
    if (route != ROUTE_OP) return defer(route, "divmod", left, right, false);
    PyObject *quotient = slot_floor_divide(left, right);
    if (!quotient || quotient == Py_NotImplemented) return quotient;
    return Py_BuildValue("NN", quotient, slot_remainder(left, right));
}

static PyObject *compare(PyObject *self, PyObject *other, int comparison) {
    return binary((Operator)comparison, self, other);
}

#define SLOT(name, symbol) {Py_nb_##name, slot_##name},
#define INPLACE_SLOT(name, symbol) {Py_nb_inplace_##name, slot_inplace_##name},

void list_operator_slots(PyType_Slot slots[MAX_OPERATOR_SLOTS]) {
    static const PyType_Slot all[MAX_OPERATOR_SLOTS] = {
        {Py_tp_richcompare, compare},
        {Py_nb_power, slot_power},
        {Py_nb_inplace_power, slot_inplace_power},
        {Py_nb_divmod, slot_divmod},
        FOR_EACH_ARITHMETIC(SLOT) FOR_EACH_ARITHMETIC(INPLACE_SLOT) FOR_EACH_UNARY(SLOT)};
    memcpy(slots, all, sizeof all);
}

static PyObject *bind_operator(PyObject *Py_UNUSED(module), PyObject *args) {
    const char *symbol;
    PyObject *function;
    if (!PyArg_ParseTuple(args, "sO:bind_operator", &symbol, &function)) return NULL;
    if (!out_keyword && !(out_keyword = Py_BuildValue("(N)", PyUnicode_InternFromString("out")))) {
        return NULL;
    }
    const bool is_unary = Py_IS_TYPE(function, OpType) && ((Op *)function)->entry->input_count == 1;
    for (int i = is_unary ? FIRST_UNARY : 0; i < (is_unary ? OPERATOR_COUNT : FIRST_UNARY); i++) {
        if (strcmp(symbols[i], symbol)) continue;
        Py_XSETREF(bound[i], Py_NewRef(function));
        Py_RETURN_NONE;
    }
    return PyErr_Format(PyExc_ValueError, "'%s' is not a %s operator", symbol,
                        is_unary ? "unary" : "binary");
}

static PyObject *bind_method(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *name, *function;
    if (!PyArg_ParseTuple(args, "UO:bind_method", &name, &function)) return NULL;
    PyObject *method = PyInstanceMethod_New(function);
    const bool set = method && PyObject_SetAttr((PyObject *)TensorType, name, method) == 0;
    Py_XDECREF(method);
    return set ? Py_NewRef(Py_None) : NULL;
}

PyMethodDef operator_functions[] = {
    {"bind_operator", bind_operator, METH_VARARGS, NULL},
    {"bind_method", bind_method, METH_VARARGS, NULL},
    {0},
};
