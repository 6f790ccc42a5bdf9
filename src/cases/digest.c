#include "cases/digest.h"

#include "cases/rig.h"

uint64_t ik_hash(uint64_t hash, const void *bytes, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3;
    return hash;
}

ik_status ik_digest_cell(const ik_context *ctx, const ik_cell *cell, uint64_t *hash) {
    const ik_recipe recipes[] = {
        {*cell, false, 4500, IK_MIX_TYPICAL, 1},     {*cell, false, 1400, IK_MIX_SPECIALS, 2},
        {*cell, false, 1000, IK_MIX_WILD, 3},        {*cell, true, 600, IK_MIX_TYPICAL, 4},
        {*cell, true, 300, IK_MIX_RARE_SPECIALS, 5}, {*cell, true, 100, IK_MIX_TYPICAL, 6},
    };
    ik_rig rig = {0};
    ik_status status = IK_OK;
    for (int32_t i = 0; i < IK_COUNT(recipes) && status == IK_OK; i++) {
        ik_case c;
        ik_case_make(&c, &recipes[i]);
        ik_outcome outcome = ik_rig_run(&rig, ctx, &c, IK_AFTER_GUARD, 0);
        for (int32_t k = 0; k < c.count; k++)
            if (outcome.outputs[k])
                *hash = ik_hash(*hash, outcome.outputs[k], ik_operand_bytes(&c.operands[k]));
        status = outcome.status;
        ik_outcome_free(&outcome);
        ik_case_free(&c);
    }
    ik_rig_free(&rig);
    return status;
}
