/* A task takes a strip of columns down all the rows, so that each sum has one order. */
#include "ops/normalize/columns.h"

#include "drivers/cut.h"
#include "drivers/parallel.h"
#include "drivers/transfer.h"
#include "ops/normalize/norms.h"
#include <string.h>

enum { SUMS, X, GRAD, STATISTICS, OPERANDS };
enum { MOST_COLUMNS = 1024, STRIP_UNIT = 16 }; /* a strip's sums take half of L1 */
enum { CHAIN_ROWS = 8 };                       /* results depend on it */

#define ELEMENT_NS 0.25

typedef struct job {
    const ik_context *ctx;
    const ik_view *views[OPERANDS];
    const ik_planes *sums, *statistics;
    ik_dtype dtype;
    ik_loop_axis rows, columns;
    ik_loop sheets; /* the other axes that are summed over */
    ik_loop kept;   /* and those that are not */
    ik_cut strips;
    bool staged[OPERANDS];
    int64_t at[OPERANDS]; /* in the workspace */
} job;

/* Where the kernel finds some rows of an operand. */
static const char *open_input(const job *j, int32_t k, const ik_strided *own, int64_t first,
                              const ik_rows *rows, char *space) {
    if (!j->staged[k])
        return ik_address(*own, first, 0);
    ik_transfer(j->ctx, rows->count, rows->n,
                ik_dense(space + j->at[k], j->dtype, rows->count, rows->n), ik_at(*own, first, 0));
    return space + j->at[k];
}

static void add_sheet(const job *j, const ik_strided own[OPERANDS], int64_t columns, char *space) {
    ik_rows_kernel *kernel = IK_KERNEL(j->ctx, normalize.pass[IK_PASS_COLUMN_SUMS][j->dtype]);
    const int64_t plane = j->statistics->first.count, row_bytes = columns * ik_size_of(j->dtype);
    const bool staged = j->staged[X] || j->staged[GRAD];
    ik_row_stats stats = {0};
    ik_rows rows = {.n = columns,
                    .x_step = j->staged[X] ? row_bytes : own[X].row_step,
                    .grad_step = j->staged[GRAD] ? row_bytes : own[GRAD].row_step,
                    .rows_ahead = staged ? 0 : ik_rows_ahead(CHAIN_ROWS, row_bytes),
                    .stats = &stats,
                    .results = (double *)(space + j->at[SUMS])};
    for (int64_t first = 0; first < j->rows.extent; first += CHAIN_ROWS) {
        rows.count = ik_min(CHAIN_ROWS, j->rows.extent - first);
        for (int64_t r = 0; r < rows.count; r++) {
            const double *values = (const double *)ik_address(own[STATISTICS], first + r, 0);
            stats.factor[r] = 1;
            stats.shift[r] = values[IK_SHIFT * plane];
            stats.correction[r] = values[IK_CORRECTION * plane];
            stats.scale[r] = values[IK_SCALE * plane];
        }
        rows.x = open_input(j, X, &own[X], first, &rows, space);
        rows.grad = open_input(j, GRAD, &own[GRAD], first, &rows, space);
        kernel(&rows);
    }
}

static void sum_strips(void *data, ik_share share) {
    const job *j = data;
    char *totals = share.space + j->at[SUMS];
    for (int64_t item = share.begin; item < share.end; item++) {
        int64_t rest = item, columns;
        const int64_t column = ik_take_part(&j->strips, &rest, &columns);
        ik_cursor kept, sheet;
        ik_cursor_seek(&kept, &j->kept, rest);
        ik_cursor_seek(&sheet, &j->sheets, 0);
        ik_strided first[OPERANDS], own[OPERANDS];
        for (int32_t k = 0; k < OPERANDS; k++)
            first[k] = ik_at(ik_matrix_at(&kept, k, j->views[k]->data, j->views[k]->dtype, &j->rows,
                                          &j->columns),
                             0, column);
        memset(totals, 0, 2 * columns * sizeof(double));
        for (int64_t i = 0; i < j->sheets.count; i++, ik_cursor_next(&sheet, &j->sheets)) {
            for (int32_t k = 0; k < OPERANDS; k++)
                own[k] = ik_moved(first[k], sheet.offsets[k]);
            add_sheet(j, own, columns, share.space);
        }
        first[SUMS].row_step = j->sums->step;
        ik_transfer(j->ctx, 2, columns, first[SUMS], ik_dense(totals, IK_F64, 2, columns));
    }
}

ik_status ik_sum_columns(ik_call *call, const ik_planes *sums, const ik_view *x,
                         const ik_view *grad, const ik_planes *statistics) {
    job j = {call->ctx,
             {&sums->first, x, grad, &statistics->first},
             sums,
             statistics,
             ik_pass_dtype(call->ctx, x->dtype)};
    const ik_axis_set kept = ik_long_axes(&sums->first);
    /* The rows are one axis of x, so that no layout changes which of them share a chain. */
    const ik_axis_set summed = ik_long_axes(x) & ~kept;
    const ik_axis_set rows = summed ? ik_axis_bit(ik_bit_length(summed) - 1) : 0;
    ik_loop_over_each(&j.sheets, x, j.views, OPERANDS, rows);
    j.rows = ik_loop_take(&j.sheets, 0);
    ik_loop_over_each(&j.sheets, x, j.views, OPERANDS, summed & ~rows);
    ik_loop_over_each(&j.kept, x, j.views, OPERANDS, kept);
    int32_t axis = 0;
    while (axis < j.kept.ndim && j.kept.axes[axis].steps[STATISTICS] != 0)
        axis++;
    j.columns = ik_loop_take(&j.kept, axis);

    ik_workspace space = {
        ik_task_count(call->ctx, sums->first.count, ELEMENT_NS * (double)x->count)};
    const int64_t least = ik_ceil_div(j.columns.extent, MOST_COLUMNS);
    j.strips = ik_cut_into(
        j.columns.extent, STRIP_UNIT,
        ik_shares_evenly(j.kept.count, space.tasks) ? least : ik_round_up(least, space.tasks));
    j.at[SUMS] = ik_reserve(&space, 2 * j.strips.largest * ik_size_of(IK_F64));
    for (int32_t k = X; k <= GRAD; k++) {
        const int64_t size = ik_size_of(j.dtype);
        j.staged[k] = x->dtype != j.dtype || j.columns.steps[k] != size;
        j.at[k] = ik_reserve(&space, j.staged[k] ? CHAIN_ROWS * j.strips.largest * size : 0);
    }
    IK_TRY(ik_allocate_workspace(call, &space));
    ik_parallel_in(call->ctx, &space, j.kept.count * j.strips.count, sum_strips, &j);
    return IK_OK;
}
