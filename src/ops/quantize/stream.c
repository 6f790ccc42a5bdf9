/* Quantized matmul for a few rows of x. A task takes a strip of the outputs through all of k. */
#include "core/catalogue.h"
#include "drivers/parallel.h"
#include "ops/quantize/product.h"
#include <string.h>

enum {
    MOST_STRIPE_ROWS = 64,
    GRID_GROUPS = 32, /* whose scales are transposed at once: whole blocks at every group size */
    GRID_BYTES = GRID_GROUPS * MOST_STRIPE_ROWS * sizeof(float)
};

typedef struct streaming {
    const ik_quantized_product *p;
    int64_t strip_width, strips;
} streaming;

/* Some rows and columns of one item's output. */
typedef struct strip {
    ik_cursor item;
    ik_matrix out, x;
    int64_t rows, column, columns;
} strip;

/* The first block's chains are the totals. */
static void end_block(const ik_quantized *q, float *totals, const float *chains, int64_t n,
                      int64_t start) {
    if (start == 0)
        memcpy(totals, chains, n * sizeof *totals);
    else
        q->kernels->add_chains(totals, chains, n);
}

/* `spare` has room for the totals, of which there are `padded`. */
static void write_row(const ik_quantized *q, const strip *s, int64_t row, const float *totals,
                      int64_t padded, void *spare) {
    q->kernels->narrow(spare, totals, padded);
    q->copy_elements(&(ik_block){1, s->columns, s->out.data + row * s->out.row_step, 0,
                                 s->out.column_step, spare, 0, ik_size_of(s->out.dtype)});
}

/* Weights [k, n]: each of their rows extends all of the strip's chains by one step. */
static void multiply_plain(const ik_quantized_product *p, const strip *s, int64_t row) {
    _Alignas(IK_CACHE_LINE) float totals[IK_PIECE_WEIGHTS], chains[IK_PIECE_WEIGHTS];
    uint32_t words[IK_PIECE_WORDS];
    const ik_quantized *q = &p->q;
    for (int64_t start = 0; start < p->k; start += IK_MATMUL_BLOCK) {
        memset(chains, 0, s->columns * sizeof *chains);
        for (int64_t i = start; i < ik_min(start + IK_MATMUL_BLOCK, p->k); i++) {
            ik_weight_groups groups = ik_groups_at(q, &s->item, i, s->column, s->columns);
            groups.data[IK_WEIGHTS] = (char *)chains;
            groups.steps[IK_WEIGHTS] = q->packing.group_size * (int64_t)sizeof *chains;
            ik_gather_words(q, &groups, words);
            q->kernels->extend_chains(&groups, ik_matrix_from(s->x, row, i).data);
        }
        end_block(q, totals, chains, s->columns, start);
    }
    write_row(q, s, row, totals, s->columns, chains);
}

/* Copies `items` words or elements from each of the strip's rows of one part. Rows that the stripe
 * has beyond those are zeros. */
static void copy_part(const ik_quantized *q, const strip *s, const ik_weight_groups *from,
                      int32_t part, int64_t items, void *to, int64_t item_step, int64_t row_step) {
    const ik_view *view = &q->views[part];
    const int64_t rows = q->kernels->stripe_rows;
    if (s->columns < rows)
        memset(to, 0, ik_max(items * item_step, rows * row_step));
    (part == IK_CODES ? q->copy_words : q->copy_elements)(
        &(ik_block){items, s->columns, to, item_step, row_step, from->data[part],
                    view->steps[view->ndim - 1], view->steps[view->ndim - 2]});
}

/* Reads the codes in place if the kernel can, and else from a copy in `tile`. */
static void find_codes(const ik_quantized *q, const strip *s, const ik_weight_groups *from,
                       ik_stripe *stripe, uint32_t *tile) {
    const ik_view *view = &q->views[IK_CODES];
    const bool in_place =
        s->columns == q->kernels->stripe_rows && view->steps[view->ndim - 1] == sizeof *tile;
    stripe->codes = in_place ? from->data[IK_CODES] : (char *)tile;
    stripe->row_step =
        in_place ? view->steps[view->ndim - 2] : IK_BLOCK_WORDS * (int64_t)sizeof *tile;
    if (!in_place)
        copy_part(q, s, from, IK_CODES, stripe->groups * ik_group_words(q->packing), tile,
                  sizeof *tile, stripe->row_step);
}

/* Reading many rows abreast defeats the hardware's prefetcher. So if the next stripe of a part is
 * one run of memory, the kernel fetches it from start to end as it goes. Otherwise this is NULL. */
static const char *next_stripe(const ik_quantized_product *p, const strip *s, int32_t part) {
    const ik_view *view = &p->q.views[part];
    const int64_t rows = p->q.kernels->stripe_rows, *steps = &view->steps[view->ndim - 2];
    if (steps[1] != ik_size_of(view->dtype) || steps[0] != view->shape[view->ndim - 1] * steps[1] ||
        s->column + 2 * rows > p->n)
        return NULL;
    return view->data + s->item.offsets[part] + (s->column + rows) * steps[0];
}

