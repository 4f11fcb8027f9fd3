/* Tensors to and from DLPack, without a copy. */
#include <stdlib.h>

#include "allocator.h"
#include "dlpack_structs.h"
#include "layout.h"

/* One allocation holds all that a consumer reads. */
typedef struct exported {
    union {
        struct DLManagedTensor legacy;
        struct DLManagedTensorVersioned versioned;
    };
    int64_t dims[];
} exported;

static void delete_legacy(struct DLManagedTensor *self) {
    opsmith_storage_release(self->context);
    free(self);
}

static void delete_versioned(struct DLManagedTensorVersioned *self) {
    opsmith_storage_release(self->context);
    free(self);
}

static opsmith_status check_strides(const opsmith_array *array) {
    for (int32_t d = 0; d < array->ndim; d++) {
        if (array->shape[d] > 1 && array->strides[d] % opsmith_itemsize(array->dtype)) {
            return opsmith_fail(OPSMITH_BUFFER_ERROR,
                                "DLPack can't express strides of %s bytes for %s: they are not "
                                "whole elements",
                                opsmith_shape_text(array->ndim, array->strides).text,
                                opsmith_facts(array->dtype)->name);
        }
    }
    return OPSMITH_OK;
}

static opsmith_dlpack_tensor describe(const opsmith_tensor *tensor, int64_t *dims) {
    const opsmith_array *array = &tensor->array;
    const opsmith_dtype_facts *facts = opsmith_facts(array->dtype);
    for (int32_t d = 0; d < array->ndim; d++) {
        dims[d] = array->shape[d];
        dims[array->ndim + d] = array->strides[d] / facts->itemsize;
    }
    return (opsmith_dlpack_tensor){
        .data = array->data,
        .device_type = (int32_t)tensor->storage->device,
        .ndim = array->ndim,
        .code = facts->dlpack_code,
        .bits = (uint8_t)(8 * facts->itemsize),
        .lanes = 1,
        .shape = dims,
        .strides = dims + array->ndim,
    };
}

static opsmith_status begin_export(const opsmith_tensor *tensor, exported **block) {
    const opsmith_status status = check_strides(&tensor->array);
    if (status) return status;
    const size_t nbytes = sizeof **block + 2 * (size_t)tensor->array.ndim * sizeof(int64_t);
    *block = malloc(nbytes);
    return *block ? OPSMITH_OK : opsmith_fail_to_allocate(nbytes);
}

opsmith_status opsmith_tensor_to_dlpack(const opsmith_tensor *tensor,
                                        struct DLManagedTensorVersioned **result) {
    exported *block = NULL;
    const opsmith_status status = begin_export(tensor, &block);
    if (status) return status;
    block->versioned = (struct DLManagedTensorVersioned){
        .major = OPSMITH_DLPACK_MAJOR,
        .minor = OPSMITH_DLPACK_MINOR,
        .context = opsmith_storage_retain(tensor->storage),
        .deleter = delete_versioned,
        .flags = tensor->array.readonly ? OPSMITH_DLPACK_READ_ONLY : 0,
        .tensor = describe(tensor, block->dims),
    };
    *result = &block->versioned;
    return OPSMITH_OK;
}

opsmith_status opsmith_tensor_to_legacy_dlpack(const opsmith_tensor *tensor,
                                               struct DLManagedTensor **result) {
    if (tensor->array.readonly) {
        return opsmith_fail(OPSMITH_BUFFER_ERROR,
                            "a read-only tensor needs DLPack 1.0 or later, which can mark it so");
    }
    exported *block = NULL;
    const opsmith_status status = begin_export(tensor, &block);
    if (status) return status;
    block->legacy = (struct DLManagedTensor){
        .tensor = describe(tensor, block->dims),
        .context = opsmith_storage_retain(tensor->storage),
        .deleter = delete_legacy,
    };
    *result = &block->legacy;
    return OPSMITH_OK;
}

static opsmith_status find_dtype(const opsmith_dlpack_tensor *source, opsmith_dtype *dtype) {
    for (*dtype = 0; *dtype < OPSMITH_DTYPE_COUNT; ++*dtype) {
        const opsmith_dtype_facts *facts = opsmith_facts(*dtype);
        if (source->code == facts->dlpack_code && source->bits == 8 * facts->itemsize &&
            source->lanes == 1) {
            return OPSMITH_OK;
        }
    }
    return opsmith_fail(OPSMITH_BUFFER_ERROR, "no dtype has DLPack code %d, %d bits and %d lanes",
                        source->code, source->bits, source->lanes);
}

static opsmith_status import(const opsmith_dlpack_tensor *source, bool readonly,
                             opsmith_finalizer finalizer, void *owner, opsmith_tensor **result) {
    if (source->device_type != OPSMITH_DEVICE_CPU) {
        return opsmith_fail(OPSMITH_BUFFER_ERROR,
                            "the memory is on DLPack device type %d, not on the CPU",
                            source->device_type);
    }
    opsmith_array array = {.shape = source->shape, .ndim = source->ndim, .readonly = readonly};
    opsmith_status status = find_dtype(source, &array.dtype);
    if (status || (status = opsmith_check_ndim(source->ndim))) return status;
    int64_t strides[OPSMITH_MAX_DIMS];
    for (int32_t d = 0; source->strides && d < source->ndim; d++) {
        if (__builtin_mul_overflow(source->strides[d], source->bits / 8, &strides[d])) {
            return opsmith_fail(OPSMITH_VALUE_ERROR, "DLPack strides %s overflow",
                                opsmith_shape_text(source->ndim, source->strides).text);
        }
    }
    if (source->strides) array.strides = strides;
    if (source->data) array.data = (char *)source->data + source->byte_offset;
    return opsmith_tensor_wrap(&array, finalizer, owner, result);
}

static void finalize_versioned(void *owner) {
    struct DLManagedTensorVersioned *managed = owner;
    if (managed->deleter) managed->deleter(managed);
}

static void finalize_legacy(void *owner) {
    struct DLManagedTensor *managed = owner;
    if (managed->deleter) managed->deleter(managed);
}

opsmith_status opsmith_tensor_from_dlpack(struct DLManagedTensorVersioned *managed,
                                          opsmith_tensor **result) {
    if (managed->major != OPSMITH_DLPACK_MAJOR) {
        return opsmith_fail(OPSMITH_BUFFER_ERROR, "DLPack %u.%u is not supported, only %d.x",
                            managed->major, managed->minor, OPSMITH_DLPACK_MAJOR);
    }
    const bool readonly = managed->flags & OPSMITH_DLPACK_READ_ONLY;
    return import(&managed->tensor, readonly, finalize_versioned, managed, result);
}

opsmith_status opsmith_tensor_from_legacy_dlpack(struct DLManagedTensor *managed,
                                                 opsmith_tensor **result) {
    return import(&managed->tensor, false, finalize_legacy, managed, result);
}
