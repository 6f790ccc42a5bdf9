#include "core/error.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

static _Thread_local char last_error[IK_MESSAGE_BYTES];

const char *ik_last_error(void) { return last_error; }

void ik_set_error(const char *function, const char *format, ...) {
    const int used = snprintf(last_error, sizeof last_error, "%s: ", function);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(last_error + used, sizeof last_error - used, format, arguments);
    va_end(arguments);
}

ik_text ik_list_text(int32_t count, const int64_t *values) {
    ik_text list = {"["};
    const size_t room = sizeof list.text - sizeof ", -9223372036854775808, ...]";
    size_t used = 1;
    int32_t i = 0;
    for (; i < count && used <= room; i++)
        used += snprintf(list.text + used, sizeof list.text - used, "%s%" PRId64, i ? ", " : "",
                         values[i]);
    snprintf(list.text + used, sizeof list.text - used, "%s]", i < count ? ", ..." : "");
    return list;
}

const char *ik_status_name(ik_status status) {
    switch (status) {
    case IK_OK: return "ok";
    case IK_INVALID_ARGUMENT: return "invalid argument";
    case IK_INVALID_SHAPE: return "invalid shape";
    case IK_INVALID_DTYPE: return "invalid dtype";
    case IK_INVALID_AXIS: return "invalid axis";
    case IK_INVALID_INDEX: return "invalid index";
    case IK_INVALID_VALUE: return "invalid value";
    case IK_UNSUPPORTED: return "unsupported";
    case IK_OUT_OF_MEMORY: return "out of memory";
    }
    return "unknown";
}
