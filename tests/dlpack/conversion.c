#include "support/harness.h"
#include <isokern/dlpack.h>

START_TEST(every_dtype_comes_back) {
    ik_c128 data[6];
    for (ik_dtype dtype = IK_BOOL; ik_dtype_known(dtype); dtype++) {
        const ik_tensor *tensor = IK_DENSE(data, dtype, 2, 3);
        int64_t strides[2];
        DLTensor dl;
        ik_tensor back;
        EXPECT_OK(ik_to_dlpack(&dl, strides, tensor));
        ck_assert(dl.data == data && dl.device.device_type == kDLCPU && dl.byte_offset == 0);
        ck_assert(dl.ndim == 2 && dl.shape[1] == 3 && dl.strides[0] == 3 && dl.strides[1] == 1);
        ck_assert(dl.dtype.lanes == 1 && dl.dtype.bits == 8 * ik_dtype_size(dtype));
        EXPECT_OK(ik_from_dlpack(&back, &dl));
        ck_assert(back.data == data && back.dtype == dtype && back.shape == tensor->shape);
    }
}
END_TEST

START_TEST(codes_are_the_headers) {
    static const struct {
        ik_dtype dtype;
        uint8_t code;
    } pairs[] = {
        {IK_I8, kDLInt},
        {IK_U64, kDLUInt},
        {IK_F16, kDLFloat},
        {IK_BF16, kDLBfloat},
        {IK_C64, kDLComplex},
#ifdef DLPACK_MAJOR_VERSION
        {IK_BOOL, kDLBool},
#if DLPACK_MAJOR_VERSION > 1 || DLPACK_MINOR_VERSION >= 1
        {IK_F8E4M3, kDLFloat8_e4m3fn},
        {IK_F8E5M2, kDLFloat8_e5m2},
#endif
#endif
    };
    uint64_t data = 0;
    for (int32_t i = 0; i < IK_COUNT(pairs); i++) {
        DLTensor dl;
        EXPECT_OK(ik_to_dlpack(&dl, NULL, IK_SCALAR(&data, pairs[i].dtype)));
        ck_assert_int_eq(dl.dtype.code, pairs[i].code);
    }
}
END_TEST

START_TEST(an_op_writes_through_an_offset_reversed_view) {
    float data[] = {1, 2, 3, 4};
    const DLTensor dl = {data,           {kDLCPU, 0},     1, {kDLFloat, 32, 1},
                         (int64_t[]){2}, (int64_t[]){-2}, 12};
    ik_tensor x;
    EXPECT_OK(ik_from_dlpack(&x, &dl));
    EXPECT_OK(ik_binary(NULL, IK_MUL, &x, &x, &x));
    ck_assert(data[0] == 1 && data[1] == 4 && data[2] == 3 && data[3] == 16);
}
END_TEST

START_TEST(what_cannot_be_viewed_is_refused) {
    float data[4];
    ik_tensor x;
    DLTensor dl = {data, {kDLCUDA, 0}, 0, {kDLFloat, 32, 1}};
    EXPECT_ERROR(ik_from_dlpack(&x, &dl), IK_UNSUPPORTED, "device type 2");
    dl = (DLTensor){data, {kDLCPU, 0}, 0, {kDLFloat, 32, 4}};
    EXPECT_ERROR(ik_from_dlpack(&x, &dl), IK_UNSUPPORTED, "4 lane(s)");
    dl = (DLTensor){data, {kDLCPU, 0}, 0, {kDLInt, 4, 1}};
    EXPECT_ERROR(ik_from_dlpack(&x, &dl), IK_UNSUPPORTED, "code 0, 4 bits");
    dl = (DLTensor){data, {kDLCPU, 0}, 0, {kDLFloat, 32, 1}, .byte_offset = 1};
    EXPECT_ERROR(ik_from_dlpack(&x, &dl), IK_INVALID_ARGUMENT, "not aligned");
    EXPECT_ERROR(ik_to_dlpack(&dl, NULL, IK_DENSE(data, IK_F32, 4)), IK_INVALID_ARGUMENT,
                 "strides is NULL");
}
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_test(tests, every_dtype_comes_back);
    tcase_add_test(tests, codes_are_the_headers);
    tcase_add_test(tests, an_op_writes_through_an_offset_reversed_view);
    tcase_add_test(tests, what_cannot_be_viewed_is_refused);
}
