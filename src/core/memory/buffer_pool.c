/* Sizes are rounded up to four classes per power of two. An idle buffer is in two lists: its
 * class's, from which the newest is reused while it may still be in the cache, and the pool's, from
 * which the oldest is freed. The lock is never held while memory is allocated, cleared or freed. */
#include "core/memory/allocate.h"
#include "core/options.h"
#include "core/view.h"
#include "platform/lock.h"
#include <stdlib.h>
#include <string.h>

enum { CLASSES_PER_DOUBLING = 4, CLASSES = 64 * CLASSES_PER_DOUBLING, LEAST_BYTES = 64 };

typedef enum list_kind { OF_CLASS, OF_POOL, LIST_KINDS } list_kind;

/* It lies just before the memory that it describes. */
typedef struct buffer {
    _Alignas(IK_MEMORY_ALIGNMENT) size_t bytes;
    struct buffer *newer[LIST_KINDS], *older[LIST_KINDS];
} buffer;

typedef struct list {
    buffer *newest, *oldest;
} list;

struct ik_buffer_pool {
    ik_lock lock;
    size_t max_idle_bytes;
    ik_buffer_pool_stats stats;
    list idle, classes[CLASSES];
};

/* log2 of the distance between the classes around a size. */
static int32_t class_shift(size_t bytes) { return 61 - __builtin_clzll(bytes); }

static size_t round_to_class(size_t size) {
    if (size <= LEAST_BYTES)
        return LEAST_BYTES;
    return (((size - 1) >> class_shift(size)) + 1) << class_shift(size);
}

static list *class_of(ik_buffer_pool *pool, size_t bytes) {
    const int32_t shift = class_shift(bytes);
    return &pool->classes[shift * CLASSES_PER_DOUBLING + (bytes >> shift) % CLASSES_PER_DOUBLING];
}

static void push(list *l, list_kind kind, buffer *b) {
    b->newer[kind] = NULL;
    b->older[kind] = l->newest;
    *(l->newest ? &l->newest->newer[kind] : &l->oldest) = b;
    l->newest = b;
}

static void detach(list *l, list_kind kind, const buffer *b) {
    *(b->newer[kind] ? &b->newer[kind]->older[kind] : &l->newest) = b->older[kind];
    *(b->older[kind] ? &b->older[kind]->newer[kind] : &l->oldest) = b->newer[kind];
}

static void remove_idle(ik_buffer_pool *pool, const buffer *b) {
    detach(class_of(pool, b->bytes), OF_CLASS, b);
    detach(&pool->idle, OF_POOL, b);
    pool->stats.idle_bytes -= b->bytes;
}

static void trim_and_unlock(ik_buffer_pool *pool, size_t idle_bytes) {
    list evicted = {0};
    while (pool->stats.idle_bytes > idle_bytes) {
        buffer *b = pool->idle.oldest;
        remove_idle(pool, b);
        push(&evicted, OF_POOL, b);
    }
    ik_lock_release(&pool->lock);
    for (buffer *b = evicted.newest, *next; b; b = next) {
        next = b->older[OF_POOL];
        ik_memory_free(b);
    }
}

static buffer *reuse(ik_buffer_pool *pool, size_t bytes) {
    ik_lock_take(&pool->lock);
    buffer *b = class_of(pool, bytes)->newest;
    if (b) {
        remove_idle(pool, b);
        pool->stats.used_bytes += bytes;
        pool->stats.hits++;
    }
    ik_lock_release(&pool->lock);
    return b;
}

static buffer *make_buffer(ik_buffer_pool *pool, size_t bytes, bool zeroed) {
    buffer *b = ik_try_allocate(sizeof *b + bytes, zeroed);
    if (!b) {
        ik_buffer_pool_trim(pool, 0);
        b = ik_try_allocate(sizeof *b + bytes, zeroed);
    }
    if (b) {
        b->bytes = bytes;
        ik_lock_take(&pool->lock);
        pool->stats.used_bytes += bytes;
        pool->stats.misses++;
        ik_lock_release(&pool->lock);
    }
    return b;
}

static void *acquire(ik_buffer_pool *pool, size_t size, bool zeroed) {
    if (size > IK_LARGEST_ALLOCATION)
        return NULL;
    const size_t bytes = round_to_class(size);
    buffer *b = reuse(pool, bytes);
    if (b && zeroed)
        memset(b + 1, 0, size);
    if (!b)
        b = make_buffer(pool, bytes, zeroed);
    return b ? b + 1 : NULL;
}

ik_status ik_buffer_pool_create(ik_buffer_pool **out, size_t max_idle_bytes) {
    IK_TRY(ik_check_pointer(__func__, out, "out"));
    ik_buffer_pool *pool = malloc(sizeof *pool);
    if (!pool)
        return IK_FAIL(__func__, IK_OUT_OF_MEMORY, "cannot allocate a pool");
    *pool = (ik_buffer_pool){.max_idle_bytes = max_idle_bytes};
    pool->lock = (ik_lock)IK_UNLOCKED;
    *out = pool;
    return IK_OK;
}

void ik_buffer_pool_destroy(ik_buffer_pool *pool) {
    if (!pool)
        return;
    ik_buffer_pool_trim(pool, 0);
    free(pool);
}

ik_status ik_buffer_pool_acquire(ik_buffer_pool *pool, void **out, size_t size, uint32_t flags) {
    IK_TRY(ik_check_pointer(__func__, pool, "pool"));
    IK_TRY(ik_check_request(__func__, out, flags));
    return ik_answer_request(__func__, out, acquire(pool, size, flags & IK_MEMORY_ZEROED), size);
}

void ik_buffer_pool_release(ik_buffer_pool *pool, void *memory) {
    if (!memory)
        return;
    buffer *b = (buffer *)memory - 1;
    const bool keep = b->bytes <= pool->max_idle_bytes;
    ik_lock_take(&pool->lock);
    pool->stats.used_bytes -= b->bytes;
    if (keep) {
        push(class_of(pool, b->bytes), OF_CLASS, b);
        push(&pool->idle, OF_POOL, b);
        pool->stats.idle_bytes += b->bytes;
    }
    trim_and_unlock(pool, pool->max_idle_bytes);
    if (!keep)
        ik_memory_free(b);
}

void ik_buffer_pool_trim(ik_buffer_pool *pool, size_t idle_bytes) {
    if (!pool)
        return;
    ik_lock_take(&pool->lock);
    trim_and_unlock(pool, idle_bytes);
}

static void *allocate_scratch(void *pool, size_t size, size_t alignment) {
    return alignment <= IK_MEMORY_ALIGNMENT ? acquire(pool, size, false) : NULL;
}

static void release_scratch(void *pool, void *memory, size_t size) {
    (void)size;
    ik_buffer_pool_release(pool, memory);
}

ik_status ik_buffer_pool_attach(ik_buffer_pool *pool, ik_context_options *options) {
    IK_TRY(ik_check_pointer(__func__, pool, "pool"));
    IK_TRY(ik_check_pointer(__func__, options, "options"));
    options->allocate = allocate_scratch;
    options->release = release_scratch;
    options->allocator_data = pool;
    return IK_OK;
}

ik_status ik_buffer_pool_get_stats(ik_buffer_pool *pool, ik_buffer_pool_stats *out) {
    IK_TRY(ik_check_pointer(__func__, pool, "pool"));
    ik_lock_take(&pool->lock);
    const ik_buffer_pool_stats stats = pool->stats;
    ik_lock_release(&pool->lock);
    return ik_write_options(__func__, out, &stats, sizeof stats,
                            IK_SIZE_THROUGH(ik_buffer_pool_stats, misses));
}
