/* A long dot product. Its blocks are independent chains, which lanes and threads share out; only
 * their totals are added in order. */
#include "gemm/epilogue.h"
#include "gemm/pack.h"
#include "gemm/plan.h"

enum { ROUND_BLOCKS = 4096 }; /* whose totals wait on the stack to be added */

typedef struct dot_round {
    const ik_gemm_plan *plan;
    char *terms;
    ik_strided a, b; /* stacks of blocks, each one row */
    int64_t length;  /* of a block */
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

static void compute_terms(void *data, ik_share share) {
    const dot_round *round = data;
    const ik_gemm_plan *plan = round->plan;
    char *a_buffer = ik_gemm_buffer(plan, share.space, IK_BUFFER_A);
    char *b_buffer = ik_gemm_buffer(plan, share.space, IK_BUFFER_B);
    for (int64_t first = share.begin; first < share.end; first += IK_DOT_GROUP) {
        const int64_t count = ik_min(IK_DOT_GROUP, share.end - first);
        plan->kernels->dots(&(ik_product){.items = count,
                                          .k = round->length,
                                          .sums = {round->terms + first * plan->size},
                                          .a = supply(round, a_buffer, round->a, first, count),
                                          .b = supply(round, b_buffer, round->b, first, count)});
    }
}

static void compute_dot(const ik_gemm_plan *plan, const ik_gemm_item *item) {
    uint64_t total, terms[ROUND_BLOCKS]; /* room for any accumulators */
    dot_round round = {plan, (char *)terms};
    for (int64_t start = 0, count; start < plan->args.k; start += count * round.length) {
        /* A last, short block is a round of its own. */
        round.length = ik_min(plan->args.k - start, IK_MATMUL_BLOCK);
        count = ik_min((plan->args.k - start) / round.length, ROUND_BLOCKS);
        round.a = as_blocks(item->a, start);
        round.b = as_blocks(ik_transposed(item->b), start);
        ik_parallel_in(plan->ctx, &plan->space, count, compute_terms, &round);
        plan->kernels->add_in_order(&total, terms, count, start > 0);
    }
    ik_run_epilogue(plan->ctx, &(ik_epilogue){.extents = {1, 1, 1, 1},
                                              .out = item->out,
                                              .sums = ik_dense(&total, plan->dtype, 1, 1),
                                              .bias = plan->args.bias,
                                              .c = item->c,
                                              .formula = plan->args.formula});
}

void ik_run_long_dots(const ik_gemm_plan *plan) {
    const int64_t items = plan->items.extent;
    for (int64_t i = 0; i < plan->outer.count * items; i++) {
        ik_gemm_item item;
        ik_find_gemm_item(&item, plan, i / items, i % items);
        compute_dot(plan, &item);
    }
}
