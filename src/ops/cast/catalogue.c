#include "core/catalogue.h"

/* One op per target dtype, whose dtypes are the sources. The domain overflows 8-bit integers. */
#define CAST_TO(name) \
    { "cast_to_" name, "ik_cast", IK_ALL_DTYPES, .low = -300, .high = 300 }

static const ik_op_info ops[] = {
    [IK_BOOL] = CAST_TO("bool"),     [IK_U8] = CAST_TO("u8"),         [IK_U16] = CAST_TO("u16"),
    [IK_U32] = CAST_TO("u32"),       [IK_U64] = CAST_TO("u64"),       [IK_I8] = CAST_TO("i8"),
    [IK_I16] = CAST_TO("i16"),       [IK_I32] = CAST_TO("i32"),       [IK_I64] = CAST_TO("i64"),
    [IK_F8E4M3] = CAST_TO("f8e4m3"), [IK_F8E5M2] = CAST_TO("f8e5m2"), [IK_F16] = CAST_TO("f16"),
    [IK_BF16] = CAST_TO("bf16"),     [IK_F32] = CAST_TO("f32"),       [IK_F64] = CAST_TO("f64"),
    [IK_C64] = CAST_TO("c64"),       [IK_C128] = CAST_TO("c128"),
};

const ik_family ik_cast_family = {"cast", ops, IK_COUNT(ops)};
