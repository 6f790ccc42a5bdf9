/* Versions of the library and of its results. */
#ifndef ISOKERN_VERSION_H
#define ISOKERN_VERSION_H

#include <isokern/api.h>
#include <stdint.h>

#define IK_VERSION_MAJOR 0
#define IK_VERSION_MINOR 2
#define IK_VERSION_PATCH 0

/* The version of the library in use, as "major.minor.patch". */
IK_API const char *ik_version(void);

/* Two builds with the same number return the same bits, but for the exemptions of docs/numerics.md.
 * It rises whenever a result changes. */
IK_API int32_t ik_numerics_version(void);

#endif
