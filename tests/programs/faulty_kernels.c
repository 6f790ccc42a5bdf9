/* Linked into a copy of the isokern command, this spoils two kernels of the best level, so that
 * `isokern verify` and `digest` have something to find. The second crashes, if CRASH is set. */
#include "cases/compare.h"
#include "core/kernels/table.h"
#include <signal.h>
#include <stdlib.h>

enum { FAULTY_ELEMENT = 39 };

static ik_run_kernel *sound_add;

static void add_with_a_wrong_bit(const ik_run *run) {
    sound_add(run);
    if (run->n > FAULTY_ELEMENT)
        ((int32_t *)run->out)[FAULTY_ELEMENT] ^= 1;
}

static void crash(const ik_run *run) {
    (void)run;
    raise(SIGSEGV);
}

__attribute__((constructor)) static void plant_faults(void) {
    ik_context *ctx = ik_eager_context(IK_NO_LEVEL, (ik_context_options){0}, NULL);
    ik_elementwise_kernels *kernels = (ik_elementwise_kernels *)&ctx->kernels->elementwise;
    sound_add = kernels->map[IK_ADD][IK_I32];
    kernels->map[IK_ADD][IK_I32] = add_with_a_wrong_bit;
    if (getenv("CRASH"))
        kernels->map[IK_SUB][IK_I32] = crash;
    ik_context_destroy(ctx);
}
