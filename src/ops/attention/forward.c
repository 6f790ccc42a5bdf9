/* The forward pass. Tasks share out tiles, and if those are too few, the columns of v. */
#include "ops/attention/tile.h"

#include <string.h>

typedef struct forward_job {
    ik_tile_plan plan;
    ik_cut columns;
    int64_t sums_at;
} forward_job;

static void attend_by_reference(ik_attention_tile *t, ik_strided sums) {
    const ik_attention_problem *p = t->plan->p;
    for (int64_t row = 0; row < t->rows; row++)
        p->steps->attend(&t->group,
                         &(ik_attention_row){.head = t->head + row % t->heads,
                                             .query = t->query + row / t->heads,
                                             .weights = t->space + t->plan->scores_at,
                                             .result = ik_address(sums, row, 0),
                                             .logsumexp = (char *)t->peaks + row * p->size});
}

/* Returns whether any sum is NaN. */
static bool sum_values(ik_attention_tile *t, ik_strided sums) {
    const ik_attention_problem *p = t->plan->p;
    const int64_t width = t->group.width;
    memset(sums.data, 0, t->rows * sums.row_step);
    for (const ik_span *keys = t->spans; keys < t->spans + t->blocks; keys++) {
        const ik_scores scores = ik_scores_of(t, *keys);
        if (!t->is_careful) /* else this is the second try */
            p->steps->weigh(&scores);
        ik_extend_sums(t, sums, ik_scores_in(t, t->space + t->plan->scores_at, *keys),
                       ik_at(t->group.v, keys->first, 0), t->rows, width, scores.keys);
    }
    return p->steps->settle(sums.data, t->rows * width);
}

/* A hidden value has a weight of zero, which changes no sum unless it makes a NaN. */
static void attend(ik_attention_tile *t, ik_strided sums) {
    t->is_careful = false;
    ik_score_tile(t);
    if (sum_values(t, sums)) {
        t->is_careful = true;
        sum_values(t, sums);
    }
    const ik_scores all = ik_scores_of(t, (ik_span){t->origin, t->origin});
    t->plan->p->steps->finish(&all, &sums, t->group.width);
}

static void run_tiles(void *data, ik_share share) {
    const forward_job *job = data;
    const ik_tile_plan *plan = &job->plan;
    const ik_attention_problem *p = plan->p;
    ik_attention_tile t = {.plan = plan, .space = share.space};
    for (int64_t i = share.begin; i < share.end; i++) {
        int64_t number = i, width;
        const int64_t column = ik_take_part(&job->columns, &number, &width);
        const int64_t turn = number % plan->queries.count, heads = number / plan->queries.count;
        const int64_t group = heads / plan->heads.count;
        /* Early and late queries take turns, so that causal work is shared evenly. */
        ik_move_tile(&t, heads % plan->heads.count,
                     turn % 2 ? plan->queries.count - 1 - turn / 2 : turn / 2);
        t.group = ik_nth_group(p, group);
        t.group.v = ik_at(t.group.v, 0, column);
        t.group.width = width;
        const ik_strided sums = ik_dense(share.space + job->sums_at, p->dtype, t.rows, width);
        (p->steps->attend ? attend_by_reference : attend)(&t, sums);
        ik_store_rows(&t, ik_at(ik_group_part(p, IK_RESULT, group), 0, column), sums, width);
        if (p->views[IK_RESULT + 1].data && column == 0)
            ik_store_rows(&t, ik_group_part(p, IK_RESULT + 1, group),
                          ik_dense(t.peaks, p->dtype, t.rows, 1), 1);
    }
}

static int64_t count_tiles(const forward_job *job) {
    return job->plan.p->groups * job->plan.heads.count * job->plan.queries.count *
           job->columns.count;
}

/* Finer tiles each read k again, and finer columns each find the same weights. */
static void cut_for_tasks(forward_job *job, int32_t tasks) {
    ik_cut *const cuts[] = {&job->plan.queries, &job->plan.heads, &job->columns};
    job->plan.queries.unit = count_tiles(job) < tasks ? 1 : job->plan.queries.unit;
    for (int32_t i = 0; i < IK_COUNT(cuts) && count_tiles(job) < tasks; i++)
        if (cuts[i]->extent > 0)
            *cuts[i] = ik_cut_into(cuts[i]->extent, cuts[i]->unit,
                                   cuts[i]->count * ik_ceil_div(tasks, count_tiles(job)));
}

ik_status ik_attend(ik_call *call, const ik_attention_problem *p) {
    enum { LEAST_COLUMNS = 32 };
    forward_job job = {{p}, ik_cut_into(p->first.width, LEAST_COLUMNS, 1)};
    ik_tile_plan *plan = &job.plan;
    const int32_t tasks = ik_task_count(p->ctx, IK_MAX_THREADS, 2 * ik_product_ns(p));
    ik_cut_rows(plan);
    cut_for_tasks(&job, tasks);
    plan->space.tasks = (int32_t)ik_min(tasks, count_tiles(&job));
    ik_plan_tiles(plan, true);
    job.sums_at = ik_reserve(&plan->space, plan->rows * job.columns.largest * p->size);
    IK_TRY(ik_allocate_workspace(call, &plan->space));
    ik_parallel_in(p->ctx, &plan->space, count_tiles(&job), run_tiles, &job);
    return IK_OK;
}
