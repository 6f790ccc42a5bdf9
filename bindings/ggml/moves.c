/* Copies, conversions, and moves of rows by index. */
#include "stream.h"

/* Quantizers that search are too slow for a graph. Narrow floats often fall on ties, which ggml's
 * vector code does not round as its reference does. */
static bool converts(const node *to, const node *from) {
    if (is_blocks(to))
        return to->type == from->type ||
               (from->type == GGML_TYPE_F32 && ggml_blck_size(to->type) == 32 &&
                to->type != GGML_TYPE_IQ4_NL);
    return is_blocks(from) ? is_float(to)
                           : to->type == from->type || (is_float(to) && is_float(from));
}

static size_t dense_bytes(const node *x, enum ggml_type type) {
    return ggml_row_size(type, x->ne[0]) * ggml_nrows(x);
}

static bool supports_copy(const node *op) {
    return converts(op, op->src[0]) &&
           (!is_blocks(op) || op->src[0]->ne[0] % ggml_blck_size(op->type) == 0);
}

/* The shapes may differ: elements keep their row-major order. */
static ik_status compute_copy(stream *s, const node *op) {
    const node *x = op->src[0];
    if (ggml_are_same_shape(op, x))
        return convert(s->ctx, VIEW(op), op->type, VIEW(x), x->type);
    if (op->type == x->type)
        return ik_reshape(s->ctx, VIEW(op), VIEW(x), IK_ROW_MAJOR);
    TRY(reserve(s->temporaries, dense_bytes(x, op->type)));
    const ik_tensor *converted = DENSE(x, op->type, s->temporaries->data);
    TRY(convert(s->ctx, converted, op->type, VIEW(x), x->type));
    return ik_reshape(s->ctx, VIEW(op), converted, IK_ROW_MAJOR);
}

const op_handler copy_handler = {supports_copy, compute_copy};

static bool is_plain(const node *op) { return !is_blocks(op); }

static ik_status compute_repeat(stream *s, const node *op) {
    return ik_copy(s->ctx, TILED(op, op->src[0]), TILED(op->src[0], op->src[0]));
}

const op_handler repeat_handler = {is_plain, compute_repeat};

static ik_status compute_concat(stream *s, const node *op) {
    const ik_tensor *first = VIEW(op->src[0]), *second = VIEW(op->src[1]);
    return ik_concatenate(s->ctx, VIEW(op), 2, (ik_tensor[]){*first, *second},
                          -1 - op->op_params[0]);
}

const op_handler concat_handler = {is_plain, compute_concat};

/* Moves bytes between dense rows in the shape of `rows`, and the rows of `table` that they stand
 * for. */
static ik_status move_rows(stream *s, char *dense, const node *rows, const node *table,
                           const node *indices, bool to_table) {
    const size_t bytes = ggml_row_size(table->type, table->ne[0]);
    for (int64_t i3 = 0; i3 < rows->ne[3]; i3++) {
        for (int64_t i2 = 0; i2 < rows->ne[2]; i2++) {
            const char *entry = address_in(indices, i2 % indices->ne[1], i3 % indices->ne[2], 0);
            for (int64_t i1 = 0; i1 < rows->ne[1]; i1++, entry += indices->nb[0], dense += bytes) {
                const int64_t index = indices->type == GGML_TYPE_I32 ? *(const int32_t *)entry
                                                                     : *(const int64_t *)entry;
                if (index < 0 || index >= table->ne[1])
                    return fail(s, "an index is out of range");
                char *row = address_in(table, index, i2, i3);
                memcpy(to_table ? row : dense, to_table ? dense : row, bytes);
            }
        }
    }
    return IK_OK;
}

static bool supports_get_rows(const node *op) {
    return converts(op, op->src[0]) && op->src[0]->nb[0] == ggml_type_size(op->src[0]->type);
}

static ik_status compute_get_rows(stream *s, const node *op) {
    const node *table = op->src[0];
    TRY(reserve(s->temporaries, dense_bytes(op, table->type)));
    TRY(move_rows(s, s->temporaries->data, op, table, op->src[1], false));
    return convert(s->ctx, VIEW(op), op->type, DENSE(op, table->type, s->temporaries->data),
                   table->type);
}

const op_handler get_rows_handler = {supports_get_rows, compute_get_rows};

static bool supports_set_rows(const node *op) { return converts(op, op->src[0]); }

static ik_status compute_set_rows(stream *s, const node *op) {
    const node *rows = op->src[0];
    TRY(reserve(s->temporaries, dense_bytes(rows, op->type)));
    TRY(convert(s->ctx, DENSE(rows, op->type, s->temporaries->data), op->type, VIEW(rows),
                rows->type));
    return move_rows(s, s->temporaries->data, rows, op, op->src[1], true);
}

const op_handler set_rows_handler = {supports_set_rows, compute_set_rows};
