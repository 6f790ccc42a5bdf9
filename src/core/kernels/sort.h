/* Sorting works on keys: signed integers of 32 bits, or of 64 for a 64-bit dtype, that compare as
 * their elements do. For a descending order every bit is inverted, so keys always ascend. */
#ifndef IK_CORE_KERNELS_SORT_H
#define IK_CORE_KERNELS_SORT_H

#include "core/dtype.h"
#include "core/kernels/install.h"

enum { IK_OP_SORT, IK_OP_ARGSORT, IK_OP_SORT_DESCENDING, IK_OP_ARGSORT_DESCENDING, IK_OP_TOP_K };

enum { IK_LEAF_ITEMS = 64 };

/* A float is a sign and a magnitude, and magnitudes above `largest` are NaNs, which share one key.
 * A bool fits the same pattern: it has no sign, and all bytes above 0 share one key. */
typedef struct ik_sign_magnitude {
    uint64_t sign, largest;
} ik_sign_magnitude;

static inline ik_sign_magnitude ik_sign_magnitude_of(ik_dtype dtype) {
    switch (dtype) {
    case IK_F8E4M3: return (ik_sign_magnitude){0x80, 0x7e};
    case IK_F8E5M2: return (ik_sign_magnitude){0x80, 0x7c};
    case IK_F16: return (ik_sign_magnitude){0x8000, 0x7c00};
    case IK_BF16: return (ik_sign_magnitude){0x8000, 0x7f80};
    case IK_F32: return (ik_sign_magnitude){0x80000000, 0x7f800000};
    case IK_F64: return (ik_sign_magnitude){0x8000000000000000, 0x7ff0000000000000};
    default: return (ik_sign_magnitude){0, 0};
    }
}

/* Two arrays of the keys' type. Positions break ties; they are NULL when only values are wanted. */
typedef struct ik_items {
    void *keys, *positions;
} ik_items;

/* At most IK_LEAF_ITEMS items to sort. `to` may be `from`. */
typedef struct ik_leaf {
    ik_items to, from;
    int64_t n;
} ik_leaf;

typedef struct ik_key_survey {
    int64_t least, greatest;
    bool sorted, falls; /* the latter strictly */
} ik_key_survey;

/* A key's bucket is (key - least) >> shift & mask. */
typedef struct ik_digit {
    int64_t least;
    int32_t shift, mask;
} ik_digit;

/* The kernels for one width of key. */
typedef struct ik_key_kernels {
    /* Sorts each column of a row-major matrix, whose width is a multiple of `lanes`. It first sets
     * each position to its row's number. */
    void (*sort_columns)(ik_items items, int64_t rows, int64_t columns);
    int32_t lanes, most_rows;

    void (*sort_leaves)(const ik_leaf *leaves, int32_t count);

    /* n is at least 1. */
    ik_key_survey (*survey)(const void *keys, int64_t n);

    /* Adds to each bucket's count. */
    void (*count)(int64_t *counts, const void *keys, int64_t n, ik_digit digit);

    /* Moves each item in turn to next[its bucket]++. It may prefetch a cache line beyond `to`. */
    void (*scatter)(ik_items to, int64_t *next, ik_items from, int64_t n, ik_digit digit);

    /* Copies the keys that are at most `bound`, in order, and returns how many. Key i has the
     * position first + i. It may write to n items of `to`. */
    int64_t (*filter)(ik_items to, const void *keys, int64_t n, int64_t first, int64_t bound);

    /* first, first + step, first + 2 * step, ... */
    void (*ramp)(void *to, int64_t n, int64_t first, int32_t step);

    /* Converts positions to integers of the other width. */
    void (*resize)(void *to, const void *positions, int64_t n);
} ik_key_kernels;

typedef struct ik_sort_kernels {
    /* True if decoding may not give back every element's bits, as with -0 and NaNs. */
    bool (*encode[IK_DTYPE_SLOTS])(void *keys, const void *elements, int64_t n, bool descending);
    void (*decode[IK_DTYPE_SLOTS])(void *elements, const void *keys, int64_t n, bool descending);

    /* The least key of each `chunk` elements. The last chunk may be shorter. */
    void (*least_keys[IK_DTYPE_SLOTS])(void *keys, const void *elements, int64_t n, int64_t chunk,
                                       bool descending);

    const ik_key_kernels *keys[IK_SIZE_SLOTS];
} ik_sort_kernels;

#endif
