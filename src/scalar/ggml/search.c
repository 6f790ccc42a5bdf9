/* The quantizers that search for each group's scale, and then quantize those scales in turn. To
 * give ggml's bytes, sums run in index order and products from left to right. */
#include "scalar/ggml/block.h"

enum { MOST_GROUP = 32 }; /* elements */
#define NEGLIGIBLE 1e-15F /* a peak below this counts as zero */

/* Values, how much the error of each counts, and their codes so far. */
typedef struct group {
    int32_t n;
    const float *x, *w;
    int32_t *codes;
} group;

/* The least for a NaN. */
IK_INLINE float clamped(float value, float least, float most) {
    const float above = value > least ? value : least;
    return above < most ? above : most;
}

/* The nearest integer in a range, ties to even. Adding 1.5 * 2^23 rounds, where rintf would be a
 * call. */
IK_INLINE int32_t nearest(float value, int32_t least, int32_t most) {
    return (int32_t)(clamped(value, (float)least, (float)most) + 0x1.8p23F) - 0xc00000;
}

/* The index of IQ4's nearest value, the upper on a tie, for each half from -128. The values are
 * integers, so it changes only at those. */
enum { HALVES = 512 };
static uint8_t nearest_entries[HALVES];

static void list_nearest_entries(void) {
    uint8_t entry = 0;
    for (int32_t i = 0; i < HALVES; i++) {
        if (entry < 15 && i - HALVES / 2 >= ik_ggml_nonlinear[entry] + ik_ggml_nonlinear[entry + 1])
            entry++;
        nearest_entries[i] = entry;
    }
}

IK_INLINE int32_t nearest_entry(float value) {
    const float halves = 2 * clamped(value, INT8_MIN, INT8_MAX);
    const int32_t truncated = (int32_t)halves;
    return nearest_entries[truncated - (halves < (float)truncated) + HALVES / 2];
}

IK_INLINE int32_t code_for(const ik_ggml_integers *range, float value) {
    return range->table ? nearest_entry(value) : nearest(value, -range->bias, most_integer(range));
}

/* Fits of x = a l. The best a for some codes is wxl / wll. */

typedef struct moments {
    float wxl, wll;
} moments;

IK_INLINE moments sum_moments(group g, ik_ggml_integers range, float multiplier, int32_t *codes) {
    moments sums = {0, 0};
    for (int32_t i = 0; i < g.n; i++) {
        const int32_t code = code_for(&range, multiplier * g.x[i]);
        const float l = (float)(range.table ? range.table[code] : code);
        sums.wxl += range.table ? g.w[i] * l * g.x[i] : g.w[i] * g.x[i] * l;
        sums.wll += g.w[i] * l * l;
        codes[i] = code;
    }
    return sums;
}

/* The two calls give each kind of range a loop of its own. */
static moments try_multiplier(const group *g, const ik_ggml_integers *range, float multiplier,
                              int32_t *codes) {
    if (range->table)
        return sum_moments(*g, (ik_ggml_integers){.table = ik_ggml_nonlinear}, multiplier, codes);
    return sum_moments(*g, (ik_ggml_integers){range->low, range->high, range->bias}, multiplier,
                       codes);
}

/* Trial 0 is the first guess. The others move the peak's code around an end of the range. */
static float multiplier_of(const ik_ggml_integers *range, int32_t trial, float peak) {
    if (range->table)
        return trial == 0 ? 1 / (peak / 127) : (float)(trial - 8 - 127) / peak;
    const float shift = 0.1F * (float)(trial == 0 ? 0 : trial < 10 ? trial - 10 : trial - 9);
    return (range->bias ? -((float)range->bias + shift) : (float)most_integer(range) + shift) /
           peak;
}

static float fit_by_trials(const group *g, const ik_ggml_integers *range, float peak) {
    moments sums = try_multiplier(g, range, multiplier_of(range, 0, peak), g->codes);
    float a = sums.wll != 0 ? sums.wxl / sums.wll : 0, best = a * sums.wxl;
    for (int32_t trial = 1; trial <= (range->table ? 15 : 18); trial++) {
        int32_t codes[MOST_GROUP];
        sums = try_multiplier(g, range, multiplier_of(range, trial, peak), codes);
        if (sums.wll > 0 && sums.wxl * sums.wxl > best * sums.wll) {
            a = sums.wxl / sums.wll;
            best = a * sums.wxl;
            memcpy(g->codes, codes, g->n * sizeof *codes);
        }
    }
    return a;
}

