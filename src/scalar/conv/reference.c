/* The definition of convolution, for the outputs that accumulate in `number`. */
#include "core/kernels/conv.h"
#include "scalar/matmul/sums.h"

/* One tap of an output along one axis. `position` may lie outside x. */
typedef struct tap {
    bool lands;
    int64_t index, position;
} tap;

/* Taps go by ascending position in x. A transposed convolution therefore takes the kernel
 * backwards, and leaves out the taps that fall between two positions. */
static tap nth_tap(const ik_conv *conv, int32_t d, int64_t output, int64_t n) {
    const ik_conv_axis *axis = &conv->axes[d];
    if (!conv->transposed)
        return (tap){true, n, output * axis->stride + n * axis->dilation - axis->padding};
    const int64_t index = axis->taps - 1 - n;
    const int64_t spread = output + axis->padding - index * axis->dilation;
    return (tap){spread % axis->stride == 0, index, spread / axis->stride};
}

static number at(const ik_strided *images, int64_t c, int64_t h, int64_t w) {
    return get(images->dtype, ik_box_at(*images, 0, c, h, w).data);
}

static bool is_inside(const ik_conv_axis *axis, tap t) {
    return t.position >= 0 && t.position < axis->in;
}

/* `x` and `weight` start at the first input channel of this output. */
static number sum_of_taps(const ik_conv *conv, const ik_strided *x, const ik_strided *weight,
                          int64_t row, int64_t column) {
    number total = 0, chain = 0;
    int64_t count = 0;
    for (int64_t c = 0; c < conv->inputs; c++) {
        for (int64_t i = 0; i < conv->axes[0].taps; i++) {
            const tap h = nth_tap(conv, 0, row, i);
            for (int64_t j = 0; h.lands && j < conv->axes[1].taps; j++) {
                const tap w = nth_tap(conv, 1, column, j);
                if (!w.lands)
                    continue;
                if (count > 0 && count % IK_MATMUL_BLOCK == 0) {
                    total = count == IK_MATMUL_BLOCK ? chain : total + chain;
                    chain = 0;
                }
                const bool inside = is_inside(&conv->axes[0], h) && is_inside(&conv->axes[1], w);
                chain = multiply_add(inside ? at(x, c, h.position, w.position) : 0,
                                     at(weight, c, h.index, w.index), chain);
                count++;
            }
        }
    }
    return count <= IK_MATMUL_BLOCK ? chain : total + chain;
}

static void convolve(const ik_conv *conv, int64_t image, int64_t channel) {
    const int64_t group = channel / conv->outputs;
    const ik_strided x = ik_box_at(conv->x, image, group * conv->inputs, 0, 0);
    const ik_strided weight = ik_filters_at(conv, group, channel % conv->outputs);
    for (int64_t row = 0; row < conv->axes[0].out; row++) {
        for (int64_t column = 0; column < conv->axes[1].out; column++) {
            const number sum = sum_of_taps(conv, &x, &weight, row, column);
            put(conv->out.dtype, ik_box_at(conv->out, image, channel, row, column).data,
                apply_formula(&conv->formula, sum, ik_box_at(conv->bias, 0, channel, 0, 0),
                              ik_box_at(conv->residual, image, channel, row, column)));
        }
    }
}

#if IS_FLOAT
/* One weight: its channels of out and x, and its tap. */
typedef struct weight_site {
    int64_t output, input, tap[2];
} weight_site;

static number sum_of_block(const ik_conv *conv, weight_site site, const int64_t first[3],
                           const int64_t block[3]) {
    const ik_conv_axis *axes = conv->axes;
    number chain = 0;
    for (int64_t n = first[0]; n < ik_min(first[0] + block[0], conv->batch); n++) {
        const ik_strided x = ik_box_at(conv->x, n, 0, 0, 0), out = ik_box_at(conv->out, n, 0, 0, 0);
        for (int64_t i = first[1]; i < ik_min(first[1] + block[1], axes[0].out); i++) {
            for (int64_t j = first[2]; j < ik_min(first[2] + block[2], axes[1].out); j++) {
                const tap h = nth_tap(conv, 0, i, site.tap[0]),
                          w = nth_tap(conv, 1, j, site.tap[1]);
                if (is_inside(&axes[0], h) && is_inside(&axes[1], w))
                    chain = multiply_add(at(&x, site.input, h.position, w.position),
                                         at(&out, site.output, i, j), chain);
            }
        }
    }
    return chain;
}

static number sum_of_pixels(const ik_conv *conv, weight_site site) {
    int64_t block[3];
    ik_find_pixel_block(block, conv);
    number total = 0;
    for (int64_t n = 0; n < conv->batch; n += block[0])
        for (int64_t i = 0; i < conv->axes[0].out; i += block[1])
            for (int64_t j = 0; j < conv->axes[1].out; j += block[2])
                total += sum_of_block(conv, site, (int64_t[]){n, i, j}, block);
    return total;
}

static void filter_gradient(const ik_conv *conv, int64_t channel) {
    const int64_t group = channel / conv->outputs;
    const ik_strided filter = ik_filters_at(conv, group, channel % conv->outputs);
    for (int64_t c = 0; c < conv->inputs; c++)
        for (int64_t i = 0; i < conv->axes[0].taps; i++)
            for (int64_t j = 0; j < conv->axes[1].taps; j++)
                put(filter.dtype, ik_box_at(filter, 0, c, i, j).data,
                    sum_of_pixels(conv, (weight_site){channel, group * conv->inputs + c, {i, j}}));
}
#endif

void INSTALL_KERNELS(ik_conv_kernels *table) {
    table->reference[DTYPE] = convolve;
#if IS_FLOAT
    table->filter_gradient[DTYPE] = filter_gradient;
#endif
}
