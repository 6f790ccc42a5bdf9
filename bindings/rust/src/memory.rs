//! Aligned buffers, a pool that reuses them, and how much memory there is.

use crate::{sys, Element, Result};
use std::mem::{ManuallyDrop, MaybeUninit};
use std::ops::{Deref, DerefMut};
use std::{ptr, slice};

c_enum! {
    /// How a further allocation would fare.
    Fit {
        Comfortable = IK_FIT_COMFORTABLE,
        Tight = IK_FIT_TIGHT,
        WontFit = IK_FIT_WONT_FIT,
        Unknown = IK_FIT_UNKNOWN,
    }
}

/// `ik_memory_would_fit`
pub fn would_fit(bytes: u64) -> Fit {
    // Safety: it takes any number.
    Fit::from_raw(unsafe { sys::ik_memory_would_fit(bytes) }).unwrap_or(Fit::Unknown)
}

/// `ik_memory_get_figures`
pub fn figures() -> Result<sys::ik_memory_figures> {
    let size = size_of::<sys::ik_memory_figures>();
    let mut figures = sys::ik_memory_figures { size, ..Default::default() };
    call!(ik_memory_get_figures(&mut figures)).map(|()| figures)
}

/// Keeps dropped buffers for later requests.
pub struct BufferPool(*mut sys::ik_buffer_pool);

// Safety: every function of a pool is thread-safe.
unsafe impl Send for BufferPool {}
unsafe impl Sync for BufferPool {}

impl BufferPool {
    /// A pool that keeps at most this many bytes idle. With 0 it is a plain aligned allocator.
    pub fn new(max_idle_bytes: usize) -> Result<Self> {
        let mut raw = ptr::null_mut();
        call!(ik_buffer_pool_create(&mut raw, max_idle_bytes)).map(|()| Self(raw))
    }

    fn acquire<T>(&self, len: usize, flags: u32) -> Result<Buffer<'_, T>> {
        let (mut data, bytes) = (ptr::null_mut(), len.saturating_mul(size_of::<T>()));
        call!(ik_buffer_pool_acquire(self.0, &mut data, bytes, flags))?;
        Ok(Buffer { pool: self, data: data.cast(), len })
    }

    /// `len` zeros, aligned to 64 bytes.
    pub fn zeros<T: Element>(&self, len: usize) -> Result<Buffer<'_, T>> {
        self.acquire(len, sys::IK_MEMORY_ZEROED)
    }

    /// The same room with nothing written, for [`ViewMut::uninit`](crate::ViewMut::uninit).
    pub fn uninit<T: Element>(&self, len: usize) -> Result<Buffer<'_, MaybeUninit<T>>> {
        self.acquire(len, 0)
    }

    /// `ik_buffer_pool_get_stats`
    pub fn stats(&self) -> Result<sys::ik_buffer_pool_stats> {
        let size = size_of::<sys::ik_buffer_pool_stats>();
        let mut stats = sys::ik_buffer_pool_stats { size, ..Default::default() };
        call!(ik_buffer_pool_get_stats(self.0, &mut stats)).map(|()| stats)
    }
}

impl Drop for BufferPool {
    fn drop(&mut self) {
        // Safety: no buffer outlives its borrow of the pool.
        unsafe { sys::ik_buffer_pool_destroy(self.0) }
    }
}

/// A slice that goes back to its pool when dropped.
pub struct Buffer<'pool, T> {
    pool: &'pool BufferPool,
    data: *mut T,
    len: usize,
}

// Safety: a buffer owns its elements, as a Vec does.
unsafe impl<T: Send> Send for Buffer<'_, T> {}
unsafe impl<T: Sync> Sync for Buffer<'_, T> {}

impl<'pool, T> Buffer<'pool, MaybeUninit<T>> {
    /// The buffer, once it is filled.
    ///
    /// # Safety
    ///
    /// Every element has been written.
    pub unsafe fn assume_init(self) -> Buffer<'pool, T> {
        let this = ManuallyDrop::new(self);
        Buffer { pool: this.pool, data: this.data.cast(), len: this.len }
    }
}

impl<T> Deref for Buffer<'_, T> {
    type Target = [T];
    fn deref(&self) -> &[T] {
        // Safety: the `len` elements are zeros, which every dtype has, or written, or MaybeUninit.
        unsafe { slice::from_raw_parts(self.data, self.len) }
    }
}

impl<T> DerefMut for Buffer<'_, T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // Safety: as in deref.
        unsafe { slice::from_raw_parts_mut(self.data, self.len) }
    }
}

impl<T> Drop for Buffer<'_, T> {
    fn drop(&mut self) {
        // Safety: the memory came from this pool.
        unsafe { sys::ik_buffer_pool_release(self.pool.0, self.data.cast()) }
    }
}
