/* Codes to weights, with consecutive codes of one row in the lanes. */
#include "vector/quantize/pack.h"
#include "vector/quantize/panel.h"

IK_INLINE vf32 broadcast(const void *from) {
    const element x = *(const element *)from;
#if IS_NARROW
    return is_f16 ? vf16_widen(SPLAT(vu16, x)) : (vf32)((vu32)SPLAT(vu16, x) << 16);
#else
    return splat(x);
#endif
}

/* The 4, 8 or 16 bytes at `from`, at the start of every segment. */
IK_INLINE vu8 load_repeated(const char *from, int32_t bytes) {
    uint64_t value = 0;
    if (bytes == SEGMENT_BYTES)
        return vec_load_segments(from, 0);
    memcpy(&value, from, bytes);
    return bytes == 4 ? (vu8)SPLAT(vu32, (uint32_t)value) : (vu8)SPLAT(vu64, value);
}

/* Codes [first, first + LANES) of a pack, without reading outside it. With constant `first` and
 * `bits`, this is a load, a shuffle if one word does not hold them all, a shift and a mask. */
IK_INLINE vu32 unpack(const char *pack, int32_t first, int32_t bits) {
    const int32_t window = LANES * bits <= 32 ? 4 : LANES * bits <= 64 ? 8 : 16;
    const int32_t start = (int32_t)ik_min(first * bits / 8, 4 * bits - window);
    const vu32 places = (LANE_NUMBERS(vu32) + first) * bits - 8 * start;
    const vu8 bytes = load_repeated(pack + start, window);
    const uint32_t mask = (1U << bits) - 1;
    if (window == 4)
        return (vu32)bytes >> places & mask;
    const vu32 order = places / 8 | (places + bits - 1) / 8 << 8;
    return (vu32)vec_shuffle_segments(bytes, (vu8)order) >> places % 8 & mask;
}

/* Uses weights [i, i + LANES) of a group whose IK_WEIGHTS part is at `to`. */
typedef void weights_sink(void *to, int32_t i, vf32 weights, vf32 x);

IK_INLINE void walk_groups(const ik_weight_groups *shared, vf32 x, weights_sink *sink,
                           int32_t bits) {
    const ik_weight_groups groups = *shared; /* a copy, which stores cannot alias */
    for (int64_t g = 0; g < groups.count; g++) {
        const vf32 scale = broadcast(part(&groups, IK_SCALES, g));
        const vf32 bias = broadcast(part(&groups, IK_BIASES, g));
        const char *pack = part(&groups, IK_CODES, g);
        for (int32_t i = 0; i < groups.packing.group_size;
             i += IK_CODES_PER_PACK, pack += 4 * bits) {
            __builtin_prefetch(pack + groups.ahead);
            IK_UNROLL
            for (int32_t first = 0; first < IK_CODES_PER_PACK; first += LANES)
                sink(part(&groups, IK_WEIGHTS, g), i + first,
                     weights_of(unpack(pack, first, bits), scale, bias), x);
        }
    }
}

IK_INLINE void for_each_weight(const ik_weight_groups *groups, vf32 x, weights_sink *sink) {
    switch (groups->packing.bits) {
    case 1: walk_groups(groups, x, sink, 1); break;
    case 2: walk_groups(groups, x, sink, 2); break;
    case 3: walk_groups(groups, x, sink, 3); break;
    case 4: walk_groups(groups, x, sink, 4); break;
    case 5: walk_groups(groups, x, sink, 5); break;
    case 6: walk_groups(groups, x, sink, 6); break;
    default: walk_groups(groups, x, sink, 8);
    }
}

IK_INLINE void store_weights(void *to, int32_t i, vf32 weights, vf32 x) {
    (void)x;
    store((element *)to + i, weights, LANES);
}

IK_INLINE void extend(void *to, int32_t i, vf32 weights, vf32 x) {
    float *chains = (float *)to + i;
    const vf32 so_far = (vf32)vec_load(chains, VEC_BYTES);
    vec_store(chains, (vu8)vf32_fma(x, round_to_dtype(weights), so_far), VEC_BYTES);
}

static void dequantize(const ik_weight_groups *groups) {
    for_each_weight(groups, splat(0), store_weights);
}

static void extend_chains(const ik_weight_groups *groups, const void *x) {
    for_each_weight(groups, broadcast(x), extend);
}

static void end_chains(float *totals, const float *chains, int64_t n, bool add) {
    for (int64_t i = 0; i < n; i += LANES) {
        const vf32 chain = (vf32)vec_load(chains + i, VEC_BYTES);
        const vf32 sum = add ? (vf32)vec_load(totals + i, VEC_BYTES) + chain : chain;
        vec_store(totals + i, (vu8)vf32_canonical(sum), VEC_BYTES);
    }
}

void INSTALL_KERNELS(ik_quantize_kernels *table) {
    static const ik_group_kernels kernels = {.quantize = quantize,
                                             .dequantize = dequantize,
                                             .extend_chains = extend_chains,
                                             .run_chains = run_chains,
                                             .unpack_panel = unpack_panel,
                                             .panel_rows = PANEL_ROWS,
                                             .end_chains = end_chains};
    table->groups[DTYPE] = &kernels;
}
