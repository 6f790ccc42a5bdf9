/* GGML's formats as data, and the operands of their product. The table is in a header so that a
 * kernel that names a format has its traits as constants. */
#ifndef IK_CORE_GGML_FORMATS_H
#define IK_CORE_GGML_FORMATS_H

#include "core/kernels/ggml.h"
#include <isokern/ggml.h>
#include <math.h>

/* Every format, for kernels that are compiled once for each. */
/* clang-format off */
#define IK_GGML_FORMATS(X)                                                          \
    X(Q4_0) X(Q4_1) X(Q5_0) X(Q5_1) X(Q8_0) X(Q8_1) X(Q2_K) X(Q3_K) X(Q4_K) X(Q5_K) \
    X(Q6_K) X(Q8_K) X(IQ4_NL) X(IQ4_XS) X(MXFP4)
/* clang-format on */

enum {
    IK_GGML_SHORT = 32,       /* the length of a short block, and of a slice of a long one */
    IK_GGML_STRETCH = 256,    /* one long block, or eight short ones */
    IK_GGML_MOST_GROUPS = 16, /* in a stretch */
    IK_GGML_MOST_BYTES = 292, /* of a stretch */
    IK_GGML_SIGNED_BIAS = 128 /* of numbers that take all of a signed byte's range */
};

/* An array of small unsigned numbers in a block. The first `span` lie in consecutive bytes from
 * `offset`, at bit `shift`. The next `span` lie above them, and so on until the bytes fill. */
typedef struct ik_ggml_field {
    int32_t offset, bits, span, shift; /* with no bits, it is absent */
} ik_ggml_field;

/* An array of integers, none of them below -bias. Each has its low bits in one field and the rest
 * in another. Those are an index into `table`, a signed byte, or else the integer plus `bias`. */
typedef struct ik_ggml_integers {
    ik_ggml_field low, high;
    int32_t bias;
    const int8_t *table;
} ik_ggml_integers;

/* An integer for each group of a block. If `rest` is present, it holds those after the fourth. */
typedef struct ik_ggml_group_integers {
    ik_ggml_integers first, rest;
} ik_ggml_group_integers;

/* A weight with code q is d q + m in a short block, and (d s) q - m t in a long one, where s and t
 * are the scale and the minimum of its group. Any of m, s and t may be absent. */
typedef struct ik_ggml_traits {
    const char *name;
    int32_t length, bytes, group;
    int32_t d_offset, d_bytes; /* an exponent in 1 byte, an f16 in 2, or an f32 in 4 */
    int32_t m_offset;          /* of an f16, or 0 */
    int32_t sums_offset;       /* of the sums of codes that only ggml reads, or 0 */
    bool searches;             /* for its scales, when it quantizes */
    ik_ggml_integers codes;
    ik_ggml_group_integers scales, minima;
} ik_ggml_traits;

static const int8_t ik_ggml_nonlinear[16] = {-127, -104, -83, -65, -49, -35, -22, -10,
                                             1,    13,   25,  38,  53,  69,  89,  113};
static const int8_t ik_ggml_twice_e2m1[16] = {0, 1,  2,  3,  4,  6,  8,  12,
                                              0, -1, -2, -3, -4, -6, -8, -12};

/* clang-format off */
#define IK_GGML_SIX_BIT_GROUPS                                        \
    .scales = {{{4, 6, 4}}, {{12, 4, 4}, {4, 2, 4, .shift = 6}}},     \
    .minima = {{{8, 6, 4}}, {{12, 4, 4, .shift = 4}, {8, 2, 4, .shift = 6}}}

static const ik_ggml_traits ik_ggml_formats[IK_GGML_SLOTS] = {
    [IK_GGML_Q4_0] = {"Q4_0", 32, 18, 32, .d_bytes = 2, .codes = {{2, 4, 16}, .bias = 8}},
    [IK_GGML_Q4_1] = {"Q4_1", 32, 20, 32, .d_bytes = 2, .m_offset = 2, .codes = {{4, 4, 16}}},
    [IK_GGML_Q5_0] = {"Q5_0", 32, 22, 32, .d_bytes = 2, .codes = {{6, 4, 16}, {2, 1, 1}, 16}},
    [IK_GGML_Q5_1] = {"Q5_1", 32, 24, 32, .d_bytes = 2, .m_offset = 2,
                      .codes = {{8, 4, 16}, {4, 1, 1}}},
    [IK_GGML_Q8_0] = {"Q8_0", 32, 34, 32, .d_bytes = 2, .codes = {{2, 8, 32}, .bias = 128}},
    [IK_GGML_Q8_1] = {"Q8_1", 32, 36, 32, .d_bytes = 2, .sums_offset = 2,
                      .codes = {{4, 8, 32}, .bias = 128}},
    [IK_GGML_Q2_K] = {"Q2_K", 256, 84, 16, .d_offset = 80, .d_bytes = 2, .m_offset = 82,
                      .searches = true, .codes = {{16, 2, 32}},
                      .scales = {{{0, 4, 16}}}, .minima = {{{0, 4, 16, .shift = 4}}}},
    [IK_GGML_Q3_K] = {"Q3_K", 256, 110, 16, .d_offset = 108, .d_bytes = 2, .searches = true,
                      .codes = {{32, 2, 32}, {0, 1, 32}, 4},
                      .scales = {{{96, 4, 8}, {104, 2, 4}, 32}}},
    [IK_GGML_Q4_K] = {"Q4_K", 256, 144, 32, .d_bytes = 2, .m_offset = 2, .searches = true,
                      .codes = {{16, 4, 32}}, IK_GGML_SIX_BIT_GROUPS},
    [IK_GGML_Q5_K] = {"Q5_K", 256, 176, 32, .d_bytes = 2, .m_offset = 2, .searches = true,
                      .codes = {{48, 4, 32}, {16, 1, 32}}, IK_GGML_SIX_BIT_GROUPS},
    [IK_GGML_Q6_K] = {"Q6_K", 256, 210, 16, .d_offset = 208, .d_bytes = 2, .searches = true,
                      .codes = {{0, 4, 64}, {128, 2, 32}, 32},
                      .scales = {{{192, 8, 16}, .bias = 128}}},
    [IK_GGML_Q8_K] = {"Q8_K", 256, 292, 32, .d_bytes = 4, .sums_offset = 260,
                      .codes = {{4, 8, 32}, .bias = 128}},
    [IK_GGML_IQ4_NL] = {"IQ4_NL", 32, 18, 32, .d_bytes = 2, .searches = true,
                        .codes = {{2, 4, 16}, .bias = 128, .table = ik_ggml_nonlinear}},
    [IK_GGML_IQ4_XS] = {"IQ4_XS", 256, 136, 32, .d_bytes = 2, .searches = true,
                        .codes = {{8, 4, 16}, .bias = 128, .table = ik_ggml_nonlinear},
                        .scales = {{{4, 4, 1}, {2, 2, 1}, 32}}},
    [IK_GGML_MXFP4] = {"MXFP4", 32, 17, 32, .d_bytes = 1,
                       .codes = {{1, 4, 16}, .bias = 12, .table = ik_ggml_twice_e2m1}},
};
/* clang-format on */

