#ifndef IK_CORE_KERNELS_LAYOUT_H
#define IK_CORE_KERNELS_LAYOUT_H

#include "core/dtype.h"
#include "core/kernels/install.h"

/* A rectangle of elements to move between buffers that do not overlap. Steps are in bytes. */
typedef struct ik_block {
    int64_t rows, columns;
    char *to;
    int64_t to_row_step, to_column_step;
    const char *from;
    int64_t from_row_step, from_column_step;
} ik_block;

typedef void ik_block_kernel(const ik_block *block);

typedef struct ik_layout_kernels {
    ik_block_kernel *copy_block[IK_SIZE_SLOTS];

    /* Copies past the cache; NULL on an ISA that gains nothing by it. The thread must call
     * `stream_fence` before another reads the bytes. */
    void (*stream)(char *to, const char *from, int64_t bytes);
    void (*stream_fence)(void);
} ik_layout_kernels;

#endif
