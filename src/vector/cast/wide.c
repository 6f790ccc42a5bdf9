/* Between f32, f64 and the complex dtypes. */
#include "core/kernels/cast.h"
#include "vector/cast/block.h"

IK_INLINE void widen(block *b) {
    b->v[0] = (vu8)vf32_canonical((vf32)b->v[0]);
    split_block(b);
    FOR_UNROLLED(j, 2)
        b->v[j] = (vu8)vf32_widen((vf32)b->v[j]);
}

IK_INLINE void round_to_nearest(block *b) {
    b->v[0] = (vu8)vf32_canonical(vf64_pack((vf64)b->v[0], (vf64)b->v[1]));
}

IK_INLINE void round_to_odd(block *b) {
    b->v[0] = (vu8)vf64_pack((vf64)round_off_to_odd((vu64)b->v[0], 53 - IK_ODD_F32_BITS),
                             (vf64)round_off_to_odd((vu64)b->v[1], 53 - IK_ODD_F32_BITS));
}

/* Seen as a u64, a c64 is its real part extended by its imaginary part. */
IK_INLINE void real_f32(block *b) {
    wrap_block(b, 8, 4);
    b->v[0] = (vu8)vf32_canonical((vf32)b->v[0]);
}

IK_INLINE void complex_f32(block *b) {
    b->v[0] = (vu8)vf32_canonical((vf32)b->v[0]);
    widen_block(b, 4, 8, false);
}

IK_INLINE void real_f64(block *b) {
    b->v[0] = (vu8)vf64_canonical(vf64_even_lanes((vf64)b->v[0], (vf64)b->v[1]));
}

IK_INLINE void complex_f64(block *b) {
    b->v[0] = (vu8)vf64_canonical((vf64)b->v[0]);
    split_block(b);
    FOR_UNROLLED(j, 2)
        b->v[j] = (vu8)vf64_spread((vf64)b->v[j]);
}

static void f32_to_f64(const ik_run *run) { for_each_block(run, 4, 8, widen, NULL); }
static void f64_to_f32(const ik_run *run) { for_each_block(run, 8, 4, round_to_nearest, NULL); }
static void f64_to_odd_f32(const ik_run *run) { for_each_block(run, 8, 4, round_to_odd, NULL); }
static void c64_to_f32(const ik_run *run) { for_each_block(run, 8, 4, real_f32, NULL); }
static void c128_to_f64(const ik_run *run) { for_each_block(run, 16, 8, real_f64, NULL); }
static void f32_to_c64(const ik_run *run) { for_each_block(run, 4, 8, complex_f32, NULL); }
static void f64_to_c128(const ik_run *run) { for_each_block(run, 8, 16, complex_f64, NULL); }

void INSTALL_KERNELS(ik_cast_kernels *table) {
    table->convert[IK_F32][IK_F64] = f32_to_f64;
    table->convert[IK_F64][IK_F32] = f64_to_f32;
    table->round_to_odd[IK_F64] = f64_to_odd_f32;
    table->convert[IK_C64][IK_F32] = c64_to_f32;
    table->convert[IK_C128][IK_F64] = c128_to_f64;
    table->convert[IK_F32][IK_C64] = f32_to_c64;
    table->convert[IK_F64][IK_C128] = f64_to_c128;
}
