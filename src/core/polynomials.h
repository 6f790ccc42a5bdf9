/* Coefficients from the constant term up, for the type being compiled. scripts/fit-polynomials
 * writes this file, and defines each function. A comment gives the fit's largest error. */
#ifndef IK_CORE_POLYNOMIALS_H
#define IK_CORE_POLYNOMIALS_H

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
/* 2^-22.3 */
static const float ERFC_ROOT[] = {0x1.18244ep-4F,  -0x1.356762p-3F,  0x1.152068p-3F,
                                  -0x1.b867c4p-5F, -0x1.7bc5dp-11F,  0x1.34c1a8p-7F,
                                  -0x1.53221ap-9F, -0x1.183642p-11F, 0x1.13b81ap-12F};
/* 2^-23.3 */
static const float NORMAL_TAIL[] = {0x1.82b4bep-1F,  -0x1.373e3cp+0F, 0x1.8c6c9cp+0F,
                                    -0x1.7dfe7cp+0F, 0x1.ef2c42p-1F,  -0x1.edc0f4p-3F,
                                    -0x1.e17ca2p-3F, 0x1.9069c6p-3F,  0x1.940134p-4F};
/* 2^-23.2 */
static const float ERFINV_MIDDLE[] = {0x1.c5bf86p-1F,   0x1.db2b9ap-3F,   0x1.79dfd2p-7F,
                                      -0x1.2d2078p-9F,  -0x1.5f5e5p-13F,  0x1.209ff2p-14F,
                                      -0x1.3360d8p-18F, -0x1.dfc068p-23F, 0x1.e7388ap-26F};
/* 2^-23.7 */
static const float ERFINV_TAIL[] = {0x1.6a9efcp+1F,  0x1.006db4p+0F,  0x1.355a9p-7F,
                                    -0x1.f367e8p-8F, 0x1.778f18p-8F,  -0x1.e25fe4p-9F,
                                    0x1.6600c8p-10F, 0x1.c0ecb4p-14F, -0x1.b9c4b8p-13F};
/* 2^-37.8 */
static const double POW_LOG2[] = {0x1.71547652bedeap+1, 0x1.ec709d12d8cdp-1, 0x1.27777fe25033p-1,
                                  0x1.a58d8b6e667b4p-2, 0x1.5ce82755c85e2p-2};
/* 2^-28.9 */
static const double POW_EXP2[] = {0x1.62e430b4c2e1ap-1,  0x1.ebfbdc7d927d9p-3,
                                  0x1.c6aee4199de48p-5,  0x1.3b2d1ca55e83cp-7,
                                  0x1.5f3fe8ff116b8p-10, 0x1.421ca47676bbep-13};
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
/* 2^-47.6 */
static const double ERFC_ROOT[] = {
    0x1.1824463a478fbp-4,   -0x1.356d821292826p-3,  0x1.151483125512cp-3,   -0x1.b79f96360a681p-5,
    -0x1.2142799755bb1p-11, 0x1.2f143efb95975p-7,   -0x1.7a81b7bd60423p-9,  -0x1.aaa9e5f8a1918p-12,
    0x1.ca9674f6dd81cp-12,  -0x1.c3ac4cf6bdc87p-15, -0x1.0265ca3abdcddp-15, 0x1.58d68937c455p-17,
    0x1.8cd978ebf5d0ap-21,  -0x1.d503a3e07c155p-21, 0x1.43a19cb7280afp-24,  0x1.90112d4b9dafcp-25,
    -0x1.80feb674e4ee3p-27, -0x1.328c3881cecb4p-30, 0x1.d65e50e4fc2dbp-31,  -0x1.39a6b556fb68bp-33,
    0x1.022fc5db479dap-37,  0x1.19502a9399629p-41,  -0x1.ed49b8d35be0fp-45};
/* 2^-52.6 */
static const double NORMAL_TAIL[] = {
    0x1.82b4bb8c94dcdp-1, -0x1.373e3a893c27dp+0, 0x1.8c6dbf2cfc3bfp+0,  -0x1.7dff2bff698cp+0,
    0x1.eec4cc3e37e29p-1, -0x1.ee2760ff89c3bp-3, -0x1.c81719bd953a1p-3, 0x1.ab825eb2ab7ep-3,
    0x1.17a49f93aef53p-5, -0x1.e4a3e6a2d5fa8p-4, -0x1.0007f16c4e58ap-9, 0x1.26cc4017d5c61p-4,
    0x1.7f4a797fa84f9p-9, -0x1.8ceba2615e753p-5, -0x1.4e229f355b648p-7, 0x1.0fb0b36dcf00fp-5,
    0x1.15f825b1829d4p-6, -0x1.3933424e09808p-6, -0x1.30fdef1ff92b9p-6, 0x1.427fd13d3bf54p-8,
    0x1.67d42175e67abp-7, 0x1.8f75c8d86445ep-9};
/* 2^-54.4 */
static const double ERFINV_MIDDLE[] = {
    0x1.c5bf891b4ef6bp-1,   0x1.db29fb2fee551p-3,   0x1.7a72e72c2e921p-7,  -0x1.32110260eccbdp-9,
    -0x1.0c86b7266741ap-13, 0x1.87013a7a3eb64p-15,  0x1.0f21b7c5691c2p-19, -0x1.0fdba4f785b6p-20,
    -0x1.3df14ed7db9e4p-25, 0x1.8252fa27c48aap-26,  0x1.15b01c186a78ep-30, -0x1.7b37694beb5aep-31,
    0x1.2723c5c689735p-34,  -0x1.64ab6c90d6657p-36, 0x1.63041372058a4p-37, -0x1.59214a10f5bfep-39,
    0x1.6d8943b4b6e85p-42,  -0x1.8a0eb73ae325ep-46, 0x1.8c2e56ce73d89p-54, 0x1.f0c2426d22cebp-54,
    -0x1.26594d77cb0f5p-57, 0x1.d9c8ae398f5ccp-63};
/* 2^-51.5 */
static const double ERFINV_TAIL[] = {
    0x1.eb7e0914cbf1dp+1,   0x1.026e265c38c28p+0,   0x1.4a42eb3cf0fa3p-10,  -0x1.c79a1b0ffac79p-11,
    0x1.508bb6e1c1b05p-12,  -0x1.ee5c5b9147808p-14, 0x1.d308ff18e0e01p-15,  -0x1.110ad0ff6db92p-15,
    0x1.394467f7974afp-16,  -0x1.29f3aa2edf5cp-17,  0x1.949d9acb143e4p-19,  -0x1.be5b94e9fd393p-22,
    -0x1.26b833055ea09p-22, 0x1.009009c2984aep-22,  -0x1.93a89e04cc0bp-24,  0x1.0416f5e525b8ep-26,
    0x1.8c20f8d9e3a4p-28,   -0x1.4ae9853bbaa14p-28, 0x1.7bbd7af53d3a3p-30,  -0x1.463ffd7b4cefp-34,
    -0x1.a281d0c2e15e6p-35, 0x1.b5c575bbaaa04p-36,  -0x1.a246a444909c6p-36, 0x1.37ac2d0b4fe61p-37,
    0x1.a322213a95013p-40,  -0x1.acaf48fb56383p-40, 0x1.443f9c3c52762p-43,  0x1.38bf19e8a0917p-44,
    -0x1.cdd0a3f2908e9p-47};
#endif

#endif
