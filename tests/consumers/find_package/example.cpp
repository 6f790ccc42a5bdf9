// Every header compiles as C++, and the functions have C linkage.
#include <isokern/dlpack.h>
#include <isokern/isokern.h>

int main() {
    float data[] = {1, 2};
    int64_t shape[] = {2};
    const DLTensor dl{data, {kDLCPU, 0}, 1, {kDLFloat, 32, 1}, shape, nullptr, 0};
    ik_tensor x{};
    const bool ran =
        ik_from_dlpack(&x, &dl) == IK_OK && ik_binary(nullptr, IK_ADD, &x, &x, &x) == IK_OK;
    return ran && data[1] == 4 ? 0 : 1;
}
