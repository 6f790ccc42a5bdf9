/* Selection, for elements of one size. */
#include "core/kernels/elementwise.h"
#include "vector/map.h"

enum { SIZE = sizeof(element) };

IK_INLINE vu8 fetch(const ik_run *run, int32_t input, int64_t i, int64_t n) {
    return vec_load((const element *)run->in[input] + i, n * SIZE);
}

/* Widening a mask repeats each of its bytes, so doing it over and over serves every size. */
IK_INLINE void where_step(const ik_run *run, int64_t i, int64_t n) {
    vi8 is_false = vec_load((const ik_boolean *)run->in[0] + i, n) == 0;
    IK_UNROLL
    for (int32_t k = 0; k < ik_size_slot(SIZE); k++)
        is_false = (vi8)vi8_widen(is_false);
    vec_store((element *)run->out + i, SELECT(is_false, fetch(run, 2, i, n), fetch(run, 1, i, n)),
              n * SIZE);
}

static void where_run(const ik_run *run) { for_each_vector(run, VEC_BYTES / SIZE, where_step); }

void INSTALL_KERNELS(ik_elementwise_kernels *table) {
    table->where[ik_size_slot(SIZE)] = where_run;
}
