#include "cases/trial.h"

#include "core/context.h"
#include "core/error.h"
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

ik_context *ik_eager_context(ik_level level, ik_context_options options, uint32_t *trace) {
    ik_context *ctx;
    options.size = sizeof options;
    options.isa = ik_levels[level].isa;
    if (ik_context_create(&ctx, &options) != IK_OK) {
        fprintf(stderr, "%s\n", ik_last_error());
        abort();
    }
    if (level)
        ik_context_use_level(ctx, level);
    ctx->least_task_ns = 0;
    ctx->trace = trace;
    return ctx;
}

ik_outcome ik_reference_outcome(ik_rig *rig, const ik_case *c) {
    ik_context *ctx = ik_eager_context(IK_LEVEL_SCALAR, (ik_context_options){.threads = 1}, NULL);
    const ik_outcome outcome = ik_rig_run(rig, ctx, c, IK_AFTER_GUARD, 0);
    ik_context_destroy(ctx);
    return outcome;
}

__attribute__((format(printf, 2, 3))) static void append(ik_report *report, const char *format,
                                                         ...) {
    const size_t used = strlen(report->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(report->text + used, sizeof report->text - used, format, arguments);
    va_end(arguments);
}

void ik_describe_case(ik_report *report, const ik_case *c, const ik_rig *rig) {
    static const char *const roles[] = {"input", "output", "updated"};
    static const char *const mixes[] = {"typical", "rarely special", "wild", "special"};
    const ik_recipe *recipe = &c->recipe;
    append(report, "%s %s, %s size %" PRId64 ", %s values, seed %" PRIu64 "\n",
           recipe->cell.info->name, ik_dtype_name(recipe->cell.dtype),
           recipe->irregular ? "irregular" : "regular", recipe->size, mixes[recipe->mix],
           recipe->seed);
    for (int32_t k = 0; k < c->count; k++) {
        const ik_operand *operand = &c->operands[k];
        append(report, "  operand %d: %s %s %s", k, roles[operand->role],
               ik_dtype_name(operand->dtype),
               ik_list_text(operand->shape.ndim, operand->shape.extents).text);
        if (rig)
            append(report, ", strides %s%s",
                   ik_list_text(operand->shape.ndim, rig->strides[k]).text,
                   k && k == rig->sharer ? ", in operand 0's memory" : "");
        append(report, "\n");
    }
    if (c->flags || c->integer_count)
        append(report, "  flags 0x%" PRIx32 ", parameters %s\n", c->flags,
               ik_list_text(c->integer_count, c->integers).text);
}

static void run_backwards(void *user_data, int32_t count, ik_task_fn *task, void *task_data) {
    (void)user_data;
    while (count-- > 0)
        task(task_data, count);
}

bool ik_trial(ik_rig *rig, const ik_case *c, const ik_outcome *reference, ik_setup setup,
              uint32_t *trace, ik_report *report) {
    uint32_t ran = 0;
    const ik_context_options options = {.engine = IK_ENGINE_REPRODUCIBLE,
                                        .threads = setup.threads,
                                        .parallel_for = setup.backwards ? run_backwards : NULL};
    ik_context *ctx =
        setup.level == IK_NO_LEVEL ? NULL : ik_eager_context(setup.level, options, &ran);
    if (ctx && setup.seed % 2)
        ctx->least_stream_bytes = 0;
    ik_outcome outcome = ik_rig_run(rig, ctx, c, setup.placement, setup.seed);
    char why[IK_MESSAGE_BYTES + 32];
    bool passed = ik_outcome_matches(c, reference, &outcome, why, sizeof why);
    ik_outcome_free(&outcome);
    ik_context_destroy(ctx);

    const ik_cell *cell = &c->recipe.cell;
    if (passed && setup.level != IK_LEVEL_SCALAR && ran & IK_RAN_SCALAR &&
        !ik_dtype_in(cell->dtype, cell->info->scalar_only)) {
        snprintf(why, sizeof why, "a scalar kernel ran");
        passed = false;
    }
    if (trace)
        *trace |= ran;
    report->text[0] = '\0';
    if (!passed) {
        ik_describe_case(report, c, rig);
        if (setup.level == IK_NO_LEVEL)
            append(report, "  on the default context: %s", why);
        else
            append(report, "  on %s with %d thread(s): %s", ik_level_name(setup.level),
                   setup.threads, why);
    }
    return passed;
}
