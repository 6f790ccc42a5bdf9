//! The safe layer refuses what would reach outside a slice, and survives a careless host.

use isokern::*;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::Arc;

#[test]
fn views_stay_inside_their_slice() {
    let data = [0u8; 6];
    let fits = |offset, shape: &[usize], strides: &[isize]| {
        View::strided(&data, offset, shape, strides).is_ok()
    };
    assert!(fits(0, &[2, 3], &[3, 1]));
    assert!(fits(5, &[2, 3], &[-3, -1]));
    assert!(fits(5, &[1000], &[0]));
    assert!(fits(6, &[0, 9], &[100, 100]));
    assert!(!fits(1, &[2, 3], &[3, 1]));
    assert!(!fits(4, &[2, 3], &[-3, -1]));
    assert!(!fits(6, &[], &[]));
    assert!(!fits(0, &[2, 3], &[3]));
    assert!(!fits(0, &[usize::MAX], &[0]));
    assert!(!fits(0, &[3], &[isize::MIN]));
    assert!(!fits(0, &[1 << 62; 64], &[isize::MAX; 64]));
    assert!(!fits(0, &[1; 65], &[1; 65]));
}

#[test]
fn a_dense_view_covers_its_slice() {
    let message = |shape: &[usize]| View::new(&[0u8; 6], shape).unwrap_err().message;
    assert_eq!(message(&[2, 2]), "shape [2, 2] does not have 6 elements");
    assert!(message(&[7]).contains("leaves a slice of 6"));
    assert!(message(&[1 << 32, 1 << 32, 6]).contains("leaves"));
    assert_eq!(message(&[1; 65]), "rank 65 is above 64");
}

#[test]
fn an_error_has_the_c_message_and_writes_nothing() -> Result {
    let (a, b, mut out) = ([0f32; 6], [0f32; 20], [7f32; 10]);
    let (a, b) = (View::new(&a, &[2, 3])?, View::new(&b, &[4, 5])?);
    let error = Context::default().matmul(&ViewMut::new(&mut out, &[2, 5])?, &a, &b).unwrap_err();
    assert_eq!(error.kind, ErrorKind::InvalidShape);
    assert!(error.to_string().starts_with("ik_matmul: inner sizes differ"));
    assert_eq!(out, [7.0; 10]);
    Ok(())
}

#[test]
fn an_output_may_be_an_input() -> Result {
    let mut data = [1, 2, 30, 4];
    let x = ViewMut::new(&mut data, &[2, 2])?;
    Context::default().binary(BinaryOp::Add, &x, &x, &x.transpose(&[1, 0])?)?;
    assert_eq!(data, [2, 32, 32, 8]);
    Ok(())
}

#[test]
fn tasks_that_a_host_skips_still_run() -> Result {
    let calls = Arc::new(AtomicUsize::new(0));
    let counter = calls.clone();
    let lazy_host = move |_: &Tasks| _ = counter.fetch_add(1, Ordering::Relaxed);
    let ctx = ContextOptions::default().threads(4).parallel_for(lazy_host).build()?;
    let mut data = vec![0f32; 1 << 22];
    let x = ViewMut::new(&mut data, &[1 << 22])?;
    ctx.unary(UnaryOp::Exp, &x, &x)?;
    assert!(calls.load(Ordering::Relaxed) > 0 && data.iter().all(|&y| y == 1.0));
    Ok(())
}

#[test]
fn a_foreign_isa_is_unsupported() {
    let isa = if Isa::Neon.is_supported() { Isa::Avx2 } else { Isa::Neon };
    let error = ContextOptions::default().isa(isa).build().err();
    assert_eq!(error.map(|error| error.kind), Some(ErrorKind::Unsupported));
}

#[test]
fn an_empty_view_yields_no_elements() -> Result {
    let empty = View::strided(&[0u8; 0], 1 << 40, &[0, 1], &[1, 1])?;
    assert!(empty.reshape(&[1 << 32, 1 << 32], Order::RowMajor).is_err());
    assert!(empty.reshape(&[usize::MAX, 0], Order::RowMajor).is_err());
    assert!(empty.broadcast(&[1, 1]).is_err());
    assert!(empty.broadcast_in_dim(&[1, 1], &[0, 1]).is_err());
    Ok(())
}

#[test]
fn an_op_may_overwrite_its_own_indices() -> Result {
    let (mut data, far) = ([1i64, 2, 0], View::scalar(&(1i64 << 40)));
    let x = ViewMut::new(&mut data, &[3])?;
    Context::default().scatter(&x, &far, &x, 0, IndexFlags::NONE)?;
    assert_eq!(data, [1 << 40; 3]);
    Ok(())
}

#[test]
fn a_buffer_whose_size_overflows_is_refused() -> Result {
    let pool = memory::BufferPool::new(0)?;
    for len in [1 << 61, (1 << 61) - 1, usize::MAX] {
        assert_eq!(pool.zeros::<u64>(len).err().unwrap().kind, ErrorKind::OutOfMemory);
    }
    Ok(())
}

#[test]
fn the_fastest_engine_goes_with_a_host_pool() -> Result {
    let options = ContextOptions::default().engine(Engine::Fastest).threads(2);
    let ctx = options.parallel_for(Tasks::work).build()?;
    let (ones, mut product) = (vec![1f32; 256 * 256], vec![0f32; 256 * 256]);
    let ones = View::new(&ones, &[256, 256])?;
    ctx.matmul(&ViewMut::new(&mut product, &[256, 256])?, &ones, &ones)?;
    assert!(product.iter().all(|&sum| sum == 256.0));
    Ok(())
}
