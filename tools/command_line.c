#include "command_line.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void refuse(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s: ", program);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(EXIT_TROUBLE);
}

void refuse_for_library(void) { refuse("%s", strchr(ik_last_error(), ' ') + 1); }

int next_option_of(int argc, char **argv, const char *letters, const struct option *options,
                   int operands) {
    const int letter = getopt_long(argc, argv, letters, options, NULL);
    if (letter == 'h') {
        fputs(usage, stdout);
        exit(EXIT_SUCCESS);
    }
    if (letter == ':')
        refuse("%s needs a value", argv[optind - 1]);
    if (letter == '?' && optopt && argv[optind - 1][1] != '-')
        refuse("unknown option -%c; try --help", optopt);
    if (letter == '?')
        refuse("unknown option %s; try --help", argv[optind - 1]);
    if (letter == -1 && optind + operands < argc)
        refuse("unexpected argument \"%s\"; try --help", argv[optind + operands]);
    return letter == -1 ? 0 : letter;
}

ik_context_options default_options(void) {
    ik_context_options options = {.size = sizeof options};
    if (ik_context_get_options(NULL, &options) != IK_OK)
        refuse_for_library();
    return options;
}

void check_output(void) {
    if (fflush(stdout) == 0 && !ferror(stdout))
        return;
    fprintf(stderr, "%s: cannot write the output: %s\n", program, strerror(errno));
    _Exit(EXIT_TROUBLE);
}

char *trim(char *text) {
    text += strspn(text, " \t");
    for (size_t end = strlen(text); end > 0 && strchr(" \t\r\n", text[end - 1]); end--)
        text[end - 1] = '\0';
    return text;
}

uint64_t parse_count(const char *option, const char *text, uint64_t least) {
    char *rest;
    errno = 0;
    const uint64_t count = strtoull(text, &rest, 10);
    if (rest == text || *rest || errno || text[0] == '-' || count < least)
        refuse("%s needs a whole number from %" PRIu64 " to 2^64 - 1, not \"%s\"", option, least,
               text);
    return count;
}

double parse_seconds(const char *text) {
    char *rest;
    const double seconds = strtod(text, &rest);
    if (*rest || !(seconds > 0))
        refuse("--seconds needs a number above 0, not \"%s\"", text);
    return seconds;
}

ik_isa parse_isa(const char *text) {
    ik_isa isa;
    if (ik_isa_from_name(&isa, text) != IK_OK)
        refuse("--isa: %s", strchr(ik_last_error(), ' ') + 1);
    if (!ik_isa_supported(isa))
        refuse("%s cannot run here", ik_isa_name(isa));
    return isa;
}
