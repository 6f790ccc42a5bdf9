/* Pooling and bilinear resizing. */
#include "core/kernels/pool.h"
#include "scalar/typed.h"

/* The inputs of one output element. */
typedef struct window {
    ik_strided x;
    int64_t channel;
    ik_reach down, across;
    const int64_t *dilation;
} window;

static element *element_at(ik_strided image, int64_t row, int64_t column, int64_t channel) {
    return (element *)(image.data + row * image.row_step + column * image.column_step) + channel;
}

static number tap(const window *w, int64_t i, int64_t j) {
    return widen(*element_at(w->x, w->down.first + i * w->dilation[0],
                             w->across.first + j * w->dilation[1], w->channel));
}

IK_INLINE void for_each_window(const ik_window_tile *tile, number op(const window *)) {
    for (int64_t row = 0; row < tile->rows; row++)
        for (int64_t column = 0; column < tile->columns; column++)
            for (int64_t c = 0; c < tile->channels; c++)
                *element_at(tile->out, row, column, c) = finish(op(
                    &(window){tile->x, c, tile->down[row], tile->across[column], tile->dilation}));
}

static bool beats(number x, number best) {
#if IS_FLOAT
    return isnan(x) || x > best || (x == best && !signbit(x));
#else
    return x > best;
#endif
}

static number maximum(const window *w) {
    number best = tap(w, 0, 0);
    for (int64_t i = 0; i < w->down.count; i++) {
        for (int64_t j = 0; j < w->across.count; j++) {
            const number x = tap(w, i, j);
            if (beats(x, best))
                best = x;
        }
    }
    return best;
}

static void max_pool(const ik_window_tile *tile) { for_each_window(tile, maximum); }

#if NUMBER_BITS >= 32
static void find_leader(const ik_window_tile *tile, int64_t row, int64_t column, int64_t c) {
    const window w = {tile->x, c, tile->down[row], tile->across[column], tile->dilation};
    number best = 0;
    int64_t index = -1;
    for (int64_t i = 0; i < w.down.count; i++) {
        for (int64_t j = 0; j < w.across.count; j++) {
            const number x = tap(&w, i, j);
            if (index >= 0 && !(x > best || isnan((double)x)))
                continue;
            best = x;
            index = tile->first_index + (w.down.first + i * w.dilation[0]) * tile->width +
                    w.across.first + j * w.dilation[1];
        }
    }
    *element_at(tile->out, row, column, c) = finish(best);
    if (tile->indices.dtype == IK_I64)
        ((int64_t *)ik_address(tile->indices, row, column))[c] = index;
    else
        ((int32_t *)ik_address(tile->indices, row, column))[c] = (int32_t)index;
}

static void max_pool_with_indices(const ik_window_tile *tile) {
    for (int64_t row = 0; row < tile->rows; row++)
        for (int64_t column = 0; column < tile->columns; column++)
            for (int64_t c = 0; c < tile->channels; c++)
                find_leader(tile, row, column, c);
}
#endif

#if IS_FLOAT
static number weighted_sum(const window *w) {
    double sum = 0;
    for (int64_t i = 0; i < w->down.count; i++) {
        for (int64_t j = 0; j < w->across.count; j++) {
            const double factor = w->down.factors[i] * w->across.factors[j];
            if (factor != 0)
                sum = fma(tap(w, i, j), factor, sum);
        }
    }
    return (number)sum;
}

static void gradient(const ik_window_tile *tile) { for_each_window(tile, weighted_sum); }

static number average(const window *w) {
    double sum = 0;
    for (int64_t i = 0; i < w->down.count; i++)
        for (int64_t j = 0; j < w->across.count; j++)
            sum += tap(w, i, j);
    return (number)(sum / (w->down.divisor * w->across.divisor));
}

static number blend(number first, number second, ik_reach reach) {
    return MATH(fma)(second, (number)reach.weights[1], first * (number)reach.weights[0]);
}

static number along_row(const window *w, int64_t i) {
    return w->across.count == 1 ? tap(w, i, 0) : blend(tap(w, i, 0), tap(w, i, 1), w->across);
}

static number interpolate(const window *w) {
    return w->down.count == 1 ? along_row(w, 0) : blend(along_row(w, 0), along_row(w, 1), w->down);
}

static void avg_pool(const ik_window_tile *tile) { for_each_window(tile, average); }
static void bilinear(const ik_window_tile *tile) { for_each_window(tile, interpolate); }

static void blend_across(void *row, const void *left, const void *right, const void *left_weights,
                         const void *right_weights, int64_t n) {
    for (int64_t i = 0; i < n; i++) {
        const number a = widen(((const element *)left)[i]), b = widen(((const element *)right)[i]);
        const ik_reach reach = {
            .weights = {((const number *)left_weights)[i], ((const number *)right_weights)[i]}};
        ((number *)row)[i] = reach.weights[1] == 0 ? a : blend(a, b, reach);
    }
}

static void blend_down(void *out, const void *top, const void *bottom, const ik_reach *down,
                       int64_t n) {
    const number *a = top, *b = bottom;
    for (int64_t i = 0; i < n; i++)
        ((element *)out)[i] = finish(down->count == 1 ? a[i] : blend(a[i], b[i], *down));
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
