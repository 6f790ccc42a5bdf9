//! Times an add of 8 elements: `cargo run --release --example small_add`.
//!
//! Each call makes fresh views, of shapes that the compiler cannot see. The first line is the C
//! function alone.

use isokern::{sys, BinaryOp, Context, DType, Result, View, ViewMut};
use std::{hint::black_box, ptr, time::Instant};

type Timer<'a> = (&'static str, Box<dyn FnMut() -> Result<f64> + 'a>);

fn timer<'a>(name: &'static str, mut call: impl FnMut() -> Result + 'a) -> Timer<'a> {
    const CALLS: u32 = 10_000;
    let nanoseconds = move || {
        let start = Instant::now();
        (0..CALLS).try_for_each(|_| call())?;
        Ok(start.elapsed().as_secs_f64() * 1e9 / f64::from(CALLS))
    };
    (name, Box::new(nanoseconds))
}

#[repr(align(4))]
struct Bytes([u8; 32]);

fn main() -> Result {
    let (a, b, mut sums) = ([1f32; 8], [2f32; 8], [[0f32; 8]; 3]);
    let [c_sum, dense_sum, strided_sum] = &mut sums;
    let (shape, strides, ctx) = (vec![8usize], vec![1isize], Context::default());
    let (shape, strides) = (|| black_box(&shape[..]), || black_box(&strides[..]));

    let c = timer("C", || {
        let tensor = |data: *const f32| sys::ik_tensor {
            data: data.cast_mut().cast(),
            dtype: sys::IK_F32,
            ndim: 1,
            shape: shape().as_ptr().cast(),
            strides: ptr::null(),
        };
        let (out, a, b) = (tensor(c_sum.as_mut_ptr()), tensor(a.as_ptr()), tensor(b.as_ptr()));
        // Safety: each tensor covers its array.
        let status = unsafe { sys::ik_binary(ptr::null(), sys::IK_ADD, &out, &a, &b) };
        assert_eq!(status, sys::IK_OK);
        Ok(())
    });
    let dense = timer("View::new", || {
        let (a, b) = (View::new(&a, shape())?, View::new(&b, shape())?);
        ctx.binary(BinaryOp::Add, &ViewMut::new(dense_sum, shape())?, &a, &b)
    });
    let strided = timer("View::strided", || {
        let a = View::strided(&a, 0, shape(), strides())?;
        let b = View::strided(&b, 0, shape(), strides())?;
        ctx.binary(BinaryOp::Add, &ViewMut::strided(strided_sum, 0, shape(), strides())?, &a, &b)
    });
    let (a, b, mut sum) = (Bytes([0; 32]), Bytes([0; 32]), Bytes([0; 32]));
    let bytes = timer("View::from_bytes", || {
        let dtype = black_box(DType::F32);
        let a = View::from_bytes(&a.0, dtype, shape())?;
        let b = View::from_bytes(&b.0, dtype, shape())?;
        ctx.binary(BinaryOp::Add, &ViewMut::from_bytes(&mut sum.0, dtype, shape())?, &a, &b)
    });

    // In turns, so that a busy machine slows them alike.
    let mut timers = [c, dense, strided, bytes].map(|timer| (timer, f64::INFINITY));
    for _ in 0..1000 {
        for ((_, time), best) in &mut timers {
            *best = best.min(time()?);
        }
    }
    for ((name, _), best) in timers {
        println!("{name:20} {best:5.1} ns");
    }
    Ok(())
}
