use super::*;

c_flags! {
    /// Flags of `addmm`.
    MatmulFlags {
        CONJUGATE_A = IK_MATMUL_CONJUGATE_A,
        CONJUGATE_B = IK_MATMUL_CONJUGATE_B,
    }
}

c_flags! {
    /// Flags of `quantized_matmul`.
    QuantizeFlags {
        TRANSPOSED = IK_QUANTIZE_TRANSPOSED,
    }
}

by_value! {
    MatmulFlags => u32: |flags| flags.0;
    QuantizeFlags => u32: |flags| flags.0;
}

/// The layout of quantized weights. Zero in a field means its default.
#[derive(Clone, Copy, Debug, Default)]
pub struct QuantizeOptions {
    /// Bits per weight; 4 by default.
    pub bits: i32,
    /// Weights per scale; 64 by default.
    pub group_size: i32,
}

impl Argument for QuantizeOptions {
    type Held = ByPointer<sys::ik_quantize_options>;
    fn hold(&self) -> Self::Held {
        ByPointer(Some(sys::ik_quantize_options {
            size: size_of::<sys::ik_quantize_options>(),
            bits: self.bits,
            group_size: self.group_size,
        }))
    }
}

ops! {
    matmul = ik_matmul(out: &ViewMut, a: &View, b: &View);
    addmm = ik_addmm(
        out: &ViewMut, a: &View, b: &View, c: Option<&View>, alpha: Option<&View>,
        beta: Option<&View>, flags: MatmulFlags
    );
    quantize = ik_quantize(
        codes: &ViewMut, scales: &ViewMut, biases: &ViewMut, x: &View, options: QuantizeOptions
    );
    dequantize = ik_dequantize(
        out: &ViewMut, codes: &View, scales: &View, biases: &View, options: QuantizeOptions
    );
    quantized_matmul = ik_quantized_matmul(
        out: &ViewMut, x: &View, codes: &View, scales: &View, biases: &View,
        options: QuantizeOptions, flags: QuantizeFlags
    );
}

shapes! {
    matmul_shape = ik_matmul_shape(a: &View, b: &View);
    dequantize_shape = ik_dequantize_shape(codes: &View, options: QuantizeOptions);
    quantized_matmul_shape = ik_quantized_matmul_shape(
        x: &View, codes: &View, options: QuantizeOptions, flags: QuantizeFlags
    );
}

/// `ik_quantize_shape`: the shape of the codes, and that of the scales and biases.
pub fn quantize_shape(x: &View, options: QuantizeOptions) -> Result<(Vec<usize>, Vec<usize>)> {
    let (x, options, mut scales) = (x.tensor(), options.hold(), sys::ik_shape::default());
    let codes = shape_from(|out| call!(ik_quantize_shape(out, &mut scales, &x, options.pass())))?;
    Ok((codes, extents(scales.ndim, &scales.extents)))
}
