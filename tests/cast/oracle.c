/* Every cast against its definition, evaluated exactly in MPFR. Nothing here uses the library's
 * arithmetic or its table of formats. */
#include "support/harness.h"
#include <inttypes.h>
#include <mpfr.h>
#include <stdlib.h>
#include <string.h>

enum { PRECISION = 128, MOST_SAMPLES = 8192 };

typedef struct format {
    int32_t bits, mantissa_bits, bias; /* the last two are 0 for integers */
    bool is_signed;
    double largest;
} format;

static const format formats[] = {
    [IK_BOOL] = {8},
    [IK_U8] = {8},
    [IK_U16] = {16},
    [IK_U32] = {32},
    [IK_U64] = {64},
    [IK_I8] = {8, .is_signed = true},
    [IK_I16] = {16, .is_signed = true},
    [IK_I32] = {32, .is_signed = true},
    [IK_I64] = {64, .is_signed = true},
    [IK_F8E4M3] = {8, 3, 7, true, 448},
    [IK_F8E5M2] = {8, 2, 15, true, 57344},
    [IK_F16] = {16, 10, 15, true, 65504},
    [IK_BF16] = {16, 7, 127, true, 0x1.fep127},
    [IK_F32] = {32, 23, 127, true, 0x1.fffffep127},
    [IK_F64] = {64, 52, 1023, true, 0x1.fffffffffffffp1023},
};

static uint64_t ones(int32_t count) { return count ? UINT64_MAX >> (64 - count) : 0; }
static uint64_t sign_of(format f) { return (uint64_t)1 << (f.bits - 1); }
static uint64_t top_binade(format f) { return ones(f.bits - 1) & ~ones(f.mantissa_bits); }

static void decode(mpfr_t value, ik_dtype dtype, uint64_t code) {
    const format f = formats[dtype];
    const bool negative = f.is_signed && code & sign_of(f);
    if (!f.bias) {
        mpfr_set_ui(value,
                    dtype == IK_BOOL ? code != 0
                    : negative       ? -code & ones(f.bits)
                                     : code,
                    MPFR_RNDN);
    } else {
        const uint64_t magnitude = code & ones(f.bits - 1), field = magnitude >> f.mantissa_bits;
        const uint64_t significand = (code & ones(f.mantissa_bits)) | (uint64_t)(field > 0)
                                                                          << f.mantissa_bits;
        mpfr_set_ui_2exp(value, significand, ik_max(field, 1) - f.bias - f.mantissa_bits,
                         MPFR_RNDN);
        if (mpfr_cmp_d(value, f.largest) > 0)
            (magnitude == top_binade(f) ? mpfr_set_inf(value, 1) : mpfr_set_nan(value));
    }
    mpfr_setsign(value, value, negative, MPFR_RNDN);
}

static uint64_t encode_float(mpfr_srcptr value, ik_dtype dtype, bool saturate) {
    const format f = formats[dtype];
    if (mpfr_nan_p(value))
        return dtype == IK_F8E4M3 ? 0x7f : top_binade(f) | (uint64_t)1 << (f.mantissa_bits - 1);
    const uint64_t sign = mpfr_signbit(value) ? sign_of(f) : 0;
    const uint64_t largest = dtype == IK_F8E4M3 ? 0x7e : top_binade(f) - 1;
    const uint64_t overflow = saturate || dtype == IK_F8E4M3 ? largest : largest + 1;
    if (!mpfr_regular_p(value))
        return sign | (mpfr_inf_p(value) ? overflow : 0);
    const int64_t field = ik_max(mpfr_get_exp(value) - 1 + f.bias, 1);
    if (field > 2 * f.bias + 1)
        return sign | overflow;
    MPFR_DECL_INIT(steps, PRECISION);
    mpfr_mul_2si(steps, value, f.bias + f.mantissa_bits - field, MPFR_RNDN);
    mpfr_abs(steps, steps, MPFR_RNDN);
    const uint64_t code =
        ((uint64_t)(field - 1) << f.mantissa_bits) + mpfr_get_ui(steps, MPFR_RNDN);
    return sign | (code > largest ? overflow : code);
}

/* -1 below an integer dtype's range, 1 above it, else 0. */
static int32_t side_of_range(mpfr_srcptr value, format f) {
    if (mpfr_cmp_ui(value, ones(f.bits - f.is_signed)) > 0)
        return 1;
    return mpfr_cmp_si_2exp(value, -f.is_signed, f.bits - 1) < 0 ? -1 : 0;
}

