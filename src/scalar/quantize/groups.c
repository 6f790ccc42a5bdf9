/* The definition of the quantized format, and of the FMA chains over it. */
#include "core/kernels/quantize.h"
#include "scalar/typed.h"

enum { PANEL_ROWS = 4 };

static void *part(const ik_weight_groups *groups, int32_t which, int64_t group) {
    return groups->data[which] + group * groups->steps[which];
}

static uint32_t get_code(const uint32_t *words, int64_t i, int32_t bits) {
    const int64_t word = i * bits / 32, shift = i * bits % 32;
    uint32_t code = words[word] >> shift;
    if (shift + bits > 32)
        code |= words[word + 1] << (32 - shift);
    return code & ((1U << bits) - 1);
}

/* The stream starts as zeros. */
static void put_code(uint32_t *words, int64_t i, int32_t bits, uint32_t code) {
    const int64_t word = i * bits / 32, shift = i * bits % 32;
    words[word] |= code << shift;
    if (shift + bits > 32)
        words[word + 1] |= (uint32_t)((uint64_t)code << shift >> 32);
}

typedef struct grid {
    float scale, bias;
} grid;

/* The end of the range that is farther from zero lies on the grid, and so does zero. */
static grid choose_grid(float low, float high, int32_t bits) {
    float step = fmaxf((high - low) / (float)((1 << bits) - 1), IK_LEAST_STEP);
    if (bits == 1)
        return (grid){step, low == 0 ? 0 : low};
    float anchor = low;
    if (!(fabsf(low) > fabsf(high))) {
        anchor = high;
        step = -step;
    }
    const float steps_from_zero = rintf(anchor / step);
    return steps_from_zero == 0 ? (grid){step, 0} : (grid){anchor / steps_from_zero, anchor};
}

static void quantize(const ik_weight_groups *groups) {
    const int32_t bits = groups->packing.bits, size = groups->packing.group_size;
    for (int64_t g = 0; g < groups->count; g++) {
        const element *weights = part(groups, IK_WEIGHTS, g);
        float low = INFINITY, high = -INFINITY;
        for (int32_t i = 0; i < size; i++) {
            low = fminf(low, widen(weights[i]));
            high = fmaxf(high, widen(weights[i]));
        }
        const grid chosen = choose_grid(low, high, bits);
        *(element *)part(groups, IK_SCALES, g) = finish(chosen.scale);
        *(element *)part(groups, IK_BIASES, g) = finish(chosen.bias);

        uint32_t *words = part(groups, IK_CODES, g);
        memset(words, 0, ik_group_words(groups->packing) * sizeof *words);
        for (int32_t i = 0; i < size; i++) {
            const float code = rintf((widen(weights[i]) - chosen.bias) / chosen.scale);
            put_code(words, i, bits,
                     code > 0 ? (uint32_t)fminf(code, (float)((1 << bits) - 1)) : 0);
        }
    }
}

static element weight_of(uint32_t code, element scale, element bias) {
    return finish(widen(finish((float)code * widen(scale))) + widen(bias));
}

static element weight_in(const ik_weight_groups *groups, int64_t g, int32_t i) {
    return weight_of(get_code(part(groups, IK_CODES, g), i, groups->packing.bits),
                     *(element *)part(groups, IK_SCALES, g),
                     *(element *)part(groups, IK_BIASES, g));
}

static void dequantize(const ik_weight_groups *groups) {
    for (int64_t g = 0; g < groups->count; g++)
        for (int32_t i = 0; i < groups->packing.group_size; i++)
            ((element *)part(groups, IK_WEIGHTS, g))[i] = weight_in(groups, g, i);
}

static void extend_chains(const ik_weight_groups *groups, const void *x) {
    const float factor = widen(*(const element *)x);
    for (int64_t g = 0; g < groups->count; g++) {
        float *chains = part(groups, IK_WEIGHTS, g);
        for (int32_t i = 0; i < groups->packing.group_size; i++)
            chains[i] = fmaf(factor, widen(weight_in(groups, g, i)), chains[i]);
    }
}

static float chain_of(const ik_code_panel *panel, int32_t r, const char *x, int64_t x_step) {
    const element *scales = panel->scales, *biases = panel->biases;
    uint32_t words[IK_BLOCK_WORDS];
    for (int64_t w = 0; w < panel->groups * ik_group_words(panel->packing); w++)
        words[w] = ((const uint32_t *)panel->words)[w * PANEL_ROWS + r];
    const int32_t size = panel->packing.group_size;
    float chain = 0;
    for (int32_t i = 0; i < panel->groups * size; i++) {
        const int32_t at = i / size * PANEL_ROWS + r;
        const element weight =
            weight_of(get_code(words, i, panel->packing.bits), scales[at], biases[at]);
        chain = fmaf(widen(*(const element *)(x + i * x_step)), widen(weight), chain);
    }
    return chain;
}

static void run_chains(float *chains, const ik_code_panel *panel, const ik_strided *x,
                       int64_t x_rows) {
    for (int64_t i = 0; i < x_rows; i++)
        for (int32_t r = 0; r < PANEL_ROWS; r++)
            chains[i * PANEL_ROWS + r] =
                chain_of(panel, r, x->data + i * x->row_step, x->column_step);
}

static void end_chains(float *totals, const float *chains, int64_t n, bool add) {
    for (int64_t i = 0; i < n; i++)
        totals[i] = canonical(add ? totals[i] + chains[i] : chains[i]);
}

void INSTALL_KERNELS(ik_quantize_kernels *table) {
    static const ik_group_kernels kernels = {.quantize = quantize,
                                             .dequantize = dequantize,
                                             .extend_chains = extend_chains,
                                             .run_chains = run_chains,
                                             .panel_rows = PANEL_ROWS,
                                             .end_chains = end_chains};
    table->groups[DTYPE] = &kernels;
}
