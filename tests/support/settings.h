/* What the ISOKERN_TEST_ variables ask for. Their values ignore case and surrounding spaces. */
#ifndef IK_TESTS_SETTINGS_H
#define IK_TESTS_SETTINGS_H

#include <isokern/isokern.h>

typedef struct test_settings {
    ik_isa isa;      /* only this ISA's levels, unless it is IK_ISA_AUTO */
    const char *ops; /* a shell pattern for ops or families, or NULL for all */
    int64_t percent; /* of the usual number of random repeats; emulated runs lower it */
    bool record;     /* write the digests before checking them */
} test_settings;

extern test_settings settings;

/* A mistyped value would test nothing and pass, so it ends the program. */
void read_settings(void);

/* Prints "isokern-tests: message" to stderr, and exits with status 2. */
_Noreturn __attribute__((format(printf, 1, 2))) void refuse(const char *format, ...);

#endif
