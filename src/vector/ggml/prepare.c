/* Quantizing x for the product, with the sums that a format's microkernel needs. */
#include "vector/ggml/dot.h"
#include "vector/transpose.h"
#include <string.h>

/* Adding this leaves the nearest integer in a float's low bits. */
#define ROUNDER 0x1.8p23F

IK_INLINE float quantize_block(int8_t *codes, const float *x, int32_t length) {
    const vf32 peak = largest_magnitude(x, length), multiplier = 127 / peak;
    if (!(peak[0] >= IK_GGML_LEAST_PEAK && peak[0] < INFINITY)) {
        memset(codes, 0, length);
        return peak[0] < INFINITY ? peak[0] / 127 : NAN;
    }
    for (int32_t start = 0; start < length; start += IK_GGML_SHORT) {
        vi32 rounded[SLICE_VECTORS];
        IK_UNROLL
        for (int32_t i = 0; i < SLICE_VECTORS; i++)
            rounded[i] = (vi32)(load_floats(x + start + i * LANES32) * multiplier + ROUNDER);
        store_low_bytes(codes + start, rounded, IK_GGML_SHORT);
    }
    return peak[0] / 127;
}

enum { SUM_VECTORS = IK_GGML_MOST_GROUPS / LANES32 };

/* Each lane gets the accumulator of one group's codes, times 1. Spare lanes hold junk. */
IK_INLINE void sum_groups(accumulator sums[SUM_VECTORS], const int8_t *codes, int32_t group) {
    IK_UNROLL
    for (int32_t i = 0; i < SUM_VECTORS; i++) {
        vu8 words[4];
        load_transposed(words, codes + i * LANES32 * 16, 16, 4);
        sums[i] = (accumulator){0};
        IK_UNROLL
        for (int32_t j = 0; j < 4; j++)
            sums[i] = accumulate(sums[i], SPLAT(vu8, 1), (vi8)words[j]);
    }
    if (group == 16)
        return;
    IK_UNROLL
    for (int32_t i = 0; i < SUM_VECTORS; i += 2) {
        const vu64 low = (vu64)sums[i], high = (vu64)sums[(i + 1) % SUM_VECTORS];
        sums[i / 2] = (accumulator)vu64_pack(low & UINT32_MAX, high & UINT32_MAX) +
                      (accumulator)vu64_pack(low >> 32, high >> 32);
    }
}

static void prepare(const ik_ggml_traits *format, ik_ggml_activations *to, const float *x,
                    int64_t length) {
    enum {
        BLOCKS = IK_GGML_STRETCH / IK_GGML_SHORT,
        BLOCK_LANES = BLOCKS < LANES32 ? BLOCKS : LANES32
    };
    const bool is_short = format->length == IK_GGML_SHORT;
    if (length < IK_GGML_STRETCH)
        memset(to, 0, sizeof *to);
    if (!is_short)
        to->scales[0] = quantize_block(to->codes, x, IK_GGML_STRETCH);
    for (int32_t i = 0; is_short && i < length; i += IK_GGML_SHORT)
        to->scales[i / IK_GGML_SHORT] = quantize_block(to->codes + i, x + i, IK_GGML_SHORT);

    accumulator sums[SUM_VECTORS];
    sum_groups(sums, to->codes, format->group);
    IK_UNROLL
    for (int32_t i = 0; i < SUM_VECTORS; i++) {
        const int32_t first = i * LANES32;
        const vi32 totals = scaled(sums[i], unit_factor());
        if (!format->m_offset) {
            const accumulator starts = sums[i] * (__typeof__(sums[i][0]))-bias_of(format);
            vec_store(to->starts + first, (vu8)starts, VEC_BYTES);
        } else if (!is_short) {
            const vu32 halves = (vu32)totals & 0xffff;
            vec_store(to->group_sums + first, (vu8)vu32_pack(halves, halves), 2 * LANES32);
        } else if (first < BLOCKS) {
            const vf32 scales = (vf32)vec_load(to->scales + first, 4 * BLOCK_LANES);
            vec_store(to->block_sums + first, (vu8)(scales * __builtin_convertvector(totals, vf32)),
                      4 * BLOCK_LANES);
        }
    }
}

void INSTALL_KERNELS(ik_ggml_kernels *table) { table->prepare = prepare; }
