/* The operands are out, a and b; then, for addmm, c, and perhaps alpha and beta; or a
 * layer's terms. */
#include "cases/generators/matmul.h"

#include "cases/generators/layer.h"
#include "core/kernels/matmul.h"
#include <math.h>
#include <string.h>

enum { OUT, A, B, C, ALPHA, BETA };

typedef struct sizes {
    int64_t items, m, n, k;
} sizes;

/* Each extent in turn takes a share of what is left. Many cases
 * have the extents of 1 to 6 that have paths of their own. */
static sizes draw_sizes(ik_rng *rng, int64_t size) {
    int64_t extents[4];
    int32_t order[4];
    ik_rng_permutation(rng, order, 4);
    int64_t left = 2 * ik_max(size, 1);
    for (int32_t i = 0; i < 4; i++) {
        const int64_t most = ik_rng_one_in(rng, 3) ? 1 : ik_rng_one_in(rng, 2) ? 7 : 70;
        extents[order[i]] = i == 3 ? left : ik_rng_between(rng, 1, ik_min(most, left));
        left /= extents[order[i]];
    }
    if (ik_rng_one_in(rng, 24))
        extents[order[0]] = 0;
    return (sizes){extents[0], extents[1], extents[2], extents[3]};
}

ik_dtype ik_draw_product_dtype(const ik_case *c, ik_rng *rng, ik_dtype in) {
    ik_dtype_set choices = ik_kind_of(in);
    for (ik_dtype dtype = IK_BOOL; ik_dtype_known(dtype); dtype++)
        if (dtype != in && ik_size_of(dtype) <= ik_size_of(in))
            choices &= ~IK_SET(dtype);
    return ik_rng_one_in(rng, 3) ? ik_draw_dtype(c, rng, choices) : in;
}

static void draw_matmul(ik_case *c, ik_rng *rng) {
    const ik_case_spec *spec = &c->spec;
    const ik_dtype dtype = spec->op.dtype;
    /* The everyday product is a cube. Below the sizes of benchmarks it is flattened, to spare the
     * tests the reference's time. */
    const int64_t side = ik_min(ik_max((int64_t)sqrt((double)spec->size), 1), 1024);
    sizes s = {1, side < 256 ? ik_min(side, 7 + side % 7) : side, side, side};
    ik_shape a = ik_with_matrix((ik_shape){0}, s.m, s.k),
             b = ik_with_matrix((ik_shape){0}, s.k, s.n);
    if (spec->irregular) {
        s = draw_sizes(rng, spec->size);
        const bool packs = spec->op.id == IK_OP_PACKED_MATMUL;
        if (packs && ik_rng_one_in(rng, 2)) /* wide enough for panels on every level */
            s = (sizes){ik_min(s.items, 2), ik_min(s.m, 60),
                        ik_rng_between(rng, 57, 64) + 64 * (s.n % 3), ik_min(s.k, 1100)};
        b = ik_with_matrix((ik_shape){0}, s.k, s.n);
        ik_shape batch = ik_draw_shape(rng, s.items, s.items != 1, false);
        if (s.items == 0)
            batch.extents[0] = 0;
        a = ik_with_matrix(ik_draw_broadcast(rng, &batch), s.m, s.k);
        b = packs ? b : ik_with_matrix(ik_draw_broadcast(rng, &batch), s.k, s.n);
        if (s.m == 1 && ik_rng_one_in(rng, 3))
            a = (ik_shape){1, {s.k}};
        if (!packs && s.n == 1 && ik_rng_one_in(rng, 3))
            b = (ik_shape){1, {s.k}};
    }
    ik_shape out = {0};
    ik_matmul_shape(&out, &(ik_tensor){NULL, dtype, a.ndim, a.extents},
                    &(ik_tensor){NULL, dtype, b.ndim, b.extents});
    ik_case_add(c, IK_OUTPUT, spec->irregular ? ik_draw_product_dtype(c, rng, dtype) : dtype, &out);
    ik_case_add(c, IK_INPUT, dtype, &a);
    ik_case_add(c, IK_INPUT, dtype, &b);
    c->flops =
        (ik_dtype_in(dtype, IK_COMPLEX) ? 8 : 2) * (double)ik_shape_count(&out) * (double)s.k;
}

