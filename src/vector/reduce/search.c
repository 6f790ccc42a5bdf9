/* argmax and argmin. Elements are compared as keys: signed integers, of which the least is the
 * best, and which are equal exactly where the elements tie. */
#include "vector/reduce/ranking.h"

typedef number partial;
typedef vec vpartial;
#include "vector/reduce/fold.h"

typedef IK_JOIN(ik_i, NUMBER_BITS) key;
typedef IK_JOIN(ik_u, NUMBER_BITS) row_number;

/* Along a row, only the chunk that holds the best element is read twice. */
enum { CHUNK = 64 * LANES };

typedef struct keying {
    vu8 flip;
    vmask nan_key;
} keying;

IK_INLINE vmask worst_key(void) { return (vmask)(~(vbits){0} >> 1); }

IK_INLINE keying keying_for(ik_ranking ranking) {
    return (keying){flip_for(ranking), ranking.skip_nan ? worst_key() : ~worst_key()};
}

IK_INLINE vmask keys_of(keying k, vec v) {
    const vmask bits = (vmask)((vu8)v ^ k.flip);
#if IS_FLOAT
    const vmask negative = bits < 0, magnitude = bits & worst_key();
    return SELECT(TYPED(is_nan)(v), k.nan_key, (magnitude ^ negative) - negative);
#else
    return bits;
#endif
}

static key best_key(const element *x, int64_t n, ik_ranking ranking) {
    const keying k = keying_for(ranking);
#if IS_FLOAT
    if (ranking.skip_nan) {
        const folder numbers = {load, least_number, splat(__builtin_nanf("")), 4, k.flip};
        return keys_of(k, splat(fold_row(numbers, x, n)))[0];
    }
#endif
    return keys_of(k, splat(fold_row((folder){load, least, worst(), 4, k.flip}, x, n)))[0];
}

IK_INLINE int64_t first_lane(vmask mask) {
    const vu64 words = (vu64)mask;
    int64_t word = 0;
    while (words[word] == 0)
        word++;
    return (64 * word + __builtin_ctzll(words[word])) / NUMBER_BITS;
}

/* The key must be there. */
static int64_t locate(const element *x, int64_t n, key wanted, ik_ranking ranking) {
    const keying k = keying_for(ranking);
    int64_t i = 0;
    for (; i + LANES <= n; i += LANES) {
        const vmask match = keys_of(k, load(x + i, LANES)) == wanted;
        if (ANY(match))
            return i + first_lane(match);
    }
    return i + first_lane(keys_of(k, load(x + i, n - i)) == wanted);
}

static ik_found search_row(const element *x, int64_t n, ik_ranking ranking) {
    int64_t start = 0;
    key best = best_key(x, ik_min(CHUNK, n), ranking);
    for (int64_t i = CHUNK; i < n; i += CHUNK) {
        const key candidate = best_key(x + i, ik_min(CHUNK, n - i), ranking);
        start = candidate < best ? i : start;
        best = candidate < best ? candidate : best;
    }
    return (ik_found){start + locate(x + start, n - start, best, ranking), (uint64_t)best};
}

static void search_rows(const ik_fold *fold) {
    ik_found *found = fold->partials;
    for (int64_t j = 0; j < fold->outputs; j++) {
        const element *x = (const element *)(fold->x + j * fold->output_step);
        found[j] = search_row(x, fold->n, fold->ranking);
        found[j].index += fold->first;
    }
}

/* Rows [begin, end) of the n columns at x. */
IK_INLINE void search_strip(keying k, vmask *best, vbits *where, const element *x, int64_t step,
                            int64_t begin, int64_t end, int64_t n) {
    vmask least_keys = begin == 0 ? worst_key() : *best;
    vbits rows = begin == 0 ? (vbits){0} : *where, row = SPLAT(vbits, (row_number)begin);
    for (int64_t i = begin; i < end; i++, row += 1) {
        const vmask keys = keys_of(k, load((const element *)((const char *)x + i * step), n));
        const vmask better = keys < least_keys;
        least_keys = SELECT(better, keys, least_keys);
        rows = SELECT(better, row, rows);
    }
    *best = least_keys;
    *where = rows;
}

/* A few columns with no gaps between the rows would leave vectors partly empty. So `ways` of those
 * rows are searched as one wide row. */
static int64_t ways_of(const ik_fold *fold) {
    enum { WAYS = 16 };
    const bool is_dense = fold->step == fold->outputs * (int64_t)sizeof(element);
    return is_dense && fold->outputs < WAYS && fold->n % WAYS == 0 ? WAYS : 1;
}

/* One column's ways lie `stride` apart. */
IK_INLINE ik_found best_of_ways(const key *keys, const row_number *rows, int64_t ways,
                                int64_t stride) {
    /* NOLINTBEGIN(clang-analyzer-core.*): the strips have set them all */
    key best = keys[0];
    int64_t index = (int64_t)rows[0] * ways;
    for (int64_t way = 1; way < ways; way++) {
        const key candidate = keys[way * stride];
        const int64_t row = (int64_t)rows[way * stride] * ways + way;
        const bool wins = (candidate < best) | ((candidate == best) & (row < index));
        index = wins ? row : index;
        best = wins ? candidate : best;
    }
    /* NOLINTEND(clang-analyzer-core.*) */
    return (ik_found){index, (uint64_t)best};
}

static void search_columns(const ik_fold *shared) {
    const int64_t ways = ways_of(shared), columns = shared->outputs;
    ik_fold fold = *shared;
    fold.outputs *= ways;
    fold.step *= ways;
    fold.n /= ways;
    const keying k = keying_for(fold.ranking);
    const element *x = (const element *)fold.x;
    const int64_t whole = fold.outputs / LANES, rest = fold.outputs % LANES;
    vmask best[IK_MOST_OUTPUTS / LANES];
    vbits where[IK_MOST_OUTPUTS / LANES];
    int64_t begin = 0;
    do {
        const int64_t end = ik_min(begin + PASS_ROWS, fold.n);
        for (int64_t v = 0; v < whole; v++)
            search_strip(k, best + v, where + v, x + v * LANES, fold.step, begin, end, LANES);
        if (rest > 0)
            search_strip(k, best + whole, where + whole, x + whole * LANES, fold.step, begin, end,
                         rest);
        begin = end;
    } while (begin < fold.n);
    for (int64_t j = 0; j < columns; j++) {
        ik_found found =
            best_of_ways((const key *)best + j, (const row_number *)where + j, ways, columns);
        found.index += fold.first;
        ((ik_found *)fold.partials)[j] = found;
    }
}

static void merge_found(const ik_fold *fold) {
    ik_found *found = fold->partials;
    const ik_found *later = (const ik_found *)fold->x;
    for (int64_t j = 0; j < fold->outputs; j++)
        found[j] = *((int64_t)later[j].key < (int64_t)found[j].key ? &later[j] : &found[j]);
}

static void keep_indices(const ik_fold *shared) {
    const ik_fold fold = *shared;
    for (int64_t j = 0; j < fold.outputs; j++)
        ((int64_t *)fold.partials)[j] = ((const ik_found *)fold.partials)[j].index;
}

void INSTALL_KERNELS(ik_reduce_kernels *table) {
    table->fold[IK_FOLD_SEARCH][DTYPE] =
        (ik_reducer){search_rows, search_columns, merge_found, keep_indices};
    table->fold[IK_FOLD_SEARCH][TWIN_DTYPE] = table->fold[IK_FOLD_SEARCH][DTYPE];
}
