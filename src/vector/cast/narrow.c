/* Narrow floats to f32 and back. */
#include "core/kernels/cast.h"
#include "vector/cast/block.h"
#include "vector/map.h"

IK_INLINE void widen_step(const ik_run *run, int64_t i, int64_t n) {
    const vf32 x = load((const element *)run->in[0] + i, n);
    vec_store((float *)run->out + i, (vu8)vf32_canonical(x), n * 4);
}

static void to_f32(const ik_run *run) { for_each_vector(run, LANES, widen_step); }

IK_INLINE void narrow_step(const ik_run *run, int64_t i, int64_t n) {
    store((element *)run->out + i, (vf32)vec_load((const float *)run->in[0] + i, n * 4), n);
}

IK_INLINE vu32 round_to_code(vf32 x, ik_dtype dtype) {
    return dtype == IK_BF16     ? bf16_round(x)
           : dtype == IK_F8E4M3 ? f8e4m3_round(x)
                                : f8e5m2_round(x);
}

/* All but f16 are rounded in 32-bit lanes, and the vectors of a block share the packing. */
IK_INLINE void narrow_block(block *b) {
    FOR_UNROLLED(j, b->count)
        b->v[j] = (vu8)round_to_code((vf32)b->v[j], DTYPE);
    pack_block(b, 4, sizeof(element));
}

static void from_f32(const ik_run *run) {
    const ik_dtype dtype = DTYPE;
    if (dtype == IK_F16 || run->n <= LANES)
        for_each_vector(run, LANES, narrow_step);
    else
        for_each_block(run, 4, sizeof(element), narrow_block, NULL);
}

void INSTALL_KERNELS(ik_cast_kernels *table) {
    table->convert[DTYPE][IK_F32] = to_f32;
    table->convert[IK_F32][DTYPE] = from_f32;
}
