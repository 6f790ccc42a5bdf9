/* Several elementwise ops in one pass over memory. */
#ifndef ISOKERN_FORMULA_H
#define ISOKERN_FORMULA_H

#include <isokern/elementwise.h>

enum { IK_MAX_FORMULA_INPUTS = 3, IK_MAX_FORMULA_STEPS = 32 };

/* What a step may be, besides an ik_unary_op or an ik_binary_op. */
enum {
    IK_STEP_CONSTANT = 301,
    IK_STEP_WHERE = 302, /* the second operand where the first is not 0, and else the third */
    /* Of a, b and w: (b - a) * w + a if |w| < 0.5, and else (b - a) * (w - 1) + b. So each end is
     * exact at its own weight. */
    IK_STEP_LERP = 303
};

/* A formula's values are numbered from 0: first its inputs, and then its steps. */
typedef struct ik_step {
    int32_t op;
    int32_t operands[3];        /* earlier values; those that the op does not take are ignored */
    double constant, imaginary; /* the parts of an IK_STEP_CONSTANT */
} ik_step;

/* Writes the last of `step_count` steps. The inputs broadcast to out, and each operand may have any
 * float dtype. Constants and steps are in f64 if an operand is, and else in f32, and a step has the
 * bits of its op in that dtype. A comparison gives 1 or 0. The result is then rounded to out's
 * dtype, and any NaN in it is the canonical one.
 *
 * If out is complex, the inputs may be too. Steps are then in c64 or c128, and must be constants or
 * ops with complex results. */
IK_API ik_status ik_evaluate(const ik_context *ctx, const ik_tensor *out, int32_t input_count,
                             const ik_tensor *inputs, int32_t step_count, const ik_step *steps);

#endif
