#include "ops/conv/geometry.h"

#include "core/options.h"
#include <inttypes.h>

/* Parameters and spans up to this leave the drivers' index arithmetic room in 64 bits. */
#define MOST_PARAMETER INT32_MAX
#define MOST_SPAN (INT64_MAX / 4)

/* The options with their defaults filled in. */
typedef struct parameters {
    int32_t count;
    int64_t stride[2], padding[2], dilation[2], output_padding[2], groups;
} parameters;

/* `least` is also the default. */
static ik_status read_list(const char *function, int64_t *values, const int64_t *callers,
                           int32_t count, const char *name, int64_t least) {
    for (int32_t d = 0; d < count; d++) {
        values[d] = callers ? callers[d] : least;
        if (values[d] < least || values[d] > MOST_PARAMETER)
            return IK_FAIL(function, IK_INVALID_VALUE,
                           "%s is %s but must be from %" PRId64 " to 2^31 - 1", name,
                           ik_list_text(count, callers).text, least);
    }
    return IK_OK;
}

static ik_status read_parameters(const char *function, parameters *p, bool transposed,
                                 const ik_conv_options *callers) {
    ik_conv_options options;
    IK_TRY(ik_read_options(function, &options, sizeof options,
                           IK_SIZE_THROUGH(ik_conv_options, groups), callers));
    IK_TRY(read_list(function, p->stride, options.stride, p->count, "stride", 1));
    IK_TRY(read_list(function, p->padding, options.padding, p->count, "padding", 0));
    IK_TRY(read_list(function, p->dilation, options.dilation, p->count, "dilation", 1));
    IK_TRY(read_list(function, p->output_padding, options.output_padding, p->count,
                     "output_padding", 0));
    for (int32_t d = 0; d < p->count; d++) {
        if (p->output_padding[d] > 0 && !transposed)
            return IK_FAIL(function, IK_INVALID_VALUE,
                           "output_padding is %s but is only for transposed convolutions",
                           ik_list_text(p->count, p->output_padding).text);
        if (p->output_padding[d] >= ik_max(p->stride[d], p->dilation[d]))
            return IK_FAIL(function, IK_INVALID_VALUE,
                           "output_padding is %s but must be less than the stride, %s, or the "
                           "dilation, %s",
                           ik_list_text(p->count, p->output_padding).text,
                           ik_list_text(p->count, p->stride).text,
                           ik_list_text(p->count, p->dilation).text);
    }
    if (options.groups < 0)
        return IK_FAIL(function, IK_INVALID_VALUE, "groups is %" PRId64 " but must not be negative",
                       options.groups);
    if (p->groups && options.groups && options.groups != p->groups)
        return IK_FAIL(function, IK_INVALID_VALUE,
                       "groups is %" PRId64 " but the weights were packed in %" PRId64,
                       options.groups, p->groups);
    p->groups = ik_max(ik_max(options.groups, p->groups), 1);
    return IK_OK;
}

static ik_status find_channels(const char *function, ik_conv *conv, const ik_view *x,
                               const ik_view *weight) {
    const int64_t groups = conv->groups, channels = x->shape[1];
    if (channels % groups != 0 || weight->shape[0] % groups != 0)
        return IK_FAIL(function, IK_INVALID_SHAPE,
                       "groups is %" PRId64 " and does not divide the channels: x is %s, weight "
                       "is %s",
                       groups, ik_shape_text(x).text, ik_shape_text(weight).text);
    conv->inputs = channels / groups;
    conv->outputs = conv->transposed ? weight->shape[1] : weight->shape[0] / groups;
    if (conv->transposed ? weight->shape[0] != channels : weight->shape[1] != conv->inputs)
        return IK_FAIL(function, IK_INVALID_SHAPE,
                       "input channels differ: x is %s, weight is %s as [%s, ...], groups is "
                       "%" PRId64,
                       ik_shape_text(x).text, ik_shape_text(weight).text,
                       conv->transposed ? "Cin, Cout / groups" : "Cout, Cin / groups", groups);
    if (conv->outputs > INT64_MAX / groups)
        return IK_FAIL(function, IK_INVALID_SHAPE,
                       "the output channels overflow: weight is %s, groups is %" PRId64,
                       ik_shape_text(weight).text, groups);
    return IK_OK;
}

static ik_status find_axis(const char *function, ik_conv_axis *axis, bool transposed,
                           const ik_view *x, const ik_view *weight, const parameters *p,
                           int32_t d) {
    const int64_t in = x->shape[2 + d], taps = weight->shape[2 + d];
    const int64_t stride = p->stride[d], padding = p->padding[d], dilation = p->dilation[d];
    if (taps == 0)
        return IK_FAIL(function, IK_INVALID_SHAPE, "weight is %s, an empty kernel",
                       ik_shape_text(weight).text);
    if (taps > MOST_SPAN / dilation || in > MOST_SPAN / (transposed ? stride : 1))
        return IK_FAIL(function, IK_INVALID_SHAPE, "positions overflow: x is %s, weight is %s",
                       ik_shape_text(x).text, ik_shape_text(weight).text);
    const int64_t span = (taps - 1) * dilation + 1;
    if (!transposed && span > in + 2 * padding)
        return IK_FAIL(function, IK_INVALID_SHAPE,
                       "the kernel, %s with dilation %s, is larger than x, %s, with padding %s",
                       ik_list_text(p->count, weight->shape + 2).text,
                       ik_list_text(p->count, p->dilation).text, ik_shape_text(x).text,
                       ik_list_text(p->count, p->padding).text);
    const int64_t out = transposed ? (in - 1) * stride + span + p->output_padding[d] - 2 * padding
                                   : (in + 2 * padding - span) / stride + 1;
    if (out < 1)
        return IK_FAIL(function, IK_INVALID_SHAPE,
                       "no output is left: x is %s, weight is %s, padding is %s",
                       ik_shape_text(x).text, ik_shape_text(weight).text,
                       ik_list_text(p->count, p->padding).text);
    *axis = (ik_conv_axis){.in = in,
                           .out = out,
                           .taps = taps,
                           .stride = stride,
                           .dilation = dilation,
                           .padding = padding};
    return IK_OK;
}

ik_status ik_find_geometry(const char *function, ik_conv *conv, ik_shape *out, const ik_view *x,
                           const ik_view *weight, const ik_conv_options *options) {
    if (weight->ndim != x->ndim)
        return IK_FAIL(function, IK_INVALID_SHAPE, "ranks differ: x is %s, weight is %s",
                       ik_shape_text(x).text, ik_shape_text(weight).text);
    parameters p = {x->ndim - 2, .groups = conv->groups};
    IK_TRY(read_parameters(function, &p, conv->transposed, options));
    conv->batch = x->shape[0];
    conv->groups = p.groups;
    IK_TRY(find_channels(function, conv, x, weight));
    ik_shape shape = {x->ndim, {conv->batch, conv->groups * conv->outputs}};
    conv->axes[0] = (ik_conv_axis){.in = 1, .out = 1, .taps = 1, .stride = 1, .dilation = 1};
    for (int32_t d = 0; d < p.count; d++) {
        ik_conv_axis *axis = &conv->axes[2 - p.count + d];
        IK_TRY(find_axis(function, axis, conv->transposed, x, weight, &p, d));
        shape.extents[2 + d] = axis->out;
    }
    *out = shape;
    return IK_OK;
}
