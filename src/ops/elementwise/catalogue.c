#include "core/catalogue.h"

#include "core/kernels/elementwise.h"

/* The dtypes come next. */
#define UNARY(op_name) .kind = IK_UNARY, .name = (op_name), "ik_unary"
#define BINARY(op_name) .kind = IK_BINARY, .name = (op_name), "ik_binary"

/* Floats, of which the narrow ones are staged as f32. */
#define STAGED_FLOATS IK_FLOATS, IK_NARROW_FLOATS

#define ACTIVATION IK_FLOATS, IK_FLOAT8S, .low = -12, .high = 12, .cost = 0.4F

#define NO_64_BIT_DIVISION                          \
    .scalar_only = IK_SET(IK_U64) | IK_SET(IK_I64), \
    .scalar_reason = "no ISA divides vectors of integers, and f64 cannot hold 64 bits"

static const ik_op_info ops[] = {
    [IK_EXP] = {UNARY("exp"), STAGED_FLOATS, .low = -20, .high = 20, .ulps = 1, .cost = 0.3F,
                .promotion = IK_TO_SMALLEST_FLOAT},
    [IK_EXP2] = {UNARY("exp2"), STAGED_FLOATS, .low = -30, .high = 30, .ulps = 1, .cost = 0.3F,
                 .promotion = IK_TO_SMALLEST_FLOAT},
    [IK_EXPM1] = {UNARY("expm1"), STAGED_FLOATS, .ulps = 1, .cost = 1,
                  .promotion = IK_TO_SMALLEST_FLOAT},
    [IK_LOG] = {UNARY("log"), STAGED_FLOATS, .high = 100, .ulps = 1, .cost = 0.6F,
                .promotion = IK_TO_SMALLEST_FLOAT},
    [IK_LOG2] = {UNARY("log2"), STAGED_FLOATS, .high = 100, .ulps = 1, .cost = 0.6F,
                 .promotion = IK_TO_SMALLEST_FLOAT},
    [IK_LOG10] = {UNARY("log10"), STAGED_FLOATS, .high = 100, .ulps = 1, .cost = 0.6F,
                  .promotion = IK_TO_SMALLEST_FLOAT},
    [IK_LOG1P] = {UNARY("log1p"), STAGED_FLOATS, .low = -1, .high = 9, .ulps = 1, .cost = 0.6F,
                  .promotion = IK_TO_SMALLEST_FLOAT},
    [IK_SIN] = {UNARY("sin"), STAGED_FLOATS, .ulps = 1, .cost = 0.7F,
                .promotion = IK_TO_SMALLEST_FLOAT},
    [IK_COS] = {UNARY("cos"), STAGED_FLOATS, .ulps = 1, .cost = 0.7F,
                .promotion = IK_TO_SMALLEST_FLOAT},
    [IK_TANH] = {UNARY("tanh"), STAGED_FLOATS, .ulps = 2, .cost = 0.3F,
                 .promotion = IK_TO_SMALLEST_FLOAT},
    [IK_SQRT] = {UNARY("sqrt"), IK_FLOATS, IK_FLOAT8S, .high = 100, .cost = 0.1F,
                 .promotion = IK_TO_SMALLEST_FLOAT},
    [IK_RSQRT] = {UNARY("rsqrt"), IK_FLOATS, IK_FLOAT8S, .high = 100, .ulps = 2, .cost = 0.2F,
                  .promotion = IK_TO_F32},
    [IK_RECIP] = {UNARY("recip"), IK_FLOATS, IK_FLOAT8S},
    [IK_ERF] = {UNARY("erf"), STAGED_FLOATS, .ulps = 2, .cost = 0.3F, .promotion = IK_TO_F32},
    [IK_ERFINV] = {UNARY("erfinv"), STAGED_FLOATS, .low = -1, .high = 1, .ulps = 4, .cost = 0.5F,
                   .promotion = IK_TO_F32},
    [IK_SIGMOID] = {UNARY("sigmoid"), ACTIVATION, .ulps = 4, .promotion = IK_TO_F32},
    [IK_SILU] = {UNARY("silu"), ACTIVATION, .ulps = 4, .promotion = IK_TO_F32},
    [IK_GELU] = {UNARY("gelu"), ACTIVATION, .ulps = 8, .promotion = IK_TO_F32},
    [IK_GELU_TANH] = {UNARY("gelu_tanh"), ACTIVATION, .ulps = 8, .promotion = IK_TO_F32},
    [IK_HARDSWISH] = {UNARY("hardswish"), IK_FLOATS, IK_FLOAT8S, .ulps = 2, .cost = 0.1F,
                      .promotion = IK_TO_F32},

    [IK_FLOOR] = {UNARY("floor"), IK_REALS, IK_NARROW_FLOATS, .promotion = IK_BOOL_VIA_U8},
    [IK_CEIL] = {UNARY("ceil"), IK_REALS, IK_NARROW_FLOATS, .promotion = IK_BOOL_VIA_U8},
    [IK_TRUNC] = {UNARY("trunc"), IK_REALS, IK_NARROW_FLOATS, .promotion = IK_BOOL_VIA_U8},
    [IK_ROUND] = {UNARY("round"), IK_REALS, IK_NARROW_FLOATS, .promotion = IK_BOOL_VIA_U8},
    [IK_ROUND_EVEN] = {UNARY("round_even"), IK_REALS, IK_NARROW_FLOATS,
                       .promotion = IK_TO_SMALLEST_FLOAT},

    [IK_NEG] = {UNARY("neg"), IK_NUMBERS},
    [IK_ABS] = {UNARY("abs"), IK_ALL_DTYPES, .result = IK_REAL_PART},
    [IK_SQUARE] = {UNARY("square"), IK_ALL_DTYPES, IK_FLOAT8S, .promotion = IK_BOOL_TO_INTEGER},
    [IK_SIGN] = {UNARY("sign"), IK_ALL_DTYPES},
    [IK_RELU] = {UNARY("relu"), IK_ORDERED},
    [IK_CONJ] = {UNARY("conj"), IK_ALL_DTYPES, .promotion = IK_BOOL_TO_INTEGER},

    [IK_ADD] = {BINARY("add"), IK_ALL_DTYPES, IK_FLOAT8S},
    [IK_SUB] = {BINARY("sub"), IK_ALL_DTYPES, IK_FLOAT8S},
    [IK_MUL] = {BINARY("mul"), IK_ALL_DTYPES, IK_FLOAT8S},
    [IK_DIV] = {BINARY("div"), IK_NUMBERS, IK_FLOAT8S, NO_64_BIT_DIVISION, .low = -100, .high = 100,
                .cost = 0.1F, .promotion = IK_TO_F64},
    [IK_MAXIMUM] = {BINARY("maximum"), IK_ORDERED},
    [IK_MINIMUM] = {BINARY("minimum"), IK_ORDERED},
    [IK_POW] = {BINARY("pow"), STAGED_FLOATS, .high = 8, .ulps = 1, .cost = 0.7F},
    [IK_LOGADDEXP] = {BINARY("logaddexp"), STAGED_FLOATS, .ulps = 2, .cost = 1,
                      .promotion = IK_TO_SMALLEST_FLOAT, .ulps_of_one = true},
    [IK_REMAINDER] = {BINARY("remainder"), IK_REALS, IK_NARROW_FLOATS, NO_64_BIT_DIVISION,
                      .low = -100, .high = 100, .cost = 0.3F, .promotion = IK_BOOL_TO_INTEGER},
    [IK_REM_FLOOR] = {BINARY("rem_floor"), STAGED_FLOATS, .cost = 0.1F},

    [IK_EQ] = {BINARY("eq"), IK_ALL_DTYPES, .result = IK_TRUTH},
    [IK_NE] = {BINARY("ne"), IK_ALL_DTYPES, .result = IK_TRUTH},
    [IK_LT] = {BINARY("lt"), IK_ORDERED, .result = IK_TRUTH},
    [IK_LE] = {BINARY("le"), IK_ORDERED, .result = IK_TRUTH},
    [IK_GT] = {BINARY("gt"), IK_ORDERED, .result = IK_TRUTH, .mirror = IK_LT},
    [IK_GE] = {BINARY("ge"), IK_ORDERED, .result = IK_TRUTH, .mirror = IK_LE},

    [IK_RELU_BACKWARD] = {BINARY("relu_backward"), IK_FLOATS},
    [IK_SIGMOID_BACKWARD] = {BINARY("sigmoid_backward"), ACTIVATION, .ulps = 6},
    [IK_TANH_BACKWARD] = {BINARY("tanh_backward"), ACTIVATION, .ulps = 6},
    [IK_GELU_BACKWARD] = {BINARY("gelu_backward"), ACTIVATION, .ulps = 2, .ulps_of_one = true},
    [IK_GELU_TANH_BACKWARD] = {BINARY("gelu_tanh_backward"), ACTIVATION, .ulps = 2,
                               .ulps_of_one = true},
    [IK_SILU_BACKWARD] = {BINARY("silu_backward"), ACTIVATION, .ulps = 2, .ulps_of_one = true},
    [IK_HARDSWISH_BACKWARD] = {BINARY("hardswish_backward"), IK_FLOATS, IK_FLOAT8S, .ulps = 2,
                               .ulps_of_one = true, .cost = 0.1F},

    [IK_SWIGLU] = {BINARY("swiglu"), ACTIVATION, .ulps = 4, .promotion = IK_TO_F32},
    [IK_GEGLU] = {BINARY("geglu"), ACTIVATION, .ulps = 8, .promotion = IK_TO_F32},
    [IK_GEGLU_TANH] = {BINARY("geglu_tanh"), ACTIVATION, .ulps = 8, .promotion = IK_TO_F32},

    [IK_OP_AFFINE] = {"affine", "ik_affine", IK_REALS, IK_FLOAT8S, .promotion = IK_BOOL_TO_INTEGER},
    [IK_OP_ELU] = {"elu", "ik_elu", STAGED_FLOATS, .ulps = 4, .cost = 1, .promotion = IK_TO_F32},
    [IK_OP_CLAMP] = {"clamp", "ik_clamp", IK_ORDERED},
    [IK_OP_FORMULA] = {"formula", "ik_evaluate", IK_FLOATS | IK_COMPLEX, IK_FLOAT8S},
    [IK_OP_WHERE] = {"where", "ik_where", IK_ALL_DTYPES},
};

const ik_family ik_elementwise_family = {"elementwise", ops, IK_COUNT(ops)};
