/* The engine's own interface: a produced operand, and a product inside a task. */
#include "dispatch/entry.h"
#include "gemm/pack.h"
#include "gemm/plan.h"
#include "support/harness.h"
#include <stdlib.h>

enum { HEADS = 3 };

/* With ragged tiles, several passes along k, few rows and a single column. */
static const struct {
    int64_t m, n, k;
} sizes[] = {{1, 1, 1}, {1, 200, 300}, {3, 70, 513}, {37, 1, 260}, {50, 131, 600}, {130, 700, 40}};

typedef struct problem {
    ik_gemm gemm; /* of the first head; the others' operands follow its own */
    float *expected;
} problem;

static ik_strided random_stack(ik_rng *rng, int64_t rows, int64_t columns) {
    float *data = ik_must_allocate(HEADS * rows * columns * (int64_t)sizeof(float));
    for (int64_t i = 0; i < HEADS * rows * columns; i++)
        data[i] = (float)ik_rng_real(rng, -1, 1);
    return ik_dense(data, IK_F32, rows, columns);
}

static void pose(problem *p, int32_t which) {
    const int64_t m = sizes[which].m, n = sizes[which].n, k = sizes[which].k;
    ik_rng rng = {which};
    p->gemm = (ik_gemm){.args = {.m = m, .n = n, .k = k, .c = {.dtype = IK_F32}}};
    ik_addmm_args *args = &p->gemm.args;
    args->a = random_stack(&rng, m, k);
    args->b = random_stack(&rng, k, n);
    args->out = random_stack(&rng, m, n);
    ik_loop_init(&p->gemm.batch);
    p->expected = ik_must_allocate(HEADS * args->out.item_step);
    EXPECT_OK(ik_matmul(context_for(IK_LEVEL_SCALAR, 1), IK_DENSE(p->expected, IK_F32, HEADS, m, n),
                        IK_DENSE(args->a.data, IK_F32, HEADS, m, k),
                        IK_DENSE(args->b.data, IK_F32, HEADS, k, n)));
}

static void release(problem *p) {
    free(p->gemm.args.a.data);
    free(p->gemm.args.b.data);
    free(p->gemm.args.out.data);
    free(p->expected);
}

static void expect_first_head(const problem *p, const ik_context *ctx, const ik_gemm *gemm) {
    const ik_strided out = gemm->args.out;
    memset(out.data, 0xff, out.item_step);
    ik_call call;
    const char *path;
    EXPECT_OK(ik_call_begin(&call, ctx, __func__));
    EXPECT_OK(ik_call_end(&call, ik_compute_gemm(&call, gemm, &path)));
    EXPECT_BYTES(out.data, p->expected, out.item_step);
}

static void produce_from_matrix(const void *matrix, const ik_gemm_request *request) {
    const ik_strided part = ik_at(*(const ik_strided *)matrix, request->row, request->column);
    ik_pack(request->ctx, &request->to, &part);
}

START_TEST(produced_operands_give_the_bits_of_strided_ones) {
    problem p;
    pose(&p, _i);
    ik_gemm produced = p.gemm;
    produced.a = (ik_gemm_source){IK_PRODUCED, produce_from_matrix, &p.gemm.args.a};
    produced.b = (ik_gemm_source){IK_PRODUCED, produce_from_matrix, &p.gemm.args.b};
    produced.args.a = produced.args.b = ik_matrix(NULL, IK_F32, 0, 0);
    FOR_EACH_LEVEL(level) {
        for (int32_t threads = 1; level != IK_LEVEL_SCALAR && threads <= 3; threads++)
            expect_first_head(&p, context_for(level, threads), &produced);
    }
    release(&p);
}
END_TEST

typedef struct heads_job {
    const ik_addmm_args *args;
    ik_gemm_plan plan;
} heads_job;

static char *head_of(ik_strided stack, int64_t head) {
    return ik_box_at(stack, 0, head, 0, 0).data;
}

static void multiply_heads(void *data, ik_share share) {
    const heads_job *job = data;
    for (int64_t head = share.begin; head < share.end; head++) {
        char *const operands[IK_GEMM_OPERANDS] = {[IK_GEMM_OUT] = head_of(job->args->out, head),
                                                  [IK_GEMM_A] = head_of(job->args->a, head),
                                                  [IK_GEMM_B] = head_of(job->args->b, head)};
        ik_run_gemm(&job->plan, operands, share.space);
    }
}

START_TEST(tasks_run_one_plan_in_their_own_workspaces) {
    problem p;
    pose(&p, _i);
    const ik_strided out = p.gemm.args.out;
    FOR_EACH_LEVEL(level) {
        if (level == IK_LEVEL_SCALAR)
            continue;
        memset(out.data, 0xff, HEADS * out.item_step);
        ik_call call;
        EXPECT_OK(ik_call_begin(&call, context_for(level, HEADS), __func__));
        heads_job job = {.args = &p.gemm.args};
        ik_plan_gemm(&job.plan, call.ctx, &p.gemm, 1);
        ik_workspace space = {.tasks = HEADS, .bytes = job.plan.space.bytes};
        EXPECT_OK(ik_allocate_workspace(&call, &space));
        ik_parallel_in(call.ctx, &space, HEADS, multiply_heads, &job);
        EXPECT_OK(ik_call_end(&call, IK_OK));
        EXPECT_BYTES(out.data, p.expected, HEADS * out.item_step);
    }
    release(&p);
}
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_loop_test(tests, produced_operands_give_the_bits_of_strided_ones, 0, IK_COUNT(sizes));
    tcase_add_loop_test(tests, tasks_run_one_plan_in_their_own_workspaces, 0, IK_COUNT(sizes));
}
