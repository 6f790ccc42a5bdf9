/* Products by weights, which are packed where they can be. */
#include "buffer.h"
#include "stream.h"

#pragma weak ggml_prec_get_src

static bool supports_product(const node *op) {
    const node *weights = op->src[0], *x = op->src[1];
    if (op->type != GGML_TYPE_F32 || !is_float(x))
        return false;
    if (!is_blocks(weights))
        return is_float(weights) && (x->type == GGML_TYPE_F32 || x->type == weights->type);
    const enum ggml_prec least = ggml_prec_get_src(op, 1); /* x is quantized to 8 bits */
    return least == GGML_PREC_UNDEFINED || least >= GGML_PREC_Q8;
}

/* out = x @ the transpose of one of the matrices. */
static ik_status multiply(const stream *s, const ik_tensor *out, const ik_tensor *x,
                          const node *weights, ik_packed *const *packed, int64_t i2, int64_t i3) {
    if (packed)
        return ik_packed_matmul(s->ctx, out, x, packed[i3 * weights->ne[2] + i2], NULL);
    const ik_tensor *matrix = MATRIX(weights, address_in(weights, 0, i2, i3));
    return is_blocks(weights) ? ik_ggml_matmul(s->ctx, out, x, matrix, format_of(weights), NULL)
                              : ik_matmul(s->ctx, out, x, matrix);
}

/* The part of x or of the result that meets one matrix. Neighbours on each outer axis share it. */
static const ik_tensor *view_sharers(view *v, const node *x, const node *weights, int64_t i2,
                                     int64_t i3) {
    ik_tensor *part = view_inner(v, x, GGML_MAX_DIMS);
    v->shape[0] /= weights->ne[3];
    v->shape[1] /= weights->ne[2];
    part->data = address_in(x, 0, i2 * v->shape[1], i3 * v->shape[0]);
    return part;
}

static ik_status compute_mul_mat(stream *s, const node *op) {
    const node *weights = op->src[0];
    ik_packed *const *packed;
    TRY(find_packed(s->ctx, weights, &packed));
    for (int64_t i3 = 0; i3 < weights->ne[3]; i3++) {
        for (int64_t i2 = 0; i2 < weights->ne[2]; i2++) {
            view out, x;
            TRY(multiply(s, view_sharers(&out, op, weights, i2, i3),
                         view_sharers(&x, op->src[1], weights, i2, i3), weights, packed, i2, i3));
        }
    }
    return IK_OK;
}

const op_handler mul_mat_handler = {supports_product, compute_mul_mat};

static bool supports_mul_mat_id(const node *op) {
    return supports_product(op) && op->src[1]->nb[0] == ggml_type_size(op->src[1]->type);
}

/* Each token has a few slots, and each slot picks an expert, or with -1 none. This chains the slots
 * of each expert: links[expert] is the first, links[experts + slot] the next, and -1 the end. */
static ik_status chain_slots(stream *s, const node *op, int64_t *links) {
    const node *ids = op->src[2];
    const int64_t experts = op->src[0]->ne[2];
    memset(links, 0xff, experts * sizeof *links);
    for (int64_t slot = ggml_nelements(ids) - 1; slot >= 0; slot--) {
        const int64_t place = slot % ids->ne[0], token = slot / ids->ne[0];
        const int32_t expert =
            *(const int32_t *)(address_in(ids, token, 0, 0) + place * ids->nb[0]);
        if (expert < -1 || expert >= experts)
            return fail(s, "an expert's number is out of range");
        if (expert < 0) {
            memset(address_in(op, place, token, 0), 0, op->ne[0] * sizeof(float));
            continue;
        }
        links[experts + slot] = links[expert];
        links[expert] = slot;
    }
    return IK_OK;
}

/* The rows of each expert are gathered into one product. */
static ik_status compute_mul_mat_id(stream *s, const node *op) {
    const node *weights = op->src[0], *x = op->src[1];
    const int64_t experts = weights->ne[2], slots = ggml_nrows(op), k = x->ne[0], n = op->ne[0];
    const size_t x_bytes = ggml_row_size(x->type, k);
    ik_packed *const *packed;
    TRY(find_packed(s->ctx, weights, &packed));
    TRY(reserve(&s->temporaries[0], (experts + slots) * sizeof(int64_t)));
    TRY(reserve(&s->temporaries[1], slots * x_bytes));
    TRY(reserve(&s->temporaries[2], slots * n * sizeof(float)));
    int64_t *links = s->temporaries[0].data;
    char *gathered = s->temporaries[1].data;
    TRY(chain_slots(s, op, links));
    for (int64_t expert = 0; expert < experts; expert++) {
        int64_t rows = 0;
        for (int64_t slot = links[expert]; slot >= 0; slot = links[experts + slot])
            memcpy(gathered + rows++ * x_bytes,
                   address_in(x, slot % op->ne[1] % x->ne[1], slot / op->ne[1], 0), x_bytes);
        const float *result = s->temporaries[2].data;
        if (rows > 0)
            TRY(multiply(s, IK_DENSE(result, IK_F32, rows, n),
                         IK_DENSE(gathered, dtype_of(x->type), rows, k), weights, packed, expert,
                         0));
        for (int64_t slot = links[expert]; slot >= 0; slot = links[experts + slot], result += n)
            memcpy(address_in(op, slot % op->ne[1], slot / op->ne[1], 0), result,
                   n * sizeof *result);
    }
    return IK_OK;
}

const op_handler mul_mat_id_handler = {supports_mul_mat_id, compute_mul_mat_id};
