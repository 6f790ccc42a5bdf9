/* Each pass spreads a span's own range of keys over its buckets, so bits that the keys share cost
 * nothing. Items move between `home` and `spare` until their span is sorted or fits a leaf. */
#include "ops/sort/radix.h"

#include "drivers/parallel.h"
#include <string.h>

enum {
    LEAST_DIGIT_BITS = 4, /* bounds the depth, and so the tables of counts */
    MOST_DIGIT_BITS = 11, /* more buckets would not each keep a line in cache */
    BUCKET_BITS = 4, /* a pass aims at buckets of under 2^4 items, which pack well into leaves */
    /* Keys that differ in two bytes at most take a pass for each, and need no leaves. Fewer items
       do not repay a byte's buckets, and more are better split first, to stay in cache. */
    BYTE_BITS = 8,
    LEAST_BY_BYTES = 128,
    MOST_BY_BYTES = 1 << 15,
    CROWDED_ITEMS = 1 << 13, /* from here on, half as many buckets leave more of L1 to the items */
    MOST_DEPTH = 64 / LEAST_DIGIT_BITS,
    LEAF_BATCH = 16,           /* the lanes of the widest vector */
    PASS_NS = 2,               /* for an item */
    LARGE_BUCKETS_PER_TASK = 4 /* a larger bucket would unbalance the tasks */
};

typedef struct span {
    int64_t start, n;
    int32_t depth; /* the passes so far; after an odd number the items are in `spare` */
} span;

typedef struct pass {
    const ik_radix *radix;
    span whole;
    int32_t owner, tasks; /* it uses the tables of tasks [owner, owner + tasks) */
    ik_digit digit;
    int64_t buckets;
    const int64_t *ends; /* of the buckets, from the span's start */
} pass;

/* What one task carries from span to span: leaves wait until they can fill a vector's lanes. */
typedef struct worker {
    const ik_radix *radix;
    int32_t task, leaf_count;
    ik_leaf leaves[LEAF_BATCH];
} worker;

/* The first digit of floats is mostly their exponent, and fills so few buckets that it gets one
 * more bit. */
static int32_t digit_bits(const ik_radix *radix, span s) {
    const int32_t bits = ik_bit_length(s.n) - BUCKET_BITS - (s.n >= CROWDED_ITEMS);
    return (int32_t)ik_max(LEAST_DIGIT_BITS, ik_min(bits, MOST_DIGIT_BITS)) +
           (radix->of_floats && s.depth == 0);
}

static int32_t table_bits(const ik_radix *radix) {
    return (int32_t)ik_max(digit_bits(radix, (span){.n = radix->n}), BYTE_BITS);
}

static int64_t *table_of(const ik_radix *radix, int32_t task, int32_t depth) {
    return radix->tables + (((int64_t)task * MOST_DEPTH + depth) << table_bits(radix));
}

static ik_items items_at(const ik_radix *radix, int32_t depth, int64_t start) {
    const ik_items items = depth % 2 ? radix->spare : radix->home;
    const int64_t offset = start * radix->key_size;
    return (ik_items){(char *)items.keys + offset,
                      items.positions ? (char *)items.positions + offset : NULL};
}

static void survey_share(void *job, ik_share share) {
    const pass *p = job;
    const ik_items items = items_at(p->radix, p->whole.depth, p->whole.start + share.begin);
    p->radix->surveys[p->owner + share.task] =
        p->radix->kernels->survey(items.keys, ik_min(share.end + 1, p->whole.n) - share.begin);
}

static void bring_share_home(void *job, ik_share share) {
    const pass *p = job;
    const ik_items to = items_at(p->radix, 0, p->whole.start + share.begin);
    const ik_items from = items_at(p->radix, 1, p->whole.start + share.begin);
    memcpy(to.keys, from.keys, (share.end - share.begin) * p->radix->key_size);
    if (to.positions)
        memcpy(to.positions, from.positions, (share.end - share.begin) * p->radix->key_size);
}

static void count_share(void *job, ik_share share) {
    const pass *p = job;
    int64_t *counts = table_of(p->radix, p->owner + share.task, p->whole.depth);
    memset(counts, 0, p->buckets * sizeof *counts);
    p->radix->kernels->count(counts,
                             items_at(p->radix, p->whole.depth, p->whole.start + share.begin).keys,
                             share.end - share.begin, p->digit);
}

