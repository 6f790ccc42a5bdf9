/* libFuzzer target: each level, on any layout and thread count, against the scalar reference. */
#include "input.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static ik_fixture fixture;
    ik_case c;
    ik_rng rng;
    if (!read_case(&c, &rng, data, size))
        return 0;
    ik_outputs reference = ik_reference_outputs(&fixture, &c);
    for (ik_level level = IK_LEVEL_SCALAR; level < IK_LEVEL_SLOTS; level++) {
        ik_run_config config = ik_draw_config(&rng, level);
        config.backwards = true; /* real threads would make coverage differ from run to run */
        ik_report report;
        if (ik_level_runs(level))
            require(ik_run_matches(&fixture, &c, &reference, config, NULL, &report), &report);
    }
    ik_outputs_free(&reference);
    ik_case_free(&c);
    return 0;
}
