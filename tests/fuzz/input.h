/* Reads a case from libFuzzer's bytes: an op, a seed for its shapes, and then raw input values,
 * so that coverage can steer the data as well. */
#ifndef IK_TESTS_FUZZ_INPUT_H
#define IK_TESTS_FUZZ_INPUT_H

#include "cases/fuzz.h"
#include "cases/values.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

typedef struct fuzz_header {
    uint16_t op;
    uint16_t config_seed;
    uint32_t case_seed;
} fuzz_header;

/* False if there are too few bytes. `rng` is left ready to draw how to run the case. */
static inline bool read_case(ik_case *c, ik_rng *rng, const uint8_t *data, size_t size) {
    static ik_op_list list;
    fuzz_header header;
    if (size < sizeof header)
        return false;
    if (!list.ops)
        list = ik_list_ops("*");
    memcpy(&header, data, sizeof header);
    *rng = (ik_rng){header.case_seed};
    const ik_case_spec spec = ik_draw_spec(rng, list.ops[header.op % list.count]);
    ik_case_make(c, &spec);
    rng->state += header.config_seed;

    /* A generator that adjusts its values has rules about them, which raw bytes would break. */
    int64_t used = sizeof header;
    for (int32_t k = 0; k < c->count && !spec.op.generator->adjust; k++) {
        ik_operand *operand = &c->operands[k];
        if (!operand->values || operand->tame)
            continue;
        const int64_t bytes = ik_min(((int64_t)size - used + 1) / 2, ik_operand_bytes(operand));
        memcpy(operand->values, data + used, bytes);
        ik_repeat_along_constant_axes(operand);
        used += bytes;
    }
    return true;
}

static inline void require(bool passed, const ik_report *report) {
    if (!passed) {
        fprintf(stderr, "%s\n", report->text);
        abort();
    }
}

#endif
