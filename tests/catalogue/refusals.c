/* Every op refuses bad arguments, and survives a failing allocator, without writing anything. */
#include "cases/fuzz.h"
#include "cases/spoil.h"
#include "support/harness.h"
#include <stdlib.h>
#include <string.h>

START_TEST(spoiled_calls) {
    ik_rng rng = {1};
    const ik_context *ctx = context_for(IK_NO_LEVEL, 1);
    FOR_EACH_OP(op) {
        for (int64_t i = 0; i < repeats(4); i++) {
            ik_case c;
            ik_case_make(&c, &(ik_case_spec){.op = op,
                                             .irregular = i > 0,
                                             .size = 60,
                                             .distribution = IK_VALUES_TYPICAL,
                                             .seed = ik_rng_next(&rng)});
            ik_report report;
            for (int32_t j = 0; j < 16; j++)
                EXPECT(ik_spoiled_call_is_clean(&fixture, ctx, &c, &rng, &report), "%s",
                       report.text);
            ik_case_free(&c);
        }
    }
}
END_TEST

typedef struct faulty_allocator {
    int64_t requests, failing_request, bytes_held;
} faulty_allocator;

static void *allocate(void *user_data, size_t size, size_t alignment) {
    faulty_allocator *allocator = user_data;
    if (++allocator->requests == allocator->failing_request)
        return NULL;
    allocator->bytes_held += (int64_t)size;
    /* Not zeroed, so that reading scratch before writing it changes a result. */
    return memset(aligned_alloc(alignment, size), 0x7b, size);
}

static void release(void *user_data, void *memory, size_t size) {
    ((faulty_allocator *)user_data)->bytes_held -= (int64_t)size;
    free(memory);
}

/* Fails the first request, then the second, and so on until the call makes no more. */
static void fail_each_request(const ik_case *c, ik_engine engine, int32_t threads,
                              ik_placement placement) {
    faulty_allocator allocator;
    ik_context *ctx = ik_eager_context(IK_NO_LEVEL,
                                       (ik_context_options){.engine = engine,
                                                            .threads = threads,
                                                            .allocate = allocate,
                                                            .release = release,
                                                            .allocator_data = &allocator},
                                       NULL);
    const char *name = c->spec.op.info->name;
    ik_outputs reference = ik_reference_outputs(&fixture, c);
    for (int64_t n = 1, refused = true; refused; n++) {
        allocator = (faulty_allocator){.failing_request = n};
        ik_outputs outputs = ik_fixture_run(&fixture, ctx, c, placement, c->spec.seed);
        refused = allocator.requests >= n;
        EXPECT(allocator.bytes_held == 0, "%s leaks when request %ld fails", name, n);
        EXPECT(!outputs.strayed, "%s writes although request %ld fails", name, n);
        EXPECT(!refused || outputs.status == IK_OUT_OF_MEMORY, "%s ignores a failure", name);
        if (refused || engine == IK_ENGINE_ONEDNN)
            ik_outputs_free(&outputs);
        else
            expect_same_outputs(c, &reference, &outputs, "with dirty scratch");
    }
    ik_outputs_free(&reference);
    ik_context_destroy(ctx);
}

START_TEST(failing_allocator) {
    ik_rng rng = {2};
    FOR_EACH_OP(op) {
        for (int64_t i = 0; i < repeats(6); i++) {
            ik_case_spec spec = ik_draw_spec(&rng, op);
            const bool is_large = i == 5; /* so that workspaces outgrow the stack */
            spec.size = is_large ? 30000 : spec.size;
            ik_case c;
            ik_case_make(&c, &spec);
            const ik_placement placement = (ik_placement)(IK_SCATTERED + i % 3);
            fail_each_request(&c, IK_ENGINE_REPRODUCIBLE, is_large ? 3 : 1, placement);
            if (IK_WITH_ONEDNN && op.dtype == IK_F32)
                fail_each_request(&c, IK_ENGINE_ONEDNN, 1, placement);
            ik_case_free(&c);
        }
    }
}
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_test(tests, spoiled_calls);
    tcase_add_test(tests, failing_allocator);
}
