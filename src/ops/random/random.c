/* The entry points of the random ops, and the ranges that keep a draw within its bounds. */
#include "core/kernels/table.h"
#include "dispatch/entry.h"
#include "ops/random/catalogue.h"
#include "ops/random/categorical.h"
#include "ops/random/stream.h"
#include <inttypes.h>
#include <isokern/random.h>
#include <math.h>
#include <string.h>

typedef struct operands {
    ik_view out, keys;
} operands;

static ik_status read_operands(const ik_call *call, operands *o, ik_random_op op,
                               const ik_tensor *out, const ik_tensor *keys) {
    IK_TRY(ik_view_output(call->name, &o->out, out, "out"));
    IK_TRY(ik_view_input(call->name, &o->keys, keys, "keys"));
    IK_TRY(ik_check_dtype(call->name, &o->keys, IK_U32));
    const int32_t batch_ndim = o->keys.ndim - 1;
    if (batch_ndim < 0 || o->keys.shape[batch_ndim] != 2)
        return IK_FAIL(call->name, IK_INVALID_SHAPE, "keys is %s, but its last extent must be 2",
                       ik_shape_text(&o->keys).text);
    for (int32_t axis = 0; axis < batch_ndim; axis++)
        if (axis >= o->out.ndim || o->out.shape[axis] != o->keys.shape[axis])
            return IK_FAIL(call->name, IK_INVALID_SHAPE,
                           "out is %s, which does not start with the batch of keys, %s",
                           ik_shape_text(&o->out).text,
                           ik_list_text(batch_ndim, o->keys.shape).text);
    if (op != IK_RANDOM_SPLIT)
        return ik_check_supported(call->name, &ik_random_family.ops[op], o->out.dtype);
    if (o->out.ndim != batch_ndim + 2 || o->out.shape[batch_ndim + 1] != 2)
        return IK_FAIL(call->name, IK_INVALID_SHAPE,
                       "out is %s, but must be the batch of keys, %s, and then [n, 2]",
                       ik_shape_text(&o->out).text, ik_list_text(batch_ndim, o->keys.shape).text);
    return ik_check_dtype(call->name, &o->out, IK_U32);
}

static ik_status words(ik_call *call, ik_random_op op, const ik_tensor *out,
                       const ik_tensor *keys) {
    operands o;
    IK_TRY(read_operands(call, &o, op, out, keys));
    return ik_draw(call, &(ik_distribution){.stream_bytes = ik_size_of(o.out.dtype)}, &o.out,
                   &o.keys);
}

/* x, rounded as the kernels for a dtype hold it. */
static double as_computed(ik_dtype dtype, double x) { return dtype == IK_F64 ? x : (float)x; }

static double largest_value(ik_dtype dtype) {
    if (dtype == IK_F8E4M3) /* it has numbers where the others have infinity */
        return 448;
    return ldexp(2 - ldexp(1, -ik_dtypes[dtype].mantissa_bits), ik_exponent_bias(dtype));
}

/* The dtype's greatest finite value that is at most x; or if there is none, a number below them. */
static double round_down(ik_dtype dtype, double x) {
    const int32_t exponent = (int32_t)ik_max(ilogb(x), 1 - ik_exponent_bias(dtype));
    const int32_t last_place = isinf(x) ? 0 : exponent - ik_dtypes[dtype].mantissa_bits;
    return fmin(ldexp(floor(ldexp(x, -last_place)), last_place), largest_value(dtype));
}

static double value_below(ik_dtype dtype, double x) {
    return round_down(dtype, nextafter(x, -INFINITY));
}

static ik_random_scaling uniform_scaling(ik_dtype dtype, double low, double high) {
    const double offset = as_computed(dtype, low), top = as_computed(dtype, high);
    return (ik_random_scaling){.cap = value_below(dtype, 1),
                               .scale = dtype == IK_F64 ? top - offset : (float)top - (float)offset,
                               .offset = offset,
                               .least = -round_down(dtype, -low),
                               .most = value_below(dtype, high)};
}

static void add_pass(ik_distribution *d, ik_run_kernel *kernel, const ik_random_scaling *scaling) {
    d->passes[d->count++] = (struct ik_random_pass){kernel, scaling};
}

/* Completes a distribution whose passes give f32 or f64, and draws from it. */
static ik_status draw_floats(ik_call *call, ik_random_op op, ik_distribution *d, operands *o) {
    const ik_dtype dtype = o->out.dtype;
    if (ik_dtype_in(dtype, IK_NARROW_FLOATS))
        add_pass(d, IK_KERNEL(call->ctx, cast.convert[IK_F32][dtype]), NULL);
    d->stream_bytes = ik_size_of(ik_f32_or_f64(dtype));
    d->cost = ik_random_family.ops[op].cost;
    return ik_draw(call, d, &o->out, &o->keys);
}

