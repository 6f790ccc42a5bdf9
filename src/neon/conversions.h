/* The primitives of vector/cast/block.h for NEON. */
#ifndef IK_NEON_CONVERSIONS_H
#define IK_NEON_CONVERSIONS_H

IK_INLINE vf64 vi32_to_f64(vi32 v) { return vcvtq_f64_s64(vi32_widen(v)); }
IK_INLINE vf64 vi64_to_f64(vi64 v) { return vcvtq_f64_s64(v); }
IK_INLINE vf64 vu64_to_f64(vu64 v) { return vcvtq_f64_u64(v); }

IK_INLINE vi32 vf32_to_i32(vf32 v) { return vcvtq_s32_f32(v); }

IK_INLINE vi32 vf64_to_i32(vf64 low, vf64 high) {
    return vuzp1q_s32((vi32)vcvtq_s64_f64(low), (vi32)vcvtq_s64_f64(high));
}

IK_INLINE vi64 vf64_to_i64(vf64 v) { return vcvtq_s64_f64(v); }

IK_INLINE vf64 vf64_even_lanes(vf64 low, vf64 high) { return vuzp1q_f64(low, high); }
IK_INLINE vf64 vf64_spread(vf64 v) { return vzip1q_f64(v, vdupq_n_f64(0)); }

#endif
