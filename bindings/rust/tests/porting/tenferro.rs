use super::*;
use isokern::{memory::BufferPool, CastFlags, Complex, DType, Order};

/// A matrix that is stored column by column.
fn by_columns(
    rows: usize,
    columns: usize,
    call: impl FnOnce(&Context, &ViewMut) -> Result,
) -> Vec<f32> {
    floats(&[columns, rows], |ctx, out| call(ctx, &out.transpose_mut(&[1, 0])?))
}

#[test]
fn table() {
    let mut t = Table::of("tenferro");
    let data = [1f32, 2.0, 3.0, 4.0, 5.0, 6.0];
    let (x, pair) = (&View::strided(&data, 0, &[2, 3], &[1, 2]).unwrap(), &view(&data[..2], &[2]));
    let out = by_columns(3, 2, |c, o| c.transpose(o, x, &[1, 0]));
    t.check("transpose", out, &[1.0, 3.0, 5.0, 2.0, 4.0, 6.0]);
    t.check("reshape", by_columns(3, 2, |c, o| c.reshape(o, x, Order::ColumnMajor)), &data);
    let out = by_columns(2, 2, |c, o| c.broadcast_in_dim(o, pair, &[1]));
    t.check("broadcast_in_dim", out, &[1.0, 1.0, 2.0, 2.0]);
    t.check("extract_diagonal", floats(&[2], |c, o| c.extract_diagonal(o, x, 0, 1)), &[1.0, 4.0]);
    let out = by_columns(2, 2, |c, o| c.embed_diagonal(o, pair, 0, 1));
    t.check("embed_diagonal", out, &[1.0, 0.0, 0.0, 2.0]);
    t.check(
        "tril",
        by_columns(2, 3, |c, o| c.tril(o, x, 0, 1, 0)),
        &[1.0, 2.0, 0.0, 4.0, 0.0, 0.0],
    );
    t.check(
        "triu",
        by_columns(2, 3, |c, o| c.triu(o, x, 0, 1, 1)),
        &[0.0, 0.0, 3.0, 0.0, 5.0, 6.0],
    );

    let out = output::<i32>(&[], |c, o| {
        assert!(c.cast(o, &View::scalar(&3e9), CastFlags::CHECKED).is_err());
        c.cast(o, &View::scalar(&Complex(2.5, 1.0)), CastFlags::CHECKED)
    });
    t.check("cast", out, &[2.0]);
    assert!(DType::F32.can_convert(DType::F64) && !DType::I32.can_convert(DType::F32));
    t.check::<f64>("convert", output(&[2], |c, o| c.cast(o, pair, CastFlags::NONE)), &data[..2]);

    let pool = BufferPool::new(1 << 20).unwrap();
    for _ in 0..2 {
        pool.zeros::<f64>(100).unwrap();
    }
    t.cover("BufferPool", pool.stats().unwrap().hits == 1);
    t.finish();
}
