#include "ops/attention/tile.h"

#include "drivers/transfer.h"
#include "gemm/pack.h"
#include <math.h>
#include <string.h>

/* A block of k or v stays in L1 beside its scores. A few rows need longer ones, to repay a call. */
enum { BLOCK_KEYS = 128, BLOCK_KEYS_IN_LANES = 256 };

void ik_cut_rows(ik_tile_plan *plan) {
    const ik_head_group *g = &plan->p->first;
    plan->heads = ik_cut_to_fit(g->heads, 1, IK_TILE_ROWS);
    /* With all of a query's heads before the next query's, the rows of a group have one order. */
    const int64_t most = plan->heads.count > 1 ? 1 : IK_TILE_ROWS / ik_max(g->heads, 1);
    plan->queries = ik_cut_to_fit(g->queries, most, most);
}

static int64_t row_bytes(const ik_tile_plan *plan, int64_t columns) {
    return ik_odd_lines(columns * plan->p->size);
}

void ik_plan_tiles(ik_tile_plan *plan, bool may_put_keys_in_lanes) {
    const ik_attention_problem *p = plan->p;
    const ik_head_group *g = &p->first;
    const int64_t rows = plan->heads.largest * plan->queries.largest, size = p->size;
    const int64_t keys = ik_min(g->keys, plan->queries.largest + g->most_offset - g->least_offset);
    plan->keys_in_lanes = may_put_keys_in_lanes && rows <= IK_MOST_ROWS_ALONG_KEYS && g->depth > 0;
    plan->rows = plan->keys_in_lanes ? rows : ik_round_up(rows, IK_CACHE_LINE / size);
    plan->block_keys = ik_min(plan->keys_in_lanes ? BLOCK_KEYS_IN_LANES : BLOCK_KEYS,
                              ik_round_up(ik_max(keys, 1), IK_CACHE_LINE));
    /* A span may start anywhere, and its last vector end beyond the last key. */
    plan->step = row_bytes(plan, plan->keys_in_lanes ? keys + IK_CACHE_LINE / size : plan->rows);
    plan->score_bytes = plan->step * (plan->keys_in_lanes ? rows : keys);

    ik_workspace *space = &plan->space;
    if (p->steps->attend) { /* the reference */
        plan->score_bytes = 2 * g->keys * size;
        plan->scores_at = ik_reserve(space, plan->score_bytes);
        return;
    }
    const int64_t widest = ik_max(g->depth, g->width);
    plan->scores_at = ik_reserve(space, plan->score_bytes);
    plan->spans_at =
        ik_reserve(space, ik_ceil_div(keys, plan->block_keys) * (int64_t)sizeof(ik_span));
    plan->q_at = ik_reserve(space, plan->rows * g->depth * size);
    plan->staged_at =
        ik_reserve(space, ik_max(plan->block_keys, plan->rows) * row_bytes(plan, widest));
    plan->mask_at = ik_reserve(space, rows * row_bytes(plan, plan->block_keys) + IK_CACHE_LINE);
    plan->bias_at = ik_reserve(space, plan->keys_in_lanes ? 0 : plan->block_keys * plan->step);
}

void ik_move_tile(ik_attention_tile *t, int64_t head_part, int64_t query_part) {
    t->head = ik_take_part(&t->plan->heads, &head_part, &t->heads);
    t->query = ik_take_part(&t->plan->queries, &query_part, &t->queries);
    t->rows = t->queries * t->heads;
}

/* Both as [query, head, column]. */
static void pair_rows(const ik_attention_tile *t, ik_strided *matrix, ik_strided *stack) {
    matrix->item_step = t->heads * matrix->row_step;
    *stack = (ik_strided){ik_box_at(*stack, 0, t->head, t->query, 0).data, stack->dtype,
                          .steps = {0, stack->row_step, stack->item_step, stack->column_step}};
}

void ik_load_rows(const ik_attention_tile *t, ik_strided matrix, ik_strided stack,
                  int64_t columns) {
    pair_rows(t, &matrix, &stack);
    ik_transfer_box(t->plan->p->ctx, (int64_t[]){1, t->queries, t->heads, columns}, matrix, stack);
}

void ik_store_rows(const ik_attention_tile *t, ik_strided stack, ik_strided matrix,
                   int64_t columns) {
    pair_rows(t, &matrix, &stack);
    ik_transfer_box(t->plan->p->ctx, (int64_t[]){1, t->queries, t->heads, columns}, stack, matrix);
}

/* The rows that the kernels see, if those are the lanes. The spare ones are zeros. */
static int64_t lanes_of(const ik_attention_tile *t) {
    return ik_round_up(t->rows, IK_CACHE_LINE / t->plan->p->size);
}

static ik_strided staging_for(const ik_attention_tile *t, int64_t columns) {
    const ik_tile_plan *plan = t->plan;
    return ik_matrix(t->space + plan->staged_at, plan->p->dtype, row_bytes(plan, columns),
                     plan->p->size);
}

