/* How a product will be computed on a vector ISA. No choice made here changes a result. */
#ifndef IK_GEMM_PLAN_H
#define IK_GEMM_PLAN_H

#include "drivers/cut.h"
#include "drivers/parallel.h"
#include "gemm/gemm.h"

typedef enum ik_gemm_path {
    IK_PATH_TILES,      /* register tiles, over a part of b that stays in cache */
    IK_PATH_SWEEP,      /* few rows: b passes once, a few of its dense rows at a time */
    IK_PATH_TRANSPOSED, /* few rows: b passes once, along its dense columns */
    IK_PATH_DOTS,       /* many dot products, one in each lane */
    IK_PATH_LONG_DOT    /* a few dot products, with a block in each lane */
} ik_gemm_path;

/* A task's buffers: packed operands, sums that the output cannot hold, and a sweep's chains. */
enum { IK_BUFFER_A, IK_BUFFER_B, IK_BUFFER_SUMS, IK_BUFFER_CHAINS, IK_BUFFERS };

/* A call of the `dots` kernel takes so many blocks' worth of k: the lanes of the widest vector. */
enum { IK_DOT_GROUP = 16 };

/* The real sums of a long dot. With more, a register tile is about as quick. */
enum { IK_MOST_LONG_SUMS = 4 };

typedef struct ik_gemm_plan {
    const ik_context *ctx;
    const ik_gemm_kernels *kernels;
    const ik_microkernel *kernel;
    ik_gemm_path path;

    /* The product, perhaps transposed. Item steps lead along the innermost batch axis. */
    ik_addmm_args args;
    ik_gemm_source b;
    bool swapped;
    bool streams_a;      /* it is large and read once, where it lies, beside a narrow b */
    bool pads_columns;   /* a partial vector of b is multiplied as a whole one */
    ik_dtype dtype;      /* of the sums: ik_factor_dtype */
    int64_t size, parts; /* of one of those: its bytes, and 2 if it is complex, else 1 */
    ik_dtype b_dtype;    /* as the kernels read it */

    /* A tile is some items, rows and columns of the output. It is the unit of a task's work. */
    ik_cut items, rows, columns;
    int64_t tiles;
    int64_t kc, mc;      /* as in ik_microkernel, but for this product */
    int64_t panel_width; /* of a packed b */

    ik_workspace space;
    int64_t buffer_at[IK_BUFFERS]; /* -1 for one that is not needed */

    ik_loop outer; /* the other batch axes */
} ik_gemm_plan;

/* The output must not be empty. */
void ik_plan_gemm(ik_gemm_plan *plan, const ik_context *ctx, const ik_gemm *gemm);

/* The rest is for the paths. */
static inline char *ik_gemm_buffer(const ik_gemm_plan *plan, char *space, int32_t buffer) {
    return plan->buffer_at[buffer] < 0 ? NULL : space + plan->buffer_at[buffer];
}

static inline int64_t ik_padded_columns(const ik_gemm_plan *plan, int64_t columns) {
    return plan->pads_columns ? ik_round_up(columns, plan->kernel->lanes) : columns;
}

static inline int64_t ik_lanes_along(const ik_microkernel *kernel, int64_t k) {
    return (k + kernel->k_per_lane - 1) >> ik_size_slot(kernel->k_per_lane);
}

/* One product of the batch. */
typedef struct ik_gemm_item {
    ik_strided out, a, b, c;
    int64_t b_offset; /* for a producer, whose b has no data to move */
} ik_gemm_item;

/* At a position of the outer loop, and an item of the inner one. */
void ik_find_gemm_item(ik_gemm_item *found, const ik_gemm_plan *plan, int64_t position,
                       int64_t item);

ik_share_fn ik_compute_tiles; /* its job is the plan */
void ik_run_long_dots(const ik_gemm_plan *plan);

#endif
