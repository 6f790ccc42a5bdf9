/* Reporting failures. */
#ifndef IK_CORE_ERROR_H
#define IK_CORE_ERROR_H

#include <isokern/status.h>
#include <stdint.h>

enum { IK_MESSAGE_BYTES = 512 };

/* Stores "function: message" as this thread's last error. */
__attribute__((cold, format(printf, 2, 3))) void ik_set_error(const char *function,
                                                              const char *format, ...);

/* Stores the message and yields the status. A macro, so that analysers see the status. */
#define IK_FAIL(function, status, ...) (ik_set_error((function), __VA_ARGS__), (status))

#define IK_TRY(expression)                     \
    do {                                       \
        const ik_status tried_ = (expression); \
        if (tried_ != IK_OK)                   \
            return tried_;                     \
    } while (0)

typedef struct ik_text {
    char text[160];
} ik_text;

/* "[2, 3]" for a message. A list that does not fit ends in "...]". */
ik_text ik_list_text(int32_t count, const int64_t *values);

#endif
