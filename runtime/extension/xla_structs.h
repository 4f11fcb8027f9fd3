/* The memory layout of what XLA passes to a handler of its FFI, as far as ours reads it.
 *
 * Within a major version XLA only appends fields, and each struct starts with its own size.
 * tests/interop/test_jax_processes.py compares all of this with the header that jaxlib ships. */
#ifndef OPSMITH_EXTENSION_XLA_STRUCTS_H
#define OPSMITH_EXTENSION_XLA_STRUCTS_H

#include <stddef.h>
#include <stdint.h>

enum { XLA_MAJOR = 0, XLA_NEWEST_MINOR = 3 };
enum { XLA_ASKS_METADATA = 1 };
enum { XLA_BUFFER = 1 };
enum { XLA_ARRAY_ATTRIBUTE = 1, XLA_STRING_ATTRIBUTE = 4 };
enum {
    XLA_INVALID_ARGUMENT = 3,
    XLA_NOT_FOUND = 5,
    XLA_RESOURCE_EXHAUSTED = 8,
    XLA_FAILED_PRECONDITION = 9,
    XLA_OUT_OF_RANGE = 11,
};

/* X(our name, XLA's name, XLA's number) */
#define FOR_EACH_XLA_DTYPE(X)                                                                      \
    X(BOOL, PRED, 1) X(INT8, S8, 2) X(INT16, S16, 3) X(INT32, S32, 4) X(INT64, S64, 5)             \
    X(UINT8, U8, 6) X(UINT16, U16, 7) X(UINT32, U32, 8) X(UINT64, U64, 9) X(FLOAT16, F16, 10)      \
    X(FLOAT32, F32, 11) X(FLOAT64, F64, 12) X(COMPLEX64, C64, 15) X(BFLOAT16, BF16, 16)            \
    X(COMPLEX128, C128, 18)
#define NUMBER_XLA_DTYPE(ours, theirs, number) XLA_##theirs = number,
enum { FOR_EACH_XLA_DTYPE(NUMBER_XLA_DTYPE) };

typedef struct XlaExtension {
    size_t nbytes;
    int32_t kind;
    struct XlaExtension *next;
} XlaExtension;

typedef struct XlaHead {
    size_t nbytes;
    XlaExtension *extension; /* may be NULL */
} XlaHead;

typedef struct XlaVersion {
    XlaHead head;
    int32_t major, minor;
} XlaVersion;

typedef struct XlaMetadata {
    size_t nbytes;
    XlaVersion version;
    uint32_t traits;
} XlaMetadata;

typedef struct XlaMetadataRequest {
    XlaExtension base;
    XlaMetadata *metadata;
} XlaMetadataRequest;

typedef struct XlaErrorRequest {
    XlaHead head;
    const char *message; /* XLA copies it */
    int32_t code;
} XlaErrorRequest;

typedef struct XlaApi {
    XlaHead head;
    XlaVersion version;
    const void *internal;
    void *(*new_error)(XlaErrorRequest *request);
} XlaApi;

/* Its elements lie in C order, with no gaps. */
typedef struct XlaBuffer {
    XlaHead head;
    int32_t dtype;
    void *data;
    int64_t ndim;
    const int64_t *shape;
} XlaBuffer;

typedef struct XlaBuffers {
    XlaHead head;
    int64_t count;
    const int32_t *kinds;
    const XlaBuffer *const *items;
} XlaBuffers;

typedef struct XlaString {
    const char *text; /* with no 0 at its end */
    size_t length;
} XlaString;

typedef struct XlaArray {
    int32_t dtype;
    size_t count;
    const void *data;
} XlaArray;

/* In the order of their names. */
typedef struct XlaAttributes {
    XlaHead head;
    int64_t count;
    const int32_t *kinds;
    const XlaString *const *names;
    const void *const *items;
} XlaAttributes;

typedef struct XlaFrame {
    XlaHead head;
    const XlaApi *api;
    void *context;
    int32_t stage;
    XlaBuffers arguments, results;
    XlaAttributes attributes;
} XlaFrame;

#endif
