/* Zero-copy conversion between DLTensor and ik_tensor, for DLPack 0.6 and 1.x.
 * Include this beside isokern.h; it needs <dlpack/dlpack.h>, which the library itself does not.
 * Neither direction takes ownership: the result borrows the data, shape and strides. */
#ifndef ISOKERN_DLPACK_H
#define ISOKERN_DLPACK_H

#include <dlpack/dlpack.h>
#include <isokern/dlpack_untyped.h>

/* IK_UNSUPPORTED for memory that the CPU cannot read, for vector lanes, and for a dtype that
 * isokern lacks. A DLManagedTensorVersioned that is flagged read-only must not be an output. */
static inline ik_status ik_from_dlpack(ik_tensor *out, const DLTensor *tensor) {
    return ik_from_dlpack_untyped(out, tensor);
}

/* DLPack 1.2 forbids NULL strides, so `strides` is room for tensor->ndim of them, which `out`
 * borrows. bool and the 8-bit floats get the type codes of DLPack 1.1, whatever the header. */
static inline ik_status ik_to_dlpack(DLTensor *out, int64_t *strides, const ik_tensor *tensor) {
    return ik_to_dlpack_untyped(out, strides, tensor);
}

#endif
