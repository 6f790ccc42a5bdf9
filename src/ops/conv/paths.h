/* The ways in which the fixed-order engine computes a convolution on a vector ISA. */
#ifndef IK_OPS_CONV_PATHS_H
#define IK_OPS_CONV_PATHS_H

#include "core/call.h"
#include "core/kernels/conv.h"

/* Computes a convolution whose output is not empty and overlaps no input, and names the path. */
ik_status ik_convolve_in_order(ik_call *call, const ik_conv *conv, const char **path_name);

/* A path for plain convolutions. Sizing is apart from running, because a transposed convolution is
 * several plain ones, and must have the workspace for all of them before it writes. */
typedef struct ik_conv_path {
    const char *name;
    int64_t (*heap_bytes)(const ik_context *ctx, const ik_conv *conv);
    void (*run)(const ik_context *ctx, const ik_conv *conv, char *heap);
} ik_conv_path;

extern const ik_conv_path ik_direct_path, ik_depthwise_path;

/* Overwrites the weight with its gradient, given that of out. No operand is empty. Unlike the other
 * paths it serves the scalar ISA too. */
extern const ik_conv_path ik_weight_gradient_path;

bool ik_depthwise_suits(const ik_context *ctx, const ik_conv *conv);

static inline int64_t ik_window_taps(const ik_conv *conv) {
    return conv->axes[0].taps * conv->axes[1].taps;
}

/* The positions of x from the first to the last that `count` neighbouring outputs read. */
static inline int64_t ik_positions_read(const ik_conv_axis *axis, int64_t count) {
    return (count - 1) * axis->stride + (axis->taps - 1) * axis->dilation + 1;
}

/* Of a plain convolution. */
static inline double ik_conv_products(const ik_conv *conv) {
    return (double)(conv->batch * conv->groups * conv->outputs) *
           (double)(conv->axes[0].out * conv->axes[1].out) *
           (double)(conv->inputs * ik_window_taps(conv));
}

static inline int64_t ik_gcd(int64_t a, int64_t b) {
    while (b != 0) {
        const int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

#endif
