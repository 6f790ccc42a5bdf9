use crate::error::length;
use crate::layout::{count, Layout, Memory};
use crate::running::Thread;
use crate::{sys, DType, Element, Error, ErrorKind, Result};
use std::mem::MaybeUninit;
use std::{cell::Cell, fmt, marker::PhantomData, ops::Deref, ptr};

/// Python's `start:stop:step`.
pub type Slice = sys::ik_slice;

c_enum! {
    /// The order in which a reshape counts elements.
    Order { RowMajor = IK_ROW_MAJOR, ColumnMajor = IK_COLUMN_MAJOR }
}

/// An input: a dtype, a shape and strides over borrowed memory. Up to rank 6 it allocates nothing.
///
/// Like `&[T]` it is `Send` and `Sync`. But one that comes from a [`ViewMut`] sees memory that its
/// thread may be writing, so an op on any other thread refuses it.
#[derive(Clone)]
pub struct View<'a> {
    /// The thread of the `ViewMut` that it comes from.
    pub(crate) writer: Option<Thread>,
    pub(crate) layout: Layout,
    borrow: PhantomData<&'a ()>,
}

// Safety: only an op reads through a view, and either nothing writes the memory, or the op checks
// that it is on the one thread that does.
unsafe impl Send for View<'_> {}
unsafe impl Sync for View<'_> {}

/// An output. Like a [`Cell`] it is written through a shared reference, so one view can be both the
/// output and an input of a call. It and the views that come from it may overlap, so it stays on its
/// thread. Send the slice instead.
///
/// ```compile_fail,E0277
/// fn send(_: impl Send) {}
/// send(isokern::ViewMut::new(&mut [1u8], &[]).unwrap());
/// ```
///
/// ```compile_fail,E0277
/// fn share(_: impl Sync) {}
/// share(isokern::ViewMut::new(&mut [1u8], &[]).unwrap());
/// ```
#[derive(Debug)]
pub struct ViewMut<'a>(View<'a>, PhantomData<*const Cell<()>>);

/// The library takes any byte for a bool, and may copy it to a slice of Rust's, which does not.
#[inline]
fn check_bytes(bytes: &[u8], dtype: DType) -> Result {
    let bools = if dtype == DType::Bool { bytes } else { &[] };
    bools.iter().position(|&byte| byte > 1).map_or(Ok(()), |index| {
        let message = format!("byte {index} is {}, but a bool is 0 or 1", bools[index]);
        Err(Error { kind: ErrorKind::InvalidValue, message })
    })
}

impl<'a> View<'a> {
    #[inline(always)]
    fn of(layout: Layout) -> Self {
        Self { writer: None, layout, borrow: PhantomData }
    }

    /// The whole slice, in row-major order.
    #[inline(always)]
    pub fn new<T: Element>(data: &'a [T], shape: &[usize]) -> Result<Self> {
        Memory::of(ptr::from_ref(data).cast_mut()).dense(shape).map(Self::of)
    }

    /// Element `[0, ..., 0]` is `data[offset]`. Strides count elements, and have any sign.
    #[inline(always)]
    pub fn strided<T: Element>(
        data: &'a [T],
        offset: usize,
        shape: &[usize],
        strides: &[isize],
    ) -> Result<Self> {
        Memory::of(ptr::from_ref(data).cast_mut()).strided(offset, shape, strides).map(Self::of)
    }

    /// As [`View::new`], for a dtype that is known only at run time. An op refuses bytes that are
    /// not aligned to it. Bools are checked to be 0 or 1, which reads the whole slice.
    #[inline(always)]
    pub fn from_bytes(bytes: &'a [u8], dtype: DType, shape: &[usize]) -> Result<Self> {
        check_bytes(bytes, dtype)?;
        Memory::of_bytes(ptr::from_ref(bytes).cast_mut(), dtype)?.dense(shape).map(Self::of)
    }

    /// As [`View::strided`] and [`View::from_bytes`]. The offset counts elements too.
    #[inline(always)]
    pub fn strided_bytes(
        bytes: &'a [u8],
        dtype: DType,
        offset: usize,
        shape: &[usize],
        strides: &[isize],
    ) -> Result<Self> {
        check_bytes(bytes, dtype)?;
        let memory = Memory::of_bytes(ptr::from_ref(bytes).cast_mut(), dtype)?;
        memory.strided(offset, shape, strides).map(Self::of)
    }

    /// A view of memory that no slice describes. `data` points at element `[0, ..., 0]`.
    ///
    /// # Safety
    ///
    /// For `'a`, each element is in the allocation of `data`, holds a value of the dtype, and does
    /// not change.
    #[inline(always)]
    pub unsafe fn from_raw_parts(
        data: *const u8,
        dtype: DType,
        shape: &[usize],
        strides: &[isize],
    ) -> Result<Self> {
        Layout::unbounded(data.cast_mut(), dtype, shape, strides).map(Self::of)
    }

    /// A view of rank 0.
    #[inline(always)]
    pub fn scalar<T: Element>(value: &'a T) -> Self {
        Self::new(std::slice::from_ref(value), &[]).expect("rank 0 has one element")
    }