static void draw_addmm(ik_case *c, ik_rng *rng) {
    draw_matmul(c, rng);
    const ik_operand *out = &c->operands[OUT];
    const ik_shape addend = c->spec.irregular ? ik_draw_broadcast(rng, &out->shape) : out->shape;
    ik_case_add(c, IK_INPUT, out->dtype, &addend);
    const int64_t factors = c->spec.irregular ? ik_min(ik_rng_between(rng, 0, 4), 2) : 2;
    for (int64_t i = 0; i < factors; i++)
        ik_case_add(c, IK_INPUT, out->dtype, &(ik_shape){0});
    c->flags = c->spec.irregular ? (uint32_t)ik_rng_between(rng, 0, 3) : 0;
}

static void draw_layer(ik_case *c, ik_rng *rng) {
    draw_matmul(c, rng);
    ik_draw_mixed_dtypes(c, rng);
    if (c->spec.op.id == IK_OP_PACKED_MATMUL)
        ik_fit_out_to_packed(c);
    const ik_shape *b = &c->operands[B].shape;
    ik_draw_layer(c, rng, b->ndim > 1 ? b->extents[b->ndim - 1] : 1);
}

/* Most matrices are wide enough for panels. */
static void draw_unpack(ik_case *c, ik_rng *rng) {
    const int64_t n = c->spec.irregular ? ik_rng_between(rng, 1, 200) : 64;
    const ik_shape shape = {2, {c->spec.size / 16, n}};
    ik_case_add(c, IK_OUTPUT, c->spec.op.dtype, &shape);
    ik_case_add(c, IK_INPUT, c->spec.op.dtype, &shape);
}

static void sometimes_zero_beta(ik_case *c, ik_rng *rng) {
    if (c->spec.irregular && c->count > BETA && ik_rng_one_in(rng, 6))
        memset(c->operands[BETA].values, 0, ik_operand_bytes(&c->operands[BETA]));
}

static ik_status call_matmul(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    (void)c;
    return ik_matmul(ctx, &t[OUT], &t[A], &t[B]);
}

static ik_status call_addmm(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    return ik_addmm(ctx, &t[OUT], &t[A], &t[B], &t[C], c->count > ALPHA ? &t[ALPHA] : NULL,
                    c->count > BETA ? &t[BETA] : NULL, c->flags);
}

static ik_status call_fused(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    const ik_layer_options layer = ik_case_layer(c, t);
    return ik_fused_matmul(ctx, &t[OUT], &t[A], &t[B], &layer);
}

static ik_status call_packed(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    const ik_layer_options layer = ik_case_layer(c, t);
    ik_packed *weights;
    IK_TRY(ik_pack_matrix(ctx, &weights, &t[B]));
    return ik_done_with(weights, ik_packed_matmul(ctx, &t[OUT], &t[A], weights, &layer));
}

static ik_status call_unpack(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    (void)c;
    ik_packed *weights;
    IK_TRY(ik_pack_matrix(ctx, &weights, &t[1]));
    return ik_done_with(weights, ik_unpack_matrix(ctx, &t[OUT], weights));
}

const ik_generator ik_matmul_generators[] = {
    {"ik_matmul", draw_matmul, call_matmul},
    {"ik_addmm", draw_addmm, call_addmm, .adjust = sometimes_zero_beta},
    {"ik_fused_matmul", draw_layer, call_fused},
    {"ik_packed_matmul", draw_layer, call_packed},
    {"ik_unpack_matrix", draw_unpack, call_unpack},
    {0},
};
