#include "cases/case.h"

#include "cases/values.h"
#include "core/kernels/conv.h"
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each list ends with an empty generator. */
extern const ik_generator ik_elementwise_generators[], ik_cast_generators[], ik_layout_generators[],
    ik_indexing_generators[], ik_reduce_generators[], ik_normalize_generators[],
    ik_sort_generators[], ik_matmul_generators[], ik_conv_generators[], ik_attention_generators[],
    ik_pool_generators[], ik_random_generators[], ik_quantize_generators[], ik_rotary_generators[],
    ik_ggml_generators[];

static const struct {
    const ik_family *family;
    const ik_generator *generators;
} families[] = {
    {&ik_elementwise_family, ik_elementwise_generators},
    {&ik_cast_family, ik_cast_generators},
    {&ik_layout_family, ik_layout_generators},
    {&ik_indexing_family, ik_indexing_generators},
    {&ik_reduce_family, ik_reduce_generators},
    {&ik_normalize_family, ik_normalize_generators},
    {&ik_sort_family, ik_sort_generators},
    {&ik_rotary_family, ik_rotary_generators},
    {&ik_matmul_family, ik_matmul_generators},
    {&ik_conv_family, ik_conv_generators},
    {&ik_attention_family, ik_attention_generators},
    {&ik_pool_family, ik_pool_generators},
    {&ik_random_family, ik_random_generators},
    {&ik_quantize_family, ik_quantize_generators},
    {&ik_ggml_family, ik_ggml_generators},
};

static const ik_generator *find_generator(const ik_generator *generators, const char *function) {
    for (; generators->function; generators++)
        if (strcmp(generators->function, function) == 0)
            return generators;
    fprintf(stderr, "the catalogue names %s, which has no generator in src/cases\n", function);
    abort();
}

bool ik_next_op(ik_typed_op *op) {
    int32_t f = 0, id = op->id, dtype = (int32_t)op->dtype + 1;
    while (op->family && families[f].family != op->family)
        f++;
    for (; f < IK_COUNT(families); f++, id = 0) {
        const ik_family *family = families[f].family;
        for (; id < family->slots; id++, dtype = IK_BOOL) {
            const ik_op_info *info = &family->ops[id];
            for (; dtype < IK_DTYPE_SLOTS; dtype++) {
                if (!ik_dtype_in(dtype, info->dtypes))
                    continue;
                *op = (ik_typed_op){.family = family,
                                    .info = info,
                                    .generator =
                                        find_generator(families[f].generators, info->function),
                                    .id = id,
                                    .dtype = dtype};
                return true;
            }
        }
    }
    return false;
}

bool ik_op_matches(const ik_typed_op *op, const char *pattern) {
    return fnmatch(pattern, op->info->name, FNM_CASEFOLD) == 0 ||
           fnmatch(pattern, op->family->name, FNM_CASEFOLD) == 0;
}

bool ik_is_plain_product(const ik_typed_op *op) {
    return (op->family == &ik_matmul_family && op->id < IK_OP_FUSED_MATMUL) ||
           (op->family == &ik_conv_family && op->id < IK_OP_FUSED_CONV);
}

ik_typed_op ik_op_named(const char *name, ik_dtype dtype) {
    for (ik_typed_op op = {0}; ik_next_op(&op);)
        if (op.dtype == dtype && strcmp(op.info->name, name) == 0)
            return op;
    return (ik_typed_op){0};
}

/* Returns the random state, for the values to go on from. */
static ik_rng draw_operands(ik_case *c, const ik_case_spec *spec) {
    *c = (ik_case){.spec = *spec};
    ik_rng rng = {spec->seed * 0x100000001b3 + (uint64_t)spec->size};
    spec->op.generator->draw(c, &rng);
    return rng;
}

double ik_spec_flops(const ik_case_spec *spec) {
    ik_case c;
    draw_operands(&c, spec);
    return c.flops;
}

void ik_case_make(ik_case *c, const ik_case_spec *spec) {
    ik_rng rng = draw_operands(c, spec);
    int32_t inputs = 0;
    for (int32_t k = 0; k < c->count; k++) {
        ik_operand *operand = &c->operands[k];
        if (operand->role == IK_OUTPUT)
            continue;
        if (spec->irregular && operand->role == IK_INPUT && ik_rng_one_in(&rng, 6))
            operand->constant_axes = ik_rng_next(&rng);
        ik_fill_operand(operand, spec, inputs++, &rng);
    }
    if (spec->op.generator->adjust)
        spec->op.generator->adjust(c, &rng);
    for (int32_t k = 0; k < c->count; k++)
        ik_repeat_along_constant_axes(&c->operands[k]);
}

