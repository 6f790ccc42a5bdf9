use crate::sys;

c_enum! {
    /// The type of a view's elements.
    DType {
        Bool = IK_BOOL,
        U8 = IK_U8,
        U16 = IK_U16,
        U32 = IK_U32,
        U64 = IK_U64,
        I8 = IK_I8,
        I16 = IK_I16,
        I32 = IK_I32,
        I64 = IK_I64,
        F8E4M3 = IK_F8E4M3,
        F8E5M2 = IK_F8E5M2,
        F16 = IK_F16,
        Bf16 = IK_BF16,
        F32 = IK_F32,
        F64 = IK_F64,
        C64 = IK_C64,
        C128 = IK_C128,
    }
}

impl DType {
    /// The bytes of an element, a power of two.
    #[inline]
    pub const fn size(self) -> usize {
        match self {
            Self::Bool | Self::U8 | Self::I8 | Self::F8E4M3 | Self::F8E5M2 => 1,
            Self::U16 | Self::I16 | Self::F16 | Self::Bf16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::U64 | Self::I64 | Self::F64 | Self::C64 => 8,
            Self::C128 => 16,
        }
    }

    /// NumPy's safe casting: `ik_can_convert`.
    pub fn can_convert(self, to: DType) -> bool {
        // Safety: it takes any two numbers.
        unsafe { sys::ik_can_convert(self as u32, to as u32) }
    }
}

/// A Rust type that can be viewed. Implement it for a framework's own half or complex types.
///
/// # Safety
///
/// The type must have the size and the encoding of `DTYPE`, and allow each of its values.
pub unsafe trait Element: Copy {
    /// The dtype that the library sees.
    const DTYPE: DType;
}

macro_rules! narrow_floats {
    ($($name:ident($bits:ty)),*) => {$(
        /// A narrow float, as its bits. [`crate::Context::cast`] converts it.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        #[repr(transparent)]
        pub struct $name(pub $bits);
    )*};
}
narrow_floats!(F8E4M3(u8), F8E5M2(u8), F16(u16), Bf16(u16));

/// A complex number: the real part, then the imaginary.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Complex<T>(pub T, pub T);

macro_rules! elements {
    ($($rust:ty: $dtype:ident),*) => {$(
        unsafe impl Element for $rust {
            const DTYPE: DType = DType::$dtype;
        }
    )*};
}
// bool qualifies because the library computes only 0 and 1, and otherwise moves what it was given.
elements!(bool: Bool, u8: U8, u16: U16, u32: U32, u64: U64, i8: I8, i16: I16, i32: I32, i64: I64);
elements!(F8E4M3: F8E4M3, F8E5M2: F8E5M2, F16: F16, Bf16: Bf16, f32: F32, f64: F64);
elements!(Complex<f32>: C64, Complex<f64>: C128);
