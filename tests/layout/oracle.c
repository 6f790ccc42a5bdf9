/* The layout ops against their definitions, one element at a time. */
#include "support/harness.h"
#include <string.h>

typedef struct place {
    int64_t at[IK_MAX_NDIM];
} place;

static place unflatten(const ik_shape *shape, int64_t i, bool by_columns) {
    place p = {{0}};
    for (int32_t n = 0; n < shape->ndim; n++) {
        const int32_t axis = by_columns ? n : shape->ndim - 1 - n;
        p.at[axis] = i % shape->extents[axis];
        i /= shape->extents[axis];
    }
    return p;
}

/* An axis of extent 1 is broadcast. */
static int64_t flatten(const ik_shape *shape, const int64_t *at, bool by_columns) {
    int64_t i = 0;
    for (int32_t n = 0; n < shape->ndim; n++) {
        const int32_t axis = by_columns ? shape->ndim - 1 - n : n;
        i = i * shape->extents[axis] + (shape->extents[axis] > 1 ? at[axis] : 0);
    }
    return i;
}

static const void *element_of(const ik_operand *operand, const int64_t *at) {
    return (const char *)operand->values +
           flatten(&operand->shape, at, false) * ik_size_of(operand->dtype);
}

static int64_t axis_parameter(const ik_case *c, int32_t i, int32_t ndim) {
    return (c->integers[i] + ndim) % ndim;
}

/* Each definition finds the source of the output's element at `p`, or NULL for a zero. */
typedef const void *definition(const ik_case *c, place p);

static const void *broadcast(const ik_case *c, place p) {
    const ik_operand *x = &c->operands[1];
    return element_of(x, p.at + c->operands[0].shape.ndim - x->shape.ndim);
}

static const void *concatenate(const ik_case *c, place p) {
    const int64_t axis = axis_parameter(c, 0, c->operands[0].shape.ndim);
    const ik_operand *part = &c->operands[1];
    while (p.at[axis] >= part->shape.extents[axis])
        p.at[axis] -= part++->shape.extents[axis];
    return element_of(part, p.at);
}

static const void *slice_update(const ik_case *c, place p) {
    place within = p;
    for (int64_t axis = 0; axis < c->integer_count / 3; axis++) {
        const int64_t *slice = &c->integers[3 * axis], n = c->operands[0].shape.extents[axis];
        const int64_t start = slice[0] + (slice[0] < 0 ? n : 0), step = slice[2];
        const int64_t stop = slice[1] + (slice[1] < 0 ? n : 0), i = p.at[axis];
        const int64_t distance = i - (step > 0 ? ik_max(start, 0) : ik_min(start, n - 1));
        if ((step > 0 ? i < start || i >= stop : i > start || i <= stop) || distance % step != 0)
            return element_of(&c->operands[0], p.at);
        within.at[axis] = distance / step;
    }
    return broadcast(c, within);
}

static const void *transpose(const ik_case *c, place p) {
    place q;
    for (int32_t i = 0; i < c->integer_count; i++)
        q.at[axis_parameter(c, i, c->integer_count)] = p.at[i];
    return element_of(&c->operands[1], q.at);
}

static const void *reshape(const ik_case *c, place p) {
    const bool by_columns = c->integers[0] == IK_COLUMN_MAJOR;
    const int64_t i = flatten(&c->operands[0].shape, p.at, by_columns);
    return element_of(&c->operands[1], unflatten(&c->operands[1].shape, i, by_columns).at);
}

static const void *broadcast_in_dim(const ik_case *c, place p) {
    place q;
    for (int32_t i = 0; i < c->integer_count; i++)
        q.at[i] = p.at[axis_parameter(c, i, c->operands[0].shape.ndim)];
    return element_of(&c->operands[1], q.at);
}

static const void *extract_diagonal(const ik_case *c, place p) {
    const int32_t ndim = c->operands[1].shape.ndim;
    const int64_t a = axis_parameter(c, 0, ndim), b = axis_parameter(c, 1, ndim);
    place q;
    for (int32_t i = 0, next = 0; i < ndim; i++)
        q.at[i] = p.at[i == ik_max(a, b) ? ik_min(a, b) : next++];
    return element_of(&c->operands[1], q.at);
}

static const void *embed_diagonal(const ik_case *c, place p) {
    const int32_t ndim = c->operands[1].shape.ndim;
    const int64_t axis = axis_parameter(c, 0, ndim), new_axis = axis_parameter(c, 1, ndim + 1);
    place q = p;
    memcpy(q.at + new_axis, p.at + new_axis + 1, (ndim - new_axis) * sizeof(int64_t));
    return q.at[axis] == p.at[new_axis] ? element_of(&c->operands[1], q.at) : NULL;
}

