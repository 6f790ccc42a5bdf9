/* Narrow floats to f32 and back. */
#include "core/kernels/cast.h"
#include "vector/map.h"

IK_INLINE void widen_step(const ik_run *run, int64_t i, int64_t n) {
    const vf32 x = load((const element *)run->in[0] + i, n);
    vec_store((float *)run->out + i, (vu8)vf32_canonical(x), n * 4);
}

IK_INLINE void narrow_step(const ik_run *run, int64_t i, int64_t n) {
    store((element *)run->out + i, (vf32)vec_load((const float *)run->in[0] + i, n * 4), n);
}

static void to_f32(const ik_run *run) { for_each_vector(run, LANES, widen_step); }
static void from_f32(const ik_run *run) { for_each_vector(run, LANES, narrow_step); }

void INSTALL_KERNELS(ik_cast_kernels *table) {
    table->convert[DTYPE][IK_F32] = to_f32;
    table->convert[IK_F32][DTYPE] = from_f32;
}
