#include "core/catalogue.h"

#include "core/kernels/ggml.h"

#define FLOAT_DTYPES (IK_SET(IK_F32) | IK_SET(IK_F16) | IK_SET(IK_BF16))

static const ik_op_info ops[] = {
    [IK_OP_GGML_QUANTIZE] = {"ggml_quantize", "ik_ggml_quantize", FLOAT_DTYPES,
                             .via_f32 = FLOAT_DTYPES & IK_NARROW_FLOATS, .cost = 0.3F},
    [IK_OP_GGML_SEARCH] = {"ggml_quantize_search", "ik_ggml_quantize", FLOAT_DTYPES,
                           .via_f32 = FLOAT_DTYPES & IK_NARROW_FLOATS, .scalar_only = FLOAT_DTYPES,
                           .scalar_reason = "Q2_K to Q6_K and IQ4 search with branches, and with "
                                            "sums in index order",
                           .cost = 50},
    [IK_OP_GGML_DEQUANTIZE] = {"ggml_dequantize", "ik_ggml_dequantize", FLOAT_DTYPES,
                               .via_f32 = FLOAT_DTYPES & IK_NARROW_FLOATS, .cost = 0.15F},
    [IK_OP_GGML_MATMUL] = {"ggml_matmul", "ik_ggml_matmul", FLOAT_DTYPES, .cost = 0.008F},
    [IK_OP_PACKED_GGML_MATMUL] = {"packed_ggml_matmul", "ik_pack_ggml", FLOAT_DTYPES},
    [IK_OP_GGML_UNPACK] = {"ggml_unpack", "ik_ggml_unpack", IK_SET(IK_U8)},
};

const ik_family ik_ggml_family = {"ggml", ops, IK_COUNT(ops)};
