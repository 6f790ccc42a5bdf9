/* The backward pass. A key's gradient is one chain over all the rows of its group, so a task takes
 * whole groups, a tile at a time. */
#include "ops/attention/tile.h"

#include "drivers/transfer.h"
#include <string.h>

typedef struct backward_job {
    ik_tile_plan plan;
    int64_t grads_at, tanh_at, factor_at, rows_at[2], sums_at[3];
} backward_job;

/* The chains of the gradients: the tile's for q, and the group's for k and v. */
typedef ik_strided gradient_sums[3];

static void differentiate_by_reference(const backward_job *job, ik_attention_tile *t,
                                       const gradient_sums sums) {
    for (int64_t row = 0; row < t->rows; row++)
        job->plan.p->steps->differentiate(
            &t->group, &(ik_attention_row){.head = t->head + row % t->heads,
                                           .query = t->query + row / t->heads,
                                           .weights = t->space + job->plan.scores_at,
                                           .result = ik_address(sums[IK_Q], row, 0),
                                           .k_grad = sums[IK_K].data,
                                           .v_grad = sums[IK_V].data});
}

static ik_score_grads grads_of(const backward_job *job, const ik_attention_tile *t, ik_span keys,
                               void *means) {
    return (ik_score_grads){.data = ik_scores_in(t, t->space + job->grads_at, keys).data,
                            .tanh = t->tanh ? ik_scores_in(t, t->tanh, keys).data : NULL,
                            .means = means,
                            .scale = t->group.scale};
}

static void differentiate(const backward_job *job, ik_attention_tile *t, const gradient_sums sums) {
    const ik_attention_problem *p = job->plan.p;
    const ik_head_group *g = &t->group;
    char *weights = t->space + job->plan.scores_at, *score_grads = t->space + job->grads_at;
    _Alignas(IK_CACHE_LINE) double means[IK_TILE_ROWS] = {0};
    ik_score_tile(t);
    const ik_strided out_grad = ik_load_factor(t, t->space + job->factor_at, g->out_grad, g->width);
    for (const ik_span *keys = t->spans; keys < t->spans + t->blocks; keys++) {
        const ik_scores scores = ik_scores_of(t, *keys);
        const ik_score_grads grads = grads_of(job, t, *keys, means);
        p->steps->weigh(&scores);
        ik_multiply_by_keys(t, score_grads, out_grad, g->v, g->width, *keys);
        p->steps->extend_means(&scores, &grads);
    }

    const ik_strided q_rows = ik_dense(t->space + job->rows_at[0], p->dtype, t->rows, g->depth);
    const ik_strided out_rows = ik_dense(t->space + job->rows_at[1], p->dtype, t->rows, g->width);
    ik_load_rows(t, q_rows, g->q, g->depth);
    ik_load_rows(t, out_rows, g->out_grad, g->width);
    memset(sums[IK_Q].data, 0, t->rows * sums[IK_Q].row_step);
    for (const ik_span *keys = t->spans; keys < t->spans + t->blocks; keys++) {
        const ik_scores scores = ik_scores_of(t, *keys);
        const ik_score_grads grads = grads_of(job, t, *keys, means);
        p->steps->find_grads(&scores, &grads);
        const ik_strided of_scores = ik_scores_in(t, score_grads, *keys);
        ik_extend_sums(t, sums[IK_Q], of_scores, ik_at(g->k, keys->first, 0), t->rows, g->depth,
                       scores.keys);
        ik_extend_sums(t, ik_at(sums[IK_K], keys->first, 0), ik_transposed(of_scores), q_rows,
                       scores.keys, g->depth, t->rows);
        ik_extend_sums(t, ik_at(sums[IK_V], keys->first, 0),
                       ik_transposed(ik_scores_in(t, weights, *keys)), out_rows, scores.keys,
                       g->width, t->rows);
    }
}

/* Returns whether any gradient is NaN. The reference settles its own. */
static bool differentiate_group(const backward_job *job, ik_attention_tile *t, int64_t group) {
    const ik_tile_plan *plan = &job->plan;
    const ik_attention_problem *p = plan->p;
    const ik_head_group *g = &t->group;
    const bool is_reference = p->steps->differentiate != NULL;
    const int64_t columns[] = {g->depth, g->depth, g->width};
    gradient_sums sums;
    for (int32_t i = IK_Q; i <= IK_V; i++)
        sums[i] = ik_dense(t->space + job->sums_at[i], p->dtype, 0, columns[i]);
    for (int32_t i = IK_K; i <= IK_V; i++)
        memset(sums[i].data, 0, g->keys * sums[i].row_step);
    bool has_nan = false;
    for (int64_t i = 0; g->heads * g->queries > 0 && i < plan->queries.count * plan->heads.count;
         i++) {
        ik_move_tile(t, i % plan->heads.count, i / plan->heads.count);
        (is_reference ? differentiate_by_reference : differentiate)(job, t, sums);
        has_nan |= !is_reference && p->steps->settle(sums[IK_Q].data, t->rows * g->depth);
        ik_store_rows(t, ik_group_part(p, IK_RESULT + IK_Q, group), sums[IK_Q], g->depth);
    }
    for (int32_t i = IK_K; i <= IK_V; i++) {
        has_nan |= !is_reference && p->steps->settle(sums[i].data, g->keys * columns[i]);
        ik_transfer_box(p->ctx, (int64_t[]){1, 1, g->keys, columns[i]},
                        ik_group_part(p, IK_RESULT + i, group), sums[i]);
    }
    return has_nan;
}

static void run_groups(void *data, ik_share share) {
    const backward_job *job = data;
    const ik_attention_problem *p = job->plan.p;
    for (int64_t group = share.begin; group < share.end; group++) {
        ik_attention_tile t = {.plan = &job->plan,
                               .group = ik_nth_group(p, group),
                               .space = share.space,
                               .tanh = p->first.soft_cap != 0 ? share.space + job->tanh_at : NULL};
        /* A hidden position has a factor of zero, which changes no sum unless it makes a NaN. */
        t.is_careful = differentiate_group(job, &t, group);
        if (t.is_careful)
            differentiate_group(job, &t, group);
    }
}

ik_status ik_differentiate_attention(ik_call *call, const ik_attention_problem *p) {
    backward_job job = {{p}};
    ik_tile_plan *plan = &job.plan;
    ik_workspace *space = &plan->space;
    const ik_head_group *g = &p->first;
    space->tasks = ik_task_count(p->ctx, p->groups, 5 * ik_product_ns(p));
    ik_cut_rows(plan);
    ik_plan_tiles(plan, false);
    job.grads_at = ik_reserve(space, plan->score_bytes);
    job.tanh_at = ik_reserve(space, g->soft_cap != 0 ? plan->score_bytes : 0);
    job.factor_at = ik_reserve(space, plan->rows * g->width * p->size);
    job.rows_at[0] = ik_reserve(space, plan->rows * g->depth * p->size);
    job.rows_at[1] = ik_reserve(space, plan->rows * g->width * p->size);
    job.sums_at[IK_Q] = ik_reserve(space, plan->rows * g->depth * p->size);
    job.sums_at[IK_K] = ik_reserve(space, g->keys * g->depth * p->size);
    job.sums_at[IK_V] = ik_reserve(space, g->keys * g->width * p->size);
    IK_TRY(ik_allocate_workspace(call, space));
    ik_parallel_in(p->ctx, space, p->groups, run_groups, &job);
    return IK_OK;
}
