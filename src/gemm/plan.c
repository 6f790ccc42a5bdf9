#include "gemm/plan.h"

#include "core/kernels/table.h"
#include "drivers/parallel.h"

enum {
    PANELS_BYTES = 512 << 10, /* a packed block of b: half of a recent L2 */
    SUMS_BYTES = 2 << 20,     /* the totals of a block, where the output cannot hold them */
    SWEEP_BYTES = 16 << 10,   /* the chains of a sweep: half of L1 */
    STACK_BYTES = 32 << 10,   /* a stack of small products */
    SMALL_B_BYTES = 32 << 10, /* a block of b that spans no more is not worth packing */
    GROUP_ROWS = 8 * IK_TILE_ROWS,
    TRANSPOSED_DEPTH = 16 * IK_MATMUL_BLOCK,
    LEAST_LANES = 8 /* fewer outputs than this do not pay for transposing an operand */
};

static bool has_packer(const ik_gemm *gemm) { return gemm->pack_a || gemm->pack_b; }

/* Whether a batch axis only adds rows to the product. */
static bool adds_rows(const ik_addmm_args *args, const ik_loop_axis *axis) {
    const int64_t m = args->m, *steps = axis->steps;
    return steps[IK_GEMM_B] == 0 && (m == 1 || (steps[IK_GEMM_OUT] == m * args->out.row_step &&
                                                steps[IK_GEMM_A] == m * args->a.row_step &&
                                                steps[IK_GEMM_C] == m * args->c.row_step));
}

static void merge_batch_into_rows(ik_addmm_args *args, ik_loop *batch) {
    while (batch->ndim > 0 && adds_rows(args, &batch->axes[0])) {
        const ik_loop_axis axis = ik_loop_take(batch, 0);
        if (args->m == 1) {
            args->out.row_step = axis.steps[IK_GEMM_OUT];
            args->a.row_step = axis.steps[IK_GEMM_A];
            args->c.row_step = axis.steps[IK_GEMM_C];
        }
        args->m *= axis.extent;
    }
}

static void take_batch(ik_gemm_plan *plan) {
    ik_addmm_args *args = &plan->args;
    if (plan->gemm->batch && plan->gemm->batch->ndim > 0)
        plan->outer = *plan->gemm->batch;
    else
        ik_loop_init(&plan->outer);
    if (!has_packer(plan->gemm))
        merge_batch_into_rows(args, &plan->outer);
    const ik_loop_axis inner = ik_loop_take(&plan->outer, 0);
    plan->items.extent = inner.extent;
    args->out.item_step = inner.steps[IK_GEMM_OUT];
    args->a.item_step = inner.steps[IK_GEMM_A];
    args->b.item_step = inner.steps[IK_GEMM_B];
    args->c.item_step = inner.steps[IK_GEMM_C];
}

/* Lanes run along n, so n should be the output's dense axis, unless that is very short. */
static bool better_transposed(const ik_addmm_args *args) {
    if (args->n <= IK_FEW_ROWS && args->m >= LEAST_LANES * args->n)
        return true;
    if (args->m <= IK_FEW_ROWS && args->n >= LEAST_LANES * args->m)
        return false;
    return args->n > 1 && args->m > 1 && args->out.row_step == ik_size_of(args->out.dtype);
}

/* out' = b' @ a' */
static void transpose(ik_gemm_plan *plan) {
    const ik_addmm_args old = plan->args;
    plan->args =
        (ik_addmm_args){old.n,
                        old.m,
                        old.k,
                        ik_transposed(old.out),
                        ik_transposed(old.b),
                        ik_transposed(old.a),
                        ik_transposed(old.c),
                        old.alpha,
                        old.beta,
                        (old.flags & IK_MATMUL_CONJUGATE_A ? IK_MATMUL_CONJUGATE_B : 0) |
                            (old.flags & IK_MATMUL_CONJUGATE_B ? IK_MATMUL_CONJUGATE_A : 0)};
    plan->swapped = true;
}

