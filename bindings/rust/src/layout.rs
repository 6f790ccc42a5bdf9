//! Where a view's elements lie, and the checks that keep them inside its memory.

use crate::{sys, DType, Element, Error, ErrorKind, Result};
use std::{array, ops::Range, ptr, slice};

const MAX_RANK: usize = sys::IK_MAX_NDIM as usize;

/// Room for all 64 axes would take longer to move than a small op takes to run.
const INLINE_RANK: usize = 6;

#[derive(Clone)]
pub(crate) struct Layout {
    data: *mut u8,
    dtype: DType,
    rank: u8,
    row_major: bool,
    shape: [usize; INLINE_RANK],
    strides: [isize; INLINE_RANK],
    /// In place of those two, for a higher rank.
    boxed: Option<Box<Axes>>,
}

#[derive(Clone)]
struct Axes {
    shape: [usize; MAX_RANK],
    strides: [isize; MAX_RANK],
}

/// `len` elements.
#[derive(Clone, Copy)]
pub(crate) struct Memory {
    pub start: *mut u8,
    pub dtype: DType,
    pub len: usize,
}

fn refusal(message: String) -> Error {
    Error { kind: ErrorKind::InvalidShape, message }
}

/// The offsets of the lowest and the highest element, if there are any. One that saturates is outside
/// any slice.
#[inline(always)]
fn span(shape: &[usize], strides: &[isize]) -> Option<(isize, isize)> {
    let (mut first, mut last) = (0isize, 0isize);
    for (&extent, &stride) in shape.iter().zip(strides) {
        let reach = (extent.checked_sub(1)? as isize).saturating_mul(stride);
        if reach < 0 {
            first = first.saturating_add(reach);
        } else {
            last = last.saturating_add(reach);
        }
    }
    Some((first, last))
}

#[inline]
pub(crate) fn count(shape: &[usize]) -> usize {
    shape.iter().fold(1, |count, &extent| count.saturating_mul(extent))
}

/// Whether C can take the shape.
#[inline]
fn is_valid(shape: &[usize]) -> bool {
    shape.len() <= MAX_RANK && shape.iter().all(|&extent| extent <= i64::MAX as usize)
}

#[cold]
fn why_invalid(shape: &[usize], strides: Option<&[isize]>) -> Option<String> {
    if shape.len() > MAX_RANK {
        Some(format!("rank {} is above {MAX_RANK}", shape.len()))
    } else if let Some(strides) = strides.filter(|strides| strides.len() != shape.len()) {
        Some(format!("shape {shape:?} and strides {strides:?} differ in rank"))
    } else {
        (!is_valid(shape)).then(|| format!("shape {shape:?} overflows"))
    }
}

/// With constant indices, so that the numbers go from registers to their final place.
#[inline(always)]
fn padded<T: Copy + Default, const N: usize>(numbers: &[T]) -> [T; N] {
    array::from_fn(|axis| numbers.get(axis).copied().unwrap_or_default())
}

#[cold]
fn boxed(shape: &[usize], strides: &[isize]) -> Box<Axes> {
    Box::new(Axes { shape: padded(shape), strides: padded(strides) })
}

impl Memory {
    #[inline(always)]
    pub fn of<T: Element>(data: *mut [T]) -> Self {
        Self { start: data.cast(), dtype: T::DTYPE, len: data.len() }
    }

    #[inline(always)]
    pub fn of_bytes(bytes: *mut [u8], dtype: DType) -> Result<Self> {
        let (count, size) = (bytes.len(), dtype.size());
        let len = count >> size.trailing_zeros();
        if len * size != count {
            return Err(refusal(format!("{count} bytes are no whole number of {dtype:?}")));
        }
        Ok(Self { start: bytes.cast(), dtype, len })
    }

    #[inline(always)]
    pub fn dense(self, shape: &[usize]) -> Result<Layout> {
        if shape.len() > MAX_RANK || count(shape) != self.len {
            return Err(Self::not_covered(self.len, shape));
        }
        Ok(Layout::new(self.start, self.dtype, shape, None))
    }

