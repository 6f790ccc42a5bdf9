#include "cases/compare.h"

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

ik_outputs ik_reference_outputs(ik_fixture *fixture, const ik_case *c) {
    ik_context *ctx = ik_eager_context(IK_LEVEL_SCALAR, (ik_context_options){.threads = 1}, NULL);
    const ik_outputs outputs = ik_fixture_run(fixture, ctx, c, IK_AFTER_GUARD, 0);
    ik_context_destroy(ctx);
    return outputs;
}

typedef struct hex_text {
    char text[2 * sizeof(ik_c128) + 1];
} hex_text;

static hex_text element_in_hex(const uint8_t *element, int64_t size) {
    hex_text hex = {""};
    for (int64_t i = 0; i < size; i++)
        snprintf(hex.text + 2 * i, 3, "%02x", element[size - 1 - i]);
    return hex;
}

bool ik_outputs_match(const ik_case *c, const ik_outputs *expected, const ik_outputs *actual,
                      char *why, size_t why_size) {
    if (expected->status != IK_OK || actual->status != IK_OK) {
        snprintf(why, why_size, "the call failed: %s", ik_last_error());
        return false;
    }
    if (expected->strayed || actual->strayed) {
        snprintf(why, why_size, "the %scall wrote outside its outputs",
                 actual->strayed ? "" : "reference ");
        return false;
    }
    for (int32_t k = 0; k < c->count; k++) {
        const uint8_t *wanted = expected->values[k], *got = actual->values[k];
        if (!wanted || memcmp(wanted, got, ik_operand_bytes(&c->operands[k])) == 0)
            continue;
        const int64_t size = ik_size_of(c->operands[k].dtype);
        int64_t i = 0;
        while (memcmp(wanted + i * size, got + i * size, size) == 0)
            i++;
        snprintf(why, why_size, "element %" PRId64 " of operand %d is 0x%s, not 0x%s", i, k,
                 element_in_hex(got + i * size, size).text,
                 element_in_hex(wanted + i * size, size).text);
        return false;
    }
    return true;
}

__attribute__((format(printf, 2, 3))) static void append(ik_report *report, const char *format,
                                                         ...) {
    const size_t used = strlen(report->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(report->text + used, sizeof report->text - used, format, arguments);
    va_end(arguments);
}

void ik_describe_case(ik_report *report, const ik_case *c, const ik_fixture *fixture) {
    static const char *const roles[] = {"input", "output", "updated"};
    static const char *const distributions[] = {"typical", "rarely special", "wild", "special"};
    const ik_case_spec *spec = &c->spec;
    append(report, "%s %s, %s size %" PRId64 ", %s values, seed %" PRIu64 "\n", spec->op.info->name,
           ik_dtype_name(spec->op.dtype), spec->irregular ? "irregular" : "regular", spec->size,
           distributions[spec->distribution], spec->seed);
    for (int32_t k = 0; k < c->count; k++) {
        const ik_operand *operand = &c->operands[k];
        append(report, "  operand %d: %s %s %s", k, roles[operand->role],
               ik_dtype_name(operand->dtype),
               ik_list_text(operand->shape.ndim, operand->shape.extents).text);
        if (fixture)
            append(report, ", strides %s",
                   ik_list_text(operand->shape.ndim, fixture->strides[k]).text);
        if (fixture && k == fixture->sharer)
            append(report, ", in operand %d's memory", fixture->host);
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

bool ik_run_matches(ik_fixture *fixture, const ik_case *c, const ik_outputs *expected,
                    ik_run_config config, uint32_t *trace, ik_report *report) {
    uint32_t ran = 0;
    const ik_context_options options = {.engine = IK_ENGINE_REPRODUCIBLE,
                                        .threads = config.threads,
                                        .parallel_for = config.backwards ? run_backwards : NULL};
    ik_context *ctx =
        config.level == IK_NO_LEVEL ? NULL : ik_eager_context(config.level, options, &ran);
    if (ctx && config.seed % 2)
        ctx->beyond_cache_bytes = 0;
    ik_outputs outputs = ik_fixture_run(fixture, ctx, c, config.placement, config.seed);
    char why[IK_MESSAGE_BYTES + 32];
    bool passed = ik_outputs_match(c, expected, &outputs, why, sizeof why);
    ik_outputs_free(&outputs);
    ik_context_destroy(ctx);

    const ik_typed_op *op = &c->spec.op;
    if (passed && config.level != IK_LEVEL_SCALAR && ran & IK_RAN_SCALAR &&
        !ik_dtype_in(op->dtype, op->info->scalar_only)) {
        snprintf(why, sizeof why, "a scalar kernel ran");
        passed = false;
    }
    if (trace)
        *trace |= ran;
    report->text[0] = '\0';
    if (!passed) {
        ik_describe_case(report, c, fixture);
        if (config.level == IK_NO_LEVEL)
            append(report, "  on the default context: %s", why);
        else
            append(report, "  on %s with %d thread(s): %s", ik_level_name(config.level),
                   config.threads, why);
    }
    return passed;
}

bool ik_matches_reference(ik_fixture *fixture, const ik_case_spec *spec, ik_run_config config,
                          ik_report *report) {
    ik_case c;
    ik_case_make(&c, spec);
    ik_outputs reference = ik_reference_outputs(fixture, &c);
    const bool passed = ik_run_matches(fixture, &c, &reference, config, NULL, report);
    ik_outputs_free(&reference);
    ik_case_free(&c);
    return passed;
}
