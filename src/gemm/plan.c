#include "gemm/plan.h"

#include "core/kernels/table.h"

enum {
    SUMS_BYTES = 2 << 20,          /* of a tile, if the output cannot hold them; each repacks b */
    SWEEP_BYTES = IK_L1_BYTES / 2, /* the chains of a sweep */
    STACKED_BYTES = IK_L1_BYTES,   /* all operands of a stack of small products */
    UNPACKED_BYTES = IK_L1_BYTES, /* a part of an operand that spans no more is not worth packing */
    TRANSPOSED_KC = 16 * IK_MATMUL_BLOCK, /* runs of a few pages, for the prefetcher */
    LEAST_KC = IK_MATMUL_BLOCK / 4,       /* a shorter k would make tiles too wide for their sums */
    FEW_ROWS_DIVISOR = 4,  /* packing is then most of the work, and fastest into a smaller buffer */
    LEAST_LANES = 8,       /* fewer outputs than this do not pay for transposing an operand */
    LEAST_DOT_EXTENT = 24, /* along n and k, to repay packing for a dot instruction */
    WIDENING_STRIPS =
        4, /* past these, widening a packed b of 16 bits once beats doing so in each */
    MOST_SWAPPED_ROWS = 128, /* with more, transposing a and the output costs as much as b would */
    STREAMED_ROWS = 768,     /* of a tile, whose sums then stay in L2 and repay packing b */
    TALLEST_TILE = 2 /* rows for each column; beyond it, cutting columns repacks more of a than it
                        saves of b */
};

/* What one core does, counted in bytes of accumulators. */
#define MULTIPLIED_BYTES_PER_NS 200.0
#define PACKED_BYTES_PER_NS 60.0
/* How much larger than its share the largest part of a cut may be. */
#define MOST_IMBALANCE 1.125

static bool is_strided(const ik_gemm_plan *plan) { return plan->b.form == IK_GEMM_STRIDED; }

static void take_batch(ik_gemm_plan *plan, const ik_loop *batch) {
    ik_addmm_args *args = &plan->args;
    const ik_loop_axis *inner = &batch->axes[0];
    plan->items.extent = inner->extent;
    args->out.item_step = inner->steps[IK_GEMM_OUT];
    args->a.item_step = inner->steps[IK_GEMM_A];
    args->b.item_step = inner->steps[IK_GEMM_B];
    args->c.item_step = inner->steps[IK_GEMM_C];
    ik_loop_init(&plan->outer);
    for (int32_t i = 1; i < batch->ndim; i++)
        ik_loop_push(&plan->outer, &batch->axes[i]);
}

/* Lanes run along n, so n should be the output's dense axis, unless that is very short. */
static bool better_transposed(const ik_addmm_args *args) {
    if (args->n <= IK_FEW_ROWS && args->m >= LEAST_LANES * args->n)
        return true;
    if (args->m <= IK_FEW_ROWS && args->n >= LEAST_LANES * args->m)
        return false;
    return args->n > 1 && args->m > 1 && args->out.row_step == ik_size_of(args->out.dtype);
}

/* Packing a linear layer's [n, k] weights transposes them, while the FMA units wait. For a modest
 * batch that fills most of a vector, it is quicker to swap the roles, and broadcast the weights
 * from where they lie. */
static bool better_streamed(const ik_gemm_plan *plan) {
    const ik_addmm_args *args = &plan->args;
    return plan->dtype == IK_F32 && args->b.dtype == IK_F32 && args->b.row_step == plan->size &&
           args->m > ik_max(IK_FEW_ROWS, plan->kernels->tile.lanes * 3 / 4) &&
           args->m <= ik_min(MOST_SWAPPED_ROWS, ik_min(args->n, args->k) / 2) &&
           args->n * args->k * plan->size > UNPACKED_BYTES;
}

