/* Attention kernels exist for f32 and f64. A scalar table holds the two references. A vector table
 * adds the steps that lie between the products, which are the GEMM engine's microkernels. */
#ifndef IK_CORE_KERNELS_ATTENTION_H
#define IK_CORE_KERNELS_ATTENTION_H

#include "core/kernels/matmul.h"

enum { IK_OP_ATTENTION, IK_OP_ATTENTION_BACKWARD };

/* A score this far below its row's peak has no weight. So no weight is subnormal, which some CPUs
 * are very slow at. */
enum { IK_LEAST_SCORE_F32 = -80, IK_LEAST_SCORE_F64 = -700 };

/* Keys [first, end). */
typedef struct ik_span {
    int64_t first, end;
} ik_span;

/* One head of keys and values, and the query heads that share it. */
typedef struct ik_head_group {
    int64_t heads, queries, keys, depth, width; /* the last two are D and Dv */
    ik_strided k, v;
    ik_strided q, mask, out_grad; /* stacks of the heads' matrices; the last two may be absent */
    double scale, soft_cap;
    ik_run_kernel *tanh;
    int64_t least_offset,
        most_offset; /* the flags let query i see key j if j - i is in this range */
} ik_head_group;

static inline ik_span ik_keys_in_reach(const ik_head_group *group, int64_t query) {
    return (ik_span){ik_max(query + group->least_offset, 0),
                     ik_min(query + group->most_offset + 1, group->keys)};
}

/* Dense results of the accumulator's dtype, for one row of q. */
typedef struct ik_attention_row {
    int64_t head, query;
    void *weights; /* room for a number for each key, or for the backward pass, two */
    void *result;  /* of out, or of q's gradient */
    void *logsumexp;
    void *k_grad, *v_grad; /* the chains of all keys, which the backward pass extends */
} ik_attention_row;

/* Some rows of a mask, for keys [first_key, first_key + keys). Each has room for whole vectors. */
typedef struct ik_mask_block {
    char *data;
    int64_t rows, keys, row_step, first_key;
    const ik_span *reach;                                      /* of each row */
    enum { IK_NO_MASK, IK_BOOL_MASK, IK_ADDITIVE_MASK } holds; /* a bool as 0 or 1 */
} ik_mask_block;

/* The scores of some keys, for a tile's rows of q. Either the keys are dense, or the rows are.
 * There is room for whole vectors along that axis. */
typedef struct ik_scores {
    int64_t rows, keys;
    bool keys_in_lanes;
    int64_t step; /* along the other axis */
    char *data;
    void *peaks, *totals; /* one for each row */
} ik_scores;

/* The backward pass has the rows in the lanes, and these beside the scores, in the same layout. */
typedef struct ik_score_grads {
    char *data;       /* out_grad @ v' */
    const char *tanh; /* of the soft cap, or NULL */
    void *means;      /* for each row, its chain of weights times `data` */
    double scale;
} ik_score_grads;

typedef struct ik_softmax_steps {
    void (*attend)(const ik_head_group *group, const ik_attention_row *row);
    void (*differentiate)(const ik_head_group *group, const ik_attention_row *row);

    /* Turns the block into what is added to the scores. Returns the keys from the first to the last
     * that any row sees, and tells whether all of those have zeros. */
    ik_span (*read_mask)(const ik_mask_block *block, bool *is_clear);
    /* score = fma(score, factor, bias), or -inf where that is; the peaks rise to meet them. `bias`
     * is NULL, or lies like the scores, but with its own step. */
    void (*scale)(const ik_scores *scores, double factor, const char *bias, int64_t bias_step);
    /* score = e^(score - peak), which extends the total. */
    void (*weigh)(const ik_scores *scores);
    /* Divides each row of dense sums by its total, and turns its peak into its logsumexp. */
    void (*finish)(const ik_scores *scores, const ik_strided *sums, int64_t width);

    void (*extend_means)(const ik_scores *weights, const ik_score_grads *grads);
    /* Turns the weights into probabilities, and grads->data into the gradients of q @ k'. */
    void (*find_grads)(const ik_scores *weights, const ik_score_grads *grads);

    /* Extends the chains in `sums` as a microkernel would, but passes over the zeros in a. */
    ik_product_kernel *multiply_sparse;
    /* Makes zeros positive and NaNs canonical. Returns whether there is a NaN. */
    bool (*settle)(void *sums, int64_t count);
} ik_softmax_steps;

typedef struct ik_attention_kernels {
    const ik_softmax_steps *steps[IK_DTYPE_SLOTS];
} ik_attention_kernels;

#endif
