/* The primitives of vector/simd.h for NEON. */
#ifndef IK_NEON_PRIMITIVES_H
#define IK_NEON_PRIMITIVES_H

#include <string.h>

/* NEON has no masked moves. A copy of constant size compiles to one load or store. */
IK_INLINE vu8 vec_load(const void *from, int64_t bytes) {
    if (bytes == 16)
        return (vu8)vld1q_u8(from);
    vu64 halves = {0};
    if (__builtin_constant_p(bytes) && bytes <= 8) {
        uint64_t lower = 0;
        memcpy(&lower, from, bytes);
        halves[0] = lower;
    } else {
        memcpy(&halves, from, bytes & 15);
    }
    return (vu8)halves;
}

IK_INLINE void vec_store(void *to, vu8 v, int64_t bytes) {
    if (bytes == 16)
        vst1q_u8(to, (uint8x16_t)v);
    else
        memcpy(to, &v, bytes & 15);
}

IK_INLINE void vec_store_non_temporal(void *to, vu8 v) { vst1q_u8(to, (uint8x16_t)v); }
IK_INLINE void vec_fence(void) {}

IK_INLINE vu8 select_bytes(vu8 mask, vu8 yes, vu8 no) {
    return (vu8)vbslq_u8((uint8x16_t)mask, (uint8x16_t)yes, (uint8x16_t)no);
}

#define SELECT(mask, yes, no) ((__typeof__(yes))select_bytes((vu8)(mask), (vu8)(yes), (vu8)(no)))

IK_INLINE vf32 vf32_canonical(vf32 x) { return SELECT(x != x, SPLAT(vf32, __builtin_nanf("")), x); }
IK_INLINE vf64 vf64_canonical(vf64 x) { return SELECT(x != x, SPLAT(vf64, __builtin_nan("")), x); }

IK_INLINE bool vec_any(vu8 mask) { return vmaxvq_u32((uint32x4_t)mask) != 0; }

IK_INLINE vf32 vf32_fma(vf32 a, vf32 b, vf32 c) { return vfmaq_f32(c, a, b); }
IK_INLINE vf64 vf64_fma(vf64 a, vf64 b, vf64 c) { return vfmaq_f64(c, a, b); }
IK_INLINE vf32 vf32_sqrt(vf32 x) { return vsqrtq_f32(x); }
IK_INLINE vf64 vf64_sqrt(vf64 x) { return vsqrtq_f64(x); }
IK_INLINE vf32 vf32_rint(vf32 x) { return vrndnq_f32(x); }
IK_INLINE vf64 vf64_rint(vf64 x) { return vrndnq_f64(x); }

IK_INLINE vi32 vi16_dot(vi16 a, vi16 b) {
    return vpaddq_s32(vmull_s16(vget_low_s16(a), vget_low_s16(b)), vmull_high_s16(a, b));
}

/* Two MLAs. A register tile splits each operand once, and uses the halves many times. */
IK_INLINE vi16 vu7_dot_add(vu8 a, vi8 b, vi16 sum) {
    const vu16 even = (vu16)((vi16)((vu16)b << 8) >> 8), odd = (vu16)((vi16)b >> 8);
    return (vi16)((vu16)sum + ((vu16)a & 0xff) * even + ((vu16)a >> 8) * odd);
}

#ifdef VEC_DOT_BYTES
IK_INLINE vi32 vi8_dot_add(vi8 a, vu8 b, vi32 sum) { return vdotq_s32(sum, a, (vi8)b); }
IK_INLINE vi32 vu8_dot_add(vu8 a, vu8 b, vi32 sum) { return (vi32)vdotq_u32((vu32)sum, a, b); }
#endif

/* FMIN and FMAX treat NaN and signed zeros differently from the contract. */
IK_INLINE vf32 vf32_min(vf32 a, vf32 b) { return vbslq_f32(vcltq_f32(a, b), a, b); }
IK_INLINE vf64 vf64_min(vf64 a, vf64 b) { return vbslq_f64(vcltq_f64(a, b), a, b); }
IK_INLINE vf32 vf32_max(vf32 a, vf32 b) { return vbslq_f32(vcgtq_f32(a, b), a, b); }
IK_INLINE vf64 vf64_max(vf64 a, vf64 b) { return vbslq_f64(vcgtq_f64(a, b), a, b); }
IK_INLINE vi32 vi32_min(vi32 a, vi32 b) { return vminq_s32(a, b); }
IK_INLINE vi32 vi32_max(vi32 a, vi32 b) { return vmaxq_s32(a, b); }

