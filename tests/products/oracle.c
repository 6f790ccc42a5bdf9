/* Matmul and convolution on both engines, against naive loops with their own indexing. An output
 * of k products may be off by (k + 4) roundings of the sum of their magnitudes. */
#include "cases/generators/conv.h"
#include "core/context.h"
#include "core/kernels/conv.h"
#include "support/naive.h"

enum { OUT, A, B, C, ALPHA, BETA };

typedef struct sum {
    uint64_t integer;
    long double parts[2], magnitude;
    int64_t terms;
} sum;

static value element(const ik_case *c, int32_t k, int64_t i) {
    return get_value(c->operands[k].values, c->operands[k].dtype, i);
}

static void add_product(sum *s, value a, value b) {
    s->integer += (uint64_t)a.integer * (uint64_t)b.integer;
    s->parts[0] += (long double)a.re * b.re - (long double)a.im * b.im;
    s->parts[1] += (long double)a.re * b.im + (long double)a.im * b.re;
    s->magnitude += (fabs(a.re) + fabs(a.im)) * (fabs(b.re) + fabs(b.im));
    s->terms++;
}

static sum scaled(sum s, value by) {
    return (sum){s.integer * (uint64_t)by.integer,
                 {s.parts[0] * by.re - s.parts[1] * by.im, s.parts[0] * by.im + s.parts[1] * by.re},
                 s.magnitude * (fabs(by.re) + fabs(by.im)),
                 s.terms};
}

static void naive_matmul(sum *sums, const ik_case *c) {
    const ik_shape *out = &c->operands[OUT].shape, *a = &c->operands[A].shape;
    const ik_shape *b = &c->operands[B].shape;
    const int64_t m = a->ndim > 1 ? a->extents[a->ndim - 2] : 1, k = a->extents[a->ndim - 1];
    const int64_t n = b->ndim > 1 ? b->extents[b->ndim - 1] : 1;
    const int32_t batch_ndim = out->ndim - (a->ndim > 1) - (b->ndim > 1);
    for (int64_t i = 0; i < ik_shape_count(out); i++) {
        const int64_t item = i / (m * n), row = i / n % m, column = i % n;
        const int64_t a_item =
            broadcast_index(item, out->extents, batch_ndim, a->extents, a->ndim - 2);
        const int64_t b_item =
            broadcast_index(item, out->extents, batch_ndim, b->extents, b->ndim - 2);
        for (int64_t t = 0; t < k; t++) {
            value x = element(c, A, (a_item * m + row) * k + t);
            value y = element(c, B, (b_item * k + t) * n + column);
            x.im *= c->flags & IK_MATMUL_CONJUGATE_A ? -1 : 1;
            y.im *= c->flags & IK_MATMUL_CONJUGATE_B ? -1 : 1;
            add_product(&sums[i], x, y);
        }
        if (c->count > ALPHA)
            sums[i] = scaled(sums[i], element(c, ALPHA, 0));
        if (c->count > C) {
            const ik_shape *addend = &c->operands[C].shape;
            const int64_t at =
                broadcast_index(i, out->extents, out->ndim, addend->extents, addend->ndim);
            add_product(&sums[i], element(c, C, at),
                        c->count > BETA ? element(c, BETA, 0) : integer_value(1));
        }
    }
}

/* [N, C, H, W], with a width of 1 in 1-D. */
static ik_shape planar(const ik_case *c, int32_t k) {
    ik_shape shape = c->operands[k].shape;
    shape.extents[3] = shape.ndim == 4 ? shape.extents[3] : 1;
    return shape;
}

