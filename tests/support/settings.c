#include "support/settings.h"

#include "cases/case.h"
#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { VALUE_BYTES = 128, MOST_PERCENT = 1000000 /* days of testing; more could overflow */ };

test_settings settings;

void refuse(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("isokern-tests: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(2);
}

/* False if the variable is unset or blank. */
static bool read_trimmed(char value[VALUE_BYTES], const char *variable) {
    const char *text = getenv(variable);
    while (text && isspace((unsigned char)*text))
        text++;
    int32_t length = text ? (int32_t)strlen(text) : 0;
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        length--;
    if (length >= VALUE_BYTES)
        refuse("%s is too long", variable);
    return length > 0 && snprintf(value, VALUE_BYTES, "%.*s", length, text) > 0;
}

static void read_isa(const char *variable) {
    char value[VALUE_BYTES];
    if (!read_trimmed(value, variable))
        return;
    if (ik_isa_from_name(&settings.isa, value) != IK_OK)
        refuse("%s: %s", variable,
               strchr(ik_last_error(), ' ') + 1); /* after the function's name */
    if (!ik_isa_supported(settings.isa))
        refuse("%s: %s cannot run here", variable, ik_isa_name(settings.isa));
}

static void read_ops(const char *variable) {
    static char pattern[VALUE_BYTES];
    if (!read_trimmed(pattern, variable))
        return;
    settings.ops = pattern;
    for (ik_typed_op op = {0}; ik_next_op(&op);)
        if (ik_op_matches(&op, pattern))
            return;
    refuse("%s: no op or family matches \"%s\"; docs/support.md lists them", variable, pattern);
}

static int64_t read_number(const char *variable, int64_t usual, int32_t least, int32_t most) {
    char value[VALUE_BYTES], *rest;
    if (!read_trimmed(value, variable))
        return usual;
    const int64_t number = strtoll(value, &rest, 10);
    if (*rest || number < least || number > most)
        refuse("%s: \"%s\" is not a whole number from %d to %d", variable, value, least, most);
    return number;
}

void read_settings(void) {
    read_isa("ISOKERN_TEST_ISA");
    read_ops("ISOKERN_TEST_OPS");
    settings.percent = read_number("ISOKERN_TEST_PERCENT", 100, 1, MOST_PERCENT);
    settings.record = read_number("ISOKERN_TEST_RECORD", 0, 0, 1);
    if (settings.record && settings.ops)
        refuse("ISOKERN_TEST_RECORD rewrites every op's digest, so unset ISOKERN_TEST_OPS");
}
