#include "dispatch/settings.h"

#include "core/error.h"
#include "dispatch/levels.h"
#include "platform/base.h"
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define SPACES " \t\r\n"
#define ISA_CHOICES "scalar, avx2, avx512, neon or auto"

static bool is_blank(const char *text) { return text[strspn(text, SPACES)] == '\0'; }

static bool holds_word(const char *text, const char *word) {
    text += strspn(text, SPACES);
    return strncasecmp(text, word, strlen(word)) == 0 && is_blank(text + strlen(word));
}

static const char *setting(const char *variable) {
    const char *text = getenv(variable);
    return text && !is_blank(text) ? text : NULL;
}

static ik_status parse_isa(const char *source, ik_isa *isa, const char *text) {
    for (ik_level level = IK_NO_LEVEL; level < IK_LEVEL_SLOTS; level++) {
        if (holds_word(text, ik_isa_name(ik_levels[level].isa))) {
            *isa = ik_levels[level].isa;
            return IK_OK;
        }
    }
    return IK_FAIL(source, IK_INVALID_ARGUMENT, "\"%.64s\" is not " ISA_CHOICES, text);
}

ik_status ik_isa_from_name(ik_isa *out, const char *name) {
    if (!out || !name)
        return IK_FAIL(__func__, IK_INVALID_ARGUMENT, "%s is NULL", out ? "name" : "out");
    return parse_isa(__func__, out, name);
}

/* An unset variable leaves *on as it is. */
static ik_status switch_from_environment(bool *on, const char *variable) {
    static const char *const off_then_on[] = {"0", "1", "false", "true", "no", "yes", "off", "on"};
    const char *text = setting(variable);
    for (int32_t i = 0; text && i < IK_COUNT(off_then_on); i++) {
        if (holds_word(text, off_then_on[i])) {
            *on = i % 2 == 1;
            return IK_OK;
        }
    }
    return text ? IK_FAIL(variable, IK_INVALID_ARGUMENT, "\"%.64s\" is not 1 or 0", text) : IK_OK;
}

static ik_status isa_from_environment(ik_isa *isa, const char *variable) {
    const char *text = setting(variable);
    if (text)
        IK_TRY(parse_isa(variable, isa, text));
    return ik_check_isa(variable, *isa);
}

static ik_status threads_from_environment(int32_t *threads, const char *variable) {
    const char *text = setting(variable);
    if (!text)
        return IK_OK;
    char *rest;
    const long count = strtol(text, &rest, 10);
    if (!is_blank(rest) || count < 1 || count > IK_MAX_THREADS)
        return IK_FAIL(variable, IK_INVALID_ARGUMENT,
                       "\"%.64s\" is not a whole number from 1 to %d", text, IK_MAX_THREADS);
    *threads = (int32_t)count;
    return IK_OK;
}

/* The first of its list, or 0. The variable is not ours to refuse, so a bad one counts as unset. */
static int32_t openmp_threads(void) {
    const char *text = setting("OMP_NUM_THREADS");
    if (!text)
        return 0;
    char *rest;
    const long count = strtol(text, &rest, 10);
    rest += strspn(rest, SPACES);
    return *rest == '\0' || *rest == ',' ? (int32_t)ik_min(ik_max(count, 0), IK_MAX_THREADS) : 0;
}

ik_status ik_read_environment(ik_context_options *options, bool *verbose) {
    if (options->isa == IK_ISA_AUTO)
        IK_TRY(isa_from_environment(&options->isa, "ISOKERN_ISA"));
    if (options->threads == 0)
        IK_TRY(threads_from_environment(&options->threads, "ISOKERN_THREADS"));
    if (options->threads == 0)
        options->threads = openmp_threads();
    if (options->engine == IK_ENGINE_AUTO) {
        bool reproducible = true;
        IK_TRY(switch_from_environment(&reproducible, "ISOKERN_REPRODUCIBLE"));
        options->engine = reproducible ? IK_ENGINE_REPRODUCIBLE : IK_ENGINE_FASTEST;
    }
    *verbose = false;
    return switch_from_environment(verbose, "ISOKERN_VERBOSE");
}
