/* The few macros and integer helpers that every folder uses. */
#ifndef IK_PLATFORM_BASE_H
#define IK_PLATFORM_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define IK_CACHE_LINE 64
#define IK_PAGE_BYTES 4096     /* the hardware's prefetcher starts afresh in each */
#define IK_L1_BYTES (32 << 10) /* of data, in the smallest cores that we tune for */

#define IK_COUNT(array) ((int32_t)(sizeof(array) / sizeof((array)[0])))

#define IK_PASTE(a, b) a##b
#define IK_JOIN(a, b) IK_PASTE(a, b)

/* IK_INLINE is for code whose speed depends on constant arguments, function pointers among them,
 * folding away. IK_UNROLL unrolls the next loop, whose count is a small constant, to keep arrays in
 * registers. Under a sanitizer, so much code would take twenty minutes to compile. */
#ifdef IK_SANITIZED
#define IK_INLINE static inline
#define IK_UNROLL_BY(times)
#else
#define IK_INLINE static inline __attribute__((always_inline))
#define IK_PRAGMA(text) _Pragma(#text)
#define IK_UNROLL_BY(times) IK_PRAGMA(GCC unroll times)
#endif
#define IK_UNROLL IK_UNROLL_BY(32)

/* Brings a line into L2. The address is an integer because it may lie outside any object. */
IK_INLINE void ik_prefetch(uintptr_t address) {
    __builtin_prefetch((const void *)address, 0, 2); /* NOLINT(performance-no-int-to-ptr) */
}

/* Brings bytes into L1, for a stream that is read a few pages later. */
IK_INLINE void ik_prefetch_stream(uintptr_t address, int64_t bytes) {
    IK_UNROLL
    for (int64_t i = 0; i < bytes; i += IK_CACHE_LINE)
        __builtin_prefetch((const void *)(address + i)); /* NOLINT(performance-no-int-to-ptr) */
}

static inline int64_t ik_min(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t ik_max(int64_t a, int64_t b) { return a > b ? a : b; }
static inline int64_t ik_abs(int64_t a) { return a < 0 ? -a : a; }
static inline int64_t ik_ceil_div(int64_t a, int64_t b) { return a / b + (a % b > 0); }
static inline int32_t ik_bit_length(uint64_t a) { return a ? 64 - __builtin_clzll(a) : 0; }
static inline int64_t ik_floor_power_of_2(int64_t a) {
    return (int64_t)1 << (63 - __builtin_clzll(a));
}
static inline int64_t ik_round_up(int64_t a, int64_t unit) { return ik_ceil_div(a, unit) * unit; }

#endif
