#include "cases/case.h"

#include <string.h>

static int64_t square_root(int64_t n) {
    int64_t root = 1;
    while ((root + 1) * (root + 1) <= n)
        root++;
    return root;
}

/* The everyday shape is a matrix that is nearly square. */
static ik_shape draw_shape(const ik_case *c, ik_rng *rng, int32_t least_ndim) {
    const int64_t size = c->spec.size, rows = square_root(size);
    return c->spec.irregular ? ik_draw_shape(rng, size, least_ndim, true)
                             : (ik_shape){2, {rows, ik_ceil_div(size, rows)}};
}

static void add_operands(ik_case *c, ik_role role, const ik_shape *out, const ik_shape *x) {
    ik_case_add(c, role, c->spec.op.dtype, out);
    ik_case_add(c, IK_INPUT, c->spec.op.dtype, x);
}

/* Adds an axis as a parameter, sometimes counted from the end. */
static void add_axis(ik_case *c, ik_rng *rng, int32_t axis, int32_t ndim) {
    ik_case_add_integer(c, c->spec.irregular && ik_rng_one_in(rng, 3) ? axis - ndim : axis);
}

/* The everyday order is the reverse. */
static void draw_order(const ik_case *c, ik_rng *rng, int32_t *order, int32_t ndim) {
    ik_rng_permutation(rng, order, ndim);
    if (!c->spec.irregular || ik_rng_one_in(rng, 4))
        for (int32_t i = 0; i < ndim; i++)
            order[i] = ndim - 1 - i;
}

typedef struct axis_list {
    int32_t axes[IK_MAX_NDIM];
} axis_list;

static axis_list axes_of(const ik_case *c) {
    axis_list list = {{0}};
    for (int32_t i = 0; i < c->integer_count; i++)
        list.axes[i] = (int32_t)c->integers[i];
    return list;
}

static void draw_copy(ik_case *c, ik_rng *rng) {
    const bool irregular = c->spec.irregular;
    const ik_shape out = irregular ? draw_shape(c, rng, 0) : (ik_shape){1, {c->spec.size}};
    const ik_shape x = irregular ? ik_draw_broadcast(rng, &out) : out;
    add_operands(c, IK_OUTPUT, &out, &x);
}

static ik_status call_copy(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    (void)c;
    return ik_copy(ctx, &t[0], &t[1]);
}

static void draw_fill(ik_case *c, ik_rng *rng) {
    const ik_shape out = draw_shape(c, rng, 0);
    add_operands(c, IK_OUTPUT, &out, &(ik_shape){0});
}

static ik_status call_fill(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    (void)c;
    return ik_fill(ctx, &t[0], &t[1]);
}

static void draw_copy2d(ik_case *c, ik_rng *rng) {
    const int64_t size = ik_max(c->spec.size, 1), most = square_root(size);
    const int64_t rows = c->spec.irregular ? ik_rng_between(rng, 1, most) : most;
    const ik_shape shape = {2, {rows, size / rows}};
    add_operands(c, IK_OUTPUT, &shape, &shape);
}

static bool is_matrix(const ik_tensor *t) { return t->ndim == 2 && t->shape; }

/* Pitches cannot describe every pair of tensors, and ik_copy stands in for the rest. */
static ik_status call_copy2d(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    if (!is_matrix(&t[0]) || !is_matrix(&t[1]) || t[0].dtype != t[1].dtype ||
        t[0].shape[0] != t[1].shape[0] || t[0].shape[1] != t[1].shape[1])
        return call_copy(ctx, c, t);
    const int64_t *shape = t[0].shape, dense[] = {shape[1], 1};
    const int64_t *to = t[0].strides ? t[0].strides : dense;
    const int64_t *from = t[1].strides ? t[1].strides : dense;
    if (to[1] != 1 || from[1] != 1)
        return call_copy(ctx, c, t);
    return ik_copy2d(ctx, t[0].data, to[0], t[1].data, from[0], t[0].dtype, shape[0], shape[1]);
}

static void draw_concatenate(ik_case *c, ik_rng *rng) {
    const bool irregular = c->spec.irregular;
    ik_shape shape = draw_shape(c, rng, 1);
    const int32_t axis = irregular ? (int32_t)ik_rng_between(rng, 0, shape.ndim - 1) : 1;
    add_axis(c, rng, axis, shape.ndim);
    ik_case_add(c, IK_OUTPUT, c->spec.op.dtype, &shape);
    int64_t left = shape.extents[axis];
    for (int64_t parts = irregular ? ik_rng_between(rng, 1, 5) : 2; parts > 0; parts--) {
        shape.extents[axis] = irregular && parts > 1 ? ik_rng_between(rng, 0, left) : left / parts;
        left -= shape.extents[axis];
        ik_case_add(c, IK_INPUT, c->spec.op.dtype, &shape);
    }
}

