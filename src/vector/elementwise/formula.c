/* An accumulator machine that runs a formula on a block of vectors. A cheap step works on the block
 * in registers, so a chain of them costs little more than a fused loop. Any other calls its op's
 * kernel. A value goes to a slot in L1 only if it is needed from there. */
#include "vector/elementwise/floats.h"

/* Vectors in a block; the short one ends a run. With 16, memory and arithmetic overlap less. */
enum { LONG_BLOCK = 8, SHORT_BLOCK = 4 };
enum { PREFETCH_BYTES = 2048 };

typedef struct instruction {
    int32_t op, first, second, third, result; /* the last four are values */
    bool loads;                               /* the first operand is not in the accumulator */
    bool stores;
} instruction;

typedef struct machine {
    vec slots[IK_FORMULA_VALUES][LONG_BLOCK];
    const number *values[IK_FORMULA_VALUES]; /* a slot, or a part of an input */
    instruction code[IK_MAX_FORMULA_STEPS], *end;
} machine;

IK_INLINE vec truth(vmask holds) { return only_where(holds, splat(1)); }

/* A NaN's sign and payload reach no result, so these need not keep them. */
IK_INLINE vec maximum(vec a, vec b) { return (vec)((vmask)TYPED(max)(b, a) | (b != b)); }
IK_INLINE vec minimum(vec a, vec b) { return (vec)((vmask)TYPED(min)(b, a) | (b != b)); }

IK_INLINE vec cheap_step(int32_t op, vec a, vec b, vec c) {
    switch (op) {
    case IK_NEG: return -a;
    case IK_ABS: return absolute(a);
    case IK_SQUARE: return a * a;
    case IK_ADD: return a + b;
    case IK_SUB: return a - b;
    case IK_MUL: return a * b;
    case IK_DIV: return a / b;
    case IK_MAXIMUM: return maximum(a, b);
    case IK_MINIMUM: return minimum(a, b);
    case IK_EQ: return truth(a == b);
    case IK_NE: return truth(a != b);
    case IK_LT: return truth(a < b);
    case IK_LE: return truth(a <= b);
    case IK_GT: return truth(a > b);
    case IK_GE: return truth(a >= b);
    default: return SELECT(a != 0, b, c);
    }
}

IK_INLINE bool is_cheap(const ik_checked_step *it) {
    return !it->kernel || it->op == IK_NEG || it->op == IK_ABS || it->op == IK_SQUARE ||
           (it->op >= IK_ADD && it->op <= IK_MINIMUM);
}

IK_INLINE vec vector_at(const number *values, int32_t k) {
    return (vec)vec_load(values + k * LANES, VEC_BYTES);
}

IK_INLINE void apply(vec *block, int32_t count, int32_t op, const number *b, const number *c) {
    IK_UNROLL
    for (int32_t k = 0; k < count; k++)
        block[k] = cheap_step(op, block[k], vector_at(b, k), vector_at(c, k));
}

IK_INLINE void load_block(vec *block, int32_t count, const number *from) {
    IK_UNROLL
    for (int32_t k = 0; k < count; k++)
        block[k] = vector_at(from, k);
}

IK_INLINE void keep_block(vec *slot, int32_t count, const vec *block) {
    IK_UNROLL
    for (int32_t k = 0; k < count; k++)
        slot[k] = block[k];
}

/* The switch stands outside the loops over the block, so that each case is straight code. */
IK_INLINE void execute(machine *m, const ik_program *program, vec *block, int32_t count) {
    load_block(block, count, m->values[m->code->first]);
    for (const instruction *it = m->code; it < m->end; it++) {
        if (it->loads)
            load_block(block, count, m->values[it->first]);
        const number *b = m->values[it->second], *c = m->values[it->third];
        switch (it->op) {
        case IK_NEG: apply(block, count, IK_NEG, b, c); break;
        case IK_ABS: apply(block, count, IK_ABS, b, c); break;
        case IK_SQUARE: apply(block, count, IK_SQUARE, b, c); break;
        case IK_ADD: apply(block, count, IK_ADD, b, c); break;
        case IK_SUB: apply(block, count, IK_SUB, b, c); break;
        case IK_MUL: apply(block, count, IK_MUL, b, c); break;
        case IK_DIV: apply(block, count, IK_DIV, b, c); break;
        case IK_MAXIMUM: apply(block, count, IK_MAXIMUM, b, c); break;
        case IK_MINIMUM: apply(block, count, IK_MINIMUM, b, c); break;
        case IK_EQ: apply(block, count, IK_EQ, b, c); break;
        case IK_NE: apply(block, count, IK_NE, b, c); break;
        case IK_LT: apply(block, count, IK_LT, b, c); break;
        case IK_LE: apply(block, count, IK_LE, b, c); break;
        case IK_GT: apply(block, count, IK_GT, b, c); break;
        case IK_GE: apply(block, count, IK_GE, b, c); break;
        case IK_STEP_WHERE: apply(block, count, IK_STEP_WHERE, b, c); break;
        case IK_STEP_CONSTANT: load_block(block, count, m->values[it->result]); break;
        default:
            program->at[it->result].kernel(
                &(ik_run){count * LANES, m->slots[it->result], {m->values[it->first], b}});
            load_block(block, count, m->values[it->result]);
        }
        if (it->stores)
            keep_block(m->slots[it->result], count, block);
    }
}

