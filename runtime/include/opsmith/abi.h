/* The table through which a generated library describes its ops to the runtime.
 *
 * A library is plain C and doesn't link to the runtime, so these structs are all that the two
 * share. Changing a layout means a new OPSMITH_TABLE_VERSION. Fields and enum values are only
 * appended, so that the runtime also runs the libraries of earlier versions. */
#ifndef OPSMITH_ABI_H
#define OPSMITH_ABI_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "opsmith/dtypes.h"

#define OPSMITH_TABLE_VERSION 2
#define OPSMITH_MAX_DIMS 64
#define OPSMITH_MAX_OPERANDS 64   /* inputs and results together */
#define OPSMITH_MAX_PARAMETERS 32
#define OPSMITH_MAX_SIZES 64
#define OPSMITH_MAX_CORE_DIMS 8
/* Kernels prove their indices in range on the assumption that no size is larger. */
#define OPSMITH_MAX_ROW_LENGTH (INT64_C(1) << 48)

typedef enum opsmith_status {
    OPSMITH_OK,
    OPSMITH_VALUE_ERROR,
    OPSMITH_TYPE_ERROR,
    OPSMITH_INDEX_ERROR,
    OPSMITH_OVERFLOW_ERROR,
    OPSMITH_MEMORY_ERROR,
    OPSMITH_AXIS_ERROR,
    OPSMITH_BUFFER_ERROR,
    OPSMITH_INTERRUPTED, /* only in a call from Python, whose signal handler has raised */
    OPSMITH_NOT_COMPILED, /* likewise: the op is a Python function, and lacks this dtype so far */
} opsmith_status;

typedef enum opsmith_target {
    OPSMITH_TARGET_BASELINE,
    OPSMITH_TARGET_AVX2,   /* with FMA and F16C */
    OPSMITH_TARGET_AVX512, /* F, BW, DQ and VL */
    OPSMITH_TARGET_NEON,
    OPSMITH_TARGET_COUNT,
} opsmith_target;

/* A parameter's value. Bools are integers, 0 or 1. */
typedef union opsmith_value {
    int64_t integer;
    double real;
} opsmith_value;

/* Why a kernel failed. Both strings are static. `message` may be a user's text, so it is never a
 * format; `detail`, if not NULL, is a printf format for the two values, to follow after ": ". */
typedef struct opsmith_failure {
    const char *message;
    const char *detail;
    long long values[2];
} opsmith_failure;

typedef void (*opsmith_task)(void *context, int64_t index);

/* The runtime's record of whether a call has been told to stop. */
typedef struct opsmith_watch opsmith_watch;

/* A streamed row is one that is too long to copy whole. The kernel is given only its first
 * OPSMITH_STREAM_HEAD elements, and fetches the others into a window as it comes to them. */
#define OPSMITH_STREAM_HEAD 4096
#define OPSMITH_STREAM_MARGIN 16

/* Belongs to one thread and one row. The kernel zeroes it first, and frees `block` last. */
typedef struct opsmith_window {
    void *block;
    int64_t capacity, begin, end; /* in elements */
} opsmith_window;

typedef struct opsmith_call opsmith_call;

/* One call of a loop. Operands are the inputs and then the results, aligned and of the kernel's
 * dtypes. The loop writes every element of every result, and allocates its own scratch rows.
 *
 * An elementwise loop does `count` contiguous elements. A result may be exactly an input of the
 * same item size, and overlaps nothing otherwise.
 *
 * A row loop does `count` rows. Each row or matrix is C-contiguous, and operand k moves on by
 * steps[k] bytes, which may be 0 for an input, from one to the next. Results overlap nothing.
 *
 * An `across` loop does `count` rows that lie side by side, as the columns of a matrix do: element
 * i of row j is at data[k] + i * steps[k] + j * itemsize, and an element operand is contiguous
 * over j. Its steps are whole numbers of elements. Results overlap nothing. A row's bits don't
 * depend on `count` or on its place. */
struct opsmith_call {
    int64_t count;
    void *const *data;
    const int64_t *steps;
    const int64_t *sizes;            /* as opsmith_op.sizes, all resolved */
    const opsmith_value *parameters; /* as opsmith_op.parameters */
    uint64_t absent;                 /* bit k: input k is None; its memory is there, as zeros */
    /* What kernels of version 1 call in place of `run_tasks`. */
    void (*run_tasks_v1)(opsmith_task task, void *context, int64_t count);
    opsmith_failure failure;

    /* The rest came with version 2. Any of it may be zero. */

