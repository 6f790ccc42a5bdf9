use super::*;
use crate::error::length;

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
    clamp = ik_clamp(out: &ViewMut, x: &View, low: Option<&View>, high: Option<&View>);
    r#where = ik_where(out: &ViewMut, condition: &View, a: &View, b: &View);
    cast = ik_cast(out: &ViewMut, x: &View, flags: CastFlags);
}

/// `ik_broadcast_shape`
pub fn broadcast_shape(views: &[View]) -> Result<Vec<usize>> {
    shape_from(|out| call!(ik_broadcast_shape(out, length(views), views.hold().as_ptr())))
}
