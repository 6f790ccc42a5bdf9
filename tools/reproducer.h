/* A reproducer is a case and a way to run it: what `isokern verify` shrinks, prints and replays. */
#ifndef IK_TOOLS_REPRODUCER_H
#define IK_TOOLS_REPRODUCER_H

#include "cases/compare.h"

typedef struct reproducer {
    ik_case_spec spec;
    ik_run_config config;
} reproducer;

/* One word, which means the same case only to this version of the library. */
typedef struct reproducer_text {
    char text[160];
} reproducer_text;

reproducer_text format_reproducer(const reproducer *r);
bool parse_reproducer(reproducer *r, const char *text);

/* Replaces a reproducer that fails by the smallest and plainest one found that fails too. */
void shrink_reproducer(reproducer *r, bool (*fails)(const reproducer *candidate));

#endif
