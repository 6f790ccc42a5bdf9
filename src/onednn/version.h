/* Defined only if IK_WITH_ONEDNN. */
#ifndef IK_ONEDNN_VERSION_H
#define IK_ONEDNN_VERSION_H

#include "core/error.h"

/* "2.6.3": the version of the oneDNN that is loaded, which may not be that of its headers. */
ik_text ik_onednn_version(void);

#endif
