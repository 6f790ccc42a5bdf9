/* tril and triu. Each row that the diagonal crosses is one copy and one fill. Both take in the same
 * row of several matrices at once, so that a batch of small ones costs few calls of the kernel. */
#include "core/rearrange.h"
#include "dispatch/entry.h"
#include "drivers/copy.h"
#include "drivers/parallel.h"
#include "drivers/transfer.h"

enum { GROUP_BYTES = IK_L1_BYTES / 2 }; /* stays in cache from the first row to the last */

typedef struct triangle_job {
    const ik_context *ctx;
    ik_dtype dtype;
    char *to;
    const char *from; /* NULL if the kept elements are already in place */
    bool lower;
    int64_t k;
    ik_loop_axis rows, columns, batch;
    int64_t group, groups; /* how many matrices go together, and how many such groups there are */
    ik_loop others;
} triangle_job;

/* The column at which a row changes between kept elements and zeros. */
static int64_t edge_of(const triangle_job *job, int64_t row) {
    return ik_min(ik_max(row + job->k + job->lower, 0), job->columns.extent);
}

/* How many rows from this one on have its edge: the diagonal misses those above and below it. */
static int64_t rows_alike(const triangle_job *job, int64_t row) {
    const int64_t edge = edge_of(job, row), left = job->rows.extent - row;
    if (edge == job->columns.extent)
        return left;
    return edge == 0 ? ik_min(1 - (row + job->k + job->lower), left) : 1;
}

/* `out` and `x` hold some rows with one edge, of each of the group's matrices. */
static void write_alike(const triangle_job *job, ik_strided out, ik_strided x, int64_t edge,
                        int64_t rows, int64_t matrices) {
    static const ik_c128 zero;
    const int64_t width = job->columns.extent, kept = job->lower ? edge : width - edge;
    const int64_t first_kept = job->lower ? 0 : edge, first_zero = job->lower ? edge : 0;
    if (x.data && kept > 0)
        ik_transfer_box(job->ctx, (int64_t[]){1, rows, matrices, kept}, ik_at(out, 0, first_kept),
                        ik_at(x, 0, first_kept));
    if (kept < width)
        ik_transfer_box(job->ctx, (int64_t[]){1, rows, matrices, width - kept},
                        ik_at(out, 0, first_zero), ik_matrix(&zero, out.dtype, 0, 0));
}

/* An item is one row of one group. */
static void write_rows(void *data, ik_share share) {
    const triangle_job *job = data;
    const int64_t height = job->rows.extent;
    while (share.begin < share.end) {
        const int64_t first = share.begin / height % job->groups * job->group;
        ik_cursor at;
        ik_cursor_seek(&at, &job->others, share.begin / height / job->groups);
        ik_strided out = ik_matrix_at(&at, IK_OUT, job->to, job->dtype, &job->batch, &job->columns);
        ik_strided x = ik_matrix_at(&at, IK_X, job->from, job->dtype, &job->batch, &job->columns);
        out.item_step = job->rows.steps[IK_OUT];
        x.item_step = job->rows.steps[IK_X];
        for (int64_t row = share.begin % height, rows; row < height && share.begin < share.end;
             row += rows, share.begin += rows) {
            rows = ik_min(rows_alike(job, row), share.end - share.begin);
            write_alike(job, ik_box_at(out, 0, row, first, 0), ik_box_at(x, 0, row, first, 0),
                        edge_of(job, row), rows, ik_min(job->group, job->batch.extent - first));
        }
    }
}

static ik_loop_axis axis_of(const ik_view views[2], int32_t axis) {
    return (ik_loop_axis){views[IK_OUT].shape[axis],
                          {views[IK_OUT].steps[axis], views[IK_X].steps[axis]}};
}

static void plan(triangle_job *job, const ik_view views[2], int32_t row_axis, int32_t column_axis) {
    job->rows = axis_of(views, row_axis);
    job->columns = axis_of(views, column_axis);
    job->k = ik_min(ik_max(job->k, -job->rows.extent), job->columns.extent);
    /* Rows should run along the output's memory; the transpose's other triangle is the same. */
    if (job->columns.extent == 1 ||
        (job->rows.extent > 1 &&
         ik_abs(job->rows.steps[IK_OUT]) < ik_abs(job->columns.steps[IK_OUT]))) {
        job->rows = axis_of(views, column_axis);
        job->columns = axis_of(views, row_axis);
        job->lower = !job->lower;
        job->k = -job->k;
    }
    ik_loop_over(&job->others, views, 2,
                 ik_all_axes(views[IK_OUT].ndim) & ~ik_axis_bit(row_axis) &
                     ~ik_axis_bit(column_axis));
    ik_loop_follow(&job->others, IK_OUT);
    job->batch = ik_loop_take(&job->others, 0);
    job->group = ik_max(GROUP_BYTES / ik_max(job->batch.steps[IK_OUT], 1), 1);
    job->groups = ik_ceil_div(job->batch.extent, job->group);
}

static ik_status triangle(ik_call *call, const ik_tensor *out, const ik_tensor *x, int32_t row_axis,
                          int32_t column_axis, int64_t k, bool lower) {
    ik_view views[2], *to = &views[IK_OUT], *from = &views[IK_X];
    IK_TRY(ik_view_pair(call->name, to, from, out, x, "x"));
    IK_TRY(ik_check_axis_pair(call->name, &row_axis, &column_axis, from->ndim));
    IK_TRY(ik_check_shape(call->name, to, from->ndim, from->shape));
    IK_TRY(ik_isolate_unless_in_place(call, from, to));
    if (to->count == 0)
        return IK_OK;

    const int64_t size = ik_size_of(to->dtype);
    triangle_job job = {.ctx = call->ctx,
                        .dtype = to->dtype,
                        .to = to->data,
                        .from = from->data,
                        .lower = lower,
                        .k = k};
    plan(&job, views, row_axis, column_axis);
    /* A source that runs across the rows is read far better by the whole copy. */
    const bool crosswise = ik_abs(job.columns.steps[IK_X]) > ik_abs(job.columns.steps[IK_OUT]);
    if (crosswise)
        ik_copy_view(call->ctx, to, from);
    if (crosswise || ik_views_coincide(to, from))
        job.from = NULL;
    const int64_t items = job.others.count * job.groups * job.rows.extent;
    const double total_ns = IK_COPY_NS_PER_BYTE * (double)(to->count * size);
    ik_share_work(call->ctx, total_ns, items, write_rows, &job);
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
