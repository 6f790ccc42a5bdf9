use super::*;

c_flags! {
    /// Flags of `rotary`.
    RotaryFlags {
        INTERLEAVED = IK_ROTARY_INTERLEAVED,
    }
}

by_value! {
    RotaryFlags => u32: |flags| flags.0;
}

ops! {
    rotary = ik_rotary(out: &ViewMut, x: &View, cos: &View, sin: &View, flags: RotaryFlags);
}
