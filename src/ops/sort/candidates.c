/* One pass finds the least key of each chunk of the row. The k chunks that come first by that key
 * hold the row's first k items, and the last one's key bounds them. Unlike a threshold that
 * tightens on the way, this leaves at most k chunks to look at again, in any order of the row. */
#include "ops/sort/candidates.h"

#include "drivers/parallel.h"
#include "drivers/transfer.h"
#include <math.h>
#include <string.h>

enum {
    LEAST_ELEMENTS_PER_RESULT = 16, /* with fewer, most chunks are read twice */
    CHUNK_COST = 8, /* ranking a chunk costs about as much as rereading so many elements */
    LONGEST_CHUNK = IK_TILE_BYTES / sizeof(int64_t)
};

typedef struct row {
    const ik_candidate_search *search;
    const ik_radix *radix;
    const char *x;
} row;

/* It balances the n / chunk keys to rank against the k * chunk elements to read again. */
int64_t ik_candidate_chunk(int64_t n, int64_t k) {
    if (n / k < LEAST_ELEMENTS_PER_RESULT)
        return 0;
    const double best = sqrt(CHUNK_COST * (double)n / (double)k);
    return ik_min(ik_floor_power_of_2((int64_t)best), LONGEST_CHUNK);
}

ik_status ik_prepare_search(ik_call *call, ik_candidate_search *search, ik_radix *radix) {
    const int64_t chunks = ik_ceil_div(search->n, search->chunk);
    radix->n = ik_max(chunks, radix->wanted * search->chunk);
    return ik_scratch(call, &search->least, chunks, radix->key_size);
}

/* Elements [first, first + n) where they lie if they are dense, or else in the tile. */
static const char *fetch(const row *r, int64_t first, int64_t n, char *tile) {
    const ik_strided x = ik_at(ik_matrix(r->x, r->search->dtype, 0, r->search->step), 0, first);
    return ik_fetch_run(r->radix->ctx, x, n, x.dtype, tile);
}

static void find_least_keys(void *job, ik_share share) {
    const row *r = job;
    const ik_candidate_search *search = r->search;
    _Alignas(IK_CACHE_LINE) char tile[IK_TILE_BYTES];
    const int64_t end = ik_min(share.end * search->chunk, search->n);
    const int64_t tile_length = IK_TILE_BYTES / ik_size_of(search->dtype);
    for (int64_t first = share.begin * search->chunk; first < end; first += tile_length) {
        const int64_t n = ik_min(tile_length, end - first);
        IK_KERNEL(r->radix->ctx, sort.least_keys[search->dtype])
        (search->least + first / search->chunk * r->radix->key_size, fetch(r, first, n, tile), n,
         search->chunk, search->descending);
    }
}

/* Adds to the radix's items those of a chunk's elements whose keys are at most `bound`. */
static bool take_from_chunk(const row *r, ik_radix *radix, int64_t chunk, int64_t bound) {
    const ik_candidate_search *search = r->search;
    _Alignas(IK_CACHE_LINE) char tile[IK_TILE_BYTES], keys[IK_TILE_BYTES];
    const int64_t first = chunk * search->chunk, n = ik_min(search->chunk, search->n - first);
    const int64_t offset = radix->n * radix->key_size;
    const ik_items to = {(char *)radix->home.keys + offset, (char *)radix->home.positions + offset};
    const bool lossy = IK_KERNEL(radix->ctx, sort.encode[search->dtype])(
        keys, fetch(r, first, n, tile), n, search->descending);
    radix->n += radix->kernels->filter(to, keys, n, first, bound);
    return lossy;
}

bool ik_find_candidates(const ik_candidate_search *search, ik_radix *radix, const char *x) {
    row r = {search, radix, x};
    const int64_t chunks = ik_ceil_div(search->n, search->chunk), key_size = radix->key_size;
    ik_parallel(radix->ctx, radix->tasks, chunks, find_least_keys, &r);

    memcpy(radix->home.keys, search->least, chunks * key_size);
    radix->kernels->ramp(radix->home.positions, chunks, 0, 1);
    radix->n = chunks;
    ik_radix_sort(radix);
    const int64_t bound = ik_key_at(radix->home.keys, key_size, radix->wanted - 1);
    const int64_t last_tied = ik_key_at(radix->home.positions, key_size, radix->wanted - 1);

    const int64_t count = radix->kernels->filter(radix->spare, search->least, chunks, 0, bound);
    bool lossy = false;
    radix->n = 0;
    for (int64_t i = 0; i < count; i++) {
        const int64_t chunk = ik_key_at(radix->spare.positions, key_size, i);
        if (chunk <= last_tied || ik_key_at(radix->spare.keys, key_size, i) < bound)
            lossy |= take_from_chunk(&r, radix, chunk, bound);
    }
    return lossy;
}
