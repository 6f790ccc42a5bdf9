/* How gemm/gemm.h will compute a product. No choice made here changes a result. */
#ifndef IK_GEMM_PLAN_H
#define IK_GEMM_PLAN_H

#include "drivers/cast_route.h"
#include "gemm/gemm.h"

typedef enum ik_gemm_path {
    IK_PATH_TILES,      /* register tiles, over a block of b that stays in cache */
    IK_PATH_SWEEP,      /* few rows: b passes once, a few of its dense rows at a time */
    IK_PATH_TRANSPOSED, /* few rows: b passes once, along its dense columns */
    IK_PATH_DOTS,       /* many dot products, one in each lane */
    IK_PATH_LONG_DOT    /* one dot product, a block of it in each lane */
} ik_gemm_path;

/* An extent, cut evenly into `count` blocks that start at multiples of `unit`. */
typedef struct ik_cut {
    int64_t extent, unit, count;
    int64_t largest;
} ik_cut;

static inline int64_t ik_cut_start(const ik_cut *cut, int64_t block) {
    if (block == 0 || block == cut->count)
        return block ? cut->extent : 0;
    const int64_t units = ik_ceil_div(cut->extent, cut->unit);
    return (units / cut->count * block + ik_min(block, units % cut->count)) * cut->unit;
}

/* A task's buffers. One of 0 bytes is not needed: that operand is used where it lies. */
enum { IK_BUFFER_A, IK_BUFFER_B, IK_BUFFER_SUMS, IK_BUFFER_CHAINS, IK_BUFFER_FINISH, IK_BUFFERS };

typedef struct ik_gemm_plan {
    const ik_context *ctx;
    const ik_gemm *gemm;
    const ik_gemm_kernels *kernels;
    ik_gemm_path path;

    /* The product, perhaps transposed. Item steps lead along the innermost batch axis. */
    ik_addmm_args args;
    bool swapped;
    ik_dtype dtype;      /* of the sums: the sum dtype, or its complex type */
    int64_t size, parts; /* of one of those: its bytes, and 2 if it is complex, else 1 */
    ik_cast_route narrowing;

    /* A block is some items, rows and columns of the output. It is the unit of a task's work. */
    ik_cut items, rows, columns;
    int64_t blocks;
    int64_t depth;      /* how much of k a pass takes */
    int64_t group_rows; /* how many of a block's rows are packed, multiplied and finished at once */
    int64_t panel_width; /* of a packed b */

    int32_t tasks;
    int64_t buffer_bytes[IK_BUFFERS], task_bytes;
    int64_t shared_bytes; /* these follow the buffers of all tasks */

    ik_loop outer; /* the other batch axes */
} ik_gemm_plan;

/* False if the output is empty. */
bool ik_gemm_make_plan(ik_gemm_plan *plan, const ik_context *ctx, const ik_gemm *gemm);

static inline char *ik_gemm_buffer(const ik_gemm_plan *plan, char *memory, int32_t task,
                                   int32_t buffer) {
    if (plan->buffer_bytes[buffer] == 0)
        return NULL;
    memory += task * plan->task_bytes;
    for (int32_t i = 0; i < buffer; i++)
        memory += plan->buffer_bytes[i];
    return memory;
}

/* Whether the scaling kernels can read c where it lies. */
static inline bool ik_can_add_in_place(const ik_gemm_plan *plan, const ik_matrix *c) {
    return ik_size_of(c->dtype) == plan->size &&
           (c->column_step == plan->size || (c->column_step == 0 && plan->parts == 1));
}

/* The product's operands, moved to a position of the outer loop and an item of the inner one. */
ik_addmm_args ik_gemm_item(const ik_gemm_plan *plan, int64_t position, int64_t item);

/* The paths. A long dot takes its blocks in rounds of at most IK_DOT_ROUND, and stages at most
 * IK_DOT_GROUP of them at once. */
enum { IK_DOT_ROUND = 1 << 14, IK_DOT_GROUP = 16 };
void ik_gemm_run_blocks(const ik_gemm_plan *plan, char *memory);
void ik_gemm_run_long_dots(const ik_gemm_plan *plan, char *memory);

#endif
