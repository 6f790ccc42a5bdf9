/* Loops for kernels that change the size of an element. A block is the elements that fill one
 * vector at the smaller size, and so up to eight vectors at the larger. */
#ifndef IK_VECTOR_CAST_BLOCK_H
#define IK_VECTOR_CAST_BLOCK_H

#include "core/kernels/run.h"
#include "vector/simd.h"
#include <string.h>

enum { BLOCK_VECTORS = 8 };

/* Every field but the vectors is a constant once the code is inlined. */
typedef struct block {
    vu8 v[BLOCK_VECTORS];
    int32_t count;   /* of vectors in use */
    int32_t to_size; /* of the kernel's output elements */
    const void *constants;
} block;

#define FOR_UNROLLED(j, count) \
    IK_UNROLL                  \
    for (int32_t j = 0; (j) < (count); (j)++)

IK_INLINE vu8 widen_lanes(vu8 v, int32_t size, bool is_signed) {
    if (size == 1)
        return is_signed ? (vu8)vi8_widen((vi8)v) : (vu8)vu8_widen(v);
    if (size == 2)
        return is_signed ? (vu8)vi16_widen((vi16)v) : (vu8)vu16_widen((vu16)v);
    return is_signed ? (vu8)vi32_widen((vi32)v) : (vu8)vu32_widen((vu32)v);
}

IK_INLINE vu8 pack_lanes(vu8 low, vu8 high, int32_t size) {
    if (size == 2)
        return vu16_pack((vu16)low, (vu16)high);
    return size == 4 ? (vu8)vu32_pack((vu32)low, (vu32)high)
                     : (vu8)vu64_pack((vu64)low, (vu64)high);
}

/* Gives each half of each vector a vector of its own, in the lower lanes. */
IK_INLINE void split_block(block *b) {
    FOR_UNROLLED(j, b->count) {
        const int32_t last = b->count - 1 - j;
        b->v[2 * last + 1] = vec_upper_half(b->v[last]);
        b->v[2 * last] = b->v[last];
    }
    b->count *= 2;
}

IK_INLINE void double_lanes(block *b, int32_t size, bool is_signed) {
    split_block(b);
    FOR_UNROLLED(j, b->count)
        b->v[j] = widen_lanes(b->v[j], size, is_signed);
}

IK_INLINE void halve_lanes(block *b, int32_t size) {
    b->count /= 2;
    FOR_UNROLLED(j, b->count)
        b->v[j] = pack_lanes(b->v[2 * j], b->v[2 * j + 1], size);
}

/* Extends integer lanes. It does nothing unless `to` is the larger size. */
IK_INLINE void widen_block(block *b, int32_t from, int32_t to, bool is_signed) {
    if (from <= 1 && to > 1)
        double_lanes(b, 1, is_signed);
    if (from <= 2 && to > 2)
        double_lanes(b, 2, is_signed);
    if (from <= 4 && to > 4)
        double_lanes(b, 4, is_signed);
}

/* Shortens lanes that already fit, as unsigned numbers. It does nothing unless `to` is smaller. */
IK_INLINE void pack_block(block *b, int32_t from, int32_t to) {
    if (from > 4 && to <= 4)
        halve_lanes(b, 8);
    if (from > 2 && to <= 2)
        halve_lanes(b, 4);
    if (from > 1 && to <= 1)
        halve_lanes(b, 2);
}

/* The same for any lanes, which lose their upper bytes. */
IK_INLINE void wrap_block(block *b, int32_t from, int32_t to) {
    if (from <= to)
        return;
    const uint64_t lane = UINT64_MAX >> (64 - 8 * from), kept = UINT64_MAX >> (64 - 8 * to);
    FOR_UNROLLED(j, b->count)
        b->v[j] = (vu8)((vu64)b->v[j] & UINT64_MAX / lane * kept);
    pack_block(b, from, to);
}

/* Clears the low `bits` of each lane, and sets the next one if any was set. */
IK_INLINE vu64 round_off_to_odd(vu64 x, int32_t bits) {
    const uint64_t dropped = ((uint64_t)1 << bits) - 1;
    return (x | ((x & dropped) + dropped)) & ~dropped;
}

typedef void block_fn(block *b);

IK_INLINE void convert_block(char *to, const char *from, int32_t from_size, int32_t to_size,
                             block_fn *convert, const void *constants) {
    const int32_t smaller = from_size < to_size ? from_size : to_size;
    block b;
    b.count = from_size / smaller;
    b.to_size = to_size;
    b.constants = constants;
    FOR_UNROLLED(j, from_size / smaller)
        b.v[j] = vec_load(from + j * VEC_BYTES, VEC_BYTES);
    convert(&b);
    FOR_UNROLLED(j, to_size / smaller)
        vec_store(to + j * VEC_BYTES, b.v[j], VEC_BYTES);
}

/* The tail is a whole block too, in a padded copy. */
IK_INLINE void for_each_block(const ik_run *run, int32_t from_size, int32_t to_size,
                              block_fn *convert, const void *constants) {
    const int64_t lanes = VEC_BYTES / ik_min(from_size, to_size);
    const char *from = run->in[0];
    char *to = run->out;
    int64_t n = run->n;
    for (; n >= lanes; n -= lanes, from += lanes * from_size, to += lanes * to_size)
        convert_block(to, from, from_size, to_size, convert, constants);
    if (n > 0) {
        char padded[BLOCK_VECTORS * VEC_BYTES];
        memset(padded, 0, lanes * from_size);
        memcpy(padded, from, n * from_size);
        convert_block(padded, padded, from_size, to_size, convert, constants);
        memcpy(to, padded, n * to_size);
    }
}

#endif
