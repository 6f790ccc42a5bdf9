/* Quantized matmul for a few rows of x. A task takes a tile of the outputs through all of k. */
#include "core/catalogue.h"
#include "drivers/cut.h"
#include "drivers/parallel.h"
#include "drivers/transfer.h"
#include "gemm/epilogue.h"
#include "ops/quantize/product.h"
#include <string.h>

enum {
    MOST_PANEL_ROWS = 64, /* of any level's kernels */
    STAGED_GROUPS = 32, /* whose scales are transposed at once: whole blocks at every group size */
    STAGED_BYTES = STAGED_GROUPS * MOST_PANEL_ROWS * sizeof(float)
};

typedef struct few_rows_job {
    const ik_quantized_product *p;
    ik_cut rows, columns;
} few_rows_job;

/* Some rows and columns of one item's output. */
typedef struct tile {
    ik_cursor item;
    ik_strided out, x;
    int64_t rows, column, columns;
} tile;

/* `totals` has rows of `width`. */
static void finish(const ik_quantized *q, const tile *t, int64_t row, int64_t rows, float *totals,
                   int64_t width) {
    ik_run_epilogue(q->ctx, &(ik_epilogue){.extents = {1, 1, rows, t->columns},
                                           .out = ik_at(t->out, row, 0),
                                           .sums = ik_dense(totals, IK_F32, rows, width)});
}

/* Weights [k, n]: each of their rows extends all of the tile's chains by one step. */
static void multiply_plain(const ik_quantized_product *p, const tile *t, int64_t row) {
    _Alignas(IK_CACHE_LINE) float totals[IK_TILE_WEIGHTS], chains[IK_TILE_WEIGHTS];
    uint32_t words[IK_TILE_WORDS];
    const ik_quantized *q = &p->q;
    for (int64_t start = 0; start < p->gemm.args.k; start += IK_MATMUL_BLOCK) {
        memset(chains, 0, t->columns * sizeof *chains);
        for (int64_t i = start; i < ik_min(start + IK_MATMUL_BLOCK, p->gemm.args.k); i++) {
            ik_weight_groups groups = ik_groups_at(q, &t->item, i, t->column, t->columns);
            groups.data[IK_WEIGHTS] = (char *)chains;
            groups.steps[IK_WEIGHTS] = q->packing.group_size * (int64_t)sizeof *chains;
            ik_gather_words(q, &groups, words);
            q->kernels->extend_chains(&groups, ik_at(t->x, row, i).data);
        }
        q->kernels->end_chains(totals, chains, t->columns, start > 0);
    }
    finish(q, t, row, 1, totals, t->columns);
}

/* Copies `items` words or elements from each of the tile's rows of one part. Rows that the panel
 * has beyond those are zeros. */
static void copy_part(const ik_quantized *q, const tile *t, const ik_weight_groups *from,
                      int32_t part, int64_t items, void *to, int64_t item_step, int64_t row_step) {
    const ik_view *view = &q->views[part];
    const int64_t rows = q->kernels->panel_rows;
    if (t->columns < rows)
        memset(to, 0, ik_max(items * item_step, rows * row_step));
    ik_transfer(q->ctx, items, t->columns, ik_matrix(to, view->dtype, item_step, row_step),
                ik_matrix(from->data[part], view->dtype, view->steps[view->ndim - 1],
                          view->steps[view->ndim - 2]));
}

/* Reads the codes in place if the kernel can, and else from a copy in `words`. */
static void find_codes(const ik_quantized *q, const tile *t, const ik_weight_groups *from,
                       ik_code_panel *panel, uint32_t *words) {
    const ik_view *view = &q->views[IK_CODES];
    const bool direct =
        t->columns == q->kernels->panel_rows && view->steps[view->ndim - 1] == sizeof *words;
    panel->codes = direct ? from->data[IK_CODES] : (char *)words;
    panel->row_step =
        direct ? view->steps[view->ndim - 2] : IK_BLOCK_WORDS * (int64_t)sizeof *words;
    if (!direct)
        copy_part(q, t, from, IK_CODES, panel->groups * ik_group_words(q->packing), words,
                  sizeof *words, panel->row_step);
}

/* Reading many rows abreast defeats the hardware's prefetcher. So if the next panel of a part is
 * one run of memory, the kernel fetches it from start to end as it goes. Otherwise this is NULL. */
static const char *next_panel(const ik_quantized_product *p, const tile *t, int32_t part) {
    const ik_view *view = &p->q.views[part];
    const int64_t rows = p->q.kernels->panel_rows, *steps = &view->steps[view->ndim - 2];
    if (steps[1] != ik_size_of(view->dtype) || steps[0] != view->shape[view->ndim - 1] * steps[1] ||
        t->column + 2 * rows > p->gemm.args.n)
        return NULL;
    return view->data + t->item.offsets[part] + (t->column + rows) * steps[0];
}

/* Weights [n, k]: each of a panel of their rows has one chain. */
static void multiply_transposed(const ik_quantized_product *p, const tile *t) {
    _Alignas(IK_CACHE_LINE) uint32_t words[IK_BLOCK_WORDS * MOST_PANEL_ROWS];
    _Alignas(IK_CACHE_LINE) char scales[STAGED_BYTES], biases[STAGED_BYTES];
    _Alignas(IK_CACHE_LINE) float totals[IK_FEW_ROWS * MOST_PANEL_ROWS];
    _Alignas(IK_CACHE_LINE) float chains[IK_FEW_ROWS * MOST_PANEL_ROWS];
    const ik_quantized *q = &p->q;
    const int64_t width = q->kernels->panel_rows, size = ik_size_of(t->x.dtype);
    const int64_t block_groups = IK_MATMUL_BLOCK / q->packing.group_size;
    const char *next[IK_QUANTIZED_PARTS];
    for (int32_t part = IK_CODES; part <= IK_BIASES; part++)
        next[part] = next_panel(p, t, part);

    ik_weight_groups left = ik_groups_at(q, &t->item, t->column, 0, p->gemm.args.k);
    for (int64_t start = 0, done = 0; start < p->gemm.args.k;
         start += IK_MATMUL_BLOCK, done += block_groups) {
        const int64_t place = done % STAGED_GROUPS * width * size;
        if (place == 0) {
            const int64_t count = ik_min(STAGED_GROUPS, left.count);
            copy_part(q, t, &left, IK_SCALES, count, scales, width * size, size);
            copy_part(q, t, &left, IK_BIASES, count, biases, width * size, size);
        }
        ik_code_panel panel = {q->packing, ik_min(block_groups, left.count),
                               .scales = scales + place, .biases = biases + place};
        find_codes(q, t, &left, &panel, words);
        for (int32_t part = IK_CODES; part <= IK_BIASES; part++) {
            panel.ahead[part] =
                next[part] ? next[part] + done * width * left.steps[part] : (char *)words;
            left.data[part] += panel.groups * left.steps[part];
        }
        left.count -= panel.groups;
        const ik_strided x = ik_at(t->x, 0, start);
        q->kernels->run_chains(chains, &panel, &x, t->rows);
        q->kernels->end_chains(totals, chains, t->rows * width, start > 0);
    }
    finish(q, t, 0, t->rows, totals, width);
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
