/* A tile is some rows of q: a few queries, each with all or some of a group's heads. It keeps its
 * scores for all keys, because the weights need the row's true peak before any of them can be
 * summed. The keys come a block at a time, and a block that no row sees is passed over.
 *
 * A lane of the scores is a row, so k is read as it lies. If the rows are too few for that, a lane
 * is a key, and k is transposed in registers. */
#ifndef IK_OPS_ATTENTION_TILE_H
#define IK_OPS_ATTENTION_TILE_H

#include "drivers/cut.h"
#include "drivers/parallel.h"
#include "ops/attention/problem.h"

enum { IK_TILE_ROWS = 64, IK_MOST_ROWS_ALONG_KEYS = 2 * IK_FEW_ROWS };

/* What all the tiles of a call share. */
typedef struct ik_tile_plan {
    const ik_attention_problem *p;
    ik_cut heads, queries;
    bool keys_in_lanes;
    int64_t rows; /* the most in a tile, with room for whole vectors if they are the lanes */
    int64_t block_keys;
    int64_t step; /* of the scores, along the axis that is not in the lanes */
    int64_t score_bytes;
    ik_workspace space;
    int64_t scores_at, spans_at, q_at, staged_at, mask_at, bias_at;
} ik_tile_plan;

typedef struct ik_attention_tile {
    const ik_tile_plan *plan;
    ik_head_group group;
    char *space;
    int64_t head, heads, query, queries, rows;
    ik_span *spans; /* of the blocks that some row sees */
    int64_t blocks;
    int64_t origin;  /* the key whose scores come first */
    bool is_careful; /* of factors of zero, which may meet a hidden NaN or infinity */
    char *tanh;      /* if not NULL, the soft cap's values are kept there, like the scores */
    _Alignas(IK_CACHE_LINE) double peaks[IK_TILE_ROWS], totals[IK_TILE_ROWS];
} ik_attention_tile;

/* The plan has its problem, cuts and tasks. This lays out the scores, and reserves the buffers. */
void ik_plan_tiles(ik_tile_plan *plan, bool may_put_keys_in_lanes);

/* Cuts a group into the largest tiles. */
void ik_cut_rows(ik_tile_plan *plan);

/* Moves to a part of each of the plan's cuts. */
void ik_move_tile(ik_attention_tile *t, int64_t head_part, int64_t query_part);

/* Move the tile's rows of a stack of heads to or from a matrix. */
void ik_load_rows(const ik_attention_tile *t, ik_strided matrix, ik_strided stack, int64_t columns);
void ik_store_rows(const ik_attention_tile *t, ik_strided stack, ik_strided matrix,
                   int64_t columns);

/* Loads the rows as the operand of ik_multiply_by_keys. */
ik_strided ik_load_factor(const ik_attention_tile *t, char *buffer, ik_strided stack,
                          int64_t columns);

/* The part of the scores, or of a buffer like them, that a span has; as [row, key]. */
ik_strided ik_scores_in(const ik_attention_tile *t, char *buffer, ik_span keys);
ik_scores ik_scores_of(ik_attention_tile *t, ik_span keys);

/* buffer = factor @ (those rows of k or v)'. */
void ik_multiply_by_keys(const ik_attention_tile *t, char *buffer, ik_strided factor,
                         ik_strided k_or_v, int64_t columns, ik_span keys);

/* Extends the chains in `sums`, [m, n], by a @ b. a is of the accumulator's dtype; b is staged if
 * it must be. */
void ik_extend_sums(const ik_attention_tile *t, ik_strided sums, ik_strided a, ik_strided b,
                    int64_t m, int64_t n, int64_t k);

/* Finds the spans, their scores and the peaks, and clears the totals. */
void ik_score_tile(ik_attention_tile *t);

#endif
