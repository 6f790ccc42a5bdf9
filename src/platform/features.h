/* What the CPU and the operating system can run. */
#ifndef IK_PLATFORM_FEATURES_H
#define IK_PLATFORM_FEATURES_H

#include <stdbool.h>
#include <stdint.h>

typedef enum ik_feature {
    IK_CPU_AVX,
    IK_CPU_AVX2,
    IK_CPU_FMA,
    IK_CPU_F16C,
    IK_CPU_AVX_VNNI,
    IK_CPU_AVX512F,
    IK_CPU_AVX512CD,
    IK_CPU_AVX512BW,
    IK_CPU_AVX512DQ,
    IK_CPU_AVX512VL,
    IK_CPU_AVX512_VNNI,
    IK_CPU_AVX512_BF16,
    IK_CPU_NEON,
    IK_CPU_DOTPROD,
    IK_FEATURE_COUNT
} ik_feature;

typedef uint32_t ik_features;
#define IK_FEATURE(name) ((ik_features)1 << IK_CPU_##name)

/* The words in which a CPU tells its features. Those of another architecture are 0, as is xcr0 if
 * XGETBV is not enabled. */
typedef struct ik_cpu_words {
    uint32_t leaf1_ecx, leaf7_ebx, leaf7_ecx, leaf7_1_eax, xcr0; /* x86-64 */
    uint32_t hwcap;                                              /* AArch64 */
} ik_cpu_words;

/* A feature counts only if the operating system also saves its registers. */
ik_features ik_decode_features(ik_cpu_words words);

ik_features ik_detect_features(void);
const char *ik_feature_name(ik_feature feature);

/* Whether SLEEF's scalar FMA functions can run, which on x86-64 need AVX2 as well. The scalar
 * kernels ask for each element, so dispatch/ sets it at load time. */
extern bool ik_cpu_runs_fused_sleef;

#endif
