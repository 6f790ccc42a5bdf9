/* Nearest upsampling. */
#include "drivers/parallel.h"
#include "ops/pool/strips.h"
#include <string.h>

/* index = floor(j * in / out) for one j after another. */
typedef struct source {
    int64_t index, remainder, whole_step, remainder_step, out;
} source;

static source source_of(const ik_view *views, int32_t axis, int64_t j) {
    const int64_t in = views[IK_X].shape[axis], out = views[IK_OUT].shape[axis];
    __extension__ const unsigned __int128 product = (unsigned __int128)j * (uint64_t)in;
    return (source){.index = (int64_t)(product / (uint64_t)out),
                    .remainder = (int64_t)(product % (uint64_t)out),
                    .whole_step = in / out,
                    .remainder_step = in % out,
                    .out = out};
}

static void advance(source *s) {
    const bool carry = s->remainder >= s->out - s->remainder_step;
    s->index += s->whole_step + carry;
    s->remainder += s->remainder_step - (carry ? s->out : 0);
}

static void run_strip(const ik_strips *job, ik_strip *strip) {
    ik_picker picker;
    source column = source_of(job->views, WIDTH, strip->first_column);
    for (int64_t j = 0; j < strip->columns; j++, advance(&column))
        picker.offsets[j] = column.index * job->views[IK_X].steps[WIDTH];
    ik_plan_picker(&picker, job, strip, job->views[IK_OUT].steps[WIDTH]);

    const bool dense = job->views[IK_OUT].steps[WIDTH] == job->pixel_bytes;
    source row = source_of(job->views, HEIGHT, strip->row);
    const char *last_to = NULL, *last_from = NULL;
    do {
        row.index = strip->row == 0 ? 0 : row.index;
        const char *from = strip->x + row.index * job->views[IK_X].steps[HEIGHT];
        if (dense && last_to && from == last_from)
            memcpy(strip->out, last_to, strip->columns * job->pixel_bytes);
        else
            ik_run_picker(&picker, strip->out, from);
        last_to = strip->out;
        last_from = from;
        advance(&row);
    } while (ik_next_row(job, strip));
}

void ik_run_nearest(const ik_context *ctx, const ik_view views[2]) {
    ik_strips job;
    ik_plan_strips(&job, ctx, views);
    ik_run_strips(&job, IK_STRIP_PIXELS, run_strip,
                  IK_COPY_NS_PER_BYTE * (double)ik_size_of(views[IK_X].dtype));
}
