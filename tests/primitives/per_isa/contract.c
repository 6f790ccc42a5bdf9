/* Each primitive of vector/simd.h against its contract, lane by lane. */
#include "scalar/narrow.h"
#include "support/harness.h"
#include "vector/simd.h"

static ik_rng rng = {5};

static vu8 random_bytes(void) {
    vu64 v;
    for (int32_t i = 0; i < LANES64; i++)
        v[i] = ik_rng_next(&rng);
    return (vu8)v;
}

static vf32 awkward_floats(void) {
    static const float values[] = {0.0F,   -0.0F, 0.5F,     -1.5F, 2.5F,
                                   1e-40F, 65520, INFINITY, NAN,   0.1F};
    vf32 v;
    for (int32_t i = 0; i < LANES32; i++)
        v[i] = values[ik_rng_between(&rng, 0, IK_COUNT(values) - 1)];
    return v;
}

static bool same(double a, double b) {
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

START_TEST(partial_moves_stop_at_a_guard_page) {
    ik_case c = {.count = 1, .operands = {{IK_OUTPUT, IK_U8, {1, {VEC_BYTES}}}}};
    ik_fixture_place(&fixture, &c, IK_BEFORE_GUARD, 0);
    uint8_t *end = (uint8_t *)fixture.tensors[0].data + VEC_BYTES;
    for (int32_t bytes = 0; bytes <= VEC_BYTES; bytes++) {
        const vu8 v = random_bytes();
        end[-bytes - 1] = 42;
        vec_store(end - bytes, v, bytes);
        const vu8 back = vec_load(end - bytes, bytes);
        EXPECT(end[-bytes - 1] == 42, "a store of %d bytes went wide", bytes);
        for (int32_t i = 0; i < VEC_BYTES; i++)
            EXPECT(back[i] == (i < bytes ? v[i] : 0), "byte %d of %d", i, bytes);
    }
}
END_TEST

START_TEST(masks) {
    const vu8 yes = random_bytes(), no = ~yes;
    ck_assert(!vec_any((vu8){0}));
    for (int32_t lane = 0; lane < LANES8; lane++) {
        vu8 mask = {0};
        mask[lane] = 0xff;
        const vu8 chosen = SELECT(mask, yes, no);
        EXPECT(vec_any(mask), "lane %d is missed", lane);
        for (int32_t i = 0; i < LANES8; i++)
            EXPECT(chosen[i] == (i == lane ? yes : no)[i], "lane %d of select", i);
    }
}
END_TEST

START_TEST(integer_widths) {
    const vu8 v = random_bytes(), upper = vec_upper_half(v);
    const vu8 bytes = vu16_pack(vu8_widen(v), vu8_widen(upper));
    const vu8 halves = (vu8)vu32_pack(vu16_widen((vu16)v), vu16_widen((vu16)upper));
    const vu8 words = (vu8)vu64_pack(vu32_widen((vu32)v), vu32_widen((vu32)upper));
    ck_assert(!ANY(bytes != v) && !ANY(halves != v) && !ANY(words != v));
    for (int32_t i = 0; i < LANES16; i++)
        EXPECT(vu8_widen(v)[i] == v[i] && vi8_widen((vi8)v)[i] == ((vi8)v)[i], "lane %d", i);
    for (int32_t i = 0; i < LANES32; i++)
        EXPECT(vu16_widen((vu16)v)[i] == ((vu16)v)[i] && vi16_widen((vi16)v)[i] == ((vi16)v)[i],
               "lane %d", i);
    for (int32_t i = 0; i < LANES64; i++)
        EXPECT(vu32_widen((vu32)v)[i] == ((vu32)v)[i] && vi32_widen((vi32)v)[i] == ((vi32)v)[i],
               "lane %d", i);
}
END_TEST

START_TEST(dot_of_pairs) {
    const vi16 a = (vi16)random_bytes(), b = (vi16)random_bytes(),
               least = SPLAT(vi16, (int16_t)INT16_MIN);
    for (int32_t i = 0; i < LANES32; i++)
        EXPECT(vi16_dot(a, b)[i] == a[2 * i] * b[2 * i] + a[2 * i + 1] * b[2 * i + 1] &&
                   vi16_dot(least, least)[i] == INT32_MIN,
               "lane %d", i);
}
END_TEST

START_TEST(f32_lanes) {
    for (int32_t trial = 0; trial < 200; trial++) {
        const vf32 a = awkward_floats(), b = awkward_floats(), c = awkward_floats();
        const vu16 halves = vf32_to_f16(a);
        for (int32_t i = 0; i < LANES32; i++) {
            EXPECT(same(vf32_fma(a, b, c)[i], fmaf(a[i], b[i], c[i])), "fma");
            EXPECT(same(vf32_sqrt(a)[i], sqrtf(a[i])), "sqrt");
            EXPECT(same(vf32_rint(a)[i], rintf(a[i])), "rint");
            EXPECT(same(vf32_min(a, b)[i], a[i] < b[i] ? a[i] : b[i]), "min");
            EXPECT(same(vf32_max(a, b)[i], a[i] > b[i] ? a[i] : b[i]), "max");
            EXPECT(halves[i] == narrow_from_f64(IK_F16, a[i]), "to f16");
            EXPECT(same(vf16_widen(halves)[i], narrow_to_f32(IK_F16, halves[i])), "from f16");
        }
    }
}
END_TEST

START_TEST(f64_lanes) {
    for (int32_t trial = 0; trial < 200; trial++) {
        const vf32 floats = awkward_floats();
        const vf64 a = vf32_widen(floats), b = vf32_widen((vf32)vec_upper_half((vu8)floats));
        for (int32_t i = 0; i < LANES32; i++)
            EXPECT(same(vf64_pack(a, b)[i], floats[i]), "pack");
        for (int32_t i = 0; i < LANES64; i++) {
            EXPECT(same(a[i], floats[i]), "widen");
            EXPECT(same(vf64_fma(a / 3, b, a)[i], fma(a[i] / 3, b[i], a[i])), "fma");
            EXPECT(same(vf64_sqrt(a)[i], sqrt(a[i])), "sqrt");
            EXPECT(same(vf64_rint(a)[i], rint(a[i])), "rint");
            EXPECT(same(vf64_min(a, b)[i], a[i] < b[i] ? a[i] : b[i]), "min");
            EXPECT(same(vf64_max(a, b)[i], a[i] > b[i] ? a[i] : b[i]), "max");
        }
    }
}
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_test(tests, partial_moves_stop_at_a_guard_page);
    tcase_add_test(tests, masks);
    tcase_add_test(tests, integer_widths);
    tcase_add_test(tests, dot_of_pairs);
    tcase_add_test(tests, f32_lanes);
    tcase_add_test(tests, f64_lanes);
}
