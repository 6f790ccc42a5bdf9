/* What every suite includes. A suite's file ends by defining ADD_TESTS. */
#ifndef IK_TESTS_HARNESS_H
#define IK_TESTS_HARNESS_H

#include "cases/compare.h"
#include "cases/values.h"
#include "support/settings.h"
#include <check.h>
#include <string.h>

#ifdef ADD_TESTS
void ADD_TESTS(TCase *tests);
#endif

/* Like ck_assert_msg, which is too slow for a loop: it writes to a file whenever it passes. */
#define EXPECT(condition, ...) ((condition) ? (void)0 : ck_abort_msg(__VA_ARGS__))

#define EXPECT_OK(call) EXPECT((call) == IK_OK, "%s", ik_last_error())

#define EXPECT_BYTES(actual, expected, size) \
    EXPECT(memcmp((actual), (expected), (size)) == 0, "%s is not %s", #actual, #expected)

/* The call fails with this status, and the message holds this text. */
#define EXPECT_ERROR(call, status, text) expect_error((call), (status), (text), __FILE__, __LINE__)
void expect_error(ik_status actual, ik_status expected, const char *text, const char *file,
                  int line);

/* `actual` succeeded cleanly with the bytes of `expected`. It is freed. */
void expect_same_outputs(const ik_case *c, const ik_outputs *expected, ik_outputs *actual,
                         const char *setting);

/* Run this way, the case succeeds cleanly with the bytes of `expected`. */
void expect_run_matches(const ik_case *c, const ik_outputs *expected, ik_run_config config);

/* The same on each level, with threads and a placement that vary with the seed. */
void expect_on_every_level(const ik_case *c, const ik_outputs *expected, uint64_t seed);

/* Steps through the levels that can run here and that the settings allow, from IK_NO_LEVEL. */
bool next_level(ik_level *level);
#define FOR_EACH_LEVEL(level) for (ik_level level = IK_NO_LEVEL; next_level(&(level));)

/* Steps through the typed ops that the settings allow, from a zeroed one. */
bool next_op(ik_typed_op *op);
#define FOR_EACH_OP(op) for (ik_typed_op op = {0}; next_op(&(op));)

/* A reproducible context of 1 to 8 threads that splits even the smallest work. Never freed. */
const ik_context *context_for(ik_level level, int32_t threads);

/* A number of random repeats, scaled by the settings. */
int64_t repeats(int64_t usual);

/* One fixture for all tests. */
extern ik_fixture fixture;

#endif
