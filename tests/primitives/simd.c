/* Runs per_isa/contract.c on each vector level. */
#include "support/harness.h"

#define CONTRACT(level, add_tests) void add_tests(TCase *tests);
#include "contracts.inc"
#undef CONTRACT

static void (*const contracts[IK_LEVEL_SLOTS])(TCase *tests) = {
#define CONTRACT(level, add_tests) [level] = (add_tests),
#include "contracts.inc"
#undef CONTRACT
};

void ADD_TESTS(TCase *tests) {
    FOR_EACH_LEVEL(level) {
        if (level != IK_LEVEL_SCALAR)
            contracts[level](tests);
    }
}
