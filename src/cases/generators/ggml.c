/* The one integer is the format. Operand 2 of a conversion, if there is one, is the importance or
 * the rows. */
#include "cases/generators/layer.h"
#include "cases/values.h"
#include "core/ggml_formats.h"

static ik_ggml_format format_of(const ik_case *c) { return (ik_ggml_format)c->integers[0]; }

/* A benchmark's case, with seed 0, gets the first that suits the op. */
static const ik_ggml_traits *draw_format(ik_case *c, ik_rng *rng) {
#define LISTED(name) IK_GGML_##name,
    static const ik_ggml_format formats[] = {IK_GGML_FORMATS(LISTED)};
    const int32_t op = c->spec.op.id;
    for (uint64_t i = 0;; i++) {
        const uint64_t choice = c->spec.irregular || c->spec.seed ? ik_rng_next(rng) >> 1 : i;
        const ik_ggml_format format = formats[choice % IK_COUNT(formats)];
        const bool quantizes = op == IK_OP_GGML_QUANTIZE || op == IK_OP_GGML_SEARCH;
        if (!quantizes || ik_ggml_formats[format].searches == (op == IK_OP_GGML_SEARCH)) {
            ik_case_add_integer(c, format);
            return &ik_ggml_formats[format];
        }
    }
}

static void add_blocks(ik_case *c, ik_role role, ik_shape shape) {
    ik_operand *blocks = ik_case_add(c, role, IK_U8, &shape);
    blocks->low = 0;
    blocks->high = UINT8_MAX;
}

/* Returns the blocks in a row, and leaves the other axes in `shape`. */
static int64_t draw_rows(const ik_case *c, ik_rng *rng, ik_shape *shape, int64_t length) {
    const int64_t blocks = ik_ceil_div(c->spec.size, length);
    *shape = c->spec.irregular ? ik_draw_shape(rng, blocks, 1, true) : (ik_shape){1, {blocks}};
    return shape->extents[--shape->ndim];
}

static void draw_quantize(ik_case *c, ik_rng *rng) {
    const ik_ggml_traits *format = draw_format(c, rng);
    ik_shape rows;
    /* A search is slow, so its cases are smaller. */
    const int64_t count =
        draw_rows(c, rng, &rows, format->length * (format->searches && c->spec.seed ? 8 : 1));
    const ik_shape x = ik_with_axis(rows, count * format->length);
    add_blocks(c, IK_OUTPUT, ik_with_axis(rows, count * format->bytes));
    ik_case_add(c, IK_INPUT, c->spec.op.dtype, &x);
    if (format->searches && c->spec.irregular && ik_rng_one_in(rng, 2)) {
        ik_operand *importance =
            ik_case_add(c, IK_INPUT, IK_F32, &(ik_shape){1, {count * format->length}});
        importance->low = 0;
        importance->tame = true;
    }
}

/* Makes the weights finite. Some slices become one-signed, zeros of both signs, tiny, or full of
 * ties. */
static void adjust_quantize(ik_case *c, ik_rng *rng) {
    ik_operand *x = &c->operands[1];
    int64_t kind = 0;
    for (int64_t i = 0; i < ik_shape_count(&x->shape); i++) {
        const double drawn = ik_get_real(x->values, x->dtype, i),
                     value = isfinite(drawn) ? drawn : 0;
        if (i % IK_GGML_SHORT == 0 && c->spec.irregular)
            kind = ik_rng_between(rng, 0, 11);
        const double kinds[] = {fabs(value),     -fabs(value),     value * 0,
                                value * 0x1p-26, value * 0x1p-124, trunc(value)};
        ik_set_real(x->values, x->dtype, i, kind < 6 ? value : kinds[kind - 6]);
    }
}

/* Adds the output, the blocks and perhaps the rows, for an out with so many elements to a block. */
static void add_picking(ik_case *c, ik_rng *rng, ik_shape rows, int64_t count, int64_t elements) {
    const ik_ggml_traits *format = &ik_ggml_formats[format_of(c)];
    const int64_t n = ik_shape_count(&rows);
    const bool picks = c->spec.irregular && n > 0 && ik_rng_one_in(rng, 2);
    const ik_shape picked = picks ? ik_draw_shape(rng, ik_min(n, 20), 0, true) : rows;
    const ik_shape out = ik_with_axis(picked, count * elements);
    ik_case_add(c, IK_OUTPUT, c->spec.op.dtype, &out);
    add_blocks(c, IK_INPUT, ik_with_axis(picks ? (ik_shape){1, {n}} : rows, count * format->bytes));
    if (picks) {
        ik_operand *index = ik_case_add(c, IK_INPUT, ik_draw_dtype(c, rng, IK_INTEGERS), &picked);
        index->low = 0;
        index->high = (double)(n - 1);
        index->tame = true;
    }
}

static void draw_dequantize(ik_case *c, ik_rng *rng) {
    const ik_ggml_traits *format = draw_format(c, rng);
    ik_shape rows;
    const int64_t count = draw_rows(c, rng, &rows, format->length);
    add_picking(c, rng, rows, count, format->length);
}

