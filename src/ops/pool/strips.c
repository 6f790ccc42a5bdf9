#include "ops/pool/strips.h"

#include "core/kernels/table.h"
#include "drivers/parallel.h"

enum { ROWS_WORTH_SHUFFLES = 8 }; /* planning them costs about as much as picking so many rows */

/* The same picks as shuffles of dense rows. Returns how many, or 0 if they cannot do it. */
static int64_t plan_shuffles(ik_shuffle *shuffles, const ik_pick *pick, int64_t x_row_bytes) {
    const int64_t bytes = pick->count * pick->bytes, count = ik_ceil_div(bytes, IK_SHUFFLE_BYTES);
    if (ik_min(bytes, x_row_bytes) < IK_SHUFFLE_BYTES || count > IK_MOST_SHUFFLES)
        return 0;
    for (int64_t i = 0; i < count; i++) {
        ik_shuffle *s = &shuffles[i];
        s->to = ik_min(i * IK_SHUFFLE_BYTES, bytes - IK_SHUFFLE_BYTES);
        int64_t pixel = s->to / pick->bytes, within = s->to % pick->bytes;
        s->from = ik_min(pick->offsets[pixel], x_row_bytes - IK_SHUFFLE_BYTES);
        for (int32_t b = 0; b < IK_SHUFFLE_BYTES; b++) {
            const int64_t order = pick->offsets[pixel] + within - s->from;
            if (order >= IK_SHUFFLE_BYTES)
                return 0;
            s->order[b] = (uint8_t)order;
            if (++within == pick->bytes) {
                within = 0;
                pixel++;
            }
        }
    }
    return count;
}

void ik_plan_picker(ik_picker *picker, const ik_strips *job, const ik_strip *strip,
                    int64_t to_step) {
    const ik_view *x = &job->views[IK_X];
    const int64_t bytes = job->pixel_bytes;
    picker->pick = (ik_pick){strip->columns, bytes, to_step, picker->offsets};
    picker->pick_kernel = IK_KERNEL(job->ctx, pool.pick);
    picker->shuffle_kernel = IK_KERNEL(job->ctx, pool.shuffle);
    const bool shuffles_pay = picker->shuffle_kernel && strip->rows_left >= ROWS_WORTH_SHUFFLES &&
                              bytes < IK_SHUFFLE_BYTES && to_step == bytes &&
                              x->steps[WIDTH] == bytes;
    picker->shuffle_count =
        shuffles_pay ? plan_shuffles(picker->shuffles, &picker->pick, x->shape[WIDTH] * bytes) : 0;
}

static void locate_row(const ik_strips *job, ik_strip *strip) {
    const ik_view *out = &job->views[IK_OUT];
    strip->out = out->data + strip->plane.offsets[IK_OUT] + strip->row * out->steps[HEIGHT] +
                 strip->first_column * out->steps[WIDTH];
    strip->x = job->views[IK_X].data + strip->plane.offsets[IK_X];
}

bool ik_next_row(const ik_strips *job, ik_strip *strip) {
    if (++strip->row == job->views[IK_OUT].shape[HEIGHT]) {
        strip->row = 0;
        ik_cursor_next(&strip->plane, &job->planes);
    }
    locate_row(job, strip);
    return --strip->rows_left > 0;
}

/* The items are the rows of all planes in the first strip, then in the second, and so on. */
static void run_share(void *data, ik_share share) {
    const ik_strips *job = data;
    const int64_t *shape = job->views[IK_OUT].shape, rows = job->planes.count * shape[HEIGHT];
    for (int64_t i = share.begin / rows; i * rows < share.end; i++) {
        const int64_t first = ik_max(share.begin - i * rows, 0), column = i * job->strip_width;
        ik_strip strip = {.first_column = column,
                          .columns = ik_min(job->strip_width, shape[WIDTH] - column),
                          .row = first % shape[HEIGHT],
                          .rows_left = ik_min(share.end - i * rows, rows) - first};
        ik_cursor_seek(&strip.plane, &job->planes, first / shape[HEIGHT]);
        locate_row(job, &strip);
        job->run(job, &strip);
    }
}

void ik_plan_strips(ik_strips *job, const ik_context *ctx, const ik_view views[2]) {
    const int64_t size = ik_size_of(views[IK_X].dtype);
    *job = (ik_strips){ctx, views, .pixel_bytes = size};
    ik_loop_over(&job->planes, views, 2, ik_axis_bit(BATCH) | ik_axis_bit(CHANNEL));
    if (job->planes.axes[0].steps[IK_OUT] == size && job->planes.axes[0].steps[IK_X] == size)
        job->pixel_bytes *= ik_loop_take(&job->planes, 0).extent;
}

void ik_run_strips(ik_strips *job, int64_t strip_width, ik_strip_fn *run, double element_ns) {
    const ik_view *out = &job->views[IK_OUT];
    job->strip_width = strip_width;
    job->run = run;
    const int64_t items =
        job->planes.count * out->shape[HEIGHT] * ik_ceil_div(out->shape[WIDTH], strip_width);
    ik_share_work(job->ctx, element_ns * (double)out->count, items, run_share, job);
}