/* Q3_K's: changes one code at a time. */
static float fit_by_descent(const group *g, const ik_ggml_integers *range, float peak) {
    moments sums = try_multiplier(g, range, multiplier_of(range, 0, peak), g->codes);
    bool changed = true;
    for (int32_t sweep = 0; sweep < 5 && changed; sweep++) {
        changed = false;
        for (int32_t i = 0; i < g->n; i++) {
            const float w = g->w[i], x = g->x[i], old = (float)g->codes[i];
            const moments rest = {sums.wxl - w * x * old, sums.wll - w * old * old};
            if (!(rest.wxl > 0))
                continue;
            const int32_t code = code_for(range, x * rest.wll / rest.wxl);
            const float l = (float)code;
            const moments next = {rest.wxl + w * x * l, rest.wll + w * l * l};
            if (code != g->codes[i] && next.wll > 0 &&
                next.wxl * next.wxl * sums.wll > sums.wxl * sums.wxl * next.wll) {
                g->codes[i] = code;
                sums = next;
                changed = true;
            }
        }
    }
    return sums.wll > 0 ? sums.wxl / sums.wll : 0;
}

static float fit_scale(const group *g, const ik_ggml_integers *range, bool descends) {
    const float peak = peak_of(g->x, g->n);
    if (fabsf(peak) >= NEGLIGIBLE)
        return (descends ? fit_by_descent : fit_by_trials)(g, range, peak);
    for (int32_t i = 0; i < g->n; i++)
        g->codes[i] = range->table ? 0 : -range->bias;
    return 0;
}

/* Fits of x = a l + c, with c at most 0. */

typedef struct line {
    float a, c;
} line;

/* Trial n stretches the codes' range by first + step * n. */
typedef struct line_search {
    float first, step;
    int32_t trials;
    bool absolute; /* errors are not squared */
} line_search;

static float error_of(const group *g, const int32_t *codes, line fit, bool absolute) {
    float sum = 0;
    for (int32_t i = 0; i < g->n; i++) {
        const float error = fit.a * (float)codes[i] + fit.c - g->x[i];
        sum += g->w[i] * (absolute ? fabsf(error) : error * error);
    }
    return sum;
}

static line fit_line(const group *g, int32_t most, line_search search) {
    float least = g->x[0], greatest = g->x[0], w = 0, wx = 0;
    for (int32_t i = 0; i < g->n; i++) {
        least = g->x[i] < least ? g->x[i] : least;
        greatest = g->x[i] > greatest ? g->x[i] : greatest;
        w += g->w[i];
        wx += g->w[i] * g->x[i];
        g->codes[i] = 0;
    }
    line best = {0, least > 0 ? 0 : least};
    if (greatest == best.c)
        return best;
    float multiplier = (float)most / (greatest - best.c);
    best.a = 1 / multiplier;
    for (int32_t i = 0; i < g->n; i++)
        g->codes[i] = nearest(multiplier * (g->x[i] - best.c), 0, most);
    float least_error = error_of(g, g->codes, best, search.absolute);
    for (int32_t trial = 0; trial < search.trials; trial++) {
        int32_t codes[MOST_GROUP];
        float wl = 0, wll = 0, wlx = 0;
        multiplier =
            (search.first + search.step * (float)trial + (float)most) / (greatest - best.c);
        for (int32_t i = 0; i < g->n; i++) {
            codes[i] = nearest(multiplier * (g->x[i] - best.c), 0, most);
            const float term = g->w[i] * (float)codes[i];
            wl += term;
            wll += term * (float)codes[i];
            wlx += term * g->x[i];
        }
        const float determinant = w * wll - wl * wl;
        if (!(determinant > 0))
            continue;
        line fit = {(w * wlx - wx * wl) / determinant, (wll * wx - wl * wlx) / determinant};
        fit = fit.c > 0 ? (line){wlx / wll, 0} : fit;
        const float error = error_of(g, codes, fit, search.absolute);
        if (error < least_error) {
            least_error = error;
            best = fit;
            memcpy(g->codes, codes, g->n * sizeof *codes);
        }
    }
    return best;
}

/* Blocks. */

typedef struct block_search {
    const ik_ggml_traits *format;
    const float *x, *importance;
    int32_t bits, groups;
    float w[IK_GGML_STRETCH];
    int32_t codes[IK_GGML_STRETCH];
    float scales[IK_GGML_MOST_GROUPS], minima[IK_GGML_MOST_GROUPS];
} block_search;

static float sum_of_squares(const float *x, int32_t n) {
    float sum = 0;
    for (int32_t i = 0; i < n; i++)
        sum += x[i] * x[i];
    return sum;
}

static void weigh_errors(block_search *s) {
    const int32_t length = s->format->length, size = s->format->group;
    const float *x = s->x;
    if (s->importance) {
        const float spread =
            (s->bits == 2 ? 1.0F : 2.0F) * sum_of_squares(x, length) / (float)length;
        for (int32_t i = 0; i < length; i++)
            s->w[i] = s->importance[i] * (s->bits == 6 ? 1 : sqrtf(spread + x[i] * x[i]));
        return;
    }
    for (int32_t start = 0; start < length; start += size) {
        const float rms = s->bits == 2 ? 0 : sqrtf(sum_of_squares(x + start, size) / (float)size);
        for (int32_t i = start; i < start + size; i++)
            s->w[i] = s->format->m_offset ? rms + fabsf(x[i]) : x[i] * x[i];
    }
}

