/* Turns indices of one integer type into positions. */
#include "core/kernels/element.h"
#include "core/kernels/indexing.h"
#include "vector/simd.h"

typedef IK_JOIN(ik_u, ELEMENT_BITS) bits;
typedef IK_JOIN(vu, ELEMENT_BITS) vbits;

enum { SIZE = sizeof(element) };

static const uint64_t sentinel = UINT64_MAX >> (64 - ELEMENT_BITS + IS_SIGNED);

/* Read as unsigned, a negative index lies above the sentinel. */
static bool are_positions(const void *indices, int64_t n, int64_t extent) {
    const vbits end =
        SPLAT(vbits, (bits)((uint64_t)extent < sentinel ? (uint64_t)extent : sentinel));
    const char *from = indices;
    const int64_t bytes = n * SIZE;
    vbits outside = {0};
    int64_t at = 0;
    for (; at + 2 * VEC_BYTES <= bytes; at += 2 * VEC_BYTES)
        outside |= (vbits)(((vbits)vec_load(from + at, VEC_BYTES) >= end) |
                           ((vbits)vec_load(from + at + VEC_BYTES, VEC_BYTES) >= end));
    for (; at < bytes; at += VEC_BYTES)
        outside |= (vbits)((vbits)vec_load(from + at, ik_min(bytes - at, VEC_BYTES)) >= end);
    return !ANY(outside);
}

IK_INLINE vi64 load_wide(const element *from, int64_t n) {
    vu8 v = vec_load(from, n * SIZE);
    if (SIZE <= 1)
        v = IS_SIGNED ? (vu8)vi8_widen((vi8)v) : (vu8)vu8_widen(v);
    if (SIZE <= 2)
        v = IS_SIGNED ? (vu8)vi16_widen((vi16)v) : (vu8)vu16_widen((vu16)v);
    if (SIZE <= 4)
        v = IS_SIGNED ? (vu8)vi32_widen((vi32)v) : (vu8)vu32_widen((vu32)v);
    return (vi64)v;
}

/* Returns the lanes that fall outside the axis. Padding lanes are 0, which is inside. */
IK_INLINE vi64 resolve_lanes(int64_t *positions, const element *indices, int64_t n, int64_t extent,
                             uint32_t flags) {
    const vi64 index = load_wide(indices, n), last = SPLAT(vi64, extent - 1);
    const vi64 skipped =
        flags & IK_INDEX_SKIP_SENTINEL ? (vi64)((vu64)index == sentinel) : (vi64){0};
    vi64 position = index;
    if (IS_SIGNED && flags & IK_INDEX_WRAP_NEGATIVES)
        position += (position < 0) & extent;
    if (IS_SIGNED && flags & IK_INDEX_CLAMP)
        position &= ~(position < 0);
    const vi64 outside = (vi64)((vu64)position > (vu64)last);
    vec_store(positions, (vu8)(SELECT(outside, last, position) | skipped),
              n * (int64_t)sizeof(int64_t));
    return outside & ~skipped;
}

static bool resolve(int64_t *positions, const void *indices, int64_t n, int64_t extent,
                    uint32_t flags) {
    const element *from = indices;
    vi64 outside = {0};
    int64_t i = 0;
    for (; i + LANES64 <= n; i += LANES64)
        outside |= resolve_lanes(positions + i, from + i, LANES64, extent, flags);
    if (i < n)
        outside |= resolve_lanes(positions + i, from + i, n - i, extent, flags);
    return flags & IK_INDEX_CLAMP || !ANY(outside);
}

void INSTALL_KERNELS(ik_indexing_kernels *table) {
    table->index[DTYPE] = (ik_index_kernels){are_positions, resolve};
}
