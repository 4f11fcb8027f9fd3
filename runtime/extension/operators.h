/* Tensor's operators. */
#ifndef OPSMITH_EXTENSION_OPERATORS_H
#define OPSMITH_EXTENSION_OPERATORS_H

#include "base.h"

#define MAX_OPERATOR_SLOTS 40
extern PyMethodDef operator_functions[];
/* Fills in Tensor's slots for operators, and ends them with a zero. */
void list_operator_slots(PyType_Slot slots[MAX_OPERATOR_SLOTS]);

#endif
