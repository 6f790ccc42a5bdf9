/* Depthwise convolution with one channel in each lane. The chains of a run of neighbouring outputs
 * stay in registers. For the common kernels each pixel of x is loaded once per row of taps, and
 * feeds every chain whose window holds it. */
#include "core/kernels/conv.h"
#include "vector/matmul/lanes.h"

/* With a row of seven weights and a pixel, these chains fill sixteen registers but one. */
enum { RUN = 7 };

/* Taps that are taken together, and the stride that they share pixels at. Both are constants. */
typedef struct sharing {
    int32_t taps, stride;
} sharing;

/* Pixels of one row of x: `count` columns that lie `gap` apart, from `first` on. */
typedef struct pixels {
    const char *row;
    int64_t width; /* 0 for a row of padding */
    int64_t step, first, gap;
} pixels;

IK_INLINE void extend_chains(vec chains[RUN], pixels x, const char *weight, int64_t weight_step,
                             sharing shared, int64_t lanes, bool interior) {
    vec factors[RUN];
    IK_UNROLL
    for (int32_t t = 0; t < shared.taps; t++)
        factors[t] = load((const element *)(weight + t * weight_step), lanes);
    IK_UNROLL
    for (int32_t i = 0; i < (RUN - 1) * shared.stride + shared.taps; i++) {
        const int64_t column = x.first + i * x.gap;
        const vec pixel = interior || (uint64_t)column < (uint64_t)x.width
                              ? load((const element *)(x.row + column * x.step), lanes)
                              : (vec){0};
        IK_UNROLL
        for (int32_t t = 0; t < shared.taps; t++) {
            const int32_t output = (i - t) / shared.stride;
            if (i >= t && (i - t) % shared.stride == 0 && output < RUN)
                chains[output] = multiply_add(pixel, factors[t], chains[output]);
        }
    }
}

/* One vector of channels of the run that starts at [row, column]. In the interior, the run is whole
 * and its windows lie within x. */
IK_INLINE void convolve_run(const ik_conv *conv, int64_t row, int64_t column, int64_t channel,
                            sharing shared, int64_t lanes, bool interior) {
    const ik_conv_axis *h = &conv->axes[0], *w = &conv->axes[1];
    const int64_t offset = channel * SIZE, weight_step = conv->weight.steps[3];
    const char *weight = conv->weight.data + offset;
    vec chains[RUN] = {0};
    for (int64_t i = 0; i < h->taps; i++) {
        const int64_t y = row * h->stride + i * h->dilation - h->padding;
        const bool inside = interior || (y >= 0 && y < h->in);
        pixels x = {conv->x.data + offset + (inside ? y : 0) * conv->x.steps[2], inside ? w->in : 0,
                    conv->x.steps[3], column * w->stride - w->padding,
                    shared.taps > 1 ? 1 : w->stride};
        for (int64_t j = 0; j < (shared.taps > 1 ? 1 : w->taps); j++) {
            extend_chains(chains, x, weight, weight_step, shared, lanes, interior);
            weight += shared.taps * weight_step;
            x.first += w->dilation;
        }
    }
    if (conv->bias.data) {
        const vec bias = load((const element *)(conv->bias.data + offset), lanes);
        IK_UNROLL
        for (int32_t i = 0; i < RUN; i++)
            chains[i] += bias;
    }
    const int64_t count = w->out - column, step = conv->out.steps[3];
    char *out = conv->out.data + offset + row * conv->out.steps[2] + column * step;
    IK_UNROLL
    for (int32_t i = 0; i < RUN; i++)
        if (interior || i < count)
            store((element *)(out + i * step), chains[i], lanes);
}

static bool windows_lie_within(const ik_conv_axis *axis, int64_t first, int64_t count) {
    const int64_t start = first * axis->stride - axis->padding;
    return first + count <= axis->out && start >= 0 &&
           start + (count - 1) * axis->stride + (axis->taps - 1) * axis->dilation < axis->in;
}

IK_INLINE void convolve_with(const ik_conv *callers, sharing shared) {
    const ik_conv conv = *callers;
    const int64_t whole = conv.groups / LANES * LANES;
    for (int64_t row = 0; row < conv.axes[0].out; row++) {
        for (int64_t column = 0; column < conv.axes[1].out; column += RUN) {
            if (windows_lie_within(&conv.axes[0], row, 1) &&
                windows_lie_within(&conv.axes[1], column, RUN))
                for (int64_t channel = 0; channel < whole; channel += LANES)
                    convolve_run(&conv, row, column, channel, shared, LANES, true);
            else
                for (int64_t channel = 0; channel < whole; channel += LANES)
                    convolve_run(&conv, row, column, channel, shared, LANES, false);
            if (whole < conv.groups)
                convolve_run(&conv, row, column, whole, (sharing){1, 1}, conv.groups - whole,
                             false);
        }
    }
}

static void convolve(const ik_conv *conv) {
    const ik_conv_axis *w = &conv->axes[1];
    /* Only f32 is common enough to repay the code. */
    const int64_t taps = w->dilation == 1 && DTYPE == IK_F32 ? w->taps : 0;
    if (taps == 3 && w->stride == 1)
        convolve_with(conv, (sharing){3, 1});
    else if (taps == 3 && w->stride == 2)
        convolve_with(conv, (sharing){3, 2});
    else if (taps == 5 && w->stride == 1)
        convolve_with(conv, (sharing){5, 1});
    else if (taps == 7 && w->stride == 1)
        convolve_with(conv, (sharing){7, 1});
    else
        convolve_with(conv, (sharing){1, 1});
}

void INSTALL_KERNELS(ik_conv_kernels *table) { table->depthwise[DTYPE] = convolve; }
