/* The greatest or least element, and where it first occurs. */
#include "scalar/reduce/fold.h"

static void extreme_block(const ik_fold *fold) {
    number *best = fold->partials;
    for (int64_t j = 0; j < fold->outputs; j++) {
        best[j] = number_at(fold, j, 0);
        for (int64_t i = 1; i < fold->n; i++)
            best[j] = extreme(best[j], number_at(fold, j, i), fold->ranking);
    }
}

static void merge_extremes(const ik_fold *fold) {
    number *best = fold->partials;
    for (int64_t j = 0; j < fold->outputs; j++)
        best[j] = extreme(best[j], ((const number *)fold->x)[j], fold->ranking);
}

#if IS_FLOAT
static void finish_extremes(const ik_fold *fold) {
    number *best = fold->partials;
    for (int64_t j = 0; j < fold->outputs; j++)
        best[j] = canonical(best[j]);
}
#else
#define finish_extremes NULL
#endif

/* A key holds the element's bits. */
static number value_of(ik_found found) {
    number value;
    memcpy(&value, &found.key, sizeof value);
    return value;
}

static void search_block(const ik_fold *fold) {
    ik_found *found = fold->partials;
    for (int64_t j = 0; j < fold->outputs; j++) {
        int64_t where = 0;
        number best = number_at(fold, j, 0);
        for (int64_t i = 1; i < fold->n; i++) {
            const number x = number_at(fold, j, i);
            if (beats(x, best, fold->ranking)) {
                best = x;
                where = i;
            }
        }
        found[j] = (ik_found){fold->first + where, 0};
        memcpy(&found[j].key, &best, sizeof best);
    }
}

static void merge_found(const ik_fold *fold) {
    ik_found *found = fold->partials;
    const ik_found *later = (const ik_found *)fold->x;
    for (int64_t j = 0; j < fold->outputs; j++)
        if (beats(value_of(later[j]), value_of(found[j]), fold->ranking))
            found[j] = later[j];
}

static void keep_indices(const ik_fold *fold) {
    const ik_found *found = fold->partials;
    int64_t *indices = fold->partials;
    for (int64_t j = 0; j < fold->outputs; j++)
        indices[j] = found[j].index;
}

void INSTALL_KERNELS(ik_reduce_kernels *table) {
    table->fold[IK_FOLD_EXTREME][DTYPE] =
        (ik_reducer){extreme_block, extreme_block, merge_extremes, finish_extremes};
    table->fold[IK_FOLD_SEARCH][DTYPE] =
        (ik_reducer){search_block, search_block, merge_found, keep_indices};
}
