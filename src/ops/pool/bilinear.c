/* Bilinear resizing of dense rows of small pixels. An input row is blended along W once, and kept
 * for all the output rows that need it. Other layouts have a channel in each lane instead. */
#include "core/kernels/table.h"
#include "ops/pool/strips.h"

/* Either the channels of a pixel fill a vector, or the elements of a row must. */
enum { STRIP_ELEMENTS = IK_STRIP_PIXELS, LEAST_WIDE_PIXEL = 8, LEAST_ROW_ELEMENTS = 8 };

#define ELEMENT_NS 0.5

ik_reach ik_bilinear_reach(const ik_window_axis *axis, int64_t j, int64_t in, int64_t out) {
    /* With aligned corners the division comes last, so that the last output lands on its input. */
    const double position = !axis->align_corners ? axis->ratio * ((double)j + 0.5) - 0.5
                            : out > 1            ? (double)j * (double)(in - 1) / (double)(out - 1)
                                                 : 0;
    if (position <= 0 || position >= (double)(in - 1))
        return (ik_reach){position <= 0 ? 0 : in - 1, 1};
    const int64_t first = (int64_t)position;
    const double fraction = position - (double)first;
    return (ik_reach){first, fraction > 0 ? 2 : 1, .weights = {1 - fraction, fraction}};
}

/* A strip of elements or numbers. */
typedef union strip_buffer {
    _Alignas(IK_CACHE_LINE) double f64[STRIP_ELEMENTS];
    float f32[STRIP_ELEMENTS];
    char bytes[STRIP_ELEMENTS * sizeof(double)];
} strip_buffer;

typedef struct blender {
    int64_t n;
    ik_picker pickers[2]; /* of the left and the right neighbours */
    strip_buffer picked[2], weights[2];
    ik_blend_across_kernel *blend_across;
    strip_buffer blended[2]; /* for an even and an odd input row */
    const char *sources[2];
} blender;

static void plan_blender(blender *b, const ik_strips *job, const ik_strip *strip) {
    const ik_view *x = &job->views[IK_X];
    const int64_t channels = job->pixel_bytes / ik_size_of(x->dtype);
    b->n = strip->columns * channels;
    b->blend_across = IK_KERNEL(job->ctx, pool.blend_across[x->dtype]);
    for (int64_t j = 0; j < strip->columns; j++) {
        const ik_reach reach = ik_bilinear_reach(&job->axes[1], strip->first_column + j,
                                                 x->shape[WIDTH], job->views[IK_OUT].shape[WIDTH]);
        for (int32_t side = 0; side < 2; side++) {
            b->pickers[side].offsets[j] =
                (reach.first + side * (reach.count - 1)) * x->steps[WIDTH];
            for (int64_t i = j * channels; i < (j + 1) * channels; i++) {
                if (x->dtype == IK_F64)
                    b->weights[side].f64[i] = reach.weights[side];
                else
                    b->weights[side].f32[i] = (float)reach.weights[side];
            }
        }
    }
    for (int32_t side = 0; side < 2; side++) {
        ik_plan_picker(&b->pickers[side], job, strip, job->pixel_bytes);
        b->sources[side] = NULL;
    }
}

static const void *blended_row(blender *b, const char *plane, int64_t row, int64_t row_step) {
    const char *source = plane + row * row_step;
    if (b->sources[row & 1] != source) {
        b->sources[row & 1] = source;
        for (int32_t side = 0; side < 2; side++)
            ik_run_picker(&b->pickers[side], b->picked[side].bytes, source);
        b->blend_across(&b->blended[row & 1], &b->picked[0], &b->picked[1], &b->weights[0],
                        &b->weights[1], b->n);
    }
    return &b->blended[row & 1];
}

static void run_strip(const ik_strips *job, ik_strip *strip) {
    const ik_view *x = &job->views[IK_X];
    ik_blend_down_kernel *blend_down = IK_KERNEL(job->ctx, pool.blend_down[x->dtype]);
    blender b;
    plan_blender(&b, job, strip);
    do {
        const ik_reach down = ik_bilinear_reach(&job->axes[0], strip->row, x->shape[HEIGHT],
                                                job->views[IK_OUT].shape[HEIGHT]);
        const void *top = blended_row(&b, strip->x, down.first, x->steps[HEIGHT]);
        const void *bottom =
            blended_row(&b, strip->x, down.first + down.count - 1, x->steps[HEIGHT]);
        blend_down(strip->out, top, bottom, &down, b.n);
    } while (ik_next_row(job, strip));
}

ik_status ik_run_bilinear(ik_call *call, const ik_view views[2], const ik_window_axis axes[2]) {
    ik_strips job;
    ik_plan_strips(&job, call->ctx, views);
    const int64_t channels = job.pixel_bytes / ik_size_of(views[IK_X].dtype);
    if (views[IK_OUT].steps[WIDTH] != job.pixel_bytes || channels >= LEAST_WIDE_PIXEL ||
        views[IK_OUT].shape[WIDTH] * channels < LEAST_ROW_ELEMENTS)
        return ik_run_windows(call, IK_OP_BILINEAR, views, axes);
    job.axes = axes;
    ik_run_strips(&job, STRIP_ELEMENTS / channels, run_strip, ELEMENT_NS);
    return IK_OK;
}
