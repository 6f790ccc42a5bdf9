/* Operands: out, x, and perhaps a variance's mean. The integers are the axes, and the real is a
 * correction or an order. A regular case is one row. */
#include "cases/case.h"
#include <math.h>
#include <string.h>

static ik_dtype draw_wider(const ik_case *c, ik_rng *rng) {
    const ik_dtype dtype = c->spec.op.dtype;
    if (!c->spec.irregular || ik_rng_one_in(rng, 2))
        return dtype;
    ik_dtype_set wider = IK_SET(dtype);
    for (ik_dtype to = IK_BOOL; ik_dtype_known(to); to++)
        wider |= ik_can_convert(dtype, to) ? IK_SET(to) : 0;
    return ik_draw_dtype(c, rng, wider);
}

static ik_shape draw_input_shape(const ik_case *c, ik_rng *rng, int32_t least_ndim) {
    return c->spec.irregular ? ik_draw_shape(rng, c->spec.size, least_ndim, true)
                             : (ik_shape){1, {c->spec.size}};
}

static void add_axis(ik_case *c, ik_rng *rng, int32_t axis, int32_t ndim) {
    ik_case_add_integer(c, c->spec.irregular && ik_rng_one_in(rng, 2) ? axis - ndim : axis);
}

static void draw_one_axis(ik_case *c, ik_rng *rng, int32_t ndim) {
    add_axis(c, rng, (int32_t)ik_rng_between(rng, 0, ndim - 1), ndim);
}

static void draw_axes(ik_case *c, ik_rng *rng, int32_t ndim) {
    if (!c->spec.irregular || ik_rng_one_in(rng, 6)) {
        c->flags |= IK_REDUCE_ALL_AXES;
        return;
    }
    int32_t order[IK_MAX_NDIM];
    ik_rng_permutation(rng, order, ndim);
    const int64_t count = ik_rng_one_in(rng, 2) ? ik_min(ndim, 1) : ik_rng_between(rng, 0, ndim);
    for (int32_t i = 0; i < count; i++)
        add_axis(c, rng, order[i], ndim);
}

static void read_axes(int32_t axes[IK_MAX_NDIM], const ik_case *c) {
    for (int32_t i = 0; i < c->integer_count; i++)
        axes[i] = (int32_t)c->integers[i];
}

/* Draws the other flags, and adds the operands. */
static void finish_reduction(ik_case *c, ik_rng *rng, ik_dtype out, const ik_shape *shape) {
    const int32_t op = c->spec.op.id;
    const bool ranks = op == IK_MAX || op == IK_MIN || op == IK_ARGMAX || op == IK_ARGMIN;
    const bool needs_elements =
        ranks || (op == IK_MEAN && !ik_dtype_in(out, IK_FLOATS | IK_COMPLEX));
    if (c->spec.irregular)
        c->flags |= (uint32_t)ik_rng_next(rng) & (IK_REDUCE_KEEP_DIMS | IK_REDUCE_EMPTY_IS_ZERO |
                                                  (ranks ? IK_REDUCE_IGNORE_NAN : 0));
    if (needs_elements && ik_shape_count(shape) == 0)
        c->flags |= IK_REDUCE_EMPTY_IS_ZERO;
    int32_t axes[IK_MAX_NDIM];
    read_axes(axes, c);
    ik_shape reduced;
    ik_reduce_shape(&reduced, &(ik_tensor){NULL, IK_BOOL, shape->ndim, shape->extents},
                    c->integer_count, axes, c->flags);
    ik_case_add(c, IK_OUTPUT, out, &reduced);
    ik_case_add(c, IK_INPUT, c->spec.op.dtype, shape);
}

static void draw_reduce(ik_case *c, ik_rng *rng) {
    const int32_t op = c->spec.op.id;
    const ik_shape shape = draw_input_shape(c, rng, 0);
    draw_axes(c, rng, shape.ndim);
    const ik_dtype out = op == IK_ANY || op == IK_ALL
                             ? ik_draw_dtype(c, rng, IK_SET(IK_BOOL) | IK_SET(IK_U8))
                             : draw_wider(c, rng);
    finish_reduction(c, rng, out, &shape);
}

static void draw_arg_reduce(ik_case *c, ik_rng *rng) {
    const ik_shape shape = draw_input_shape(c, rng, 1);
    draw_one_axis(c, rng, shape.ndim);
    const ik_dtype out = ik_draw_dtype(c, rng, IK_SET(IK_U32) | IK_SET(IK_I32) | IK_SET(IK_I64));
    finish_reduction(c, rng, out, &shape);
}

