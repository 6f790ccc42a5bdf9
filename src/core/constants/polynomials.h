/* Coefficients from the constant term up, for the type being compiled. scripts/fit-polynomials
 * writes this file, and defines each function. A comment gives the fit's largest error. */
#ifndef IK_CORE_CONSTANTS_POLYNOMIALS_H
#define IK_CORE_CONSTANTS_POLYNOMIALS_H

#if NUMBER_BITS == 32
/* 2^-26.1 */
static const float EXP_REST[] = {0x1p-1F, 0x1.5554aep-3F, 0x1.5554e2p-5F, 0x1.1228d6p-7F,
                                 0x1.6d543p-10F};
/* 2^-30.2 */
static const float LOG_REST[] = {0x1.55557ap-1F, 0x1.995ed6p-2F, 0x1.31e088p-2F};
/* 2^-27.8 */
static const float TANH_REST[] = {-0x1.555534p-2F, 0x1.110762p-3F, -0x1.b8439ap-5F, 0x1.525326p-6F,
                                  -0x1.769de4p-8F};
/* 2^-29.3 */
static const float ERF_REST[] = {0x1.06eba8p-3F, -0x1.81273ep-2F,  0x1.ce2cf2p-4F, -0x1.b7f88cp-6F,
                                 0x1.54017p-8F,  -0x1.a3d7ecp-11F, 0x1.4916f2p-14F};
/* 2^-29.6 */
static const float ERFC_ROOT[] = {0x1.182446p-4F,   -0x1.356d78p-3F,  0x1.151492p-3F,
                                  -0x1.b7a242p-5F,  -0x1.222b26p-11F, 0x1.2f4076p-7F,
                                  -0x1.79adf8p-9F,  -0x1.b4387cp-12F, 0x1.c1afap-12F,
                                  -0x1.7e917ap-15F, -0x1.b75e5ap-16F, 0x1.a41cfep-18F};
/* 2^-25.5 */
static const float NORMAL_TAIL[] = {
    0x1.82b4bcp-1F,  -0x1.373e38p+0F, 0x1.8c6d8ep+0F, -0x1.7e0034p+0F, 0x1.eed726p-1F,
    -0x1.ed06ccp-3F, -0x1.ccbff2p-3F, 0x1.9a5242p-3F, 0x1.78200ep-5F,  -0x1.11f9bap-4F};
/* 2^-25.0 */
static const float ERFINV_MIDDLE[] = {0x1.c5bf8ap-1F,   0x1.db29b6p-3F,   0x1.7a8b46p-7F,
                                      -0x1.330d0ep-9F,  -0x1.ebf1aap-14F, 0x1.385b8p-15F,
                                      0x1.e541f8p-18F,  -0x1.81b91cp-19F, 0x1.8f06d4p-22F,
                                      -0x1.883366p-26F, 0x1.327b6p-31F};
/* 2^-26.6 */
static const float ERFINV_TAIL[] = {
    0x1.6a9efcp+1F,  0x1.006dc8p+0F,  0x1.358074p-7F,  -0x1.f4ad9ap-8F,  0x1.749cc6p-8F,
    -0x1.d61c08p-9F, 0x1.86c3e8p-10F, -0x1.3ba6dp-14F, -0x1.4a39c6p-12F, 0x1.0a377ap-13F};
#else
/* 2^-61.7 */
static const double EXP_REST[] = {0x1p-1,
                                  0x1.5555555555559p-3,
                                  0x1.5555555555558p-5,
                                  0x1.111111110f64cp-7,
                                  0x1.6c16c16c14f6p-10,
                                  0x1.a01a01b008dc6p-13,
                                  0x1.a01a01add8509p-16,
                                  0x1.71ddf7ff256ecp-19,
                                  0x1.27e4cb0e314c2p-22,
                                  0x1.af5f4ba4fe8c9p-26,
                                  0x1.1f8dbd62862c3p-29};
/* 2^-59.5 */
static const double LOG_REST[] = {0x1.5555555555593p-1, 0x1.999999997fbp-2,   0x1.2492494211f45p-2,
                                  0x1.c71c51f19b29bp-3, 0x1.7466435f22914p-3, 0x1.39a14f410c20dp-3,
                                  0x1.2f0963710a809p-3};
/* 2^-56.5 */
static const double TANH_REST[] = {
    -0x1.5555555555503p-2,  0x1.111111110b084p-3,  -0x1.ba1ba1b52e735p-5,  0x1.664f47818fc25p-6,
    -0x1.226e16d08f444p-7,  0x1.d6cf3b8fddc7bp-9,  -0x1.7d696035b3da1p-10, 0x1.336aa7d31ebcap-11,
    -0x1.df78b4672dee6p-13, 0x1.43dd8c7800e72p-14, -0x1.0e362767f1126p-16};
/* 2^-56.0 */
static const double ERF_REST[] = {
    0x1.06eba8214db68p-3,  -0x1.812746b0379b2p-2,  0x1.ce2f21a0408cfp-4,  -0x1.b82ce311edfcdp-6,
    0x1.565bccf7e07e3p-8,  -0x1.c02db0144705cp-11, 0x1.f9a2b74c9d59ep-14, -0x1.f4ca1fc44e7adp-17,
    0x1.b97e3ed22fc78p-20, -0x1.5bfe5556daf2ep-23, 0x1.d6e2faa79ef26p-27, -0x1.ab1321e9a4b9ep-31};
