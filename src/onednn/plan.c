#include "onednn/plan.h"

#include <stdlib.h>
#include <string.h>

#define DNNL_TRY(expression)                       \
    do {                                           \
        const dnnl_status_t tried_ = (expression); \
        if (tried_ != dnnl_success)                \
            return tried_;                         \
    } while (0)

static const int argument_names[] = {[IK_ONEDNN_SRC] = DNNL_ARG_SRC,
                                     [IK_ONEDNN_WEIGHTS] = DNNL_ARG_WEIGHTS,
                                     [IK_ONEDNN_BIAS] = DNNL_ARG_BIAS,
                                     [IK_ONEDNN_DST] = DNNL_ARG_DST};

/* What is needed only while a plan is being made. */
typedef struct draft {
    ik_onednn_plan *plan;
    ik_dnnl_layout *given[IK_ONEDNN_ROLES], *any[IK_ONEDNN_ROLES];
    dnnl_post_ops_t scaling;
    dnnl_primitive_attr_t reorder_attributes, op_attributes;
    dnnl_primitive_desc_t op;
} draft;

static const char *name_of(const_dnnl_primitive_desc_t description) {
    const char *name = "";
    dnnl_primitive_desc_query(description, dnnl_query_impl_info_str, 0, (void *)&name);
    return name;
}

static const ik_dnnl_layout *layout_of(const_dnnl_primitive_desc_t description, int argument) {
    return dnnl_primitive_desc_query_md(description, dnnl_query_exec_arg_md, argument);
}

/* A primitive that kept its own scratchpad could not be run from two threads. */
static dnnl_status_t make_attributes(dnnl_primitive_attr_t *attributes) {
    DNNL_TRY(dnnl_primitive_attr_create(attributes));
    DNNL_TRY(dnnl_primitive_attr_set_fpmath_mode(*attributes, dnnl_fpmath_mode_strict));
    return dnnl_primitive_attr_set_scratchpad_mode(*attributes, dnnl_scratchpad_mode_user);
}

static dnnl_status_t start_draft(draft *d) {
    static dnnl_engine_t engine;
    if (!engine)
        DNNL_TRY(dnnl_engine_create(&engine, dnnl_cpu, 0));
    d->plan->engine = engine;

    const ik_onednn_problem *problem = &d->plan->problem;
    for (int32_t role = 0; role < IK_ONEDNN_ROLES; role++) {
        if (problem->operands[role].ndim == 0)
            continue;
        DNNL_TRY(ik_dnnl_layout_create(&d->given[role], &problem->operands[role], false));
        DNNL_TRY(ik_dnnl_layout_create(&d->any[role], &problem->operands[role], true));
    }
    DNNL_TRY(make_attributes(&d->reorder_attributes));
    DNNL_TRY(make_attributes(&d->op_attributes));
    DNNL_TRY(dnnl_post_ops_create(&d->scaling));
    DNNL_TRY(ik_dnnl_append_scaling(d->scaling, problem->alpha, problem->beta));
    return dnnl_primitive_attr_set_post_ops(d->op_attributes, d->scaling);
}

static void end_draft(draft *d) {
    for (int32_t role = 0; role < IK_ONEDNN_ROLES; role++) {
        ik_dnnl_layout_destroy(d->given[role]);
        ik_dnnl_layout_destroy(d->any[role]);
    }
    dnnl_post_ops_destroy(d->scaling);
    dnnl_primitive_attr_destroy(d->reorder_attributes);
    dnnl_primitive_attr_destroy(d->op_attributes);
    dnnl_primitive_desc_destroy(d->op);
}

/* oneDNN's reference implementations are a hundred times slower than our kernels. */
static bool is_reference(const_dnnl_primitive_desc_t description) {
    return strstr(name_of(description), "ref") != NULL;
}

/* Its brgconv keeps a kilobyte for each output column, in caches that count only entries. */
static bool is_too_large_to_cache(const draft *d) {
    return d->plan->problem.operands[IK_ONEDNN_DST].extents[3] > 256 &&
           strstr(name_of(d->op), "brgconv") != NULL;
}

static dnnl_status_t choose_op(draft *d, uint32_t in_place) {
    ik_dnnl_layout *layouts[IK_ONEDNN_ROLES];
    for (int32_t role = 0; role < IK_ONEDNN_ROLES; role++)
        layouts[role] = in_place >> role & 1 ? d->given[role] : d->any[role];
    int32_t skipped = 0;
    do {
        dnnl_primitive_desc_destroy(d->op);
        d->op = NULL;
        DNNL_TRY(ik_dnnl_describe(&d->op, d->plan->engine, &d->plan->problem, layouts,
                                  d->op_attributes, skipped++));
    } while (is_too_large_to_cache(d));
    return is_reference(d->op) ? dnnl_unimplemented : dnnl_success;
}