IK_INLINE vu8 vec_upper_half(vu8 v) { return vextq_u8(v, v, 8); }

IK_INLINE vu16 vu8_widen(vu8 v) { return vmovl_u8(vget_low_u8(v)); }
IK_INLINE vu32 vu16_widen(vu16 v) { return vmovl_u16(vget_low_u16(v)); }
IK_INLINE vu64 vu32_widen(vu32 v) { return vmovl_u32(vget_low_u32(v)); }
IK_INLINE vi16 vi8_widen(vi8 v) { return vmovl_s8(vget_low_s8(v)); }
IK_INLINE vi32 vi16_widen(vi16 v) { return vmovl_s16(vget_low_s16(v)); }
IK_INLINE vi64 vi32_widen(vi32 v) { return vmovl_s32(vget_low_s32(v)); }
IK_INLINE vf32 vf16_widen(vu16 v) { return vcvt_f32_f16((float16x4_t)vget_low_u16(v)); }
IK_INLINE vf64 vf32_widen(vf32 v) { return vcvt_f64_f32(vget_low_f32(v)); }
IK_INLINE vf64 vf32_load_widened(const float *from) { return vcvt_f64_f32(vld1_f32(from)); }

IK_INLINE vu8 vu16_pack(vu16 low, vu16 high) { return vuzp1q_u8((vu8)low, (vu8)high); }
IK_INLINE vu16 vu32_pack(vu32 low, vu32 high) { return vuzp1q_u16((vu16)low, (vu16)high); }
IK_INLINE vu32 vu64_pack(vu64 low, vu64 high) { return vuzp1q_u32((vu32)low, (vu32)high); }
IK_INLINE vf32 vf64_pack(vf64 low, vf64 high) { return vcvt_high_f32_f64(vcvt_f32_f64(low), high); }

IK_INLINE vu16 vf32_to_f16(vf32 v) {
    return vcombine_u16((uint16x4_t)vcvt_f16_f32(v), vdup_n_u16(0));
}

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

/* An addition, which merges with the right shift into USRA. */
IK_INLINE vu32 vu32_rotate(vu32 v, int32_t bits) { return (v << bits) + (v >> (32 - bits)); }

IK_INLINE vu8 vec_slide(vu8 earlier, vu8 later, int32_t bytes) {
    switch (bytes) {
    case 1: return vextq_u8(earlier, later, 15);
    case 2: return vextq_u8(earlier, later, 14);
    case 4: return vextq_u8(earlier, later, 12);
    default: return vextq_u8(earlier, later, 8);
    }
}

/* A vector is one segment. */
IK_INLINE vu8 vec_load_segments(const void *from, int64_t step) {
    (void)step;
    return vld1q_u8(from);
}

IK_INLINE void vec_store_segment(void *to, vu8 v, int32_t segment) {
    (void)segment;
    vst1q_u8(to, v);
}

IK_INLINE vu8 vec_zip_lower(vu8 a, vu8 b, int32_t size) {
    switch (size) {
    case 1: return vzip1q_u8(a, b);
    case 2: return (vu8)vzip1q_u16((vu16)a, (vu16)b);
    case 4: return (vu8)vzip1q_u32((vu32)a, (vu32)b);
    default: return (vu8)vzip1q_u64((vu64)a, (vu64)b);
    }
}

IK_INLINE vu8 vec_zip_upper(vu8 a, vu8 b, int32_t size) {
    switch (size) {
    case 1: return vzip2q_u8(a, b);
    case 2: return (vu8)vzip2q_u16((vu16)a, (vu16)b);
    case 4: return (vu8)vzip2q_u32((vu32)a, (vu32)b);
    default: return (vu8)vzip2q_u64((vu64)a, (vu64)b);
    }
}

IK_INLINE vu8 vec_shuffle_segments(vu8 v, vu8 order) { return vqtbl1q_u8(v, order); }
IK_INLINE vu8 vec_reverse_segments(vu8 v) { return v; }
IK_INLINE void vec_transpose_segments(vu8 v[SEGMENTS]) { (void)v; }

#endif
