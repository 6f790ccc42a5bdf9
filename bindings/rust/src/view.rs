use crate::error::length;
use crate::{sys, DType, Element, Error, ErrorKind, Result};
use std::{cell::Cell, fmt, marker::PhantomData, ops::Deref, ops::Range};

/// Python's `start:stop:step`.
pub type Slice = sys::ik_slice;

c_enum! {
    /// The order in which a reshape counts elements.
    Order { RowMajor = IK_ROW_MAJOR, ColumnMajor = IK_COLUMN_MAJOR }
}

/// An input: a dtype, a shape and strides over a borrowed slice.
///
/// It may come from a [`ViewMut`], so it stays on one thread too:
///
/// ```compile_fail,E0277
/// fn send(_: impl Send) {}
/// send(isokern::View::scalar(&1u8));
/// ```
///
/// ```compile_fail,E0277
/// fn share(_: impl Sync) {}
/// share(isokern::View::scalar(&1u8));
/// ```
#[derive(Clone, Copy)]
pub struct View<'a> {
    raw: sys::ik_strided_view,
    borrow: PhantomData<&'a ()>,
}

/// An output. Like a [`Cell`] it is written through a shared reference and stays on one thread,
/// so one view can be both the output and an input of a call.
#[derive(Debug)]
pub struct ViewMut<'a>(View<'a>, PhantomData<&'a Cell<()>>);

fn refusal(message: String) -> Error {
    let kind = ErrorKind::InvalidShape;
    Error { kind, message }
}

/// The offsets of the lowest and the highest element, if there are any. Extents and strides are
/// 64-bit, so each reach fits.
fn span(view: &sys::ik_strided_view) -> Option<(i128, i128)> {
    let (shape, strides) = (&view.shape[..view.ndim as usize], &view.strides);
    let (mut first, mut last) = (0i128, 0i128);
    for (&extent, &stride) in shape.iter().zip(strides) {
        let reach = i128::from(extent - 1) * i128::from(stride);
        first = first.saturating_add(reach.min(0));
        last = last.saturating_add(reach.max(0));
    }
    (!shape.contains(&0)).then_some((first, last))
}

impl<'a> View<'a> {
    /// The whole slice, in row-major order.
    pub fn new<T: Element>(data: &'a [T], shape: &[usize]) -> Result<Self> {
        Self::dense(data as *const [T] as *mut [T], shape)
    }

    /// Element `[0, ..., 0]` is `data[offset]`. Strides count elements, and have any sign.
    pub fn strided<T: Element>(
        data: &'a [T],
        offset: usize,
        shape: &[usize],
        strides: &[isize],
    ) -> Result<Self> {
        Self::checked(data as *const [T] as *mut [T], offset, shape, strides)
    }

    /// A view of rank 0.
    pub fn scalar<T: Element>(value: &'a T) -> Self {
        Self::new(std::slice::from_ref(value), &[]).expect("rank 0 has one element")
    }

    /// A row-major view with no data, for shapes and queries. An op refuses it.
    pub fn hollow(dtype: DType, shape: &[usize]) -> Result<Self> {
        let count = shape.iter().fold(1usize, |count, &extent| count.saturating_mul(extent));
        let mut view = Self::dense(
            std::ptr::slice_from_raw_parts_mut(std::ptr::null_mut::<u8>(), count),
            shape,
        )?;
        view.raw.dtype = dtype as u32;
        Ok(view)
    }

    fn dense<T: Element>(data: *mut [T], shape: &[usize]) -> Result<Self> {
        let mut strides = [0; sys::IK_MAX_NDIM as usize];
        let mut count = 1usize;
        for (stride, &extent) in strides.iter_mut().zip(shape).rev() {
            *stride = count as isize;
            count = count.saturating_mul(extent);
        }
        let view = Self::checked(data, 0, shape, &strides[..shape.len().min(strides.len())])?;
        if count != data.len() {
            let len = data.len();
            return Err(refusal(format!("shape {shape:?} does not have {len} elements")));
        }
        Ok(view)
    }

    fn checked<T: Element>(
        data: *mut [T],
        offset: usize,
        shape: &[usize],
        strides: &[isize],
    ) -> Result<Self> {
        let (ndim, len) = (shape.len(), data.len());
        if ndim > sys::IK_MAX_NDIM as usize {
            return Err(refusal(format!("rank {ndim} is above {}", sys::IK_MAX_NDIM)));
        }
        if strides.len() != ndim {
            return Err(refusal(format!("shape {shape:?} and strides {strides:?} differ in rank")));
        }
        let mut raw = sys::ik_strided_view {
            data: data.cast::<T>().wrapping_add(offset).cast(),
            dtype: T::DTYPE as u32,
            ndim: ndim as i32,
            ..Default::default()
        };
        for axis in 0..ndim {
            let too_long = |_| refusal(format!("shape {shape:?} overflows"));
            raw.shape[axis] = shape[axis].try_into().map_err(too_long)?;
            raw.strides[axis] = strides[axis] as i64;
        }
        let (before, after) = (offset as i128, len as i128 - offset as i128);
        if span(&raw).is_some_and(|(first, last)| first < -before || last >= after) {
            return Err(refusal(format!(
                "shape {shape:?} with strides {strides:?} from {offset} leaves a slice of {len}"
            )));
        }
        let borrow = PhantomData;
        Ok(Self { raw, borrow })
    }

