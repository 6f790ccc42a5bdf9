/* Runs per_isa/contract.c for each ISA. */
#include "support/harness.h"

/* Weak, since a build has only some of the ISAs. */
__attribute__((weak)) void add_contract_avx2(TCase *tests), add_contract_avx512(TCase *tests),
    add_contract_neon(TCase *tests);

START_TEST(scalar_is_always_there) { ck_assert(ik_isa_supported(IK_ISA_SCALAR)); }
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_test(tests, scalar_is_always_there);
    if (ik_isa_supported(IK_ISA_AVX2))
        add_contract_avx2(tests);
    if (ik_isa_supported(IK_ISA_AVX512))
        add_contract_avx512(tests);
    if (ik_isa_supported(IK_ISA_NEON))
        add_contract_neon(tests);
}
