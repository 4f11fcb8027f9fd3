/* Runs an op on XLA's buffers, in place and on XLA's thread.
 *
 * interop/jax_ffi.py writes the call's two attributes. `op` is a target's key. `recipe` is int64s:
 *
 *     keepdims, dtype or -1, the number of axes or -1, the axes
 *     a source and a view, for each input, each parameter and each result
 *
 * A source is the position of a buffer, or ABSENT, or FIRST_NUMBER - k for number k. The numbers
 * are an array of opsmith_scalar in the last argument. A view is WHOLE, or else a number of
 * dimensions, a shape, and strides in bytes. A view of what is absent holds zeros. */
#include "xla_handler.h"

#include <string.h>

#include "../c/allocator.h"
#include "../c/layout.h"

enum { ABSENT = -1, FIRST_NUMBER = -2, WHOLE = -1 };

/* ---- Targets: lists that only grow, so that a call reads them without a lock ---- */

#define BUCKET_COUNT 256

static const XlaTarget *_Atomic buckets[BUCKET_COUNT];

static const XlaTarget *_Atomic *bucket_of(const char *key, size_t length) {
    uint32_t hash = 0;
    for (size_t i = 0; i < length; i++) hash = 31 * hash + (uint8_t)key[i];
    return &buckets[hash % BUCKET_COUNT];
}

void add_xla_target(XlaTarget *target) {
    const XlaTarget *_Atomic *bucket = bucket_of(target->key, target->key_length);
    target->next = atomic_load(bucket);
    while (!atomic_compare_exchange_weak(bucket, &target->next, target)) continue;
}

static const XlaTarget *find_target(const XlaString *key) {
    const XlaTarget *target = atomic_load(bucket_of(key->text, key->length));
    while (target &&
           (target->key_length != key->length || memcmp(target->key, key->text, key->length))) {
        target = target->next;
    }
    return target;
}

/* ---- Reading the recipe. A saved program may be of another version, so all is checked ---- */

typedef struct Reader {
    const XlaFrame *frame;
    const int64_t *next, *end;
} Reader;

typedef struct Operand {
    opsmith_argument argument;
    opsmith_array array;
    int64_t strides[OPSMITH_MAX_DIMS];
    _Alignas(16) char element[16]; /* a number that is viewed as an array */
} Operand;

static const int64_t *take(Reader *reader, int64_t count) {
    if (count < 0 || count > reader->end - reader->next) return NULL;
    reader->next += count;
    return reader->next - count;
}

static opsmith_dtype our_dtype(int32_t dtype) {
#define MATCH(ours, theirs, number) case XLA_##theirs: return OPSMITH_##ours;
    switch (dtype) {
        FOR_EACH_XLA_DTYPE(MATCH)
    default: return OPSMITH_DTYPE_COUNT;
    }
}

static bool read_buffer(const XlaBuffers *buffers, int64_t position, Operand *operand,
                        int64_t *nbytes) {
    if (position < 0 || position >= buffers->count || buffers->kinds[position] != XLA_BUFFER) {
        return false;
    }
    const XlaBuffer *buffer = buffers->items[position];
    if (buffer->head.nbytes < sizeof *buffer || buffer->ndim > OPSMITH_MAX_DIMS) return false;
    opsmith_array *array = &operand->array;
    *array = (opsmith_array){.data = buffer->data ? buffer->data : operand->element,
                             .shape = buffer->ndim ? buffer->shape : opsmith_zero_strides,
                             .strides = operand->strides,
                             .ndim = (int32_t)buffer->ndim,
                             .dtype = our_dtype(buffer->dtype)};
    if (opsmith_check_shape(array->dtype, array->ndim, array->shape, nbytes)) return false;
    opsmith_contiguous_strides(array->dtype, array->ndim, array->shape, operand->strides);
    return true;
}