    /* The work that may be done before `should_stop` is asked: see opsmith/poll.h. Any thread may
     * ask. If the answer is yes, the loop returns OPSMITH_INTERRUPTED at once. */
    int64_t budget;
    bool (*should_stop)(opsmith_watch *watch);
    opsmith_watch *watch;
    /* Runs task(context, 0 .. count - 1) on the pool and waits. NULL keeps a long reduction on
     * the calling thread; the bits are the same either way. */
    void (*run_tasks)(opsmith_watch *watch, opsmith_task task, void *context, int64_t count);
    /* Bit k: input k is streamed, and `count` is 1. */
    uint64_t streamed;
    /* Returns an address at which the row's elements from `begin` to `end`, and those within
     * OPSMITH_STREAM_MARGIN of them, have their own indices. NULL when out of memory. Any thread
     * may call it. */
    const void *(*fetch)(const opsmith_call *call, int32_t input, int64_t begin, int64_t end,
                         opsmith_window *window);
    int64_t thread_count; /* that `run_tasks` may use; at least 1 if that is set */
    /* For large scratch. These keep freed blocks, whose pages malloc would fault in again for each
     * call. Any thread may call them. */
    void *(*allocate)(size_t nbytes);
    void (*deallocate)(void *block, size_t nbytes);
};

typedef opsmith_status (*opsmith_loop)(opsmith_call *call);

typedef struct opsmith_loops {
    opsmith_loop loop;
    opsmith_loop across; /* NULL where the op has none */
} opsmith_loops;

typedef struct opsmith_kernel {
    opsmith_dtype dtype;     /* T; OPSMITH_DTYPE_COUNT marks a comparison of int64 with uint64 */
    const uint8_t *operands; /* the opsmith_dtype of each operand */
    float cost;              /* rough nanoseconds per element of the largest operand */
} opsmith_kernel;

typedef enum opsmith_default {
    OPSMITH_REQUIRED,
    OPSMITH_DEFAULT_NONE,
    OPSMITH_DEFAULT_BOOL,
    OPSMITH_DEFAULT_INT,
    OPSMITH_DEFAULT_FLOAT,
} opsmith_default;

typedef enum opsmith_typing {
    OPSMITH_TYPED_T,     /* an input that takes part in the promotion to T, or a result of T */
    OPSMITH_TYPED_OTHER, /* named in `types`: an input takes safe casts only */
    OPSMITH_TYPED_DTYPE, /* an input as OPSMITH_TYPED_T, but first cast to `dtype=` if given */
    OPSMITH_TYPED_TRUTH, /* an input of any dtype, seen as a bool */
    OPSMITH_TYPED_LOWER, /* an input as OPSMITH_TYPED_T, but a scalar below an integer T is None */
    OPSMITH_TYPED_UPPER, /* likewise, for a scalar above it */
} opsmith_typing;

typedef struct opsmith_operand {
    const char *name;
    opsmith_typing typing;
    int32_t ndim;    /* 0 for an element, 1 for a row, 2 for a matrix, and so on */
    int32_t dims[2]; /* positions in opsmith_op.sizes; read them with opsmith_size_position */
    opsmith_default fallback;
    opsmith_value fallback_value;
} opsmith_operand;

typedef struct opsmith_parameter {
    const char *name;
    opsmith_dtype dtype; /* OPSMITH_FLOAT64 is passed as `real`; an integer type or bool, whose
                            range the caller checks, as `integer` */
    bool required;
    opsmith_value fallback_value;
} opsmith_parameter;

#define OPSMITH_SIZE_FROM_INPUT (-1)
#define OPSMITH_SIZE_COMPUTED (-2)

typedef struct opsmith_size {
    const char *name; /* as written: "n", "3" or "n - window + 1" */
    int64_t length;   /* a fixed length, or one of the two marks above */
} opsmith_size;

#define OPSMITH_TILE_ROWS 32
/* Rows become one product only if a matrix that they share has more elements than this. */
#define OPSMITH_TINY_MATRIX 64

typedef enum opsmith_op_flag {
    OPSMITH_HAS_AXIS = 1 << 0,
    OPSMITH_HAS_KEEPDIMS = 1 << 1,
    OPSMITH_AXIS_NONE = 1 << 2,       /* `axis` defaults to None, and may be None or a tuple */
    OPSMITH_HAS_DTYPE = 1 << 3,       /* takes `dtype=`, to which results of T are cast */
    OPSMITH_NEEDS_DTYPE = 1 << 4,     /* `dtype=` has no default */
    OPSMITH_MAY_FAIL = 1 << 5,        /* so a caller's `out` is written only after success */
    OPSMITH_COMPARISON = 1 << 6,      /* depends only on the order of its two inputs */
    OPSMITH_ORDER_FREE = 1 << 7,      /* a reduction that may read its rows in any one order */
    OPSMITH_STREAMS = 1 << 8,         /* has the field `streamable` */
    OPSMITH_ROWS_IN_STEP = 1 << 9,    /* much faster when given OPSMITH_TILE_ROWS rows at once */
    OPSMITH_HIGH_RANKS = 1 << 10,     /* has the field `cores` */
    OPSMITH_UPDATES = 1 << 11,        /* has the fields `update_count` and `updated` */
    OPSMITH_SHARES_LOOPS = 1 << 12,   /* can split one item among threads, by `run_tasks` */
    OPSMITH_SHARES_MATRICES = 1 << 13, /* has the field `matrices` */
} opsmith_op_flag;

