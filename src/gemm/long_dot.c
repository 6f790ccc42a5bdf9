/* A few long dot products. Their blocks are independent chains, which lanes and threads share out;
 * only the totals of those are added in order. */
#include "gemm/epilogue.h"
#include "gemm/pack.h"
#include "gemm/plan.h"

enum { ROUND_TERMS = 4096 }; /* totals of blocks that wait on the stack to be added */

/* A real output is one sum, and a complex one four. */
typedef struct dot_round {
    const ik_gemm_plan *plan;
    ik_strided terms; /* a batch with a row for each sum */
    ik_strided a, b;  /* stacks of blocks, with a row for each row of a or column of b */
    int64_t length;   /* of a block */
} dot_round;

static ik_strided as_blocks(ik_strided row, int64_t start) {
    row.item_step = IK_MATMUL_BLOCK * row.column_step;
    return ik_at(row, 0, start);
}

static ik_strided supply(const dot_round *round, char *buffer, ik_strided blocks, int64_t first,
                         int64_t count) {
    const ik_gemm_plan *plan = round->plan;
    blocks = ik_box_at(blocks, 0, first, 0, 0);
    return buffer ? ik_pack_stack(plan->ctx, buffer, plan->dtype, blocks, count, 1, round->length)
                  : blocks;
}

/* Each row of the output is one call, in which b's columns are the kernel's rows. A single column
 * is one call too. Only the operands of a single output may need packing. */
static void compute_terms(void *data, ik_share share) {
    const dot_round *round = data;
    const ik_gemm_plan *plan = round->plan;
    const int64_t m = plan->args.m, n = plan->args.n;
    char *a_buffer = ik_gemm_buffer(plan, share.space, IK_BUFFER_A);
    char *b_buffer = ik_gemm_buffer(plan, share.space, IK_BUFFER_B);
    for (int64_t first = share.begin; first < share.end; first += IK_DOT_GROUP) {
        const int64_t count = ik_min(IK_DOT_GROUP, share.end - first);
        const ik_strided a = supply(round, a_buffer, round->a, first, count);
        const ik_strided b = supply(round, b_buffer, round->b, first, count);
        for (int64_t i = 0; i < (n == 1 ? 1 : m); i++)
            plan->kernels->dots(&(ik_product){.items = count,
                                              .m = n == 1 ? m : n,
                                              .k = round->length,
                                              .sums = ik_box_at(round->terms, i * n, 0, 0, first),
                                              .a = n == 1 ? a : b,
                                              .b = n == 1 ? b : ik_at(a, i, 0)});
    }
}

static void compute_dots(const ik_gemm_plan *plan, const ik_gemm_item *item) {
    const int64_t m = plan->args.m, n = plan->args.n, sums = m * n * plan->parts * plan->parts;
    const int64_t size = plan->size / plan->parts, most_blocks = ROUND_TERMS / sums;
    uint64_t totals[IK_MOST_LONG_SUMS], terms[ROUND_TERMS]; /* room for any accumulators */
    dot_round round = {plan,
                       {(char *)terms, .batch_step = most_blocks * size, .column_step = size}};
    for (int64_t start = 0, count; start < plan->args.k; start += count * round.length) {
        /* A last, short block is a round of its own. */
        round.length = ik_min(plan->args.k - start, IK_MATMUL_BLOCK);
        count = ik_min((plan->args.k - start) / round.length, most_blocks);
        round.a = as_blocks(item->a, start);
        round.b = as_blocks(ik_transposed(item->b), start);
        ik_parallel_in(plan->ctx, &plan->space, count, compute_terms, &round);
        for (int64_t i = 0; i < sums; i++)
            plan->kernels->add_in_order((char *)totals + i * size,
                                        ik_box_at(round.terms, i, 0, 0, 0).data, count, start > 0);
    }
    ik_strided finished = ik_dense(totals, plan->dtype, m, n);
    finished.batch_step = finished.item_step;
    ik_run_epilogue(plan->ctx, &(ik_epilogue){.extents = {1, 1, m, n},
                                              .out = item->out,
                                              .sums = finished,
                                              .bias = plan->args.bias,
                                              .c = item->c,
                                              .formula = plan->args.formula});
}

void ik_run_long_dots(const ik_gemm_plan *plan) {
    const int64_t items = plan->items.extent;
    for (int64_t i = 0; i < plan->outer.count * items; i++) {
        ik_gemm_item item;
        ik_find_gemm_item(&item, plan, i / items, i % items);
        compute_dots(plan, &item);
    }
}
