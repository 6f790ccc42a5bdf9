#include "core/options.h"
#include "dispatch/entry.h"
#include "dispatch/levels.h"
#include "dispatch/settings.h"
#include "platform/cpus.h"
#include "platform/lock.h"
#include "platform/memory.h"
#include <stdio.h>
#include <stdlib.h>

#define FIRST_OPTIONS_SIZE IK_SIZE_THROUGH(ik_context_options, allocator_data)

/* A worker that is still spinning joins in a microsecond or two, and a sleeping one in ten. */
#define LEAST_TASK_NS 10e3
/* From here on an op's operands crowd out a last-level cache anyway. */
#define BEYOND_CACHE_BYTES (16 << 20)

/* Why oneDNN cannot be used at all, or NULL. */
static const char *obstacle_to_onednn(void) {
    if (!IK_WITH_ONEDNN)
        return "this build has no oneDNN";
    /* A virtual machine can hide one feature and show the other. */
    if ((ik_detect_features() & (IK_FEATURE(AVX2) | IK_FEATURE(FMA))) == IK_FEATURE(AVX2))
        return "oneDNN would use FMA with AVX2, and this CPU lacks it";
    return NULL;
}

static ik_status check_options(const char *function, const ik_context_options *options) {
    IK_TRY(ik_check_isa(function, options->isa));
    if ((uint32_t)options->engine > IK_ENGINE_FASTEST)
        return IK_FAIL(function, IK_INVALID_ARGUMENT, "unknown engine %d", (int)options->engine);
    if (options->engine == IK_ENGINE_ONEDNN && options->isa != IK_ISA_AUTO)
        return IK_FAIL(function, IK_INVALID_ARGUMENT,
                       "the oneDNN engine picks its own ISA, and cannot go with a pinned ISA");
    if (options->engine == IK_ENGINE_ONEDNN && obstacle_to_onednn())
        return IK_FAIL(function, IK_UNSUPPORTED, "%s", obstacle_to_onednn());
    if (options->threads < 0 || options->threads > IK_MAX_THREADS)
        return IK_FAIL(function, IK_INVALID_ARGUMENT, "threads is %d; the limits are 0 and %d",
                       options->threads, IK_MAX_THREADS);
    if (!options->allocate != !options->release)
        return IK_FAIL(function, IK_INVALID_ARGUMENT, "allocate and release must be set together");
    return IK_OK;
}

static ik_status make_context(ik_context *ctx, ik_context_options options) {
    bool verbose;
    IK_TRY(ik_read_environment(&options, &verbose));
    const bool may_use_onednn = options.isa == IK_ISA_AUTO && !obstacle_to_onednn();
    if (options.engine == IK_ENGINE_FASTEST && !may_use_onednn)
        options.engine = IK_ENGINE_REPRODUCIBLE;
    if (options.threads == 0)
        options.threads = ik_cpu_count(IK_REAL_ROOT);
    if (!options.allocate) {
        options.allocate = ik_allocate_scratch;
        options.release = ik_release_scratch;
    }
    *ctx = (ik_context){.options = options,
                        .verbose = verbose,
                        .may_use_onednn = may_use_onednn,
                        .least_task_ns = LEAST_TASK_NS,
                        .beyond_cache_bytes = BEYOND_CACHE_BYTES};
    ik_context_use_level(ctx, ik_best_level(options.isa));
    return IK_OK;
}

static struct {
    ik_context ctx;
    ik_status status;
    char message[IK_MESSAGE_BYTES];
} process_default;

static void make_process_default(void) {
    process_default.status = make_context(&process_default.ctx, (ik_context_options){0});
    if (process_default.status != IK_OK)
        snprintf(process_default.message, IK_MESSAGE_BYTES, "%s", ik_last_error());
}

ik_status ik_resolve_context(const char *function, const ik_context **ctx) {
    static ik_once once = IK_NOT_YET;
    if (*ctx)
        return IK_OK;
    ik_run_once(&once, make_process_default);
    *ctx = &process_default.ctx;
    if (process_default.status != IK_OK)
        return IK_FAIL(function, process_default.status, "%s", process_default.message);
    return IK_OK;
}

ik_status ik_context_create(ik_context **out, const ik_context_options *options) {
    ik_context_options given;
    if (!out)
        return IK_FAIL(__func__, IK_INVALID_ARGUMENT, "out is NULL");
    IK_TRY(ik_read_options(__func__, &given, sizeof given, FIRST_OPTIONS_SIZE, options));
    IK_TRY(check_options(__func__, &given));
    ik_context made;
    IK_TRY(make_context(&made, given));
    ik_context *ctx = malloc(sizeof *ctx);
    if (!ctx)
        return IK_FAIL(__func__, IK_OUT_OF_MEMORY, "cannot allocate a context");
    *ctx = made;
    *out = ctx;
    return IK_OK;
}

void ik_context_destroy(ik_context *ctx) { free(ctx); }

ik_status ik_context_get_options(const ik_context *ctx, ik_context_options *out) {
    IK_TRY(ik_resolve_context(__func__, &ctx));
    return ik_write_options(__func__, out, &ctx->options, sizeof ctx->options, FIRST_OPTIONS_SIZE);
}
