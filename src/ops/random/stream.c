/* A stream of W words has ceil(W / 2) cipher blocks. Block i gives word i of the first half and of
 * the second, so a tile of blocks fills two stretches of the output, and no word is made twice. */
#include "ops/random/stream.h"

#include "core/kernels/table.h"
#include "drivers/copy.h"
#include "drivers/parallel.h"
#include "drivers/sequence.h"
#include <inttypes.h>
#include <string.h>

enum {
    WORD_BYTES = sizeof(uint32_t),
    TILE = 10 * IK_THREEFRY_GROUP, /* Threefry blocks, whose words stay in L1 */
    PADDED_TILE = TILE + IK_THREEFRY_GROUP,
    SHORT_STREAM = 64, /* up to this many blocks, the keys of a batch share vectors */
};

#define NS_PER_WORD 0.4

typedef struct draw_job {
    const ik_distribution *distribution;
    ik_encrypt_counters_kernel *encrypt_counters;
    ik_encrypt_each_kernel *encrypt_each;
    ik_sequence out, keys;
    int64_t elements, words, blocks; /* of one key */
} draw_job;

/* Makes elements [first, first + n) of the whole output from their words, which it overwrites. */
static void emit(const draw_job *job, int64_t first, int64_t n, void *words) {
    const ik_distribution *distribution = job->distribution;
    if (n <= 0)
        return;
    _Alignas(IK_CACHE_LINE) uint32_t spare[2 * TILE];
    void *direct = distribution->count > 0 ? ik_sequence_run(&job->out, first, n) : NULL;
    void *from = words;
    for (int32_t k = 0; k < distribution->count; k++) {
        const bool last = k + 1 == distribution->count;
        void *to = last && direct ? direct : from == words ? spare : words;
        distribution->passes[k].kernel(&(ik_run){n, to, {from}, distribution->passes[k].scaling});
        from = to;
    }
    if (!direct)
        ik_sequence_write(&job->out, first, n, from);
}

/* Emits the elements in words [first, first + n) of one key's stream. */
static void emit_words(const draw_job *job, int64_t key, int64_t first, int64_t n, void *words) {
    const int64_t bytes = job->distribution->stream_bytes;
    const int64_t begin = first * WORD_BYTES / bytes,
                  end = ik_min((first + n) * WORD_BYTES / bytes, job->elements);
    emit(job, key * job->elements + begin, end - begin, words);
}

/* An odd stream's last block has no word in the second half, and 0 for that counter. */
static uint32_t second_counter(const draw_job *job, int64_t block) {
    return job->blocks + block < job->words ? (uint32_t)(job->blocks + block) : 0;
}

static uint32_t word_at(const draw_job *job, const uint32_t key[2], int64_t position) {
    const int64_t block = position % job->blocks;
    uint32_t words[2][IK_THREEFRY_GROUP];
    job->encrypt_counters(key, (uint32_t)block, second_counter(job, block), 1, words[0], words[1]);
    return words[position / job->blocks][0];
}

static void draw_long_streams(void *data, ik_share share) {
    const draw_job *job = data;
    const int64_t tiles = ik_ceil_div(job->blocks, TILE);
    /* If a two-word element lies across the halves, it goes with the first. */
    const int64_t skew = job->distribution->stream_bytes > WORD_BYTES && job->blocks % 2;
    _Alignas(IK_CACHE_LINE) uint32_t halves[2][PADDED_TILE];
    uint32_t key[2];
    for (int64_t i = share.begin; i < share.end; i++) {
        const int64_t first = i % tiles * TILE;
        if (i == share.begin || first == 0)
            ik_sequence_read(&job->keys, 2 * (i / tiles), 2, key);
        int64_t n = ik_min(TILE, job->blocks - first);
        const int64_t pairs = ik_min(n + skew, job->words / 2 - first);
        job->encrypt_counters(key, (uint32_t)first, second_counter(job, first), pairs, halves[0],
                              halves[1]);
        if (first + n == job->blocks && (skew || job->words % 2)) {
            n += skew;
            halves[0][n - 1] = word_at(job, key, first + n - 1);
        }
        if (skew)
            memmove(halves[1], halves[1] + 1, (pairs - 1) * sizeof(uint32_t));
        emit_words(job, i / tiles, first, n, halves[0]);
        emit_words(job, i / tiles, job->blocks + first + skew, pairs - skew, halves[1]);
    }
}