typedef struct ik_ggml_place {
    int32_t byte, shift;
} ik_ggml_place;

IK_INLINE ik_ggml_place ik_ggml_locate(const ik_ggml_field *field, int32_t i) {
    const int32_t run = i / field->span, runs_in_byte = 8 / field->bits;
    return (ik_ggml_place){field->offset + run / runs_in_byte * field->span + i % field->span,
                           field->shift + run % runs_in_byte * field->bits};
}

IK_INLINE int32_t ik_ggml_bits_at(const uint8_t *block, const ik_ggml_field *field, int32_t i) {
    if (!field->bits)
        return 0;
    const ik_ggml_place place = ik_ggml_locate(field, i);
    return block[place.byte] >> place.shift & ((1 << field->bits) - 1);
}

IK_INLINE int32_t ik_ggml_integer_at(const uint8_t *block, const ik_ggml_integers *integers,
                                     int32_t i) {
    const int32_t stored = ik_ggml_bits_at(block, &integers->low, i) |
                           ik_ggml_bits_at(block, &integers->high, i) << integers->low.bits;
    return integers->table           ? integers->table[stored]
           : integers->low.bits == 8 ? (int8_t)stored
                                     : stored - integers->bias;
}

/* The array that holds a group's integer. *group becomes its index there. */
IK_INLINE const ik_ggml_integers *ik_ggml_array_of(const ik_ggml_group_integers *integers,
                                                   int32_t *group) {
    if (*group < 4 || !integers->rest.low.bits)
        return &integers->first;
    *group -= 4;
    return &integers->rest;
}

/* 1 if they are absent. */
IK_INLINE int32_t ik_ggml_group_integer(const uint8_t *block,
                                        const ik_ggml_group_integers *integers, int32_t group) {
    const ik_ggml_integers *array = ik_ggml_array_of(integers, &group);
    return array->low.bits ? ik_ggml_integer_at(block, array, group) : 1;
}

/* MXFP4's exponent byte: floor(log2f(peak)) + 125, and at least 0. Just below a power of two, that
 * logarithm rounds up to an integer. Its tangent there tells when, and needs no libm's help. */
static inline uint8_t ik_ggml_mxfp4_exponent(float peak) {
    int above;
    const double fraction = frexpf(peak, &above);
    const bool rounds_up = (float)(above + (fraction - 1) * M_LOG2E) == (float)above;
    return peak == 0 ? 0 : (uint8_t)ik_max(above - !rounds_up + 125, 0);
}

/* A block of x whose largest magnitude is below this counts as zeros: its reciprocal could
 * overflow. */
#define IK_GGML_LEAST_PEAK 0x1p-120F

/* A stretch of one row of x, quantized. The sums serve one format, on one level. */
typedef struct ik_ggml_activations {
    float scales[IK_GGML_STRETCH / IK_GGML_SHORT]; /* of each block */
    int32_t starts[IK_GGML_MOST_GROUPS];           /* of each group's accumulator */
    union {
        int16_t group_sums[IK_GGML_MOST_GROUPS];           /* of the codes */
        float block_sums[IK_GGML_STRETCH / IK_GGML_SHORT]; /* of the codes, times the scale */
    };
    union {
        int8_t codes[IK_GGML_STRETCH];
        int16_t widened[2][IK_GGML_STRETCH / 2]; /* the even codes, and the odd */
    };
} ik_ggml_activations;

/* Adds to the totals of some rows of x the terms of one panel, `k` weights long. */
typedef struct ik_ggml_product {
    const ik_ggml_traits *format;
    const uint8_t *panel;
    const ik_ggml_activations *x; /* [stretch][row] */
    int64_t rows, k;
    float *totals;
    int64_t totals_stride; /* between rows, in elements */
    /* Memory to prefetch on the way: as many bytes as the panel has, shifted right. */
    uintptr_t ahead;
    int32_t ahead_shift;
} ik_ggml_product;

#endif
