/* The memory layout of DLPack 1, for the runtime and its bindings. Users have dlpack.h. */
#ifndef OPSMITH_DLPACK_STRUCTS_H
#define OPSMITH_DLPACK_STRUCTS_H

#include <stdint.h>

#define OPSMITH_DLPACK_MAJOR 1
#define OPSMITH_DLPACK_MINOR 0
#define OPSMITH_DLPACK_READ_ONLY UINT64_C(1)
#define OPSMITH_DLPACK_IS_COPIED UINT64_C(2)

typedef struct opsmith_dlpack_tensor {
    void *data;
    int32_t device_type, device_id;
    int32_t ndim;
    uint8_t code, bits;
    uint16_t lanes;
    int64_t *shape;
    int64_t *strides; /* in elements; NULL for C order */
    uint64_t byte_offset;
} opsmith_dlpack_tensor;

struct DLManagedTensor {
    opsmith_dlpack_tensor tensor;
    void *context;
    void (*deleter)(struct DLManagedTensor *self); /* may be NULL */
};

struct DLManagedTensorVersioned {
    uint32_t major, minor;
    void *context;
    void (*deleter)(struct DLManagedTensorVersioned *self); /* may be NULL */
    uint64_t flags;
    opsmith_dlpack_tensor tensor;
};

#endif
