/* An accumulator machine that runs a formula on a block of vectors. A cheap step works on the block
 * in registers, so a chain of them costs little more than a fused loop. Any other calls its op's
 * kernel. A value goes to a slot in L1 only if it is needed from there. */
#include "vector/elementwise/floats.h"
#include "vector/pairs.h"

/* Vectors in a block; the short one ends a run. With 16, memory and arithmetic overlap less. */
enum { LONG_BLOCK = 8, SHORT_BLOCK = 4 };
enum { PREFETCH_BYTES = 2048 };

/* Dense, so that dispatch is one jump. AT_LEAST and AT_MOST are a maximum and a minimum with a
 * constant that is not NaN, which are cheaper. */
typedef enum opcode {
    CALL_KERNEL,
    CONSTANT,
    NEG,
    ABS,
    SQUARE,
    ADD,
    SUB,
    MUL,
    DIV,
    MAXIMUM,
    MINIMUM,
    AT_LEAST,
    AT_MOST,
    EQ,
    NE,
    LT,
    LE,
    GT,
    GE,
    WHERE,
    LERP
} opcode;

static const uint8_t OPCODES[] = {[IK_NEG] = NEG,
                                  [IK_ABS] = ABS,
                                  [IK_SQUARE] = SQUARE,
                                  [IK_ADD] = ADD,
                                  [IK_SUB] = SUB,
                                  [IK_MUL] = MUL,
                                  [IK_DIV] = IS_COMPLEX ? CALL_KERNEL : DIV,
                                  [IK_MAXIMUM] = MAXIMUM,
                                  [IK_MINIMUM] = MINIMUM,
                                  [IK_EQ] = EQ,
                                  [IK_NE] = NE,
                                  [IK_LT] = LT,
                                  [IK_LE] = LE,
                                  [IK_GT] = GT,
                                  [IK_GE] = GE,
                                  [IK_STEP_CONSTANT] = CONSTANT,
                                  [IK_STEP_WHERE] = WHERE,
                                  [IK_STEP_LERP] = LERP};

typedef struct instruction {
    opcode op;
    int32_t first, second, third, result; /* values */
    bool loads;                           /* the first operand is not in the accumulator */
    bool stores;
} instruction;

typedef struct machine {
    vec slots[IK_FORMULA_VALUES][LONG_BLOCK];
    const void *values[IK_FORMULA_VALUES]; /* a slot, or a part of an input */
    instruction code[IK_MAX_FORMULA_STEPS], *end;
} machine;

IK_INLINE vec truth(vmask holds) { return only_where(holds, splat(1)); }

/* A NaN's sign and payload reach no result, so these need not keep them. */
IK_INLINE vec maximum(vec a, vec b) { return (vec)((vmask)TYPED(max)(b, a) | (b != b)); }
IK_INLINE vec minimum(vec a, vec b) { return (vec)((vmask)TYPED(min)(b, a) | (b != b)); }

IK_INLINE vec product(vec a, vec b) { return IS_COMPLEX ? complex_product(a, b) : a * b; }

IK_INLINE vec lerp(vec a, vec b, vec weight) {
    const vmask is_far = absolute(weight) >= 0.5F;
    return (b - a) * (weight - truth(is_far)) + SELECT(is_far, b, a);
}

IK_INLINE vec cheap_step(opcode op, vec a, vec b, vec c) {
    switch (op) {
    case NEG: return -a;
    case ABS: return absolute(a);
    case SQUARE: return product(a, a);
    case ADD: return a + b;
    case SUB: return a - b;
    case MUL: return product(a, b);
    case DIV: return a / b;
    case MAXIMUM: return maximum(a, b);
    case MINIMUM: return minimum(a, b);
    case AT_LEAST: return TYPED(max)(b, a);
    case AT_MOST: return TYPED(min)(b, a);
    case LERP: return lerp(a, b, c);
    case EQ: return truth(a == b);
    case NE: return truth(a != b);
    case LT: return truth(a < b);
    case LE: return truth(a <= b);
    case GT: return truth(a > b);
    case GE: return truth(a >= b);
    default: return SELECT(a != 0, b, c);
    }
}

IK_INLINE vec vector_at(const char *values, int64_t k) {
    return (vec)vec_load(values + k * VEC_BYTES, VEC_BYTES);
}

