/* tril and triu. Each row of a matrix is one copy and one fill. Both take in the same row of
 * several matrices at once, so that a batch of small ones costs few calls of the kernel. */
#include "core/kernels/table.h"
#include "core/rearrange.h"
#include "dispatch/entry.h"
#include "drivers/parallel.h"
#include "drivers/strided_copy.h"
#include "ops/layout/operands.h"

enum { GROUP_BYTES = 16384 };

typedef struct triangle_job {
    ik_block_kernel *copy;
    char *to;
    const char *from; /* NULL if the kept elements are already in place */
    bool lower;
    int64_t k;
    ik_loop_axis rows, columns, batch;
    int64_t group, groups; /* how many matrices go together, and how many such groups there are */
    ik_loop others;
} triangle_job;

/* `offsets` are those of the row in the group's first matrix. */
static void write_row(const triangle_job *job, const int64_t *offsets, int64_t row,
                      int64_t matrices) {
    static const ik_c128 zero;
    const int64_t *column = job->columns.steps, *batch = job->batch.steps;
    const int64_t width = job->columns.extent;
    const int64_t edge = ik_min(ik_max(row + job->k + job->lower, 0), width);
    const int64_t kept = job->lower ? edge : width - edge;
    const int64_t first_kept = job->lower ? 0 : edge, first_zero = job->lower ? edge : 0;
    char *to = job->to + offsets[0];
    if (job->from && kept > 0)
        job->copy(&(ik_block){matrices, kept, to + first_kept * column[0], batch[0], column[0],
                              job->from + offsets[1] + first_kept * column[1], batch[1],
                              column[1]});
    if (kept < width)
        job->copy(&(ik_block){matrices, width - kept, to + first_zero * column[0], batch[0],
                              column[0], (const char *)&zero, 0, 0});
}

/* An item is one row of one group. */
static void write_rows(void *data, int32_t task, int64_t begin, int64_t end) {
    (void)task;
    const triangle_job *job = data;
    const int64_t height = job->rows.extent;
    while (begin < end) {
        const int64_t first = begin / height % job->groups * job->group;
        ik_cursor at;
        ik_cursor_seek(&at, &job->others, begin / height / job->groups);
        for (int64_t row = begin % height; row < height && begin < end; row++, begin++) {
            int64_t offsets[2];
            for (int32_t i = 0; i < 2; i++)
                offsets[i] = at.offsets[i] + first * job->batch.steps[i] + row * job->rows.steps[i];
            write_row(job, offsets, row, ik_min(job->group, job->batch.extent - first));
        }
    }
}

static ik_loop_axis axis_of(const ik_view views[2], int32_t axis) {
    return (ik_loop_axis){views[0].shape[axis], {views[0].steps[axis], views[1].steps[axis]}};
}

static void plan(triangle_job *job, const ik_view views[2], int32_t row_axis, int32_t column_axis) {
    job->rows = axis_of(views, row_axis);
    job->columns = axis_of(views, column_axis);
    job->k = ik_min(ik_max(job->k, -job->rows.extent), job->columns.extent);
    /* Rows should run along the output's memory. The other triangle of the transpose is the same.
     */
    if (job->columns.extent == 1 ||
        (job->rows.extent > 1 && ik_abs(job->rows.steps[0]) < ik_abs(job->columns.steps[0]))) {
        job->rows = axis_of(views, column_axis);
        job->columns = axis_of(views, row_axis);
        job->lower = !job->lower;
        job->k = -job->k;
    }
    ik_loop_over(&job->others, views, 2,
                 ik_all_axes(views[0].ndim) & ~ik_axis_bit(row_axis) & ~ik_axis_bit(column_axis));
    ik_loop_follow(&job->others, 0);
    job->batch = ik_loop_take(&job->others, 0);
    job->group = ik_max(GROUP_BYTES / ik_max(job->batch.steps[0], 1), 1);
    job->groups = ik_ceil_div(job->batch.extent, job->group);
}

static ik_status triangle(ik_call *call, const ik_tensor *out, const ik_tensor *x, int32_t row_axis,
                          int32_t column_axis, int64_t k, bool lower) {
    ik_view views[2], *to = &views[0], *from = &views[1];
    IK_TRY(read_operands(call, to, from, out, x, "x"));
    IK_TRY(ik_check_axis_pair(call->name, &row_axis, &column_axis, from->ndim));
    IK_TRY(ik_check_shape(call->name, to, from->ndim, from->shape));
    IK_TRY(ik_isolate_unless_in_place(call, from, to));
    if (to->count == 0)
        return IK_OK;

    const int64_t size = ik_size_of(to->dtype);
    triangle_job job = {IK_KERNEL(call->ctx, layout.copy_block[ik_size_slot(size)]), to->data,
                        from->data, lower, k};
    plan(&job, views, row_axis, column_axis);
    /* A source that runs across the rows is read far better by the whole copy. */
    const bool crosswise = ik_abs(job.columns.steps[1]) > ik_abs(job.columns.steps[0]);
    if (crosswise)
        ik_copy_view(call->ctx, to, from);
    if (crosswise || ik_views_coincide(to, from))
        job.from = NULL;
    const int64_t items = job.others.count * job.groups * job.rows.extent;
    const double total_ns = IK_COPY_NS_PER_BYTE * (double)(to->count * size);
    ik_parallel(call->ctx, ik_task_count(call->ctx, items, total_ns), items, write_rows, &job);
    return IK_OK;
}

ik_status ik_tril(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x, int32_t row_axis,
                  int32_t column_axis, int64_t k) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, triangle(&call, out, x, row_axis, column_axis, k, true));
}

ik_status ik_triu(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x, int32_t row_axis,
                  int32_t column_axis, int64_t k) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, triangle(&call, out, x, row_axis, column_axis, k, false));
}
