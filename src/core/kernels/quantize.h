#ifndef IK_CORE_KERNELS_QUANTIZE_H
#define IK_CORE_KERNELS_QUANTIZE_H

#include "core/kernels/matmul.h"

enum {
    IK_OP_QUANTIZE,
    IK_OP_DEQUANTIZE,
    IK_OP_QUANTIZED_MATMUL,
    IK_OP_FUSED_QUANTIZED_MATMUL,
    IK_OP_PACKED_QUANTIZED_MATMUL
};

enum { IK_WEIGHTS, IK_CODES, IK_SCALES, IK_BIASES, IK_QUANTIZED_PARTS };

enum {
    IK_CODES_PER_PACK = 32, /* this many codes fill whole words at any width: `bits` of them */
    IK_LARGEST_GROUP = 128,
    IK_BLOCK_WORDS = 64 /* the most that a row has in one matmul block */
};

#define IK_LEAST_STEP 1e-7F

typedef struct ik_packing {
    int32_t bits, group_size;
} ik_packing;

static inline int64_t ik_group_words(ik_packing packing) {
    return packing.group_size / IK_CODES_PER_PACK * packing.bits;
}

/* Groups that lie `steps` bytes apart. Within a group, the weights and the words are dense. */
typedef struct ik_weight_groups {
    ik_packing packing;
    int64_t count;
    char *data[IK_QUANTIZED_PARTS];
    int64_t steps[IK_QUANTIZED_PARTS];
    int64_t ahead; /* for prefetching: the bytes from these codes to some that come later, or 0 */
} ik_weight_groups;

typedef void ik_groups_kernel(const ik_weight_groups *groups);

/* At most one matmul block of `panel_rows` rows of weights, transposed: the scale of group g in row
 * r is scales[g * panel_rows + r]. So are the biases and the words, which one more word must
 * follow. */
typedef struct ik_code_panel {
    ik_packing packing;
    int64_t groups;
    const void *words, *scales, *biases;
    /* For prefetching: as many bytes as each part has here, which will be needed later. */
    const char *ahead[IK_QUANTIZED_PARTS];
} ik_code_panel;

/* The kernels for one dtype of weights. */
typedef struct ik_group_kernels {
    ik_groups_kernel *quantize, *dequantize;

    /* chain = fma(*x, weight, chain) for each weight. f32 chains take the place of the weights. */
    void (*extend_chains)(const ik_weight_groups *groups, const void *x);

    /* chains[i * panel_rows + r] = the FMA chain of row r with row i of x, of which there are at
     * most IK_FEW_ROWS. `chains` has room for that many. */
    void (*run_chains)(float *chains, const ik_code_panel *panel, const ik_strided *x,
                       int64_t x_rows);
    /* The weights in f32, as whole panels of a product's b. A scalar table has none. */
    void (*unpack_panel)(const ik_panels *to, const ik_code_panel *panel);
    int64_t panel_rows; /* on a vector ISA, a multiple of NR */

    /* totals = chains, or totals += chains, with canonical NaNs. n is a multiple of
     * IK_CODES_PER_PACK or of `panel_rows`. */
    void (*end_chains)(float *totals, const float *chains, int64_t n, bool add);
} ik_group_kernels;

typedef struct ik_quantize_kernels {
    const ik_group_kernels *groups[IK_DTYPE_SLOTS];
} ik_quantize_kernels;

#endif
