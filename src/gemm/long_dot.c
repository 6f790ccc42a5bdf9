/* A long dot product. Its blocks are independent chains, which lanes and threads share out; only
 * their totals are added in order. */
#include "drivers/parallel.h"
#include "gemm/pack.h"

typedef struct job {
    const ik_gemm_plan *plan;
    char *memory, *terms;
    ik_matrix a, b; /* stacks of blocks, each one row */
    int64_t length; /* of a block */
} job;

static ik_matrix as_blocks(ik_matrix row, int64_t start) {
    row.data += start * row.column_step;
    row.item_step = IK_MATMUL_BLOCK * row.column_step;
    return row;
}

static ik_matrix supply(const job *work, char *buffer, ik_matrix blocks, int64_t first,
                        int64_t count) {
    blocks.data += first * blocks.item_step;
    return buffer ? ik_stage(work->plan, buffer, &blocks, (ik_stack_shape){count, 1, work->length})
                  : blocks;
}

static void compute_terms(void *data, int32_t task, int64_t begin, int64_t end) {
    const job *work = data;
    const ik_gemm_plan *plan = work->plan;
    char *a_buffer = ik_gemm_buffer(plan, work->memory, task, IK_BUFFER_A);
    char *b_buffer = ik_gemm_buffer(plan, work->memory, task, IK_BUFFER_B);
    for (int64_t first = begin; first < end; first += IK_DOT_GROUP) {
        const int64_t count = ik_min(IK_DOT_GROUP, end - first);
        plan->kernels->dots(&(ik_product){.items = count,
                                          .k = work->length,
                                          .sums = {work->terms + first * plan->size},
                                          .a = supply(work, a_buffer, work->a, first, count),
                                          .b = supply(work, b_buffer, work->b, first, count)});
    }
}

static void compute_dot(const ik_gemm_plan *plan, char *memory, const ik_addmm_args *args) {
    ik_c128 total; /* room for any sum */
    job work = {plan, memory, memory + plan->tasks * plan->task_bytes};
    for (int64_t start = 0, count; start < args->k; start += count * work.length) {
        /* A last, short block is a round of its own. */
        work.length = ik_min(args->k - start, IK_MATMUL_BLOCK);
        count = ik_min((args->k - start) / work.length, IK_DOT_ROUND);
        work.a = as_blocks(args->a, start);
        work.b = as_blocks(ik_transposed(args->b), start);
        ik_parallel(plan->ctx, count > 1 ? plan->tasks : 1, count, compute_terms, &work);
        plan->kernels->add_in_order(&total, work.terms, count, start > 0);
    }
    const ik_matrix sums = ik_dense_stack((char *)&total, plan->dtype, 1, 1);
    ik_finish(plan, ik_gemm_buffer(plan, memory, 0, IK_BUFFER_FINISH),
              &(ik_finishing){{1, 1, 1}, args->out, sums, args->c, 0});
}

void ik_gemm_run_long_dots(const ik_gemm_plan *plan, char *memory) {
    for (int64_t position = 0; position < plan->outer.count; position++)
        for (int64_t item = 0; item < plan->items.extent; item++) {
            const ik_addmm_args args = ik_gemm_item(plan, position, item);
            compute_dot(plan, memory, &args);
        }
}
