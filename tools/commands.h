/* The subcommands of `isokern`. Each takes its own arguments, and returns the exit status. */
#ifndef IK_TOOLS_COMMANDS_H
#define IK_TOOLS_COMMANDS_H

#include <getopt.h>
#include <isokern/isokern.h>

enum { EXIT_MISMATCH = 1, EXIT_TROUBLE = 2 };

int info_command(int argc, char **argv);
int digest_command(int argc, char **argv);
int verify_command(int argc, char **argv);

/* Prints "isokern: message" to stderr and exits with EXIT_TROUBLE. */
_Noreturn __attribute__((format(printf, 1, 2))) void refuse(const char *format, ...);

/* The next option's letter, or 0 at the end. It deals with 'h' and with mistakes itself. */
int next_option(int argc, char **argv, const struct option *options);

/* The default context's settings; exits if the environment is bad. */
ik_context_options default_options(void);

#endif