/* Returns the blocks in a row. Small cases have panels too, with rows left over. */
static int64_t draw_matrix(const ik_case *c, ik_rng *rng, int64_t *n, int64_t length) {
    const int64_t side = ik_ceil_div((int64_t)sqrt((double)c->spec.size), length);
    const int64_t count = !c->spec.irregular       ? side
                          : ik_rng_one_in(rng, 30) ? 0
                                                   : ik_rng_between(rng, 1, 640 / length);
    *n = ik_ceil_div(c->spec.size, ik_max(count, 1) * length);
    if (c->spec.irregular && ik_rng_one_in(rng, 2))
        *n = ik_rng_between(rng, 0, 70);
    return count;
}

static void draw_unpack(ik_case *c, ik_rng *rng) {
    const ik_ggml_traits *format = draw_format(c, rng);
    ik_shape rows = {1};
    const int64_t count = draw_matrix(c, rng, &rows.extents[0], format->length);
    add_picking(c, rng, rows, count, format->bytes);
}

static void draw_matmul(ik_case *c, ik_rng *rng) {
    const ik_ggml_traits *format = draw_format(c, rng);
    const bool irregular = c->spec.irregular;
    int64_t n;
    const int64_t count = draw_matrix(c, rng, &n, format->length), k = count * format->length;
    const ik_shape rows =
        irregular ? ik_draw_shape(rng, ik_rng_between(rng, 1, 14), 0, true) : (ik_shape){1, {5}};
    const ik_shape out = ik_with_axis(rows, n), x = ik_with_axis(rows, k);
    ik_case_add(c, IK_OUTPUT, irregular && ik_rng_one_in(rng, 3) ? IK_F32 : c->spec.op.dtype, &out);
    ik_case_add(c, IK_INPUT, c->spec.op.dtype, &x)->tame = c->spec.seed % 2; /* or all is NaN */
    add_blocks(c, IK_INPUT, (ik_shape){2, {n, count * format->bytes}});
    ik_draw_layer(c, rng, n);
    c->flops = 2 * (double)ik_shape_count(&out) * (double)k;
}

/* Random scales would drown most blocks' terms. These lie between 2^-11 and 2^-7. */
static void adjust_matmul(ik_case *c, ik_rng *rng) {
    const ik_ggml_traits *format = &ik_ggml_formats[format_of(c)];
    ik_operand *blocks = &c->operands[2];
    if (c->spec.distribution != IK_VALUES_TYPICAL && ik_rng_one_in(rng, 3))
        return;
    for (int64_t i = 0; i < ik_operand_bytes(blocks); i += format->bytes) {
        uint8_t *block = (uint8_t *)blocks->values + i;
        uint8_t *top = block + format->d_offset + format->d_bytes - 1;
        *top = (uint8_t)(format->d_bytes == 1   ? (*top & 3) + 117
                         : format->d_bytes == 2 ? (*top & 0x8f) | 0x10
                                                : (*top & 0x81) | 0x3a);
        if (format->m_offset)
            block[format->m_offset + 1] = (block[format->m_offset + 1] & 0x8f) | 0x10;
    }
}

static const ik_tensor *optional(const ik_case *c, const ik_tensor *t) {
    return c->count > 2 ? &t[2] : NULL;
}

static ik_status call_quantize(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    return ik_ggml_quantize(ctx, &t[0], &t[1], format_of(c), optional(c, t));
}

static ik_status call_dequantize(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    return ik_ggml_dequantize(ctx, &t[0], &t[1], format_of(c), optional(c, t));
}

static ik_status call_matmul(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    const ik_layer_options layer = ik_case_layer(c, t);
    return ik_ggml_matmul(ctx, &t[0], &t[1], &t[2], format_of(c), &layer);
}

static ik_status call_packed(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    const ik_layer_options layer = ik_case_layer(c, t);
    ik_packed *weights;
    IK_TRY(ik_pack_ggml(ctx, &weights, &t[2], format_of(c)));
    return ik_done_with(weights, ik_packed_matmul(ctx, &t[0], &t[1], weights, &layer));
}

static ik_status call_unpack(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    ik_packed *weights;
    IK_TRY(ik_pack_ggml(ctx, &weights, &t[1], format_of(c)));
    return ik_done_with(weights, ik_ggml_unpack(ctx, &t[0], weights, optional(c, t)));
}

const ik_generator ik_ggml_generators[] = {
    {"ik_ggml_quantize", draw_quantize, call_quantize, .adjust = adjust_quantize},
    {"ik_ggml_dequantize", draw_dequantize, call_dequantize},
    {"ik_ggml_matmul", draw_matmul, call_matmul, .adjust = adjust_matmul},
    {"ik_pack_ggml", draw_matmul, call_packed, .adjust = adjust_matmul},
    {"ik_ggml_unpack", draw_unpack, call_unpack},
    {0},
};
