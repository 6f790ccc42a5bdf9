use super::*;

/// The geometry of a convolution. Pairs are (height, width); 1-D ops read the first of each.
#[derive(Clone, Copy, Debug)]
pub struct ConvOptions {
    /// The step between outputs.
    pub stride: [i64; 2],
    /// Zeros on both sides.
    pub padding: [i64; 2],
    /// The distance between taps.
    pub dilation: [i64; 2],
    /// Extra outputs at the far end, when transposed.
    pub output_padding: [i64; 2],
    /// Divides the channels of the input and of the output.
    pub groups: i64,
}

impl Default for ConvOptions {
    fn default() -> Self {
        Self {
            stride: [1; 2],
            padding: [0; 2],
            dilation: [1; 2],
            output_padding: [0; 2],
            groups: 1,
        }
    }
}

impl Argument for ConvOptions {
    type Held = ByPointer<sys::ik_conv_options>;
    fn hold(&self) -> Self::Held {
        ByPointer(Some(sys::ik_conv_options {
            size: size_of::<sys::ik_conv_options>(),
            stride: self.stride.as_ptr(),
            padding: self.padding.as_ptr(),
            dilation: self.dilation.as_ptr(),
            output_padding: self.output_padding.as_ptr(),
            groups: self.groups,
        }))
    }
}

/// The windows of a pooling. Pairs are (height, width).
#[derive(Clone, Copy, Debug, Default)]
pub struct PoolOptions {
    /// The extent of a window.
    pub kernel: [i64; 2],
    /// 0 means the kernel's extent.
    pub stride: [i64; 2],
    /// On both sides.
    pub padding: [i64; 2],
}

impl Argument for PoolOptions {
    type Held = ByPointer<sys::ik_pool2d_options>;
    fn hold(&self) -> Self::Held {
        ByPointer(Some(sys::ik_pool2d_options {
            size: size_of::<sys::ik_pool2d_options>(),
            kernel: self.kernel,
            stride: self.stride,
            padding: self.padding,
            ..Default::default()
        }))
    }
}

/// Where a bilinear resize samples.
#[derive(Clone, Copy, Debug, Default)]
pub struct UpsampleOptions {
    /// Output pixels per input pixel; 0 means the ratio of the extents.
    pub scale: [f64; 2],
    /// The corner pixels of the output lie on those of the input.
    pub align_corners: bool,
}

impl Argument for UpsampleOptions {
    type Held = ByPointer<sys::ik_upsample_options>;
    fn hold(&self) -> Self::Held {
        ByPointer(Some(sys::ik_upsample_options {
            size: size_of::<sys::ik_upsample_options>(),
            scale: self.scale,
            flags: u32::from(self.align_corners) * sys::IK_UPSAMPLE_ALIGN_CORNERS,
            reserved: 0,
        }))
    }
}

ops! {
    conv1d = ik_conv1d(
        out: &ViewMut, x: &View, weight: &View, bias: Option<&View>, options: &ConvOptions
    );
    conv2d = ik_conv2d(
        out: &ViewMut, x: &View, weight: &View, bias: Option<&View>, options: &ConvOptions
    );
    conv_transpose1d = ik_conv_transpose1d(
        out: &ViewMut, x: &View, weight: &View, bias: Option<&View>, options: &ConvOptions
    );
    conv_transpose2d = ik_conv_transpose2d(
        out: &ViewMut, x: &View, weight: &View, bias: Option<&View>, options: &ConvOptions
    );
    avg_pool2d = ik_avg_pool2d(out: &ViewMut, x: &View, options: &PoolOptions);
    max_pool2d = ik_max_pool2d(out: &ViewMut, x: &View, options: &PoolOptions);
    upsample_nearest1d = ik_upsample_nearest1d(out: &ViewMut, x: &View);
    upsample_nearest2d = ik_upsample_nearest2d(out: &ViewMut, x: &View);
    upsample_bilinear2d = ik_upsample_bilinear2d(
        out: &ViewMut, x: &View, options: &UpsampleOptions
    );
}

shapes! {
    conv_shape = ik_conv_shape(x: &View, weight: &View, options: &ConvOptions);
    conv_transpose_shape = ik_conv_transpose_shape(x: &View, weight: &View, options: &ConvOptions);
    pool2d_shape = ik_pool2d_shape(x: &View, options: &PoolOptions);
    upsample_shape = ik_upsample_shape(x: &View, options: &UpsampleOptions);
}
