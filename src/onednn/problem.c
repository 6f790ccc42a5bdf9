/* oneDNN divides its work by the threads that it asked OpenMP for, whatever team then forms. So it
 * never gets more than one: each of our tasks runs a plan of its own, on a part of the output. */
#include "onednn/problem.h"

#include "drivers/parallel.h"
#include "onednn/cache.h"
#include "onednn/split.h"
#include <stdio.h>

/* Declared by hand, since clang has no <omp.h> without a runtime of its own. */
int omp_get_max_threads(void);
void omp_set_num_threads(int threads);

#define FLOPS_PER_NS 80.0

/* One task's plan, and the oneDNN objects to run it with. All are made before anything runs. */
typedef struct runner {
    ik_onednn_plan *plan;
    void *buffers[IK_ONEDNN_BUFFERS];
    dnnl_stream_t stream;
    dnnl_exec_arg_t arguments[IK_ONEDNN_ROLES + 1][IK_ONEDNN_MAX_ARGUMENTS];
    dnnl_status_t status;
} runner;

/* The setting is the calling thread's own. Returns what it was. */
static int keep_openmp_to_one_thread(void) {
    const int callers_threads = omp_get_max_threads();
    omp_set_num_threads(1);
    return callers_threads;
}

ik_status ik_onednn_decline(ik_onednn_answer *answer, const char *reason) {
    answer->served = false;
    snprintf(answer->text, sizeof answer->text, "%s", reason);
    return IK_OK;
}

/* Returns why oneDNN must not see the operand, or NULL. oneDNN infers layouts from the strides of
 * axes of extent 1 too, so those get the stride that they would have in a dense tensor. */
static const char *tidy_strides(ik_onednn_operand *operand) {
    int64_t span = 1, inner_span = 1;
    for (int32_t axis = operand->ndim - 1; axis >= 0; axis--) {
        const int64_t extent = operand->extents[axis];
        if (extent == 1)
            operand->strides[axis] = inner_span;
        if (operand->strides[axis] <= 0)
            return "it takes no negative or zero strides";
        span += (extent - 1) * operand->strides[axis];
        inner_span = ik_max(inner_span, extent * operand->strides[axis]);
    }
    /* Its kernels hold some offsets in 32 bits. */
    return span > INT32_MAX / (int64_t)sizeof(float) ? "an operand spans 2^29 elements" : NULL;
}

/* Channels-last with no gaps is the one plain layout that its fast convolutions take. */
static bool is_channels_last(const ik_onednn_operand *images) {
    static const int32_t inside_out[] = {1, 3, 2, 0};
    int64_t stride = 1;
    for (int32_t i = 0; i < 4; i++) {
        const int32_t axis = inside_out[i];
        if (images->extents[axis] > 1 && images->strides[axis] != stride)
            return false;
        stride *= images->extents[axis];
    }
    return true;
}

/* Finds the part's plan, unless `answer` then tells why there is none. */
static ik_status prepare(ik_call *call, ik_onednn_answer *answer, runner *s, ik_onednn_part *part) {
    ik_onednn_problem *problem = &part->problem;
    for (int32_t role = 0; role < IK_ONEDNN_ROLES; role++) {
        const char *objection = tidy_strides(&problem->operands[role]);
        if (objection)
            return ik_onednn_decline(answer, objection);
        s->buffers[role] = part->data[role];
    }
    if (problem->kind != IK_ONEDNN_MATMUL && is_channels_last(&problem->operands[IK_ONEDNN_SRC]) &&
        is_channels_last(&problem->operands[IK_ONEDNN_DST]))
        problem->in_place = 1U << IK_ONEDNN_SRC | 1U << IK_ONEDNN_DST;
    s->plan = ik_onednn_borrow_plan(problem);
    if (!s->plan)
        return IK_FAIL(call->name, IK_OUT_OF_MEMORY, "cannot allocate a oneDNN primitive");
    *answer = s->plan->answer;
    return IK_OK;
}

/* One block, because malloc keeps a large block for the next call more readily than several. */
static ik_status take_scratch(ik_call *call, runner *runners, int32_t count) {
    int64_t total = 0;
    for (runner *s = runners; s < runners + count; s++)
        for (int32_t k = IK_ONEDNN_STAGED; k < IK_ONEDNN_BUFFERS; k++)
            total += ik_round_up(s->plan->scratch_bytes[k], IK_CACHE_LINE);
    char *next;
    IK_TRY(ik_scratch(call, &next, total, 1));
    for (runner *s = runners; s < runners + count; s++) {
        for (int32_t k = IK_ONEDNN_STAGED; k < IK_ONEDNN_BUFFERS; k++) {
            s->buffers[k] = next;
            next += ik_round_up(s->plan->scratch_bytes[k], IK_CACHE_LINE);
        }
    }
    return IK_OK;
}

