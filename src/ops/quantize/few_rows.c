/* Quantized matmul for a few rows of x. A task takes a tile of the outputs through all of k. */
#include "core/catalogue.h"
#include "drivers/cut.h"
#include "drivers/parallel.h"
#include "gemm/epilogue.h"
#include "ops/quantize/panels.h"
#include <string.h>

typedef struct few_rows_job {
    const ik_quantized_product *p;
    ik_cut rows, columns;
} few_rows_job;

/* Some rows and columns of one item's output. */
typedef struct tile {
    ik_cursor item;
    ik_strided out, x, residual;
    int64_t rows, column, columns;
} tile;

/* `totals` has rows of `width`. */
static void finish(const ik_quantized_product *p, const tile *t, int64_t row, int64_t rows,
                   float *totals, int64_t width) {
    ik_run_epilogue(p->q.ctx, &(ik_epilogue){.extents = {1, 1, rows, t->columns},
                                             .out = ik_at(t->out, row, 0),
                                             .sums = ik_dense(totals, IK_F32, rows, width),
                                             .bias = ik_at(p->gemm.args.bias, 0, t->column),
                                             .c = ik_at(t->residual, row, 0),
                                             .formula = p->gemm.args.formula});
}

/* Weights [k, n]: each of their rows extends all of the tile's chains by one step. */
static void multiply_plain(const ik_quantized_product *p, const tile *t, int64_t row) {
    _Alignas(IK_CACHE_LINE) float totals[IK_TILE_WEIGHTS], chains[IK_TILE_WEIGHTS];
    ik_group_tile staged;
    const ik_quantized *q = &p->q;
    for (int64_t start = 0; start < p->gemm.args.k; start += IK_MATMUL_BLOCK) {
        memset(chains, 0, t->columns * sizeof *chains);
        for (int64_t i = start; i < ik_min(start + IK_MATMUL_BLOCK, p->gemm.args.k); i++) {
            ik_weight_groups groups = ik_groups_at(q, &t->item, i, t->column, t->columns);
            groups.data[IK_WEIGHTS] = (char *)chains;
            groups.steps[IK_WEIGHTS] = q->packing.group_size * (int64_t)sizeof *chains;
            ik_stage_groups(q, &groups, &staged);
            q->kernels->extend_chains(&groups, ik_at(t->x, row, i).data);
        }
        q->kernels->end_chains(totals, chains, t->columns, start > 0);
    }
    finish(p, t, row, 1, totals, t->columns);
}

/* Weights [n, k]: each of a panel of their rows has one chain. */
static void multiply_transposed(const ik_quantized_product *p, const tile *t) {
    _Alignas(IK_CACHE_LINE) float totals[IK_FEW_ROWS * IK_MOST_PANEL_ROWS];
    _Alignas(IK_CACHE_LINE) float chains[IK_FEW_ROWS * IK_MOST_PANEL_ROWS];
    const ik_group_kernels *kernels = p->q.kernels;
    ik_panel_reader reader;
    ik_open_panel(&reader, p, &t->item, t->column, 0, p->gemm.args.k);
    for (int64_t start = 0; start < p->gemm.args.k; start += IK_MATMUL_BLOCK) {
        const ik_code_panel panel = ik_read_block(&reader);
        const ik_strided x = ik_at(t->x, 0, start);
        kernels->run_chains(chains, &panel, &x, t->rows);
        kernels->end_chains(totals, chains, t->rows * kernels->panel_rows, start > 0);
    }
    finish(p, t, 0, t->rows, totals, kernels->panel_rows);
}

static void multiply_tiles(void *data, ik_share share) {
    const few_rows_job *job = data;
    const ik_quantized_product *p = job->p;
    const ik_addmm_args *args = &p->gemm.args;
    for (int64_t i = share.begin; i < share.end; i++) {
        tile t;
        int64_t number = i;
        /* All rows take their turn while a tile's weights are in cache. */
        const int64_t row = ik_take_part(&job->rows, &number, &t.rows);
        t.column = ik_take_part(&job->columns, &number, &t.columns);
        ik_cursor at;
        ik_cursor_seek(&at, &p->gemm.batch, number);
        ik_seek_weights(&t.item, p, at.offsets[IK_GEMM_B]);
        t.out = ik_at(ik_moved(args->out, at.offsets[IK_GEMM_OUT]), row, t.column);
        t.residual = ik_at(ik_moved(args->c, at.offsets[IK_GEMM_C]), row, t.column);
        t.x = ik_at(ik_moved(args->a, at.offsets[IK_GEMM_A]), row, 0);
        if (p->transposed)
            multiply_transposed(p, &t);
        for (int64_t r = 0; !p->transposed && r < t.rows; r++)
            multiply_plain(p, &t, r);
    }
}

void ik_multiply_few_rows(const ik_quantized_product *p) {
    const ik_context *ctx = p->q.ctx;
    const ik_addmm_args *args = &p->gemm.args;
    few_rows_job job = {p, .rows = ik_cut_to_fit(args->m, IK_FEW_ROWS, IK_FEW_ROWS)};
    const int64_t down = p->gemm.batch.count * job.rows.count,
                  panel_rows = p->q.kernels->panel_rows;
    const double total_ns =
        ik_gemm_flops(&p->gemm) / 2 * ik_quantize_family.ops[IK_OP_QUANTIZED_MATMUL].cost;
    if (p->transposed) {
        job.columns = ik_cut_to_fit(args->n, panel_rows, panel_rows);
    } else {
        /* The widest tiles that give each task the same number. */
        const int64_t sharers = ik_ceil_div(ik_task_count(ctx, down * args->n, total_ns), down);
        job.columns = ik_cut_into(args->n, p->q.packing.group_size,
                                  ik_round_up(ik_ceil_div(args->n, IK_TILE_WEIGHTS), sharers));
    }
    ik_share_work(ctx, total_ns, down * job.columns.count, multiply_tiles, &job);
}
