/* Nearest upsampling moves bytes, whatever the dtype. */
#include "core/kernels/pool.h"
#include "vector/transpose.h"
#include <string.h>

IK_INLINE void move(char *to, const char *from, int64_t bytes) {
    if (bytes == VEC_BYTES)
        vec_store(to, vec_load(from, VEC_BYTES), VEC_BYTES);
    else
        memcpy(to, from, bytes);
}

/* Moves of a constant size, of which the last may overlap the one before. */
IK_INLINE void pick_in_units(char *to, const char *from, ik_pick pick, int64_t unit) {
    const int64_t last = pick.bytes - unit;
    if (last == 0) {
        for (int64_t j = 0; j < pick.count; j++)
            move(to + j * pick.to_step, from + pick.offsets[j], unit);
        return;
    }
    for (int64_t j = 0; j < pick.count; j++) {
        char *place = to + j * pick.to_step;
        const char *pixel = from + pick.offsets[j];
        for (int64_t i = 0; i < last; i += unit)
            move(place + i, pixel + i, unit);
        move(place + last, pixel + last, unit);
    }
}

static void pick_pixels(char *to, const char *from, const ik_pick *pick) {
    if (pick->bytes >= VEC_BYTES)
        pick_in_units(to, from, *pick, VEC_BYTES);
    else if (pick->bytes >= 8)
        pick_in_units(to, from, *pick, 8);
    else if (pick->bytes >= 4)
        pick_in_units(to, from, *pick, 4);
    else if (pick->bytes >= 2)
        pick_in_units(to, from, *pick, 2);
    else
        pick_in_units(to, from, *pick, 1);
}

/* One segment at a time, because each has a source of its own. */
static void shuffle(char *to, const char *from, const ik_shuffle *shuffles, int64_t count) {
    IK_UNROLL_BY(4)
    for (const ik_shuffle *s = shuffles; s < shuffles + count; s++) {
        const vu8 bytes = vec_load(from + s->from, IK_SHUFFLE_BYTES);
        vec_store_segment(to + s->to,
                          vec_shuffle_segments(bytes, vec_load(s->order, IK_SHUFFLE_BYTES)), 0);
    }
}

void INSTALL_KERNELS(ik_pool_kernels *table) {
    table->pick = pick_pixels;
    table->shuffle = shuffle;
}