    #[cold]
    fn not_covered(len: usize, shape: &[usize]) -> Error {
        refusal(why_invalid(shape, None).unwrap_or_else(|| match count(shape) > len {
            true => format!("shape {shape:?} leaves a slice of {len}"),
            false => format!("shape {shape:?} does not have {len} elements"),
        }))
    }

    #[inline(always)]
    pub fn strided(self, offset: usize, shape: &[usize], strides: &[isize]) -> Result<Layout> {
        let holds = |at| offset.checked_add_signed(at).is_some_and(|index| index < self.len);
        if !is_valid(shape)
            || strides.len() != shape.len()
            || span(shape, strides).is_some_and(|(first, last)| !holds(first) || !holds(last))
        {
            return Err(Self::left(self.len, offset, shape, strides));
        }
        let data = self.start.wrapping_add(offset.wrapping_mul(self.dtype.size()));
        Ok(Layout::new(data, self.dtype, shape, Some(strides)))
    }

    #[cold]
    fn left(len: usize, offset: usize, shape: &[usize], strides: &[isize]) -> Error {
        refusal(why_invalid(shape, Some(strides)).unwrap_or_else(|| {
            format!(
                "shape {shape:?} with strides {strides:?} from {offset} leaves a slice of {len}"
            )
        }))
    }
}

impl Layout {
    /// The rank is valid, and any strides have it too.
    #[inline(always)]
    fn new(data: *mut u8, dtype: DType, shape: &[usize], strides: Option<&[isize]>) -> Self {
        let (row_major, strides) = (strides.is_none(), strides.unwrap_or_default());
        let boxed = (shape.len() > INLINE_RANK).then(|| boxed(shape, strides));
        let (rank, shape, strides) = (shape.len() as u8, padded(shape), padded(strides));
        Self { data, dtype, rank, row_major, shape, strides, boxed }
    }

    #[inline(always)]
    pub fn unbounded(
        data: *mut u8,
        dtype: DType,
        shape: &[usize],
        strides: &[isize],
    ) -> Result<Layout> {
        if !is_valid(shape) || strides.len() != shape.len() {
            return Err(refusal(why_invalid(shape, Some(strides)).unwrap_or_default()));
        }
        Ok(Self::new(data, dtype, shape, Some(strides)))
    }

    /// Safety: the library wrote the view.
    #[inline(always)]
    pub unsafe fn from_raw(raw: *const sys::ik_strided_view, dtype: DType) -> Self {
        // Safety: no reference covers the axes beyond the rank, which may be uninitialised.
        unsafe {
            let rank = (*raw).ndim as usize;
            let shape = slice::from_raw_parts(ptr::addr_of!((*raw).shape).cast(), rank);
            let strides = slice::from_raw_parts(ptr::addr_of!((*raw).strides).cast(), rank);
            Self::new((*raw).data.cast(), dtype, shape, Some(strides))
        }
    }

    #[inline]
    pub fn dtype(&self) -> DType {
        self.dtype
    }

    /// Each goes on past the rank.
    #[inline]
    fn axes(&self) -> (&[usize], &[isize]) {
        match &self.boxed {
            Some(axes) => (&axes.shape, &axes.strides),
            None => (&self.shape, &self.strides),
        }
    }

    pub fn shape(&self) -> &[usize] {
        &self.axes().0[..self.rank.into()]
    }

    #[inline]
    pub fn tensor(&self) -> sys::ik_tensor {
        let (shape, strides) = self.axes();
        sys::ik_tensor {
            data: self.data.cast(),
            dtype: self.dtype as u32,
            ndim: self.rank.into(),
            shape: shape.as_ptr().cast(),
            strides: if self.row_major { ptr::null() } else { strides.as_ptr().cast() },
        }
    }

    /// From the lowest byte to the highest.
    fn addresses(&self) -> Option<Range<i128>> {
        let (first, last) = match self.row_major {
            true => span(&[count(self.shape())], &[1])?,
            false => span(self.shape(), self.axes().1)?,
        };
        let (origin, size) = (self.data as i128, self.dtype.size() as i128);
        Some(origin + first as i128 * size..origin + (last as i128 + 1) * size)
    }

    pub fn may_overlap(&self, other: &Self) -> bool {
        let both = self.addresses().zip(other.addresses());
        both.is_some_and(|(a, b)| a.start < b.end && b.start < a.end)
    }
}