/* An axis of one element is dense, whatever its step. */
static void make_unit_axes_dense(ik_addmm_args *args) {
    if (args->n == 1) {
        args->out.column_step = ik_size_of(args->out.dtype);
        args->b.column_step = ik_size_of(args->b.dtype);
        args->bias.column_step = ik_size_of(args->bias.dtype);
        args->c.column_step = ik_size_of(args->c.dtype);
    }
    if (args->k <= 1)
        args->a.column_step = ik_size_of(args->a.dtype);
}

static bool holds_sums(const ik_gemm_plan *plan, const ik_strided *matrix) {
    return ik_size_of(matrix->dtype) == plan->size;
}

static bool has_dense_rows(const ik_gemm_plan *plan, const ik_strided *matrix) {
    return holds_sums(plan, matrix) && matrix->column_step == plan->size;
}

/* Whether the kernels can read b unpacked, if it has this step along n or along k. */
static bool is_dense_b(const ik_gemm_plan *plan, int64_t step) {
    const int64_t size = ik_size_of(plan->b_dtype);
    return step == size && ik_size_of(plan->args.b.dtype) == size;
}

static bool uses_dot(const ik_gemm_plan *plan) { return plan->kernel->k_per_lane > 1; }

/* A few rows use each element of b too seldom to repay packing, so their kernels widen it. */
static bool widens_in_registers(const ik_gemm_plan *plan) {
    const ik_addmm_args *args = &plan->args;
    const int64_t size = ik_size_of(args->b.dtype);
    if (plan->dtype != IK_F32 || !ik_dtype_in(args->b.dtype, IK_NARROW_FLOATS))
        return false;
    if (plan->b.form == IK_GEMM_PACKED)
        return args->m <= plan->kernel->mr * (size == 1 ? 1 : WIDENING_STRIPS);
    const bool few_rows = (args->m <= plan->kernel->mr && args->b.column_step == size) ||
                          (args->m <= IK_FEW_ROWS && args->b.row_step == size);
    return few_rows && args->n > 1 && is_strided(plan);
}

static const ik_microkernel *find_dot(const ik_gemm_plan *plan) {
    const ik_addmm_args *args = &plan->args;
    if (plan->size != sizeof(ik_u32) || plan->b.form == IK_GEMM_PRODUCED)
        return NULL;
    const bool pays = plan->b.k_per_lane > 1 || ik_min(args->n, args->k) >= LEAST_DOT_EXTENT;
    return pays ? plan->ctx->kernels->matmul.dot[args->a.dtype][args->b.dtype] : NULL;
}

static void choose_microkernel(ik_gemm_plan *plan) {
    const ik_microkernel *dot = find_dot(plan);
    plan->kernel = &plan->kernels->tile;
    plan->b_dtype = plan->args.b.dtype;
    if (widens_in_registers(plan)) {
        plan->kernels = &plan->ctx->kernels->matmul.gemm[plan->b_dtype];
        plan->kernel = &plan->kernels->tile;
    } else if (dot) {
        plan->kernel = dot;
    } else {
        plan->b_dtype = plan->dtype;
    }
}

/* Whether one pass along k, with this step, stays close enough together to be read unpacked. */
static bool is_compact(const ik_gemm_plan *plan, int64_t k_step) {
    const int64_t k = ik_min(plan->args.k, IK_MATMUL_BLOCK);
    return ik_abs(k_step) <= UNPACKED_BYTES && ik_abs(k_step) * k <= UNPACKED_BYTES;
}

/* A register tile with so few chains would wait on the latency of each FMA. */
static bool suits_long_dot(const ik_gemm_plan *plan) {
    const ik_addmm_args *args = &plan->args;
    const int64_t outputs = args->m * args->n, blocks = args->k / IK_MATMUL_BLOCK;
    if (outputs == 1 && plan->parts == 1)
        return blocks > ik_min(plan->items.extent, IK_DOT_GROUP);
    const bool unpacked = has_dense_rows(plan, &args->a) && holds_sums(plan, &args->b) &&
                          args->b.row_step == plan->size;
    return blocks / LEAST_LANES >= plan->outer.count * plan->items.extent &&
           outputs <= IK_MOST_LONG_SUMS / (plan->parts * plan->parts) && (outputs == 1 || unpacked);
}

