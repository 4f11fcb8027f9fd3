/* Making and releasing tensors. */
#include <stdlib.h>

#include "allocator.h"
#include "layout.h"

static size_t struct_nbytes(int32_t ndim) {
    return sizeof(opsmith_tensor) + 2 * (size_t)ndim * sizeof(int64_t);
}

/* Takes over a reference to the storage. */
static void start(opsmith_tensor *tensor, opsmith_storage *storage, opsmith_dtype dtype,
                  int32_t ndim, bool embedded) {
    opsmith_count_start(&tensor->base);
    tensor->storage = storage;
    tensor->array = (opsmith_array){storage->data, tensor->dims, tensor->dims + ndim,
                                    ndim,          dtype,        storage->readonly};
    tensor->embedded = embedded;
}

static void set_dims(opsmith_tensor *tensor, const int64_t *shape, const int64_t *strides) {
    const int32_t ndim = tensor->array.ndim;
    for (int32_t d = 0; d < ndim; d++) {
        tensor->dims[d] = shape[d];
        if (strides) tensor->dims[ndim + d] = strides[d];
    }
    if (!strides) opsmith_contiguous_strides(tensor->array.dtype, ndim, shape, tensor->dims + ndim);
}

static opsmith_tensor *allocate(opsmith_dtype dtype, int32_t ndim, const int64_t *shape,
                                const int64_t *strides, int64_t nbytes, bool zeroed) {
    opsmith_storage *storage =
        opsmith_storage_allocate((size_t)nbytes, struct_nbytes(ndim), zeroed);
    if (!storage) {
        opsmith_fail(
            OPSMITH_MEMORY_ERROR, "out of memory: can't allocate %lld bytes for shape %s of %s",
            (long long)nbytes, opsmith_shape_text(ndim, shape).text, opsmith_facts(dtype)->name);
        return NULL;
    }
    opsmith_tensor *tensor = (opsmith_tensor *)(storage + 1);
    start(tensor, storage, dtype, ndim, true);
    set_dims(tensor, shape, strides);
    return tensor;
}

opsmith_tensor *opsmith_tensor_allocate(opsmith_dtype dtype, int32_t ndim, const int64_t *shape,
                                        const int64_t *strides, int64_t nbytes) {
    return allocate(dtype, ndim, shape, strides, nbytes, false);
}

static opsmith_status create(opsmith_dtype dtype, int32_t ndim, const int64_t *shape, bool zeroed,
                             opsmith_tensor **result) {
    int64_t nbytes;
    const opsmith_status status = opsmith_check_shape(dtype, ndim, shape, &nbytes);
    if (status) return status;
    opsmith_tensor *tensor = allocate(dtype, ndim, shape, NULL, nbytes, zeroed);
    if (!tensor) return OPSMITH_MEMORY_ERROR;
    *result = tensor;
    return OPSMITH_OK;
}

opsmith_status opsmith_tensor_empty(opsmith_dtype dtype, int32_t ndim, const int64_t *shape,
                                    opsmith_tensor **result) {
    return create(dtype, ndim, shape, false, result);
}

opsmith_status opsmith_tensor_zeros(opsmith_dtype dtype, int32_t ndim, const int64_t *shape,
                                    opsmith_tensor **result) {
    return create(dtype, ndim, shape, true, result);
}

static opsmith_tensor *new_view(opsmith_storage *storage, opsmith_dtype dtype, int32_t ndim) {
    opsmith_tensor *tensor = malloc(struct_nbytes(ndim));
    if (tensor) start(tensor, opsmith_storage_retain(storage), dtype, ndim, false);
    else opsmith_fail_to_allocate(struct_nbytes(ndim));
    return tensor;
}

opsmith_tensor *opsmith_tensor_derive(const opsmith_tensor *base, int32_t ndim) {
    opsmith_tensor *tensor = new_view(base->storage, base->array.dtype, ndim);
    if (!tensor) return NULL;
    tensor->array.data = base->array.data;
    tensor->array.readonly = base->array.readonly;
    return tensor;
}

