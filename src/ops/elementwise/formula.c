/* Checks a formula's steps, and finds their kernels. */
#include "core/catalogue.h"
#include "core/kernels/table.h"
#include "dispatch/entry.h"
#include "drivers/map.h"

_Static_assert((int)IK_MAX_FORMULA_INPUTS <= (int)IK_RUN_INPUTS, "a run holds every input");

#define STEP_NS 0.02F /* per element, beyond the op's own cost */

static ik_status check_count(const char *function, const char *name, int32_t count, int32_t most) {
    if (count < 1 || count > most)
        return IK_FAIL(function, IK_INVALID_ARGUMENT, "%s is %d, but must be 1 to %d", name, count,
                       most);
    return IK_OK;
}

/* The catalogue's entry for a unary or binary op; else NULL. */
static const ik_op_info *info_of(int32_t op) {
    const ik_family *family = &ik_elementwise_family;
    return op >= 0 && op < family->slots && family->ops[op].kind != IK_OWN_FUNCTION
               ? &family->ops[op]
               : NULL;
}

static bool is_ternary(int32_t op) { return op == IK_STEP_WHERE || op == IK_STEP_LERP; }

/* `info` is NULL for an IK_STEP. */
static ik_status check_step(const char *function, int32_t number, const ik_step *step,
                            const ik_op_info *info, ik_dtype dtype) {
    const bool is_constant = step->op == IK_STEP_CONSTANT,
               is_complex = ik_dtype_in(dtype, IK_COMPLEX);
    if (!info && !is_constant && !is_ternary(step->op))
        return IK_FAIL(function, IK_INVALID_ARGUMENT, "step %d has the unknown op %d", number,
                       step->op);
    if (is_constant && !is_complex && step->imaginary != 0)
        return IK_FAIL(function, IK_INVALID_DTYPE, "step %d is complex, but out is real", number);
    if (is_complex && !is_constant &&
        !(info && ik_dtype_in(dtype, info->dtypes) && ik_result_dtype(info, dtype) == dtype))
        return IK_FAIL(function, IK_UNSUPPORTED, "step %d has op %d, which has no complex result",
                       number, step->op);
    return IK_OK;
}

static ik_status add_step(const ik_call *call, ik_program *program, float *cost,
                          const ik_step *step, ik_dtype dtype) {
    const int32_t value = program->values++, number = value - program->inputs;
    const ik_op_info *info = info_of(step->op);
    IK_TRY(check_step(call->name, number, step, info, dtype));
    ik_checked_step *it = &program->at[value];
    *it = (ik_checked_step){.op = step->op, .constant = {step->constant, step->imaginary}};
    const int32_t arity = is_ternary(step->op) ? 3 : !info ? 0 : info->kind == IK_UNARY ? 1 : 2;
    for (int32_t k = 0; k < arity; k++) {
        it->operands[k] = step->operands[k];
        if (step->operands[k] < 0 || step->operands[k] >= value)
            return IK_FAIL(call->name, IK_INVALID_ARGUMENT,
                           "step %d takes value %d, but only 0 to %d come before it", number,
                           step->operands[k], value - 1);
    }
    if (!info)
        return IK_OK;
    if (info->result != IK_TRUTH)
        it->kernel = call->ctx->kernels->elementwise.map[step->op][dtype];
    *cost += STEP_NS + info->cost;
    return IK_OK;
}

static ik_dtype dtype_of_steps(ik_dtype_set operands) {
    const bool is_double = operands & (IK_SET(IK_F64) | IK_SET(IK_C128));
    if (operands & IK_COMPLEX)
        return is_double ? IK_C128 : IK_C64;
    return is_double ? IK_F64 : IK_F32;
}

static ik_status formula(ik_call *call, const ik_tensor *out, int32_t input_count,
                         const ik_tensor *inputs, int32_t step_count, const ik_step *steps) {
    static const char *const names[] = {"out", "input 0", "input 1", "input 2"};
    const ik_op_info *info = &ik_elementwise_family.ops[IK_OP_FORMULA];
    IK_TRY(check_count(call->name, "input_count", input_count, IK_MAX_FORMULA_INPUTS));
    IK_TRY(check_count(call->name, "step_count", step_count, IK_MAX_FORMULA_STEPS));
    IK_TRY(ik_check_pointer(call->name, inputs, "inputs"));
    IK_TRY(ik_check_pointer(call->name, steps, "steps"));
    const ik_tensor *tensors[IK_COUNT(names)];
    ik_view views[IK_COUNT(names)];
    ik_dtype_set dtypes = 0;
    for (int32_t k = 0; k <= input_count; k++) {
        tensors[k] = k == IK_OUT ? out : &inputs[k - 1];
        IK_TRY(ik_view_dtype(call->name, &views[k], tensors[k], names[k]));
        IK_TRY(ik_check_supported(call->name, info, views[k].dtype));
        if (ik_dtype_in(views[k].dtype, IK_COMPLEX) && !ik_dtype_in(out->dtype, IK_COMPLEX))
            return IK_FAIL(call->name, IK_INVALID_DTYPE, "%s is complex, but out is real",
                           names[k]);
        dtypes |= IK_SET(views[k].dtype);
    }

    const ik_dtype wide = dtype_of_steps(dtypes);
    ik_program program;
    ik_map map = {.params = &program};
    program.inputs = program.values = input_count;
    for (int32_t k = 0; k < step_count; k++)
        IK_TRY(add_step(call, &program, &map.cost, &steps[k], wide));

    const bool is_uniform = dtypes == IK_SET(out->dtype) && !(dtypes & info->via_f32);
    map.kernel =
        IK_KERNEL(call->ctx, elementwise.map[IK_OP_FORMULA][is_uniform ? out->dtype : wide]);
    map.heeds_non_temporal = out->dtype == wide;
    for (int32_t k = 0; !is_uniform && k <= input_count; k++)
        map.seen_as[k] = views[k].dtype == wide ? 0 : wide;
    return ik_map_tensors(call, &map, views, tensors, 1 + input_count);
}

ik_status ik_evaluate(const ik_context *ctx, const ik_tensor *out, int32_t input_count,
                      const ik_tensor *inputs, int32_t step_count, const ik_step *steps) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, formula(&call, out, input_count, inputs, step_count, steps));
}