static ik_gemm_path choose_path(const ik_gemm_plan *plan) {
    const ik_addmm_args *args = &plan->args;
    if (!is_strided(plan) || uses_dot(plan) || args->k == 0)
        return IK_PATH_TILES;
    if (suits_long_dot(plan))
        return IK_PATH_LONG_DOT;
    if (args->m == 1 && args->n == 1 && plan->parts == 1 && plan->items.extent > 1)
        return IK_PATH_DOTS;
    if (args->m <= plan->kernel->mr && is_dense_b(plan, args->b.column_step))
        return is_compact(plan, args->b.row_step) || args->n < plan->kernel->nr ? IK_PATH_TILES
                                                                                : IK_PATH_SWEEP;
    if (args->m <= IK_FEW_ROWS && plan->parts == 1 && is_dense_b(plan, args->b.row_step))
        return IK_PATH_TRANSPOSED;
    return IK_PATH_TILES;
}

static bool packs_a(const ik_gemm_plan *plan) {
    const ik_strided *a = &plan->args.a;
    if (!holds_sums(plan, a))
        return plan->args.k > 0;
    if (a->column_step == plan->size)
        return false;
    /* A register tile reads any strides, but far ones waste most of each cache line. */
    const bool tiled = plan->path == IK_PATH_TILES || plan->path == IK_PATH_SWEEP;
    return !tiled || !is_compact(plan, a->column_step);
}

static bool packs_b(const ik_gemm_plan *plan) {
    const ik_addmm_args *args = &plan->args;
    if (plan->path == IK_PATH_SWEEP || args->k == 0)
        return false;
    if (plan->b.form == IK_GEMM_PACKED)
        return !ik_same_bits(args->b.dtype, plan->b_dtype) ||
               plan->b.k_per_lane != plan->kernel->k_per_lane;
    if (plan->path != IK_PATH_TILES)
        return !is_dense_b(plan, args->b.row_step);
    return plan->b.form == IK_GEMM_PRODUCED || uses_dot(plan) || plan->streams_a ||
           !is_dense_b(plan, args->b.column_step) ||
           (args->m > plan->kernel->mr && !is_compact(plan, args->b.row_step));
}

/* Whether the totals can grow in the output. */
static bool sums_in_out(const ik_gemm_plan *plan) {
    const ik_addmm_args *args = &plan->args;
    return plan->parts == 1 && !plan->pads_columns && has_dense_rows(plan, &args->out) &&
           (!args->c.data || args->c.data != args->out.data) && plan->path != IK_PATH_DOTS;
}

static int64_t most_columns(const ik_gemm_plan *plan) {
    if (plan->path != IK_PATH_TILES)
        return SWEEP_BYTES / (plan->args.m * plan->size * plan->parts);
    /* With few rows, b is best taken in small parts, unless a must be packed again for each. */
    const bool few_rows = plan->args.m <= plan->kernel->mc / (packs_a(plan) ? 2 : 1);
    if (plan->b.columns && few_rows)
        return plan->b.columns;
    /* A single strip that is one register tile wide reads its panels from end to end. */
    if (plan->b.form == IK_GEMM_PACKED && plan->args.m <= plan->kernel->mr)
        return ik_max(plan->kernel->nr, IK_LEAST_CHAINS * plan->kernel->lanes / plan->args.m);
    /* A packed b leaves room for the part that is being fetched. */
    const bool small = few_rows || (plan->b.form == IK_GEMM_PACKED && !packs_a(plan));
    const int64_t bytes = plan->kernel->b_bytes / (small ? FEW_ROWS_DIVISOR : 1);
    return bytes / (ik_max(plan->kc, LEAST_KC) * ik_size_of(plan->b_dtype));
}

