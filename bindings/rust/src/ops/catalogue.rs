//! The elementwise ops, as scripts/record-api reads them from the catalogue.

c_enum! {
    /// A function of one element.
    UnaryOp {
        Exp = IK_EXP,
        Expm1 = IK_EXPM1,
        Log = IK_LOG,
        Log1p = IK_LOG1P,
        Sin = IK_SIN,
        Cos = IK_COS,
        Tanh = IK_TANH,
        Sqrt = IK_SQRT,
        Rsqrt = IK_RSQRT,
        Recip = IK_RECIP,
        Erf = IK_ERF,
        Erfinv = IK_ERFINV,
        Sigmoid = IK_SIGMOID,
        Silu = IK_SILU,
        Gelu = IK_GELU,
        GeluTanh = IK_GELU_TANH,
        Floor = IK_FLOOR,
        Ceil = IK_CEIL,
        Trunc = IK_TRUNC,
        Round = IK_ROUND,
        RoundEven = IK_ROUND_EVEN,
        Neg = IK_NEG,
        Abs = IK_ABS,
        Square = IK_SQUARE,
        Sign = IK_SIGN,
        Relu = IK_RELU,
        Conj = IK_CONJ,
        Hardswish = IK_HARDSWISH,
        Log2 = IK_LOG2,
        Log10 = IK_LOG10,
    }
}

c_enum! {
    /// A function of two elements.
    BinaryOp {
        Add = IK_ADD,
        Sub = IK_SUB,
        Mul = IK_MUL,
        Div = IK_DIV,
        Maximum = IK_MAXIMUM,
        Minimum = IK_MINIMUM,
        Pow = IK_POW,
        Logaddexp = IK_LOGADDEXP,
        Remainder = IK_REMAINDER,
        RemFloor = IK_REM_FLOOR,
        Eq = IK_EQ,
        Ne = IK_NE,
        Lt = IK_LT,
        Le = IK_LE,
        Gt = IK_GT,
        Ge = IK_GE,
        ReluBackward = IK_RELU_BACKWARD,
        SigmoidBackward = IK_SIGMOID_BACKWARD,
        TanhBackward = IK_TANH_BACKWARD,
        GeluBackward = IK_GELU_BACKWARD,
        GeluTanhBackward = IK_GELU_TANH_BACKWARD,
        Swiglu = IK_SWIGLU,
        Geglu = IK_GEGLU,
        GegluTanh = IK_GEGLU_TANH,
        SiluBackward = IK_SILU_BACKWARD,
        HardswishBackward = IK_HARDSWISH_BACKWARD,
    }
}
