/* Linkage of the public functions. */
#ifndef ISOKERN_API_H
#define ISOKERN_API_H

#ifdef __cplusplus
#define IK_API extern "C" __attribute__((visibility("default")))
#else
#define IK_API __attribute__((visibility("default")))
#endif

#endif
