/* Putting keys in order: insertion for a few, and the steps of a radix pass for many. */
#include "core/kernels/element.h"
#include "core/kernels/sort.h"

/* Sorts items first, first + stride, ... Equal keys come in the order of their positions, so an
 * insertion that keeps their order need not compare those. */
static void insertion_sort(ik_items to, ik_items from, int64_t first, int64_t stride, int64_t n) {
    element *keys = to.keys, *positions = to.positions;
    for (int64_t i = first; i < first + n * stride; i += stride) {
        const element key = ((const element *)from.keys)[i];
        const element position = positions ? ((const element *)from.positions)[i] : 0;
        int64_t j = i;
        for (; j > first && keys[j - stride] > key; j -= stride) {
            keys[j] = keys[j - stride];
            if (positions)
                positions[j] = positions[j - stride];
        }
        keys[j] = key;
        if (positions)
            positions[j] = position;
    }
}

static void sort_columns(ik_items items, int64_t rows, int64_t columns) {
    element *positions = items.positions;
    for (int64_t column = 0; column < columns; column++) {
        for (int64_t row = 0; positions && row < rows; row++)
            positions[row * columns + column] = (element)row;
        insertion_sort(items, items, column, columns, rows);
    }
}

static void sort_leaves(const ik_leaf *leaves, int32_t count) {
    for (int32_t i = 0; i < count; i++)
        insertion_sort(leaves[i].to, leaves[i].from, 0, 1, leaves[i].n);
}

static ik_key_survey survey(const void *from, int64_t n) {
    const element *keys = from;
    ik_key_survey found = {keys[0], keys[0], true, true};
    for (int64_t i = 1; i < n; i++) {
        found.least = ik_min(found.least, keys[i]);
        found.greatest = ik_max(found.greatest, keys[i]);
        found.sorted &= keys[i - 1] <= keys[i];
        found.falls &= keys[i - 1] > keys[i];
    }
    return found;
}

static uint64_t bucket_of(int64_t key, ik_digit digit) {
    return ((uint64_t)key - (uint64_t)digit.least) >> digit.shift & (uint64_t)digit.mask;
}

static void count(int64_t *counts, const void *from, int64_t n, ik_digit digit) {
    const element *keys = from;
    for (int64_t i = 0; i < n; i++)
        counts[bucket_of(keys[i], digit)]++;
}

static void scatter(ik_items to, int64_t *next, ik_items from, int64_t n, ik_digit digit) {
    const element *keys = from.keys, *positions = from.positions;
    for (int64_t i = 0; i < n; i++) {
        const int64_t place = next[bucket_of(keys[i], digit)]++;
        ((element *)to.keys)[place] = keys[i];
        if (positions)
            ((element *)to.positions)[place] = positions[i];
    }
}

static int64_t filter(ik_items to, const void *from, int64_t n, int64_t first, int64_t bound) {
    const element *keys = from;
    int64_t kept = 0;
    for (int64_t i = 0; i < n; i++) {
        if (keys[i] <= bound) {
            ((element *)to.keys)[kept] = keys[i];
            ((element *)to.positions)[kept++] = (element)(first + i);
        }
    }
    return kept;
}

static void ramp(void *to, int64_t n, int64_t first, int32_t step) {
    for (int64_t i = 0; i < n; i++)
        ((element *)to)[i] = (element)(first + i * step);
}

static void resize(void *to, const void *from, int64_t n) {
    const element *positions = from;
    for (int64_t i = 0; i < n; i++) {
        if (ELEMENT_BITS == 32)
            ((int64_t *)to)[i] = positions[i];
        else
            ((int32_t *)to)[i] = (int32_t)positions[i];
    }
}

void INSTALL_KERNELS(ik_sort_kernels *table) {
    static const ik_key_kernels kernels = {sort_columns, .lanes = 1, .most_rows = IK_LEAF_ITEMS,
                                           sort_leaves,  survey,     count,
                                           scatter,      filter,     ramp,
                                           resize};
    table->keys[ik_size_slot(sizeof(element))] = &kernels;
}
