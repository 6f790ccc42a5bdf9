/* The indexing ops against one loop over every item, in row-major order. */
#include "support/harness.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SKIP = -1 };

static int64_t position_of(const ik_case *c, int64_t i, int64_t extent) {
    const ik_operand *index = &c->operands[2];
    const int64_t size = ik_size_of(index->dtype);
    const uint8_t *bytes = (const uint8_t *)index->values + i * size;
    bool largest = bytes[size - 1] == (ik_dtype_in(index->dtype, IK_SIGNED) ? 0x7f : 0xff);
    for (int64_t k = 0; k < size - 1; k++)
        largest &= bytes[k] == 0xff;
    if (largest && c->flags & IK_INDEX_SKIP_SENTINEL)
        return SKIP;
    double value = ik_get_real(index->values, index->dtype, i);
    if (value < 0 && c->flags & IK_INDEX_WRAP_NEGATIVES)
        value += (double)extent;
    return (int64_t)fmin(fmax(value, 0), (double)extent - 1);
}

/* A sum of two floats that is rounded to f64 first still rounds correctly to a narrower type. */
static void add_to(char *slot, const char *item, ik_dtype dtype) {
    const ik_dtype part = ik_part_dtype(dtype);
    const int64_t size = ik_size_of(dtype);
    if (ik_dtype_in(part, IK_FLOATS)) {
        for (int64_t k = 0; k < size / ik_size_of(part); k++) {
            const double sum = ik_get_real(slot, part, k) + ik_get_real(item, part, k);
            ik_set_real(slot, part, k, isnan(sum) ? NAN : sum);
        }
        return;
    }
    uint64_t a = 0, b = 0;
    memcpy(&a, slot, size);
    memcpy(&b, item, size);
    memcpy(slot, &(uint64_t){dtype == IK_BOOL ? a || b : a + b}, size);
}

/* The row-major number of a place, in a shape that broadcasts to one of rank `ndim`. */
static int64_t flatten(const ik_shape *shape, const int64_t *place, int32_t ndim) {
    int64_t i = 0;
    for (int32_t k = 0; k < shape->ndim; k++)
        i = i * shape->extents[k] + (shape->extents[k] > 1 ? place[ndim - shape->ndim + k] : 0);
    return i;
}

static ik_outputs oracle(const ik_case *c) {
    const ik_operand *out = &c->operands[0], *input = &c->operands[1], *index = &c->operands[2];
    const char *name = c->spec.op.info->name;
    const bool reads = out->role == IK_OUTPUT, per_slice = strstr(name, "index_") != NULL;
    const ik_shape *table = reads ? &input->shape : &out->shape;
    const int32_t ndim = table->ndim;
    const int64_t axis = (c->integers[0] + ndim) % ndim, size = ik_size_of(out->dtype);
    ik_shape items = per_slice ? *table : index->shape;
    items.extents[axis] = index->shape.extents[per_slice ? 0 : axis];

    char *result = ik_must_allocate(ik_operand_bytes(out));
    memset(result, 0, ik_operand_bytes(out));
    if (!reads)
        memcpy(result, out->values, ik_operand_bytes(out));
    /* A slot of a narrow float keeps its sum here, and holds only the rounding of that. */
    const bool narrow = ik_dtype_in(out->dtype, IK_NARROW_FLOATS) && strstr(name, "_add");
    float *sums = ik_must_allocate(ik_shape_count(table) * (int64_t)sizeof *sums);
    for (int64_t slot = 0; narrow && slot < ik_shape_count(table); slot++)
        sums[slot] = (float)ik_get_real(result, out->dtype, slot);
    for (int64_t i = 0; i < ik_shape_count(&items); i++) {
        int64_t place[IK_MAX_NDIM] = {0};
        for (int64_t k = ndim - 1, rest = i; k >= 0; rest /= items.extents[k--])
            place[k] = rest % items.extents[k];
        const int64_t item = reads ? i : flatten(&input->shape, place, ndim);
        place[axis] = position_of(c, per_slice ? place[axis] : i, table->extents[axis]);
        if (place[axis] == SKIP)
            continue;
        const int64_t slot = flatten(table, place, ndim);
        char *to = result + (reads ? item : slot) * size;
        const char *from = (const char *)input->values + (reads ? slot : item) * size;
        if (narrow) {
            sums[slot] += (float)ik_get_real(from, out->dtype, 0);
            ik_set_real(to, out->dtype, 0, isnan(sums[slot]) ? NAN : sums[slot]);
        } else if (strstr(name, "_add")) {
            add_to(to, from, out->dtype);
        } else {
            memcpy(to, from, size);
        }
    }
    free(sums);
    return (ik_outputs){.values = {result}};
}

/* Also frees the case. */
static void expect_oracle(ik_case *c, uint64_t seed) {
    ik_outputs expected = oracle(c);
    expect_on_every_level(c, &expected, seed);
    ik_outputs_free(&expected);
    ik_case_free(c);
}

START_TEST(random_shapes_flags_and_layouts) {
    ik_rng rng = {1};
    FOR_EACH_OP(op) {
        for (int64_t i = 0; op.family == &ik_indexing_family && i < repeats(40); i++) {
            const int64_t size = ik_rng_between(&rng, 1, i % 8 ? 300 : 9000);
            ik_case c;
            ik_case_make(&c, &(ik_case_spec){.op = op,
                                             .irregular = true,
                                             .size = size,
                                             .distribution = (ik_distribution)(i % 3),
                                             .seed = ik_rng_next(&rng)});
            expect_oracle(&c, ik_rng_next(&rng));
        }
    }
}
END_TEST

/* Tables of 1 MB, which the kernels prefetch from, seen as rows of 1 to 2,048 elements. */
START_TEST(tables_beyond_the_cache) {
    static const char *const names[] = {"gather", "scatter", "scatter_add", "index_select",
                                        "index_add"};
    enum { TABLE = 1 << 18 };
    const ik_dtype dtype = _i ? IK_BF16 : IK_F32;
    ik_rng rng = {2};
    for (int32_t op = 0; op < IK_COUNT(names); op++) {
        for (int64_t width = 1; width <= 2048; width *= 12) {
            const ik_shape table = {2, {TABLE / width, width}};
            const ik_shape items = {2, {5000 / width + 60, width}};
            const bool reads = op % 3 == 0;
            ik_case c = {.spec = {.op = ik_op_named(names[op], dtype)}, .integer_count = 1};
            ik_case_add(&c, reads ? IK_OUTPUT : IK_UPDATED, dtype, reads ? &items : &table);
            ik_case_add(&c, IK_INPUT, dtype, reads ? &table : &items);
            ik_case_add(&c, IK_INPUT, width == 12 ? IK_I32 : IK_I64,
                        op < 3 ? &items : &(ik_shape){1, {items.extents[0]}})
                ->high = (double)table.extents[0] - 1;
            c.operands[2].low = 0;
            for (int32_t k = reads; k < c.count; k++)
                ik_fill_operand(&c.operands[k], &c.spec, k, &rng);
            expect_oracle(&c, ik_rng_next(&rng));
        }
    }
}
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_test(tests, random_shapes_flags_and_layouts);
    tcase_add_loop_test(tests, tables_beyond_the_cache, 0, 2);
}
