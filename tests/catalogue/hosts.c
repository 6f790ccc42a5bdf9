/* Every op works in the places that a host may call it from. */
#include "core/context.h"
#include "support/harness.h"
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CALLERS = 8, POOL_THREADS = 3 };

/* One caller's share of the catalogue. Check's assertions are not for threads, so a failure comes
 * back in `why`. */
typedef struct caller {
    const ik_context *ctx;
    int32_t first, step;
    ik_report why;
} caller;

/* On small integers every order of summation is exact, so oneDNN too must match the reference. */
static void use_small_integers(ik_case *c) {
    for (int32_t k = 0; k < c->count; k++) {
        const ik_operand *operand = &c->operands[k];
        for (int64_t i = 0;
             operand->values && operand->dtype == IK_F32 && i < ik_shape_count(&operand->shape);
             i++)
            ik_set_real(operand->values, IK_F32, i,
                        (int32_t)ik_get_real(operand->values, IK_F32, i) % 3 + 3);
    }
}

static void run_spec(caller *self, ik_fixture *own_fixture, const ik_case_spec *spec) {
    ik_case c;
    ik_case_make(&c, spec);
    if (ik_is_plain_product(&spec->op))
        use_small_integers(&c);
    ik_outputs reference = ik_reference_outputs(own_fixture, &c);
    const ik_placement placement = spec->irregular ? IK_OVERLAPPED : IK_AFTER_GUARD;
    ik_outputs outputs = ik_fixture_run(own_fixture, self->ctx, &c, placement, spec->seed);
    char why[600];
    const bool declined = outputs.status == IK_UNSUPPORTED && ik_is_plain_product(&spec->op) &&
                          self->ctx->options.engine == IK_ENGINE_ONEDNN;
    if (!declined && !ik_outputs_match(&c, &reference, &outputs, why, sizeof why))
        snprintf(self->why.text, sizeof self->why.text, "%s %s: %s", spec->op.info->name,
                 ik_dtype_name(spec->op.dtype), why);
    ik_outputs_free(&reference);
    ik_outputs_free(&outputs);
    ik_case_free(&c);
}

static void *call_ops(void *data) {
    caller *self = data;
    ik_fixture own_fixture = {0};
    int32_t position = 0;
    FOR_EACH_OP(op) {
        const bool onednn_may_serve = ik_is_plain_product(&op) && op.dtype == IK_F32;
        if (position++ % self->step != self->first && !onednn_may_serve)
            continue;
        if (ik_is_plain_product(&op) && !onednn_may_serve &&
            self->ctx->options.engine == IK_ENGINE_ONEDNN)
            continue;
        run_spec(self, &own_fixture,
                 &(ik_case_spec){
                     .op = op, .size = 3000, .distribution = IK_VALUES_TYPICAL, .seed = position});
        run_spec(self, &own_fixture,
                 &(ik_case_spec){.op = op,
                                 .irregular = true,
                                 .size = 3000,
                                 .distribution = IK_VALUES_TYPICAL,
                                 .seed = position});
    }
    ik_fixture_free(&own_fixture);
    return NULL;
}

static void call_from_threads(const ik_context *ctx, int32_t count, int32_t step,
                              size_t stack_bytes) {
    static caller callers[CALLERS];
    pthread_t threads[CALLERS];
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes);
    for (int32_t i = 0; i < count; i++) {
        callers[i] = (caller){ctx, i, step};
        ck_assert_int_eq(pthread_create(&threads[i], &attributes, call_ops, &callers[i]), 0);
    }
    for (int32_t i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    pthread_attr_destroy(&attributes);
    for (int32_t i = 0; i < count; i++)
        EXPECT(!callers[i].why.text[0], "%s", callers[i].why.text);
}

static ik_context *context_with_onednn(int32_t threads, uint32_t *trace) {
    const ik_engine engine = IK_WITH_ONEDNN ? IK_ENGINE_ONEDNN : IK_ENGINE_AUTO;
    return ik_eager_context(IK_NO_LEVEL, (ik_context_options){.engine = engine, .threads = threads},
                            trace);
}

typedef struct pool_task {
    ik_task_fn *task;
    void *task_data;
    int32_t index;
} pool_task;

