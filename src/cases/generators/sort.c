#include "cases/case.h"

static void choose_domain(const ik_case *c, ik_operand *x, ik_rng *rng) {
    const bool many_ties = c->spec.irregular && ik_rng_one_in(rng, 3);
    if (many_ties || ik_dtype_in(x->dtype, IK_NARROW_FLOATS)) {
        x->low = -40;
        x->high = 40;
    }
}

static void draw_operands(ik_case *c, ik_rng *rng, ik_dtype out_dtype) {
    const ik_case_spec *spec = &c->spec;
    const ik_shape shape =
        spec->irregular ? ik_draw_shape(rng, spec->size, 1, true) : (ik_shape){1, {spec->size}};
    ik_case_add(c, IK_OUTPUT, out_dtype, &shape);
    ik_operand *x = ik_case_add(c, IK_INPUT, spec->op.dtype, &shape);
    ik_case_add_integer(c, ik_rng_between(rng, -shape.ndim, shape.ndim - 1));
    choose_domain(c, x, rng);
}

static void draw_sort(ik_case *c, ik_rng *rng) { draw_operands(c, rng, c->spec.op.dtype); }

static void draw_argsort(ik_case *c, ik_rng *rng) {
    draw_operands(c, rng, ik_draw_position_dtype(c, rng));
}

/* The outputs come first: the values, the indices, or both. Integer 1 says whether there are
 * values. */
static void draw_top_k(ik_case *c, ik_rng *rng) {
    const ik_case_spec *spec = &c->spec;
    const bool irregular = spec->irregular;
    const ik_shape shape =
        irregular ? ik_draw_shape(rng, spec->size, 1, true) : (ik_shape){1, {spec->size}};
    const int64_t axis = ik_rng_between(rng, 0, shape.ndim - 1), n = shape.extents[axis];
    ik_shape top = shape;
    top.extents[axis] = ik_min(ik_ceil_div(n, 50), 40);
    if (irregular) {
        const int64_t most = ik_rng_one_in(rng, 2) ? n : ik_ceil_div(n, 16);
        top.extents[axis] = n == 0 || ik_rng_one_in(rng, 24) ? 0 : ik_rng_between(rng, 1, most);
    }
    const bool has_values = !irregular || !ik_rng_one_in(rng, 4);
    if (has_values)
        ik_case_add(c, IK_OUTPUT, spec->op.dtype, &top);
    if (!has_values || !irregular || !ik_rng_one_in(rng, 3))
        ik_case_add(c, IK_OUTPUT, ik_draw_position_dtype(c, rng), &top);
    choose_domain(c, ik_case_add(c, IK_INPUT, spec->op.dtype, &shape), rng);
    ik_case_add_integer(c, ik_rng_one_in(rng, 2) ? axis : axis - shape.ndim);
    ik_case_add_integer(c, has_values);
    c->flags = irregular && ik_rng_one_in(rng, 2) ? IK_TOP_K_SMALLEST : 0;
}

static ik_status call_sort(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    return ik_sort(ctx, &t[0], &t[1], (int32_t)c->integers[0]);
}

static ik_status call_argsort(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    return ik_argsort(ctx, &t[0], &t[1], (int32_t)c->integers[0]);
}

static ik_status call_sort_descending(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    return ik_sort_descending(ctx, &t[0], &t[1], (int32_t)c->integers[0]);
}

static ik_status call_argsort_descending(const ik_context *ctx, const ik_case *c,
                                         const ik_tensor *t) {
    return ik_argsort_descending(ctx, &t[0], &t[1], (int32_t)c->integers[0]);
}

static ik_status call_top_k(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    const bool has_values = c->count == 3 || c->integers[1],
               has_indices = c->count == 3 || !has_values;
    const ik_tensor *x = &t[c->count - 1];
    return ik_top_k(ctx, has_values ? &t[0] : NULL, has_indices ? x - 1 : NULL, x,
                    (int32_t)c->integers[0], c->flags);
}

const ik_generator ik_sort_generators[] = {
    {"ik_sort", draw_sort, call_sort},
    {"ik_argsort", draw_argsort, call_argsort},
    {"ik_sort_descending", draw_sort, call_sort_descending},
    {"ik_argsort_descending", draw_argsort, call_argsort_descending},
    {"ik_top_k", draw_top_k, call_top_k},
    {0},
};
