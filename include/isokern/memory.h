/* Aligned memory, a pool that reuses it, and how much of it there is. All of it is optional, since
 * ops work on whatever memory the caller brings. Every function here is thread-safe. */
#ifndef ISOKERN_MEMORY_H
#define ISOKERN_MEMORY_H

#include <isokern/context.h>

#define IK_MEMORY_ALIGNMENT 64

enum { IK_MEMORY_ZEROED = 1 };

/* Memory aligned to IK_MEMORY_ALIGNMENT, or IK_OUT_OF_MEMORY. A size of 0 gives a pointer too. */
IK_API ik_status ik_memory_allocate(void **out, size_t size, uint32_t flags);

/* Takes only what ik_memory_allocate gave. NULL is ignored. */
IK_API void ik_memory_free(void *memory);

/* Keeps released buffers for later requests, which saves the page faults of fresh memory. */
typedef struct ik_buffer_pool ik_buffer_pool;

/* The pool keeps at most `max_idle_bytes` of released buffers, and frees the oldest to stay within
 * that. Buffers in use do not count. */
IK_API ik_status ik_buffer_pool_create(ik_buffer_pool **out, size_t max_idle_bytes);

/* Every buffer must have been released. NULL is ignored. */
IK_API void ik_buffer_pool_destroy(ik_buffer_pool *pool);

/* As ik_memory_allocate. */
IK_API ik_status ik_buffer_pool_acquire(ik_buffer_pool *pool, void **out, size_t size,
                                        uint32_t flags);

/* Gives a buffer back to the pool that it came from, on any thread. NULL memory is ignored. */
IK_API void ik_buffer_pool_release(ik_buffer_pool *pool, void *memory);

/* Frees the oldest idle buffers until at most `idle_bytes` remain. A NULL pool is ignored. */
IK_API void ik_buffer_pool_trim(ik_buffer_pool *pool, size_t idle_bytes);

/* Sets the allocator in `options`, so that a context made from them takes its scratch memory from
 * the pool. The pool must outlast the calls on that context. */
IK_API ik_status ik_buffer_pool_attach(ik_buffer_pool *pool, ik_context_options *options);

/* Bytes count whole buffers, which are up to a quarter larger than requested, and at least 64. */
typedef struct ik_buffer_pool_stats {
    size_t size; /* set it to sizeof(ik_buffer_pool_stats) first */
    uint64_t idle_bytes, used_bytes;
    uint64_t hits, misses; /* requests served by an idle buffer, and by a new one */
} ik_buffer_pool_stats;

IK_API ik_status ik_buffer_pool_get_stats(ik_buffer_pool *pool, ik_buffer_pool_stats *out);

/* The machine's memory, or less where a container (cgroup v1 or v2) sets a limit. */
typedef struct ik_memory_figures {
    size_t size; /* set it to sizeof(ik_memory_figures) first */
    uint64_t total_bytes;
    uint64_t available_bytes; /* without swapping; it includes file cache that can be dropped */
} ik_memory_figures;

/* Reads the figures afresh. IK_UNSUPPORTED if the system gives none. */
IK_API ik_status ik_memory_get_figures(ik_memory_figures *out);

typedef enum ik_fit {
    IK_FIT_COMFORTABLE = 1,
    IK_FIT_TIGHT = 2,    /* more than 85% of the total would then be in use */
    IK_FIT_WONT_FIT = 3, /* more than is available */
    IK_FIT_UNKNOWN = 4   /* the system gives no figures */
} ik_fit;

/* How a further allocation of `size` bytes would fare just now. It reserves nothing. */
IK_API ik_fit ik_memory_would_fit(uint64_t size);

#endif
