/* Reads weights [n, k] as the kernels take them: a panel of rows, one block of k at a time. */
#ifndef IK_OPS_QUANTIZE_PANELS_H
#define IK_OPS_QUANTIZE_PANELS_H

#include "ops/quantize/product.h"

enum {
    IK_MOST_PANEL_ROWS = 64, /* of any level's kernels */
    IK_STAGED_GROUPS = 32    /* whose scales are staged at once: whole blocks at every group size */
};

typedef struct ik_panel_reader {
    const ik_quantized_product *p;
    int64_t rows, groups_left, groups_staged, groups_used;
    const char *at[IK_QUANTIZED_PARTS];
    const char *ahead[IK_QUANTIZED_PARTS]; /* NULL, or as far into the next panel */
    _Alignas(IK_CACHE_LINE) uint32_t words[(IK_BLOCK_WORDS + 1) * IK_MOST_PANEL_ROWS];
    float floats[2][IK_STAGED_GROUPS * IK_MOST_PANEL_ROWS];
} ik_panel_reader;

/* For the panel that starts at `row` of an item's weights, and steps [start, end) of k. Both begin
 * a block. */
void ik_open_panel(ik_panel_reader *reader, const ik_quantized_product *p, const ik_cursor *item,
                   int64_t row, int64_t start, int64_t end);

/* The next block. Rows past the weights' last are zeros. */
ik_code_panel ik_read_block(ik_panel_reader *reader);

#endif