/* An axis of one element is dense, whatever its step. */
static void make_unit_axes_dense(ik_addmm_args *args) {
    if (args->n == 1) {
        args->out.column_step = ik_size_of(args->out.dtype);
        args->b.column_step = ik_size_of(args->b.dtype);
        args->c.column_step = ik_size_of(args->c.dtype);
    }
    if (args->k <= 1)
        args->a.column_step = ik_size_of(args->a.dtype);
}

static bool holds_sums(const ik_gemm_plan *plan, const ik_matrix *matrix) {
    return ik_size_of(matrix->dtype) == plan->size;
}

static bool has_dense_rows(const ik_gemm_plan *plan, const ik_matrix *matrix) {
    return holds_sums(plan, matrix) && matrix->column_step == plan->size;
}

static bool has_dense_columns(const ik_gemm_plan *plan, const ik_matrix *matrix) {
    return holds_sums(plan, matrix) && matrix->row_step == plan->size;
}

static bool b_is_small(const ik_gemm_plan *plan) {
    const ik_addmm_args *args = &plan->args;
    return ik_abs(args->b.row_step) <= SMALL_B_BYTES / ik_max(ik_min(args->k, IK_MATMUL_BLOCK), 1);
}

static ik_gemm_path choose_path(const ik_gemm_plan *plan) {
    const ik_addmm_args *args = &plan->args;
    if (has_packer(plan->gemm) || args->k == 0)
        return IK_PATH_TILES;
    if (args->m == 1 && args->n == 1 && plan->parts == 1) {
        if (args->k / IK_MATMUL_BLOCK > ik_min(plan->items.extent, IK_DOT_GROUP))
            return IK_PATH_LONG_DOT;
        if (plan->items.extent > 1)
            return IK_PATH_DOTS;
    }
    if (args->m <= IK_TILE_ROWS && has_dense_rows(plan, &args->b))
        return b_is_small(plan) || args->n < plan->kernels->tile_columns ? IK_PATH_TILES
                                                                         : IK_PATH_SWEEP;
    if (args->m <= IK_FEW_ROWS && plan->parts == 1 && has_dense_columns(plan, &args->b))
        return IK_PATH_TRANSPOSED;
    return IK_PATH_TILES;
}

static bool packs_a(const ik_gemm_plan *plan) {
    const ik_matrix *a = &plan->args.a;
    if (plan->gemm->pack_a || !holds_sums(plan, a))
        return plan->args.k > 0;
    if (a->column_step == plan->size)
        return false;
    /* A register tile reads any strides, but far ones waste most of each cache line. */
    const bool tiled = plan->path == IK_PATH_TILES || plan->path == IK_PATH_SWEEP;
    return !tiled || ik_abs(a->column_step) > SMALL_B_BYTES / ik_min(plan->args.k, IK_MATMUL_BLOCK);
}

static bool packs_b(const ik_gemm_plan *plan) {
    const ik_addmm_args *args = &plan->args;
    if (plan->path == IK_PATH_SWEEP || args->k == 0)
        return false;
    if (plan->path != IK_PATH_TILES)
        return !has_dense_columns(plan, &args->b);
    return plan->gemm->pack_b || !has_dense_rows(plan, &args->b) ||
           (args->m > IK_TILE_ROWS && !b_is_small(plan));
}

/* Whether the totals can grow in the output. */
static bool sums_in_out(const ik_gemm_plan *plan) {
    const ik_addmm_args *args = &plan->args;
    return plan->parts == 1 && has_dense_rows(plan, &args->out) && args->c.data != args->out.data &&
           plan->path != IK_PATH_DOTS;
}

static void recount(ik_cut *cut, int64_t count) {
    cut->count = count;
    cut->largest = ik_cut_start(cut, 1);
}

static ik_cut cut_into(int64_t extent, int64_t unit, int64_t most) {
    ik_cut cut = {extent, unit, 1, extent};
    if (extent > most)
        recount(&cut, ik_ceil_div(ik_ceil_div(extent, unit), ik_max(most / unit, 1)));
    return cut;
}

