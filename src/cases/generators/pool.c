/* A pooling's integers are its kernel, stride, padding, dilation and divisor. A bilinear resize's
 * reals are its scales. The indices of a maximum come last. */
#include "core/kernels/pool.h"
#include "cases/case.h"
#include <math.h>

/* [N, C, H, W] with about `size` elements. */
static ik_shape draw_images(ik_rng *rng, int64_t size, bool irregular) {
    if (!irregular) {
        const int64_t side = ik_max(ik_min((int64_t)sqrt((double)size / 32), 112), 1);
        return (ik_shape){4, {1, ik_ceil_div(size, side * side), side, side}};
    }
    ik_shape shape = {4, {ik_rng_between(rng, 1, 3)}};
    int32_t order[3];
    ik_rng_permutation(rng, order, 3);
    int64_t left = ik_max(size / shape.extents[0], 1);
    for (int32_t i = 0; i < 3; i++) {
        shape.extents[1 + order[i]] =
            i == 2 ? left : ik_rng_between(rng, 1, ik_min(left, i ? 20 : 70));
        left /= shape.extents[1 + order[i]];
    }
    if (ik_rng_one_in(rng, 24))
        shape.extents[ik_rng_between(rng, 0, 1)] = 0;
    return shape;
}

static ik_pool2d_options pool_options(const ik_case *c) {
    const int64_t *p = c->integers;
    return (ik_pool2d_options){sizeof(ik_pool2d_options),
                               {p[0], p[1]},
                               {p[2], p[3]},
                               {p[4], p[5]},
                               {p[6], p[7]},
                               p[8],
                               c->flags};
}

/* Keeps them only if they suit x. */
static void draw_later_options(ik_case *c, ik_rng *rng, const ik_tensor *x) {
    c->integer_count = 9;
    c->flags = (uint32_t)ik_rng_next(rng) & (IK_POOL_CEIL_MODE | IK_POOL_EXCLUDE_PADDING);
    c->integers[8] = ik_rng_one_in(rng, 4) ? ik_rng_between(rng, -2, 7) : 0;
    for (int32_t d = 0; d < 2; d++) {
        c->integers[6 + d] = ik_rng_between(rng, 0, 3);
        const ik_pool2d_options options = pool_options(c);
        if (ik_pool2d_shape(&(ik_shape){0}, x, &options) != IK_OK)
            c->integers[6 + d] = 0;
    }
}

static void draw_pool(ik_case *c, ik_rng *rng) {
    const bool irregular = c->spec.irregular;
    const ik_shape x = draw_images(rng, c->spec.size, irregular);
    c->integer_count = 6;
    for (int32_t d = 0; d < 2; d++) {
        const int64_t in = x.extents[2 + d];
        int64_t kernel = 3, stride = 2, padding = 1;
        if (irregular && ik_rng_one_in(rng, 5)) {
            kernel = in;
            stride = padding = 0;
        } else if (irregular) {
            kernel = ik_rng_between(rng, 1, 4);
            stride = ik_rng_between(rng, 0, 4);
            padding = ik_rng_between(rng, ik_max(kernel - in + 1, 0) / 2, kernel - 1);
        }
        c->integers[d] = kernel;
        c->integers[2 + d] = stride;
        c->integers[4 + d] = padding;
    }
    const ik_tensor images = {NULL, c->spec.op.dtype, 4, x.extents};
    /* The digests of the first two ops were recorded before those options existed. */
    if (irregular && (c->spec.op.id > IK_OP_MAX_POOL || !c->spec.last_dtype))
        draw_later_options(c, rng, &images);
    const ik_pool2d_options options = pool_options(c);
    ik_shape out = {0};
    ik_pool2d_shape(&out, &images, &options);
    ik_case_add(c, IK_OUTPUT, c->spec.op.dtype, &out);
    ik_case_add(c, IK_INPUT, c->spec.op.dtype, &x);
}

static void add_resize(ik_case *c, ik_rng *rng, const ik_shape *out) {
    ik_shape x = *out;
    for (int32_t axis = 2; axis < x.ndim; axis++)
        x.extents[axis] = c->spec.irregular && !ik_rng_one_in(rng, 4)
                              ? ik_rng_between(rng, 1, out->extents[axis] * 3 / 2 + 1)
                              : ik_ceil_div(out->extents[axis], 2);
    ik_case_add(c, IK_OUTPUT, c->spec.op.dtype, out);
    ik_case_add(c, IK_INPUT, c->spec.op.dtype, &x);
}

