use super::*;
use crate::error::length;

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
    }
}

c_flags! {
    /// How a cast treats values that do not fit.
    CastFlags {
        SATURATE_INTEGERS = IK_CAST_SATURATE_INTEGERS,
        SATURATE_FLOATS = IK_CAST_SATURATE_FLOATS,
        CHECKED = IK_CAST_CHECKED,
    }
}

by_value! {
    UnaryOp => u32: |op| op as u32;
    BinaryOp => u32: |op| op as u32;
    CastFlags => u32: |flags| flags.0;
}

ops! {
    unary = ik_unary(op: UnaryOp, out: &ViewMut, x: &View);
    binary = ik_binary(op: BinaryOp, out: &ViewMut, a: &View, b: &View);
    affine = ik_affine(out: &ViewMut, x: &View, mul: &View, add: &View);
    elu = ik_elu(out: &ViewMut, x: &View, alpha: f64);
    r#where = ik_where(out: &ViewMut, condition: &View, a: &View, b: &View);
    cast = ik_cast(out: &ViewMut, x: &View, flags: CastFlags);
}

/// `ik_broadcast_shape`
pub fn broadcast_shape(views: &[View]) -> Result<Vec<usize>> {
    shape_from(|out| call!(ik_broadcast_shape(out, length(views), views.hold().as_ptr())))
}