static ik_status call_concatenate(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    return ik_concatenate(ctx, &t[0], c->count - 1, &t[1], (int32_t)c->integers[0]);
}

/* Adds a slice of an axis as three parameters, and returns how many positions it has. */
static int64_t add_slice(ik_case *c, ik_rng *rng, int64_t extent) {
    const int64_t stride = ik_rng_one_in(rng, 2) ? 1 : ik_rng_between(rng, 1, 3);
    const int64_t low = ik_rng_between(rng, 0, extent / 3);
    const int64_t high = ik_rng_one_in(rng, 30) ? low : extent - ik_rng_between(rng, 0, extent / 3);
    const bool backwards = ik_rng_one_in(rng, 3), from_end = ik_rng_one_in(rng, 3);
    const int64_t bounds[] = {backwards ? high - 1 : low, backwards ? low - 1 : high};
    for (int32_t i = 0; i < 2; i++)
        ik_case_add_integer(c, bounds[i] < 0         ? INT64_MIN
                               : bounds[i] >= extent ? INT64_MAX
                                                     : bounds[i] - from_end * extent);
    ik_case_add_integer(c, backwards ? -stride : stride);
    return ik_ceil_div(high - low, stride);
}

static void draw_slice_update(ik_case *c, ik_rng *rng) {
    const ik_shape out = draw_shape(c, rng, 0);
    ik_shape update = out;
    if (c->spec.irregular) {
        const int64_t nslices = ik_rng_one_in(rng, 2) ? out.ndim : ik_rng_between(rng, 0, out.ndim);
        for (int32_t i = 0; i < nslices; i++)
            update.extents[i] = add_slice(c, rng, out.extents[i]);
        update = ik_draw_broadcast(rng, &update);
    } else {
        ik_case_add_integer(c, 0);
        ik_case_add_integer(c, INT64_MAX);
        ik_case_add_integer(c, 2);
        update.extents[0] = ik_ceil_div(out.extents[0], 2);
    }
    add_operands(c, IK_UPDATED, &out, &update);
}

static ik_status call_slice_update(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    ik_slice slices[IK_CASE_INTEGERS / 3];
    memcpy(slices, c->integers, sizeof slices);
    return ik_slice_update(ctx, &t[0], &t[1], c->integer_count / 3, slices);
}

static void draw_transpose(ik_case *c, ik_rng *rng) {
    const ik_shape x = draw_shape(c, rng, 0);
    ik_shape out = x;
    int32_t order[IK_MAX_NDIM];
    draw_order(c, rng, order, x.ndim);
    for (int32_t i = 0; i < x.ndim; i++) {
        out.extents[i] = x.extents[order[i]];
        add_axis(c, rng, order[i], x.ndim);
    }
    add_operands(c, IK_OUTPUT, &out, &x);
}

static ik_status call_transpose(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    return ik_transpose(ctx, &t[0], &t[1], c->integer_count, axes_of(c).axes);
}

/* The new shape multiplies the old extents together in other groups. */
static void draw_reshape(ik_case *c, ik_rng *rng) {
    const ik_shape factors = draw_shape(c, rng, 0);
    ik_shape shapes[2] = {factors, {1, {ik_shape_count(&factors)}}};
    if (c->spec.irregular) {
        ik_shape *grouped = &shapes[1];
        grouped->ndim = (int32_t)ik_rng_between(rng, factors.ndim > 0, factors.ndim + 1);
        for (int32_t i = 0; i < grouped->ndim; i++)
            grouped->extents[i] = 1;
        const bool in_order = ik_rng_one_in(rng, 2);
        for (int32_t i = 0; i < factors.ndim; i++)
            grouped->extents[in_order ? i * grouped->ndim / factors.ndim
                                      : ik_rng_between(rng, 0, grouped->ndim - 1)] *=
                factors.extents[i];
    }
    const bool splits = ik_rng_one_in(rng, 2);
    add_operands(c, IK_OUTPUT, &shapes[!splits], &shapes[splits]);
    const bool by_columns = c->spec.irregular && ik_rng_one_in(rng, 2);
    ik_case_add_integer(c, by_columns ? IK_COLUMN_MAJOR : IK_ROW_MAJOR);
}

static ik_status call_reshape(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    return ik_reshape(ctx, &t[0], &t[1], (ik_order)c->integers[0]);
}

static void draw_broadcast_in_dim(ik_case *c, ik_rng *rng) {
    const bool irregular = c->spec.irregular;
    const ik_shape out = draw_shape(c, rng, 0);
    ik_shape x = {.ndim = irregular ? (int32_t)ik_rng_between(rng, 0, out.ndim) : 1};
    int32_t order[IK_MAX_NDIM];
    draw_order(c, rng, order, out.ndim);
    for (int32_t i = 0; i < x.ndim; i++) {
        x.extents[i] = irregular && ik_rng_one_in(rng, 5) ? 1 : out.extents[order[i]];
        add_axis(c, rng, order[i], out.ndim);
    }
    add_operands(c, IK_OUTPUT, &out, &x);
}

