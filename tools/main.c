#include "commands.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: isokern COMMAND [OPTION]...\n"
    "\n"
    "  info       the CPU's features, the chosen ISA, threads and versions\n"
    "      --kernels        what runs for each op and dtype, as a Markdown table\n"
    "  digest     one hash per op family; equal on any two machines with FMA\n"
    "  verify     fuzz each ISA level and the default context against the scalar reference\n"
    "      --seed N         the same seed draws the same cases (default: from the clock)\n"
    "      --seconds N      when to stop (default: 10, unless --cases is given)\n"
    "      --cases N        stop after this many cases\n"
    "      --op PATTERN     only these ops or families, as a shell pattern: 'gelu*', reduce\n"
    "      --isa NAME       only this ISA's levels\n"
    "      --replay CASE    run just the case that a failure printed\n"
    "      --json           print the result as JSON\n"
    "\n"
    "  -h, --help, --version\n"
    "\n"
    "info and digest follow ISOKERN_ISA and ISOKERN_THREADS.\n"
    "The exit status is 1 after a mismatch, and 2 after any other failure.\n";

void refuse(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("isokern: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(EXIT_TROUBLE);
}

int next_option(int argc, char **argv, const struct option *options) {
    const int letter = getopt_long(argc, argv, ":h", options, NULL);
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
    if (letter == -1 && optind < argc)
        refuse("unexpected argument \"%s\"; try --help", argv[optind]);
    return letter == -1 ? 0 : letter;
}

ik_context_options default_options(void) {
    ik_context_options options = {.size = sizeof options};
    if (ik_context_get_options(NULL, &options) != IK_OK)
        refuse("%s", strchr(ik_last_error(), ' ') + 1); /* without the function's name */
    return options;
}

/* Output is buffered, so a full disk may show only now. */
static void check_output(void) {
    if (fflush(stdout) == 0 && !ferror(stdout))
        return;
    fprintf(stderr, "isokern: cannot write the output: %s\n", strerror(errno));
    _Exit(EXIT_TROUBLE);
}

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
