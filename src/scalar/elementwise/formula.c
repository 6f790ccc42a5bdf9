/* A formula, one step after another over a block of elements. */
#include "core/kernels/elementwise.h"
#include "scalar/typed.h"

enum { BLOCK = 64 };

#if IS_COMPLEX
typedef element value;

static value widen(element z) { return z; }
static element finish(value z) { return (element){canonical(z.re), canonical(z.im)}; }

static value step_without_kernel(const ik_checked_step *it, value values[][BLOCK], int64_t i) {
    (void)values, (void)i;
    return (value){(number)it->constant.re, (number)it->constant.im};
}
#else
typedef number value;

static value step_without_kernel(const ik_checked_step *it, value values[][BLOCK], int64_t i) {
    const value a = values[it->operands[0]][i], b = values[it->operands[1]][i],
                c = values[it->operands[2]][i];
    switch (it->op) {
    case IK_STEP_WHERE: return a != 0 ? b : c;
    case IK_STEP_LERP: return MATH(fabs)(c) < 0.5F ? (b - a) * c + a : (b - a) * (c - 1) + b;
    case IK_EQ: return (value)(a == b);
    case IK_NE: return (value)(a != b);
    case IK_LT: return (value)(a < b);
    case IK_LE: return (value)(a <= b);
    case IK_GT: return (value)(a > b);
    case IK_GE: return (value)(a >= b);
    default: return (value)it->constant.re;
    }
}
#endif

static void formula_run(const ik_run *run) {
    const ik_program *program = run->params;
    value values[IK_FORMULA_VALUES][BLOCK];
    for (int64_t first = 0; first < run->n; first += BLOCK) {
        const int64_t n = ik_min(run->n - first, BLOCK);
        for (int32_t v = 0; v < program->inputs; v++)
            for (int64_t i = 0; i < n; i++)
                values[v][i] = widen(((const element *)run->in[v])[first + i]);
        for (int32_t v = program->inputs; v < program->values; v++) {
            const ik_checked_step *it = &program->at[v];
            if (it->kernel)
                it->kernel(
                    &(ik_run){n, values[v], {values[it->operands[0]], values[it->operands[1]]}});
            for (int64_t i = 0; !it->kernel && i < n; i++)
                values[v][i] = step_without_kernel(it, values, i);
        }
        for (int64_t i = 0; i < n; i++)
            ((element *)run->out)[first + i] = finish(values[program->values - 1][i]);
    }
}

void INSTALL_KERNELS(ik_elementwise_kernels *table) {
    table->map[IK_OP_FORMULA][DTYPE] = formula_run;
}