/* Small products are stacked, to share the cost of each step. */
static int64_t most_items(const ik_gemm_plan *plan) {
    const ik_addmm_args *args = &plan->args;
    if (plan->path == IK_PATH_DOTS)
        return IK_DOT_GROUP * IK_MATMUL_BLOCK / plan->kc;
    if (plan->items.extent == 1 || !is_strided(plan) || uses_dot(plan) || plan->streams_a ||
        args->m > plan->kernel->mc || args->n > plan->panel_width || args->k > IK_MATMUL_BLOCK)
        return 1;
    const int64_t elements = (args->m + args->n) * args->k + args->m * args->n;
    return ik_max(STACKED_BYTES / (elements * plan->size), 1);
}

static void cut_for_caches(ik_gemm_plan *plan) {
    const ik_addmm_args *args = &plan->args;
    const int64_t nr = plan->kernel->nr / plan->parts;
    const int64_t most_kc = plan->path == IK_PATH_TRANSPOSED ? TRANSPOSED_KC : plan->kernel->kc;
    plan->kc = ik_max(ik_min(args->k, most_kc), 1);
    plan->panel_width = plan->b.form == IK_GEMM_STRIDED && !uses_dot(plan)
                            ? ik_min(nr, ik_padded_columns(plan, args->n))
                            : nr;
    plan->columns = ik_cut_to_fit(args->n, ik_max(nr, plan->b.columns), most_columns(plan));
    int64_t most_rows = args->m;
    if (plan->streams_a)
        most_rows = STREAMED_ROWS;
    else if (!sums_in_out(plan) && args->k > plan->kc)
        most_rows = SUMS_BYTES / (plan->columns.largest * plan->size * plan->parts);
    plan->rows = ik_cut_to_fit(args->m, plan->kernel->mr, most_rows);
    plan->items = ik_cut_to_fit(plan->items.extent, 1, most_items(plan));
}

static double estimate_ns(const ik_gemm_plan *plan) {
    const double m = (double)plan->args.m, n = (double)plan->args.n;
    const double k = (double)plan->args.k / plan->kernel->k_per_lane;
    const double multiplying = m * n * k * (double)plan->parts * (1 / MULTIPLIED_BYTES_PER_NS);
    const double packing = (m * k + k * n + m * n) * (1 / PACKED_BYTES_PER_NS);
    return (double)(plan->outer.count * plan->items.extent * plan->size) * (multiplying + packing);
}

static bool can_split(const ik_cut *cut) { return cut->count * cut->unit < cut->extent; }

static ik_cut split(const ik_cut *cut) {
    return ik_cut_into(cut->extent, cut->unit, cut->count + 1);
}

/* Each task packs its own operands, so squarish tiles repeat the least packing. */
static ik_cut *axis_to_split(ik_gemm_plan *plan) {
    ik_cut *rows = &plan->rows, *columns = &plan->columns;
    if (can_split(&plan->items))
        return &plan->items;
    if (!can_split(columns) || !can_split(rows))
        return can_split(columns) ? columns : rows;
    const ik_cut finer = split(columns);
    const bool uneven =
        (double)(finer.largest * finer.count) > MOST_IMBALANCE * (double)finer.extent;
    const bool tall = rows->largest > TALLEST_TILE * columns->largest;
    return tall || (uneven && rows->largest > plan->kernel->mc) ? rows : columns;
}

/* Returns the number of tasks. */
static int32_t cut_for_threads(ik_gemm_plan *plan) {
    const int32_t tasks = ik_task_count(plan->ctx, IK_MAX_THREADS, estimate_ns(plan));
    for (;;) {
        plan->tiles =
            plan->outer.count * plan->items.count * plan->rows.count * plan->columns.count;
        if (ik_is_balanced(plan->tiles, tasks))
            break;
        ik_cut *cut = axis_to_split(plan);
        if (!can_split(cut))
            break;
        *cut = split(cut);
    }
    return plan->path == IK_PATH_LONG_DOT ? tasks : (int32_t)ik_min(tasks, plan->tiles);
}

