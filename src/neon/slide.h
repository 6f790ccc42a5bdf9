/* The primitive of vector/reduce/sweep.h for NEON. */
#ifndef IK_NEON_SLIDE_H
#define IK_NEON_SLIDE_H

IK_INLINE vu8 vec_slide(vu8 earlier, vu8 later, int32_t bytes) {
    switch (bytes) {
    case 1: return vextq_u8(earlier, later, 15);
    case 2: return vextq_u8(earlier, later, 14);
    case 4: return vextq_u8(earlier, later, 12);
    default: return vextq_u8(earlier, later, 8);
    }
}

#endif
