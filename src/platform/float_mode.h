/* Each thread that runs a kernel first enters the standard floating-point mode: round to nearest,
 * subnormals kept, no traps. <fenv.h> cannot reach flush-to-zero, so this reads the register. */
#ifndef IK_PLATFORM_FLOAT_MODE_H
#define IK_PLATFORM_FLOAT_MODE_H

#include <stdint.h>

typedef uint32_t ik_float_mode;

#if defined(__x86_64__)
enum { IK_STANDARD_FLOAT_MODE = 0x1f80, IK_FLOAT_STATUS_BITS = 0x3f };

static inline ik_float_mode ik_float_mode_get(void) {
    ik_float_mode mxcsr;
    __asm__ volatile("stmxcsr %0" : "=m"(mxcsr));
    return mxcsr;
}

static inline void ik_float_mode_set(ik_float_mode mxcsr) {
    __asm__ volatile("ldmxcsr %0" : : "m"(mxcsr) : "memory");
}
#elif defined(__aarch64__)
enum { IK_STANDARD_FLOAT_MODE = 0, IK_FLOAT_STATUS_BITS = 0 };

static inline ik_float_mode ik_float_mode_get(void) {
    uint64_t fpcr;
    __asm__ volatile("mrs %0, fpcr" : "=r"(fpcr));
    return (ik_float_mode)fpcr;
}

static inline void ik_float_mode_set(ik_float_mode fpcr) {
    __asm__ volatile("msr fpcr, %0" : : "r"((uint64_t)fpcr) : "memory");
}
#else
#error "isokern supports x86-64 and AArch64"
#endif

/* Writing the register is slow, and the caller's mode is nearly always the standard one. */
static inline int ik_float_mode_is_standard(ik_float_mode mode) {
    return (mode & ~(ik_float_mode)IK_FLOAT_STATUS_BITS) == IK_STANDARD_FLOAT_MODE;
}

static inline ik_float_mode ik_float_mode_enter(void) {
    const ik_float_mode callers = ik_float_mode_get();
    if (!ik_float_mode_is_standard(callers))
        ik_float_mode_set(IK_STANDARD_FLOAT_MODE);
    return callers;
}

static inline void ik_float_mode_leave(ik_float_mode callers) {
    if (!ik_float_mode_is_standard(callers))
        ik_float_mode_set(callers);
}

#endif