static bool read_number(const XlaBuffers *arguments, int64_t position, Operand *operand) {
    opsmith_scalar *scalar = &operand->argument.scalar;
    int64_t nbytes;
    if (!read_buffer(arguments, arguments->count - 1, operand, &nbytes) ||
        position >= nbytes / (int64_t)sizeof *scalar) {
        return false;
    }
    memcpy(scalar, (const char *)operand->array.data + (size_t)position * sizeof *scalar,
           sizeof *scalar);
    return (unsigned)scalar->kind <= OPSMITH_SCALAR_COMPLEX;
}

/* The view must stay within the array's `nbytes`. */
static bool read_view(Reader *reader, int64_t ndim, opsmith_array *array, int64_t nbytes) {
    if (ndim > OPSMITH_MAX_DIMS) return false;
    array->ndim = (int32_t)ndim;
    array->shape = take(reader, ndim);
    array->strides = take(reader, ndim);
    int64_t size, low, high;
    return array->shape && array->strides &&
           !opsmith_check_shape(array->dtype, array->ndim, array->shape, &size) &&
           (!size || (opsmith_extent(array, &low, &high) && low >= 0 && high <= nbytes));
}

/* A number that has a view becomes an element of `dtype`. */
static bool read_operand(Reader *reader, const XlaBuffers *buffers, opsmith_dtype dtype,
                         Operand *operand) {
    const int64_t *head = take(reader, 2);
    if (!head) return false;
    const int64_t source = head[0], view = head[1];
    opsmith_argument *argument = &operand->argument;
    *argument = (opsmith_argument){OPSMITH_ARGUMENT_ARRAY, &operand->array, opsmith_scalar_int(0)};
    int64_t nbytes = opsmith_itemsize(dtype);
    if (source > ABSENT) {
        if (!read_buffer(buffers, source, operand, &nbytes)) return false;
        return view == WHOLE || read_view(reader, view, &operand->array, nbytes);
    }
    const XlaBuffers *arguments = &reader->frame->arguments;
    if (source != ABSENT && !read_number(arguments, FIRST_NUMBER - source, operand)) return false;
    if (view == WHOLE) {
        argument->kind = source == ABSENT ? OPSMITH_ARGUMENT_OMITTED : OPSMITH_ARGUMENT_SCALAR;
        return true;
    }
    operand->array = (opsmith_array){.data = operand->element, .dtype = dtype};
    return !opsmith_scalar_store(&argument->scalar, dtype, operand->element) &&
           read_view(reader, view, &operand->array, nbytes);
}

static bool read_options(Reader *reader, opsmith_options *options) {
    const int64_t *head = take(reader, 3);
    if (!head || head[1] >= OPSMITH_DTYPE_COUNT || head[2] > OPSMITH_MAX_DIMS) return false;
    options->keepdims = head[0];
    options->has_dtype = head[1] >= 0;
    options->dtype = options->has_dtype ? (opsmith_dtype)head[1] : OPSMITH_DTYPE_COUNT;
    if (head[2] < 0) return true;
    options->axis_count = (int32_t)head[2];
    if (!(options->axes = take(reader, head[2]))) return false;
    options->axis_kind = head[2] == 1 ? OPSMITH_AXIS_SINGLE : OPSMITH_AXIS_TUPLE;
    options->axis = head[2] == 1 ? options->axes[0] : 0;
    return true;
}

static opsmith_status refuse_recipe(const opsmith_op *op) {
    return opsmith_fail(OPSMITH_VALUE_ERROR,
                        "%s: the program was made for another version of this op or of opsmith",
                        op->name);
}

