use super::*;
use isokern::{memory, sys, ArgReduceOp::*, BinaryOp::*, ReduceOp, UnaryOp::*};
use isokern::{CastFlags, ConvOptions, IndexFlags, PoolOptions, ReduceFlags, UpsampleOptions};
use isokern::{GgmlFormat, LayerOptions, F16};
use std::ptr;

fn elementwise(t: &mut Table) {
    for (name, op, x, y) in [
        ("Exp", Exp, 0.5, 0.5f32.exp()),
        ("Log", Log, 3.0, 3f32.ln()),
        ("Sin", Sin, 3.0, 3f32.sin()),
        ("Cos", Cos, 3.0, 3f32.cos()),
        ("Tanh", Tanh, 0.5, 0.5f32.tanh()),
        ("Neg", Neg, 3.0, -3.0),
        ("Recip", Recip, 4.0, 0.25),
        ("Sqr", Square, 3.0, 9.0),
        ("Sqrt", Sqrt, 9.0, 3.0),
        ("Abs", Abs, -3.0, 3.0),
        ("Relu", Relu, -3.0, 0.0),
        ("Floor", Floor, -1.5, -2.0),
        ("Ceil", Ceil, -1.5, -1.0),
        ("Round", Round, 2.5, 3.0),
        ("Sign", Sign, NAN, 0.0),
        ("Gelu", Gelu, 1.0, 0.841345),
        ("GeluTanh", GeluTanh, 1.0, 0.841192),
        ("Erf", Erf, 1.0, 0.842701),
        ("Silu", Silu, 1.0, 0.731059),
    ] {
        t.check(name, unary(op, x), &[y]);
    }
    for (name, op, y) in [
        ("Add", Add, -3.0),
        ("Sub", Sub, -7.0),
        ("Mul", Mul, -10.0),
        ("Div", Div, -2.5),
        ("Maximum", Maximum, 2.0),
        ("Minimum", Minimum, -5.0),
        ("Pow", Pow, 25.0),
        ("Rem", RemFloor, 1.0),
    ] {
        t.check::<f32>(name, binary(op, -5.0, 2.0), &[y]);
    }
    t.check::<u8>("cmp", binary(Lt, 1.0, 2.0), &[1.0]);
    let (x, two) = (&view(&[-1f32, 3.0], &[2]), &View::scalar(&2f32));
    t.check("powf", floats(&[2], |c, o| c.binary(Pow, o, x, two)), &[1.0, 9.0]);
    let mask = &view(&[7u32, 0], &[2]);
    t.check("where_cond", floats(&[2], |c, o| c.r#where(o, mask, x, two)), &[-1.0, 2.0]);
    t.check("affine", floats(&[2], |c, o| c.affine(o, x, two, two)), &[0.0, 8.0]);
    t.check("elu", floats(&[2], |c, o| c.elu(o, x, 2.0)), &[-1.264241, 3.0]);
    let wide = &view(&[-5i64, 300], &[2]);
    let saturated = output::<u8>(&[2], |c, o| c.cast(o, wide, CastFlags::SATURATE_INTEGERS));
    t.check("to_dtype", saturated, &[0.0, 255.0]);
}

fn reductions(t: &mut Table) {
    let (x, kept) = (&view(&[NAN, 5.0, 2.0], &[1, 3]), ReduceFlags::KEEP_DIMS);
    let (flags, one) = (kept | ReduceFlags::IGNORE_NAN, &[1, 1]);
    let finite = &view(&[5f32, 2.0], &[1, 2]);
    t.check("Sum", floats(one, |c, o| c.reduce(ReduceOp::Sum, o, finite, &[1], kept)), &[7.0]);
    t.check("Min", floats(one, |c, o| c.reduce(ReduceOp::Min, o, x, &[1], flags)), &[2.0]);
    t.check("Max", floats(one, |c, o| c.reduce(ReduceOp::Max, o, x, &[1], flags)), &[5.0]);
    t.check::<u32>("ArgMin", output(one, |c, o| c.arg_reduce(Argmin, o, x, 1, flags)), &[2.0]);
    t.check::<u32>("ArgMax", output(one, |c, o| c.arg_reduce(Argmax, o, x, 1, flags)), &[1.0]);
}

fn images(t: &mut Table) {
    let (x, w, conv) = ([1f32, 2.0, 3.0, 4.0], [10f32, 1.0], &ConvOptions::default());
    let (line, taps) = (&view(&x, &[1, 1, 4]), &view(&w, &[1, 1, 2]));
    let (image, kernel) = (&view(&x, &[1, 1, 2, 2]), &view(&w, &[1, 1, 1, 2]));
    let pool = &PoolOptions { kernel: [2, 2], ..Default::default() };
    let corners = &UpsampleOptions { align_corners: true, ..Default::default() };
    let out = floats(&[1, 1, 2], |c, o| c.matmul(o, taps, &view(&x, &[2, 2])));
    t.check("matmul", out, &[13.0, 24.0]);
    let out = floats(&[1, 1, 3], |c, o| c.conv1d(o, line, taps, None, conv));
    t.check("conv1d", out, &[12.0, 23.0, 34.0]);
    let out = floats(&[1, 1, 2, 1], |c, o| c.conv2d(o, image, kernel, None, conv));
    t.check("conv2d", out, &[12.0, 34.0]);
    let out = floats(&[1, 1, 5], |c, o| c.conv_transpose1d(o, line, taps, None, conv));
    t.check("conv_transpose1d", out, &[10.0, 21.0, 32.0, 43.0, 4.0]);
    let out = floats(&[1, 1, 2, 3], |c, o| c.conv_transpose2d(o, image, kernel, None, conv));
    t.check("conv_transpose2d", out, &[10.0, 21.0, 2.0, 30.0, 43.0, 4.0]);
    t.check("avg_pool2d", floats(&[1; 4], |c, o| c.avg_pool2d(o, image, pool)), &[2.5]);
    t.check("max_pool2d", floats(&[1; 4], |c, o| c.max_pool2d(o, image, pool)), &[4.0]);
    let out = floats(&[1, 1, 3], |c, o| c.upsample_nearest1d(o, taps));
    t.check("upsample_nearest1d", out, &[10.0, 10.0, 1.0]);
    let out = floats(&[1, 1, 2, 2], |c, o| c.upsample_nearest2d(o, kernel));
    t.check("upsample_nearest2d", out, &[10.0, 1.0, 10.0, 1.0]);
    let out = floats(&[1, 1, 1, 3], |c, o| c.upsample_bilinear2d(o, kernel, corners));
    t.check("upsample_bilinear2d", out, &[10.0, 5.5, 1.0]);
}

fn moves(t: &mut Table) {
    let (data, skip) = ([1f32, 2.0, 3.0], IndexFlags::SKIP_SENTINEL);
    let (x, at) = (&view(&data, &[3]), &view(&[2, u32::MAX, 2], &[3]));
    t.check("gather", floats(&[3], |c, o| c.gather(o, x, at, 0, skip)), &[3.0, 0.0, 3.0]);
    let out = floats(&[3], |c, o| c.index_select(o, x, at, 0, skip));
    t.check("index_select", out, &[3.0, 0.0, 3.0]);
    t.check("scatter_set", floats(&[3], |c, o| c.scatter(o, x, at, 0, skip)), &[0.0, 0.0, 3.0]);
    let out = floats(&[3], |c, o| c.scatter_add(o, x, at, 0, skip));
    t.check("scatter_add_set", out, &[0.0, 0.0, 4.0]);
    t.check("index_add", floats(&[3], |c, o| c.index_add(o, x, at, 0, skip)), &[0.0, 0.0, 4.0]);
    let strided = &View::strided(&data, 0, &[2], &[2]).unwrap();
    t.check("copy_strided_src", floats(&[2], |c, o| c.copy(o, strided)), &[1.0, 3.0]);
    t.check("const_set", floats(&[2], |c, o| c.fill(o, &View::scalar(&7f32))), &[7.0; 2]);
    let mut out = vec![0f32; 2];
    let (to, from) = (out.as_mut_ptr().cast(), data.as_ptr().cast());
    // Safety: two rows of one element, at pitches of 1 and 2, lie within both arrays.
    unsafe { sys::ik_copy2d(ptr::null(), to, 1, from, 2, sys::IK_F32, 2, 1) };
    t.check("copy2d", out, &[1.0, 3.0]);
}

fn storage(t: &mut Table) {
    for (name, flags) in [("zeros", sys::IK_MEMORY_ZEROED), ("alloc_uninit", 0)] {
        let mut data = ptr::null_mut();
        // Safety: the byte is read only if it was zeroed, and before it is freed.
        unsafe {
            assert_eq!(sys::ik_memory_allocate(&mut data, 1, flags), sys::IK_OK);
            t.cover(name, data as usize % 64 == 0 && (flags == 0 || *data.cast::<u8>() == 0));
            sys::ik_memory_free(data);
        }
    }
    let key = isokern::random_key(0);
    let out = floats(&[3], |c, o| c.random_uniform(o, &view(&key, &[2]), 0.0, 1.0));
    t.check("rand_uniform", out, &[0.965321, 0.314682, 0.63303]);
    let out = floats(&[3], |c, o| c.random_normal(o, &view(&key, &[2]), 0.0, 1.0));
    t.check("rand_normal", out, &[1.816087, -0.482623, 0.339889]);
    let figures = memory::figures().unwrap();
    t.cover("total_bytes", figures.total_bytes > 0);
    t.cover("available_bytes", figures.available_bytes <= figures.total_bytes);
    t.cover("would_fit", memory::would_fit(u64::MAX) == memory::Fit::WontFit);
}

/// Two rows of integers that reach 127, which Q8_0 holds exactly.
fn quantized(t: &mut Table) {
    let (format, layer) = ("q8_0".parse::<GgmlFormat>().unwrap(), &LayerOptions::default());
    t.cover("block_size", format.block_length() == 32);
    let bytes = 64 / format.block_length() * format.block_bytes();
    t.cover("storage_size_in_bytes", bytes == 68);
    let (zeros, shape) = (vec![0u8; bytes], &[2, bytes / 2]);
    let out = floats(&[2, 32], |c, o| c.ggml_dequantize(o, &view(&zeros, shape), format, None));
    t.check("qzeros", out, &[0.0; 64]);

    let w: Vec<f32> =
        (0..32).map(|i| 127 - i).chain((0..32).map(|i| i - 127)).map(|i| i as f32).collect();
    let data = output::<u8>(shape, |c, o| c.ggml_quantize(o, &view(&w, &[2, 32]), format, None));
    t.cover("quantize", data[..4] == [0x00, 0x3c, 127, 126]);
    let flat = output::<u8>(&[bytes], |c, o| c.ggml_quantize(o, &view(&w, &[64]), format, None));
    t.cover("quantize_onto", flat == data);
    let blocks = &view(&data, shape);
    t.check("dequantize", floats(&[2, 32], |c, o| c.ggml_dequantize(o, blocks, format, None)), &w);
    let halves = output::<F16>(&[2, 32], |c, o| c.ggml_dequantize(o, blocks, format, None));
    t.cover("dequantize_f16", halves[0].0 == 0x57f0);

    let x = &view(&[127f32; 32], &[1, 32]);
    let sums = [127.0 * 3568.0, -127.0 * 3568.0];
    t.check("fwd", floats(&[1, 2], |c, o| c.ggml_matmul(o, x, blocks, format, layer)), &sums);
    let packed = &Context::default().pack_ggml(blocks, format).unwrap();
    t.check("load_quantized", floats(&[1, 2], |c, o| c.packed_matmul(o, x, packed, layer)), &sums);
    t.cover("data", output::<u8>(shape, |c, o| c.ggml_unpack(o, packed, None)) == data);
}

/// The columns that count come out closer than they would without an importance.
fn importance(t: &mut Table) {
    let w: Vec<f32> = (0..256).map(|i| (i as f32 * 0.77).sin()).collect();
    let counts: Vec<f32> = (0..256).map(|i| if i % 8 == 0 { 1000.0 } else { 1.0 }).collect();
    let error = |format: GgmlFormat, importance: Option<&View>| -> f32 {
        let (x, shape) = (&view(&w, &[256]), &[format.block_bytes()]);
        let data = output::<u8>(shape, |c, o| c.ggml_quantize(o, x, format, importance));
        let back = floats(&[256], |c, o| c.ggml_dequantize(o, &view(&data, shape), format, None));
        (0..256).map(|i| counts[i] * (back[i] - w[i]).powi(2)).sum()
    };
    for (name, format) in
        [("quantize_imatrix", GgmlFormat::Q4_K), ("quantize_imatrix_onto", GgmlFormat::Q2_K)]
    {
        t.cover(name, error(format, Some(&view(&counts, &[256]))) < error(format, None));
    }
}

#[test]
fn table() {
    let mut table = Table::of("fuel");
    for part in [elementwise, reductions, images, moves, storage, quantized, importance] {
        part(&mut table);
    }
    table.finish();
}
