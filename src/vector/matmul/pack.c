/* Packing into panels. It reads the source in the order of its memory, which is usually cold. */
#include "vector/matmul/lanes.h"

IK_INLINE void put(char *to, vec v, int64_t lanes) { vec_store(to, (vu8)v, lanes * SIZE); }

IK_INLINE void pack_row(char *to, const element *from, int64_t columns) {
    int64_t j = 0;
    for (; j + LANES <= columns; j += LANES)
        put(to + j * SIZE, load(from + j, LANES), LANES);
    if (j < columns)
        put(to + j * SIZE, load(from + j, columns - j), columns - j);
}

static void pack_rows(ik_panels to, ik_strided from) {
    const int64_t row_step = to.width * SIZE;
    for (int64_t top = 0; top < to.rows; top += IK_ROWS_ABREAST) {
        const int64_t bottom = ik_min(top + IK_ROWS_ABREAST, to.rows);
        char *panel = to.data;
        for (int64_t first = 0; first < to.columns; first += to.width, panel += to.step)
            for (int64_t i = top; i < bottom; i++)
                pack_row(panel + i * row_step,
                         (const element *)(from.data + i * from.row_step) + first,
                         ik_min(to.width, to.columns - first));
    }
}

static void transpose_columns(char *to, int64_t row_step, const char *from, int64_t column_step,
                              int64_t rows, int64_t lanes) {
    for (; lanes == LANES && rows >= LANES; rows -= LANES, from += B_VECTOR_BYTES) {
        vu8 square[LANES];
        load_square(square, from, column_step, LANES, LANES);
        IK_UNROLL
        for (int32_t i = 0; i < LANES; i++, to += row_step)
            vec_store(to, square[i], VEC_BYTES);
    }
    for (; rows > 0; rows -= LANES, from += B_VECTOR_BYTES) {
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
    if (from->column_step == B_SIZE)
        pack_rows(*to, *from);
    else
        pack_columns(*to, *from);
}

void INSTALL_KERNELS(ik_matmul_kernels *table) {
    table->gemm[DTYPE].pack = pack;
    if (!IS_NARROW)
        table->gemm[SIZE == 4 ? IK_F32 : IK_F64].pack = pack;
}
