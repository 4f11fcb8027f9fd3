/* The function that XLA calls for every op, and the ops that it knows. None of it needs the GIL. */
#ifndef OPSMITH_EXTENSION_XLA_HANDLER_H
#define OPSMITH_EXTENSION_XLA_HANDLER_H

#include "../c/sums.h"
#include "xla_structs.h"

/* A compiled program may be cached or exported, so it names an op by a key and holds no address. */
typedef struct XlaTarget {
    const struct XlaTarget *next;
    opsmith_summed_op summed; /* only `op` counts, unless it is a derivative */
    bool is_derivative;
    size_t key_length;
    char key[];
} XlaTarget;

/* The target must last as long as the process, and its key must be new. */
void add_xla_target(XlaTarget *target);
/* NULL, or an error of XLA's. */
void *handle_xla_call(XlaFrame *frame);

#endif
