/* Quantized weights as the family's entry points see them. */
#ifndef IK_OPS_QUANTIZE_WEIGHTS_H
#define IK_OPS_QUANTIZE_WEIGHTS_H

#include "core/kernels/layout.h"
#include "core/kernels/quantize.h"
#include "core/view.h"
#include <isokern/quantize.h>

/* The most weights that go through a kernel at once. */
enum { IK_PIECE_WEIGHTS = 4096, IK_PIECE_WORDS = IK_PIECE_WEIGHTS / 4 };

typedef struct ik_quantized {
    ik_packing packing;
    ik_shape shape; /* of the weights */
    ik_view views[IK_QUANTIZED_PARTS];
    const ik_group_kernels *kernels;
    ik_block_kernel *copy_words, *copy_elements;
} ik_quantized;

/* Checks the options and the codes, and finds the shape of the weights that those hold. */
ik_status ik_unpacked_shape(const char *function, ik_shape *shape, const ik_tensor *codes,
                            const ik_quantize_options *options);

/* Validates the inputs, whose float dtype must be that of `out`, and isolates them from it. It
 * fills all of *q but the view of the weights. */
ik_status ik_read_quantized(ik_call *call, ik_quantized *q, const ik_view *out,
                            const ik_tensor *codes, const ik_tensor *scales,
                            const ik_tensor *biases, const ik_quantize_options *options);

/* The steps, along the last axis, from one group of a part to the next. */
int64_t ik_group_step(const ik_quantized *q, int32_t part);

/* If the words of a piece's groups are not dense, points it at a copy in `tile`. */
void ik_gather_words(const ik_quantized *q, ik_weight_groups *piece, uint32_t tile[IK_PIECE_WORDS]);

#endif
