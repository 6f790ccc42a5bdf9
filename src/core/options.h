/* Option structs start with their size and only grow, so callers built against an older or a newer
 * header keep working. */
#ifndef IK_CORE_OPTIONS_H
#define IK_CORE_OPTIONS_H

#include <isokern/status.h>
#include <stddef.h>
#include <stdint.h>

/* Copies the caller's struct, which may be NULL, into ours and zeroes the fields that it lacks.
 * `first_size` is the struct's size in the release that introduced it. */
ik_status ik_read_options(const char *function, void *ours, size_t our_size, size_t first_size,
                          const void *theirs);

/* The reverse, for a struct that the library fills. The caller's size field stays. */
ik_status ik_write_options(const char *function, void *theirs, const void *ours, size_t our_size,
                           size_t first_size);

/* For a field that pads a struct. */
ik_status ik_check_reserved(const char *function, uint32_t reserved);

/* The size of a struct that ended with `field`. */
#define IK_SIZE_THROUGH(type, field) (offsetof(type, field) + sizeof(((type *)0)->field))

#endif
