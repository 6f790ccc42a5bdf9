#include "core/dtype.h"

#include <isokern/cast.h>

const ik_dtype_info ik_dtypes[IK_DTYPE_SLOTS] = {
    [IK_BOOL] = {"bool", 1, 1, 0, 0},     [IK_U8] = {"u8", 1, 1, 0, 0},
    [IK_U16] = {"u16", 2, 2, 0, 0},       [IK_U32] = {"u32", 4, 4, 0, 0},
    [IK_U64] = {"u64", 8, 8, 0, 0},       [IK_I8] = {"i8", 1, 1, 0, 0},
    [IK_I16] = {"i16", 2, 2, 0, 0},       [IK_I32] = {"i32", 4, 4, 0, 0},
    [IK_I64] = {"i64", 8, 8, 0, 0},       [IK_F8E4M3] = {"f8e4m3", 1, 1, 4, 3},
    [IK_F8E5M2] = {"f8e5m2", 1, 1, 5, 2}, [IK_F16] = {"f16", 2, 2, 5, 10},
    [IK_BF16] = {"bf16", 2, 2, 8, 7},     [IK_F32] = {"f32", 4, 4, 8, 23},
    [IK_F64] = {"f64", 8, 8, 11, 52},     [IK_C64] = {"c64", 8, 4, 8, 23},
    [IK_C128] = {"c128", 16, 8, 11, 52},
};

size_t ik_dtype_size(ik_dtype dtype) { return ik_dtype_known(dtype) ? ik_dtypes[dtype].size : 0; }

const char *ik_dtype_name(ik_dtype dtype) {
    return ik_dtype_known(dtype) ? ik_dtypes[dtype].name : "unknown";
}

/* The bits of an integer's magnitude, or of a float's significand. */
static int64_t precision(ik_dtype dtype) {
    return ik_dtype_in(dtype, IK_INTEGERS) ? 8 * ik_size_of(dtype) - ik_dtype_in(dtype, IK_SIGNED)
                                           : ik_dtypes[dtype].mantissa_bits + 1;
}

bool ik_can_convert(ik_dtype from, ik_dtype to) {
    if (!ik_dtype_known(from) || !ik_dtype_known(to))
        return false;
    if (from == IK_BOOL || to == IK_BOOL)
        return from == IK_BOOL;
    if ((ik_dtype_in(from, IK_COMPLEX) && !ik_dtype_in(to, IK_COMPLEX)) ||
        (!ik_dtype_in(from, IK_UNSIGNED) && ik_dtype_in(to, IK_UNSIGNED)))
        return false;
    return ik_part_dtype(to) == IK_F64 ||
           (precision(from) <= precision(to) &&
            ik_dtypes[from].exponent_bits <= ik_dtypes[to].exponent_bits);
}
