/* Pooling and bilinear resizing with a channel in each lane. All lanes then share one window, so
 * no kernel size, stride or scale needs a shuffle or a special case. */
#include "core/kernels/pool.h"
#include "vector/typed.h"

/* The vectors of channels that go through a window together, to share the cost of its loops. */
enum { GROUP = 2 };

typedef struct window {
    const char *corner;
    int64_t row_step, column_step;
    const ik_reach *down, *across;
    char *indices; /* of its output, if the op has any */
    const ik_window_tile *tile;
} window;

/* Computes `vectors` results of n lanes each, from channel c on. */
typedef void window_op(vec *results, window w, int64_t c, int32_t vectors, int64_t n);

IK_INLINE const element *pixel(window w, int64_t i, int64_t j) {
    return (const element *)(w.corner + i * w.row_step + j * w.column_step);
}

IK_INLINE vec tap(window w, int64_t i, int64_t j, int64_t c, int64_t n) {
    return load(pixel(w, i, j) + c, n);
}

IK_INLINE void compute(element *out, window w, int64_t c, int32_t vectors, int64_t n,
                       window_op *op) {
    vec results[GROUP];
    op(results, w, c, vectors, n);
    IK_UNROLL
    for (int32_t v = 0; v < vectors; v++)
        store(out + c + v * LANES, results[v], n);
}

/* Channels [first, end) of one output row, in steps of `vectors` vectors of n lanes. */
IK_INLINE void compute_row(const ik_window_tile *shared, int64_t row, int64_t first, int64_t end,
                           int32_t vectors, int64_t n, window_op *op) {
    const ik_window_tile tile = *shared; /* copies, which stores cannot alias */
    const ik_reach down = tile.down[row];
    const char *x = tile.x.data + down.first * tile.x.row_step;
    char *out = tile.out.data + row * tile.out.row_step;
    for (int64_t column = 0; column < tile.columns; column++) {
        const ik_reach across = tile.across[column];
        const window w = {x + across.first * tile.x.column_step,
                          tile.x.row_step * tile.dilation[0],
                          tile.x.column_step * tile.dilation[1],
                          &down,
                          &across,
                          ik_at(tile.indices, row, column).data,
                          &tile};
        for (int64_t c = first; c < end; c += vectors * LANES)
            compute((element *)(out + column * tile.out.column_step), w, c, vectors, n, op);
    }
}

IK_INLINE void for_each_window(const ik_window_tile *tile, window_op *op) {
    const int64_t channels = tile->channels;
    const int64_t grouped = channels - channels % (GROUP * LANES),
                  whole = channels - channels % LANES;
    for (int64_t row = 0; row < tile->rows; row++) {
        if (grouped > 0)
            compute_row(tile, row, 0, grouped, GROUP, LANES, op);
        if (whole > grouped)
            compute_row(tile, row, grouped, whole, 1, LANES, op);
        if (channels > whole)
            compute_row(tile, row, whole, channels, 1, channels - whole, op);
    }
}

/* What a maximum needs to remember. A float instruction's maximum loses NaNs and the order of the
 * zeros, so those are kept beside it: the result is negative only if every element is. */
typedef struct leader {
    vec best;
    vmask common_bits, nan;
} leader;

IK_INLINE leader challenge(leader l, vec x) {
#if IS_FLOAT
    return (leader){TYPED(max)(x, l.best), l.common_bits & (vmask)x, l.nan | TYPED(is_nan)(x)};
#else
    return (leader){SELECT(x > l.best, x, l.best)};
#endif
}

IK_INLINE vec winner(leader l) {
#if IS_FLOAT
    return (vec)((vmask)TYPED(abs)(l.best) | (l.common_bits & (vmask)splat(-0.0F)) | l.nan);
#else
    return l.best;
#endif
}

IK_INLINE void maximum(vec *results, window w, int64_t c, int32_t vectors, int64_t n) {
    leader leaders[GROUP];
    IK_UNROLL
    for (int32_t v = 0; v < vectors; v++)
        leaders[v] = (leader){tap(w, 0, 0, c + v * LANES, n), ~(vmask){0}};
    for (int64_t i = 0; i < w.down->count; i++) {
        for (int64_t j = 0; j < w.across->count; j++) {
            IK_UNROLL
            for (int32_t v = 0; v < vectors; v++)
                leaders[v] = challenge(leaders[v], tap(w, i, j, c + v * LANES, n));
        }
    }
    IK_UNROLL
    for (int32_t v = 0; v < vectors; v++)
        results[v] = winner(leaders[v]);
}

