/* Bit positions are from the CPUID and XSAVE chapters of Intel's Software Developer's Manual, and
 * from Linux's <asm/hwcap.h> for AArch64. */
#include "platform/features.h"

#ifdef __x86_64__
#include <cpuid.h>
#else
#include <sys/auxv.h>
#endif

bool ik_cpu_runs_fused_sleef;

enum { XCR0_YMM = 0x06, XCR0_ZMM = 0xe6, LEAF1_OSXSAVE = 1 << 27 };

static const struct {
    const char *name;
    ik_cpu_words needs;
} features[IK_FEATURE_COUNT] = {
    [IK_CPU_AVX] = {"avx", {.leaf1_ecx = 1U << 28, .xcr0 = XCR0_YMM}},
    [IK_CPU_AVX2] = {"avx2", {.leaf7_ebx = 1U << 5, .xcr0 = XCR0_YMM}},
    [IK_CPU_FMA] = {"fma", {.leaf1_ecx = 1U << 12, .xcr0 = XCR0_YMM}},
    [IK_CPU_F16C] = {"f16c", {.leaf1_ecx = 1U << 29, .xcr0 = XCR0_YMM}},
    [IK_CPU_AVX_VNNI] = {"avx_vnni", {.leaf7_1_eax = 1U << 4, .xcr0 = XCR0_YMM}},
    [IK_CPU_AVX512F] = {"avx512f", {.leaf7_ebx = 1U << 16, .xcr0 = XCR0_ZMM}},
    [IK_CPU_AVX512CD] = {"avx512cd", {.leaf7_ebx = 1U << 28, .xcr0 = XCR0_ZMM}},
    [IK_CPU_AVX512BW] = {"avx512bw", {.leaf7_ebx = 1U << 30, .xcr0 = XCR0_ZMM}},
    [IK_CPU_AVX512DQ] = {"avx512dq", {.leaf7_ebx = 1U << 17, .xcr0 = XCR0_ZMM}},
    [IK_CPU_AVX512VL] = {"avx512vl", {.leaf7_ebx = 1U << 31, .xcr0 = XCR0_ZMM}},
    [IK_CPU_AVX512_VNNI] = {"avx512_vnni", {.leaf7_ecx = 1U << 11, .xcr0 = XCR0_ZMM}},
    [IK_CPU_AVX512_BF16] = {"avx512_bf16", {.leaf7_1_eax = 1U << 5, .xcr0 = XCR0_ZMM}},
    [IK_CPU_NEON] = {"neon", {.hwcap = 1U << 1}},
    [IK_CPU_DOTPROD] = {"dotprod", {.hwcap = 1U << 20}},
};

ik_features ik_decode_features(ik_cpu_words words) {
    ik_features found = 0;
    for (ik_feature feature = 0; feature < IK_FEATURE_COUNT; feature++) {
        const ik_cpu_words needs = features[feature].needs;
        const uint32_t missing =
            (needs.leaf1_ecx & ~words.leaf1_ecx) | (needs.leaf7_ebx & ~words.leaf7_ebx) |
            (needs.leaf7_ecx & ~words.leaf7_ecx) | (needs.leaf7_1_eax & ~words.leaf7_1_eax) |
            (needs.xcr0 & ~words.xcr0) | (needs.hwcap & ~words.hwcap);
        found |= (ik_features)!missing << feature;
    }
    return found;
}

ik_features ik_detect_features(void) {
    ik_cpu_words words = {0};
#ifdef __x86_64__
    uint32_t eax, ebx, ecx, edx;
    __get_cpuid(1, &eax, &ebx, &words.leaf1_ecx, &edx);
    if (__get_cpuid_count(7, 0, &eax, &words.leaf7_ebx, &words.leaf7_ecx, &edx) && eax >= 1)
        __get_cpuid_count(7, 1, &words.leaf7_1_eax, &ebx, &ecx, &edx);
    if (words.leaf1_ecx & LEAF1_OSXSAVE)
        __asm__ volatile("xgetbv" : "=a"(words.xcr0), "=d"(edx) : "c"(0));
#else
    words.hwcap = (uint32_t)getauxval(AT_HWCAP);
#endif
    return ik_decode_features(words);
}

const char *ik_feature_name(ik_feature feature) { return features[feature].name; }
