/* Plain loops over SLEEF's f32 functions. n must be a multiple of 16. */
#ifndef IK_BENCHMARKS_BARE_SLEEF_H
#define IK_BENCHMARKS_BARE_SLEEF_H

#include <stdint.h>

typedef struct bare_loop {
    const char *op;
    void (*run)(float *out, const float *x, int64_t n);
} bare_loop;

/* Each ends with an empty entry. Weak, since a build has only some of the ISAs. */
extern const bare_loop bare_sleef_avx2[] __attribute__((weak));
extern const bare_loop bare_sleef_avx512[] __attribute__((weak));
extern const bare_loop bare_sleef_neon[] __attribute__((weak));

#endif