static void draw_short_streams(void *data, ik_share share) {
    const draw_job *job = data;
    const int64_t blocks = job->blocks,
                  stream_bytes = job->elements * job->distribution->stream_bytes;
    _Alignas(IK_CACHE_LINE) uint32_t keys[2][TILE], halves[2][TILE], buffer[2 * TILE];
    for (int64_t first = share.begin; first < share.end; first += TILE / blocks) {
        const int64_t count = ik_min(TILE / blocks, share.end - first), n = count * blocks;
        ik_sequence_read(&job->keys, 2 * first, 2 * count, buffer);
        for (int64_t block = 0, lane = 0; block < blocks; block++) {
            const uint32_t counter = second_counter(job, block);
            for (int64_t k = 0; k < count; k++, lane++) {
                keys[0][lane] = buffer[2 * k];
                keys[1][lane] = buffer[2 * k + 1];
                halves[0][lane] = (uint32_t)block;
                halves[1][lane] = counter;
            }
        }
        for (int64_t lane = n; lane % IK_THREEFRY_GROUP; lane++)
            keys[0][lane] = keys[1][lane] = halves[0][lane] = halves[1][lane] = 0;
        job->encrypt_each(keys[0], keys[1], n, halves[0], halves[1]);
        /* Last to first, so that each stream overwrites the unused bytes of the one before it. */
        for (int64_t word = job->words - 1; word >= 0; word--) {
            const uint32_t *from = &halves[word / blocks][word % blocks * count];
            for (int64_t k = 0; k < count; k++)
                memcpy((char *)buffer + k * stream_bytes + WORD_BYTES * word, &from[k], WORD_BYTES);
        }
        emit(job, first * job->elements, count * job->elements, buffer);
    }
}

ik_status ik_draw(ik_call *call, const ik_distribution *distribution, const ik_view *out,
                  ik_view *keys) {
    const ik_context *ctx = call->ctx;
    if (out->count == 0)
        return IK_OK;
    draw_job job;
    job.distribution = distribution;
    const int64_t key_count = keys->count / 2;
    job.elements = out->count / key_count;
    const int64_t most_elements = ((int64_t)WORD_BYTES << 32) / distribution->stream_bytes;
    if (job.elements > most_elements)
        return IK_FAIL(call->name, IK_INVALID_SHAPE,
                       "out is %s, but one key's 2^32 words give at most %" PRId64
                       " elements of %s",
                       ik_shape_text(out).text, most_elements, ik_dtype_name(out->dtype));
    job.words = ik_ceil_div(job.elements * distribution->stream_bytes, WORD_BYTES);
    job.blocks = ik_ceil_div(job.words, 2);
    job.encrypt_counters = IK_KERNEL(ctx, random.encrypt_counters);
    job.encrypt_each = IK_KERNEL(ctx, random.encrypt_each);

    IK_TRY(ik_isolate(call, keys, out));
    ik_sequence_of(&job.keys, ctx, keys, IK_IN_ROW_MAJOR_ORDER);
    ik_sequence_of(&job.out, ctx, out, IK_IN_ROW_MAJOR_ORDER);
    const bool is_short = job.blocks <= SHORT_STREAM;
    const int64_t items = key_count * (is_short ? 1 : ik_ceil_div(job.blocks, TILE));
    const double total_ns = NS_PER_WORD * (double)job.words * (double)key_count +
                            distribution->cost * (double)out->count;
    ik_share_work(ctx, total_ns, items, is_short ? draw_short_streams : draw_long_streams, &job);
    return IK_OK;
}
