/* What the CPU and the operating system can run. */
#ifndef IK_DISPATCH_CPU_H
#define IK_DISPATCH_CPU_H

#include <isokern/context.h>

typedef enum ik_cpu_feature {
    IK_CPU_AVX,
    IK_CPU_AVX2,
    IK_CPU_FMA,
    IK_CPU_F16C,
    IK_CPU_AVX512F,
    IK_CPU_AVX512CD,
    IK_CPU_AVX512BW,
    IK_CPU_AVX512DQ,
    IK_CPU_AVX512VL,
    IK_CPU_NEON,
    IK_CPU_FEATURE_COUNT
} ik_cpu_feature;

/* Bit i stands for feature i. */
typedef uint32_t ik_cpu_features;

/* The registers that decide an x86 CPU's features. xcr0 is 0 if XGETBV is not enabled. */
typedef struct ik_x86_registers {
    uint32_t leaf1_ecx, leaf7_ebx, xcr0;
} ik_x86_registers;

/* A feature counts only if the operating system also saves its registers. */
ik_cpu_features ik_x86_features(ik_x86_registers registers);

ik_cpu_features ik_detect_cpu_features(void);
const char *ik_cpu_feature_name(ik_cpu_feature feature);
bool ik_features_allow(ik_cpu_features features, ik_isa isa);

#endif
