#include "commands.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char program[] = "isokern";
const char usage[] =
    "usage: isokern COMMAND [OPTION]...\n"
    "\n"
    "  info       the CPU's features, the chosen ISA, threads and versions\n"
    "      --kernels        what runs for each op and dtype, as a Markdown table\n"
    "  digest     hash every op's outputs, and check them against this release's record\n"
    "      --isa NAME       on this ISA\n"
    "  verify     fuzz each ISA level and the default context against the scalar reference\n"
    "      --seed N         the same seed draws the same cases (default: from the clock)\n"
    "      --seconds N      when to stop (default: 10, unless --cases is given)\n"
    "      --cases N        stop after this many cases\n"
    "      --op PATTERN     only these ops or families, as a shell pattern: 'gelu*', reduce\n"
    "      --isa NAME       only this ISA's levels\n"
    "      --replay CASE    run just the case that a failure printed\n"
    "\n"
    "  --json     after any command: print the result as JSON\n"
    "  -h, --help, --version\n"
    "\n"
    "info and digest follow ISOKERN_ISA and ISOKERN_THREADS.\n"
    "The exit status is 1 after a mismatch, and 2 after any other failure.\n";

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        int (*run)(int argc, char **argv);
    } commands[] = {{"info", info_command}, {"digest", digest_command}, {"verify", verify_command}};
    static const struct option options[] = {
        {"help", no_argument, NULL, 'h'}, {"version", no_argument, NULL, 'v'}, {0}};

    atexit(check_output);
    if (argc > 1 && argv[1][0] != '-') {
        for (size_t i = 0; i < sizeof commands / sizeof commands[0]; i++)
            if (strcasecmp(argv[1], commands[i].name) == 0)
                return commands[i].run(argc - 1, argv + 1);
        refuse("unknown command \"%s\"; try --help", argv[1]);
    }
    if (next_option(argc, argv, options) == 'v') {
        printf("isokern %s\n", ik_version());
        return EXIT_SUCCESS;
    }
    fputs(usage, stderr);
    return EXIT_TROUBLE;
}
