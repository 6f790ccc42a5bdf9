/* libFuzzer target: each ISA, on any layout and thread count, against the scalar reference. */
#include "input.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static ik_rig rig;
    ik_case c;
    ik_rng rng;
    if (!read_case(&c, &rng, data, size))
        return 0;
    ik_outcome reference = ik_reference_outcome(&rig, &c);
    for (ik_level level = IK_LEVEL_SCALAR; level < IK_LEVEL_SLOTS; level++) {
        ik_setup setup = ik_draw_setup(&rng, level);
        setup.backwards = true; /* real threads would make coverage differ from run to run */
        ik_report report;
        if (ik_level_runs(level))
            require(ik_trial(&rig, &c, &reference, setup, NULL, &report), &report);
    }
    ik_outcome_free(&reference);
    ik_case_free(&c);
    return 0;
}
