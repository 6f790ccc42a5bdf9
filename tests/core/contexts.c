/* Choosing an ISA, and making contexts. */
#include "platform/features.h"
#include "support/harness.h"
#include <stdlib.h>

#ifdef __x86_64__
#define FOREIGN_ISA IK_ISA_NEON
#else
#define FOREIGN_ISA IK_ISA_AVX2
#endif

static bool allows(ik_cpu_words words, ik_level level) {
    return ik_features_allow(ik_decode_features(words), level);
}

START_TEST(the_operating_system_must_save_the_registers) {
    const uint32_t all = UINT32_MAX;
    ck_assert(allows((ik_cpu_words){all, all, .xcr0 = 0xe7}, IK_LEVEL_AVX512));
    ck_assert(!allows((ik_cpu_words){all, all, .xcr0 = 0x07}, IK_LEVEL_AVX512));
    ck_assert(!allows((ik_cpu_words){all, all, .xcr0 = 0x67}, IK_LEVEL_AVX512));
    ck_assert(allows((ik_cpu_words){all, all, .xcr0 = 0x07}, IK_LEVEL_AVX2));
    ck_assert(!allows((ik_cpu_words){all, all, .xcr0 = 0x03}, IK_LEVEL_AVX2));
}
END_TEST

START_TEST(a_level_needs_its_features_and_its_parents) {
    const uint32_t all = UINT32_MAX, fma = 1 << 12, avx512bw = 1 << 30, asimd = 2, sdot = 1 << 20;
    ck_assert(allows((ik_cpu_words){all, ~avx512bw, .xcr0 = 0xe7}, IK_LEVEL_AVX2));
    ck_assert(!allows((ik_cpu_words){all, ~avx512bw, .xcr0 = 0xe7}, IK_LEVEL_AVX512));
    ck_assert(!allows((ik_cpu_words){~fma, all, .xcr0 = 0xe7}, IK_LEVEL_AVX2));
    ck_assert(!allows((ik_cpu_words){~fma, all, .xcr0 = 0xe7}, IK_LEVEL_AVX512));
    const uint32_t avx512_vnni = 1 << 11, avx_vnni = 1 << 4, bf16 = 1 << 5;
    ck_assert(allows((ik_cpu_words){all, all, avx512_vnni, bf16, 0xe7}, IK_LEVEL_AVX512_BF16));
    ck_assert(!allows((ik_cpu_words){all, all, all, ~bf16, 0xe7}, IK_LEVEL_AVX512_BF16));
    ck_assert(!allows((ik_cpu_words){all, all, ~avx512_vnni, all, 0xe7}, IK_LEVEL_AVX512_VNNI));
    ck_assert(allows((ik_cpu_words){all, all, 0, avx_vnni, 0x07}, IK_LEVEL_AVX2_VNNI));
    ck_assert(!allows((ik_cpu_words){all, all, all, ~avx_vnni, 0xe7}, IK_LEVEL_AVX2_VNNI));
    ck_assert(allows((ik_cpu_words){.hwcap = asimd | sdot}, IK_LEVEL_NEON_DOTPROD));
    ck_assert(!allows((ik_cpu_words){.hwcap = asimd}, IK_LEVEL_NEON_DOTPROD));
    ck_assert(allows((ik_cpu_words){0}, IK_LEVEL_SCALAR));
    ck_assert(ik_isa_supported(IK_ISA_SCALAR));
    for (ik_level level = IK_LEVEL_SCALAR; level < IK_LEVEL_SLOTS; level++)
        ck_assert_int_lt(ik_levels[level].parent, level);
}
END_TEST

static ik_status try_options(ik_context_options options, ik_context_options *resolved) {
    ik_context *ctx = NULL;
    options.size = sizeof options;
    *resolved = (ik_context_options){.size = sizeof options};
    const ik_status status = ik_context_create(&ctx, &options);
    ck_assert((status == IK_OK) == (ctx != NULL));
    if (ctx)
        EXPECT_OK(ik_context_get_options(ctx, resolved));
    ik_context_destroy(ctx);
    return status;
}

static void count_and_run(void *calls, int32_t count, ik_task_fn *task, void *task_data) {
    ++*(int32_t *)calls;
    for (int32_t i = 0; i < count; i++)
        task(task_data, i);
}