IK_INLINE void apply(vec *block, int32_t count, opcode op, const void *b, const void *c) {
    IK_UNROLL
    for (int32_t k = 0; k < count; k++)
        block[k] = cheap_step(op, block[k], vector_at(b, op == AT_LEAST || op == AT_MOST ? 0 : k),
                              vector_at(c, k));
}

IK_INLINE void load_block(vec *block, int32_t count, const void *from) {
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
        const void *b = m->values[it->second], *c = m->values[it->third];
        switch (it->op) {
        case NEG: apply(block, count, NEG, b, c); break;
        case ABS: apply(block, count, ABS, b, c); break;
        case SQUARE: apply(block, count, SQUARE, b, c); break;
        case ADD: apply(block, count, ADD, b, c); break;
        case SUB: apply(block, count, SUB, b, c); break;
        case MUL: apply(block, count, MUL, b, c); break;
        case DIV: apply(block, count, DIV, b, c); break;
        case MAXIMUM: apply(block, count, MAXIMUM, b, c); break;
        case MINIMUM: apply(block, count, MINIMUM, b, c); break;
        case AT_LEAST: apply(block, count, AT_LEAST, b, c); break;
        case AT_MOST: apply(block, count, AT_MOST, b, c); break;
        case EQ: apply(block, count, EQ, b, c); break;
        case NE: apply(block, count, NE, b, c); break;
        case LT: apply(block, count, LT, b, c); break;
        case LE: apply(block, count, LE, b, c); break;
        case GT: apply(block, count, GT, b, c); break;
        case GE: apply(block, count, GE, b, c); break;
        case WHERE: apply(block, count, WHERE, b, c); break;
        case LERP: apply(block, count, LERP, b, c); break;
        case CONSTANT: load_block(block, count, m->values[it->result]); break;
        case CALL_KERNEL:
            program->at[it->result].kernel(
                &(ik_run){count * LANES, m->slots[it->result], {m->values[it->first], b}});
            load_block(block, count, m->values[it->result]);
        }
        if (it->stores)
            keep_block(m->slots[it->result], count, block);
    }
}

static opcode opcode_of(const ik_program *program, const ik_checked_step *step) {
    const opcode op = OPCODES[step->op];
    const ik_checked_step *second = &program->at[step->operands[1]];
    const bool has_bound = (op == MAXIMUM || op == MINIMUM) &&
                           step->operands[1] >= program->inputs && second->op == IK_STEP_CONSTANT &&
                           !isnan(second->constant.re);
    return !has_bound ? op : op == MAXIMUM ? AT_LEAST : AT_MOST;
}

/* `held` is the value in the accumulator. */
static instruction translate(const ik_program *program, int32_t result, int32_t held) {
    const ik_checked_step *step = &program->at[result];
    const int32_t *operands = step->operands;
    const opcode op = opcode_of(program, step);
    const bool swaps = (op == ADD || op == MUL) && operands[1] == held;
    return (instruction){.op = op,
                         .first = operands[swaps],
                         .second = operands[!swaps],
                         .third = operands[2],
                         .result = result,
                         .loads = op != CALL_KERNEL && operands[swaps] != held};
}

IK_INLINE vec splat_constant(ik_c128 z) {
    const vec re = splat((number)z.re);
    return IS_COMPLEX ? SELECT(LANE_NUMBERS(vmask) % 2 == 0, re, splat((number)z.im)) : re;
}

/* Fills the constants' slots with `count` vectors, and turns the other steps into instructions. */
static void assemble(machine *m, const ik_program *program, int32_t count) {
    bool from_slot[IK_FORMULA_VALUES] = {0};
    m->end = m->code;
    for (int32_t v = program->inputs; v < program->values; v++) {
        const ik_checked_step *step = &program->at[v];
        m->values[v] = m->slots[v];
        for (int32_t k = 0; step->op == IK_STEP_CONSTANT && k < count; k++)
            m->slots[v][k] = splat_constant(step->constant);
        if (step->op == IK_STEP_CONSTANT && v < program->values - 1)
            continue;
        instruction *it = m->end++;
        *it = translate(program, v, it == m->code ? step->operands[0] : it[-1].result);
        from_slot[it->first] |= it->loads || it->op == CALL_KERNEL;
        from_slot[it->second] = from_slot[it->third] = true;
    }
    for (instruction *it = m->code; it < m->end; it++)
        it->stores = from_slot[it->result] && it->op != CALL_KERNEL;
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
        m->values[v] = IS_NARROW ? m->slots[v] : (const void *)x;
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
        m->values[v] = m->slots[v];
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
