/* Kernels that move bits. */
#ifndef IK_CORE_KERNELS_LAYOUT_H
#define IK_CORE_KERNELS_LAYOUT_H

#include "core/kernels/install.h"
#include "core/strided.h"

/* Moves a matrix of elements of one size, whatever the dtypes say. The two do not overlap. */
typedef void ik_copy_kernel(int64_t rows, int64_t columns, const ik_strided *to,
                            const ik_strided *from);

typedef struct ik_layout_kernels {
    ik_copy_kernel *copy[IK_SIZE_SLOTS];

    /* Copies past the cache; NULL on an ISA that gains nothing by it. The thread must call `fence`
     * before another reads the bytes. */
    void (*copy_non_temporal)(char *to, const char *from, int64_t bytes);
    void (*fence)(void);
} ik_layout_kernels;

#endif
