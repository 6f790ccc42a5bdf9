#include "cases/spoil.h"

#include "core/error.h"
#include <stdio.h>
#include <string.h>

/* The arguments of one call, which can be changed without touching the fixture or the case. */
typedef struct call_copy {
    ik_case c;
    ik_tensor tensors[IK_CASE_OPERANDS];
    int64_t shape[IK_MAX_NDIM + 1], strides[IK_MAX_NDIM + 1];
} call_copy;

/* Each returns whether the call is now certain to be invalid. The others may leave a valid call,
 * but never one that reaches outside the operand's memory. */
typedef bool spoiler(call_copy *call, int32_t k, ik_rng *rng);

static bool has_elements(const call_copy *call, int32_t k) {
    return ik_shape_count(&call->c.operands[k].shape) > 0;
}

static int64_t draw_axis(const call_copy *call, int32_t k, ik_rng *rng) {
    return ik_rng_between(rng, 0, ik_max(call->tensors[k].ndim - 1, 0));
}

static bool null_data(call_copy *call, int32_t k, ik_rng *rng) {
    (void)rng;
    call->tensors[k].data = NULL;
    return has_elements(call, k);
}

static bool null_shape(call_copy *call, int32_t k, ik_rng *rng) {
    (void)rng;
    call->tensors[k].shape = NULL;
    return call->tensors[k].ndim > 0;
}

static bool misaligned_data(call_copy *call, int32_t k, ik_rng *rng) {
    (void)rng;
    const bool matters = has_elements(call, k) && ik_size_of(call->tensors[k].dtype) > 1;
    call->tensors[k].data = (char *)call->tensors[k].data + matters;
    return matters;
}

static bool impossible_rank(call_copy *call, int32_t k, ik_rng *rng) {
    call->tensors[k].ndim = ik_rng_one_in(rng, 2) ? IK_MAX_NDIM + 1 : -1;
    return true;
}

static bool unknown_dtype(call_copy *call, int32_t k, ik_rng *rng) {
    call->tensors[k].dtype =
        ik_rng_one_in(rng, 2) ? 0 : (ik_dtype)ik_rng_between(rng, IK_DTYPE_SLOTS, 1 << 30);
    return true;
}

static bool negative_extent(call_copy *call, int32_t k, ik_rng *rng) {
    const int64_t axis = draw_axis(call, k, rng);
    call->shape[axis] = ik_rng_one_in(rng, 2) ? -1 : INT64_MIN;
    return call->tensors[k].ndim > 0;
}

static bool overflowing_size(call_copy *call, int32_t k, ik_rng *rng) {
    (void)rng;
    call->shape[0] = call->shape[1] = (int64_t)1 << 32;
    return call->tensors[k].ndim > 1 || impossible_rank(call, k, rng);
}

static bool overflowing_stride(call_copy *call, int32_t k, ik_rng *rng) {
    const int64_t axis = draw_axis(call, k, rng);
    call->strides[axis] = ik_rng_one_in(rng, 2) ? INT64_MAX : INT64_MIN;
    return has_elements(call, k) && call->shape[axis] > 1;
}

static bool zero_stride(call_copy *call, int32_t k, ik_rng *rng) {
    const int64_t axis = draw_axis(call, k, rng);
    call->strides[axis] = 0;
    return call->c.operands[k].role != IK_INPUT && has_elements(call, k) && call->shape[axis] > 1;
}

static bool smaller_extent(call_copy *call, int32_t k, ik_rng *rng) {
    const int64_t axis = draw_axis(call, k, rng);
    call->shape[axis] = ik_rng_between(rng, 0, call->shape[axis]);
    return false;
}

static bool other_rank(call_copy *call, int32_t k, ik_rng *rng) {
    ik_tensor *tensor = &call->tensors[k];
    const int32_t least = has_elements(call, k) ? 0 : tensor->ndim;
    tensor->ndim = (int32_t)ik_rng_between(rng, least, ik_min(tensor->ndim + 2, IK_MAX_NDIM));
    return false;
}