static ik_dtype draw_wider_float(const ik_case *c, ik_rng *rng) {
    return ik_part_dtype(draw_wider(c, rng));
}

static void draw_statistic(ik_case *c, ik_rng *rng, const double *parameters, int32_t count) {
    const ik_shape shape = draw_input_shape(c, rng, 0);
    draw_axes(c, rng, shape.ndim);
    finish_reduction(c, rng, draw_wider_float(c, rng), &shape);
    c->reals[0] = parameters[c->spec.irregular ? ik_rng_between(rng, 0, count - 1)
                                               : (int64_t)(c->spec.seed % count)];
}

static void draw_variance(ik_case *c, ik_rng *rng) {
    static const double corrections[] = {1, 0, 2.5};
    draw_statistic(c, rng, corrections, IK_COUNT(corrections));
    if (c->spec.irregular && ik_rng_one_in(rng, 2))
        ik_case_add(c, IK_OUTPUT, draw_wider_float(c, rng), &c->operands[0].shape);
}

static void draw_vector_norm(ik_case *c, ik_rng *rng) {
    static const double orders[] = {2, 2, 1, 0, INFINITY, -INFINITY, 3, 0.5, -2};
    draw_statistic(c, rng, orders, IK_COUNT(orders));
}

static void draw_scan(ik_case *c, ik_rng *rng) {
    const ik_shape shape = draw_input_shape(c, rng, 1);
    draw_one_axis(c, rng, shape.ndim);
    if (c->spec.irregular)
        c->flags = (uint32_t)ik_rng_next(rng) & (IK_SCAN_REVERSE | IK_SCAN_EXCLUSIVE);
    ik_case_add(c, IK_OUTPUT, draw_wider(c, rng), &shape);
    ik_case_add(c, IK_INPUT, c->spec.op.dtype, &shape);
}

/* Random values would settle these results within a few elements: an integer product at 0, `any`
 * at true and `all` at false. So all but about one element leave the result open. */
static void keep_result_open(ik_case *c, ik_rng *rng) {
    const ik_operand *x = &c->operands[1];
    const int32_t op = c->spec.op.id;
    const bool is_bool = x->dtype == IK_BOOL, multiplies = op == IK_PROD || op == IK_SCAN_PROD;
    const bool wants_zeros = op == IK_ANY || (is_bool && (op == IK_MAX || op == IK_SCAN_MAX));
    const bool wants_odd = op == IK_ALL || (is_bool && (op == IK_MIN || op == IK_SCAN_MIN)) ||
                           (multiplies && !ik_dtype_in(x->dtype, IK_FLOATS | IK_COMPLEX));
    if (c->spec.distribution > IK_VALUES_RARE_SPECIALS || (!wants_zeros && !wants_odd))
        return;
    const int64_t size = ik_size_of(x->dtype), count = ik_shape_count(&x->shape);
    for (int64_t i = 0; i < count; i++) {
        uint8_t *element = (uint8_t *)x->values + i * size;
        if (ik_rng_one_in(rng, count))
            memset(element, wants_zeros, size);
        else if (wants_zeros)
            memset(element, 0, size);
        else
            *element |= 1;
    }
}

static ik_status call_reduce(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    int32_t axes[IK_MAX_NDIM];
    read_axes(axes, c);
    return ik_reduce(ctx, c->spec.op.id, &t[0], &t[1], c->integer_count, axes, c->flags);
}

static ik_status call_arg_reduce(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    return ik_arg_reduce(ctx, c->spec.op.id, &t[0], &t[1], (int32_t)c->integers[0], c->flags);
}

static ik_status call_scan(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    return ik_scan(ctx, c->spec.op.id, &t[0], &t[1], (int32_t)c->integers[0], c->flags);
}

static ik_status call_variance(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    int32_t axes[IK_MAX_NDIM];
    read_axes(axes, c);
    return ik_variance(ctx, &t[0], c->count > 2 ? &t[2] : NULL, &t[1], c->integer_count, axes,
                       c->reals[0], c->flags);
}

static ik_status call_vector_norm(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    int32_t axes[IK_MAX_NDIM];
    read_axes(axes, c);
    return ik_vector_norm(ctx, &t[0], &t[1], c->reals[0], c->integer_count, axes, c->flags);
}

const ik_generator ik_reduce_generators[] = {
    {"ik_reduce", draw_reduce, call_reduce, .adjust = keep_result_open},
    {"ik_arg_reduce", draw_arg_reduce, call_arg_reduce},
    {"ik_scan", draw_scan, call_scan, .adjust = keep_result_open},
    {"ik_variance", draw_variance, call_variance},
    {"ik_vector_norm", draw_vector_norm, call_vector_norm},
    {0},
};