typedef struct opsmith_core {
    int8_t dims[OPSMITH_MAX_CORE_DIMS];
} opsmith_core;

typedef struct opsmith_op opsmith_op;

/* A cheaper op to run when one input is a given Python number. It has the same operands and
 * kernel dtypes, and doesn't read that input. */
typedef struct opsmith_shortcut {
    int32_t input;
    double value;
    const opsmith_op *op;
} opsmith_shortcut;

struct opsmith_op {
    const char *name;
    uint32_t flags;
    int32_t input_count, result_count, parameter_count, size_count, kernel_count, shortcut_count;
    int32_t positional_only_count;
    int64_t default_axis;        /* with OPSMITH_HAS_AXIS and without OPSMITH_AXIS_NONE */
    opsmith_dtype default_dtype; /* of `dtype=`; OPSMITH_DTYPE_COUNT for None */
    const opsmith_operand *operands;
    const opsmith_parameter *parameters;
    const opsmith_size *sizes;
    /* Fills in the computed sizes, and refuses sizes that no row could take. May be NULL. */
    opsmith_status (*resolve_sizes)(int64_t *sizes, const opsmith_value *parameters,
                                    opsmith_failure *failure);
    const opsmith_kernel *kernels;                    /* in the order of the dtype table */
    const opsmith_loops *loops[OPSMITH_TARGET_COUNT]; /* one per kernel; NULL if not built */
    const opsmith_shortcut *shortcuts;
    /* One per kernel, with bit k set if its `loop` can take input k as a streamed row. An op of
     * version 1 ends before this field, so it may be read only with OPSMITH_STREAMS. */
    const uint64_t *streamable;
    const opsmith_core *cores; /* one per operand, if any has more dimensions than its own hold */
    /* The last results are these inputs. They come filled, and the loop doesn't read the inputs. */
    int32_t update_count;
    const int32_t *updated;
    /* One per kernel, with bit k set if input k goes into the matrix of a product. Rows that share
     * all of those are done as one matrix product, which adds in another order than a single row
     * does, and can be split among threads by `run_tasks`. */
    const uint64_t *matrices;
};

/* Where the length of operand k's own dimension d is among the op's sizes. */
static inline int32_t opsmith_size_position(const opsmith_op *op, int32_t k, int32_t d) {
    return op->flags & OPSMITH_HIGH_RANKS ? op->cores[k].dims[d] : op->operands[k].dims[d];
}

static inline int32_t opsmith_update_count(const opsmith_op *op) {
    return op->flags & OPSMITH_UPDATES ? op->update_count : 0;
}

/* The results that a caller gets. */
static inline int32_t opsmith_returned_count(const opsmith_op *op) {
    return op->result_count - opsmith_update_count(op);
}

static inline bool opsmith_is_updated(const opsmith_op *op, int32_t input) {
    for (int32_t i = 0; i < opsmith_update_count(op); i++) {
        if (op->updated[i] == input) return true;
    }
    return false;
}

/* A whole copy, also of an op of version 1, which lacks the last fields. */
static inline void opsmith_copy_op(opsmith_op *to, const opsmith_op *from) {
    const uint32_t appended =
        OPSMITH_STREAMS | OPSMITH_HIGH_RANKS | OPSMITH_UPDATES | OPSMITH_SHARES_MATRICES;
    __builtin_memset(to, 0, sizeof *to);
    __builtin_memcpy(to, from, from->flags & appended ? sizeof *to : offsetof(opsmith_op, streamable));
}

/* A library exports one, as `<library>_opsmith_table`. */
typedef struct opsmith_table {
    uint32_t version; /* first in every version */
    const char *name;
    int32_t op_count;
    const opsmith_op *const *ops;
} opsmith_table;

/* Converts `count` contiguous elements. The generated casts.c defines, for each target,
 * `opsmith_casts_<target>[from][to]`. */
typedef void (*opsmith_cast)(int64_t count, const void *from, void *to);

/* Sets those of `count` contiguous, aligned elements whose byte of the mask is not 0, and touches
 * no others. casts.c defines `opsmith_masked_fills_<target>[log2(itemsize)]`; any may be NULL. */
typedef void (*opsmith_masked_fill)(int64_t count, const uint8_t *mask, const void *value,
                                    void *to);

#endif
