/* How a call ends. The library never aborts. */
#ifndef ISOKERN_STATUS_H
#define ISOKERN_STATUS_H

#include <isokern/api.h>

typedef enum ik_status {
    IK_OK = 0,
    IK_INVALID_ARGUMENT = 1, /* a null pointer, an unknown op or flag, a bad layout or setting */
    IK_INVALID_SHAPE = 2,
    IK_INVALID_DTYPE = 3, /* unknown, or not matching the other operands */
    IK_INVALID_AXIS = 4,
    IK_INVALID_INDEX = 5,
    IK_INVALID_VALUE = 6, /* a parameter or an element outside what the op accepts */
    IK_UNSUPPORTED = 7,   /* a valid call that this build or CPU does not serve: fall back */
    IK_OUT_OF_MEMORY = 8
} ik_status;

/* A few words for a status, such as "invalid shape". Never NULL. */
IK_API const char *ik_status_name(ik_status status);

/* This thread's last failure, in a sentence that names the function, the argument and the values;
 * "" if there has been none. The text stays until the thread's next failure. */
IK_API const char *ik_last_error(void);

#endif
