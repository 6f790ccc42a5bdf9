/* Each group's packed filters are the b of a product whose k runs over the taps: a matrix, or its
 * panels. */
#include "ops/conv/filters.h"

#include "core/catalogue.h"
#include "dispatch/entry.h"
#include "drivers/transfer.h"
#include <inttypes.h>
#include <string.h>

void ik_attach_filters(ik_conv *conv, const ik_view *weight) {
    conv->weight = ik_images_of(weight);
    conv->weight_group_step = weight->shape[0] / conv->groups * weight->steps[0];
    if (conv->transposed) {
        conv->weight.steps[0] = weight->steps[1];
        conv->weight.steps[1] = weight->steps[0];
    }
}

/* [outputs, inputs, Kh, Kw] of one group. */
static void find_extents(int64_t extents[4], const ik_tensor *weight, int64_t groups,
                         bool transposed) {
    extents[transposed] = weight->shape[0] / groups;
    extents[!transposed] = weight->shape[1];
    extents[2] = weight->ndim == 4 ? weight->shape[2] : 1;
    extents[3] = weight->shape[weight->ndim - 1];
}

void ik_attach_packed_filters(ik_conv *conv, const ik_packed *weights) {
    int64_t extents[4];
    find_extents(extents, &weights->tensor, weights->groups, weights->transposed);
    const int64_t width = weights->width ? weights->width : extents[0];
    const int64_t size = ik_size_of(weights->tensor.dtype), row = width * size;
    conv->weight =
        (ik_strided){weights->data, weights->tensor.dtype,
                     .steps = {size, extents[2] * extents[3] * row, extents[3] * row, row}};
    conv->packed = true;
    conv->panel_filters = weights->width;
    conv->panel_step = extents[1] * conv->weight.steps[1];
    conv->weight_group_step =
        (weights->width ? ik_ceil_div(extents[0], width) : 1) * conv->panel_step;
}

static ik_status pack_filters(ik_call *call, ik_packed **out, const ik_tensor *tensor,
                              int64_t groups, uint32_t flags) {
    ik_view weight;
    IK_TRY(ik_check_pointer(call->name, out, "out"));
    IK_TRY(ik_check_flags(call->name, flags, IK_CONV_TRANSPOSED));
    IK_TRY(ik_view_input(call->name, &weight, tensor, "weight"));
    IK_TRY(ik_check_supported(call->name, &ik_conv_family.ops[IK_OP_PACKED_CONV], weight.dtype));
    if (weight.ndim != 3 && weight.ndim != 4)
        return IK_FAIL(call->name, IK_INVALID_SHAPE, "weight is %s but must have rank 3 or 4",
                       ik_shape_text(&weight).text);
    if (groups < 0 || weight.shape[0] % ik_max(groups, 1) != 0)
        return IK_FAIL(call->name, IK_INVALID_VALUE,
                       "groups is %" PRId64 " and does not divide the channels: weight is %s",
                       groups, ik_shape_text(&weight).text);
    ik_conv from = {.transposed = flags & IK_CONV_TRANSPOSED, .groups = ik_max(groups, 1)},
            to = from;
    int64_t extents[4];
    find_extents(extents, tensor, from.groups, from.transposed);
    const int64_t outputs = extents[0],
                  width = ik_width_within_bound(ik_panel_width(call->ctx, weight.dtype), outputs);
    ik_packed plan = {.tensor = {.dtype = weight.dtype, .ndim = weight.ndim},
                      .width = width,
                      .transposed = from.transposed,
                      .groups = from.groups};
    memcpy(plan.shape, weight.shape, weight.ndim * sizeof *plan.shape);
    IK_TRY(ik_new_packed(call, out, &plan, width ? ik_round_up(outputs, width) : outputs,
                         weight.count / ik_max(outputs, 1) * ik_size_of(weight.dtype)));
    ik_attach_filters(&from, &weight);
    ik_attach_packed_filters(&to, *out);
    for (int64_t group = 0; weight.count > 0 && group < from.groups; group++) {
        for (int64_t first = 0; first < outputs; first += extents[0]) {
            extents[0] = ik_min(width ? width : outputs, outputs - first);
            ik_transfer_box(call->ctx, extents, ik_filters_at(&to, group, first),
                            ik_filters_at(&from, group, first));
        }
    }
    return IK_OK;
}

ik_status ik_pack_filters(const ik_context *ctx, ik_packed **out, const ik_tensor *weight,
                          int64_t groups, uint32_t flags) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, pack_filters(&call, out, weight, groups, flags));
}
