/* Every f32 input of each unary op: the worst error against the f64 op, which tests/elementwise
 * checks against MPFR, and equality between the ISA levels.
 * usage: isokern-exhaustive [PATTERN] */
#include "cases/compare.h"
#include "core/kernels/elementwise.h"
#include "elementwise/ulps.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BATCH = 1 << 12 };

typedef struct findings {
    double worst;
    float at;
    int64_t mismatches; /* batches */
} findings;

static const ik_context *contexts[IK_LEVEL_SLOTS];
static int32_t context_count;

static void must(ik_status status) {
    if (status != IK_OK) {
        fprintf(stderr, "%s\n", ik_last_error());
        exit(2);
    }
}

/* A quick test that spares most elements the exact measure. */
static bool may_exceed(double worst, double actual, double exact) {
    uint64_t bits;
    memcpy(&bits, &exact, sizeof bits);
    bits &= 0x7ffULL << 52;
    double power;
    memcpy(&power, &bits, sizeof power);
    const double ulp = (power > 0x1p-126 ? power : 0x1p-126) * 0x1p-23;
    const bool same_overflow = isinf(actual) && actual * exact > 0 && fabs(exact) >= 0x1p128;
    return !(fabs(actual - exact) <= worst * ulp && power < INFINITY) && !same_overflow &&
           !(isnan(actual) && isnan(exact));
}

static void check_batch(findings *found, int32_t op, uint32_t first) {
    static union {
        uint32_t bits[BATCH];
        float values[BATCH];
    } x, reference, actual;
    static double exact[BATCH];
    const ik_context *fastest = contexts[context_count - 1];
    const ik_tensor *in = IK_DENSE(&x, IK_F32, BATCH), *wide = IK_DENSE(exact, IK_F64, BATCH);
    for (uint32_t i = 0; i < BATCH; i++)
        x.bits[i] = first + i;
    must(ik_unary(contexts[0], op, IK_DENSE(&reference, IK_F32, BATCH), in));
    for (int32_t k = 1; k < context_count; k++) {
        must(ik_unary(contexts[k], op, IK_DENSE(&actual, IK_F32, BATCH), in));
        found->mismatches += memcmp(actual.bits, reference.bits, sizeof actual.bits) != 0;
    }
    must(ik_cast(fastest, wide, in, 0));
    must(ik_unary(fastest, op, wide, wide));
    for (int32_t i = 0; i < BATCH; i++) {
        if (!may_exceed(found->worst, reference.values[i], exact[i]))
            continue;
        const double error = ulps_between(IK_F32, reference.values[i], exact[i], 0);
        if (error > found->worst)
            *found = (findings){error, x.values[i], found->mismatches};
    }
}

int main(int argc, char **argv) {
    IK_FOR_EACH_LEVEL(level) {
        contexts[context_count++] =
            ik_eager_context(level, (ik_context_options){.threads = 1}, NULL);
    }
    bool passed = true;
    for (ik_typed_op op = {0}; ik_next_op(&op);) {
        if (op.info->kind != IK_UNARY || op.dtype != IK_F32 ||
            !ik_op_matches(&op, argc > 1 ? argv[1] : "*"))
            continue;
        findings found = {0};
        for (uint64_t first = 0; first <= UINT32_MAX; first += BATCH)
            check_batch(&found, op.id, (uint32_t)first);
        const bool ok = found.worst <= fmax(op.info->ulps, 0.5) && found.mismatches == 0;
        printf("%-10s %.3f ULP at %-16a %d levels %s  %s\n", op.info->name, found.worst,
               (double)found.at, context_count, found.mismatches ? "differ" : "agree",
               ok ? "ok" : "FAILED");
        fflush(stdout);
        passed &= ok;
    }
    return passed ? 0 : 1;
}