void ik_case_free(ik_case *c) {
    for (int32_t k = 0; k < c->count; k++)
        free(c->operands[k].values);
}

ik_operand *ik_case_add(ik_case *c, ik_role role, ik_dtype dtype, const ik_shape *shape) {
    const ik_op_info *info = c->spec.op.info;
    const bool has_domain = info->low != info->high;
    ik_operand *operand = &c->operands[c->count++];
    *operand = (ik_operand){.role = role,
                            .dtype = dtype,
                            .shape = *shape,
                            .low = has_domain ? info->low : -4,
                            .high = has_domain ? info->high : 4};
    return operand;
}

void ik_case_add_integer(ik_case *c, int64_t value) { c->integers[c->integer_count++] = value; }

ik_operand *ik_case_add_optional(ik_case *c, int32_t which, ik_role role, ik_dtype dtype,
                                 const ik_shape *shape) {
    c->places[which] = c->count + 1;
    return ik_case_add(c, role, dtype, shape);
}

const ik_tensor *ik_case_optional(const ik_case *c, const ik_tensor *tensors, int32_t which) {
    return c->places[which] ? &tensors[c->places[which] - 1] : NULL;
}

ik_shape ik_draw_shape(ik_rng *rng, int64_t size, int32_t least_ndim, bool may_be_empty) {
    const int32_t most_ndim = (int32_t)ik_max(least_ndim, ik_rng_one_in(rng, 8) ? 24 : 4);
    ik_shape shape = {.ndim = (int32_t)ik_rng_between(rng, least_ndim, most_ndim)};
    int32_t order[IK_MAX_NDIM];
    ik_rng_permutation(rng, order, shape.ndim);
    int64_t left = ik_max(size, 1);
    for (int32_t i = 0; i < shape.ndim; i++) {
        const int64_t most = shape.ndim > 6 ? 2 : ik_rng_one_in(rng, 2) ? 4 : 70;
        const int64_t extent =
            i == shape.ndim - 1 ? left : ik_rng_between(rng, 1, ik_min(most, left));
        shape.extents[order[i]] = extent;
        left /= extent;
    }
    if (may_be_empty && shape.ndim > 0 && ik_rng_one_in(rng, 24))
        shape.extents[order[0]] = 0;
    return shape;
}

int64_t ik_draw_share(ik_rng *rng, int64_t *left, int64_t most) {
    const int64_t share = ik_rng_between(rng, 1, ik_max(ik_min(most, *left), 1));
    *left /= share;
    return share;
}

ik_shape ik_draw_broadcast(ik_rng *rng, const ik_shape *full) {
    if (ik_rng_one_in(rng, 2))
        return *full;
    const int32_t dropped = ik_rng_one_in(rng, 2) ? 0 : (int32_t)ik_rng_between(rng, 0, full->ndim);
    ik_shape shape = {.ndim = full->ndim - dropped};
    for (int32_t i = 0; i < shape.ndim; i++)
        shape.extents[i] = ik_rng_one_in(rng, 3) ? 1 : full->extents[dropped + i];
    return shape;
}

ik_dtype ik_draw_dtype(const ik_case *c, ik_rng *rng, ik_dtype_set choices) {
    const int64_t last = c->spec.last_dtype ? c->spec.last_dtype : IK_DTYPE_SLOTS - 1;
    for (;;) {
        const ik_dtype dtype = (ik_dtype)ik_rng_between(rng, IK_BOOL, last);
        if (ik_dtype_in(dtype, choices))
            return dtype;
    }
}

ik_dtype ik_draw_position_dtype(const ik_case *c, ik_rng *rng) {
    const ik_dtype_set choices = IK_SET(IK_U32) | IK_SET(IK_I32) | IK_SET(IK_I64);
    return c->spec.irregular ? ik_draw_dtype(c, rng, choices) : IK_I64;
}

ik_shape ik_with_axis(ik_shape shape, int64_t extent) {
    shape.extents[shape.ndim++] = extent;
    return shape;
}

ik_shape ik_with_matrix(ik_shape batch, int64_t rows, int64_t columns) {
    return ik_with_axis(ik_with_axis(batch, rows), columns);
}

int64_t ik_shape_count(const ik_shape *shape) {
    int64_t count = 1;
    for (int32_t axis = 0; axis < shape->ndim; axis++)
        count *= shape->extents[axis];
    return count;
}

int64_t ik_operand_bytes(const ik_operand *operand) {
    return ik_shape_count(&operand->shape) * ik_size_of(operand->dtype);
}

void *ik_must_allocate(int64_t bytes) {
    void *memory = malloc(ik_max(bytes, 1));
    if (!memory) {
        perror("cannot allocate a test case");
        abort();
    }
    return memory;
}
