#ifndef IK_CORE_KERNELS_INDEXING_H
#define IK_CORE_KERNELS_INDEXING_H

#include "core/kernels/install.h"
#include "core/strided.h"
#include <isokern/indexing.h>

/* An *index* is what the caller gives. A *position* is what the flags make of it: an int64_t in
 * [0, extent), or IK_SKIPPED. */
enum { IK_SKIPPED = -1 };

/* A rectangle of items, to take in row-major order. Each has a slot in the table: its own place in
 * that matrix, moved by its position times `position_step`. */
typedef struct ik_indexed_tile {
    int64_t rows, columns;
    ik_strided items, positions, table;
    int64_t extent, position_step; /* of the table's indexed axis */
    bool non_temporal;             /* a gather may write past the cache, if it then fences */
} ik_indexed_tile;

typedef void ik_indexed_kernel(const ik_indexed_tile *tile);

/* False if an index has no position. */
typedef bool ik_resolve_kernel(int64_t *positions, const void *indices, int64_t n, int64_t extent,
                               uint32_t flags);

/* For indices of one dtype. The extent is at least 1. */
typedef struct ik_index_kernels {
    /* Whether each of n indices is in [0, extent) and no sentinel, and so is its own position. */
    bool (*are_positions)(const void *indices, int64_t n, int64_t extent);
    ik_resolve_kernel *resolve;
} ik_index_kernels;

typedef struct ik_indexing_kernels {
    ik_index_kernels index[IK_DTYPE_SLOTS];
    ik_indexed_kernel *gather[IK_SIZE_SLOTS], *scatter[IK_SIZE_SLOTS];
    ik_indexed_kernel *add[IK_DTYPE_SLOTS]; /* none for signed integers or narrow floats */
} ik_indexing_kernels;

#endif
