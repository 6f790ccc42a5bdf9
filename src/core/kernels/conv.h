/* Convolution kernels exist for the accumulator dtypes of core/kernels/matmul.h. A vector table
 * adds the parts from which ops/conv builds a convolution to the scalar table's `reference`. */
#ifndef IK_CORE_KERNELS_CONV_H
#define IK_CORE_KERNELS_CONV_H

#include "core/kernels/matmul.h"

/* The catalogue's numbers. */
enum {
    IK_OP_CONV_1D,
    IK_OP_CONV_2D,
    IK_OP_CONV_TRANSPOSE_1D,
    IK_OP_CONV_TRANSPOSE_2D,
    IK_OP_FUSED_CONV,
    IK_OP_PACKED_CONV,
    IK_OP_CONV_BACKWARD
};

/* Tap t of output j reads x at j * stride + t * dilation - padding, and finds zeros outside it. If
 * the convolution is transposed, the roles of x and out are swapped in that formula. */
typedef struct ik_conv_axis {
    int64_t in, out, taps, stride, dilation, padding;
} ik_conv_axis;

/* A 2-D convolution. One in 1-D has a height of 1. */
typedef struct ik_conv {
    bool transposed;
    int64_t batch, groups;
    int64_t outputs, inputs; /* the channels of one group */
    ik_conv_axis axes[2];
    ik_strided out, x;
    ik_strided bias, residual; /* broadcast to out; absent if their data is NULL */
    ik_formula formula;        /* whose c is the residual */
    ik_strided weight; /* the first group's, as [outputs, inputs, Kh, Kw] even if transposed */
    int64_t weight_group_step;

    /* Packed filters are dense along the outputs, and may be read a whole vector at a time. If a
     * group has several panels of them, `weight` describes the first. */
    bool packed;
    int64_t panel_filters, panel_step; /* 0 without panels */
} ik_conv;

/* The weights from one filter of a group on, up to the end of its panel. */
static inline ik_strided ik_filters_at(const ik_conv *conv, int64_t group, int64_t filter) {
    const int64_t panel = conv->panel_filters ? filter / conv->panel_filters : 0;
    return ik_moved(conv->weight,
                    group * conv->weight_group_step + panel * conv->panel_step +
                        (filter - panel * conv->panel_filters) * conv->weight.batch_step);
}

/* A weight's gradient sums over the pixels of out in blocks of [images, rows, columns]: as much of
 * a row, then as many rows, then as many images as have at most IK_MATMUL_BLOCK pixels. Each block
 * is a chain in row-major order, without the pixels whose tap reads padding. The chains are added
 * to +0 in the blocks' row-major order. out must not be empty. */
static inline void ik_find_pixel_block(int64_t block[3], const ik_conv *conv) {
    block[2] = ik_min(conv->axes[1].out, IK_MATMUL_BLOCK);
    block[1] = ik_min(conv->axes[0].out, IK_MATMUL_BLOCK / block[2]);
    block[0] = ik_min(conv->batch, IK_MATMUL_BLOCK / (block[1] * block[2]));
}

/* A matrix product whose operands are found through tables of byte offsets, so that windows are
 * read where they lie. For one block of at most IK_MATMUL_BLOCK taps,
 *
 *     sums[i][j] (+)= the chain over t of a[a_rows[i] + a_taps[t]] * b[b_taps[t]][j].
 *
 * Rows of b and of sums are dense, and have room for `columns` rounded up to whole vectors. */
typedef struct ik_tap_product {
    int64_t rows, columns, taps;
    const char *a, *b;
    const int64_t *a_rows, *a_taps, *b_taps;
    char *sums;
    int64_t sums_step;
    bool add;
} ik_tap_product;

/* Computes one whole channel of one image of the output. */
typedef void ik_conv_reference_kernel(const ik_conv *conv, int64_t image, int64_t channel);
/* Writes one filter of the weight with its gradient, given that of a plain convolution's out. */
typedef void ik_filter_gradient_kernel(const ik_conv *conv, int64_t channel);
typedef void ik_tap_product_kernel(const ik_tap_product *product);
/* Computes one image of a plain convolution with one input and one output in each group, and at
 * most IK_MATMUL_BLOCK taps. Every operand has the accumulator's dtype and is dense along the
 * groups. Of the epilogue it applies the bias alone. */
typedef void ik_depthwise_kernel(const ik_conv *conv);

typedef struct ik_direct_kernels {
    ik_tap_product_kernel *multiply;
    /* For floats: the same where each element of a is a row like those of b, so that column j takes
     * a[a_rows[i] + a_taps[t]][j]. */
    ik_tap_product_kernel *multiply_lanewise;
    int32_t lanes, mr, nr;
} ik_direct_kernels;

typedef struct ik_conv_kernels {
    ik_conv_reference_kernel *reference[IK_DTYPE_SLOTS];
    ik_filter_gradient_kernel *filter_gradient[IK_DTYPE_SLOTS]; /* the reference, too */
    ik_direct_kernels direct[IK_DTYPE_SLOTS];
    ik_depthwise_kernel *depthwise[IK_DTYPE_SLOTS];
} ik_conv_kernels;

#endif
