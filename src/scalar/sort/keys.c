/* Elements to keys and back. */
#include "core/kernels/element.h"
#include "core/kernels/sort.h"

typedef IK_JOIN(ik_u, ELEMENT_BITS) raw;
#if ELEMENT_BITS == 64
typedef int64_t key;
#else
typedef int32_t key;
#endif

#if IS_FLOAT || IS_BOOL
static key key_of(raw x) {
    const ik_sign_magnitude format = ik_sign_magnitude_of(DTYPE);
    const uint64_t magnitude = x & ~format.sign;
    if (magnitude > format.largest)
        return (key)format.largest + 1;
    return x & format.sign ? -(key)magnitude : (key)magnitude;
}

static raw element_of(key k) {
    return k < 0 ? (raw)(ik_sign_magnitude_of(DTYPE).sign | (uint64_t)-k) : (raw)k;
}
#else
/* An unsigned integer as wide as its key moves down by half of its range. */
static const raw offset = IS_SIGNED || ELEMENT_BITS < 32 ? 0 : (raw)1 << (ELEMENT_BITS - 1);

static key key_of(raw x) { return (key)(element)(x - offset); }
static raw element_of(key k) { return (raw)((raw)k + offset); }
#endif

static key directed(key k, bool descending) { return descending ? ~k : k; }

static bool encode(void *to, const void *from, int64_t n, bool descending) {
    key *keys = to;
    const raw *x = from;
    bool lossy = false;
    for (int64_t i = 0; i < n; i++) {
        keys[i] = directed(key_of(x[i]), descending);
        lossy |= element_of(key_of(x[i])) != x[i];
    }
    return lossy;
}

static void decode(void *to, const void *from, int64_t n, bool descending) {
    raw *out = to;
    const key *keys = from;
    for (int64_t i = 0; i < n; i++)
        out[i] = element_of(directed(keys[i], descending));
}

static void least_keys(void *to, const void *from, int64_t n, int64_t chunk, bool descending) {
    key *least = to;
    const raw *x = from;
    for (int64_t i = 0; i < n; i++) {
        const key k = directed(key_of(x[i]), descending);
        if (i % chunk == 0 || k < least[i / chunk])
            least[i / chunk] = k;
    }
}

void INSTALL_KERNELS(ik_sort_kernels *table) {
    table->encode[DTYPE] = encode;
    table->decode[DTYPE] = decode;
    table->least_keys[DTYPE] = least_keys;
}