static ik_status call_broadcast_in_dim(const ik_context *ctx, const ik_case *c,
                                       const ik_tensor *t) {
    return ik_broadcast_in_dim(ctx, &t[0], &t[1], c->integer_count, axes_of(c).axes);
}

/* Draws a shape and two of its axes, and adds those as parameters. */
static ik_shape draw_matrices(ik_case *c, ik_rng *rng, int32_t *first, int32_t *second) {
    const ik_shape shape = draw_shape(c, rng, 2);
    int32_t order[IK_MAX_NDIM];
    draw_order(c, rng, order, shape.ndim);
    add_axis(c, rng, *first = order[1], shape.ndim);
    add_axis(c, rng, *second = order[0], shape.ndim);
    return shape;
}

static void draw_extract_diagonal(ik_case *c, ik_rng *rng) {
    int32_t a, b;
    const ik_shape x = draw_matrices(c, rng, &a, &b);
    ik_shape out = {0};
    for (int32_t i = 0; i < x.ndim; i++)
        if (i != ik_max(a, b))
            out.extents[out.ndim++] =
                i == ik_min(a, b) ? ik_min(x.extents[a], x.extents[b]) : x.extents[i];
    add_operands(c, IK_OUTPUT, &out, &x);
}

static ik_status call_extract_diagonal(const ik_context *ctx, const ik_case *c,
                                       const ik_tensor *t) {
    return ik_extract_diagonal(ctx, &t[0], &t[1], (int32_t)c->integers[0], (int32_t)c->integers[1]);
}

static void draw_embed_diagonal(ik_case *c, ik_rng *rng) {
    const int64_t size = c->spec.size, most = square_root(size);
    const int64_t side = c->spec.irregular ? ik_rng_between(rng, 0, most) : most;
    ik_shape x = c->spec.irregular ? ik_draw_shape(rng, size / ik_max(side * side, 1), 1, true)
                                   : (ik_shape){1, {side}};
    const int32_t axis = (int32_t)ik_rng_between(rng, 0, x.ndim - 1);
    const int32_t new_axis = (int32_t)ik_rng_between(rng, 0, x.ndim);
    x.extents[axis] = side;
    ik_shape out = {.ndim = x.ndim + 1};
    for (int32_t i = 0; i < out.ndim; i++)
        out.extents[i] = i == new_axis ? side : x.extents[i - (i > new_axis)];
    add_axis(c, rng, axis, x.ndim);
    add_axis(c, rng, new_axis, out.ndim);
    add_operands(c, IK_OUTPUT, &out, &x);
}

static ik_status call_embed_diagonal(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    return ik_embed_diagonal(ctx, &t[0], &t[1], (int32_t)c->integers[0], (int32_t)c->integers[1]);
}

static void draw_triangle(ik_case *c, ik_rng *rng) {
    int32_t row, column;
    const ik_shape x = draw_matrices(c, rng, &row, &column);
    int64_t k = 0;
    if (c->spec.irregular && ik_rng_one_in(rng, 8))
        k = ik_rng_one_in(rng, 2) ? INT64_MIN : INT64_MAX;
    else if (c->spec.irregular)
        k = ik_rng_between(rng, -x.extents[row], x.extents[column]);
    ik_case_add_integer(c, k);
    add_operands(c, IK_OUTPUT, &x, &x);
}

static ik_status call_tril(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    const int64_t *p = c->integers;
    return ik_tril(ctx, &t[0], &t[1], (int32_t)p[0], (int32_t)p[1], p[2]);
}

static ik_status call_triu(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    const int64_t *p = c->integers;
    return ik_triu(ctx, &t[0], &t[1], (int32_t)p[0], (int32_t)p[1], p[2]);
}

const ik_generator ik_layout_generators[] = {
    {"ik_copy", draw_copy, call_copy},
    {"ik_fill", draw_fill, call_fill},
    {"ik_copy2d", draw_copy2d, call_copy2d},
    {"ik_concatenate", draw_concatenate, call_concatenate},
    {"ik_slice_update", draw_slice_update, call_slice_update},
    {"ik_transpose", draw_transpose, call_transpose},
    {"ik_reshape", draw_reshape, call_reshape},
    {"ik_broadcast_in_dim", draw_broadcast_in_dim, call_broadcast_in_dim},
    {"ik_extract_diagonal", draw_extract_diagonal, call_extract_diagonal},
    {"ik_embed_diagonal", draw_embed_diagonal, call_embed_diagonal},
    {"ik_tril", draw_triangle, call_tril},
    {"ik_triu", draw_triangle, call_triu},
    {0},
};
