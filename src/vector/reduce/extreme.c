/* The greatest or least element. */
#include "vector/reduce/ranking.h"

typedef number partial;
typedef vec vpartial;
#include "vector/reduce/fold.h"

IK_INLINE folder ranked(ik_ranking ranking) {
    return (folder){load, least, worst(), 4, flip_for(ranking)};
}

#if IS_FLOAT
IK_INLINE folder ranked_numbers(ik_ranking ranking) {
    return (folder){load, least_number, splat(__builtin_nanf("")), 4, flip_for(ranking)};
}

IK_INLINE bool skips_nan(const ik_fold *fold) { return fold->ranking.skip_nan; }
#else
IK_INLINE folder ranked_numbers(ik_ranking ranking) { return ranked(ranking); }
IK_INLINE bool skips_nan(const ik_fold *fold) { return (void)fold, false; }
#endif

static void extreme_rows(const ik_fold *fold) {
    if (skips_nan(fold))
        fold_rows(ranked_numbers(fold->ranking), fold);
    else
        fold_rows(ranked(fold->ranking), fold);
}

static void extreme_in_order(const ik_fold *fold, bool resume) {
    if (skips_nan(fold))
        fold_in_order(ranked_numbers(fold->ranking), fold, resume);
    else
        fold_in_order(ranked(fold->ranking), fold, resume);
}

static void merge_extremes(const ik_fold *fold) {
    if (skips_nan(fold))
        fold_merge(ranked_numbers(fold->ranking), fold);
    else
        fold_merge(ranked(fold->ranking), fold);
}

static void extreme_columns(const ik_fold *fold) {
    fold_in_any_order(fold, extreme_in_order, merge_extremes);
}

#if IS_FLOAT
static void finish_extremes(const ik_fold *fold) {
    number *best = fold->partials;
    const int64_t outputs = fold->outputs;
    int64_t j = 0;
    for (; j + WIDTH <= outputs; j += WIDTH)
        store_partials(best + j, TYPED(canonical)(load_partials(best + j, WIDTH)), WIDTH);
    if (j < outputs)
        store_partials(best + j, TYPED(canonical)(load_partials(best + j, outputs - j)),
                       outputs - j);
}
#else
#define finish_extremes NULL
#endif

void INSTALL_KERNELS(ik_reduce_kernels *table) {
    table->fold[IK_FOLD_EXTREME][DTYPE] =
        (ik_reducer){extreme_rows, extreme_columns, merge_extremes, finish_extremes};
    table->fold[IK_FOLD_EXTREME][TWIN_DTYPE] = table->fold[IK_FOLD_EXTREME][DTYPE];
}
