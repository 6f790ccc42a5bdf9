/* The functions behind dlpack.h, for bindings that have their own declaration of DLTensor. */
#ifndef ISOKERN_DLPACK_UNTYPED_H
#define ISOKERN_DLPACK_UNTYPED_H

#include <isokern/status.h>
#include <isokern/tensor.h>

IK_API ik_status ik_from_dlpack_untyped(ik_tensor *out, const void *dl_tensor);
IK_API ik_status ik_to_dlpack_untyped(void *dl_tensor, int64_t *strides, const ik_tensor *tensor);

#endif
