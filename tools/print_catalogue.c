/* Prints the elementwise ops for scripts/record-api, since the bindings cannot see the catalogue.
 * Each line holds a name, number, kind, result, promotion and error bound. */
#include "core/catalogue.h"
#include <stdio.h>

/* With no default, the compiler asks for the word of a new value. */
static const char *result_word(ik_result result) {
    switch (result) {
    case IK_LIKE_INPUT: return "like_input";
    case IK_REAL_PART: return "real_part";
    case IK_TRUTH: return "truth";
    }
    return "unknown";
}

static const char *promotion_word(ik_promotion promotion) {
    switch (promotion) {
    case IK_KEEP: return "keep";
    case IK_BOOL_TO_INTEGER: return "bool_to_integer";
    case IK_BOOL_VIA_U8: return "bool_via_u8";
    case IK_TO_SMALLEST_FLOAT: return "to_smallest_float";
    case IK_TO_F32: return "to_f32";
    case IK_TO_F64: return "to_f64";
    }
    return "unknown";
}

int main(void) {
    for (int32_t op = 0; op < ik_elementwise_family.slots; op++) {
        const ik_op_info *info = &ik_elementwise_family.ops[op];
        if (!info->name)
            continue;
        const bool is_public = info->kind != IK_OWN_FUNCTION;
        const char *kind = !is_public               ? "own_function"
                           : info->kind == IK_UNARY ? "unary"
                                                    : "binary";
        printf("%s %d %s %s %s %g\n", info->name, is_public ? op : 0, kind,
               result_word(info->result), promotion_word(info->promotion), info->ulps);
    }
    return 0;
}
