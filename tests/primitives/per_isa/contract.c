/* Each primitive of vector/simd.h against its contract, lane by lane. */
#include "scalar/narrow.h"
#include "support/harness.h"
#include "vector/simd.h"

#define TEST_OF(primitive) START_TEST(test_##primitive)

/* Enough for each pair of special values to meet, in a vector of two lanes too. */
enum { DRAWS = 20000 / LANES64 };

typedef union vector {
    vu8 u8;
    vu16 u16;
    vu32 u32;
    vu64 u64;
    vi8 i8;
    vi16 i16;
    vi32 i32;
    vi64 i64;
    vf32 f32;
    vf64 f64;
} vector;

static vector a, b, c; /* the operands */
static ik_rng rng = {5};

/* A third each of small values, special values and random bits. */
static void draw(ik_dtype dtype) {
    vector *const operands[] = {&a, &b, &c};
    for (int32_t k = 0; k < IK_COUNT(operands); k++) {
        ik_operand lanes = {.dtype = dtype,
                            .shape = {1, {VEC_BYTES / ik_size_of(dtype)}},
                            .low = -4,
                            .high = 4,
                            .values = operands[k]};
        ik_fill_operand(&lanes, &(ik_case_spec){.distribution = IK_VALUES_WILD}, k, &rng);
    }
}

/* Any lane fits a long double exactly. One NaN is as good as another. */
static void expect_lane(long double actual, long double expected, int32_t i, const char *text) {
    const bool same = isnan(expected)
                          ? isnan(actual)
                          : actual == expected && !signbit(actual) == !signbit(expected);
    EXPECT(same, "with %d-byte vectors, lane %d of %s is %La, not %La", VEC_BYTES, i, text, actual,
           expected);
}

/* On operands of a dtype, each lane i below `lanes` of the vector `actual` equals `expected`, which
 * may use `i` and `result`. */
