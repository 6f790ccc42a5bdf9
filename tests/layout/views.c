/* Each view form must describe what its copying form writes. */
#include "support/harness.h"
#include <string.h>

static ik_status make_view(ik_strided_view *view, const ik_case *c, const ik_tensor *x) {
    const char *name = c->spec.op.info->name;
    const ik_shape *shape = &c->operands[0].shape;
    int32_t axes[IK_MAX_NDIM] = {0};
    for (int32_t i = 0; i < c->integer_count; i++)
        axes[i] = (int32_t)c->integers[i];
    if (strcmp(name, "copy") == 0)
        return ik_broadcast_view(view, x, shape->ndim, shape->extents);
    if (strcmp(name, "transpose") == 0)
        return ik_transpose_view(view, x, c->integer_count, axes);
    if (strcmp(name, "reshape") == 0)
        return ik_reshape_view(view, x, shape->ndim, shape->extents, (ik_order)axes[0]);
    if (strcmp(name, "broadcast_in_dim") == 0)
        return ik_broadcast_in_dim_view(view, x, shape->ndim, shape->extents, c->integer_count,
                                        axes);
    return ik_extract_diagonal_view(view, x, axes[0], axes[1]);
}

static void expect_elements(const ik_strided_view *view, const ik_shape *shape,
                            const char *expected) {
    const int64_t size = ik_size_of(view->dtype);
    EXPECT(view->ndim == shape->ndim &&
               memcmp(view->shape, shape->extents, shape->ndim * sizeof(int64_t)) == 0,
           "the view has the wrong shape");
    for (int64_t i = 0; i < ik_shape_count(shape); i++) {
        int64_t offset = 0;
        for (int64_t axis = view->ndim - 1, rest = i; axis >= 0; rest /= view->shape[axis--])
            offset += rest % view->shape[axis] * view->strides[axis];
        EXPECT(memcmp((const char *)view->data + offset * size, expected + i * size, size) == 0,
               "element %ld of the view differs", (long)i);
    }
}

START_TEST(views_match_copies) {
    static const char *const names[] = {"copy", "transpose", "reshape", "broadcast_in_dim",
                                        "extract_diagonal"};
    for (int64_t seed = 0; seed < repeats(2000); seed++) {
        const ik_typed_op op = ik_op_named(names[seed % IK_COUNT(names)], IK_U16);
        ik_case c;
        ik_case_make(&c, &(ik_case_spec){.op = op,
                                         .irregular = true,
                                         .size = 1 + seed % 301,
                                         .distribution = IK_VALUES_WILD,
                                         .seed = seed});
        ik_outputs copy = ik_reference_outputs(&fixture, &c);
        ik_fixture_place(&fixture, &c, seed % 2 ? IK_SCATTERED : IK_BEFORE_GUARD, seed);
        ik_strided_view view;
        const ik_status status = make_view(&view, &c, &fixture.tensors[1]);
        const bool may_lack_view =
            strcmp(op.info->name, "reshape") == 0 && (seed % 2 || c.integers[0] == IK_COLUMN_MAJOR);
        if (status != IK_UNSUPPORTED || !may_lack_view) {
            EXPECT_OK(status);
            expect_elements(&view, &c.operands[0].shape, copy.values[0]);
        }
        ik_outputs_free(&copy);
        ik_case_free(&c);
    }
}
END_TEST

START_TEST(slices_follow_python) {
    static const struct {
        ik_slice slice;
        int64_t count;
        uint8_t elements[5];
    } cases[] = {
        {{0, INT64_MAX, 1}, 5, {0, 1, 2, 3, 4}},
        {{-1, INT64_MIN, -1}, 5, {4, 3, 2, 1, 0}},
        {{-4, -1, 2}, 2, {1, 3}},
        {{9, 0, -3}, 2, {4, 1}},
        {{INT64_MIN, INT64_MAX, INT64_MAX}, 1, {0}},
        {{INT64_MAX, INT64_MIN, INT64_MIN}, 1, {4}},
        {{3, 1, 1}, 0},
        {{-9, 3, -1}, 0},
    };
    const uint8_t x[] = {0, 1, 2, 3, 4};
    for (int32_t i = 0; i < IK_COUNT(cases); i++) {
        ik_strided_view view;
        EXPECT_OK(ik_slice_view(&view, IK_DENSE(x, IK_U8, 5), 1, &cases[i].slice));
        expect_elements(&view, &(ik_shape){1, {cases[i].count}}, (const char *)cases[i].elements);
    }
}
END_TEST

START_TEST(a_view_may_replace_its_input) {
    const uint8_t x[] = {0, 1, 2, 3, 4, 5};
    ik_strided_view view;
    ik_tensor tensor;
    EXPECT_OK(ik_reshape_view(&view, IK_DENSE(x, IK_U8, 6), 2, (int64_t[]){2, 3}, IK_ROW_MAJOR));
    EXPECT_OK(ik_transpose_view(&view, IK_VIEW(view), 2, (int32_t[]){1, 0}));
    ik_view_tensor(&tensor, &view);
    EXPECT_ERROR(ik_reshape_view(&view, &tensor, 1, (int64_t[]){6}, IK_ROW_MAJOR), IK_UNSUPPORTED,
                 "no row-major view as [6]");
    expect_elements(&view, &(ik_shape){2, {3, 2}}, (const char[]){0, 3, 1, 4, 2, 5});
    EXPECT_OK(ik_reshape_view(&view, &tensor, 1, (int64_t[]){6}, IK_COLUMN_MAJOR));
    expect_elements(&view, &(ik_shape){1, {6}}, (const char *)x);
}
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_test(tests, views_match_copies);
    tcase_add_test(tests, slices_follow_python);
    tcase_add_test(tests, a_view_may_replace_its_input);
}