static void scatter_share(void *job, ik_share share) {
    const pass *p = job;
    p->radix->kernels->scatter(items_at(p->radix, p->whole.depth + 1, p->whole.start),
                               table_of(p->radix, p->owner + share.task, p->whole.depth),
                               items_at(p->radix, p->whole.depth, p->whole.start + share.begin),
                               share.end - share.begin, p->digit);
}

/* With a bucket for each key and no positions, the counts alone give the sorted keys. */
static void fill_share(void *job, ik_share share) {
    const pass *p = job;
    const int64_t *starts = table_of(p->radix, p->owner, p->whole.depth);
    for (int64_t b = 0; b < p->buckets; b++) {
        const int64_t from = ik_max(starts[b], share.begin);
        const int64_t to = b + 1 < p->buckets ? ik_min(starts[b + 1], share.end) : share.end;
        if (from < to)
            p->radix->kernels->ramp(items_at(p->radix, 0, p->whole.start + from).keys, to - from,
                                    p->digit.least + b, 0);
    }
}

static void share_out(pass *p, ik_share_fn *run) {
    ik_parallel(p->radix->ctx, p->tasks, p->whole.n, run, p);
}

static ik_key_survey survey(pass *p) {
    share_out(p, survey_share);
    const ik_key_survey *shares = p->radix->surveys + p->owner;
    ik_key_survey all = shares[0];
    for (int32_t task = 1; task < p->tasks; task++)
        all = (ik_key_survey){ik_min(all.least, shares[task].least),
                              ik_max(all.greatest, shares[task].greatest),
                              .sorted = all.sorted && shares[task].sorted};
    return all;
}

/* Within a bucket, earlier tasks get earlier places: that keeps the pass stable. */
static void turn_counts_into_places(const pass *p) {
    int64_t *counts = table_of(p->radix, p->owner, p->whole.depth), place = 0;
    const int64_t task_stride = (int64_t)MOST_DEPTH << table_bits(p->radix);
    const int64_t buckets = p->buckets, tasks = p->tasks;
    for (int64_t b = 0; b < buckets; b++) {
        for (int64_t task = 0; task < tasks; task++) {
            const int64_t count = counts[task * task_stride + b];
            counts[task * task_stride + b] = place;
            place += count;
        }
    }
}

/* Finds where each bucket of a digit starts, and has `move` put the keys there. */
static void distribute(pass *p, ik_key_survey keys, int32_t shift, int32_t bits,
                       ik_share_fn *move) {
    const uint64_t range = (uint64_t)keys.greatest - (uint64_t)keys.least;
    p->digit = (ik_digit){keys.least, shift, .mask = (1 << bits) - 1};
    p->buckets = ik_min((int64_t)(range >> shift), p->digit.mask) + 1;
    share_out(p, count_share);
    turn_counts_into_places(p);
    share_out(p, move);
}

/* Splits the span into buckets. False if, instead, it is now sorted and at home. */
static bool partition(pass *p) {
    const ik_key_survey keys = survey(p);
    const int64_t n = p->whole.n;
    const int32_t bits = (int32_t)ik_bit_length((uint64_t)keys.greatest - (uint64_t)keys.least);
    const int32_t digit = digit_bits(p->radix, p->whole);
    const bool is_one_digit = bits <= digit;
    const bool by_bytes = bits <= 2 * BYTE_BITS && n >= LEAST_BY_BYTES && n <= MOST_BY_BYTES;
    if (!keys.sorted && is_one_digit && !p->radix->home.positions) {
        distribute(p, keys, 0, bits, fill_share);
        return false;
    }
    if (!keys.sorted && !is_one_digit && !by_bytes) {
        distribute(p, keys, bits - digit, digit, scatter_share);
        p->ends = table_of(p->radix, p->owner + p->tasks - 1, p->whole.depth);
        return true;
    }
    const int32_t width = is_one_digit ? bits : BYTE_BITS; /* the lowest digit goes first */
    for (int32_t shift = 0; !keys.sorted && shift < bits; shift += width, p->whole.depth++)
        distribute(p, keys, shift, width, scatter_share);
    if (p->whole.depth % 2)
        share_out(p, bring_share_home);
    return false;
}

