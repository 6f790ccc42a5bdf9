/* Nearest upsampling. Every row picks the same columns, so a task plans a strip of them once and
 * applies it to row after row. Where channels are dense they move together, as one pixel. */
#include "core/kernels.h"
#include "core/loop.h"
#include "core/threads.h"
#include "ops/pool/drivers.h"

enum { STRIP_PIXELS = 1024, MOST_SHUFFLES = 512, ROWS_WORTH_SHUFFLES = 8 };

typedef struct nearest {
    const ik_view *views;
    ik_loop planes;
    int64_t pixel_bytes;
    void (*pick)(char *to, const char *from, const ik_pick *pick);
    void (*shuffle)(char *to, const char *from, const ik_shuffle *shuffles, int64_t count);
} nearest;

/* index = floor(j * in / out) for one j after another. */
typedef struct source {
    int64_t index, remainder, whole_step, remainder_step, out;
} source;

static source source_of(const ik_view *views, int32_t axis, int64_t j) {
    const int64_t in = views[X].shape[axis], out = views[OUT].shape[axis];
    __extension__ const unsigned __int128 product = (unsigned __int128)j * (uint64_t)in;
    return (source){(int64_t)(product / (uint64_t)out), (int64_t)(product % (uint64_t)out),
                    in / out, in % out, out};
}

static void advance(source *s) {
    const bool carry = s->remainder >= s->out - s->remainder_step;
    s->index += s->whole_step + carry;
    s->remainder += s->remainder_step - (carry ? s->out : 0);
}

/* The same picks as shuffles of dense rows. Returns how many, or 0 if they cannot do it. */
static int64_t plan_shuffles(ik_shuffle *shuffles, const ik_pick *pick, int64_t x_row_bytes) {
    const int64_t bytes = pick->count * pick->bytes, count = ik_ceil_div(bytes, IK_SHUFFLE_BYTES);
    if (ik_min(bytes, x_row_bytes) < IK_SHUFFLE_BYTES || count > MOST_SHUFFLES)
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

/* Rows are numbered through all planes. */
static void run_strip(const nearest *job, int64_t first_column, int64_t begin, int64_t end) {
    const ik_view *out = &job->views[OUT], *x = &job->views[X];
    int64_t offsets[STRIP_PIXELS];
    const ik_pick pick = {ik_min(STRIP_PIXELS, out->shape[WIDTH] - first_column), job->pixel_bytes,
                          out->steps[WIDTH], offsets};
    source column = source_of(job->views, WIDTH, first_column);
    for (int64_t j = 0; j < pick.count; j++, advance(&column))
        offsets[j] = column.index * x->steps[WIDTH];

    ik_shuffle shuffles[MOST_SHUFFLES];
    const bool shuffles_pay = job->shuffle && end - begin >= ROWS_WORTH_SHUFFLES &&
                              pick.bytes < IK_SHUFFLE_BYTES && pick.to_step == pick.bytes &&
                              x->steps[WIDTH] == pick.bytes;
    const int64_t shuffle_count =
        shuffles_pay ? plan_shuffles(shuffles, &pick, x->shape[WIDTH] * pick.bytes) : 0;

    ik_cursor plane;
    ik_cursor_seek(&plane, &job->planes, begin / out->shape[HEIGHT]);
    int64_t row = begin % out->shape[HEIGHT];
    source from_row = source_of(job->views, HEIGHT, row);
    for (int64_t i = begin; i < end; i++) {
        char *to =
            out->data + plane.offsets[OUT] + row * out->steps[HEIGHT] + first_column * pick.to_step;
        const char *from = x->data + plane.offsets[X] + from_row.index * x->steps[HEIGHT];
        if (shuffle_count)
            job->shuffle(to, from, shuffles, shuffle_count);
        else
            job->pick(to, from, &pick);
        advance(&from_row);
        if (++row == out->shape[HEIGHT]) {
            row = from_row.index = 0;
            ik_cursor_next(&plane, &job->planes);
        }
    }
}

static void run_strips(void *data, int32_t task, int64_t begin, int64_t end) {
    (void)task;
    const nearest *job = data;
    const int64_t rows = job->planes.count * job->views[OUT].shape[HEIGHT];
    for (int64_t strip = begin / rows; strip * rows < end; strip++)
        run_strip(job, strip * STRIP_PIXELS, ik_max(begin - strip * rows, 0),
                  ik_min(end - strip * rows, rows));
}

void ik_run_nearest(const ik_context *ctx, const ik_view views[2]) {
    const int64_t size = ik_size_of(views[X].dtype);
    nearest job = {views, .pixel_bytes = size, IK_KERNEL(ctx, pool.pick),
                   IK_KERNEL(ctx, pool.shuffle)};
    ik_loop_over(&job.planes, views, 2, ik_axis_bit(BATCH) | ik_axis_bit(CHANNEL));
    if (job.planes.axes[0].steps[OUT] == size && job.planes.axes[0].steps[X] == size)
        job.pixel_bytes *= ik_loop_take(&job.planes, 0).extent;
    const int64_t items = job.planes.count * views[OUT].shape[HEIGHT] *
                          ik_ceil_div(views[OUT].shape[WIDTH], STRIP_PIXELS);
    const double total_ns = 0.03 * (double)(views[OUT].count * size);
    ik_parallel(ctx, ik_task_count(ctx, items, total_ns), items, run_strips, &job);
}
