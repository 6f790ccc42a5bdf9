/* Quantized weights as the family's entry points see them. */
#ifndef IK_OPS_QUANTIZE_WEIGHTS_H
#define IK_OPS_QUANTIZE_WEIGHTS_H

#include "core/kernels/quantize.h"
#include "core/view.h"
#include <isokern/quantize.h>

/* The most weights that go through a kernel at once, and their codes at 8 bits. */
enum { IK_TILE_WEIGHTS = IK_L1_BYTES / 2 / sizeof(float), IK_TILE_WORDS = IK_TILE_WEIGHTS / 4 };

typedef struct ik_quantized {
    const ik_context *ctx;
    ik_packing packing;
    ik_shape shape; /* of the weights */
    ik_view views[IK_QUANTIZED_PARTS];
    ik_dtype dtype; /* of the kernels, which the scales are widened to */
    const ik_group_kernels *kernels;
} ik_quantized;

/* Checks the options and the codes, and finds the shape of the weights that those hold. */
ik_status ik_unpacked_shape(const char *function, ik_shape *shape, const ik_tensor *codes,
                            const ik_quantize_options *options);

/* Validates the inputs, whose float dtype must be that of `out` unless a product widens it, and
 * isolates them from `out`, if there is one. It fills all of *q but the view of the weights. */
ik_status ik_read_quantized(ik_call *call, int32_t op, ik_quantized *q, const ik_view *out,
                            const ik_tensor *codes, const ik_tensor *scales,
                            const ik_tensor *biases, const ik_quantize_options *options);

/* The steps, along the last axis, from one group of a part to the next. */
int64_t ik_group_step(const ik_quantized *q, int32_t part);

static inline int64_t ik_items_per_group(const ik_quantized *q, int32_t part) {
    return part == IK_WEIGHTS ? q->packing.group_size
           : part == IK_CODES ? ik_group_words(q->packing)
                              : 1;
}

typedef struct ik_group_tile {
    uint32_t words[IK_TILE_WORDS];
    float floats[2][IK_TILE_WEIGHTS / IK_CODES_PER_PACK];
} ik_group_tile;

/* Points the groups at copies in the tile: of words that are not dense within a group, and of
 * scales and biases that must be widened. */
void ik_stage_groups(const ik_quantized *q, ik_weight_groups *groups, ik_group_tile *tile);

#endif
