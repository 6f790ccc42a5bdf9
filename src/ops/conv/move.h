/* Moves boxes of four axes between an operand and a tile of scratch, converting on the way. */
#ifndef IK_OPS_CONV_MOVE_H
#define IK_OPS_CONV_MOVE_H

#include "core/context.h"
#include "core/kernels/conv.h"

/* Whether a cast from one to the other changes no bit. */
static inline bool ik_same_bits(ik_dtype a, ik_dtype b) {
    const bool integers = ik_dtype_in(a, IK_INTEGERS) && ik_dtype_in(b, IK_INTEGERS);
    return a == b || (integers && ik_size_of(a) == ik_size_of(b));
}

/* Gives the results of ik_cast, on the calling thread. An extent below 1 moves nothing. */
void ik_move_box(const ik_context *ctx, const int64_t extents[4], ik_grid to, ik_grid from);

#endif
