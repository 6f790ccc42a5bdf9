/* No op is half added: the header, the kernel tables and the manual agree with the catalogue. */
#include "core/catalogue.h"
#include "core/kernels/table.h"
#include "support/harness.h"
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#define HEADER "include/isokern/elementwise.h"
#define MANUAL "docs/ops/elementwise.md"

enum { LINE_BYTES = 256, NAME_BYTES = 32 };

static const ik_family *const family = &ik_elementwise_family;

static FILE *open_source(const char *path) {
    FILE *file = fopen(path, "r");
    EXPECT(file, "cannot open %s", path);
    return file;
}

/* 0 if there is none. */
static int32_t op_named(const char *name) {
    for (int32_t op = 0; op < family->slots; op++)
        if (family->ops[op].name && strcasecmp(family->ops[op].name, name) == 0)
            return op;
    return 0;
}

/* The N of "N ULP", or -1. */
static double bound_in(const char *line) {
    const char *start = strstr(line, " ULP");
    if (!start)
        return -1;
    while (start > line && start[-1] != ' ')
        start--;
    return strtod(start, NULL);
}

/* The bindings' records spell a constant from its name in the catalogue. */
START_TEST(each_constant_is_in_the_catalogue) {
    FILE *header = open_source(TESTS_FOLDER "/../" HEADER);
    bool declared[IK_ELEMENTWISE_OP_SLOTS] = {false};
    char line[LINE_BYTES], name[NAME_BYTES], number[NAME_BYTES];
    while (fgets(line, sizeof line, header)) {
        if (sscanf(line, " IK_%31[A-Z0-9_] = %31[0-9]", name, number) != 2)
            continue;
        const int32_t op = op_named(name);
        EXPECT(op == strtol(number, NULL, 10), "IK_%s has no line of that name in the catalogue",
               name);
        EXPECT(bound_in(line) < 0 || bound_in(line) == family->ops[op].ulps,
               HEADER " gives IK_%s %g ULP, and the catalogue %g", name, bound_in(line),
               family->ops[op].ulps);
        declared[op] = true;
    }
    fclose(header);
    for (int32_t op = 0; op < family->slots; op++)
        EXPECT(declared[op] || family->ops[op].kind == IK_OWN_FUNCTION,
               "%s has no numbered constant in " HEADER, family->ops[op].name);
}
END_TEST

static void expect_kernels(const ik_context *ctx, int32_t op, ik_dtype dtype) {
    const ik_op_info *info = &family->ops[op];
    const int32_t slot = info->mirror ? info->mirror : op;
    ik_run_kernel *scalar = ctx->reference_kernels->elementwise.map[slot][dtype];
    EXPECT(scalar, "%s has no scalar kernel for %s", info->name, ik_dtype_name(dtype));
    if (ctx->options.isa != IK_ISA_SCALAR && !ik_dtype_in(dtype, info->scalar_only))
        EXPECT(ctx->kernels->elementwise.map[slot][dtype] != scalar, "%s has no %s kernel for %s",
               info->name, ctx->level_name, ik_dtype_name(dtype));
}

START_TEST(each_op_has_its_kernels) {
    FOR_EACH_LEVEL(level) {
        const ik_context *ctx = context_for(level, 1);
        for (int32_t op = 0; op < IK_COUNT(ctx->kernels->elementwise.map); op++)
            for (ik_dtype dtype = IK_BOOL; dtype <= IK_C128; dtype++)
                if (ik_dtype_in(dtype, family->ops[op].dtypes & ~family->ops[op].via_f32))
                    expect_kernels(ctx, op, dtype);
    }
}
END_TEST

START_TEST(the_manual_gives_each_bound) {
    FILE *manual = open_source(TESTS_FOLDER "/../" MANUAL);
    double bounds[IK_ELEMENTWISE_OP_SLOTS] = {0};
    char line[LINE_BYTES], name[NAME_BYTES], bound[NAME_BYTES];
    while (fgets(line, sizeof line, manual)) {
        if (sscanf(line, "| %31[a-z0-9_] | %31[0-9.]", name, bound) != 2)
            continue;
        EXPECT(op_named(name), MANUAL " has a row for %s, which is not in the catalogue", name);
        bounds[op_named(name)] = strtod(bound, NULL);
    }
    fclose(manual);
    for (int32_t op = 0; op < family->slots; op++)
        EXPECT(bounds[op] == family->ops[op].ulps, MANUAL " needs a row for %s with the bound %g",
               family->ops[op].name, family->ops[op].ulps);
}
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_test(tests, each_constant_is_in_the_catalogue);
    tcase_add_test(tests, each_op_has_its_kernels);
    tcase_add_test(tests, the_manual_gives_each_bound);
}
