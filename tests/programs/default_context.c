/* Makes one call on the default context, which a process sets up only once, and reports. */
#include <isokern/isokern.h>
#include <stdio.h>

int main(void) {
    float x = 0, out = -7;
    const ik_status status = ik_unary(NULL, IK_EXP, IK_SCALAR(&out, IK_F32), IK_SCALAR(&x, IK_F32));
    printf("%s, out is %g. %s\n", ik_status_name(status), out, ik_last_error());
    return status != IK_OK;
}
