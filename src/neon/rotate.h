/* The primitive of vector/random/threefry.c for NEON. */
#ifndef IK_NEON_ROTATE_H
#define IK_NEON_ROTATE_H

/* An addition, which merges with the right shift into USRA. */
IK_INLINE vu32 vu32_rotate(vu32 v, int32_t bits) { return (v << bits) + (v >> (32 - bits)); }

#endif
