/* Putting keys in order. Each lane sorts a sequence of its own, so the sorting network needs no
 * shuffles, takes any length, and is the same at every vector width. */
#include "core/kernels/sort.h"
#include "vector/transpose.h"
#include "vector/typed.h"
#include <string.h>

enum { BUCKET_BLOCK = 256 };

#if ELEMENT_BITS == 32
static const element greatest_key = INT32_MAX;
IK_INLINE vec lesser(vec a, vec b) { return vi32_min(a, b); }
IK_INLINE vec greater(vec a, vec b) { return vi32_max(a, b); }
#else
static const element greatest_key = INT64_MAX;
IK_INLINE vec lesser(vec a, vec b) { return SELECT(a > b, b, a); }
IK_INLINE vec greater(vec a, vec b) { return SELECT(a > b, a, b); }
#endif

/* Puts the vectors at offsets i and j in order, lane by lane. */
IK_INLINE void exchange(element *keys, element *positions, int64_t i, int64_t j) {
    const vec a = load(keys + i, LANES), b = load(keys + j, LANES);
    if (!positions) {
        store(keys + i, lesser(a, b), LANES);
        store(keys + j, greater(a, b), LANES);
        return;
    }
    const vec p = load(positions + i, LANES), q = load(positions + j, LANES);
    const vmask swap = (a > b) | ((a == b) & (p > q));
    const vec key_change = (a ^ b) & swap, position_change = (p ^ q) & swap;
    store(keys + i, a ^ key_change, LANES);
    store(keys + j, b ^ key_change, LANES);
    store(positions + i, p ^ position_change, LANES);
    store(positions + j, q ^ position_change, LANES);
}

/* Batcher's merge exchange (Knuth, The Art of Computer Programming, algorithm 5.2.2M). Each round
 * compares rows i and i + d for every i whose bit p equals r. */
IK_INLINE void merge_exchange(element *keys, element *positions, int64_t rows, int64_t columns) {
    int64_t top = 1;
    while (2 * top < rows)
        top *= 2;
    for (int64_t p = top; p > 0; p /= 2) {
        for (int64_t q = 2 * top, r = 0, d = p; q > p; q /= 2, r = p, d = q - p) {
            /* The t-th such i, from t alone: stepping from i to i would be a chain of latencies. */
            for (int64_t t = 0, i = r; i < rows - d; t++, i = t + (t & -p) + r)
                for (int64_t c = 0; c < columns; c += LANES)
                    exchange(keys, positions, i * columns + c, (i + d) * columns + c);
        }
    }
}

static void run_network(element *keys, element *positions, int64_t rows, int64_t columns) {
    if (positions && columns == LANES)
        merge_exchange(keys, positions, rows, LANES);
    else if (positions)
        merge_exchange(keys, positions, rows, columns);
    else if (columns == LANES)
        merge_exchange(keys, NULL, rows, LANES);
    else
        merge_exchange(keys, NULL, rows, columns);
}

static void sort_columns(ik_items items, int64_t rows, int64_t columns) {
    element *positions = items.positions;
    for (int64_t row = 0; positions && row < rows; row++)
        for (int64_t c = 0; c < columns; c += LANES)
            store(positions + row * columns + c, splat((element)row), LANES);
    run_network(items.keys, positions, rows, columns);
}

enum {
    LEAF_BYTES = IK_LEAF_ITEMS * sizeof(element),
    SEGMENT_LANES = SEGMENT_BYTES / sizeof(element)
};

/* One array of each leaf becomes a column. Shorter leaves are padded with items that sort last. */
static void gather_leaves(vu8 *columns, int64_t rows, const ik_leaf *leaves, int64_t count,
                          bool positions) {
    element padded[LANES][IK_LEAF_ITEMS];
    for (int64_t lane = 0; lane < LANES; lane++) {
        const int64_t n = lane < count ? leaves[lane].n : 0;
        const ik_items from = leaves[lane < count ? lane : 0].from;
        IK_UNROLL
        for (int64_t i = 0; i < IK_LEAF_ITEMS; i += LANES)
            store(padded[lane] + i, splat(greatest_key), LANES);
        memcpy(padded[lane], positions ? from.positions : from.keys, n * sizeof(element));
    }
    for (int64_t row = 0; row < rows; row += SEGMENT_LANES)
        load_transposed(columns + row, padded[0] + row, LEAF_BYTES, sizeof(element));
}

static void return_leaves(vu8 *columns, int64_t rows, const ik_leaf *leaves, int64_t count,
                          bool positions) {
    element padded[LANES][IK_LEAF_ITEMS];
    for (int64_t row = 0; row < rows; row += SEGMENT_LANES)
        store_transposed(padded[0] + row, LEAF_BYTES, columns + row, sizeof(element));
    for (int64_t lane = 0; lane < count; lane++)
        memcpy(positions ? leaves[lane].to.positions : leaves[lane].to.keys, padded[lane],
               leaves[lane].n * sizeof(element));
}

static void sort_side_by_side(const ik_leaf *leaves, int64_t count) {
    vu8 arrays[2][IK_LEAF_ITEMS]; /* keys and positions */
    const bool positioned = leaves[0].from.positions;
    int64_t rows = 0;
    for (int64_t lane = 0; lane < count; lane++)
        rows = ik_max(rows, leaves[lane].n);
    for (int32_t k = 0; k <= positioned; k++)
        gather_leaves(arrays[k], rows, leaves, count, k);
    run_network((element *)arrays[0], positioned ? (element *)arrays[1] : NULL, rows, LANES);
    for (int32_t k = 0; k <= positioned; k++)
        return_leaves(arrays[k], rows, leaves, count, k);
}

