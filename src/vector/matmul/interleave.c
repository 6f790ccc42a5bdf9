/* Packing dense rows into the lanes of a dot instruction. */
#include "core/kernels/matmul.h"
#include "vector/simd.h"

/* One vector of lanes, of which `lanes` count, from the first `rows` of k_per_lane rows. */
IK_INLINE vu8 lanes_of(const char *from, int64_t row_step, int64_t rows, int64_t lanes,
                       int32_t size, int32_t k_per_lane) {
    vu32 all = {0};
    IK_UNROLL
    for (int32_t i = 0; i < k_per_lane; i++) {
        vu8 row = i < rows ? vec_load(from + i * row_step, lanes * size) : (vu8){0};
        if (size == 1)
            row = (vu8)vu8_widen(row);
        if (size * k_per_lane == 4)
            row = (vu8)vu16_widen((vu16)row);
        all |= (vu32)row << 8 * size * i;
    }
    return (vu8)all;
}

IK_INLINE void interleave_with(ik_panels to, ik_strided from, int32_t size, int32_t k_per_lane) {
    const int32_t lane_size = size * k_per_lane;
    const int64_t whole = VEC_BYTES / lane_size;
    for (int64_t top = 0; top < to.rows; top += IK_ROWS_ABREAST) {
        char *panel = to.data;
        for (int64_t first = 0; first < to.columns; first += to.width, panel += to.step) {
            const int64_t columns = ik_min(to.width, to.columns - first);
            for (int64_t i = top; i < ik_min(top + IK_ROWS_ABREAST, to.rows); i += k_per_lane) {
                const char *source = from.data + i * from.row_step + first * size;
                char *row = panel + i * to.width * size;
                int64_t j = 0;
                for (; j + whole <= columns && i + k_per_lane <= to.rows; j += whole)
                    vec_store(row + j * lane_size,
                              lanes_of(source + j * size, from.row_step, k_per_lane, whole, size,
                                       k_per_lane),
                              VEC_BYTES);
                for (; j < columns; j += whole) {
                    const int64_t lanes = ik_min(columns - j, whole);
                    vec_store(row + j * lane_size,
                              lanes_of(source + j * size, from.row_step, to.rows - i, lanes, size,
                                       k_per_lane),
                              lanes * lane_size);
                }
            }
        }
    }
}

static void interleave(const ik_panels *to, const ik_strided *from) {
    if (to->k_per_lane == 4)
        interleave_with(*to, *from, 1, 4);
    else if (ik_size_of(to->dtype) == 1)
        interleave_with(*to, *from, 1, 2);
    else
        interleave_with(*to, *from, 2, 2);
}

void INSTALL_KERNELS(ik_matmul_kernels *table) { table->interleave = interleave; }
