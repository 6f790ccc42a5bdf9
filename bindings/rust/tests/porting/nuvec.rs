use super::*;
use isokern::{ArgReduceOp, BinaryOp::*, Complex, ReduceOp, ScanOp, Slice, UnaryOp::*};
use isokern::{CastFlags, IndexFlags, MatmulFlags, QuantizeFlags, QuantizeOptions};
use isokern::{ReduceFlags, ScanFlags};

/// [3, 1, 2], through a negative stride.
fn reversed() -> View<'static> {
    View::strided(&[2f32, 1.0, 3.0], 2, &[3], &[-1]).unwrap()
}

fn elementwise(t: &mut Table) {
    for (name, op, y) in [
        ("Negative", Neg, -0.25),
        ("Abs", Abs, 0.25),
        ("Exp", Exp, 0.25f32.exp()),
        ("Log", Log, 0.25f32.ln()),
        ("Sqrt", Sqrt, 0.5),
        ("Sin", Sin, 0.25f32.sin()),
        ("Cos", Cos, 0.25f32.cos()),
        ("Tanh", Tanh, 0.25f32.tanh()),
        ("Sigmoid", Sigmoid, 0.562177),
        ("ErfInv", Erfinv, 0.225312),
    ] {
        t.check(name, unary(op, 0.25), &[y]);
    }
    let z =
        output::<Complex<f32>>(&[], |c, o| c.unary(Conj, o, &View::scalar(&Complex(1f32, 2.0))));
    t.cover("Conjugate", z == vec![Complex(1f32, -2.0)]);
    for (name, op, y) in [
        ("Add", Add, 3.0),
        ("Subtract", Sub, -1.0),
        ("Multiply", Mul, 2.0),
        ("Divide", Div, 0.5),
        ("Maximum", Maximum, 2.0),
        ("Minimum", Minimum, 1.0),
        ("LogAddExp", Logaddexp, 2.313262),
    ] {
        t.check::<f32>(name, binary(op, 1.0, 2.0), &[y]);
    }
    let (x, two) = (&reversed(), &View::scalar(&2f32));
    for (name, op, expected) in [
        ("Equal", Eq, [false, false, true]),
        ("NotEqual", Ne, [true, true, false]),
        ("Less", Lt, [false, true, false]),
        ("LessEqual", Le, [false, true, true]),
        ("Greater", Gt, [true, false, false]),
        ("GreaterEqual", Ge, [true, false, true]),
    ] {
        t.cover(name, output::<bool>(&[3], |c, o| c.binary(op, o, x, two)) == expected);
    }
    let mask = &view(&[true, false, true], &[3]);
    t.check("select", floats(&[3], |c, o| c.r#where(o, mask, x, two)), &[3.0, 2.0, 2.0]);
    t.check::<i8>("cast", output(&[3], |c, o| c.cast(o, x, CastFlags::NONE)), &[3.0, 1.0, 2.0]);
}

fn moves(t: &mut Table) {
    let (x, repeated) = (&reversed(), View::strided(&[7f32], 0, &[2], &[0]).unwrap());
    t.check("contiguous", floats(&[3], |c, o| c.copy(o, x)), &[3.0, 1.0, 2.0]);
    let evens = [Slice { start: 0, stop: 3, step: 2 }];
    let out = floats(&[3], |c, o| c.slice_update(o, &repeated, &evens));
    t.check("slice_update", out, &[7.0, 0.0, 7.0]);
    let out = floats(&[5], |c, o| c.concatenate(o, &[x.clone(), repeated], 0));
    t.check("concatenate", out, &[3.0, 1.0, 2.0, 7.0, 7.0]);
    let (at, flags) = (&view(&[-1, 9, -9], &[3]), IndexFlags::WRAP_NEGATIVES | IndexFlags::CLAMP);
    t.check("gather_axis", floats(&[3], |c, o| c.gather(o, x, at, 0, flags)), &[2.0, 2.0, 3.0]);
    let out = floats(&[3], |c, o| c.scatter(o, x, at, 0, flags));
    t.check("scatter_axis(None)", out, &[2.0, 0.0, 1.0]);
    let out = floats(&[3], |c, o| c.scatter_add(o, x, at, 0, flags));
    t.check("scatter_axis(Sum)", out, &[2.0, 0.0, 4.0]);
    t.check("sort", floats(&[3], |c, o| c.sort(o, x, 0)), &[1.0, 2.0, 3.0]);
}

fn reductions(t: &mut Table) {
    let (x, kept) = (&reversed(), ReduceFlags::KEEP_DIMS);
    for (name, reduction, scan, running) in [
        ("Sum", ReduceOp::Sum, ScanOp::Sum, [3.0, 4.0, 6.0]),
        ("Prod", ReduceOp::Prod, ScanOp::Prod, [3.0, 3.0, 6.0]),
        ("Max", ReduceOp::Max, ScanOp::Max, [3.0, 3.0, 3.0]),
        ("Min", ReduceOp::Min, ScanOp::Min, [3.0, 1.0, 1.0]),
    ] {
        let out = floats(&[1], |c, o| c.reduce(reduction, o, x, &[0], kept));
        t.check(&format!("reduce({name})"), out, &running[2..]);
        let out = floats(&[3], |c, o| c.scan(scan, o, x, 0, ScanFlags::NONE));
        t.check(&format!("scan({name})"), out, &running);
    }
    let out = floats(&[3], |c, o| c.scan(ScanOp::Logaddexp, o, x, 0, ScanFlags::REVERSE));
    t.check("scan(LogAddExp)", out, &[3.407606, 2.313262, 2.0]);
    let truths = &view(&[true, false], &[2]);
    let fold = |op| output::<bool>(&[1], |c, o| c.reduce(op, o, truths, &[0], kept))[0];
    t.cover("reduce(And)", !fold(ReduceOp::All));
    t.cover("reduce(Or)", fold(ReduceOp::Any));
    let out = output::<u32>(&[1], |c, o| c.arg_reduce(ArgReduceOp::Argmin, o, x, 0, kept));
    t.check("arg_reduce", out, &[1.0]);
}

fn products(t: &mut Table) {
    let (x, two) = (&reversed(), Some(&View::scalar(&2f32)));
    t.check("matmul", floats(&[], |c, o| c.matmul(o, x, x)), &[14.0]);
    t.check(
        "addmm",
        floats(&[], |c, o| c.addmm(o, x, x, two, two, two, MatmulFlags::NONE)),
        &[32.0],
    );
    let bits = output::<u32>(&[4], |c, o| c.random_bits(o, &view(&[0u32; 2], &[2])));
    t.cover("random_bits", bits == [4146024105, 967050713, 2718843009, 1272950319]);

    // Weights from -15 to 0 are the codes 0 to 15 exactly.
    let weights: Vec<f32> = (0..64u8).map(|i| f32::from(i % 16) - 15.0).collect();
    let (mut scale, mut bias, options) = ([0f32], [0f32], QuantizeOptions::default());
    let codes = output::<u32>(&[1, 8], |c, o| {
        let (scales, biases) =
            (ViewMut::new(&mut scale, &[1, 1])?, ViewMut::new(&mut bias, &[1, 1])?);
        c.quantize(o, &scales, &biases, &view(&weights, &[1, 64]), options)
    });
    t.cover("quantize", (codes[0], scale, bias) == (0x7654_3210, [1.0], [-15.0]));
    let (codes, scales, biases) =
        (&view(&codes, &[1, 8]), &view(&scale, &[1, 1]), &view(&bias, &[1, 1]));
    t.check(
        "dequantize",
        floats(&[1, 64], |c, o| c.dequantize(o, codes, scales, biases, options)),
        &weights,
    );
    let (ones, flags) = (&view(&[1f32; 64], &[64]), QuantizeFlags::TRANSPOSED);
    let out =
        floats(&[1], |c, o| c.quantized_matmul(o, ones, codes, scales, biases, options, flags));
    t.check("quantized_matmul", out, &[-480.0]);
}

#[test]
fn table() {
    let mut table = Table::of("nuvec");
    for part in [elementwise, moves, reductions, products] {
        part(&mut table);
    }
    table.finish();
}
