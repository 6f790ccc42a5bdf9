//! Views of bytes, of uninitialised memory and of any rank, and which threads may use them.

use isokern::*;
use std::{mem::MaybeUninit, thread};

#[repr(align(16))]
struct Aligned<T>(T);

fn elements<T: Element + Default>(view: &View) -> Result<Vec<T>> {
    let mut data = vec![T::default(); view.shape().iter().product()];
    Context::default().copy(&ViewMut::new(&mut data, &view.shape())?, view)?;
    Ok(data)
}

#[test]
fn bytes_are_read_and_written_as_their_dtype() -> Result {
    let (x, mut y) = (Aligned([1, 0, 2, 0, 3, 1]), Aligned([0; 6]));
    assert_eq!(elements::<u16>(&View::from_bytes(&x.0, DType::U16, &[3])?)?, [1, 2, 259]);
    let reversed = View::strided_bytes(&x.0, DType::U16, 2, &[3], &[-1])?;
    Context::default().copy(&ViewMut::from_bytes(&mut y.0, DType::U16, &[3])?, &reversed)?;
    assert_eq!(y.0, [3, 1, 2, 0, 1, 0]);
    let ends = ViewMut::strided_bytes(&mut y.0, DType::U16, 0, &[2], &[2])?;
    Context::default().fill(&ends, &View::scalar(&9u16))?;
    assert_eq!(y.0, [9, 0, 2, 0, 9, 0]);
    Ok(())
}

#[test]
fn bad_bytes_are_refused() -> Result {
    let mut x = Aligned([0, 1, 2, 0, 0, 0, 0, 0]);
    let message = |view: Result<View>| view.unwrap_err().message;
    let (bytes, bad_bool) = (&x.0, "byte 2 is 2, but a bool is 0 or 1");
    assert!(message(View::from_bytes(&bytes[..7], DType::F32, &[1])).contains("7 bytes are no"));
    assert!(message(View::from_bytes(bytes, DType::F32, &[8])).contains("leaves a slice of 2"));
    assert!(message(View::strided_bytes(bytes, DType::F32, 1, &[2], &[1])).contains("leaves"));
    assert_eq!(message(View::from_bytes(bytes, DType::Bool, &[8])), bad_bool);
    assert_eq!(message(View::strided_bytes(bytes, DType::Bool, 0, &[3], &[1])), bad_bool);
    let misaligned = View::from_bytes(&bytes[1..5], DType::F32, &[1])?;
    assert!(elements::<f32>(&misaligned).unwrap_err().message.contains("not aligned"));
    assert!(ViewMut::from_bytes(&mut x.0, DType::Bool, &[8]).is_err());
    assert!(ViewMut::strided_bytes(&mut x.0, DType::Bool, 0, &[3], &[1]).is_err());
    Ok(())
}

#[test]
fn sizes_are_the_librarys() {
    use DType::*;
    let all = [
        Bool, U8, U16, U32, U64, I8, I16, I32, I64, F8E4M3, F8E5M2, F16, Bf16, F32, F64, C64, C128,
    ];
    for dtype in all {
        assert_eq!(dtype.size(), unsafe { sys::ik_dtype_size(dtype as u32) });
    }
}

#[test]
fn outputs_may_be_uninitialised() -> Result {
    let (ctx, pool) = (Context::default(), memory::BufferPool::new(0)?);
    let x = [1i32, 2, 3];
    let (mut buffer, mut bytes) = (pool.uninit::<i32>(3)?, Aligned([MaybeUninit::uninit(); 3]));
    let mut raw = MaybeUninit::<[i32; 3]>::uninit();
    unsafe {
        let x = View::from_raw_parts(x.as_ptr().add(2).cast(), DType::I32, &[3], &[-1])?;
        ctx.unary(UnaryOp::Neg, &ViewMut::uninit(&mut buffer, &[3])?, &x)?;
        assert_eq!(*buffer.assume_init(), [-3, -2, -1]);
        ctx.cast(&ViewMut::uninit_bytes(&mut bytes.0, DType::U8, &[3])?, &x, CastFlags::NONE)?;
        assert_eq!(bytes.0.map(|byte| byte.assume_init()), [3, 2, 1]);
        ctx.copy(&ViewMut::from_raw_parts(raw.as_mut_ptr().cast(), DType::I32, &[3], &[1])?, &x)?;
        assert_eq!(raw.assume_init(), [3, 2, 1]);
    }
    Ok(())
}

#[test]
fn every_rank_keeps_its_axes() -> Result {
    for rank in 2..=64 {
        let mut shape = vec![1; rank];
        (shape[0], shape[rank - 1]) = (2, 3);
        let reversed: Vec<i32> = (0..rank as i32).rev().collect();
        let x = View::new(&[1u8, 2, 3, 4, 5, 6], &shape)?;
        assert_eq!(x.shape(), shape);
        assert_eq!(elements::<u8>(&x.transpose(&reversed)?.clone())?, [1, 4, 2, 5, 3, 6]);
    }
    Ok(())
}

#[test]
fn threads_share_an_input_but_not_an_output() -> Result {
    let (data, mut written) = ([1u8, 2], [3u8, 4]);
    let (input, output) = (View::new(&data, &[2])?, ViewMut::new(&mut written, &[2])?);
    let (sent, of_output) = (input.clone(), output.reshape(&[2, 1], Order::RowMajor)?);
    thread::scope(|scope| {
        scope.spawn(|| assert_eq!(elements::<u8>(&input).unwrap(), data));
        scope.spawn(move || assert_eq!(elements::<u8>(&sent).unwrap(), data));
        scope.spawn(|| {
            let message = elements::<u8>(&of_output).unwrap_err().message;
            assert_eq!(message, "ik_copy: an operand comes from a ViewMut of another thread");
        });
    });
    assert_eq!(elements::<u8>(&of_output)?, [3, 4]);
    Ok(())
}