static bool other_dtype(call_copy *call, int32_t k, ik_rng *rng) {
    const ik_dtype dtype = ik_draw_dtype(&call->c, rng, IK_ALL_DTYPES);
    if (ik_size_of(dtype) == ik_size_of(call->tensors[k].dtype))
        call->tensors[k].dtype = dtype;
    return false;
}

static bool other_flags(call_copy *call, int32_t k, ik_rng *rng) {
    (void)k;
    call->c.flags ^= 1U << ik_rng_between(rng, 0, 31);
    return false;
}

static bool other_parameter(call_copy *call, int32_t k, ik_rng *rng) {
    static const int64_t values[] = {0,  1,  -1,        2,         -2,        7,
                                     64, 65, INT32_MAX, INT32_MIN, INT64_MAX, INT64_MIN};
    (void)k;
    const int64_t i = ik_rng_between(rng, 0, ik_max(call->c.integer_count - 1, 0));
    call->c.integers[i] = values[ik_rng_between(rng, 0, IK_COUNT(values) - 1)];
    return false;
}

static const struct {
    const char *name;
    spoiler *spoil;
} spoilers[] = {
    {"null data", null_data},
    {"a null shape", null_shape},
    {"misaligned data", misaligned_data},
    {"an impossible rank", impossible_rank},
    {"an unknown dtype", unknown_dtype},
    {"a negative extent", negative_extent},
    {"a size that overflows", overflowing_size},
    {"a stride that overflows", overflowing_stride},
    {"a zero stride", zero_stride},
    {"a smaller extent", smaller_extent},
    {"another rank", other_rank},
    {"another dtype", other_dtype},
    {"other flags", other_flags},
    {"another parameter", other_parameter},
};

static void copy_call(call_copy *call, const ik_fixture *fixture, const ik_case *c, int32_t k) {
    call->c = *c;
    memcpy(call->tensors, fixture->tensors, sizeof call->tensors);
    const ik_tensor *tensor = &fixture->tensors[k];
    for (int32_t axis = 0; axis <= IK_MAX_NDIM; axis++) {
        call->shape[axis] = axis < tensor->ndim ? tensor->shape[axis] : 1;
        call->strides[axis] = axis < tensor->ndim ? fixture->strides[k][axis] : 0;
    }
    call->tensors[k].shape = call->shape;
    call->tensors[k].strides = call->strides;
}

bool ik_spoiled_call_is_clean(ik_fixture *fixture, const ik_context *ctx, const ik_case *c,
                              ik_rng *rng, ik_report *report) {
    const ik_placement placement = (ik_placement)ik_rng_between(rng, 0, IK_PLACEMENT_COUNT - 1);
    ik_fixture_place(fixture, c, placement, ik_rng_next(rng));
    const int32_t k = (int32_t)ik_rng_between(rng, 0, c->count - 1);
    const int64_t way = ik_rng_between(rng, 0, IK_COUNT(spoilers) - 1);
    call_copy call;
    copy_call(&call, fixture, c, k);
    const bool must_fail = spoilers[way].spoil(&call, k, rng);

    ik_set_error("stale", "no message");
    const ik_status status = c->spec.op.generator->call(ctx, &call.c, call.tensors);
    ik_outputs outputs = ik_fixture_collect(fixture, c, status);
    ik_outputs_free(&outputs);
    const char *fault = NULL;
    if (status == IK_OK && must_fail)
        fault = "succeeded";
    else if (outputs.strayed)
        fault = status == IK_OK ? "wrote outside its outputs" : "failed, but wrote";
    else if (status != IK_OK && strncmp(ik_last_error(), "ik_", 3) != 0)
        fault = "failed with no message";

    report->text[0] = '\0';
    if (fault) {
        ik_describe_case(report, c, fixture);
        const size_t used = strlen(report->text);
        snprintf(report->text + used, sizeof report->text - used,
                 "  given %s (operand %d), the call %s", spoilers[way].name, k, fault);
    }
    return !fault;
}
