/* The steps that need only an element's bits, for every dtype of one size. */
#include "core/kernels/cast.h"
#include "core/kernels/element.h"

IK_INLINE void to_bool(const ik_run *run, uint64_t ignored_bits) {
    const element *x = run->in[0];
    ik_boolean *out = run->out;
    for (int64_t i = 0; i < run->n; i++)
        out[i] = (x[i] & ~ignored_bits) != 0;
}

static void integer_to_bool(const ik_run *run) { to_bool(run, 0); }
static void float_to_bool(const ik_run *run) { to_bool(run, ik_sign_bit(DTYPE)); }

static void make_finite(const ik_run *run) {
    const uint64_t largest = ik_largest_code(*(const ik_dtype *)run->params);
    const element *x = run->in[0];
    element *out = run->out;
    for (int64_t i = 0; i < run->n; i++) {
        const uint64_t sign = x[i] & ik_sign_bit(DTYPE);
        out[i] = x[i] == (sign | (largest + 1)) ? (element)(sign | largest) : x[i];
    }
}

static int64_t find_refused(const void *elements, int64_t n, const ik_accepted_codes *accepted) {
    const element *x = elements;
    const element first = (element)accepted->first_negative,
                  last = (element)accepted->last_negative;
    int64_t i = 0;
    while (i < n && (x[i] <= accepted->most || (x[i] >= first && x[i] <= last)))
        i++;
    return i;
}

void INSTALL_KERNELS(ik_cast_kernels *table) {
    for (ik_dtype from = IK_U8; from <= IK_F64; from++)
        if (ik_size_of(from) == sizeof(element))
            table->convert[from][IK_BOOL] =
                ik_dtype_in(from, IK_FLOATS) ? float_to_bool : integer_to_bool;
    table->make_finite[ik_size_slot(sizeof(element))] = make_finite;
    table->find_refused[ik_size_slot(sizeof(element))] = find_refused;
}
