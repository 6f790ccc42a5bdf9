/* Vectors of the ISA being compiled, and the contract of every primitive. Each ISA folder defines
 * them in its primitives.h, and each needs a test in tests/primitives/per_isa/contract.c to build.
 *
 * The types are GNU C vectors, so arithmetic, shifts and comparisons are plain operators, and a
 * cast reinterprets bits. A comparison gives a mask: signed lanes of the same width, each all ones
 * or all zeros. The primitives are what operators cannot say, or what compilers expand badly. */
#ifndef IK_VECTOR_SIMD_H
#define IK_VECTOR_SIMD_H

#include "isa.h" /* the intrinsics, and the VEC_ macros that describe the level */
#include "platform/base.h"

typedef uint8_t vu8 __attribute__((vector_size(VEC_BYTES)));
typedef uint16_t vu16 __attribute__((vector_size(VEC_BYTES)));
typedef uint32_t vu32 __attribute__((vector_size(VEC_BYTES)));
typedef uint64_t vu64 __attribute__((vector_size(VEC_BYTES)));
typedef int8_t vi8 __attribute__((vector_size(VEC_BYTES)));
typedef int16_t vi16 __attribute__((vector_size(VEC_BYTES)));
typedef int32_t vi32 __attribute__((vector_size(VEC_BYTES)));
typedef int64_t vi64 __attribute__((vector_size(VEC_BYTES)));
typedef float vf32 __attribute__((vector_size(VEC_BYTES)));
typedef double vf64 __attribute__((vector_size(VEC_BYTES)));

enum { LANES8 = VEC_BYTES, LANES16 = LANES8 / 2, LANES32 = LANES8 / 4, LANES64 = LANES8 / 8 };

/* A scalar in every lane. Subtracting +0 keeps even -0. */
#define SPLAT(type, scalar) ((scalar) - (type){0})

/* 0, 1, 2 and so on, as a constant. Lanes have at least 32 bits. */
#define LANE_NUMBERS(type)                                      \
    ((union {                                                   \
         __typeof__((type){0}[0]) each[16];                     \
         type vector;                                           \
     }){{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}} \
         .vector)

/* Move the first `bytes` (0 to VEC_BYTES) of a vector, at any alignment, and touch no other byte.
 * A load zeroes the rest. A constant whole, half or quarter vector is one plain move. */
IK_INLINE vu8 vec_load(const void *from, int64_t bytes);
IK_INLINE void vec_store(void *to, vu8 v, int64_t bytes);

/* A store to an aligned address that bypasses the cache if VEC_NON_TEMPORAL, and its fence. */
IK_INLINE void vec_store_non_temporal(void *to, vu8 v);
IK_INLINE void vec_fence(void);

/* SELECT(mask, yes, no) takes each lane from `yes` where the mask is set, else from `no`. It is a
 * macro that the ISA defines, for vectors of any type. */
IK_INLINE bool vec_any(vu8 mask); /* whether any lane of a mask is set */

/* Each NaN becomes the positive quiet one with no payload: CPUs disagree on those they compute. */
IK_INLINE vf32 vf32_canonical(vf32 x);
IK_INLINE vf64 vf64_canonical(vf64 x);

/* a * b + c with one rounding, and the correctly rounded root. */
IK_INLINE vf32 vf32_fma(vf32 a, vf32 b, vf32 c);
IK_INLINE vf64 vf64_fma(vf64 a, vf64 b, vf64 c);
IK_INLINE vf32 vf32_sqrt(vf32 x);
IK_INLINE vf64 vf64_sqrt(vf64 x);

/* The products of lanes 2i and 2i + 1, added with wrapping. */
IK_INLINE vi32 vi16_dot(vi16 a, vi16 b);

/* Add the products of lanes 2i and 2i + 1 to lane i of `sum`, with wrapping. The lanes of a must be
 * below 128. */
IK_INLINE vi16 vu7_dot_add(vu8 a, vi8 b, vi16 sum);

#ifdef VEC_DOT_BYTES
/* Add the products of lanes 4i to 4i + 3 to lane i of `sum`, with wrapping. The bytes of b are read
 * with the signedness of a's, or with the other if VEC_DOT_MIXES_SIGNS. */
IK_INLINE vi32 vi8_dot_add(vi8 a, vu8 b, vi32 sum);
IK_INLINE vi32 vu8_dot_add(vu8 a, vu8 b, vi32 sum);
#endif

#ifdef VEC_DOT_BF16
/* Two FMAs of bf16 into lane i of `sum`: that of lanes 2i + 1, then that of lanes 2i. Subnormal
 * inputs and results count as zeros. */
IK_INLINE vf32 vbf16_dot_add(vu16 a, vu16 b, vf32 sum);
#endif

/* To the nearest integer, ties to even. */
IK_INLINE vf32 vf32_rint(vf32 x);
IK_INLINE vf64 vf64_rint(vf64 x);