#define EXPECT_LANES(dtype, actual, lanes, expected)        \
    for (int32_t turn = 0; turn < DRAWS; turn++) {          \
        draw(dtype);                                        \
        const __typeof__(actual) result = (actual);         \
        for (int32_t i = 0; i < (lanes); i++)               \
            expect_lane(result[i], (expected), i, #actual); \
    }

/* Lane i of the lanes of `low` followed by those of `high`. */
#define JOINED(low, high, i) ((i) < IK_COUNT(low) ? (low) : (high))[(i) % IK_COUNT(low)]

/* Moves. Each size ends at a guard page, so the smaller ones take every alignment. */

enum { UNTOUCHED = 0xa5, ROOM = 4 * VEC_BYTES };

static uint8_t *guarded_end(void) {
    const ik_case room = {.count = 1,
                          .operands = {{.role = IK_OUTPUT, .dtype = IK_U8, .shape = {1, {ROOM}}}}};
    ik_fixture_place(&fixture, &room, IK_BEFORE_GUARD, 0);
    return (uint8_t *)memset(fixture.tensors[0].data, UNTOUCHED, ROOM) + ROOM;
}

/* The room holds these bytes at `at`, and nothing else. */
static void expect_stored(const uint8_t *end, const uint8_t *at, const void *bytes, int32_t count) {
    uint8_t expected[ROOM];
    memset(expected, UNTOUCHED, ROOM);
    memcpy(expected + ROOM - (end - at), bytes, count);
    EXPECT(memcmp(end - ROOM, expected, ROOM) == 0, "a store of %d of %d bytes", count, VEC_BYTES);
}

IK_INLINE void check_load(int32_t bytes) {
    draw(IK_U8);
    const vu8 v = vec_load(memcpy(guarded_end() - bytes, &a, bytes), bytes);
    for (int32_t i = 0; i < VEC_BYTES; i++)
        expect_lane(v[i], i < bytes ? a.u8[i] : 0, i, "vec_load");
}

IK_INLINE void check_store(int32_t bytes) {
    for (int32_t gap = 0; gap <= 1; gap++) {
        uint8_t *end = guarded_end(), *to = end - gap - bytes;
        draw(IK_U8);
        vec_store(to, a.u8, bytes);
        expect_stored(end, to, &a, bytes);
    }
}

/* A constant size takes other instructions. */
IK_INLINE void for_each_size(void (*check)(int32_t bytes)) {
    for (volatile int32_t bytes = 0; bytes <= VEC_BYTES; bytes++)
        check(bytes);
    check(VEC_BYTES);
    check(VEC_BYTES / 2);
    check(VEC_BYTES / 4);
    check(VEC_BYTES / 8);
}

TEST_OF(vec_load) { for_each_size(check_load); }
TEST_OF(vec_store) { for_each_size(check_store); }

TEST_OF(vec_store_non_temporal) {
    uint8_t *end = guarded_end(), *to = end - 2 * VEC_BYTES;
    draw(IK_U8);
    vec_store_non_temporal(to, a.u8);
    expect_stored(end, to, &a, VEC_BYTES);
}

/* No test can force another core to see stores out of order, so this one stays on its own. */
TEST_OF(vec_fence) {
    uint8_t *end = guarded_end(), *to = end - VEC_BYTES;
    draw(IK_U8);
    vec_store_non_temporal(to, a.u8);
    vec_fence();
    expect_stored(end, to, &a, VEC_BYTES);
}

TEST_OF(vf32_load_widened) {
    float *from = (float *)guarded_end() - LANES64;
    EXPECT_LANES(IK_F32, vf32_load_widened(memcpy(from, &a, VEC_BYTES / 2)), LANES64, a.f32[i]);
}

/* Masks. */

static vu8 one_lane(int32_t lane) {
    vu8 mask = {0};
    mask[lane] = 0xff;
    return mask;
}

TEST_OF(SPLAT) {
    EXPECT_LANES(IK_F32, SPLAT(vf32, a.f32[0]), LANES32, a.f32[0]);
    EXPECT_LANES(IK_I64, SPLAT(vi64, a.i64[0]), LANES64, a.i64[0]);
}

TEST_OF(LANE_NUMBERS) {
    EXPECT_LANES(IK_U32, LANE_NUMBERS(vu32), LANES32, (uint32_t)i);
    EXPECT_LANES(IK_F64, LANE_NUMBERS(vf64), LANES64, i);
}

TEST_OF(SELECT) {
    EXPECT_LANES(IK_I8, SELECT(a.i8 < 0, b.u8, c.u8), LANES8, a.i8[i] < 0 ? b.u8[i] : c.u8[i]);
    EXPECT_LANES(IK_F64, SELECT(a.f64 < 0, b.f64, c.f64), LANES64,
                 a.f64[i] < 0 ? b.f64[i] : c.f64[i]);
}

TEST_OF(vec_any) {
    ck_assert(!vec_any((vu8){0}));
    for (int32_t lane = 0; lane < LANES8; lane++)
        EXPECT(vec_any(one_lane(lane)), "lane %d of %d is missed", lane, LANES8);
}

TEST_OF(ANY) {
    ck_assert(!ANY((vi64){0} != 0));
    for (int32_t lane = 0; lane < LANES8; lane++)
        EXPECT(ANY((vi64)one_lane(lane) != 0), "byte %d of %d is missed", lane, LANES8);
}

TEST_OF(vf32_is_nan) {
    EXPECT_LANES(IK_F32, vf32_is_nan(a.f32), LANES32, isnan(a.f32[i]) ? -1 : 0);
}
TEST_OF(vf64_is_nan) {
    EXPECT_LANES(IK_F64, vf64_is_nan(a.f64), LANES64, isnan(a.f64[i]) ? -1 : 0);
}

/* Arithmetic. Where the contract fixes a NaN's bits, the lanes are compared as integers. */

TEST_OF(vf32_canonical) {
    EXPECT_LANES(IK_F32, (vu32)vf32_canonical(a.f32), LANES32,
                 isnan(a.f32[i]) ? 0x7fc00000 : a.u32[i]);
}
TEST_OF(vf64_canonical) {
    EXPECT_LANES(IK_F64, (vu64)vf64_canonical(a.f64), LANES64,
                 isnan(a.f64[i]) ? 0x7ff8000000000000 : a.u64[i]);
}
TEST_OF(vf32_abs) { EXPECT_LANES(IK_F32, (vu32)vf32_abs(a.f32), LANES32, a.u32[i] << 1 >> 1); }
TEST_OF(vf64_abs) { EXPECT_LANES(IK_F64, (vu64)vf64_abs(a.f64), LANES64, a.u64[i] << 1 >> 1); }
TEST_OF(vf32_fma) {
    EXPECT_LANES(IK_F32, vf32_fma(a.f32, b.f32, c.f32), LANES32,
                 fmaf(a.f32[i], b.f32[i], c.f32[i]));
}
TEST_OF(vf64_fma) {
    EXPECT_LANES(IK_F64, vf64_fma(a.f64, b.f64, c.f64), LANES64, fma(a.f64[i], b.f64[i], c.f64[i]));
}
TEST_OF(vf32_sqrt) { EXPECT_LANES(IK_F32, vf32_sqrt(a.f32), LANES32, sqrtf(a.f32[i])); }
TEST_OF(vf64_sqrt) { EXPECT_LANES(IK_F64, vf64_sqrt(a.f64), LANES64, sqrt(a.f64[i])); }
TEST_OF(vf32_rint) { EXPECT_LANES(IK_F32, vf32_rint(a.f32), LANES32, rintf(a.f32[i])); }
TEST_OF(vf64_rint) { EXPECT_LANES(IK_F64, vf64_rint(a.f64), LANES64, rint(a.f64[i])); }
TEST_OF(vf32_min) {
    EXPECT_LANES(IK_F32, (vu32)vf32_min(a.f32, b.f32), LANES32,
                 a.f32[i] < b.f32[i] ? a.u32[i] : b.u32[i]);
}
TEST_OF(vf64_min) {
    EXPECT_LANES(IK_F64, (vu64)vf64_min(a.f64, b.f64), LANES64,
                 a.f64[i] < b.f64[i] ? a.u64[i] : b.u64[i]);
}
TEST_OF(vf32_max) {
    EXPECT_LANES(IK_F32, (vu32)vf32_max(a.f32, b.f32), LANES32,
                 a.f32[i] > b.f32[i] ? a.u32[i] : b.u32[i]);
}
TEST_OF(vf64_max) {
    EXPECT_LANES(IK_F64, (vu64)vf64_max(a.f64, b.f64), LANES64,
                 a.f64[i] > b.f64[i] ? a.u64[i] : b.u64[i]);
}
TEST_OF(vi32_min) {
    EXPECT_LANES(IK_I32, vi32_min(a.i32, b.i32), LANES32, ik_min(a.i32[i], b.i32[i]));
}
TEST_OF(vi32_max) {
    EXPECT_LANES(IK_I32, vi32_max(a.i32, b.i32), LANES32, ik_max(a.i32[i], b.i32[i]));
}

TEST_OF(vi16_dot) {
    EXPECT_LANES(IK_I16, (vu32)vi16_dot(a.i16, b.i16), LANES32,
                 (uint32_t)(a.i16[2 * i] * b.i16[2 * i]) + a.i16[2 * i + 1] * b.i16[2 * i + 1]);
    const vi16 least = SPLAT(vi16, (int16_t)INT16_MIN);
    ck_assert(!ANY(vi16_dot(least, least) != INT32_MIN));
}

TEST_OF(vu7_dot_add) {
    EXPECT_LANES(IK_I8, vu7_dot_add(a.u8 & 127, b.i8, c.i16), LANES16,
                 (int16_t)(c.i16[i] + (a.u8[2 * i] & 127) * b.i8[2 * i] +
                           (a.u8[2 * i + 1] & 127) * b.i8[2 * i + 1]));
}

#ifdef VEC_DOT_BYTES
static uint32_t dot_of_bytes(int32_t lane, bool a_is_signed) {
    uint32_t sum = c.u32[lane];
    for (int32_t i = 4 * lane; i < 4 * lane + 4; i++)
        sum += (uint32_t)((a_is_signed ? a.i8[i] : a.u8[i]) *
                          (a_is_signed != VEC_DOT_MIXES_SIGNS ? b.i8[i] : b.u8[i]));
    return sum;
}

TEST_OF(vi8_dot_add) {
    EXPECT_LANES(IK_I8, (vu32)vi8_dot_add(a.i8, b.u8, c.i32), LANES32, dot_of_bytes(i, true));
}
TEST_OF(vu8_dot_add) {
    EXPECT_LANES(IK_U8, (vu32)vu8_dot_add(a.u8, b.u8, c.i32), LANES32, dot_of_bytes(i, false));
}
#endif

#ifdef VEC_DOT_BF16
static float flushed(float x) { return fpclassify(x) == FP_SUBNORMAL ? copysignf(0, x) : x; }

static float flushing_fma(int32_t i, float sum) {
    return flushed(fmaf(flushed(narrow_to_f32(IK_BF16, a.u16[i])),
                        flushed(narrow_to_f32(IK_BF16, b.u16[i])), flushed(sum)));
}

TEST_OF(vbf16_dot_add) {
    EXPECT_LANES(IK_BF16, vbf16_dot_add(a.u16, b.u16, c.f32), LANES32,
                 flushing_fma(2 * i, flushing_fma(2 * i + 1, c.f32[i])));
}
#endif

TEST_OF(vu32_rotate) {
    IK_UNROLL
    for (int32_t bits = 1; bits < 32; bits++)
        EXPECT_LANES(IK_U32, vu32_rotate(a.u32, bits), LANES32,
                     a.u32[i] << bits | a.u32[i] >> (32 - bits));
}

/* Widths. */

TEST_OF(vu8_widen) { EXPECT_LANES(IK_U8, vu8_widen(a.u8), LANES16, a.u8[i]); }
TEST_OF(vu16_widen) { EXPECT_LANES(IK_U16, vu16_widen(a.u16), LANES32, a.u16[i]); }
TEST_OF(vu32_widen) { EXPECT_LANES(IK_U32, vu32_widen(a.u32), LANES64, a.u32[i]); }
TEST_OF(vi8_widen) { EXPECT_LANES(IK_I8, vi8_widen(a.i8), LANES16, a.i8[i]); }
TEST_OF(vi16_widen) { EXPECT_LANES(IK_I16, vi16_widen(a.i16), LANES32, a.i16[i]); }
TEST_OF(vi32_widen) { EXPECT_LANES(IK_I32, vi32_widen(a.i32), LANES64, a.i32[i]); }
TEST_OF(vf32_widen) { EXPECT_LANES(IK_F32, vf32_widen(a.f32), LANES64, a.f32[i]); }
TEST_OF(vf16_widen) {
    EXPECT_LANES(IK_F16, vf16_widen(a.u16), LANES32, narrow_to_f32(IK_F16, a.u16[i]));
}
TEST_OF(vu16_pack) {
    EXPECT_LANES(IK_U16, vu16_pack(a.u16 & UINT8_MAX, b.u16 & UINT8_MAX), LANES8,
                 (uint8_t)JOINED(a.u16, b.u16, i));
}
TEST_OF(vu32_pack) {
    EXPECT_LANES(IK_U32, vu32_pack(a.u32 & UINT16_MAX, b.u32 & UINT16_MAX), LANES16,
                 (uint16_t)JOINED(a.u32, b.u32, i));
}
TEST_OF(vu64_pack) {
    EXPECT_LANES(IK_U64, vu64_pack(a.u64 & UINT32_MAX, b.u64 & UINT32_MAX), LANES32,
                 (uint32_t)JOINED(a.u64, b.u64, i));
}
TEST_OF(vf64_pack) {
    EXPECT_LANES(IK_F64, vf64_pack(a.f64, b.f64), LANES32, (float)JOINED(a.f64, b.f64, i));
}

/* Conversions. */

/* Each f16 widens exactly, so the values tell the codes apart. */
TEST_OF(vf32_to_f16) {
    EXPECT_LANES(IK_F32, vf16_widen(vf32_to_f16(a.f32)), LANES32,
                 narrow_to_f32(IK_F16, narrow_from_f64(IK_F16, a.f32[i])));
    const float ties[] = {1 + 0x1p-11F, 1 + 0x3p-11F, 0x1p-25F, 65520};
    for (int32_t k = 0; k < IK_COUNT(ties); k++)
        ck_assert_uint_eq(vf32_to_f16(SPLAT(vf32, ties[k]))[LANES32 - 1],
                          narrow_from_f64(IK_F16, ties[k]));
}

TEST_OF(vi32_to_f64) { EXPECT_LANES(IK_I32, vi32_to_f64(a.i32), LANES64, a.i32[i]); }
TEST_OF(vi64_to_f64) { EXPECT_LANES(IK_I64, vi64_to_f64(a.i64), LANES64, (double)a.i64[i]); }
TEST_OF(vu64_to_f64) { EXPECT_LANES(IK_U64, vu64_to_f64(a.u64), LANES64, (double)a.u64[i]); }

/* Where x does not fit in `bits`, whatever the lane holds will do. */
static int64_t truncated(double x, int32_t bits, int64_t lane) {
    const double limit = ldexp(1, bits - 1);
    return trunc(x) >= -limit && x < limit ? (int64_t)x : lane;
}

/* Random bits seldom make a large value that fits, but random integers do. */
static vf64 large(vi64 v, int32_t bits) {
    return __builtin_convertvector(v, vf64) / ldexp(1, 64 - bits);
}

TEST_OF(vf32_to_i32) {
    EXPECT_LANES(IK_F32, vf32_to_i32(a.f32), LANES32, truncated(a.f32[i], 32, result[i]));
}

TEST_OF(vf64_to_i32) {
    EXPECT_LANES(IK_F64, vf64_to_i32(a.f64, b.f64), LANES32,
                 truncated(JOINED(a.f64, b.f64, i), 32, result[i]));
    EXPECT_LANES(IK_I64, vf64_to_i32(large(a.i64, 32), b.f64), LANES64,
                 truncated(large(a.i64, 32)[i], 32, result[i]));
}

TEST_OF(vf64_to_i64) {
    EXPECT_LANES(IK_F64, vf64_to_i64(a.f64), LANES64, truncated(a.f64[i], 64, result[i]));
    EXPECT_LANES(IK_I64, vf64_to_i64(large(a.i64, 64)), LANES64,
                 truncated(large(a.i64, 64)[i], 64, result[i]));
}

/* Shuffles. */

TEST_OF(vec_upper_half) {
    const int32_t half = LANES8 / 2;
    EXPECT_LANES(IK_U8, vec_upper_half(a.u8), half, a.u8[half + i]);
}
TEST_OF(vf64_even_lanes) {
    EXPECT_LANES(IK_F64, (vu64)vf64_even_lanes(a.f64, b.f64), LANES64, JOINED(a.u64, b.u64, 2 * i));
}
TEST_OF(vf64_spread) {
    EXPECT_LANES(IK_F64, (vu64)vf64_spread(a.f64), LANES64, i % 2 ? 0 : a.u64[i / 2]);
}

TEST_OF(vec_slide) {
    IK_UNROLL
    for (int32_t bytes = 1; bytes < VEC_BYTES; bytes *= 2)
        EXPECT_LANES(IK_U8, vec_slide(a.u8, b.u8, bytes), LANES8,
                     JOINED(a.u8, b.u8, VEC_BYTES - bytes + i));
}

/* Segments. */

IK_INLINE void check_load_segments(int64_t step) {
    uint8_t *end = guarded_end();
    for (int32_t i = 1; i <= ROOM; i++)
        end[-i] = (uint8_t)i;
    const uint8_t *from = end - SEGMENT_BYTES - (SEGMENTS - 1) * ik_max(step, 0);
    const vu8 v = vec_load_segments(from, step);
    for (int32_t segment = 0; segment < SEGMENTS; segment++)
        EXPECT(memcmp((const uint8_t *)&v + segment * SEGMENT_BYTES, from + segment * step,
                      SEGMENT_BYTES) == 0,
               "segment %d of %d, with a step of %d", segment, SEGMENTS, (int)step);
}

TEST_OF(vec_load_segments) {
    for (volatile int64_t step = -2 * SEGMENT_BYTES; step <= 2 * SEGMENT_BYTES; step++)
        check_load_segments(step);
    check_load_segments(0); /* a broadcast, if it is a constant */
}

TEST_OF(vec_store_segment) {
    IK_UNROLL
    for (int32_t segment = 0; segment < SEGMENTS; segment++) {
        uint8_t *end = guarded_end(), *to = end - SEGMENT_BYTES - 1;
        draw(IK_U8);
        vec_store_segment(to, a.u8, segment);
        expect_stored(end, to, (const uint8_t *)&a + segment * SEGMENT_BYTES, SEGMENT_BYTES);
    }
}

/* Byte i of a zip of lanes that start `first` bytes into each segment. */
static uint8_t zipped(int32_t i, int32_t size, int32_t first) {
    const int32_t lane = i % SEGMENT_BYTES / size;
    return (lane % 2 ? b : a).u8[i - i % SEGMENT_BYTES + first + lane / 2 * size + i % size];
}

TEST_OF(vec_zip_lower) {
    IK_UNROLL
    for (int32_t size = 1; size <= 8; size *= 2)
        EXPECT_LANES(IK_U8, vec_zip_lower(a.u8, b.u8, size), LANES8, zipped(i, size, 0));
}

TEST_OF(vec_zip_upper) {
    IK_UNROLL
    for (int32_t size = 1; size <= 8; size *= 2)
        EXPECT_LANES(IK_U8, vec_zip_upper(a.u8, b.u8, size), LANES8,
                     zipped(i, size, SEGMENT_BYTES / 2));
}

/* Byte i of a vector's segment. */
static uint8_t byte_of(const vector *v, int32_t segment, int32_t i) {
    return v->u8[segment * SEGMENT_BYTES + i % SEGMENT_BYTES];
}

TEST_OF(vec_shuffle_segments) {
    EXPECT_LANES(IK_U8, vec_shuffle_segments(a.u8, b.u8 % SEGMENT_BYTES), LANES8,
                 byte_of(&a, i / SEGMENT_BYTES, b.u8[i]));
}
TEST_OF(vec_reverse_segments) {
    EXPECT_LANES(IK_U8, vec_reverse_segments(a.u8), LANES8,
                 byte_of(&a, SEGMENTS - 1 - i / SEGMENT_BYTES, i));
}

TEST_OF(vec_transpose_segments) {
    vector before[SEGMENTS];
    vu8 v[SEGMENTS];
    for (int32_t k = 0; k < SEGMENTS; k++) {
        draw(IK_U8);
        before[k] = a;
        v[k] = a.u8;
    }
    vec_transpose_segments(v);
    for (int32_t k = 0; k < SEGMENTS; k++)
        for (int32_t i = 0; i < VEC_BYTES; i++)
            expect_lane(v[k][i], byte_of(&before[i / SEGMENT_BYTES], k, i), i, "a transposed row");
}

void ADD_TESTS(TCase *tests) {
#define PRIMITIVE(name) tcase_add_test(tests, test_##name);
#include "primitives.inc"
#undef PRIMITIVE
}
