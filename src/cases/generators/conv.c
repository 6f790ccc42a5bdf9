/* The integers are the groups, then a pair each of stride, padding, dilation and output padding. */
#include "cases/generators/conv.h"

#include "cases/generators/layer.h"
#include "cases/generators/matmul.h"
#include "core/kernels/conv.h"

/* A case has about this many products for each unit of its size. */
enum { PRODUCTS = 8 };

/* The fused, packed and backward ops take any form, which the case's flags then tell. */
enum { ONE_AXIS = 2 };

static bool has_layer(const ik_case *c) { return c->spec.op.id >= IK_OP_FUSED_CONV; }

static int32_t spatial_axes(const ik_case *c) {
    const int32_t id = c->spec.op.id;
    return (has_layer(c) ? c->flags & ONE_AXIS
                         : id == IK_OP_CONV_1D || id == IK_OP_CONV_TRANSPOSE_1D)
               ? 1
               : 2;
}

static bool is_transposed(const ik_case *c) {
    return has_layer(c) ? c->flags & IK_CONV_TRANSPOSED : c->spec.op.id >= IK_OP_CONV_TRANSPOSE_1D;
}

ik_conv_options ik_case_conv_options(const ik_case *c) {
    const int64_t *p = c->integers;
    return (ik_conv_options){.size = sizeof(ik_conv_options),
                             .stride = p + 1,
                             .padding = p + 3,
                             .dilation = p + 5,
                             .output_padding = p + 7,
                             .groups = p[0]};
}

void ik_case_add_layer(ik_case *c, const ik_layer *l, ik_dtype out_dtype) {
    const int32_t ndim = 2 + spatial_axes(c);
    const bool transposed = is_transposed(c);
    const ik_dtype dtype = c->spec.op.dtype;
    c->integer_count = 9;
    c->integers[0] = l->groups;
    for (int32_t d = 0; d < 2; d++) {
        c->integers[1 + d] = ik_max(l->stride[d], 1);
        c->integers[3 + d] = l->padding[d];
        c->integers[5 + d] = ik_max(l->dilation[d], 1);
        c->integers[7 + d] = l->output_padding[d];
    }
    const ik_shape x = {ndim, {l->batch, l->groups * l->inputs, l->in[0], l->in[1]}};
    const ik_shape weight = {ndim,
                             {l->groups * (transposed ? l->inputs : l->outputs),
                              transposed ? l->outputs : l->inputs, l->kernel[0], l->kernel[1]}};
    const ik_conv_options options = ik_case_conv_options(c);
    ik_shape out = {0};
    (transposed ? ik_conv_transpose_shape
                : ik_conv_shape)(&out, &(ik_tensor){NULL, dtype, ndim, x.extents},
                                 &(ik_tensor){NULL, dtype, ndim, weight.extents}, &options);
    ik_case_add(c, IK_OUTPUT, out_dtype, &out);
    ik_case_add(c, IK_INPUT, dtype, &x);
    ik_case_add(c, IK_INPUT, dtype, &weight);
    if (l->bias)
        ik_case_add(c, IK_INPUT, out_dtype, &(ik_shape){1, {out.extents[1]}});
    const ik_shape *pixels = transposed ? &x : &out;
    c->flops = 2 * (double)ik_shape_count(&weight) * (double)ik_shape_count(pixels) /
               (double)ik_max(pixels->extents[1], 1);
}

/* The greatest side whose square, or itself in 1-D, is at most `count`; at least 1. */
static int64_t side_of(int64_t count, int32_t axes) {
    int64_t side = axes == 1 ? ik_max(count, 1) : 1;
    while (axes == 2 && (side + 1) * (side + 1) <= count)
        side++;
    return side;
}

/* A kernel of 3 with a padding of 1, and as many channels out as in. */
static ik_layer everyday_layer(const ik_case *c) {
    const int32_t axes = spatial_axes(c);
    const int64_t channels = ik_min(side_of(c->spec.size / 16, 2), 64);
    const int64_t weights = channels * channels * (axes == 2 ? 9 : 3);
    const int64_t side = side_of(PRODUCTS * c->spec.size / weights, axes);
    return (ik_layer){.batch = 1,
                      .groups = 1,
                      .inputs = channels,
                      .outputs = channels,
                      .in = {side, side},
                      .kernel = {3, 3},
                      .padding = {1, 1},
                      .bias = true};
}

