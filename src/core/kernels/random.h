#ifndef IK_CORE_KERNELS_RANDOM_H
#define IK_CORE_KERNELS_RANDOM_H

#include "core/kernels/run.h"

/* Threefry-2x32 with 20 rounds (Salmon, Moraes, Dror and Shaw, 2011). */
enum { IK_THREEFRY_ROUNDS = 20, IK_THREEFRY_PARITY = 0x1bd11bda };

static inline int32_t ik_threefry_rotation(int32_t round) {
    static const int32_t rotations[] = {13, 15, 26, 6, 17, 29, 16, 24};
    return rotations[round % 8];
}

/* The Threefry kernels work on whole groups of this many blocks: their arrays have the room. */
enum { IK_THREEFRY_GROUP = 96 };

/* y = scale * x + offset, each step rounded, then clamped to [least, most]. The uniform kernel
 * first caps x. Every field is exact in the kernel's type. */
typedef struct ik_random_scaling {
    double cap, scale, offset, least, most;
} ik_random_scaling;

/* Block i, for i < n, is the encryption of (counter0 + i, counter1 + i). Its two words go to
 * words0[i] and words1[i]. */
typedef void ik_encrypt_counters_kernel(const uint32_t key[2], uint32_t counter0, uint32_t counter1,
                                        int64_t n, uint32_t *words0, uint32_t *words1);

/* Encrypts each block in place, under its own key. */
typedef void ik_encrypt_each_kernel(const uint32_t *keys0, const uint32_t *keys1, int64_t n,
                                    uint32_t *words0, uint32_t *words1);

/* The greatest of n logits. It is unspecified if one is NaN. */
typedef double ik_peak_kernel(const void *logits, int64_t n);

/* Sets each weight to 2^52 exp(logit - peak), rounded to an integer, or to 2^52 where the two are
 * equal. Returns their sum, or IK_NAN_WEIGHT if a logit is NaN. n is at most IK_MOST_WEIGHTS, and
 * `weights` has room for that many. */
typedef uint64_t ik_weigh_kernel(uint64_t *weights, const void *logits, int64_t n, double peak);

enum { IK_MOST_WEIGHTS = 1024 }; /* their sum fits 64 bits */
#define IK_NAN_WEIGHT UINT64_MAX

typedef struct ik_random_kernels {
    ik_encrypt_counters_kernel *encrypt_counters;
    ik_encrypt_each_kernel *encrypt_each;

    /* For f32 and f64, with an ik_random_scaling. For `uniform`, x is the fraction that one word
     * (two for f64) stands for. For `normal`, it is the input times the root of 2. */
    ik_run_kernel *uniform[IK_DTYPE_SLOTS], *normal[IK_DTYPE_SLOTS];

    /* For f32 and f64. */
    ik_peak_kernel *peak[IK_DTYPE_SLOTS];
    ik_weigh_kernel *weigh[IK_DTYPE_SLOTS];
} ik_random_kernels;

#endif
