/* oneDNN's primitives are cached, but a stream of new shapes must not grow the process for ever. */
#include "support/harness.h"
#include <stdio.h>
#include <sys/resource.h>

enum { CHANNELS = 16, WIDTHS = 3000, CACHES_FULL = 1500 };

static long peak_kilobytes(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

START_TEST(memory_levels_off) {
    static float x[CHANNELS * (WIDTHS + 2)], weight[CHANNELS * CHANNELS * 3],
        out[CHANNELS * WIDTHS];
    ik_context *ctx = ik_eager_context(
        IK_NO_LEVEL, (ik_context_options){.engine = IK_ENGINE_ONEDNN, .threads = 1}, NULL);
    const long at_start = peak_kilobytes();
    long when_full = 0;
    for (int64_t i = 0; i < WIDTHS; i++) {
        const int64_t width = 1 + i * 1237 % WIDTHS; /* each once, in a scattered order */
        EXPECT_OK(ik_conv1d(ctx, IK_DENSE(out, IK_F32, 1, CHANNELS, width),
                            IK_DENSE(x, IK_F32, 1, CHANNELS, width + 2),
                            IK_DENSE(weight, IK_F32, CHANNELS, CHANNELS, 3), NULL, NULL));
        if (i == CACHES_FULL)
            when_full = peak_kilobytes();
    }
    printf("Grew by %ld kB, then by %ld kB.\n", when_full - at_start, peak_kilobytes() - when_full);
    ck_assert_int_lt(peak_kilobytes() - when_full, 16 << 10);
    ck_assert_int_lt(peak_kilobytes() - at_start, 256 << 10);
    ik_context_destroy(ctx);
}
END_TEST

void ADD_TESTS(TCase *tests) {
    if (IK_WITH_ONEDNN && ik_level_runs(IK_LEVEL_AVX2))
        tcase_add_test(tests, memory_levels_off);
}