static int64_t draw_often_1(ik_rng *rng, int64_t most) {
    return ik_rng_one_in(rng, 2) ? 1 : ik_rng_between(rng, 1, most);
}

static void draw_channels(ik_layer *l, ik_rng *rng, int64_t *left) {
    const bool depthwise = ik_rng_one_in(rng, 4);
    l->groups = ik_draw_share(rng, left, depthwise ? 40 : ik_rng_one_in(rng, 3) ? 3 : 1);
    l->outputs = ik_draw_share(rng, left, depthwise ? 2 : ik_rng_one_in(rng, 2) ? 7 : 70);
    l->inputs = ik_draw_share(rng, left, depthwise ? 1 : ik_rng_one_in(rng, 3) ? 300 : 10);
    l->batch = ik_draw_share(rng, left, ik_rng_one_in(rng, 2) ? 3 : 1);
    int64_t *const may_be_empty[] = {&l->batch, &l->inputs, &l->outputs};
    if (ik_rng_one_in(rng, 24))
        *may_be_empty[ik_rng_between(rng, 0, 2)] = 0;
}

/* Makes the axis about `extent` long on the side that has more pixels per tap. */
static void draw_extent(ik_layer *l, ik_rng *rng, int32_t d, int64_t extent, bool transposed) {
    const int64_t span = (l->kernel[d] - 1) * l->dilation[d] + 1, stride = l->stride[d];
    if (transposed) {
        l->in[d] = ik_ceil_div(extent, stride);
        l->output_padding[d] = ik_rng_between(rng, 0, ik_max(stride, l->dilation[d]) - 1);
        const int64_t uncut = (l->in[d] - 1) * stride + span + l->output_padding[d];
        l->padding[d] = ik_rng_between(rng, 0, ik_min(span, (uncut - 1) / 2));
        return;
    }
    const int64_t padded = (extent - 1) * stride + span + ik_rng_between(rng, 0, stride - 1);
    l->padding[d] = ik_rng_between(rng, 0, ik_min(span, padded / 2));
    l->in[d] = padded - 2 * l->padding[d];
}

static ik_layer irregular_layer(const ik_case *c, ik_rng *rng) {
    const int32_t axes = spatial_axes(c);
    const bool pointwise = ik_rng_one_in(rng, 8);
    ik_layer l = {.bias = ik_rng_one_in(rng, 2)};
    int64_t left = PRODUCTS * c->spec.size;
    for (int32_t d = 0; d < axes; d++) {
        l.kernel[d] = pointwise ? 1 : ik_draw_share(rng, &left, ik_rng_one_in(rng, 3) ? 7 : 3);
        l.stride[d] = pointwise ? 1 : draw_often_1(rng, 4);
        l.dilation[d] = ik_rng_one_in(rng, 2) ? 1 : draw_often_1(rng, 6);
    }
    /* Some products are kept for the pixels. */
    left /= 8;
    draw_channels(&l, rng, &left);
    left = ik_min(8 * left + 1, c->spec.size / ik_max(l.batch * l.groups, 1) + 1);
    for (int32_t d = 0; d < axes; d++) {
        const int64_t extent =
            ik_draw_share(rng, &left, d + 1 < axes ? side_of(2 * left, 2) : left);
        if (pointwise)
            l.in[d] = extent;
        else
            draw_extent(&l, rng, d, extent, is_transposed(c));
    }
    return l;
}

static void draw(ik_case *c, ik_rng *rng) {
    const ik_dtype dtype = c->spec.op.dtype;
    const ik_layer layer = c->spec.irregular ? irregular_layer(c, rng) : everyday_layer(c);
    ik_case_add_layer(c, &layer, c->spec.irregular ? ik_draw_product_dtype(c, rng, dtype) : dtype);
}

static void draw_with_layer(ik_case *c, ik_rng *rng) {
    const ik_dtype dtype = c->spec.op.dtype;
    const bool irregular = c->spec.irregular, packs = c->spec.op.id == IK_OP_PACKED_CONV;
    if (irregular)
        c->flags = (ik_rng_one_in(rng, 4) ? IK_CONV_TRANSPOSED : 0) |
                   (ik_rng_one_in(rng, 4) ? ONE_AXIS : 0);
    ik_layer layer = irregular ? irregular_layer(c, rng) : everyday_layer(c);
    layer.bias = false;
    if (irregular && packs && layer.outputs > 7 &&
        layer.groups <= 3) /* enough for panels on every level */
        layer.outputs = ik_rng_between(rng, 57, 64) + 64 * (layer.outputs % 2);
    ik_case_add_layer(c, &layer, irregular ? ik_draw_product_dtype(c, rng, dtype) : dtype);
    ik_draw_mixed_dtypes(c, rng);
    if (packs)
        ik_fit_out_to_packed(c);
    ik_draw_layer(c, rng, layer.groups * layer.outputs);
}