static void reserve_buffers(ik_gemm_plan *plan) {
    const ik_addmm_args *args = &plan->args;
    const int64_t items = plan->path == IK_PATH_LONG_DOT ? IK_DOT_GROUP : plan->items.largest;
    const int64_t columns = ik_padded_columns(plan, plan->columns.largest);
    /* With one pass along k, each MC rows are finished before the next begin. */
    const int64_t sums_rows = args->k > plan->kc ? plan->rows.largest : plan->mc;
    const int64_t lanes = ik_lanes_along(plan->kernel, plan->kc), size = plan->size;
    const int64_t b_lane = plan->kernel->k_per_lane * ik_size_of(plan->b_dtype);
    const int64_t bytes[IK_BUFFERS] = {
        [IK_BUFFER_A] = packs_a(plan) ? items * plan->mc * lanes * size : 0,
        [IK_BUFFER_B] = packs_b(plan)
                            ? items * lanes *
                                  ik_round_up(columns, ik_max(plan->panel_width, plan->b.columns)) *
                                  b_lane
                            : 0,
        [IK_BUFFER_SUMS] = sums_in_out(plan) ? 0 : items * sums_rows * columns * plan->parts * size,
        [IK_BUFFER_CHAINS] = plan->path == IK_PATH_SWEEP ? args->m * columns * size : 0};
    for (int32_t i = 0; i < IK_BUFFERS; i++)
        plan->buffer_at[i] = bytes[i] ? ik_reserve(&plan->space, bytes[i]) : -1;
}

void ik_plan_gemm(ik_gemm_plan *plan, const ik_context *ctx, const ik_gemm *gemm) {
    ik_addmm_args *args = &plan->args;
    *args = gemm->args;
    plan->ctx = ctx;
    plan->b = gemm->b;
    plan->kernels = &ctx->kernels->matmul.gemm[ik_accumulator_dtype(args->out.dtype)];
    plan->dtype = ik_factor_dtype(args->out.dtype);
    plan->size = ik_size_of(plan->dtype);
    plan->parts = ik_dtype_in(plan->dtype, IK_COMPLEX) ? 2 : 1;

    take_batch(plan, &gemm->batch);
    plan->streams_a = is_strided(plan) && better_streamed(plan);
    plan->swapped = plan->streams_a || (is_strided(plan) && better_transposed(args));
    if (plan->swapped)
        *args = ik_transposed_product(args);
    make_unit_axes_dense(args);
    choose_microkernel(plan);
    plan->path = choose_path(plan);
    /* A partial vector would take a tile of its own, and so one more pass over a. */
    plan->pads_columns = plan->streams_a && args->n % plan->kernel->lanes != 0;
    cut_for_caches(plan);
    plan->space = (ik_workspace){.tasks = cut_for_threads(plan)};
    /* Joining the parts of short complex sums costs more than making them, except in L1. */
    const bool joins_soon = plan->parts == 2 && args->k < LEAST_KC && plan->items.largest == 1;
    plan->mc = ik_min(plan->rows.largest, joins_soon ? plan->kernel->mr : plan->kernel->mc);
    reserve_buffers(plan);
}

void ik_find_gemm_item(ik_gemm_item *found, const ik_gemm_plan *plan, int64_t position,
                       int64_t item) {
    const ik_addmm_args *args = &plan->args;
    const int32_t a = plan->swapped ? IK_GEMM_B : IK_GEMM_A,
                  b = plan->swapped ? IK_GEMM_A : IK_GEMM_B;
    ik_cursor at;
    ik_cursor_seek(&at, &plan->outer, position);
    found->b_offset = at.offsets[b] + item * args->b.item_step;
    found->a = ik_moved(args->a, at.offsets[a] + item * args->a.item_step);
    found->b = ik_moved(args->b, found->b_offset);
    found->out = ik_moved(args->out, at.offsets[IK_GEMM_OUT] + item * args->out.item_step);
    found->c = ik_moved(args->c, at.offsets[IK_GEMM_C] + item * args->c.item_step);
}
