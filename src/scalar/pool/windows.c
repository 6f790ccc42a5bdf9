/* Pooling and bilinear resizing. */
#include "core/kernels/pool.h"
#include "scalar/typed.h"

/* The inputs of one output element. */
typedef struct window {
    ik_strided x;
    int64_t channel;
    ik_reach down, across;
    double area;
} window;

static element *element_at(ik_strided image, int64_t row, int64_t column, int64_t channel) {
    return (element *)(image.data + row * image.row_step + column * image.column_step) + channel;
}

static number tap(const window *w, int64_t i, int64_t j) {
    return widen(*element_at(w->x, w->down.first + i, w->across.first + j, w->channel));
}

IK_INLINE void for_each_window(const ik_window_tile *tile, number op(const window *)) {
    for (int64_t row = 0; row < tile->rows; row++)
        for (int64_t column = 0; column < tile->columns; column++)
            for (int64_t c = 0; c < tile->channels; c++)
                *element_at(tile->out, row, column, c) = finish(
                    op(&(window){tile->x, c, tile->down[row], tile->across[column], tile->area}));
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

#if IS_FLOAT
static number average(const window *w) {
    double sum = 0;
    for (int64_t i = 0; i < w->down.count; i++)
        for (int64_t j = 0; j < w->across.count; j++)
            sum += tap(w, i, j);
    return (number)(sum / w->area);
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
#if IS_FLOAT
    table->window[IK_OP_AVG_POOL][DTYPE] = avg_pool;
    table->window[IK_OP_BILINEAR][DTYPE] = bilinear;
    table->blend_across[DTYPE] = blend_across;
    table->blend_down[DTYPE] = blend_down;
#endif
}
