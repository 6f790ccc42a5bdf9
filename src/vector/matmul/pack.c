/* Packing into panels. It reads the source in the order of its memory, which is usually cold. */
#include "vector/matmul/lanes.h"

IK_INLINE void put(char *to, vec v, int64_t lanes) { vec_store(to, (vu8)v, lanes * SIZE); }

static void pack_rows(ik_panels to, ik_strided from) {
    for (int64_t i = 0; i < to.rows; i++) {
        const element *row = (const element *)(from.data + i * from.row_step);
        char *panel = to.data + i * to.width * SIZE;
        for (int64_t first = 0; first < to.columns; first += to.width, panel += to.step) {
            const int64_t columns = ik_min(to.width, to.columns - first);
            int64_t j = 0;
            for (; j + LANES <= columns; j += LANES)
                put(panel + j * SIZE, load(row + first + j, LANES), LANES);
            if (j < columns)
                put(panel + j * SIZE, load(row + first + j, columns - j), columns - j);
        }
    }
}

static void transpose_columns(char *to, int64_t row_step, const char *from, int64_t column_step,
                              int64_t rows, int64_t lanes) {
    for (; lanes == LANES && rows >= LANES; rows -= LANES, from += VEC_BYTES) {
        vu8 square[LANES];
        load_square(square, from, column_step, LANES, LANES);
        IK_UNROLL
        for (int32_t i = 0; i < LANES; i++, to += row_step)
            vec_store(to, square[i], VEC_BYTES);
    }
    for (; rows > 0; rows -= LANES, from += VEC_BYTES) {
        vu8 square[LANES];
        load_partial_square(square, from, column_step, lanes, ik_min(rows, LANES));
        for (int64_t i = 0; i < ik_min(rows, LANES); i++, to += row_step)
            vec_store(to, square[i], lanes * SIZE);
    }
}

static void pack_columns(ik_panels to, ik_strided from) {
    char *panel = to.data;
    for (int64_t first = 0; first < to.columns; first += to.width, panel += to.step) {
        const int64_t columns = ik_min(to.width, to.columns - first);
        for (int64_t j = 0; j < columns; j += LANES)
            transpose_columns(panel + j * SIZE, to.width * SIZE,
                              from.data + (first + j) * from.column_step, from.column_step, to.rows,
                              ik_min(columns - j, LANES));
    }
}

static void pack(const ik_panels *to, const ik_strided *from) {
    if (from->column_step == SIZE)
        pack_rows(*to, *from);
    else
        pack_columns(*to, *from);
}

void INSTALL_KERNELS(ik_matmul_kernels *table) {
    table->gemm[DTYPE].pack = pack;
    table->gemm[SIZE == 4 ? IK_F32 : IK_F64].pack = pack;
}
