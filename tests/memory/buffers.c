/* Aligned allocation and the buffer pool. */
#include "support/harness.h"
#include <pthread.h>
#include <string.h>

/* Without this, AddressSanitizer aborts where malloc would return NULL. */
__attribute__((visibility("default"))) const char *__asan_default_options(void);
const char *__asan_default_options(void) { return "allocator_may_return_null=1"; }

static bool is_filled(const void *memory, size_t size, uint8_t byte) {
    for (size_t i = 0; i < size; i++)
        if (((const uint8_t *)memory)[i] != byte)
            return false;
    return true;
}

static ik_buffer_pool *make_pool(size_t max_idle_bytes) {
    ik_buffer_pool *pool;
    EXPECT_OK(ik_buffer_pool_create(&pool, max_idle_bytes));
    return pool;
}

static void *take(ik_buffer_pool *pool, size_t size, uint32_t flags) {
    void *memory;
    EXPECT_OK(pool ? ik_buffer_pool_acquire(pool, &memory, size, flags)
                   : ik_memory_allocate(&memory, size, flags));
    EXPECT(memory && (uintptr_t)memory % 64 == 0, "%p is not aligned", memory);
    return memory;
}

static ik_buffer_pool_stats stats_of(ik_buffer_pool *pool) {
    ik_buffer_pool_stats stats = {sizeof stats};
    EXPECT_OK(ik_buffer_pool_get_stats(pool, &stats));
    return stats;
}

START_TEST(memory_is_aligned_and_zeroed_even_when_reused) {
    ik_buffer_pool *pool = make_pool(SIZE_MAX);
    for (size_t size = 0; size < 1 << 20; size += 1 + size / 9)
        for (int32_t turn = 0; turn < 2; turn++) {
            void *plain = take(NULL, size, IK_MEMORY_ZEROED),
                 *pooled = take(pool, size, IK_MEMORY_ZEROED);
            EXPECT(is_filled(plain, size, 0) && is_filled(pooled, size, 0), "%zu bytes", size);
            const uint64_t bytes = stats_of(pool).used_bytes;
            EXPECT(bytes >= size && (bytes == 64 || bytes <= size + size / 4), "%zu bytes", size);
            ik_memory_free(memset(plain, 0xff, size));
            ik_buffer_pool_release(pool, memset(pooled, 0xff, size));
        }
    ck_assert_uint_gt(stats_of(pool).hits, stats_of(pool).misses);
    ik_buffer_pool_destroy(pool);
}
END_TEST

START_TEST(an_impossible_request_returns_a_status) {
    ik_buffer_pool *pool = make_pool(1000);
    void *memory = NULL;
    for (size_t size = SIZE_MAX; size > SIZE_MAX / 4; size /= 2) {
        EXPECT_ERROR(ik_memory_allocate(&memory, size, IK_MEMORY_ZEROED), IK_OUT_OF_MEMORY,
                     "cannot allocate");
        EXPECT_ERROR(ik_buffer_pool_acquire(pool, &memory, size, 0), IK_OUT_OF_MEMORY,
                     "cannot allocate");
    }
    ck_assert_ptr_null(memory);

    /* This one passes the pool's own check, so it gives up its idle buffers and tries again. */
    ik_buffer_pool_release(pool, take(pool, 100, 0));
    EXPECT_ERROR(ik_buffer_pool_acquire(pool, &memory, SIZE_MAX / 4, 0), IK_OUT_OF_MEMORY,
                 "4611686018427387903 bytes");
    ck_assert_uint_eq(stats_of(pool).idle_bytes + stats_of(pool).used_bytes, 0);
    ik_buffer_pool_destroy(pool);
}
END_TEST

START_TEST(invalid_and_null_arguments) {
    void *memory;
    EXPECT_ERROR(ik_memory_allocate(NULL, 1, 0), IK_INVALID_ARGUMENT, "out");
    EXPECT_ERROR(ik_memory_allocate(&memory, 1, 2), IK_INVALID_ARGUMENT, "flags");
    EXPECT_ERROR(ik_buffer_pool_create(NULL, 1), IK_INVALID_ARGUMENT, "out");
    EXPECT_ERROR(ik_buffer_pool_acquire(NULL, &memory, 1, 0), IK_INVALID_ARGUMENT, "pool");
    ik_memory_free(NULL);
    ik_buffer_pool_release(NULL, NULL);
    ik_buffer_pool_trim(NULL, 0);
    ik_buffer_pool_destroy(NULL);
}
END_TEST

