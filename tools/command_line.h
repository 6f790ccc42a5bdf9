/* The arguments and the failures of `isokern` and `isokern-bench`. */
#ifndef IK_TOOLS_COMMAND_LINE_H
#define IK_TOOLS_COMMAND_LINE_H

#include <getopt.h>
#include <isokern/isokern.h>

enum { EXIT_MISMATCH = 1, EXIT_TROUBLE = 2 };

/* Each program defines these. */
extern const char program[], usage[];

/* Prints "program: message" to stderr and exits with EXIT_TROUBLE. */
__attribute__((noreturn, format(printf, 1, 2))) void refuse(const char *format, ...);

/* The same with the library's last message, less its function's name. */
__attribute__((noreturn)) void refuse_for_library(void);

/* For atexit. Output is buffered, so a full disk may show only then. */
void check_output(void);

/* The next option's letter, or 0 at the end, where at most `operands` arguments may be left. It
 * deals with 'h' and with mistakes itself. `letters` is getopt's list, and starts with ":h". */
int next_option_of(int argc, char **argv, const char *letters, const struct option *options,
                   int operands);

/* These exit if the text, or the environment, is bad. */
uint64_t parse_count(const char *option, const char *text, uint64_t least);
double parse_seconds(const char *text);
ik_isa parse_isa(const char *text);
ik_context_options default_options(void);

char *trim(char *text);

#endif
