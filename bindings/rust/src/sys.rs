//! The raw C API, as scripts/record-api reads it from the headers, which document it.
#![allow(non_camel_case_types, missing_docs)]
pub const IK_MAX_NDIM: u32 = 64;
pub const IK_MAX_THREADS: u32 = 1024;
pub const IK_MEMORY_ALIGNMENT: u32 = 64;
pub const IK_VERSION_MAJOR: u32 = 0;
pub const IK_VERSION_MINOR: u32 = 2;
pub const IK_VERSION_PATCH: u32 = 0;
pub const IK_OK: ik_status = 0;
pub const IK_INVALID_ARGUMENT: ik_status = 1;
pub const IK_INVALID_SHAPE: ik_status = 2;
pub const IK_INVALID_DTYPE: ik_status = 3;
pub const IK_INVALID_AXIS: ik_status = 4;
pub const IK_INVALID_INDEX: ik_status = 5;
pub const IK_INVALID_VALUE: ik_status = 6;
pub const IK_UNSUPPORTED: ik_status = 7;
pub const IK_OUT_OF_MEMORY: ik_status = 8;
pub type ik_status = core::ffi::c_uint;
extern "C" {
    pub fn ik_status_name(status: ik_status) -> *const core::ffi::c_char;
    pub fn ik_last_error() -> *const core::ffi::c_char;
}
pub type __int32_t = core::ffi::c_int;
pub type __uint32_t = core::ffi::c_uint;
pub type __int64_t = core::ffi::c_long;
pub type __uint64_t = core::ffi::c_ulong;
pub const IK_BOOL: ik_dtype = 1;
pub const IK_U8: ik_dtype = 2;
pub const IK_U16: ik_dtype = 3;
pub const IK_U32: ik_dtype = 4;
pub const IK_U64: ik_dtype = 5;
pub const IK_I8: ik_dtype = 6;
pub const IK_I16: ik_dtype = 7;
pub const IK_I32: ik_dtype = 8;
pub const IK_I64: ik_dtype = 9;
pub const IK_F8E4M3: ik_dtype = 10;
pub const IK_F8E5M2: ik_dtype = 11;
pub const IK_F16: ik_dtype = 12;
pub const IK_BF16: ik_dtype = 13;
pub const IK_F32: ik_dtype = 14;
pub const IK_F64: ik_dtype = 15;
pub const IK_C64: ik_dtype = 16;
pub const IK_C128: ik_dtype = 17;
pub type ik_dtype = core::ffi::c_uint;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct ik_tensor {
    pub data: *mut core::ffi::c_void,
    pub dtype: ik_dtype,
    pub ndim: i32,
    pub shape: *const i64,
    pub strides: *const i64,
}
impl Default for ik_tensor {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct ik_shape {
    pub ndim: i32,
    pub extents: [i64; 64usize],
}
impl Default for ik_shape {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
extern "C" {
    pub fn ik_dtype_size(dtype: ik_dtype) -> usize;
    pub fn ik_dtype_name(dtype: ik_dtype) -> *const core::ffi::c_char;
    pub fn ik_from_dlpack_untyped(
        out: *mut ik_tensor,
        dl_tensor: *const core::ffi::c_void,
    ) -> ik_status;
    pub fn ik_to_dlpack_untyped(
        dl_tensor: *mut core::ffi::c_void,
        strides: *mut i64,
        tensor: *const ik_tensor,
    ) -> ik_status;
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct ik_context {
    _unused: [u8; 0],
}
pub const IK_ISA_AUTO: ik_isa = 0;
pub const IK_ISA_SCALAR: ik_isa = 1;
pub const IK_ISA_AVX2: ik_isa = 2;
pub const IK_ISA_AVX512: ik_isa = 3;
pub const IK_ISA_NEON: ik_isa = 4;
pub type ik_isa = core::ffi::c_uint;
pub const IK_ENGINE_AUTO: ik_engine = 0;
pub const IK_ENGINE_REPRODUCIBLE: ik_engine = 1;
pub const IK_ENGINE_ONEDNN: ik_engine = 2;
pub const IK_ENGINE_FASTEST: ik_engine = 3;
pub type ik_engine = core::ffi::c_uint;
pub type ik_task_fn =
    ::std::option::Option<unsafe extern "C" fn(task_data: *mut core::ffi::c_void, index: i32)>;
pub type ik_parallel_for_fn = ::std::option::Option<
    unsafe extern "C" fn(
        user_data: *mut core::ffi::c_void,
        count: i32,
        task: ik_task_fn,
        task_data: *mut core::ffi::c_void,
    ),
>;
pub type ik_allocate_fn = ::std::option::Option<
    unsafe extern "C" fn(
        user_data: *mut core::ffi::c_void,
        size: usize,
        alignment: usize,
    ) -> *mut core::ffi::c_void,
>;
pub type ik_release_fn = ::std::option::Option<
    unsafe extern "C" fn(
        user_data: *mut core::ffi::c_void,
        memory: *mut core::ffi::c_void,
        size: usize,
    ),
>;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct ik_context_options {
    pub size: usize,
    pub isa: ik_isa,
    pub engine: ik_engine,
    pub threads: i32,
    pub parallel_for: ik_parallel_for_fn,
    pub parallel_for_data: *mut core::ffi::c_void,
    pub allocate: ik_allocate_fn,
    pub release: ik_release_fn,
    pub allocator_data: *mut core::ffi::c_void,
}
impl Default for ik_context_options {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
extern "C" {
    pub fn ik_context_create(
        out: *mut *mut ik_context,
        options: *const ik_context_options,
    ) -> ik_status;
    pub fn ik_context_destroy(ctx: *mut ik_context);
    pub fn ik_context_get_options(
        ctx: *const ik_context,
        out: *mut ik_context_options,
    ) -> ik_status;
    pub fn ik_isa_supported(isa: ik_isa) -> bool;
    pub fn ik_isa_name(isa: ik_isa) -> *const core::ffi::c_char;
    pub fn ik_isa_from_name(out: *mut ik_isa, name: *const core::ffi::c_char) -> ik_status;
}
pub const IK_ATTENTION_CAUSAL: u32 = 1;
pub const IK_ATTENTION_BOTTOM_RIGHT: u32 = 2;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct ik_attention_options {
    pub size: usize,
    pub mask: *const ik_tensor,
    pub scale: *const f64,
    pub soft_cap: f64,
    pub window: i64,
    pub flags: u32,
    pub reserved: u32,
}
impl Default for ik_attention_options {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
extern "C" {
    pub fn ik_attention(
        ctx: *const ik_context,
        out: *const ik_tensor,
        logsumexp: *const ik_tensor,
        q: *const ik_tensor,
        k: *const ik_tensor,
        v: *const ik_tensor,
        options: *const ik_attention_options,
    ) -> ik_status;
    pub fn ik_attention_backward(
        ctx: *const ik_context,
        q_grad: *const ik_tensor,
        k_grad: *const ik_tensor,
        v_grad: *const ik_tensor,
        out_grad: *const ik_tensor,
        q: *const ik_tensor,
        k: *const ik_tensor,
        v: *const ik_tensor,
        options: *const ik_attention_options,
    ) -> ik_status;
    pub fn ik_attention_shape(
        out: *mut ik_shape,
        q: *const ik_tensor,
        k: *const ik_tensor,
        v: *const ik_tensor,
    ) -> ik_status;
}
pub const IK_CAST_SATURATE_INTEGERS: u32 = 1;
pub const IK_CAST_SATURATE_FLOATS: u32 = 2;
pub const IK_CAST_CHECKED: u32 = 4;
extern "C" {
    pub fn ik_cast(
        ctx: *const ik_context,
        out: *const ik_tensor,
        x: *const ik_tensor,
        flags: u32,
    ) -> ik_status;
    pub fn ik_can_convert(from: ik_dtype, to: ik_dtype) -> bool;
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct ik_conv_options {
    pub size: usize,
    pub stride: *const i64,
    pub padding: *const i64,
    pub dilation: *const i64,
    pub output_padding: *const i64,
    pub groups: i64,
}
impl Default for ik_conv_options {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
extern "C" {
    pub fn ik_conv1d(
        ctx: *const ik_context,
        out: *const ik_tensor,
        x: *const ik_tensor,
        weight: *const ik_tensor,
        bias: *const ik_tensor,
        options: *const ik_conv_options,
    ) -> ik_status;
    pub fn ik_conv2d(
        ctx: *const ik_context,
        out: *const ik_tensor,
        x: *const ik_tensor,
        weight: *const ik_tensor,
        bias: *const ik_tensor,
        options: *const ik_conv_options,
    ) -> ik_status;
    pub fn ik_conv_transpose1d(
        ctx: *const ik_context,
        out: *const ik_tensor,
        x: *const ik_tensor,
        weight: *const ik_tensor,
        bias: *const ik_tensor,
        options: *const ik_conv_options,
    ) -> ik_status;
    pub fn ik_conv_transpose2d(
        ctx: *const ik_context,
        out: *const ik_tensor,
        x: *const ik_tensor,
        weight: *const ik_tensor,
        bias: *const ik_tensor,
        options: *const ik_conv_options,
    ) -> ik_status;
    pub fn ik_conv_shape(
        out: *mut ik_shape,
        x: *const ik_tensor,
        weight: *const ik_tensor,
        options: *const ik_conv_options,
    ) -> ik_status;
    pub fn ik_conv_transpose_shape(
        out: *mut ik_shape,
        x: *const ik_tensor,
        weight: *const ik_tensor,
        options: *const ik_conv_options,
    ) -> ik_status;
}
pub const IK_CONV_TRANSPOSED: u32 = 1;
extern "C" {
    pub fn ik_conv_backward(
        ctx: *const ik_context,
        x_grad: *const ik_tensor,
        weight_grad: *const ik_tensor,
        bias_grad: *const ik_tensor,
        out_grad: *const ik_tensor,
        x: *const ik_tensor,
        weight: *const ik_tensor,
        options: *const ik_conv_options,
        flags: u32,
    ) -> ik_status;
}
pub const IK_EXP: ik_unary_op = 1;
pub const IK_EXPM1: ik_unary_op = 2;
pub const IK_LOG: ik_unary_op = 3;
pub const IK_LOG1P: ik_unary_op = 4;
pub const IK_SIN: ik_unary_op = 5;
pub const IK_COS: ik_unary_op = 6;
pub const IK_TANH: ik_unary_op = 7;
pub const IK_SQRT: ik_unary_op = 8;
pub const IK_RSQRT: ik_unary_op = 9;
pub const IK_RECIP: ik_unary_op = 10;
pub const IK_ERF: ik_unary_op = 11;
pub const IK_ERFINV: ik_unary_op = 12;
pub const IK_SIGMOID: ik_unary_op = 13;
pub const IK_SILU: ik_unary_op = 14;
pub const IK_GELU: ik_unary_op = 15;
pub const IK_GELU_TANH: ik_unary_op = 16;
pub const IK_FLOOR: ik_unary_op = 17;
pub const IK_CEIL: ik_unary_op = 18;
pub const IK_TRUNC: ik_unary_op = 19;
pub const IK_ROUND: ik_unary_op = 20;
pub const IK_ROUND_EVEN: ik_unary_op = 21;
pub const IK_NEG: ik_unary_op = 22;
pub const IK_ABS: ik_unary_op = 23;
pub const IK_SQUARE: ik_unary_op = 24;
pub const IK_SIGN: ik_unary_op = 25;
pub const IK_RELU: ik_unary_op = 26;
pub const IK_CONJ: ik_unary_op = 27;
pub const IK_HARDSWISH: ik_unary_op = 28;
pub const IK_LOG2: ik_unary_op = 29;
pub const IK_LOG10: ik_unary_op = 30;
pub const IK_EXP2: ik_unary_op = 31;
pub type ik_unary_op = core::ffi::c_uint;
pub const IK_ADD: ik_binary_op = 101;
pub const IK_SUB: ik_binary_op = 102;
pub const IK_MUL: ik_binary_op = 103;
pub const IK_DIV: ik_binary_op = 104;
pub const IK_MAXIMUM: ik_binary_op = 105;
pub const IK_MINIMUM: ik_binary_op = 106;
pub const IK_POW: ik_binary_op = 107;
pub const IK_LOGADDEXP: ik_binary_op = 108;
pub const IK_REMAINDER: ik_binary_op = 109;
pub const IK_REM_FLOOR: ik_binary_op = 110;
pub const IK_EQ: ik_binary_op = 111;
pub const IK_NE: ik_binary_op = 112;
pub const IK_LT: ik_binary_op = 113;
pub const IK_LE: ik_binary_op = 114;
pub const IK_GT: ik_binary_op = 115;
pub const IK_GE: ik_binary_op = 116;
pub const IK_RELU_BACKWARD: ik_binary_op = 117;
pub const IK_SIGMOID_BACKWARD: ik_binary_op = 118;
pub const IK_TANH_BACKWARD: ik_binary_op = 119;
pub const IK_GELU_BACKWARD: ik_binary_op = 120;
pub const IK_GELU_TANH_BACKWARD: ik_binary_op = 121;
pub const IK_SWIGLU: ik_binary_op = 122;
pub const IK_GEGLU: ik_binary_op = 123;
pub const IK_GEGLU_TANH: ik_binary_op = 124;
pub const IK_SILU_BACKWARD: ik_binary_op = 125;
pub const IK_HARDSWISH_BACKWARD: ik_binary_op = 126;
pub type ik_binary_op = core::ffi::c_uint;
extern "C" {
    pub fn ik_unary(
        ctx: *const ik_context,
        op: ik_unary_op,
        out: *const ik_tensor,
        x: *const ik_tensor,
    ) -> ik_status;
    pub fn ik_binary(
        ctx: *const ik_context,
        op: ik_binary_op,
        out: *const ik_tensor,
        a: *const ik_tensor,
        b: *const ik_tensor,
    ) -> ik_status;
    pub fn ik_affine(
        ctx: *const ik_context,
        out: *const ik_tensor,
        x: *const ik_tensor,
        mul: *const ik_tensor,
        add: *const ik_tensor,
    ) -> ik_status;
    pub fn ik_elu(
        ctx: *const ik_context,
        out: *const ik_tensor,
        x: *const ik_tensor,
        alpha: f64,
    ) -> ik_status;
    pub fn ik_clamp(
        ctx: *const ik_context,
        out: *const ik_tensor,
        x: *const ik_tensor,
        low: *const ik_tensor,
        high: *const ik_tensor,
    ) -> ik_status;
    pub fn ik_where(
        ctx: *const ik_context,
        out: *const ik_tensor,
        condition: *const ik_tensor,
        a: *const ik_tensor,
        b: *const ik_tensor,
    ) -> ik_status;
    pub fn ik_broadcast_shape(
        out: *mut ik_shape,
        count: i32,
        tensors: *const ik_tensor,
    ) -> ik_status;
}
pub const IK_MAX_FORMULA_INPUTS: u32 = 3;
pub const IK_MAX_FORMULA_STEPS: u32 = 32;
pub const IK_STEP_CONSTANT: u32 = 301;
pub const IK_STEP_WHERE: u32 = 302;
pub const IK_STEP_LERP: u32 = 303;
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct ik_step {
    pub op: i32,
    pub operands: [i32; 3usize],
    pub constant: f64,
    pub imaginary: f64,
}
extern "C" {
    pub fn ik_evaluate(
        ctx: *const ik_context,
        out: *const ik_tensor,
        input_count: i32,
        inputs: *const ik_tensor,
        step_count: i32,
        steps: *const ik_step,
    ) -> ik_status;
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct ik_quantize_options {
    pub size: usize,
    pub bits: i32,
    pub group_size: i32,
}
extern "C" {
    pub fn ik_quantize(
        ctx: *const ik_context,
        codes: *const ik_tensor,
        scales: *const ik_tensor,
        biases: *const ik_tensor,
        x: *const ik_tensor,
        options: *const ik_quantize_options,
    ) -> ik_status;
    pub fn ik_dequantize(
        ctx: *const ik_context,
        out: *const ik_tensor,
        codes: *const ik_tensor,
        scales: *const ik_tensor,
        biases: *const ik_tensor,
        options: *const ik_quantize_options,
    ) -> ik_status;
}
pub const IK_QUANTIZE_TRANSPOSED: u32 = 1;
extern "C" {
    pub fn ik_quantized_matmul(
        ctx: *const ik_context,
        out: *const ik_tensor,
        x: *const ik_tensor,
        codes: *const ik_tensor,
        scales: *const ik_tensor,
        biases: *const ik_tensor,
        options: *const ik_quantize_options,
        flags: u32,
    ) -> ik_status;
    pub fn ik_quantize_shape(
        codes: *mut ik_shape,
        scales: *mut ik_shape,
        x: *const ik_tensor,
        options: *const ik_quantize_options,
    ) -> ik_status;
    pub fn ik_dequantize_shape(
        out: *mut ik_shape,
        codes: *const ik_tensor,
        options: *const ik_quantize_options,
    ) -> ik_status;
    pub fn ik_quantized_matmul_shape(
        out: *mut ik_shape,
        x: *const ik_tensor,
        codes: *const ik_tensor,
        options: *const ik_quantize_options,
        flags: u32,
    ) -> ik_status;
}
pub const IK_LAYER_RESIDUAL_FIRST: u32 = 1;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct ik_layer_options {
    pub size: usize,
    pub bias: *const ik_tensor,
    pub residual: *const ik_tensor,
    pub activation: ik_unary_op,
    pub flags: u32,
    pub query: *mut usize,
}
impl Default for ik_layer_options {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
extern "C" {
    pub fn ik_fused_matmul(
        ctx: *const ik_context,
        out: *const ik_tensor,
        a: *const ik_tensor,
        b: *const ik_tensor,
        layer: *const ik_layer_options,
    ) -> ik_status;
    pub fn ik_fused_quantized_matmul(
        ctx: *const ik_context,
        out: *const ik_tensor,
        x: *const ik_tensor,
        codes: *const ik_tensor,
        scales: *const ik_tensor,
        biases: *const ik_tensor,
        options: *const ik_quantize_options,
        flags: u32,
        layer: *const ik_layer_options,
    ) -> ik_status;
    pub fn ik_fused_conv(
        ctx: *const ik_context,
        out: *const ik_tensor,
        x: *const ik_tensor,
        weight: *const ik_tensor,
        options: *const ik_conv_options,
        flags: u32,
        layer: *const ik_layer_options,
    ) -> ik_status;
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct ik_packed {
    _unused: [u8; 0],
}
extern "C" {
    pub fn ik_pack_matrix(
        ctx: *const ik_context,
        out: *mut *mut ik_packed,
        b: *const ik_tensor,
    ) -> ik_status;
    pub fn ik_pack_quantized(
        ctx: *const ik_context,
        out: *mut *mut ik_packed,
        codes: *const ik_tensor,
        scales: *const ik_tensor,
        biases: *const ik_tensor,
        options: *const ik_quantize_options,
        flags: u32,
    ) -> ik_status;
    pub fn ik_pack_filters(
        ctx: *const ik_context,
        out: *mut *mut ik_packed,
        weight: *const ik_tensor,
        groups: i64,
        flags: u32,
    ) -> ik_status;
    pub fn ik_unpack_matrix(
        ctx: *const ik_context,
        out: *const ik_tensor,
        weights: *const ik_packed,
    ) -> ik_status;
    pub fn ik_packed_destroy(weights: *mut ik_packed);
    pub fn ik_packed_tensor(weights: *const ik_packed) -> *const ik_tensor;
    pub fn ik_packed_bytes(weights: *const ik_packed) -> usize;
    pub fn ik_packed_matmul(
        ctx: *const ik_context,
        out: *const ik_tensor,
        a: *const ik_tensor,
        weights: *const ik_packed,
        layer: *const ik_layer_options,
    ) -> ik_status;
    pub fn ik_packed_conv(
        ctx: *const ik_context,
        out: *const ik_tensor,
        x: *const ik_tensor,
        weights: *const ik_packed,
        options: *const ik_conv_options,
        layer: *const ik_layer_options,
    ) -> ik_status;
}
pub const IK_GGML_Q4_0: ik_ggml_format = 2;
pub const IK_GGML_Q4_1: ik_ggml_format = 3;
pub const IK_GGML_Q5_0: ik_ggml_format = 6;
pub const IK_GGML_Q5_1: ik_ggml_format = 7;
pub const IK_GGML_Q8_0: ik_ggml_format = 8;
pub const IK_GGML_Q8_1: ik_ggml_format = 9;
pub const IK_GGML_Q2_K: ik_ggml_format = 10;
pub const IK_GGML_Q3_K: ik_ggml_format = 11;
pub const IK_GGML_Q4_K: ik_ggml_format = 12;
pub const IK_GGML_Q5_K: ik_ggml_format = 13;
pub const IK_GGML_Q6_K: ik_ggml_format = 14;
pub const IK_GGML_Q8_K: ik_ggml_format = 15;
pub const IK_GGML_IQ4_NL: ik_ggml_format = 20;
pub const IK_GGML_IQ4_XS: ik_ggml_format = 23;
pub const IK_GGML_MXFP4: ik_ggml_format = 39;
pub type ik_ggml_format = core::ffi::c_uint;
extern "C" {
    pub fn ik_ggml_format_name(format: ik_ggml_format) -> *const core::ffi::c_char;
    pub fn ik_ggml_block_length(format: ik_ggml_format) -> i64;
    pub fn ik_ggml_block_bytes(format: ik_ggml_format) -> i64;
    pub fn ik_ggml_format_from_name(
        out: *mut ik_ggml_format,
        name: *const core::ffi::c_char,
    ) -> ik_status;
    pub fn ik_ggml_quantize(
        ctx: *const ik_context,
        blocks: *const ik_tensor,
        x: *const ik_tensor,
        format: ik_ggml_format,
        importance: *const ik_tensor,
    ) -> ik_status;
    pub fn ik_ggml_dequantize(
        ctx: *const ik_context,
        out: *const ik_tensor,
        blocks: *const ik_tensor,
        format: ik_ggml_format,
        rows: *const ik_tensor,
    ) -> ik_status;
    pub fn ik_ggml_matmul(
        ctx: *const ik_context,
        out: *const ik_tensor,
        x: *const ik_tensor,
        blocks: *const ik_tensor,
        format: ik_ggml_format,
        layer: *const ik_layer_options,
    ) -> ik_status;
    pub fn ik_pack_ggml(
        ctx: *const ik_context,
        out: *mut *mut ik_packed,
        blocks: *const ik_tensor,
        format: ik_ggml_format,
    ) -> ik_status;
    pub fn ik_ggml_unpack(
        ctx: *const ik_context,
        blocks: *const ik_tensor,
        weights: *const ik_packed,
        rows: *const ik_tensor,
    ) -> ik_status;
    pub fn ik_ggml_quantize_shape(
        blocks: *mut ik_shape,
        x: *const ik_tensor,
        format: ik_ggml_format,
    ) -> ik_status;
    pub fn ik_ggml_dequantize_shape(
        out: *mut ik_shape,
        blocks: *const ik_tensor,
        format: ik_ggml_format,
        rows: *const ik_tensor,
    ) -> ik_status;
    pub fn ik_ggml_matmul_shape(
        out: *mut ik_shape,
        x: *const ik_tensor,
        blocks: *const ik_tensor,
        format: ik_ggml_format,
    ) -> ik_status;
}
pub const IK_INDEX_SKIP_SENTINEL: u32 = 1;
pub const IK_INDEX_WRAP_NEGATIVES: u32 = 2;
pub const IK_INDEX_CLAMP: u32 = 4;
extern "C" {
    pub fn ik_gather(
        ctx: *const ik_context,
        out: *const ik_tensor,
        x: *const ik_tensor,
        index: *const ik_tensor,
        axis: i32,
        flags: u32,
    ) -> ik_status;
    pub fn ik_scatter(
        ctx: *const ik_context,
        out: *const ik_tensor,
        updates: *const ik_tensor,
        index: *const ik_tensor,
        axis: i32,
        flags: u32,
    ) -> ik_status;
    pub fn ik_scatter_add(
        ctx: *const ik_context,
        out: *const ik_tensor,
        updates: *const ik_tensor,
        index: *const ik_tensor,
        axis: i32,
        flags: u32,
    ) -> ik_status;
    pub fn ik_index_select(
        ctx: *const ik_context,
        out: *const ik_tensor,
        x: *const ik_tensor,
        index: *const ik_tensor,
        axis: i32,
        flags: u32,
    ) -> ik_status;
    pub fn ik_index_select_shape(
        out: *mut ik_shape,
        x: *const ik_tensor,
        index: *const ik_tensor,
        axis: i32,
    ) -> ik_status;
    pub fn ik_index_add(
        ctx: *const ik_context,
        out: *const ik_tensor,
        updates: *const ik_tensor,
        index: *const ik_tensor,
        axis: i32,
        flags: u32,
    ) -> ik_status;
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct ik_strided_view {
    pub data: *mut core::ffi::c_void,
    pub dtype: ik_dtype,
    pub ndim: i32,
    pub shape: [i64; 64usize],
    pub strides: [i64; 64usize],
}
impl Default for ik_strided_view {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
extern "C" {
    pub fn ik_view_tensor(out: *mut ik_tensor, view: *const ik_strided_view);
    pub fn ik_copy(ctx: *const ik_context, out: *const ik_tensor, x: *const ik_tensor)
        -> ik_status;
    pub fn ik_broadcast_view(
        out: *mut ik_strided_view,
        x: *const ik_tensor,
        ndim: i32,
        shape: *const i64,
    ) -> ik_status;
    pub fn ik_fill(
        ctx: *const ik_context,
        out: *const ik_tensor,
        value: *const ik_tensor,
    ) -> ik_status;
    pub fn ik_copy2d(
        ctx: *const ik_context,
        out: *mut core::ffi::c_void,
        out_pitch: i64,
        x: *const core::ffi::c_void,
        x_pitch: i64,
        dtype: ik_dtype,
        rows: i64,
        columns: i64,
    ) -> ik_status;
    pub fn ik_concatenate(
        ctx: *const ik_context,
        out: *const ik_tensor,
        count: i32,
        inputs: *const ik_tensor,
        axis: i32,
    ) -> ik_status;
    pub fn ik_concatenate_shape(
        out: *mut ik_shape,
        count: i32,
        inputs: *const ik_tensor,
        axis: i32,
    ) -> ik_status;
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct ik_slice {
    pub start: i64,
    pub stop: i64,
    pub step: i64,
}
extern "C" {
    pub fn ik_slice_view(
        out: *mut ik_strided_view,
        x: *const ik_tensor,
        nslices: i32,
        slices: *const ik_slice,
    ) -> ik_status;
    pub fn ik_slice_update(
        ctx: *const ik_context,
        out: *const ik_tensor,
        update: *const ik_tensor,
        nslices: i32,
        slices: *const ik_slice,
    ) -> ik_status;
    pub fn ik_transpose(
        ctx: *const ik_context,
        out: *const ik_tensor,
        x: *const ik_tensor,
        naxes: i32,
        axes: *const i32,
    ) -> ik_status;
    pub fn ik_transpose_view(
        out: *mut ik_strided_view,
        x: *const ik_tensor,
        naxes: i32,
        axes: *const i32,
    ) -> ik_status;
}
pub const IK_ROW_MAJOR: ik_order = 1;
pub const IK_COLUMN_MAJOR: ik_order = 2;
pub type ik_order = core::ffi::c_uint;
extern "C" {
    pub fn ik_reshape(
        ctx: *const ik_context,
        out: *const ik_tensor,
        x: *const ik_tensor,
        order: ik_order,
    ) -> ik_status;
    pub fn ik_reshape_view(
        out: *mut ik_strided_view,
        x: *const ik_tensor,
        ndim: i32,
        shape: *const i64,
        order: ik_order,
    ) -> ik_status;
    pub fn ik_broadcast_in_dim(
        ctx: *const ik_context,
        out: *const ik_tensor,
        x: *const ik_tensor,
        naxes: i32,
        axes: *const i32,
    ) -> ik_status;
    pub fn ik_broadcast_in_dim_view(
        out: *mut ik_strided_view,
        x: *const ik_tensor,
        ndim: i32,
        shape: *const i64,
        naxes: i32,
        axes: *const i32,
    ) -> ik_status;
    pub fn ik_extract_diagonal(
        ctx: *const ik_context,
        out: *const ik_tensor,
        x: *const ik_tensor,
        axis_a: i32,
        axis_b: i32,
    ) -> ik_status;
    pub fn ik_extract_diagonal_view(
        out: *mut ik_strided_view,
        x: *const ik_tensor,
        axis_a: i32,
        axis_b: i32,
    ) -> ik_status;
    pub fn ik_extract_diagonal_shape(
        out: *mut ik_shape,
        x: *const ik_tensor,
        axis_a: i32,
        axis_b: i32,
    ) -> ik_status;
    pub fn ik_embed_diagonal(
        ctx: *const ik_context,
        out: *const ik_tensor,
        x: *const ik_tensor,
        axis: i32,
        new_axis: i32,
    ) -> ik_status;
    pub fn ik_embed_diagonal_shape(
        out: *mut ik_shape,
        x: *const ik_tensor,
        axis: i32,
        new_axis: i32,
    ) -> ik_status;
    pub fn ik_tril(
        ctx: *const ik_context,
        out: *const ik_tensor,
        x: *const ik_tensor,
        row_axis: i32,
        column_axis: i32,
        k: i64,
    ) -> ik_status;
    pub fn ik_triu(
        ctx: *const ik_context,
        out: *const ik_tensor,
        x: *const ik_tensor,
        row_axis: i32,
        column_axis: i32,
        k: i64,
    ) -> ik_status;
}
pub const IK_MATMUL_CONJUGATE_A: u32 = 1;
pub const IK_MATMUL_CONJUGATE_B: u32 = 2;
extern "C" {
    pub fn ik_matmul(
        ctx: *const ik_context,
        out: *const ik_tensor,
        a: *const ik_tensor,
        b: *const ik_tensor,
    ) -> ik_status;
    pub fn ik_addmm(
        ctx: *const ik_context,
        out: *const ik_tensor,
        a: *const ik_tensor,
        b: *const ik_tensor,
        c: *const ik_tensor,
        alpha: *const ik_tensor,
        beta: *const ik_tensor,
        flags: u32,
    ) -> ik_status;
    pub fn ik_matmul_shape(
        out: *mut ik_shape,
        a: *const ik_tensor,
        b: *const ik_tensor,
    ) -> ik_status;
}
pub const IK_MEMORY_ZEROED: u32 = 1;
extern "C" {
    pub fn ik_memory_allocate(
        out: *mut *mut core::ffi::c_void,
        size: usize,
        flags: u32,
    ) -> ik_status;
    pub fn ik_memory_free(memory: *mut core::ffi::c_void);
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct ik_buffer_pool {
    _unused: [u8; 0],
}
extern "C" {
    pub fn ik_buffer_pool_create(out: *mut *mut ik_buffer_pool, max_idle_bytes: usize)
        -> ik_status;
    pub fn ik_buffer_pool_destroy(pool: *mut ik_buffer_pool);
    pub fn ik_buffer_pool_acquire(
        pool: *mut ik_buffer_pool,
        out: *mut *mut core::ffi::c_void,
        size: usize,
        flags: u32,
    ) -> ik_status;
    pub fn ik_buffer_pool_release(pool: *mut ik_buffer_pool, memory: *mut core::ffi::c_void);
    pub fn ik_buffer_pool_trim(pool: *mut ik_buffer_pool, idle_bytes: usize);
    pub fn ik_buffer_pool_attach(
        pool: *mut ik_buffer_pool,
        options: *mut ik_context_options,
    ) -> ik_status;
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct ik_buffer_pool_stats {
    pub size: usize,
    pub idle_bytes: u64,
    pub used_bytes: u64,
    pub hits: u64,
    pub misses: u64,
}
extern "C" {
    pub fn ik_buffer_pool_get_stats(
        pool: *mut ik_buffer_pool,
        out: *mut ik_buffer_pool_stats,
    ) -> ik_status;
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct ik_memory_figures {
    pub size: usize,
    pub total_bytes: u64,
    pub available_bytes: u64,
}
extern "C" {
    pub fn ik_memory_get_figures(out: *mut ik_memory_figures) -> ik_status;
}
pub const IK_FIT_COMFORTABLE: ik_fit = 1;
pub const IK_FIT_TIGHT: ik_fit = 2;
pub const IK_FIT_WONT_FIT: ik_fit = 3;
pub const IK_FIT_UNKNOWN: ik_fit = 4;
pub type ik_fit = core::ffi::c_uint;
extern "C" {
    pub fn ik_memory_would_fit(size: u64) -> ik_fit;
    pub fn ik_softmax(
        ctx: *const ik_context,
        out: *const ik_tensor,
        x: *const ik_tensor,
        axis: i32,
    ) -> ik_status;
    pub fn ik_log_softmax(
        ctx: *const ik_context,
        out: *const ik_tensor,
        x: *const ik_tensor,
        axis: i32,
    ) -> ik_status;
    pub fn ik_layer_norm(
        ctx: *const ik_context,
        out: *const ik_tensor,
        x: *const ik_tensor,
        weight: *const ik_tensor,
        bias: *const ik_tensor,
        eps: f64,
    ) -> ik_status;
    pub fn ik_rms_norm(
        ctx: *const ik_context,
        out: *const ik_tensor,
        x: *const ik_tensor,
        weight: *const ik_tensor,
        bias: *const ik_tensor,
        eps: f64,
    ) -> ik_status;
    pub fn ik_softmax_backward(
        ctx: *const ik_context,
        x_grad: *const ik_tensor,
        out_grad: *const ik_tensor,
        out: *const ik_tensor,
        axis: i32,
    ) -> ik_status;
    pub fn ik_log_softmax_backward(
        ctx: *const ik_context,
        x_grad: *const ik_tensor,
        out_grad: *const ik_tensor,
        out: *const ik_tensor,
        axis: i32,
    ) -> ik_status;
}
pub const IK_NORMALIZE_GIVEN_STATISTICS: u32 = 1;
pub const IK_NORMALIZE_UNCENTRED: u32 = 2;
pub const IK_NORMALIZE_WRITE_INVERSE_DEVIATION: u32 = 4;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct ik_normalize_options {
    pub size: usize,
    pub weight: *const ik_tensor,
    pub bias: *const ik_tensor,
    pub eps: f64,
    pub flags: u32,
    pub reserved: u32,
}
impl Default for ik_normalize_options {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
extern "C" {
    pub fn ik_normalize(
        ctx: *const ik_context,
        out: *const ik_tensor,
        mean: *const ik_tensor,
        variance: *const ik_tensor,
        x: *const ik_tensor,
        options: *const ik_normalize_options,
    ) -> ik_status;
    pub fn ik_normalize_backward(
        ctx: *const ik_context,
        x_grad: *const ik_tensor,
        weight_grad: *const ik_tensor,
        bias_grad: *const ik_tensor,
        out_grad: *const ik_tensor,
        x: *const ik_tensor,
        mean: *const ik_tensor,
        inverse_deviation: *const ik_tensor,
        options: *const ik_normalize_options,
    ) -> ik_status;
}
pub const IK_POOL_CEIL_MODE: u32 = 1;
pub const IK_POOL_EXCLUDE_PADDING: u32 = 2;
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct ik_pool2d_options {
    pub size: usize,
    pub kernel: [i64; 2usize],
    pub stride: [i64; 2usize],
    pub padding: [i64; 2usize],
    pub dilation: [i64; 2usize],
    pub divisor: i64,
    pub flags: u32,
    pub reserved: u32,
}
extern "C" {
    pub fn ik_avg_pool2d(
        ctx: *const ik_context,
        out: *const ik_tensor,
        x: *const ik_tensor,
        options: *const ik_pool2d_options,
    ) -> ik_status;
    pub fn ik_max_pool2d(
        ctx: *const ik_context,
        out: *const ik_tensor,
        x: *const ik_tensor,
        options: *const ik_pool2d_options,
    ) -> ik_status;
    pub fn ik_max_pool2d_with_indices(
        ctx: *const ik_context,
        out: *const ik_tensor,
        indices: *const ik_tensor,
        x: *const ik_tensor,
        options: *const ik_pool2d_options,
    ) -> ik_status;
    pub fn ik_max_pool2d_backward(
        ctx: *const ik_context,
        x_grad: *const ik_tensor,
        out_grad: *const ik_tensor,
        indices: *const ik_tensor,
    ) -> ik_status;
    pub fn ik_avg_pool2d_backward(
        ctx: *const ik_context,
        x_grad: *const ik_tensor,
        out_grad: *const ik_tensor,
        options: *const ik_pool2d_options,
    ) -> ik_status;
    pub fn ik_pool2d_shape(
        out: *mut ik_shape,
        x: *const ik_tensor,
        options: *const ik_pool2d_options,
    ) -> ik_status;
    pub fn ik_upsample_nearest1d(
        ctx: *const ik_context,
        out: *const ik_tensor,
        x: *const ik_tensor,
    ) -> ik_status;
    pub fn ik_upsample_nearest2d(
        ctx: *const ik_context,
        out: *const ik_tensor,
        x: *const ik_tensor,
    ) -> ik_status;
}
pub const IK_UPSAMPLE_ALIGN_CORNERS: u32 = 1;
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct ik_upsample_options {
    pub size: usize,
    pub scale: [f64; 2usize],
    pub flags: u32,
    pub reserved: u32,
}
extern "C" {
    pub fn ik_upsample_bilinear2d(
        ctx: *const ik_context,
        out: *const ik_tensor,
        x: *const ik_tensor,
        options: *const ik_upsample_options,
    ) -> ik_status;
    pub fn ik_upsample_bilinear2d_backward(
        ctx: *const ik_context,
        x_grad: *const ik_tensor,
        out_grad: *const ik_tensor,
        options: *const ik_upsample_options,
    ) -> ik_status;
    pub fn ik_upsample_shape(
        out: *mut ik_shape,
        x: *const ik_tensor,
        options: *const ik_upsample_options,
    ) -> ik_status;
    pub fn ik_random_key(out: *mut u32, seed: u64) -> ik_status;
    pub fn ik_random_split(
        ctx: *const ik_context,
        out: *const ik_tensor,
        keys: *const ik_tensor,
    ) -> ik_status;
    pub fn ik_random_bits(
        ctx: *const ik_context,
        out: *const ik_tensor,
        keys: *const ik_tensor,
    ) -> ik_status;
    pub fn ik_random_uniform(
        ctx: *const ik_context,
        out: *const ik_tensor,
        keys: *const ik_tensor,
        low: f64,
        high: f64,
    ) -> ik_status;
    pub fn ik_random_normal(
        ctx: *const ik_context,
        out: *const ik_tensor,
        keys: *const ik_tensor,
        mean: f64,
        deviation: f64,
    ) -> ik_status;
    pub fn ik_random_categorical(
        ctx: *const ik_context,
        out: *const ik_tensor,
        keys: *const ik_tensor,
        logits: *const ik_tensor,
    ) -> ik_status;
}
pub const IK_SUM: ik_reduce_op = 1;
pub const IK_PROD: ik_reduce_op = 2;
pub const IK_MEAN: ik_reduce_op = 3;
pub const IK_MAX: ik_reduce_op = 4;
pub const IK_MIN: ik_reduce_op = 5;
pub const IK_ANY: ik_reduce_op = 6;
pub const IK_ALL: ik_reduce_op = 7;
pub const IK_LOGSUMEXP: ik_reduce_op = 8;
pub type ik_reduce_op = core::ffi::c_uint;
pub const IK_ARGMAX: ik_arg_reduce_op = 21;
pub const IK_ARGMIN: ik_arg_reduce_op = 22;
pub type ik_arg_reduce_op = core::ffi::c_uint;
pub const IK_SCAN_SUM: ik_scan_op = 31;
pub const IK_SCAN_PROD: ik_scan_op = 32;
pub const IK_SCAN_MAX: ik_scan_op = 33;
pub const IK_SCAN_MIN: ik_scan_op = 34;
pub const IK_SCAN_LOGADDEXP: ik_scan_op = 35;
pub type ik_scan_op = core::ffi::c_uint;
pub const IK_REDUCE_ALL_AXES: u32 = 1;
pub const IK_REDUCE_KEEP_DIMS: u32 = 2;
pub const IK_REDUCE_IGNORE_NAN: u32 = 4;
pub const IK_REDUCE_EMPTY_IS_ZERO: u32 = 8;
pub const IK_SCAN_REVERSE: u32 = 1;
pub const IK_SCAN_EXCLUSIVE: u32 = 2;
extern "C" {
    pub fn ik_reduce(
        ctx: *const ik_context,
        op: ik_reduce_op,
        out: *const ik_tensor,
        x: *const ik_tensor,
        naxes: i32,
        axes: *const i32,
        flags: u32,
    ) -> ik_status;
    pub fn ik_arg_reduce(
        ctx: *const ik_context,
        op: ik_arg_reduce_op,
        out: *const ik_tensor,
        x: *const ik_tensor,
        axis: i32,
        flags: u32,
    ) -> ik_status;
    pub fn ik_variance(
        ctx: *const ik_context,
        variance: *const ik_tensor,
        mean: *const ik_tensor,
        x: *const ik_tensor,
        naxes: i32,
        axes: *const i32,
        correction: f64,
        flags: u32,
    ) -> ik_status;
    pub fn ik_vector_norm(
        ctx: *const ik_context,
        out: *const ik_tensor,
        x: *const ik_tensor,
        order: f64,
        naxes: i32,
        axes: *const i32,
        flags: u32,
    ) -> ik_status;
    pub fn ik_reduce_shape(
        out: *mut ik_shape,
        x: *const ik_tensor,
        naxes: i32,
        axes: *const i32,
        flags: u32,
    ) -> ik_status;
    pub fn ik_scan(
        ctx: *const ik_context,
        op: ik_scan_op,
        out: *const ik_tensor,
        x: *const ik_tensor,
        axis: i32,
        flags: u32,
    ) -> ik_status;
}
pub const IK_ROTARY_INTERLEAVED: u32 = 1;
extern "C" {
    pub fn ik_rotary(
        ctx: *const ik_context,
        out: *const ik_tensor,
        x: *const ik_tensor,
        cos: *const ik_tensor,
        sin: *const ik_tensor,
        flags: u32,
    ) -> ik_status;
    pub fn ik_sort(
        ctx: *const ik_context,
        out: *const ik_tensor,
        x: *const ik_tensor,
        axis: i32,
    ) -> ik_status;
    pub fn ik_argsort(
        ctx: *const ik_context,
        out: *const ik_tensor,
        x: *const ik_tensor,
        axis: i32,
    ) -> ik_status;
    pub fn ik_sort_descending(
        ctx: *const ik_context,
        out: *const ik_tensor,
        x: *const ik_tensor,
        axis: i32,
    ) -> ik_status;
    pub fn ik_argsort_descending(
        ctx: *const ik_context,
        out: *const ik_tensor,
        x: *const ik_tensor,
        axis: i32,
    ) -> ik_status;
}
pub const IK_TOP_K_SMALLEST: u32 = 1;
extern "C" {
    pub fn ik_top_k(
        ctx: *const ik_context,
        values: *const ik_tensor,
        indices: *const ik_tensor,
        x: *const ik_tensor,
        axis: i32,
        flags: u32,
    ) -> ik_status;
    pub fn ik_version() -> *const core::ffi::c_char;
    pub fn ik_numerics_version() -> i32;
}