START_TEST(the_cap_evicts_the_oldest_and_the_newest_is_reused) {
    ik_buffer_pool *pool = make_pool(4096);
    void *oldest = take(pool, 2048, 0), *middle = take(pool, 1024, 0), *newer = take(pool, 1024, 0);
    void *newest = take(pool, 512, 0), *too_large = take(pool, 8192, 0);
    ik_buffer_pool_release(pool, oldest);
    ik_buffer_pool_release(pool, middle);
    ik_buffer_pool_release(pool, newer);
    ik_buffer_pool_release(pool, too_large);
    ck_assert_uint_eq(stats_of(pool).idle_bytes, 4096);
    ik_buffer_pool_release(pool, newest);
    ck_assert_uint_eq(stats_of(pool).idle_bytes, 2560);
    ck_assert_ptr_eq(take(pool, 1000, 0), newer);
    ik_buffer_pool_trim(pool, 1024);
    const ik_buffer_pool_stats stats = stats_of(pool);
    ck_assert(stats.idle_bytes == 512 && stats.used_bytes == 1024 && stats.hits == 1 &&
              stats.misses == 5);
    ik_buffer_pool_release(pool, newer);
    ik_buffer_pool_destroy(pool);
}
END_TEST

enum { THREADS = 4, TURNS = 5000, HELD = 8, CAP = 5000 };

typedef struct worker {
    ik_buffer_pool *pool;
    uint8_t mark;
    bool ok;
} worker;

static void *churn(void *data) {
    worker *w = data;
    ik_rng rng = {w->mark};
    void *held[HELD] = {0};
    size_t sizes[HELD] = {0};
    for (int32_t turn = 0; turn < TURNS + HELD && w->ok; turn++) {
        const int32_t k = turn % HELD;
        ik_buffer_pool_stats stats = {sizeof stats};
        w->ok = is_filled(held[k], sizes[k], w->mark) &&
                ik_buffer_pool_get_stats(w->pool, &stats) == IK_OK && stats.idle_bytes <= CAP;
        ik_buffer_pool_release(w->pool, held[k]);
        sizes[k] = ik_rng_between(&rng, 0, 700);
        if (turn < TURNS && ik_buffer_pool_acquire(w->pool, &held[k], sizes[k], 0) == IK_OK)
            memset(held[k], w->mark, sizes[k]);
    }
    return NULL;
}

START_TEST(threads_never_share_a_buffer) {
    ik_buffer_pool *pool = make_pool(CAP);
    pthread_t threads[THREADS];
    worker workers[THREADS];
    for (int32_t i = 0; i < THREADS; i++) {
        workers[i] = (worker){pool, (uint8_t)(i + 1), true};
        ck_assert_int_eq(pthread_create(&threads[i], NULL, churn, &workers[i]), 0);
    }
    for (int32_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (int32_t i = 0; i < THREADS; i++)
        ck_assert(workers[i].ok);
    const ik_buffer_pool_stats stats = stats_of(pool);
    ck_assert_uint_eq(stats.used_bytes, 0);
    ck_assert_uint_eq(stats.hits + stats.misses, THREADS * TURNS);
    ik_buffer_pool_destroy(pool);
}
END_TEST

/* Widening in place needs a copy of the input. */
START_TEST(a_context_takes_its_scratch_from_the_pool) {
    ik_buffer_pool *pool = make_pool(1 << 20);
    ik_context_options options = {sizeof options};
    ik_context *ctx;
    EXPECT_OK(ik_buffer_pool_attach(pool, &options));
    EXPECT_OK(ik_context_create(&ctx, &options));
    for (int32_t turn = 0; turn < 3; turn++) {
        uint16_t x[2] = {0x0201};
        EXPECT_OK(ik_cast(ctx, IK_DENSE(x, IK_U16, 2), IK_DENSE(x, IK_U8, 2), 0));
        ck_assert(x[0] == 1 && x[1] == 2);
    }
    const ik_buffer_pool_stats stats = stats_of(pool);
    ck_assert(stats.misses == 1 && stats.hits == 2 && stats.used_bytes == 0);
    ik_context_destroy(ctx);
    ik_buffer_pool_destroy(pool);
}
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_test(tests, memory_is_aligned_and_zeroed_even_when_reused);
    tcase_add_test(tests, an_impossible_request_returns_a_status);
    tcase_add_test(tests, invalid_and_null_arguments);
    tcase_add_test(tests, the_cap_evicts_the_oldest_and_the_newest_is_reused);
    tcase_add_test(tests, threads_never_share_a_buffer);
    tcase_add_test(tests, a_context_takes_its_scratch_from_the_pool);
}