/* Checks a layout that came from outside, whose strides may be NULL, and finds its extent. */
static opsmith_status measure(opsmith_array array, int64_t *low, int64_t *high) {
    *low = 0;
    const opsmith_status status = opsmith_check_shape(array.dtype, array.ndim, array.shape, high);
    if (status || !array.strides) return status;
    /* Indexing an empty tensor still multiplies by its strides, so those must be sound too. */
    int64_t lengths[OPSMITH_MAX_DIMS];
    opsmith_array filled = array;
    filled.shape = lengths;
    for (int32_t d = 0; d < array.ndim; d++) lengths[d] = opsmith_most(array.shape[d], 1);
    if (opsmith_extent(&filled, low, high) && opsmith_extent(&array, low, high)) return OPSMITH_OK;
    return opsmith_fail(OPSMITH_VALUE_ERROR, "the extent of shape %s with strides %s overflows",
                        opsmith_shape_text(array.ndim, array.shape).text,
                        opsmith_shape_text(array.ndim, array.strides).text);
}

opsmith_status opsmith_tensor_from_storage(opsmith_storage *storage, opsmith_dtype dtype,
                                           int32_t ndim, const int64_t *shape,
                                           const int64_t *strides, int64_t offset,
                                           opsmith_tensor **result) {
    int64_t low, high;
    const opsmith_array layout = {NULL, shape, strides, ndim, dtype, false};
    const opsmith_status status = measure(layout, &low, &high);
    if (status) return status;
    if (offset < -low || offset > (int64_t)storage->nbytes - high) {
        return opsmith_fail(OPSMITH_VALUE_ERROR,
                            "a view of %s with shape %s, strides %s and offset %lld would leave "
                            "its storage of %zu bytes",
                            opsmith_facts(dtype)->name, opsmith_shape_text(ndim, shape).text,
                            strides ? opsmith_shape_text(ndim, strides).text : "in C order",
                            (long long)offset, storage->nbytes);
    }
    opsmith_tensor *tensor = new_view(storage, dtype, ndim);
    if (!tensor) return OPSMITH_MEMORY_ERROR;
    tensor->array.data = storage->data + offset;
    set_dims(tensor, shape, strides);
    *result = tensor;
    return OPSMITH_OK;
}

opsmith_status opsmith_tensor_wrap(const opsmith_array *array, opsmith_finalizer finalizer,
                                   void *context, opsmith_tensor **result) {
    int64_t low, high;
    opsmith_status status = measure(*array, &low, &high);
    if (status) return status;
    opsmith_storage *storage;
    char *first = array->data ? (char *)array->data + low : NULL;
    status =
        opsmith_storage_wrap(first, (size_t)(high - low), array->readonly, NULL, context, &storage);
    if (status) return status;
    status = opsmith_tensor_from_storage(storage, array->dtype, array->ndim, array->shape,
                                         array->strides, -low, result);
    if (!status) storage->finalizer = finalizer;
    opsmith_storage_release(storage);
    return status;
}

opsmith_tensor *opsmith_tensor_retain(opsmith_tensor *tensor) {
    opsmith_count_up(&tensor->base, OPSMITH_ONE_STRONG);
    return tensor;
}

void opsmith_tensor_release(opsmith_tensor *tensor) {
    if (!tensor || !opsmith_drop_strong(&tensor->base)) return;
    opsmith_storage *storage = tensor->storage;
    if (!tensor->embedded) free(tensor);
    opsmith_storage_release(storage);
}

const opsmith_array *opsmith_tensor_array(const opsmith_tensor *tensor) { return &tensor->array; }

opsmith_storage *opsmith_tensor_storage(const opsmith_tensor *tensor) { return tensor->storage; }

int64_t opsmith_tensor_offset(const opsmith_tensor *tensor) {
    return (char *)tensor->array.data - tensor->storage->data;
}