void ik_case_add_layer_gradients(ik_case *c, const ik_layer *layer, uint32_t wanted,
                                 ik_dtype bias) {
    const ik_dtype dtype = c->spec.op.dtype;
    ik_case_add_layer(c, layer, dtype);
    const ik_shape out = c->operands[0].shape, x = c->operands[1].shape,
                   weight = c->operands[2].shape;
    const ik_shape channels = {1, {out.extents[1]}};
    const ik_shape *const shapes[] = {&x, &weight, &channels, &out, &x, &weight};
    c->count = 0;
    c->flops *= __builtin_popcount(wanted & 3);
    for (int32_t k = 0; k < IK_COUNT(shapes); k++)
        if (k >= IK_CONV_OUT_GRAD || wanted >> k & 1)
            ik_case_add_optional(c, k, k < IK_CONV_OUT_GRAD ? IK_OUTPUT : IK_INPUT,
                                 k == IK_CONV_BIAS_GRAD ? bias : dtype, shapes[k]);
}

static void draw_backward(ik_case *c, ik_rng *rng) {
    if (!c->spec.irregular) {
        const ik_layer layer = everyday_layer(c);
        ik_case_add_layer_gradients(c, &layer, 7, c->spec.op.dtype);
        return;
    }
    c->flags = ik_rng_one_in(rng, 4) ? IK_CONV_TRANSPOSED : 0;
    c->flags |= ik_rng_one_in(rng, 4) ? ONE_AXIS : 0;
    const ik_layer layer = irregular_layer(c, rng);
    const uint32_t wanted = ik_rng_one_in(rng, 2) ? 7 : (uint32_t)ik_rng_between(rng, 1, 7);
    ik_case_add_layer_gradients(c, &layer, wanted, ik_draw_dtype(c, rng, IK_FLOATS));
}

static ik_status call_backward(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    const ik_conv_options options = ik_case_conv_options(c);
    const ik_tensor *inputs = ik_case_optional(c, t, IK_CONV_OUT_GRAD);
    return ik_conv_backward(ctx, ik_case_optional(c, t, IK_CONV_X_GRAD),
                            ik_case_optional(c, t, IK_CONV_WEIGHT_GRAD),
                            ik_case_optional(c, t, IK_CONV_BIAS_GRAD), &inputs[0], &inputs[1],
                            &inputs[2], &options, c->flags & ~ONE_AXIS);
}

static ik_status call_fused(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    const ik_conv_options options = ik_case_conv_options(c);
    const ik_layer_options layer = ik_case_layer(c, t);
    return ik_fused_conv(ctx, &t[0], &t[1], &t[2], &options, c->flags & ~ONE_AXIS, &layer);
}

static ik_status call_packed(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    const ik_conv_options options = ik_case_conv_options(c);
    const ik_layer_options layer = ik_case_layer(c, t);
    ik_packed *weights;
    IK_TRY(ik_pack_filters(ctx, &weights, &t[2], options.groups, c->flags & ~ONE_AXIS));
    return ik_done_with(weights, ik_packed_conv(ctx, &t[0], &t[1], weights, &options, &layer));
}

static ik_status call(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    static __typeof__(ik_conv2d) *const functions[] = {ik_conv1d, ik_conv2d, ik_conv_transpose1d,
                                                       ik_conv_transpose2d};
    const ik_conv_options options = ik_case_conv_options(c);
    return functions[c->spec.op.id](ctx, &t[0], &t[1], &t[2], c->count > 3 ? &t[3] : NULL,
                                    &options);
}

const ik_generator ik_conv_generators[] = {
    {"ik_conv1d", draw, call},
    {"ik_conv2d", draw, call},
    {"ik_conv_transpose1d", draw, call},
    {"ik_conv_transpose2d", draw, call},
    {"ik_fused_conv", draw_with_layer, call_fused},
    {"ik_packed_conv", draw_with_layer, call_packed},
    {"ik_conv_backward", draw_backward, call_backward},
    {0},
};
