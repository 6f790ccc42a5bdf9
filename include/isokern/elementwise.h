/* Elementwise ops.
 *
 * Inputs broadcast to the output's shape by NumPy's rules, and a scalar is a tensor of rank 0. All
 * operands share one dtype unless an op says otherwise. A dtype that an op lacks is IK_UNSUPPORTED.
 *
 * Floats below f32 are widened to f32, computed and rounded once. Integer arithmetic wraps. Any
 * non-zero bool is true, and a bool result is 0 or 1. A computed NaN is the positive quiet NaN with
 * no payload; ops marked "moves" pass a value's bits through, those of a signalling NaN included.
 * Error bounds are for f32 and f64, over the whole range. Without one, an op on real numbers is
 * exact or correctly rounded. At infinity a function gives its limit. */
#ifndef ISOKERN_ELEMENTWISE_H
#define ISOKERN_ELEMENTWISE_H

#include <isokern/context.h>
#include <isokern/tensor.h>

/* Unary ops are numbered from 1 and binary ones from 101, so that a mix-up is an error. */
typedef enum ik_unary_op {
    /* Floats. */
    IK_EXP = 1,        /* 1 ULP */
    IK_EXPM1 = 2,      /* 1 ULP */
    IK_LOG = 3,        /* 1 ULP */
    IK_LOG1P = 4,      /* 1 ULP */
    IK_SIN = 5,        /* 1 ULP */
    IK_COS = 6,        /* 1 ULP */
    IK_TANH = 7,       /* 2 ULP */
    IK_SQRT = 8,       /* sqrt(-0) is -0 */
    IK_RSQRT = 9,      /* 1 / sqrt(x); 2 ULP */
    IK_RECIP = 10,     /* 1 / x */
    IK_ERF = 11,       /* 2 ULP */
    IK_ERFINV = 12,    /* 4 ULP; infinite at -1 and 1, and NaN beyond */
    IK_SIGMOID = 13,   /* 1 / (1 + exp(-x)); 4 ULP */
    IK_SILU = 14,      /* x sigmoid(x); 4 ULP */
    IK_GELU = 15,      /* x (1 + erf(x / sqrt(2))) / 2; 8 ULP, in the negative tail too */
    IK_GELU_TANH = 16, /* x (1 + tanh(sqrt(2 / pi) (x + 0.044715 x^3))) / 2; likewise */

    /* Floats, and integers, which are unchanged. */
    IK_FLOOR = 17,
    IK_CEIL = 18,
    IK_TRUNC = 19,
    IK_ROUND = 20,      /* ties away from zero */
    IK_ROUND_EVEN = 21, /* ties to even */

    /* Every dtype, but for the exceptions given. */
    IK_NEG = 22,    /* not bool; changes only a float's sign bit */
    IK_ABS = 23,    /* changes only a float's sign bit; c64 gives f32 and c128 gives f64 */
    IK_SQUARE = 24, /* x * x */
    IK_SIGN = 25,   /* -1, +0 or 1, and 0 for NaN; z / |z| if complex */
    IK_RELU = 26,   /* not complex; moves, so it keeps NaN and -0 */
    IK_CONJ = 27,   /* flips the sign bit of an imaginary part; moves any other number */

    /* Floats. */
    IK_HARDSWISH = 28, /* x min(max(x + 3, 0), 6) / 6; 2 ULP; -0 up to -3, and x itself from 3 */
    IK_LOG2 = 29,      /* 1 ULP; exact at powers of 2 */
    IK_LOG10 = 30,     /* 1 ULP; exact at powers of 10 */
    IK_EXP2 = 31       /* 1 ULP; exact at integers */
} ik_unary_op;