static opsmith_status read_parameter(Reader *reader, const opsmith_op *op, int32_t index,
                                     opsmith_value *value) {
    const opsmith_parameter *parameter = &op->parameters[index];
    Operand given;
    if (!read_operand(reader, &reader->frame->arguments, parameter->dtype, &given)) {
        return refuse_recipe(op);
    }
    *value = parameter->fallback_value;
    if (given.argument.kind == OPSMITH_ARGUMENT_OMITTED) {
        return parameter->required ? refuse_recipe(op) : OPSMITH_OK;
    }
    opsmith_scalar scalar = given.argument.scalar;
    if (given.argument.kind == OPSMITH_ARGUMENT_ARRAY) {
        if (given.array.ndim) return refuse_recipe(op);
        scalar = opsmith_scalar_load(given.array.dtype, given.array.data);
    }
    /* Storing checks the range. An integer is then passed in 64 bits. */
    const opsmith_status status = opsmith_scalar_store(&scalar, parameter->dtype, given.element);
    if (status) return opsmith_fail_in(opsmith_fail_in(status, parameter->name), op->name);
    scalar = opsmith_scalar_load(parameter->dtype, given.element);
    if (parameter->dtype == OPSMITH_FLOAT64) value->real = scalar.real;
    else value->integer = scalar.integer;
    return OPSMITH_OK;
}

/* ---- The call ---- */

static opsmith_status run(const XlaTarget *target, Reader *reader) {
    const opsmith_op *op = target->summed.op;
    const uint8_t *dtypes = op->kernels[target->summed.kernel].operands;
    Operand operands[op->input_count + op->result_count];
    opsmith_argument inputs[OPSMITH_MAX_OPERANDS];
    opsmith_value parameters[OPSMITH_MAX_PARAMETERS];
    const opsmith_array *outs[OPSMITH_MAX_OPERANDS];
    opsmith_options options = {.parameters = parameters};
    if (!read_options(reader, &options)) return refuse_recipe(op);
    for (int32_t k = 0; k < op->input_count; k++) {
        if (!read_operand(reader, &reader->frame->arguments, dtypes[k], &operands[k])) {
            return refuse_recipe(op);
        }
        operands[k].array.readonly = true;
        inputs[k] = operands[k].argument;
    }
    for (int32_t i = 0; i < op->parameter_count; i++) {
        const opsmith_status status = read_parameter(reader, op, i, &parameters[i]);
        if (status) return status;
    }
    for (int32_t i = 0, k = op->input_count; i < op->result_count; i++, k++) {
        if (!read_operand(reader, &reader->frame->results, dtypes[k], &operands[k])) {
            return refuse_recipe(op);
        }
        outs[i] = operands[k].argument.kind == OPSMITH_ARGUMENT_ARRAY ? &operands[k].array : NULL;
        if (!outs[i] && !target->is_derivative) return refuse_recipe(op);
        if (!outs[i]) continue;
        /* XLA maps a large result anew for each call. Small pages cost more than a kernel. */
        const int64_t nbytes = opsmith_array_size(outs[i]) * opsmith_itemsize(outs[i]->dtype);
        opsmith_advise_huge_pages(outs[i]->data, (size_t)nbytes);
    }
    if (reader->next != reader->end) return refuse_recipe(op);
    if (target->is_derivative) {
        return opsmith_apply_summed(NULL, &target->summed, inputs, parameters, outs);
    }
    opsmith_host host = {.outs_are_new = true};
    const opsmith_status status = opsmith_host_apply(&host, op, inputs, &options, outs);
    return status == OPSMITH_NOT_COMPILED ? refuse_recipe(op) : status;
}

/* XLA's threads take subnormal numbers for zero. Kernels are written for IEEE arithmetic, and the
 * pool's threads copy the caller's mode. <fenv.h> can't name this flag. */
#if defined(__x86_64__)
#define FLUSHING_BITS UINT64_C(0x8040)
static uint64_t float_mode(void) { return __builtin_ia32_stmxcsr(); }
static void set_float_mode(uint64_t mode) { __builtin_ia32_ldmxcsr((uint32_t)mode); }
#elif defined(__aarch64__)
#define FLUSHING_BITS UINT64_C(0x1080000)
static uint64_t float_mode(void) {
    uint64_t mode;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
}
static void set_float_mode(uint64_t mode) {
    __asm__ volatile("msr fpcr, %0" ::"r"(mode) : "memory");
}
#else
#define FLUSHING_BITS UINT64_C(0)
static uint64_t float_mode(void) { return 0; }
static void set_float_mode(uint64_t mode) { (void)mode; }
#endif