static int64_t most_columns(const ik_gemm_plan *plan) {
    const int64_t sums_size = plan->size * plan->parts;
    if (plan->path != IK_PATH_TILES)
        return SWEEP_BYTES / (plan->args.m * sums_size);
    /* With few rows, packing is most of the work, and is fastest into a small buffer. */
    const int64_t bytes = plan->args.m <= IK_TILE_ROWS ? PANELS_BYTES / 4 : PANELS_BYTES;
    return bytes / (ik_max(plan->depth, IK_MATMUL_BLOCK / 4) * plan->size);
}

/* Small products are stacked, to share the cost of each step. */
static int64_t most_items(const ik_gemm_plan *plan) {
    const ik_addmm_args *args = &plan->args;
    if (plan->path == IK_PATH_DOTS)
        return IK_DOT_GROUP * IK_MATMUL_BLOCK / plan->depth;
    if (plan->items.extent == 1 || has_packer(plan->gemm) || args->m > GROUP_ROWS ||
        args->n > plan->panel_width || args->k > IK_MATMUL_BLOCK)
        return 1;
    const int64_t elements = (args->m + args->n) * args->k + args->m * args->n;
    return ik_max(STACK_BYTES / (elements * plan->size), 1);
}

static void cut_for_caches(ik_gemm_plan *plan) {
    const ik_addmm_args *args = &plan->args;
    const int64_t tile_columns = plan->kernels->tile_columns / plan->parts;
    const int64_t most_depth =
        plan->path == IK_PATH_TRANSPOSED ? TRANSPOSED_DEPTH : IK_MATMUL_BLOCK;
    plan->depth = ik_max(ik_min(args->k, most_depth), 1);
    plan->panel_width = plan->gemm->pack_b ? tile_columns : ik_min(tile_columns, args->n);
    plan->columns = cut_into(args->n, tile_columns, most_columns(plan));
    int64_t most_rows = args->m;
    if (!sums_in_out(plan) && args->k > plan->depth)
        most_rows = SUMS_BYTES / (plan->columns.largest * plan->size * plan->parts);
    plan->rows = cut_into(args->m, IK_TILE_ROWS, most_rows);
    plan->items = cut_into(plan->items.extent, 1, most_items(plan));
}

static double estimate_ns(const ik_gemm_plan *plan) {
    const double m = (double)plan->args.m, n = (double)plan->args.n, k = (double)plan->args.k;
    const double items = (double)plan->outer.count * (double)plan->items.extent;
    const double multiplying = m * n * k * (double)plan->parts / 200;
    return items * (double)plan->size * (multiplying + ((m + n) * k + m * n) / 60);
}

static bool can_split(const ik_cut *cut) { return cut->count * cut->unit < cut->extent; }

/* Whether one more block would leave the largest well above its share, as whole units can. */
static bool splits_unevenly(ik_cut cut) {
    recount(&cut, cut.count + 1);
    return 8 * cut.largest * cut.count > 9 * cut.extent;
}

/* Each task packs its own operands, so squarish blocks repeat the least packing. */
static void cut_for_threads(ik_gemm_plan *plan) {
    const int32_t tasks = ik_task_count(plan->ctx, INT64_MAX, estimate_ns(plan));
    for (;;) {
        plan->blocks =
            plan->outer.count * plan->items.count * plan->rows.count * plan->columns.count;
        if (tasks == 1 || plan->blocks % tasks == 0 || plan->blocks >= 16 * (int64_t)tasks)
            break;
        ik_cut *cut = &plan->columns;
        if (can_split(&plan->items))
            cut = &plan->items;
        else if (!can_split(cut) || (can_split(&plan->rows) &&
                                     (plan->rows.largest > 2 * cut->largest ||
                                      (plan->rows.largest > GROUP_ROWS && splits_unevenly(*cut)))))
            cut = &plan->rows;
        if (!can_split(cut))
            break;
        recount(cut, cut->count + 1);
    }
    plan->tasks = plan->path == IK_PATH_LONG_DOT ? tasks : (int32_t)ik_min(tasks, plan->blocks);
}