/* Copies [rows, columns] of a matrix into the lanes of `to`, whose rows lie `step` apart. */
static void put_rows_in_lanes(const ik_attention_tile *t, char *to, int64_t step, ik_strided from,
                              int64_t columns) {
    const ik_attention_problem *p = t->plan->p;
    const ik_panels panel = ik_panels_of(to, p->dtype, columns, t->rows, step / p->size, 1);
    if (t->rows < lanes_of(t))
        memset(to, 0, panel.step);
    from = ik_transposed(from);
    ik_pack(p->ctx, &panel, &from);
}

ik_strided ik_load_factor(const ik_attention_tile *t, char *buffer, ik_strided stack,
                          int64_t columns) {
    const ik_attention_problem *p = t->plan->p;
    const bool is_b = !t->plan->keys_in_lanes;
    const ik_strided rows =
        is_b ? staging_for(t, columns) : ik_dense(buffer, p->dtype, t->rows, columns);
    ik_load_rows(t, rows, stack, columns);
    if (is_b)
        put_rows_in_lanes(t, buffer, lanes_of(t) * p->size, rows, columns);
    return is_b ? ik_dense(buffer, p->dtype, columns, lanes_of(t)) : rows;
}

ik_strided ik_scores_in(const ik_attention_tile *t, char *buffer, ik_span keys) {
    const ik_tile_plan *plan = t->plan;
    const ik_strided all = ik_matrix(buffer, plan->p->dtype, plan->step, plan->p->size);
    return ik_at(plan->keys_in_lanes ? all : ik_transposed(all), 0, keys.first - t->origin);
}

ik_scores ik_scores_of(ik_attention_tile *t, ik_span keys) {
    const ik_tile_plan *plan = t->plan;
    return (ik_scores){.rows = t->rows,
                       .keys = keys.end - keys.first,
                       .keys_in_lanes = plan->keys_in_lanes,
                       .step = plan->step,
                       .data = ik_scores_in(t, t->space + plan->scores_at, keys).data,
                       .peaks = t->peaks,
                       .totals = t->totals};
}

/* Leaves *x with dense rows that the returned kernels can read as b. A few rows of q use each
 * element too seldom to repay a copy. For many, one also keeps rows a power of two apart from
 * evicting each other. */
static const ik_gemm_kernels *stage(const ik_attention_tile *t, ik_strided *x, int64_t rows,
                                    int64_t columns) {
    const ik_attention_problem *p = t->plan->p;
    const ik_gemm_kernels *kernels = p->ctx->kernels->matmul.gemm;
    const bool widens = p->dtype == IK_F32 && !t->is_careful;
    const bool is_compact = x->dtype == p->dtype && ik_abs(x->row_step) <= 2 * columns * p->size;
    if (ik_has_dense_rows(*x) &&
        (is_compact || (t->plan->keys_in_lanes && (widens || x->dtype == p->dtype))))
        return &kernels[x->dtype];
    const ik_strided copy = staging_for(t, columns);
    if (columns > 0) {
        const ik_panels panel =
            ik_panels_of(copy.data, p->dtype, rows, columns, copy.row_step / p->size, 1);
        ik_pack(p->ctx, &panel, x);
    }
    *x = copy;
    return &kernels[p->dtype];
}

void ik_multiply_by_keys(const ik_attention_tile *t, char *buffer, ik_strided factor,
                         ik_strided k_or_v, int64_t columns, ik_span keys) {
    const int64_t count = keys.end - keys.first;
    const ik_strided scores = ik_scores_in(t, buffer, keys);
    ik_strided block = ik_at(k_or_v, keys.first, 0);
    const ik_gemm_kernels *kernels = stage(t, &block, count, columns);
    for (int64_t row = 0; t->plan->keys_in_lanes && row < t->rows; row += IK_FEW_ROWS)
        kernels->multiply_transposed(&(ik_product){.items = 1,
                                                   .m = ik_min(t->rows - row, IK_FEW_ROWS),
                                                   .n = count,
                                                   .k = columns,
                                                   .sums = ik_at(scores, row, 0),
                                                   .a = ik_at(factor, row, 0),
                                                   .b = ik_transposed(block)});
    for (int64_t start = 0; !t->plan->keys_in_lanes && (start == 0 || start < columns);
         start += IK_MATMUL_BLOCK)
        kernels->tile.multiply(&(ik_product){.items = 1,
                                             .m = count,
                                             .n = lanes_of(t),
                                             .k = ik_min(columns - start, IK_MATMUL_BLOCK),
                                             .sums = ik_transposed(scores),
                                             .a = ik_at(block, 0, start),
                                             .b = ik_at(factor, start, 0),
                                             .add = start > 0});
}

