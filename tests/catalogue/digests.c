/* Each op's digest, over all its dtypes, equals the one in tests/digests/<op's family>.txt.
 * With ISOKERN_TEST_RECORD set, the files are written instead. A digest that changes between
 * releases needs a new ik_numerics_version. */
#include "cases/digest.h"
#include "platform/features.h"
#include "support/harness.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LINE_BYTES = 128 };

static FILE *open_digests(const ik_family *family, const char *mode) {
    char path[sizeof TESTS_FOLDER + 64];
    snprintf(path, sizeof path, "%s/digests/%s.txt", TESTS_FOLDER, family->name);
    FILE *file = fopen(path, mode);
    EXPECT(file, "cannot open %s", path);
    return file;
}

static void digest_op(char line[LINE_BYTES], ik_typed_op op, ik_level level) {
    uint64_t hash = IK_HASH_START;
    for (op.dtype = IK_BOOL; ik_dtype_known(op.dtype); op.dtype++)
        if (ik_dtype_in(op.dtype, op.info->dtypes))
            EXPECT_OK(ik_digest_op(context_for(level, 1), &op, &hash));
    snprintf(line, LINE_BYTES, "%016" PRIx64 " %s\n", hash, op.info->name);
}

static bool is_recorded(const ik_family *family, const char *line) {
    FILE *file = open_digests(family, "r");
    char recorded[LINE_BYTES];
    bool found = false;
    while (!found && fgets(recorded, sizeof recorded, file))
        found = strcmp(recorded, line) == 0;
    fclose(file);
    return found;
}

START_TEST(digests_are_as_recorded) {
    ik_typed_op last = {0};
    FOR_EACH_OP(op) {
        char line[LINE_BYTES];
        if (op.info == last.info)
            continue;
        if (getenv("ISOKERN_TEST_RECORD")) {
            const bool continues_family = last.family && last.family == op.family;
            FILE *file = open_digests(op.family, continues_family ? "a" : "w");
            digest_op(line, op, IK_LEVEL_SCALAR);
            fputs(line, file);
            fclose(file);
        }
        FOR_EACH_LEVEL(level) {
            digest_op(line, op, level);
            EXPECT(is_recorded(op.family, line), "on %s, a new digest: %s", ik_level_name(level),
                   line);
        }
        last = op;
    }
}
END_TEST

START_TEST(hash_is_fnv1a) { ck_assert_uint_eq(ik_hash(IK_HASH_START, "a", 1), 0xaf63dc4c8601ec8c); }
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_test(tests, hash_is_fnv1a);
    if (ik_cpu_runs_fused_sleef)
        tcase_add_test(tests, digests_are_as_recorded);
    else
        puts("Skipping the digests: without FMA, transcendentals have other bits.");
}
