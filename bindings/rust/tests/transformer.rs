//! The ops around attention pass their arguments on in the right order.

use isokern::*;

fn vector<T: Element>(data: &[T]) -> View<'_> {
    View::new(data, &[data.len()]).unwrap()
}

fn output<T: Element + Default, const N: usize>(
    call: impl FnOnce(&Context, &ViewMut) -> Result,
) -> [T; N] {
    let mut values = [T::default(); N];
    call(&Context::default(), &ViewMut::new(&mut values, &[N]).unwrap()).unwrap();
    values
}

#[test]
fn gated_activations_and_clamp() {
    let (x, up, bound) = (vector(&[0f32, 32.0]), vector(&[5f32, 0.5]), View::scalar(&1f32));
    for op in [BinaryOp::Swiglu, BinaryOp::Geglu, BinaryOp::GegluTanh] {
        assert_eq!([0f32, 16.0], output::<f32, 2>(|ctx, out| ctx.binary(op, out, &x, &up)));
    }
    assert_eq!([1f32, 32.0], output::<f32, 2>(|ctx, out| ctx.clamp(out, &x, Some(&bound), None)));
    assert_eq!([0f32, 1.0], output::<f32, 2>(|ctx, out| ctx.clamp(out, &x, None, Some(&bound))));
}

#[test]
fn rotary() {
    let (x, cos, sin) =
        (vector(&[1f32, 2.0, 3.0, 4.0]), vector(&[0f32, -1.0]), vector(&[1f32, 0.0]));
    let rotated = |flags| output::<f32, 4>(|ctx, out| ctx.rotary(out, &x, &cos, &sin, flags));
    assert_eq!(rotated(RotaryFlags::NONE), [-3.0, -2.0, 1.0, -4.0]);
    assert_eq!(rotated(RotaryFlags::INTERLEAVED), [-2.0, 1.0, -3.0, -4.0]);
}

#[test]
fn descending_sorts_and_top_k() -> Result {
    let x = vector(&[2u8, 9, 1, 9]);
    assert_eq!(output::<u8, 4>(|ctx, out| ctx.sort_descending(out, &x, 0)), [9, 9, 2, 1]);
    assert_eq!(output::<i64, 4>(|ctx, out| ctx.argsort_descending(out, &x, 0)), [1, 3, 0, 2]);
    let mut values = [0u8; 3];
    let top = ViewMut::new(&mut values, &[3])?;
    let indices =
        output::<i32, 3>(|ctx, out| ctx.top_k(Some(&top), Some(out), &x, 0, TopKFlags::NONE));
    assert_eq!((values, indices), ([9, 9, 2], [1, 3, 0]));
    let least = output::<u32, 2>(|ctx, out| ctx.top_k(None, Some(out), &x, 0, TopKFlags::SMALLEST));
    assert_eq!(least, [2, 0]);
    Ok(())
}

#[test]
fn categorical() -> Result {
    let (never, keys) = (f32::NEG_INFINITY, [1u32, 2, 3, 4]);
    let logits = [never, 0.0, never, never, never, never];
    let (keys, logits) = (View::new(&keys, &[2, 2])?, View::new(&logits, &[2, 3])?);
    assert_eq!(output::<i64, 2>(|ctx, out| ctx.random_categorical(out, &keys, &logits)), [1, 3]);
    Ok(())
}

#[test]
fn attention_averages_what_each_row_sees() -> Result {
    let (zeros, values, hidden) = ([0f32; 3], [2f32, f32::NAN, 6.], [0., f32::NEG_INFINITY, 0.]);
    let (zeros, v) = (View::new(&zeros, &[1, 3, 1])?, View::new(&values, &[1, 3, 1])?);
    let mask = View::new(&hidden, &[3])?;
    let options = AttentionOptions {
        mask: Some(&mask),
        scale: Some(2.),
        flags: AttentionFlags::CAUSAL,
        ..Default::default()
    };
    let (ctx, shape) = (Context::default(), attention_shape(&zeros, &zeros, &v)?);
    let [mut out, mut q_grad, mut k_grad, mut v_grad] = [[9f32; 3]; 4];
    let to = ViewMut::new(&mut out, &shape)?;
    ctx.attention(&to, None, &zeros, &zeros, &v, &options)?;
    let grads = [&mut q_grad, &mut k_grad, &mut v_grad].map(|x| ViewMut::new(x, &shape).unwrap());
    ctx.attention_backward(&grads[0], &grads[1], &grads[2], &to, &zeros, &zeros, &v, &options)?;
    assert_eq!((out, v_grad), ([2., 2., 4.], [6., 0., 2.]));
    Ok(())
}
