/* SplitMix64 (Steele, Lea and Flood, 2014): cases are the same on every machine. */
#ifndef IK_CASES_RNG_H
#define IK_CASES_RNG_H

#include <stdbool.h>
#include <stdint.h>

typedef struct ik_rng {
    uint64_t state;
} ik_rng;

static inline uint64_t ik_rng_next(ik_rng *rng) {
    uint64_t z = rng->state += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

/* Never draw twice in one expression or initialiser: C leaves the order to the compiler. */
static inline int64_t ik_rng_between(ik_rng *rng, int64_t least, int64_t most) {
    return least + (int64_t)(ik_rng_next(rng) % ((uint64_t)(most - least) + 1));
}

static inline bool ik_rng_one_in(ik_rng *rng, int64_t n) { return ik_rng_next(rng) % n == 0; }

static inline double ik_rng_real(ik_rng *rng, double low, double high) {
    return low + (high - low) * ((double)(int64_t)(ik_rng_next(rng) >> 11) * 0x1p-53);
}

/* A random order of 0, ..., n - 1. */
static inline void ik_rng_permutation(ik_rng *rng, int32_t *order, int32_t n) {
    for (int32_t i = 0; i < n; i++) {
        const int64_t j = ik_rng_between(rng, 0, i);
        order[i] = i;
        order[i] = order[j];
        order[j] = i;
    }
}

#endif