START_TEST(defaults_are_resolved) {
    ik_context_options got;
    EXPECT_OK(try_options((ik_context_options){0}, &got));
    ck_assert(got.isa != IK_ISA_AUTO && got.threads >= 1);
    ck_assert_int_eq(got.engine, IK_ENGINE_REPRODUCIBLE);
    EXPECT_OK(try_options((ik_context_options){.engine = IK_ENGINE_FASTEST}, &got));
    ck_assert_int_eq(got.engine, IK_WITH_ONEDNN ? IK_ENGINE_FASTEST : IK_ENGINE_REPRODUCIBLE);
    EXPECT_OK(
        try_options((ik_context_options){.isa = IK_ISA_SCALAR, .engine = IK_ENGINE_FASTEST}, &got));
    ck_assert(got.isa == IK_ISA_SCALAR && got.engine == IK_ENGINE_REPRODUCIBLE);
    EXPECT_OK(try_options((ik_context_options){.threads = 5, .parallel_for = count_and_run}, &got));
    ck_assert(got.threads == 5 && got.engine == IK_ENGINE_REPRODUCIBLE);
}
END_TEST

/* The options of a context made under one variable. */
static ik_context_options options_under(const char *variable, const char *value,
                                        ik_context_options options) {
    setenv(variable, value, 1);
    const ik_status status = try_options(options, &options);
    unsetenv(variable);
    EXPECT_OK(status);
    return options;
}

START_TEST(a_zero_option_takes_its_variable) {
    const ik_context_options one_thread = {.threads = 1}, scalar = {.isa = IK_ISA_SCALAR};
    ck_assert_int_eq(options_under("ISOKERN_ISA", "scalar", one_thread).isa, IK_ISA_SCALAR);
    ck_assert_int_eq(options_under("ISOKERN_THREADS", "7", scalar).threads, 7);
    ck_assert_int_eq(options_under("ISOKERN_REPRODUCIBLE", "0", one_thread).engine,
                     IK_WITH_ONEDNN ? IK_ENGINE_FASTEST : IK_ENGINE_REPRODUCIBLE);

    const ik_context_options all = {
        .isa = IK_ISA_SCALAR, .engine = IK_ENGINE_REPRODUCIBLE, .threads = 3};
    ck_assert_int_eq(options_under("ISOKERN_ISA", "nonsense", all).isa, IK_ISA_SCALAR);
    ck_assert_int_eq(options_under("ISOKERN_THREADS", "7", all).threads, 3);
    ik_context_options got;
    setenv("ISOKERN_ISA", "nonsense", 1);
    const ik_status status = try_options(one_thread, &got);
    unsetenv("ISOKERN_ISA");
    EXPECT_ERROR(status, IK_INVALID_ARGUMENT, "ISOKERN_ISA");
}
END_TEST

START_TEST(threads_follow_openmp_unless_told_otherwise) {
    const ik_context_options none = {0};
    const int32_t cpus = options_under("OMP_NUM_THREADS", "", none).threads;
    ck_assert_int_eq(options_under("OMP_NUM_THREADS", "1", none).threads, 1);
    ck_assert_int_eq(options_under("OMP_NUM_THREADS", " 5 , 2", none).threads, 5);
    ck_assert_int_eq(options_under("OMP_NUM_THREADS", "99999", none).threads, IK_MAX_THREADS);
    ck_assert_int_eq(options_under("OMP_NUM_THREADS", "-3", none).threads, cpus);
    ck_assert_int_eq(options_under("OMP_NUM_THREADS", "9x", none).threads, cpus);
    setenv("ISOKERN_THREADS", "3", 1);
    const int32_t threads = options_under("OMP_NUM_THREADS", "1", none).threads;
    unsetenv("ISOKERN_THREADS");
    ck_assert_int_eq(threads, 3);
}
END_TEST

static void *never_allocate(void *calls, size_t size, size_t alignment) {
    (void)size, (void)alignment;
    ++*(int32_t *)calls;
    return NULL;
}

static void never_release(void *calls, void *memory, size_t size) {
    (void)calls, (void)memory, (void)size;
}