static dnnl_status_t bind(runner *s) {
    const ik_onednn_plan *plan = s->plan;
    dnnl_status_t status = dnnl_stream_create(&s->stream, plan->engine, dnnl_stream_in_order);
    for (int32_t i = 0; i < plan->count; i++) {
        for (int32_t k = 0; k < plan->steps[i].count && status == dnnl_success; k++) {
            const ik_onednn_argument *argument = &plan->steps[i].arguments[k];
            s->arguments[i][k].arg = argument->name;
            status = dnnl_memory_create(&s->arguments[i][k].memory, argument->layout, plan->engine,
                                        s->buffers[argument->buffer]);
        }
    }
    return status;
}

static void release(runner *s) {
    if (!s->plan)
        return;
    for (int32_t i = 0; i < s->plan->count; i++)
        for (int32_t k = 0; k < s->plan->steps[i].count && s->arguments[i][k].memory; k++)
            dnnl_memory_destroy(s->arguments[i][k].memory);
    if (s->stream)
        dnnl_stream_destroy(s->stream);
    ik_onednn_return_plan(s->plan);
}

static void run_parts(void *runners, ik_share share) {
    const int callers_threads = keep_openmp_to_one_thread();
    for (runner *s = (runner *)runners + share.begin; s < (runner *)runners + share.end; s++) {
        const ik_onednn_step *steps = s->plan->steps;
        for (int32_t i = 0; i < s->plan->count && s->status == dnnl_success; i++)
            s->status = dnnl_primitive_execute(steps[i].primitive, s->stream, steps[i].count,
                                               s->arguments[i]);
        dnnl_stream_wait(s->stream);
    }
    omp_set_num_threads(callers_threads);
}

static ik_status run(ik_call *call, runner *runners, int32_t count) {
    IK_TRY(take_scratch(call, runners, count));
    dnnl_status_t status = dnnl_success;
    for (int32_t i = 0; i < count && status == dnnl_success; i++)
        status = bind(&runners[i]);
    if (status == dnnl_success)
        ik_parallel(call->ctx, count, count, run_parts, runners);
    for (int32_t i = 0; i < count && status == dnnl_success; i++)
        status = runners[i].status;
    if (status != dnnl_success)
        return IK_FAIL(call->name, status == dnnl_out_of_memory ? IK_OUT_OF_MEMORY : IK_UNSUPPORTED,
                       "oneDNN's %s failed with status %d", runners->plan->answer.text,
                       (int)status);
    ik_trace(call->ctx, IK_RAN_ONEDNN);
    return IK_OK;
}

static ik_status solve_in_parts(ik_call *call, ik_onednn_answer *answer,
                                const ik_onednn_part *whole, int32_t tasks, double flops) {
    runner *runners;
    IK_TRY(ik_scratch(call, &runners, tasks, sizeof *runners));
    const int callers_threads = keep_openmp_to_one_thread();
    ik_status status = IK_OK;
    int32_t count = 0;
    answer->served = true;
    for (int32_t task = 0; task < tasks && status == IK_OK && answer->served; task++) {
        ik_onednn_part part = *whole;
        if (ik_onednn_take_part(&part, task, tasks, flops)) {
            runners[count] = (runner){0};
            status = prepare(call, answer, &runners[count++], &part);
        }
    }
    if (status == IK_OK && answer->served)
        status = run(call, runners, count);
    for (int32_t i = 0; i < count; i++)
        release(&runners[i]);
    omp_set_num_threads(callers_threads);
    return status;
}

ik_status ik_onednn_solve(ik_call *call, ik_onednn_answer *answer, const ik_onednn_part *whole,
                          double flops) {
    const int32_t tasks = ik_task_count(call->ctx, IK_MAX_THREADS, flops / FLOPS_PER_NS);
    IK_TRY(solve_in_parts(call, answer, whole, tasks, flops));
    /* It may lack a kernel for the parts alone. One thread is better than a refusal. */
    if (!answer->served && tasks > 1 && call->ctx->options.engine == IK_ENGINE_ONEDNN)
        return solve_in_parts(call, answer, whole, 1, flops);
    return IK_OK;
}