static ik_status uniform(ik_call *call, const ik_tensor *out, const ik_tensor *keys, double low,
                         double high) {
    operands o;
    IK_TRY(read_operands(call, &o, IK_RANDOM_UNIFORM, out, keys));
    const ik_dtype dtype = o.out.dtype, compute = ik_f32_or_f64(dtype);
    if (!(low < high))
        return IK_FAIL(call->name, IK_INVALID_VALUE, "low is %.15g, which is not below high, %.15g",
                       low, high);
    const ik_random_scaling scaling = uniform_scaling(dtype, low, high);
    if (!isfinite(scaling.scale))
        return IK_FAIL(call->name, IK_INVALID_VALUE,
                       "high - low overflows %s: low is %.15g, high is %.15g",
                       ik_dtype_name(compute), low, high);
    if (scaling.least > scaling.most)
        return IK_FAIL(call->name, IK_INVALID_VALUE, "[%.15g, %.15g) holds no value of %s", low,
                       high, ik_dtype_name(dtype));
    ik_distribution d = {0};
    add_pass(&d, IK_KERNEL(call->ctx, random.uniform[compute]), &scaling);
    return draw_floats(call, IK_RANDOM_UNIFORM, &d, &o);
}

static ik_status normal(ik_call *call, const ik_tensor *out, const ik_tensor *keys, double mean,
                        double deviation) {
    operands o;
    IK_TRY(read_operands(call, &o, IK_RANDOM_NORMAL, out, keys));
    const ik_dtype dtype = o.out.dtype, compute = ik_f32_or_f64(dtype);
    const ik_random_scaling scaling = {.scale = as_computed(dtype, deviation),
                                       .offset = as_computed(dtype, mean),
                                       .least = -largest_value(dtype),
                                       .most = largest_value(dtype)};
    if (!isfinite(scaling.offset) || !isfinite(scaling.scale))
        return IK_FAIL(call->name, IK_INVALID_VALUE,
                       "mean is %.15g and deviation is %.15g, but both must be finite in %s", mean,
                       deviation, ik_dtype_name(compute));
    if (deviation < 0)
        return IK_FAIL(call->name, IK_INVALID_VALUE, "deviation is %.15g, which is negative",
                       deviation);
    const ik_random_scaling open_interval = uniform_scaling(compute, -value_below(compute, 1), 1);
    ik_distribution d = {0};
    add_pass(&d, IK_KERNEL(call->ctx, random.uniform[compute]), &open_interval);
    add_pass(&d, IK_KERNEL(call->ctx, elementwise.map[IK_ERFINV][compute]), NULL);
    add_pass(&d, IK_KERNEL(call->ctx, random.normal[compute]), &scaling);
    return draw_floats(call, IK_RANDOM_NORMAL, &d, &o);
}

static ik_status categorical(ik_call *call, const ik_tensor *out, const ik_tensor *keys,
                             const ik_tensor *logits) {
    operands o;
    ik_view rows;
    IK_TRY(ik_view_output(call->name, &o.out, out, "out"));
    IK_TRY(ik_view_input(call->name, &o.keys, keys, "keys"));
    IK_TRY(ik_view_input(call->name, &rows, logits, "logits"));
    IK_TRY(ik_check_position_dtype(call->name, &o.out));
    IK_TRY(ik_check_dtype(call->name, &o.keys, IK_U32));
    const int32_t last = rows.ndim - 1;
    if (last < 0 || rows.shape[last] == 0)
        return IK_FAIL(call->name, IK_INVALID_SHAPE, "logits is %s, which has no category to draw",
                       ik_shape_text(&rows).text);
    int64_t shape[IK_MAX_NDIM];
    memcpy(shape, rows.shape, last * sizeof *shape);
    shape[last] = 2;
    IK_TRY(ik_check_shape(call->name, &o.out, last, shape));
    IK_TRY(ik_check_shape(call->name, &o.keys, last + 1, shape));
    if (rows.shape[last] > INT32_MAX && o.out.dtype != IK_I64)
        return IK_FAIL(call->name, IK_INVALID_DTYPE,
                       "out is %s, but %" PRId64 " categories need i64", ik_dtype_name(o.out.dtype),
                       rows.shape[last]);
    IK_TRY(
        ik_check_supported(call->name, &ik_random_family.ops[IK_RANDOM_CATEGORICAL], rows.dtype));
    return o.out.count ? ik_draw_categories(call, &o.out, &o.keys, &rows) : IK_OK;
}

ik_status ik_random_key(uint32_t out[2], uint64_t seed) {
    IK_TRY(ik_check_pointer(__func__, out, "out"));
    out[0] = (uint32_t)(seed >> 32);
    out[1] = (uint32_t)seed;
    return IK_OK;
}

ik_status ik_random_split(const ik_context *ctx, const ik_tensor *out, const ik_tensor *keys) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, words(&call, IK_RANDOM_SPLIT, out, keys));
}

ik_status ik_random_bits(const ik_context *ctx, const ik_tensor *out, const ik_tensor *keys) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, words(&call, IK_RANDOM_BITS, out, keys));
}

ik_status ik_random_uniform(const ik_context *ctx, const ik_tensor *out, const ik_tensor *keys,
                            double low, double high) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, uniform(&call, out, keys, low, high));
}

ik_status ik_random_normal(const ik_context *ctx, const ik_tensor *out, const ik_tensor *keys,
                           double mean, double deviation) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, normal(&call, out, keys, mean, deviation));
}

ik_status ik_random_categorical(const ik_context *ctx, const ik_tensor *out, const ik_tensor *keys,
                                const ik_tensor *logits) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, categorical(&call, out, keys, logits));
}
