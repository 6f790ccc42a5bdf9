/* Each op's digest equals the one in tests/digests/<op's family>.txt, and none of those changes
 * without a new ik_numerics_version. With ISOKERN_TEST_RECORD=1 the files are written first. */
#include "cases/digest.h"
#include "platform/features.h"
#include "support/harness.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* For each numerics version, the digests that it changed and those of the ops added under it. */
#define HISTORY "history"

static FILE *open_digests(const char *name, const char *mode) {
    char path[sizeof TESTS_FOLDER + 64];
    snprintf(path, sizeof path, "%s/digests/%s.txt", TESTS_FOLDER, name);
    FILE *file = fopen(path, mode);
    EXPECT(file, "cannot open %s", path);
    return file;
}

static void append_digest(const char *file_name, const ik_digest *d) {
    FILE *file = open_digests(file_name, "a");
    fprintf(file, "%016" PRIx64 " %s\n", d->hash, d->name);
    fclose(file);
}

/* What a file says last about an op, and the last version that it names. Either may be 0. */
typedef struct record {
    uint64_t hash;
    int32_t version;
} record;

static record look_up(const char *file_name, const char *name) {
    FILE *file = open_digests(file_name, "r");
    record found = {0};
    for (char first[64], second[64]; fscanf(file, "%63s %63s", first, second) == 2;) {
        if (strcmp(first, "version") == 0)
            found.version = (int32_t)strtol(second, NULL, 10);
        else if (strcmp(second, name) == 0)
            found.hash = strtoull(first, NULL, 16);
    }
    fclose(file);
    return found;
}

static ik_digest compute_digest(ik_typed_op op, ik_level level) {
    ik_digest d;
    EXPECT_OK(ik_compute_digest(context_for(level, 1), &d, op));
    return d;
}

/* The history takes a new op at any time, and a changed digest only as it opens a version. */
static void record_digests(void) {
    const bool opens_version = look_up(HISTORY, "").version < ik_numerics_version();
    if (opens_version) {
        FILE *file = open_digests(HISTORY, "a");
        fprintf(file, "\nversion %d\n", ik_numerics_version());
        fclose(file);
    }
    const char *family = "";
    FOR_EACH_OP(op) {
        if (strcmp(op.family->name, family) != 0)
            fclose(open_digests(op.family->name, "w"));
        family = op.family->name;
        if (!ik_starts_digest(op))
            continue;
        const ik_digest d = compute_digest(op, IK_LEVEL_SCALAR);
        const uint64_t before = look_up(HISTORY, d.name).hash;
        append_digest(family, &d);
        if (d.hash != before && (!before || opens_version))
            append_digest(HISTORY, &d);
    }
}

START_TEST(digests_are_as_recorded) {
    if (settings.record)
        record_digests();
    FOR_EACH_OP(op) {
        if (!ik_starts_digest(op))
            continue;
        FOR_EACH_LEVEL(level) {
            const ik_digest d = compute_digest(op, level);
            EXPECT(d.hash == look_up(op.family->name, d.name).hash,
                   "on %s, a new digest: %016" PRIx64 " %s", ik_level_name(level), d.hash, d.name);
        }
    }
}
END_TEST

START_TEST(a_changed_digest_raises_the_numerics_version) {
    const int32_t version = look_up(HISTORY, "").version;
    EXPECT(version == ik_numerics_version(),
           "the numerics version is %d, and the history ends at %d: run with ISOKERN_TEST_RECORD=1",
           ik_numerics_version(), version);
    FOR_EACH_OP(op) {
        if (!ik_starts_digest(op))
            continue;
        const ik_digest d = ik_new_digest(op);
        const uint64_t promised = look_up(HISTORY, d.name).hash;
        EXPECT(promised, "%s is not in the history yet: run with ISOKERN_TEST_RECORD=1", d.name);
        EXPECT(look_up(op.family->name, d.name).hash == promised,
               "the digest of %s has changed: raise ik_numerics_version, and record again", d.name);
    }
}
END_TEST

/* With f32 standing for the last dtype, f64 and the complex ones stand for new ones. */
START_TEST(a_new_dtype_stays_out_of_older_cases) {
    FOR_EACH_OP(op) {
        if (op.dtype > IK_F32 || op.family == &ik_cast_family) /* whose op names its output */
            continue;
        for (uint64_t seed = 0; seed < 20; seed++) {
            ik_case c;
            ik_case_make(
                &c,
                &(ik_case_spec){
                    .op = op, .irregular = true, .size = 4, .seed = seed, .last_dtype = IK_F32});
            for (int32_t k = 0; k < c.count; k++)
                EXPECT(c.operands[k].dtype <= IK_F32, "%s %s drew %s", op.info->name,
                       ik_dtype_name(op.dtype), ik_dtype_name(c.operands[k].dtype));
            ik_case_free(&c);
        }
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
    tcase_add_test(tests, a_changed_digest_raises_the_numerics_version);
    tcase_add_test(tests, a_new_dtype_stays_out_of_older_cases);
}