static int64_t column_minus_row(const ik_case *c, const place *p) {
    const int32_t ndim = c->operands[1].shape.ndim;
    return p->at[axis_parameter(c, 1, ndim)] - p->at[axis_parameter(c, 0, ndim)];
}

static const void *tril(const ik_case *c, place p) {
    return column_minus_row(c, &p) <= c->integers[2] ? element_of(&c->operands[1], p.at) : NULL;
}

static const void *triu(const ik_case *c, place p) {
    return column_minus_row(c, &p) >= c->integers[2] ? element_of(&c->operands[1], p.at) : NULL;
}

/* Also frees the case. */
static void expect_definition(ik_case *c, definition *source_of, uint64_t seed) {
    const ik_operand *out = &c->operands[0];
    const int64_t size = ik_size_of(out->dtype);
    char *result = ik_must_allocate(ik_operand_bytes(out));
    for (int64_t i = 0; i < ik_shape_count(&out->shape); i++) {
        const void *source = source_of(c, unflatten(&out->shape, i, false));
        memcpy(result + i * size, source ? source : &(ik_c128){0}, size);
    }
    ik_outputs expected = {.values = {result}};
    expect_on_every_level(c, &expected, seed);
    ik_outputs_free(&expected);
    ik_case_free(c);
}

static const struct {
    const char *name;
    definition *source_of;
} ops[] = {
    {"copy", broadcast},
    {"fill", broadcast},
    {"copy2d", broadcast},
    {"concatenate", concatenate},
    {"slice_update", slice_update},
    {"transpose", transpose},
    {"reshape", reshape},
    {"broadcast_in_dim", broadcast_in_dim},
    {"extract_diagonal", extract_diagonal},
    {"embed_diagonal", embed_diagonal},
    {"tril", tril},
    {"triu", triu},
};

START_TEST(random_shapes_and_layouts) {
    ck_assert_int_eq(IK_COUNT(ops), ik_layout_family.slots);
    ik_rng rng = {1};
    for (int32_t k = 0; k < IK_COUNT(ops); k++) {
        for (int64_t i = 0; i < repeats(300); i++) {
            const ik_dtype dtype = (ik_dtype)ik_rng_between(&rng, IK_BOOL, IK_DTYPE_SLOTS - 1);
            const ik_typed_op op = ik_op_named(ops[k].name, dtype);
            const int64_t size = ik_rng_between(&rng, 1, i % 10 ? 400 : 30000);
            ik_case c;
            ik_case_make(&c, &(ik_case_spec){.op = op,
                                             .irregular = true,
                                             .size = size,
                                             .distribution = IK_VALUES_WILD,
                                             .seed = ik_rng_next(&rng)});
            expect_definition(&c, ops[k].source_of, ik_rng_next(&rng));
        }
    }
}
END_TEST

static void check_transpose(ik_dtype dtype, const ik_shape *shape, const int32_t *axes,
                            ik_rng *rng) {
    ik_case c = {.spec = {.op = ik_op_named("transpose", dtype), .distribution = IK_VALUES_WILD}};
    ik_shape permuted = *shape;
    for (int32_t i = 0; i < shape->ndim; i++) {
        permuted.extents[i] = shape->extents[axes[i]];
        ik_case_add_integer(&c, axes[i]);
    }
    ik_case_add(&c, IK_OUTPUT, dtype, &permuted);
    ik_operand *x = ik_case_add(&c, IK_INPUT, dtype, shape);
    ik_fill_operand(x, &c.spec, 0, rng);
    expect_definition(&c, transpose, ik_rng_next(rng));
}

/* Several boxes, with partial ones at the edges, on each route of the strided copy. */
START_TEST(large_transposes) {
    static const ik_dtype dtypes[] = {IK_F32, IK_U8, IK_C64, IK_F16, IK_C128};
    ik_rng rng = {2};
    for (int64_t i = 0; i < repeats(60); i++) {
        const ik_dtype dtype = dtypes[i % IK_COUNT(dtypes)];
        ik_shape shape = {.ndim = i % 4 == 0 ? 16 : i % 4 == 1 ? 3 : 2};
        int32_t axes[IK_MAX_NDIM];
        ik_rng_permutation(&rng, axes, shape.ndim);
        for (int32_t k = 0; k < shape.ndim; k++) {
            shape.extents[k] = shape.ndim == 16  ? 2
                               : shape.ndim == 3 ? ik_rng_between(&rng, 2, 90)
                               : i % 4 == 2      ? ik_rng_between(&rng, 130, 540)
                                                 : 64 * ik_rng_between(&rng, 1, 8);
            if (shape.ndim == 2 || i % 8 < 2)
                axes[k] = shape.ndim - 1 - k;
        }
        check_transpose(dtype, &shape, axes, &rng);
    }
}
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_test(tests, random_shapes_and_layouts);
    tcase_add_test(tests, large_transposes);
}
