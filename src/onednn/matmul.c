#include "onednn/matmul.h"

#include "core/overlap.h"
#include "drivers/loop.h"
#include "onednn/problem.h"
#include <math.h>

enum { OUT, A, B, C, OPERANDS };

/* The product as a batch of matrices. Each axis has a step for every operand. */
typedef struct axes {
    ik_loop batch;
    ik_loop_axis m, n, k;
} axes;

static ik_loop_axis axis_from_end(const ik_view *const *views, int32_t back) {
    ik_loop_axis axis = {views[OUT]->shape[views[OUT]->ndim - back], {0}};
    for (int32_t k = 0; k < OPERANDS; k++)
        axis.steps[k] = ik_step_from_end(views[k], back);
    return axis;
}

static void find_axes(axes *all, const ik_view *const *views) {
    all->n = axis_from_end(views, 1);
    all->m = axis_from_end(views, 2);
    all->k = (ik_loop_axis){views[A]->shape[views[A]->ndim - 1],
                            {[A] = all->n.steps[A], [B] = all->m.steps[B]}};
    all->n.steps[A] = all->m.steps[B] = 0;

    /* Starting from m merges into it the batch axes that only add rows. */
    ik_loop_init(&all->batch);
    ik_loop_push(&all->batch, &all->m);
    for (int32_t back = 3; back <= views[OUT]->ndim; back++) {
        const ik_loop_axis axis = axis_from_end(views, back);
        ik_loop_push(&all->batch, &axis);
    }
    if (all->m.extent > 1 || all->batch.axes[0].steps[B] == 0)
        all->m = ik_loop_take(&all->batch, 0);
}

/* oneDNN broadcasts along batch axes of extent 1, and knows no strides of 0. */
static ik_onednn_operand describe(const ik_view *const *views, int32_t k, const ik_loop *batch,
                                  const ik_loop_axis *rows, const ik_loop_axis *columns) {
    ik_onednn_operand operand = {.dtype = views[k]->dtype};
    for (int32_t i = batch->ndim - 1; i >= 0; i--) {
        const ik_loop_axis *axis = &batch->axes[i];
        ik_onednn_add_axis(&operand, axis->steps[k] == 0 && k != C ? 1 : axis->extent,
                           axis->steps[k]);
    }
    ik_onednn_add_axis(&operand, rows->extent, rows->steps[k]);
    ik_onednn_add_axis(&operand, columns->extent, columns->steps[k]);
    return operand;
}

/* Whether the last two axes are a matrix as BLAS knows it. */
static bool is_blas_matrix(const ik_onednn_operand *operand, bool may_be_transposed) {
    const int64_t *extents = operand->extents + operand->ndim - 2;
    const int64_t *strides = operand->strides + operand->ndim - 2;
    const bool dense_rows = strides[1] == 1 || (extents[1] == 1 && strides[0] <= 1);
    return dense_rows || (may_be_transposed && strides[0] == 1);
}

/* Whether c is one dense row, added to every row of the product as it is. */
static bool is_bias(const ik_onednn_product *product, const axes *all) {
    bool repeats = all->m.steps[C] == 0;
    for (int32_t i = 0; i < all->batch.ndim; i++)
        repeats &= all->batch.axes[i].steps[C] == 0;
    return repeats && product->alpha == 1 && product->beta == 1 &&
           all->n.steps[C] == ik_size_of(product->c->dtype);
}

static void describe_c(ik_onednn_problem *problem, const ik_onednn_product *product,
                       const ik_view *const *views, const axes *all) {
    ik_onednn_operand c = describe(views, C, &all->batch, &all->m, &all->n);
    if (ik_views_coincide(product->c, product->out)) {
        problem->adds_to_dst = true;
    } else if (is_bias(product, all)) {
        for (int32_t axis = 0; axis < c.ndim - 1; axis++)
            c.extents[axis] = 1;
        problem->operands[IK_ONEDNN_BIAS] = c;
        problem->beta = 0;
    } else {
        problem->operands[IK_ONEDNN_ADDEND] = c;
    }
}

static const char *objection_to(const ik_onednn_product *product, const ik_view *c,
                                const axes *all) {
    const ik_dtype dtype = product->out->dtype;
    if ((dtype != product->a->dtype && dtype != IK_F32) || (c && c->dtype != dtype))
        return "it does not take this mix of dtypes";
    if (!isfinite(product->alpha) || !isfinite(product->beta))
        return "alpha or beta is not finite";
    return all->batch.ndim + 2 > DNNL_MAX_NDIMS ? "there are too many batch axes" : NULL;
}

/* It always packs f32 operands, which a thin product does not repay, and it takes a stack of small
 * products one by one. */
static bool is_slower(const axes *all, ik_dtype dtype) {
    enum { LEAST_EXTENT = 32, LEAST_COLUMNS = 8, LEAST_VOLUME = 64 * 64 * 64 };
    const int64_t m = all->m.extent, n = all->n.extent, k = all->k.extent;
    return (double)m * (double)n * (double)k < LEAST_VOLUME ||
           (dtype == IK_F32 && (ik_min(m, k) < LEAST_EXTENT || n < LEAST_COLUMNS));
}

ik_status ik_onednn_matmul(ik_call *call, ik_onednn_answer *answer,
                           const ik_onednn_product *product) {
    const ik_view *c = product->beta != 0 ? product->c : NULL;
    const ik_view *const views[OPERANDS] = {product->out, product->a, product->b, c};
    axes all;
    find_axes(&all, views);
    const char *objection = objection_to(product, c, &all);
    if (objection)
        return ik_onednn_decline(answer, objection);
    if (call->ctx->options.engine == IK_ENGINE_FASTEST && is_slower(&all, product->a->dtype))
        return ik_onednn_decline(answer, IK_ONEDNN_IS_SLOWER);

    /* oneDNN writes rows. For a column-major output it computes the transpose, b' @ a'. */
    const bool transposed = all.m.steps[OUT] == ik_size_of(product->out->dtype);
    const int32_t left = transposed ? B : A, right = transposed ? A : B;
    if (transposed) {
        const ik_loop_axis m = all.m;
        all.m = all.n;
        all.n = m;
    }

    ik_onednn_problem problem = {
        .kind = IK_ONEDNN_MATMUL, .alpha = product->alpha, .beta = product->beta};
    ik_onednn_operand *operands = problem.operands;
    operands[IK_ONEDNN_SRC] = describe(views, left, &all.batch, &all.m, &all.k);
    operands[IK_ONEDNN_WEIGHTS] = describe(views, right, &all.batch, &all.k, &all.n);
    operands[IK_ONEDNN_DST] = describe(views, OUT, &all.batch, &all.m, &all.n);
    if (c)
        describe_c(&problem, product, views, &all);
    for (int32_t role = 0; role <= IK_ONEDNN_DST; role++)
        if (role == IK_ONEDNN_BIAS || is_blas_matrix(&operands[role], role != IK_ONEDNN_DST))
            problem.in_place |= 1U << role;

    char *c_data = c ? c->data : NULL;
    const ik_onednn_part whole = {
        problem, {views[left]->data, views[right]->data, c_data, views[OUT]->data, c_data}};
    return ik_onednn_solve(call, answer, &whole,
                           2 * (double)product->out->count * (double)all.k.extent);
}