static uint64_t encode_integer(mpfr_srcptr value, format f, bool saturate) {
    if (mpfr_nan_p(value))
        return 0;
    const int32_t side = saturate ? side_of_range(value, f) : 0;
    if (side)
        return side > 0 ? ones(f.bits - f.is_signed) : f.is_signed * sign_of(f);
    return ones(f.bits) & (mpfr_sgn(value) < 0 ? (uint64_t)mpfr_get_si(value, MPFR_RNDZ)
                                               : mpfr_get_ui(value, MPFR_RNDZ));
}

static uint64_t cast_part(uint64_t code, ik_dtype from, ik_dtype to, uint32_t flags, bool moved) {
    MPFR_DECL_INIT(value, PRECISION);
    decode(value, from, code);
    if (moved && !mpfr_inf_p(value))
        return code;
    if (to == IK_BOOL)
        return !mpfr_zero_p(value);
    if (formats[to].bias)
        return encode_float(value, to, flags & IK_CAST_SATURATE_FLOATS);
    return encode_integer(value, formats[to],
                          formats[from].bias || flags & IK_CAST_SATURATE_INTEGERS);
}

typedef struct number {
    uint64_t re, im;
} number;

static number expected_cast(number x, ik_dtype from, ik_dtype to, uint32_t flags) {
    const ik_dtype from_part = ik_part_dtype(from), to_part = ik_part_dtype(to);
    const uint64_t re = cast_part(x.re, from_part, to_part, flags, from == to);
    const uint64_t im =
        from == from_part ? 0 : cast_part(x.im, from_part, to_part, flags, from == to);
    return to == IK_BOOL ? (number){re | im, 0} : (number){re, to == to_part ? 0 : im};
}

static bool expected_to_pass(number x, ik_dtype from, ik_dtype to) {
    MPFR_DECL_INIT(re, PRECISION);
    MPFR_DECL_INIT(im, PRECISION);
    decode(re, ik_part_dtype(from), x.re);
    decode(im, ik_part_dtype(from), x.im);
    return mpfr_number_p(re) && mpfr_number_p(im) &&
           !(ik_dtype_in(to, IK_INTEGERS) && side_of_range(re, formats[to]));
}

static number get(const char *elements, ik_dtype dtype, int64_t i) {
    const int64_t size = ik_size_of(dtype), part = ik_size_of(ik_part_dtype(dtype));
    number x = {0};
    memcpy(&x.re, elements + i * size, part);
    memcpy(&x.im, elements + i * size + part, size - part);
    return x;
}

static struct {
    int64_t count;
    uint64_t codes[MOST_SAMPLES];
} samples;

/* Adds the code and its neighbours, with both signs. */
static void add_around(format f, uint64_t code) {
    for (uint64_t near = code - 1; near != code + 2; near++) {
        EXPECT(samples.count + 2 <= MOST_SAMPLES, "too many samples");
        samples.codes[samples.count++] = near & ones(f.bits);
        samples.codes[samples.count++] = (f.bias ? near ^ sign_of(f) : -near) & ones(f.bits);
    }
}

static void add_nearest(ik_dtype from, mpfr_srcptr value) {
    const format f = formats[from];
    add_around(f, f.bias ? encode_float(value, from, false) : encode_integer(value, f, true));
}

/* A code of the target, and the tie between it and the next. */
static void add_tie_after(ik_dtype from, ik_dtype to, uint64_t code) {
    MPFR_DECL_INIT(value, PRECISION);
    const format f = formats[to];
    decode(value, to, code);
    add_nearest(from, value);
    MPFR_DECL_INIT(tie, PRECISION);
    const int64_t field = ik_max(code >> f.mantissa_bits, 1);
    mpfr_set_ui_2exp(tie, 1, f.bias ? field - f.bias - f.mantissa_bits - 1 : -1, MPFR_RNDN);
    mpfr_add(tie, tie, value, MPFR_RNDN);
    add_nearest(from, tie);
}

