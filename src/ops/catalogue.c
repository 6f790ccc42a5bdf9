#include "ops/catalogue.h"

#include "core/error.h"

ik_status ik_find_op(const char *function, const ik_op_info **info, const ik_family *family,
                     int32_t op, int32_t first, int32_t end) {
    if (op < first || op >= end || op >= family->slots || !family->ops[op].name)
        return IK_FAIL(function, IK_INVALID_ARGUMENT, "unknown op %d", op);
    *info = &family->ops[op];
    return IK_OK;
}

ik_status ik_check_supported(const char *function, const ik_op_info *info, ik_dtype dtype) {
    if (!ik_dtype_in(dtype, info->dtypes))
        return IK_FAIL(function, IK_UNSUPPORTED, "%s does not support %s", info->name,
                       ik_dtype_name(dtype));
    return IK_OK;
}
