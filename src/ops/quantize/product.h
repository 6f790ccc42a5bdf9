/* A quantized matmul that has been validated, and the two ways to compute it. */
#ifndef IK_OPS_QUANTIZE_PRODUCT_H
#define IK_OPS_QUANTIZE_PRODUCT_H

#include "gemm/layer.h"
#include "ops/quantize/weights.h"

typedef struct ik_quantized_product {
    ik_quantized q;
    bool transposed;
    bool in_panels; /* each panel of rows of each part lies transposed, as in ik_code_panel */
    /* Its b is described as a dense array of bytes, one for each weight, that is never read. */
    ik_gemm gemm;
    ik_loop matrices; /* over the batch axes of the weights' parts */
} ik_quantized_product;

/* Finds the parts of the weights whose b is at this offset. */
static inline void ik_seek_weights(ik_cursor *item, const ik_quantized_product *p, int64_t offset) {
    ik_cursor_seek(item, &p->matrices, offset / (p->gemm.args.k * p->gemm.args.n));
}

/* The groups that hold some columns of one row of an item's weights. The caller sets the
 * IK_WEIGHTS part, and is taken to go on to the next rows. */
static inline ik_weight_groups ik_groups_at(const ik_quantized *q, const ik_cursor *item,
                                            int64_t row, int64_t column, int64_t columns) {
    enum { ROWS_AHEAD = 2 }; /* about as long as memory takes to answer */
    const ik_view *codes = &q->views[IK_CODES];
    const int32_t shift = __builtin_ctz(q->packing.group_size);
    const int64_t group = column >> shift, last = (column + columns - 1) >> shift;
    ik_weight_groups groups = {q->packing, last - group + 1};
    if (row + ROWS_AHEAD < codes->shape[codes->ndim - 2])
        groups.ahead = ROWS_AHEAD * codes->steps[codes->ndim - 2];
    for (int32_t part = IK_CODES; part <= IK_BIASES; part++) {
        const ik_view *view = &q->views[part];
        groups.steps[part] = ik_group_step(q, part);
        groups.data[part] = view->data + item->offsets[part] + row * view->steps[view->ndim - 2] +
                            group * groups.steps[part];
    }
    return groups;
}

/* The operands of any entry point. */
typedef struct ik_quantized_call {
    const ik_tensor *out, *x, *codes, *scales, *biases;
    const ik_quantize_options *options;
    uint32_t flags;
    const ik_layer_options *layer;
    bool in_panels;
} ik_quantized_call;

ik_status ik_multiply_quantized(ik_call *call, const ik_quantized_call *given);

/* Feeds the codes straight to the FMA chains. It takes any m, on any ISA. */
void ik_multiply_few_rows(const ik_quantized_product *p);

#endif
