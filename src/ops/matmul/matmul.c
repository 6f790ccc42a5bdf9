#include "onednn/matmul.h"
#include "core/catalogue.h"
#include "core/kernels/table.h"
#include "dispatch/entry.h"
#include "drivers/cast_route.h"
#include "drivers/copy.h"
#include "drivers/parallel.h"
#include "gemm/gemm.h"
#include "onednn/engine.h"

enum { OUT = IK_GEMM_OUT, A = IK_GEMM_A, B = IK_GEMM_B, C = IK_GEMM_C, OPERANDS };

typedef struct product {
    ik_view views[OPERANDS];
    bool adds_c;
    struct factor {
        ik_c128 bits; /* in ik_factor_dtype; a copy, since the output may overwrite the original */
        bool is_one, is_zero;
    } alpha, beta;
    uint32_t flags;
} product;

static ik_status find_shape(const char *function, ik_shape *out, const ik_view *a,
                            const ik_view *b) {
    if (a->ndim == 0 || b->ndim == 0)
        return IK_FAIL(function, IK_INVALID_SHAPE, "%s has rank 0 but needs at least one axis",
                       a->ndim == 0 ? "a" : "b");
    if (a->shape[a->ndim - 1] != b->shape[ik_max(b->ndim - 2, 0)])
        return IK_FAIL(function, IK_INVALID_SHAPE, "inner sizes differ: a is %s, b is %s",
                       ik_shape_text(a).text, ik_shape_text(b).text);
    out->ndim = 0;
    if ((a->ndim > 2 && !ik_shape_broadcast(out, a->ndim - 2, a->shape)) ||
        (b->ndim > 2 && !ik_shape_broadcast(out, b->ndim - 2, b->shape)))
        return IK_FAIL(function, IK_INVALID_SHAPE, "batch axes do not broadcast: a is %s, b is %s",
                       ik_shape_text(a).text, ik_shape_text(b).text);
    if (a->ndim > 1)
        out->extents[out->ndim++] = a->shape[a->ndim - 2];
    if (b->ndim > 1)
        out->extents[out->ndim++] = b->shape[b->ndim - 1];
    return IK_OK;
}

static ik_status read_operands(const char *function, ik_view *views, const ik_tensor *out,
                               const ik_tensor *a, const ik_tensor *b) {
    IK_TRY(ik_view_output(function, &views[OUT], out, "out"));
    IK_TRY(ik_view_input(function, &views[A], a, "a"));
    IK_TRY(ik_view_input(function, &views[B], b, "b"));
    IK_TRY(ik_check_product_dtypes(function, &ik_matmul_family.ops[0], &views[OUT], &views[A],
                                   &views[B]));
    ik_shape shape;
    IK_TRY(find_shape(function, &shape, &views[A], &views[B]));
    return ik_check_shape(function, &views[OUT], shape.ndim, shape.extents);
}

static void convert(const ik_context *ctx, ik_dtype to, void *out, ik_dtype from, const void *x) {
    ik_cast_route route;
    ik_plan_cast(&route, ctx, from, to, 0);
    ik_cast_run(&route, 1, out, x);
}

static ik_c128 value_of(const ik_context *ctx, ik_dtype dtype, const void *element) {
    ik_c128 value;
    convert(ctx, IK_C128, &value, dtype, element);
    return value;
}

static ik_status read_factor(const ik_call *call, struct factor *factor, const ik_tensor *tensor,
                             const char *name, ik_dtype dtype) {
    *factor = (struct factor){.is_one = true};
    if (!tensor)
        return IK_OK;
    ik_view view;
    IK_TRY(ik_view_input(call->name, &view, tensor, name));
    const ik_dtype wide = ik_factor_dtype(dtype);
    if (view.dtype != IK_F32 || wide != IK_F32)
        IK_TRY(ik_check_dtype(call->name, &view, dtype));
    IK_TRY(ik_check_shape(call->name, &view, 0, NULL));
    convert(call->ctx, wide, &factor->bits, view.dtype, view.data);
    const ik_c128 value = value_of(call->ctx, view.dtype, view.data);
    factor->is_one = value.re == 1 && value.im == 0;
    factor->is_zero = value.re == 0 && value.im == 0;
    return IK_OK;
}

