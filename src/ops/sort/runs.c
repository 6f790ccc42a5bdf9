#include "ops/sort/runs.h"

#include "drivers/transfer.h"
#include <string.h>

enum {
    MOST_RUNS = 4, /* a third round of merges would cost more than the radix sort */
    STRIDE = 512,  /* keys of a long run that a vector kernel checks at once */
    BURST = 32,    /* items that a merge takes between two looks ahead */
};

typedef struct run {
    int64_t start, end;
    bool falls, has_ties; /* the latter is known only if it falls */
} run;

/* The first key from i on that does not rise or stay, or else that does not fall. */
IK_INLINE int64_t follow(const ik_radix *radix, int64_t i, bool falling, int64_t size) {
    const char *keys = radix->home.keys;
    const int64_t n = radix->n, first = i;
    while (i < n && (ik_key_at(keys, size, i - 1) > ik_key_at(keys, size, i)) == falling) {
        for (i++; (i - first) % STRIDE == 0 && i + STRIDE <= n; i += STRIDE) {
            const ik_key_survey ahead = radix->kernels->survey(keys + (i - 1) * size, STRIDE + 1);
            if (!(falling ? ahead.falls : ahead.sorted))
                break;
        }
    }
    return i;
}

IK_INLINE run find_run_of_size(const ik_radix *radix, int64_t start, int64_t size) {
    const char *keys = radix->home.keys;
    int64_t i = follow(radix, start + 1, false, size);
    if (i == radix->n || ik_key_at(keys, size, start) < ik_key_at(keys, size, i - 1))
        return (run){start, i};
    for (bool has_ties = i > start + 1;; i++, has_ties = true) {
        i = follow(radix, i, true, size);
        if (i == radix->n || ik_key_at(keys, size, i - 1) < ik_key_at(keys, size, i))
            return (run){start, i, .falls = true, .has_ties = has_ties};
    }
}

/* Array `from`, read from `first` in a direction of 1 or -1, fills [start, end) of `to`. */
static void move_array(const ik_radix *radix, char *to, int64_t start, int64_t end,
                       const char *from, int64_t first, int64_t direction) {
    const int64_t size = radix->key_size;
    const ik_dtype word = ik_unsigned_of_size(size);
    if (to && start < end)
        ik_transfer(radix->ctx, 1, end - start, ik_matrix(to + start * size, word, 0, size),
                    ik_matrix(from + first * size, word, 0, direction * size));
}

static void move_to_spare(const ik_radix *radix, int64_t start, int64_t end, int64_t first,
                          int64_t direction) {
    move_array(radix, radix->spare.keys, start, end, radix->home.keys, first, direction);
    move_array(radix, radix->spare.positions, start, end, radix->home.positions, first, direction);
}

/* Equal keys that were reversed get their positions back in order. */
static void restore_ties(const ik_radix *radix, run r) {
    const void *keys = radix->spare.keys;
    const int64_t size = radix->key_size;
    for (int64_t start = r.start, end; start < r.end; start = end) {
        end = start + 1;
        while (end < r.end && ik_key_at(keys, size, end) == ik_key_at(keys, size, start))
            end++;
        if (end > start + 1)
            move_array(radix, radix->spare.positions, start, end, radix->home.positions,
                       r.end - (end - r.start), 1);
    }
}

static void move_rising(const ik_radix *radix, run r) {
    move_to_spare(radix, r.start, r.end, r.falls ? r.end - 1 : r.start, r.falls ? -1 : 1);
    if (r.has_ties && radix->home.positions)
        restore_ties(radix, r);
}

IK_INLINE void copy_items(ik_items to, int64_t at, ik_items from, int64_t first, int64_t n,
                          int64_t size) {
    memcpy((char *)to.keys + at * size, (char *)from.keys + first * size, n * size);
    if (to.positions)
        memcpy((char *)to.positions + at * size, (char *)from.positions + first * size, n * size);
}

/* The left run wins ties. Where one run leads for a whole burst, that moves as a block. */
IK_INLINE void merge_of_size(const ik_radix *radix, run left, run right, int64_t size) {
    const ik_items to = radix->spare, from = radix->home;
    int64_t i = left.start, j = right.start, at = i;
    while (i < left.end && j < right.end) {
        const int64_t n = ik_min(ik_min(left.end - i, right.end - j), BURST), end = at + n;
        if (ik_key_at(from.keys, size, i + n - 1) <= ik_key_at(from.keys, size, j)) {
            copy_items(to, at, from, i, n, size);
            i += n;
        } else if (ik_key_at(from.keys, size, j + n - 1) < ik_key_at(from.keys, size, i)) {
            copy_items(to, at, from, j, n, size);
            j += n;
        } else {
            for (; at < end; at++) {
                const bool is_right = ik_key_at(from.keys, size, j) < ik_key_at(from.keys, size, i);
                copy_items(to, at, from, i + ((j - i) & -(int64_t)is_right), 1, size);
                i += !is_right;
                j += is_right;
            }
        }
        at = end;
    }
    move_to_spare(radix, at, right.end, i < left.end ? i : j, 1);
}

static void exchange_arrays(ik_radix *radix) {
    const ik_items home = radix->home;
    radix->home = radix->spare;
    radix->spare = home;
}

IK_INLINE bool merge_runs_of_size(ik_radix *radix, int64_t size) {
    run runs[MOST_RUNS];
    int32_t count = 0;
    bool some_fall = false;
    for (int64_t start = 0; start < radix->n; start = runs[count++].end) {
        if (count == MOST_RUNS)
            return false;
        runs[count] = find_run_of_size(radix, start, size);
        some_fall |= runs[count].falls;
    }
    if (some_fall) {
        for (int32_t i = 0; i < count; i++)
            move_rising(radix, runs[i]);
        exchange_arrays(radix);
    }
    for (; count > 1; count = (count + 1) / 2) {
        for (int32_t i = 0; i < count; i += 2) {
            const run right = i + 1 < count ? runs[i + 1] : (run){radix->n, radix->n};
            merge_of_size(radix, runs[i], right, size);
            runs[i / 2] = (run){runs[i].start, right.end};
        }
        exchange_arrays(radix);
    }
    return true;
}

bool ik_merge_runs(ik_radix *radix) {
    return radix->key_size == 4 ? merge_runs_of_size(radix, 4) : merge_runs_of_size(radix, 8);
}