static void max_pool(const ik_window_tile *tile) { for_each_window(tile, maximum); }

#if NUMBER_BITS >= 32
IK_INLINE void store_indices(char *to, ik_dtype dtype, vbits indices, int64_t n) {
#if NUMBER_BITS == 64
    const vu8 narrow = (vu8)vu64_pack(indices, indices), lower = (vu8)indices;
#else
    const vu8 narrow = (vu8)indices, lower = (vu8)vu32_widen(indices);
#endif
    if (dtype == IK_I32) {
        vec_store(to, narrow, n * 4);
        return;
    }
    vec_store(to, lower, ik_min(n, LANES64) * 8);
    if (NUMBER_BITS == 32 && n > LANES64)
        vec_store(to + VEC_BYTES, (vu8)vu32_widen((vu32)vec_upper_half(narrow)), (n - LANES64) * 8);
}

IK_INLINE vmask takes_the_lead(vec x, vec best) {
#if IS_FLOAT
    return (x > best) | TYPED(is_nan)(x);
#else
    return x > best;
#endif
}

IK_INLINE void maximum_and_index(vec *results, window w, int64_t c, int32_t vectors, int64_t n) {
    typedef IK_JOIN(ik_u, NUMBER_BITS) lane;
    const ik_window_tile *tile = w.tile;
    const vbits down = SPLAT(vbits, (lane)(tile->dilation[0] * tile->width));
    const vbits across = SPLAT(vbits, (lane)tile->dilation[1]);
    vbits start =
        SPLAT(vbits, (lane)(tile->first_index + w.down->first * tile->width + w.across->first));
    vbits indices[GROUP];
    IK_UNROLL
    for (int32_t v = 0; v < vectors; v++) {
        results[v] = tap(w, 0, 0, c + v * LANES, n);
        indices[v] = start;
    }
    for (int64_t i = 0; i < w.down->count; i++, start += down) {
        vbits index = start;
        for (int64_t j = 0; j < w.across->count; j++, index += across) {
            IK_UNROLL
            for (int32_t v = 0; v < vectors; v++) {
                const vec x = tap(w, i, j, c + v * LANES, n);
                const vmask leads = takes_the_lead(x, results[v]);
                results[v] = SELECT(leads, x, results[v]);
                indices[v] = SELECT(leads, index, indices[v]);
            }
        }
    }
    const ik_dtype dtype = tile->indices.dtype;
    IK_UNROLL
    for (int32_t v = 0; v < vectors; v++)
        store_indices(w.indices + (c + v * LANES) * (dtype == IK_I32 ? 4 : 8), dtype, indices[v],
                      n);
}

static void max_pool_with_indices(const ik_window_tile *tile) {
    for_each_window(tile, maximum_and_index);
}
#endif

#if IS_FLOAT
#include "vector/f64_lanes.h"

IK_INLINE vec divide(wide sum, double area) {
#if NUMBER_BITS == 32
    return vf64_pack(sum.half[0] / area, sum.half[1] / area);
#else
    return sum.half[0] / area;
#endif
}

IK_INLINE void average(vec *results, window w, int64_t c, int32_t vectors, int64_t n) {
    wide sums[GROUP] = {0};
    for (int64_t i = 0; i < w.down->count; i++) {
        for (int64_t j = 0; j < w.across->count; j++) {
            IK_UNROLL
            for (int32_t v = 0; v < vectors; v++)
                sums[v] = add_wide(sums[v], load_wide(pixel(w, i, j) + c + v * LANES, n));
        }
    }
    IK_UNROLL
    for (int32_t v = 0; v < vectors; v++)
        results[v] = divide(sums[v], w.down->divisor * w.across->divisor);
}

IK_INLINE wide add_product(wide sum, wide x, double factor) {
    IK_UNROLL
    for (int32_t h = 0; h < HALVES; h++)
        sum.half[h] = vf64_fma(x.half[h], SPLAT(vf64, factor), sum.half[h]);
    return sum;
}