/* 2^-58.3 */
static const double ERFC_ROOT[] = {
    0x1.1824463a47e2p-4,    -0x1.356d82128e696p-3,  0x1.151483124b9cbp-3,   -0x1.b79f96387e267p-5,
    -0x1.21427953f460fp-11, 0x1.2f143f6083811p-7,   -0x1.7a81b7ed0b221p-9,  -0x1.aaaa1eeaba8cdp-12,
    0x1.ca967e56ae8b3p-12,  -0x1.c3a807bb3597fp-15, -0x1.026746b365c44p-15, 0x1.58bf8cf044f88p-17,
    0x1.8db964ec75b93p-21,  -0x1.d4063d016e6b2p-21, 0x1.3b8c701f596b7p-24,  0x1.8d793258b3732p-25,
    -0x1.5e68e91d1a578p-27, -0x1.8fcf07e62132bp-30, 0x1.898284a57671ap-31,  0x1.034dc4d244c94p-39,
    -0x1.4b823f66ced09p-35, 0x1.1d45014433b43p-38,  0x1.d641cd352e7f8p-40,  -0x1.6297645981441p-41,
    0x1.bc46802eac7c1p-44,  -0x1.28749d00f9e26p-47, 0x1.80e661cebeafap-52,  -0x1.265d27ef50cc6p-58};
/* 2^-54.7 */
static const double NORMAL_TAIL[] = {
    0x1.82b4bb8c94dcep-1, -0x1.373e3a893c28ap+0,  0x1.8c6dbf2cfc2c5p+0,  -0x1.7dff2bff68431p+0,
    0x1.eec4cc3e48159p-1, -0x1.ee276104499b3p-3,  -0x1.c81719cca3206p-3, 0x1.ab825fb32176ep-3,
    0x1.17a4a78573ec5p-5, -0x1.e4a4220fb6ab8p-4,  -0x1.0012cb2419f3ap-9, 0x1.26d065b845c43p-4,
    0x1.7fee068b04428p-9, -0x1.8d48e11197367p-5,  -0x1.4fd0c24d07efdp-7, 0x1.124a2a0e24558p-5,
    0x1.1bf9f728fe39ep-6, -0x1.50163e41fe2a8p-6,  -0x1.4c8680b4d07a6p-6, 0x1.12beb1f596593p-7,
    0x1.f88a7807969ap-7,  -0x1.581bd34eb1a05p-11, -0x1.49cdc5969dc6ep-8};
/* 2^-54.4 */
static const double ERFINV_MIDDLE[] = {
    0x1.c5bf891b4ef6bp-1,   0x1.db29fb2fee551p-3,   0x1.7a72e72c2e921p-7,  -0x1.32110260eccbdp-9,
    -0x1.0c86b7266741ap-13, 0x1.87013a7a3eb64p-15,  0x1.0f21b7c5691c2p-19, -0x1.0fdba4f785b6p-20,
    -0x1.3df14ed7db9e4p-25, 0x1.8252fa27c48aap-26,  0x1.15b01c186a78ep-30, -0x1.7b37694beb5aep-31,
    0x1.2723c5c689735p-34,  -0x1.64ab6c90d6657p-36, 0x1.63041372058a4p-37, -0x1.59214a10f5bfep-39,
    0x1.6d8943b4b6e85p-42,  -0x1.8a0eb73ae325ep-46, 0x1.8c2e56ce73d89p-54, 0x1.f0c2426d22cebp-54,
    -0x1.26594d77cb0f5p-57, 0x1.d9c8ae398f5ccp-63};
/* 2^-53.7 */
static const double ERFINV_TAIL[] = {
    0x1.eb7e0914cbf1ap+1,   0x1.026e265c38c3cp+0,   0x1.4a42eb3d9a18ep-10,  -0x1.c79a1b114fdffp-11,
    0x1.508bb6ad3ecf7p-12,  -0x1.ee5c5b201a3e7p-14, 0x1.d3090c1153277p-15,  -0x1.110ad5a6e403bp-15,
    0x1.3943fc6225cap-16,   -0x1.29f36eb129955p-17, 0x1.94a600d6c7cb2p-19,  -0x1.be6b958ef222ap-22,
    -0x1.2725aadadcd51p-22, 0x1.00a87269b254dp-22,  -0x1.91c0477c147b5p-24, 0x1.02673d98bbf2bp-26,
    0x1.7425ec052e46bp-28,  -0x1.4578318292316p-28, 0x1.b19bcb2a63b7bp-30,  -0x1.098b1de29728p-33,
    -0x1.15eebd43d83c7p-33, 0x1.88f302e494026p-35,  -0x1.787480aca7c4bp-40, 0x1.96fef8c45e9a3p-39,
    -0x1.98f3451060bc1p-39, -0x1.43f158a98660ap-42, 0x1.8bede60d620dfp-41,  -0x1.b071918f7f3bep-44,
    -0x1.e6a8a4521c8dp-45,  0x1.cb6d51f73f5d5p-47,  0x1.7a1075191af34p-50,  -0x1.e52cd7e36d19cp-52};
/* 2^-37.8 */
static const double POW_LOG2[] = {0x1.71547652bedeap+1, 0x1.ec709d12d8cdp-1, 0x1.27777fe25033p-1,
                                  0x1.a58d8b6e667b4p-2, 0x1.5ce82755c85e2p-2};
/* 2^-28.9 */
static const double POW_EXP2[] = {0x1.62e430b4c2e1ap-1,  0x1.ebfbdc7d927d9p-3,
                                  0x1.c6aee4199de48p-5,  0x1.3b2d1ca55e83cp-7,
                                  0x1.5f3fe8ff116b8p-10, 0x1.421ca47676bbep-13};
#endif

#endif
