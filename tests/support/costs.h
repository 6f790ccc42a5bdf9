/* A context that counts what its calls cost, with no timing. */
#ifndef IK_TESTS_COSTS_H
#define IK_TESTS_COSTS_H

#include "cases/compare.h"
#include <stdlib.h>

typedef struct costs {
    int64_t bytes;         /* of scratch memory */
    int64_t rounds, tasks; /* none with one thread */
} costs;

static inline void *count_bytes(void *spent, size_t size, size_t alignment) {
    ((costs *)spent)->bytes += (int64_t)size;
    return aligned_alloc(alignment, size);
}

static inline void release_bytes(void *spent, void *memory, size_t size) {
    (void)spent, (void)size;
    free(memory);
}

static inline void count_round(void *spent, int32_t count, ik_task_fn *task, void *task_data) {
    ((costs *)spent)->rounds++;
    ((costs *)spent)->tasks += count;
    for (int32_t i = 0; i < count; i++)
        task(task_data, i);
}

/* The caller destroys it. */
static inline ik_context *counting_context(costs *spent, ik_level level, ik_engine engine,
                                           int32_t threads) {
    return ik_eager_context(level,
                            (ik_context_options){.engine = engine,
                                                 .threads = threads,
                                                 .parallel_for = threads > 1 ? count_round : NULL,
                                                 .parallel_for_data = spent,
                                                 .allocate = count_bytes,
                                                 .release = release_bytes,
                                                 .allocator_data = spent},
                            NULL);
}

#endif