static void *run_pool_task(void *data) {
    const pool_task *job = data;
    job->task(job->task_data, job->index);
    return NULL;
}

static void thread_per_task(void *user_data, int32_t count, ik_task_fn *task, void *task_data) {
    (void)user_data;
    pthread_t threads[POOL_THREADS];
    pool_task jobs[POOL_THREADS];
    for (int32_t i = 1; i < count; i++) {
        jobs[i] = (pool_task){task, task_data, i};
        pthread_create(&threads[i], NULL, run_pool_task, &jobs[i]);
    }
    task(task_data, 0);
    for (int32_t i = 1; i < count; i++)
        pthread_join(threads[i], NULL);
}

START_TEST(eight_callers_share_a_host_pool) {
    ik_context *ctx = ik_eager_context(
        IK_NO_LEVEL, (ik_context_options){.threads = POOL_THREADS, .parallel_for = thread_per_task},
        NULL);
    call_from_threads(ctx, CALLERS, CALLERS, 8 << 20);
    ik_context_destroy(ctx);
}
END_TEST

START_TEST(eight_callers_share_the_default_pool) {
    call_from_threads(context_for(IK_NO_LEVEL, POOL_THREADS), CALLERS, CALLERS, 8 << 20);
}
END_TEST

START_TEST(eight_callers_share_onednn) {
    uint32_t ran = 0;
    ik_context *ctx = context_with_onednn(POOL_THREADS, &ran);
    ctx->options.parallel_for = _i ? thread_per_task : NULL;
    call_from_threads(ctx, CALLERS, CALLERS, 8 << 20);
    ik_context_destroy(ctx);
    if (IK_WITH_ONEDNN && ik_level_runs(IK_LEVEL_AVX2) && !settings.ops)
        ck_assert(ran & IK_RAN_ONEDNN);
}
END_TEST

START_TEST(a_256_kb_stack_is_enough) {
    const size_t stack_bytes = 256 << 10;
    ik_context *ctx = context_with_onednn(1, NULL);
    call_from_threads(ctx, 1, 1, stack_bytes);
    ik_context_destroy(ctx);
    FOR_EACH_LEVEL(level) {
        call_from_threads(context_for(level, 1), 1, 1, stack_bytes);
    }
}
END_TEST

START_TEST(a_forked_child_finishes) {
    static caller self;
    ik_context *ctx = context_with_onednn(2, NULL);
    self = (caller){ctx, 0, 29};
    call_ops(&self);
    const pid_t child = fork();
    if (child == 0) {
        alarm(300); /* a hang must end as a failure */
        call_ops(&self);
        _exit(self.why.text[0] != '\0');
    }
    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    EXPECT(!self.why.text[0], "%s", self.why.text);
    ck_assert_int_eq(status, 0);
    ik_context_destroy(ctx);
}
END_TEST

#if IK_WITH_ONEDNN
void GOMP_parallel(void (*member)(void *), void *data, unsigned threads, unsigned flags);
int omp_get_thread_num(void);

static void call_ops_as_team_member(void *callers) {
    call_ops((caller *)callers + omp_get_thread_num());
}

START_TEST(inside_an_openmp_region) {
    static caller callers[2];
    ik_context *ctx = context_with_onednn(3, NULL);
    for (int32_t i = 0; i < 2; i++)
        callers[i] = (caller){ctx, i, 7};
    GOMP_parallel(call_ops_as_team_member, callers, 2, 0);
    for (int32_t i = 0; i < 2; i++)
        EXPECT(!callers[i].why.text[0], "%s", callers[i].why.text);
    ik_context_destroy(ctx);
}
END_TEST
#endif

void ADD_TESTS(TCase *tests) {
    tcase_add_test(tests, eight_callers_share_a_host_pool);
    tcase_add_test(tests, eight_callers_share_the_default_pool);
    tcase_add_loop_test(tests, eight_callers_share_onednn, 0, 2);
    tcase_add_test(tests, a_256_kb_stack_is_enough);
    tcase_add_test(tests, a_forked_child_finishes);
#if IK_WITH_ONEDNN
    tcase_add_test(tests, inside_an_openmp_region);
#endif
}
