#include "cases/digest.h"

#include "cases/fixture.h"
#include "core/error.h"
#include <stdio.h>

uint64_t ik_hash(uint64_t hash, const void *bytes, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3;
    return hash;
}

static ik_status hash_outputs(const ik_context *ctx, const ik_typed_op *op, uint64_t *hash) {
    static const ik_case_spec specs[] = {
        {.seed = 1, .size = 4500, .distribution = IK_VALUES_TYPICAL},
        {.seed = 2, .size = 1400, .distribution = IK_VALUES_SPECIALS},
        {.seed = 3, .size = 1000, .distribution = IK_VALUES_WILD},
        {.seed = 4, .size = 600, .distribution = IK_VALUES_TYPICAL, .irregular = true},
        {.seed = 5, .size = 300, .distribution = IK_VALUES_RARE_SPECIALS, .irregular = true},
        {.seed = 6, .size = 100, .distribution = IK_VALUES_TYPICAL, .irregular = true},
    };
    ik_fixture fixture = {0};
    ik_status status = IK_OK;
    for (int32_t i = 0; i < IK_COUNT(specs) && status == IK_OK; i++) {
        ik_case_spec spec = specs[i];
        spec.op = *op;
        spec.last_dtype = (ik_dtype)ik_max(op->dtype, IK_LAST_ORIGINAL_DTYPE);
        ik_case c;
        ik_case_make(&c, &spec);
        ik_outputs outputs = ik_fixture_run(&fixture, ctx, &c, IK_AFTER_GUARD, 0);
        for (int32_t k = 0; k < c.count; k++)
            if (outputs.values[k])
                *hash = ik_hash(*hash, outputs.values[k], ik_operand_bytes(&c.operands[k]));
        status = outputs.status;
        ik_outputs_free(&outputs);
        ik_case_free(&c);
    }
    ik_fixture_free(&fixture);
    return status;
}

bool ik_starts_digest(ik_typed_op op) {
    return op.dtype > IK_LAST_ORIGINAL_DTYPE || !(op.info->dtypes & (IK_SET(op.dtype) - 1));
}

ik_digest ik_new_digest(ik_typed_op op) {
    ik_digest d = {.hash = IK_HASH_START};
    const bool is_later = op.dtype > IK_LAST_ORIGINAL_DTYPE;
    snprintf(d.name, sizeof d.name, "%s%s%s", op.info->name, is_later ? ":" : "",
             is_later ? ik_dtype_name(op.dtype) : "");
    return d;
}

ik_status ik_compute_digest(const ik_context *ctx, ik_digest *out, ik_typed_op op) {
    *out = ik_new_digest(op);
    for (const int64_t last = ik_max(op.dtype, IK_LAST_ORIGINAL_DTYPE); op.dtype <= last;
         op.dtype++)
        if (ik_dtype_in(op.dtype, op.info->dtypes))
            IK_TRY(hash_outputs(ctx, &op, &out->hash));
    return IK_OK;
}
