use super::*;
use crate::Context;
use std::cell::Cell;

c_flags! {
    /// Flags of `fused_conv` and `pack_filters`.
    ConvFlags {
        TRANSPOSED = IK_CONV_TRANSPOSED,
    }
}

by_value! {
    ConvFlags => u32: |flags| flags.0;
}

/// `activation(product + bias) + residual`, rounded once.
#[derive(Clone, Copy, Debug, Default)]
pub struct LayerOptions<'a> {
    /// One element for each column, or channel, of the output.
    pub bias: Option<&'a View<'a>>,
    /// Broadcasts to the output, and may be the output itself.
    pub residual: Option<&'a View<'a>>,
    /// For floats only.
    pub activation: Option<UnaryOp>,
    /// Add the residual before the activation.
    pub residual_first: bool,
    /// Compute nothing, and store the call's scratch bytes here. Views may then be [`View::hollow`].
    pub query: Option<&'a Cell<usize>>,
}

pub(super) struct HeldLayer {
    terms: [ByPointer<sys::ik_tensor>; 2],
    options: Cell<sys::ik_layer_options>,
}

impl HeldLayer {
    /// The terms have their final addresses only now.
    fn pass(&self) -> *const sys::ik_layer_options {
        let (bias, residual) = (self.terms[0].pass(), self.terms[1].pass());
        self.options.set(sys::ik_layer_options { bias, residual, ..self.options.get() });
        self.options.as_ptr()
    }
}

impl Argument for LayerOptions<'_> {
    type Held = HeldLayer;
    fn hold(&self) -> Self::Held {
        let options = sys::ik_layer_options {
            size: size_of::<sys::ik_layer_options>(),
            activation: self.activation.map_or(0, |op| op as u32),
            flags: if self.residual_first { sys::IK_LAYER_RESIDUAL_FIRST } else { 0 },
            query: self.query.map_or(ptr::null_mut(), Cell::as_ptr),
            ..Default::default()
        };
        HeldLayer { terms: [self.bias.hold(), self.residual.hold()], options: Cell::new(options) }
    }
    fn access(&self) -> Access<'_> {
        let views = [self.bias, self.residual].map(|term| term.map_or(&[][..], slice::from_ref));
        Access { views, writes: false }
    }
}

/// Weights in the order that the kernels read them, for contexts of the ISA that packed them.
#[derive(Debug)]
pub struct Packed(*mut sys::ik_packed);

// Safety: they never change, and belong to no thread.
unsafe impl Send for Packed {}
unsafe impl Sync for Packed {}

impl Packed {
    /// A hollow view with their dtype and shape, for the functions that give shapes.
    pub fn view(&self) -> View<'_> {
        // Safety: the tensor and its shape last as long as the weights do.
        let (dtype, shape) = unsafe {
            let tensor = &*sys::ik_packed_tensor(self.0);
            (tensor.dtype, slice::from_raw_parts(tensor.shape, tensor.ndim as usize))
        };
        let dtype = crate::DType::from_raw(dtype).expect("a view had this dtype");
        View::hollow(dtype, &extents(shape.len() as i32, shape)).expect("a view had this shape")
    }

    /// `ik_packed_bytes`
    pub fn bytes(&self) -> usize {
        // Safety: the handle is live.
        unsafe { sys::ik_packed_bytes(self.0) }
    }
}

impl Drop for Packed {
    fn drop(&mut self) {
        // Safety: nothing borrows the weights, and null is ignored.
        unsafe { sys::ik_packed_destroy(self.0) }
    }
}

impl Argument for Packed {
    type Held = ByValue<*const sys::ik_packed>;
    fn hold(&self) -> Self::Held {
        ByValue(self.0)
    }
}

/// Like `ops!`, for functions that make packed weights.
macro_rules! packers {
    ($($name:ident = $function:ident($($argument:ident: $type:ty),*);)*) => {
        impl Context {$(
            #[doc = concat!("`", stringify!($function), "`")]
            pub fn $name(&self, $($argument: $type),*) -> Result<Packed> {
                let mut packed = Packed(ptr::null_mut());
                op!(self, [$($argument),*], $function(&mut packed.0, $($argument.hold().pass()),*))?;
                Ok(packed)
            }
        )*}
    };
}

packers! {
    pack_matrix = ik_pack_matrix(b: &View);
    pack_quantized = ik_pack_quantized(
        codes: &View, scales: &View, biases: &View, options: QuantizeOptions, flags: QuantizeFlags
    );
    pack_filters = ik_pack_filters(weight: &View, groups: i64, flags: ConvFlags);
    pack_ggml = ik_pack_ggml(blocks: &View, format: GgmlFormat);
}

ops! {
    fused_matmul = ik_fused_matmul(out: &ViewMut, a: &View, b: &View, layer: &LayerOptions);
    fused_quantized_matmul = ik_fused_quantized_matmul(
        out: &ViewMut, x: &View, codes: &View, scales: &View, biases: &View,
        options: QuantizeOptions, flags: QuantizeFlags, layer: &LayerOptions
    );
    fused_conv = ik_fused_conv(
        out: &ViewMut, x: &View, weight: &View, options: &ConvOptions, flags: ConvFlags,
        layer: &LayerOptions
    );
    ggml_matmul = ik_ggml_matmul(
        out: &ViewMut, x: &View, blocks: &View, format: GgmlFormat, layer: &LayerOptions
    );
    packed_matmul = ik_packed_matmul(out: &ViewMut, a: &View, weights: &Packed, layer: &LayerOptions);
    unpack_matrix = ik_unpack_matrix(out: &ViewMut, weights: &Packed);
    packed_conv = ik_packed_conv(
        out: &ViewMut, x: &View, weights: &Packed, options: &ConvOptions, layer: &LayerOptions
    );
}
