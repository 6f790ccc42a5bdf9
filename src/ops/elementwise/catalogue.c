#include "ops/catalogue.h"

#include "core/kernels/elementwise.h"

#define ORDERED (IK_SET(IK_BOOL) | IK_REALS)

/* Floats, of which the narrow ones are staged as f32. */
#define STAGED_FLOATS IK_FLOATS, IK_NARROW_FLOATS

#define ACTIVATION STAGED_FLOATS, .low = -12, .high = 12, .cost = 0.4F

#define NO_64_BIT_DIVISION                          \
    .scalar_only = IK_SET(IK_U64) | IK_SET(IK_I64), \
    .scalar_reason = "no ISA divides vectors of integers, and f64 cannot hold 64 bits"

static const ik_op_info ops[] = {
    [IK_EXP] = {"exp", "ik_unary", STAGED_FLOATS, .low = -20, .high = 20, .ulps = 1, .cost = 0.3F},
    [IK_EXPM1] = {"expm1", "ik_unary", STAGED_FLOATS, .ulps = 1, .cost = 1},
    [IK_LOG] = {"log", "ik_unary", STAGED_FLOATS, .high = 100, .ulps = 1, .cost = 0.6F},
    [IK_LOG1P] = {"log1p", "ik_unary", STAGED_FLOATS, .low = -1, .high = 9, .ulps = 1,
                  .cost = 0.6F},
    [IK_SIN] = {"sin", "ik_unary", STAGED_FLOATS, .ulps = 1, .cost = 0.7F},
    [IK_COS] = {"cos", "ik_unary", STAGED_FLOATS, .ulps = 1, .cost = 0.7F},
    [IK_TANH] = {"tanh", "ik_unary", STAGED_FLOATS, .ulps = 2, .cost = 0.3F},
    [IK_SQRT] = {"sqrt", "ik_unary", IK_FLOATS, IK_FLOAT8S, .high = 100, .cost = 0.1F},
    [IK_RSQRT] = {"rsqrt", "ik_unary", IK_FLOATS, IK_FLOAT8S, .high = 100, .ulps = 2, .cost = 0.2F},
    [IK_RECIP] = {"recip", "ik_unary", IK_FLOATS, IK_FLOAT8S},
    [IK_ERF] = {"erf", "ik_unary", STAGED_FLOATS, .ulps = 2, .cost = 0.3F},
    [IK_ERFINV] = {"erfinv", "ik_unary", STAGED_FLOATS, .low = -1, .high = 1, .ulps = 4,
                   .cost = 0.5F},
    [IK_SIGMOID] = {"sigmoid", "ik_unary", ACTIVATION, .ulps = 4},
    [IK_SILU] = {"silu", "ik_unary", ACTIVATION, .ulps = 4},
    [IK_GELU] = {"gelu", "ik_unary", ACTIVATION, .ulps = 8},
    [IK_GELU_TANH] = {"gelu_tanh", "ik_unary", ACTIVATION, .ulps = 8},

    [IK_FLOOR] = {"floor", "ik_unary", IK_REALS, IK_NARROW_FLOATS},
    [IK_CEIL] = {"ceil", "ik_unary", IK_REALS, IK_NARROW_FLOATS},
    [IK_TRUNC] = {"trunc", "ik_unary", IK_REALS, IK_NARROW_FLOATS},
    [IK_ROUND] = {"round", "ik_unary", IK_REALS, IK_NARROW_FLOATS},
    [IK_ROUND_EVEN] = {"round_even", "ik_unary", IK_REALS, IK_NARROW_FLOATS},

    [IK_NEG] = {"neg", "ik_unary", IK_NUMBERS},
    [IK_ABS] = {"abs", "ik_unary", IK_ALL_DTYPES},
    [IK_SQUARE] = {"square", "ik_unary", IK_ALL_DTYPES, IK_FLOAT8S},
    [IK_SIGN] = {"sign", "ik_unary", IK_ALL_DTYPES},
    [IK_RELU] = {"relu", "ik_unary", ORDERED},
    [IK_CONJ] = {"conj", "ik_unary", IK_ALL_DTYPES},

    [IK_ADD] = {"add", "ik_binary", IK_ALL_DTYPES, IK_FLOAT8S},
    [IK_SUB] = {"sub", "ik_binary", IK_ALL_DTYPES, IK_FLOAT8S},
    [IK_MUL] = {"mul", "ik_binary", IK_ALL_DTYPES, IK_FLOAT8S},
    [IK_DIV] = {"div", "ik_binary", IK_NUMBERS, IK_FLOAT8S, NO_64_BIT_DIVISION, .low = -100,
                .high = 100, .cost = 0.1F},
    [IK_MAXIMUM] = {"maximum", "ik_binary", ORDERED},
    [IK_MINIMUM] = {"minimum", "ik_binary", ORDERED},
    [IK_POW] = {"pow", "ik_binary", STAGED_FLOATS, .high = 8, .ulps = 1, .cost = 0.7F},
    [IK_LOGADDEXP] = {"logaddexp", "ik_binary", STAGED_FLOATS, .ulps = 2, .cost = 1},
    [IK_REMAINDER] = {"remainder", "ik_binary", IK_REALS, IK_NARROW_FLOATS, NO_64_BIT_DIVISION,
                      .low = -100, .high = 100, .cost = 0.3F},
    [IK_REM_FLOOR] = {"rem_floor", "ik_binary", STAGED_FLOATS, .cost = 0.1F},

    [IK_EQ] = {"eq", "ik_binary", IK_ALL_DTYPES},
    [IK_NE] = {"ne", "ik_binary", IK_ALL_DTYPES},
    [IK_LT] = {"lt", "ik_binary", ORDERED},
    [IK_LE] = {"le", "ik_binary", ORDERED},
    [IK_GT] = {"gt", "ik_binary", ORDERED},
    [IK_GE] = {"ge", "ik_binary", ORDERED},

    [IK_RELU_BACKWARD] = {"relu_backward", "ik_binary", IK_FLOATS},
    [IK_SIGMOID_BACKWARD] = {"sigmoid_backward", "ik_binary", ACTIVATION, .ulps = 6},
    [IK_TANH_BACKWARD] = {"tanh_backward", "ik_binary", ACTIVATION, .ulps = 6},
    [IK_GELU_BACKWARD] = {"gelu_backward", "ik_binary", ACTIVATION, .ulps = 2},
    [IK_GELU_TANH_BACKWARD] = {"gelu_tanh_backward", "ik_binary", ACTIVATION, .ulps = 2},

    [IK_OP_AFFINE] = {"affine", "ik_affine", IK_REALS, IK_FLOAT8S},
    [IK_OP_ELU] = {"elu", "ik_elu", STAGED_FLOATS, .ulps = 4, .cost = 1},
    [IK_OP_WHERE] = {"where", "ik_where", IK_ALL_DTYPES},
};

const ik_family ik_elementwise_family = {"elementwise", ops, IK_COUNT(ops)};
