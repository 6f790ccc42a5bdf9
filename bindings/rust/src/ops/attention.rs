use super::*;
use std::cell::Cell;

c_flags! {
    /// Which keys a query may see.
    AttentionFlags {
        CAUSAL = IK_ATTENTION_CAUSAL,
        BOTTOM_RIGHT = IK_ATTENTION_BOTTOM_RIGHT,
    }
}

/// Options of `attention` and its backward pass.
#[derive(Clone, Copy, Debug, Default)]
pub struct AttentionOptions<'a> {
    /// Bool, where false hides, or floats to add to the scores.
    pub mask: Option<&'a View<'a>>,
    /// 1 / sqrt(D) by default.
    pub scale: Option<f64>,
    /// If not 0, a scaled score `s` becomes `soft_cap * tanh(s / soft_cap)`.
    pub soft_cap: f64,
    /// If not 0, hides the keys that are this far from the query, or further.
    pub window: i64,
    /// Causality and alignment.
    pub flags: AttentionFlags,
}

pub(super) struct HeldAttention {
    mask: ByPointer<sys::ik_tensor>,
    scale: ByPointer<f64>,
    options: Cell<sys::ik_attention_options>,
}

impl HeldAttention {
    /// The mask and the scale have their final addresses only now.
    fn pass(&self) -> *const sys::ik_attention_options {
        let (mask, scale) = (self.mask.pass(), self.scale.pass());
        self.options.set(sys::ik_attention_options { mask, scale, ..self.options.get() });
        self.options.as_ptr()
    }
}

impl Argument for AttentionOptions<'_> {
    type Held = HeldAttention;
    fn hold(&self) -> Self::Held {
        let options = Cell::new(sys::ik_attention_options {
            size: size_of::<sys::ik_attention_options>(),
            soft_cap: self.soft_cap,
            window: self.window,
            flags: self.flags.0,
            ..Default::default()
        });
        HeldAttention { mask: self.mask.hold(), scale: ByPointer(self.scale), options }
    }
    fn access(&self) -> Access<'_> {
        self.mask.access()
    }
}

ops! {
    attention = ik_attention(
        out: &ViewMut, logsumexp: Option<&ViewMut>, q: &View, k: &View, v: &View,
        options: &AttentionOptions
    );
    attention_backward = ik_attention_backward(
        q_grad: &ViewMut, k_grad: &ViewMut, v_grad: &ViewMut, out_grad: &View, q: &View, k: &View,
        v: &View, options: &AttentionOptions
    );
}

shapes! {
    attention_shape = ik_attention_shape(q: &View, k: &View, v: &View);
}
