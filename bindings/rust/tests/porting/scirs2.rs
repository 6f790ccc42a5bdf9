use super::*;
use isokern::{BinaryOp::*, CastFlags, MatmulFlags, ReduceFlags, ReduceOp::*, UnaryOp::*};

#[test]
fn table() {
    let mut t = Table::of("scirs2");
    let (m, two) = (&view(&[1f32, 2.0, 3.0, 4.0], &[2, 2]), &View::scalar(&2f32));
    let transposed = &m.transpose(&[1, 0]).unwrap();
    for (name, a, b, expected) in [
        ("gemm", m, m, [15.0, 21.0, 31.0, 45.0]),
        ("gemm_transpose_a", transposed, m, [21.0, 29.0, 29.0, 41.0]),
        ("gemm_transpose_b", m, transposed, [11.0, 23.0, 23.0, 51.0]),
    ] {
        let out = update(vec![1f32; 4], &[2, 2], |c, o| {
            c.addmm(o, a, b, Some(o), Some(two), None, MatmulFlags::NONE)
        });
        t.check(name, out, &expected);
    }
    for (name, forward, y, backward, slope) in [
        ("relu", Relu, 1.0, ReluBackward, 1.0),
        ("sigmoid", Sigmoid, 0.731059, SigmoidBackward, 0.196612),
        ("tanh", Tanh, 0.761594, TanhBackward, 0.419974),
        ("gelu", Gelu, 0.841345, GeluBackward, 1.083315),
    ] {
        t.check(name, unary(forward, 1.0), &[y]);
        t.check::<f32>(&format!("{name}_backward"), binary(backward, 2.0, 1.0), &[2.0 * slope]);
    }
    let (zero, skip) = (ReduceFlags::EMPTY_IS_ZERO, ReduceFlags::IGNORE_NAN);
    for (name, op, flags, all, columns) in [
        ("sum", Sum, zero, 10.0, [4.0, 6.0]),
        ("mean", Mean, zero, 2.5, [2.0, 3.0]),
        ("max", Max, zero | skip, 4.0, [3.0, 4.0]),
        ("min", Min, zero | skip, 1.0, [1.0, 2.0]),
    ] {
        let whole = |x| floats(&[], |c, o| c.reduce(op, o, x, &[], flags | ReduceFlags::ALL_AXES));
        let nothing = view::<f32>(&[], &[0]);
        assert_eq!(whole(&nothing), [0.0]);
        t.check(&format!("{name}_all"), whole(m), &[all]);
        let out = floats(&[2], |c, o| c.reduce(op, o, m, &[0], flags));
        t.check(&format!("{name}_axis"), out, &columns);
    }
    t.check("broadcast", floats(&[2], |c, o| c.copy(o, two)), &[2.0; 2]);
    t.check("scale", floats(&[2, 2], |c, o| c.binary(Mul, o, m, two)), &[2.0, 4.0, 6.0, 8.0]);
    t.finish();
}

#[test]
fn an_integer_sum_saturates_through_f64() {
    let x = &view(&[i32::MAX, 5], &[2]);
    let total = output::<f64>(&[], |c, o| c.reduce(Sum, o, x, &[0], ReduceFlags::NONE));
    let back = output::<i32>(&[], |c, o| c.cast(o, &view(&total, &[]), CastFlags::NONE));
    assert_eq!(back, [i32::MAX]);
}
