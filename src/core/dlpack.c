/* The layout and codes are those of DLPack's specification, unchanged from 0.6 to 1.x. */
#include "core/view.h"
#include <isokern/dlpack_untyped.h>

typedef struct abi_tensor {
    void *data;
    int32_t device_type, device_id;
    int32_t ndim;
    uint8_t code, bits;
    uint16_t lanes;
    const int64_t *shape, *strides;
    uint64_t byte_offset;
} abi_tensor;

enum { DL_CPU = 1, DL_CUDA_HOST = 3, DL_ROCM_HOST = 11 };
enum {
    DL_INT,
    DL_UINT,
    DL_FLOAT,
    DL_BFLOAT = 4,
    DL_COMPLEX,
    DL_BOOL,
    DL_E4M3FN = 10,
    DL_E5M2 = 12
};

static uint8_t code_of(ik_dtype dtype) {
    switch (dtype) {
    case IK_BOOL: return DL_BOOL;
    case IK_F8E4M3: return DL_E4M3FN;
    case IK_F8E5M2: return DL_E5M2;
    case IK_BF16: return DL_BFLOAT;
    case IK_C64:
    case IK_C128: return DL_COMPLEX;
    default:
        return ik_dtype_in(dtype, IK_FLOATS)   ? DL_FLOAT
               : ik_dtype_in(dtype, IK_SIGNED) ? DL_INT
                                               : DL_UINT;
    }
}

ik_status ik_from_dlpack_untyped(ik_tensor *out, const void *dl_tensor) {
    const char *const function = "ik_from_dlpack";
    const abi_tensor *dl = dl_tensor;
    if (!out || !dl)
        return IK_FAIL(function, IK_INVALID_ARGUMENT, "%s is NULL", out ? "tensor" : "out");
    if (dl->device_type != DL_CPU && dl->device_type != DL_CUDA_HOST &&
        dl->device_type != DL_ROCM_HOST)
        return IK_FAIL(function, IK_UNSUPPORTED, "the tensor is on device type %d, not the CPU",
                       dl->device_type);
    ik_dtype dtype = IK_BOOL;
    while (dtype <= IK_C128 && (code_of(dtype) != dl->code || 8 * ik_size_of(dtype) != dl->bits))
        dtype++;
    if (dtype > IK_C128 || dl->lanes != 1)
        return IK_FAIL(function, IK_UNSUPPORTED, "no dtype has code %d, %d bits and %d lane(s)",
                       dl->code, dl->bits, dl->lanes);

    const ik_tensor tensor = {dl->data ? (char *)dl->data + dl->byte_offset : NULL, dtype, dl->ndim,
                              dl->shape, dl->strides};
    ik_view view;
    IK_TRY(ik_view_input(function, &view, &tensor, "tensor"));
    *out = tensor;
    return IK_OK;
}

ik_status ik_to_dlpack_untyped(void *dl_tensor, int64_t *strides, const ik_tensor *tensor) {
    const char *const function = "ik_to_dlpack";
    ik_view view;
    IK_TRY(ik_view_input(function, &view, tensor, "tensor"));
    if (!dl_tensor || (!strides && view.ndim > 0))
        return IK_FAIL(function, IK_INVALID_ARGUMENT, "%s is NULL", dl_tensor ? "strides" : "out");
    int64_t row_major = 1;
    for (int32_t axis = view.ndim; axis-- > 0;) {
        strides[axis] = tensor->strides ? tensor->strides[axis] : row_major;
        row_major *= ik_max(view.shape[axis], 1);
    }
    *(abi_tensor *)dl_tensor = (abi_tensor){.data = view.data,
                                            .device_type = DL_CPU,
                                            .ndim = view.ndim,
                                            .code = code_of(view.dtype),
                                            .bits = (uint8_t)(8 * ik_size_of(view.dtype)),
                                            .lanes = 1,
                                            .shape = tensor->shape,
                                            .strides = strides};
    return IK_OK;
}
