/* Conversion between dtypes. */
#ifndef ISOKERN_CAST_H
#define ISOKERN_CAST_H

#include <isokern/context.h>
#include <isokern/tensor.h>

/* Converts x, which broadcasts, to out's dtype. It rounds once, with ties to even. */
IK_API ik_status ik_cast(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                         uint32_t flags);

#endif
