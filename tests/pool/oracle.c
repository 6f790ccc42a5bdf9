/* Pooling and resizing against naive loops, in random layouts and in channels-last. */
#include "core/kernels/pool.h"
#include "support/harness.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* One plane of x, and the output pixel that is wanted from it. */
typedef struct site {
    const ik_case *c;
    const ik_operand *x;
    int64_t plane, in[2], out[2], at[2];
} site;

static int64_t index_of(const site *s, int64_t row, int64_t column) {
    return (s->plane * s->in[0] + row) * s->in[1] + column;
}

static double pixel(const site *s, int64_t row, int64_t column) {
    return ik_get_real(s->x->values, s->x->dtype, index_of(s, row, column));
}

/* Rounds to the precision that the dtype computes in. */
static double rounded(const site *s, double value) {
    return s->x->dtype == IK_F64 ? value : (float)value;
}

static bool ranks_above(const site *s, int64_t a, int64_t b) {
    if (s->x->dtype == IK_I64)
        return ((const int64_t *)s->x->values)[a] > ((const int64_t *)s->x->values)[b];
    if (s->x->dtype == IK_U64)
        return ((const uint64_t *)s->x->values)[a] > ((const uint64_t *)s->x->values)[b];
    const double p = ik_get_real(s->x->values, s->x->dtype, a);
    const double q = ik_get_real(s->x->values, s->x->dtype, b);
    const bool zeros_tie = s->c->spec.op.id == IK_OP_MAX_POOL_WITH_INDICES;
    return isnan(p) || p > q || (p == 0 && q == 0 && signbit(q) && !zeros_tie);
}

static int64_t tap_position(const site *s, int32_t d, int64_t tap) {
    const int64_t *kernel = s->c->integers, *stride = kernel + 2, *padding = kernel + 4,
                  *dilation = kernel + 6;
    return s->at[d] * (stride[d] ? stride[d] : kernel[d]) + tap * ik_max(dilation[d], 1) -
           padding[d];
}

/* Returns the mean, and sets *greatest to the index of the maximum. */
static double scan_window(const site *s, int64_t *greatest) {
    const int64_t *kernel = s->c->integers, *padding = kernel + 4, divisor = kernel[8];
    double sum = 0, count = 0;
    *greatest = -1;
    for (int64_t i = 0; i < kernel[0]; i++) {
        for (int64_t j = 0; j < kernel[1]; j++) {
            const int64_t row = tap_position(s, 0, i), column = tap_position(s, 1, j);
            if (!(s->c->flags & IK_POOL_EXCLUDE_PADDING))
                count += row < s->in[0] + padding[0] && column < s->in[1] + padding[1];
            if (row < 0 || row >= s->in[0] || column < 0 || column >= s->in[1])
                continue;
            count += (s->c->flags & IK_POOL_EXCLUDE_PADDING) != 0;
            sum += pixel(s, row, column);
            if (*greatest < 0 || ranks_above(s, index_of(s, row, column), *greatest))
                *greatest = index_of(s, row, column);
        }
    }
    return rounded(s, sum / (divisor ? (double)divisor : count));
}

static double position(const site *s, int32_t d) {
    const double j = (double)s->at[d], in = (double)s->in[d], out = (double)s->out[d];
    if (s->c->flags)
        return out == 1 ? 0 : j * (in - 1) / (out - 1);
    const double r = s->c->reals[d] != 0 ? 1 / s->c->reals[d] : in / out;
    return fmin(fmax(0, r * (j + 0.5) - 0.5), in - 1);
}

static double mix(const site *s, double a, double b, double where) {
    const double t = where - floor(where);
    if (t == 0)
        return a;
    return s->x->dtype == IK_F64 ? fma(b, t, a * (1 - t))
                                 : fmaf((float)b, (float)t, (float)a * (float)(1 - t));
}

static double bilinear(const site *s) {
    const double y = position(s, 0), x = position(s, 1);
    const int64_t top = (int64_t)y, bottom = (int64_t)ceil(y);
    const int64_t left = (int64_t)x, right = (int64_t)ceil(x);
    return mix(s, mix(s, pixel(s, top, left), pixel(s, top, right), x),
               mix(s, pixel(s, bottom, left), pixel(s, bottom, right), x), y);
}

/* Returns the pixel that it comes from, if it is one. */
static int64_t expected_element(const site *s, char *to) {
    const int32_t op = s->c->count > 2 ? IK_OP_MAX_POOL : s->c->spec.op.id;
    const int64_t size = ik_size_of(s->x->dtype);
    int64_t moved = index_of(s, s->at[0] * s->in[0] / s->out[0], s->at[1] * s->in[1] / s->out[1]);
    double value = op == IK_OP_BILINEAR ? bilinear(s)
                   : op < IK_WINDOW_OPS ? scan_window(s, &moved)
                                        : 0;
    if (op == IK_OP_MAX_POOL)
        value = ik_get_real(s->x->values, s->x->dtype, moved);
    if (op < IK_WINDOW_OPS && ik_dtype_in(s->x->dtype, IK_FLOATS))
        ik_set_real(to, s->x->dtype, 0, isnan(value) ? NAN : value);
    else
        memcpy(to, (const char *)s->x->values + moved * size, size);
    return moved - index_of(s, 0, 0);
}

