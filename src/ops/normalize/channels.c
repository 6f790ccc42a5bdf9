#include "ops/normalize/channels.h"

#include "drivers/groups.h"
#include "drivers/moments.h"
#include "drivers/parallel.h"
#include "ops/normalize/norms.h"
#include <string.h>

/* Planes of the parts: the mean, and the sum of the squared deviations from it. */
enum { MEAN, SQUARES, MOMENTS };

enum { LEAST_COLUMNS = 16, MOST_COLUMNS = 64 }; /* of a strip: one to four cache lines of f32 */

#define ELEMENT_NS 0.15F

typedef struct job {
    const ik_context *ctx;
    const ik_view *x;
    ik_planes parts;
    bool centred;
    ik_loop_axis elements; /* of a part, where the parts are columns */
    ik_groups columns;
} job;

static void measure_rows(const ik_row_plan *plan, ik_row_group *group, ik_row_stats *stats,
                         int64_t count) {
    const ik_strided *planes = ik_row_planes(group);
    ik_measure_moments(plan, group, stats, count, ((const job *)plan->state)->centred);
    for (int64_t r = 0; r < count; r++) {
        *ik_row_value(planes, MEAN, r) = stats->shift[r];
        *ik_row_value(planes, SQUARES, r) = stats->scale[r];
    }
}

/* The tree of core/kernels/reduce.h, down n rows. With means, it sums the squared deviations. */
static void sum_strip(const job *j, double *sums, const char *x, int64_t n, int64_t width,
                      const double *means) {
    const int64_t step = j->elements.steps[IK_X];
    if (n <= IK_SUM_BLOCK) {
        const ik_dtype dtype = j->x->dtype;
        ik_rows_kernel *kernel = means ? IK_KERNEL(j->ctx, normalize.column_squares[dtype])
                                       : IK_KERNEL(j->ctx, normalize.column_sums[dtype]);
        if (means)
            memcpy(sums, means, width * sizeof *sums);
        kernel(&(ik_rows){.out = (char *)sums, .x = x, .count = n, .n = width, .x_step = step});
        return;
    }
    const int64_t split = ik_floor_power_of_2(n - 1);
    double later[MOST_COLUMNS];
    sum_strip(j, sums, x, split, width, means);
    sum_strip(j, later, x + split * step, n - split, width, means);
    for (int64_t i = 0; i < width; i++)
        sums[i] += later[i];
}

static void measure_strips(void *data, ik_share share) {
    const job *j = data;
    const int64_t n = j->elements.extent, size = sizeof(double);
    ik_cursor at;
    ik_cursor_seek(&at, &j->columns.loop, share.begin);
    for (int64_t s = share.begin; s < share.end; s++, ik_cursor_next(&at, &j->columns.loop)) {
        const int64_t width = ik_group_width(&j->columns, &at);
        const char *x = j->x->data + at.offsets[IK_X];
        double moments[MOMENTS][MOST_COLUMNS] = {0};
        if (j->centred)
            sum_strip(j, moments[MEAN], x, n, width, NULL);
        for (int64_t i = 0; i < width; i++)
            moments[MEAN][i] /= (double)n;
        sum_strip(j, moments[SQUARES], x, n, width, moments[MEAN]);
        for (int64_t i = 0; i < width; i++) {
            const int64_t part = (at.offsets[IK_OUT] + i * j->columns.axis.steps[IK_OUT]) / size;
            for (int32_t k = 0; k < MOMENTS; k++)
                ik_plane_values(&j->parts, k)[part] = moments[k][i];
        }
    }
}

/* Both ways give the same bits. Columns need no transpose. */
static ik_status measure_parts(ik_call *call, job *j, ik_axis_set axes) {
    const ik_view *const views[] = {&j->parts.first, j->x};
    ik_loop elements;
    ik_loop_over_each(&elements, j->x, views, 2, axes);
    j->elements = elements.axes[0];
    ik_loop_over_each(&j->columns.loop, j->x, views, 2, ~axes);
    ik_groups_choose(&j->columns, elements.count);
    const ik_loop_axis *across = &j->columns.axis;
    if (elements.ndim != 1 || across->steps[IK_X] != ik_size_of(j->x->dtype) ||
        across->extent < LEAST_COLUMNS || !j->ctx->kernels->normalize.column_sums[j->x->dtype])
        return ik_run_rows(call,
                           &(ik_row_plan){measure_rows, .x = j->x, .axes = axes,
                                          .planes = &j->parts, .state = j, .cost = ELEMENT_NS});
    const int32_t tasks =
        ik_task_count(j->ctx, j->columns.loop.count, ELEMENT_NS * (double)j->x->count);
    ik_groups_cut(&j->columns, LEAST_COLUMNS, MOST_COLUMNS, tasks);
    ik_parallel(j->ctx, tasks, j->columns.loop.count, measure_strips, j);
    return IK_OK;
}

/* Joins each row's parts in row-major order, by the formula of Chan, Golub and LeVeque. */
static void join_parts(const job *j, const ik_planes *statistics, int32_t first) {
    const int64_t rows = statistics->first.count, count = j->parts.first.count;
    const int64_t parts_of_row = count / rows, length = j->x->count / count, size = sizeof(double);
    const double *part_means = ik_plane_values(&j->parts, MEAN),
                 *squares = ik_plane_values(&j->parts, SQUARES);
    double *means = ik_plane_values(statistics, first + MEAN),
           *variances = ik_plane_values(statistics, first + SQUARES);
    ik_loop loop;
    ik_loop_over_each(&loop, &j->parts.first, (const ik_view *[]){&statistics->first}, 1,
                      ik_all_axes(j->x->ndim));
    ik_cursor at;
    ik_cursor_seek(&at, &loop, 0);
    for (int64_t i = 0; i < count; i++, ik_cursor_next(&at, &loop))
        means[at.offsets[0] / size] += part_means[i];
    for (int64_t r = 0; r < rows; r++)
        means[r] /= (double)parts_of_row;
    for (int64_t i = 0; i < count; i++, ik_cursor_next(&at, &loop)) {
        const double gap = part_means[i] - means[at.offsets[0] / size];
        variances[at.offsets[0] / size] += squares[i] + (double)length * gap * gap;
    }
    for (int64_t r = 0; r < rows; r++)
        variances[r] /= (double)(parts_of_row * length);
}

ik_status ik_measure_channels(ik_call *call, const ik_planes *statistics, int32_t first,
                              const ik_view *x, ik_axis_set parameters, bool centred) {
    const ik_axis_set row = ik_long_axes(x) & ~ik_long_axes(&statistics->first);
    int64_t length = 1;
    for (int32_t axis = 0; axis < x->ndim; axis++)
        length *= row & ~parameters & ik_axis_bit(axis) ? x->shape[axis] : 1;
    const ik_axis_set axes = length >= IK_LEAST_PART ? row & ~parameters : row;
    job j;
    j.ctx = call->ctx;
    j.x = x;
    j.centred = centred;
    IK_TRY(ik_make_planes(call, &j.parts, MOMENTS, IK_F64, x, ~axes));
    IK_TRY(measure_parts(call, &j, axes));
    join_parts(&j, statistics, first);
    return IK_OK;
}
