/* Bit positions are from the CPUID and XSAVE chapters of Intel's Software Developer's Manual. */
#include "dispatch/cpu.h"

#include "core/cpu.h"
#ifdef __x86_64__
#include <cpuid.h>
#endif

bool ik_cpu_runs_fused_sleef;

enum { XCR0_YMM = 0x06, XCR0_ZMM = 0xe6, LEAF1_OSXSAVE = 1 << 27 };

static const struct {
    const char *name;
    ik_x86_registers needs;
} features[IK_CPU_FEATURE_COUNT] = {
    [IK_CPU_AVX] = {"avx", {1U << 28, 0, XCR0_YMM}},
    [IK_CPU_AVX2] = {"avx2", {0, 1U << 5, XCR0_YMM}},
    [IK_CPU_FMA] = {"fma", {1U << 12, 0, XCR0_YMM}},
    [IK_CPU_F16C] = {"f16c", {1U << 29, 0, XCR0_YMM}},
    [IK_CPU_AVX512F] = {"avx512f", {0, 1U << 16, XCR0_ZMM}},
    [IK_CPU_AVX512CD] = {"avx512cd", {0, 1U << 28, XCR0_ZMM}},
    [IK_CPU_AVX512BW] = {"avx512bw", {0, 1U << 30, XCR0_ZMM}},
    [IK_CPU_AVX512DQ] = {"avx512dq", {0, 1U << 17, XCR0_ZMM}},
    [IK_CPU_AVX512VL] = {"avx512vl", {0, 1U << 31, XCR0_ZMM}},
    [IK_CPU_NEON] = {"neon", {0, 0, 0}},
};

static bool has_all(uint32_t bits, uint32_t wanted) { return (bits & wanted) == wanted; }

ik_cpu_features ik_x86_features(ik_x86_registers registers) {
    ik_cpu_features found = 0;
    for (int32_t i = IK_CPU_AVX; i <= IK_CPU_AVX512VL; i++)
        if (has_all(registers.leaf1_ecx, features[i].needs.leaf1_ecx) &&
            has_all(registers.leaf7_ebx, features[i].needs.leaf7_ebx) &&
            has_all(registers.xcr0, features[i].needs.xcr0))
            found |= 1U << i;
    return found;
}

ik_cpu_features ik_detect_cpu_features(void) {
#ifdef __x86_64__
    ik_x86_registers registers = {0};
    uint32_t eax, ebx, ecx, edx;
    __get_cpuid(1, &eax, &ebx, &registers.leaf1_ecx, &edx);
    __get_cpuid_count(7, 0, &eax, &registers.leaf7_ebx, &ecx, &edx);
    if (registers.leaf1_ecx & LEAF1_OSXSAVE)
        __asm__ volatile("xgetbv" : "=a"(registers.xcr0), "=d"(edx) : "c"(0));
    return ik_x86_features(registers);
#else
    return 1U << IK_CPU_NEON; /* part of every AArch64 CPU */
#endif
}

const char *ik_cpu_feature_name(ik_cpu_feature feature) { return features[feature].name; }

bool ik_features_allow(ik_cpu_features found, ik_isa isa) {
    switch (isa) {
    case IK_ISA_AUTO:
    case IK_ISA_SCALAR: return true;
    case IK_ISA_AVX2: return has_all(found, (2U << IK_CPU_F16C) - 1);
    case IK_ISA_AVX512: return has_all(found, (2U << IK_CPU_AVX512VL) - 1);
    case IK_ISA_NEON: return has_all(found, 1U << IK_CPU_NEON);
    }
    return false;
}