/* Gives a view the axis of extent 1 that a vector operand left out, `back` places from the end. */
static void restore_axis(ik_view *view, int32_t back) {
    const int32_t axis = ++view->ndim - back;
    for (int32_t i = view->ndim - 1; i > axis; i--) {
        view->shape[i] = view->shape[i - 1];
        view->steps[i] = view->steps[i - 1];
    }
    view->shape[axis] = 1;
    view->steps[axis] = 0;
}

static void make_matrices(product *p) {
    for (int32_t back = 1; back <= 2; back++) {
        ik_view *vector = &p->views[back == 1 ? B : A];
        if (vector->ndim > 1)
            continue;
        restore_axis(vector, back);
        restore_axis(&p->views[OUT], back);
        if (p->adds_c)
            restore_axis(&p->views[C], back);
    }
}

static ik_matrix matrix_of(const ik_view *view) {
    return (ik_matrix){view->data, view->dtype, view->steps[view->ndim - 2],
                       view->steps[view->ndim - 1], 0};
}

static void describe(ik_gemm *gemm, ik_loop *batch, const product *p) {
    const ik_view *views = p->views, *out = &views[OUT];
    ik_loop_init(batch);
    for (int32_t back = 3; back <= out->ndim; back++) {
        ik_loop_axis axis = {out->shape[out->ndim - back], {0}};
        for (int32_t k = 0; k < (p->adds_c ? OPERANDS : C); k++)
            axis.steps[k] = ik_step_from_end(&views[k], back);
        ik_loop_push(batch, &axis);
    }
    *gemm = (ik_gemm){{.m = out->shape[out->ndim - 2],
                       .n = out->shape[out->ndim - 1],
                       .k = views[A].shape[views[A].ndim - 1],
                       .out = matrix_of(out),
                       .a = matrix_of(&views[A]),
                       .b = matrix_of(&views[B]),
                       .c = p->adds_c ? matrix_of(&views[C]) : (ik_matrix){0},
                       .alpha = p->alpha.is_one ? NULL : &p->alpha.bits,
                       .beta = p->beta.is_one ? NULL : &p->beta.bits,
                       .flags = p->flags},
                      batch};
}

typedef struct reference_job {
    const ik_gemm *gemm;
    ik_reference_kernel *kernel;
} reference_job;

static void move_to_row(ik_matrix *matrix, int64_t offset, int64_t row) {
    if (matrix->data)
        matrix->data += offset + row * matrix->row_step;
}

static void reference_rows(void *data, int32_t task, int64_t begin, int64_t end) {
    (void)task;
    const reference_job *job = data;
    for (int64_t i = begin; i < end;) {
        ik_addmm_args args = job->gemm->args;
        const int64_t row = i % args.m;
        ik_cursor at;
        ik_cursor_seek(&at, job->gemm->batch, i / args.m);
        move_to_row(&args.out, at.offsets[OUT], row);
        move_to_row(&args.a, at.offsets[A], row);
        move_to_row(&args.b, at.offsets[B], 0);
        move_to_row(&args.c, at.offsets[C], row);
        args.m = ik_min(args.m - row, end - i);
        job->kernel(&args);
        i += args.m;
    }
}

static void run_reference(const ik_context *ctx, const ik_gemm *gemm, double flops) {
    reference_job job = {gemm,
                         IK_KERNEL(ctx, matmul.reference[ik_sum_dtype(gemm->args.out.dtype)])};
    const int64_t rows = gemm->batch->count * gemm->args.m;
    ik_parallel(ctx, ik_task_count(ctx, rows, flops), rows, reference_rows, &job);
}

static ik_status offer_to_onednn(ik_call *call, ik_onednn_answer *answer, const product *p,
                                 double flops) {
    const ik_view *views = p->views;
#if IK_WITH_ONEDNN
    const ik_dtype dtype = ik_factor_dtype(views[OUT].dtype);
    if (ik_engine_offers(call->ctx, views[A].dtype, flops)) {
        const double alpha = p->alpha.is_one ? 1 : value_of(call->ctx, dtype, &p->alpha.bits).re;
        const double beta = p->beta.is_one ? 1 : value_of(call->ctx, dtype, &p->beta.bits).re;
        IK_TRY(ik_onednn_matmul(call, answer,
                                &(ik_onednn_product){&views[OUT], &views[A], &views[B], &views[C],
                                                     (float)alpha, p->adds_c ? (float)beta : 0}));
    }
#endif
    return ik_engine_check(call, answer, views[A].dtype, flops);
}