static void draw_nearest1d(ik_case *c, ik_rng *rng) {
    ik_shape out = draw_images(rng, c->spec.size, c->spec.irregular);
    out.ndim = 3;
    out.extents[2] *= out.extents[3];
    add_resize(c, rng, &out);
}

static void draw_nearest2d(ik_case *c, ik_rng *rng) {
    const ik_shape out = draw_images(rng, c->spec.size, c->spec.irregular);
    add_resize(c, rng, &out);
}

static void draw_bilinear(ik_case *c, ik_rng *rng) {
    draw_nearest2d(c, rng);
    if (!c->spec.irregular)
        return;
    c->flags = ik_rng_one_in(rng, 3) ? IK_UPSAMPLE_ALIGN_CORNERS : 0;
    for (int32_t d = 0; d < 2; d++)
        c->reals[d] = ik_rng_one_in(rng, 2) ? ik_rng_real(rng, 0.3, 4) : 0;
}

static ik_operand *add_indices(ik_case *c, ik_rng *rng, ik_role role, const ik_shape *shape) {
    return ik_case_add(c, role, c->spec.irregular && ik_rng_one_in(rng, 2) ? IK_I32 : IK_I64,
                       shape);
}

static void draw_pool_with_indices(ik_case *c, ik_rng *rng) {
    draw_pool(c, rng);
    add_indices(c, rng, IK_OUTPUT, &c->operands[0].shape);
}

/* Makes a case of an op into one of its gradient. */
static void swap_shapes(ik_case *c) {
    const ik_shape out = c->operands[0].shape;
    c->operands[0].shape = c->operands[1].shape;
    c->operands[1].shape = out;
}

static void draw_pool_backward(ik_case *c, ik_rng *rng) {
    draw_pool(c, rng);
    swap_shapes(c);
}

static void draw_max_pool_backward(ik_case *c, ik_rng *rng) {
    draw_pool_backward(c, rng);
    ik_operand *indices = add_indices(c, rng, IK_INPUT, &c->operands[1].shape);
    const int64_t *x = c->operands[0].shape.extents;
    indices->tame = true;
    indices->low = 0;
    indices->high = (double)(x[2] * x[3] - 1);
}

static void draw_bilinear_backward(ik_case *c, ik_rng *rng) {
    draw_bilinear(c, rng);
    swap_shapes(c);
}

static ik_status call_with_indices(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    const ik_pool2d_options options = pool_options(c);
    return ik_max_pool2d_with_indices(ctx, &t[0], &t[2], &t[1], &options);
}

static ik_status call_max_backward(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    (void)c;
    return ik_max_pool2d_backward(ctx, &t[0], &t[1], &t[2]);
}

static ik_status call_avg_pool(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    const ik_pool2d_options options = pool_options(c);
    return (c->spec.op.id == IK_OP_AVG_POOL ? ik_avg_pool2d
                                            : ik_avg_pool2d_backward)(ctx, &t[0], &t[1], &options);
}

static ik_status call_max_pool(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    const ik_pool2d_options options = pool_options(c);
    return ik_max_pool2d(ctx, &t[0], &t[1], &options);
}

static ik_status call_nearest(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    return (c->operands[0].shape.ndim == 3 ? ik_upsample_nearest1d
                                           : ik_upsample_nearest2d)(ctx, &t[0], &t[1]);
}

static ik_status call_bilinear(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    const ik_upsample_options options = {sizeof options, {c->reals[0], c->reals[1]}, c->flags};
    return (c->spec.op.id == IK_OP_BILINEAR
                ? ik_upsample_bilinear2d
                : ik_upsample_bilinear2d_backward)(ctx, &t[0], &t[1], &options);
}

const ik_generator ik_pool_generators[] = {
    {"ik_avg_pool2d", draw_pool, call_avg_pool},
    {"ik_max_pool2d", draw_pool, call_max_pool},
    {"ik_upsample_nearest1d", draw_nearest1d, call_nearest},
    {"ik_upsample_nearest2d", draw_nearest2d, call_nearest},
    {"ik_upsample_bilinear2d", draw_bilinear, call_bilinear},
    {"ik_max_pool2d_with_indices", draw_pool_with_indices, call_with_indices},
    {"ik_max_pool2d_backward", draw_max_pool_backward, call_max_backward},
    {"ik_avg_pool2d_backward", draw_pool_backward, call_avg_pool},
    {"ik_upsample_bilinear2d_backward", draw_bilinear_backward, call_bilinear},
    {0},
};