static void sort_leaves(const ik_leaf *leaves, int32_t count) {
    for (int32_t i = 0; i < count; i += LANES)
        sort_side_by_side(leaves + i, ik_min(LANES, count - i));
}

static ik_key_survey survey(const void *from, int64_t n) {
    const element *keys = from;
    vec least = splat(keys[0]), greatest = least;
    vmask descends = {0}, always_descends = ~descends;
    for (int64_t i = 1; i < n; i += LANES) {
        vec before, after;
        vmask present = ~(vmask){0};
        if (i + LANES <= n) {
            before = load(keys + i - 1, LANES);
            after = load(keys + i, LANES);
        } else {
            present = LANE_NUMBERS(vec) < (element)(n - i);
            before = SELECT(present, load(keys + i - 1, n - i), least);
            after = SELECT(present, load(keys + i, n - i), least);
        }
        descends |= before > after;
        always_descends &= (before > after) | ~present;
        least = lesser(least, after);
        greatest = greater(greatest, after);
    }
    ik_key_survey found = {least[0], greatest[0], !ANY(descends), !ANY(~always_descends)};
    for (int32_t lane = 1; lane < LANES; lane++) {
        found.least = ik_min(found.least, least[lane]);
        found.greatest = ik_max(found.greatest, greatest[lane]);
    }
    return found;
}

/* Buckets are found by vectors. Only the updates, which may collide, go one at a time. */
IK_INLINE void find_buckets(element buckets[BUCKET_BLOCK], const element *keys, int64_t n,
                            ik_digit digit) {
    const vbits least = (vbits)splat((element)digit.least);
    for (int64_t i = 0; i < n; i += LANES) {
        const vec v = i + LANES <= n ? load(keys + i, LANES) : load(keys + i, n - i);
        store(buckets + i, (vec)(((vbits)v - least) >> digit.shift) & digit.mask, LANES);
    }
}

static void count(int64_t *counts, const void *keys, int64_t n, ik_digit digit) {
    element buckets[BUCKET_BLOCK];
    for (int64_t start = 0; start < n; start += BUCKET_BLOCK) {
        const int64_t block = ik_min(BUCKET_BLOCK, n - start);
        find_buckets(buckets, (const element *)keys + start, block, digit);
        IK_UNROLL_BY(4)
        for (int64_t i = 0; i < block; i++)
            counts[buckets[i]]++;
    }
}

/* There are too many streams for the hardware's prefetcher, so each asks for its next line. */
IK_INLINE void put(element *to, element item) {
    __builtin_prefetch((char *)to + IK_CACHE_LINE, 1);
    *to = item;
}

IK_INLINE void scatter_items(ik_items to, int64_t *next, ik_items from, int64_t n, ik_digit digit,
                             bool positioned) {
    const element *keys = from.keys, *positions = from.positions;
    element buckets[BUCKET_BLOCK];
    for (int64_t start = 0; start < n; start += BUCKET_BLOCK) {
        const int64_t block = ik_min(BUCKET_BLOCK, n - start);
        find_buckets(buckets, keys + start, block, digit);
        IK_UNROLL_BY(4)
        for (int64_t i = 0; i < block; i++) {
            const int64_t place = next[buckets[i]]++;
            put((element *)to.keys + place, keys[start + i]);
            if (positioned)
                put((element *)to.positions + place, positions[start + i]);
        }
    }
}

static void scatter(ik_items to, int64_t *next, ik_items from, int64_t n, ik_digit digit) {
    if (from.positions)
        scatter_items(to, next, from, n, digit, true);
    else
        scatter_items(to, next, from, n, digit, false);
}

/* Most vectors hold nothing to keep. In the others, no branch depends on a key. */
static int64_t filter(ik_items to, const void *from, int64_t n, int64_t first, int64_t bound) {
    const element *keys = from;
    element *kept_keys = to.keys, *positions = to.positions;
    int64_t kept = 0;
    for (int64_t i = 0; i < n; i += LANES) {
        if (i + LANES <= n && !ANY(load(keys + i, LANES) <= (element)bound))
            continue;
        for (int64_t j = i; j < ik_min(i + LANES, n); j++) {
            const element key = keys[j];
            kept_keys[kept] = key;
            positions[kept] = (element)(first + j);
            kept += key <= bound;
        }
    }
    return kept;
}

static void ramp(void *to, int64_t n, int64_t first, int32_t step) {
    vbits values = (vbits)splat((element)first) + (vbits)(LANE_NUMBERS(vec) * step);
    for (int64_t i = 0; i < n; i += LANES, values += (vbits)splat(LANES * step))
        store((element *)to + i, (vec)values, ik_min(LANES, n - i));
}

IK_INLINE void resize_some(void *to, const void *from, int64_t i, int64_t n) {
    const vu8 v = vec_load((const element *)from + i, n * (int64_t)sizeof(element));
    if (ELEMENT_BITS == 32)
        vec_store((int64_t *)to + i, (vu8)vu32_widen((vu32)v), n * 8);
    else
        vec_store((int32_t *)to + i, (vu8)vu64_pack((vu64)v, (vu64)v), n * 4);
}

static void resize(void *to, const void *from, int64_t n) {
    int64_t i = 0;
    for (; i + LANES64 <= n; i += LANES64)
        resize_some(to, from, i, LANES64);
    if (i < n)
        resize_some(to, from, i, n - i);
}

void INSTALL_KERNELS(ik_sort_kernels *table) {
    /* A network's work per key grows as log^2 of the rows and falls with the lanes. */
    static const ik_key_kernels kernels = {sort_columns, .lanes = LANES, .most_rows = 64 * LANES,
                                           sort_leaves,  survey,         count,
                                           scatter,      filter,         ramp,
                                           resize};
    table->keys[ik_size_slot(sizeof(element))] = &kernels;
}
