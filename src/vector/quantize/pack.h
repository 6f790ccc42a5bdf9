/* Weights to codes. A vector's worth of groups goes at a time, so that the three divisions that
 * choose their grids are done with a group in each lane. */
#ifndef IK_VECTOR_QUANTIZE_PACK_H
#define IK_VECTOR_QUANTIZE_PACK_H

#include "core/kernels/quantize.h"
#include "vector/transpose.h"
#include "vector/typed.h"
#include <string.h>

IK_INLINE void *part(const ik_weight_groups *groups, int32_t which, int64_t group) {
    return groups->data[which] + group * groups->steps[which];
}

typedef struct ranges {
    vf32 low, high;
} ranges;

/* Lanes beyond `count` repeat the last group. */
static ranges find_ranges(const ik_weight_groups *groups, int64_t first, int64_t count) {
    vu8 lows[LANES], highs[LANES];
    for (int32_t g = 0; g < LANES; g++) {
        const element *weights = part(groups, IK_WEIGHTS, first + ik_min(g, count - 1));
        vf32 low = load(weights, LANES), high = low;
        for (int32_t i = LANES; i < groups->packing.group_size; i += LANES) {
            low = vf32_min(low, load(weights + i, LANES));
            high = vf32_max(high, load(weights + i, LANES));
        }
        lows[g] = (vu8)low;
        highs[g] = (vu8)high;
    }
    transpose_square(lows, sizeof(float));
    transpose_square(highs, sizeof(float));
    ranges all = {(vf32)lows[0], (vf32)highs[0]};
    IK_UNROLL
    for (int32_t i = 1; i < LANES; i++)
        all = (ranges){vf32_min(all.low, (vf32)lows[i]), vf32_max(all.high, (vf32)highs[i])};
    return all;
}

typedef struct grids {
    vf32 scale, bias;
} grids;

IK_INLINE grids choose_grids(ranges r, int32_t bits) {
    const vf32 size = vf32_max((r.high - r.low) / (float)((1 << bits) - 1), splat(IK_LEAST_STEP));
    if (bits == 1)
        return (grids){size, r.low + 0.0F};
    const vi32 from_low = vf32_abs(r.low) > vf32_abs(r.high);
    const vf32 anchor = SELECT(from_low, r.low, r.high), step = SELECT(from_low, size, -size);
    const vf32 steps_from_zero = vf32_rint(anchor / step);
    const vi32 anchored = steps_from_zero != 0;
    return (grids){SELECT(anchored, anchor / steps_from_zero, step),
                   (vf32)((vi32)anchor & anchored)};
}

/* A NaN, from a scale that has underflowed or overflowed, gives code 0. */
IK_INLINE vu32 codes_of(const element *weights, float scale, float bias, int32_t bits) {
    const vf32 exact = (load(weights, LANES) - bias) / scale;
    const vf32 clamped = vf32_min(vf32_max(exact, splat(0)), splat((float)((1 << bits) - 1)));
    return (vu32)(clamped + 0x1p23F) & 0xff; /* the addition rounds to an integer */
}

/* Moves the codes in each 64-bit lane, one to a byte, down against each other. */
IK_INLINE vu64 close_gaps(vu8 codes, int32_t bits) {
    const vu16 twos = ((vu16)codes & 0xff) | ((vu16)codes >> 8) << (uint16_t)bits;
    const vu32 fours = ((vu32)twos & 0xffff) | ((vu32)twos >> 16) << 2 * bits;
    return ((vu64)fours & 0xffffffff) | ((vu64)fours >> 32) << 4 * bits;
}

static void pack_group(const ik_weight_groups *groups, int64_t g, float scale, float bias) {
    const ik_packing packing = groups->packing;
    const element *weights = part(groups, IK_WEIGHTS, g);
    uint64_t eights[IK_LARGEST_GROUP / 8];
    for (int32_t i = 0; i < packing.group_size; i += 4 * LANES) {
        vu32 codes[4] = {0};
        IK_UNROLL
        for (int32_t v = 0; v < 4; v++)
            if (v * LANES < IK_CODES_PER_PACK || i + v * LANES < packing.group_size)
                codes[v] = codes_of(weights + i + v * LANES, scale, bias, packing.bits);
        const vu8 bytes = vu16_pack(vu32_pack(codes[0], codes[1]), vu32_pack(codes[2], codes[3]));
        vec_store(eights + i / 8, (vu8)close_gaps(bytes, packing.bits), VEC_BYTES);
    }
    /* Eight codes take `bits` bytes. Each store's spare bytes are overwritten by the next. */
    char stream[IK_LARGEST_GROUP + sizeof *eights];
    for (int32_t i = 0; i < packing.group_size / 8; i++)
        memcpy(stream + i * packing.bits, &eights[i], sizeof *eights);
    memcpy(part(groups, IK_CODES, g), stream, packing.group_size / 8 * packing.bits);
}

static void quantize(const ik_weight_groups *groups) {
    for (int64_t first = 0; first < groups->count; first += LANES) {
        const int64_t count = ik_min(LANES, groups->count - first);
        const grids chosen = choose_grids(find_ranges(groups, first, count), groups->packing.bits);
        element scales[LANES], biases[LANES];
        store(scales, chosen.scale, LANES);
        store(biases, chosen.bias, LANES);
        for (int64_t g = 0; g < count; g++) {
            *(element *)part(groups, IK_SCALES, first + g) = scales[g];
            *(element *)part(groups, IK_BIASES, first + g) = biases[g];
            pack_group(groups, first + g, chosen.scale[g], chosen.bias[g]);
        }
    }
}

#endif