    /// The type of the elements.
    pub fn dtype(&self) -> DType {
        DType::from_raw(self.raw.dtype).expect("it came from an Element")
    }

    /// The extent of each axis.
    pub fn shape(&self) -> Vec<usize> {
        extents(self.raw.ndim, &self.raw.shape)
    }

    /// The view as the functions of [`sys`] take it. It points into `self`.
    pub fn tensor(&self) -> sys::ik_tensor {
        sys::ik_tensor {
            data: self.raw.data,
            dtype: self.raw.dtype,
            ndim: self.raw.ndim,
            shape: self.raw.shape.as_ptr(),
            strides: self.raw.strides.as_ptr(),
        }
    }

    /// From the lowest byte to the highest. The view is inside a slice, so nothing overflows.
    fn addresses(&self) -> Option<Range<i128>> {
        // Safety: it takes any number.
        let size = unsafe { sys::ik_dtype_size(self.raw.dtype) } as i128;
        let origin = self.raw.data as usize as i128;
        span(&self.raw).map(|(first, last)| origin + first * size..origin + (last + 1) * size)
    }

    pub(crate) fn may_overlap(&self, other: &View) -> bool {
        let both = self.addresses().zip(other.addresses());
        both.is_some_and(|(a, b)| a.start < b.end && b.start < a.end)
    }

    /// The library's views reach only elements of their source, so the bounds check carries over.
    fn derive(
        &self,
        compute: impl FnOnce(&mut sys::ik_strided_view, &sys::ik_tensor) -> Result,
    ) -> Result<Self> {
        let mut view = *self;
        compute(&mut view.raw, &self.tensor()).map(|()| view)
    }

    /// `ik_transpose_view`
    pub fn transpose(&self, axes: &[i32]) -> Result<Self> {
        self.derive(|out, x| call!(ik_transpose_view(out, x, length(axes), axes.as_ptr())))
    }

    /// `ik_slice_view`
    pub fn slice(&self, slices: &[Slice]) -> Result<Self> {
        self.derive(|out, x| call!(ik_slice_view(out, x, length(slices), slices.as_ptr())))
    }

    /// `ik_reshape_view`
    pub fn reshape(&self, shape: &[usize], order: Order) -> Result<Self> {
        let (ndim, shape) = (length(shape), as_extents(shape));
        self.derive(|out, x| call!(ik_reshape_view(out, x, ndim, shape, order as u32)))
    }

    /// `ik_broadcast_view`
    pub fn broadcast(&self, shape: &[usize]) -> Result<Self> {
        self.derive(|out, x| call!(ik_broadcast_view(out, x, length(shape), as_extents(shape))))
    }

    /// `ik_broadcast_in_dim_view`
    pub fn broadcast_in_dim(&self, shape: &[usize], axes: &[i32]) -> Result<Self> {
        let (ndim, shape, naxes) = (length(shape), as_extents(shape), length(axes));
        self.derive(|out, x| {
            call!(ik_broadcast_in_dim_view(out, x, ndim, shape, naxes, axes.as_ptr()))
        })
    }

    /// `ik_extract_diagonal_view`
    pub fn extract_diagonal(&self, axis_a: i32, axis_b: i32) -> Result<Self> {
        self.derive(|out, x| call!(ik_extract_diagonal_view(out, x, axis_a, axis_b)))
    }
}

/// isokern runs only on 64-bit targets. An extent past `i64::MAX` reads as negative, and is refused.
fn as_extents(shape: &[usize]) -> *const i64 {
    const { assert!(size_of::<usize>() == size_of::<i64>()) };
    shape.as_ptr().cast()
}

pub(crate) fn extents(ndim: i32, shape: &[i64]) -> Vec<usize> {
    shape[..ndim as usize].iter().map(|&n| n as usize).collect()
}

impl fmt::Debug for View<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:?} {:?}", self.dtype(), self.shape())
    }
}

impl<'a> ViewMut<'a> {
    /// See [`View::hollow`].
    pub fn hollow(dtype: DType, shape: &[usize]) -> Result<Self> {
        Ok(Self(View::hollow(dtype, shape)?, PhantomData))
    }

    /// As [`View::new`].
    pub fn new<T: Element>(data: &'a mut [T], shape: &[usize]) -> Result<Self> {
        Ok(Self(View::dense(data, shape)?, PhantomData))
    }

    /// As [`View::strided`]. An op refuses an output whose elements overlap.
    pub fn strided<T: Element>(
        data: &'a mut [T],
        offset: usize,
        shape: &[usize],
        strides: &[isize],
    ) -> Result<Self> {
        Ok(Self(View::checked(data, offset, shape, strides)?, PhantomData))
    }

    /// As [`View::transpose`], but writable.
    pub fn transpose_mut(&self, axes: &[i32]) -> Result<Self> {
        Ok(Self(self.transpose(axes)?, PhantomData))
    }

    /// As [`View::slice`], but writable.
    pub fn slice_mut(&self, slices: &[Slice]) -> Result<Self> {
        Ok(Self(self.slice(slices)?, PhantomData))
    }
}

impl<'a> Deref for ViewMut<'a> {
    type Target = View<'a>;
    fn deref(&self) -> &View<'a> {
        &self.0
    }
}
