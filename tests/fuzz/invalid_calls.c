/* libFuzzer target: a bad call must return an error, and leave its output untouched. */
#include "cases/spoil.h"
#include "input.h"

enum { CALLS_PER_CASE = 4 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static ik_fixture fixture;
    ik_case c;
    ik_rng rng;
    if (!read_case(&c, &rng, data, size))
        return 0;
    ik_context *ctx = ik_eager_context(
        IK_NO_LEVEL, (ik_context_options){.threads = 1, .engine = IK_ENGINE_REPRODUCIBLE}, NULL);
    ik_report report;
    for (int32_t i = 0; i < CALLS_PER_CASE; i++)
        require(ik_spoiled_call_is_clean(&fixture, ctx, &c, &rng, &report), &report);
    ik_context_destroy(ctx);
    ik_case_free(&c);
    return 0;
}