/* Exactly a < b ? a : b and a > b ? a : b. So b wins a tie, and wins if either is NaN. */
IK_INLINE vf32 vf32_min(vf32 a, vf32 b);
IK_INLINE vf64 vf64_min(vf64 a, vf64 b);
IK_INLINE vf32 vf32_max(vf32 a, vf32 b);
IK_INLINE vf64 vf64_max(vf64 a, vf64 b);
IK_INLINE vi32 vi32_min(vi32 a, vi32 b);
IK_INLINE vi32 vi32_max(vi32 a, vi32 b);

/* The upper half of the bytes, moved to the lower half. The rest is unspecified. */
IK_INLINE vu8 vec_upper_half(vu8 v);

/* The lower half of the lanes, each extended exactly to twice the width. */
IK_INLINE vu16 vu8_widen(vu8 v);
IK_INLINE vu32 vu16_widen(vu16 v);
IK_INLINE vu64 vu32_widen(vu32 v);
IK_INLINE vi16 vi8_widen(vi8 v);
IK_INLINE vi32 vi16_widen(vi16 v);
IK_INLINE vi64 vi32_widen(vi32 v);
IK_INLINE vf32 vf16_widen(vu16 v);
IK_INLINE vf64 vf32_widen(vf32 v);

/* The same from memory, which spares x86 a shuffle. */
IK_INLINE vf64 vf32_load_widened(const float *from);

/* The lanes of `low`, then those of `high`, at half the width. Integer lanes must already fit.
 * Floats round to nearest. */
IK_INLINE vu8 vu16_pack(vu16 low, vu16 high);
IK_INLINE vu16 vu32_pack(vu32 low, vu32 high);
IK_INLINE vu32 vu64_pack(vu64 low, vu64 high);
IK_INLINE vf32 vf64_pack(vf64 low, vf64 high);

/* Each lane rounded to f16, in the lower half. The rest is unspecified. */
IK_INLINE vu16 vf32_to_f16(vf32 v);

/* These round to nearest. vi32_to_f64 takes the lower half of the lanes. */
IK_INLINE vf64 vi32_to_f64(vi32 v);
IK_INLINE vf64 vi64_to_f64(vi64 v);
IK_INLINE vf64 vu64_to_f64(vu64 v);

/* These truncate. A lane that is out of range, or NaN, is unspecified. */
IK_INLINE vi32 vf32_to_i32(vf32 v);
IK_INLINE vi32 vf64_to_i32(vf64 low, vf64 high);
IK_INLINE vi64 vf64_to_i64(vf64 v);

/* The even lanes of `low`, then of `high`; and the lower half of the lanes, each followed by 0. */
IK_INLINE vf64 vf64_even_lanes(vf64 low, vf64 high);
IK_INLINE vf64 vf64_spread(vf64 v);

/* Each lane rotated left by a constant from 1 to 31. */
IK_INLINE vu32 vu32_rotate(vu32 v, int32_t bits);

/* The last `bytes` of `earlier`, then the first of `later`. `bytes` is a constant power of two
 * below VEC_BYTES. */
IK_INLINE vu8 vec_slide(vu8 earlier, vu8 later, int32_t bytes);

/* Shuffles are cheap within a segment of a vector, and dear across segments. Each `segment` and
 * `size` below must be a constant. */
enum { SEGMENT_BYTES = 16, SEGMENTS = VEC_BYTES / SEGMENT_BYTES };

/* At any alignment. Segment s comes from `step` * s bytes past `from`. */
IK_INLINE vu8 vec_load_segments(const void *from, int64_t step);
IK_INLINE void vec_store_segment(void *to, vu8 v, int32_t segment);

/* In each segment: a0 b0 a1 b1 ..., from its lower or its upper half. Lanes have 1 to 8 bytes. */
IK_INLINE vu8 vec_zip_lower(vu8 a, vu8 b, int32_t size);
IK_INLINE vu8 vec_zip_upper(vu8 a, vu8 b, int32_t size);

/* Byte i of each segment becomes byte order[i] of that segment. Each index is below 16. */
IK_INLINE vu8 vec_shuffle_segments(vu8 v, vu8 order);

/* The segments from last to first, each with its bytes in order. */
IK_INLINE vu8 vec_reverse_segments(vu8 v);

/* Segment s of v[i] changes places with segment i of v[s]. */
IK_INLINE void vec_transpose_segments(vu8 v[SEGMENTS]);

#include "primitives.h"

#define ANY(mask) vec_any((vu8)(mask))

IK_INLINE vi32 vf32_is_nan(vf32 x) { return x != x; }
IK_INLINE vi64 vf64_is_nan(vf64 x) { return x != x; }

IK_INLINE vf32 vf32_abs(vf32 x) { return (vf32)((vi32)x & INT32_MAX); }
IK_INLINE vf64 vf64_abs(vf64 x) { return (vf64)((vi64)x & INT64_MAX); }

#endif