/* Each weight links a pixel of the coarse side, which is x if transposed, to one of the fine. */
static void naive_conv(sum *sums, const ik_case *c) {
    const bool transposed = c->spec.op.id >= IK_OP_CONV_TRANSPOSE_1D;
    const ik_conv_options o = ik_case_conv_options(c);
    const ik_shape out = planar(c, OUT), x = planar(c, A), weight = planar(c, B);
    const int64_t *coarse = (transposed ? &x : &out)->extents, *w = weight.extents;
    const int64_t *fine = (transposed ? &out : &x)->extents, taps = w[1] * w[2] * w[3];
    const int64_t width_padding = out.ndim == 4 ? o.padding[1] : 0;
    for (int64_t i = 0; i < ik_shape_count(transposed ? &x : &out); i++) {
        const int64_t column = i % coarse[3], row = i / coarse[3] % coarse[2];
        const int64_t plane = i / coarse[3] / coarse[2], channel = plane % coarse[1];
        for (int64_t t = 0; t < taps; t++) {
            const int64_t other = channel / (coarse[1] / o.groups) * w[1] + t / (w[2] * w[3]);
            const int64_t h = row * o.stride[0] + t / w[3] % w[2] * o.dilation[0] - o.padding[0];
            const int64_t v = column * o.stride[1] + t % w[3] * o.dilation[1] - width_padding;
            const int64_t j = ((plane / coarse[1] * fine[1] + other) * fine[2] + h) * fine[3] + v;
            if (h >= 0 && h < fine[2] && v >= 0 && v < fine[3])
                add_product(&sums[transposed ? j : i], element(c, A, transposed ? i : j),
                            element(c, B, channel * taps + t));
        }
    }
    for (int64_t i = 0; c->count > C && i < ik_shape_count(&out); i++)
        add_product(&sums[i], element(c, C, i / out.extents[3] / out.extents[2] % out.extents[1]),
                    integer_value(1));
}

static void expect_close(const ik_case *c, const sum *sums, ik_outputs *actual,
                         const char *setting) {
    const ik_operand *out = &c->operands[OUT];
    const ik_dtype part = ik_part_dtype(out->dtype);
    const int64_t parts = part == out->dtype ? 1 : 2;
    ik_outputs expected = {.values = {ik_must_allocate(ik_operand_bytes(out))}};
    for (int64_t i = 0; i < parts * ik_shape_count(&out->shape); i++) {
        const sum *s = &sums[i / parts];
        const long double slack =
            s->magnitude * (s->terms + 4) * (part == IK_F64 ? 0x1p-53 : 0x1p-24);
        if (is_integral(part))
            set_value(expected.values[0], part, i, integer_value(s->integer));
        else
            allow(expected.values[0], actual->values[0], part, i, s->parts[i % parts], slack);
    }
    expect_same_outputs(c, &expected, actual, setting);
    ik_outputs_free(&expected);
}

static sum *make_case(ik_case *c, ik_typed_op op, uint64_t seed) {
    static const int64_t sizes[] = {10, 3000, 200, 20000, 900};
    ik_case_make(c, &(ik_case_spec){.op = op,
                                    .irregular = seed % 7 > 0,
                                    .size = sizes[seed % 5],
                                    .distribution = IK_VALUES_TYPICAL,
                                    .seed = seed});
    sum *sums = calloc(ik_shape_count(&c->operands[OUT].shape) + 1, sizeof *sums);
    (op.family == &ik_matmul_family ? naive_matmul : naive_conv)(sums, c);
    return sums;
}

START_TEST(the_fixed_order_engine_is_right) {
    uint64_t seed = 0;
    FOR_EACH_OP(op) {
        for (int64_t i = 0; ik_is_plain_product(&op) && i < repeats(12); i++, seed++) {
            ik_case c;
            sum *sums = make_case(&c, op, seed);
            FOR_EACH_LEVEL(level) {
                const ik_context *ctx = context_for(level, 1 + (int32_t)((seed + level) % 3));
                ik_outputs actual = ik_fixture_run(&fixture, ctx, &c, IK_SCATTERED, seed + level);
                expect_close(&c, sums, &actual, ik_level_name(level));
            }
            free(sums);
            ik_case_free(&c);
        }
    }
}
END_TEST

