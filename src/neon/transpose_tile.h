/* The primitives of vector/transpose.h for NEON, where a vector is one segment. */
#ifndef IK_NEON_TRANSPOSE_TILE_H
#define IK_NEON_TRANSPOSE_TILE_H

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
