/* The output is cut into slabs along its outermost axis, and each slab takes its part of every
 * input. So threads share even small inputs, and inputs that interleave meet in the cache. */
#include "core/rearrange.h"
#include "dispatch/entry.h"
#include "drivers/copy.h"
#include "drivers/parallel.h"
#include "drivers/transfer.h"
#include <stdio.h>

enum {
    SLAB_BYTES = 128 << 10,      /* stays in L2 while all inputs add their parts */
    LEAST_PART_BYTES = 16 << 10, /* what an input gives to a slab should repay planning its copy */
};

typedef struct concatenate_job {
    const ik_context *ctx;
    const ik_view *out;
    int32_t count, axis, slab_axis;
    const ik_tensor *inputs;
    int64_t slab_extent;
    ik_whole whole;
} concatenate_job;

typedef ik_status view_reader(const char *, ik_view *, const ik_tensor *, const char *);

static ik_status read_input(const char *function, view_reader *read, ik_view *view,
                            const ik_tensor *inputs, int32_t i) {
    if (read(function, view, &inputs[i], "an input") == IK_OK)
        return IK_OK;
    char name[sizeof "inputs[-2147483648]"]; /* too slow to format unless it is needed */
    snprintf(name, sizeof name, "inputs[%d]", i);
    return read(function, view, &inputs[i], name);
}

static ik_status joined_shape(const char *function, view_reader *read, ik_view *result,
                              int32_t count, const ik_tensor *inputs, int32_t *axis) {
    if (count < 1)
        return IK_FAIL(function, IK_INVALID_ARGUMENT, "count is %d but must be at least 1", count);
    IK_TRY(ik_check_pointer(function, inputs, "inputs"));
    ik_view first, next;
    IK_TRY(read_input(function, read, &first, inputs, 0));
    IK_TRY(ik_check_axis(function, axis, first.ndim));
    int64_t total = first.shape[*axis];
    for (int32_t i = 1; i < count; i++) {
        IK_TRY(read_input(function, read, &next, inputs, i));
        if (next.dtype != first.dtype)
            return IK_FAIL(function, IK_INVALID_DTYPE,
                           "dtypes differ: inputs[0] is %s, inputs[%d] is %s",
                           ik_dtype_name(first.dtype), i, ik_dtype_name(next.dtype));
        bool agrees = next.ndim == first.ndim;
        for (int32_t k = 0; agrees && k < next.ndim; k++)
            agrees = k == *axis || next.shape[k] == first.shape[k];
        if (!agrees)
            return IK_FAIL(function, IK_INVALID_SHAPE,
                           "shapes differ off axis %d: inputs[0] is %s, inputs[%d] is %s", *axis,
                           ik_shape_text(&first).text, i, ik_shape_text(&next).text);
        if (__builtin_add_overflow(total, next.shape[*axis], &total))
            return IK_FAIL(function, IK_INVALID_SHAPE,
                           "the extent of axis %d overflows 63 bits at inputs[%d]", *axis, i);
    }
    first.shape[*axis] = total;
    return ik_view_shape(function, result,
                         &(ik_tensor){NULL, first.dtype, first.ndim, first.shape, NULL},
                         "the result");
}

static void view_checked_input(ik_view *view, const ik_tensor *input) {
    (void)ik_view_input("ik_concatenate", view, input, "an input");
}

static void fill_slab(const concatenate_job *job, int64_t begin, int64_t end) {
    const int32_t axis = job->axis, slab_axis = job->slab_axis;
    const ik_view *out = job->out;
    int64_t offset = 0;
    for (int32_t i = 0; i < job->count; offset += job->inputs[i++].shape[axis]) {
        const int64_t shift = slab_axis == axis ? offset : 0;
        const int64_t first = ik_max(begin - shift, 0);
        const int64_t extent = ik_min(end - shift, job->inputs[i].shape[slab_axis]) - first;
        if (extent <= 0 || job->inputs[i].shape[axis] == 0)
            continue;
        ik_view part;
        view_checked_input(&part, &job->inputs[i]);
        const bool is_run = part.dense && out->dense && slab_axis == axis;
        ik_view_narrow(&part, slab_axis, first, extent, 1);
        char *to = out->data + offset * out->steps[axis] + first * out->steps[slab_axis];
        if (is_run && part.count * ik_size_of(part.dtype) < LEAST_PART_BYTES)
            ik_transfer(job->ctx, 1, part.count, ik_dense(to, part.dtype, 1, part.count),
                        ik_dense(part.data, part.dtype, 1, part.count));
        else
            ik_copy_part(job->ctx, to, out->steps, &part, job->whole);
    }
}

static void fill_slabs(void *data, ik_share share) {
    const concatenate_job *job = data;
    for (; share.begin < share.end; share.begin += job->slab_extent)
        fill_slab(job, share.begin, ik_min(share.begin + job->slab_extent, share.end));
}

static void join(const ik_context *ctx, const ik_view *out, int32_t count, const ik_tensor *inputs,
                 int32_t axis) {
    concatenate_job job = {.ctx = ctx, .out = out, .count = count, .axis = axis, .inputs = inputs};
    for (int32_t k = 1; k < out->ndim; k++)
        if (ik_abs(out->steps[k]) > ik_abs(out->steps[job.slab_axis]))
            job.slab_axis = k;
    const int64_t extent = out->shape[job.slab_axis], bytes = out->count * ik_size_of(out->dtype);
    const int64_t slab_bytes = ik_max(SLAB_BYTES, (int64_t)count * LEAST_PART_BYTES);
    job.slab_extent = job.slab_axis == axis ? extent : ik_ceil_div(slab_bytes, bytes / extent);

    /* Where the axis is too short to share evenly, each copy uses the threads by itself. */
    const int32_t tasks = ik_task_count(ctx, out->count, IK_COPY_NS_PER_BYTE * (double)bytes);
    job.whole = (ik_whole){bytes, .is_shared = ik_shares_evenly(extent, tasks)};
    ik_parallel(ctx, job.whole.is_shared ? tasks : 1, extent, fill_slabs, &job);
}

static ik_status concatenate(ik_call *call, const ik_tensor *out, int32_t count,
                             const ik_tensor *inputs, int32_t axis) {
    ik_view to, result;
    IK_TRY(ik_view_output(call->name, &to, out, "out"));
    IK_TRY(joined_shape(call->name, ik_view_input, &result, count, inputs, &axis));
    IK_TRY(ik_check_dtype(call->name, &to, result.dtype));
    IK_TRY(ik_check_shape(call->name, &to, result.ndim, result.shape));
    if (to.count == 0)
        return IK_OK;

    bool overlaps = false;
    for (int32_t i = 0; i < count && !overlaps; i++) {
        ik_view input;
        view_checked_input(&input, &inputs[i]);
        overlaps = ik_views_may_overlap(&input, &to);
    }
    if (overlaps)
        IK_TRY(ik_scratch(call, &result.data, result.count, ik_size_of(result.dtype)));
    join(call->ctx, overlaps ? &result : &to, count, inputs, axis);
    if (overlaps)
        ik_copy_view(call->ctx, &to, &result);
    return IK_OK;
}

ik_status ik_concatenate(const ik_context *ctx, const ik_tensor *out, int32_t count,
                         const ik_tensor *inputs, int32_t axis) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, concatenate(&call, out, count, inputs, axis));
}

ik_status ik_concatenate_shape(ik_shape *out, int32_t count, const ik_tensor *inputs,
                               int32_t axis) {
    ik_view result;
    IK_TRY(joined_shape(__func__, ik_view_shape, &result, count, inputs, &axis));
    return ik_write_shape(__func__, out, &result);
}
