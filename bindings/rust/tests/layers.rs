//! Packed weights, epilogues and queries.

use isokern::*;
use std::cell::Cell;

#[test]
fn packed_weights_serve_another_thread() -> Result {
    let b = [0x3f80, 0, 0, 0x3f80, 0xbf80, 0x3f80].map(Bf16);
    let weights = Context::default().pack_matrix(&View::new(&b, &[3, 2])?)?;
    assert!(weights.bytes() >= size_of_val(&b));
    let work = move || -> Result<[f32; 4]> {
        let (a, bias, mut out) = ([1f32, 2., 3., 4., 5., 6.], [1f32, -20.], [10f32, 20., 30., 40.]);
        let (a, bias) = (View::new(&a, &[2, 3])?, View::new(&bias, &[2])?);
        let to = ViewMut::new(&mut out, &matmul_shape(&a, &weights.view())?)?;
        let (bias, residual, activation) = (Some(&bias), Some(&*to), Some(UnaryOp::Abs));
        let layer = LayerOptions { bias, residual, activation, ..Default::default() };
        Context::default().packed_matmul(&to, &a, &weights, &layer)?;
        Ok(out)
    };
    assert_eq!(std::thread::spawn(work).join().unwrap()?, [11., 35., 31., 49.]);
    Ok(())
}

#[test]
fn packed_filters_equal_plain_ones() -> Result {
    let (ctx, options) = (Context::default(), ConvOptions::default());
    let (x, w) = ([1f32, -2., 3., -4.], [1f32, 2.]);
    let (x, w) = (View::new(&x, &[1, 1, 4])?, View::new(&w, &[1, 1, 2])?);
    let layer = LayerOptions { activation: Some(UnaryOp::Relu), ..Default::default() };
    let (mut plain, mut packed) = ([9f32; 3], [9f32; 3]);
    ctx.fused_conv(
        &ViewMut::new(&mut plain, &[1, 1, 3])?,
        &x,
        &w,
        &options,
        ConvFlags::NONE,
        &layer,
    )?;
    let filters = ctx.pack_filters(&w, 1, ConvFlags::NONE)?;
    ctx.packed_conv(&ViewMut::new(&mut packed, &[1, 1, 3])?, &x, &filters, &options, &layer)?;
    assert_eq!((plain, packed), ([0., 4., 0.], [0., 4., 0.]));
    Ok(())
}

#[test]
fn only_a_query_takes_hollow_views() -> Result {
    let (ctx, bytes) = (Context::default(), Cell::new(usize::MAX));
    let out = ViewMut::hollow(DType::F32, &[512, 512])?;
    let query = LayerOptions { query: Some(&bytes), ..Default::default() };
    ctx.fused_matmul(&out, &out, &View::hollow(DType::F16, &[512, 512])?, &query)?;
    assert!(bytes.get() < usize::MAX);
    let mixed = ctx.fused_matmul(&out, &out, &View::hollow(DType::I8, &[512, 512])?, &query);
    assert_eq!(mixed.unwrap_err().kind, ErrorKind::Unsupported);
    assert!(ctx.matmul(&out, &out, &out).unwrap_err().message.contains("data is NULL"));
    // A slice would have an address that is not NULL.
    assert!(View::slice(&out, &[Slice { start: 1, stop: 2, step: 1 }; 2]).is_err());
    Ok(())
}