typedef enum ik_binary_op {
    /* Every dtype. On bool they are or, xor and and. */
    IK_ADD = 101,
    IK_SUB = 102,
    IK_MUL = 103,

    /* Not bool. Integers truncate: x / 0 is the dtype's maximum or minimum by the sign of x, 0 / 0
     * is 0, and minimum / -1 is the minimum. Complex division does not overflow early. */
    IK_DIV = 104,

    /* Not complex. They move: a NaN wins, a before b, and a wins a tie such as +0 and -0. */
    IK_MAXIMUM = 105,
    IK_MINIMUM = 106,

    /* Floats. */
    IK_POW = 107,       /* 1 ULP, with the special cases of C's pow */
    IK_LOGADDEXP = 108, /* log(exp(a) + exp(b)); within 2 ULP of the larger of 1 and the result */

    /* Floats and integers. It has the sign of b, as in Python: the exact fmod, plus one rounded add
     * of b where the signs differ. An integer modulo 0 is 0. */
    IK_REMAINDER = 109,

    /* Floats. a - floor(a / b) * b, each step rounded to f32, or to f64 for f64. */
    IK_REM_FLOOR = 110,

    /* The output is bool or u8. Only IK_NE is true of a NaN. The last four exclude complex. */
    IK_EQ = 111,
    IK_NE = 112,
    IK_LT = 113,
    IK_LE = 114,
    IK_GT = 115,
    IK_GE = 116,

    /* Floats. a is the gradient and b the forward op's input. The result is a times the derivative
     * at b, and the bounds are the derivative's. */
    IK_RELU_BACKWARD = 117,      /* 0 where b <= 0; elsewhere it moves a */
    IK_SIGMOID_BACKWARD = 118,   /* 6 ULP */
    IK_TANH_BACKWARD = 119,      /* 6 ULP */
    IK_GELU_BACKWARD = 120,      /* within 2 ULP of 1, since it passes through zero */
    IK_GELU_TANH_BACKWARD = 121, /* likewise */

    /* Floats. Gated activations: the unary op of a, times b. The activation has the unary op's bits
     * and bound in f32, or in f64 for f64, and a narrow result is rounded only once. */
    IK_SWIGLU = 122,     /* silu(a) b */
    IK_GEGLU = 123,      /* gelu(a) b */
    IK_GEGLU_TANH = 124, /* gelu_tanh(a) b */

    /* Floats. More gradients, with the operands of IK_RELU_BACKWARD. */
    IK_SILU_BACKWARD = 125,     /* within 2 ULP of 1, since it passes through zero */
    IK_HARDSWISH_BACKWARD = 126 /* 0 up to -3, a from 3, and a (b / 3 + 1 / 2) between; likewise */
} ik_binary_op;

IK_API ik_status ik_unary(const ik_context *ctx, ik_unary_op op, const ik_tensor *out,
                          const ik_tensor *x);

IK_API ik_status ik_binary(const ik_context *ctx, ik_binary_op op, const ik_tensor *out,
                           const ik_tensor *a, const ik_tensor *b);

/* x * mul + add, for floats and integers. `mul` and `add` have rank 0. The product and the sum are
 * each rounded to f32, or to f64 for f64. */
IK_API ik_status ik_affine(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                           const ik_tensor *mul, const ik_tensor *add);

/* x where x > 0, else alpha * expm1(x), for floats; 4 ULP. Unless x is f64, alpha is first rounded
 * to f32. */
IK_API ik_status ik_elu(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                        double alpha);

/* minimum(maximum(x, low), high) in one pass, for any dtype but the complex ones. It moves: a NaN
 * wins, x's before a bound's, and where low > high the result is high. Either bound may be NULL. */
IK_API ik_status ik_clamp(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                          const ik_tensor *low, const ik_tensor *high);

/* Moves a where the condition, of bool or any integer dtype, is non-zero, and b elsewhere. */
IK_API ik_status ik_where(const ik_context *ctx, const ik_tensor *out, const ik_tensor *condition,
                          const ik_tensor *a, const ik_tensor *b);

/* The shape to which `count` tensors broadcast. Only their shapes are read. */
IK_API ik_status ik_broadcast_shape(ik_shape *out, int32_t count, const ik_tensor *tensors);

#endif
