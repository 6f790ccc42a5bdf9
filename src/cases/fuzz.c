#include "cases/fuzz.h"

#include "onednn/engine.h"

enum {
    USUAL_SIZE_BITS = 11, /* 2,048 elements pass the edges of vectors and tiles, and run quickly */
    RARE_SIZE_BITS = 16,  /* 65,536 span several blocks of a sum */
    RARE_SIZE_ODDS = 16,
    REAL_THREADS_ODDS = 64, /* waking them takes far longer than a small case */
};

ik_op_list ik_list_ops(const char *pattern) {
    int64_t all = 0;
    for (ik_typed_op op = {0}; ik_next_op(&op);)
        all++;
    ik_op_list list = {ik_must_allocate(all * (int64_t)sizeof(ik_typed_op)), 0};
    for (ik_typed_op op = {0}; ik_next_op(&op);)
        if (ik_op_matches(&op, pattern))
            list.ops[list.count++] = op;
    return list;
}

ik_case_spec ik_draw_spec(ik_rng *rng, ik_typed_op op) {
    ik_case_spec spec = {.op = op};
    spec.irregular = !ik_rng_one_in(rng, 4);
    const int64_t most_bits = ik_rng_one_in(rng, RARE_SIZE_ODDS) ? RARE_SIZE_BITS : USUAL_SIZE_BITS;
    const int64_t power = (int64_t)1 << ik_rng_between(rng, 1, most_bits);
    spec.size = ik_rng_one_in(rng, 4) ? ik_rng_between(rng, power - 1, power + 1)
                                      : ik_rng_between(rng, power / 2, power);
    spec.distribution = (ik_distribution)ik_rng_between(rng, 0, IK_DISTRIBUTION_COUNT - 1);
    spec.seed = ik_rng_next(rng) >> 32;
    return spec;
}

ik_case_spec ik_draw_large_product(ik_rng *rng, ik_typed_op op) {
    for (;;) {
        ik_case_spec spec = ik_draw_spec(rng, op);
        spec.size = ik_rng_between(rng, 1, IK_FUZZ_LARGEST_SIZE) >> ik_rng_between(rng, 0, 5) | 1;
        const double flops = ik_spec_flops(&spec);
        /* The reference would take seconds over more. */
        if (flops >= IK_ONEDNN_LEAST_FLOPS && flops <= 10 * IK_ONEDNN_LEAST_FLOPS)
            return spec;
    }
}

ik_run_config ik_draw_config(ik_rng *rng, ik_level level) {
    ik_run_config config = {.level = level};
    config.threads =
        ik_rng_one_in(rng, 2) ? 1 : (int32_t)ik_rng_between(rng, 2, IK_FUZZ_MOST_THREADS);
    config.placement = (ik_placement)ik_rng_between(rng, 0, IK_PLACEMENT_COUNT - 1);
    config.seed = ik_rng_next(rng) >> 32;
    config.backwards = !ik_rng_one_in(rng, REAL_THREADS_ODDS);
    return config;
}