static line_search line_search_of(const block_search *s) {
    if (s->importance)
        return (line_search){-0.9F, 0.05F, 37};
    return s->bits == 4 ? (line_search){-1, 0.1F, 21}
                        : (line_search){-0.5F, 0.1F, 16, .absolute = s->bits == 2};
}

static void fit_groups(block_search *s) {
    const ik_ggml_integers *range = &s->format->codes;
    for (int32_t j = 0, size = s->format->group; j < s->groups; j++) {
        const group g = {size, s->x + j * size, s->w + j * size, s->codes + j * size};
        const line fit = s->format->m_offset
                             ? fit_line(&g, most_integer(range), line_search_of(s))
                             : (line){fit_scale(&g, range, s->bits == 3 && !s->importance)};
        s->scales[j] = fit.a;
        s->minima[j] = -fit.c;
    }
}

/* These two quantize the groups' values, and return the step between the integers. */

static float round_groups(const block_search *s, const ik_ggml_integers *range, const float *values,
                          int32_t *integers) {
    float peak = range->bias ? peak_of(values, s->groups) : 0;
    for (int32_t j = 0; !range->bias && j < s->groups; j++)
        peak = values[j] > peak ? values[j] : peak;
    const float end = (float)(range->bias ? -range->bias : most_integer(range));
    const bool divides = !range->bias || s->format->codes.table;
    const float multiplier =
        s->format->codes.table ? ratio_or_zero(1, peak / end) : ratio_or_zero(end, peak);
    for (int32_t j = 0; j < s->groups; j++)
        integers[j] = code_for(range, multiplier * values[j]);
    return divides ? peak / end : ratio_or_zero(1, multiplier);
}

static float search_groups(const block_search *s, const ik_ggml_integers *range,
                           const float *values, int32_t *integers) {
    float w[IK_GGML_MOST_GROUPS] = {0};
    for (int32_t i = 0; i < s->format->length; i++)
        w[i / s->format->group] += s->w[i];
    return fit_scale(&(group){s->groups, values, w, integers}, range, false);
}

/* Each value becomes what the block now says it is. */
static void store_groups(const block_search *s, uint8_t *block, int32_t step_offset,
                         const ik_ggml_group_integers *arrays, float *values) {
    if (!arrays->first.low.bits) { /* IQ4_NL's codes come from the scale before it is rounded */
        write_f16(block + step_offset, values[0]);
        return;
    }
    int32_t integers[IK_GGML_MOST_GROUPS];
    const bool has_table = s->format->codes.table;
    const bool searches = s->importance && s->bits < 6 && !has_table;
    const float step =
        (searches ? search_groups : round_groups)(s, &arrays->first, values, integers);
    const float stored = write_f16(block + step_offset, step);
    for (int32_t j = 0; j < s->groups; j++) {
        int32_t index = j;
        const ik_ggml_integers *array = ik_ggml_array_of(arrays, &index);
        write_integer(block, array, index, integers[j]);
        values[j] = (has_table ? step : stored) * (float)integers[j];
    }
}

static void quantize_block(block_search *s, uint8_t *block) {
    const ik_ggml_traits *format = s->format;
    weigh_errors(s);
    fit_groups(s);
    const float peak = fabsf(peak_of(s->scales, s->groups));
    if ((s->bits == 6 && peak < NEGLIGIBLE) || (s->bits == 3 && peak == 0))
        return;
    store_groups(s, block, format->d_offset, &format->scales, s->scales);
    if (format->m_offset)
        store_groups(s, block, format->m_offset, &format->minima, s->minima);
    for (int32_t i = 0; i < format->length; i++) {
        const float scale = s->scales[i / format->group], minimum = s->minima[i / format->group];
        if (format->codes.table)
            s->codes[i] = code_for(&format->codes, ratio_or_zero(1, scale) * s->x[i]);
        else if (scale != 0)
            s->codes[i] = code_for(&format->codes, (s->x[i] + minimum) / scale);
        write_integer(block, &format->codes, i, s->codes[i]);
    }
}

static void quantize(const ik_ggml_traits *format, uint8_t *blocks, const float *x, int64_t count,
                     const float *importance) {
    block_search s = {format, .bits = format->codes.low.bits + format->codes.high.bits,
                      .groups = format->length / format->group};
    memset(blocks, 0, count * format->bytes);
    for (int64_t i = 0; i < count; i++) {
        s.x = x + i * format->length;
        s.importance = importance ? importance + i * format->length : NULL;
        quantize_block(&s, blocks + i * format->bytes);
    }
}

void INSTALL_KERNELS(ik_ggml_kernels *table) {
    list_nearest_entries();
    for (int32_t format = 0; format < IK_GGML_SLOTS; format++)
        if (ik_ggml_formats[format].searches)
            table->quantize[format] = quantize;
}