IK_INLINE void weighted_sum(vec *results, window w, int64_t c, int32_t vectors, int64_t n) {
    wide sums[GROUP] = {0};
    for (int64_t i = 0; i < w.down->count; i++) {
        for (int64_t j = 0; j < w.across->count; j++) {
            const double factor = w.down->factors[i] * w.across->factors[j];
            if (factor == 0)
                continue;
            IK_UNROLL
            for (int32_t v = 0; v < vectors; v++)
                sums[v] =
                    add_product(sums[v], load_wide(pixel(w, i, j) + c + v * LANES, n), factor);
        }
    }
    IK_UNROLL
    for (int32_t v = 0; v < vectors; v++)
        results[v] = divide(sums[v], 1);
}

static void gradient(const ik_window_tile *tile) { for_each_window(tile, weighted_sum); }

IK_INLINE vec blend(vec first, vec second, const ik_reach *reach) {
    return TYPED(fma)(second, splat((number)reach->weights[1]), first * (number)reach->weights[0]);
}

IK_INLINE vec along_row(window w, int64_t i, int64_t c, int64_t n) {
    const vec left = tap(w, i, 0, c, n);
    return w.across->count == 1 ? left : blend(left, tap(w, i, 1, c, n), w.across);
}

IK_INLINE void interpolate(vec *results, window w, int64_t c, int32_t vectors, int64_t n) {
    IK_UNROLL
    for (int32_t v = 0; v < vectors; v++) {
        const vec top = along_row(w, 0, c + v * LANES, n);
        results[v] =
            w.down->count == 1 ? top : blend(top, along_row(w, 1, c + v * LANES, n), w.down);
    }
}

static void avg_pool(const ik_window_tile *tile) { for_each_window(tile, average); }
static void bilinear(const ik_window_tile *tile) { for_each_window(tile, interpolate); }

IK_INLINE vec load_numbers(const void *from, int64_t i, int64_t n) {
    return (vec)vec_load((const number *)from + i, n * (int64_t)sizeof(number));
}

IK_INLINE void blend_some_across(void *row, const element *left, const element *right,
                                 const void *left_weights, const void *right_weights, int64_t i,
                                 int64_t n) {
    const vec a = load(left + i, n), weight = load_numbers(right_weights, i, n);
    const vec mixed = TYPED(fma)(load(right + i, n), weight, a * load_numbers(left_weights, i, n));
    vec_store((number *)row + i, (vu8)SELECT(weight == 0, a, mixed), n * (int64_t)sizeof(number));
}

static void blend_across(void *row, const void *left, const void *right, const void *left_weights,
                         const void *right_weights, int64_t n) {
    int64_t i = 0;
    for (; i + LANES <= n; i += LANES)
        blend_some_across(row, left, right, left_weights, right_weights, i, LANES);
    if (i < n)
        blend_some_across(row, left, right, left_weights, right_weights, i, n - i);
}

IK_INLINE void blend_some_down(element *out, const void *top, const void *bottom, ik_reach down,
                               int64_t i, int64_t n) {
    const vec a = load_numbers(top, i, n);
    store(out + i, down.count == 1 ? a : blend(a, load_numbers(bottom, i, n), &down), n);
}

static void blend_down(void *out, const void *top, const void *bottom, const ik_reach *shared,
                       int64_t n) {
    const ik_reach down = *shared;
    int64_t i = 0;
    for (; i + LANES <= n; i += LANES)
        blend_some_down(out, top, bottom, down, i, LANES);
    if (i < n)
        blend_some_down(out, top, bottom, down, i, n - i);
}
#endif

void INSTALL_KERNELS(ik_pool_kernels *table) {
    table->window[IK_OP_MAX_POOL][DTYPE] = max_pool;
#if NUMBER_BITS >= 32
    table->max_with_indices[DTYPE] = max_pool_with_indices;
#endif
#if IS_FLOAT
    table->gradient[DTYPE] = gradient;
    table->window[IK_OP_AVG_POOL][DTYPE] = avg_pool;
    table->window[IK_OP_BILINEAR][DTYPE] = bilinear;
    table->blend_across[DTYPE] = blend_across;
    table->blend_down[DTYPE] = blend_down;
#endif
}