/* Weights [n, k]: each of a stripe of their rows has one chain. */
static void multiply_transposed(const ik_quantized_product *p, const strip *s) {
    _Alignas(IK_CACHE_LINE) uint32_t words[IK_BLOCK_WORDS * MOST_STRIPE_ROWS];
    _Alignas(IK_CACHE_LINE) char scales[GRID_BYTES], biases[GRID_BYTES];
    _Alignas(IK_CACHE_LINE) float totals[IK_BAND_ROWS * MOST_STRIPE_ROWS];
    _Alignas(IK_CACHE_LINE) float chains[IK_BAND_ROWS * MOST_STRIPE_ROWS];
    const ik_quantized *q = &p->q;
    const int64_t width = q->kernels->stripe_rows, size = ik_size_of(s->x.dtype);
    const int64_t block_groups = IK_MATMUL_BLOCK / q->packing.group_size;
    const char *next[IK_QUANTIZED_PARTS];
    for (int32_t part = IK_CODES; part <= IK_BIASES; part++)
        next[part] = next_stripe(p, s, part);

    ik_weight_groups left = ik_groups_at(q, &s->item, s->column, 0, p->k);
    for (int64_t start = 0, done = 0; start < p->k;
         start += IK_MATMUL_BLOCK, done += block_groups) {
        const int64_t place = done % GRID_GROUPS * width * size;
        if (place == 0) {
            const int64_t count = ik_min(GRID_GROUPS, left.count);
            copy_part(q, s, &left, IK_SCALES, count, scales, width * size, size);
            copy_part(q, s, &left, IK_BIASES, count, biases, width * size, size);
        }
        ik_stripe stripe = {q->packing, ik_min(block_groups, left.count), .scales = scales + place,
                            .biases = biases + place};
        find_codes(q, s, &left, &stripe, words);
        for (int32_t part = IK_CODES; part <= IK_BIASES; part++) {
            stripe.ahead[part] =
                next[part] ? next[part] + done * width * left.steps[part] : (char *)words;
            left.data[part] += stripe.groups * left.steps[part];
        }
        left.count -= stripe.groups;
        const ik_activations x = {ik_matrix_from(s->x, 0, start).data, s->rows, s->x.row_step,
                                  s->x.column_step};
        q->kernels->run_chains(chains, &stripe, &x);
        end_block(q, totals, chains, s->rows * width, start);
    }
    for (int64_t row = 0; row < s->rows; row++)
        write_row(q, s, row, totals + row * width, width, chains);
}

static void multiply_strips(void *data, int32_t task, int64_t begin, int64_t end) {
    (void)task;
    const streaming *job = data;
    const ik_quantized_product *p = job->p;
    const int64_t bands = ik_ceil_div(p->m, IK_BAND_ROWS);
    for (int64_t i = begin; i < end; i++) {
        const int64_t item = i / job->strips / bands, row = i / job->strips % bands * IK_BAND_ROWS;
        strip s;
        ik_cursor at;
        ik_cursor_seek(&at, &p->batch, item);
        ik_cursor_seek(&s.item, &p->weights_batch, item);
        s.rows = ik_min(IK_BAND_ROWS, p->m - row);
        s.column = i % job->strips * job->strip_width;
        s.columns = ik_min(job->strip_width, p->n - s.column);
        s.out = ik_matrix_from(p->out, row, s.column);
        s.out.data += at.offsets[IK_GEMM_OUT];
        s.x = ik_matrix_from(p->x, row, 0);
        s.x.data += at.offsets[IK_GEMM_A];
        if (p->transposed)
            multiply_transposed(p, &s);
        for (int64_t r = 0; !p->transposed && r < s.rows; r++)
            multiply_plain(p, &s, r);
    }
}

void ik_stream_product(const ik_context *ctx, const ik_quantized_product *p) {
    const int64_t bands = p->batch.count * ik_ceil_div(p->m, IK_BAND_ROWS);
    const double total_ns = (double)(p->batch.count * p->m * p->n) * (double)p->k *
                            ik_quantize_family.ops[IK_OP_QUANTIZED_MATMUL].cost;
    streaming job = {p, p->q.kernels->stripe_rows};
    if (!p->transposed) {
        /* The widest strips that give each task the same number. */
        const int64_t sharers = ik_ceil_div(ik_task_count(ctx, bands * p->n, total_ns), bands);
        const int64_t strips = ik_round_up(ik_ceil_div(p->n, IK_PIECE_WEIGHTS), sharers);
        job.strip_width = ik_round_up(ik_ceil_div(p->n, strips), p->q.packing.group_size);
    }
    job.strips = ik_ceil_div(p->n, job.strip_width);
    const int64_t items = bands * job.strips;
    ik_parallel(ctx, ik_task_count(ctx, items, total_ns), items, multiply_strips, &job);
}
