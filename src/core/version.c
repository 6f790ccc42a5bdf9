#include <isokern/version.h>

const char *ik_version(void) { return IK_VERSION_TEXT; }

int32_t ik_numerics_version(void) { return 3; }
