/* Runs a problem's plan on the context's threads, in the standard floating-point mode. */
#include "onednn/problem.h"

#include "core/threads.h"
#include "onednn/cache.h"
#include <stdio.h>

/* Declared by hand, as in core/openmp.c. */
int omp_get_max_threads(void);
int omp_in_parallel(void);
void omp_set_num_threads(int threads);

#define FLOPS_PER_NS 80.0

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

/* OpenMP's workers keep whatever mode the host left them in, and oneDNN does not set it. */
static _Thread_local ik_float_mode workers_mode = IK_STANDARD_FLOAT_MODE;

static void enter_mode(void *any_changed, int32_t index) {
    (void)index;
    const ik_float_mode mode = ik_float_mode_enter();
    if (!ik_float_mode_is_standard(mode)) {
        workers_mode = mode;
        __atomic_store_n((bool *)any_changed, true, __ATOMIC_RELAXED);
    }
}

static void leave_mode(void *unused, int32_t index) {
    (void)unused, (void)index;
    ik_float_mode_leave(workers_mode);
    workers_mode = IK_STANDARD_FLOAT_MODE;
}

/* The oneDNN objects of one call. All are made before anything runs. */
typedef struct bindings {
    dnnl_stream_t stream;
    dnnl_exec_arg_t arguments[IK_ONEDNN_ROLES + 1][IK_ONEDNN_MAX_ARGUMENTS];
} bindings;

static dnnl_status_t bind(bindings *bound, const ik_onednn_plan *plan, void *const *buffers) {
    dnnl_status_t status = dnnl_stream_create(&bound->stream, plan->engine, dnnl_stream_in_order);
    for (int32_t i = 0; i < plan->count; i++) {
        for (int32_t k = 0; k < plan->steps[i].count && status == dnnl_success; k++) {
            const ik_onednn_argument *argument = &plan->steps[i].arguments[k];
            bound->arguments[i][k].arg = argument->name;
            status = dnnl_memory_create(&bound->arguments[i][k].memory, argument->layout,
                                        plan->engine, buffers[argument->buffer]);
        }
    }
    return status;
}

static void unbind(bindings *bound, const ik_onednn_plan *plan) {
    for (int32_t i = 0; i < plan->count; i++)
        for (int32_t k = 0; k < plan->steps[i].count && bound->arguments[i][k].memory; k++)
            dnnl_memory_destroy(bound->arguments[i][k].memory);
    if (bound->stream)
        dnnl_stream_destroy(bound->stream);
}

static dnnl_status_t run_steps(const bindings *bound, const ik_onednn_plan *plan) {
    const int32_t threads = plan->problem.threads;
    bool modes_changed = false;
    if (threads > 1)
        ik_openmp_for(threads, threads, enter_mode, &modes_changed);
    dnnl_status_t status = dnnl_success;
    for (int32_t i = 0; i < plan->count && status == dnnl_success; i++)
        status = dnnl_primitive_execute(plan->steps[i].primitive, bound->stream,
                                        plan->steps[i].count, bound->arguments[i]);
    dnnl_stream_wait(bound->stream);
    if (modes_changed)
        ik_openmp_for(threads, threads, leave_mode, NULL);
    return status;
}

/* One block, because malloc keeps a large block for the next call more readily than several. */
static ik_status take_scratch(ik_call *call, void **buffers, const ik_onednn_plan *plan) {
    int64_t starts[IK_ONEDNN_BUFFERS], total = 0;
    for (int32_t k = IK_ONEDNN_STAGED; k < IK_ONEDNN_BUFFERS; k++) {
        starts[k] = total;
        total += ik_round_up(plan->scratch_bytes[k], IK_CACHE_LINE);
    }
    if (total == 0)
        return IK_OK;
    char *scratch;
    IK_TRY(ik_scratch(call, &scratch, total, 1));
    for (int32_t k = IK_ONEDNN_STAGED; k < IK_ONEDNN_BUFFERS; k++)
        buffers[k] = scratch + starts[k];
    return IK_OK;
}

static ik_status run_plan(ik_call *call, const ik_onednn_plan *plan, void *const *data) {
    void *buffers[IK_ONEDNN_BUFFERS] = {0};
    for (int32_t role = 0; role < IK_ONEDNN_ROLES; role++)
        buffers[role] = data[role];
    IK_TRY(take_scratch(call, buffers, plan));
    bindings bound = {0};
    dnnl_status_t status = bind(&bound, plan, buffers);
    if (status == dnnl_success)
        status = run_steps(&bound, plan);
    unbind(&bound, plan);
    if (status != dnnl_success)
        return IK_FAIL(call->name, status == dnnl_out_of_memory ? IK_OUT_OF_MEMORY : IK_UNSUPPORTED,
                       "oneDNN's %s failed with status %d", plan->answer.text, (int)status);
    ik_trace(call->ctx, IK_RAN_ONEDNN);
    return IK_OK;
}

static ik_status plan_and_run(ik_call *call, ik_onednn_answer *answer,
                              const ik_onednn_problem *problem, void *const *data) {
    ik_onednn_plan *plan = ik_onednn_borrow_plan(problem);
    if (!plan)
        return IK_FAIL(call->name, IK_OUT_OF_MEMORY, "cannot allocate a oneDNN primitive");
    *answer = plan->answer;
    const ik_status status = answer->served ? run_plan(call, plan, data) : IK_OK;
    ik_onednn_return_plan(plan);
    return status;
}

ik_status ik_onednn_solve(ik_call *call, ik_onednn_answer *answer, ik_onednn_problem *problem,
                          void *const data[IK_ONEDNN_ROLES], double flops) {
    for (int32_t role = 0; role < IK_ONEDNN_ROLES; role++) {
        const char *objection = tidy_strides(&problem->operands[role]);
        if (objection)
            return ik_onednn_decline(answer, objection);
    }
    /* A primitive is made for a number of threads, and inside a parallel region it gets one. */
    const bool alone = !ik_openmp_usable() || omp_in_parallel();
    problem->threads = alone ? 1 : ik_task_count(call->ctx, IK_MAX_THREADS, flops / FLOPS_PER_NS);
    const int callers_threads = omp_get_max_threads();
    omp_set_num_threads(problem->threads);
    const ik_status status = plan_and_run(call, answer, problem, data);
    omp_set_num_threads(callers_threads);
    return status;
}
