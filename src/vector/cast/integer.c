/* Integers to each other, and to and from f32 and f64. */
#include "core/kernels/cast.h"
#include "vector/cast/block.h"
#include "vector/typed.h"

enum { SIZE = sizeof(element) };

/* The type's range is [LEAST, LIMIT). Both are exact in f32. */
#define LIMIT (2.0 * (double)((uint64_t)1 << (ELEMENT_BITS - IS_SIGNED - 1)))
#define LEAST (IS_SIGNED ? -LIMIT : 0.0)

IK_INLINE void resize(block *b) {
    widen_block(b, SIZE, b->to_size, IS_SIGNED);
    wrap_block(b, SIZE, b->to_size);
}

static void to_8_bits(const ik_run *run) { for_each_block(run, SIZE, 1, resize, NULL); }
static void to_16_bits(const ik_run *run) { for_each_block(run, SIZE, 2, resize, NULL); }
static void to_32_bits(const ik_run *run) { for_each_block(run, SIZE, 4, resize, NULL); }
static void to_64_bits(const ik_run *run) { for_each_block(run, SIZE, 8, resize, NULL); }

IK_INLINE void clamp_block(block *b) {
    const vec *ends = b->constants;
    const vec x = (vec)b->v[0];
    b->v[0] = (vu8)SELECT(x < ends[0], ends[0], SELECT(x > ends[1], ends[1], x));
}

static void clamp(const ik_run *run) {
    const ik_dtype target = *(const ik_dtype *)run->params;
    const vec ends[] = {splat((element)ik_max(ik_least_integer(DTYPE), ik_least_integer(target))),
                        splat((element)(ik_most_integer(DTYPE) & ik_most_integer(target)))};
    for_each_block(run, SIZE, SIZE, clamp_block, ends);
}

IK_INLINE void to_f64_block(block *b) {
    if (SIZE == 8 || DTYPE == IK_U32) {
        widen_block(b, SIZE, 8, IS_SIGNED);
        FOR_UNROLLED(j, b->count) {
            b->v[j] = (vu8)(IS_SIGNED ? vi64_to_f64((vi64)b->v[j]) : vu64_to_f64((vu64)b->v[j]));
        }
    } else {
        widen_block(b, SIZE, 4, IS_SIGNED);
        split_block(b);
        FOR_UNROLLED(j, b->count)
            b->v[j] = (vu8)vi32_to_f64((vi32)b->v[j]);
    }
}

/* NaN becomes 0. In 64 bits the upper end is not a double, so this leaves lanes at LIMIT. */
IK_INLINE vf64 f64_in_range(vu8 bits) {
    const vf64 x = (vf64)((vi64)bits & ~vf64_is_nan((vf64)bits));
    return vf64_min(vf64_max(x, SPLAT(vf64, LEAST)), SPLAT(vf64, LIMIT - 1));
}

IK_INLINE vi64 f64_to_64_bits(vf64 x) {
    if (SIZE < 8)
        return vf64_to_i64(x);
    if (IS_SIGNED)
        return SELECT(x >= 0x1p63, SPLAT(vi64, INT64_MAX), vf64_to_i64(x));
    /* From 2^63 up, a u64 has the bits of the i64 that is 2^64 smaller. */
    return vf64_to_i64(SELECT(x >= 0x1p63, x - 0x1p64, x)) | (x >= 0x1p64);
}

IK_INLINE void from_f64_block(block *b) {
    if (SIZE == 8 || DTYPE == IK_U32) {
        FOR_UNROLLED(j, b->count)
            b->v[j] = (vu8)f64_to_64_bits(f64_in_range(b->v[j]));
        pack_block(b, 8, SIZE);
    } else {
        b->count /= 2;
        FOR_UNROLLED(j, b->count) {
            b->v[j] = (vu8)vf64_to_i32(f64_in_range(b->v[2 * j]), f64_in_range(b->v[2 * j + 1]));
        }
        wrap_block(b, 4, SIZE);
    }
}

static void to_f64(const ik_run *run) { for_each_block(run, SIZE, 8, to_f64_block, NULL); }
static void from_f64(const ik_run *run) { for_each_block(run, 8, SIZE, from_f64_block, NULL); }

#if ELEMENT_BITS < 64
IK_INLINE void to_f32_block(block *b) {
    widen_block(b, SIZE, 4, IS_SIGNED);
    FOR_UNROLLED(j, b->count) {
        b->v[j] = (vu8)(DTYPE == IK_U32 ? __builtin_convertvector((vu32)b->v[j], vf32)
                                        : __builtin_convertvector((vi32)b->v[j], vf32));
    }
}

IK_INLINE vi32 f32_to_32_bits(vf32 x) {
    x = vf32_max((vf32)((vi32)x & ~vf32_is_nan(x)), SPLAT(vf32, (float)LEAST));
    if (SIZE < 4)
        return vf32_to_i32(vf32_min(x, SPLAT(vf32, (float)(LIMIT - 1))));
    if (IS_SIGNED)
        return SELECT(x >= 0x1p31F, SPLAT(vi32, INT32_MAX), vf32_to_i32(x));
    /* From 2^31 up, a u32 has the bits of the i32 that is 2^32 smaller. */
    return vf32_to_i32(SELECT(x >= 0x1p31F, x - 0x1p32F, x)) | (x >= 0x1p32F);
}

IK_INLINE void from_f32_block(block *b) {
    FOR_UNROLLED(j, b->count)
        b->v[j] = (vu8)f32_to_32_bits((vf32)b->v[j]);
    wrap_block(b, 4, SIZE);
}

static void to_f32(const ik_run *run) { for_each_block(run, SIZE, 4, to_f32_block, NULL); }
static void from_f32(const ik_run *run) { for_each_block(run, 4, SIZE, from_f32_block, NULL); }
#else
/* Any integer fits a double without its low 11 bits. Those below 2^52 in size keep them. */
IK_INLINE void to_odd_f64_block(block *b) {
    const vu64 x = (vu64)b->v[0];
    const vi64 fits = (x + ((uint64_t)IS_SIGNED << 52)) >> 53 == 0;
    b->v[0] = (vu8)SELECT(fits, x, round_off_to_odd(x, 11));
    to_f64_block(b);
}

static void to_odd_f64(const ik_run *run) { for_each_block(run, 8, 8, to_odd_f64_block, NULL); }
#endif

void INSTALL_KERNELS(ik_cast_kernels *table) {
    ik_run_kernel **to = table->convert[DTYPE];
    to[IK_U8] = to[IK_I8] = to_8_bits;
    to[IK_U16] = to[IK_I16] = to_16_bits;
    to[IK_U32] = to[IK_I32] = to_32_bits;
    to[IK_U64] = to[IK_I64] = to_64_bits;
    to[IK_F64] = to_f64;
    table->convert[IK_F64][DTYPE] = from_f64;
    table->clamp[DTYPE] = clamp;
#if ELEMENT_BITS < 64
    to[IK_F32] = to_f32;
    table->convert[IK_F32][DTYPE] = from_f32;
#else
    table->round_to_odd[DTYPE] = to_odd_f64;
#endif
}