/* Buckets [first, end) as one span. */
static span span_of(const pass *p, int64_t first, int64_t end) {
    const int64_t start = first ? p->ends[first - 1] : 0;
    return (span){p->whole.start + start, p->ends[end - 1] - start, p->whole.depth + 1};
}

static bool is_wanted(const pass *p, int64_t bucket) {
    return span_of(p, bucket, bucket + 1).start < p->radix->wanted;
}

/* A bucket that would unbalance the tasks is sorted by all of them together. */
static bool needs_team(const pass *p, span s) {
    return p->tasks > 1 &&
           s.n > ik_max(p->radix->n / (LARGE_BUCKETS_PER_TASK * p->tasks), IK_LEAF_ITEMS) &&
           ik_task_count(p->radix->ctx, p->tasks, (double)s.n * PASS_NS) > 1;
}

static void flush_leaves(worker *w) {
    w->radix->kernels->sort_leaves(w->leaves, w->leaf_count);
    w->leaf_count = 0;
}

static void sort_buckets(worker *w, const pass *p, int64_t first, int64_t end);

static void sort_alone(worker *w, span s) {
    pass p = {w->radix, s, w->task, 1};
    if (s.n > IK_LEAF_ITEMS) {
        if (partition(&p))
            sort_buckets(w, &p, 0, p.buckets);
    } else if (s.n > 0) {
        w->leaves[w->leaf_count++] =
            (ik_leaf){items_at(w->radix, 0, s.start), items_at(w->radix, s.depth, s.start), s.n};
        if (w->leaf_count == LEAF_BATCH)
            flush_leaves(w);
    }
}

/* Neighbouring buckets share a leaf while they fit. */
static void sort_buckets(worker *w, const pass *p, int64_t first, int64_t end) {
    for (int64_t next; first < end && is_wanted(p, first); first = next) {
        next = first + 1;
        while (next < end && is_wanted(p, next) && span_of(p, first, next + 1).n <= IK_LEAF_ITEMS)
            next++;
        const span s = span_of(p, first, next);
        if (!needs_team(p, s))
            sort_alone(w, s);
    }
}

/* A task takes the buckets that end in its share of the items. */
static void sort_share(void *job, ik_share share) {
    const pass *p = job;
    int64_t first = 0;
    while (p->ends[first] <= share.begin)
        first++;
    int64_t last = first;
    while (last < p->buckets && p->ends[last] <= share.end)
        last++;
    worker w = {p->radix, share.task};
    sort_buckets(&w, p, first, last);
    flush_leaves(&w);
}

static void sort_as_team(const ik_radix *radix, span s) {
    pass p = {radix, s, 0, (int32_t)ik_min(radix->tasks, s.n)};
    if (!partition(&p))
        return;
    share_out(&p, sort_share);
    for (int64_t b = 0; p.tasks > 1 && b < p.buckets && is_wanted(&p, b); b++)
        if (needs_team(&p, span_of(&p, b, b + 1)))
            sort_as_team(radix, span_of(&p, b, b + 1));
}

void ik_radix_sort(const ik_radix *radix) { sort_as_team(radix, (span){0, radix->n, 0}); }

ik_status ik_radix_prepare(ik_call *call, ik_radix *radix, bool positioned) {
    const int64_t arrays = positioned ? 2 : 1;
    char *memory; /* with spare items, since a scatter prefetches a line past its last */
    IK_TRY(ik_scratch(call, &memory, radix->n + IK_CACHE_LINE, 2 * arrays * radix->key_size));
    const int64_t bytes = radix->n * radix->key_size;
    char *spare = memory + arrays * bytes;
    radix->home = (ik_items){memory, positioned ? memory + bytes : NULL};
    radix->spare = (ik_items){spare, positioned ? spare + bytes : NULL};
    IK_TRY(ik_scratch(call, &radix->tables, (int64_t)radix->tasks * MOST_DEPTH << table_bits(radix),
                      sizeof(int64_t)));
    return ik_scratch(call, &radix->surveys, radix->tasks, sizeof(ik_key_survey));
}