START_TEST(bad_options_are_named) {
    ik_context_options got;
    EXPECT_ERROR(try_options((ik_context_options){.isa = FOREIGN_ISA}, &got), IK_UNSUPPORTED,
                 "cannot run here");
    EXPECT_ERROR(try_options((ik_context_options){.isa = 9}, &got), IK_INVALID_ARGUMENT, "ISA 9");
    EXPECT_ERROR(try_options((ik_context_options){.engine = 4}, &got), IK_INVALID_ARGUMENT,
                 "engine 4");
    EXPECT_ERROR(try_options((ik_context_options){.threads = -1}, &got), IK_INVALID_ARGUMENT,
                 "threads is -1");
    EXPECT_ERROR(try_options((ik_context_options){.allocate = never_allocate}, &got),
                 IK_INVALID_ARGUMENT, "together");
    EXPECT_ERROR(
        try_options((ik_context_options){.isa = IK_ISA_SCALAR, .engine = IK_ENGINE_ONEDNN}, &got),
        IK_INVALID_ARGUMENT, "pinned ISA");
    EXPECT_ERROR(ik_context_create(NULL, NULL), IK_INVALID_ARGUMENT, "out is NULL");
    EXPECT_ERROR(ik_context_get_options(NULL, NULL), IK_INVALID_ARGUMENT, "out is NULL");
}
END_TEST

START_TEST(options_from_a_newer_header) {
    struct {
        ik_context_options known;
        int64_t added;
    } newer = {{0}, 0};
    ik_context *ctx;
    EXPECT_ERROR(ik_context_create(&ctx, &newer.known), IK_INVALID_ARGUMENT, "size field is 0");
    newer.known.size = sizeof newer;
    EXPECT_OK(ik_context_create(&ctx, &newer.known));
    ik_context_destroy(ctx);
    newer.added = 1;
    EXPECT_ERROR(ik_context_create(&ctx, &newer.known), IK_UNSUPPORTED, "does not know");
    EXPECT_OK(ik_context_get_options(NULL, &newer.known));
    ck_assert(newer.added == 0 && newer.known.size == sizeof newer);
}
END_TEST

START_TEST(only_large_calls_use_the_pool) {
    enum { LARGE = 1 << 20 };
    int32_t pool_calls = 0, allocations = 0;
    const ik_context_options options = {.size = sizeof options,
                                        .threads = 4,
                                        .parallel_for = count_and_run,
                                        .parallel_for_data = &pool_calls,
                                        .allocate = never_allocate,
                                        .release = never_release,
                                        .allocator_data = &allocations};
    ik_context *ctx;
    EXPECT_OK(ik_context_create(&ctx, &options));
    static float x[LARGE];
    EXPECT_OK(ik_unary(ctx, IK_EXP, IK_DENSE(x, IK_F32, 2000), IK_DENSE(x, IK_F32, 2000)));
    ck_assert_int_eq(pool_calls, 0);
    EXPECT_OK(ik_unary(ctx, IK_EXP, IK_DENSE(x, IK_F32, LARGE), IK_DENSE(x, IK_F32, LARGE)));
    ck_assert(pool_calls == 1 && allocations == 0 && x[LARGE - 1] == 1);
    ik_context_destroy(ctx);
}
END_TEST

START_TEST(isa_names) {
    ik_isa isa = IK_ISA_AUTO;
    EXPECT_OK(ik_isa_from_name(&isa, " AVX512\n"));
    ck_assert_str_eq(ik_isa_name(isa), "avx512");
    EXPECT_ERROR(ik_isa_from_name(&isa, "avx"), IK_INVALID_ARGUMENT, "\"avx\" is not scalar");
    EXPECT_ERROR(ik_isa_from_name(&isa, "avx2 x"), IK_INVALID_ARGUMENT, "is not scalar");
    EXPECT_ERROR(ik_isa_from_name(&isa, NULL), IK_INVALID_ARGUMENT, "name is NULL");
}
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_test(tests, the_operating_system_must_save_the_registers);
    tcase_add_test(tests, a_level_needs_its_features_and_its_parents);
    tcase_add_test(tests, defaults_are_resolved);
    tcase_add_test(tests, a_zero_option_takes_its_variable);
    tcase_add_test(tests, threads_follow_openmp_unless_told_otherwise);
    tcase_add_test(tests, bad_options_are_named);
    tcase_add_test(tests, options_from_a_newer_header);
    tcase_add_test(tests, only_large_calls_use_the_pool);
    tcase_add_test(tests, isa_names);
}