/* `held` is the value in the accumulator. */
static instruction translate(const ik_checked_step *step, int32_t result, int32_t held) {
    const int32_t *operands = step->operands;
    const bool swaps = (step->op == IK_ADD || step->op == IK_MUL) && operands[1] == held;
    return (instruction){.op = step->op,
                         .first = operands[swaps],
                         .second = operands[!swaps],
                         .third = operands[2],
                         .result = result,
                         .loads = is_cheap(step) && operands[swaps] != held};
}

/* Fills the constants' slots with `count` vectors, and turns the other steps into instructions. */
static void assemble(machine *m, const ik_program *program, int32_t count) {
    bool from_slot[IK_FORMULA_VALUES] = {0};
    m->end = m->code;
    for (int32_t v = program->inputs; v < program->values; v++) {
        const ik_checked_step *step = &program->at[v];
        m->values[v] = (const number *)m->slots[v];
        for (int32_t k = 0; step->op == IK_STEP_CONSTANT && k < count; k++)
            m->slots[v][k] = splat((number)step->constant);
        if (step->op == IK_STEP_CONSTANT && v < program->values - 1)
            continue;
        instruction *it = m->end++;
        *it = translate(step, v, it == m->code ? step->operands[0] : it[-1].result);
        from_slot[it->first] |= it->loads || !is_cheap(step);
        from_slot[it->second] = from_slot[it->third] = true;
    }
    for (instruction *it = m->code; it < m->end; it++)
        it->stores = from_slot[it->result] && is_cheap(&program->at[it->result]);
}

/* The hardware falls behind loads that come in bursts. */
IK_INLINE void prefetch_block(const element *x) {
    ik_prefetch_stream((uintptr_t)x + PREFETCH_BYTES, LONG_BLOCK * LANES * sizeof *x);
}

IK_INLINE void run_long_block(machine *m, const ik_run *run, int64_t i) {
    const ik_program *program = run->params;
    vec block[LONG_BLOCK];
    for (int32_t v = 0; v < program->inputs; v++) {
        const element *x = (const element *)run->in[v] + i;
        m->values[v] = IS_NARROW ? (const number *)m->slots[v] : (const void *)x;
        if (IS_NARROW) {
            load_batch(block, LONG_BLOCK, x, LANES);
            keep_block(m->slots[v], LONG_BLOCK, block);
        }
        prefetch_block(x);
    }
    if (!run->non_temporal)
        prefetch_block((element *)run->out + i);
    execute(m, program, block, LONG_BLOCK);
    store_batch(run, i, block, LONG_BLOCK, LANES);
}

/* The inputs are padded with zeros. */
IK_INLINE void run_short_block(machine *m, const ik_run *run, int64_t i, int64_t n) {
    const ik_program *program = run->params;
    vec block[SHORT_BLOCK];
    for (int32_t v = 0; v < program->inputs; v++) {
        m->values[v] = (const number *)m->slots[v];
        IK_UNROLL
        for (int32_t k = 0; k < SHORT_BLOCK; k++)
            m->slots[v][k] = k * LANES < n ? load((const element *)run->in[v] + i + k * LANES,
                                                  ik_min(n - k * LANES, LANES))
                                           : splat(0);
    }
    execute(m, program, block, SHORT_BLOCK);
    IK_UNROLL
    for (int32_t k = 0; k < SHORT_BLOCK; k++)
        if (k * LANES < n)
            store((element *)run->out + i + k * LANES, block[k], ik_min(n - k * LANES, LANES));
}

static void formula_run(const ik_run *shared) {
    const ik_run run = *shared;
    machine m;
    assemble(&m, run.params, run.n < LONG_BLOCK * LANES ? SHORT_BLOCK : LONG_BLOCK);
    int64_t i = 0;
    for (; i + LONG_BLOCK * LANES <= run.n; i += LONG_BLOCK * LANES)
        run_long_block(&m, &run, i);
    for (; i < run.n; i += SHORT_BLOCK * LANES)
        run_short_block(&m, &run, i, run.n - i);
}

void INSTALL_KERNELS(ik_elementwise_kernels *table) {
    table->map[IK_OP_FORMULA][DTYPE] = formula_run;
}