static void *error(const XlaFrame *frame, int32_t code, const char *message) {
    XlaErrorRequest request = {{sizeof request, NULL}, message, code};
    return frame->api->new_error(&request);
}

static void *error_of(const XlaFrame *frame, opsmith_status status) {
    const int32_t code = status == OPSMITH_MEMORY_ERROR  ? XLA_RESOURCE_EXHAUSTED
                         : status == OPSMITH_INDEX_ERROR ? XLA_OUT_OF_RANGE
                                                         : XLA_INVALID_ARGUMENT;
    return error(frame, code, opsmith_last_error());
}

static void *refuse_version(const XlaFrame *frame) {
    opsmith_fail(OPSMITH_VALUE_ERROR, "opsmith can't use version %d.%d of XLA's FFI",
                 frame->api->version.major, frame->api->version.minor);
    return error(frame, XLA_FAILED_PRECONDITION, opsmith_last_error());
}

/* XLA asks this when the handler is registered. It refuses a version that is newer than its own. */
static void *describe(const XlaFrame *frame, const XlaMetadataRequest *request) {
    if (request->base.nbytes < sizeof *request ||
        request->metadata->nbytes < offsetof(XlaMetadata, traits) + sizeof(uint32_t)) {
        return refuse_version(frame);
    }
    const int32_t minor = (int32_t)opsmith_least(frame->api->version.minor, XLA_NEWEST_MINOR);
    request->metadata->version = (XlaVersion){{sizeof(XlaVersion), NULL}, XLA_MAJOR, minor};
    request->metadata->traits = 0;
    return NULL;
}

void *handle_xla_call(XlaFrame *frame) {
    if (frame->api->version.major != XLA_MAJOR || frame->head.nbytes < sizeof *frame) {
        return refuse_version(frame);
    }
    const XlaExtension *extension = frame->head.extension;
    if (extension && extension->kind == XLA_ASKS_METADATA) {
        return describe(frame, (const XlaMetadataRequest *)extension);
    }
    const XlaAttributes *attributes = &frame->attributes;
    if (frame->arguments.head.nbytes != sizeof(XlaBuffers) ||
        frame->results.head.nbytes != sizeof(XlaBuffers) ||
        attributes->head.nbytes < sizeof *attributes) {
        return refuse_version(frame);
    }
    if (attributes->count != 2 || attributes->kinds[0] != XLA_STRING_ATTRIBUTE ||
        attributes->kinds[1] != XLA_ARRAY_ATTRIBUTE ||
        ((const XlaArray *)attributes->items[1])->dtype != XLA_S64) {
        return error(frame, XLA_INVALID_ARGUMENT, "opsmith: the call needs an op and a recipe");
    }
    const XlaString *key = attributes->items[0];
    const XlaTarget *target = find_target(key);
    if (!target) {
        opsmith_fail(OPSMITH_VALUE_ERROR,
                     "the program needs the op %.*s, which JAX has not compiled in this process; "
                     "first call it, or that derivative, on JAX arrays of that dtype",
                     (int)opsmith_least((int64_t)key->length, 1024), key->text);
        return error(frame, XLA_NOT_FOUND, opsmith_last_error());
    }
    const XlaArray *recipe = attributes->items[1];
    Reader reader = {frame, recipe->data, (const int64_t *)recipe->data + recipe->count};
    const uint64_t mode = float_mode();
    set_float_mode(mode & ~FLUSHING_BITS);
    const opsmith_status status = run(target, &reader);
    set_float_mode(mode);
    return status ? error_of(frame, status) : NULL;
}