/* Every order of summation is exact on these. With no zeros, no sum can be -0. */
static void use_small_integers(ik_case *c) {
    for (int32_t k = A; k < c->count; k++) {
        const ik_operand *operand = &c->operands[k];
        for (int64_t i = 0; i < ik_shape_count(&operand->shape); i++) {
            const double x = ik_get_real(operand->values, operand->dtype, i);
            const double whole_number = copysign(1 + floor(fabs(x) / 2), k >= ALPHA ? 1 : x);
            ik_set_real(operand->values, operand->dtype, i, k == BETA && x == 0 ? 0 : whole_number);
        }
    }
}

/* False if oneDNN declined. */
static bool check_onednn(ik_typed_op op, uint64_t seed) {
    uint32_t ran = 0;
    ik_context *ctx = ik_eager_context(
        IK_NO_LEVEL,
        (ik_context_options){.engine = IK_ENGINE_ONEDNN, .threads = 1 + (int32_t)(seed % 4)}, &ran);
    const ik_placement placement = seed % 3 ? IK_BEFORE_GUARD : IK_SCATTERED;
    ik_case c;
    sum *sums = make_case(&c, op, seed);
    ik_outputs actual = ik_fixture_run(&fixture, ctx, &c, placement, seed);
    const bool served = ran & IK_RAN_ONEDNN;
    if (served) {
        expect_close(&c, sums, &actual, "oneDNN");
        use_small_integers(&c);
        ik_outputs reference = ik_reference_outputs(&fixture, &c);
        actual = ik_fixture_run(&fixture, ctx, &c, placement, seed);
        expect_same_outputs(&c, &reference, &actual, "oneDNN, on small integers");
        ik_outputs_free(&reference);
    } else {
        const bool empty = c.flops == 0 || ik_shape_count(&c.operands[A].shape) == 0;
        EXPECT((actual.status == IK_UNSUPPORTED || empty) && !actual.strayed,
               "%s was neither served nor refused", op.info->name);
        ik_outputs_free(&actual);
    }
    free(sums);
    ik_case_free(&c);
    ik_context_destroy(ctx);
    return served;
}

START_TEST(onednn_is_right) {
    FOR_EACH_OP(op) {
        if (!ik_is_plain_product(&op) || (op.dtype != IK_F32 && op.dtype != IK_BF16))
            continue;
        int64_t served = 0;
        for (int64_t seed = 0; seed < 8 + repeats(60); seed++)
            served += check_onednn(op, seed);
        /* It has fast bf16 only on some CPUs. */
        EXPECT(served > 0 || op.dtype == IK_BF16, "oneDNN served no %s", op.info->name);
    }
}
END_TEST

static bool fastest_takes_onednn(int64_t m, int64_t n, int64_t k) {
    static float zeros[256 * 2048], out[256 * 2048];
    uint32_t ran = 0;
    ik_context *ctx =
        ik_eager_context(IK_NO_LEVEL, (ik_context_options){.engine = IK_ENGINE_FASTEST}, &ran);
    EXPECT_OK(ik_matmul(ctx, IK_DENSE(out, IK_F32, m, n), IK_DENSE(zeros, IK_F32, m, k),
                        IK_DENSE(zeros, IK_F32, k, n)));
    ik_context_destroy(ctx);
    return ran & IK_RAN_ONEDNN;
}

START_TEST(the_fastest_engine_chooses_by_shape) {
    ck_assert(fastest_takes_onednn(256, 256, 256));
    ck_assert(!fastest_takes_onednn(64, 64, 64));
    ck_assert(!fastest_takes_onednn(8, 256, 2048));
}
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_test(tests, the_fixed_order_engine_is_right);
    if (IK_WITH_ONEDNN && ik_level_runs(IK_LEVEL_AVX2)) {
        tcase_add_test(tests, onednn_is_right);
        tcase_add_test(tests, the_fastest_engine_chooses_by_shape);
    }
}
