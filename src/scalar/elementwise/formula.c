/* A formula, one step after another over a block of elements. */
#include "core/kernels/elementwise.h"
#include "scalar/typed.h"

enum { BLOCK = 64 };

static number select_or_compare(const ik_checked_step *it, number a, number b, number c) {
    switch (it->op) {
    case IK_STEP_WHERE: return a != 0 ? b : c;
    case IK_EQ: return (number)(a == b);
    case IK_NE: return (number)(a != b);
    case IK_LT: return (number)(a < b);
    case IK_LE: return (number)(a <= b);
    case IK_GT: return (number)(a > b);
    case IK_GE: return (number)(a >= b);
    default: return (number)it->constant;
    }
}

static void formula_run(const ik_run *run) {
    const ik_program *program = run->params;
    number values[IK_FORMULA_VALUES][BLOCK];
    for (int64_t first = 0; first < run->n; first += BLOCK) {
        const int64_t n = ik_min(run->n - first, BLOCK);
        for (int32_t v = 0; v < program->inputs; v++)
            for (int64_t i = 0; i < n; i++)
                values[v][i] = widen(((const element *)run->in[v])[first + i]);
        for (int32_t v = program->inputs; v < program->values; v++) {
            const ik_checked_step *it = &program->at[v];
            const number *a = values[it->operands[0]], *b = values[it->operands[1]],
                         *c = values[it->operands[2]];
            if (it->kernel)
                it->kernel(&(ik_run){n, values[v], {a, b}});
            for (int64_t i = 0; !it->kernel && i < n; i++)
                values[v][i] = select_or_compare(it, a[i], b[i], c[i]);
        }
        for (int64_t i = 0; i < n; i++)
            ((element *)run->out)[first + i] = finish(values[program->values - 1][i]);
    }
}

void INSTALL_KERNELS(ik_elementwise_kernels *table) {
    table->map[IK_OP_FORMULA][DTYPE] = formula_run;
}
