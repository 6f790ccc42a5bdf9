#include "core/catalogue.h"

#include "core/kernels/quantize.h"

#define WEIGHT_DTYPES (IK_SET(IK_F32) | IK_SET(IK_F16) | IK_SET(IK_BF16))

static const ik_op_info ops[] = {
    [IK_OP_QUANTIZE] = {"quantize", "ik_quantize", WEIGHT_DTYPES, .cost = 0.7F},
    [IK_OP_DEQUANTIZE] = {"dequantize", "ik_dequantize", WEIGHT_DTYPES, .cost = 0.2F},
    [IK_OP_QUANTIZED_MATMUL] = {"quantized_matmul", "ik_quantized_matmul", WEIGHT_DTYPES,
                                .cost = 0.1F},
    [IK_OP_FUSED_QUANTIZED_MATMUL] = {"fused_quantized_matmul", "ik_fused_quantized_matmul",
                                      WEIGHT_DTYPES},
    [IK_OP_PACKED_QUANTIZED_MATMUL] = {"packed_quantized_matmul", "ik_pack_quantized",
                                       WEIGHT_DTYPES},
};

const ik_family ik_quantize_family = {"quantize", ops, IK_COUNT(ops)};