static void size_buffers(ik_gemm_plan *plan) {
    const ik_addmm_args *args = &plan->args;
    const bool long_dot = plan->path == IK_PATH_LONG_DOT;
    const int64_t items = long_dot ? IK_DOT_GROUP : plan->items.largest;
    const int64_t columns = plan->columns.largest;
    const int64_t group = items * plan->group_rows;
    const int64_t sums_rows = args->k > plan->depth ? items * plan->rows.largest : group;
    const bool stages_c = args->c.data && !ik_can_add_in_place(plan, &args->c);
    const int64_t elements[IK_BUFFERS] = {
        [IK_BUFFER_A] = packs_a(plan) ? group * plan->depth : 0,
        [IK_BUFFER_B] =
            packs_b(plan) ? items * plan->depth * ik_round_up(columns, plan->panel_width) : 0,
        [IK_BUFFER_SUMS] = sums_in_out(plan) ? 0 : sums_rows * columns * plan->parts,
        [IK_BUFFER_CHAINS] = plan->path == IK_PATH_SWEEP ? args->m * columns : 0,
        [IK_BUFFER_FINISH] = stages_c || !has_dense_rows(plan, &args->out) ? group * columns : 0};
    plan->task_bytes = 0;
    for (int32_t i = 0; i < IK_BUFFERS; i++) {
        plan->buffer_bytes[i] = ik_round_up(elements[i] * plan->size, IK_CACHE_LINE);
        plan->task_bytes += plan->buffer_bytes[i];
    }
    plan->shared_bytes =
        long_dot ? ik_min(ik_ceil_div(args->k, IK_MATMUL_BLOCK), IK_DOT_ROUND) * plan->size : 0;
}

bool ik_gemm_make_plan(ik_gemm_plan *plan, const ik_context *ctx, const ik_gemm *gemm) {
    ik_addmm_args *args = &plan->args;
    *args = gemm->args;
    if (args->m == 0 || args->n == 0 || (gemm->batch && gemm->batch->count == 0))
        return false;
    const ik_dtype sum_dtype = ik_sum_dtype(args->out.dtype);
    plan->ctx = ctx;
    plan->gemm = gemm;
    plan->kernels = &ctx->kernels->matmul.gemm[sum_dtype];
    plan->parts = ik_dtype_in(args->out.dtype, IK_COMPLEX) ? 2 : 1;
    plan->dtype = plan->parts == 2 ? args->out.dtype : sum_dtype;
    plan->size = ik_size_of(plan->dtype);
    plan->swapped = false;
    if (!holds_sums(plan, &args->out))
        ik_plan_cast(&plan->narrowing, ctx, plan->dtype, args->out.dtype, 0);

    take_batch(plan);
    if (!has_packer(gemm) && better_transposed(args))
        transpose(plan);
    make_unit_axes_dense(args);
    plan->path = choose_path(plan);
    cut_for_caches(plan);
    cut_for_threads(plan);
    plan->group_rows = ik_min(plan->rows.largest, GROUP_ROWS);
    size_buffers(plan);
    return true;
}

static void move(ik_matrix *matrix, int64_t offset, int64_t item) {
    if (matrix->data)
        matrix->data += offset + item * matrix->item_step;
}

ik_addmm_args ik_gemm_item(const ik_gemm_plan *plan, int64_t position, int64_t item) {
    ik_cursor at;
    ik_cursor_seek(&at, &plan->outer, position);
    ik_addmm_args args = plan->args;
    move(&args.out, at.offsets[IK_GEMM_OUT], item);
    move(&args.a, at.offsets[plan->swapped ? IK_GEMM_B : IK_GEMM_A], item);
    move(&args.b, at.offsets[plan->swapped ? IK_GEMM_A : IK_GEMM_B], item);
    move(&args.c, at.offsets[IK_GEMM_C], item);
    return args;
}