void ik_extend_sums(const ik_attention_tile *t, ik_strided sums, ik_strided a, ik_strided b,
                    int64_t m, int64_t n, int64_t k) {
    const ik_gemm_kernels *kernels = stage(t, &b, k, n);
    /* Few rows would wait for memory, where the next block often follows this one. */
    const bool fetches = t->plan->keys_in_lanes && ik_is_run(b, k, n);
    const ik_lookahead ahead = {k * b.row_step, .column_bytes = fetches ? k * b.column_step : 0};
    (t->is_careful ? t->plan->p->steps->multiply_sparse
                   : kernels->tile.multiply)(&(ik_product){.items = 1,
                                                           .m = m,
                                                           .n = n,
                                                           .k = k,
                                                           .sums = sums,
                                                           .a = a,
                                                           .b = b,
                                                           .chains = sums,
                                                           .ahead = ahead});
}

/* Narrows a block to the keys that some row sees. Returns what to add to their scores, as [row,
 * key], or nothing if that is zeros. */
static ik_strided read_mask(const ik_attention_tile *t, const ik_span *reach, ik_span *keys) {
    const ik_tile_plan *plan = t->plan;
    const ik_strided mask = t->group.mask;
    const int64_t first = keys->first;
    if (!mask.data && reach[t->rows - 1].first <= first && keys->end <= reach[0].end)
        return mask;
    const ik_strided bias = ik_matrix(t->space + plan->mask_at, plan->p->dtype,
                                      row_bytes(plan, plan->block_keys), plan->p->size);
    if (mask.data)
        ik_load_rows(t, bias, ik_at(mask, 0, first), keys->end - first);
    bool is_clear;
    *keys = plan->p->steps->read_mask(&(ik_mask_block){.data = bias.data,
                                                       .rows = t->rows,
                                                       .keys = keys->end - first,
                                                       .row_step = bias.row_step,
                                                       .first_key = first,
                                                       .reach = reach,
                                                       .holds = !mask.data ? IK_NO_MASK
                                                                : mask.dtype == IK_BOOL
                                                                    ? IK_BOOL_MASK
                                                                    : IK_ADDITIVE_MASK},
                                      &is_clear);
    return is_clear || keys->end <= keys->first ? (ik_strided){0}
                                                : ik_at(bias, 0, keys->first - first);
}

static void cap_scores(const ik_attention_tile *t, const ik_scores *scores, ik_span keys) {
    const ik_head_group *g = &t->group;
    _Alignas(IK_CACHE_LINE) double ignored[IK_TILE_ROWS] = {0};
    ik_scores uncapped = *scores;
    uncapped.peaks = ignored;
    t->plan->p->steps->scale(&uncapped, g->scale / g->soft_cap, NULL, 0);
    for (int64_t i = 0; i < (scores->keys_in_lanes ? scores->rows : scores->keys); i++) {
        char *run = scores->data + i * scores->step;
        g->tanh(&(ik_run){
            .n = scores->keys_in_lanes ? scores->keys : scores->rows, .out = run, .in = {run}});
    }
    if (t->tanh)
        memcpy(ik_scores_in(t, t->tanh, keys).data, scores->data, scores->keys * scores->step);
}

static void score_block(ik_attention_tile *t, ik_strided q, ik_span keys, ik_strided bias) {
    const ik_tile_plan *plan = t->plan;
    const ik_head_group *g = &t->group;
    const ik_scores scores = ik_scores_of(t, keys);
    ik_multiply_by_keys(t, t->space + plan->scores_at, q, g->k, g->depth, keys);
    if (g->soft_cap != 0)
        cap_scores(t, &scores, keys);
    if (bias.data && !plan->keys_in_lanes) {
        put_rows_in_lanes(t, t->space + plan->bias_at, plan->step, bias, scores.keys);
        bias = ik_matrix(t->space + plan->bias_at, bias.dtype, plan->step, 0);
    }
    plan->p->steps->scale(&scores, g->soft_cap != 0 ? g->soft_cap : g->scale, bias.data,
                          bias.row_step);
}

void ik_score_tile(ik_attention_tile *t) {
    const ik_tile_plan *plan = t->plan;
    ik_span reach[IK_TILE_ROWS];
    for (int64_t row = 0; row < t->rows; row++)
        reach[row] = ik_keys_in_reach(&t->group, t->query + row / t->heads);
    for (int64_t row = 0; row < lanes_of(t); row++) {
        if (plan->p->dtype == IK_F32)
            memcpy((char *)t->peaks + row * sizeof(float), &(float){-INFINITY}, sizeof(float));
        else
            t->peaks[row] = -INFINITY;
    }
    memset(t->totals, 0, sizeof t->totals);
    const ik_strided q = ik_load_factor(t, t->space + plan->q_at, t->group.q, t->group.depth);
    const int64_t end = ik_keys_in_reach(&t->group, t->query + t->queries - 1).end;
    t->origin = ik_keys_in_reach(&t->group, t->query).first;
    t->spans = (ik_span *)(t->space + plan->spans_at);
    t->blocks = 0;
    for (int64_t first = t->origin; first < end; first += plan->block_keys) {
        ik_span keys = {first, ik_min(first + plan->block_keys, end)};
        const ik_strided bias = read_mask(t, reach, &keys);
        if (keys.first < keys.end) {
            t->spans[t->blocks++] = keys;
            score_block(t, q, keys, bias);
        }
    }
}