    /// A row-major view with no data, for shapes and queries. An op refuses it.
    pub fn hollow(dtype: DType, shape: &[usize]) -> Result<Self> {
        Memory { start: ptr::null_mut(), dtype, len: count(shape) }.dense(shape).map(Self::of)
    }

    /// The type of the elements.
    #[inline]
    pub fn dtype(&self) -> DType {
        self.layout.dtype()
    }

    /// The extent of each axis.
    pub fn shape(&self) -> Vec<usize> {
        self.layout.shape().to_vec()
    }

    /// The view as the functions of [`sys`] take it. It points into `self`.
    #[inline]
    pub fn tensor(&self) -> sys::ik_tensor {
        self.layout.tensor()
    }

    /// The library's views reach only elements of their source, so the bounds check carries over.
    #[inline(always)]
    fn derive(
        &self,
        compute: impl FnOnce(*mut sys::ik_strided_view, &sys::ik_tensor) -> Result,
    ) -> Result<Self> {
        let mut raw = MaybeUninit::uninit();
        compute(raw.as_mut_ptr(), &self.tensor())?;
        // Safety: the library has filled it, as far as its rank.
        let layout = unsafe { Layout::from_raw(raw.as_ptr(), self.dtype()) };
        Ok(Self { writer: self.writer, layout, borrow: PhantomData })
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
    #[inline(always)]
    fn of(layout: Layout) -> Self {
        Self(View { writer: Some(Thread::current()), layout, borrow: PhantomData }, PhantomData)
    }

    /// See [`View::hollow`].
    pub fn hollow(dtype: DType, shape: &[usize]) -> Result<Self> {
        Ok(Self(View::hollow(dtype, shape)?, PhantomData))
    }

    /// As [`View::new`].
    #[inline(always)]
    pub fn new<T: Element>(data: &'a mut [T], shape: &[usize]) -> Result<Self> {
        Memory::of(data).dense(shape).map(Self::of)
    }

    /// As [`View::strided`]. An op refuses an output whose elements overlap.
    #[inline(always)]
    pub fn strided<T: Element>(
        data: &'a mut [T],
        offset: usize,
        shape: &[usize],
        strides: &[isize],
    ) -> Result<Self> {
        Memory::of(data).strided(offset, shape, strides).map(Self::of)
    }

    /// As [`View::from_bytes`].
    #[inline(always)]
    pub fn from_bytes(bytes: &'a mut [u8], dtype: DType, shape: &[usize]) -> Result<Self> {
        check_bytes(bytes, dtype)?;
        Memory::of_bytes(bytes, dtype)?.dense(shape).map(Self::of)
    }

    /// As [`View::strided_bytes`].
    #[inline(always)]
    pub fn strided_bytes(
        bytes: &'a mut [u8],
        dtype: DType,
        offset: usize,
        shape: &[usize],
        strides: &[isize],
    ) -> Result<Self> {
        check_bytes(bytes, dtype)?;
        Memory::of_bytes(bytes, dtype)?.strided(offset, shape, strides).map(Self::of)
    }

    /// As [`ViewMut::new`], over memory that an op will fill. An op that succeeds has written every
    /// element of its output, except for a query and the ops that update theirs: `scatter`,
    /// `scatter_add`, `index_add` and `slice_update`.
    ///
    /// ```
    /// # use isokern::*;
    /// let mut data = Vec::<f32>::with_capacity(3);
    /// // Safety: fill reads nothing of its output, and writes all of it.
    /// unsafe {
    ///     let out = ViewMut::uninit(&mut data.spare_capacity_mut()[..3], &[3])?;
    ///     Context::default().fill(&out, &View::scalar(&7f32))?;
    ///     data.set_len(3);
    /// }
    /// assert_eq!(data, [7.0; 3]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Safety
    ///
    /// No op reads an element, as an input or to update it, before it is written.
    #[inline(always)]
    pub unsafe fn uninit<T: Element>(
        data: &'a mut [MaybeUninit<T>],
        shape: &[usize],
    ) -> Result<Self> {
        Memory::of(ptr::from_mut(data) as *mut [T]).dense(shape).map(Self::of)
    }

    /// As [`ViewMut::uninit`], for a dtype that is known only at run time.
    ///
    /// # Safety
    ///
    /// As for [`ViewMut::uninit`].
    #[inline(always)]
    pub unsafe fn uninit_bytes(
        bytes: &'a mut [MaybeUninit<u8>],
        dtype: DType,
        shape: &[usize],
    ) -> Result<Self> {
        Memory::of_bytes(ptr::from_mut(bytes) as *mut [u8], dtype)?.dense(shape).map(Self::of)
    }

    /// As [`View::from_raw_parts`].
    ///
    /// # Safety
    ///
    /// For `'a`, each element is in the allocation of `data` and may be written, and is used only
    /// through the `ViewMut`s of this thread. It holds a value of the dtype before an op reads it.
    #[inline(always)]
    pub unsafe fn from_raw_parts(
        data: *mut u8,
        dtype: DType,
        shape: &[usize],
        strides: &[isize],
    ) -> Result<Self> {
        Layout::unbounded(data, dtype, shape, strides).map(Self::of)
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
    #[inline]
    fn deref(&self) -> &View<'a> {
        &self.0
    }
}
