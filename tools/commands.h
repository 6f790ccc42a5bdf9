/* The subcommands of `isokern`. Each takes its own arguments, and returns the exit status. */
#ifndef IK_TOOLS_COMMANDS_H
#define IK_TOOLS_COMMANDS_H

#include "command_line.h"

int info_command(int argc, char **argv);
int digest_command(int argc, char **argv);
int verify_command(int argc, char **argv);

static inline int next_option(int argc, char **argv, const struct option *options) {
    return next_option_of(argc, argv, ":h", options, 0);
}

#endif
