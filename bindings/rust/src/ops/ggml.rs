use super::*;
use crate::{Error, ErrorKind};
use std::{
    ffi::{CStr, CString},
    fmt,
    str::FromStr,
};

c_enum! {
    /// A block format of GGML. Its name parses, in any letter case.
    #[allow(non_camel_case_types)]
    GgmlFormat {
        Q4_0 = IK_GGML_Q4_0,
        Q4_1 = IK_GGML_Q4_1,
        Q5_0 = IK_GGML_Q5_0,
        Q5_1 = IK_GGML_Q5_1,
        Q8_0 = IK_GGML_Q8_0,
        Q8_1 = IK_GGML_Q8_1,
        Q2_K = IK_GGML_Q2_K,
        Q3_K = IK_GGML_Q3_K,
        Q4_K = IK_GGML_Q4_K,
        Q5_K = IK_GGML_Q5_K,
        Q6_K = IK_GGML_Q6_K,
        Q8_K = IK_GGML_Q8_K,
        IQ4_NL = IK_GGML_IQ4_NL,
        IQ4_XS = IK_GGML_IQ4_XS,
        MXFP4 = IK_GGML_MXFP4,
    }
}

impl GgmlFormat {
    /// The format with this number in a GGUF file, if it is served.
    pub fn from_id(id: u32) -> Option<Self> {
        Self::from_raw(id)
    }

    /// The weights in a block.
    pub fn block_length(self) -> usize {
        // Safety: it takes any number.
        unsafe { sys::ik_ggml_block_length(self as u32) as usize }
    }

    /// The bytes of a block.
    pub fn block_bytes(self) -> usize {
        // Safety: it takes any number.
        unsafe { sys::ik_ggml_block_bytes(self as u32) as usize }
    }
}

impl fmt::Display for GgmlFormat {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        // Safety: every variant has a name, which is static.
        f.pad(&unsafe { CStr::from_ptr(sys::ik_ggml_format_name(*self as u32)) }.to_string_lossy())
    }
}

impl FromStr for GgmlFormat {
    type Err = Error;
    fn from_str(name: &str) -> Result<Self> {
        let text = CString::new(name).map_err(|_| Error {
            kind: ErrorKind::InvalidArgument,
            message: format!("unknown format {name:?}"),
        })?;
        let mut id = 0;
        call!(ik_ggml_format_from_name(&mut id, text.as_ptr()))?;
        Self::from_raw(id).ok_or_else(|| Error {
            kind: ErrorKind::Unsupported,
            message: format!("the library has the format {name}, but this crate is older"),
        })
    }
}

by_value! {
    GgmlFormat => u32: |format| format as u32;
}

ops! {
    ggml_quantize = ik_ggml_quantize(
        blocks: &ViewMut, x: &View, format: GgmlFormat, importance: Option<&View>
    );
    ggml_dequantize = ik_ggml_dequantize(
        out: &ViewMut, blocks: &View, format: GgmlFormat, rows: Option<&View>
    );
    ggml_unpack = ik_ggml_unpack(blocks: &ViewMut, weights: &Packed, rows: Option<&View>);
}

shapes! {
    ggml_quantize_shape = ik_ggml_quantize_shape(x: &View, format: GgmlFormat);
    ggml_dequantize_shape = ik_ggml_dequantize_shape(
        blocks: &View, format: GgmlFormat, rows: Option<&View>
    );
    ggml_matmul_shape = ik_ggml_matmul_shape(x: &View, blocks: &View, format: GgmlFormat);
}