static ik_outputs oracle(const ik_case *c) {
    const ik_shape *out = &c->operands[0].shape, *x = &c->operands[1].shape;
    const int32_t last = x->ndim - 1;
    site s = {c,
              &c->operands[1],
              0,
              {last == 3 ? x->extents[2] : 1, x->extents[last]},
              {last == 3 ? out->extents[2] : 1, out->extents[last]}};
    char *result = ik_must_allocate(ik_operand_bytes(&c->operands[0]));
    char *indices = c->count > 2 ? ik_must_allocate(ik_operand_bytes(&c->operands[2])) : NULL;
    for (int64_t i = 0; i < ik_shape_count(out); i++) {
        s.plane = i / (s.out[0] * s.out[1]);
        s.at[0] = i / s.out[1] % s.out[0];
        s.at[1] = i % s.out[1];
        const int64_t index = expected_element(&s, result + i * ik_size_of(s.x->dtype));
        if (indices)
            ik_set_real(indices, c->operands[2].dtype, i, (double)index);
    }
    return (ik_outputs){.values = {result, NULL, indices}};
}

/* Rearranges the dense operands that the fixture has placed. */
static void make_channels_last(const ik_case *c) {
    for (int32_t k = 0; k < c->count; k++) {
        const ik_operand *operand = &c->operands[k];
        const int64_t *shape = operand->shape.extents, size = ik_size_of(operand->dtype);
        const int32_t last = operand->shape.ndim - 1;
        const int64_t channels = shape[1], area = shape[2] * (last == 3 ? shape[3] : 1);
        int64_t *strides = fixture.strides[k];
        strides[1] = 1;
        strides[2] = channels * shape[last];
        strides[last] = channels;
        fixture.tensors[k].strides = strides;
        for (int64_t i = 0; operand->values && i < ik_shape_count(&operand->shape); i++) {
            const int64_t place =
                i / area / channels * strides[0] + i % area * channels + i / area % channels;
            memcpy((char *)fixture.tensors[k].data + place * size,
                   (const char *)operand->values + i * size, size);
        }
    }
}

/* Also frees the case. */
static void expect_oracle(ik_case *c, uint64_t seed) {
    ik_outputs expected = oracle(c);
    ik_report report = {""};
    const int32_t threads = seed % 8 ? 1 : 3;
    FOR_EACH_LEVEL(level) {
        const ik_run_config config = {.level = level,
                                      .threads = threads,
                                      .placement = (ik_placement)(seed % IK_PLACEMENT_COUNT),
                                      .seed = seed};
        expect_run_matches(c, &expected, config);

        ik_fixture_place(&fixture, c, seed % 2 ? IK_BEFORE_GUARD : IK_AFTER_GUARD, 0);
        make_channels_last(c);
        const ik_status status =
            c->spec.op.generator->call(context_for(level, threads), c, fixture.tensors);
        ik_outputs actual = ik_fixture_collect(&fixture, c, status);
        char why[600];
        ik_describe_case(&report, c, &fixture);
        EXPECT(ik_outputs_match(c, &expected, &actual, why, sizeof why), "%s%s", report.text, why);
        ik_outputs_free(&actual);
    }
    ik_outputs_free(&expected);
    ik_case_free(c);
}

START_TEST(random_shapes_and_parameters) {
    ik_rng rng = {1};
    FOR_EACH_OP(op) {
        const bool is_forward = op.family == &ik_pool_family && op.id < IK_OP_MAX_POOL_BACKWARD;
        for (int64_t i = 0; is_forward && i < repeats(18); i++) {
            const int64_t size = ik_rng_between(&rng, 1, i % 6 ? 600 : 12000);
            ik_case c;
            ik_case_make(&c, &(ik_case_spec){.op = op,
                                             .irregular = true,
                                             .size = size,
                                             .distribution = (ik_distribution)(i % 4),
                                             .seed = ik_rng_next(&rng)});
            expect_oracle(&c, ik_rng_next(&rng));
        }
    }
}
END_TEST

typedef struct fixed_case {
    const char *name;
    ik_dtype dtype;
    ik_shape out, x;
    int64_t integers[6];
} fixed_case;

/* Several tiles or strips along each axis, windows beyond the stack's stage, and RGB pixels. */
START_TEST(large_images_and_windows) {
    static const fixed_case cases[] = {
        {"max_pool2d", IK_F32, {4, {1, 17, 20, 135}}, {4, {1, 17, 40, 270}}, {3, 3, 2, 2, 1, 1}},
        {"avg_pool2d", IK_F32, {4, {1, 2, 270, 270}}, {4, {1, 2, 271, 271}}, {2, 2, 1, 1, 0, 0}},
        {"avg_pool2d", IK_F64, {4, {2, 9, 2, 1}}, {4, {2, 9, 41, 40}}, {40, 40, 1, 1, 0, 0}},
        {"max_pool2d", IK_I64, {4, {1, 3, 1, 1}}, {4, {1, 3, 420, 420}}, {420, 420}},
        {"upsample_bilinear2d", IK_F32, {4, {1, 17, 30, 300}}, {4, {1, 17, 13, 111}}},
        {"upsample_bilinear2d", IK_F32, {4, {1, 16, 9, 11}}, {4, {1, 16, 70, 150}}},
        {"upsample_nearest2d", IK_U8, {4, {1, 3, 30, 1100}}, {4, {1, 3, 11, 333}}},
    };
    for (int32_t i = 0; i < IK_COUNT(cases); i++) {
        ik_rng rng = {i};
        ik_case c = {.spec = {.op = ik_op_named(cases[i].name, cases[i].dtype)}};
        memcpy(c.integers, cases[i].integers, sizeof cases[i].integers);
        ik_case_add(&c, IK_OUTPUT, cases[i].dtype, &cases[i].out);
        ik_operand *x = ik_case_add(&c, IK_INPUT, cases[i].dtype, &cases[i].x);
        x->high = 1e6;
        ik_fill_operand(x, &c.spec, 0, &rng);
        expect_oracle(&c, i % 2 ? 1 : 0);
    }
}
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_test(tests, random_shapes_and_parameters);
    tcase_add_test(tests, large_images_and_windows);
}