static void choose_samples(ik_dtype from, ik_dtype to) {
    const format f = formats[from], t = formats[to];
    ik_rng rng = {from * 32 + to};
    samples.count = 0;
    for (uint64_t code = 1; f.bits == 8 && code < 130; code += 3)
        add_around(f, code);
    add_around(f, 0);
    add_around(f, ones(f.bits - 1));
    add_around(f, f.bias ? top_binade(f) : ones(f.bits));
    add_around(f, ones(f.mantissa_bits));
    for (int32_t i = 0; i < 16; i++)
        add_around(f, ik_rng_next(&rng) >> (f.bias ? 0 : 4 * i));

    const uint64_t largest = !t.bias           ? ones(t.bits - t.is_signed)
                             : to == IK_F8E4M3 ? 0x7e
                                               : top_binade(t) - 1;
    const uint64_t edges[] = {0, 1, 2, ones(t.mantissa_bits), largest / 2, largest - 1, largest};
    for (int32_t i = 0; i < IK_COUNT(edges); i++)
        add_tie_after(from, to, edges[i]);
    /* Ties among subnormals, and in each binade that an integer can reach. */
    for (int32_t exponent = -4; exponent <= 64 && t.bias; exponent++) {
        const uint64_t field = exponent < 0 ? 0 : exponent + t.bias;
        const uint64_t code =
            field << t.mantissa_bits | (ik_rng_next(&rng) & ones(t.mantissa_bits));
        for (uint64_t parity = 0; parity < 2 && (code | 1) <= largest; parity++)
            add_tie_after(from, to, code ^ parity);
    }
}

/* Each sample as a real part, beside an imaginary part of zero or another sample. */
static char *sample_tensor(ik_dtype dtype) {
    const int64_t size = ik_size_of(dtype), part = ik_size_of(ik_part_dtype(dtype));
    char *x = ik_must_allocate(samples.count * size);
    for (int64_t i = 0; i < samples.count; i++) {
        const uint64_t im = i % 5 < 3 ? 0 : samples.codes[(7 * i + 1) % samples.count];
        memcpy(x + i * size, &samples.codes[i], part);
        memcpy(x + i * size + part, &im, size - part);
    }
    return x;
}

static void expect_values(const char *x, ik_dtype from, ik_dtype to, uint32_t flags) {
    static number expected[MOST_SAMPLES], out[MOST_SAMPLES];
    const int64_t n = samples.count;
    for (int64_t i = 0; i < n; i++)
        expected[i] = expected_cast(get(x, from, i), from, to, flags);
    FOR_EACH_LEVEL(level) {
        EXPECT_OK(
            ik_cast(context_for(level, 1), IK_DENSE(out, to, n), IK_DENSE(x, from, n), flags));
        for (int64_t i = 0; i < n; i++) {
            const number actual = get((char *)out, to, i);
            EXPECT(actual.re == expected[i].re && actual.im == expected[i].im,
                   "%s: %s %#" PRIx64 " to %s with flags %u is %#" PRIx64 ", not %#" PRIx64,
                   ik_level_name(level), ik_dtype_name(from), get(x, from, i).re, ik_dtype_name(to),
                   flags, actual.re, expected[i].re);
        }
    }
}

/* Each run of acceptable samples passes, and fails once it takes in the sample that ends it. */
static void expect_refusals(const char *x, ik_dtype from, ik_dtype to) {
    static number out[MOST_SAMPLES];
    for (int64_t start = 0, end = 0; start < samples.count; start = ++end) {
        while (end < samples.count && expected_to_pass(get(x, from, end), from, to))
            end++;
        FOR_EACH_LEVEL(level) {
            for (int64_t n = end - start; n <= ik_min(end + 1, samples.count) - start; n++) {
                const ik_status status =
                    ik_cast(context_for(level, 1), IK_DENSE(out, to, n),
                            IK_DENSE(x + start * ik_size_of(from), from, n), IK_CAST_CHECKED);
                EXPECT(status == (start + n > end ? IK_INVALID_VALUE : IK_OK),
                       "%s: checked %s to %s, samples %" PRId64 " to %" PRId64 ": %s",
                       ik_level_name(level), ik_dtype_name(from), ik_dtype_name(to), start,
                       start + n, ik_status_name(status));
            }
        }
    }
}

START_TEST(ties_range_ends_and_special_values) {
    const ik_dtype from = (ik_dtype)_i;
    for (ik_dtype to = IK_BOOL; ik_dtype_known(to); to++) {
        choose_samples(ik_part_dtype(from), ik_part_dtype(to));
        char *x = sample_tensor(from);
        for (uint32_t flags = 0; flags <= (IK_CAST_SATURATE_INTEGERS | IK_CAST_SATURATE_FLOATS);
             flags++)
            expect_values(x, from, to, flags);
        expect_refusals(x, from, to);
        free(x);
    }
}
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_loop_test(tests, ties_range_ends_and_special_values, IK_BOOL, IK_DTYPE_SLOTS);
}