/* Completes the step, whose arguments are named, with a primitive and a scratchpad. */
static dnnl_status_t add_step(ik_onednn_plan *plan, const_dnnl_primitive_desc_t description,
                              ik_onednn_step named) {
    DNNL_TRY(dnnl_primitive_create(&named.primitive, description));
    ik_onednn_step *step = &plan->steps[plan->count++];
    *step = named;
    DNNL_TRY(dnnl_primitive_get_primitive_desc(step->primitive, &description));
    if (dnnl_memory_desc_get_size(layout_of(description, DNNL_ARG_SCRATCHPAD)) > 0)
        step->arguments[step->count++] =
            (ik_onednn_argument){DNNL_ARG_SCRATCHPAD, IK_ONEDNN_SCRATCHPAD, NULL};
    for (int32_t i = 0; i < step->count; i++) {
        ik_onednn_argument *argument = &step->arguments[i];
        argument->layout = layout_of(description, argument->name);
        int64_t *bytes = &plan->scratch_bytes[argument->buffer];
        if (argument->buffer >= IK_ONEDNN_STAGED)
            *bytes = ik_max(*bytes, (int64_t)dnnl_memory_desc_get_size(argument->layout));
    }
    return dnnl_success;
}

static const ik_dnnl_layout *buffer_layout(const draft *d, int32_t buffer) {
    return buffer < IK_ONEDNN_STAGED ? d->given[buffer]
                                     : layout_of(d->op, argument_names[buffer - IK_ONEDNN_STAGED]);
}

static dnnl_status_t add_reorder(draft *d, int32_t to, int32_t from) {
    if (to == from)
        return dnnl_success;
    dnnl_primitive_desc_t reorder;
    DNNL_TRY(dnnl_reorder_primitive_desc_create(&reorder, buffer_layout(d, from), d->plan->engine,
                                                buffer_layout(d, to), d->plan->engine,
                                                d->reorder_attributes));
    const ik_onednn_step step = {NULL, 2, {{DNNL_ARG_FROM, from}, {DNNL_ARG_TO, to}}};
    const dnnl_status_t status =
        is_reference(reorder) ? dnnl_unimplemented : add_step(d->plan, reorder, step);
    dnnl_primitive_desc_destroy(reorder);
    return status;
}

/* The buffer in which the op finds an operand. */
static int32_t buffer_for(const draft *d, int32_t role) {
    const int32_t staged = IK_ONEDNN_STAGED + role;
    return dnnl_memory_desc_equal(d->given[role], buffer_layout(d, staged)) ? role : staged;
}

static dnnl_status_t add_steps(draft *d) {
    const ik_onednn_problem *problem = &d->plan->problem;
    if (choose_op(d, problem->in_place) != dnnl_success)
        DNNL_TRY(choose_op(d, 0));

    ik_onednn_step op = {0};
    for (int32_t role = 0; role <= IK_ONEDNN_DST; role++) {
        if (!d->given[role])
            continue;
        const int32_t buffer = buffer_for(d, role);
        op.arguments[op.count++] = (ik_onednn_argument){argument_names[role], buffer, NULL};
        if (role != IK_ONEDNN_DST)
            DNNL_TRY(add_reorder(d, buffer, role));
    }
    const int32_t dst = buffer_for(d, IK_ONEDNN_DST);
    if (problem->beta != 0)
        DNNL_TRY(add_reorder(d, dst, problem->adds_to_dst ? IK_ONEDNN_DST : IK_ONEDNN_ADDEND));
    DNNL_TRY(add_step(d->plan, d->op, op));
    return add_reorder(d, IK_ONEDNN_DST, dst);
}

ik_onednn_plan *ik_onednn_plan_create(const ik_onednn_problem *problem) {
    ik_onednn_plan *plan = calloc(1, sizeof *plan);
    if (!plan)
        return NULL;
    plan->problem = *problem;
    draft d = {.plan = plan};
    dnnl_status_t status = start_draft(&d);
    if (status == dnnl_success)
        status = add_steps(&d);
    plan->answer.served = status == dnnl_success;
    strncpy(plan->answer.text,
            plan->answer.served ? name_of(d.op) : "it has no optimised kernel for this on this CPU",
            sizeof plan->answer.text - 1);
    end_draft(&d);
    if (status != dnnl_out_of_memory)
        return plan;
    ik_onednn_plan_destroy(plan);
    return NULL;
}

void ik_onednn_plan_destroy(ik_onednn_plan *plan) {
    for (int32_t i = 0; i < plan->count; i++)
        dnnl_primitive_destroy(plan->steps[i].primitive);
    free(plan);
}
