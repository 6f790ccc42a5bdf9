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

IK_INLINE vi32 add_accumulators(const ik_ggml_traits *format, vi32 a, vi32 b) {
    return sums_in_halves(format) ? (vi32)((vi16)a + (vi16)b) : a + b;
}

/* Each lane gets one group's accumulator, of its codes times 1. If they are to be widened, it is of
 * the even codes times the odd. Spare lanes hold junk. */
IK_INLINE void sum_groups(const ik_ggml_traits *format, vi32 sums[SUM_VECTORS],
                          const int8_t *codes) {
    IK_UNROLL
    for (int32_t i = 0; i < SUM_VECTORS; i++) {
        vu8 words[4];
        load_transposed(words, codes + i * LANES32 * 16, 16, 4);
        sums[i] = (vi32){0};
        IK_UNROLL
        for (int32_t j = 0; j < 4; j++)
            sums[i] = is_widened(format)
                          ? sums[i] + vi16_dot(even_bytes(words[j]), odd_bytes(words[j]))
                          : accumulate(sums[i], SPLAT(vu8, 1), (vi8)words[j]);
    }
    if (format->group == 16)
        return;
    IK_UNROLL
    for (int32_t i = 0; i < SUM_VECTORS; i += 2) {
        const vu64 low = (vu64)sums[i], high = (vu64)sums[(i + 1) % SUM_VECTORS];
        sums[i / 2] = add_accumulators(format, (vi32)vu64_pack(low & UINT32_MAX, high & UINT32_MAX),
                                       (vi32)vu64_pack(low >> 32, high >> 32));
    }
}

IK_INLINE vi32 starts_of(const ik_ggml_traits *format, vi32 sums) {
    if (is_widened(format))
        return -sums;
    return sums_in_halves(format) ? (vi32)((vi16)sums * (int16_t)-bias_of(format))
                                  : sums * -bias_of(format);
}

/* In place: the even codes replace those that have just been read. */
IK_INLINE void widen(ik_ggml_activations *x) {
    for (int32_t i = 0; i < IK_GGML_STRETCH; i += VEC_BYTES) {
        const vu8 codes = vec_load(x->codes + i, VEC_BYTES);
        vec_store(&x->widened[0][i / 2], (vu8)even_bytes(codes), VEC_BYTES);
        vec_store(&x->widened[1][i / 2], (vu8)odd_bytes(codes), VEC_BYTES);
    }
}

static void prepare(const ik_ggml_traits *format, ik_ggml_activations *restrict to, const float *x,
                    int64_t length) {
    enum {
        BLOCKS = IK_GGML_STRETCH / IK_GGML_SHORT,
        BLOCK_BYTES = 4 * BLOCKS < VEC_BYTES ? 4 * BLOCKS : VEC_BYTES
    };
    const bool is_short = format->length == IK_GGML_SHORT;
    if (length < IK_GGML_STRETCH)
        memset(to, 0, offsetof(ik_ggml_activations, codes) + sizeof to->codes);
    if (!is_short)
        to->scales[0] = quantize_block(to->codes, x, IK_GGML_STRETCH);
    for (int32_t i = 0; is_short && i < length; i += IK_GGML_SHORT)
        to->scales[i / IK_GGML_SHORT] = quantize_block(to->codes + i, x + i, IK_GGML_SHORT);

    vi32 sums[SUM_VECTORS];
    sum_groups(format, sums, to->codes);
    IK_UNROLL
    for (int32_t i = 0; i < SUM_VECTORS; i++) {
        const int32_t first = i * LANES32;
        const vi32 totals = summed(format, sums[i]);
        if (!format->m_offset) {
            vec_store(to->starts + first, (vu8)starts_of(format, sums[i]), VEC_BYTES);
        } else if (!is_short) {
            const vu32 halves = (vu32)totals & 0xffff;
            vec_store(to->group_sums + first, (vu8)vu32_pack(halves, halves), 2 * LANES32);
        } else if (first < BLOCKS) {
            const vf32 scales = (vf32)vec_load(to->scales + first, BLOCK_BYTES);
            vec_store(to->block_sums + first, (vu8)(scales * __builtin_convertvector(totals, vf32)),
                      BLOCK_BYTES);
        }
    }
    if (is_widened(format))
        widen(to);
}

void INSTALL_KERNELS(ik_ggml_kernels *table) { table->prepare = prepare; }
