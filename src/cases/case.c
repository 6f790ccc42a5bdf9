#include "cases/case.h"

#include "cases/values.h"
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each list ends with an empty form. */
extern const ik_form ik_elementwise_forms[], ik_cast_forms[], ik_layout_forms[],
    ik_indexing_forms[], ik_reduce_forms[], ik_normalize_forms[], ik_sort_forms[],
    ik_matmul_forms[], ik_conv_forms[], ik_pool_forms[], ik_random_forms[], ik_quantize_forms[];

static const struct {
    const ik_family *family;
    const ik_form *forms;
} families[] = {
    {&ik_elementwise_family, ik_elementwise_forms},
    {&ik_cast_family, ik_cast_forms},
    {&ik_layout_family, ik_layout_forms},
    {&ik_indexing_family, ik_indexing_forms},
    {&ik_reduce_family, ik_reduce_forms},
    {&ik_normalize_family, ik_normalize_forms},
    {&ik_sort_family, ik_sort_forms},
    {&ik_matmul_family, ik_matmul_forms},
    {&ik_conv_family, ik_conv_forms},
    {&ik_pool_family, ik_pool_forms},
    {&ik_random_family, ik_random_forms},
    {&ik_quantize_family, ik_quantize_forms},
};

static const ik_form *find_form(const ik_form *forms, const char *function) {
    for (; forms->function; forms++)
        if (strcmp(forms->function, function) == 0)
            return forms;
    fprintf(stderr, "the catalogue names %s, which has no form in src/cases\n", function);
    abort();
}

bool ik_next_cell(ik_cell *cell) {
    int32_t f = 0, op = cell->op, dtype = (int32_t)cell->dtype + 1;
    while (cell->family && families[f].family != cell->family)
        f++;
    for (; f < IK_COUNT(families); f++, op = 0) {
        const ik_family *family = families[f].family;
        for (; op < family->slots; op++, dtype = IK_BOOL) {
            const ik_op_info *info = &family->ops[op];
            for (; dtype < IK_DTYPE_SLOTS; dtype++) {
                if (!ik_dtype_in(dtype, info->dtypes))
                    continue;
                *cell = (ik_cell){family, info, find_form(families[f].forms, info->function), op,
                                  dtype};
                return true;
            }
        }
    }
    return false;
}

bool ik_cell_matches(const ik_cell *cell, const char *pattern) {
    return fnmatch(pattern, cell->info->name, FNM_CASEFOLD) == 0 ||
           fnmatch(pattern, cell->family->name, FNM_CASEFOLD) == 0;
}

ik_cell ik_find_cell(const char *name, ik_dtype dtype) {
    for (ik_cell cell = {0}; ik_next_cell(&cell);)
        if (cell.dtype == dtype && strcmp(cell.info->name, name) == 0)
            return cell;
    return (ik_cell){0};
}

/* Returns the generator, for the values to go on from. */
static ik_rng draw_operands(ik_case *c, const ik_recipe *recipe) {
    *c = (ik_case){.recipe = *recipe};
    ik_rng rng = {recipe->seed * 0x100000001b3 + (uint64_t)recipe->size};
    recipe->cell.form->draw(c, &rng);
    return rng;
}

double ik_recipe_flops(const ik_recipe *recipe) {
    ik_case c;
    draw_operands(&c, recipe);
    return c.flops;
}

void ik_case_make(ik_case *c, const ik_recipe *recipe) {
    ik_rng rng = draw_operands(c, recipe);
    int32_t inputs = 0;
    for (int32_t k = 0; k < c->count; k++) {
        ik_operand *operand = &c->operands[k];
        if (operand->role == IK_OUTPUT)
            continue;
        if (recipe->irregular && operand->role == IK_INPUT && ik_rng_one_in(&rng, 6))
            operand->constant_axes = ik_rng_next(&rng);
        operand->values = ik_must_allocate(ik_operand_bytes(operand));
        ik_fill_operand(operand, recipe, inputs++, &rng);
    }
    if (recipe->cell.form->adjust)
        recipe->cell.form->adjust(c, &rng);
    for (int32_t k = 0; k < c->count; k++)
        ik_repeat_along_constant_axes(&c->operands[k]);
}

void ik_case_free(ik_case *c) {
    for (int32_t k = 0; k < c->count; k++)
        free(c->operands[k].values);
}

ik_operand *ik_case_add(ik_case *c, ik_role role, ik_dtype dtype, const ik_shape *shape) {
    const ik_op_info *info = c->recipe.cell.info;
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

ik_shape ik_draw_broadcast(ik_rng *rng, const ik_shape *full) {
    if (ik_rng_one_in(rng, 2))
        return *full;
    const int32_t dropped = ik_rng_one_in(rng, 2) ? 0 : (int32_t)ik_rng_between(rng, 0, full->ndim);
    ik_shape shape = {.ndim = full->ndim - dropped};
    for (int32_t i = 0; i < shape.ndim; i++)
        shape.extents[i] = ik_rng_one_in(rng, 3) ? 1 : full->extents[dropped + i];
    return shape;
}

ik_dtype ik_draw_dtype(ik_rng *rng, ik_dtype_set choices) {
    for (;;) {
        const ik_dtype dtype = (ik_dtype)ik_rng_between(rng, IK_BOOL, IK_C128);
        if (ik_dtype_in(dtype, choices))
            return dtype;
    }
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