static ik_status compute(ik_call *call, product *p) {
    const ik_context *ctx = call->ctx;
    ik_view *views = p->views;
    if (views[OUT].count == 0)
        return IK_OK;
    IK_TRY(ik_isolate(call, &views[A], &views[OUT]));
    IK_TRY(ik_isolate(call, &views[B], &views[OUT]));
    if (p->adds_c)
        IK_TRY(ik_isolate_unless_in_place(call, &views[C], &views[OUT]));
    make_matrices(p);
    ik_gemm gemm;
    ik_loop batch;
    describe(&gemm, &batch, p);

    const double flops = 2 * (double)views[OUT].count * (double)gemm.args.k;
    const bool scalar = ctx->options.isa == IK_ISA_SCALAR;
    ik_onednn_answer answer = {0};
    IK_TRY(offer_to_onednn(call, &answer, p, flops));
    if (!answer.served && scalar)
        run_reference(ctx, &gemm, flops);
    else if (!answer.served)
        IK_TRY(ik_gemm_compute(call, &gemm));
    if (ctx->verbose)
        ik_engine_log(call, &answer, scalar ? "reference" : ik_gemm_path_name(ctx, &gemm),
                      (const ik_view *[]){&views[OUT], &views[A], &views[B]}, 3);
    return IK_OK;
}

static ik_status addmm(ik_call *call, const ik_tensor *out, const ik_tensor *a, const ik_tensor *b,
                       const ik_tensor *c, const ik_tensor *alpha, const ik_tensor *beta,
                       uint32_t flags) {
    product p;
    p.flags = flags;
    IK_TRY(ik_check_flags(call->name, flags, IK_MATMUL_CONJUGATE_A | IK_MATMUL_CONJUGATE_B));
    IK_TRY(read_operands(call->name, p.views, out, a, b));
    IK_TRY(read_factor(call, &p.alpha, alpha, "alpha", p.views[OUT].dtype));
    IK_TRY(read_factor(call, &p.beta, beta, "beta", p.views[OUT].dtype));
    p.adds_c = !p.beta.is_zero;
    if (c || p.adds_c) {
        IK_TRY(ik_view_input(call->name, &p.views[C], c, "c"));
        IK_TRY(ik_check_same_dtype(call->name, &p.views[OUT], &p.views[C]));
        IK_TRY(ik_view_broadcast(call->name, &p.views[C], &p.views[OUT]));
    }
    return compute(call, &p);
}

static ik_status matmul(ik_call *call, const ik_tensor *out, const ik_tensor *a,
                        const ik_tensor *b) {
    product p;
    p.adds_c = false;
    p.alpha = p.beta = (struct factor){.is_one = true};
    p.flags = 0;
    IK_TRY(read_operands(call->name, p.views, out, a, b));
    return compute(call, &p);
}

ik_status ik_matmul(const ik_context *ctx, const ik_tensor *out, const ik_tensor *a,
                    const ik_tensor *b) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, matmul(&call, out, a, b));
}

ik_status ik_addmm(const ik_context *ctx, const ik_tensor *out, const ik_tensor *a,
                   const ik_tensor *b, const ik_tensor *c, const ik_tensor *alpha,
                   const ik_tensor *beta, uint32_t flags) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, addmm(&call, out, a, b, c, alpha, beta, flags));
}

ik_status ik_matmul_shape(ik_shape *out, const ik_tensor *a, const ik_tensor *b) {
    ik_view left, right;
    ik_shape shape;
    IK_TRY(ik_check_pointer(__func__, out, "out"));
    IK_TRY(ik_view_shape(__func__, &left, a, "a"));
    IK_TRY(ik_view_shape(__func__, &right, b, "b"));
    IK_TRY(find_shape(__func__, &shape, &left, &right));
    *out = shape;
    return IK_OK;
}
