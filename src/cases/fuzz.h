/* Random cases, and random ways to run them, for the fuzzers. */
#ifndef IK_CASES_FUZZ_H
#define IK_CASES_FUZZ_H

#include "cases/compare.h"

enum {
    IK_FUZZ_LARGEST_SIZE = 1 << 21, /* elements: enough for a product that oneDNN would take */
    IK_FUZZ_MOST_THREADS = 8,
};

/* The typed ops whose name or family matches a shell pattern. The caller frees `ops`. */
typedef struct ik_op_list {
    ik_typed_op *ops;
    int32_t count;
} ik_op_list;

ik_op_list ik_list_ops(const char *pattern);

/* Most are small, and lengths next to a power of two are favoured. */
ik_case_spec ik_draw_spec(ik_rng *rng, ik_typed_op op);

/* A matmul or convolution with enough work for oneDNN to be offered it, on an engine that may. */
ik_case_spec ik_draw_large_product(ik_rng *rng, ik_typed_op op);

ik_run_config ik_draw_config(ik_rng *rng, ik_level level);

#endif
