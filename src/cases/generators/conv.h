/* A convolution's operands are out, x, weight and perhaps bias. */
#ifndef IK_CASES_GENERATORS_CONV_H
#define IK_CASES_GENERATORS_CONV_H

#include "cases/case.h"

/* A 1-D layer uses only the first of each pair. A stride or dilation of 0 means 1. */
typedef struct ik_layer {
    int64_t batch, groups, inputs, outputs; /* the channels are those of one group */
    int64_t in[2], kernel[2], stride[2], padding[2], dilation[2], output_padding[2];
    bool bias;
} ik_layer;

/* Adds the layer's operands and parameters to a case that has its spec. */
void ik_case_add_layer(ik_case *c, const ik_layer *layer, ik_dtype out);

/* The operands of its gradients, any of the first three of which may be left out. */
enum {
    IK_CONV_X_GRAD,
    IK_CONV_WEIGHT_GRAD,
    IK_CONV_BIAS_GRAD,
    IK_CONV_OUT_GRAD /* then x and the weight */
};

/* Adds those, with the gradients whose bits are set in `wanted`. */
void ik_case_add_layer_gradients(ik_case *c, const ik_layer *layer, uint32_t wanted, ik_dtype bias);

/* Points into the case. */
ik_conv_options ik_case_conv_options(const ik_case *c);

#endif
